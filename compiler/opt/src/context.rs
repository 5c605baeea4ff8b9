//! What a pass is given besides the code: its goal, cached analyses, and fuel.

use std::collections::BTreeMap;

use cpu0_ir::Symbols;
use cpu0_ir::analysis::Analyses;

use crate::calls::Callees;
use crate::goal::Goal;

/// The surroundings of a pass over one function.
pub struct Context<'a> {
    pub goal: Goal,
    /// Whether legalisation is past, so that the back end has an instruction for each operation.
    pub legal: bool,
    pub symbols: &'a Symbols,
    pub little_endian: bool,
    /// The CFG, dominators and loops. The manager empties this cache after a pass that may have
    /// changed an edge.
    pub analyses: &'a mut Analyses,
    /// Present in a bottom-up pass.
    pub(crate) callees: Option<Callees<'a>>,
    pub meter: &'a mut Meter,
}

impl Context<'_> {
    /// Short for [`Meter::spend`].
    #[inline]
    pub fn spend(&mut self, counter: &'static str) -> bool {
        self.meter.spend(counter)
    }
}

/// The surroundings of a pass over the module. Its fields are as in [`Context`].
pub struct ModuleContext<'a> {
    pub goal: Goal,
    pub legal: bool,
    pub meter: &'a mut Meter,
}

impl ModuleContext<'_> {
    /// Short for [`Meter::spend`].
    pub fn spend(&mut self, counter: &'static str) -> bool {
        self.meter.spend(counter)
    }
}

/// Hands out fuel to one run of a pass, and counts what it was for.
#[derive(Debug)]
pub struct Meter {
    pub(crate) fuel: u64,
    pub(crate) spent: u64,
    /// `None` if nobody wants to know.
    pub(crate) counters: Option<BTreeMap<&'static str, u64>>,
}

impl Meter {
    /// Asks for leave to make one rewrite, and counts it under `counter`.
    #[inline]
    pub fn spend(&mut self, counter: &'static str) -> bool {
        self.spend_on_many(counter, 1)
    }

    /// Asks for leave to make one rewrite of `count` things.
    #[inline]
    pub fn spend_on_many(&mut self, counter: &'static str, count: usize) -> bool {
        if !self.has_fuel() {
            return false;
        }
        self.spent += 1;
        self.count(counter, count);
        true
    }

    /// Adds to a counter, without taking fuel.
    #[inline]
    pub fn count(&mut self, counter: &'static str, count: usize) {
        if let Some(counters) = &mut self.counters {
            *counters.entry(counter).or_default() += count as u64;
        }
    }

    /// Whether the next [`Meter::spend`] will succeed.
    #[inline]
    pub fn has_fuel(&self) -> bool {
        self.spent < self.fuel
    }
}
