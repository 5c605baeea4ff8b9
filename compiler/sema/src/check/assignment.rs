//! Assignment (C11 6.5.16), `++` and `--`, and the conversions that work "as if by assignment".

use cpu0_syntax::ast::{self, BinaryOp, Id};
use cpu0_syntax::{Span, warnings};

use super::Checker;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Kind, Qualifiers, Type, spell_qualifiers};

type Hint = Option<&'static str>;

/// Why a value is converted, for messages.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Assignment,
    Initialization,
    Return,
    Argument { position: usize, callee: ExprId },
}

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: Id<ast::Expr>,
        value: Id<ast::Expr>,
        span: Span,
    ) -> ExprId {
        let (target, value) = (self.expression(target), self.value(value));
        if !self.check_modifiable(target) {
            return self.poison(span);
        }
        if let Some(op) = op {
            return self.update(op, target, value, false, span);
        }

        let ty = self.type_of(target).unqualified();
        let value = self.coerce(value, ty, Purpose::Assignment);
        self.node(ExprKind::Assign { target, value }, ty, span)
    }

    /// 6.5.2.4 and 6.5.3.1.
    pub(super) fn increment(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        if !self.check_modifiable(target) {
            return self.poison(span);
        }
        let ty = self.type_of(target);
        if !self.types().is_scalar(ty) && !self.types().has_lanes(ty) {
            let verb = if op == BinaryOp::Add { "increment" } else { "decrement" };
            let message = format!("cannot {verb} a value of type {}", self.spell_type_of(target));
            return self.invalid(span, message);
        }
        let one = self.constant(1, Type::INT, span);
        self.update(op, target, one, yields_old, span)
    }

    fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(target).unqualified();
        let mut stand_in = |kind, original: ExprId| {
            let Expr { ty, span, .. } = self.program[original];
            let leaf = self.node(kind, ty.unqualified(), span);
            if self.bit_field_of(original).is_some() {
                self.convert(leaf, self.promoted_type(original))
            } else {
                leaf
            }
        };
        let (left, right) =
            (stand_in(ExprKind::OldValue, target), stand_in(ExprKind::Operand, operand));
        let right = if self.program.constant(operand).is_some() { operand } else { right };
        let result = self.binary_operation(op, left, right, span, span);
        let result = self.coerce(result, ty, Purpose::Assignment);
        self.node(ExprKind::Update { target, operand, result, yields_old }, ty, span)
    }

    /// Whether an expression is a modifiable lvalue (6.3.2.1p1). If not, says why.
    pub(super) fn check_modifiable(&mut self, target: ExprId) -> bool {
        let Expr { kind, ty, span } = self.program[target];
        match self.types().kind(ty) {
            Kind::Error => {}
            Kind::Array(element, _) => {
                let function = if self.types().is_character(element) { "strcpy" } else { "memcpy" };
                self.error(span, "cannot assign to an array")
                    .hint(format!("copy its elements with a loop or '{function}'"));
            }
            Kind::Function(_) => self.refuse(span, "cannot assign to a function"),
            _ if !self.is_lvalue(target) => {
                self.error(span, "this is a value and not an lvalue, so it cannot be assigned to");
            }
            _ if self.types().has_const_part(ty) => {
                let declared = match kind {
                    ExprKind::Local(local) => Some(self.program.locals[local].span),
                    ExprKind::Global(global) => Some(self.program.globals[global].span),
                    _ => None,
                };
                let reason = if ty.is_const() { "is read-only" } else { "has a read-only member" };
                let message =
                    format!("cannot assign to this: its type {} {reason}", self.spell(ty));
                self.error(span, message).note(declared, "it is declared here");
            }
            _ => return self.require_complete(ty, span, || "the target of this assignment".into()),
        }
        false
    }

    /// Converts a value as if by assignment (6.5.16.1). Like gcc, only warns of wrong pointers.
    pub(super) fn coerce(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let Expr { ty: from, span, .. } = self.program[value];
        let types = self.types();
        match (types.pointee(from), types.pointee(to)) {
            (_, Some(target))
                if !target.is_const() && self.program.points_to_text(value) && from.is(to) =>
            {
                let message = "a pointer to a string literal should point to 'const'";
                self.warn(warnings::WRITE_STRINGS, span, message);
            }
            _ if from.is(to) && !to.is_void() || from.is_error() || to.is_error() => {}
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => {
                self.lint_constant_conversion(value, to);
                self.lint_conversion(value, to);
            }
            _ if types.is_number(from) && types.is_number(to) || self.vectors_agree(from, to) => {}
            (Some(_), Some(_)) => self.check_pointer_conversion(value, to, purpose),
            _ if self.converts_with_null(value, to)
                || types.is_record(to) && types.twins.contain(from, to) => {}
            (Some(_), None) if types.is_boolean(to) => {}
            (None, Some(_)) if self.is_null_constant(value) => {}
            (Some(_), None) | (None, Some(_)) if types.is_integer(from) || types.is_integer(to) => {
                let problem = match types.is_pointer(to) {
                    true => "makes a pointer from an integer without a cast",
                    false => "makes an integer from a pointer without a cast",
                };
                let (action, hint) = self.describe_conversion(from, to, purpose);
                self.warn(warnings::INT_CONVERSION, span, format!("{action} {problem}"))
                    .maybe_hint(hint);
            }
            _ if from.is_void() => {
                return self.invalid(span, "this has type 'void', so it has no value to use");
            }
            _ => {
                let (action, hint) = self.describe_conversion(from, to, purpose);
                self.error(span, format!("incompatible types in {action}")).maybe_hint(hint);
                return self.poison(span);
            }
        }
        self.convert(value, to)
    }

    fn check_pointer_conversion(&mut self, value: ExprId, to: Type, purpose: Purpose) {
        let Expr { ty: from, span, .. } = self.program[value];
        let [source, target] =
            [from, to].map(|ty| self.types().pointee(ty).expect("it is a pointer"));
        let qualifiers = |ty| self.types().innermost_element(ty).qualifiers;
        let lost = qualifiers(source) - qualifiers(target) - Qualifiers::ATOMIC;
        // Unlike the other qualifiers, `_Atomic` makes another type (6.2.5p27).
        let are_alike = !(qualifiers(source) ^ qualifiers(target)).contains(Qualifiers::ATOMIC);
        let (source, target) =
            (self.program.types.stripped(source), self.program.types.stripped(target));
        let rank = |ty| self.types().integer(ty).map(|integer| integer.rank);
        let agree = source.is_void()
            || target.is_void()
            || are_alike && self.types().compatible(source, target);
        let (warning, problem) = if agree {
            self.lint_function_pointer(value, to);
            if lost.is_empty() {
                return;
            }
            let lost = spell_qualifiers(lost);
            (warnings::DISCARDED_QUALIFIERS, format!("discards '{}'", lost.trim_end()))
        } else if are_alike && rank(source).is_some() && rank(source) == rank(target) {
            (warnings::POINTER_SIGN, "mixes pointers to types that differ in signedness".into())
        } else {
            (warnings::INCOMPATIBLE_POINTERS, "mixes incompatible pointer types".into())
        };
        let (action, hint) = self.describe_conversion(from, to, purpose);
        self.warn(warning, span, format!("{action} {problem}")).maybe_hint(hint);
    }

    /// The words for a conversion that is wrong, and a hint on what may have been meant.
    fn describe_conversion(&self, from: Type, to: Type, purpose: Purpose) -> (String, Hint) {
        let (hint, from, to) = (self.indirection_hint(from, to), self.spell(from), self.spell(to));
        let action = match purpose {
            Purpose::Assignment => format!("assigning {from} to {to}"),
            Purpose::Initialization => format!("initialising {to} with {from}"),
            Purpose::Return => format!("returning {from} from a function that returns {to}"),
            Purpose::Argument { position, callee } => {
                let (number, callee) = (position + 1, self.describe_callee(callee));
                format!("passing {from} for {to} as argument {number} of {callee}")
            }
        };
        (action, hint)
    }

    fn indirection_hint(&self, from: Type, to: Type) -> Hint {
        let points_to =
            |pointer, ty| self.types().pointee(pointer).is_some_and(|target| target.is(ty));
        if from.is(Type::CHAR_POINTER) && to.is(Type::CHAR) {
            Some(
                "a single character is written in single quotes, and '*' takes the first of a string",
            )
        } else if points_to(to, from) {
            Some("take its address with '&'")
        } else {
            points_to(from, to).then_some("follow the pointer with '*'")
        }
    }
}
