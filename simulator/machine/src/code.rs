//! Predecoded instructions, so that a word is taken apart once however often it runs.
//!
//! The table starts at address 0 and reaches as far as the highest instruction met so far. Every
//! write to memory below that end must go through [`Machine::forget_code`].
//!
//! The interpreter takes the table out of the machine while it runs, so that it can read entries
//! where they lie and still change the machine. A write to code therefore only leaves a note, and
//! ends the interpreter's stretch.

use cpu0_isa::{Class, Form, Instruction, Op, Reg};
use cpu0_timing::Demand;

use crate::Machine;

/// Beyond this the table would take more room than it is worth.
const LARGEST: u32 = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub instruction: Instruction,
    pub demand: Demand,
    pub transfers_control: bool,
    pub has_delay_slot: bool,
    /// 0 unless it loads or stores.
    pub access_size: u32,
    pub is_store: bool,
    pub may_grow_stack: bool,
    pub may_change_modes: bool,
    /// Whether `$sp` or `$sw` must be looked at afterwards, or it may read a stale value.
    pub is_watched: bool,
    /// Whether it is not watched and transfers no control.
    pub is_plain: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    table: Vec<Option<Decoded>>,
    /// Changes whenever an instruction in the table is overwritten.
    pub generation: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(&'a [Option<Decoded>]);

impl<'a> Table<'a> {
    pub const EMPTY: Self = Table(&[]);

    #[inline(always)]
    pub fn get(self, address: u32) -> Option<&'a Decoded> {
        // Rotating makes the index of a misaligned address too large.
        self.0.get(address.rotate_right(2) as usize)?.as_ref()
    }

    /// The entries from `address` up.
    #[inline(always)]
    pub fn from(self, address: u32) -> &'a [Option<Decoded>] {
        self.0.get(address.rotate_right(2) as usize..).unwrap_or_default()
    }
}

impl Code {
    #[inline(always)]
    pub fn table(&self) -> Table<'_> {
        Table(&self.table)
    }

    pub fn get(&self, address: u32) -> Option<&Decoded> {
        self.table().get(address)
    }

    /// The first address above the table.
    pub fn end(&self) -> u32 {
        4 * self.table.len() as u32
    }
}

impl Machine {
    /// Decodes an instruction and keeps it, after which it runs without the checks of a fetch.
    /// Code beyond the image, as in the heap or on the stack, is not kept.
    pub(crate) fn predecode(&mut self, address: u32, instruction: Instruction) -> Decoded {
        let (may_grow_stack, may_change_modes) =
            (may_grow_stack(instruction), may_change_modes(instruction));
        // A request for an interrupt may have to wait for a delay slot, or come from a debugger.
        let is_watched =
            self.config.interrupts || self.config.checks && (may_grow_stack || may_change_modes);
        let is_watched = is_watched || !self.config.model.pipeline.interlocks;
        let decoded = Decoded {
            instruction,
            demand: self.timing.scoreboard.demand(instruction),
            transfers_control: instruction.transfers_control(),
            has_delay_slot: self.has_delay_slot(instruction.op),
            access_size: instruction.op.access_size().unwrap_or(0),
            is_store: instruction.op.class() == Class::Store,
            may_grow_stack,
            may_change_modes,
            is_watched,
            is_plain: !is_watched && !instruction.transfers_control(),
        };
        let has_place = address < self.image.end().min(LARGEST) && address.is_multiple_of(4);
        let is_trap = self.is_null_target(address) || Some(address) == self.layout.divide_by_zero;
        if has_place && !is_trap {
            let (table, index) = (&mut self.code.table, address as usize / 4);
            table.resize(table.len().max(index + 1), None);
            table[index] = Some(decoded);
            self.plain_stores_from = self.plain_stores_from.max(self.code.end());
        }
        decoded
    }

    /// Notes a write that may have changed instructions.
    pub(crate) fn forget_code(&mut self, address: u32, length: u32) {
        if address < self.plain_stores_from {
            let end = address.saturating_add(length).div_ceil(4);
            self.overwritten.push(address as usize / 4..end as usize);
            self.deadline = 0;
        }
    }

    /// Acts on those notes, between two stretches.
    pub(crate) fn refresh_code(&mut self) {
        for words in self.overwritten.drain(..) {
            for entry in self.code.table.iter_mut().take(words.end).skip(words.start) {
                self.code.generation += u64::from(entry.take().is_some());
            }
        }
    }
}

/// Whether `instruction` may make the stack deeper. Loading `$sp`, or building a constant in it,
/// moves to another stack instead.
fn may_grow_stack(instruction: Instruction) -> bool {
    let shrinks =
        instruction.op == Op::Addiu && instruction.rb == Reg::SP && instruction.immediate >= 0;
    let switches =
        instruction.op.class() != Class::Alu || matches!(instruction.op, Op::Lui | Op::Ori);
    instruction.writes().contains(Reg::SP) && !shrinks && !switches
}

/// Whether `instruction` may change more of `$sw` than a comparison does.
fn may_change_modes(instruction: Instruction) -> bool {
    instruction.writes().contains(Reg::SW) && instruction.op.form() != Form::Compare
}
