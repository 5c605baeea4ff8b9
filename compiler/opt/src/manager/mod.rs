//! The pass manager: the one loop that runs, times, verifies and shows passes.
//!
//! A run of function passes is fused: one function goes through all of them while it is in the
//! processor's cache and its analyses are in ours, and functions go in parallel. With fuel or an
//! observer they go one after another instead, to the same result.

mod context;
mod pass;

use std::time::Instant;

use cpu0_ir::analysis::Analyses;
use cpu0_ir::{Function, Module, Signature, Type};
use rayon::prelude::*;

pub use context::Report;
pub(crate) use context::{Context, Meter, ModuleContext};
use pass::Run;
pub use pass::{Analysis, Pass};

use crate::interprocedural::CallOrder;
use crate::support::calls_returns_twice;
use crate::{Error, Options, pipeline};

/// Below this many instructions, waking other threads takes longer than the work.
const PARALLEL_THRESHOLD: usize = 2000;

/// Whether a pass is about to run, or has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// It is about to run.
    Before,
    /// It has run.
    After {
        /// Whether it changed anything.
        changed: bool,
    },
}

/// What an observer is shown.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// The pass. Most run several times.
    pub pass: &'static Pass,
    /// Before or after it.
    pub moment: Moment,
    /// The module as it is now.
    pub module: &'a Module,
    /// The function that the pass works on; `None` for a pass over the module.
    pub function: Option<&'a Function>,
}

pub(crate) type Observer<'a> = &'a mut dyn FnMut(Event);

pub(crate) struct Manager<'a> {
    settings: Settings<'a>,
    meter: Meter,
    observer: Option<Observer<'a>>,
}

/// What all threads share.
#[derive(Clone, Copy)]
struct Settings<'a> {
    options: &'a Options,
    legal: bool,
}

/// What lasts while one function goes through a run of passes.
#[derive(Default)]
struct Progress {
    analyses: Analyses,
    all_reachable: bool,
    /// A function that calls `setjmp` is left as it is: its CFG lacks the edges of `longjmp`.
    returns_twice: Option<bool>,
    /// The passes that have found nothing to do since the last change, and need not look again.
    idle: Vec<&'static str>,
}

impl<'a> Manager<'a> {
    pub(crate) fn new(options: &'a Options, observer: Option<Observer<'a>>) -> Self {
        Manager {
            settings: Settings { options, legal: false },
            meter: Meter::new(options),
            observer,
        }
    }

    pub(crate) fn run(
        mut self,
        module: &mut Module,
        passes: &[&'static Pass],
    ) -> Result<Report, Error> {
        let fused = |first: &&Pass, second: &&Pass| {
            !first.is_module_pass() && matches!(second.run, Run::Function(_))
        };
        for group in passes.chunk_by(fused) {
            match group[0].run {
                Run::Module(run) => self.run_on_module(module, group[0], run)?,
                Run::Function(_) => {
                    let all: Vec<usize> = (0..module.functions.len()).collect();
                    self.run_on_functions(module, &all, group, None)?;
                }
                Run::BottomUp(_) => {
                    let order = CallOrder::new(module);
                    for wave in order.waves() {
                        self.run_on_functions(module, wave, group, Some(&order))?;
                    }
                }
            }
        }
        Ok(self.meter.report)
    }

    fn run_on_module(
        &mut self,
        module: &mut Module,
        pass: &'static Pass,
        run: pass::ModulePass,
    ) -> Result<(), Error> {
        let options = self.settings.options;
        self.show(Event { pass, moment: Moment::Before, module, function: None });
        let is_too_late = self.settings.legal && pass.before_legalisation;
        let changed = timed(&mut self.meter, options, pass.name, |meter| {
            !is_too_late && run(module, &mut ModuleContext { options, meter })
        });
        self.settings.legal |= pass.name == pipeline::LEGALISE;
        self.show(Event { pass, moment: Moment::After { changed }, module, function: None });
        if options.verify_each {
            cpu0_ir::verify(module).map_err(|error| Error::broken_by(pass, error))?;
        }
        Ok(())
    }

    fn run_on_functions(
        &mut self,
        module: &mut Module,
        positions: &[usize],
        passes: &[&'static Pass],
        order: Option<&CallOrder>,
    ) -> Result<(), Error> {
        let size: usize =
            positions.iter().map(|&position| module.functions[position].values.len()).sum();
        let watched = self.observer.is_some() || self.settings.options.fuel.is_some();
        if watched || size < PARALLEL_THRESHOLD || positions.len() == 1 {
            positions
                .iter()
                .try_for_each(|&position| self.run_watched(module, position, passes, order))
        } else {
            self.run_in_parallel(module, positions, passes, order)
        }
    }

    fn run_watched(
        &mut self,
        module: &mut Module,
        position: usize,
        passes: &[&'static Pass],
        order: Option<&CallOrder>,
    ) -> Result<(), Error> {
        let mut progress = Progress::default();
        let mut function = stand_in(&module.functions[position]);
        for &pass in passes {
            self.show(Event {
                pass,
                moment: Moment::Before,
                module,
                function: Some(&module.functions[position]),
            });
            std::mem::swap(&mut function, &mut module.functions[position]);
            let outcome = self.settings.apply(
                pass,
                &mut function,
                module,
                order,
                &mut progress,
                &mut self.meter,
            );
            std::mem::swap(&mut function, &mut module.functions[position]);
            let moment = Moment::After { changed: *outcome.as_ref().unwrap_or(&true) };
            self.show(Event { pass, moment, module, function: Some(&module.functions[position]) });
            outcome?;
        }
        Ok(())
    }

    fn run_in_parallel(
        &mut self,
        module: &mut Module,
        positions: &[usize],
        passes: &[&'static Pass],
        order: Option<&CallOrder>,
    ) -> Result<(), Error> {
        let take = |&position: &usize| {
            let stand_in = stand_in(&module.functions[position]);
            std::mem::replace(&mut module.functions[position], stand_in)
        };
        let mut functions: Vec<Function> = positions.iter().map(take).collect();
        let settings = self.settings;
        let work = |function: &mut Function| {
            let (mut progress, mut meter) = (Progress::default(), Meter::new(settings.options));
            for &pass in passes {
                settings.apply(pass, function, module, order, &mut progress, &mut meter)?;
            }
            Ok(meter)
        };
        let outcomes: Vec<Result<Meter, Error>> =
            functions.par_iter_mut().with_max_len(4).map(work).collect();
        for (&position, function) in positions.iter().zip(functions) {
            module.functions[position] = function;
        }
        outcomes.into_iter().try_for_each(|outcome| outcome.map(|meter| self.meter.absorb(meter)))
    }

    fn show(&mut self, event: Event) {
        if let Some(observer) = &mut self.observer {
            observer(event);
        }
    }
}

impl Settings<'_> {
    /// Runs one pass on a function that has been taken out of `module`.
    fn apply(
        self,
        pass: &'static Pass,
        function: &mut Function,
        module: &Module,
        order: Option<&CallOrder>,
        progress: &mut Progress,
        meter: &mut Meter,
    ) -> Result<bool, Error> {
        let (Run::Function(run) | Run::BottomUp(run)) = pass.run else {
            unreachable!("passes over the module are never fused")
        };
        let returns_twice = *progress
            .returns_twice
            .get_or_insert_with(|| calls_returns_twice(function, &module.symbols));
        if returns_twice
            || progress.idle.contains(&pass.name)
            || self.legal && pass.before_legalisation
        {
            return Ok(false);
        }
        let Settings { options, legal } = self;
        let pruned = timed(meter, options, "analyses", |_| progress.prepare(pass, function));
        let changed = timed(meter, options, pass.name, |meter| {
            let mut context = Context {
                options,
                symbols: &module.symbols,
                little_endian: module.little_endian,
                legal,
                analyses: &mut progress.analyses,
                callees: order.map(|order| order.callees(&module.functions)),
                meter,
            };
            run(function, &mut context)
        });
        progress.finish(pass, changed);
        if options.verify_each {
            cpu0_ir::verify_function(&module.symbols, function)
                .map_err(|error| Error::broken_by(pass, error))?;
        }
        Ok(changed || pruned)
    }
}

impl Progress {
    /// Gives the pass what it needs, and says whether that deleted unreachable blocks.
    fn prepare(&mut self, pass: &Pass, function: &mut Function) -> bool {
        let mut pruned = false;
        if !std::mem::replace(&mut self.all_reachable, true) {
            let cfg = self.analyses.cfg(function);
            pruned = function.remove_unreachable_blocks(&cfg);
        }
        for analysis in pass.needs {
            match analysis {
                Analysis::Dominators => drop(self.analyses.dominators(function)),
                Analysis::Frontiers => drop(self.analyses.frontiers(function)),
                Analysis::Loops => drop(self.analyses.loops(function)),
            }
        }
        pruned
    }

    fn finish(&mut self, pass: &'static Pass, changed: bool) {
        if !changed {
            self.idle.push(pass.name);
            return;
        }
        self.idle.clear();
        if !pass.preserves_cfg {
            self.analyses.invalidate();
            self.all_reachable = false;
        }
    }
}

/// An empty body, to hold a function's place in the module while a pass changes it.
fn stand_in(function: &Function) -> Function {
    Function::new(
        function.symbol,
        &Signature { parameters: Vec::new(), result: Type::Void, variadic: false },
    )
}

fn timed<T>(
    meter: &mut Meter,
    options: &Options,
    name: &'static str,
    work: impl FnOnce(&mut Meter) -> T,
) -> T {
    meter.pass = name;
    let start = options.time.then(Instant::now);
    let result = work(meter);
    if let Some(start) = start {
        *meter.report.timings.entry(name).or_default() += start.elapsed();
    }
    result
}
