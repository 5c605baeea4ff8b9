//! Where the cycles went: by instruction, by line, by function and by chain of calls.
//!
//! An instruction is charged every cycle by which it lengthened the run. So a stall goes to the
//! instruction that waited, and the profile adds up to the total exactly.

mod calls;
mod cost;
mod formats;
mod scope;
mod variables;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use cpu0_image::{Image, SourceLine, disassemble};
use cpu0_isa::{Class, Instruction};
use cpu0_machine::{Machine, Observer, Step, Verdict};
use cpu0_timing::{CacheCounters, Level, Stalls};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Confined, Frame};
use calls::{Calls, Chain, Edge, Function, Inclusive};
pub use cost::Cost;
pub(crate) use formats::causes;
use scope::Meter;
pub use scope::Scope;
pub use variables::VariableCost;
use variables::Variables;

const MOST_OPEN_CALLS: usize = 64;

/// Watches a run from its reset.
#[derive(Clone)]
pub struct Profiler {
    sites: FxHashMap<u32, Site>,
    calls: Calls,
    variables: Variables,
    meter: Option<Meter>,
    /// The cost of the run so far, within the scope.
    now: Cost,
    seen: Seen,
    /// The latest instruction that was not in a delay slot.
    previous_address: u32,
}

/// The machine's counts after the instruction before, from which the next one's share is found.
#[derive(Clone, Default)]
struct Seen {
    cycles: u64,
    stalls: Stalls,
    mispredicted: u64,
    data_cache: CacheCounters,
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
    stalls: Stalls,
    taken: u64,
}

/// Serialised, it is the `profile` of the JSON; displayed, a table of the costliest places.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// The one with the most cycles of its own first.
    pub functions: Vec<FunctionCost>,
    /// The costliest first.
    pub lines: Vec<LineCost>,
    /// In order of address.
    pub instructions: Vec<InstructionCost>,
    /// The conditional ones, the most often mispredicted first.
    pub branches: Vec<BranchCost>,
    /// With a data cache; the one with the most misses first.
    pub variables: Vec<VariableCost>,
    #[serde(skip)]
    pub(crate) cycles: u64,
    #[serde(skip)]
    pub(crate) chains: Vec<Chain>,
    /// The innermost calls that had not returned, by their addresses.
    #[serde(skip)]
    pub(crate) open_calls: Vec<u32>,
    #[serde(skip)]
    edges: BTreeMap<Edge, Inclusive>,
    #[serde(skip)]
    pub(crate) image: Arc<Image>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FunctionCost {
    pub name: String,
    pub address: u32,
    pub calls: u64,
    /// Its own, without its callees'.
    #[serde(flatten)]
    pub cost: Cost,
    pub stalls: Stalls,
    /// With its callees', counting recursion once.
    pub total_cycles: u64,
    /// The costliest first.
    pub callers: Vec<Caller>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Caller {
    pub name: String,
    pub calls: u64,
    /// This caller's part of the callee's `total_cycles`.
    pub total_cycles: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineCost {
    pub file: String,
    pub line: u32,
    #[serde(flatten)]
    pub cost: Cost,
    pub stalls: Stalls,
}

#[derive(Clone, Debug, Serialize)]
pub struct InstructionCost {
    pub pc: u32,
    pub text: String,
    /// The address of its function.
    pub function: u32,
    #[serde(flatten)]
    pub cost: Cost,
    pub stalls: Stalls,
}

#[derive(Clone, Debug, Serialize)]
pub struct BranchCost {
    #[serde(flatten)]
    pub place: Frame,
    pub text: String,
    pub runs: u64,
    pub taken: u64,
    pub mispredicted: u64,
}

impl Profiler {
    /// With a scope, what runs outside it costs nothing.
    pub fn new(machine: &Machine, scope: Option<Scope>) -> Profiler {
        Profiler {
            sites: FxHashMap::default(),
            calls: Calls::new(machine),
            variables: Variables::default(),
            meter: scope.map(|scope| Meter::new(scope, machine)),
            now: Cost::default(),
            seen: Seen::default(),
            previous_address: machine.pc(),
        }
    }

    /// The statistics of the scope, if there is one.
    pub fn confined(&self, machine: &Machine) -> Option<Confined> {
        self.meter.as_ref().map(|meter| meter.read(machine))
    }

    fn branches(&self, image: &Image) -> Vec<BranchCost> {
        let has_branched =
            |site: &Site| site.instruction.op.class() == Class::Branch && site.function.is_some();
        let branches =
            self.sites.iter().filter(|(_, site)| has_branched(site)).map(|(&pc, site)| {
                BranchCost {
                    place: Frame::at(pc, image),
                    text: disassemble(site.instruction, pc, &image.symbols),
                    runs: site.cost.instructions,
                    taken: site.taken,
                    mispredicted: site.cost.mispredictions,
                }
            });
        branches.sorted_by_key(|it| (Reverse((it.mispredicted, it.runs)), it.place.pc)).collect()
    }

    pub fn finish(self, image: &Arc<Image>) -> Profile {
        let branches = self.branches(image);
        let describe = |(pc, site): (u32, Site)| {
            let text = disassemble(site.instruction, pc, &image.symbols);
            Some(InstructionCost {
                pc,
                text,
                function: site.function?,
                cost: site.cost,
                stalls: site.stalls,
            })
        };
        let instructions = self.sites.into_iter().filter_map(describe);
        let instructions = instructions.sorted_by_key(|instruction| instruction.pc).collect_vec();
        let lines = by_line(&instructions, image).into_iter();
        let lines = lines.map(|(at, (cost, stalls))| LineCost {
            file: at.file.to_string(),
            line: at.line,
            cost,
            stalls,
        });
        let open_calls = self.calls.sites().take(MOST_OPEN_CALLS).collect();
        let (edges, chains) = self.calls.finish(self.now);
        let mut profile = Profile {
            functions: Vec::new(),
            lines: lines.sorted_by_key(|line| Reverse(line.cost.cycles)).collect(),
            instructions,
            branches,
            variables: self.variables.finish(image),
            cycles: self.now.cycles,
            chains,
            open_calls,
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
            Site {
                instruction,
                symbol,
                function: None,
                cost: Cost::default(),
                stalls: Stalls::default(),
                taken: 0,
            }
        });
        if !step.in_delay_slot {
            let previous = std::mem::replace(&mut self.previous_address, address);
            if let Some(function) = site.symbol.filter(|&it| it != self.calls.current()) {
                self.calls.pass_on(function, previous, self.now);
            }
        }
        let (cost, stalls) = self.seen.cost(machine, step);
        let access = self.seen.data_access(machine, step);
        if self.meter.as_ref().is_none_or(Meter::is_inside) {
            site.function.get_or_insert(self.calls.current());
            site.cost += cost;
            site.taken += u64::from(step.transfer.is_some_and(|transfer| transfer.taken));
            stalls.iter().for_each(|stalls| site.stalls.add_times(stalls, 1));
            self.calls.charge(cost.cycles);
            self.now += cost;
            if let Some((address, cost)) = access {
                self.variables.charge(address, cost, machine, &self.calls);
            }
        }
        self.calls.follow(machine, step, self.now);
        if let Some(meter) = &mut self.meter {
            meter.look_ahead(machine, self.calls.depth());
        }
        Ok(())
    }
}

impl Seen {
    /// What the instruction cost, and why, if that was more than its one cycle.
    #[inline]
    fn cost(&mut self, machine: &Machine, step: &Step) -> (Cost, Option<Stalls>) {
        let (timing, cycles) = (machine.timing(), machine.cycles());
        let mispredicted = timing.scoreboard.counters.mispredicted;
        let cost = Cost {
            cycles: cycles - std::mem::replace(&mut self.cycles, cycles),
            instructions: 1,
            fetch_stalls: u64::from(step.fetch_penalty != Default::default()),
            data_stalls: u64::from(step.data_penalty != Default::default()),
            mispredictions: mispredicted - std::mem::replace(&mut self.mispredicted, mispredicted),
        };
        let stalls = (cost.cycles > 1).then(|| timing.stalls());
        (cost, stalls.map(|now| now.since(&std::mem::replace(&mut self.stalls, now))))
    }

    /// The address for which the instruction used the data cache, and what that counted.
    #[inline]
    fn data_access(&mut self, machine: &Machine, step: &Step) -> Option<(u32, CacheCounters)> {
        let address = step.access?.address;
        let now = machine.timing().caches.as_ref()?.counters_of(Level::Data)?;
        let cost = now - std::mem::replace(&mut self.data_cache, now);
        (cost.accesses() > 0).then_some((address, cost))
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
        let describe = |(address, (cost, stalls))| {
            let callers = callers.remove(&address).unwrap_or_default().into_values();
            let callers = callers.sorted_by_key(|it| Reverse(it.total_cycles)).collect_vec();
            let total_cycles = match address == self.chains[0].function {
                true => self.cycles,
                false => callers.iter().map(|caller| caller.total_cycles).sum(),
            };
            let calls = callers.iter().map(|caller| caller.calls).sum();
            FunctionCost {
                name: self.name(address),
                address,
                calls,
                cost,
                stalls,
                total_cycles,
                callers,
            }
        };
        let costs = self.instructions.iter().map(|it| (it.function, it));
        let functions = sum_by_key(costs).into_iter().map(describe);
        functions.sorted_by_key(|it| (Reverse(it.cost.cycles), it.address)).collect()
    }
}

pub(crate) fn by_line<'a>(
    instructions: impl IntoIterator<Item = &'a InstructionCost>,
    image: &Image,
) -> BTreeMap<&SourceLine, (Cost, Stalls)> {
    sum_by_key(instructions.into_iter().filter_map(|it| Some((image.lines.at(it.pc)?, it))))
}

fn sum_by_key<'a, Key: Ord>(
    instructions: impl Iterator<Item = (Key, &'a InstructionCost)>,
) -> BTreeMap<Key, (Cost, Stalls)> {
    let mut sums = BTreeMap::<Key, (Cost, Stalls)>::new();
    for (key, instruction) in instructions {
        let (cost, stalls) = sums.entry(key).or_default();
        *cost += instruction.cost;
        stalls.add_times(&instruction.stalls, 1);
    }
    sums
}
