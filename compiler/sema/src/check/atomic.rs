//! `_Atomic` (C11 6.7.2.4, 6.7.3), and three families of built-in functions: gcc's `__atomic_` and
//! `__sync_`, and clang's `__c11_atomic_`, in which <stdatomic.h> is written.
//!
//! Each function becomes a load, an assignment or an update of an object of atomic type, which
//! lowering makes indivisible. Every operation is sequentially consistent, whatever order it asks for.

use cpu0_ir::{BinaryOp, Predicate};
use cpu0_syntax::ast::{self, Id};
use cpu0_syntax::{Span, Standard};

use super::Checker;
use super::lanes::Setups;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Qualifiers, Signature, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Gnu,
    Sync,
    C11,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation<'a> {
    Load,
    Store,
    Exchange,
    /// On failure, it stores what it found where the expected value was.
    CompareExchange,
    /// It is given the expected value itself.
    CompareSwap {
        yields_old: bool,
    },
    Modify {
        operator: &'a str,
        yields_old: bool,
    },
    TestAndSet,
    Clear,
}

/// A function's family, and its name without the prefix.
fn family(name: &str) -> Option<(Family, &str)> {
    [(Family::Gnu, "__atomic_"), (Family::Sync, "__sync_"), (Family::C11, "__c11_atomic_")]
        .into_iter()
        .find_map(|(family, prefix)| Some((family, name.strip_prefix(prefix)?)))
}

pub(super) fn is_atomic_builtin(name: &str) -> bool {
    family(name).is_some()
}

/// What a function does, and how many arguments at its end only choose an order or a weak form.
fn operation(family: Family, stem: &str) -> Option<(Operation<'_>, usize)> {
    use {Family::*, Operation::*};
    Some(match (family, stem) {
        (Gnu | C11, "load") | (Gnu, "load_n") => (Load, 1),
        (Gnu | C11, "store") | (Gnu, "store_n") => (Store, 1),
        (C11, "init") => (Store, 0),
        (Gnu | C11, "exchange") | (Gnu, "exchange_n") => (Exchange, 1),
        (Sync, "lock_test_and_set") => (Exchange, 0),
        (Gnu, "compare_exchange" | "compare_exchange_n") => (CompareExchange, 3),
        (C11, "compare_exchange_strong" | "compare_exchange_weak") => (CompareExchange, 2),
        (Sync, "bool_compare_and_swap") => (CompareSwap { yields_old: false }, 0),
        (Sync, "val_compare_and_swap") => (CompareSwap { yields_old: true }, 0),
        (Gnu, "test_and_set") => (TestAndSet, 1),
        (Gnu, "clear") => (Clear, 1),
        (Sync, "lock_release") => (Clear, 0),
        _ => {
            let (before, after) =
                if family == Sync { ("fetch_and_", "_and_fetch") } else { ("fetch_", "_fetch") };
            let operator = stem.strip_prefix(before).or(stem.strip_suffix(after))?;
            (Modify { operator, yields_old: stem.starts_with(before) }, (family != Sync).into())
        }
    })
}

impl Checker<'_> {
    /// Checks a type that is to be made atomic (6.7.3p3).
    pub(super) fn check_atomic(&mut self, ty: Type, span: Span) {
        self.since(Standard::C11, span, "'_Atomic'");
        if self.types().is_array(ty) || self.types().is_function(ty) {
            self.error(span, format!("'_Atomic' cannot apply to {}", self.spell(ty)));
        }
        self.declare_interrupt_switch(span);
    }

    /// `_Atomic(type)`.
    pub(super) fn atomic_specifier(&mut self, name: Id<ast::TypeName>, span: Span) -> Type {
        let ty = self.type_name(name);
        if !ty.qualifiers.is_empty() {
            self.error(span, format!("'_Atomic( )' cannot hold the qualified {}", self.spell(ty)));
        }
        self.qualify(ty, Qualifiers::ATOMIC, span)
    }

    fn declare_interrupt_switch(&mut self, span: Span) {
        let signature = Signature::of(&[Type::UNSIGNED], Type::UNSIGNED);
        let function = self.assumed_function("__cpu0_swap_interrupts", signature, span);
        self.program.interrupt_switch = Some(function);
    }

    pub(super) fn atomic_builtin(
        &mut self,
        name: &str,
        arguments: &[Id<ast::Expr>],
        span: Span,
    ) -> ExprId {
        let values = Vec::from_iter(arguments.iter().map(|&argument| self.value(argument)));
        if values.iter().any(|&value| self.is_wrong(value)) {
            return self.poison(span);
        }
        self.atomic_call(name, &values, span).unwrap_or_else(|| {
            self.invalid(span, format!("no built-in function '{name}' takes these arguments"))
        })
    }

    fn atomic_call(&mut self, name: &str, values: &[ExprId], span: Span) -> Option<ExprId> {
        use Family::*;
        let (family, stem) = family(name)?;
        let (result, ignored) = match (family, stem, values) {
            (Gnu | C11, "thread_fence" | "signal_fence", [_]) | (Sync, "synchronize", []) => {
                (self.node(ExprKind::Fence, Type::VOID, span), values)
            }
            // A handler may use an object of any size, which is what the question is for.
            (Gnu, "is_lock_free" | "always_lock_free", [_, _]) | (C11, "is_lock_free", [_]) => {
                (self.constant(1, Type::BOOL, span), &values[..1])
            }
            _ => {
                let (operation, orders) = operation(family, stem)?;
                let (values, orders) = values.split_at(values.len().checked_sub(orders)?);
                let (&pointer, operands) = values.split_first()?;
                let is_flag = family == Gnu && matches!(stem, "test_and_set" | "clear");
                let is_indirect = family == Gnu
                    && matches!(stem, "load" | "store" | "exchange" | "compare_exchange");
                let ty = if is_flag { Type::UNSIGNED_CHAR } else { self.pointee(pointer)? };
                let target = self.atomic_object(pointer, ty, operation != Operation::Load)?;
                let result = match operation {
                    _ if is_indirect => self.through_pointers(operation, target, operands, span),
                    _ if family != C11 && self.types().representation(ty).is_none() => None,
                    _ => self.atomic_operation(family, operation, target, operands, span),
                };
                (result?, orders)
            }
        };
        let ignored = Vec::from_iter(ignored.iter().map(|&value| self.argument(value, Type::INT)));
        Some(self.ignoring(&ignored, result))
    }

    /// What a pointer points to, as an atomic object of this type.
    fn atomic_object(&mut self, pointer: ExprId, ty: Type, is_written: bool) -> Option<ExprId> {
        let (types, span) = (self.types(), self.span_of(pointer));
        let is_forbidden = is_written && self.pointee(pointer)?.is_const();
        types.size_of(ty).filter(|_| !types.is_array(ty) && !is_forbidden)?;
        // The qualifier alone might claim more alignment than the object has.
        let ty = ty.aligned_to(types.align_of(ty));
        let ty = self.program.types.qualified(ty, Qualifiers::ATOMIC);
        self.declare_interrupt_switch(span);
        Some(self.node(ExprKind::Dereference(pointer), ty, span))
    }

    /// What a pointer points to, as an ordinary object of this type. It must have that size.
    fn operand_object(&mut self, pointer: ExprId, mut ty: Type) -> Option<ExprId> {
        let own = self.pointee(pointer)?;
        (own.is_void() || self.types().size_of(own) == self.types().size_of(ty)).then_some(())?;
        // The pointer's own type says how the object is aligned.
        ty = ty.aligned_to(self.types().align_of(own));
        ty.may_alias = !own.is(ty);
        Some(self.node(ExprKind::Dereference(pointer), ty, self.span_of(pointer)))
    }

    /// gcc's forms for any type, whose values come and go through pointers.
    fn through_pointers(
        &mut self,
        operation: Operation,
        target: ExprId,
        operands: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.type_of(target).unqualified();
        let (expected, given, result) = match (operation, operands) {
            (Operation::Load, &[result]) => (None, None, Some(result)),
            (Operation::Store, &[given]) => (None, Some(given), None),
            (Operation::Exchange, &[given, result]) => (None, Some(given), Some(result)),
            (Operation::CompareExchange, &[expected, given]) => (Some(expected), Some(given), None),
            _ => return None,
        };
        let mut operands = Vec::from_iter(expected);
        if let Some(given) = given {
            let given = self.operand_object(given, ty)?;
            operands.push(self.rvalue(given));
        }
        let value = self.atomic_operation(Family::Gnu, operation, target, &operands, span)?;
        let Some(result) = result else { return Some(value) };
        let result = self.operand_object(result, ty)?;
        Some(self.store_only(result, value, span))
    }

    fn store_only(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        let assignment = self.node(ExprKind::Assign { target, value }, self.type_of(value), span);
        self.convert(assignment, Type::VOID)
    }

    fn atomic_operation(
        &mut self,
        family: Family,
        operation: Operation,
        target: ExprId,
        operands: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let (ty, mut setups) = (self.type_of(target).unqualified(), Setups::new());
        let result = match (operation, operands) {
            (Operation::Load, []) => self.rvalue(target),
            (Operation::Clear, []) => {
                let zero = self.constant(0, ty, span);
                self.store_only(target, zero, span)
            }
            (Operation::Store, &[value]) => {
                let value = self.argument(value, ty);
                self.store_only(target, value, span)
            }
            (Operation::TestAndSet, []) => {
                let one = self.constant(1, ty, span);
                let old = self.exchange(target, one, None, span);
                self.convert(old, Type::BOOL)
            }
            (Operation::Exchange, &[value]) => self.exchange(target, value, None, span),
            (Operation::CompareSwap { yields_old }, &[expected, value]) => {
                let expected = self.argument(expected, ty);
                let expected = self.once(expected, &mut setups);
                let old = self.exchange(target, value, Some(expected), span);
                let is_same = self.compare_node(Predicate::Equal, old, expected, span);
                if yields_old { old } else { self.convert(is_same, Type::BOOL) }
            }
            (Operation::CompareExchange, &[expected, value]) => {
                self.compare_exchange(target, [expected, value], &mut setups, span)?
            }
            (Operation::Modify { operator, yields_old }, &[operand]) => {
                let (operand, result) = self.modification(family, operator, ty, operand, span)?;
                self.node(ExprKind::Update { target, operand, result, yields_old }, ty, span)
            }
            _ => return None,
        };
        Some(self.after(setups, result))
    }

    /// Stores a value, unless the object differs from an `expected` one. Gives the old value.
    fn exchange(
        &mut self,
        target: ExprId,
        value: ExprId,
        expected: Option<ExprId>,
        span: Span,
    ) -> ExprId {
        let ty = self.type_of(target).unqualified();
        let (operand, mut result) =
            (self.argument(value, ty), self.node(ExprKind::Operand, ty, span));
        if let Some(expected) = expected {
            let old = self.node(ExprKind::OldValue, ty, span);
            let is_same = self.compare_node(Predicate::Equal, old, expected, span);
            result = self.conditional_node(is_same, result, old, span);
        }
        self.node(ExprKind::Update { target, operand, result, yields_old: true }, ty, span)
    }

    /// 7.17.7.4. It compares bytes, which the library does for what is no integer or pointer.
    fn compare_exchange(
        &mut self,
        target: ExprId,
        [expected, value]: [ExprId; 2],
        setups: &mut Setups,
        span: Span,
    ) -> Option<ExprId> {
        let ty = self.type_of(target).unqualified();
        let (pointer, value) = (self.once(expected, setups), self.argument(value, ty));
        let (kept, copy) = (self.operand_object(pointer, ty)?, self.copy_of(value, setups));
        if self.types().representation(ty).is_none() {
            let [size, order] =
                [self.types().bytes(ty), 5].map(|n| self.constant(n.into(), Type::INT, span));
            let addresses = [target, kept, copy].map(|it| self.address_as(it, Type::VOID_POINTER));
            let arguments = [&[size], &addresses[..], &[order; 2]].concat();
            let types = Vec::from_iter(arguments.iter().map(|&argument| self.type_of(argument)));
            let signature = Signature::of(&types, Type::BOOL);
            return Some(self.call_library(
                "__atomic_compare_exchange",
                signature,
                &arguments,
                span,
            ));
        }
        let (expected, value) = (self.rvalue(kept), self.rvalue(copy));
        let expected = self.once(expected, setups);
        let old = self.exchange(target, value, Some(expected), span);
        let old = self.once(old, setups);
        let is_same = self.compare_node(Predicate::Equal, old, expected, span);
        let [no, yes] = [0, 1].map(|truth| self.constant(truth, Type::BOOL, span));
        let store = self.store_only(kept, old, span);
        let failure = self.after([store], no);
        Some(self.conditional_node(is_same, yes, failure, span))
    }

    /// The operand and the result of an update. Only C11's functions scale what they add to a pointer.
    fn modification(
        &mut self,
        family: Family,
        operator: &str,
        ty: Type,
        operand: ExprId,
        span: Span,
    ) -> Option<(ExprId, ExprId)> {
        let op = match operator {
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Sub,
            "and" | "nand" => BinaryOp::And,
            "or" => BinaryOp::Or,
            "xor" => BinaryOp::Xor,
            _ => return None,
        };
        let number = self.types().representation(ty).filter(|_| !ty.is(Type::BOOL))?.ty();
        let operand = match self.pointee(operand) {
            Some(_) if self.types().is_pointer(ty) => self.convert(operand, number),
            _ => self.argument(operand, number),
        };
        let old = self.node(ExprKind::OldValue, ty, span);
        let given = self.node(ExprKind::Operand, number, span);
        if family == Family::C11 && self.types().is_pointer(ty) {
            let step = self.pointer_step(old, given, op == BinaryOp::Sub, span);
            return matches!(op, BinaryOp::Add | BinaryOp::Sub).then_some((operand, step));
        }
        let old = self.convert(old, number);
        let mut new = self.binary_node(op, old, given, span);
        if operator == "nand" {
            new = self.binary_with(BinaryOp::Xor, new, u64::MAX);
        }
        Some((operand, self.convert(new, ty)))
    }
}
