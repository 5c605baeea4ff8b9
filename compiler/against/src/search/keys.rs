//! What an instruction of the source and one of the program have in common if they do the same work.
//!
//! A back end chooses other operators, folds constants and lays out frames as it likes. So a key
//! names no operator, only one operand, and of an address on the stack only that it is one.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A result, however it came about.
    Value(u32),
    /// A result, and an operand that it was made from.
    Operation(u32, u32),
    /// The operands of a comparison, the lesser first.
    Pair(u32, u32),
    /// The operands of `<` in their order, if it holds and if it does not.
    Less(u32, u32),
    NotLess(u32, u32),
    /// An address, and the bytes there.
    Load(u32, u32),
    Store(u32, u32),
    /// The address of a function.
    Call(u32),
    Return(u32),
}

impl Key {
    pub fn pair(first: u32, second: u32) -> Key {
        Key::Pair(first.min(second), first.max(second))
    }

    pub fn less(left: u32, right: u32, holds: bool) -> Key {
        if holds { Key::Less(left, right) } else { Key::NotLess(left, right) }
    }

    /// Whether two instructions are unlikely to share it by chance.
    #[inline]
    pub fn is_rare(self) -> bool {
        use Key::*;
        match self {
            Value(value) => is_rare(value),
            Operation(a, b) | Pair(a, b) | Less(a, b) | NotLess(a, b) => is_rare(a) || is_rare(b),
            Load(address, value) | Store(address, value) => is_rare(address) || is_rare(value),
            Call(_) | Return(_) => true,
        }
    }
}

/// What any address on the stack counts as.
pub const ON_STACK: u32 = 0x57ac_57ac;

fn is_rare(value: u32) -> bool {
    value.wrapping_add(256) > 512 && value != ON_STACK
}

/// The addresses that are taken to be on the stack: the top quarter of memory.
#[derive(Clone)]
pub struct Stack {
    bottom: u32,
    size: u32,
}

impl Stack {
    pub fn in_memory_of(size: u32) -> Stack {
        Stack { bottom: size - size / 4, size: size / 4 }
    }

    #[inline]
    pub fn holds(&self, address: u32) -> bool {
        address.wrapping_sub(self.bottom) <= self.size
    }

    /// A word as it stands in a key.
    #[inline]
    pub fn blur(&self, word: u32) -> u32 {
        if self.holds(word) { ON_STACK } else { word }
    }
}
