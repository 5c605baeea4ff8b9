//! The built-in functions on floating-point numbers. Most work on the bits, since here a
//! floating-point comparison is a call.

use cpu0_ir::{BinaryOp, Predicate};
use cpu0_syntax::Span;

use super::Checker;
use super::builtin::BuiltinCall;
use crate::tree::ExprId;
use crate::types::Type;

/// The type of `stem`, `stemf` or `steml`.
pub(super) fn floating_variant(name: &str, stem: &str) -> Option<Type> {
    match name.strip_prefix(stem)? {
        "" => Some(Type::DOUBLE),
        "f" => Some(Type::FLOAT),
        "l" => Some(Type::LONG_DOUBLE),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn floating_builtin(&mut self, call: BuiltinCall) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        let variant = |stem| floating_variant(name, stem);
        Some(match *arguments {
            [] => self.float_constant(f64::INFINITY, variant("inf").or(variant("huge_val"))?, span),
            [text] if let Some(ty) = variant("nan") => {
                self.program.string_of(text).filter(|text| matches!(text, [0] | [b'0', 0]))?;
                self.constant(if ty.is(Type::FLOAT) { 0x7fc0_0000 } else { 0x7ff8 << 48 }, ty, span)
            }
            [value] if let Some(ty) = variant("fabs") => {
                let value = self.argument(value, ty);
                let magnitude = self.magnitude_bits(value);
                self.reinterpret(magnitude, ty)
            }
            [value, sign] if let Some(ty) = variant("copysign") => {
                let (value, sign) = (self.argument(value, ty), self.argument(sign, ty));
                let (magnitude, (sign, mask)) = (self.magnitude_bits(value), self.float_bits(sign));
                let sign = self.binary_with(BinaryOp::And, sign, mask);
                let bits = self.binary_node(BinaryOp::Or, magnitude, sign, span);
                self.reinterpret(bits, ty)
            }
            [left, right] => self.quiet_comparison(name, [left, right], span)?,
            [ref answers @ .., value] if self.types().is_floating(self.type_of(value)) => {
                let (setup, value) = self.share(value);
                let answer = self.classify(BuiltinCall { arguments: answers, ..call }, value)?;
                self.after(setup, answer)
            }
            _ => return None,
        })
    }

    /// The bits of a floating value, and the mask of its sign.
    fn float_bits(&mut self, value: ExprId) -> (ExprId, u64) {
        match self.type_of(value) {
            Type::FLOAT => (self.reinterpret(value, Type::UNSIGNED), 1 << 31),
            _ => (self.reinterpret(value, Type::UNSIGNED_LONG_LONG), 1 << 63),
        }
    }

    fn magnitude_bits(&mut self, value: ExprId) -> ExprId {
        let (bits, sign) = self.float_bits(value);
        self.binary_with(BinaryOp::And, bits, !sign)
    }

    /// 7.12.3. Without their signs, IEEE numbers are ordered like their bits: zero, subnormal,
    /// normal, infinite, NaN.
    /// The arguments of the call are those before the value.
    fn classify(&mut self, call: BuiltinCall, value: ExprId) -> Option<ExprId> {
        let BuiltinCall { name, arguments: answers, span } = call;
        let is_single = self.type_of(value).is(Type::FLOAT);
        let (normal, infinite) =
            if is_single { (1 << 23, 0xff << 23) } else { (1 << 52, 0x7ff << 52) };
        let (magnitude, (bits, sign)) = (self.magnitude_bits(value), self.float_bits(value));
        let is_negative = self.compare_with(Predicate::UnsignedGreaterEqual, bits, sign);
        let is_nan = self.compare_with(Predicate::UnsignedGreater, magnitude, infinite);
        let is_infinite = self.compare_with(Predicate::Equal, magnitude, infinite);
        let is = |stem| floating_variant(name, stem).is_some();
        Some(match *answers {
            [] if is("signbit") => is_negative,
            [] if is("isnan") => is_nan,
            [] if is("isinf") => is_infinite,
            [] if is("isfinite") || is("finite") => {
                self.compare_with(Predicate::UnsignedLess, magnitude, infinite)
            }
            [] if name == "isnormal" => {
                let above = self.binary_with(BinaryOp::Sub, magnitude, normal);
                self.compare_with(Predicate::UnsignedLess, above, infinite - normal)
            }
            [] if name == "isinf_sign" => {
                let negated = self.binary_with(BinaryOp::Mul, is_infinite, u64::MAX);
                self.conditional_node(is_negative, negated, is_infinite, span)
            }
            [if_nan, if_infinite, if_normal, if_subnormal, if_zero]
                if name == "fpclassify" && self.are_integers(answers) =>
            {
                let is_normal =
                    self.compare_with(Predicate::UnsignedGreaterEqual, magnitude, normal);
                let tests = [
                    (magnitude, if_subnormal),
                    (is_normal, if_normal),
                    (is_infinite, if_infinite),
                    (is_nan, if_nan),
                ];
                let if_zero = self.argument(if_zero, Type::INT);
                tests.into_iter().fold(if_zero, |otherwise, (test, answer)| {
                    let answer = self.argument(answer, Type::INT);
                    self.conditional_node(test, answer, otherwise, span)
                })
            }
            _ => return None,
        })
    }

    /// 7.12.14. No comparison raises an exception here, so these are the ordinary ones.
    fn quiet_comparison(
        &mut self,
        name: &str,
        operands: [ExprId; 2],
        span: Span,
    ) -> Option<ExprId> {
        let predicates: &[Predicate] = match name {
            "isgreater" => &[Predicate::FloatGreater],
            "isgreaterequal" => &[Predicate::FloatGreaterEqual],
            "isless" => &[Predicate::FloatLess],
            "islessequal" => &[Predicate::FloatLessEqual],
            "islessgreater" => &[Predicate::FloatLess, Predicate::FloatGreater],
            "isunordered" => &[Predicate::FloatUnordered],
            _ => return None,
        };
        let ty = Some(self.common_type(operands[0], operands[1]))
            .filter(|&ty| self.types().is_floating(ty))?;
        let [(first, left), (second, right)] = operands.map(|value| {
            let value = self.argument(value, ty);
            self.share(value)
        });
        let test = |&predicate| self.compare_node(predicate, left, right, span);
        let tests: Vec<ExprId> = predicates.iter().map(test).collect();
        let any = tests.into_iter().reduce(|a, b| self.binary_node(BinaryOp::Or, a, b, span))?;
        Some(self.after(first.into_iter().chain(second), any))
    }
}
