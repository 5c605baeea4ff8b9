//! The IR interpreter: the judge of what a module means, before and after any pass.
//!
//! It shares the operators' definitions in [`crate::fold`] with the optimiser, and nothing with
//! the back end. Memory is one array of bytes, laid out as an executable's is, and calls keep
//! their frames in a list, so deep recursion overflows the program's stack and not ours. Arguments
//! travel through memory, which gives variadic and mismatched calls their usual meaning.

mod execute;
mod library;
mod load;
mod memory;

use std::fmt;

use crate::{Module, Parameter, Symbol};
use execute::Frame;
use load::Program;
use memory::Memory;

/// What a program can reach besides its memory. `docs/host-interface.md` defines it.
pub trait Host {
    /// Prints a byte.
    fn console(&mut self, byte: u8);
    /// Does a service, given its number and three arguments, and returns its result.
    fn service(&mut self, request: [u32; 4], memory: &mut [u8], steps: u64) -> i32;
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

/// What a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes of memory.
    pub memory: u32,
    /// Instructions.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { memory: 16 << 20, steps: u64::MAX }
    }
}

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program exited with this status.
    Exit(i32),
    /// It used up its steps.
    Limit,
    /// It did something that has no meaning, as this sentence says.
    Fault(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Exit(status) => write!(formatter, "the program exited with status {status}"),
            Stop::Limit => formatter.write_str("the program reached its limit of instructions"),
            Stop::Fault(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Stop {}

/// A well-formed module, loaded and ready to run.
///
/// It may leave `__cpu0_halt`, `exit`, `setjmp`, `longjmp`, `putchar`, `memcpy`, `memmove`,
/// `memset` and each [`crate::Helper`] undefined: the interpreter has its own.
pub struct Machine<'a> {
    program: Program<'a>,
    state: State<'a>,
}

/// All that a run changes.
struct State<'a> {
    memory: Memory,
    host: &'a mut dyn Host,
    frames: Vec<Frame>,
    /// The values of all frames, one after another.
    values: Vec<u64>,
    stack_pointer: u32,
    steps: u64,
    step_limit: u64,
}

impl<'a> Machine<'a> {
    /// Lays the module's variables out in memory.
    pub fn new(module: &'a Module, host: &'a mut dyn Host, limits: Limits) -> Result<Self, Stop> {
        let mut memory = Memory::new(limits.memory, module.little_endian);
        let program = Program::load(module, &mut memory)?;
        let (frames, values, stack_pointer) = (Vec::new(), Vec::new(), limits.memory & !7);
        let state = State {
            memory,
            host,
            frames,
            values,
            stack_pointer,
            steps: 0,
            step_limit: limits.steps,
        };
        Ok(Machine { program, state })
    }

    /// Runs a whole program to its exit status: from the library's start-up code if the module
    /// holds that, else from `main`. The arguments start with the program's name.
    pub fn run(&mut self, arguments: &[&[u8]]) -> Result<i32, Stop> {
        let (count, list) = (arguments.len() as u64, self.push_arguments(arguments)?);
        let outcome = if let Some(record) = self.address_of("__cpu0_host") {
            for (offset, word) in
                [(0, 1), (4, self.state.stack_pointer.into()), (8, count), (12, list)]
            {
                self.state.memory.write(record + offset, 4, word)?;
            }
            self.call("__cpu0_start", &[])
        } else {
            self.call("main", &[count, list])
        };
        match outcome {
            Ok(result) => Ok(result as i32),
            Err(Stop::Exit(status)) => Ok(status),
            Err(stop) => Err(stop),
        }
    }

    /// Puts the strings and the list of them on the stack, and returns the list's address.
    fn push_arguments(&mut self, arguments: &[&[u8]]) -> Result<u64, Stop> {
        let list = self.state.allocate(&self.program, 4 * (arguments.len() as u32 + 1), 8)?;
        for (argument, entry) in arguments.iter().zip((list..).step_by(4)) {
            let string = self.state.allocate(&self.program, argument.len() as u32 + 1, 8)?;
            self.state.memory.bytes_mut(string, argument.len() as u32)?.copy_from_slice(argument);
            self.state.memory.write(entry, 4, string.into())?;
        }
        Ok(list.into())
    }

    /// Calls a function with the bits of its arguments, and returns those of its result, or 0.
    pub fn call(&mut self, name: &str, arguments: &[u64]) -> Result<u64, Stop> {
        let module = self.program.module;
        let with_signature = |symbol: Symbol| Some((symbol, module.symbols[symbol].signature()?));
        let (symbol, signature) = module
            .find(name)
            .and_then(with_signature)
            .ok_or_else(|| Stop::Fault(format!("there is no function '{name}'")))?;
        let arguments: Vec<(Parameter, u64)> =
            signature.parameters.iter().copied().zip(arguments.iter().copied()).collect();
        self.state.run(&self.program, symbol, &arguments)
    }

    /// The present contents of a variable.
    pub fn variable(&self, name: &str) -> Option<&[u8]> {
        let size = self.program.module.symbols[self.program.module.find(name)?].as_variable()?.size;
        self.state.memory.bytes(self.address_of(name)?, size).ok()
    }

    /// The number of instructions that have run, phis apart.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    fn address_of(&self, name: &str) -> Option<u32> {
        self.program
            .module
            .find(name)
            .map(|symbol| self.program.addresses[symbol])
            .filter(|&address| address != 0)
    }
}
