//! Rules for addresses, and for the instructions that are no expressions.

use cpu0_ir::fold::{self, Loaded};
use cpu0_ir::{BinaryOp, Op, Type, Value};

use super::{Better, Rewriter};

/// Whether a load or a store can hold this offset.
fn is_displacement(offset: u64) -> bool {
    i16::try_from(offset as i32).is_ok()
}

impl Rewriter<'_, '_> {
    /// The constant part of an address goes last, where a load or a store adds it for free, and
    /// where `a[i].x` and `a[i + 1].y` share the rest.
    pub(super) fn rewrite_ptr_add(&mut self, pointer: Value, offset: Value) -> Better {
        let inner = match self.function[pointer] {
            Op::PtrAdd(base, step) => self.bits(step).map(|step| (base, step)),
            _ => None,
        };
        match (inner, self.bits(offset)) {
            (_, Some(0)) => Some(pointer),
            (Some((base, first)), Some(second)) => Some(self.offset(base, first + second)),
            (None, Some(_)) => None,
            (Some((base, step)), None) if is_displacement(step) => {
                let indexed = self.ptr_add(base, offset);
                Some(self.offset(indexed, step))
            }
            _ => {
                let (index, scale) = self.as_multiple(offset);
                let (index, addend) = self.with_constant(BinaryOp::Add, index)?;
                let step = addend.wrapping_mul(scale);
                (is_displacement(step) && self.used_once(offset)).then(|| {
                    let scaled = self.binary_constant(BinaryOp::Mul, index, scale);
                    let indexed = self.ptr_add(pointer, scaled);
                    self.offset(indexed, step)
                })
            }
        }
    }

    pub(super) fn rewrite_statement(&mut self, value: Value) {
        if self.is_idle(value) {
            return self.record("deleted");
        }
        match self.function[value] {
            Op::Load { address, access } if !access.volatile => {
                if let Some(constant) = self.load_constant(address, self.ty(value)) {
                    return self.replace(value, constant);
                }
            }
            // A fixed address is a device's, and the book's programs print there without `volatile`.
            Op::Store { address, value: stored, mut access }
                if !access.volatile && self.bits(address).is_some_and(|number| number != 0) =>
            {
                access.volatile = true;
                self.function[value] = Op::Store { address, value: stored, access };
                self.record("made-volatile");
            }
            Op::Branch { condition, if_true, if_false } => {
                if let Some(opposite) = self.as_not(condition) {
                    self.function[value] =
                        Op::Branch { condition: opposite, if_true: if_false, if_false: if_true };
                    self.record("inverted");
                }
                self.decide_terminator(value);
            }
            Op::Switch(_) => self.decide_terminator(value),
            _ => {}
        }
        self.raise_alignment(value);
        self.emitted.push(value);
    }

    /// Whether it is a write that may as well leave memory as it is.
    fn is_idle(&self, write: Value) -> bool {
        match self.function[write] {
            Op::Store { value, access, .. } => !access.volatile && self.is_undef(value),
            Op::Copy { size, .. } | Op::Fill { size, .. } if self.bits(size) == Some(0) => true,
            Op::Copy { destination, source, access, .. } => {
                !access.volatile && destination == source
            }
            _ => false,
        }
    }

    /// Puts in the constant that a dominating branch has shown the deciding value to be.
    fn decide_terminator(&mut self, terminator: Value) {
        let decider = self.function[terminator].operands()[0];
        if let (None, Some(bits)) = (self.bits(decider), self.facts(decider).as_constant())
            && self.context.meter.has_fuel()
        {
            let constant = self.constant(self.ty(decider), bits);
            self.function[terminator].map_operands(|_| constant);
            self.record("decided");
        }
    }

    fn load_constant(&mut self, address: Value, ty: Type) -> Better {
        let (symbol, offset) = self.function.split_global(address)?;
        let variable = self.context.symbols[symbol].as_fixed_constant()?;
        match fold::load(variable, offset as u32, ty, self.context.little_endian)? {
            Loaded::Bits(bits) => Some(self.constant(ty, bits)),
            Loaded::Address(symbol, addend) => (ty == Type::Ptr).then(|| {
                let base = self.function.global(symbol);
                self.offset(base, addend as u64)
            }),
        }
    }

    /// An access to a known object may be better aligned than its type promised.
    fn raise_alignment(&mut self, value: Value) {
        let align = match (self.function.scalar_access(value), &self.function[value]) {
            (Some((address, ty, access)), _) if u32::from(access.align) < ty.bytes() => {
                self.alignment(address).min(ty.bytes())
            }
            (_, &Op::Copy { destination, source, .. }) => {
                self.alignment(destination).min(self.alignment(source)).min(4)
            }
            (_, &Op::Fill { destination, .. }) => self.alignment(destination).min(4),
            _ => return,
        } as u16;
        if let Some(access) = self.function[value].access_mut().filter(|it| it.align < align) {
            access.align = align;
            self.record("aligned");
        }
    }

    fn alignment(&self, mut address: Value) -> u32 {
        let mut possible_ones = 0;
        for _ in 0..4 {
            let Op::PtrAdd(base, offset) = self.function[address] else { break };
            (address, possible_ones) =
                (base, possible_ones | self.facts(offset).possible_ones() as u32);
        }
        let base = match self.function[address] {
            Op::Slot(slot) => self.function.slots[slot].align,
            Op::Global(symbol) => {
                self.context.symbols[symbol].as_variable().map_or(1, |variable| variable.align)
            }
            _ => 1,
        };
        1 << (base | possible_ones).trailing_zeros()
    }
}
