//! The pass manager: the one loop that runs, times, verifies and shows passes.
//!
//! A run of function passes is fused: one function goes through all of them while it is in the
//! processor's cache and its analyses are in ours, and functions go in parallel. With fuel, an
//! observer or a user's pass they go one after another instead, to the same result.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use cpu0_ir::analysis::Analyses;
use cpu0_ir::{Function, Module, Signature, Type, VerifyError};
use rayon::prelude::*;

use crate::calls::{CallOrder, Callees};
use crate::context::{Context, Meter, ModuleContext};
use crate::error::Error;
use crate::goal::Goal;
use crate::options::Options;
use crate::pass::{Failure, ModulePass, Pass, Run};
use crate::passes::LEGALISE;

/// Below this many instructions, waking other threads takes longer than the work.
const PARALLEL_THRESHOLD: usize = 2000;

/// Optimises a well-formed module, and legalises it for the back end.
pub fn optimise(module: &mut Module, options: &Options) -> Result<Report, Error> {
    Manager::new(options, &options.schedule()?, None).run(module)
}

/// Does what [`optimise`] does, on one thread, and calls `observer` before and after each pass.
pub fn optimise_observed(
    module: &mut Module,
    options: &Options,
    mut observer: impl FnMut(Event),
) -> Result<Report, Error> {
    Manager::new(options, &options.schedule()?, Some(&mut observer)).run(module)
}

/// What the optimiser did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many rewrites of each kind each pass made, by pass and kind, such as `licm` and `hoisted`.
    pub counters: BTreeMap<(String, &'static str), u64>,
    /// The time in each pass, summed over all threads.
    pub timings: BTreeMap<String, Duration>,
    /// The number of optional rewrites, which is the fuel that they took.
    pub rewrites: u64,
}

impl Report {
    /// Adds what another thread measured.
    fn absorb(&mut self, other: Report) {
        self.rewrites += other.rewrites;
        for (key, count) in other.counters {
            *self.counters.entry(key).or_default() += count;
        }
        for (pass, time) in other.timings {
            *self.timings.entry(pass).or_default() += time;
        }
    }
}

/// Whether a pass is about to run, or has run and left well-formed IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After { changed: bool },
}

/// What an observer is shown.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    pub pass: &'a Pass,
    /// Which entry of [`Options::schedule`] this is, since most passes run several times.
    pub step: usize,
    pub moment: Moment,
    /// The module as it is now.
    pub module: &'a Module,
    /// The function that the pass works on; `None` for a pass over the module.
    pub function: Option<&'a Function>,
}

/// Whether the optimiser may go on.
type Outcome = Result<(), Error>;

/// Some functions, by their positions, and the steps of the schedule that they go through.
struct Batch<'a> {
    positions: &'a [usize],
    steps: Range<usize>,
    /// Present if the passes work bottom-up.
    order: Option<&'a CallOrder>,
}

type Observer<'a> = &'a mut dyn FnMut(Event);

struct Manager<'a> {
    runner: Runner<'a>,
    report: Report,
    observer: Option<Observer<'a>>,
}

impl<'a> Manager<'a> {
    fn new(options: &'a Options, schedule: &'a [Pass], observer: Option<Observer<'a>>) -> Self {
        let Options { level, tune, freestanding, missing, .. } = *options;
        let goal = Goal { level, tune, freestanding, missing };
        let runner = Runner { options, schedule, goal, legal: false };
        Manager { runner, report: Report::default(), observer }
    }

    fn run(mut self, module: &mut Module) -> Result<Report, Error> {
        let is_on_functions = |pass: &Pass| matches!(pass.run, Run::Function(_));
        let fuses = |first: &Pass, second: &Pass| {
            is_on_functions(first) && is_on_functions(second) && !second.is_bottom_up
        };
        let mut steps = 0..0;
        for group in self.runner.schedule.chunk_by(fuses) {
            steps = steps.end..steps.end + group.len();
            if let Run::Module(run) = &group[0].run {
                self.run_on_module(module, steps.start, &**run)?;
                continue;
            }
            let order = group[0].is_bottom_up.then(|| CallOrder::new(module));
            let all = [Vec::from_iter(0..module.functions.len())];
            for positions in order.as_ref().map_or(&all[..], |order| &order.waves) {
                let batch = Batch { positions, steps: steps.clone(), order: order.as_ref() };
                self.run_on_functions(module, batch)?;
            }
        }
        module.is_optimised |= self.report.rewrites > 0;
        Ok(self.report)
    }

    fn run_on_module(&mut self, module: &mut Module, step: usize, run: &ModulePass) -> Outcome {
        let Runner { schedule, goal, legal, .. } = self.runner;
        let pass = &schedule[step];
        self.show(step, Moment::Before, module, None);
        let changed = self.runner.measure(pass, None, &mut self.report, |meter| {
            run(module, &mut ModuleContext { goal, legal, meter })
        })?;
        self.runner.verify(pass, || cpu0_ir::verify(module))?;
        self.runner.legal |= pass.name == LEGALISE;
        self.show(step, Moment::After { changed }, module, None);
        Ok(())
    }

    fn run_on_functions(&mut self, module: &mut Module, batch: Batch) -> Outcome {
        let Batch { positions, ref steps, order } = batch;
        let passes = &self.runner.schedule[steps.clone()];
        let size: usize = positions.iter().map(|&it| module.functions[it].values.len()).sum();
        // An observer, the fuel and the state of a user's pass would each tell which thread was first.
        let is_order_seen = self.observer.is_some()
            || self.runner.options.fuel.is_some()
            || passes.iter().any(|pass| !pass.is_built_in);
        if !is_order_seen && size >= PARALLEL_THRESHOLD && positions.len() > 1 {
            return self.run_in_parallel(module, batch);
        }
        for &position in positions {
            let mut progress = Progress::new(&module.functions[position], module);
            let mut function = stand_in(&module.functions[position]);
            for (step, pass) in steps.clone().zip(passes) {
                self.show(step, Moment::Before, module, Some(position));
                std::mem::swap(&mut function, &mut module.functions[position]);
                let report = &mut self.report;
                let changed =
                    self.runner.apply(pass, &mut function, module, order, &mut progress, report);
                std::mem::swap(&mut function, &mut module.functions[position]);
                self.show(step, Moment::After { changed: changed? }, module, Some(position));
            }
        }
        Ok(())
    }

    fn run_in_parallel(&mut self, module: &mut Module, batch: Batch) -> Outcome {
        let Batch { positions, steps, order } = batch;
        let passes = &self.runner.schedule[steps];
        let take = |&position: &usize| {
            let stand_in = stand_in(&module.functions[position]);
            std::mem::replace(&mut module.functions[position], stand_in)
        };
        let mut functions: Vec<Function> = positions.iter().map(take).collect();
        let runner = self.runner;
        let work = |function: &mut Function| {
            let (mut progress, mut report) = (Progress::new(function, module), Report::default());
            for pass in passes {
                runner.apply(pass, function, module, order, &mut progress, &mut report)?;
            }
            Ok(report)
        };
        let outcomes: Vec<Result<Report, Error>> =
            functions.par_iter_mut().with_max_len(4).map(work).collect();
        for (&position, function) in positions.iter().zip(functions) {
            module.functions[position] = function;
        }
        outcomes.into_iter().try_for_each(|outcome| outcome.map(|it| self.report.absorb(it)))
    }

    fn show(&mut self, step: usize, moment: Moment, module: &Module, position: Option<usize>) {
        if let Some(observer) = &mut self.observer {
            let function = position.map(|position| &module.functions[position]);
            observer(Event { pass: &self.runner.schedule[step], step, moment, module, function });
        }
    }
}

/// An empty body, to hold a function's place in the module while a pass changes it.
fn stand_in(function: &Function) -> Function {
    Function::new(function.symbol, &Signature::of_scalars([], Type::Void))
}

/// What lasts while one function goes through a run of passes.
#[derive(Default)]
struct Progress<'a> {
    analyses: Analyses,
    all_reachable: bool,
    /// A function that calls `setjmp` is left as it is: its CFG lacks the edges of `longjmp`.
    is_left_alone: bool,
    /// The passes that have found nothing to do since the last change, and need not look again.
    idle: Vec<&'a str>,
}

impl<'a> Progress<'a> {
    fn new(function: &Function, module: &Module) -> Self {
        let returns_twice = |value| function.call_attributes(&module.symbols, value).returns_twice;
        Progress { is_left_alone: function.instructions().any(returns_twice), ..Self::default() }
    }

    /// Deletes the blocks that an earlier pass has cut off, and says whether there were any.
    fn prune(&mut self, function: &mut Function) -> bool {
        !std::mem::replace(&mut self.all_reachable, true)
            && function.remove_unreachable_blocks(&self.analyses.cfg(function))
    }

    fn note(&mut self, pass: &'a Pass, changed: bool) {
        // A user's pass that says wrongly that it changed nothing must not leave stale analyses.
        if !changed && pass.is_built_in {
            return self.idle.push(&pass.name);
        }
        self.idle.clear();
        if !pass.preserves_cfg {
            self.analyses.invalidate();
            self.all_reachable = false;
        }
    }
}

/// Runs single passes. All threads share it.
#[derive(Clone, Copy)]
struct Runner<'a> {
    options: &'a Options,
    schedule: &'a [Pass],
    goal: Goal,
    legal: bool,
}

impl Runner<'_> {
    /// Runs one pass on a function that has been taken out of `module`.
    fn apply<'a>(
        self,
        pass: &'a Pass,
        function: &mut Function,
        module: &Module,
        order: Option<&CallOrder>,
        progress: &mut Progress<'a>,
        report: &mut Report,
    ) -> Result<bool, Error> {
        let Run::Function(run) = &pass.run else { unreachable!("only function passes are fused") };
        if progress.is_left_alone || pass.is_built_in && progress.idle.contains(&&*pass.name) {
            return Ok(false);
        }
        let (Runner { goal, legal, .. }, mut pruned) = (self, false);
        let Module { ref symbols, ref functions, little_endian, .. } = *module;
        let changed = self.measure(pass, Some(module.name_of(function)), report, |meter| {
            pruned = progress.prune(function);
            let analyses = &mut progress.analyses;
            let callees = order.map(|order| Callees { order, functions });
            let mut context =
                Context { goal, legal, symbols, little_endian, analyses, callees, meter };
            run(function, &mut context)
        })?;
        progress.note(pass, changed);
        self.verify(pass, || cpu0_ir::verify_function(symbols, function))?;
        Ok(changed || pruned)
    }

    /// Lets a pass work, if it may, and adds its time and its rewrites to the report.
    fn measure(
        self,
        pass: &Pass,
        function: Option<&str>,
        report: &mut Report,
        work: impl FnOnce(&mut Meter) -> Result<bool, Failure>,
    ) -> Result<bool, Error> {
        let Options { fuel, count, clock, .. } = *self.options;
        let fuel = fuel.unwrap_or(u64::MAX) - report.rewrites;
        // A user's pass need not ask for fuel. If it does not, all that it does is one rewrite.
        if fuel == 0 && !pass.is_built_in {
            return Ok(false);
        }
        let mut meter = Meter { fuel, spent: 0, counters: count.then(BTreeMap::new) };
        let start = clock.map(|now| now());
        let changed = work(&mut meter).map_err(|failure| Error::Failed {
            pass: pass.name.clone(),
            function: function.map(str::to_owned),
            message: failure.to_string(),
        })?;
        if let Some((now, start)) = clock.zip(start) {
            *report.timings.entry(pass.name.clone()).or_default() += now().saturating_sub(start);
        }
        if changed && meter.spent == 0 && !pass.is_built_in {
            meter.spend("runs");
        }
        report.rewrites += meter.spent;
        for (counter, count) in meter.counters.into_iter().flatten() {
            *report.counters.entry((pass.name.clone(), counter)).or_default() += count;
        }
        Ok(changed)
    }

    fn verify(self, pass: &Pass, check: impl FnOnce() -> Result<(), VerifyError>) -> Outcome {
        let outcome = if self.options.verify_each || !pass.is_built_in { check() } else { Ok(()) };
        outcome.map_err(|error| Error::Broken { pass: pass.name.clone(), message: error.message })
    }
}
