//! The observer behind `--check=all`: its state, and the hooks that hand each event to a check.

use std::ops::Range;

use cpu0_calls::{Call, CallStack};
use cpu0_image::LoadError;
use cpu0_isa::{Instruction, Reg, RegSet};
use cpu0_machine::{Host, Machine, Observer, Request, Step, Stop, Verdict};

use crate::LONGEST_BACKTRACE;
use crate::calls::Promise;
use crate::convention::Conventions;
use crate::heap::Heap;
use crate::services::allocator_code;
use crate::shadow::{EPC, ShadowMemory, ShadowRegisters};

/// Watches a run from its first instruction. The heap is checked only if the machine was
/// configured with `heap_events`.
///
/// It follows an instruction before that runs, so among several observers it must come after any
/// that may pause the run at that point.
#[derive(Clone, Debug)]
pub struct Validator {
    pub(crate) registers: ShadowRegisters,
    pub(crate) memory: ShadowMemory,
    pub(crate) heap: Heap,
    pub(crate) conventions: Conventions,
    pub(crate) calls: CallStack<Promise>,
    /// `$sp` modulo 8 at every call. Start-up code that chooses a stack, as the book's does with
    /// 0x6ffc, also chooses this, by its next call.
    pub(crate) stack_remainder: Option<u32>,
    /// Those of the machine's first findings. The later ones were made with the present `calls`.
    pub(crate) backtraces: Vec<Vec<u32>>,
    pub(crate) allocator: Vec<Range<u32>>,
    pub(crate) image_end: u32,
}

/// What a grader or a debugger has given a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preset {
    Registers(RegSet),
    Memory(Range<u32>),
}

impl Validator {
    /// Fails if the executable's record of private conventions is corrupt, or the host lacks the
    /// room for the shadow memory.
    pub fn new(machine: &Machine) -> Result<Validator, LoadError> {
        let (image, size) = (machine.image(), machine.memory().size());
        let no_room =
            format!("the host cannot spare the room to check {size} bytes of memory; see --memory");
        let mut validator = Validator {
            registers: ShadowRegisters::at_reset(),
            memory: ShadowMemory::new(size, image.endian).ok_or(LoadError::new(no_room))?,
            heap: Heap::new(machine.layout().heap_start.unwrap_or(image.end())),
            conventions: Conventions::of(image)?,
            calls: CallStack::new(machine),
            stack_remainder: (!machine.config().bare).then_some(0),
            backtraces: Vec::new(),
            allocator: allocator_code(image),
            image_end: image.end(),
        };
        image.segments.iter().for_each(|segment| validator.memory.define(segment.range()));
        validator.define(Preset::Registers(RegSet::of(Reg::LR) | RegSet::of(Reg::SW)));
        if !machine.config().bare {
            // The loader gives our runtime its arguments above the stack, and others a stack.
            let record = image.symbols.named("__cpu0_host");
            match record.and_then(|record| machine.memory().word(record.address.checked_add(4)?)) {
                Some(stack_top) => validator.memory.define(stack_top..size),
                None => validator.registers.define(Reg::SP.index()),
            }
        }
        Ok(validator)
    }

    pub fn define(&mut self, preset: Preset) {
        match preset {
            Preset::Registers(set) => {
                set.indices().for_each(|member| self.registers.define(member))
            }
            Preset::Memory(range) => self.memory.define(range),
        }
    }

    /// [`Machine::run_observed`], with no other observer.
    pub fn run(&mut self, machine: &mut Machine, host: &mut dyn Host, budget: u64) -> Stop {
        machine.run_observed(host, self, budget)
    }

    /// The calls that led to the machine's finding number `index`, the innermost first.
    pub fn backtrace(&self, machine: &Machine, index: usize) -> Vec<u32> {
        self.backtraces.get(index).cloned().unwrap_or_else(|| {
            // A call to a bad address is under way by the time that the machine objects to it.
            let has_led_astray = |call: &Call<Promise>| {
                call.site == machine.findings()[index].pc && call.callee == machine.pc()
            };
            let skipped = usize::from(self.calls.all().last().is_some_and(has_led_astray));
            self.calls.sites().skip(skipped).take(LONGEST_BACKTRACE).collect()
        })
    }

    /// Must be called before `calls` changes.
    #[inline]
    pub(crate) fn note_backtraces(&mut self, machine: &Machine) {
        while self.backtraces.len() < machine.findings().len() {
            self.backtraces.push(self.backtrace(machine, self.backtraces.len()));
        }
    }
}

impl Observer for Validator {
    #[inline(always)]
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        self.propagate(machine, instruction)
    }

    #[inline(always)]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        if let Some(change) = self.calls.watch_stack_pointer(machine, step) {
            self.follow_stack_pointer(machine, change);
        }
        if let Some(jump) = self.calls.arrival(machine, step) {
            self.arrive(machine, jump)?;
        }
        if step.interrupted {
            self.registers.define(EPC);
            self.enter_interrupt(machine);
        }
        Ok(())
    }

    fn served(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        self.follow_service(machine, request)
    }
}
