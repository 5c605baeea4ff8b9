//! What lies outside the module: the devices, and the functions that the interpreter has itself.

use super::datum::Datum;
use super::state::State;
use super::stop::{Stop, fault, out_of_reach};
use crate::{Block, Helper, Id, Op, Symbol, Type, Value};

const CONSOLE: u32 = 0xff00_0000;
const SERVICE_PORT: u32 = 0xff00_0010;

/// The services that touch the program's memory.
const READ: u32 = 3;
const WRITE: u32 = 4;
const CYCLES: u32 = 8;
const THROWN: u32 = 20;
const STATUS: u32 = 32;
const DESCRIPTOR_STATUS: u32 = 34;
const LIST: u32 = 41;
const RESOLVE: u32 = 42;

const OUTPUT: &str = "the output";

impl State<'_> {
    #[inline]
    pub(super) fn store(&mut self, address: u32, size: u32, datum: Datum) -> Result<(), Stop> {
        match (address, size) {
            (CONSOLE, 1) => self.host.console(datum.decide(OUTPUT)? as u8),
            (CONSOLE, 2) => {}
            (CONSOLE, 4) => self.print_word(datum.decide(OUTPUT)? as u32),
            (SERVICE_PORT, 4) => self.serve(datum.address()?)?,
            _ => self.memory.write(address, size, datum)?,
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, [destination, source, size]: [Datum; 3]) -> Result<(), Stop> {
        match size.decide("a size")? as u32 {
            0 => Ok(()),
            size => self.memory.copy(destination.address()?, source.address()?, size),
        }
    }

    pub(super) fn fill(&mut self, [destination, byte, size]: [Datum; 3]) -> Result<(), Stop> {
        match size.decide("a size")? as u32 {
            0 => Ok(()),
            size => self.memory.fill(destination.address()?, byte, size),
        }
    }

    /// The console takes a word's bytes in the order opposite to memory's.
    fn print_word(&mut self, word: u32) {
        let bytes = if self.memory.little_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        let printed = bytes.into_iter().filter(|&byte| bytes[0] != 0 && byte != 0);
        printed.for_each(|byte| self.host.console(byte));
    }

    fn serve(&mut self, address: u32) -> Result<(), Stop> {
        let request @ [service, first, buffer, size] = self.read_words(address, "a request")?;
        if service == THROWN {
            let name = self.memory.readable(first, buffer).unwrap_or_default();
            return Err(out_of_reach(cpu0_text::describe_throw(&self.memory.bytes[name])));
        } else if service == WRITE {
            // A buffer outside memory is no fault, but an error for the host to report.
            for place in self.memory.readable(buffer, size).unwrap_or_default() {
                self.memory.read(place as u32, 1)?.decide(OUTPUT)?;
            }
        }
        self.note_heap_event(request)?;
        let result = self.host.service(request, &mut self.memory.bytes, self.steps);
        if self.host.is_waiting() {
            return Err(Stop::Limit);
        }
        match (service, result) {
            (READ, 0..) => self.memory.define(buffer, result as u32)?,
            (CYCLES, 0) if self.host.has_clock() => self.memory.define(first, 8)?,
            (CYCLES, 0) => self.memory.fill(first, Datum::UNDEFINED, 8)?,
            (STATUS..=DESCRIPTOR_STATUS, 0) => self.memory.define(buffer, 12)?,
            (LIST | RESOLVE, 0..) if result as u32 <= size => {
                self.memory.define(buffer, result as u32)?
            }
            _ => {}
        }
        self.memory.write(address + 16, 4, Datum::defined(result as u32))
    }

    fn read_words<const N: usize>(&self, address: u32, what: &str) -> Result<[u32; N], Stop> {
        let mut words = [0; N];
        for (word, offset) in words.iter_mut().zip((0..).step_by(4)) {
            *word = self.memory.read(address.wrapping_add(offset), 4)?.decide(what)? as u32;
        }
        Ok(words)
    }

    pub(super) fn write_words(&mut self, address: u32, words: &[u32]) -> Result<(), Stop> {
        words.iter().zip((0..).step_by(4)).try_for_each(|(&word, offset)| {
            self.memory.write(address.wrapping_add(offset), 4, Datum::defined(word))
        })
    }

    /// Calls a function that has no body. There is no result if control has gone elsewhere.
    pub(super) fn call_library(
        &mut self,
        callee: Symbol,
        arguments: &[Datum],
    ) -> Result<Option<Datum>, Stop> {
        match (self.program.module.symbols[callee].name.as_str(), arguments) {
            ("__cpu0_halt" | "exit", &[status]) => {
                return Err(Stop::Exit(status.decide("the exit status")? as i32));
            }
            // Nothing interrupts the interpreter.
            ("__cpu0_swap_interrupts", &[_]) => return Ok(Some(Datum::defined(0u8))),
            ("putchar", &[byte]) => self.store(CONSOLE, 1, byte.cut_to(Type::I8))?,
            ("memcpy" | "memmove", &[to, from, size]) => self.copy([to, from, size])?,
            ("memset", &[to, byte, size]) => self.fill([to, byte, size])?,
            ("setjmp" | "_setjmp", &[buffer]) => {
                return self.set_jump(buffer.address()?).map(|()| Some(Datum::defined(0u8)));
            }
            ("longjmp" | "_longjmp", &[buffer, result]) => {
                let result = result.decide("the result of setjmp")?;
                return self.long_jump(buffer.address()?, result).map(|()| None);
            }
            (name, _) => return call_helper(name, arguments).map(Some),
        }
        Ok(Some(arguments[0]))
    }

    fn set_jump(&mut self, buffer: u32) -> Result<(), Stop> {
        let frame = *self.frames.last().ok_or_else(|| fault("setjmp has no caller"))?;
        let (depth, block) = (self.frames.len() as u32 - 1, frame.block.index() as u32);
        let words = [depth, frame.birth, block, frame.position, self.stack_pointer];
        self.write_words(buffer, &self.disguise(words))
    }

    /// A machine's `jmp_buf` holds addresses, so ours too must differ from one layout to the next.
    /// Doing this twice undoes it.
    fn disguise(&self, words: [u32; 5]) -> [u32; 5] {
        // The factor spreads the bits, lest a small change of the stack pointer cancel it.
        words.map(|word| word ^ self.program.end.wrapping_mul(0x9e37_79b9))
    }

    fn long_jump(&mut self, buffer: u32, result: u64) -> Result<(), Stop> {
        let [depth, birth, block, position, stack_pointer] =
            self.disguise(self.read_words(buffer, "a longjmp")?);
        let stale = || fault("longjmp was given a buffer that no running function has set");
        let frame = self.frames.get_mut(depth as usize).filter(|frame| frame.birth == birth);
        let frame = frame.ok_or_else(stale)?;
        (frame.block, frame.position) = (Block::new(block as usize), position);
        let is_call = |&value: &Value| matches!(frame.body.function[value], Op::Call(_));
        let call = frame.running().filter(is_call).ok_or_else(stale)?;
        self.unwind(depth as usize + 1);
        self.stack_pointer = stack_pointer;
        self.finish(call, Datum::defined(result.max(1)));
        Ok(())
    }
}

/// Any undefined bit of an argument taints the whole result.
fn call_helper(name: &str, arguments: &[Datum]) -> Result<Datum, Stop> {
    let helper = Helper::from_name(name)
        .filter(|helper| helper.signature().parameters.len() == arguments.len())
        .ok_or_else(|| {
            out_of_reach(format_args!("the function '{name}' is not defined in C or IR"))
        })?;
    if matches!(helper, Helper::Binary(op, _) if op.is_division()) {
        arguments[1].decide("a divisor")?;
    }
    let bits = helper.evaluate(&Vec::from_iter(arguments.iter().map(|argument| argument.bits)));
    let is_tainted = arguments.iter().any(|argument| argument.undefined != 0);
    let undefined = if is_tainted { u64::MAX } else { 0 };
    Ok(Datum { bits: bits.ok_or_else(|| fault("a division by zero"))?, undefined })
}
