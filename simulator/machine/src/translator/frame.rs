//! The data that translated code and its caller share.

use super::plan::MOST_INSTRUCTIONS;
use crate::Registers;

pub const TARGETS: usize = 4096;

/// What translated code works on. It runs with a copy on the host's stack.
#[repr(C)]
pub struct Frame {
    pub registers: Registers,
    /// Of the latest indirect jump.
    pub target: u32,
    pub latest_jump: u32,
    /// Room to save a host register.
    pub spare: u32,
    pub fuel: i64,
    pub memory: *mut u8,
    pub exit_counts: *mut u64,
    pub targets: *const Target,
}

/// A line of the direct-mapped table in which an indirect jump looks for its block.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Target {
    pub address: u32,
    pub hazard_key: u32,
    pub code: usize,
}

impl Target {
    /// Matches no jump, because no hazards get this key.
    pub const EMPTY: Target = Target { address: 0, hazard_key: u32::MAX, code: 0 };

    /// What is added to an address to spread the versions of a block over the table.
    pub fn salt(hazard_key: u32) -> u32 {
        hazard_key.wrapping_mul(4 * 613)
    }
}

/// One register counts two things. Its high bits hold the cycles that may still be spent, and turn
/// negative when they are gone. Its low bits count instructions upwards.
#[derive(Clone, Copy)]
pub struct Fuel(pub i64);

impl Fuel {
    const COUNT_BITS: u32 = 20;

    /// Fuel on which fewer than `instructions` run, if those are enough for a block. No
    /// instruction takes less than a cycle, and one more block runs when the cycles are spent.
    pub fn for_at_most(instructions: u64) -> Option<Fuel> {
        let cycles =
            instructions.checked_sub(MOST_INSTRUCTIONS + 1)?.min(1 << (Fuel::COUNT_BITS - 1));
        Some(Fuel((cycles as i64) << Fuel::COUNT_BITS))
    }

    /// The instructions and the cycles that have run, now that only `left` is left.
    pub fn spent(self, left: i64) -> (u64, u64) {
        let cycles = (self.0 >> Fuel::COUNT_BITS) - (left >> Fuel::COUNT_BITS);
        (left as u64 % (1 << Fuel::COUNT_BITS), cycles as u64)
    }

    /// What an exit subtracts.
    pub fn price(instructions: u64, cycles: u64) -> i32 {
        i32::try_from((cycles << Fuel::COUNT_BITS) - instructions)
            .expect("a block's cycles are bounded")
    }
}
