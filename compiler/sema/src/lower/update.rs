//! Accesses that take several steps: updates such as `+=`, and whatever touches an atomic object.
//!
//! There is one processor, so only an interrupt can come between two steps. An atomic access is
//! volatile, stands between two fences, and unless it is one load or store runs with interrupts off.

use cpu0_ir::{self as ir, Op, Parameter, Value};

use super::function::Lowerer;
use super::place::Place;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;

impl Lowerer<'_, '_> {
    /// Gives the result as [`Self::held`] does.
    pub(super) fn update(&mut self, update: ExprId) -> Value {
        let ExprKind::Update { target, operand, result, yields_old } = self.program[update].kind
        else {
            unreachable!("this is an update")
        };
        // No call in the operand may come between the load and the store (C11 6.5.16.2p3).
        let (operand, place) = self.unsequenced(|it| it.held(operand), |it| it.place(target));
        let ty = self.program[target].ty;
        let is_in_memory = self.types.is_in_memory(ty);
        self.atomically(ty, None, |this| {
            let old = if is_in_memory {
                this.snapshot(place, ty).address
            } else {
                this.read(target, place)
            };
            this.update = Some((old, operand));
            let mut new = this.held(result);
            if is_in_memory {
                this.copy(place, this.place_at(new, ty.unqualified()), this.types.bytes(ty));
            } else {
                new = this.store(place, ty, new);
            }
            if yields_old { old } else { new }
        })
    }

    /// The value of a scalar; for any other type, the address of a copy.
    fn held(&mut self, expr: ExprId) -> Value {
        let ty = self.program[expr].ty;
        if !self.types.is_in_memory(ty) {
            return self.value(expr);
        }
        let copy = self.temporary(ty);
        self.evaluate_into(copy, expr);
        copy.address
    }

    /// A copy of an object as it is now.
    pub(super) fn snapshot(&mut self, place: Place, ty: Type) -> Place {
        let copy = self.temporary(ty.unqualified());
        self.copy(copy, place, self.types.bytes(ty));
        copy
    }

    /// Makes an access indivisible, if it is to an object of atomic type. `scalar` is its place if
    /// the access only loads or only stores a scalar.
    pub(super) fn atomically<T>(
        &mut self,
        ty: Type,
        scalar: Option<Place>,
        access: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !ty.is_atomic() {
            return access(self);
        }
        let is_one_step = scalar.is_some_and(|place| self.types.bytes(ty) <= place.align.min(4));
        self.fence();
        let off = self.builder.word(0);
        let before = (!is_one_step).then(|| self.swap_interrupts(off));
        let result = access(self);
        if let Some(before) = before {
            self.swap_interrupts(before);
        }
        self.fence();
        result
    }

    /// No pass moves an access to memory across assembly, even of no instructions.
    pub(super) fn fence(&mut self) {
        let (template, operands, clobbers) = Default::default();
        self.effect(Op::Assembly(Box::new(ir::Assembly { template, operands, clobbers })));
    }

    /// Turns interrupts on or off, and tells how they were.
    fn swap_interrupts(&mut self, state: Value) -> Value {
        let function = self.program.interrupt_switch.expect("an atomic type declares it");
        let symbol = self.unit.symbol(function);
        let callee = self.builder.function.global(symbol);
        let arguments = vec![(Parameter::Scalar(ir::Type::I32), state)];
        let call = ir::Call { callee, arguments, named_arguments: None };
        self.builder.emit(Op::Call(Box::new(call)), ir::Type::I32)
    }
}
