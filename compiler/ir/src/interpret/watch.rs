//! A run in instalments, with someone watching each instruction.
//!
//! The interpreter is compiled once for each [`Observer`], so a plain run pays nothing for this.

use super::load::Program;
use super::memory::Memory;
use super::state::{Frame, State};
use super::stop::Stop;
use super::{Datum, Machine};
use crate::{Function, Symbol, Value};

/// Whoever watches a run. `()` does not.
#[allow(unused_variables)]
pub trait Observer {
    /// An instruction other than a phi is about to run.
    #[inline(always)]
    fn before(&mut self, moment: Moment) {}

    /// It has given a result without leaving its function. What this returns takes its place.
    #[inline(always)]
    fn result(&mut self, moment: Moment, result: Datum) -> Datum {
        result
    }
}

impl Observer for () {}

/// The interpreter at one instruction.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub function: &'a Function,
    pub instruction: Value,
    /// How many calls are under way.
    pub depth: usize,
    frame: &'a Frame<'a>,
    frames: &'a [Frame<'a>],
    values: &'a [Datum],
    program: &'a Program<'a>,
    memory: &'a Memory,
}

impl State<'_> {
    #[inline(always)]
    pub(super) fn moment<'a>(&'a self, frame: &'a Frame, instruction: Value) -> Moment<'a> {
        let (State { frames, values, program, memory, .. }, depth) = (self, self.frames.len());
        Moment {
            function: frame.body.function,
            instruction,
            depth,
            frame,
            frames,
            values,
            program,
            memory,
        }
    }
}

impl Moment<'_> {
    /// One of the instruction's operands.
    #[inline]
    pub fn operand(&self, value: Value) -> Datum {
        self.values[self.frame.place_of(value)]
    }

    /// The function that an operand points to.
    pub fn callee(&self, value: Value) -> Option<Symbol> {
        self.program.function_at(self.operand(value).bits as u32).ok()
    }

    /// What tells the object on the stack that holds an address from any other, now or earlier: where
    /// it starts, and when its call began. All that a frame holds besides its slots counts as one.
    pub fn local(&self, address: u32) -> Option<(u32, u32)> {
        let depth = self.frames.partition_point(|frame| frame.caller_stack_pointer > address);
        let frame = self.frames[..depth].last()?;
        let start = |value| self.values[frame.place_of(value)].bits as u32;
        let mut slots = frame.body.slots.iter().map(|&(value, slot)| (start(value), slot.size));
        let slot = slots.find(|&(start, size)| address.wrapping_sub(start) < size);
        Some((slot.map_or(frame.arguments, |slot| slot.0), frame.birth))
    }

    /// Up to 8 bytes of memory.
    pub fn read(&self, address: u32, size: u32) -> Option<Datum> {
        self.memory.read(address, size).ok()
    }
}

/// A whole program that has been started.
pub struct Execution<'a>(State<'a>);

impl Machine<'_> {
    /// Like [`Machine::run`], but stops before the first instruction.
    pub fn start(&mut self, arguments: &[&[u8]]) -> Result<Execution<'_>, Stop> {
        let mut state = self.state();
        let (entry, arguments) = state.announce_host(arguments)?;
        let (callee, arguments) = state.resolve_call(entry, &arguments)?;
        state.enter(callee, &arguments)?;
        Ok(Execution(state))
    }
}

impl Execution<'_> {
    /// Runs at most so many instructions. After [`Stop::Limit`], and only then, it can go on.
    pub fn advance(&mut self, steps: u64, observer: &mut impl Observer) -> Stop {
        self.0.step_limit = self.0.steps.saturating_add(steps);
        match self.0.resume(observer) {
            Ok(status) => Stop::Exit(status as i32),
            Err(stop) => stop,
        }
    }

    /// The number of instructions that have run, phis apart.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }

    /// The instructions that are running, each in its function, the innermost first.
    pub fn places(&self) -> impl Iterator<Item = (&Function, Value)> {
        self.0.frames.iter().rev().filter_map(|frame| Some((frame.body.function, frame.running()?)))
    }

    /// Where a function or a variable lies.
    pub fn address_of(&self, symbol: Symbol) -> u32 {
        self.0.program.addresses[symbol]
    }

    /// Up to 8 bytes of memory.
    pub fn read(&self, address: u32, size: u32) -> Option<Datum> {
        self.0.memory.read(address, size).ok()
    }

    /// Changes a variable.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        self.0.memory.write_bytes(address, bytes)
    }
}
