//! GNU attributes. One that would change what a program does, and that we lack, is an error;
//! one that only advises is ignored.

use cpu0_ir::{Effects, Inlining};
use cpu0_syntax::ast::{self, Id, List};
use cpu0_syntax::{Span, changes_meaning, warnings};

use super::Checker;
use super::format::{Family, Format};
use crate::types::{Integer, Rank, Type};

/// The alignment that suits every type.
const LARGEST_ALIGNMENT: u32 = 8;
const MAX_ALIGNMENT: i128 = 1 << 15;

const UNSUPPORTED: &str = "alias constructor copy destructor hardbool ifunc interrupt ms_struct naked no_reorder noinit \
    patchable_function_entry persistent scalar_storage_order stack_protect symver transparent_union \
    unavailable vector_size weakref zero_call_used_regs";
const ADVISORY: &str = "access alloc_align alloc_size artificial assume_aligned cdecl cold counted_by \
    designated_init error externally_visible fallthrough flatten format_arg gcc_struct hot leaf malloc \
    no_icf no_instrument_function no_sanitize no_sanitize_address no_sanitize_undefined no_stack_protector \
    noclone nonnull nonstring noplt nothrow returns_nonnull sentinel target visibility warning";
const SUPPORTED: &str = "aligned always_inline cleanup common const format gnu_inline may_alias mode nocommon \
    noinline noreturn packed pure returns_twice section unused used warn_unused_result weak";

/// All that the attributes of a declaration say.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    /// Also from `_Alignas`.
    pub alignment: Option<u32>,
    pub section: Option<Id<ast::StringLiteral>>,
    pub weak: bool,
    /// From `common` or `nocommon`.
    pub common: Option<bool>,
    pub used: bool,
    pub no_return: bool,
    pub returns_twice: bool,
    pub inlining: Inlining,
    pub effects: Effects,
    pub(super) packed: bool,
    pub(super) unused: bool,
    pub(super) may_alias: bool,
    pub(super) gnu_inline: bool,
    pub(super) deprecated: bool,
    pub(super) must_use: bool,
    pub(super) format: Option<Format>,
    pub(super) mode: Option<Rank>,
    pub(super) cleanup: Option<Id<ast::Expr>>,
}

impl Attributes {
    /// Adds what another declaration of the same function or object says.
    pub(super) fn merge(&mut self, other: &Attributes) {
        self.alignment = self.alignment.max(other.alignment);
        self.section = self.section.or(other.section);
        self.weak |= other.weak;
        self.common = self.common.or(other.common);
        self.used |= other.used;
        self.no_return |= other.no_return;
        self.returns_twice |= other.returns_twice;
        if other.inlining != Inlining::Default {
            self.inlining = other.inlining;
        }
        self.effects = self.effects.min(other.effects);
        self.unused |= other.unused;
        self.gnu_inline |= other.gnu_inline;
        self.deprecated |= other.deprecated;
        self.must_use |= other.must_use;
        self.format = other.format.or(self.format);
    }
}

impl<'a> Checker<'a> {
    pub(super) fn read_attributes(&mut self, list: List<ast::Attribute>, into: &mut Attributes) {
        for attribute in &self.ast[list] {
            self.read_attribute(attribute, into);
        }
    }

    fn read_attribute(&mut self, attribute: &ast::Attribute, into: &mut Attributes) {
        let name = self.text(attribute.name);
        let is_in = |list: &str| list.split(' ').any(|known| known == name);
        match (name, &self.ast[attribute.arguments]) {
            ("aligned", []) => into.alignment = into.alignment.max(Some(LARGEST_ALIGNMENT)),
            ("aligned", &[value]) => {
                into.alignment = into.alignment.max(self.alignment_value(value))
            }
            ("always_inline", []) => into.inlining = Inlining::Always,
            ("cleanup", &[function]) => into.cleanup = Some(function),
            ("common" | "nocommon", []) => into.common = Some(name == "common"),
            ("const", []) => into.effects = Effects::None,
            ("deprecated", _) => into.deprecated = true,
            ("format", &[family, string, first]) => {
                into.format = self.format_attribute(family, string, first)
            }
            ("gnu_inline", []) => into.gnu_inline = true,
            ("may_alias", []) => into.may_alias = true,
            ("mode", &[mode]) => into.mode = self.mode_attribute(mode),
            ("noinline" | "noipa", []) => into.inlining = Inlining::Never,
            ("noreturn", []) => into.no_return = true,
            ("optimize", options) => {
                let is_refused = |&option: &Id<ast::Expr>| matches!(self.ast[option].kind, ast::ExprKind::String(text) if changes_meaning(&self.ast.string_text(text)));
                if options.iter().any(is_refused) {
                    self.error(attribute.span, "this option cannot be set by an attribute");
                }
            }
            ("packed", []) => into.packed = true,
            ("pure", []) => into.effects = into.effects.min(Effects::Reads),
            ("returns_twice", []) => into.returns_twice = true,
            ("section", &[name]) => match self.ast[name].kind {
                ast::ExprKind::String(string) => into.section = Some(string),
                _ => {
                    _ = self.error(attribute.span, "the name of a section must be a string literal")
                }
            },
            ("unused", []) => into.unused = true,
            ("used" | "retain", []) => into.used = true,
            ("warn_unused_result", []) => into.must_use = true,
            ("weak", []) => into.weak = true,
            _ if is_in(SUPPORTED) => {
                self.error(
                    attribute.span,
                    format!("wrong number of arguments for the attribute '{name}'"),
                );
            }
            _ if is_in(ADVISORY) => {}
            _ if is_in(UNSUPPORTED) => {
                self.error(attribute.span, format!("the attribute '{name}' is not supported"));
            }
            _ => {
                _ = self.warn(
                    warnings::ATTRIBUTES,
                    attribute.span,
                    format!("unknown attribute '{name}' is ignored"),
                )
            }
        }
    }

    /// The operand of `_Alignas` or `aligned`. Zero asks for nothing (C11 6.7.5p6).
    pub(super) fn alignment_value(&mut self, expr: Id<ast::Expr>) -> Option<u32> {
        let value = self.integer_constant(expr, "an alignment").filter(|&value| value != 0)?;
        let span = self.ast[expr].span;
        if value < 0 || value.count_ones() != 1 {
            self.error(span, format!("the alignment {value} is not a positive power of two"));
        } else if value > MAX_ALIGNMENT {
            self.error(span, format!("the alignment {value} exceeds the limit of {MAX_ALIGNMENT}"));
        } else {
            return Some(value as u32);
        }
        None
    }

    /// A bare word among an attribute's arguments.
    fn word(&self, expr: Id<ast::Expr>) -> &'a str {
        let ast::ExprKind::Name(name) = self.ast[expr].kind else { return "" };
        self.text(name).trim_matches('_')
    }

    fn format_attribute(
        &mut self,
        family: Id<ast::Expr>,
        string: Id<ast::Expr>,
        first: Id<ast::Expr>,
    ) -> Option<Format> {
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
                self.error(self.ast[mode].span, format!("the mode '{other}' is not supported"));
                return None;
            }
        })
    }

    /// For a declaration of something that the linker never sees.
    pub(super) fn forbid_placement(&mut self, attributes: &Attributes, what: &str, span: Span) {
        if attributes.section.is_some() {
            self.error(span, format!("{what} cannot have a section"));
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
