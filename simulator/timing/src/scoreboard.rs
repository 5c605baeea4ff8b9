//! The fast model of the pipeline: one step an instruction, where the reference takes one a clock.
//!
//! Instructions enter EX in order, so it is enough to remember the cycle from which each register
//! may be read, the one in which the multiplier falls idle, and the one before which the fetch has
//! nothing to offer. An instruction starts at the latest of those that concern it.
//!
//! All times are shifted by the two cycles from EX to write-back, so that the time of the latest
//! instruction is also the length of the run.

use cpu0_isa::{Class, Form, Instruction, Op, RegSet};

use crate::{BranchStage, Cause, Counters, Model, Organisation, PipelineModel, Redirect};

/// The cycles before the first instruction reaches the last of five stages.
const FILL: u64 = 4;
const MULTICYCLE_CLOCKS: u64 = 5;
/// A power of two above [`RegSet::CAPACITY`], so that a mask replaces a bounds check.
const PLACES: usize = 32;
/// A place that is never written, which pads an instruction's sources.
const NO_SOURCE: u8 = 0;
/// A place that is never read, which pads its results.
const NO_RESULT: u8 = PLACES as u8 - 1;
/// Stands for the multiplier and divider among the bits of a [`RegSet`].
const UNIT: u32 = 1 << 31;

/// What an instruction asks of the pipeline, worked out once when it is decoded.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    op: Op,
    sources: [u8; 3],
    results: [u8; 2],
    /// The registers written, and [`UNIT`] for a multiplication or division.
    claims: u32,
    /// Cycles until the results can be read.
    latency: u8,
    /// Cycles for which the unit is occupied.
    occupancy: u8,
    /// How many cycles before EX the sources are needed.
    lead: u8,
    /// What waiting for this instruction is called.
    cause: Cause,
}

/// Everything pending, relative to the latest instruction. Two scoreboards with equal hazards
/// give every continuation the same cost, which is what lets a translator count ahead of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hazards {
    registers: [(u8, Cause); RegSet::CAPACITY],
    unit: (u8, Cause),
    unit_claims: u32,
    fetch: (u8, Cause),
}

#[derive(Clone, Copy, Debug, Default)]
struct Wait {
    until: u64,
    cause: Cause,
}

#[derive(Clone, Debug)]
pub struct Scoreboard {
    pub counters: Counters,
    pipeline: PipelineModel,
    is_multicycle: bool,
    instructions: u64,
    /// The time of the latest instruction.
    now: u64,
    registers: [Wait; PLACES],
    unit: Wait,
    unit_claims: u32,
    fetch: Wait,
    /// The number of the instruction, a delay slot, that need not wait for the fetch.
    exempt_from_fetch: u64,
}

impl Scoreboard {
    pub fn new(model: &Model) -> Scoreboard {
        let is_multicycle = model.organisation == Organisation::Multicycle;
        Scoreboard {
            counters: Counters::default(),
            pipeline: model.pipeline,
            is_multicycle,
            instructions: 0,
            now: if is_multicycle { 0 } else { FILL },
            registers: [Wait::default(); PLACES],
            unit: Wait::default(),
            unit_claims: 0,
            fetch: Wait::default(),
            exempt_from_fetch: u64::MAX,
        }
    }

    #[inline]
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The length of the run with ideal memory.
    #[inline]
    pub fn cycles(&self) -> u64 {
        if self.instructions == 0 { 0 } else { self.now }
    }

    /// The cycles of a run in which the pipeline is still filling.
    pub fn fill(&self) -> u64 {
        if self.is_multicycle { 0 } else { FILL }
    }

    pub fn demand(&self, instruction: Instruction) -> Demand {
        let PipelineModel { forwarding, branch_stage, .. } = self.pipeline;
        let op = instruction.op;
        let (latency, cause) = match op.class() {
            Class::Load => (self.pipeline.load_latency, Cause::LoadUse),
            Class::Multiply => (self.pipeline.multiply_latency, Cause::Multiply),
            Class::Divide => (self.pipeline.divide_latency, Cause::Divide),
            _ => (1, Cause::Data),
        };
        // The register file is written in the first half of WB and read in the second half of ID.
        let through_register_file = match cause {
            Cause::LoadUse => latency.max(2) + 1,
            _ => latency + 2,
        };
        let uses_unit = matches!(cause, Cause::Multiply | Cause::Divide);
        let resolves = instruction.transfers_control() && op.form() != Form::Jump;
        Demand {
            op,
            sources: places(instruction.reads(), NO_SOURCE),
            results: places(instruction.writes(), NO_RESULT),
            claims: instruction.writes().bits() | if uses_unit { UNIT } else { 0 },
            latency: if forwarding { latency } else { through_register_file },
            occupancy: latency,
            lead: u8::from(resolves && forwarding && branch_stage == BranchStage::Decode),
            cause,
        }
    }

    /// Starts the next instruction as early as it can go.
    #[inline(always)]
    pub fn issue(&mut self, demand: &Demand) {
        self.counters.mix[demand.op as usize] += 1;
        if self.is_multicycle {
            self.counters.stalls[Cause::Multicycle] += MULTICYCLE_CLOCKS - 1;
            self.skip(1, MULTICYCLE_CLOCKS);
            return;
        }
        let mut start = self.now + 1;
        let [a, b, c] = demand.sources.map(|place| self.register(place).until);
        let ready = (a.max(b).max(c) + u64::from(demand.lead)).max(self.fetch.until);
        if ready > start || demand.claims & self.unit_claims != 0 {
            start = self.stall(demand, start);
        }
        let result = Wait { until: start + u64::from(demand.latency), cause: demand.cause };
        for place in demand.results {
            self.registers[usize::from(place) % PLACES] = result;
        }
        if demand.claims & UNIT != 0 {
            self.unit = Wait { until: start + u64::from(demand.occupancy), cause: demand.cause };
            self.unit_claims = demand.claims;
        }
        self.now = start;
        self.instructions += 1;
    }

    #[inline(always)]
    fn register(&self, place: u8) -> Wait {
        self.registers[usize::from(place) % PLACES]
    }

    /// Finds when the instruction can start, and puts each lost cycle down to its first cause.
    #[inline]
    fn stall(&mut self, demand: &Demand, mut start: u64) -> u64 {
        const DATA_CAUSES: [Cause; 4] =
            [Cause::LoadUse, Cause::Data, Cause::Multiply, Cause::Divide];
        let mut until = [0; Cause::ALL.len()];
        for wait in demand.sources.map(|place| self.register(place)) {
            let latest = &mut until[wait.cause as usize];
            *latest = (wait.until + u64::from(demand.lead)).max(*latest);
        }
        if demand.claims & self.unit_claims != 0 {
            let latest = &mut until[self.unit.cause as usize];
            *latest = self.unit.until.max(*latest);
            self.unit_claims = 0;
        }
        let mut wait_for = |until: u64, cause| {
            self.counters.stalls[cause] += until.saturating_sub(start);
            start = start.max(until);
        };
        if self.instructions != self.exempt_from_fetch {
            wait_for(self.fetch.until, self.fetch.cause);
        }
        for cause in DATA_CAUSES {
            wait_for(until[cause as usize], cause);
        }
        start
    }

    /// Holds back the instructions that follow the latest one until the fetch has turned.
    #[inline(always)]
    pub(crate) fn redirect(&mut self, redirect: Redirect) {
        let lost = match redirect.stage {
            BranchStage::Decode | BranchStage::EarlyExecute => 1,
            BranchStage::Execute => 2,
            BranchStage::Memory => 3,
        };
        if lost == 1 && redirect.after_delay_slot || self.is_multicycle {
            return;
        }
        self.fetch = Wait { until: self.now + 1 + lost, cause: redirect.cause };
        self.exempt_from_fetch =
            if redirect.after_delay_slot { self.instructions } else { u64::MAX };
    }

    pub(crate) fn interrupt(&mut self, redirect: Redirect) {
        if self.is_multicycle {
            // The core takes an interrupt in place of the instruction's last clock.
            self.now -= 1;
            self.counters.stalls[Cause::Multicycle] -= 1;
        }
        self.redirect(redirect);
    }

    /// What is pending now, which must not be between a jump and its delay slot.
    pub fn hazards(&self) -> Hazards {
        // A branch that resolves in ID can be held up even by a result that is ready next cycle.
        let lead = u64::from(self.pipeline.branch_stage == BranchStage::Decode);
        let relative = |wait: Wait, lead: u64| match wait.until + lead > self.now + 1 {
            true => ((wait.until - self.now) as u8, wait.cause),
            false => Default::default(),
        };
        let unit = if self.unit_claims == 0 { Default::default() } else { relative(self.unit, 0) };
        Hazards {
            registers: std::array::from_fn(|place| relative(self.registers[place], lead)),
            unit,
            unit_claims: if unit.0 == 0 { 0 } else { self.unit_claims },
            fetch: relative(self.fetch, 0),
        }
    }

    /// Makes `hazards` all that is pending.
    pub fn set_hazards(&mut self, hazards: &Hazards) {
        let now = self.now;
        let absolute =
            |(cycles, cause): (u8, Cause)| Wait { until: now + u64::from(cycles), cause };
        for (wait, &pending) in self.registers.iter_mut().zip(&hazards.registers) {
            *wait = absolute(pending);
        }
        self.unit = absolute(hazards.unit);
        self.unit_claims = hazards.unit_claims;
        self.fetch = absolute(hazards.fetch);
        self.exempt_from_fetch = u64::MAX;
    }

    /// Moves the clock over instructions whose hazards and counters the caller accounts for.
    #[inline(always)]
    pub fn skip(&mut self, instructions: u64, cycles: u64) {
        self.instructions += instructions;
        self.now += cycles;
    }
}

fn places<const N: usize>(set: RegSet, padding: u8) -> [u8; N] {
    let mut members = set.indices();
    std::array::from_fn(|_| members.next().map_or(padding, |index| index as u8))
}
