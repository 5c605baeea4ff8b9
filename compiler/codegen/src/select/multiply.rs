//! Multiplication by a constant as shifts and additions, after Bernstein's "Multiplication by
//! integer constants" (1986).
//!
//! An odd factor is a smaller one shifted, plus or minus 1; or a smaller one times `2^k ± 1`. Each
//! such step costs two instructions. Iterative deepening finds the fewest steps within a budget.

use cpu0_isa::{Costs, Op};
use smallvec::SmallVec;

use super::Selector;
use crate::mir::{Immediate, Register};
use crate::options::Goal;

/// The instructions that may replace a `mul`: fewer than its cycles, since the scheduler may find work
/// for some of those, and it is shorter.
const PIPELINE_BUDGET_IN_LOOPS: u32 = Costs::PIPELINE.multiply - 4;
const PIPELINE_BUDGET: u32 = PIPELINE_BUDGET_IN_LOOPS.div_ceil(2);

/// Shifts the product so far, and combines it with itself as it was or with the multiplicand.
#[derive(Clone, Copy, Debug)]
struct Step {
    shift: u32,
    subtracts: bool,
    with_product: bool,
}

type Steps = SmallVec<[Step; 8]>;

impl Selector<'_> {
    pub(super) fn multiply_by_number(&mut self, multiplicand: Register, factor: i32) -> Register {
        if factor == 0 {
            return Register::ZERO;
        }
        let plain_cost = 1 + Immediate::Number(factor).cost();
        let budget = match (self.goal(), self.is_in_loop()) {
            _ if self.context.options.missing.multiplier => u32::MAX,
            (Goal::Pipeline, true) => PIPELINE_BUDGET_IN_LOOPS,
            (Goal::Pipeline, false) => PIPELINE_BUDGET,
            (Goal::Multicycle, true) => 1,
            _ => plain_cost,
        };
        let (magnitude, zeros) = (factor.unsigned_abs(), factor.trailing_zeros());
        let overhead = u32::from(zeros > 0) + u32::from(factor < 0);
        let plan =
            budget.checked_sub(overhead).and_then(|left| shortest(magnitude >> zeros, left / 2));
        let Some(steps) = plan else {
            let factor = self.constant(factor);
            return self.three(Op::Mul, multiplicand, factor);
        };
        let mut product = multiplicand;
        for step in steps {
            let shifted = self.immediate(Op::Shl, product, step.shift as i32);
            let other = if step.with_product { product } else { multiplicand };
            product = self.three(if step.subtracts { Op::Subu } else { Op::Addu }, shifted, other);
        }
        product = self.immediate(Op::Shl, product, zeros as i32);
        if factor < 0 { self.three(Op::Subu, Register::ZERO, product) } else { product }
    }
}

fn shortest(odd: u32, most_steps: u32) -> Option<Steps> {
    (0..=most_steps).find_map(|steps| search(odd, steps))
}

/// A way to reach an odd factor below 2^31 from 1, in at most `steps`.
fn search(odd: u32, steps: u32) -> Option<Steps> {
    if odd == 1 {
        return Some(Steps::new());
    }
    // A step at most doubles the number of nonzero digits in the factor's signed binary form.
    let digits = ((3 * u64::from(odd)) ^ u64::from(odd)).count_ones();
    if digits > 1 << steps {
        return None;
    }
    let finish = |smaller: u32, step: Step| {
        let mut found = search(smaller, steps - 1)?;
        found.push(step);
        Some(found)
    };
    [false, true].into_iter().find_map(|subtracts| {
        let even = if subtracts { odd + 1 } else { odd - 1 };
        let shift = even.trailing_zeros();
        finish(even >> shift, Step { shift, subtracts, with_product: false }).or_else(|| {
            (1 + u32::from(subtracts)..odd.ilog2()).find_map(|shift| {
                let divisor = if subtracts { (1 << shift) - 1 } else { (1 << shift) + 1 };
                let step = Step { shift, subtracts, with_product: true };
                odd.is_multiple_of(divisor).then(|| finish(odd / divisor, step))?
            })
        })
    })
}
