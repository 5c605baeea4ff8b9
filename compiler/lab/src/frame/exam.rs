//! Runs a suite on a submission, and shrinks its first failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use rayon::prelude::*;

use super::lab::{Case, Failure, Lab, Suite, Verdict};
use super::report::{Report, Smallest};
use super::submission::Submission;
use crate::options::Judging;

/// A count and not a time, so that the same seed shrinks to the same input on any computer.
const MOST_SHRINKING_RUNS: usize = 200;

/// The chosen cases of one lab under one seed.
pub struct Exam {
    lab: String,
    pub seed: u32,
    /// The other options that shaped the suite.
    arguments: Vec<String>,
    suite: Suite,
}

impl Exam {
    pub fn new(lab: &dyn Lab, options: &Judging) -> Result<Exam, String> {
        let seed = options.seed.unwrap_or_else(|| fastrand::u32(..));
        let suite = lab.suite(&mut fastrand::Rng::with_seed(seed.into()));
        let mut suite = suite.map_err(|cause| format!("{}\n(seed {seed})", cause.trim_end()))?;
        let known = suite.iter().flat_map(|(name, _)| [name.as_str(), group(name)]).collect_vec();
        if let Some(name) = options.cases.iter().find(|name| !known.contains(&name.as_str())) {
            let hint = match known.iter().find(|full| full.ends_with(&format!("/{name}"))) {
                Some(full) => format!("; did you mean '{full}'?"),
                None => cpu0_text::did_you_mean(name, known),
            };
            return Err(format!("the lab has no case `{name}`{hint}"));
        }
        if !options.cases.is_empty() {
            suite
                .retain(|(name, _)| options.cases.iter().any(|it| it == name || it == group(name)));
        }
        let (lab, arguments) = (options.lab.display().to_string(), options.back_end.arguments());
        Ok(Exam { lab, seed, arguments, suite })
    }

    pub fn judge(&self, submission: &Submission) -> Report {
        let judge =
            |(name, case): &(String, Box<dyn Case>)| (name.clone(), run(&**case, submission));
        let cases: Vec<_> = self.suite.par_iter().with_max_len(1).map(judge).collect();
        let smallest = cases.iter().zip(&self.suite).find_map(|((name, result), (_, case))| {
            let (shrunk, failure) = shrink(&**case, result.as_ref().err()?.clone(), submission);
            let case = shrunk.as_ref().unwrap_or(case);
            let (input, files, repeat) =
                (case.input(), case.files(), self.repeat(name, submission));
            Some(Smallest { case: name.clone(), input, failure, repeat, files })
        });
        Report { lab: self.lab.clone(), seed: self.seed, cases, smallest }
    }

    /// The command that judges this case again, for a POSIX shell.
    fn repeat(&self, case: &str, submission: &Submission) -> String {
        let (seed, lab) = (self.seed.to_string(), &self.lab);
        let words = ["cpu0lab", "check", lab, "--seed", &seed, "--case", case].map(String::from);
        let quote = |word: String| shlex::try_quote(&word).unwrap_or_default().into_owned();
        words
            .into_iter()
            .chain(self.arguments.clone())
            .chain(submission.arguments())
            .map(quote)
            .join(" ")
    }
}

fn group(name: &str) -> &str {
    name.split_once('/').map_or(name, |(group, _)| group)
}

/// One submission that trips a fault of ours must not cost the others their grades.
fn run(case: &dyn Case, submission: &Submission) -> Result<Verdict, Failure> {
    submission.require_real()?;
    let ours = || Failure::new("internal", "cpu0lab itself failed on this case; please report it");
    catch_unwind(AssertUnwindSafe(|| case.judge(submission))).unwrap_or_else(|_| Err(ours()))
}

/// Moves to the first smaller case that fails in the same way, for as long as there is one.
fn shrink(
    start: &dyn Case,
    mut failure: Failure,
    submission: &Submission,
) -> (Option<Box<dyn Case>>, Failure) {
    let mut runs = 0..if failure.kind == Failure::TIMEOUT { 0 } else { MOST_SHRINKING_RUNS };
    let mut smallest: Option<Box<dyn Case>> = None;
    loop {
        let candidates = smallest.as_deref().unwrap_or(start).smaller();
        let found = runs.by_ref().zip(candidates).find_map(|(_, case)| {
            let next = run(&*case, submission).err()?;
            (next.kind == failure.kind || next.kind == Failure::TIMEOUT).then_some((case, next))
        });
        match found {
            Some((case, next)) if next.kind == failure.kind => {
                (smallest, failure) = (Some(case), next)
            }
            _ => return (smallest, failure),
        }
    }
}
