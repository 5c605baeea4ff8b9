//! Builds the gates.
//!
//! Every gate answers one question: starting from some block, and given an answer for certain
//! edges, which of those edges will be taken? Going backwards from the edges, a branch becomes a γ
//! of its successors' answers, and a successor that leads to none of them is pruned. Other back
//! edges are never followed, since only the last round of an inner loop leads out of it; a
//! predicate from that round is read through an η.

use std::cmp::Reverse;

use cpu0_ir::analysis::{Cfg, DominatorTree, EdgeKind, LoopForest, defining_blocks};
use cpu0_ir::{Block, Function, Loop, Op, Predicate, Table, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Gate, Gated, Irreducible, Node};

/// An edge, and the answer if it is taken.
type Answer = ((Block, Block), Node);

impl Gated {
    /// The gated form of a well-formed function.
    pub fn new(function: &Function) -> Result<Gated, Irreducible> {
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        if let Some((from, to)) = dominators.irreducible_edge(&cfg, cfg.reverse_postorder()) {
            return Err(Irreducible { from, to });
        }
        let loops = LoopForest::new(&cfg, &dominators);
        let (gates, scopes, phis, operands, known) = Default::default();
        let gated = Gated { loops, gates, scopes, phis, operands, result: None };
        let (homes, exits) = (defining_blocks(function), Table::default());
        let mut builder = Builder { function, cfg: &cfg, homes, exits, known, gated };
        for id in builder.gated.loops.innermost_first() {
            let exit = builder.exit_condition(id);
            builder.exits.push(exit);
        }
        for &block in cfg.reverse_postorder() {
            let dominator = dominators.parent(block);
            function[block].iter().for_each(|&value| builder.instruction(value, block, dominator));
        }
        builder.gated.result = builder.result();
        Ok(builder.gated)
    }
}

struct Builder<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    homes: Table<Value, Option<Block>>,
    /// The exit condition of each loop.
    exits: Table<Loop, Node>,
    known: FxHashMap<(Gate, Option<Loop>), usize>,
    gated: Gated,
}

impl Builder<'_> {
    fn add(&mut self, gate: Gate, scope: Option<Loop>) -> Node {
        Node::Gate(*self.known.entry((gate, scope)).or_insert_with_key(|(gate, _)| {
            self.gated.gates.push(gate.clone());
            self.gated.scopes.push(scope);
            self.gated.gates.len() - 1
        }))
    }

    /// A value as it is seen from `scope`: through an η for each loop that has ended since.
    fn seen_from(&mut self, value: Value, scope: Option<Loop>) -> Node {
        let mut node = Node::Value(value);
        let mut home = self.homes[value].and_then(|block| self.gated.loops.loop_of(block));
        while let Some(id) = home.filter(|&id| {
            scope.is_none_or(|scope| !self.gated.loops.contains(id, self.gated.loops.header(scope)))
        }) {
            home = self.gated.loops.parent(id);
            node = self.add(Gate::Eta { id, exit: self.exits[id], value: node }, home);
        }
        node
    }

    fn exit_condition(&mut self, id: Loop) -> Node {
        let (loops, header) = (&self.gated.loops, self.gated.loops.header(id));
        let stays = loops.latches(id, self.cfg).into_iter().map(|latch| (latch, header));
        let leaves = loops.exits(id, self.cfg).into_iter().map(|edge| (edge, Node::Truth(true)));
        let answers = stays.map(|edge| (edge, Node::Truth(false))).chain(leaves).collect();
        self.choose(header, answers, Some(id)).unwrap_or(Node::Truth(false))
    }

    fn instruction(&mut self, value: Value, block: Block, dominator: Option<Block>) {
        let scope = self.gated.loops.loop_of(block);
        if let (Op::Phi(incoming), Some(dominator)) = (&self.function[value], dominator) {
            let gate = self.phi(incoming, block, dominator);
            self.gated.phis.insert(value, gate.expect("a block can be reached from its dominator"));
            return;
        }
        for operand in self.function[value].operands() {
            if let eta @ Node::Gate(_) = self.seen_from(operand, scope) {
                self.gated.operands.insert((value, operand), eta);
            }
        }
    }

    fn phi(&mut self, incoming: &[(Block, Value)], block: Block, dominator: Block) -> Option<Node> {
        let (cfg, scope) = (self.cfg, self.gated.loops.loop_of(block));
        let entries = incoming.iter().copied().filter(|entry| cfg.is_reachable(entry.0));
        let (back, forward): (Vec<_>, Vec<_>) =
            entries.partition(|entry| cfg.edge_kind(entry.0, block) == EdgeKind::Retreating);
        let merge = |builder: &mut Self, start, entries: Vec<_>, scope| {
            let answer = |(from, value)| ((from, block), builder.seen_from(value, scope));
            let answers = entries.into_iter().map(answer).collect();
            builder.choose(start, answers, scope)
        };
        let Some(id) = scope.filter(|_| self.gated.loops.is_header(block)) else {
            return merge(self, dominator, forward, scope);
        };
        let initial = merge(self, dominator, forward, self.gated.loops.parent(id))?;
        let next = merge(self, block, back, scope)?;
        Some(self.add(Gate::Mu { initial, next }, scope))
    }

    /// What the function returns. A return counts as an edge from its block to itself.
    fn result(&mut self) -> Option<Node> {
        let function = self.function;
        let returned = |&block: &Block| match function[function.terminator(block)] {
            Op::Return(value) => Some((block, value?)),
            _ => None,
        };
        let returns = self.cfg.reverse_postorder().iter().filter_map(returned);
        let answers =
            returns.map(|(block, value)| ((block, block), self.seen_from(value, None))).collect();
        self.choose(function.entry(), answers, None)
    }

    /// The answer of the edge that control reaches from `start`.
    fn choose(&mut self, start: Block, answers: Vec<Answer>, scope: Option<Loop>) -> Option<Node> {
        let region = self.region(start, &answers);
        let answers: FxHashMap<_, _> = answers.into_iter().collect();
        let mut from_block: FxHashMap<Block, Node> = FxHashMap::default();
        for block in region {
            // The region comes last block first, so the target of a back edge has no answer yet.
            let along = |target| answers.get(&(block, target)).or(from_block.get(&target)).copied();
            let answer = self.branch(block, along, scope);
            from_block.extend(answer.map(|answer| (block, answer)));
        }
        from_block.get(&start).copied()
    }

    /// The blocks between `start` and the edges, in postorder.
    fn region(&self, start: Block, answers: &[Answer]) -> Vec<Block> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Block> = answers.iter().map(|answer| answer.0.0).collect();
        while let Some(block) = pending.pop() {
            if seen.insert(block) && block != start {
                let leads_on =
                    |from: &&_| self.cfg.edge_kind(**from, block) != EdgeKind::Retreating;
                pending.extend(self.cfg.predecessors(block).iter().filter(leads_on));
            }
        }
        seen.into_iter().sorted_by_key(|&block| Reverse(self.cfg.position(block))).collect()
    }

    fn branch(
        &mut self,
        block: Block,
        along: impl Fn(Block) -> Option<Node>,
        scope: Option<Loop>,
    ) -> Option<Node> {
        let terminator = &self.function[self.function.terminator(block)];
        let answers: Vec<Node> = terminator.targets().into_iter().filter_map(&along).collect();
        let gate = match (terminator, &answers[..]) {
            (Op::Return(_), _) => return along(block),
            (_, [first, others @ ..]) if others.iter().all(|other| other == first) => {
                return Some(*first);
            }
            (&Op::Branch { condition, .. }, &[if_true, if_false]) => {
                match (self.predicate(condition, scope), if_true, if_false) {
                    (predicate, Node::Truth(true), Node::Truth(false)) => return Some(predicate),
                    (predicate, Node::Truth(false), Node::Truth(true)) => Gate::Not(predicate),
                    (predicate, ..) => Gate::Gamma { predicate, if_true, if_false },
                }
            }
            (Op::Switch(switch), &[.., default]) => {
                let cases = switch.cases.iter().filter_map(|&(bits, target)| {
                    Some((bits, along(target).filter(|&answer| answer != default)?))
                });
                let selector = self.seen_from(switch.value, scope);
                Gate::Cases { selector, cases: cases.collect(), default }
            }
            _ => return None,
        };
        Some(self.add(gate, scope))
    }

    /// A gate tests for non-zero itself, so `flag != 0` is just `flag`.
    fn predicate(&mut self, condition: Value, scope: Option<Loop>) -> Node {
        let is_zero = |value| self.function.as_constant(value) == Some(0);
        let tested = match self.function[condition] {
            Op::Compare(Predicate::NotEqual, flag, zero) if is_zero(zero) => flag,
            _ => condition,
        };
        self.seen_from(tested, scope)
    }
}
