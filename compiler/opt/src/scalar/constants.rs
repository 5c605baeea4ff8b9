//! Sparse conditional constant propagation (Wegman and Zadeck).
//!
//! It starts from the hope that no block runs and every value is constant, and gives up only what
//! it must. So it finds constants that hold round a loop, or only because a branch is never taken,
//! which folding alone cannot. The branches that it decides are left for `simplify-cfg` to remove.

use cpu0_ir::analysis::DefUse;
use cpu0_ir::{Block, Function, Op, Replacements, Table, Value, fold};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::support::chosen_target;

/// A value only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Constant(u64),
    Varying,
}

impl State {
    fn meet(self, other: State) -> State {
        match (self, other) {
            (State::Unseen, state) | (state, State::Unseen) => state,
            _ if self == other => self,
            _ => State::Varying,
        }
    }
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let states = Solver::new(function).solve();
    let mut replacements = Replacements::default();
    for (value, &state) in states.iter() {
        if let (State::Constant(bits), false) = (state, function[value].is_leaf())
            && context.spend("constants")
        {
            replacements.replace(value, function.constant(function.ty(value), bits));
        }
    }
    replacements.apply(function)
}

struct Solver<'a> {
    function: &'a Function,
    def_use: DefUse,
    states: Table<Value, State>,
    runs: Table<Block, bool>,
    taken: FxHashSet<(Block, Block)>,
    /// The blocks that were just found to run.
    new_blocks: Vec<Block>,
    /// The instructions to evaluate again, each listed once.
    stale: Vec<Value>,
    is_stale: Table<Value, bool>,
}

impl<'a> Solver<'a> {
    fn new(function: &'a Function) -> Self {
        let initial = |op: &Op| match *op {
            Op::Const(bits) => State::Constant(bits),
            _ if op.is_leaf() => State::Varying,
            _ => State::Unseen,
        };
        let (taken, new_blocks, stale) = Default::default();
        let states = function.values.values().map(|data| initial(&data.op)).collect();
        let (def_use, runs) = (DefUse::new(function), Table::filled(function.blocks.len(), false));
        let is_stale = Table::filled(function.values.len(), false);
        Solver { function, def_use, states, runs, taken, new_blocks, stale, is_stale }
    }

    fn solve(mut self) -> Table<Value, State> {
        let function = self.function;
        self.runs[function.entry()] = true;
        self.new_blocks.push(function.entry());
        loop {
            // Blocks go first, so that a phi sees many new edges at once.
            if let Some(block) = self.new_blocks.pop() {
                function[block].iter().for_each(|&value| self.visit(block, value));
            } else if let Some(value) = self.stale.pop() {
                self.is_stale[value] = false;
                self.def_use.block_of(value).into_iter().for_each(|block| self.visit(block, value));
            } else {
                return self.states;
            }
        }
    }

    fn visit(&mut self, block: Block, value: Value) {
        if self.function[value].is_terminator() {
            return self.follow(block, &self.function[value]);
        }
        if self.states[value] == State::Varying {
            return;
        }
        let state = self.states[value].meet(self.evaluate(block, value));
        if std::mem::replace(&mut self.states[value], state) != state {
            for position in 0..self.def_use.users(value).len() {
                self.revisit(self.def_use.users(value)[position]);
            }
        }
    }

    fn revisit(&mut self, value: Value) {
        let runs = self.def_use.block_of(value).is_some_and(|block| self.runs[block]);
        if runs && !std::mem::replace(&mut self.is_stale[value], true) {
            self.stale.push(value);
        }
    }

    fn evaluate(&self, block: Block, value: Value) -> State {
        let op = &self.function[value];
        let bits = |operand| {
            if let State::Constant(bits) = self.states[operand] { Some(bits) } else { None }
        };
        let is_unseen = |&operand: &Value| self.states[operand] == State::Unseen;
        match op {
            Op::Phi(incoming) => {
                let taken = incoming.iter().filter(|entry| self.taken.contains(&(entry.0, block)));
                taken.fold(State::Unseen, |state, entry| state.meet(self.states[entry.1]))
            }
            &Op::Select(condition, if_true, if_false)
                if self.states[condition] == State::Varying =>
            {
                self.states[if_true].meet(self.states[if_false])
            }
            _ if !op.is_expression() => State::Varying,
            _ => match fold::expression(self.function, op, self.function.ty(value), bits) {
                Some(bits) => State::Constant(bits),
                None if op.operands().iter().any(is_unseen) => State::Unseen,
                None => State::Varying,
            },
        }
    }

    fn follow(&mut self, block: Block, terminator: &Op) {
        match terminator.operands().first().map(|&decider| self.states[decider]) {
            Some(State::Unseen) => {}
            Some(State::Constant(bits)) if let Some(target) = chosen_target(terminator, bits) => {
                self.take(block, target)
            }
            _ => terminator.targets().into_iter().for_each(|target| self.take(block, target)),
        }
    }

    fn take(&mut self, from: Block, to: Block) {
        if !self.taken.insert((from, to)) {
            return;
        }
        if std::mem::replace(&mut self.runs[to], true) {
            self.function.phis(to).iter().for_each(|&phi| self.revisit(phi));
        } else {
            self.new_blocks.push(to);
        }
    }
}
