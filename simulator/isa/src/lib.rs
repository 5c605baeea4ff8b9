//! The one description of the Cpu0 instruction set: registers, encodings, syntax and latencies.
//!
//! The assembler, the disassembler, the scheduler and the simulator all read the table in
//! [`Op`], so a fact about an instruction is stated once. What an instruction computes is the
//! simulator's business, and is not here.

mod costs;
mod encoding;
mod form;
mod instruction;
mod op;
mod register;
mod target;
mod units;

pub use costs::Costs;
pub use form::{Form, Operand};
pub use instruction::Instruction;
pub use op::{Class, Op};
pub use register::{CoReg, Reg, RegSet, status};
pub use target::{
    Abi, Cpu, ELF_FLAG_CPU032I, ELF_FLAG_PIC, ELF_FLAG_S32, ELF_MACHINE, END_OF_CODE, Endian,
    Opcodes,
};
pub use units::MissingUnits;
