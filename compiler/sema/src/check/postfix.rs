//! Subscripts, members and compound literals (C11 6.5.2), and `offsetof`.

use cpu0_syntax::ast::{self, Designator, Id, List, StorageClass};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::specifier::Specifiers;
use super::{Checker, suggest};
use crate::tree::{ExprId, ExprKind, Origin, Setup};
use crate::types::{Kind, Qualifiers, Type};

impl Checker<'_> {
    /// `a[i]` is `*(a + i)`, and so is `i[a]` (6.5.2.1p2).
    pub(super) fn subscript(&mut self, mut base: ExprId, mut index: ExprId, span: Span) -> ExprId {
        if self.pointee(index).is_some() && self.is_integer(base) {
            (base, index) = (index, base);
        }
        if self.is_wrong(base) || self.is_wrong(index) {
            return self.poison(span);
        }
        let Some(element) = self.pointee(base).filter(|&ty| !self.types().is_function(ty)) else {
            let message = format!(
                "only an array or a pointer can be subscripted, not {}",
                self.spell_type_of(base)
            );
            return self.invalid(self.span_of(base), message);
        };
        if !self.is_integer(index) {
            let message =
                format!("a subscript must be an integer, not {}", self.spell_type_of(index));
            return self.invalid(self.span_of(index), message);
        }
        self.lint_bounds(base, index);
        let pointer = self.pointer_step(base, index, false, span);
        let kind = ExprKind::Dereference(pointer);
        if self.is_wrong(pointer) { pointer } else { self.node(kind, element, span) }
    }

    /// 6.5.2.3. The member's name stands `at` its own span.
    pub(super) fn member_access(
        &mut self,
        base: Id<ast::Expr>,
        name: Name,
        arrow: bool,
        at: Span,
        span: Span,
    ) -> ExprId {
        let base = if arrow { self.value(base) } else { self.expression(base) };
        let (types, ty) = (self.types(), self.type_of(base));
        let target = types.pointee(ty).filter(|&target| types.is_record(target));
        let (problem, hint) = match (arrow, target) {
            _ if ty.is_error() => return base,
            (true, Some(record)) => {
                let object = self.node(ExprKind::Dereference(base), record, self.span_of(base));
                return self.select_member(object, name, at, span);
            }
            (false, _) if types.is_record(ty) => return self.select_member(base, name, at, span),
            (true, None) => (
                "'->' needs a pointer to a structure or union",
                types.is_record(ty).then_some("did you mean '.'?"),
            ),
            (false, _) => ("'.' needs a structure or union", target.map(|_| "did you mean '->'?")),
        };
        self.error(span, format!("{problem}, not {}", self.spell(ty))).maybe_hint(hint);
        self.poison(span)
    }

    /// Goes down through anonymous members to the one of this name.
    fn select_member(&mut self, mut base: ExprId, name: Name, at: Span, span: Span) -> ExprId {
        loop {
            let outer = self.type_of(base);
            let Some(position) = self.find_member(outer, name, at) else {
                return self.poison(span);
            };
            let member = self.types().as_record(outer).expect("it has a member").members[position];
            if outer.is_atomic() {
                let message = "reaching a member of an atomic structure or union is not atomic";
                self.warn(warnings::DISCARDED_QUALIFIERS.required_if(false), span, message)
                    .hint("copy the whole object");
            }
            let ty = self.program.types.qualified(member.ty, outer.qualifiers - Qualifiers::ATOMIC);
            let kind = ExprKind::Member { base, offset: member.offset, bits: member.bits };
            base = self.node(kind, ty, span);
            if member.name.is_some() {
                return base;
            }
        }
    }

    /// The position of the member of this name, or of the anonymous member that holds it.
    pub(super) fn find_member(&mut self, ty: Type, name: Name, span: Span) -> Option<usize> {
        let record = self.types().as_record(ty);
        let position = record.and_then(|record| record.by_name.get(&name).copied());
        let text = self.text(name);
        if position.is_none()
            && self.require_complete(ty, span, || format!("the object with the member '{text}'"))
        {
            let names =
                self.types().as_record(ty).into_iter().flat_map(|record| record.by_name.keys());
            let hint = suggest::similar(text, names.map(|&name| self.text(name)));
            let message = format!("{} has no member named '{text}'", self.spell(ty.unqualified()));
            self.error(span, message).maybe_hint(hint);
        }
        position
    }

    /// 6.5.2.5.
    pub(super) fn compound_literal(
        &mut self,
        name: Id<ast::TypeName>,
        list: Id<ast::InitializerList>,
        span: Span,
    ) -> ExprId {
        let first_length = self.lengths.len();
        let (ty, specifiers) = self.literal_type_name(name);
        let lengths = self.lengths.split_off(first_length);
        self.check_literal_storage(&specifiers, ty, span);
        let Specifiers { storage, is_constexpr, is_thread_local, .. } = specifiers;
        if self.types().is_variable_array(ty) {
            return self.invalid(span, "a compound literal cannot be a variable-length array");
        }
        if !self.types().is_array(ty)
            && !self.require_complete(ty, span, || "this compound literal".into())
        {
            return self.poison(span);
        }
        let initializer = ast::Initializer::List(list);
        let is_static = storage == Some(StorageClass::Static);
        if is_static || self.at_file_scope() || self.in_static_initializer {
            let origin = if is_static { Origin::StaticLiteral } else { Origin::CompoundLiteral };
            let global = self.new_global("literal", origin, ty, span);
            self.program.globals[global].is_constexpr = is_constexpr;
            self.program.globals[global].is_thread_local = is_thread_local;
            self.initialize_global(global, initializer);
            return self.global(global, span);
        }
        let local = self.hidden_local(ty, span);
        self.program.locals[local].is_constexpr = is_constexpr;
        self.program.locals[local].is_register = storage == Some(StorageClass::Register);
        let initializer = self.initialize_local(local, initializer);
        let lengths = lengths.into_iter().map(|effect| Setup { offset: 0, effect });
        self.program.initializers[initializer].setups.splice(..0, lengths);
        let ty = self.program.locals[local].ty;
        self.node(ExprKind::CompoundLiteral(local, initializer), ty, span)
    }

    /// C23 6.5.3.6p4: as for a variable that is declared in the same place.
    fn check_literal_storage(&mut self, specifiers: &Specifiers, ty: Type, span: Span) {
        let is_allowed = match specifiers.storage {
            Some(StorageClass::Static) => true,
            Some(StorageClass::Register) => !self.at_file_scope(),
            Some(_) => false,
            None => !specifiers.is_thread_local || self.at_file_scope(),
        };
        if !is_allowed || specifiers.is_inline || specifiers.is_no_return || specifiers.is_inferred
        {
            self.error(span, "a compound literal cannot have this storage class or specifier here");
        } else if specifiers.has_storage() {
            self.since(Standard::C23, span, "a storage class in a compound literal");
        }
        if specifiers.is_constexpr {
            self.check_constexpr_type(ty, span);
        }
    }

    /// The address of the member, in an object at address zero (7.19p3).
    pub(super) fn offset_of(
        &mut self,
        name: Id<ast::TypeName>,
        path: List<Designator>,
        span: Span,
    ) -> ExprId {
        let (ty, _) = self.type_name_and_lengths(name);
        let null = self.constant(0, Type::VOID_POINTER, span);
        let mut object = self.node(ExprKind::Dereference(null), ty, span);
        for &step in &self.ast[path] {
            object = match (step, self.types().kind(self.type_of(object))) {
                (Designator::Member(member), _) => {
                    self.select_member(object, member.name, member.span, span)
                }
                (Designator::Index(index), Kind::Array(..) | Kind::Error) => {
                    let (base, index) = (self.rvalue(object), self.value(index));
                    self.subscript(base, index, span)
                }
                _ => self.invalid(
                    span,
                    format!("'offsetof' cannot subscript {}", self.spell_type_of(object)),
                ),
            };
        }
        if self.bit_field_of(object).is_some() {
            return self.invalid(span, "'offsetof' cannot apply to a bit-field");
        }
        let address = if self.is_wrong(object) { object } else { self.address(object) };
        self.convert(address, Type::SIZE)
    }
}
