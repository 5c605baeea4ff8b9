//! Implicit conversions (C11 6.3), and casts (6.5.4).

use cpu0_syntax::Span;
use cpu0_syntax::ast::{self, Id};

use super::Checker;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{BitField, Kind, Member, Type};

pub(super) const CONST_IS_NO_CONSTANT: &str =
    "in C even a 'const' variable is no constant; use 'constexpr', '#define' or an 'enum'";

impl Checker<'_> {
    /// Checks an expression whose value is wanted.
    pub(super) fn value(&mut self, expr: Id<ast::Expr>) -> ExprId {
        let expr = self.expression(expr);
        self.rvalue(expr)
    }

    /// Reads an object, or lets an array or a function decay to a pointer (6.3.2.1).
    pub(super) fn rvalue(&mut self, expr: ExprId) -> ExprId {
        let Expr { kind, ty, span } = self.program[expr];
        if !matches!(kind, ExprKind::Member { .. }) && !self.is_lvalue(expr) {
            return expr;
        }
        match self.types().kind(ty) {
            Kind::Array(element, _) => {
                self.forbid_register(expr);
                let pointer = self.program.types.pointer_to(element);
                self.address_as(expr, pointer)
            }
            Kind::Function(_) => self.address(expr),
            Kind::Void => {
                let address = self.address(expr);
                self.convert(address, Type::VOID)
            }
            _ if let Some(constant) = self.constant_value(expr) => constant,
            _ if self.require_complete(ty, span, || "this value".into()) => {
                self.node(ExprKind::Load(expr), ty.unqualified(), span)
            }
            _ => self.poison(span),
        }
    }

    /// The outermost structure or union that an expression is a member of; else the expression.
    pub(super) fn whole_object(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Member { base, .. } = self.kind_of(expr) {
            expr = base;
        }
        expr
    }

    /// Whether an expression designates an object or a function.
    pub(super) fn is_lvalue(&self, expr: ExprId) -> bool {
        use ExprKind::{CompoundLiteral, Dereference, Global, Local};
        let whole = self.kind_of(self.whole_object(expr));
        matches!(whole, Local(_) | Global(_) | Dereference(_) | CompoundLiteral(..))
    }

    /// 6.5.3.2p1.
    pub(super) fn forbid_register(&mut self, object: ExprId) {
        if let ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) =
            self.kind_of(self.whole_object(object))
            && self.program.locals[local].is_register
        {
            self.error(self.span_of(object), "cannot take the address of a 'register' variable");
        }
    }

    /// The bit-field that an expression designates, or whose value it has.
    pub(super) fn bit_field_of(&self, mut expr: ExprId) -> Option<BitField> {
        loop {
            expr = match self.kind_of(expr) {
                ExprKind::Member { bits, .. } => return bits,
                ExprKind::Load(inner) | ExprKind::Comma(_, inner) => inner,
                ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => target,
                _ => return None,
            };
        }
    }

    /// The type after the integer promotions, which go by a bit-field's width (6.3.1.1p2).
    pub(super) fn promoted_type(&self, value: ExprId) -> Type {
        let ty = self.type_of(value);
        match self.bit_field_of(value).map(|bits| bits.width) {
            Some(..32) => Type::INT,
            Some(32) if self.types().is_signed(ty) => Type::INT,
            Some(32) => Type::UNSIGNED,
            _ => self.types().promoted(ty),
        }
    }

    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.promoted_type(value))
    }

    /// The type that the usual arithmetic conversions give two operands (6.3.1.8).
    pub(super) fn common_type(&self, left: ExprId, right: ExprId) -> Type {
        self.types().common(self.promoted_type(left), self.promoted_type(right))
    }

    /// 6.3.2.3p3.
    pub(super) fn is_null_constant(&self, value: ExprId) -> bool {
        let ty = self.type_of(value);
        self.program.constant(value) == Some(0)
            && (self.types().is_integer(ty) || ty.is(Type::VOID_POINTER) || ty.is(Type::NULL))
    }

    /// Whether a value can become another type, where one of the two is `nullptr_t` (C23 6.3.2.4).
    pub(super) fn converts_with_null(&self, value: ExprId, to: Type) -> bool {
        match self.type_of(value).is(Type::NULL) {
            true => self.types().is_pointer(to) || self.types().is_boolean(to) || to.is(Type::NULL),
            false => to.is(Type::NULL) && self.is_null_constant(value),
        }
    }

    /// Checks an expression that must have an integer type.
    pub(super) fn integer_value(&mut self, expr: Id<ast::Expr>, what: &str) -> Option<ExprId> {
        let value = self.value(expr);
        if !self.is_integer(value) && !self.is_wrong(value) {
            let message = format!("{what} must be an integer, not {}", self.spell_type_of(value));
            self.error(self.span_of(value), message);
        }
        self.is_integer(value).then_some(value)
    }

    /// Checks an integer constant expression (6.6p6).
    pub(super) fn integer_constant(&mut self, expr: Id<ast::Expr>, what: &str) -> Option<i128> {
        let value = self.integer_value(expr, what)?;
        let constant = self.integer_of(value);
        if constant.is_none() {
            let is_const = matches!(self.kind_of(value), ExprKind::Load(object) if self.type_of(object).is_const());
            let hint = is_const.then_some(CONST_IS_NO_CONSTANT);
            self.error(self.span_of(value), format!("{what} must be a constant")).maybe_hint(hint);
        }
        constant
    }

    /// Checks a value that is compared with zero.
    pub(super) fn scalar(&mut self, value: ExprId) -> ExprId {
        let ty = self.type_of(value);
        if self.types().is_scalar(ty) || ty.is_error() {
            return value;
        }
        if self.types().is_complex(ty) {
            return self.convert(value, Type::BOOL);
        }
        let message = format!("a condition must be a number or a pointer, not {}", self.spell(ty));
        self.invalid(self.span_of(value), message)
    }

    pub(super) fn cast(
        &mut self,
        to: Id<ast::TypeName>,
        operand: Id<ast::Expr>,
        span: Span,
    ) -> ExprId {
        let (to, lengths) = self.type_name_and_lengths(to);
        let operand = self.value(operand);
        let (types, from) = (self.types(), self.type_of(operand));
        let has_null = from.is(Type::NULL) || to.is(Type::NULL);
        let mixes = |a, b| {
            types.is_pointer(a) && types.is_floating(b)
                || has_null && !self.converts_with_null(operand, to)
        };
        let suits = |member: &Member| {
            member.bits.is_none() && types.compatible_unqualified(member.ty, from)
        };
        let result = if from.is_error() || to.is_error() {
            self.poison(span)
        } else if to.is_void() {
            self.node(ExprKind::Convert(operand), Type::VOID, span)
        } else if from.is(to)
            || types.twins.contain(from, to)
            || types.is_scalar(from) && types.is_scalar(to) && !mixes(from, to) && !mixes(to, from)
        {
            if self.types().is_record(to) {
                self.extension(span, "a cast to a structure or union");
            }
            self.lint_function_pointer(operand, to);
            self.lint_cast(from, to, span);
            self.convert(operand, to)
        } else if types.is_number(from) && types.is_number(to) || self.casts_as_vector(from, to) {
            self.convert(operand, to)
        } else if types
            .as_record(to)
            .is_some_and(|record| record.is_union && record.members.iter().any(suits))
        {
            self.extension(span, "a cast to a structure or union");
            self.union_holding(operand, to.unqualified(), span)
        } else {
            self.invalid(span, format!("cannot cast {} to {}", self.spell(from), self.spell(to)))
        };
        let result = self.opaque(result, span);
        self.after(lengths, result)
    }

    /// GNU's cast to a union from the type of one of its members.
    fn union_holding(&mut self, value: ExprId, ty: Type, span: Span) -> ExprId {
        let initializer = self.initializer_of(value);
        let local = self.hidden_local(ty, span);
        let object = self.node(ExprKind::CompoundLiteral(local, initializer), ty, span);
        self.rvalue(object)
    }
}
