//! The facts that hold at one place: those of each definition, and those that the branches on the
//! way there reveal.
//!
//! A branch is an *assumption* in the blocks that its edge dominates. Assumptions are logged, so
//! that a walk over the dominator tree can take them back as it leaves a subtree.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{BinaryOp, Block, CastOp, Function, Id, Op, Predicate, Table, Type, Value};
use rustc_hash::FxHashMap;

use super::{Facts, transfer};

/// How deep into the operands of a condition an assumption reaches.
const ASSUMPTION_DEPTH: u32 = 4;

/// Finding the cases of one edge reads them all, so larger switches reveal nothing.
const SWITCH_LIMIT: usize = 64;

/// Two integers stand in one of five orders: equal, or less or greater when signed together with
/// less or greater when unsigned. This is a set of those, which is also what a predicate is.
type Orders = u8;

const ANY_ORDER: Orders = 0b11111;

fn orders(predicate: Predicate) -> Orders {
    match predicate {
        Predicate::Equal => 0b00001,
        Predicate::SignedLess => 0b00110,
        Predicate::SignedGreater => 0b11000,
        Predicate::UnsignedLess => 0b01010,
        Predicate::UnsignedGreater => 0b10100,
        _ => ANY_ORDER & !orders(predicate.inverse().expect("integer predicates have inverses")),
    }
}

/// The key under which a pair's orders are kept, and the orders that the comparison accepts.
fn relation(predicate: Predicate, left: Value, right: Value) -> ((Value, Value), Orders) {
    let predicate = if left < right { predicate } else { predicate.swapped() };
    ((left.min(right), left.max(right)), orders(predicate))
}

enum Undo {
    Facts(Value, Facts),
    Orders((Value, Value), Orders),
}

/// What is known at the place that a pass has reached.
#[derive(Default)]
pub(crate) struct Knowledge {
    /// Indexes `facts`, from 1. Most ids are of deleted values, so this table is kept narrow.
    positions: Table<Value, u32>,
    facts: Vec<Facts>,
    relations: FxHashMap<(Value, Value), Orders>,
    log: Vec<Undo>,
    /// The length of the log on entry to each dominator of the present block.
    scopes: Vec<usize>,
}

impl Knowledge {
    /// The facts about a value.
    #[inline]
    pub(crate) fn of(&self, function: &Function, value: Value) -> Facts {
        match (self.positions.get(value), &function[value]) {
            (Some(&position), _) if position != 0 => self.facts[position as usize - 1],
            (_, &Op::Const(bits)) => Facts::exactly(function.ty(value), bits),
            _ => Facts::unknown(function.ty(value)),
        }
    }

    /// The facts about the result of an instruction that would stand here.
    pub(crate) fn of_result(&self, function: &Function, op: &Op, ty: Type) -> Facts {
        if let Op::Compare(predicate, left, right) = *op
            && !self.relations.is_empty()
            && !predicate.is_float()
        {
            let (pair, accepted) = relation(predicate, left, right);
            match self.relations.get(&pair) {
                Some(possible) if possible & accepted == 0 => return Facts::exactly(ty, 0),
                Some(possible) if possible & !accepted == 0 => return Facts::exactly(ty, 1),
                _ => {}
            }
        }
        Facts::of_result(op, ty, |operand| self.of(function, operand))
    }

    /// Records what holds of a value wherever it is used.
    pub(crate) fn define(&mut self, value: Value, facts: Facts) {
        if self.positions.len() <= value.index() {
            self.positions.grow(value.index() * 2 + 1, 0);
        }
        match self.positions[value] {
            0 => {
                self.facts.push(facts);
                self.positions[value] = self.facts.len() as u32;
            }
            position => self.facts[position as usize - 1] = facts,
        }
    }

    /// Moves on to the next block in the dominator tree's preorder, which lies at this depth.
    pub(crate) fn enter(&mut self, function: &Function, cfg: &Cfg, block: Block, depth: u32) {
        let depth = depth as usize;
        if let Some(&mark) = self.scopes.get(depth) {
            self.forget_since(mark);
            self.scopes.truncate(depth);
        }
        self.scopes.push(self.mark());
        if let [predecessor] = *cfg.predecessors(block) {
            self.assume_edge(function, predecessor, block);
        }
    }

    /// A moment to return to with [`Knowledge::forget_since`].
    pub(crate) fn mark(&self) -> usize {
        self.log.len()
    }

    /// Takes back the assumptions made since `mark`.
    pub(crate) fn forget_since(&mut self, mark: usize) {
        while self.log.len() > mark
            && let Some(entry) = self.log.pop()
        {
            match entry {
                Undo::Facts(value, facts) => self.define(value, facts),
                Undo::Orders(pair, ANY_ORDER) => drop(self.relations.remove(&pair)),
                Undo::Orders(pair, orders) => drop(self.relations.insert(pair, orders)),
            }
        }
    }

    /// Assumes that control goes from `from` to `to`.
    pub(crate) fn assume_edge(&mut self, function: &Function, from: Block, to: Block) {
        match function.ending(from) {
            &Op::Branch { condition, if_true, if_false } if if_true != if_false => {
                self.assume(function, condition, Facts::exactly(Type::I1, (to == if_true).into()));
            }
            Op::Switch(switch) if switch.default != to && switch.cases.len() <= SWITCH_LIMIT => {
                let cases = switch.cases.iter().filter(|case| case.1 == to);
                let each = cases.map(|case| Facts::exactly(function.ty(switch.value), case.0));
                if let Some(facts) = each.reduce(Facts::or_else) {
                    self.assume(function, switch.value, facts);
                }
            }
            _ => {}
        }
    }

    /// Assumes that a value is among `facts`, with what follows for its operands.
    pub(crate) fn assume(&mut self, function: &Function, value: Value, facts: Facts) {
        self.narrow(function, value, facts, ASSUMPTION_DEPTH);
    }

    fn narrow(&mut self, function: &Function, value: Value, facts: Facts, depth: u32) {
        let old = self.of(function, value);
        let new = old.and_also(facts);
        if new == old || depth == 0 || matches!(function[value], Op::Const(_) | Op::Undef) {
            return;
        }
        self.log.push(Undo::Facts(value, old));
        self.define(value, new);
        let (ty, depth) = (new.ty, depth - 1);
        match function[value] {
            Op::Compare(predicate, left, right) if !predicate.is_float() => {
                let Some(opposite) = predicate.inverse() else { return };
                let holds = if new.ones == 1 { predicate } else { opposite };
                self.relate(holds, left, right);
                let (first, second) = (self.of(function, left), self.of(function, right));
                self.narrow(function, left, first.given(holds, second), depth);
                self.narrow(function, right, second.given(holds.swapped(), first), depth);
            }
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (zeros, ones) =
                    if op == BinaryOp::And { (0, new.ones) } else { (new.zeros, 0) };
                for operand in [left, right] {
                    self.narrow(function, operand, Facts::with_bits(ty, zeros, ones), depth);
                }
                if let (BinaryOp::And, Some(mask)) = (op, function.as_constant(right)) {
                    self.narrow(function, left, Facts::with_bits(ty, new.zeros & mask, 0), depth);
                }
            }
            Op::Binary(BinaryOp::Add, left, right) if function.as_constant(right).is_some() => {
                let before = transfer::binary(BinaryOp::Sub, new, self.of(function, right));
                self.narrow(function, left, before, depth);
            }
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend, operand) => {
                let before = transfer::cast(CastOp::Truncate, new, function.ty(operand));
                self.narrow(function, operand, before, depth);
            }
            _ => {}
        }
    }

    fn relate(&mut self, predicate: Predicate, left: Value, right: Value) {
        let (pair, accepted) = relation(predicate, left, right);
        let possible = self.relations.entry(pair).or_insert(ANY_ORDER);
        self.log.push(Undo::Orders(pair, *possible));
        *possible &= accepted;
    }
}
