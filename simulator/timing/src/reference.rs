//! The five stages, clock by clock, as the lecture draws them (Hennessy and Patterson, appendix C).
//! This is written for clarity; the scoreboard gets the same cycles faster, by other means.
//!
//! An instruction moves through fetch (IF), decode (ID), execute (EX), memory (MEM) and write-back
//! (WB), one stage a clock, unless a *hazard* holds it back:
//!
//! | Hazard | It waits in | Until | Asked by |
//! |---|---|---|---|
//! | Data: read after write | ID | The result that it reads can reach it | `has_data_hazard` |
//! | Data: write after write | ID | A slower write to its register is done | `has_output_hazard` |
//! | Structural | ID | The multiplier, which also divides, is free | `has_structural_hazard` |
//! | Control | Unfetched | A jump has got far enough to say where to fetch | `has_control_hazard` |
//!
//! While it waits, so do those behind it, and a *bubble* enters EX in its place. Here the `addu`
//! needs what the `ld` has only after MEM. It loses one cycle, and then gets the value forwarded
//! from the latch between MEM and WB:
//!
//! ```
//! # use cpu0_isa::{Instruction, Op, Reg};
//! # use cpu0_timing::reference::{Pipeline, Work};
//! # use cpu0_timing::{PipelineModel, diagram};
//! let load = Instruction { ra: Reg::V0, rb: Reg::A0, ..Instruction::new(Op::Ld) };
//! let add = Instruction { ra: Reg::V1, rb: Reg::V0, ..Instruction::new(Op::Addu) };
//! let mut pipeline = Pipeline::new(PipelineModel::default());
//! pipeline.feed(Work::plain(load));
//! pipeline.feed(Work::plain(add));
//! pipeline.drain();
//! let rows: Vec<_> = std::iter::from_fn(|| pipeline.take_finished()).collect();
//! assert_eq!(diagram::page(&rows, &|row| row.work.instruction.to_string(), &|_| String::new()), "\
//! cycle 1             1   2   3   4   5   6   7
//! ld $2, 0($4)        IF  ID  EX  MEM WB
//! addu $3, $2, $zero      IF  ID  --  EX  MEM WB   load-use stall 1 for $2; $2 from MEM/WB
//! ");
//! ```
//!
//! A `jmp` has no delay slot, and its target is known only once it has been decoded. The fetch of
//! that cycle is lost, and what it brought is flushed:
//!
//! ```
//! # use cpu0_isa::{Instruction, Op};
//! # use cpu0_timing::reference::{Pipeline, Work};
//! # use cpu0_timing::{BranchStage, Cause, Redirect, diagram};
//! let (stage, cause) = (BranchStage::Decode, Cause::Jump);
//! let turn = Redirect { stage, after_delay_slot: false, cause, guess: None };
//! let mut pipeline = Pipeline::default();
//! pipeline.feed(Work { redirect: Some(turn), ..Work::plain(Instruction::new(Op::Jmp)) });
//! pipeline.feed(Work::plain(Instruction::NOP));
//! pipeline.drain();
//! let rows: Vec<_> = std::iter::from_fn(|| pipeline.take_finished()).collect();
//! assert_eq!(diagram::page(&rows, &|row| row.work.instruction.mnemonic().into(), &|_| "next".into()), "\
//! cycle 1  1   2   3   4   5   6   7
//! jmp      IF  ID  EX  MEM WB
//! next         IF  xx                   flushed
//! nop              IF  ID  EX  MEM WB   jump stall 1
//! ");
//! ```
//!
//! There is no hazard of write after read: instructions read their registers in order, and before
//! any later one can write.
//!
//! Two things differ from the blackboard. The pipeline computes nothing: it is fed the instructions
//! that really ran, so on a wrong path it fetches nothing, and `flush` adds those rows afterwards. And
//! a multiplication or division leaves EX after a clock like any other, while its unit works on in
//! the background; only what needs the unit or the result waits for it.

use std::collections::VecDeque;

use cpu0_isa::{Class, Form, Instruction, Op, RegSet};

use crate::flush::wrong_path;
use crate::{BranchStage, Cause, Flushed, Penalty, PipelineModel, Redirect, Stalls};

pub const STAGE_NAMES: [&str; 5] = ["IF", "ID", "EX", "MEM", "WB"];
const FETCH: usize = 0;
pub(crate) const DECODE: usize = 1;
pub(crate) const EXECUTE: usize = 2;
const MEMORY: usize = 3;
const WRITE_BACK: usize = 4;

/// An instruction that ran, with what the caches and the predictor made of it.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub address: u32,
    pub instruction: Instruction,
    pub fetch_penalty: Penalty,
    pub data_penalty: Penalty,
    /// Of a jump that the fetch did not foresee: the stage that tells it where to go.
    pub redirect: Option<Redirect>,
}

impl Work {
    /// An instruction that misses no cache and turns no fetch.
    pub fn plain(instruction: Instruction) -> Work {
        let (address, fetch_penalty, data_penalty, redirect) = Default::default();
        Work { address, instruction, fetch_penalty, data_penalty, redirect }
    }
}

/// An operand that bypassed the register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forward {
    /// A member of a [`RegSet`].
    pub register: usize,
    /// The latch or unit that supplied it.
    pub from: &'static str,
}

/// How one instruction went through the pipeline: a row of the diagram.
#[derive(Clone, Debug)]
pub struct Passage {
    pub work: Work,
    /// The cycle, counted from 1, in which it entered each stage.
    pub entered: [u64; 5],
    /// The cycles by which it lengthened the run, beyond its own one.
    pub stalls: Stalls,
    /// The registers that it waited for.
    pub awaited: RegSet,
    pub forwards: Vec<Forward>,
    /// The registers that it read too soon, for want of interlocks.
    pub stale: RegSet,
    /// What was fetched behind it in vain.
    pub flushed: Vec<Flushed>,
}

impl Passage {
    /// The cycle of its write-back.
    pub fn finished(&self) -> u64 {
        self.entered[WRITE_BACK]
    }
}

/// An instruction that has entered EX, for as long as its result may matter.
struct Producer {
    op: Op,
    writes: RegSet,
    /// Those of `writes` that no later instruction has written since. A reader wants the latest.
    supplies: RegSet,
    /// Cycles since it entered EX: 1 in MEM, 2 in WB, and counting on after that.
    age: u32,
}

/// The five stages. [`Pipeline::feed`] it a run's instructions in order; `tick` is one clock.
#[derive(Default)]
pub struct Pipeline {
    model: PipelineModel,
    cycle: u64,
    /// The instruction that has been fed, until it is fetched.
    unfetched: Option<Work>,
    /// What each stage holds. `None` is a bubble.
    stages: [Option<Passage>; 5],
    producers: Vec<Producer>,
    /// Why the fetch last had to wait, which is what an empty ID is blamed on.
    fetch_cause: Option<Cause>,
    /// Bubbles that entered EX since the latest instruction did. The next one is charged for them.
    bubbles: Stalls,
    finished: VecDeque<Passage>,
    /// The jump that was collected last, if its delay slot is still to be.
    before_slot: Option<Passage>,
}

impl Pipeline {
    pub fn new(model: PipelineModel) -> Pipeline {
        Pipeline { model, ..Pipeline::default() }
    }

    /// How many instructions [`Pipeline::resume`] should be given: more than any latency.
    pub const LEAD_IN: usize = 256;

    /// Joins a run that has taken `cycles` so far, by going over its `latest` instructions again.
    pub fn resume(model: PipelineModel, latest: &[Work], cycles: u64) -> Pipeline {
        let replay = |cycle| {
            let mut pipeline = Pipeline { cycle, ..Pipeline::new(model) };
            latest.iter().for_each(|&work| pipeline.feed(work));
            pipeline
        };
        // A trial tells how long they take, and so in which cycle they must have started.
        let mut trial = replay(0);
        trial.drain();
        replay(cycles.saturating_sub(trial.cycle))
    }

    /// Runs the clock until `work` has been fetched.
    pub fn feed(&mut self, work: Work) {
        self.unfetched = Some(work);
        while self.unfetched.is_some() {
            self.tick();
        }
    }

    /// Runs the clock until the last instruction has been written back.
    pub fn drain(&mut self) {
        while self.stages[..WRITE_BACK].iter().any(Option::is_some) {
            self.tick();
        }
        self.finished.extend(self.stages[WRITE_BACK].take());
    }

    /// The oldest instruction that has left the pipeline and has not been collected.
    pub fn take_finished(&mut self) -> Option<Passage> {
        let (mut passage, before_slot) = (self.finished.pop_front()?, self.before_slot.take());
        match passage.work.redirect {
            Some(turn) if turn.after_delay_slot => self.before_slot = Some(passage.clone()),
            Some(_) => passage.flushed = wrong_path(&passage, &passage),
            None => {
                passage.flushed = before_slot.map_or(Vec::new(), |jump| wrong_path(&jump, &passage))
            }
        }
        Some(passage)
    }

    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// One clock. The stages move from the last to the first, so each finds the next one empty.
    fn tick(&mut self) {
        self.cycle += 1;
        for producer in &mut self.producers {
            producer.age += 1;
        }
        // Past EX nothing stalls.
        self.finished.extend(self.stages[WRITE_BACK].take());
        self.advance(MEMORY);
        self.advance(EXECUTE);
        self.issue_or_stall();
        // An instruction that has stalled in ID holds up the one behind it, and that the fetch.
        if self.stages[DECODE].is_none() {
            self.advance(FETCH);
        }
        if self.stages[FETCH].is_none() && !self.has_control_hazard() {
            self.fetch();
        }
        self.freeze_for_misses();
    }

    fn advance(&mut self, from: usize) {
        if let Some(mut passage) = self.stages[from].take() {
            passage.entered[from + 1] = self.cycle;
            self.stages[from + 1] = Some(passage);
        }
    }

    fn fetch(&mut self) {
        self.stages[FETCH] = self.unfetched.take().map(|work| Passage {
            work,
            // Each later stage overwrites its own as the instruction gets there.
            entered: [self.cycle; 5],
            stalls: Stalls::default(),
            awaited: RegSet::EMPTY,
            forwards: Vec::new(),
            stale: RegSet::EMPTY,
            flushed: Vec::new(),
        });
    }

    /// The hazard detection unit. It moves the instruction in ID to EX, or sends a bubble instead.
    fn issue_or_stall(&mut self) {
        let Some(mut passage) = self.stages[DECODE].take() else {
            // There is no cause while the pipeline first fills.
            if let Some(cause) = self.fetch_cause {
                self.bubbles[cause] += 1;
            }
            return;
        };
        let instruction = passage.work.instruction;
        let in_the_way = self.producers.iter().filter(|producer| {
            let is_detected = self.model.interlocks || uses_multiplier(producer.op);
            is_detected && self.has_data_hazard(producer, instruction)
                || self.has_output_hazard(producer, instruction)
                || self.has_structural_hazard(producer, instruction)
        });
        let causes = in_the_way.map(|producer| {
            passage.awaited |= producer.supplies & instruction.reads();
            Cause::waiting_for(producer.op.class())
        });
        // A cycle lost for several causes is counted once, under the first in their order.
        match causes.min() {
            Some(cause) => {
                self.bubbles[cause] += 1;
                self.stages[DECODE] = Some(passage);
            }
            None => self.issue(passage),
        }
    }

    /// Moves an instruction into EX, which makes it a producer that later ones may have to wait for.
    fn issue(&mut self, mut passage: Passage) {
        let instruction = passage.work.instruction;
        passage.entered[EXECUTE] = self.cycle;
        passage.stalls.add_times(&std::mem::take(&mut self.bubbles), 1);
        passage.forwards = self.forwards(instruction);
        for producer in self.producers.iter().filter(|it| self.has_data_hazard(it, instruction)) {
            passage.stale |= producer.supplies & instruction.reads();
        }
        // The gap that a jump leaves behind it reaches EX later, and is blamed on this.
        self.fetch_cause = passage.work.redirect.map(|turn| turn.cause).or(self.fetch_cause);
        self.stages[EXECUTE] = Some(passage);

        // A result that has reached the register file holds nobody up any more.
        let model = &self.model;
        self.producers.retain(|producer| producer.age < age_in_register_file(model, producer.op));
        let writes = instruction.writes();
        for producer in &mut self.producers {
            producer.supplies = producer.supplies.without(writes);
        }
        self.producers.push(Producer { op: instruction.op, writes, supplies: writes, age: 0 });
    }

    /// Whether `reader` needs a result that could not reach it, were it to enter EX now.
    fn has_data_hazard(&self, producer: &Producer, reader: Instruction) -> bool {
        // An `addu` has latency 1: at age 1 it is in MEM, and the latch before that has its result.
        // A `ld` has latency 2, so a reader straight behind it finds it too young by a cycle.
        let readable_at = match self.model.forwarding {
            true => self.model.costs.latency(producer.op) + self.cycles_read_early(reader),
            false => age_in_register_file(&self.model, producer.op),
        };
        producer.supplies.intersects(reader.reads()) && producer.age < readable_at
    }

    /// Whether `writer` would overtake a slow write to the same register, and be undone by it.
    fn has_output_hazard(&self, producer: &Producer, writer: Instruction) -> bool {
        self.occupies_multiplier(producer) && producer.writes.intersects(writer.writes())
    }

    /// Whether `instruction` needs the multiplier, which is not pipelined, while that is in use.
    fn has_structural_hazard(&self, producer: &Producer, instruction: Instruction) -> bool {
        self.occupies_multiplier(producer) && uses_multiplier(instruction.op)
    }

    fn occupies_multiplier(&self, producer: &Producer) -> bool {
        uses_multiplier(producer.op) && producer.age < self.model.costs.latency(producer.op)
    }

    /// Whether a jump in flight has yet to tell the fetch what comes next.
    fn has_control_hazard(&self) -> bool {
        // The instruction in the earliest stage is the one that was fetched last.
        let youngest = self.stages.iter().position(Option::is_some);
        self.stages.iter().enumerate().any(|(stage, held)| {
            let Some(redirect) = held.as_ref().and_then(|passage| passage.work.redirect) else {
                return false;
            };
            // A delay slot runs wherever its jump leads, so it can be fetched at once.
            let is_slot_next = redirect.after_delay_slot && youngest == Some(stage);
            stage < stage_that_turns_fetch(redirect.stage) && !is_slot_next
        })
    }

    /// The forwarding unit: which operands of `reader` are too new for the register file, and
    /// where they come from. This only labels the diagram.
    fn forwards(&self, reader: Instruction) -> Vec<Forward> {
        let mut forwards = Vec::new();
        for producer in &self.producers {
            let is_in_file = producer.age >= age_in_register_file(&self.model, producer.op);
            if is_in_file || self.has_data_hazard(producer, reader) {
                continue;
            }
            let age_when_read = producer.age - self.cycles_read_early(reader);
            let from = match producer.op.class() {
                Class::Multiply => "the multiplier",
                Class::Divide => "the divider",
                _ if age_when_read == 1 => "EX/MEM",
                _ => "MEM/WB",
            };
            let registers = (producer.supplies & reader.reads()).indices();
            forwards.extend(registers.map(|register| Forward { register, from }));
        }
        forwards
    }

    /// A branch that is resolved in ID needs its operands there, a cycle before it enters EX.
    fn cycles_read_early(&self, reader: Instruction) -> u32 {
        let tests_operands = reader.transfers_control() && reader.op.form() != Form::Jump;
        u32::from(tests_operands && self.model.branch_stage == BranchStage::Decode)
    }

    /// A cache that misses stops every stage, and the multiplier, until it has the line. So the
    /// clock jumps ahead, and no producer ages.
    fn freeze_for_misses(&mut self) {
        let now = self.cycle;
        for (stage, cause) in [(FETCH, Cause::InstructionCache), (MEMORY, Cause::DataCache)] {
            let has_just_arrived = |passage: &&mut Passage| passage.entered[stage] == now;
            let Some(passage) = self.stages[stage].as_mut().filter(has_just_arrived) else {
                continue;
            };
            let Work { fetch_penalty, data_penalty, .. } = passage.work;
            let penalty = if stage == FETCH { fetch_penalty } else { data_penalty };
            passage.stalls[cause] += u64::from(penalty.first_level);
            passage.stalls[Cause::SecondLevelCache] += u64::from(penalty.second_level);
            self.cycle += u64::from(penalty.first_level + penalty.second_level);
        }
    }
}

/// What a stage finds out steers the fetch of the next clock, when the jump has moved on. The
/// exception is the start of EX, which is in time for the same clock.
pub(crate) fn stage_that_turns_fetch(resolved: BranchStage) -> usize {
    match resolved {
        BranchStage::Decode | BranchStage::EarlyExecute => EXECUTE,
        BranchStage::Execute => MEMORY,
        BranchStage::Memory => WRITE_BACK,
    }
}

fn uses_multiplier(op: Op) -> bool {
    matches!(op.class(), Class::Multiply | Class::Divide)
}

/// How many cycles after `producer` a reader may enter EX without forwarding: 3 for `addu` or `ld`.
fn age_in_register_file(model: &PipelineModel, producer: Op) -> u32 {
    let latency = model.costs.latency(producer);
    // A load's latency takes in its MEM stage. Any other result still has that to pass.
    let age_in_write_back =
        if producer.class() == Class::Load { latency.max(2) } else { latency + 1 };
    // The file is written in the first half of a clock and read in the second, so the reader can
    // be in ID while the producer is in WB. It enters EX a clock later.
    age_in_write_back + 1
}
