//! What C23's new names mean where the program has not declared them. Under `-std=c23` it cannot
//! declare `true`, `false` or `nullptr`, and the rest come from the parser or the headers. Without
//! `-std=` they all come from here, so that an older program can keep them for itself.

use cpu0_syntax::ast::{self, Ast};
use cpu0_syntax::{Name, Span, Standard, new_limit};

use super::Checker;
use crate::tree::ExprId;
use crate::types::Type;

/// Whether the file defines a function `unreachable`, which it may then call before declaring it.
pub(super) fn defines_unreachable(ast: &Ast) -> bool {
    let defined_name = |item: &ast::Item| match *item {
        ast::Item::Function(function) => ast.declared_name(Some(ast[function].declarator)),
        _ => None,
    };
    let defines = |name| ast.items.iter().filter_map(defined_name).any(|it| it.name == name);
    ast.names.get("unreachable").is_some_and(defines)
}

impl Checker<'_> {
    pub(super) fn new_constant(&mut self, name: &str, span: Span) -> Option<ExprId> {
        let (bits, ty) = match name {
            _ if !self.has_c23() => return None,
            "true" | "false" => ((name == "true").into(), Type::BOOL),
            "nullptr" => (0, Type::NULL),
            _ if self.options.standard == Standard::C23 => return None,
            _ => (new_limit(name)?.into(), Type::INT),
        };
        Some(self.constant(bits, ty, span))
    }

    pub(super) fn new_type(&self, name: Name) -> Option<Type> {
        match self.text(name) {
            "bool" => Some(Type::BOOL),
            "char8_t" => Some(Type::UNSIGNED_CHAR),
            "nullptr_t" => Some(Type::NULL),
            _ => None,
        }
    }

    /// Whether a function that has not been declared is the `unreachable` of `<stddef.h>`.
    pub(super) fn is_unreachable(&self, name: Name) -> bool {
        // No other header declares `max_align_t`.
        let has_header = || self.ast.names.get("max_align_t").and_then(|it| self.ordinary.find(it));
        self.options.standard == Standard::Mixed
            && self.text(name) == "unreachable"
            && !self.defines_unreachable
            && has_header().is_some()
    }
}
