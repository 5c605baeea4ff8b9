//! Which storage classes go together (C23 6.7.2), and the two meanings of `auto` (6.7.10).
//!
//! There is one thread, so `thread_local` only has its constraints, and changes no code.

use cpu0_syntax::ast::{self, DeclaratorKind, List, StorageClass};
use cpu0_syntax::{Span, Standard};

use super::Checker;
use super::declarator::Declared;
use super::specifier::Specifiers;

impl Specifiers {
    /// Adds a storage class, unless it cannot go with those so far.
    pub fn add_storage(&mut self, class: StorageClass) -> bool {
        use StorageClass::{Auto, Constexpr, Extern, Register, Static, ThreadLocal, Typedef};
        let is_repeated = match class {
            Auto => std::mem::replace(&mut self.is_auto, true),
            Constexpr => std::mem::replace(&mut self.is_constexpr, true),
            ThreadLocal => std::mem::replace(&mut self.is_thread_local, true),
            _ => self.storage.replace(class).is_some(),
        };
        let clashes = match self.storage {
            Some(Typedef) => self.is_auto || self.is_constexpr || self.is_thread_local,
            Some(Extern) => self.is_constexpr,
            Some(Register) => self.is_thread_local,
            Some(Static | Auto | Constexpr | ThreadLocal) | None => false,
        };
        !(is_repeated || clashes || self.is_constexpr && self.is_thread_local)
    }

    pub fn inferring_word(&self) -> &'static str {
        if self.is_auto { "auto" } else { "__auto_type" }
    }

    pub fn has_storage(&self) -> bool {
        self.storage.is_some() || self.is_constexpr || self.is_thread_local
    }
}

impl Checker<'_> {
    /// Whether `auto` without a type takes that of the initialiser here. To C89 it means `int`, and
    /// without `-std=` it still does in a form that C23 lacks, or a function that C23 would refuse.
    pub(super) fn may_infer(&self, declarators: List<ast::InitDeclarator>) -> bool {
        let is_plain = |step: ast::Id<ast::Declarator>| {
            matches!(self.ast[step].kind, DeclaratorKind::Name(_) | DeclaratorKind::Attributes(_))
        };
        match (self.options.standard, &self.ast[declarators]) {
            (Standard::C23, _) => true,
            (Standard::Mixed, [only]) => {
                matches!(only.initializer, Some(ast::Initializer::Expr(_)))
                    && self.ast.derivations(Some(only.declarator)).all(is_plain)
                    && self.function.as_ref().is_none_or(|function| !function.is_old_style)
            }
            _ => false,
        }
    }

    /// Decides what `auto` means, once all the specifiers are known.
    pub(super) fn resolve_auto(
        &mut self,
        specifiers: &mut Specifiers,
        may_infer: bool,
        span: Span,
    ) {
        if may_infer && specifiers.is_implicit_int {
            (specifiers.is_inferred, specifiers.is_implicit_int) = (true, false);
        } else if specifiers.has_storage() {
            self.error(span, "'auto' goes with another storage class only to infer a type");
        } else {
            specifiers.storage = Some(StorageClass::Auto);
        }
    }

    /// C11 6.7.1p3-4.
    pub(super) fn check_thread_local(&mut self, declared: &Declared) {
        if self.types().is_function(declared.ty) {
            self.error(declared.span, "a function cannot be thread-local");
        } else if declared.specifiers.storage.is_none() && !self.at_file_scope() {
            let message = "in a function, a thread-local variable must be 'static' or 'extern'";
            self.error(declared.span, message);
        }
    }
}
