//! The state of a run: how it is set up, read and changed from outside.

use std::collections::BTreeSet;
use std::ops::{Index, Range};
use std::sync::Arc;

use cpu0_image::{ADDRESS_LIMIT, Image, LoadError};
use cpu0_isa::{Cpu, Instruction, Reg, status};
use cpu0_timing::{Detail, Timing};

use crate::code::Code;
use crate::room::Room;
use crate::stale::InFlight;
use crate::translator::Translations;
use crate::{Config, Devices, Finding, Layout, Memory, Request, Severity, Stop, Verdict};

/// The registers that a program sees, but for `$pc`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Registers {
    pub(crate) general: [u32; 16],
    pub hi: u32,
    pub lo: u32,
    pub epc: u32,
}

impl Registers {
    /// `$0` to `$15`.
    pub fn general(&self) -> [u32; 16] {
        self.general
    }

    /// A write to `$zero` is dropped.
    #[inline(always)]
    pub fn set(&mut self, register: Reg, value: u32) {
        self.general[register.index()] = value;
        self.general[0] = 0;
    }

    /// The value of a member of a [`cpu0_isa::RegSet`].
    pub fn member(&self, index: usize) -> u32 {
        self.general.get(index).copied().unwrap_or_else(|| [self.hi, self.lo, self.epc][index - 16])
    }
}

impl Index<Reg> for Registers {
    type Output = u32;

    #[inline(always)]
    fn index(&self, register: Reg) -> &u32 {
        &self.general[register.index()]
    }
}

/// A processor and its memory, with a program loaded.
#[derive(Clone)]
pub struct Machine {
    pub registers: Registers,
    pub(crate) pc: u32,
    /// While `pc` is a delay slot, the address that follows it.
    pub(crate) after_slot: Option<u32>,
    /// The address of the latest transfer of control that was taken.
    pub(crate) latest_jump: Option<u32>,
    pub(crate) memory: Memory,
    pub(crate) timing: Timing,
    pub(crate) in_flight: InFlight,
    pub(crate) code: Code,
    /// Indices of words that have been written, and may still be in `code`.
    pub(crate) overwritten: Vec<Range<usize>>,
    pub(crate) translations: Translations,
    /// An aligned store to memory from here up meets no check and no decoded instruction.
    pub(crate) plain_stores_from: u32,
    /// The interpreter looks up from its work once this many instructions have run.
    pub(crate) deadline: u64,
    pub(crate) devices: Devices,
    /// The request bits of the devices that may interrupt after the one instruction of this stretch.
    pub(crate) listening: u32,
    pub(crate) has_been_interrupted: bool,
    pub(crate) room: Room,
    /// The latest request that was served.
    pub(crate) served: Option<Request>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) warned: BTreeSet<(u32, &'static str)>,
    /// Set once the run cannot go on.
    pub(crate) ended: Option<Stop>,
    pub(crate) layout: Layout,
    pub(crate) cpu: Cpu,
    pub(crate) config: Config,
    pub(crate) image: Arc<Image>,
}

impl Machine {
    /// Loads `image` and resets the processor.
    pub fn new(image: Arc<Image>, config: &Config) -> Result<Machine, LoadError> {
        let layout = Layout::new(&image, config);
        let (needed, size) = (image.end(), layout.memory_size);
        if size > ADDRESS_LIMIT {
            return Err(LoadError::new("memory can be 2 GiB at most"));
        }
        let mut memory = Memory::new(size, image.endian).ok_or_else(|| {
            LoadError::new(format!("the host cannot spare {size} bytes; see --memory"))
        })?;
        let too_small = || {
            LoadError::new(format!(
                "the program needs {needed} bytes of memory and there are {size}; see --memory"
            ))
        };
        for segment in &image.segments {
            let filled = segment.bytes.len() as u32;
            memory.write(segment.address, &segment.bytes).ok_or_else(too_small)?;
            memory.clear(segment.address + filled, segment.size - filled).ok_or_else(too_small)?;
        }
        let mut registers = Registers::default();
        registers.set(Reg::LR, u32::MAX);
        registers.set(Reg::SW, status::RESET);
        let mut machine = Machine {
            registers,
            pc: image.entry,
            after_slot: None,
            latest_jump: None,
            memory,
            timing: Timing::new(&config.model),
            in_flight: InFlight::default(),
            code: Code::default(),
            overwritten: Vec::new(),
            translations: Translations::default(),
            plain_stores_from: layout.writable_from(),
            deadline: 0,
            devices: Devices::new(config.script.clone()),
            listening: 0,
            has_been_interrupted: false,
            room: Room::new(config.limits.output),
            served: None,
            findings: Vec::new(),
            warned: BTreeSet::new(),
            ended: None,
            layout,
            cpu: config.cpu.unwrap_or(image.cpu),
            config: config.clone(),
            image,
        };
        if !config.bare {
            machine.announce_host()?;
        }
        Ok(machine)
    }

    /// The address of the instruction that runs next.
    #[inline]
    pub fn pc(&self) -> u32 {
        self.pc
    }

    /// Goes on from `address`, abandoning a jump whose delay slot has not run.
    pub fn set_pc(&mut self, address: u32) {
        self.pc = address;
        self.after_slot = None;
    }

    /// If the next instruction is a delay slot, the address that will follow it.
    #[inline]
    pub fn after_delay_slot(&self) -> Option<u32> {
        self.after_slot
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Changes memory, read-only or not. Fails, changing nothing, if the bytes do not all fit.
    pub fn write_memory(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        self.memory.write(address, bytes)?;
        self.forget_code(address, bytes.len() as u32);
        Some(())
    }

    /// What the word now at `address` decodes to.
    pub fn instruction_at(&self, address: u32) -> Option<Instruction> {
        Instruction::decode(self.memory.word(address)?, self.config.opcodes)
    }

    /// The instructions before `address`, the nearest first, as far back as there are any.
    pub fn instructions_before(&self, address: u32) -> impl Iterator<Item = Instruction> {
        let addresses = (1..).map_while(move |count| address.checked_sub(4 * count));
        addresses.map_while(|address| self.instruction_at(address))
    }

    #[inline]
    pub fn instructions(&self) -> u64 {
        self.timing.scoreboard.instructions()
    }

    /// The length of the run, were it to end now.
    #[inline]
    pub fn cycles(&self) -> u64 {
        self.timing.cycles()
    }

    #[inline]
    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    /// Has the caches, if there are any, note more of their accesses. Nothing has run yet.
    pub fn explain_caches(&mut self, detail: Detail) {
        self.timing.caches.iter_mut().for_each(|caches| caches.explain(detail));
    }

    #[inline]
    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }

    #[inline]
    pub fn config(&self) -> &Config {
        &self.config
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// In the order in which they were made.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Why the run cannot go on, once that is so.
    pub fn ended(&self) -> Option<Stop> {
        self.ended
    }

    /// Records that the instruction at `pc` broke a rule, and ends the run.
    #[cold]
    pub fn fault(&mut self, kind: &'static str, pc: u32, message: String) -> Stop {
        self.record(kind, Severity::Fault, pc, message);
        self.ended = Some(Stop::Fault);
        Stop::Fault
    }

    /// Records a warning, unless there is one of that kind for `pc`; the run then pauses after the
    /// instruction. Under [`Config::strict`] it is a fault.
    #[cold]
    pub fn warn(
        &mut self,
        kind: &'static str,
        pc: u32,
        message: impl FnOnce(&Machine) -> String,
    ) -> Verdict {
        if self.config.strict {
            return Err(self.fault(kind, pc, message(self)));
        }
        if self.warned.insert((pc, kind)) {
            self.record(kind, Severity::Warning, pc, message(self));
            self.deadline = 0;
        }
        Ok(())
    }

    fn record(&mut self, kind: &'static str, severity: Severity, pc: u32, message: String) {
        let instruction = self.instruction_at(pc);
        self.findings.push(Finding { kind, severity, pc, instruction, message });
    }
}
