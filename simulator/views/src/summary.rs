//! The result of a run: serialised it is the JSON, and displayed it is the statistics.

use std::collections::BTreeMap;
use std::fmt;

use cpu0_machine::{Machine, Stop};
use cpu0_timing::Cause;
use itertools::Itertools;
use serde::Serialize;

use crate::devices::DeviceSummary;
use crate::{
    Branches, CacheStatistics, Comparison, Confined, Dump, Explained, Profile, Statistics, grouped,
    percent,
};

/// The version of the JSON.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    schema: u32,
    pub(crate) outcome: &'static str,
    pub exit_code: u8,
    /// Which limit was met.
    limit: Option<&'static str>,
    pub(crate) model: String,
    pub(crate) cpu: String,
    pub(crate) endian: String,
    /// Of the whole run.
    #[serde(flatten)]
    pub statistics: Statistics,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confined: Option<Confined>,
    pc: u32,
    registers: [u32; 16],
    hi: u32,
    lo: u32,
    #[serde(flatten)]
    devices: DeviceSummary,
    pub findings: Vec<Explained>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    pub dumps: BTreeMap<String, Dump>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// On the default pipeline a delay slot hides every branch, so nothing is really predicted.
    #[serde(skip)]
    pub(crate) predicts: bool,
}

impl Summary {
    /// Has no findings, dumps or profile yet.
    pub fn new(machine: &Machine, stop: Stop) -> Summary {
        let timing = machine.timing();
        Summary {
            schema: SCHEMA,
            outcome: match stop {
                Stop::Exit(_) => "exit",
                Stop::Fault => "fault",
                Stop::Limit(_) => "limit",
                Stop::Paused | Stop::OutputClosed | Stop::OutputFailed => "interrupted",
            },
            exit_code: stop.exit_code(),
            limit: if let Stop::Limit(limit) = stop { Some(limit.name()) } else { None },
            model: machine.config().model.name.clone(),
            cpu: machine.cpu().to_string(),
            endian: machine.image().endian.to_string(),
            statistics: Statistics::new(&timing.tally()),
            confined: None,
            pc: machine.pc(),
            registers: machine.registers.general(),
            hi: machine.registers.hi,
            lo: machine.registers.lo,
            devices: DeviceSummary::new(machine.devices()),
            findings: Vec::new(),
            comparison: None,
            dumps: BTreeMap::new(),
            profile: None,
            predicts: machine.config().model.predictor.is_some()
                || timing.stalls()[Cause::Misprediction] > 0,
        }
    }

    /// The statistics that were asked for: those of the scope, or else of the whole run.
    pub fn chosen(&self) -> &Statistics {
        self.confined.as_ref().map_or(&self.statistics, |confined| &confined.statistics)
    }
}

/// The counts that are not zero, the largest first.
pub(crate) fn ranked(counts: &BTreeMap<&'static str, u64>) -> Vec<(&'static str, u64)> {
    let counts = counts.iter().map(|(&name, &count)| (name, count)).filter(|&(_, count)| count > 0);
    counts.sorted_by_key(|&(_, count)| std::cmp::Reverse(count)).collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = |f: &mut fmt::Formatter, name: &str, count| {
            writeln!(f, "{name:<28}{:>16}", grouped(count))
        };
        let part = |f: &mut fmt::Formatter, name: &str, count, whole| {
            writeln!(f, "  {name:<26}{:>16}{:>7.1}%", grouped(count), percent(count, whole))
        };
        writeln!(f, "{:<28}{:>16}", "model", self.model)?;
        if let Some(Confined { name, entries, statistics }) = &self.confined {
            writeln!(f, "{:<28}{name:>16}", "confined to")?;
            total(f, "  entries", *entries)?;
            part(f, "of the run's cycles", statistics.cycles, self.statistics.cycles)?;
        }
        let shown = self.chosen();
        total(f, "cycles", shown.cycles)?;
        part(f, "issuing", shown.instructions, shown.cycles)?;
        if shown.fill > 0 {
            part(f, "pipeline fill", shown.fill, shown.cycles)?;
        }
        for (cause, cycles) in ranked(&shown.stalls) {
            part(f, &format!("{cause} stalls"), cycles, shown.cycles)?;
        }
        total(f, "instructions", shown.instructions)?;
        for (class, count) in ranked(&shown.mix) {
            part(f, class, count, shown.instructions)?;
        }
        writeln!(f, "{:<28}{:>16.3}", "CPI", shown.cycles_per_instruction())?;
        write!(f, "{}", self.devices)?;
        let Branches { conditional, taken, mispredicted, .. } = shown.branches;
        total(f, "conditional branches", conditional)?;
        part(f, "taken", taken, conditional)?;
        if self.predicts {
            part(f, "mispredicted", mispredicted, conditional)?;
        }
        for (name, CacheStatistics { counters, kinds, average_access_time }) in &shown.caches {
            total(f, &format!("{name} accesses"), counters.accesses())?;
            part(f, "misses", counters.misses(), counters.accesses())?;
            if let Some(kinds) = kinds {
                part(f, "  compulsory", kinds.compulsory, counters.accesses())?;
                part(f, "  capacity", kinds.capacity, counters.accesses())?;
                part(f, "  conflict", kinds.conflict, counters.accesses())?;
            }
            if counters.write_backs > 0 {
                part(f, "write-backs", counters.write_backs, counters.accesses())?;
            }
            if let Some(cycles) = average_access_time {
                writeln!(f, "  {:<26}{cycles:>16.3}", "average access time")?;
            }
        }
        Ok(())
    }
}
