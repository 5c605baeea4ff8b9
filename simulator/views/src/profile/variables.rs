//! The data cache's accesses and misses, charged to the variable that was asked for.

use std::cmp::Reverse;

use cpu0_image::Image;
use cpu0_isa::Reg;
use cpu0_machine::Machine;
use cpu0_timing::{CacheCounters, MissKinds};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::calls::{Calls, Function};

#[derive(Clone, Debug, Serialize)]
pub struct VariableCost {
    pub name: String,
    /// Of a variable with a symbol.
    pub address: Option<u32>,
    pub accesses: u64,
    pub misses: u64,
    #[serde(flatten)]
    pub kinds: MissKinds,
    /// Lost to its accesses, in both levels.
    pub stall_cycles: u64,
}

/// What an address belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Owner {
    Symbol(u32),
    Frame(Function),
    Heap,
    /// Such as a string literal.
    Unnamed,
}

#[derive(Clone, Default)]
pub(super) struct Variables {
    costs: FxHashMap<Owner, CacheCounters>,
}

impl Variables {
    pub fn charge(&mut self, address: u32, cost: CacheCounters, machine: &Machine, calls: &Calls) {
        let stack_pointer = machine.registers[Reg::SP];
        let owner = match machine.image().segment_at(address) {
            Some(_) => machine
                .image()
                .locate(address)
                .map_or(Owner::Unnamed, |at| Owner::Symbol(at.symbol.address)),
            None if (1..=address).contains(&stack_pointer) => {
                Owner::Frame(calls.frame_owner(address))
            }
            None => Owner::Heap,
        };
        *self.costs.entry(owner).or_default() += cost;
    }

    /// Those with the most misses first.
    pub fn finish(self, image: &Image) -> Vec<VariableCost> {
        let costs =
            self.costs.into_iter().sorted_by_key(|&(owner, cost)| (Reverse(cost.misses()), owner));
        let describe = |(owner, cost): (Owner, CacheCounters)| VariableCost {
            name: match owner {
                Owner::Symbol(address) => image.symbols.name_of(address),
                Owner::Frame(function) => format!("(stack of {})", image.symbols.name_of(function)),
                Owner::Heap => "(heap)".into(),
                Owner::Unnamed => "(unnamed data)".into(),
            },
            address: if let Owner::Symbol(address) = owner { Some(address) } else { None },
            accesses: cost.accesses(),
            misses: cost.misses(),
            kinds: cost.kinds,
            stall_cycles: cost.waited_cycles,
        };
        costs.map(describe).collect()
    }
}
