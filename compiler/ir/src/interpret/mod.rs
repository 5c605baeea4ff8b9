//! The IR interpreter: the judge of what a module means, before and after any pass.
//!
//! It shares the operators' definitions in [`crate::fold`] with the optimiser, and nothing with
//! the back end. Memory is one array of bytes, laid out as an executable's is, and calls keep
//! their frames in a list, so deep recursion overflows the program's stack and not ours. It knows
//! of every bit whether it is defined, so a pass that loses a value cannot be right by luck:
//!
//! ```
//! use cpu0_ir::interpret::{Limits, Machine};
//!
//! let module = cpu0_ir::text::parse("
//!     define i32 @low_bits(i32 %mask) {
//!     entry:
//!       %odd = or i32 undef, 1
//!       %kept = and i32 %odd, %mask
//!       ret i32 %kept
//!     }")?;
//! let mut output = Vec::new();
//! let mut machine = Machine::new(&module, &mut output, Limits::default())?;
//! assert_eq!(machine.call("low_bits", &[1]), Ok(1));
//! assert!(machine.call("low_bits", &[3]).is_err_and(|stop| stop.to_string().contains("undef")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod datum;
mod execute;
mod library;
mod load;
mod memory;
mod state;
mod stop;

pub use state::Host;
pub use stop::Stop;

use crate::Module;
use datum::Datum;
use load::Program;
use memory::Memory;
use state::State;
use stop::fault;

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

/// A well-formed module, loaded and ready to run.
///
/// It may leave `__cpu0_halt`, `exit`, `setjmp`, `longjmp`, `putchar`, `memcpy`, `memmove`,
/// `memset` and each [`crate::Helper`] undefined: the interpreter has its own.
pub struct Machine<'a> {
    program: Program<'a>,
    memory: Memory,
    host: &'a mut dyn Host,
    limits: Limits,
    steps: u64,
}

impl<'a> Machine<'a> {
    /// Lays the module's variables out in memory.
    pub fn new(module: &'a Module, host: &'a mut dyn Host, limits: Limits) -> Result<Self, Stop> {
        let mut memory = Memory::new(limits.memory, module.little_endian);
        let program = Program::load(module, &mut memory)?;
        Ok(Machine { program, memory, host, limits, steps: 0 })
    }

    /// Runs a whole program to its exit status: from the library's start-up code if the module
    /// holds that, else from `main`. The arguments start with the program's name.
    pub fn run(&mut self, arguments: &[&[u8]]) -> Result<i32, Stop> {
        let outcome = self.with_state(|state| {
            let (count, list) = (arguments.len() as u32, push_arguments(state, arguments)?);
            let Some(record) = state.program.address_of("__cpu0_host") else {
                return call_by_name(state, "main", &[count.into(), list.into()]);
            };
            state.write_words(record, &[1, state.stack_pointer, count, list])?;
            call_by_name(state, "__cpu0_start", &[])
        });
        match outcome {
            Err(Stop::Exit(status)) => Ok(status),
            _ => outcome.map(|result| result as i32),
        }
    }

    /// Calls a function with the bits of its arguments, and returns those of its result, or 0.
    pub fn call(&mut self, name: &str, arguments: &[u64]) -> Result<u64, Stop> {
        self.with_state(|state| call_by_name(state, name, arguments))
    }

    /// The present contents of a variable.
    pub fn variable(&self, name: &str) -> Option<&[u8]> {
        let size = self.program.module.symbols[self.program.module.find(name)?].as_variable()?.size;
        Some(&self.memory.bytes[self.memory.readable(self.program.address_of(name)?, size).ok()?])
    }

    /// The number of instructions that have run, phis apart.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Each run starts with an empty stack, and with the variables as the last one left them.
    fn with_state(
        &mut self,
        run: impl FnOnce(&mut State) -> Result<u64, Stop>,
    ) -> Result<u64, Stop> {
        let mut state = State {
            program: &self.program,
            memory: &mut self.memory,
            host: self.host,
            frames: Vec::new(),
            values: Vec::new(),
            stack_pointer: self.limits.memory & !7,
            steps: self.steps,
            step_limit: self.limits.steps,
        };
        let outcome = run(&mut state).map_err(|stop| state.locate(stop));
        self.steps = state.steps;
        outcome
    }
}

/// Puts the strings and the list of them on the stack, and returns the list's address.
fn push_arguments(state: &mut State, arguments: &[&[u8]]) -> Result<u32, Stop> {
    let list = state.allocate(4 * (arguments.len() as u32 + 1), 8)?;
    let mut strings = Vec::new();
    for &argument in arguments {
        let string = state.allocate(argument.len() as u32 + 1, 8)?;
        state.memory.write_bytes(string, &[argument, b"\0"].concat())?;
        strings.push(string);
    }
    strings.push(0);
    state.write_words(list, &strings).map(|()| list)
}

fn call_by_name(state: &mut State, name: &str, arguments: &[u64]) -> Result<u64, Stop> {
    let module = state.program.module;
    let missing = || fault(format_args!("there is no function '{name}'"));
    let symbol = module.find(name).ok_or_else(missing)?;
    let signature = module.symbols[symbol].signature().ok_or_else(missing)?;
    let arguments = arguments.iter().map(|&bits| Datum::defined(bits));
    state.run(symbol, &Vec::from_iter(signature.parameters.iter().copied().zip(arguments)))
}
