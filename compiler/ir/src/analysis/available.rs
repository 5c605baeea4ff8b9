//! Available expressions: those that every path has computed, with nothing since to change them.
//!
//! A forward problem whose meet is intersection. In SSA an operand never changes, so only loads
//! are ever killed, by what may write their memory. An expression goes by the first instruction
//! that computes it, its *representative*.

use rustc_hash::FxHashMap;

use super::dataflow::{Direction, Problem};
use super::{Aliases, Place};
use crate::{Function, Op, Set, Symbols, Table, Value};

/// The problem of available expressions, for [`super::dataflow::solve`].
#[derive(Debug)]
pub struct AvailableExpressions<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    aliases: &'a Aliases<'a>,
    representative: Table<Value, Option<Value>>,
    domain: Vec<Value>,
    loads: Vec<(Value, Place)>,
}

impl<'a> AvailableExpressions<'a> {
    /// States the problem for every expression and ordinary load of a function.
    pub fn new(function: &'a Function, symbols: &'a Symbols, aliases: &'a Aliases) -> Self {
        Self::over(function, symbols, aliases, Self::occurrences(function))
    }

    /// States it only for these expressions, each given by the instructions that compute it.
    pub fn over(
        function: &'a Function,
        symbols: &'a Symbols,
        aliases: &'a Aliases,
        groups: Vec<Vec<Value>>,
    ) -> Self {
        let mut representative = Table::filled(function.values.len(), None);
        for group in &groups {
            group.iter().for_each(|&value| representative[value] = Some(group[0]));
        }
        let domain: Vec<Value> = groups.iter().map(|group| group[0]).collect();
        let with_place = |&value: &Value| Some((value, aliases.place_read(function, value)?));
        let loads = domain.iter().filter_map(with_place).collect();
        AvailableExpressions { function, symbols, aliases, representative, domain, loads }
    }

    /// The representative of each expression.
    pub fn domain(&self) -> &[Value] {
        &self.domain
    }

    /// The representative of what an instruction computes, if that is in the domain.
    pub fn representative(&self, instruction: Value) -> Option<Value> {
        self.representative[instruction]
    }
    /// The instructions that compute each expression, in order of appearance.
    pub fn occurrences(function: &Function) -> Vec<Vec<Value>> {
        let mut groups: Vec<Vec<Value>> = Vec::new();
        let mut positions = FxHashMap::default();
        for value in function.instructions() {
            let op = &function[value];
            if op.is_expression() || matches!(op, Op::Load { access, .. } if !access.volatile) {
                let position = *positions.entry((op, function.ty(value))).or_insert(groups.len());
                groups.resize(groups.len().max(position + 1), Vec::new());
                groups[position].push(value);
            }
        }
        groups
    }
}

impl Problem for AvailableExpressions<'_> {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Set<Value> {
        Set::default()
    }

    fn meet(&self, available: &mut Set<Value>, other: &Set<Value>) {
        available.intersect_with(other);
    }

    fn transfer(&self, instruction: Value, available: &mut Set<Value>) {
        if let Some(expression) = self.representative[instruction] {
            available.insert(expression);
        } else if self.function.writes_memory(self.symbols, instruction) {
            for (load, place) in &self.loads {
                if available.contains(*load)
                    && self.aliases.may_feed(self.function, instruction, place)
                {
                    available.remove(*load);
                }
            }
        }
    }
}
