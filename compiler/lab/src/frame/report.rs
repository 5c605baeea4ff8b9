//! The result of one submission, as text and as JSON.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::lab::{Failure, Figure, File, Verdict};

/// The version of the JSON.
const SCHEMA: u32 = 1;
const MOST_INPUT_LINES: usize = 80;

pub struct Report {
    pub lab: String,
    pub seed: u32,
    pub cases: Vec<(String, Result<Verdict, Failure>)>,
    pub smallest: Option<Smallest>,
}

/// The first failing case, shrunk.
#[derive(Serialize)]
pub struct Smallest {
    pub case: String,
    pub input: String,
    #[serde(flatten)]
    pub failure: Failure,
    pub repeat: String,
    #[serde(skip)]
    pub files: Vec<File>,
}

impl Report {
    /// The cases that passed, failed and were skipped.
    pub fn counts(&self) -> [usize; 3] {
        let count = |word| self.cases.iter().filter(|case| outcome(&case.1) == word).count();
        ["passed", "failed", "skipped"].map(count)
    }

    /// Skipped cases alone prove nothing.
    pub fn passes(&self) -> bool {
        let [passed, failed, _] = self.counts();
        passed > 0 && failed == 0
    }

    pub fn outcome(&self) -> &'static str {
        if self.passes() { "passed" } else { "failed" }
    }

    /// The figures of the cases that passed, added up.
    pub fn totals(&self) -> Vec<Figure> {
        let mut totals: Vec<Figure> = Vec::new();
        for (_, result) in &self.cases {
            let Ok(Verdict::Passed(figures)) = result else { continue };
            for figure in figures {
                let Some(total) = totals.iter_mut().find(|it| it.name == figure.name) else {
                    totals.push(figure.clone());
                    continue;
                };
                total.value += figure.value;
                for (name, value) in &figure.references {
                    *total.references.entry(name.clone()).or_default() += value;
                }
            }
        }
        totals
    }

    pub fn to_json(&self) -> Value {
        let cases = self.cases.iter().map(|(name, result)| {
            let (key, detail) = match result {
                Ok(Verdict::Passed(figures)) => ("figures", json!(figures)),
                Ok(Verdict::Skipped(reason)) => ("reason", json!(reason)),
                Err(failure) => ("failure", json!(failure)),
            };
            json!({ "name": name, "outcome": outcome(result), key: detail })
        });
        let [passed, failed, skipped] = self.counts();
        json!({
            "schema": SCHEMA, "lab": self.lab, "seed": self.seed, "outcome": self.outcome(),
            "passed": passed, "failed": failed, "skipped": skipped,
            "cases": cases.collect_vec(), "figures": self.totals(), "smallest": self.smallest,
        })
    }
}

fn outcome(result: &Result<Verdict, Failure>) -> &'static str {
    match result {
        Ok(Verdict::Passed(_)) => "passed",
        Ok(Verdict::Skipped(_)) => "skipped",
        Err(_) => "failed",
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut reasons = Vec::new();
        for (name, result) in &self.cases {
            match result {
                Ok(Verdict::Passed(_)) => {}
                Ok(Verdict::Skipped(reason)) => reasons.push(reason),
                Err(failure) => writeln!(f, "FAILED {name}: {}", failure.headline())?,
            }
        }
        if let Some(smallest) = &self.smallest {
            writeln!(f, "\n{smallest}")?;
        }
        for (count, reason) in reasons.into_iter().sorted().dedup_with_count() {
            writeln!(f, "{count} skipped: {reason}")?;
        }
        for Figure { name, value, references } in self.totals() {
            let others =
                references.iter().map(|(name, value)| format!("; {name} {value}")).join("");
            writeln!(f, "{name} in the cases that passed: {value}{others}")?;
        }
        let ([passed, ..], all) = (self.counts(), self.cases.len());
        let (lab, outcome, seed) = (&self.lab, self.outcome(), self.seed);
        writeln!(f, "{lab} {outcome}: {passed} of {all} cases passed (seed {seed})")
    }
}

impl fmt::Display for Smallest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "The smallest failing input, from {}:", self.case)?;
        let mut lines = self.input.lines();
        lines.by_ref().take(MOST_INPUT_LINES).try_for_each(|line| writeln!(f, "    {line}"))?;
        if let more @ 1.. = lines.count() {
            writeln!(f, "    … and {more} more lines, which --save=DIR writes")?;
        }
        writeln!(f, "{}repeat:   {}", self.failure, self.repeat)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (expected, got) = (self.expected.as_ref(), self.got.as_ref());
        for (label, text) in [("cause:", Some(&self.cause)), ("expected:", expected), ("got:", got)]
        {
            let Some(text) = text else { continue };
            writeln!(f, "{label:<10}{}", text.replace('\n', "\n          "))?;
        }
        Ok(())
    }
}
