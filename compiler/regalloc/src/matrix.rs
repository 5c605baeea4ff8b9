//! The interference structure: for each register, who holds it at each point.
//!
//! A bit for each point answers "is it free?" 64 points at a time; a table beside it names the
//! holder.

use cpu0_isa::{Reg, RegSet};

use crate::function::{Function, Role};
use crate::ids::IntervalId;
use crate::position::{Point, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    /// A clobber or a fixed operand, which cannot be moved.
    Instruction,
    Interval(IntervalId),
}

#[derive(Default)]
struct Row {
    busy: Vec<u64>,
    /// At a busy point, the interval's number plus one, or zero for an instruction. Made on first use.
    holders: Vec<u32>,
}

pub(crate) struct Matrix {
    rows: [Row; 16],
    registers: RegSet,
    point_count: usize,
    /// The registers that the instructions destroy, whatever the allocation.
    pub destroyed: RegSet,
}

impl Matrix {
    /// A matrix for `registers` that holds only the function's clobbers and fixed operands.
    pub fn new(function: &Function, registers: RegSet) -> Self {
        let point_count = 4 * function.instructions.len();
        let mut matrix =
            Self { rows: Default::default(), registers, point_count, destroyed: RegSet::EMPTY };
        for register in registers.registers() {
            matrix.rows[register.index()].busy = vec![0; point_count / 64 + 1];
        }
        for instruction in function.instructions() {
            let clobbers = function.instructions[instruction].clobbers;
            for register in (clobbers & registers).registers() {
                matrix.reserve(register, instruction.clobber_point());
            }
            matrix.destroyed |= clobbers;
            for operand in function.operands(instruction) {
                match operand.role {
                    Role::FixedUse(register) => matrix.reserve(register, instruction.read_point()),
                    Role::FixedDef(register) => matrix.reserve(register, instruction.write_point()),
                    _ => {}
                }
            }
        }
        matrix
    }

    fn reserve(&mut self, register: Reg, point: Point) {
        if self.registers.contains(register) {
            self.rows[register.index()].busy[point as usize / 64] |= 1 << (point % 64);
        }
    }

    pub fn occupy(&mut self, register: Reg, range: &[Segment], interval: IntervalId) {
        let row = &mut self.rows[register.index()];
        if row.holders.is_empty() {
            row.holders = vec![0; self.point_count];
        }
        for &segment in range {
            words(segment).for_each(|(word, mask)| row.busy[word] |= mask);
            row.holders[segment.start as usize..segment.end as usize].fill(interval.0 + 1);
        }
    }

    pub fn release(&mut self, register: Reg, range: &[Segment]) {
        let row = &mut self.rows[register.index()];
        for &segment in range {
            words(segment).for_each(|(word, mask)| row.busy[word] &= !mask);
        }
    }

    /// The first point of `segment` at which the register is taken.
    pub fn first_busy(&self, register: Reg, segment: Segment) -> Option<Point> {
        let busy = &self.rows[register.index()].busy;
        let mut point = segment.start;
        while point < segment.end {
            let ahead = busy[point as usize / 64] >> (point % 64);
            if ahead != 0 {
                return Some(point + ahead.trailing_zeros()).filter(|&found| found < segment.end);
            }
            point = (point | 63) + 1;
        }
        None
    }

    pub fn is_free(&self, register: Reg, range: &[Segment]) -> bool {
        range.iter().all(|&segment| self.first_busy(register, segment).is_none())
    }

    pub fn holder(&self, register: Reg, point: Point) -> Option<Holder> {
        let row = &self.rows[register.index()];
        (row.busy[point as usize / 64] >> (point % 64) & 1 != 0).then(|| {
            match row.holders.get(point as usize) {
                None | Some(0) => Holder::Instruction,
                Some(number) => Holder::Interval(IntervalId(number - 1)),
            }
        })
    }

    pub fn busy_at(&self, point: Point) -> RegSet {
        self.registers.registers().filter(|&it| self.holder(it, point).is_some()).collect()
    }
}

/// The words that a segment touches, each with the mask of its bits there.
fn words(segment: Segment) -> impl Iterator<Item = (usize, u64)> {
    let (start, last) = (segment.start as usize, (segment.end as usize).saturating_sub(1));
    let end_word = if segment.is_empty() { 0 } else { last / 64 + 1 };
    (start / 64..end_word).map(move |word| {
        let from_start = if word == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
        let to_last = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
        (word, from_start & to_last)
    })
}
