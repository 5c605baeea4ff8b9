//! Register allocation, independent of the target.
#![allow(dead_code)]

mod allocation;
mod function;
mod registers;

pub use allocation::{Allocation, Edit};
pub use function::{Block, Edge, Function, Instruction, Loop, Operand, Role, Slot, Variable};
pub use registers::{Machine, Register, RegisterSet};

/// Which allocator to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    Fifo,
    Priority,
    #[default]
    Greedy,
}

/// One instruction needs more registers at once than the machine offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooFewRegisters {
    pub instruction: Instruction,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {}

pub fn allocate(_: &Function, _: &Machine, _: Algorithm) -> Result<Allocation, TooFewRegisters> {
    unimplemented!()
}

pub fn allocate_with_report(
    _: &Function,
    _: &Machine,
    _: Algorithm,
) -> Result<(Allocation, Report), TooFewRegisters> {
    unimplemented!()
}

pub fn check(_: &Function, _: &Machine, _: &Allocation) -> Result<(), String> {
    unimplemented!()
}
