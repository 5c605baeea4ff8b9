//! Gets the IR as it stands at one point of the optimiser's schedule.
//!
//! Cutting the schedule short would not do: the inliner sees callees that later passes have already
//! tidied. So the whole schedule runs, and an observer copies each function as it passes the point.

use std::str::FromStr;

use cpu0_ir::Module;
use cpu0_opt::passes::{self, LEGALISE};
use cpu0_opt::{Level, Moment, Options, Pass, position_of};

use crate::{Error, Topic};

/// A point in the schedule, written `input`, `end`, `PASS` or `PASS:N`.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Point {
    /// Before any pass.
    #[display("input")]
    Input,
    /// After a run of a pass. The first is run 1.
    #[display("{pass}{}", if *run == 1 { String::new() } else { format!(":{run}") })]
    After { pass: String, run: usize },
    /// After the last pass, as the back end gets it.
    #[display("end")]
    End,
}

impl FromStr for Point {
    type Err = String;

    fn from_str(text: &str) -> Result<Point, String> {
        let (pass, run) = match text {
            "input" => return Ok(Point::Input),
            "end" => return Ok(Point::End),
            _ => text.split_once(':').unwrap_or((text, "1")),
        };
        let run = run.parse().ok().filter(|&run| run > 0);
        let run = run.ok_or("the runs of a pass are numbered from 1")?;
        Ok(Point::After { pass: pass.to_owned(), run })
    }
}

impl Point {
    /// The point that is reached when these passes have run.
    pub(crate) fn after(passes: &[Pass]) -> Point {
        passes.last().map_or(Point::Input, |last| Point::After {
            pass: last.name.clone(),
            run: passes.iter().filter(|pass| pass.name == last.name).count(),
        })
    }
}

/// A schedule, and how many of its passes run before the IR is looked at.
pub(crate) struct Stage {
    options: Options,
    schedule: Vec<Pass>,
    count: usize,
}

impl Stage {
    /// The stage at `point`, or else the one at which the topic has most to say.
    pub fn choose(topic: Topic, point: Option<&Point>, options: &Options) -> Result<Stage, Error> {
        let mut options = options.clone();
        let named = match point {
            Some(Point::After { pass, .. }) => Some(find_pass(pass, &options)?),
            _ => None,
        };
        if options.level == Level::O0 && options.passes.is_none() {
            // `-O0` runs no optional pass, so those that the question needs are run for it.
            let scheduled = options.schedule()?;
            options.passes = Some(match named {
                Some(pass) if pass.name == "promote" => vec![pass],
                Some(pass) if position_of(&scheduled, &pass.name, 1).is_err() => {
                    vec![passes::promote(), pass]
                }
                None if point.is_none() && topic.needs_promotion() => vec![passes::promote()],
                _ => Vec::new(),
            });
        }
        let schedule = options.schedule()?;
        let first_run_of = |name| position_of(&schedule, name, 1).ok();
        let count = match point {
            Some(Point::Input) => 0,
            Some(Point::End) => schedule.len(),
            // The account of a run starts from what that run was given.
            Some(Point::After { pass, run }) => {
                position_of(&schedule, pass, *run)? + usize::from(topic.pass() != Some(pass))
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
        cpu0_opt::optimise_observed(&mut module, &self.options, |event| {
            if event.moment == Moment::Before || event.step + 1 != self.count {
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
        if is_legal { Ok(()) } else { self.run(passes::legalise(), module) }
    }

    /// Runs one more pass.
    pub fn run(&self, pass: Pass, module: &mut Module) -> Result<(), Error> {
        let (Options { level, tune, .. }, passes) = (&self.options, Some(vec![pass]));
        let alone = Options { passes, stop_before_legalise: true, ..Options::default() };
        cpu0_opt::optimise(module, &Options { level: *level, tune: *tune, ..alone })?;
        Ok(())
    }
}

/// What was meant for a point need not be a pass, so the advice knows the other points too.
fn find_pass(name: &str, options: &Options) -> Result<Pass, cpu0_opt::Error> {
    options.find_pass(name).map_err(|_| {
        let passes = options.known_passes().into_iter().map(|pass| pass.name);
        let advice = cpu0_text::did_you_mean(name, passes.chain(["input".into(), "end".into()]));
        cpu0_opt::Error::UnknownPass { name: name.to_owned(), advice }
    })
}
