//! How often each block runs, guessed from the program's shape (Ball and Larus; Wu and Larus).
//!
//! Heuristics give each edge a probability. A loop that comes round again with probability `p`
//! runs `1 / (1 - p)` times for each entry; that is found for the innermost loops first, and then
//! one sweep carries frequencies from the entry, whose frequency is 1.

use super::{Cfg, LoopForest};
use crate::{Block, Function, Op, Predicate, Symbols, Table, Type, Value};

/// The weight of leaving a loop, where staying weighs 1.
const LOOP_EXIT: f32 = 0.06;
/// The weight of a way that must end in `abort` or the like.
const DOOMED: f32 = 0.0005;
/// The weight of two numbers or pointers being equal, or of a number being negative.
const UNUSUAL: f32 = 0.6;
const MOST_ROUNDS: f32 = 64.0;
const HIGHEST_FREQUENCY: f32 = 1e12;

/// The estimated frequency of each block, and the probability of each edge.
#[derive(Clone, Debug)]
pub struct Frequencies {
    blocks: Table<Block, f32>,
    probabilities: Table<Block, Vec<(Block, f32)>>,
}

impl Frequencies {
    /// Estimates them.
    pub fn new(function: &Function, symbols: &Symbols, cfg: &Cfg, loops: &LoopForest) -> Self {
        let doomed = doomed_blocks(function, symbols, cfg);
        let mut probabilities = Table::filled(cfg.block_count(), Vec::new());
        for &block in cfg.reverse_postorder() {
            let unusual = unusual_target(function, block);
            let weight = |target: Block| match loops.loop_of(block) {
                _ if doomed[target] => DOOMED,
                Some(id) if !loops.contains(id, target) => LOOP_EXIT,
                _ if unusual == Some(target) => UNUSUAL,
                _ => 1.0,
            };
            let targets = || cfg.successors(block).iter().copied();
            let total: f32 = targets().map(weight).sum();
            probabilities[block] = targets().map(|it| (it, weight(it) / total)).collect();
        }
        let mut frequencies =
            Frequencies { blocks: Table::filled(cfg.block_count(), 0.0), probabilities };
        let mut rounds = Table::filled(cfg.block_count(), 1.0);
        // The guess for a loop that is too deep a nest to work through.
        loops.innermost_first().for_each(|id| rounds[loops.header(id)] = 1.0 / LOOP_EXIT);
        for id in loops.shallow() {
            rounds[loops.header(id)] = 1.0;
            let again = frequencies.propagate(cfg, loops.blocks(id), &rounds);
            rounds[loops.header(id)] = 1.0 / (1.0 - again).max(1.0 / MOST_ROUNDS);
        }
        frequencies.propagate(cfg, cfg.reverse_postorder(), &rounds);
        frequencies
    }

    /// Sends one execution from the first of `blocks` through them, and returns how much comes back.
    fn propagate(&mut self, cfg: &Cfg, blocks: &[Block], rounds: &Table<Block, f32>) -> f32 {
        blocks.iter().for_each(|&block| self.blocks[block] = 0.0);
        self.blocks[blocks[0]] = 1.0;
        let mut again = 0.0;
        for &block in blocks {
            let frequency = (self.blocks[block] * rounds[block])
                .clamp(1.0 / HIGHEST_FREQUENCY, HIGHEST_FREQUENCY);
            self.blocks[block] = frequency;
            for &(successor, probability) in &self.probabilities[block] {
                if successor == blocks[0] {
                    again += frequency * probability;
                } else if cfg.position(successor) > cfg.position(block) {
                    self.blocks[successor] += frequency * probability;
                }
            }
        }
        again
    }

    /// How often a block runs in one call. It is above 0 for every reachable block.
    pub fn of(&self, block: Block) -> f32 {
        self.blocks[block]
    }

    /// The successors of a block, each with the probability of going there.
    pub fn successors(&self, block: Block) -> &[(Block, f32)] {
        &self.probabilities[block]
    }

    /// The probability that `from` goes on to `to`.
    pub fn probability(&self, from: Block, to: Block) -> f32 {
        self.successors(from).iter().find(|edge| edge.0 == to).map_or(0.0, |edge| edge.1)
    }
}

/// The blocks from which every path ends in a call that never returns.
fn doomed_blocks(function: &Function, symbols: &Symbols, cfg: &Cfg) -> Table<Block, bool> {
    let mut doomed = Table::filled(cfg.block_count(), false);
    for &block in cfg.reverse_postorder().iter().rev() {
        let returns = matches!(function.ending(block), Op::Return(_));
        let never_returns = |&value: &Value| function.call_attributes(symbols, value).no_return;
        doomed[block] = !returns && cfg.successors(block).iter().all(|&next| doomed[next])
            || function[block].iter().any(never_returns);
    }
    doomed
}

fn unusual_target(function: &Function, block: Block) -> Option<Block> {
    let (condition, if_true, if_false) = function.branch_of(block)?;
    let Op::Compare(predicate, left, right) = function[condition] else { return None };
    let is_flag_test = matches!(function[left], Op::Binary(crate::BinaryOp::And, ..))
        || function.ty(left) == Type::I1;
    match (predicate, function.as_signed(right)) {
        _ if is_flag_test => None,
        (Predicate::Equal, _) | (Predicate::SignedLess, Some(0 | 1)) => Some(if_true),
        (Predicate::NotEqual, _)
        | (Predicate::SignedGreater, Some(0 | -1))
        | (Predicate::SignedGreaterEqual, Some(0)) => Some(if_false),
        _ => None,
    }
}
