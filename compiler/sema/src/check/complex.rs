//! Complex numbers (C11 6.3.1.6-7 and Annex G), and GNU's complex integers, as two
//! [lanes](super::lanes).
//!
//! A real operand is never given an imaginary zero, since that would turn infinities into NaNs and
//! lose the signs of zeros (G.5.1, G.5.2).

use cpu0_ir as ir;
use cpu0_syntax::Span;
use cpu0_syntax::ast::BinaryOp::{self, Add, Divide, Equal, Less, Multiply, NotEqual, Subtract};
use cpu0_syntax::ast::UnaryOp;

use super::Checker;
use super::builtin::BuiltinCall;
use super::floating::floating_variant;
use super::lanes::Setups;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Qualifiers, Signature, Type};

/// The lanes of two operands, `a + bi` and `c + di`.
type Operands = [ExprId; 4];

impl Checker<'_> {
    /// Between numbers, of which one at least is complex.
    pub(super) fn convert_complex(&mut self, value: ExprId, to: Type) -> ExprId {
        let (mut setups, span) = (Setups::new(), self.span_of(value));
        if to.is(Type::BOOL) {
            let zero = self.constant(0, Type::INT, span);
            let truth = self.complex_operation(NotEqual, value, zero, span);
            return self.convert(truth.expect("numbers can be compared"), to);
        }
        let mut lanes = self.split(value, &mut setups);
        if !self.types().is_complex(to) {
            let real = self.convert(lanes[0], to);
            return self.after(setups, real);
        }
        lanes.resize_with(2, || self.constant(0, Type::INT, span));
        self.join(setups, &lanes, to, span)
    }

    /// GNU's `__real__` and `__imag__`, which give an lvalue for an lvalue.
    pub(super) fn complex_part(&mut self, operand: ExprId, lane: u32, span: Span) -> ExprId {
        let ty = self.type_of(operand);
        let (real, count) = self.types().lanes(ty);
        if !self.types().is_number(ty) {
            let message =
                format!("'__real__' and '__imag__' need a number, not {}", self.spell(ty));
            return self.invalid(span, message);
        }
        if count == 1 && lane == 0 {
            return operand;
        }
        if count == 2 && self.is_lvalue(operand) {
            let offset = lane * self.types().bytes(real);
            let real = self.program.types.qualified(real, ty.qualifiers - Qualifiers::ATOMIC);
            return self.node(ExprKind::Member { base: operand, offset, bits: None }, real, span);
        }
        let (mut setups, value) = (Setups::new(), self.rvalue(operand));
        let part = self.split(value, &mut setups).get(lane as usize).copied();
        let part = part.unwrap_or_else(|| self.constant(0, real.unqualified(), span));
        self.after(setups, part)
    }

    /// A constant with the suffix `i`.
    pub(super) fn imaginary(&mut self, constant: ExprId, span: Span) -> ExprId {
        let ty = self.program.types.complex_of(self.type_of(constant));
        let zero = self.constant(0, Type::INT, span);
        self.join(Setups::new(), &[zero, constant], ty, span)
    }

    /// `+`, `-`, or GNU's `~`, which conjugates.
    pub(super) fn complex_sign(&mut self, op: UnaryOp, value: ExprId, span: Span) -> ExprId {
        let mut setups = Setups::new();
        let mut lanes = self.split(value, &mut setups);
        if op == UnaryOp::Negate {
            lanes[0] = self.negated(lanes[0]);
        }
        if op != UnaryOp::Plus {
            lanes[1] = self.negated(lanes[1]);
        }
        self.join(setups, &lanes, self.type_of(value), span)
    }

    pub(super) fn complex_operation(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let (left, right) = (self.promote(left), self.promote(right));
        let ty = self.program.types.common_complex(self.type_of(left), self.type_of(right));
        let (real, mut setups) = (self.types().lanes(ty).0, Setups::new());
        let [(a, b), (c, d)] = [left, right].map(|operand| {
            let lanes = self.split(operand, &mut setups);
            (self.convert(lanes[0], real), lanes.get(1).map(|&lane| self.convert(lane, real)))
        });
        let zero = self.constant(0, real, span);
        let lanes = match (op, b, d) {
            (Equal | NotEqual, ..) => {
                let real = self.operate(op, a, c, span)?;
                let imaginary = self.operate(op, b.unwrap_or(zero), d.unwrap_or(zero), span)?;
                let both = if op == Equal { ir::BinaryOp::And } else { ir::BinaryOp::Or };
                let truth = self.binary_node(both, real, imaginary, span);
                return Some(self.after(setups, truth));
            }
            (Add | Subtract, Some(b), Some(d)) => [self.apply(op, a, c), self.apply(op, b, d)],
            (Add | Subtract, Some(b), None) => [self.apply(op, a, c), b],
            (Add, None, Some(d)) => [self.apply(op, a, c), d],
            (Subtract, None, Some(d)) => [self.apply(op, a, c), self.negated(d)],
            (Multiply | Divide, Some(b), None) => [self.apply(op, a, c), self.apply(op, b, c)],
            (Multiply, None, Some(d)) => [self.apply(op, a, c), self.apply(op, a, d)],
            (Multiply | Divide, _, Some(d)) => {
                let operands = [a, b.unwrap_or(zero), c, d];
                match self.written_out_product(op, operands, &mut setups) {
                    Some(lanes) => lanes,
                    None => {
                        let call = self.call_product(op, operands, ty, span);
                        return Some(self.after(setups, call));
                    }
                }
            }
            _ => return None,
        };
        Some(self.join(setups, &lanes, ty, span))
    }

    /// An operation that every real type has.
    fn apply(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.operate(op, left, right, self.span_of(left)).expect("it suits every real type")
    }

    /// The product or quotient of integers, or of floating constants unless it is infinite or NaN.
    /// The formulas are the library's, so that a constant has the value that a run would compute.
    fn written_out_product(
        &mut self,
        op: BinaryOp,
        operands: Operands,
        setups: &mut Setups,
    ) -> Option<[ExprId; 2]> {
        let real = self.type_of(operands[0]);
        let is_floating = self.types().is_floating(real);
        if is_floating && operands.iter().any(|&lane| self.program.constant(lane).is_none()) {
            return None;
        }
        let lanes = if op == Multiply {
            let [a, b, c, d] = operands;
            let [ac, bd, ad, bc] =
                [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.apply(Multiply, x, y));
            [self.apply(Subtract, ac, bd), self.apply(Add, ad, bc)]
        } else {
            let wide = if is_floating { Type::DOUBLE } else { real };
            let operands = operands.map(|lane| self.convert(lane, wide));
            self.quotient(operands, setups)
        };
        let is_finite = |lane| {
            let value = self.convert(lane, Type::DOUBLE);
            self.program.constant(value).is_some_and(|bits| f64::from_bits(bits).is_finite())
        };
        (!is_floating || lanes.into_iter().all(is_finite)).then_some(lanes)
    }

    /// Smith's method (CACM 5(8), 1962), which divides through by the larger of `c` and `d` so
    /// that no square can overflow. Like gcc, we use it for integers too.
    fn quotient(&mut self, [a, b, c, d]: Operands, setups: &mut Setups) -> [ExprId; 2] {
        let Expr { ty, span, .. } = self.program[c];
        let [size_of_c, size_of_d] = [c, d].map(|lane| {
            let zero = self.constant(0, ty, span);
            let (is_negative, negated) = (self.apply(Less, lane, zero), self.negated(lane));
            self.conditional_node(is_negative, negated, lane, span)
        });
        let is_swapped = self.apply(Less, size_of_c, size_of_d);
        let is_swapped = self.once(is_swapped, setups);
        let [p, q, large, small] = [(b, a), (a, b), (d, c), (c, d)].map(|(swapped, straight)| {
            let chosen = self.conditional_node(is_swapped, swapped, straight, span);
            self.once(chosen, setups)
        });
        let ratio = self.apply(Divide, small, large);
        let ratio = self.once(ratio, setups);
        let [p_ratio, q_ratio, small_ratio] = [p, q, small].map(|x| self.apply(Multiply, x, ratio));
        let (real, divisor) = (self.apply(Add, q_ratio, p), self.apply(Add, small_ratio, large));
        let differences = [(p_ratio, q), (q, p_ratio)].map(|(x, y)| self.apply(Subtract, x, y));
        let imaginary = self.conditional_node(is_swapped, differences[0], differences[1], span);
        [real, imaginary].map(|dividend| self.apply(Divide, dividend, divisor))
    }

    /// Leaves a product or quotient to the library, which takes care of infinities (G.5.1).
    fn call_product(&mut self, op: BinaryOp, operands: Operands, ty: Type, span: Span) -> ExprId {
        let (name, real) = match (op, self.types().lanes(ty).0) {
            (Multiply, Type::FLOAT) => ("__mulsc3", Type::FLOAT),
            (Multiply, _) => ("__muldc3", Type::DOUBLE),
            (_, Type::FLOAT) => ("__divsc3", Type::FLOAT),
            _ => ("__divdc3", Type::DOUBLE),
        };
        let signature = Signature::of(&[real; 4], self.program.types.complex_of(real));
        let call = self.call_library(name, signature, &operands, span);
        self.convert(call, ty)
    }

    pub(super) fn complex_builtin(&mut self, call: BuiltinCall) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        if let ("complex", &[real, imaginary]) = (name, arguments) {
            let ty = Some(self.type_of(real)).filter(|&ty| self.types().is_floating(ty))?;
            let complex = self.program.types.complex_of(ty);
            let agree = ty.is(self.type_of(imaginary));
            return agree.then(|| self.join(Setups::new(), arguments, complex, span));
        }
        let &[value] = arguments else { return None };
        let variant = |stem| Some((stem, floating_variant(name, stem)?));
        let (stem, real) = ["creal", "cimag", "conj"].into_iter().find_map(variant)?;
        let complex = self.program.types.complex_of(real);
        let value = self.argument(value, complex);
        Some(match stem {
            "conj" => self.complex_sign(UnaryOp::Complement, value, span),
            _ => self.complex_part(value, (stem == "cimag").into(), span),
        })
    }
}
