//! Runs hot code as x86-64 code, with exactly the interpreter's results.
//!
//! On a machine without caches or a learning predictor, the cycles that a path takes depend only
//! on what is still pending in the pipeline at its start. So a *block* is translated once for each
//! set of [`Hazards`] that it is entered with, and every way out of it has a cost that is known
//! beforehand. Translated code only subtracts that cost from its fuel and counts the exit; the
//! statistics are multiplied out when the run pauses.
//!
//! Translated code handles only the usual case of each instruction. For anything else (a device, a
//! store that may hit code, a check that may fail) it *bails out* before that instruction has
//! changed anything, and the interpreter does it. Findings thus have one source.
//!
//! `plan` chooses a block's path and prices its exits; `blocks` and `operations` turn a plan into
//! host code; `native` holds that code and calls it, with a `frame`.

mod blocks;
mod frame;
mod native;
mod operations;
mod plan;

use cpu0_isa::Reg;
use cpu0_timing::Hazards;
use rustc_hash::FxHashMap;

use crate::checks::requests_interrupt;
use crate::interpreter::Until;
use crate::{Engine, Host, Machine, Stop, Verdict};
use frame::Fuel;
use native::{Entry, Native};
use plan::{Exit, Next, Plan};

/// Translating a block costs about as much as interpreting it this many times.
const HOT: u8 = 100;

/// A machine's translations. They can be made again, so a snapshot leaves them out.
#[derive(Default)]
pub(crate) struct Translations(Option<Box<Translator>>);

impl Clone for Translations {
    fn clone(&self) -> Translations {
        Translations::default()
    }
}

impl Machine {
    /// Runs at most `budget` instructions, unless this machine or this host is not one for which
    /// code can be translated.
    pub(crate) fn run_translating(&mut self, host: &mut dyn Host, budget: u64) -> Option<Stop> {
        if self.config.engine == Engine::Interpreter || !self.config.model.is_static() {
            return None;
        }
        let mut translator = self.translations.0.take().or_else(|| Translator::new(self))?;
        let stop = self.run_in_stretches(budget, &mut |machine| translator.run(machine, host));
        translator.settle(self);
        self.translations.0 = Some(translator);
        Some(stop)
    }
}

/// What translated code takes for granted. When any of it changes, all of the code is dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Assumptions {
    code_generation: u64,
    plain_stores_from: u32,
    /// A place that has had its warning is translated without the check.
    warnings: usize,
}

impl Assumptions {
    fn of(machine: &Machine) -> Assumptions {
        Assumptions {
            code_generation: machine.code.generation,
            plain_stores_from: machine.plain_stores_from,
            warnings: machine.warned.len(),
        }
    }
}

struct Translator {
    native: Native,
    assumptions: Assumptions,
    is_eager: bool,
    /// How often each word of code has been jumped to, up to [`HOT`].
    heat: Vec<u8>,
    blocks: FxHashMap<(u32, Hazards), Entry>,
    hazard_keys: blocks::Keys,
    /// The exits of all blocks, under the numbers by which translated code knows them.
    exits: Vec<Exit>,
}

impl Translator {
    fn new(machine: &Machine) -> Option<Box<Translator>> {
        Some(Box::new(Translator {
            native: Native::new(machine.memory.size())?,
            assumptions: Assumptions::of(machine),
            is_eager: machine.config.engine == Engine::Eager,
            heat: Vec::new(),
            blocks: FxHashMap::default(),
            hazard_keys: FxHashMap::default(),
            exits: Vec::new(),
        }))
    }

    /// Takes turns with the interpreter as far as the machine's deadline.
    fn run(&mut self, machine: &mut Machine, host: &mut dyn Host) -> Verdict {
        while machine.instructions() < machine.deadline {
            if machine.after_slot.is_none() {
                self.run_hot_code(machine);
            }
            let until = if self.is_eager { Until::Any } else { Until::Jump };
            machine.interpret(host, &mut (), until)?;
        }
        Ok(())
    }

    /// Runs translated code until it bails out, reaches cold code or nears the deadline.
    fn run_hot_code(&mut self, machine: &mut Machine) {
        let mut latest_exit = None;
        while let Some(fuel) = Fuel::for_at_most(machine.deadline - machine.instructions())
            && self.native.is_usable()
            && self.is_hot(machine)
            && !(machine.config.interrupts && requests_interrupt(machine.registers[Reg::SW]))
            && let Some(entry) = self.block(machine, &mut latest_exit)
        {
            if let Some(number) = latest_exit {
                self.link(number, machine.pc, entry);
            }
            let Some(left) = self.native.call(entry, machine, fuel) else { return };
            let exit = &self.exits[left.exit];
            let scoreboard = &mut machine.timing.scoreboard;
            scoreboard.skip(left.instructions, left.cycles);
            scoreboard.set_hazards(&exit.hazards);
            machine.pc = match exit.next {
                Next::Direct(address) | Next::Interpret(address) => address,
                Next::Indirect => left.target,
            };
            if matches!(exit.next, Next::Interpret(_)) {
                return;
            }
            latest_exit = Some(left.exit);
        }
    }

    /// Counts an arrival at `pc`.
    fn is_hot(&mut self, machine: &Machine) -> bool {
        if self.is_eager || machine.code.get(machine.pc).is_none() {
            return self.is_eager;
        }
        self.heat.resize(machine.code.end() as usize / 4, 0);
        let heat = &mut self.heat[machine.pc as usize / 4];
        *heat = HOT.min(*heat + 1);
        *heat == HOT
    }

    /// Finds or makes the block for the machine's `pc` and hazards. If the old code has to go,
    /// so does `latest_exit`.
    fn block(&mut self, machine: &mut Machine, latest_exit: &mut Option<usize>) -> Option<Entry> {
        let start = (machine.pc, machine.timing.scoreboard.hazards());
        if self.assumptions == Assumptions::of(machine)
            && let Some(&entry) = self.blocks.get(&start)
        {
            return Some(entry);
        }
        let Some(plan) = Plan::new(machine, self.is_eager) else {
            self.heat.get_mut(machine.pc as usize / 4).into_iter().for_each(|heat| *heat = 0);
            return None;
        };
        if self.assumptions != Assumptions::of(machine) || self.native.is_full() {
            self.start_afresh(machine);
            *latest_exit = None;
        }
        let entry = self.native.add(&plan, machine, &mut self.hazard_keys)?;
        self.exits.extend(plan.exits);
        self.blocks.insert(start, entry);
        Some(entry)
    }

    /// Lets an exit that has just led to `address` go there by itself from now on.
    fn link(&mut self, number: usize, address: u32, entry: Entry) {
        let exit = &self.exits[number];
        match exit.next {
            Next::Indirect => self.native.announce(address, self.hazard_keys[&exit.hazards], entry),
            _ => self.native.link(number, entry),
        }
    }

    /// Everything must get hot again, which keeps a program that rewrites itself in a loop from
    /// spending its time in the translator.
    fn start_afresh(&mut self, machine: &mut Machine) {
        self.assumptions = Assumptions::of(machine);
        if !self.blocks.is_empty() {
            self.settle(machine);
            self.native.clear();
            self.heat.clear();
            self.blocks.clear();
            self.hazard_keys.clear();
            self.exits.clear();
        }
    }

    /// Moves what the exits have counted into the machine's statistics.
    fn settle(&mut self, machine: &mut Machine) {
        for (exit, count) in self.exits.iter().zip(self.native.exit_counts()) {
            if *count > 0 {
                exit.tally.add_to(&mut machine.timing.scoreboard.counters, std::mem::take(count));
            }
        }
    }
}
