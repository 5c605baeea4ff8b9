//! The fast model of the pipeline: one step an instruction, where [`crate::reference`] takes one a
//! clock. Read that first, for the hazards themselves; the two are tested against each other.
//!
//! Instructions enter EX in order, one a cycle at best. So no stage need be modelled. It is enough
//! to keep three kinds of time: from when each register can be read, when the multiplier falls
//! idle, and when the fetch has something to offer after a jump. An instruction *issues*, which is
//! to say enters EX, at the latest of those that concern it, and then notes the times of its own.
//!
//! ```
//! # use cpu0_isa::{Instruction, Op, Reg};
//! # use cpu0_timing::{Cause, Model, Scoreboard};
//! let mut board = Scoreboard::new(&Model::default());
//! let mut issue = |op, ra, rb| {
//!     board.issue(&board.demand(Instruction { ra, rb, ..Instruction::new(op) }));
//!     board.cycles()
//! };
//! assert_eq!(issue(Op::Mul, Reg::V0, Reg::A0), 5); //  Five stages. $2 is ready at 5 + 17.
//! assert_eq!(issue(Op::Ld, Reg::V1, Reg::A0), 6); //   It needs no $2. $3 is ready at 6 + 2.
//! assert_eq!(issue(Op::Addu, Reg::T0, Reg::V1), 8); // It waits a cycle for $3.
//! assert_eq!(issue(Op::Addu, Reg::T1, Reg::V0), 22); // It waits 13 for $2.
//! assert_eq!([Cause::LoadUse, Cause::Multiply].map(|why| board.counters.stalls[why]), [1, 13]);
//! ```
//!
//! As in that example, every time is stated two cycles late: an instruction's time is that of its
//! WB, not of its EX. Differences stay the same, and the latest time is the length of the run.
//!
//! [`Scoreboard::issue`] is the algorithm. Two shortcuts let most instructions through it with two
//! tests, and change no result: `Busy::may_hold_up` and `Demand::may_hold_up_others`.

mod hazards;

use cpu0_isa::{Class, Form, Instruction, Op, RegSet};

use crate::{BranchStage, Cause, Counters, Model, Organisation, PipelineModel, Redirect};
pub use hazards::Hazards;

/// The cycles before the first instruction reaches the last of five stages.
const FILL: u64 = 4;
const MULTICYCLE_CLOCKS: u64 = 5;

/// A *place* is the index of a member of a [`RegSet`]. Their number is rounded up to a power of two,
/// so that a mask replaces a bounds check.
const PLACES: usize = 32;
/// A place that is never written (`$zero`), which pads an instruction's sources.
const NO_SOURCE: u8 = 0;
/// A place that is never read, which pads its results.
const NO_RESULT: u8 = PLACES as u8 - 1;

/// What can be waited for, as bits of a word: those of a [`RegSet`], and these two.
type Resources = u32;
const MULTIPLIER: Resources = 1 << 31;
const FETCH: Resources = 1 << 30;

/// What an instruction asks of the pipeline, worked out once when it is decoded.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    op: Op,
    sources: [u8; 4],
    results: [u8; 2],
    /// The registers that it writes, and the multiplier if it multiplies or divides.
    claims: Resources,
    /// All that it could have to wait for: those, the registers that it reads, and the fetch.
    concerns: Resources,
    /// False if its results can be read in the very next cycle, as most can. Then nobody can have
    /// to wait for them, and their times need not be noted.
    may_hold_up_others: bool,
    /// Cycles from its issue until a reader of its results may issue.
    latency: u8,
    /// Cycles for which it keeps the multiplier, if it claims that.
    occupancy: u8,
    /// How many cycles before EX it needs its sources: 1 for a branch resolved in ID, else 0.
    lead: u8,
    /// What waiting for this instruction is called.
    cause: Cause,
}

/// The time from which something can be had, and what a cycle spent waiting for it is called.
#[derive(Clone, Copy, Debug, Default)]
struct Wait {
    until: u64,
    cause: Cause,
}

/// Despite its name, this is not the CDC 6600's scoreboard: nothing issues out of order.
#[derive(Clone, Debug, Default)]
pub struct Scoreboard {
    pub counters: Counters,
    pipeline: PipelineModel,
    /// Without a pipeline there are no hazards: each instruction just takes its five clocks, or one.
    organisation: Organisation,
    /// The greatest [`Demand::lead`] on this machine.
    branch_lead: u64,
    instructions: u64,
    /// The time of the latest instruction.
    now: u64,
    registers: [Wait; PLACES],
    multiplier: Wait,
    /// The claims of the latest instruction to have had the multiplier.
    multiplier_claims: Resources,
    fetch: Wait,
    /// The number, counted from 0, of the delay slot of the jump that `fetch` waits for.
    delay_slot: Option<u64>,
    busy: Busy,
}

impl Scoreboard {
    pub fn new(model: &Model) -> Scoreboard {
        let branch_lead = u64::from(model.pipeline.branch_stage == BranchStage::Decode);
        let Model { pipeline, organisation, .. } = *model;
        let board = Scoreboard { pipeline, organisation, branch_lead, ..Scoreboard::default() };
        Scoreboard { now: board.fill(), ..board }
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
        if self.organisation == Organisation::Pipeline { FILL } else { 0 }
    }

    /// Works out what `instruction` asks of this pipeline, for [`Scoreboard::issue`].
    pub fn demand(&self, instruction: Instruction) -> Demand {
        let (PipelineModel { forwarding, costs, .. }, op) = (self.pipeline, instruction.op);
        let forwarded = costs.latency(op) as u8;
        // Without forwarding a result must pass MEM, and reach WB while its reader is in ID. That
        // is two cycles more; but a load's latency already takes in its MEM.
        let through_register_file =
            if op.class() == Class::Load { forwarded.max(2) + 1 } else { forwarded + 2 };
        let latency = if forwarding { forwarded } else { through_register_file };
        let uses_multiplier = matches!(op.class(), Class::Multiply | Class::Divide);
        let claims = instruction.writes().bits() | if uses_multiplier { MULTIPLIER } else { 0 };
        // The register file is read in ID anyway, so only forwarded operands can come too late.
        let tests_operands = instruction.transfers_control() && op.form() != Form::Jump;
        let is_ready_at_once = latency == 1 && self.branch_lead == 0;
        let is_awaited = self.pipeline.interlocks || uses_multiplier;
        Demand {
            op,
            sources: places(instruction.reads(), NO_SOURCE),
            results: places(instruction.writes(), NO_RESULT),
            claims,
            concerns: claims | instruction.reads().bits() | FETCH,
            may_hold_up_others: match self.organisation {
                Organisation::Pipeline => claims != 0 && !is_ready_at_once && is_awaited,
                Organisation::Multicycle => true,
                Organisation::SingleCycle => false,
            },
            latency,
            occupancy: forwarded,
            lead: if tests_operands && forwarding { self.branch_lead as u8 } else { 0 },
            cause: Cause::waiting_for(op.class()),
        }
    }

    /// Were the instruction to issue next: when it would read its sources, and from when its results
    /// could be read. A pipeline without interlocks must compare the two, since it does not wait.
    pub fn read_and_ready_times(&self, demand: &Demand) -> (u64, u64) {
        let mut trial = self.clone();
        trial.issue(demand);
        (trial.now - u64::from(demand.lead), trial.now + u64::from(demand.latency))
    }

    /// Starts the next instruction as early as it can go.
    #[inline(always)]
    pub fn issue(&mut self, demand: &Demand) {
        self.counters.mix[demand.op as usize] += 1;
        // At best it follows the one before by a cycle. Each wait below moves `now` further on.
        self.now += 1;
        if self.busy.may_hold_up(demand.concerns, self.now) {
            self.wait_for_fetch();
            self.wait_for_operands_and_multiplier(demand);
            self.supersede_earlier_results(demand);
        }
        if demand.may_hold_up_others {
            self.note_results(demand);
        }
        self.instructions += 1;
    }

    /// The control hazard. A delay slot was fetched straight after its jump, so it passes, and
    /// leaves the wait to the instruction that follows it.
    #[inline(always)]
    fn wait_for_fetch(&mut self) {
        if self.fetch.until > self.now {
            match self.delay_slot == Some(self.instructions) {
                true => self.busy.add(FETCH, self.fetch.until),
                false => self.wait_for(self.fetch),
            }
        }
    }

    /// The data and structural hazards. To wait for the latest of them would give the right time.
    /// They are taken in the order of their causes, so that each lost cycle is put down to its first.
    #[inline(always)]
    fn wait_for_operands_and_multiplier(&mut self, demand: &Demand) {
        // One test finds both a second user of the multiplier and a write that would overtake it.
        let collides = demand.claims & self.multiplier_claims != 0;
        let multiplier = if collides { self.multiplier } else { Wait::default() };
        loop {
            let mut first = (multiplier.until > self.now).then_some(multiplier);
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
    }

    /// Stalls: the clock moves on, and the cycles are counted as lost.
    #[inline(always)]
    fn wait_for(&mut self, wait: Wait) {
        self.counters.stalls[wait.cause] += wait.until - self.now;
        self.now = wait.until;
    }

    /// A reader wants the latest write. If this one is ready at once it will not be noted, so a
    /// load of the same register that is still on its way must be struck out here.
    #[inline(always)]
    fn supersede_earlier_results(&mut self, demand: &Demand) {
        for place in demand.results {
            self.registers[usize::from(place) % PLACES].until = 0;
        }
    }

    /// Notes when the results of the instruction that issues now, and the multiplier, can be had.
    #[inline(always)]
    fn note_results(&mut self, demand: &Demand) {
        if self.organisation == Organisation::Multicycle {
            let until = self.now + MULTICYCLE_CLOCKS - 1;
            return self.wait_for(Wait { until, cause: Cause::Multicycle });
        }
        let after = |cycles: u8| Wait { until: self.now + u64::from(cycles), cause: demand.cause };
        let result = after(demand.latency);
        if demand.claims & MULTIPLIER != 0 {
            (self.multiplier, self.multiplier_claims) = (after(demand.occupancy), demand.claims);
        }
        for place in demand.results {
            self.registers[usize::from(place) % PLACES] = result;
        }
        self.busy.add(demand.claims, result.until + self.branch_lead);
    }

    /// The latest instruction is a jump that the fetch did not foresee. What it leads to issues
    /// late, by one cycle for each stage after IF that the jump had to pass to say where that is.
    #[inline(always)]
    pub(crate) fn redirect(&mut self, redirect: Redirect) {
        let lost = match redirect.stage {
            BranchStage::Decode | BranchStage::EarlyExecute => 1,
            BranchStage::Execute => 2,
            BranchStage::Memory => 3,
        };
        // A delay slot fills one of those cycles. If that was the only one, nobody waits.
        if lost == 1 && redirect.after_delay_slot || self.organisation != Organisation::Pipeline {
            return;
        }
        self.fetch = Wait { until: self.now + 1 + lost, cause: redirect.cause };
        self.busy.add(FETCH, self.fetch.until);
        self.delay_slot = redirect.after_delay_slot.then_some(self.instructions);
    }

    pub(crate) fn interrupt(&mut self, redirect: Redirect) {
        if self.organisation == Organisation::Multicycle {
            // The core takes an interrupt in place of the instruction's last clock.
            self.now -= 1;
            self.counters.stalls[Cause::Multicycle] -= 1;
        }
        self.redirect(redirect);
    }
}

/// A summary of all the waits, which spares most instructions from looking at any. It may name
/// what is no longer busy, but never leaves out what is.
#[derive(Clone, Debug, Default)]
struct Busy {
    resources: Resources,
    /// When the last of them ends.
    until: u64,
}

impl Busy {
    #[inline(always)]
    fn add(&mut self, resources: Resources, until: u64) {
        self.resources |= resources;
        self.until = self.until.max(until);
    }

    /// Whether an instruction that could issue `now` must look at the waits for its `concerns`.
    /// It then waits those out or supersedes them, so they are struck from the summary.
    #[inline(always)]
    fn may_hold_up(&mut self, concerns: Resources, now: u64) -> bool {
        if self.resources & concerns == 0 {
            return false;
        }
        let is_busy = now < self.until;
        self.resources = if is_busy { self.resources & !concerns } else { 0 };
        is_busy
    }
}

/// The members of `set`, padded to a fixed number so that no loop over them has to count.
fn places<const N: usize>(set: RegSet, padding: u8) -> [u8; N] {
    let mut members = set.indices();
    let places = std::array::from_fn(|_| members.next().map_or(padding, |index| index as u8));
    assert!(members.next().is_none(), "an instruction has more registers than a `Demand` holds");
    places
}
