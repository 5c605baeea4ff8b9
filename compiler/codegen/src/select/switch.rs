//! Switches: a search tree whose leaves are jump tables, bit masks or a few comparisons.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use cpu0_ir::{Op as Ir, Predicate, Switch};
use cpu0_isa::Op;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Selector;
use super::bits::Extension;
use super::compare::Comparison;
use crate::mir::{Block, Immediate, Instruction, Object, Opcode, Register, Target};
use crate::options::Goal;

/// Fewer runs than this are tested one after another.
const FEWEST_FOR_TREE: usize = 5;
const FEWEST_FOR_MASK: usize = 3;
/// The entries that a table may have for each run that it decides.
const TABLE_SPARSITY: i64 = 10;
const SMALL_TABLE_SPARSITY: i64 = 3;

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct Run {
    first: i64,
    last: i64,
    target: Block,
}

#[derive(Clone, Copy)]
struct Subject {
    value: Register,
    /// Where the other values go, unless there are none.
    default: Option<Block>,
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, switch: &Switch) {
        let value = self.extended(switch.value, Extension::Zero);
        // All the cases with one target share one edge.
        let mut edges = FxHashMap::default();
        if let Some(targets) = self.survey.composed_tables.get(&self.source_block) {
            let edge_to = |&to: &Block| *edges.entry(to).or_insert_with(|| self.edge_to(to));
            let entries = targets.iter().map(edge_to).collect();
            return self.jump_by_offset(value, entries);
        }
        let cases = switch.cases.iter().filter(|case| case.1 != switch.default);
        let cases = cases.map(|&(n, to)| (i64::from(n as i32), to)).sorted_unstable().collect_vec();
        if cases.is_empty() {
            return self.jump(switch.default);
        }
        let mut runs: Vec<Run> = Vec::new();
        for (number, target) in cases {
            let target = *edges.entry(target).or_insert_with(|| self.edge_to(target));
            match runs.last_mut() {
                Some(run) if run.last + 1 == number && run.target == target => run.last = number,
                _ => runs.push(Run { first: number, last: number, target }),
            }
        }
        let has_default = self.source[self.source[switch.default][0]] != Ir::Unreachable;
        let default = has_default.then(|| self.edge_to(switch.default));
        let possible = match self.bits_of(value).unsigned {
            32 => i32::MIN.into()..=i32::MAX.into(),
            width => 0..=(1 << width) - 1,
        };
        self.dispatch(Subject { value, default }, &runs, possible);
    }

    /// Ends the block with a choice among `runs`, for a value that is known to be in `possible`.
    fn dispatch(&mut self, subject: Subject, runs: &[Run], possible: RangeInclusive<i64>) {
        let (first, last) = (runs[0].first, runs[runs.len() - 1].last);
        let sparsity =
            if self.goal() == Goal::Size { SMALL_TABLE_SPARSITY } else { TABLE_SPARSITY };
        let has_one_target = runs.iter().all(|run| run.target == runs[0].target);
        let suits_mask = has_one_target && runs.len() >= FEWEST_FOR_MASK && last - first < 32;
        if let Some(default) = subject.default.filter(|_| suits_mask) {
            self.test_mask(subject.value, runs, default);
        } else if runs.len() < FEWEST_FOR_TREE {
            self.test_in_turn(subject, runs);
        } else if last - first < sparsity * runs.len() as i64 {
            self.look_up(subject, runs, possible);
        } else {
            // Cutting at the widest gap near the middle keeps dense groups whole.
            let middle = runs.len() / 4..runs.len() - runs.len() / 4;
            let gap = |cut: usize| (runs[cut].first - runs[cut - 1].last).ilog2();
            let merit = |&cut: &usize| (gap(cut), Reverse(cut.abs_diff(runs.len() / 2)));
            let cut = middle.max_by_key(merit).expect("there are several runs");
            let (pivot, share) = (runs[cut].first, cut as f32 / runs.len() as f32);
            let halves = [share, 1.0 - share].map(|share| self.add_block(share));
            let below = Comparison::with_number(Predicate::SignedLess, subject.value, pivot as i32);
            self.branch_on(below, halves, share);
            self.block = halves[0];
            self.dispatch(subject, &runs[..cut], *possible.start()..=pivot - 1);
            self.block = halves[1];
            self.dispatch(subject, &runs[cut..], pivot..=*possible.end());
        }
    }

    fn test_in_turn(&mut self, subject: Subject, runs: &[Run]) {
        let (runs, otherwise) = match subject.default {
            Some(default) => (runs, default),
            None => (&runs[..runs.len() - 1], runs[runs.len() - 1].target),
        };
        for (position, run) in runs.iter().enumerate() {
            let comparison = if run.first == run.last {
                Comparison::with_number(Predicate::Equal, subject.value, run.first as i32)
            } else {
                let distance = self.add_number(subject.value, (run.first as i32).wrapping_neg());
                let count = (run.last - run.first + 1) as i32;
                Comparison::with_number(Predicate::UnsignedLess, distance, count)
            };
            let chance = 1.0 / (runs.len() - position + 1) as f32;
            let next = self.add_block(1.0 - chance);
            self.branch_on(comparison, [run.target, next], chance);
            self.block = next;
        }
        self.terminate(Instruction::new(Opcode::Jump), &[otherwise]);
    }

    /// A shift by 32 or more gives 0, so the value needs no range check.
    fn test_mask(&mut self, value: Register, runs: &[Run], default: Block) {
        let fits_as_it_is = runs[0].first >= 0 && runs[runs.len() - 1].last < 16;
        let origin = if fits_as_it_is { 0 } else { runs[0].first };
        let members = runs.iter().flat_map(|run| run.first..=run.last);
        let mask = self.constant(members.fold(0, |mask, number| mask | 1 << (number - origin)));
        let distance = self.add_number(value, (origin as i32).wrapping_neg());
        let shifted = self.three(Op::Shrv, mask, distance);
        let bit = self.immediate(Op::Andi, shifted, 1);
        let is_member = Comparison::with_number(Predicate::NotEqual, bit, 0);
        self.branch_on(is_member, [runs[0].target, default], 0.5);
    }

    /// Ends the block with a jump through a table, after a check of the range if that is needed.
    fn look_up(&mut self, subject: Subject, runs: &[Run], possible: RangeInclusive<i64>) {
        const IN_RANGE: f32 = 0.95;
        let (least, most) = possible.into_inner();
        // A few spare entries are cheaper than a subtraction.
        let spare = if self.goal() == Goal::Size { 1 } else { 8 };
        let mut first = if (0..=spare).contains(&runs[0].first) { 0 } else { runs[0].first };
        let mut last = runs[runs.len() - 1].last;
        // In a loop, an entry for every value of a byte is worth the range check that it saves.
        if self.is_in_loop() && most - least < 256 && first >= least && last <= most {
            (first, last) = (least, most);
        }
        let mut entries =
            vec![subject.default.unwrap_or(runs[0].target); (last - first + 1) as usize];
        for run in runs {
            entries[(run.first - first) as usize..=(run.last - first) as usize].fill(run.target);
        }
        let index = self.add_number(subject.value, (first as i32).wrapping_neg());
        if let Some(default) = subject.default.filter(|_| least < first || most > last) {
            let inside = self.add_block(IN_RANGE);
            let in_range =
                Comparison::with_number(Predicate::UnsignedLess, index, entries.len() as i32);
            self.branch_on(in_range, [inside, default], IN_RANGE);
            self.block = inside;
        }
        let offset = self.immediate(Op::Shl, index, 2);
        self.jump_by_offset(offset, entries);
    }

    fn jump_by_offset(&mut self, offset: Register, entries: Vec<Block>) {
        let table = self.function.tables.len() as u32;
        let address = self.table_entry(Target::Table(table), offset);
        let successors = entries.iter().copied().sorted_unstable().dedup().collect_vec();
        self.function.tables.push(entries);
        let operands = [address, Register::ZERO, Register::ZERO];
        let jump = Instruction { operands, ..Instruction::new(Opcode::Table(table)) };
        self.terminate(jump, &successors);
    }

    /// In position-independent code, a table holds distances from the GOT.
    fn table_entry(&mut self, table: Target, scaled: Register) -> Register {
        let (base, offset) = match self.context.near(table, 0) {
            _ if self.context.options.position_independent => {
                (self.address_from_got(table, 0), Immediate::ZERO)
            }
            Some(near) => (Register::ZERO, near),
            None => self.halves(table, 0, 1),
        };
        let address = self.three(Op::Addu, scaled, base);
        let load = Instruction::load_word(Register::ZERO, address, offset, Object::Unchanging);
        let entry = self.define(load);
        // Unless the code is position-independent, `got` is `$zero`, and this adds no instruction.
        self.three(Op::Addu, entry, self.got)
    }
}
