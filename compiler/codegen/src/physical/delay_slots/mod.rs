//! Fills delay slots with useful work.
//!
//! The instruction after a branch, a call or a return runs before control leaves, whichever way it
//! goes. Where nothing fits, that *slot* holds a `nop`. A filler has three possible sources:
//!
//! | From | It must | Module |
//! |---|---|---|
//! | Before the transfer | Not be needed by the transfer, or by anything else that it passes | `from_before` |
//! | A branch's target | Be harmless on the other path: not fault, and write no register that is live there | `from_successor` |
//! | A branch's fall-through | The same | `from_successor` |
//!
//! The first is best, since the filler was to run anyway. The others gain on one path only. Here the
//! store moves down, and its offset makes up for the step that it passes:
//!
//! ```text
//! st $zero, 0($4)            addiu $4, $4, 4
//! addiu $4, $4, 4            bne $4, $5, $BB0_1
//! bne $4, $5, $BB0_1         st $zero, -4($4)
//! nop
//! ```
//!
//! Blocks must be in address order, with each branch falling through to its second successor.

mod filler;
mod from_before;
mod from_successor;
mod jumps;

use crate::mir::{Function, Instruction};
use crate::options::{Goal, Options};
use filler::{Filler, Stalls};

/// Each step takes the hottest blocks first, since two branches may want the same instruction.
pub fn fill_delay_slots(function: &mut Function, options: &Options) {
    let stalls = if options.goal == Goal::Pipeline { Stalls::Avoid } else { Stalls::Accept };
    let mut filler = Filler::new(function, stalls);
    // First what was to run anyway, then what helps on one path.
    for block in filler.blocks_by_frequency() {
        filler.fill_call_slots(block);
        filler.fill_from_before(block, stalls);
    }
    for block in filler.blocks_by_frequency() {
        filler.fill_from_successor(filler.last_part(block));
    }
    // What is left would only trade a `nop` for a stall, which still saves its bytes. But the wait
    // for a product is far longer than the one cycle of a `nop`.
    for block in filler.blocks_by_frequency() {
        let code = &filler.function.blocks[block].instructions;
        let is_multiplying = code.iter().any(Instruction::uses_multiplier);
        filler.fill_from_before(block, if is_multiplying { stalls } else { Stalls::Accept });
    }
    // These two save cycles at the price of bytes.
    if options.goal == Goal::Pipeline {
        for block in filler.blocks_by_frequency() {
            filler.hide_last_load(filler.last_part(block));
        }
        filler.give_jumps_slots(options.cpu);
    }
    filler.function.order = filler.placed_blocks();
}
