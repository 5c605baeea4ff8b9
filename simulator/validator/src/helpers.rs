//! The library's helpers for floating point and long division count as single instructions.
//!
//! To an optimiser `a * b` is an operation that cannot fault, so it may compute it early, from a
//! variable that was never set, and then not use it. The branches inside `__muldf3` are no business
//! of that program's. So a helper gets its operands as defined, and its result is undefined instead.

use cpu0_isa::{Endian, Reg};
use cpu0_machine::Machine;

use crate::Validator;
use crate::bits::{self, Bits};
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
        // Without a multiplier these two are loops.
        ("mul", "si") | ("umulsi", "di") => Some(2),
        // Other arithmetic on integers takes no branch, and so keeps its defined bits.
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
    /// Defines the first `words` of the arguments of the helper at `pc`, and gives what was
    /// undefined among them, if that could change its result.
    pub(crate) fn take_operands(&mut self, machine: &Machine, words: u32) -> Doubt {
        let (mut doubt, mut operands) = (Doubt::NONE, [Bits::default(); 4]);
        for (word, operand) in (0..words).zip(&mut operands) {
            let (value, taken) = self.take_argument(machine, word);
            *operand = Bits { value, undefined: taken.bits };
            doubt = doubt.merge(taken);
        }
        if doubt.bits != 0 && divides_surely(machine, operands) { Doubt::NONE } else { doubt }
    }

    fn take_argument(&mut self, machine: &Machine, word: u32) -> (u32, Doubt) {
        if let Some(&register) = machine.image().abi.argument_registers().get(word as usize) {
            let doubt = self.registers.get(register.index());
            self.registers.define(register.index());
            return (machine.registers[register], doubt);
        }
        let address = machine.registers[Reg::SP].wrapping_add(4 * word);
        let doubt = self.memory.load(address, 4);
        self.memory.store(address, 4, Doubt::NONE);
        (machine.memory().word(address).unwrap_or(0), doubt)
    }
}

/// Whether the helper at `pc` is an unsigned long division whose result no undefined bit changes.
#[cold]
fn divides_surely(machine: &Machine, [a, b, c, d]: [Bits; 4]) -> bool {
    let bounds = |first: Bits, second: Bits| {
        let is_big = machine.memory().endian() == Endian::Big;
        let (high, low) = if is_big { (first, second) } else { (second, first) };
        [0, 1].map(|end| high.bounds()[end] << 32 | low.bounds()[end])
    };
    machine.image().symbols.at(machine.pc()).any(|symbol| match &*symbol.name {
        "__udivdi3" => bits::quotient(bounds(a, b), bounds(c, d)) == 0,
        "__umoddi3" => bits::remainder(bounds(a, b), bounds(c, d)) == 0,
        _ => false,
    })
}
