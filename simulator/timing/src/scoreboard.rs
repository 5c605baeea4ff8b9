//! The fast model of the pipeline: one step an instruction, where the reference takes one a clock.
//!
//! Instructions enter EX in order, so it is enough to remember the cycle from which each register
//! may be read, the one in which the multiplier falls idle, and the one before which the fetch has
//! nothing to offer. An instruction starts at the latest of those that concern it.
//!
//! Most instructions neither wait nor make another wait. A set of what may be pending lets them
//! pass with one test.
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
/// Stands for the fetch.
const FETCH: u32 = 1 << 30;

/// What an instruction asks of the pipeline, worked out once when it is decoded.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    op: Op,
    sources: [u8; 3],
    results: [u8; 2],
    /// The registers written, and [`UNIT`] for a multiplication or division.
    claims: u32,
    /// Those, the registers read, and [`FETCH`].
    concerns: u32,
    /// Whether the next instruction may have to wait for it.
    is_slow: bool,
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
    /// 1 if branches resolve in ID, where even a result that is ready next cycle can hold them up.
    lead: u64,
    instructions: u64,
    /// The time of the latest instruction.
    now: u64,
    /// At least everything that can still hold an instruction up, unless it is `quiet_from`.
    pending: u32,
    quiet_from: u64,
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
            lead: u64::from(model.pipeline.branch_stage == BranchStage::Decode),
            instructions: 0,
            pending: 0,
            quiet_from: 0,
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
        let latency = self.pipeline.costs.latency(op) as u8;
        let cause = match op.class() {
            Class::Load => Cause::LoadUse,
            Class::Multiply => Cause::Multiply,
            Class::Divide => Cause::Divide,
            _ => Cause::Data,
        };
        // The register file is written in the first half of WB and read in the second half of ID.
        let through_register_file = match cause {
            Cause::LoadUse => latency.max(2) + 1,
            _ => latency + 2,
        };
        let uses_unit = matches!(cause, Cause::Multiply | Cause::Divide);
        let resolves = instruction.transfers_control() && op.form() != Form::Jump;
        let claims = instruction.writes().bits() | if uses_unit { UNIT } else { 0 };
        let is_prompt = forwarding && latency == 1 && self.lead == 0;
        Demand {
            op,
            sources: places(instruction.reads(), NO_SOURCE),
            results: places(instruction.writes(), NO_RESULT),
            claims,
            concerns: claims | instruction.reads().bits() | FETCH,
            is_slow: self.is_multicycle || claims != 0 && !is_prompt,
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
        self.now += 1;
        if demand.concerns & self.pending != 0 {
            if self.now < self.quiet_from {
                self.stall(demand);
            } else {
                self.pending = 0;
            }
        }
        if demand.is_slow {
            self.record(demand);
        }
        self.instructions += 1;
    }

    /// Notes when the results of the instruction that starts now can be had.
    #[inline(always)]
    fn record(&mut self, demand: &Demand) {
        if self.is_multicycle {
            self.counters.stalls[Cause::Multicycle] += MULTICYCLE_CLOCKS - 1;
            self.now += MULTICYCLE_CLOCKS - 1;
            return;
        }
        let result = Wait { until: self.now + u64::from(demand.latency), cause: demand.cause };
        for place in demand.results {
            self.registers[usize::from(place) % PLACES] = result;
        }
        if demand.claims & UNIT != 0 {
            self.unit = Wait { until: self.now + u64::from(demand.occupancy), cause: demand.cause };
            self.unit_claims = demand.claims;
        }
        self.expect(demand.claims, result.until + self.lead);
    }

    #[inline(always)]
    fn expect(&mut self, what: u32, until: u64) {
        self.pending |= what;
        self.quiet_from = self.quiet_from.max(until);
    }

    /// Moves the clock on to when the instruction can start, and puts each lost cycle down to its
    /// first cause.
    #[inline(always)]
    fn stall(&mut self, demand: &Demand) {
        // Whatever concerns the instruction will be over when it starts.
        self.pending &= !demand.concerns;
        if self.fetch.until > self.now {
            match self.instructions == self.exempt_from_fetch {
                true => self.pending |= FETCH,
                false => self.wait_for(self.fetch),
            }
        }
        let unit = if demand.claims & self.unit_claims != 0 { self.unit } else { Wait::default() };
        loop {
            let mut first = (unit.until > self.now).then_some(unit);
            for place in demand.sources {
                let Wait { until, cause } = self.registers[usize::from(place) % PLACES];
                let until = until + u64::from(demand.lead);
                if until > self.now && first.is_none_or(|first| cause < first.cause) {
                    first = Some(Wait { until, cause });
                }
            }
            let Some(wait) = first else { break };
            self.wait_for(wait);
        }
        // A prompt result is not recorded, but it replaces any that is still on its way.
        for place in demand.results {
            self.registers[usize::from(place) % PLACES].until = 0;
        }
    }

    #[inline(always)]
    fn wait_for(&mut self, wait: Wait) {
        self.counters.stalls[wait.cause] += wait.until - self.now;
        self.now = wait.until;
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
        self.expect(FETCH, self.fetch.until);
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
        let relative = |wait: Wait, lead: u64| match wait.until + lead > self.now + 1 {
            true => ((wait.until - self.now) as u8, wait.cause),
            false => Default::default(),
        };
        let unit = relative(self.unit, 0);
        Hazards {
            registers: std::array::from_fn(|place| relative(self.registers[place], self.lead)),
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
        let waits = hazards.registers.iter().chain([&hazards.unit, &hazards.fetch]);
        let longest = waits.map(|&(cycles, _)| cycles).max().unwrap_or(0);
        self.expect(u32::MAX, now + u64::from(longest) + self.lead);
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
