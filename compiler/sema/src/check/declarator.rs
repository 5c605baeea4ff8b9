//! Declarators and type names (C11 6.7.6, 6.7.7).

use cpu0_syntax::ast::{self, ArraySize, DeclaratorKind, Id, Identifier, List, StorageClass};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::Checker;
use super::attribute::attributed_type;
use super::convert::CONST_IS_NO_CONSTANT;
use super::scope::{Binding, Meaning};
use super::specifier::Specifiers;
use crate::tree::{Attributes, ExprId, Local, LocalId};
use crate::types::{Kind, Length, MAX_OBJECT_SIZE, Qualifiers, Signature, Type};

/// The most derivations and parameters that a type may hold, with its typedefs written out.
const MAX_TYPE_WEIGHT: u32 = 20_000;

/// What a declarator declares.
#[derive(Default)]
pub(super) struct Declared {
    pub name: Option<Name>,
    /// Of the name, or else of the whole declaration.
    pub span: Span,
    pub ty: Type,
    pub specifiers: Specifiers,
    /// Those of the specifiers too.
    pub attributes: Attributes,
    /// What follows the declarator in a declaration.
    pub asm_label: Option<Id<ast::StringLiteral>>,
    pub initializer: Option<ast::Initializer>,
    /// Present if the last derivation is a function.
    pub parameters: Option<Parameters>,
    /// Present if the last derivation is an array with `static` or qualifiers in its brackets.
    pub array_qualifiers: Option<Qualifiers>,
}

impl Declared {
    pub fn as_local(&self, ty: Type) -> Local {
        let Declared { name, span, .. } = *self;
        let is_register = self.specifiers.storage == Some(StorageClass::Register);
        let may_be_unused = self.attributes.unused;
        let is_constexpr = self.specifiers.is_constexpr;
        Local { name, ty, span, is_register, is_constexpr, may_be_unused, ..Local::default() }
    }
}

pub(super) enum Parameters {
    Prototype(Prototype),
    Names(List<Identifier>),
}

/// The scope of a parameter list, which a function's definition opens again.
pub(super) struct Prototype {
    pub locals: Vec<LocalId>,
    pub ordinary: Vec<Binding<Meaning>>,
    pub tags: Vec<Binding<Type>>,
    pub lengths: Vec<ExprId>,
    /// Where it has a `[*]`, which a definition cannot.
    pub star: Option<Span>,
}

impl Checker<'_> {
    /// The declarator of anything but a parameter.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        declarator: Option<Id<ast::Declarator>>,
        attributes: List<ast::Attribute>,
        span: Span,
    ) -> Declared {
        let mut declared = self.derive(specifiers, declarator, attributes, span);
        self.forbid_array_qualifiers(&mut declared);
        declared
    }

    fn derive(
        &mut self,
        specifiers: &Specifiers,
        declarator: Option<Id<ast::Declarator>>,
        attributes: List<ast::Attribute>,
        span: Span,
    ) -> Declared {
        let name = self.ast.declared_name(declarator);
        let mut declared = Declared {
            name: name.map(|name| name.name),
            span: name.map_or(span, |name| name.span),
            ty: specifiers.ty,
            specifiers: *specifiers,
            attributes: specifiers.attributes,
            ..Declared::default()
        };
        if specifiers.is_implicit_int {
            let what = declared.name.map_or("this".into(), |name| format!("'{}'", self.text(name)));
            let message = format!("the type of {what} defaults to 'int'");
            self.warn(warnings::IMPLICIT_INT.required_if(!self.is_c89()), declared.span, message);
        }
        for step in self.ast.derivations(declarator) {
            let ast::Declarator { kind, span, .. } = self.ast[step];
            match kind {
                DeclaratorKind::Name(_) => {}
                DeclaratorKind::Attributes(list) => {
                    self.read_attributes(list, &mut declared.attributes)
                }
                // In C23, `()` is `(void)`.
                DeclaratorKind::OldFunction(names)
                    if names.is_empty() && self.options.standard == Standard::C23 =>
                {
                    let kind =
                        DeclaratorKind::Function { parameters: List::EMPTY, variadic: false };
                    self.derive_once(&mut declared, kind, span)
                }
                _ => self.derive_once(&mut declared, kind, span),
            }
        }
        self.read_attributes(attributes, &mut declared.attributes);
        declared.ty = self.with_mode(declared.ty, &declared.attributes, declared.span);
        if let Some(size) = declared.attributes.vector_size {
            declared.ty = self.with_vector_size(declared.ty, size, declared.span);
        }
        if specifiers.is_constexpr {
            declared.ty = self.program.types.qualified(declared.ty, Qualifiers::CONST);
        }
        declared
    }

    fn derive_once(&mut self, declared: &mut Declared, kind: DeclaratorKind, span: Span) {
        self.forbid_array_qualifiers(declared);
        declared.parameters = None;
        declared.ty = match kind {
            DeclaratorKind::Pointer(qualifiers) => {
                // In `int __attribute__((may_alias)) *p`, the attribute belongs to the `int`.
                declared.ty.may_alias |= declared.attributes.may_alias;
                let pointer = self.program.types.pointer_to(declared.ty);
                self.qualify(pointer, qualifiers, span)
            }
            DeclaratorKind::Array { size, qualifiers, is_static } => {
                declared.array_qualifiers =
                    (is_static || !qualifiers.is_empty()).then_some(qualifiers);
                self.array_type(declared, size, span)
            }
            DeclaratorKind::Function { parameters, variadic } => {
                let Some(prototype) =
                    self.nested(span, |this| this.prototype(parameters, variadic))
                else {
                    declared.ty = Type::ERROR;
                    return;
                };
                let type_of = |&local: &LocalId| self.program.locals[local].ty.unqualified();
                let parameters = prototype.locals.iter().map(type_of).collect();
                declared.parameters = Some(Parameters::Prototype(prototype));
                let result = self.result_type(declared);
                self.program.types.function(Signature {
                    result,
                    parameters,
                    variadic,
                    has_prototype: true,
                })
            }
            DeclaratorKind::OldFunction(names) => {
                self.warn(warnings::STRICT_PROTOTYPES, span, "this is not a prototype")
                    .hint("list the types of the parameters, or write '(void)'");
                declared.parameters = Some(Parameters::Names(names));
                let result = self.result_type(declared);
                self.program.types.function(Signature { result, ..Signature::default() })
            }
            DeclaratorKind::Name(_) | DeclaratorKind::Attributes(_) => declared.ty,
        };
        if self.types().weight(declared.ty) > MAX_TYPE_WEIGHT {
            let message = format!("this type is made of more than {MAX_TYPE_WEIGHT} parts");
            declared.ty = self.refuse(span, message);
        }
    }

    /// 6.7.6.2p1.
    fn forbid_array_qualifiers(&mut self, declared: &mut Declared) {
        if declared.array_qualifiers.take().is_some() {
            let message = "only the first brackets of a parameter can hold 'static' or qualifiers";
            self.error(declared.span, message);
        }
    }

    /// 6.7.6.3p1.
    fn result_type(&mut self, declared: &Declared) -> Type {
        let what = match self.types().kind(declared.ty) {
            Kind::Array(..) => "an array",
            Kind::Function(_) => "a function",
            _ => return declared.ty.unqualified(),
        };
        self.error(declared.span, format!("a function cannot return {what}"))
            .hint("it can return a pointer to one");
        Type::ERROR
    }

    fn array_type(&mut self, declared: &Declared, size: ArraySize, span: Span) -> Type {
        let element = declared.ty;
        let length = match size {
            ArraySize::Unknown => Some(Length::Unknown),
            ArraySize::Star if self.in_prototype => {
                self.star = Some(span);
                self.lint_variable_array(span);
                Some(Length::Unspecified)
            }
            ArraySize::Star => self.refuse(span, "'[*]' is allowed only in a prototype"),
            ArraySize::Expr(size) => self.array_length(size),
        };
        if self.types().is_function(element) {
            self.error(declared.span, "an array cannot hold functions")
                .hint("it can hold pointers to functions");
            return Type::ERROR;
        }
        let is_complete =
            self.require_complete(element, declared.span, || "an element of this array".into());
        let Some(length) = length.filter(|_| is_complete) else { return Type::ERROR };
        if self.types().has_flexible_member(element) {
            self.extension(span, "an array of structures with a flexible array member");
        }
        if !self.types().bytes(element).is_multiple_of(self.types().align_of(element)) {
            let message = "the size of this array's elements is not a multiple of their alignment";
            self.error(span, message);
        }
        self.checked_array(element, length, span)
    }

    /// An array type, unless it is too large.
    pub(super) fn checked_array(&mut self, element: Type, length: Length, span: Span) -> Type {
        let array = self.program.types.array_of(element, length);
        match self.types().size_of(array) {
            Some(size) if size > MAX_OBJECT_SIZE => {
                let message = format!(
                    "the array is too large: {size} bytes, and the limit is {MAX_OBJECT_SIZE}"
                );
                self.refuse(span, message)
            }
            _ => array,
        }
    }

    fn lint_variable_array(&mut self, span: Span) {
        let message = "this is a variable-length array";
        self.warn(warnings::VARIABLE_ARRAY.required_if(self.is_c89()), span, message);
    }

    fn array_length(&mut self, size: Id<ast::Expr>) -> Option<Length> {
        let span = self.ast[size].span;
        let size = self.integer_value(size, "the size of an array")?;
        match self.integer_of(size) {
            Some(..0) => self.refuse(span, "the size of an array cannot be negative"),
            Some(count) if count > MAX_OBJECT_SIZE.into() => {
                let limit = format!("the limit is {MAX_OBJECT_SIZE} bytes");
                self.refuse(span, format!("the array is too large: {count} elements, and {limit}"))
            }
            Some(count) => {
                if count == 0 {
                    self.extension(span, "an array of length 0");
                }
                Some(Length::Fixed(count as u32))
            }
            None if self.at_file_scope() => {
                self.error(span, "the size of an array outside a function must be a constant")
                    .hint(CONST_IS_NO_CONSTANT);
                None
            }
            None => {
                self.lint_variable_array(span);
                let local = self.hidden_local(Type::SIZE, span);
                let size = self.convert(size, Type::SIZE);
                let assignment = self.set_local(local, size);
                self.lengths.push(assignment);
                Some(Length::Variable(local))
            }
        }
    }

    fn prototype(&mut self, parameters: List<ast::Parameter>, variadic: bool) -> Prototype {
        let was_in_prototype = std::mem::replace(&mut self.in_prototype, true);
        let (first_length, outer_star) = (self.lengths.len(), self.star.take());
        self.open_scope();
        let mut locals = Vec::with_capacity(parameters.len());
        for &ast::Parameter { specifiers, declarator, attributes, span } in &self.ast[parameters] {
            let specifiers @ Specifiers { ty, storage, .. } = self.specifiers(specifiers);
            // 6.7.6.3p10.
            if !ty.is_void() || declarator.is_some() {
                locals.push(self.parameter(&specifiers, declarator, attributes, span));
            } else if parameters.len() > 1
                || variadic
                || !ty.qualifiers.is_empty()
                || storage.is_some()
            {
                self.error(span, "'void' must stand alone in a parameter list");
            }
        }
        let (ordinary, tags) = (self.ordinary.current().to_vec(), self.tags.current().to_vec());
        self.close_scope();
        self.in_prototype = was_in_prototype;
        let star = std::mem::replace(&mut self.star, outer_star);
        Prototype { locals, ordinary, tags, lengths: self.lengths.split_off(first_length), star }
    }

    /// Declares a parameter, with its type adjusted (6.7.6.3p7-8).
    pub(super) fn parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: Option<Id<ast::Declarator>>,
        attributes: List<ast::Attribute>,
        span: Span,
    ) -> LocalId {
        let declared = self.derive(specifiers, declarator, attributes, span);
        if !matches!(specifiers.storage, None | Some(StorageClass::Register))
            || specifiers.is_constexpr
            || specifiers.is_thread_local
        {
            self.error(declared.span, "the only storage class for a parameter is 'register'");
        }
        self.forbid_alignas(specifiers, "a parameter", declared.span);
        if specifiers.alignas.is_none() && declared.attributes.alignment.is_some()
            || specifiers.is_inferred
        {
            self.error(declared.span, "a parameter cannot be 'aligned' or '__auto_type'");
        }
        self.forbid_placement(&declared.attributes, "a parameter", declared.span);
        let ty = match self.types().kind(declared.ty) {
            Kind::Array(element, _) => {
                let pointer = self.program.types.pointer_to(element);
                self.qualify(pointer, declared.array_qualifiers.unwrap_or_default(), declared.span)
            }
            Kind::Function(_) => self.program.types.pointer_to(declared.ty),
            _ => declared.ty,
        };
        let was_array = self.types().is_array(declared.ty);
        self.add_local(Local { is_parameter: true, was_array, ..declared.as_local(ty) })
    }

    /// Makes a variable or a parameter, and brings its name into scope.
    pub(super) fn add_local(&mut self, local: Local) -> LocalId {
        let Local { name, span, .. } = local;
        let id = self.program.locals.push(local);
        if let Some(name) = name {
            self.bind_unique(name, Meaning::Local(id), span);
        }
        id
    }

    /// The lengths of its variable-length arrays are left in `self.lengths`.
    pub(super) fn type_name(&mut self, name: Id<ast::TypeName>) -> Type {
        let (ty, specifiers) = self.literal_type_name(name);
        self.forbid_storage(&specifiers, "a type name", self.ast[name].span);
        ty
    }

    /// That of a compound literal, which is an object and so may have a storage class (C23 6.5.3.6).
    pub(super) fn literal_type_name(&mut self, name: Id<ast::TypeName>) -> (Type, Specifiers) {
        let ast::TypeName { specifiers, declarator, span } = self.ast[name];
        let specifiers = self.specifiers(specifiers);
        let declared = self.declarator(&specifiers, declarator, List::EMPTY, span);
        self.check_alignas(&specifiers, declared.ty, span);
        (attributed_type(declared.ty, &declared.attributes), specifiers)
    }

    /// A type name, and what must be evaluated before its size is known.
    pub(super) fn type_name_and_lengths(&mut self, name: Id<ast::TypeName>) -> (Type, Vec<ExprId>) {
        for specifier in &self.ast[self.ast[name].specifiers] {
            if let ast::SpecifierKind::Alignas(_) = specifier.kind {
                self.error(specifier.span, "'_Alignas' cannot apply to a type name");
            }
        }
        let first_length = self.lengths.len();
        let ty = self.type_name(name);
        (ty, self.lengths.split_off(first_length))
    }

    /// Whether a type is a complete object type. If not, reports that `what` needs one.
    pub(super) fn require_complete(
        &mut self,
        ty: Type,
        span: Span,
        what: impl FnOnce() -> String,
    ) -> bool {
        if self.types().is_complete(ty) {
            return !ty.is_error();
        }
        let (declaration, hint) = match self.types().kind(ty) {
            Kind::Record(id) if self.types().records[id].is_defined => {
                (None, Some("a type cannot contain itself; use a pointer to it"))
            }
            Kind::Record(id) => (Some(self.types().records[id].span), None),
            Kind::Enum(id) => (Some(self.types().enums[id].span), None),
            Kind::Array(..) => (None, Some("give the array a size")),
            _ => (None, None),
        };
        let message = format!("{} has the incomplete type {}", what(), self.spell(ty));
        let note = "the type is declared here, but not defined";
        self.error(span, message).maybe_hint(hint).note(declaration, note);
        false
    }
}
