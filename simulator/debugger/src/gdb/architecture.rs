//! Cpu0 as gdb can understand it.
//!
//! gdb takes a target description only for an architecture that it was built with. ARM is the
//! nearest: 32-bit instructions in either byte order, with the stack pointer in register 13 and the
//! return address in 14. So the numbers in our DWARF mean the same to it. ARM returns results in
//! `r0` and `r1`, which therefore show `$2` and `$3` once more; `$1` goes by its other name, `at`.

use cpu0_isa::Reg;
use gdbstub::arch::{Arch, Registers};

use cpu0_sim::Register;

/// ARM's status register: user mode, and not Thumb.
pub const ARM_STATUS: u32 = 0x10;
const COUNT: usize = 22;

/// What each register of the description stands for. `None` is ARM's status register.
pub fn registers() -> impl Iterator<Item = Option<Register>> {
    let general = |number| Some(Register::General(Reg::new(number)));
    let own =
        [general(1), general(15), Some(Register::Hi), Some(Register::Lo), Some(Register::Epc)];
    [2, 3].into_iter().chain(2..=14).map(general).chain([Some(Register::Pc), None]).chain(own)
}

pub enum Cpu0 {}

impl Arch for Cpu0 {
    type Usize = u32;
    type Registers = RegisterFile;
    type BreakpointKind = usize;
    type RegId = ();

    fn target_description_xml() -> Option<&'static str> {
        Some(include_str!("target.xml"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegisterFile {
    /// In the machine's byte order.
    pub words: [[u8; 4]; COUNT],
    pub pc: u32,
}

impl Registers for RegisterFile {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.pc
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.words.as_flattened().iter().copied().map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let words = self.words.as_flattened_mut();
        (words.len() == bytes.len()).then(|| words.copy_from_slice(bytes)).ok_or(())
    }
}
