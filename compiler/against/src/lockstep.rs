//! Runs the program and its source side by side, and lets an effect happen only if both have it.
//!
//! The program leads. Whenever it is about to touch the world, the source runs up to its own next
//! effect. So input is read once and given to both, an interactive program stays interactive, and
//! nothing is kept but what was read.

use cpu0_ir::interpret::Stop as SourceStop;
use cpu0_ir::{Linkage, Type};
use cpu0_machine::{Errno, Host, Limit, Machine, Stop};
use cpu0_sim::{Run, Verdict};

use crate::effects::{Effect, Gate, Record, Reply, Request, World};
use crate::pair::Pair;
use crate::rules::Rules;
use crate::source::Source;

/// The most input that is kept for the replays.
const MOST_INPUT: usize = 256 << 20;
/// How far the source runs between two spells of a program that is silent.
const SPELL: u64 = 1 << 20;

/// How the comparison ended.
pub enum Outcome {
    Settled(Verdict, String),
    /// They have parted, unless the source proves to leave that open.
    Parted(Symptom),
}

/// What the program does, where its source has another effect next.
pub enum Symptom {
    Effect(Effect),
    /// It breaks a rule of this kind.
    Fault(&'static str),
    /// It goes on for longer than any right program could.
    Overrun,
    /// Both exit alike, but these words of exported variables differ.
    Variables(Vec<Word>),
}

pub struct Word {
    pub variable: String,
    pub offset: u32,
    pub size: u32,
    /// In the executable.
    pub address: u32,
    pub actual: u64,
    pub expected: u64,
}

pub struct Lockstep<'a, 's> {
    pair: &'a Pair<'a>,
    source: &'a mut Source<'s>,
    host: &'a mut dyn Host,
    rules: Rules,
    pub record: Record,
    input: usize,
    /// The instructions that the program had run before this spell.
    time: u64,
    outcome: Option<Outcome>,
}

impl<'a, 's> Lockstep<'a, 's> {
    pub fn new(pair: &'a Pair, source: &'a mut Source<'s>, host: &'a mut dyn Host) -> Self {
        let (rules, record) = (Rules::of(pair.reference), Record::default());
        Lockstep { pair, source, host, rules, record, input: 0, time: 0, outcome: None }
    }

    /// Runs until the outcome is known. The program may then have more to do.
    pub fn follow(&mut self, run: &mut Run, between: &mut dyn FnMut(&mut Run)) -> Outcome {
        loop {
            let ended = run.resume(&mut Gate(self));
            self.time = run.time();
            match ended {
                _ if self.outcome.is_some() => {}
                Some(stop) => self.judge_end(stop, run),
                None => self.judge_silence(),
            }
            if let Some(outcome) = self.outcome.take() {
                return outcome;
            }
            between(run);
        }
    }

    fn judge_silence(&mut self) {
        match self.source.peek(self.source.execution.steps() + SPELL, &mut self.rules) {
            Some(_) if self.time > self.rules.allowance => self.part(Symptom::Overrun),
            None if self.source.end.is_some() => self.give_up(),
            _ => {}
        }
    }

    fn judge_end(&mut self, stop: Stop, run: &Run) {
        match stop {
            Stop::Exit(status) => self.judge_exit(status, run.machine()),
            Stop::Fault if self.time > 0 => {
                let kind = run.findings().last().map_or("", |finding| finding.kind);
                if self.expected().is_some() {
                    self.part(Symptom::Fault(kind));
                }
            }
            Stop::Fault => self.unfinished("the program breaks a rule before it runs"),
            Stop::Limit(Limit::Instructions | Limit::Cycles) if self.would_overrun() => {
                self.part(Symptom::Overrun)
            }
            _ => self.unfinished("the run was cut short"),
        }
    }

    /// A limit alone proves nothing, so a copy of the program is given all the time that it may need.
    fn would_overrun(&mut self) -> bool {
        if self.source.peek(self.time, &mut self.rules).is_none() {
            return false;
        }
        let (mut machine, mut replay) = (self.pair.machine(), self.record.replay());
        while machine.ended().is_none() && !replay.is_over {
            let Some(left @ 1..) = self.rules.allowance.checked_sub(machine.instructions()) else {
                return true;
            };
            machine.run(&mut Gate(&mut replay), left);
        }
        false
    }

    fn judge_exit(&mut self, status: u8, machine: &Machine) {
        let module = &self.pair.reference.module;
        let main = module.find("main").and_then(|main| module.symbols[main].signature());
        let has_status = main.is_none_or(|main| main.result != Type::Void);
        match self.expected() {
            Some(Effect::Exit(expected)) if expected == status || !has_status => {
                match self.different_words(machine) {
                    words if words.is_empty() => self.settle(Verdict::Agrees, String::new()),
                    words => self.part(Symptom::Variables(words)),
                }
            }
            Some(_) => self.part(Symptom::Effect(Effect::Exit(status))),
            None => {}
        }
    }

    /// IR says what each byte of a variable holds. C does not, since a store may change padding.
    fn different_words(&self, machine: &Machine) -> Vec<Word> {
        const MOST_WORDS: usize = 1 << 16;
        let (execution, is_c) = (&self.source.execution, self.pair.reference.has_c());
        let exported =
            self.pair.variables().filter(|it| it.1.linkage != Linkage::Internal && !is_c);
        let words = exported.flat_map(|(symbol, data, place)| {
            place.clone().step_by(4).filter_map(move |address| {
                let (offset, size) = (address - place.start, (place.end - address).min(4));
                let datum = execution.read(execution.address_of(symbol) + offset, size)?;
                let (actual, expected) = (crate::read(machine, address, size)?, datum.bits);
                let word = || Word {
                    variable: data.name.clone(),
                    offset,
                    size,
                    address,
                    actual,
                    expected,
                };
                (datum.undefined == 0 && actual != expected).then(word)
            })
        });
        words.take(MOST_WORDS).collect()
    }

    /// The source's next effect, now that the program has one. Without it the comparison is over.
    fn expected(&mut self) -> Option<Effect> {
        // An optimiser may remove any amount of work, but the wait must end.
        let patience = (1 << 28) + 64 * self.time + 4096 * self.record.count;
        let effect = self.source.peek(patience, &mut self.rules);
        if effect.is_none() {
            self.give_up();
        }
        effect
    }

    /// Whether the program may have this effect: the source has it too, or has no more to say.
    fn admits(&mut self, effect: Effect) -> bool {
        if self.outcome.is_none() && self.expected().is_some_and(|expected| expected != effect) {
            self.part(Symptom::Effect(effect));
        }
        !matches!(self.outcome, Some(Outcome::Parted(_)))
    }

    fn agree(&mut self) {
        if let Some(effect) = self.outcome.is_none().then(|| self.source.take()).flatten() {
            self.record.digest.add(&effect);
            self.record.count += 1;
        }
    }

    fn give_up(&mut self) {
        let own = |symbol| self.pair.functions().iter().any(|function| function.symbol == symbol);
        let places = self.source.execution.places().map(|it| (it.0.symbol, it.1));
        let place = { places }.find(|place| own(place.0));
        let place = place.map(|it| format!("\n  in the source {}", self.pair.place(it.0, it.1)));
        let place = place.unwrap_or_default();
        match self.source.end.clone() {
            Some(SourceStop::Fault(cause)) => {
                let cause = self.explain(cause, place);
                self.settle(Verdict::Undefined, cause)
            }
            Some(SourceStop::OutOfReach(cause)) => self.unfinished(&format!("{cause}{place}")),
            _ => self.unfinished(&format!("the source runs far longer than the program{place}")),
        }
    }

    /// Adds what may have made a value undefined.
    fn explain(&self, cause: String, place: String) -> String {
        let is_of_value = cause.starts_with("undef");
        let has_clock = self.pair.reference.module.find("clock_gettime").is_some();
        match self.rules.broken {
            Some((function, instruction, assumption)) if is_of_value => {
                let culprit = self.pair.place(function, instruction);
                let cause = cause.replacen(
                    "undef, or memory that was never written,",
                    "an undefined value",
                    1,
                );
                format!("{cause}{place}\n  after this, which {assumption}: {culprit}")
            }
            _ if is_of_value && has_clock => format!("the clock, or {cause}{place}"),
            _ => cause + &place,
        }
    }

    fn part(&mut self, symptom: Symptom) {
        self.outcome = Some(Outcome::Parted(symptom));
    }

    fn settle(&mut self, verdict: Verdict, cause: String) {
        self.outcome.get_or_insert(Outcome::Settled(verdict, cause));
    }

    fn unfinished(&mut self, cause: &str) {
        self.settle(Verdict::Unfinished, cause.to_owned());
    }
}

impl World for Lockstep<'_, '_> {
    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        for &byte in bytes {
            if !self.admits(Effect::Byte { descriptor, byte }) {
                return Err(Errno::Interrupted);
            }
            self.agree();
        }
        self.host.write(descriptor, bytes).inspect_err(|_| self.unfinished("a write fails"))
    }

    fn ask(&mut self, request: Request) -> Reply {
        if !self.admits(Effect::Request(request.clone())) {
            return Reply::NOT_NOW;
        }
        let reply = request.put_to(self.host);
        if self.outcome.is_none() && reply.result != Err(Errno::Interrupted) {
            self.agree();
            self.source.answer(reply.clone());
            self.record.replies.push(reply.clone());
            self.input += 2 * size_of::<Reply>() + reply.bytes.len();
            if self.input > MOST_INPUT {
                self.unfinished("the program has read 256 MiB, and no more can be kept");
            }
        }
        reply
    }

    fn host(&mut self) -> Option<&mut dyn Host> {
        Some(self.host)
    }
}
