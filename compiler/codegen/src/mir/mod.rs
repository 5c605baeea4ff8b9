//! The machine IR: Cpu0 instructions in a control-flow graph.
//!
//! It starts in SSA form on virtual registers. There, a block has parameters in place of phis, and
//! only a jump passes arguments, so whatever an edge needs has a block to stand in. The flags and
//! HI/LO are physical from the start, and are read in the block that writes them. Allocation
//! leaves the same structure with physical registers and no parameters.

mod function;
mod instruction;
mod memory;
mod print;
mod register;
mod shape;

pub use cpu0_ir::{Block, Id, Table};
pub use function::{Bindings, BlockData, FrameNeeds, Function, Slotted, VARIADIC_REACH, entry};
pub use instruction::{
    Area, Immediate, Instruction, Opcode, Sharing, Site, Target, fits_signed, fits_unsigned,
    opposite_branch, written_by,
};
pub use memory::{Memory, Object};
pub use print::Line;
pub use register::Register;
pub use shape::Shape;
