//! The conditional operator (C11 6.5.15), and GNU's `a ?: b`.

use cpu0_syntax::ast::{self, Id};
use cpu0_syntax::{Span, warnings};

use super::Checker;
use crate::tree::ExprId;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        condition: Id<ast::Expr>,
        then: Option<Id<ast::Expr>>,
        otherwise: Id<ast::Expr>,
        span: Span,
    ) -> ExprId {
        let (mut setup, mut tested) = (None, self.value(condition));
        if then.is_none() {
            let promoted = self.promote(tested);
            (setup, tested) = self.share(promoted);
        }
        let condition = self.scalar(tested);
        let truth = self.truth_of(condition);
        let then = then
            .map_or(tested, |then| self.skipped_if(truth == Some(false), |this| this.value(then)));
        let otherwise = self.skipped_if(truth == Some(true), |this| this.value(otherwise));
        if [condition, then, otherwise].into_iter().any(|operand| self.is_wrong(operand)) {
            return self.poison(span);
        }
        let Some(ty) = self.conditional_type(then, otherwise, span) else {
            let (a, b) = (self.spell_type_of(then), self.spell_type_of(otherwise));
            let message = format!("the two results of '?:' have incompatible types: {a} and {b}");
            return self.invalid(span, message);
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        let result = self.conditional_node(condition, then, otherwise, span);
        self.after(setup, result)
    }

    /// 6.5.15p3-6.
    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, span: Span) -> Option<Type> {
        let (types, a, b) = (self.types(), self.type_of(then), self.type_of(otherwise));
        let (warning, ty) = match (types.pointee(a), types.pointee(b)) {
            _ if types.is_arithmetic(a) && types.is_arithmetic(b) => {
                return Some(self.common_type(then, otherwise));
            }
            _ if a.is(b) || types.twins.contain(a, b) || self.vectors_agree(a, b) => {
                return Some(a);
            }
            _ if types.is_number(a) && types.is_number(b) => {
                let (a, b) = (self.promoted_type(then), self.promoted_type(otherwise));
                return Some(self.program.types.common_complex(a, b));
            }
            (Some(_), None) if b.is(Type::NULL) => return Some(a),
            (None, Some(_)) if a.is(Type::NULL) => return Some(b),
            _ if a.is_void() || b.is_void() => {
                self.extension(span, "'?:' with only one 'void' result");
                return Some(Type::VOID);
            }
            (Some(_), _) if self.is_null_constant(otherwise) => return Some(a),
            (_, Some(_)) if self.is_null_constant(then) => return Some(b),
            (Some(x), Some(y)) => {
                let qualifiers =
                    types.innermost_element(x).qualifiers | types.innermost_element(y).qualifiers;
                let agree = self.targets_agree(then, otherwise) == Some(true);
                let target = if agree { self.program.types.composite(x, y) } else { Type::VOID };
                let target = self.program.types.qualified(target, qualifiers);
                let pointer = self.program.types.pointer_to(target);
                if agree || x.is_void() || y.is_void() {
                    self.lint_function_pointer(then, b);
                    return Some(pointer);
                }
                (warnings::INCOMPATIBLE_POINTERS, pointer)
            }
            (Some(_), None) if types.is_integer(b) => (warnings::INT_CONVERSION, a),
            (None, Some(_)) if types.is_integer(a) => (warnings::INT_CONVERSION, b),
            _ => return None,
        };
        let (a, b) = (self.spell(a), self.spell(b));
        let message = format!("the two results of '?:' have mismatched types: {a} and {b}");
        self.warn(warning, span, message);
        Some(ty)
    }
}
