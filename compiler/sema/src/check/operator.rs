//! Unary and binary operators (C11 6.5.3, 6.5.5 to 6.5.14).

use cpu0_ir::{self as ir, Predicate};
use cpu0_syntax::ast::{self, BinaryOp, Id, UnaryOp};
use cpu0_syntax::{Span, Standard, warnings};

use super::Checker;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;

/// An operator as it applies to signed, to unsigned and to floating operands.
type Forms<T> = [T; 3];

fn arithmetic_forms(op: BinaryOp) -> Option<Forms<Option<ir::BinaryOp>>> {
    use ir::BinaryOp::*;
    let (signed, unsigned, floating) = match op {
        BinaryOp::Multiply => (Mul, Mul, Some(FloatMul)),
        BinaryOp::Divide => (SignedDiv, UnsignedDiv, Some(FloatDiv)),
        BinaryOp::Remainder => (SignedRem, UnsignedRem, None),
        BinaryOp::Add => (Add, Add, Some(FloatAdd)),
        BinaryOp::Subtract => (Sub, Sub, Some(FloatSub)),
        BinaryOp::ShiftLeft => (Shl, Shl, None),
        BinaryOp::ShiftRight => (ArithmeticShr, LogicalShr, None),
        BinaryOp::BitAnd => (And, And, None),
        BinaryOp::BitXor => (Xor, Xor, None),
        BinaryOp::BitOr => (Or, Or, None),
        _ => return None,
    };
    Some([Some(signed), Some(unsigned), floating])
}

fn comparison_forms(op: BinaryOp) -> Option<Forms<Predicate>> {
    use Predicate::*;
    Some(match op {
        BinaryOp::Less => [SignedLess, UnsignedLess, FloatLess],
        BinaryOp::Greater => [SignedGreater, UnsignedGreater, FloatGreater],
        BinaryOp::LessEqual => [SignedLessEqual, UnsignedLessEqual, FloatLessEqual],
        BinaryOp::GreaterEqual => [SignedGreaterEqual, UnsignedGreaterEqual, FloatGreaterEqual],
        BinaryOp::Equal => [Equal, Equal, FloatEqual],
        BinaryOp::NotEqual => [NotEqual, NotEqual, FloatNotEqual],
        _ => return None,
    })
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    comparison_forms(op).is_some()
}

impl Checker<'_> {
    fn form<T>(&self, [signed, unsigned, floating]: Forms<T>, ty: Type) -> T {
        match self.types().representation(ty) {
            Some(integer) if integer.signed => signed,
            Some(_) => unsigned,
            None => floating,
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Id<ast::Expr>, span: Span) -> ExprId {
        let operand = self.expression(operand);
        match op {
            _ if self.is_wrong(operand) => operand,
            UnaryOp::AddressOf => self.address_of(operand, span),
            UnaryOp::RealPart => self.complex_part(operand, 0, span),
            UnaryOp::ImaginaryPart => self.complex_part(operand, 1, span),
            UnaryOp::Imaginary => self.imaginary(operand, span),
            UnaryOp::PreIncrement => self.increment(BinaryOp::Add, operand, false, span),
            UnaryOp::PreDecrement => self.increment(BinaryOp::Subtract, operand, false, span),
            UnaryOp::PostIncrement => self.increment(BinaryOp::Add, operand, true, span),
            UnaryOp::PostDecrement => self.increment(BinaryOp::Subtract, operand, true, span),
            _ => {
                let value = self.rvalue(operand);
                self.unary_operation(op, value, span)
            }
        }
    }

    fn unary_operation(&mut self, op: UnaryOp, value: ExprId, span: Span) -> ExprId {
        let (types, ty) = (self.types(), self.type_of(value));
        match op {
            _ if ty.is_error() => value,
            UnaryOp::Dereference => match types.pointee(ty) {
                Some(target) => self.node(ExprKind::Dereference(value), target, span),
                None => self.invalid(span, format!("'*' needs a pointer, not {}", self.spell(ty))),
            },
            UnaryOp::Not if types.is_scalar(ty) => match self.truth_of(value) {
                Some(truth) => self.constant((!truth).into(), Type::INT, span),
                None => self.node(ExprKind::Not(value), Type::INT, span),
            },
            UnaryOp::Plus if types.is_arithmetic(ty) => {
                let value = self.promote(value);
                self.opaque(value, span)
            }
            UnaryOp::Negate if types.is_arithmetic(ty) => {
                let value = self.promote(value);
                let negated = self.negated(value);
                self.program.expressions[negated].span = span;
                negated
            }
            UnaryOp::Complement if types.is_integer(ty) => {
                let value = self.promote(value);
                let ones = self.constant(u64::MAX, self.type_of(value), span);
                self.binary_node(ir::BinaryOp::Xor, value, ones, span)
            }
            UnaryOp::Not if types.is_complex(ty) => {
                let truth = self.convert(value, Type::BOOL);
                self.unary_operation(op, truth, span)
            }
            _ if types.is_complex(ty) => self.complex_sign(op, value, span),
            UnaryOp::Plus | UnaryOp::Negate if types.is_vector(ty) => {
                self.vector_sign(op, value, span)
            }
            UnaryOp::Complement if types.is_integer(types.lanes(ty).0) => {
                self.vector_sign(op, value, span)
            }
            _ => self.invalid(
                span,
                format!("invalid operand of type {} for this unary operator", self.spell(ty)),
            ),
        }
    }

    /// 6.5.3.2.
    fn address_of(&mut self, object: ExprId, span: Span) -> ExprId {
        if !self.is_lvalue(object) {
            return self.invalid(span, "cannot take the address of a value that is not an lvalue");
        }
        if self.bit_field_of(object).is_some() {
            return self.invalid(span, "cannot take the address of a bit-field");
        }
        self.forbid_register(object);
        let address = self.address(object);
        self.program.expressions[address].span = span;
        address
    }

    /// `&&` and `||`.
    pub(super) fn logical(
        &mut self,
        op: BinaryOp,
        left: Id<ast::Expr>,
        right: Id<ast::Expr>,
        span: Span,
    ) -> ExprId {
        let decisive = op == BinaryOp::LogicalOr;
        let left = self.value(left);
        let left = self.scalar(left);
        let right =
            self.skipped_if(self.truth_of(left) == Some(decisive), |this| this.value(right));
        let right = self.scalar(right);
        match (self.truth_of(left), self.truth_of(right)) {
            _ if self.is_wrong(left) || self.is_wrong(right) => self.poison(span),
            (Some(truth), _) if truth == decisive => self.constant(truth.into(), Type::INT, span),
            (Some(_), Some(truth)) => self.constant(truth.into(), Type::INT, span),
            _ if decisive => self.node(ExprKind::Or(left, right), Type::INT, span),
            _ => self.node(ExprKind::And(left, right), Type::INT, span),
        }
    }

    /// Checks something that will never be evaluated if it is `skipped`.
    pub(super) fn skipped_if<T>(&mut self, skipped: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.unevaluated;
        self.unevaluated |= skipped;
        let result = check(self);
        self.unevaluated = before;
        result
    }

    /// Any binary operator but `&&` and `||`. Errors point `at` the operator.
    pub(super) fn binary_operation(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Span,
        span: Span,
    ) -> ExprId {
        let (types, a, b) = (self.types(), self.type_of(left), self.type_of(right));
        let result = match op {
            _ if a.is_error() || b.is_error() => Some(self.poison(span)),
            _ if types.is_arithmetic(a) && types.is_arithmetic(b) => {
                self.arithmetic(op, left, right, span)
            }
            _ if types.is_number(a) && types.is_number(b) => {
                self.complex_operation(op, left, right, span)
            }
            _ if types.is_vector(a) || types.is_vector(b) => {
                self.vector_operation(op, left, right, span)
            }
            BinaryOp::Add | BinaryOp::Subtract if types.is_pointer(a) && types.is_integer(b) => {
                Some(self.pointer_step(left, right, op == BinaryOp::Subtract, span))
            }
            BinaryOp::Add if types.is_integer(a) && types.is_pointer(b) => {
                Some(self.pointer_step(right, left, false, span))
            }
            BinaryOp::Subtract => self.pointer_difference(left, right, span),
            _ => self.pointer_comparison(op, left, right, span),
        };
        result.unwrap_or_else(|| {
            let types = self.types();
            let hint = match op {
                BinaryOp::Remainder if types.is_arithmetic(a) && types.is_arithmetic(b) => {
                    Some("'fmod' in <math.h> takes floating-point numbers")
                }
                BinaryOp::BitXor if types.is_arithmetic(a) && types.is_arithmetic(b) => {
                    Some("'^' is exclusive or; for a power, use 'pow'")
                }
                BinaryOp::Add if a.is(Type::CHAR_POINTER) && b.is(a) => {
                    Some("join strings with 'strcat' or 'snprintf'")
                }
                BinaryOp::Equal | BinaryOp::NotEqual if types.is_record(a) && b.is(a) => {
                    Some("compare the members one by one")
                }
                _ => None,
            };
            let (op, a, b) = (op.spelling(), self.spell(a), self.spell(b));
            self.error(at, format!("invalid operands to '{op}': {a} and {b}")).maybe_hint(hint);
            self.poison(span)
        })
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.common_type(left, right);
        if let Some(forms) = comparison_forms(op) {
            self.lint_sign_comparison([left, right], ty, span);
            if self.types().is_floating(ty) && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
                let message = "this compares floating-point numbers exactly";
                self.warn(warnings::FLOAT_EQUAL, span, message);
            }
            let (left, right) = (self.convert(left, ty), self.convert(right, ty));
            return Some(self.compare_node(self.form(forms, ty), left, right, span));
        }
        let forms = arithmetic_forms(op)?;
        let mut operator = self.form(forms, ty)?;
        let (left, right) = if operator.is_shift() {
            // The count has no say in the type of a shift (6.5.7p3).
            let left = self.promote(left);
            operator = self.form(forms, self.type_of(left))?;
            (left, self.convert(right, Type::INT))
        } else {
            self.lint_conversion(left, ty);
            self.lint_conversion(right, ty);
            (self.convert(left, ty), self.convert(right, ty))
        };
        self.lint_arithmetic(operator, left, right, span);
        if operator.is_shift() && self.integer_of(right).is_some_and(|count| count < 0) {
            // This has no value, so it is no constant (6.6p4).
            let ty = self.type_of(left);
            return Some(self.node(ExprKind::Binary(operator, left, right), ty, span));
        }
        Some(self.binary_node(operator, left, right, span))
    }

    /// An operator on lanes, in the type of the left one and without promotions.
    pub(super) fn operate(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.type_of(left);
        Some(match comparison_forms(op) {
            Some(forms) => self.compare_node(self.form(forms, ty), left, right, span),
            None => self.binary_node(self.form(arithmetic_forms(op)?, ty)?, left, right, span),
        })
    }

    /// The size of what a pointer points to, for arithmetic on it (6.5.6p2-3).
    fn stride(&mut self, pointer: ExprId, span: Span) -> Option<ExprId> {
        let target = self.pointee(pointer)?;
        self.has_size(target, "the target of this pointer arithmetic", span)
            .then(|| self.size_expression(target, span))
    }

    pub(super) fn pointer_step(
        &mut self,
        pointer: ExprId,
        count: ExprId,
        backwards: bool,
        span: Span,
    ) -> ExprId {
        let Some(stride) = self.stride(pointer, span) else { return self.poison(span) };
        let mut bytes = self.convert(count, Type::POINTER_DIFFERENCE);
        if self.program.constant(stride) != Some(1) {
            bytes = self.binary_node(ir::BinaryOp::Mul, bytes, stride, span);
        }
        if backwards {
            let zero = self.constant(0, Type::POINTER_DIFFERENCE, span);
            bytes = self.binary_node(ir::BinaryOp::Sub, zero, bytes, span);
        }
        self.offset_node(pointer, bytes, span)
    }

    /// Whether two pointers point to compatible types, qualifiers apart; `None` for other operands.
    pub(super) fn targets_agree(&mut self, left: ExprId, right: ExprId) -> Option<bool> {
        let (a, b) = (self.pointee(left)?, self.pointee(right)?);
        let (a, b) = (self.program.types.stripped(a), self.program.types.stripped(b));
        Some(self.types().compatible(a, b))
    }

    fn pointer_difference(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        self.targets_agree(left, right).filter(|&agree| agree)?;
        let Some(stride) = self.stride(left, span) else { return Some(self.poison(span)) };
        let [left, right] =
            [left, right].map(|pointer| self.convert(pointer, Type::POINTER_DIFFERENCE));
        let bytes = self.binary_node(ir::BinaryOp::Sub, left, right, span);
        Some(match self.program.constant(stride) {
            Some(0) => self.invalid(span, "cannot subtract pointers to a type of size zero"),
            Some(1) => bytes,
            // The division is exact, so a shift rounds correctly.
            Some(size) if size.is_power_of_two() => {
                self.binary_with(ir::BinaryOp::ArithmeticShr, bytes, size.ilog2().into())
            }
            _ => self.binary_node(ir::BinaryOp::SignedDiv, bytes, stride, span),
        })
    }

    /// 6.5.8 and 6.5.9.
    fn pointer_comparison(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let forms = comparison_forms(op)?;
        let (a, b) = (self.type_of(left), self.type_of(right));
        self.types().representation(a).and(self.types().representation(b))?;
        let has_null_type = a.is(Type::NULL) || b.is(Type::NULL);
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if has_null_type
            && !(is_equality
                && (self.converts_with_null(left, b) || self.converts_with_null(right, a)))
        {
            return None;
        }
        let has_null = has_null_type || self.is_null_constant(left) || self.is_null_constant(right);
        let has_void =
            [left, right].iter().any(|&side| self.pointee(side).is_some_and(Type::is_void));
        let complaint = match self.targets_agree(left, right) {
            _ if has_null => None,
            Some(false) if !has_void => {
                Some((warnings::DISTINCT_POINTERS, "pointers to different types"))
            }
            Some(_) if self.program.string_of(left).or(self.program.string_of(right)).is_some() => {
                let message = "this compares the address of a string literal, not its text";
                self.warn(warnings::ADDRESS, span, message).hint("compare strings with 'strcmp'");
                None
            }
            Some(_) => None,
            // Even gcc 15 only warns of this.
            None => Some((
                warnings::INT_CONVERSION.required_if(self.options.standard != Standard::C23),
                "a pointer with an integer",
            )),
        };
        if let Some((warning, what)) = complaint {
            let message = format!("this compares {what}: {} and {}", self.spell(a), self.spell(b));
            self.warn(warning, span, message);
        }
        let ty = if self.types().is_pointer(a) || self.types().is_integer(b) { a } else { b };
        let is_function =
            self.types().pointee(ty).is_some_and(|target| self.types().is_function(target));
        if !is_equality && (is_function || has_null) {
            self.extension(span, "ordering a null pointer or pointers to functions");
        } else if !self.is_null_constant(left) {
            self.lint_function_pointer(right, a);
        }
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Some(self.compare_node(self.form(forms, ty), left, right, span))
    }
}
