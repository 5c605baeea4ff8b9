//! Attributes, GNU's and C23's. One that would change what a program does, and that we lack, is an error;
//! one that only advises is ignored.

use cpu0_ir::{Effects, Inlining};
use cpu0_syntax::ast::{self, Id, List};
use cpu0_syntax::{Span, changes_meaning, warnings};

use super::Checker;
use crate::tree::{Attributes, Family, Format};
use crate::types::{Integer, Rank, Type};

/// The alignment that suits every type.
const LARGEST_ALIGNMENT: u32 = 8;
const MAX_ALIGNMENT: i128 = 1 << 15;

const UNSUPPORTED: &str = "copy hardbool ifunc ms_struct no_reorder noinit \
    patchable_function_entry persistent scalar_storage_order stack_protect symver transparent_union \
    unavailable weakref zero_call_used_regs";
const ADVISORY: &str = "access alloc_align alloc_size artificial assume_aligned cdecl cold counted_by \
    designated_init error externally_visible fallthrough flatten format_arg gcc_struct hot leaf malloc \
    no_icf no_instrument_function no_sanitize no_sanitize_address no_sanitize_undefined no_stack_protector \
    noclone nonnull nonstring noplt nothrow returns_nonnull sentinel target visibility warning";
const SUPPORTED: &str = "aligned always_inline cleanup common const format gnu_inline interrupt may_alias mode nocommon \
    noinline noreturn packed pure returns_twice section unused used vector_size warn_unused_result weak \
    alias constructor destructor naked";

impl<'a> Checker<'a> {
    pub(super) fn attributes(&mut self, list: List<ast::Attribute>) -> Attributes {
        let mut attributes = Attributes::default();
        self.read_attributes(list, &mut attributes);
        attributes
    }

    pub(super) fn read_attributes(&mut self, list: List<ast::Attribute>, into: &mut Attributes) {
        for attribute in &self.ast[list] {
            self.read_one_attribute(attribute, into);
        }
    }

    fn read_one_attribute(&mut self, attribute: &ast::Attribute, into: &mut Attributes) {
        match attribute.is_standard {
            true => self.read_standard_attribute(attribute, into),
            false => self.read_attribute(attribute, into),
        }
    }

    /// The attributes that are an item of a block. `is_alone` if only a `;` follows them.
    pub(super) fn check_statement_attributes(
        &mut self,
        list: List<ast::Attribute>,
        is_alone: bool,
    ) {
        for attribute in &self.ast[list] {
            let falls_through =
                self.text(attribute.name) == "fallthrough" && attribute.arguments.is_empty();
            if !(falls_through && is_alone && self.is_in_switch()) {
                self.read_one_attribute(attribute, &mut Attributes::default());
            }
        }
    }

    fn misplaced_fallthrough(&mut self, span: Span) {
        let message = "'fallthrough' belongs in a 'switch', with only a ';' after it";
        self.warn(warnings::ATTRIBUTES.required_if(true), span, message);
    }

    /// C23 6.7.13.
    fn read_standard_attribute(&mut self, attribute: &ast::Attribute, into: &mut Attributes) {
        let (name, span) = (self.text(attribute.name), attribute.span);
        let is_reason = match self.ast[attribute.arguments] {
            [] => true,
            [reason] => matches!(self.ast[reason].kind, ast::ExprKind::String(_)),
            _ => false,
        };
        into.needs_function |= matches!(name, "nodiscard" | "noreturn" | "_Noreturn");
        match name {
            "deprecated" | "nodiscard" if !is_reason => {
                self.error(span, format!("the attribute '{name}' takes only a string literal"));
            }
            "deprecated" => into.deprecated = true,
            "nodiscard" => into.must_use = true,
            _ if !attribute.arguments.is_empty() => {
                self.error(span, format!("the attribute '{name}' takes no arguments"));
            }
            "maybe_unused" => into.unused = true,
            "noreturn" | "_Noreturn" => into.no_return = true,
            "fallthrough" => self.misplaced_fallthrough(span),
            // These promise less than `const` and `pure`: the function may write through its arguments.
            "reproducible" | "unsequenced" => {}
            _ => {
                let message = format!("unknown attribute '{name}' is ignored");
                let is_gnu = SUPPORTED.split(' ').any(|known| known == name);
                self.warn(warnings::ATTRIBUTES, span, message)
                    .maybe_hint(is_gnu.then(|| format!("write 'gnu::{name}'")));
            }
        }
    }

    fn read_attribute(&mut self, attribute: &ast::Attribute, into: &mut Attributes) {
        let (name, span) = (self.text(attribute.name), attribute.span);
        let is_in = |list: &str| list.split(' ').any(|known| known == name);
        match (name, &self.ast[attribute.arguments]) {
            ("alias", &[target]) => match self.ast[target].kind {
                ast::ExprKind::String(string) => into.alias = Some(string),
                _ => self.refuse(span, "the target of an alias must be a string literal"),
            },
            ("aligned", []) => into.alignment = into.alignment.max(Some(LARGEST_ALIGNMENT)),
            ("aligned", &[value]) => {
                into.alignment = into.alignment.max(self.alignment_value(value))
            }
            ("always_inline", []) => into.inlining = Inlining::Always,
            ("cleanup", &[function]) => into.cleanup = Some(function),
            ("common" | "nocommon", []) => into.common = Some(name == "common"),
            ("const", []) => into.effects = Effects::None,
            ("constructor", given @ ([] | [_])) => into.constructor = self.priority(given),
            ("destructor", given @ ([] | [_])) => into.destructor = self.priority(given),
            ("deprecated", _) => into.deprecated = true,
            ("format", &[family, string, first]) => {
                into.format = self.format([family, string, first])
            }
            ("gnu_inline", []) => into.gnu_inline = true,
            ("interrupt", []) => into.interrupt = true,
            ("may_alias", []) => into.may_alias = true,
            ("mode", &[mode]) => into.mode = self.mode_attribute(mode),
            ("naked", []) => into.naked = true,
            ("noinline" | "noipa", []) => into.inlining = Inlining::Never,
            ("noreturn", []) => into.no_return = true,
            ("optimize", options) => {
                let is_refused = |&option: &Id<ast::Expr>| match self.ast[option].kind {
                    ast::ExprKind::String(text) => changes_meaning(&self.ast.string_text(text)),
                    _ => false,
                };
                if options.iter().any(is_refused) {
                    self.error(span, "this option cannot be set by an attribute");
                }
            }
            ("packed", []) => into.packed = true,
            ("pure", []) => into.effects = into.effects.min(Effects::Reads),
            ("returns_twice", []) => into.returns_twice = true,
            ("section", &[name]) => match self.ast[name].kind {
                ast::ExprKind::String(string) => into.section = Some(string),
                _ => self.refuse(span, "the name of a section must be a string literal"),
            },
            ("unused", []) => into.unused = true,
            ("used" | "retain", []) => into.used = true,
            ("vector_size", &[size]) => {
                let size = self.integer_constant(size, "the size of a vector");
                into.vector_size = size.map(|size| size.clamp(0, 1 << 30) as i32);
            }
            ("warn_unused_result", []) => into.must_use = true,
            ("weak", []) => into.weak = true,
            ("yielding", []) => into.yielding = true,
            _ if is_in(SUPPORTED) => {
                self.error(span, format!("wrong number of arguments for the attribute '{name}'"));
            }
            _ if is_in(ADVISORY) => {}
            _ if is_in(UNSUPPORTED) => {
                self.error(span, format!("the attribute '{name}' is not supported"));
            }
            _ => {
                let message = format!("unknown attribute '{name}' is ignored");
                self.warn(warnings::ATTRIBUTES, span, message);
            }
        }
    }

    /// The operand of `_Alignas` or `aligned`. Zero asks for nothing (C11 6.7.5p6).
    pub(super) fn alignment_value(&mut self, expr: Id<ast::Expr>) -> Option<u32> {
        let value = self.integer_constant(expr, "an alignment").filter(|&value| value != 0)?;
        let span = self.ast[expr].span;
        let problem = match value {
            _ if value < 0 || value.count_ones() != 1 => "is not a positive power of two".into(),
            ..=MAX_ALIGNMENT => return Some(value as u32),
            _ => format!("exceeds the limit of {MAX_ALIGNMENT}"),
        };
        self.refuse(span, format!("the alignment {value} {problem}"))
    }

    /// Of a constructor or destructor. One without comes after all that have one.
    fn priority(&mut self, given: &[Id<ast::Expr>]) -> Option<u16> {
        let &[expr] = given else { return Some(u16::MAX) };
        let priority = u16::try_from(self.integer_constant(expr, "a priority")?).ok();
        priority.or_else(|| self.refuse(self.ast[expr].span, "a priority must be from 0 to 65535"))
    }

    /// A bare word among an attribute's arguments.
    fn word(&self, expr: Id<ast::Expr>) -> &'a str {
        let ast::ExprKind::Name(name) = self.ast[expr].kind else { return "" };
        self.text(name).trim_matches('_')
    }

    fn format(&mut self, [family, string, first]: [Id<ast::Expr>; 3]) -> Option<Format> {
        let family = match self.word(family) {
            "printf" | "gnu_printf" => Family::Print,
            "scanf" | "gnu_scanf" => Family::Scan,
            _ => return None,
        };
        let mut position = |expr| {
            let value = self.integer_constant(expr, "the position of an argument")?;
            u8::try_from(value - 1).ok()
        };
        Some(Format { family, string: position(string)?, first_argument: position(first) })
    }

    fn mode_attribute(&mut self, mode: Id<ast::Expr>) -> Option<Rank> {
        Some(match self.word(mode) {
            "QI" | "byte" => Rank::Char,
            "HI" => Rank::Short,
            "SI" | "word" | "pointer" => Rank::Int,
            "DI" => Rank::LongLong,
            other => {
                let message = format!("the mode '{other}' is not supported");
                return self.refuse(self.ast[mode].span, message);
            }
        })
    }

    /// For a declaration of something that the linker never sees.
    pub(super) fn forbid_placement(&mut self, attributes: &Attributes, what: &str, span: Span) {
        if attributes.section.is_some() {
            self.error(span, format!("{what} cannot have a section"));
        }
        self.forbid_symbol_attributes(attributes, what, span);
        if attributes.interrupt {
            self.error(span, format!("{what} cannot be an interrupt handler"));
        }
    }

    pub(super) fn forbid_symbol_attributes(
        &mut self,
        attributes: &Attributes,
        what: &str,
        span: Span,
    ) {
        if let Some(name) = attributes.alias.map(|_| "alias").or(attributes.for_functions()) {
            self.error(span, format!("{what} cannot have the attribute '{name}'"));
        }
    }

    /// For a declaration that says `interrupt`.
    pub(super) fn check_handler(&mut self, name: &str, ty: Type, span: Span) {
        let signature = self.types().signature(ty);
        if !signature.is_some_and(|it| it.result.is_void() && it.parameters.is_empty()) {
            self.error(span, format!("an interrupt handler must be declared 'void {name}(void)'"));
        }
    }

    /// The type that the `mode` attribute makes of an integer type.
    pub(super) fn with_mode(&mut self, ty: Type, attributes: &Attributes, span: Span) -> Type {
        let Some(rank) = attributes.mode else { return ty };
        let Some(integer) = self.types().integer(ty) else {
            if !(ty.is_error() || self.types().is_pointer(ty) && rank == Rank::Int) {
                self.error(span, format!("this mode cannot apply to {}", self.spell(ty)));
            }
            return ty;
        };
        self.program.types.qualified(Integer { rank, ..integer }.ty(), ty.qualifiers)
    }
}

/// The type that a typedef or a type name with these attributes stands for.
pub(super) fn attributed_type(mut ty: Type, attributes: &Attributes) -> Type {
    ty.may_alias |= attributes.may_alias;
    attributes.alignment.map_or(ty, |alignment| ty.aligned_to(alignment))
}
