//! The five stages, clock by clock, written for clarity and sharing no logic with the scoreboard.
//!
//! It is fed the instructions that really ran, so a wrong path shows only as the cycles in which
//! nothing useful is fetched. For each instruction it gives a [`Passage`], a row of the diagram.

use std::collections::VecDeque;

use cpu0_isa::{Class, Form, Instruction, RegSet};

use crate::{BranchStage, Cause, Penalty, PipelineModel, Redirect, Stalls};

pub const STAGE_NAMES: [&str; 5] = ["IF", "ID", "EX", "MEM", "WB"];
const FETCH: usize = 0;
const DECODE: usize = 1;
const EXECUTE: usize = 2;
const MEMORY: usize = 3;
const WRITE_BACK: usize = 4;

/// An instruction that ran, with what the caches and the predictor made of it.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub address: u32,
    pub instruction: Instruction,
    pub fetch_penalty: Penalty,
    pub data_penalty: Penalty,
    pub redirect: Option<Redirect>,
}

/// An operand that bypassed the register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forward {
    /// A member of a [`RegSet`].
    pub register: usize,
    /// The latch or unit that supplied it.
    pub from: &'static str,
}

/// How one instruction went through the pipeline.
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
}

impl Passage {
    /// The cycle of its write-back.
    pub fn finished(&self) -> u64 {
        self.entered[WRITE_BACK]
    }
}

/// An instruction that has entered EX, for as long as its result may matter.
struct Producer {
    class: Class,
    registers: RegSet,
    /// Registers that a later instruction has written since.
    superseded: RegSet,
    /// Cycles since it entered EX.
    age: u32,
}

pub struct Pipeline {
    model: PipelineModel,
    cycle: u64,
    waiting: VecDeque<Work>,
    stages: [Option<Passage>; 5],
    producers: Vec<Producer>,
    /// Why the fetch last had to wait.
    fetch_cause: Option<Cause>,
    /// Bubbles that entered EX since the latest instruction did.
    bubbles: Stalls,
    finished: VecDeque<Passage>,
}

impl Pipeline {
    pub fn new(model: PipelineModel) -> Pipeline {
        Pipeline {
            model,
            cycle: 0,
            waiting: VecDeque::new(),
            stages: Default::default(),
            producers: Vec::new(),
            fetch_cause: None,
            bubbles: Stalls::default(),
            finished: VecDeque::new(),
        }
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
        let mut trial = replay(0);
        trial.drain();
        replay(cycles.saturating_sub(trial.cycle))
    }

    /// Runs the clock until `work` has been fetched.
    pub fn feed(&mut self, work: Work) {
        self.waiting.push_back(work);
        while !self.waiting.is_empty() {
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
        self.finished.pop_front()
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
        self.finished.extend(self.stages[WRITE_BACK].take());
        self.advance(MEMORY);
        self.advance(EXECUTE);
        self.issue();
        if self.stages[DECODE].is_none() {
            self.advance(FETCH);
        }
        if self.stages[FETCH].is_none() && self.knows_what_to_fetch() {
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
        self.stages[FETCH] = self.waiting.pop_front().map(|work| Passage {
            work,
            entered: [self.cycle; 5],
            stalls: Stalls::default(),
            awaited: RegSet::EMPTY,
            forwards: Vec::new(),
        });
    }

    /// Whether every jump in flight has got far enough to tell the fetch what comes next.
    fn knows_what_to_fetch(&self) -> bool {
        let in_flight = self.stages.iter().enumerate();
        let in_flight = in_flight.filter_map(|(stage, held)| Some((stage, held.as_ref()?)));
        in_flight.enumerate().all(|(younger_ones, (stage, passage))| {
            let Some(redirect) = passage.work.redirect else { return true };
            let known_from = match redirect.stage {
                BranchStage::Decode | BranchStage::EarlyExecute => EXECUTE,
                BranchStage::Execute => MEMORY,
                BranchStage::Memory => WRITE_BACK,
            };
            stage >= known_from || redirect.after_delay_slot && younger_ones == 0
        })
    }

    /// Moves the instruction in ID to EX, or sends a bubble in its place.
    fn issue(&mut self) {
        let Some(mut passage) = self.stages[DECODE].take() else {
            if let Some(cause) = self.fetch_cause {
                self.bubbles[cause] += 1;
            }
            return;
        };
        let instruction = passage.work.instruction;
        let blocking: Vec<_> =
            self.producers.iter().filter(|p| self.blocks(p, instruction)).collect();
        if let Some(cause) = blocking.iter().map(|producer| producer.cause()).min() {
            for producer in blocking {
                passage.awaited |= producer.supplies(instruction.reads());
            }
            self.bubbles[cause] += 1;
            self.stages[DECODE] = Some(passage);
            return;
        }
        passage.entered[EXECUTE] = self.cycle;
        passage.stalls.add_times(&std::mem::take(&mut self.bubbles), 1);
        passage.forwards = self.forwards(instruction);
        self.fetch_cause = passage.work.redirect.map(|turn| turn.cause).or(self.fetch_cause);
        self.stages[EXECUTE] = Some(passage);
        self.start_producing(instruction);
    }

    fn blocks(&self, producer: &Producer, instruction: Instruction) -> bool {
        let uses_unit = |class| matches!(class, Class::Multiply | Class::Divide);
        let unit_is_busy = uses_unit(producer.class) && producer.age < self.latency(producer.class);
        let conflicts = uses_unit(instruction.op.class())
            || producer.registers.intersects(instruction.writes());
        let readable_at = match self.model.forwarding {
            true => self.latency(producer.class) + u32::from(self.reads_in_decode(instruction)),
            false => self.age_in_register_file(producer.class),
        };
        unit_is_busy && conflicts
            || !producer.supplies(instruction.reads()).is_empty() && producer.age < readable_at
    }

    fn forwards(&self, instruction: Instruction) -> Vec<Forward> {
        let mut forwards = Vec::new();
        for producer in &self.producers {
            if producer.age >= self.age_in_register_file(producer.class) {
                continue;
            }
            let age_when_read = producer.age - u32::from(self.reads_in_decode(instruction));
            let from = match producer.class {
                Class::Multiply => "the multiplier",
                Class::Divide => "the divider",
                _ if age_when_read == 1 => "EX/MEM",
                _ => "MEM/WB",
            };
            let registers = producer.supplies(instruction.reads()).indices();
            forwards.extend(registers.map(|register| Forward { register, from }));
        }
        forwards
    }

    fn start_producing(&mut self, instruction: Instruction) {
        let mut producers = std::mem::take(&mut self.producers);
        producers.retain(|producer| producer.age < self.age_in_register_file(producer.class));
        for producer in &mut producers {
            producer.superseded |= instruction.writes();
        }
        producers.push(Producer {
            class: instruction.op.class(),
            registers: instruction.writes(),
            superseded: RegSet::EMPTY,
            age: 0,
        });
        self.producers = producers;
    }

    /// A cache that misses stops every stage, and the multiplier, until it has the line.
    fn freeze_for_misses(&mut self) {
        let now = self.cycle;
        for (stage, cause) in [(FETCH, Cause::InstructionCache), (MEMORY, Cause::DataCache)] {
            let Some(passage) = self.stages[stage].as_mut().filter(|p| p.entered[stage] == now)
            else {
                continue;
            };
            let Work { fetch_penalty, data_penalty, .. } = passage.work;
            let penalty = if stage == FETCH { fetch_penalty } else { data_penalty };
            passage.stalls[cause] += u64::from(penalty.first_level);
            passage.stalls[Cause::SecondLevelCache] += u64::from(penalty.second_level);
            self.cycle += u64::from(penalty.first_level + penalty.second_level);
        }
    }

    fn reads_in_decode(&self, instruction: Instruction) -> bool {
        self.model.branch_stage == BranchStage::Decode
            && instruction.transfers_control()
            && instruction.op.form() != Form::Jump
    }

    fn latency(&self, class: Class) -> u32 {
        match class {
            Class::Load => self.model.costs.load,
            Class::Multiply => self.model.costs.multiply,
            Class::Divide => self.model.costs.divide,
            _ => 1,
        }
    }

    /// The age from which a reader that enters EX has found the result in the register file.
    fn age_in_register_file(&self, class: Class) -> u32 {
        let write_back = match class {
            Class::Load => self.latency(class).max(2),
            _ => self.latency(class) + 1,
        };
        write_back + 1
    }
}

impl Producer {
    /// Those of `wanted` that must come from this instruction.
    fn supplies(&self, wanted: RegSet) -> RegSet {
        (self.registers & wanted).without(self.superseded)
    }

    fn cause(&self) -> Cause {
        match self.class {
            Class::Load => Cause::LoadUse,
            Class::Multiply => Cause::Multiply,
            Class::Divide => Cause::Divide,
            _ => Cause::Data,
        }
    }
}
