//! Makes nodes of the typed tree from operands that have been checked, folding constants at once.
//!
//! So an arithmetic constant expression (C11 6.6) is simply a node that came out as a constant.

use cpu0_ir::{BinaryOp, Predicate, UnaryOp, fold};
use cpu0_syntax::{Span, with_stack};

use super::Checker;
use crate::tree::{Expr, ExprId, ExprKind, Initializer, InitializerId, Local, LocalId, Part};
use crate::types::{Kind, Length, Type};

impl Checker<'_> {
    pub(super) fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.program.expressions.push(Expr { kind, ty, span })
    }

    pub(super) fn type_of(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    pub(super) fn kind_of(&self, expr: ExprId) -> ExprKind {
        self.program[expr].kind
    }

    pub(super) fn span_of(&self, expr: ExprId) -> Span {
        self.program[expr].span
    }

    pub(super) fn is_integer(&self, expr: ExprId) -> bool {
        self.types().is_integer(self.type_of(expr))
    }

    /// The type that an expression points to, if it is a pointer.
    pub(super) fn pointee(&self, expr: ExprId) -> Option<Type> {
        self.types().pointee(self.type_of(expr))
    }

    pub(super) fn is_wrong(&self, expr: ExprId) -> bool {
        self.type_of(expr).is_error()
    }

    pub(super) fn constant(&mut self, bits: u64, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Constant(bits & self.types().machine(ty).mask()), ty, span)
    }

    pub(super) fn float_constant(&mut self, value: f64, ty: Type, span: Span) -> ExprId {
        let bits =
            if ty.is(Type::FLOAT) { (value as f32).to_bits().into() } else { value.to_bits() };
        self.constant(bits, ty, span)
    }

    /// The value of a constant of integer or pointer type.
    pub(super) fn integer_of(&self, expr: ExprId) -> Option<i128> {
        let bits = self.program.constant(expr)?;
        Some(self.types().representation(self.type_of(expr))?.wrap(bits.into()))
    }

    /// Whether a constant or a string literal counts as true.
    pub(super) fn truth_of(&self, expr: ExprId) -> Option<bool> {
        if self.program.points_to_text(expr) {
            return Some(true);
        }
        Some(self.types().is_true(self.program.constant(expr)?, self.type_of(expr)))
    }

    /// Converts among scalars and types with lanes, or anything to `void`.
    pub(super) fn convert(&mut self, expr: ExprId, to: Type) -> ExprId {
        let Expr { kind, ty: from, span } = self.program[expr];
        let to = to.unqualified();
        match kind {
            _ if from.is(to) => expr,
            _ if from.is_error() || to.is_error() => self.poison(span),
            _ if self.types().has_lanes(to) || self.types().has_lanes(from) && !to.is_void() => {
                self.convert_lanes(expr, to)
            }
            // Two definitions of a structure that are compatible have the same layout.
            _ if self.types().is_record(to) => self.node(kind, to, span),
            _ if self.types().is_boolean(to) && !to.is(Type::BOOL) && !from.is(Type::BOOL) => {
                let truth = self.convert(expr, Type::BOOL);
                self.convert(truth, to)
            }
            ExprKind::Constant(_) if to.is(Type::BOOL) => {
                self.constant((self.truth_of(expr) == Some(true)).into(), to, span)
            }
            ExprKind::Constant(bits) if !to.is_void() => {
                self.constant(self.types().convert_bits(bits, from, to), to, span)
            }
            _ => self.node(ExprKind::Convert(expr), to, span),
        }
    }

    pub(super) fn reinterpret(&mut self, expr: ExprId, to: Type) -> ExprId {
        let kind =
            self.program.constant(expr).map_or(ExprKind::Reinterpret(expr), ExprKind::Constant);
        self.node(kind, to, self.span_of(expr))
    }

    pub(super) fn unary_node(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(operand);
        match self.program.constant(operand) {
            Some(bits) => self.constant(fold::unary(op, self.types().machine(ty), bits), ty, span),
            None => self.node(ExprKind::Unary(op, operand), ty, span),
        }
    }

    /// The negative of a real number, in its own type.
    pub(super) fn negated(&mut self, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        if self.types().is_floating(ty) {
            return self.unary_node(UnaryOp::FloatNeg, value, span);
        }
        let zero = self.constant(0, ty, span);
        self.binary_node(BinaryOp::Sub, zero, value, span)
    }

    /// The result has the type of the left operand.
    pub(super) fn binary_node(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(left);
        let fold = |(left, right)| fold::binary(op, self.types().machine(ty), left, right);
        match self.program.constant(left).zip(self.program.constant(right)).and_then(fold) {
            Some(bits) => self.constant(bits, ty, span),
            None => self.node(ExprKind::Binary(op, left, right), ty, span),
        }
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, left: ExprId, right: u64) -> ExprId {
        let span = self.span_of(left);
        let right =
            self.constant(right, if op.is_shift() { Type::INT } else { self.type_of(left) }, span);
        self.binary_node(op, left, right, span)
    }

    pub(super) fn compare_node(
        &mut self,
        predicate: Predicate,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        let ty = self.types().machine(self.type_of(left));
        match self.program.constant(left).zip(self.program.constant(right)) {
            Some((left, right)) => {
                self.constant(fold::compare(predicate, ty, left, right).into(), Type::INT, span)
            }
            None => self.node(ExprKind::Compare(predicate, left, right), Type::INT, span),
        }
    }

    pub(super) fn compare_with(
        &mut self,
        predicate: Predicate,
        left: ExprId,
        right: u64,
    ) -> ExprId {
        let Expr { ty, span, .. } = self.program[left];
        let right = self.constant(right, ty, span);
        self.compare_node(predicate, left, right, span)
    }

    pub(super) fn conditional_node(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(then);
        match self.truth_of(condition) {
            Some(truth) => self.opaque(if truth { then } else { otherwise }, span),
            None => self.node(ExprKind::Conditional { condition, then, otherwise }, ty, span),
        }
    }

    /// The same value under a new span, and no longer recognisable as that of a bit-field.
    pub(super) fn opaque(&mut self, value: ExprId, span: Span) -> ExprId {
        let Expr { kind, ty, .. } = self.program[value];
        let kind = if self.bit_field_of(value).is_some() { ExprKind::Convert(value) } else { kind };
        self.node(kind, ty, span)
    }

    pub(super) fn offset_node(&mut self, pointer: ExprId, bytes: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(pointer);
        match self.program.constant(pointer).zip(self.program.constant(bytes)) {
            Some((address, bytes)) => self.constant(address + bytes, ty, span),
            None => self.node(ExprKind::Offset(pointer, bytes), ty, span),
        }
    }

    /// Evaluates `effects` in order, then `value`.
    pub(super) fn after(
        &mut self,
        effects: impl IntoIterator<Item = ExprId, IntoIter: DoubleEndedIterator>,
        value: ExprId,
    ) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        let prefixed = |rest, effect| self.node(ExprKind::Comma(effect, rest), ty, span);
        effects.into_iter().rev().fold(value, prefixed)
    }

    /// A pointer to what an expression designates.
    pub(super) fn address(&mut self, object: ExprId) -> ExprId {
        let ty = self.program.types.pointer_to(self.type_of(object));
        self.address_as(object, ty)
    }

    pub(super) fn address_as(&mut self, object: ExprId, ty: Type) -> ExprId {
        // Old code spells `offsetof` as `&((T *)0)->member`, and needs it to be a constant.
        let (mut base, mut total) = (object, 0);
        while let ExprKind::Member { base: outer, offset, .. } = self.kind_of(base) {
            (base, total) = (outer, total + u64::from(offset));
        }
        let span = self.span_of(object);
        match self.kind_of(base) {
            ExprKind::Dereference(pointer)
                if let Some(address) = self.program.constant(pointer) =>
            {
                self.constant(address + total, ty, span)
            }
            _ => self.node(ExprKind::Address(object), ty, span),
        }
    }

    /// A variable that the program cannot name.
    pub(super) fn hidden_local(&mut self, ty: Type, span: Span) -> LocalId {
        self.program.locals.push(Local { ty, span, ..Local::default() })
    }

    /// An initialiser that gives an object this one value.
    pub(super) fn initializer_of(&mut self, value: ExprId) -> InitializerId {
        let part =
            Part { offset: 0, size: self.types().bytes(self.type_of(value)), bits: None, value };
        self.program.initializers.push(Initializer { parts: vec![part], setups: Vec::new() })
    }

    pub(super) fn set_local(&mut self, local: LocalId, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        let target = self.node(ExprKind::Local(local), ty, span);
        self.node(ExprKind::Assign { target, value }, ty, span)
    }

    pub(super) fn get_local(&mut self, local: LocalId, span: Span) -> ExprId {
        let ty = self.program.locals[local].ty;
        let object = self.node(ExprKind::Local(local), ty, span);
        self.node(ExprKind::Load(object), ty, span)
    }

    /// Lets a value be used many times and yet be computed once: returns what computes it, unless
    /// it is a constant, and what reads it afterwards.
    pub(super) fn share(&mut self, value: ExprId) -> (Option<ExprId>, ExprId) {
        let Expr { kind, ty, span } = self.program[value];
        if let ExprKind::Constant(_) = kind {
            return (None, value);
        }
        let local = self.hidden_local(ty, span);
        (Some(self.set_local(local, value)), self.get_local(local, span))
    }

    /// The size of a complete type. As in gcc, that of `void` or of a function is 1.
    pub(super) fn size_expression(&mut self, ty: Type, span: Span) -> ExprId {
        let (None, Kind::Array(element, length)) =
            (self.types().size_of(ty), self.types().kind(ty))
        else {
            return self.constant(self.types().size_of(ty).unwrap_or(1), Type::SIZE, span);
        };
        let count = match length {
            Length::Variable(local) => self.get_local(local, span),
            Length::Fixed(count) => self.constant(count.into(), Type::SIZE, span),
            // Only a prototype can ask this, and nothing in a prototype is evaluated.
            Length::Unknown | Length::Unspecified => self.node(ExprKind::Operand, Type::SIZE, span),
        };
        let element = with_stack(|| self.size_expression(element, span));
        self.binary_node(BinaryOp::Mul, count, element, span)
    }
}
