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
mod fences;
mod library;
mod load;
mod memory;
mod state;
mod stop;
mod watch;

pub use datum::Datum;
pub use load::Layout;
pub use state::Host;
pub use stop::Stop;
pub use watch::{Execution, Moment, Observer};

use crate::{Module, Symbol};
use load::Program;
use memory::Memory;
use state::{Argument, State};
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
        Machine::with_layout(module, host, limits, Layout::Compact)
    }

    /// Likewise, in another way.
    pub fn with_layout(
        module: &'a Module,
        host: &'a mut dyn Host,
        limits: Limits,
        layout: Layout<'a>,
    ) -> Result<Self, Stop> {
        let (program, memory) = Program::load(module, layout, limits.memory)?;
        Ok(Machine { program, memory, host, limits, steps: 0 })
    }

    /// Runs a whole program to its exit status: from the library's start-up code if the module
    /// holds that, else from `main`. The arguments start with the program's name.
    pub fn run(&mut self, arguments: &[&[u8]]) -> Result<i32, Stop> {
        let outcome = self.with_state(|state| {
            let (entry, arguments) = state.announce_host(arguments)?;
            state.call_by_name(entry, &arguments)
        });
        match outcome {
            Err(Stop::Exit(status)) => Ok(status),
            _ => outcome.map(|result| result as i32),
        }
    }

    /// Calls a function with the bits of its arguments, and returns those of its result, or 0.
    pub fn call(&mut self, name: &str, arguments: &[u64]) -> Result<u64, Stop> {
        self.with_state(|state| state.call_by_name(name, arguments))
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

    fn with_state(
        &mut self,
        run: impl FnOnce(&mut State) -> Result<u64, Stop>,
    ) -> Result<u64, Stop> {
        let mut state = self.state();
        let outcome = run(&mut state).map_err(|stop| state.locate(stop));
        self.steps = state.steps;
        outcome
    }

    /// Each run starts with an empty stack, and with the variables as the last one left them.
    fn state(&mut self) -> State<'_> {
        State {
            program: &self.program,
            memory: &mut self.memory,
            host: self.host,
            frames: Vec::new(),
            values: Vec::new(),
            stack_pointer: self.limits.memory & !7,
            steps: self.steps,
            step_limit: self.limits.steps,
        }
    }
}

impl State<'_> {
    /// Gives the program its arguments. Returns the function to call first, and what to pass to it.
    fn announce_host(&mut self, arguments: &[&[u8]]) -> Result<(&'static str, Vec<u64>), Stop> {
        let (count, list) = (arguments.len() as u32, self.push_arguments(arguments)?);
        let Some(record) = self.program.address_of("__cpu0_host") else {
            return Ok(("main", vec![count.into(), list.into()]));
        };
        let checks_heap = matches!(self.program.layout, Layout::Scattered);
        self.write_words(record, &[1, self.stack_pointer, count, list, checks_heap.into()])?;
        Ok(("__cpu0_start", Vec::new()))
    }

    /// Puts the strings and the list of them on the stack, and returns the list's address.
    fn push_arguments(&mut self, arguments: &[&[u8]]) -> Result<u32, Stop> {
        let list = self.allocate(4 * (arguments.len() as u32 + 1), 8)?;
        let mut strings = Vec::new();
        for &argument in arguments {
            let string = self.allocate(argument.len() as u32 + 1, 8)?;
            self.memory.write_bytes(string, &[argument, b"\0"].concat())?;
            strings.push(string);
        }
        strings.push(0);
        self.write_words(list, &strings).map(|()| list)
    }

    fn resolve_call(&self, name: &str, arguments: &[u64]) -> Result<(Symbol, Vec<Argument>), Stop> {
        let module = self.program.module;
        let missing = || fault(format_args!("there is no function '{name}'"));
        let symbol = module.find(name).ok_or_else(missing)?;
        let signature = module.symbols[symbol].signature().ok_or_else(missing)?;
        let arguments = arguments.iter().map(|&bits| Datum::defined(bits));
        Ok((symbol, signature.parameters.iter().copied().zip(arguments).collect()))
    }

    fn call_by_name(&mut self, name: &str, arguments: &[u64]) -> Result<u64, Stop> {
        let (callee, arguments) = self.resolve_call(name, arguments)?;
        self.run(callee, &arguments)
    }
}
