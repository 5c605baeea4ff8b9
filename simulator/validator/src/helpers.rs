//! The library's helpers for floating point and long division count as single instructions.
//!
//! To an optimiser `a * b` is an operation that cannot fault, so it may compute it early, from a
//! variable that was never set, and then not use it. The branches inside `__muldf3` are no business
//! of that program's. So a helper gets its operands as defined, and its result is undefined instead.

use cpu0_isa::Reg;
use cpu0_machine::Machine;

use crate::Validator;
use crate::shadow::Doubt;

/// If this is libgcc's name for such a helper, how many words its operands take.
pub fn operand_words(name: &str) -> Option<u32> {
    const BINARY: [&str; 15] = [
        "add", "sub", "mul", "div", "cmp", "eq", "ne", "lt", "le", "gt", "ge", "unord", "mod",
        "udiv", "umod",
    ];
    const CONVERSIONS: [&str; 6] = ["extend", "trunc", "fix", "fixuns", "float", "floatun"];
    let name = name.strip_prefix("__")?.trim_end_matches(['2', '3']);
    let words = |mode: &str| match mode {
        "sf" | "si" => Some(1),
        "df" | "di" => Some(2),
        _ => None,
    };
    let (rest, mode) = name.split_at_checked(name.len().checked_sub(2)?)?;
    match (rest, mode) {
        // Products of integers take no branch, and so keep their defined bits.
        ("mul" | "neg" | "add" | "sub", "si" | "di") => None,
        _ if BINARY.contains(&rest) => Some(2 * words(mode)?),
        ("neg", _) => words(mode),
        _ => {
            let (conversion, source) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
            words(mode).and(words(source)).filter(|_| CONVERSIONS.contains(&conversion))
        }
    }
}

impl Validator {
    /// Defines the first `words` of a call's arguments, and gives what was undefined among them.
    pub(crate) fn take_operands(&mut self, machine: &Machine, words: u32) -> Doubt {
        let mut doubt = Doubt::NONE;
        for register in [Reg::A0, Reg::A1].into_iter().take(words as usize) {
            doubt = doubt.merge(self.registers.get(register.index()));
            self.registers.define(register.index());
        }
        for word in 2..words {
            let address = machine.registers[Reg::SP].wrapping_add(4 * word);
            doubt = doubt.merge(self.memory.load(address, 4));
            self.memory.store(address, 4, Doubt::NONE);
        }
        doubt
    }
}
