//! Gets the IR as it stands at one point of the optimiser's schedule.
//!
//! Cutting the schedule short would not do: the inliner sees callees that later passes have already
//! tidied. So the whole schedule runs, and an observer copies each function as it passes the point.

use std::fmt;
use std::str::FromStr;

use cpu0_ir::{Module, Symbol};
use cpu0_opt::{Event, Level, Moment, Options, Pass};
use rustc_hash::FxHashMap;

use crate::{Error, Topic};

const PROMOTE: &str = "promote";
const LEGALISE: &str = "legalise";

/// A point in the schedule, written `input`, `end`, `PASS` or `PASS:N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Before any pass.
    Input,
    /// After a run of a pass. The first is run 1.
    After { pass: &'static str, run: usize },
    /// After the last pass, as the back end gets it.
    End,
}

impl FromStr for Point {
    type Err = String;

    fn from_str(text: &str) -> Result<Point, String> {
        match text {
            "input" => return Ok(Point::Input),
            "end" => return Ok(Point::End),
            _ => {}
        }
        let (name, run) = text.split_once(':').unwrap_or((text, "1"));
        let pass = cpu0_opt::find_pass(name).map_err(|error| error.to_string())?.name;
        let run = run.parse().ok().filter(|&run| run > 0);
        Ok(Point::After { pass, run: run.ok_or("the runs of a pass are numbered from 1")? })
    }
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Point::Input => out.write_str("input"),
            Point::After { pass, run: 1 } => out.write_str(pass),
            Point::After { pass, run } => write!(out, "{pass}:{run}"),
            Point::End => out.write_str("end"),
        }
    }
}

impl Point {
    /// The point that is reached when these passes have run.
    pub(crate) fn after(passes: &[&'static Pass]) -> Point {
        passes.last().map_or(Point::Input, |last| Point::After {
            pass: last.name,
            run: passes.iter().filter(|pass| pass.name == last.name).count(),
        })
    }
}

/// A schedule, and how many of its passes run before the IR is looked at.
pub(crate) struct Stage {
    options: Options,
    schedule: Vec<&'static Pass>,
    count: usize,
}

impl Stage {
    /// The stage at `point`, or else the one at which the topic has most to say.
    pub fn choose(topic: Topic, point: Option<Point>, options: &Options) -> Result<Stage, Error> {
        let mut options = options.clone();
        if options.level == Level::O0 && options.passes.is_none() {
            let passes = passes_without_a_level(topic, point);
            options.passes = Some(passes.into_iter().map(str::to_owned).collect());
        }
        let schedule = cpu0_opt::schedule(&options)?;
        let runs_of = |name| {
            Vec::from_iter((0..schedule.len()).filter(|&position| schedule[position].name == name))
        };
        let first_run_of = |name| runs_of(name).first().copied();
        let count = match point {
            Some(Point::Input) => 0,
            Some(Point::End) => schedule.len(),
            Some(Point::After { pass, run }) => {
                let runs = runs_of(pass);
                let position = runs.get(run.wrapping_sub(1));
                let position = position.ok_or(Error::NotScheduled { pass, runs: runs.len() })?;
                // The account of a run starts from what that run was given.
                position + usize::from(topic.pass() != Some(pass))
            }
            None if topic.is_of_back_end() => schedule.len(),
            None => (topic.spoiler().and_then(first_run_of))
                .or(first_run_of(LEGALISE))
                .unwrap_or(schedule.len()),
        };
        Ok(Stage { options, schedule, count })
    }

    pub fn point(&self) -> Point {
        Point::after(&self.schedule[..self.count])
    }

    /// Takes a module from the front end to this stage.
    pub fn reach(&self, mut module: Module) -> Result<Module, Error> {
        if self.count == 0 {
            return Ok(module);
        }
        let mut copy = None;
        observe(&mut module, &self.options, |count, event| {
            if count != self.count {
                return;
            }
            let (copy, bodies) =
                copy.get_or_insert_with(|| (event.module.clone(), event.module.bodies()));
            if let Some(function) = event.function
                && let Some(position) = bodies[function.symbol]
            {
                copy.functions[position] = function.clone();
            }
        })?;
        // A module without functions shows the observer no function pass.
        Ok(copy.map_or(module, |copy| copy.0))
    }

    /// Makes a module of this stage fit for the back end.
    pub fn legalise(&self, module: &mut Module) -> Result<(), Error> {
        let is_legal = self.schedule[..self.count].iter().any(|pass| pass.name == LEGALISE);
        if is_legal { Ok(()) } else { self.run(LEGALISE, module) }
    }

    /// Runs one more pass.
    pub fn run(&self, pass: &str, module: &mut Module) -> Result<(), Error> {
        let passes = Some(vec![pass.to_owned()]);
        let options = Options { passes, stop_before_legalise: true, ..self.options.clone() };
        cpu0_opt::optimise(module, &options)?;
        Ok(())
    }
}

/// `-O0` runs no optional pass, so those that the question needs are run for it.
fn passes_without_a_level(topic: Topic, point: Option<Point>) -> Vec<&'static str> {
    match point {
        Some(Point::After { pass: PROMOTE, .. }) => vec![PROMOTE],
        Some(Point::After { pass, .. }) if pass != LEGALISE => vec![PROMOTE, pass],
        None if topic.needs_promotion() => vec![PROMOTE],
        _ => Vec::new(),
    }
}

/// Optimises a module. After each pass, `observer` also hears how many passes of the schedule the
/// function, or the whole module, has been through.
pub(crate) fn observe(
    module: &mut Module,
    options: &Options,
    mut observer: impl FnMut(usize, Event),
) -> Result<(), Error> {
    let schedule = cpu0_opt::schedule(options)?;
    // Functions go their own pace between two passes over the module.
    let (mut done_by_all, mut done_since) = (0, FxHashMap::<Symbol, usize>::default());
    cpu0_opt::optimise_observed(module, options, |event| match (event.moment, event.function) {
        (Moment::Before, _) => {}
        (_, Some(function)) => {
            let done = done_since.entry(function.symbol).or_default();
            *done += 1;
            observer(done_by_all + *done, event);
        }
        (_, None) => {
            let rest = schedule[done_by_all..].iter();
            done_by_all += 1 + rest.take_while(|pass| !pass.is_module_pass()).count();
            done_since.clear();
            observer(done_by_all, event);
        }
    })?;
    Ok(())
}
