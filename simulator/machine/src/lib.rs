//! The Cpu0 machine: it runs an [`Image`], counts its cycles and checks what it does.
//!
//! - `execute` states what each instruction does, and `interpreter` wraps that in the fetch, the
//!   delay slots, the timing and the limits.
//! - `checks` holds the default checks. An [`Observer`] may watch every instruction and add more;
//!   the interpreter is compiled once for each observer, so a hook that is not used costs nothing.
//! - `devices` are the timer, the keyboard and their like, `interrupts` says when they get their
//!   turn, and `handler` checks what they call.
//! - `stale` lets a pipeline without interlocks compute with old values.
//! - `translator` runs hot code as host code, and hands whatever is unusual to the interpreter.
//! - `services` is the machine's side of the host interface, and a [`Host`] is the world's;
//!   `guest` is the memory that they see, and `room` holds the program to its limit on output.
//!
//! A [`Machine`] holds the whole state of a run and nothing of the world, so a clone is a
//! snapshot. To merely run a program and see its output, call [`run`].

// What only the translator reads is unused on the hosts that lack it.
#![cfg_attr(not(all(unix, target_arch = "x86_64")), allow(dead_code))]

mod access;
mod checks;
mod code;
mod config;
mod devices;
mod execute;
mod finding;
mod guest;
mod handler;
mod host;
mod interpreter;
mod interrupts;
mod layout;
mod machine;
mod memory;
mod observer;
mod room;
mod services;
mod stale;
#[cfg_attr(not(all(unix, target_arch = "x86_64")), path = "no_translator.rs")]
mod translator;

use std::sync::Arc;

pub use cpu0_image::{Image, LoadError};
pub use cpu0_timing::Model;

pub use config::{Config, Engine, Limits};
pub use devices::{DISPLAY, DISPLAY_HEIGHT, DISPLAY_WIDTH, Devices, Input, Script};
pub use finding::{Finding, Limit, Severity, Stop, Verdict};
pub use handler::INTERRUPT_HANDLER;
pub use host::{Captured, Errno, Host, OpenFlags, Status, Subject};
pub use interrupts::{Line, Source, Waits};
pub use layout::{CONSOLE, Layout, SERVICE_PORT};
pub use machine::{Machine, Registers};
pub use memory::Memory;
pub use observer::{Access, Observer, Step};
pub use services::{Request, Service, serve};

/// What came of [`run`].
#[derive(Clone, Debug)]
pub struct Run {
    pub stop: Stop,
    /// What `cpu0sim` would exit with: the program's status, 124 at a limit, 125 on a fault.
    pub exit_code: u8,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub instructions: u64,
    pub cycles: u64,
    pub findings: Vec<Finding>,
}

/// Runs an ELF executable to its end, with `input` as its standard input and no files.
pub fn run(executable: &[u8], config: &Config, input: &[u8]) -> Result<Run, LoadError> {
    let mut machine = Machine::new(Arc::new(Image::from_elf(executable)?), config)?;
    let mut host = Captured::with_input(input);
    let stop = machine.run_to_end(&mut host);
    Ok(Run {
        stop,
        exit_code: stop.exit_code(),
        output: host.output,
        errors: host.errors,
        instructions: machine.instructions(),
        cycles: machine.cycles(),
        findings: machine.findings().to_vec(),
    })
}
