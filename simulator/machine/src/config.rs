//! The choices that are made before a run.

use cpu0_isa::{Cpu, Opcodes};
use cpu0_timing::Model;
use smart_default::SmartDefault;

use crate::Script;

/// The default is what `cpu0sim PROGRAM.elf` does.
#[derive(Clone, Debug, SmartDefault)]
pub struct Config {
    pub model: Model,
    /// Overrides what the image says.
    pub cpu: Option<Cpu>,
    pub opcodes: Opcodes,
    /// In bytes, at most 2 GiB. The default is that of the core: see [`crate::Layout`].
    pub memory_size: Option<u32>,
    /// The reference machine alone: no services or devices, and nothing filled in by the loader.
    pub bare: bool,
    /// Whether a request that the program makes in `$sw` interrupts it. A device's always does.
    pub interrupts: bool,
    /// The keys and switches to come.
    pub script: Script,
    #[default(true)]
    pub delay_slots: bool,
    /// Whether to make the default checks. What has no meaning is a fault even without them.
    #[default(true)]
    pub checks: bool,
    /// Whether a warning is a fault.
    pub strict: bool,
    /// Whether to ask the program's allocator for heap events.
    pub heap_events: bool,
    pub engine: Engine,
    pub limits: Limits,
    /// `argv`, with the program's name first.
    #[default(vec![b"a.out".to_vec()])]
    pub arguments: Vec<Vec<u8>>,
}

/// How instructions are carried out. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Engine {
    /// Translates hot code to host code, where the host and the model allow it.
    #[default]
    Auto,
    Interpreter,
    /// Translates code the first time that it is met. This is for testing the translator.
    Eager,
}

/// No instruction starts once the instructions or the cycles have reached their limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SmartDefault)]
pub struct Limits {
    #[default(u64::MAX)]
    pub instructions: u64,
    #[default(u64::MAX)]
    pub cycles: u64,
    /// The room that streams and files may take together: the bytes written, the holes left before
    /// them, and a block for each file past the first few. The write that would pass it is cut short.
    #[default(u64::MAX)]
    pub output: u64,
}
