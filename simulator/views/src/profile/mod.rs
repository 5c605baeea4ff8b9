//! Where the cycles went: by instruction, by line, by function and by chain of calls.
//!
//! An instruction is charged every cycle by which it lengthened the run. So a stall goes to the
//! instruction that waited, and the profile adds up to the total exactly.

mod calls;
mod cost;
mod formats;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use cpu0_image::{Image, SourceLine, disassemble};
use cpu0_isa::Instruction;
use cpu0_machine::{Machine, Observer, Step, Verdict};
use cpu0_timing::Cause;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use calls::{Calls, Chain, Edge, Function, Inclusive};
pub(crate) use cost::Cost;

/// Watches a run from its reset.
#[derive(Clone)]
pub struct Profiler {
    sites: FxHashMap<u32, Site>,
    calls: Calls,
    /// The cost of the run so far.
    now: Cost,
    /// The latest instruction that was not in a delay slot.
    previous_address: u32,
}

/// An address that has been executed.
#[derive(Clone)]
struct Site {
    instruction: Instruction,
    /// The function whose symbol covers it.
    symbol: Option<Function>,
    /// The function in which it first ran.
    function: Option<Function>,
    cost: Cost,
}

/// Serialised, it is the `profile` of the JSON; displayed, a table of the costliest places.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// The one with the most cycles of its own first.
    pub(crate) functions: Vec<FunctionCost>,
    /// The costliest first.
    pub(crate) lines: Vec<LineCost>,
    /// In order of address.
    pub(crate) instructions: Vec<InstructionCost>,
    #[serde(skip)]
    pub(crate) cycles: u64,
    #[serde(skip)]
    pub(crate) chains: Vec<Chain>,
    #[serde(skip)]
    edges: BTreeMap<Edge, Inclusive>,
    #[serde(skip)]
    pub(crate) image: Arc<Image>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FunctionCost {
    pub name: String,
    pub address: u32,
    pub calls: u64,
    /// Its own, without its callees'.
    #[serde(flatten)]
    pub cost: Cost,
    /// With its callees', counting recursion once.
    pub total_cycles: u64,
    /// The costliest first.
    pub callers: Vec<Caller>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Caller {
    pub name: String,
    pub calls: u64,
    /// This caller's part of the callee's `total_cycles`.
    pub total_cycles: u64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LineCost {
    pub file: String,
    pub line: u32,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct InstructionCost {
    pub pc: u32,
    pub text: String,
    /// The address of its function.
    pub function: u32,
    #[serde(flatten)]
    pub cost: Cost,
}

impl Profiler {
    pub fn new(machine: &Machine) -> Profiler {
        Profiler {
            sites: FxHashMap::default(),
            calls: Calls::new(machine),
            now: Cost::default(),
            previous_address: machine.pc(),
        }
    }

    pub fn finish(self, image: &Arc<Image>) -> Profile {
        let describe = |(pc, site): (u32, Site)| {
            let text = disassemble(site.instruction, pc, &image.symbols);
            Some(InstructionCost { pc, text, function: site.function?, cost: site.cost })
        };
        let instructions = self.sites.into_iter().filter_map(describe);
        let instructions = instructions.sorted_by_key(|instruction| instruction.pc).collect_vec();
        let lines = by_line(&instructions, image).into_iter();
        let lines =
            lines.map(|(at, cost)| LineCost { file: at.file.to_string(), line: at.line, cost });
        let (edges, chains) = self.calls.finish(self.now);
        let mut profile = Profile {
            functions: Vec::new(),
            lines: lines.sorted_by_key(|line| Reverse(line.cost.cycles)).collect(),
            instructions,
            cycles: self.now.cycles,
            chains,
            edges,
            image: image.clone(),
        };
        profile.functions = profile.by_function();
        profile
    }
}

impl Observer for Profiler {
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        let Step { address, instruction, .. } = *step;
        let site = self.sites.entry(address).or_insert_with(|| {
            let symbol = machine.image().function_at(address);
            Site { instruction, symbol, function: None, cost: Cost::default() }
        });
        if !step.in_delay_slot {
            let previous = std::mem::replace(&mut self.previous_address, address);
            if let Some(function) = site.symbol.filter(|&it| it != self.calls.current()) {
                self.calls.pass_on(function, previous, self.now);
            }
        }
        let cycles = machine.cycles() - self.now.cycles;
        self.calls.charge(cycles);
        site.function.get_or_insert(self.calls.current());
        let cost = Cost {
            cycles,
            instructions: 1,
            fetch_stalls: u64::from(step.fetch_penalty != Default::default()),
            data_stalls: u64::from(step.data_penalty != Default::default()),
            mispredictions: step.redirect.is_some_and(|it| it.cause == Cause::Misprediction).into(),
        };
        site.cost += cost;
        self.now += cost;
        self.calls.follow(machine, step, self.now);
        Ok(())
    }
}

impl Profile {
    /// A function without a symbol goes by its address.
    pub(crate) fn name(&self, function: Function) -> String {
        self.image.symbols.name_of(function)
    }

    /// A function that was called from several places in one caller lists that caller once.
    fn by_function(&self) -> Vec<FunctionCost> {
        let mut callers: BTreeMap<Function, BTreeMap<Function, Caller>> = BTreeMap::new();
        for (edge, inclusive) in &self.edges {
            let fresh = || Caller { name: self.name(edge.caller), calls: 0, total_cycles: 0 };
            let caller =
                callers.entry(edge.callee).or_default().entry(edge.caller).or_insert_with(fresh);
            caller.calls += inclusive.calls;
            caller.total_cycles += inclusive.outermost_cycles;
        }
        let describe = |(address, cost)| {
            let callers = callers.remove(&address).unwrap_or_default().into_values();
            let callers = callers.sorted_by_key(|it| Reverse(it.total_cycles)).collect_vec();
            let total_cycles = match address == self.chains[0].function {
                true => self.cycles,
                false => callers.iter().map(|caller| caller.total_cycles).sum(),
            };
            let calls = callers.iter().map(|caller| caller.calls).sum();
            FunctionCost { name: self.name(address), address, calls, cost, total_cycles, callers }
        };
        let costs = self.instructions.iter().map(|it| (it.function, it.cost)).into_grouping_map();
        let functions = costs.sum().into_iter().map(describe);
        functions.sorted_by_key(|it| (Reverse(it.cost.cycles), it.address)).collect()
    }
}

pub(crate) fn by_line<'a>(
    instructions: impl IntoIterator<Item = &'a InstructionCost>,
    image: &Image,
) -> BTreeMap<&SourceLine, Cost> {
    let costs = instructions.into_iter().filter_map(|it| Some((image.lines.at(it.pc)?, it.cost)));
    BTreeMap::from_iter(costs.into_grouping_map().sum())
}
