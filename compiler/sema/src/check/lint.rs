//! Warnings about code that is valid, but probably not what its author meant.

use cpu0_ir::BinaryOp;
use cpu0_syntax::ast::{self, Id};
use cpu0_syntax::{Name, Span, warnings};

use super::Checker;
use super::operator::is_comparison;
use super::scope::Meaning;
use crate::tree::{Contents, Expr, ExprId, ExprKind, GlobalId, Origin};
use crate::types::{Integer, Kind, Length, Type};

impl Checker<'_> {
    pub(super) fn lint_condition(&mut self, condition: Id<ast::Expr>) {
        if let ast::ExprKind::Assign { op: None, at, .. } = self.ast[condition].kind
            && !self.ast.is_parenthesized(condition)
        {
            self.warn(warnings::PARENTHESES, at.span(), "this condition is an assignment")
                .hint("write '==' to compare, or put the assignment in parentheses if it is meant");
        }
    }

    /// `a < b < c` and `a & b == c`.
    pub(super) fn lint_precedence(
        &mut self,
        op: ast::BinaryOp,
        left: Id<ast::Expr>,
        right: Id<ast::Expr>,
    ) {
        use ast::BinaryOp::{BitAnd, BitOr, BitXor};
        for operand in [left, right] {
            let ast::Expr { kind, span } = self.ast[operand];
            let ast::ExprKind::Binary { op: inner, .. } = kind else { continue };
            if !is_comparison(inner) || self.ast.is_parenthesized(operand) {
                continue;
            }
            if let BitAnd | BitOr | BitXor = op {
                let message =
                    format!("'{}' is evaluated before '{}'", inner.spelling(), op.spelling());
                self.warn(warnings::PARENTHESES, span, message)
                    .hint("add parentheses to say what is meant");
            } else if op.precedence() == inner.precedence() {
                let message = "comparisons do not chain: this one gives 0 or 1 to the next";
                self.warn(warnings::PARENTHESES, span, message).hint("write 'a < b && b < c'");
            }
        }
    }

    pub(super) fn lint_discarded(&mut self, value: ExprId) {
        use ExprKind::*;
        let Expr { kind, ty, span } = self.program[value];
        match kind {
            Assign { target, .. } if let Local(local) = self.kind_of(target) => {
                self.program.locals[local].assignments += 1
            }
            // A macro cannot know whether its value is wanted.
            _ if ty.is_void() || ty.is_error() || span.start.is_from_macro() => {}
            Call { callee, .. }
                if self.types().must_be_used(ty)
                    || self.program.addressed_global(callee).is_some_and(|function| {
                        self.program.globals[function].attributes.must_use
                    }) =>
            {
                let message =
                    format!("the result of {} should not be ignored", self.describe_callee(callee));
                self.warn(warnings::UNUSED_RESULT, span, message);
            }
            Load(object) if self.type_of(object).is_volatile() => {}
            Constant(_) | Load(_) | Address(_) | Unary(..) | Binary(..) | Compare(..) | Not(_)
            | Offset(..) | Lanes(_) => {
                let hint = match kind {
                    Compare(cpu0_ir::Predicate::Equal, ..) => Some("write '=' to assign"),
                    Address(object) if self.types().is_function(self.type_of(object)) => {
                        Some("add '()' to call the function")
                    }
                    _ => None,
                };
                self.warn(warnings::UNUSED_VALUE, span, "this value is computed and never used")
                    .maybe_hint(hint);
            }
            _ => {}
        }
    }

    /// Division by zero, shifts beyond the width, and signed overflow among constants.
    pub(super) fn lint_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) {
        let ty = self.type_of(left);
        let Some(second) = self.integer_of(right).filter(|_| !self.unevaluated) else { return };
        let Some(integer) = self.types().integer(ty) else { return };
        let exact = self.integer_of(left).filter(|_| integer.signed).and_then(|first| match op {
            BinaryOp::Add => Some(first + second),
            BinaryOp::Sub => Some(first - second),
            BinaryOp::Mul => Some(first * second),
            _ => None,
        });
        if op.is_division() && second == 0 {
            self.warn(warnings::DIVISION_BY_ZERO, span, "division by zero");
        } else if op.is_shift() && !(0..integer.bits().into()).contains(&second) {
            let message =
                format!("the shift count {second} is out of range for {}", self.spell(ty));
            self.warn(warnings::SHIFT_COUNT, span, message);
        } else if let Some(exact) = exact.filter(|&exact| !integer.holds(exact)) {
            let message = format!("the result {exact} overflows {}", self.spell(ty));
            match self.in_constexpr {
                true => self.error(span, message),
                false => self.warn(warnings::OVERFLOW, span, message),
            };
        }
    }

    /// A constant that fits neither the signed nor the unsigned form of its new type.
    pub(super) fn lint_constant_conversion(&mut self, value: ExprId, to: Type) {
        let Some(number) = self.integer_of(value) else { return };
        let Some(integer) = self.types().integer(to) else { return };
        let fits =
            [true, false].into_iter().any(|signed| Integer { signed, ..integer }.holds(number));
        if !fits && !self.types().is_boolean(to) && !self.unevaluated {
            let (to, wrapped) = (self.spell(to), integer.wrap(number));
            let message = format!("converting {number} to {to} changes it to {wrapped}");
            self.warn(warnings::OVERFLOW, self.span_of(value), message);
        }
    }

    pub(super) fn lint_sign_comparison(&mut self, operands: [ExprId; 2], common: Type, span: Span) {
        let may_be_negative = |value| match self.kind_of(value) {
            ExprKind::Constant(_) => self.integer_of(value) < Some(0),
            ExprKind::Load(_) | ExprKind::Call { .. } => {
                self.types().is_signed(self.type_of(value))
            }
            _ => false,
        };
        if self.types().integer(common).is_some_and(|integer| !integer.signed)
            && operands.into_iter().any(may_be_negative)
        {
            let message = "this compares a signed with an unsigned integer, so a negative one counts as large";
            self.warn(warnings::SIGN_COMPARE, span, message);
        }
    }

    /// A constant subscript outside an array variable. One past the end is allowed, for `&a[n]`.
    pub(super) fn lint_bounds(&mut self, base: ExprId, index: ExprId) {
        if let (ExprKind::Address(array), Some(position)) =
            (self.kind_of(base), self.integer_of(index))
            && let ExprKind::Local(_) | ExprKind::Global(_) = self.kind_of(array)
            && let Kind::Array(_, Length::Fixed(count)) = self.types().kind(self.type_of(array))
            && !(0..=count.into()).contains(&position)
            && !self.unevaluated
        {
            let message = format!("the index {position} is outside {}", self.spell_type_of(array));
            self.warn(warnings::ARRAY_BOUNDS, self.span_of(index), message);
        }
    }

    pub(super) fn lint_returned(&mut self, value: ExprId) {
        if let ExprKind::Address(object) = self.kind_of(value)
            && let ExprKind::Local(_) = self.kind_of(self.whole_object(object))
        {
            let message = "this returns the address of a local variable";
            self.warn(warnings::RETURN_LOCAL_ADDRESS, self.span_of(value), message)
                .hint("the variable ends with the call; make it static, or use 'malloc'");
        }
    }

    /// For a use of the name that a declaration at this place gave.
    pub(super) fn lint_deprecated(&mut self, name: Name, declared_at: Span, span: Span) {
        if self.deprecated.contains(&declared_at) {
            self.warn(warnings::DEPRECATED, span, format!("'{}' is deprecated", self.text(name)));
        }
    }

    /// For the scope that is about to close.
    pub(super) fn lint_unused_locals(&mut self) {
        for position in 0..self.ordinary.current().len() {
            let binding = self.ordinary.current()[position];
            let Meaning::Local(local) = binding.meaning else { continue };
            let local = &self.program.locals[local];
            if local.may_be_unused || local.mentions > local.assignments || local.ty.is_error() {
                continue;
            }
            let name = self.text(binding.name);
            let (warning, message) = match (local.is_parameter, local.mentions) {
                (true, 0) => (warnings::UNUSED_PARAMETER, format!("unused parameter '{name}'")),
                (false, 0) => (warnings::UNUSED_VARIABLE, format!("unused variable '{name}'")),
                (false, _) if !local.ty.is_volatile() => (
                    warnings::UNUSED_BUT_SET,
                    format!("the variable '{name}' is set but never used"),
                ),
                _ => continue,
            };
            self.warn(warning, binding.span, message);
        }
    }

    /// For the end of the file.
    pub(super) fn lint_global(&mut self, id: GlobalId) {
        let global = &self.program.globals[id];
        let is_named = matches!(global.origin, Origin::Linked | Origin::StaticLocal);
        if !global.is_internal || !is_named || global.ty.is_error() {
            return;
        }
        let name = &global.name;
        let is_const = self.types().innermost_element(global.ty).is_const();
        let (warning, message) = match global.contents {
            Contents::Unknown if global.is_used => (
                warnings::ODD_DECLARATION,
                format!("the static function '{name}' is used but never defined"),
            ),
            _ if global.is_used || global.is_inline => return,
            _ if global.attributes.unused || global.attributes.used => return,
            Contents::Unknown | Contents::Code(_) => {
                (warnings::UNUSED_FUNCTION, format!("unused function '{name}'"))
            }
            _ if is_const && global.origin == Origin::Linked => return,
            _ => (warnings::UNUSED_VARIABLE, format!("unused variable '{name}'")),
        };
        self.warn(warning, global.span, message);
    }
}
