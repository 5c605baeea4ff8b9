//! The registers that a user can name, in `--set` and in the debugger.

use cpu0_isa::{Reg, RegSet};
use cpu0_machine::Machine;
use cpu0_validator::Preset;

/// A general register, or one of the others that hold a word.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Register {
    #[strum(disabled)]
    General(Reg),
    Pc,
    Hi,
    Lo,
    Epc,
}

impl Register {
    /// A shell makes `$` awkward, so `a0`, `4` and `r4` will do for `$4`.
    pub fn named(name: &str) -> Option<Register> {
        if let Some(register) = Reg::from_name(name) {
            return Some(Register::General(register));
        }
        let name = name.strip_prefix('$').unwrap_or(name).to_ascii_lowercase();
        let number = name.strip_prefix('r').filter(|rest| rest.parse::<u8>().is_ok());
        name.parse().ok().or(Reg::from_name(number.unwrap_or(&name)).map(Register::General))
    }

    pub fn read(self, machine: &Machine) -> u32 {
        match self {
            Register::General(register) => machine.registers[register],
            Register::Pc => machine.pc(),
            Register::Hi => machine.registers.hi,
            Register::Lo => machine.registers.lo,
            Register::Epc => machine.registers.epc,
        }
    }

    /// Says what now has a value, for the validator.
    pub fn write(self, machine: &mut Machine, value: u32) -> Preset {
        let registers = &mut machine.registers;
        let (word, written) = match self {
            Register::Hi => (&mut registers.hi, RegSet::HI),
            Register::Lo => (&mut registers.lo, RegSet::LO),
            Register::Epc => (&mut registers.epc, RegSet::EPC),
            Register::General(register) => {
                registers.set(register, value);
                return Preset::Registers(RegSet::of(register));
            }
            Register::Pc => {
                machine.set_pc(value);
                return Preset::Registers(RegSet::EMPTY);
            }
        };
        *word = value;
        Preset::Registers(written)
    }
}
