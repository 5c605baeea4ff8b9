//! Says where the frame and the saved registers are at each instruction, for a debugger.
//!
//! Prologues may be several and anywhere, and their instructions get scheduled and put into delay
//! slots like any others. So the facts are found last, by following the marked instructions along
//! the control flow.

use cpu0_elf::Symbol;
use cpu0_isa::{Reg, RegSet};
use itertools::Itertools;

use crate::handler::Wrapper;
use crate::mir::{Block, Function, Id, Instruction, Object, Register, Table, entry};
use crate::physical::Frame;

/// How to find a function's frame. Its *canonical address* is the value of `$sp` on entry.
#[derive(Clone, Debug)]
pub struct FrameDescription {
    pub function: cpu0_ir::Symbol,
    /// The labels at the start and just after the end of its code.
    pub start: Symbol,
    pub end: Symbol,
    /// By rising address. Before the first, the canonical address is `$sp` and nothing is saved.
    pub rows: Vec<FrameRow>,
    /// Each slot's offset from the canonical address, if the slot is in use. One that wants more
    /// than 8-byte alignment lies at the next suitable address from there.
    pub slots: Table<cpu0_ir::Slot, Option<i32>>,
}

/// What holds from a label up to the next row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameRow {
    pub label: Symbol,
    /// The canonical address is this register plus `offset`.
    pub base: Reg,
    pub offset: u32,
    /// The registers that are saved, each with its offset from the canonical address.
    pub saved: Vec<(Reg, i32)>,
}

/// How far the prologue has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct State {
    has_frame: bool,
    uses_frame_pointer: bool,
    saved: RegSet,
}

impl State {
    pub fn after(mut self, instruction: &Instruction) -> State {
        let Object::Saved(number) = instruction.memory.object else { return self };
        match Register::new(number.into()) {
            register if instruction.is_store() => self.saved |= register.set(),
            _ if instruction.is_load() => {}
            Register::SP => self = State { has_frame: !self.has_frame, ..State::default() },
            _ => self.uses_frame_pointer = instruction.result == Register::FP,
        }
        self
    }

    pub fn row(self, label: Symbol, frame: &Frame) -> FrameRow {
        let saved = frame.saves().filter(|save| save.0.is_in(self.saved));
        let saved = saved.map(|(register, offset)| (register.field(), frame.below_top(offset)));
        // Of a register that both save, a handler's wrapper has the older value.
        let outer = frame.wrapper.into_iter().flat_map(Wrapper::saves);
        let saved = outer.chain(saved).unique_by(|save| save.0);
        let base = if self.uses_frame_pointer { Reg::FP } else { Reg::SP };
        let offset = frame.above() + if self.has_frame { frame.size } else { 0 };
        FrameRow { label, base, offset, saved: saved.collect() }
    }
}

pub(super) fn states_on_entry(function: &Function) -> Table<Block, Option<State>> {
    let mut states = Table::filled(function.blocks.len(), None);
    let mut pending = vec![(entry(), State::default())];
    while let Some((block, state)) = pending.pop() {
        if states[block].is_none() {
            states[block] = Some(state);
            let data = &function.blocks[block];
            let at_end = data.instructions.iter().chain(data.filler()).fold(state, State::after);
            pending.extend(data.successors.iter().map(|&successor| (successor, at_end)));
        }
    }
    states
}
