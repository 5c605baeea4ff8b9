//! Switches: a search tree whose leaves are jump tables, bit masks or a few comparisons.

use std::ops::RangeInclusive;

use cpu0_elf::Operator;
use cpu0_ir::{Op as Ir, Predicate, Switch};
use cpu0_isa::Op;
use rustc_hash::FxHashMap;

use super::Selector;
use super::bits::Extension;
use super::compare::Comparison;
use crate::mir::{Block, Immediate, Instruction, Object, Opcode, Register, Sharing, Target};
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
        let mut edges = FxHashMap::default();
        if let Some(targets) = self.survey.composed_tables.get(&self.source_block) {
            let entries = targets
                .iter()
                .map(|&target| *edges.entry(target).or_insert_with(|| self.edge_to(target)))
                .collect();
            return self.jump_by_offset(value, entries);
        }
        let mut cases: Vec<_> =
            switch.cases.iter().map(|&(n, target)| (i64::from(n as i32), target)).collect();
        cases.retain(|case| case.1 != switch.default);
        cases.sort_unstable();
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
        if let (Some(default), true) =
            (subject.default, has_one_target && runs.len() >= FEWEST_FOR_MASK && last - first < 32)
        {
            self.test_mask(subject.value, runs, default);
        } else if runs.len() < FEWEST_FOR_TREE {
            self.test_in_turn(subject, runs);
        } else if last - first < sparsity * runs.len() as i64 {
            self.jump_through_table(subject, runs, possible);
        } else {
            // Cutting at the widest gap near the middle keeps dense groups whole.
            let middle = runs.len() / 4..runs.len() - runs.len() / 4;
            let merit = |&cut: &usize| {
                (
                    (runs[cut].first - runs[cut - 1].last).ilog2(),
                    std::cmp::Reverse(cut.abs_diff(runs.len() / 2)),
                )
            };
            let cut = middle.max_by_key(merit).expect("there are several runs");
            let (pivot, share) = (runs[cut].first, cut as f32 / runs.len() as f32);
            let halves =
                [share, 1.0 - share].map(|share| self.function.add_block(self.frequency() * share));
            self.branch_on(
                Comparison::with_number(Predicate::SignedLess, subject.value, pivot as i32),
                halves,
                share,
            );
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
                Comparison::with_number(
                    Predicate::UnsignedLess,
                    distance,
                    (run.last - run.first + 1) as i32,
                )
            };
            let chance = 1.0 / (runs.len() - position + 1) as f32;
            let next = self.function.add_block(self.frequency() * (1.0 - chance));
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
        self.branch_on(
            Comparison::with_number(Predicate::NotEqual, bit, 0),
            [runs[0].target, default],
            0.5,
        );
    }

    fn jump_through_table(
        &mut self,
        subject: Subject,
        runs: &[Run],
        possible: RangeInclusive<i64>,
    ) {
        const IN_RANGE: f32 = 0.95;
        // A few spare entries are cheaper than a subtraction.
        let spare = if self.goal() == Goal::Size { 1 } else { 8 };
        let mut first = if (0..=spare).contains(&runs[0].first) { 0 } else { runs[0].first };
        let mut last = runs[runs.len() - 1].last;
        // In a loop, an entry for every value of a byte is worth the range check that it saves.
        if self.is_in_loop()
            && possible.end() - possible.start() < 256
            && first >= *possible.start()
            && last <= *possible.end()
        {
            (first, last) = (*possible.start(), *possible.end());
        }
        let mut entries =
            vec![subject.default.unwrap_or(runs[0].target); (last - first + 1) as usize];
        for run in runs {
            entries[(run.first - first) as usize..=(run.last - first) as usize].fill(run.target);
        }
        let index = self.add_number(subject.value, (first as i32).wrapping_neg());
        if let Some(default) =
            subject.default.filter(|_| *possible.start() < first || *possible.end() > last)
        {
            let inside = self.function.add_block(self.frequency() * IN_RANGE);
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
        let mut successors = entries.clone();
        successors.sort_unstable();
        successors.dedup();
        self.function.tables.push(entries);
        let operands = [address, Register::ZERO, Register::ZERO];
        self.terminate(
            Instruction { operands, ..Instruction::new(Opcode::Table(table)) },
            &successors,
        );
    }

    /// In position-independent code, a table holds distances from the GOT.
    fn table_entry(&mut self, table: Target, scaled: Register) -> Register {
        let part = |operator| Immediate::Address(table, 0, Some(operator));
        let (base, offset) = match self.context.near(table, 0) {
            _ if self.context.options.position_independent => {
                (self.address_from_got(table, 0), Immediate::ZERO)
            }
            Some(near) => (Register::ZERO, near),
            None => (
                self.materialise(part(Operator::HighAdjusted), Sharing::Shared),
                part(Operator::Low),
            ),
        };
        let address = self.three(Op::Addu, scaled, base);
        let entry = self.define(Instruction::load_word(
            Register::ZERO,
            address,
            offset,
            Object::Unchanging,
        ));
        self.three(Op::Addu, entry, self.got)
    }
}
