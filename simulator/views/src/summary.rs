//! The result of a run: serialised it is the JSON, and displayed it is the statistics.

use std::collections::BTreeMap;
use std::fmt;

use cpu0_isa::{Class, Op};
use cpu0_machine::{Machine, Stop};
use cpu0_timing::{CacheCounters, Cause};
use itertools::Itertools;
use serde::Serialize;

use crate::devices::DeviceSummary;
use crate::{Dump, Explained, Profile, grouped, percent};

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
    pub(crate) instructions: u64,
    pub(crate) cycles: u64,
    pub(crate) fill: u64,
    pub(crate) stalls: BTreeMap<&'static str, u64>,
    /// By class of instruction.
    pub(crate) mix: BTreeMap<&'static str, u64>,
    /// By mnemonic, for those that ran.
    operations: BTreeMap<&'static str, u64>,
    pub(crate) branches: Branches,
    pub(crate) caches: BTreeMap<&'static str, CacheCounters>,
    pc: u32,
    registers: [u32; 16],
    hi: u32,
    lo: u32,
    #[serde(flatten)]
    devices: DeviceSummary,
    pub findings: Vec<Explained>,
    pub dumps: BTreeMap<String, Dump>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// On the default pipeline a delay slot hides every branch, so nothing is really predicted.
    #[serde(skip)]
    pub(crate) predicts: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Branches {
    pub conditional: u64,
    pub taken: u64,
    pub mispredicted: u64,
    pub unpredicted_targets: u64,
}

impl Summary {
    /// Has no findings, dumps or profile yet.
    pub fn new(machine: &Machine, stop: Stop) -> Summary {
        let timing = machine.timing();
        let counters = &timing.scoreboard.counters;
        let operations = || Op::ALL.iter().zip(counters.mix);
        let by_class = operations().map(|(op, count)| (<&str>::from(op.class()), count));
        let mix = BTreeMap::from_iter(by_class.into_grouping_map().sum());
        let used = operations().filter(|&(_, count)| count > 0);
        let caches = timing.caches.iter().flat_map(|caches| caches.counters());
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
            instructions: machine.instructions(),
            cycles: machine.cycles(),
            fill: timing.scoreboard.fill().min(machine.cycles()),
            stalls: timing.stalls().iter().map(|(cause, cycles)| (cause.name(), cycles)).collect(),
            operations: used.map(|(op, count)| (op.name(), count)).collect(),
            branches: Branches {
                conditional: mix[<&str>::from(Class::Branch)],
                taken: counters.taken,
                mispredicted: counters.mispredicted,
                unpredicted_targets: counters.unpredicted_targets,
            },
            mix,
            caches: caches.map(|(cause, counters)| (cause.name(), counters)).collect(),
            pc: machine.pc(),
            registers: machine.registers.general(),
            hi: machine.registers.hi,
            lo: machine.registers.lo,
            devices: DeviceSummary::new(machine.devices()),
            findings: Vec::new(),
            dumps: BTreeMap::new(),
            profile: None,
            predicts: machine.config().model.predictor.is_some()
                || timing.stalls()[Cause::Misprediction] > 0,
        }
    }

    pub(crate) fn cycles_per_instruction(&self) -> f64 {
        self.cycles as f64 / self.instructions.max(1) as f64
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
        total(f, "cycles", self.cycles)?;
        part(f, "issuing", self.instructions, self.cycles)?;
        if self.fill > 0 {
            part(f, "pipeline fill", self.fill, self.cycles)?;
        }
        for (cause, cycles) in ranked(&self.stalls) {
            part(f, &format!("{cause} stalls"), cycles, self.cycles)?;
        }
        total(f, "instructions", self.instructions)?;
        for (class, count) in ranked(&self.mix) {
            part(f, class, count, self.instructions)?;
        }
        writeln!(f, "{:<28}{:>16.3}", "CPI", self.cycles_per_instruction())?;
        write!(f, "{}", self.devices)?;
        let Branches { conditional, taken, mispredicted, .. } = self.branches;
        total(f, "conditional branches", conditional)?;
        part(f, "taken", taken, conditional)?;
        if self.predicts {
            part(f, "mispredicted", mispredicted, conditional)?;
        }
        for (name, cache) in &self.caches {
            let accesses = cache.reads + cache.writes;
            total(f, &format!("{name} accesses"), accesses)?;
            part(f, "misses", cache.read_misses + cache.write_misses, accesses)?;
            if cache.write_backs > 0 {
                part(f, "write-backs", cache.write_backs, accesses)?;
            }
        }
        Ok(())
    }
}
