//! What a caller may ask of the optimiser, and the schedule of passes that comes of it.

use std::time::Duration;

use cpu0_isa::MissingUnits;

use crate::error::Error;
use crate::goal::{Level, Tune};
use crate::levels::passes_at;
use crate::pass::Pass;
use crate::passes::{self, LEGALISE, SOFT_ARITHMETIC};

/// The settings of one run of the optimiser.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Chooses the list of passes, and their appetite for code growth.
    pub level: Level,
    /// Chooses the costs of instructions.
    pub tune: Tune,
    /// What the core cannot do. The back end and the assembler must be told the same.
    pub missing: MissingUnits,
    /// Assume nothing about functions with the names of the C library.
    pub freestanding: bool,
    /// Run these passes in place of the level's list.
    pub passes: Option<Vec<Pass>>,
    /// Put these into that list, one after another. See [`Options::add_pass`].
    pub added: Vec<(Position, Pass)>,
    /// Skip the passes with these names.
    pub disabled: Vec<String>,
    /// Make only so many optional rewrites, always the same ones. Bisecting this number finds the
    /// rewrite that breaks a program.
    pub fuel: Option<u64>,
    /// Run the verifier after each built-in pass too. It always runs after any other.
    pub verify_each: bool,
    /// Leave out legalisation and what follows it. The result is not fit for the back end.
    pub stop_before_legalise: bool,
    /// Fill in [`crate::Report::counters`].
    pub count: bool,
    /// Fill in [`crate::Report::timings`], by this time since some fixed moment.
    pub clock: Option<fn() -> Duration>,
}

/// Where a pass goes in a list. The runs of a pass are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    First,
    Last,
    /// Just before this run of the pass with this name.
    Before(String, usize),
    /// Just after it.
    After(String, usize),
    /// In place of every run of the pass with this name.
    InPlaceOf(String),
}

impl Options {
    /// Adds a pass to the level's list, or to that of [`Options::passes`].
    pub fn add_pass(&mut self, position: Position, pass: Pass) {
        self.added.push((position, pass));
    }

    /// Every pass that can be named: those that these options bring, and then the built-in ones.
    pub fn known_passes(&self) -> Vec<Pass> {
        let brought = self.added.iter().map(|entry| &entry.1).chain(self.passes.iter().flatten());
        brought.filter(|pass| !pass.is_built_in).cloned().chain(passes::all()).collect()
    }

    /// The first of the known passes that has this name.
    pub fn find_pass(&self, name: &str) -> Result<Pass, Error> {
        let known = self.known_passes();
        known.iter().find(|pass| pass.name == name).cloned().ok_or_else(|| {
            let advice = cpu0_text::did_you_mean(name, known.iter().map(|pass| pass.name.as_str()));
            Error::UnknownPass { name: name.to_owned(), advice }
        })
    }

    /// The passes that are to run, in order.
    pub fn schedule(&self) -> Result<Vec<Pass>, Error> {
        self.disabled.iter().try_for_each(|name| self.check_optional(name))?;
        let listed = self.passes.clone().unwrap_or_else(|| passes_at(self.level));
        let mut schedule = Vec::from_iter(listed.iter().flat_map(|pass| self.expand(pass)));
        let legalisation = |schedule: &[Pass]| position_of(schedule, LEGALISE, 1).ok();
        if legalisation(&schedule).is_none() && !self.stop_before_legalise {
            schedule.push(passes::legalise());
        }
        let mut last = Vec::new();
        for (position, pass) in &self.added {
            let index = match position {
                Position::First => 0,
                Position::Before(name, run) => self.place(&schedule, name, *run)?,
                Position::After(name, run) => self.place(&schedule, name, *run)? + 1,
                Position::InPlaceOf(name) => {
                    schedule = self.replace(&schedule, name, pass)?;
                    continue;
                }
                Position::Last => {
                    last.extend(self.expand(pass));
                    continue;
                }
            };
            schedule.splice(index..index, self.expand(pass));
        }
        if self.stop_before_legalise && self.passes.is_none() {
            schedule.truncate(legalisation(&schedule).unwrap_or(schedule.len()));
        }
        schedule.extend(last);
        schedule.iter().try_for_each(check_name)?;
        schedule.retain(|pass| !self.disabled.contains(&pass.name));
        let mut late = schedule.iter().skip_while(|pass| pass.name != LEGALISE);
        if let Some(pass) = late.find(|pass| pass.is_early) {
            return Err(Error::TooLate(pass.name.clone()));
        }
        // A user's pass may make any operation, wherever it runs.
        let mut since_legalisation = schedule.iter().rev().take_while(|pass| pass.name != LEGALISE);
        if !self.stop_before_legalise && since_legalisation.any(|pass| !pass.is_built_in) {
            schedule.push(passes::legalise());
        }
        if !self.stop_before_legalise && self.missing.any() {
            schedule.push(passes::soft_arithmetic());
        }
        Ok(schedule)
    }

    /// A pass after those that it follows. A disabled one still holds its place, but needs nothing.
    fn expand(&self, pass: &Pass) -> Vec<Pass> {
        let earlier = pass.follows.iter().filter(|_| !self.disabled.contains(&pass.name));
        earlier.flat_map(|earlier| self.expand(earlier)).chain([pass.clone()]).collect()
    }

    fn place(&self, schedule: &[Pass], name: &str, run: usize) -> Result<usize, Error> {
        self.find_pass(name).and(position_of(schedule, name, run))
    }

    fn replace(&self, schedule: &[Pass], name: &str, new: &Pass) -> Result<Vec<Pass>, Error> {
        self.check_optional(name).and(position_of(schedule, name, 1))?;
        let substitute =
            |old: &Pass| if old.name == name { self.expand(new) } else { vec![old.clone()] };
        Ok(schedule.iter().flat_map(substitute).collect())
    }

    fn check_optional(&self, name: &str) -> Result<(), Error> {
        let name = self.find_pass(name)?.name;
        let is_required = [LEGALISE, SOFT_ARITHMETIC].contains(&&*name);
        if is_required { Err(Error::RequiredPass(name)) } else { Ok(()) }
    }
}

/// Where a run of a pass stands in a schedule. The first is run 1.
pub fn position_of(schedule: &[Pass], name: &str, run: usize) -> Result<usize, Error> {
    let runs = Vec::from_iter((0..schedule.len()).filter(|&index| schedule[index].name == name));
    let missing = || Error::NotScheduled { pass: name.to_owned(), runs: runs.len() };
    runs.get(run.wrapping_sub(1)).copied().ok_or_else(missing)
}

/// A name must fit in a list of names and before a run's number, and mean nothing else there.
fn check_name(Pass { name, is_built_in, .. }: &Pass) -> Result<(), Error> {
    let is_word = name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
    let is_taken = ["", "all", "input", "end", LEGALISE].contains(&name.as_str());
    if *is_built_in || is_word && !is_taken { Ok(()) } else { Err(Error::BadName(name.clone())) }
}
