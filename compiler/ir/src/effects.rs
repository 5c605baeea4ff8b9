//! What an instruction does besides computing its result, which decides whether it may be
//! deleted, moved or run ahead of time.

use crate::{Attributes, Effects, Function, Op, SymbolKind, Symbols, Value};

impl Function {
    /// The attributes of a direct call's callee. Any other instruction gets those that promise
    /// nothing.
    pub fn call_attributes(&self, symbols: &Symbols, instruction: Value) -> Attributes {
        self.direct_callee(instruction)
            .map(|callee| symbols[callee].attributes())
            .unwrap_or_default()
    }

    /// Whether it may change memory.
    pub fn writes_memory(&self, symbols: &Symbols, instruction: Value) -> bool {
        match self[instruction] {
            Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } => true,
            Op::Assembly(_) | Op::StackRestore(_) => true,
            Op::Call(_) => self.call_attributes(symbols, instruction).effects == Effects::Any,
            _ => false,
        }
    }

    /// Whether it must stay even if nothing uses its result.
    pub fn has_side_effects(&self, symbols: &Symbols, instruction: Value) -> bool {
        match &self[instruction] {
            Op::Load { access, .. } => access.volatile,
            op => op.is_terminator() || self.writes_memory(symbols, instruction),
        }
    }

    /// Whether it is an expression or an ordinary load that cannot fault, wherever it runs.
    pub fn is_speculatable(&self, symbols: &Symbols, instruction: Value) -> bool {
        match self[instruction] {
            Op::Binary(op, _, divisor) if op.is_division() => {
                self.as_constant(divisor).is_some_and(|bits| bits != 0)
            }
            Op::Load { address, access } => {
                !access.volatile
                    && self.is_dereferenceable(
                        symbols,
                        address,
                        self.ty(instruction).bytes(),
                        access.align.into(),
                    )
            }
            ref op => op.is_expression(),
        }
    }

    /// Whether the `size` bytes at `address` surely lie in a slot or a variable, so aligned.
    pub fn is_dereferenceable(
        &self,
        symbols: &Symbols,
        address: Value,
        size: u32,
        align: u32,
    ) -> bool {
        let (base, offset) = self.split_offset(address);
        let (object_size, object_align) = match self[base] {
            Op::Slot(slot) => (self.slots[slot].size, self.slots[slot].align),
            Op::Global(symbol) => match &symbols[symbol].kind {
                SymbolKind::Variable(variable)
                    if symbols[symbol].linkage != crate::Linkage::Weak =>
                {
                    (variable.size, variable.align)
                }
                _ => return false,
            },
            _ => return false,
        };
        let offset = offset as u32;
        offset.checked_add(size).is_some_and(|end| end <= object_size)
            && (object_align | offset).is_multiple_of(align)
    }

    /// An address as a pointer plus a constant. It looks through a bounded number of additions.
    pub fn split_offset(&self, address: Value) -> (Value, i32) {
        let (mut base, mut offset) = (address, 0i32);
        for _ in 0..32 {
            let Op::PtrAdd(pointer, addend) = self[base] else { break };
            let Some(addend) = self.as_constant(addend) else { break };
            (base, offset) = (pointer, offset.wrapping_add(addend as i32));
        }
        (base, offset)
    }
}
