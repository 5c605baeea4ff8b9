//! What a pass is given besides the code: settings, cached analyses, and fuel.

use std::collections::BTreeMap;
use std::time::Duration;

use cpu0_ir::Symbols;
use cpu0_ir::analysis::Analyses;

use crate::Options;
use crate::interprocedural::Callees;

/// The surroundings of a pass over one function.
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) symbols: &'a Symbols,
    pub(crate) little_endian: bool,
    /// Whether legalisation is past, so that nothing may be made that the back end lacks.
    pub(crate) legal: bool,
    /// The manager empties this cache after a pass that may have changed the CFG.
    pub(crate) analyses: &'a mut Analyses,
    /// Present in a bottom-up pass.
    pub(crate) callees: Option<Callees<'a>>,
    pub(crate) meter: &'a mut Meter,
}

impl Context<'_> {
    /// Asks for leave to make one rewrite, and counts it under `counter`.
    #[inline]
    pub(crate) fn spend(&mut self, counter: &'static str) -> bool {
        self.meter.spend(counter)
    }

    /// Asks for leave to make one rewrite of `count` things.
    pub(crate) fn spend_on_many(&mut self, counter: &'static str, count: usize) -> bool {
        self.meter.spend_on_many(counter, count)
    }

    /// Whether the next [`Context::spend`] will succeed.
    #[inline]
    pub(crate) fn has_fuel(&self) -> bool {
        self.meter.has_fuel()
    }
}

/// The surroundings of a pass over the module.
pub(crate) struct ModuleContext<'a> {
    pub(crate) options: &'a Options,
    pub(crate) meter: &'a mut Meter,
}

impl ModuleContext<'_> {
    /// Asks for leave to make one rewrite, and counts it under `counter`.
    pub(crate) fn spend(&mut self, counter: &'static str) -> bool {
        self.meter.spend(counter)
    }
}

/// What the optimiser did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many rewrites of each kind each pass made, by pass and kind, such as
    /// `("licm", "hoisted")`.
    pub counters: BTreeMap<(&'static str, &'static str), u64>,
    /// The time in each pass, summed over all threads. That of `analyses` is the manager's.
    pub timings: BTreeMap<&'static str, Duration>,
    /// The number of optional rewrites, which is the fuel that they took.
    pub rewrites: u64,
}

/// Hands out fuel, and keeps the report.
#[derive(Debug)]
pub(crate) struct Meter {
    pub(super) report: Report,
    pub(super) pass: &'static str,
    fuel: u64,
    counting: bool,
}

impl Meter {
    pub(super) fn new(options: &Options) -> Meter {
        let fuel = options.fuel.unwrap_or(u64::MAX);
        Meter { report: Report::default(), pass: "", fuel, counting: options.count }
    }

    #[inline]
    pub(crate) fn spend(&mut self, counter: &'static str) -> bool {
        self.spend_on_many(counter, 1)
    }

    #[inline]
    pub(crate) fn spend_on_many(&mut self, counter: &'static str, count: usize) -> bool {
        if self.report.rewrites == self.fuel {
            return false;
        }
        self.report.rewrites += 1;
        if self.counting {
            *self.report.counters.entry((self.pass, counter)).or_default() += count as u64;
        }
        true
    }

    #[inline]
    pub(crate) fn has_fuel(&self) -> bool {
        self.report.rewrites < self.fuel
    }

    /// Adds what another thread measured.
    pub(super) fn absorb(&mut self, other: Meter) {
        self.report.rewrites += other.report.rewrites;
        for (key, count) in other.report.counters {
            *self.report.counters.entry(key).or_default() += count;
        }
        for (pass, time) in other.report.timings {
            *self.report.timings.entry(pass).or_default() += time;
        }
    }
}
