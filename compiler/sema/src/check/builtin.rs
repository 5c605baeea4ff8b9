//! The `__builtin_` functions. Most are written out here in terms of ordinary nodes, so that they
//! fold when their arguments are constants. The rest are the library's functions under another name.

use cpu0_ir::{BinaryOp, Predicate, UnaryOp};
use cpu0_syntax::Span;
use cpu0_syntax::ast::{self, Id};

use super::Checker;
use super::assignment::Purpose;
use crate::library;
use crate::tree::{ExprId, ExprKind, GlobalId};
use crate::types::{Integer, Kind, Rank, Signature, Type};

/// The functions of the library that need no call.
#[rustfmt::skip]
const WRITTEN_OUT: [&str; 17] = [
    "abs", "labs", "llabs", "fabs", "fabsf", "fabsl", "strlen", "alloca",
    "creal", "crealf", "creall", "cimag", "cimagf", "cimagl", "conj", "conjf", "conjl",
];

/// A call whose arguments have been checked. The name is without its prefix.
#[derive(Clone, Copy)]
pub(super) struct BuiltinCall<'a, 'v> {
    pub name: &'a str,
    pub arguments: &'v [ExprId],
    pub span: Span,
}

/// Splits `clzll` into `clz` and the rank that its suffix stands for.
fn split_rank<'a>(name: &'a str, stems: &[&str]) -> Option<(&'a str, Rank)> {
    let stem = name.trim_end_matches('l');
    let rank = *[Rank::Int, Rank::Long, Rank::LongLong].get(name.len() - stem.len())?;
    stems.contains(&stem).then_some((stem, rank))
}

/// The operator of `add_overflow` or `umull_overflow`, and the type that the latter kind names.
fn overflow_variant(name: &str) -> Option<(BinaryOp, Option<Type>)> {
    let name = name.strip_suffix("_overflow")?;
    let operators = [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)];
    let (op, (sign, suffix)) =
        operators.into_iter().find_map(|(stem, op)| Some((op, name.split_once(stem)?)))?;
    let (_, rank) = split_rank(suffix, &[""])?;
    match sign {
        "" if suffix.is_empty() => Some((op, None)),
        "s" | "u" => Some((op, Some(Integer { rank, signed: sign == "s" }.ty()))),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// `name` is without its prefix.
    pub(super) fn builtin(
        &mut self,
        name: &'a str,
        arguments: &[Id<ast::Expr>],
        span: Span,
    ) -> ExprId {
        match (name, arguments) {
            ("va_start", &[list, last]) => self.variadic_start(list, Some(last), span),
            ("va_start", &[list]) if self.has_c23() => self.variadic_start(list, None, span),
            ("classify_type", &[operand]) => {
                let operand = self.skipped_if(true, |this| this.value(operand));
                self.constant(self.type_class(self.type_of(operand)) as u64, Type::INT, span)
            }
            ("va_copy", &[to, from]) => {
                let (to, from) = (self.variadic_list(to), self.value(from));
                self.set_va_list(to, from, span)
            }
            ("va_end", &[list]) => {
                let Some(list) = self.variadic_list(list) else { return self.poison(span) };
                let list = self.rvalue(list);
                self.convert(list, Type::VOID)
            }
            ("choose_expr", &[condition, first, second]) => {
                let what = "the condition of '__builtin_choose_expr'";
                let is_first = self.integer_constant(condition, what) != Some(0);
                let first = self.skipped_if(!is_first, |this| this.expression(first));
                let second = self.skipped_if(is_first, |this| this.expression(second));
                if is_first { first } else { second }
            }
            _ => {
                let values = self.argument_values(arguments);
                if values.iter().any(|&value| self.is_wrong(value)) {
                    return self.poison(span);
                }
                let call = BuiltinCall { name, arguments: &values, span };
                self.written_out(call).or_else(|| self.forward_to_library(call)).unwrap_or_else(
                    || {
                        let message = format!(
                            "no built-in function '__builtin_{name}' takes these arguments"
                        );
                        self.invalid(span, message)
                    },
                )
            }
        }
    }

    /// gcc's number for a kind of type. The operand is promoted, so all integers are alike.
    fn type_class(&self, ty: Type) -> i32 {
        match self.types().kind(ty) {
            Kind::Void => 0,
            Kind::Integer(_) | Kind::Enum(_) => 1,
            Kind::Pointer(_) => 5,
            Kind::Floating(_) => 8,
            Kind::Complex(_) => 9,
            Kind::Record(id) if self.types().records[id].is_union => 13,
            Kind::Record(_) => 12,
            _ => -1,
        }
    }

    /// The call in terms of ordinary nodes, if it can be put so.
    fn written_out(&mut self, call: BuiltinCall<'a, '_>) -> Option<ExprId> {
        self.general_builtin(call)
            .or_else(|| self.frame_builtin(call))
            .or_else(|| self.integer_builtin(call))
            .or_else(|| self.complex_builtin(call))
            .or_else(|| self.vector_builtin(call))
            .or_else(|| self.floating_builtin(call))
    }

    pub(super) fn forward_to_library(&mut self, call: BuiltinCall<'a, '_>) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        let signature = library::signature(name, &mut self.program.types)?;
        Some(self.call_library(name, signature, arguments, span))
    }

    pub(super) fn call_library(
        &mut self,
        name: &'a str,
        signature: Signature,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let function = self.assumed_function(name, signature, span);
        let function = self.global(function, span);
        let callee = self.rvalue(function);
        self.checked_call(callee, arguments.to_vec(), span)
    }

    /// What to compute in place of a call to the C library, whose functions' meaning is known (C11 7.1.3).
    pub(super) fn library_call(
        &mut self,
        function: GlobalId,
        arguments: &[ExprId],
        result: Type,
        span: Span,
    ) -> Option<ExprId> {
        let &[argument] = arguments else { return None };
        let name = self.program.library_name(function).filter(|_| !self.options.freestanding)?;
        let name = WRITTEN_OUT.into_iter().find(|&known| known == name)?;
        let signature = library::signature(name, &mut self.program.types)?;
        if !signature.result.is(result) || !signature.parameters[0].is(self.type_of(argument)) {
            return None;
        }
        self.written_out(BuiltinCall { name, arguments, span })
    }

    pub(super) fn argument(&mut self, value: ExprId, ty: Type) -> ExprId {
        let value = self.coerce(value, ty, Purpose::Initialization);
        // The nodes built on it count on its type.
        let span = self.span_of(value);
        match self.is_wrong(value) {
            true if self.types().is_in_memory(ty) => self.node(ExprKind::Error, ty, span),
            true => self.constant(0, ty, span),
            false => value,
        }
    }

    /// `value`, after those of `others` that may have effects.
    pub(super) fn ignoring(&mut self, others: &[ExprId], value: ExprId) -> ExprId {
        let mut effects = others.to_vec();
        effects.retain(|&other| self.program.constant(other).is_none());
        self.after(effects, value)
    }

    pub(super) fn are_integers(&self, constants: &[ExprId]) -> bool {
        constants.iter().all(|&constant| self.integer_of(constant).is_some())
    }

    fn general_builtin(&mut self, call: BuiltinCall<'a, '_>) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        Some(match (name, arguments) {
            ("alloca", &[size]) => {
                let size = self.argument(size, Type::SIZE);
                self.keep_stack();
                self.node(ExprKind::Allocate(size), Type::VOID_POINTER, span)
            }
            ("assume_aligned", &[pointer, ref rest @ ..])
                if self.types().is_pointer(self.type_of(pointer))
                    && matches!(rest.len(), 1 | 2) =>
            {
                let pointer = self.convert(pointer, Type::VOID_POINTER);
                self.ignoring(rest, pointer)
            }
            ("constant_p", &[value]) => {
                let is_constant = self.program.constant(value).is_some()
                    || self.program.string_of(value).is_some();
                self.constant(is_constant.into(), Type::INT, span)
            }
            ("expect", &[value, expected]) | ("expect_with_probability", &[value, expected, _]) => {
                let value = self.argument(value, Type::LONG);
                self.ignoring(&[expected], value)
            }
            // "Unknown" is always a true answer: the largest size for an upper bound, else zero.
            ("object_size" | "dynamic_object_size", &[pointer, kind]) => {
                self.pointee(pointer)?;
                let size = if self.integer_of(kind)? & 2 == 0 { u64::MAX } else { 0 };
                self.constant(size, Type::SIZE, span)
            }
            ("prefetch", &[address, ref hints @ ..]) if self.are_integers(hints) => {
                self.types().representation(self.type_of(address))?;
                self.convert(address, Type::VOID)
            }
            ("strlen", &[string]) => {
                let length = self.program.string_of(string)?.iter().position(|&byte| byte == 0)?;
                self.constant(length as u64, Type::SIZE, span)
            }
            ("trap", []) => self.forward_to_library(BuiltinCall { name: "abort", ..call })?,
            ("unreachable", []) => self.node(ExprKind::Unreachable, Type::VOID, span),
            _ => return None,
        })
    }

    fn integer_builtin(&mut self, call: BuiltinCall) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        if let (Some((op, ty)), &[left, right, result]) = (overflow_variant(name), arguments) {
            return self.overflow_builtin(op, ty, [left, right, result], span);
        }
        let &[value] = arguments else { return None };
        let ty = match name {
            "abs" => Type::INT,
            "labs" => Type::LONG,
            "llabs" => Type::LONG_LONG,
            "bswap16" => Type::UNSIGNED_SHORT,
            "bswap32" => Type::UNSIGNED,
            "bswap64" => Type::UNSIGNED_LONG_LONG,
            _ => {
                let (stem, rank) =
                    split_rank(name, &["clz", "ctz", "popcount", "parity", "ffs", "clrsb"])?;
                let ty = Integer { rank, signed: matches!(stem, "ffs" | "clrsb") }.ty();
                let value = self.argument(value, ty);
                return Some(self.count_bits(stem, value, span));
            }
        };
        let value = self.argument(value, ty);
        if name.starts_with("bswap") {
            return Some(self.unary_node(UnaryOp::SwapBytes, value, span));
        }
        let (setup, value) = self.share(value);
        let (is_negative, zero) =
            (self.compare_with(Predicate::SignedLess, value, 0), self.constant(0, ty, span));
        let negated = self.binary_node(BinaryOp::Sub, zero, value, span);
        let magnitude = self.conditional_node(is_negative, negated, value, span);
        Some(self.after(setup, magnitude))
    }

    fn count_bits(&mut self, stem: &str, value: ExprId, span: Span) -> ExprId {
        let count = match stem {
            "clz" => self.unary_node(UnaryOp::LeadingZeros, value, span),
            "ctz" => self.unary_node(UnaryOp::TrailingZeros, value, span),
            "popcount" => self.unary_node(UnaryOp::CountOnes, value, span),
            "parity" => {
                let ones = self.unary_node(UnaryOp::CountOnes, value, span);
                self.binary_with(BinaryOp::And, ones, 1)
            }
            "ffs" => {
                let (setup, value) = self.share(value);
                let zeros = self.unary_node(UnaryOp::TrailingZeros, value, span);
                let position = self.binary_with(BinaryOp::Add, zeros, 1);
                let result = self.conditional_node(value, position, value, span);
                self.after(setup, result)
            }
            _ => {
                let (setup, value) = self.share(value);
                let top = self.types().bytes(self.type_of(value)) * 8 - 1;
                let signs = self.binary_with(BinaryOp::ArithmeticShr, value, top.into());
                let differing = self.binary_node(BinaryOp::Xor, value, signs, span);
                let zeros = self.unary_node(UnaryOp::LeadingZeros, differing, span);
                let result = self.binary_with(BinaryOp::Sub, zeros, 1);
                self.after(setup, result)
            }
        };
        self.convert(count, Type::INT)
    }

    fn overflow_builtin(
        &mut self,
        op: BinaryOp,
        ty: Option<Type>,
        [mut left, mut right, mut result]: [ExprId; 3],
        span: Span,
    ) -> Option<ExprId> {
        if let Some(ty) = ty {
            let pointer = self.program.types.pointer_to(ty);
            (left, right, result) =
                (self.argument(left, ty), self.argument(right, ty), self.argument(result, pointer));
        }
        let target =
            self.pointee(result).filter(|target| !target.is_const() && !target.is(Type::BOOL))?;
        let Kind::Integer(_) = self.types().kind(target) else { return None };
        let result = self.node(ExprKind::Dereference(result), target, span);
        let kind = ExprKind::Overflow { op, operands: [left, right], result };
        (self.is_integer(left) && self.is_integer(right)).then(|| self.node(kind, Type::BOOL, span))
    }
}
