//! Loop unrolling, for innermost loops whose number of rounds is a constant.
//!
//! A short loop is unrolled *fully*: it becomes straight code, in which the counter is a constant
//! and small arrays can become scalars. A longer one is unrolled by a factor that divides its
//! count, so that several rounds share one test and one step of each induction variable, and the
//! scheduler can overlap one round's multiplication with the next round. Needs rotated loops.

use cpu0_ir::{BinaryOp, Block, Function, Loop, Op, Set, SsaRepair, Symbols, Value};
use itertools::Itertools;

use super::duplicate::{copy, decide, divert, is_copyable, reshape_loops};
use super::linear::Linear;
use super::nest::{Nest, Shape};
use super::recurrences::Recurrences;
use super::trip_count::LatchTest;
use crate::context::Context;
use crate::cost::size_in_loop;
use crate::goal::Level;

/// The instructions that go away with each test: the step, the comparison and the branch.
const OVERHEAD: usize = 3;
const GREATEST_FACTOR: usize = 8;
/// More phis than this would not fit in registers anyway.
const MOST_PHIS: usize = 32;

/// An innermost loop that could be unrolled.
struct Candidate {
    shape: Shape,
    blocks: Vec<Block>,
    exit: Block,
    rounds: usize,
    /// The size of one round.
    size: usize,
    /// What is left of that once the counter is a constant.
    folded_size: usize,
    has_call: bool,
    /// Whether it multiplies by an entry of a constant table, which unrolled is a few shifts.
    has_table_product: bool,
    /// How many phis merely take over another's value, each at the cost of a copy in every round.
    handovers: usize,
}

pub(crate) fn run_fully(function: &mut Function, context: &mut Context) -> bool {
    let budget = match context.goal.level {
        Level::O3 => 240,
        Level::Os => 0,
        _ => 72,
    };
    unroll_each(function, context, |candidate| {
        let budget = match candidate {
            Candidate { has_call: true, .. } => 0,
            Candidate { has_table_product: true, .. } => 3 * budget,
            _ => budget,
        };
        let copies = candidate.rounds.saturating_mul(candidate.folded_size.max(1));
        (copies <= budget.max(candidate.size)).then_some(candidate.rounds)
    })
}

pub(crate) fn run_partly(function: &mut Function, context: &mut Context) -> bool {
    let budget = if context.goal.level == Level::O3 { 96 } else { 44 };
    unroll_each(function, context, |candidate| {
        let budget = if candidate.handovers >= 2 { 3 * budget } else { budget };
        let fits = |&factor: &usize| {
            candidate.rounds.is_multiple_of(factor)
                && factor * candidate.size.saturating_sub(OVERHEAD).max(2) <= budget
        };
        (2..=GREATEST_FACTOR).rev().find(fits).filter(|_| !candidate.has_call)
    })
}

/// `factor_of` says how many rounds of a loop are to be chained, if any.
fn unroll_each(
    function: &mut Function,
    context: &mut Context,
    factor_of: impl Fn(&Candidate) -> Option<usize>,
) -> bool {
    let plan = |function: &Function, context: &Context, nest: &Nest, id| {
        candidate(function, context, nest, id).and_then(|it| Some((factor_of(&it)?, it)))
    };
    reshape_loops(function, context, "unrolled", plan, unroll)
}

fn candidate(function: &Function, context: &Context, nest: &Nest, id: Loop) -> Option<Candidate> {
    let shape = nest.shape(id).filter(|_| nest.loops.children(id).is_empty())?;
    let recurrences = Recurrences::new(function, nest, shape);
    let test = LatchTest::new(function, &recurrences)?;
    let rounds = recurrences.trip_count(function, test)?.as_constant()? as usize;
    let instructions = nest.instructions(function, id);
    let folded = folded_away(function, context.symbols, &recurrences);
    let unfolded = || instructions.iter().copied().filter(|&value| !folded.contains(value));
    let has_call = instructions.iter().any(|&value| matches!(function[value], Op::Call(_)));
    let is_table_entry =
        |operand: Value| folded.contains(operand) && recurrences.get(operand).is_none();
    let has_table_product = unfolded().any(|value| match function[value] {
        Op::Binary(BinaryOp::Mul, left, right) => is_table_entry(left) || is_table_entry(right),
        _ => false,
    });
    let phis = function.phis(shape.header);
    let is_handover = |&&phi: &&Value| {
        function.incoming(phi, shape.latch).is_some_and(|next| phis.contains(&next))
    };
    let handovers = phis.iter().take(MOST_PHIS).filter(is_handover).count();
    let can_copy = instructions.iter().all(|&value| is_copyable(function, context.symbols, value));
    can_copy.then(|| Candidate {
        shape,
        blocks: nest.loops.blocks(id).to_vec(),
        exit: test.exit,
        rounds,
        size: instructions.iter().map(|&value| size_in_loop(function, value)).sum(),
        folded_size: unfolded().map(|value| size_in_loop(function, value)).sum(),
        has_call,
        has_table_product,
        handovers,
    })
}

/// The instructions that full unrolling turns into constants, or into offsets from an invariant.
fn folded_away(function: &Function, symbols: &Symbols, recurrences: &Recurrences) -> Set<Value> {
    let (mut constants, mut folded) = (Set::default(), Set::default());
    for value in recurrences.nest.instructions(function, recurrences.shape.id) {
        let op = &function[value];
        let is_known = |&it: &Value| constants.contains(it) || function.as_constant(it).is_some();
        let regular = |value| recurrences.get(value).filter(|it| it.step.as_constant().is_some());
        let reads_table = matches!(*op, Op::Load { address, access } if !access.volatile
            && regular(address).is_some_and(|walk| is_in_table(function, symbols, &walk.start)));
        let is_computable = (op.is_expression() || matches!(op, Op::Branch { .. }))
            && op.operands().iter().all(is_known)
            || reads_table;
        if is_computable || regular(value).is_some_and(|it| it.start.as_constant().is_some()) {
            constants.insert(value);
        }
        if is_computable || regular(value).is_some() {
            folded.insert(value);
        }
    }
    folded
}

/// Whether an address lies at a constant offset in a constant whose contents are known.
fn is_in_table(function: &Function, symbols: &Symbols, address: &Linear) -> bool {
    let [((table, None), 1)] = address.terms[..] else { return false };
    let variable = function.as_global(table).and_then(|symbol| symbols[symbol].as_variable());
    variable.is_some_and(|variable| variable.constant && variable.contents.is_some())
}

/// Chains `factor` rounds. Only the last keeps its test, and not even that if no round is left.
fn unroll(function: &mut Function, repair: &mut SsaRepair, plan: &(usize, Candidate)) {
    let (factor, Candidate { shape: Shape { header, latch, .. }, exit, rounds, .. }) = *plan;
    let copies = (1..factor).map(|_| copy(function, repair, &plan.1.blocks)).collect_vec();
    let mut previous = latch;
    for copy in copies {
        divert(function, previous, header, copy[&header]);
        decide(function, previous, copy[&header], exit);
        previous = copy[&latch];
    }
    if factor == rounds {
        decide(function, previous, exit, header);
    }
}
