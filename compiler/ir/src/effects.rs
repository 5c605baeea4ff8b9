//! What an instruction does besides computing its result, which decides whether it may be
//! deleted, moved or run ahead of time.

use crate::{Access, Attributes, Effects, Function, Linkage, Op, Symbol, Symbols, Type, Value};

/// A call of this name, with an `i32` and a `ptr`, gives up the caller's frame as a return would,
/// adds the number to the stack pointer, and jumps to the address.
pub const HANDLER_RETURN: &str = "llvm.eh.return.i32";

impl Function {
    /// Whether it is a call of [`HANDLER_RETURN`].
    pub fn returns_to_handler(&self, symbols: &Symbols, instruction: Value) -> bool {
        self.direct_callee(instruction).is_some_and(|it| symbols[it].name == HANDLER_RETURN)
    }

    /// Whether it asks about its own frame, and so can tell one call from another.
    pub fn looks_at_frame(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Frame(_)))
    }

    /// The attributes of a direct call's callee. Any other instruction gets those that promise
    /// nothing.
    pub fn call_attributes(&self, symbols: &Symbols, instruction: Value) -> Attributes {
        let callee = self.direct_callee(instruction);
        callee.map(|callee| symbols[callee].attributes()).unwrap_or_default()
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
            Op::Load { access, .. } => !access.volatile && self.is_in_bounds(symbols, instruction),
            ref op => op.is_expression(),
        }
    }

    /// The address of a load or a store, the type that it moves, and what is known about it.
    #[inline]
    pub fn scalar_access(&self, instruction: Value) -> Option<(Value, Type, Access)> {
        match self[instruction] {
            Op::Load { address, access } => Some((address, self.ty(instruction), access)),
            Op::Store { address, value, access } => Some((address, self.ty(value), access)),
            _ => None,
        }
    }

    /// Whether a load or a store surely lies in a slot or a variable, and is aligned as it claims.
    pub fn is_in_bounds(&self, symbols: &Symbols, instruction: Value) -> bool {
        self.scalar_access(instruction).is_some_and(|(address, ty, access)| {
            self.is_dereferenceable(symbols, address, ty.bytes(), access.align.into())
        })
    }

    /// Whether the `size` bytes `at` an address surely lie in a slot or a variable, so aligned.
    pub fn is_dereferenceable(&self, symbols: &Symbols, at: Value, size: u32, align: u32) -> bool {
        let (base, offset) = self.split_offset(at);
        let data = self.as_global(base).map(|symbol| &symbols[symbol]);
        let variable =
            data.filter(|it| it.linkage != Linkage::Weak).and_then(|it| it.as_variable());
        let (object_size, object_align) = match (self.as_slot(base), variable) {
            (Some(slot), _) => (self.slots[slot].size, self.slots[slot].align),
            (_, Some(variable)) => (variable.size, variable.align),
            _ => return false,
        };
        (offset as u32).checked_add(size).is_some_and(|end| end <= object_size)
            && (object_align | offset as u32).is_multiple_of(align)
    }

    /// An address as that of a symbol plus a constant.
    pub fn split_global(&self, address: Value) -> Option<(Symbol, i32)> {
        let (base, offset) = self.split_offset(address);
        Some((self.as_global(base)?, offset))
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
