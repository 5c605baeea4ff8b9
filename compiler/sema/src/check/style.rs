//! Warnings that are off unless they are asked for by name: rules of style that courses often set.

use cpu0_ir::BinaryOp;
use cpu0_syntax::{Name, Span, warnings, with_stack};

use super::Checker;
use super::scope::Meaning;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Integer, Type};

impl Checker<'_> {
    /// For a name that is about to be declared in a block.
    pub(super) fn lint_shadow(&mut self, name: Name, span: Span) {
        let Some(outer) = self.ordinary.find(name) else { return };
        // As in gcc, a variable may be called `index` or `time`.
        let is_harmless = match outer.meaning {
            Meaning::Global(_, ty) => self.types().is_function(ty),
            meaning => matches!(meaning, Meaning::Undeclared),
        };
        if !is_harmless {
            let message = format!("this declaration of '{}' hides another", self.text(name));
            self.warn(warnings::SHADOW, span, message).note(outer.span, "the other is here");
        }
    }

    pub(super) fn lint_cast(&mut self, from: Type, to: Type, span: Span) {
        let types = self.types();
        let Some((source, target)) = types.pointee(from).zip(types.pointee(to)) else { return };
        let loses_qualifiers = !target.qualifiers.contains(source.qualifiers);
        let needs_alignment =
            types.is_complete(source) && types.align_of(target) > types.align_of(source);
        if loses_qualifiers {
            let message = "this cast drops a qualifier of the pointer's target";
            self.warn(warnings::CAST_QUALIFIERS, span, message);
        }
        if needs_alignment {
            let message = "this cast makes a pointer that needs more alignment";
            self.warn(warnings::CAST_ALIGNMENT, span, message);
        }
    }

    /// An implicit conversion between arithmetic types that may change the value.
    pub(super) fn lint_conversion(&mut self, value: ExprId, to: Type) {
        let (types, from) = (self.types(), self.type_of(value));
        let warning = match (types.integer(from), types.integer(to)) {
            _ if from.is(to) || to.is(Type::BOOL) || self.unevaluated => return,
            (Some(from), Some(to)) if to.bits() >= from.bits() => warnings::SIGN_CONVERSION,
            (Some(_), _) => warnings::CONVERSION,
            (None, _) => warnings::FLOAT_CONVERSION,
        };
        if self.options.warnings.asks_for(warning) && !self.survives(value, to) {
            let message = format!(
                "converting {} to {} may change the value",
                self.spell(from),
                self.spell(to)
            );
            self.warn(warning, self.span_of(value), message);
        }
    }

    /// Whether a value is taken to fit a type. As in gcc, arithmetic on operands that fit does too,
    /// so that `c = c + 1` passes for a `char`.
    pub(super) fn survives(&self, value: ExprId, to: Type) -> bool {
        use BinaryOp::{And, ArithmeticShr, LogicalShr, Shl, UnsignedRem};
        let (types, from) = (self.types(), self.type_of(value));
        let fits = |operand| with_stack(|| self.survives(operand, to));
        let is_mask = |operand| self.integer_of(operand) >= Some(0) && fits(operand);
        let holds_bits = |bits: u32| match (types.integer(from), types.integer(to)) {
            (Some(Integer { signed, .. }), Some(to)) => {
                (to.signed || !signed) && bits + u32::from(to.signed && !signed) <= to.bits()
            }
            (Some(_), None) => bits <= if to.is(Type::FLOAT) { 24 } else { 53 },
            (None, to_integer) => to_integer.is_none() && bits <= types.bytes(to) * 8,
        };
        let width =
            self.bit_field_of(value).map_or(types.bytes(from) * 8, |bits| bits.width.into());
        let leaves_few = |count| {
            let count = self.program.constant(count);
            count.is_some_and(|count| holds_bits(width.saturating_sub(count as u32)))
        };
        if holds_bits(width) || from.is(Type::BOOL) {
            return true;
        }
        match self.kind_of(value) {
            ExprKind::Constant(bits) => match self.integer_of(value).zip(types.integer(to)) {
                Some((number, to)) => to.holds(number),
                None => types.convert_bits(types.convert_bits(bits, from, to), to, from) == bits,
            },
            ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => true,
            ExprKind::Convert(operand) => {
                types.is_arithmetic(self.type_of(operand)) && fits(operand)
            }
            ExprKind::Conditional { then, otherwise, .. } => fits(then) && fits(otherwise),
            ExprKind::Binary(And | UnsignedRem, _, right) if is_mask(right) => true,
            ExprKind::Binary(And, left, _) if is_mask(left) => true,
            ExprKind::Binary(LogicalShr | ArithmeticShr, _, count) if leaves_few(count) => true,
            ExprKind::Binary(Shl | LogicalShr | ArithmeticShr, left, _) => fits(left),
            ExprKind::Binary(_, left, right) => fits(left) && fits(right),
            _ => false,
        }
    }
}
