//! Keeps a memory location in a register while a loop runs.
//!
//! If a loop stores to an invariant address, and all that can touch those bytes are loads and
//! stores of exactly them, then the value is loaded before the loop and stored on each way out. In
//! between it lives in a new stack slot, which promotion to SSA values then removes. Needs
//! preheaders.

use std::collections::BTreeMap;

use cpu0_ir::analysis::{Aliases, Frequencies, Place};
use cpu0_ir::{Access, Block, Builder, Function, Loop, Op, Set, Symbols, Type, Value};

use super::nest::Nest;
use crate::context::Context;

/// More than this many locations in one loop would only be spilled again.
const MOST_LOCATIONS: usize = 5;
/// A loop with more accesses than this is not searched.
const MOST_ACCESSES: usize = 200;

/// A location, and its loads and stores in one loop.
struct Location {
    id: Loop,
    place: Place,
    ty: Type,
    access: Access,
    users: Vec<Value>,
}

struct Search<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    nest: &'a Nest,
    aliases: Aliases,
    frequencies: Frequencies,
    /// The accesses that are already taken care of.
    claimed: Set<Value>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let symbols = context.symbols;
    let aliases = Aliases::new(function, symbols, &nest.cfg);
    let frequencies = Frequencies::new(function, symbols, &nest.cfg, &nest.loops);
    let mut search =
        Search { function, symbols, nest: &nest, aliases, frequencies, claimed: Set::default() };
    let mut locations: Vec<Location> =
        nest.loops.shallow().rev().flat_map(|id| search.locations(id)).collect();
    locations.retain(|_| context.spend("promoted"));
    let mut landings = BTreeMap::new();
    for location in &locations {
        promote(function, symbols, &nest, location, &mut landings);
    }
    !locations.is_empty()
}

impl Search<'_> {
    fn locations(&mut self, id: Loop) -> Vec<Location> {
        let (function, symbols) = (self.function, self.symbols);
        let touches_memory = |&(_, value): &(Block, Value)| {
            !self.claimed.contains(value)
                && (matches!(function[value], Op::Load { .. } | Op::Call(_))
                    || function.writes_memory(symbols, value))
        };
        let accesses: Vec<(Block, Value)> =
            self.nest.instructions(function, id).filter(touches_memory).collect();
        let mut locations = Vec::new();
        for &(_, store) in accesses.iter().filter(|_| accesses.len() <= MOST_ACCESSES) {
            if locations.len() < MOST_LOCATIONS
                && !self.claimed.contains(store)
                && let Some(location) = self.location(id, store, &accesses)
            {
                location.users.iter().for_each(|&user| self.claimed.insert(user));
                locations.push(location);
            }
        }
        locations
    }

    /// The location that `store` writes, if it can be promoted and that pays.
    fn location(&self, id: Loop, store: Value, accesses: &[(Block, Value)]) -> Option<Location> {
        let Search { function, symbols, aliases, .. } = self;
        let Op::Store { address, value, access } = function[store] else { return None };
        let (place, ty) = (aliases.place_written(function, store)?, function.ty(value));
        let preheader =
            self.nest.preheader(id).filter(|_| self.nest.is_invariant(id, place.base))?;
        let is_same = |other_address, other_ty, other_access: Access| {
            function.split_offset(other_address) == (place.base, place.offset)
                && other_ty == ty
                && other_access == access
                && !access.volatile
        };
        let (mut users, mut saved) = (Vec::new(), 0.0);
        for &(block, other) in accesses {
            match function[other] {
                Op::Load { address, access } if is_same(address, function.ty(other), access) => {}
                Op::Store { address, value, access }
                    if is_same(address, function.ty(value), access) => {}
                _ if aliases.may_observe(function, symbols, other, &place)
                    || aliases.may_write(function, symbols, other, &place) =>
                {
                    return None;
                }
                _ => continue,
            }
            users.push(other);
            saved += self.frequencies.of(block);
        }
        if saved <= 3.0 * self.frequencies.of(preheader) {
            return None;
        }
        let access = if self.nest.certain_to_run(function, symbols, id).contains(store) {
            access
        } else {
            // If the store never runs, what is put back may be of any class.
            self.is_writable(address, ty, access).then_some(Access { class: 0, ..access })?
        };
        Some(Location { id, place, ty, access, users })
    }

    /// Whether a store to this address cannot fault.
    fn is_writable(&self, address: Value, ty: Type, access: Access) -> bool {
        let Search { function, symbols, .. } = self;
        let is_constant = matches!(function[function.split_offset(address).0], Op::Global(symbol)
            if symbols[symbol].as_variable().is_none_or(|variable| variable.constant));
        !is_constant
            && function.is_dereferenceable(symbols, address, ty.bytes(), access.align.into())
    }
}

/// `landings` holds the block that has been put on each exit edge.
fn promote(
    function: &mut Function,
    symbols: &Symbols,
    nest: &Nest,
    location: &Location,
    landings: &mut BTreeMap<(Block, Block), Block>,
) {
    let Location { id, place, ty, access, ref users } = *location;
    let name = match function[place.base] {
        Op::Global(symbol) => format!("{}{}", cpu0_ir::debug::STAND_IN, symbols[symbol].name),
        _ => "kept".to_owned(),
    };
    let slot = function.add_slot(ty.bytes(), ty.bytes(), &name);
    let (stand_in, plain) = (function.slot_address(slot), Access::natural(ty));
    let home = |builder: &mut Builder| builder.offset(place.base, place.offset as u32);
    if let Some(preheader) = nest.preheader(id) {
        function.build_before_terminator(preheader, |builder| {
            builder.location = builder.function.location_of(users[0]);
            // Until the first store, the memory may hold another class.
            let address = home(builder);
            let value = builder.load(ty, address, Access { class: 0, ..access });
            builder.store(stand_in, value, plain);
        });
    }
    for (from, to) in nest.loops.exits(id, &nest.cfg) {
        let landing = *landings.entry((from, to)).or_insert_with(|| function.split_edge(from, to));
        function.build_before_terminator(landing, |builder| {
            builder.location = builder.function.location_of(users[0]);
            let (address, value) = (home(builder), builder.load(ty, stand_in, plain));
            builder.store(address, value, access);
        });
    }
    for &user in users {
        if let Op::Load { address, access } | Op::Store { address, access, .. } =
            &mut function[user]
        {
            (*address, *access) = (stand_in, plain);
        }
    }
}
