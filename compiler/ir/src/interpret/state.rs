//! All that a run changes, and the stack of calls within it.
//!
//! Arguments travel through memory, which gives variadic and mismatched calls their usual meaning.

use super::datum::Datum;
use super::fences::Fences;
use super::load::{Body, Layout, Program};
use super::memory::Memory;
use super::stop::{Stop, out_of_reach};
use crate::text::Printer;
use crate::{Block, Parameter, Value, argument_offsets};

/// The most values that all frames together may hold, which take 128 MiB.
const MOST_VALUES: usize = 1 << 23;
/// How many calls a fault's message shows.
const LONGEST_BACKTRACE: usize = 10;

/// What a program can reach besides its memory. `docs/host-interface.md` defines it.
pub trait Host {
    /// Prints a byte.
    fn console(&mut self, byte: u8);
    /// Does a service, given its number and three arguments, and returns its result.
    fn service(&mut self, request: [u32; 4], memory: &mut [u8], steps: u64) -> i32;

    /// Whether it had to put that off. The run then stops as at its limit, and asks again later.
    fn is_waiting(&self) -> bool {
        false
    }

    /// If not, the time that it tells is undefined.
    fn has_clock(&self) -> bool {
        true
    }
}

/// Collects what is printed, and offers no service.
impl Host for Vec<u8> {
    fn console(&mut self, byte: u8) {
        self.push(byte);
    }

    fn service(&mut self, _: [u32; 4], _: &mut [u8], _: u64) -> i32 {
        const NO_SUCH_SERVICE: i32 = -38;
        NO_SUCH_SERVICE
    }
}

/// What a call passes, and how.
pub(super) type Argument = (Parameter, Datum);

pub(super) struct State<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) memory: &'a mut Memory,
    pub(super) host: &'a mut dyn Host,
    pub(super) frames: Vec<Frame<'a>>,
    /// The values of all frames, one after another.
    pub(super) values: Vec<Datum>,
    pub(super) stack_pointer: u32,
    pub(super) steps: u64,
    pub(super) step_limit: u64,
}

/// A call in progress.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) body: &'a Body<'a>,
    pub(super) block: Block,
    /// The position in the block of the instruction that is running.
    pub(super) position: u32,
    /// Where its values start.
    base: u32,
    pub(super) arguments: u32,
    pub(super) caller_stack_pointer: u32,
    /// The step at which it began, which tells it from earlier frames at the same depth.
    pub(super) birth: u32,
}

impl Frame<'_> {
    /// Where one of its values lies among those of all frames.
    #[inline]
    pub(super) fn place_of(&self, value: Value) -> usize {
        (self.base + self.body.places[value]) as usize
    }

    /// The instruction that is running, unless a forged `longjmp` has led nowhere.
    pub(super) fn running(&self) -> Option<Value> {
        self.body.function.blocks.get(self.block)?.instructions.get(self.position as usize).copied()
    }
}

impl<'a> State<'a> {
    /// Starts a call.
    pub(super) fn push_frame(
        &mut self,
        body: &'a Body<'a>,
        arguments: &[Argument],
    ) -> Result<(), Stop> {
        let needed = self.values.len() + body.initial_values.len();
        if needed > MOST_VALUES {
            return Err(out_of_reach("the stack has overflowed"));
        }
        let function = body.function;
        let frame = Frame {
            body,
            block: function.entry(),
            position: 0,
            base: self.values.len() as u32,
            caller_stack_pointer: self.stack_pointer,
            arguments: self.pass_arguments(arguments, body.parameters_end)?,
            birth: self.steps as u32,
        };
        // Growing by powers of two, the list never takes more room than the limit.
        self.values.reserve_exact(needed.next_power_of_two() - self.values.len());
        self.values.extend(&body.initial_values);
        for &(value, parameter, offset) in &body.parameters {
            self.values[frame.place_of(value)] = match parameter {
                Parameter::Scalar(ty) => self.memory.read(frame.arguments + offset, ty.bytes())?,
                Parameter::ByValue { .. } => Datum::defined(frame.arguments + offset),
            };
        }
        let is_scattered = matches!(self.program.layout, Layout::Scattered);
        for index in 0..body.slots.len() {
            let (value, slot) =
                body.slots[if is_scattered { body.slots.len() - 1 - index } else { index }];
            let address = self.allocate(slot.size.max(1), slot.align)?;
            self.values[frame.place_of(value)] = Datum::defined(address);
        }
        self.frames.push(frame);
        Ok(())
    }

    /// Writes the argument block, of at least `wanted` bytes, and returns its address.
    fn pass_arguments(&mut self, arguments: &[Argument], wanted: u32) -> Result<u32, Stop> {
        let (offsets, size) = argument_offsets(arguments.iter().map(|argument| argument.0));
        let block = self.allocate(size.max(wanted).max(8), 8)?;
        for (&(parameter, datum), offset) in arguments.iter().zip(offsets) {
            match parameter {
                Parameter::Scalar(ty) => self.memory.write(block + offset, ty.bytes(), datum)?,
                Parameter::ByValue { size, .. } => {
                    self.memory.copy(block + offset, datum.address()?, size)?
                }
            }
        }
        Ok(block)
    }

    /// Takes bytes from the stack, which must stay above the heap. Whatever an earlier call left in
    /// them, they are undefined.
    pub(super) fn allocate(&mut self, size: u32, align: u32) -> Result<u32, Stop> {
        let heap_end = match self.program.heap_end {
            Some(address) => self.memory.read(address, 4)?.bits as u32,
            None => 0,
        };
        let top = self.stack_pointer;
        let lowered = match self.program.layout {
            Layout::Compact => top.checked_sub(size).map(|address| address & !(align - 1)),
            Layout::Given { .. } => top.checked_sub(size).map(|it| it & !(align.max(16) - 1)),
            Layout::Scattered => (top.checked_sub(size.saturating_add(Fences::width(size))))
                .and_then(|address| Some(address.checked_sub(align)? & !(align - 1) | align)),
        };
        self.stack_pointer = lowered
            .filter(|&address| address >= heap_end.max(self.program.end))
            .ok_or_else(|| out_of_reach("the stack has overflowed"))?;
        self.memory.fences.set(self.stack_pointer..top, true);
        self.memory.fences.set(self.stack_pointer..self.stack_pointer + size, false);
        self.memory.fill(self.stack_pointer, Datum::UNDEFINED, size)?;
        Ok(self.stack_pointer)
    }

    /// Drops all frames but the first `depth`.
    pub(super) fn unwind(&mut self, depth: usize) {
        if let Some(frame) = self.frames.get(depth) {
            self.values.truncate(frame.base as usize);
            self.frames.truncate(depth);
        }
    }

    /// Gives the instruction that the top frame is running its result, and steps past it.
    #[inline(always)]
    pub(super) fn finish(&mut self, instruction: Value, result: Datum) {
        let frame = self.frames.last_mut().expect("an instruction runs in a frame");
        self.values[frame.place_of(instruction)] =
            result.cut_to(frame.body.function.ty(instruction));
        frame.position += 1;
    }

    /// Adds to a fault's message its place, and the calls that led there.
    pub(super) fn locate(&self, mut stop: Stop) -> Stop {
        let mut places = self.frames.iter().rev().filter_map(|frame| self.describe(frame));
        let (Stop::Fault(cause) | Stop::OutOfReach(cause)) = &mut stop else { return stop };
        let Some(place) = places.next() else { return stop };
        let callers = places.take(LONGEST_BACKTRACE).map(|it| format!("\n  called from {it}"));
        *cause = format!("{place}: {cause}{}", String::from_iter(callers));
        stop
    }

    fn describe(&self, frame: &Frame) -> Option<String> {
        let (module, function) = (self.program.module, frame.body.function);
        let value = frame.running()?;
        let location = function.location_of(value);
        let file = module.files.get(usize::from(location.file)).filter(|_| location.line != 0);
        let source = file.map(|file| format!("{file}:{}:{}: ", location.line, location.column));
        let instruction = Printer::new(&module.symbols, function).instruction(value);
        let name = module.name_of(function);
        Some(format!("{}in @{name}, at '{instruction}'", source.unwrap_or_default()))
    }
}
