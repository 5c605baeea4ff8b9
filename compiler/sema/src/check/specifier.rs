//! Declaration specifiers (C11 6.7.1 to 6.7.5), which may come in any order.

use cpu0_syntax::Span;
use cpu0_syntax::ast::{self, BasicType, List, SpecifierKind, StorageClass, TypeOrExpr};

use super::Checker;
use super::scope::Meaning;
use crate::tree::Attributes;
use crate::types::{Qualifiers, Type};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Specifiers {
    pub ty: Type,
    /// Never `Constexpr` or `ThreadLocal`, which can go with another, and `Auto` only if it infers nothing.
    pub storage: Option<StorageClass>,
    pub is_auto: bool,
    pub is_constexpr: bool,
    pub is_thread_local: bool,
    pub is_inline: bool,
    /// `_Noreturn`, which is among the attributes too.
    pub is_no_return: bool,
    /// No type is named, so it is `int`, as in C89.
    pub is_implicit_int: bool,
    /// `auto` or `__auto_type`: the initialiser gives the type, and `ty` only its qualifiers.
    pub is_inferred: bool,
    /// What `_Alignas` asks for, which may be 0. It is among the attributes too.
    pub alignas: Option<u32>,
    pub attributes: Attributes,
}

/// The type specifiers seen so far.
#[derive(Default)]
struct Words {
    /// One that is a type by itself.
    base: Option<Type>,
    /// Whether `base` is a keyword, which others may modify.
    is_keyword: bool,
    signed: Option<bool>,
    complex: bool,
    short: bool,
    longs: u8,
}

impl Words {
    /// Adds a keyword, unless it cannot go with the others.
    fn add(&mut self, word: BasicType) -> bool {
        let mut keyword = |ty| {
            self.is_keyword = true;
            self.base.replace(ty).is_none()
        };
        let is_new = match word {
            BasicType::Void => keyword(Type::VOID),
            BasicType::Bool => keyword(Type::BOOL),
            BasicType::Char => keyword(Type::CHAR),
            BasicType::Int => keyword(Type::INT),
            BasicType::Inferred => self.base.replace(Type::INT).is_none(),
            BasicType::Float => keyword(Type::FLOAT),
            BasicType::Double => keyword(Type::DOUBLE),
            BasicType::VaList => keyword(Type::VA_LIST),
            BasicType::Signed | BasicType::Unsigned => {
                self.signed.replace(word == BasicType::Signed).is_none()
            }
            BasicType::Complex => !std::mem::replace(&mut self.complex, true),
            BasicType::Short => !std::mem::replace(&mut self.short, true),
            BasicType::Long => {
                self.longs = self.longs.saturating_add(1);
                true
            }
        };
        is_new && self.resolve().is_some()
    }

    /// The table of 6.7.2p2. For a complex type it gives the real one.
    fn resolve(&self) -> Option<Type> {
        let pick =
            |signed, unsigned| Some(if self.signed == Some(false) { unsigned } else { signed });
        match (self.base.unwrap_or(Type::INT), self.signed, self.short, self.longs) {
            (Type::VOID | Type::BOOL | Type::VA_LIST, ..) if self.complex => None,
            (_, None, false, 0) if self.complex && self.base.is_none() => Some(Type::DOUBLE),
            (ty, None, false, 0) => Some(ty),
            _ if self.base.is_some() && !self.is_keyword => None,
            (Type::CHAR, _, false, 0) => pick(Type::SIGNED_CHAR, Type::UNSIGNED_CHAR),
            (Type::INT, _, true, 0) => pick(Type::SHORT, Type::UNSIGNED_SHORT),
            (Type::INT, _, false, 0) => pick(Type::INT, Type::UNSIGNED),
            (Type::INT, _, false, 1) => pick(Type::LONG, Type::UNSIGNED_LONG),
            (Type::INT, _, false, 2) => pick(Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
            (Type::DOUBLE, None, false, 1) => Some(Type::LONG_DOUBLE),
            _ => None,
        }
    }

    fn is_empty(&self) -> bool {
        self.base.is_none()
            && self.signed.is_none()
            && !self.short
            && self.longs == 0
            && !self.complex
    }
}

impl Checker<'_> {
    pub(super) fn specifiers(&mut self, list: List<ast::Specifier>) -> Specifiers {
        self.declaration_specifiers(list, false, false)
    }

    /// If the specifiers `stand_alone`, with no declarator, `struct s` declares a new tag.
    pub(super) fn declaration_specifiers(
        &mut self,
        list: List<ast::Specifier>,
        stand_alone: bool,
        may_infer: bool,
    ) -> Specifiers {
        let mut result = Specifiers::default();
        let mut words = Words::default();
        let mut qualifiers = Qualifiers::empty();
        let mut is_valid = true;
        let mut follows_body = false;
        for &ast::Specifier { kind, span } in &self.ast[list] {
            self.lint_specifier_form(kind, span);
            let mut fits = true;
            match kind {
                SpecifierKind::Storage(class) => {
                    if !result.add_storage(class) {
                        self.error(span, "a declaration can have only one storage class");
                    }
                }
                SpecifierKind::Qualifier(qualifier) => qualifiers |= qualifier,
                SpecifierKind::Inline => result.is_inline = true,
                SpecifierKind::Noreturn => result.is_no_return = true,
                SpecifierKind::Alignas(operand) => {
                    result.alignas = result.alignas.max(self.alignas(operand, span)).or(Some(0))
                }
                SpecifierKind::Attributes(list) => {
                    self.read_attributes(list, &mut result.attributes)
                }
                SpecifierKind::Basic(word) => {
                    result.is_inferred |= word == BasicType::Inferred;
                    fits = (words.base.is_none() || words.is_keyword) && words.add(word);
                    if word == BasicType::Long && words.longs == 2 {
                        self.lint_long_long(span);
                    }
                }
                _ => {
                    fits = words.is_empty();
                    let ty = self.nested(span, |this| this.named_type(kind, span, stand_alone));
                    words.base = Some(ty.unwrap_or(Type::ERROR));
                }
            }
            if !fits && std::mem::take(&mut is_valid) {
                let hint =
                    follows_body.then_some("is a ';' missing after the closing brace before it?");
                self.error(span, "this cannot be combined with the type before it")
                    .maybe_hint(hint);
            }
            follows_body |= matches!(kind, SpecifierKind::Record(_) | SpecifierKind::Enum(_));
        }
        result.attributes.alignment =
            result.attributes.alignment.max(result.alignas.filter(|&asked| asked > 0));
        result.attributes.no_return |= result.is_no_return;
        result.is_implicit_int = words.is_empty();
        let span = self.ast[list].first().map_or_else(Span::default, |first| first.span);
        if result.is_auto {
            self.resolve_auto(&mut result, may_infer, span);
        }
        if let Some(mut ty) = words.resolve().filter(|_| is_valid) {
            if words.complex {
                if !words.is_keyword || self.types().is_integer(ty) {
                    self.extension(span, "'_Complex' without a floating type");
                }
                ty = self.program.types.complex_of(ty);
            }
            result.ty = self.qualify(ty, qualifiers, span);
        }
        result
    }

    /// Adds qualifiers to a type, checking 6.7.3p2.
    pub(super) fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Type {
        if qualifiers.contains(Qualifiers::ATOMIC) {
            self.check_atomic(ty, span);
        }
        if qualifiers.contains(Qualifiers::RESTRICT) && !ty.is_error() {
            let target = self.types().pointee(self.types().innermost_element(ty));
            if target.is_none_or(|target| self.types().is_function(target)) {
                let message =
                    format!("'restrict' needs a pointer to an object, not {}", self.spell(ty));
                self.error(span, message);
            }
        }
        self.program.types.qualified(ty, qualifiers)
    }

    fn named_type(&mut self, kind: SpecifierKind, span: Span, stands_alone: bool) -> Type {
        match kind {
            SpecifierKind::Record(record) => self.record_specifier(&self.ast[record], stands_alone),
            SpecifierKind::Enum(enumeration) => self.enum_specifier(&self.ast[enumeration]),
            SpecifierKind::Atomic(name) => self.atomic_specifier(name, span),
            SpecifierKind::Typeof(TypeOrExpr::Type(name)) => self.type_name(name),
            SpecifierKind::Typeof(TypeOrExpr::Expr(expr)) => {
                let operand = self.unevaluated_operand(expr, "typeof");
                let ty = self.type_of(operand);
                if self.types().is_variably_modified(ty) {
                    let evaluated = self.rvalue(operand);
                    self.lengths.push(evaluated);
                }
                ty
            }
            SpecifierKind::TypeofUnqual(operand) => {
                let ty = self.named_type(SpecifierKind::Typeof(operand), span, false);
                self.program.types.stripped(ty)
            }
            SpecifierKind::TypedefName(name) => {
                match self.use_name(name, span) {
                    Some(Meaning::Typedef(ty)) => ty,
                    None if let Some(ty) = self.new_type(name) => ty,
                    // The parser saw a typedef, so its declaration has been reported.
                    _ if self.errors > 0 => Type::ERROR,
                    _ => self.refuse(span, format!("'{}' is not a type here", self.text(name))),
                }
            }
            _ => unreachable!("the other specifiers name no type"),
        }
    }

    fn alignas(&mut self, operand: TypeOrExpr, span: Span) -> Option<u32> {
        match operand {
            TypeOrExpr::Expr(expr) => self.alignment_value(expr),
            TypeOrExpr::Type(name) => {
                let (ty, _) = self.nested(span, |this| this.type_name_and_lengths(name))?;
                self.require_complete(ty, span, || "the operand of '_Alignas'".into())
                    .then(|| self.types().align_of(ty))
            }
        }
    }

    /// 6.7.5p4.
    pub(super) fn check_alignas(&mut self, specifiers: &Specifiers, ty: Type, span: Span) {
        if specifiers.alignas.is_some_and(|asked| (1..self.types().align_of(ty)).contains(&asked))
            && !ty.is_error()
        {
            let message = format!("'_Alignas' cannot lower the alignment of {}", self.spell(ty));
            self.error(span, message);
        }
    }

    /// 6.7.5p2.
    pub(super) fn forbid_alignas(&mut self, specifiers: &Specifiers, what: &str, span: Span) {
        if specifiers.alignas.is_some() {
            self.error(span, format!("'_Alignas' cannot apply to {what}"));
        }
    }

    /// Checks that the specifiers of a member or a type name hold only a type and qualifiers.
    pub(super) fn forbid_storage(&mut self, specifiers: &Specifiers, what: &str, span: Span) {
        let Specifiers { is_inline, is_no_return, is_inferred, .. } = *specifiers;
        if specifiers.has_storage() || is_inline || is_no_return || is_inferred {
            let message = format!(
                "{what} cannot have a storage class or be 'inline', '_Noreturn' or '__auto_type'"
            );
            self.error(span, message);
        }
    }
}
