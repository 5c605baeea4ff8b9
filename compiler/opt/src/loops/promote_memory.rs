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
    preheader: Block,
    place: Place,
    ty: Type,
    access: Access,
    users: Vec<Value>,
}

struct Search<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    nest: &'a Nest,
    aliases: Aliases<'a>,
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
        let mut accesses = self.nest.instructions(function, id);
        accesses.retain(|&value| {
            let reads = matches!(function[value], Op::Load { .. } | Op::Call(_));
            (reads || function.writes_memory(symbols, value)) && !self.claimed.contains(value)
        });
        let mut locations = Vec::new();
        for &store in accesses.iter().filter(|_| accesses.len() <= MOST_ACCESSES) {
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
    fn location(&self, id: Loop, store: Value, accesses: &[Value]) -> Option<Location> {
        let Search { function, symbols, aliases, .. } = self;
        let Op::Store { value, access, .. } = function[store] else { return None };
        let (place, ty) = (aliases.place_written(function, store)?, function.ty(value));
        let preheader =
            self.nest.preheader(id).filter(|_| self.nest.is_invariant(id, place.base))?;
        let is_same = |(other_address, other_ty, other_access)| {
            function.split_offset(other_address) == (place.base, place.offset)
                && (other_ty, other_access) == (ty, access)
                && !access.volatile
        };
        let mut users = Vec::new();
        for &other in accesses {
            if function.scalar_access(other).is_some_and(is_same) {
                users.push(other);
            } else if aliases.may_observe(function, other, &place)
                || aliases.may_write(function, other, &place)
            {
                return None;
            }
        }
        let saved: f32 = users.iter().map(|&user| self.frequencies.of(self.nest.home(user))).sum();
        if saved <= 3.0 * self.frequencies.of(preheader) {
            return None;
        }
        let access = if self.nest.certain_to_run(function, symbols, id).contains(store) {
            access
        } else {
            let variable = function.as_global(place.base).and_then(|it| symbols[it].as_variable());
            let is_constant = variable.is_some_and(|variable| variable.constant);
            // If the store never runs, what is put back may be of any class, and must not fault.
            let is_writable = !is_constant && function.is_in_bounds(symbols, store);
            is_writable.then_some(Access { class: 0, ..access })?
        };
        Some(Location { id, preheader, place, ty, access, users })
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
    let Location { id, preheader, place, ty, access, ref users } = *location;
    let name = match function[place.base] {
        Op::Global(symbol) => format!("{}{}", cpu0_ir::debug::STAND_IN, symbols[symbol].name),
        _ => "kept".to_owned(),
    };
    let (stand_in, plain) = (function.add_variable(ty, name), Access::natural(ty));
    let home = |builder: &mut Builder| builder.offset(place.base, place.offset as u32);
    function.build_before_terminator(preheader, |builder| {
        builder.location = builder.function.location_of(users[0]);
        // Until the first store, the memory may hold another class.
        let address = home(builder);
        let value = builder.load(ty, address, Access { class: 0, ..access });
        builder.store(stand_in, value, plain);
    });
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
