//! Reaching definitions: the writes whose effect may still be in memory.
//!
//! A forward problem whose meet is union. An SSA value has one definition, so the question is
//! worth asking only of memory, and above all of variables that still live in stack slots. A
//! definition is a store, copy or fill; a later one to all of the same bytes kills it.

use rustc_hash::FxHashMap;

use super::dataflow::{Direction, Problem};
use super::{Aliases, Place};
use crate::{Function, Set, Value};

/// The problem of reaching definitions, for [`super::dataflow::solve`].
#[derive(Debug)]
pub struct ReachingDefinitions {
    domain: Vec<Value>,
    places: FxHashMap<Value, Place>,
    /// The definitions at constant offsets from each leaf. Any other base may differ from one
    /// round of a loop to the next, so a write through it kills nothing.
    by_base: FxHashMap<Value, Vec<Value>>,
}

impl ReachingDefinitions {
    /// States the problem for a function.
    pub fn new(function: &Function, aliases: &Aliases) -> Self {
        let (places, by_base) = Default::default();
        let mut problem = ReachingDefinitions { domain: Vec::new(), places, by_base };
        for value in function.instructions() {
            let Some(place) = aliases.place_written(function, value) else { continue };
            problem.domain.push(value);
            problem.places.insert(value, place);
            if function[place.base].is_leaf() {
                problem.by_base.entry(place.base).or_default().push(value);
            }
        }
        problem
    }

    /// Every definition.
    pub fn domain(&self) -> &[Value] {
        &self.domain
    }
}

impl Problem for ReachingDefinitions {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Set<Value> {
        Set::default()
    }

    fn meet(&self, reaching: &mut Set<Value>, other: &Set<Value>) {
        reaching.union_with(other);
    }

    fn transfer(&self, instruction: Value, reaching: &mut Set<Value>) {
        let Some(place) = self.places.get(&instruction) else { return };
        for &earlier in self.by_base.get(&place.base).into_iter().flatten() {
            if place.covers(&self.places[&earlier]) {
                reaching.remove(earlier);
            }
        }
        reaching.insert(instruction);
    }
}
