//! A scoreboard's waits without its clock, which lets a translator count cycles ahead of time.

use cpu0_isa::RegSet;

use super::{Scoreboard, Wait};
use crate::Cause;

/// Every wait, in cycles from the latest instruction. Two scoreboards with equal hazards give
/// every continuation the same cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hazards {
    registers: [(u8, Cause); RegSet::CAPACITY],
    multiplier: (u8, Cause),
    multiplier_claims: u32,
    fetch: (u8, Cause),
}

impl Scoreboard {
    /// What is pending now, which must not be between a jump and its delay slot.
    pub fn hazards(&self) -> Hazards {
        // All waits that can hold nobody up are made alike, so that equal states compare equal.
        let relative = |wait: Wait, lead: u64| match wait.until + lead > self.now + 1 {
            true => ((wait.until - self.now) as u8, wait.cause),
            false => Default::default(),
        };
        let multiplier = relative(self.multiplier, 0);
        let multiplier_claims = if multiplier.0 == 0 { 0 } else { self.multiplier_claims };
        let registers = std::array::from_fn(|at| relative(self.registers[at], self.branch_lead));
        Hazards { registers, multiplier, multiplier_claims, fetch: relative(self.fetch, 0) }
    }

    /// Makes `hazards` all that is pending.
    pub fn set_hazards(&mut self, hazards: &Hazards) {
        let now = self.now;
        let absolute =
            |(cycles, cause): (u8, Cause)| Wait { until: now + u64::from(cycles), cause };
        for (wait, &pending) in self.registers.iter_mut().zip(&hazards.registers) {
            *wait = absolute(pending);
        }
        self.multiplier = absolute(hazards.multiplier);
        self.multiplier_claims = hazards.multiplier_claims;
        self.fetch = absolute(hazards.fetch);
        self.delay_slot = None;
        let waits = hazards.registers.iter().chain([&hazards.multiplier, &hazards.fetch]);
        let longest = waits.map(|&(cycles, _)| cycles).max().unwrap_or(0);
        self.busy.add(u32::MAX, now + u64::from(longest) + self.branch_lead);
    }

    /// Moves the clock over instructions whose hazards and counters the caller accounts for.
    #[inline(always)]
    pub fn skip(&mut self, instructions: u64, cycles: u64) {
        self.instructions += instructions;
        self.now += cycles;
    }
}
