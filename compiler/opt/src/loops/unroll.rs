//! Loop unrolling, for innermost loops whose number of rounds is a constant.
//!
//! A short loop is unrolled *fully*: it becomes straight code, in which the counter is a constant
//! and small arrays can become scalars. A longer one is unrolled by a factor that divides its
//! count, so that several rounds share one test and one step of each induction variable, and the
//! scheduler can overlap one round's multiplication with the next round. Needs rotated loops.

use cpu0_ir::{BinaryOp, Block, Function, Loop, Op, Set, Symbols, Value};

use super::duplicate::{Duplicator, divert, is_copyable};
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

fn unroll_each(
    function: &mut Function,
    context: &mut Context,
    factor_of: impl Fn(&Candidate) -> Option<usize>,
) -> bool {
    let Some(nest) = Nest::new(function, context.analyses) else { return false };
    let candidates: Vec<Candidate> =
        nest.loops.shallow().filter_map(|id| candidate(function, context, &nest, id)).collect();
    let (mut duplicator, mut changed) = (Duplicator::default(), false);
    for candidate in candidates {
        if let Some(factor) = factor_of(&candidate)
            && context.spend("unrolled")
        {
            let blocks = nest.loops.blocks(candidate.shape.id);
            unroll(function, &mut duplicator, blocks, &candidate, factor);
            changed = true;
        }
    }
    duplicator.finish(function) | changed
}

fn candidate(function: &Function, context: &Context, nest: &Nest, id: Loop) -> Option<Candidate> {
    let shape = nest.shape(id).filter(|_| nest.loops.children(id).is_empty())?;
    let recurrences = Recurrences::new(function, nest, shape);
    let test = LatchTest::new(function, &recurrences)?;
    let rounds = test.trip_count(function, &recurrences)?.as_constant()? as usize;
    let instructions: Vec<Value> =
        nest.instructions(function, id).map(|(_, value)| value).collect();
    let folded = constant_in_each_round(function, context.symbols, &recurrences, &instructions);
    let size = |all: bool| {
        instructions
            .iter()
            .filter(|&&value| all || !folded.contains(value))
            .map(|&value| size_in_loop(function, value))
            .sum()
    };
    let has_call = instructions.iter().any(|&value| matches!(function[value], Op::Call(_)));
    let is_table_entry =
        |operand: Value| folded.contains(operand) && recurrences.get(operand).is_none();
    let has_table_product = instructions.iter().any(|&value| {
        matches!(function[value], Op::Binary(BinaryOp::Mul, left, right) if !folded.contains(value) && (is_table_entry(left) || is_table_entry(right)))
    });
    let phis = function.phis(shape.header);
    let is_handover = |&&phi: &&Value| {
        function.incoming(phi, shape.latch).is_some_and(|next| phis.contains(&next))
    };
    let handovers = phis.iter().take(MOST_PHIS).filter(is_handover).count();
    let can_copy = instructions.iter().all(|&value| is_copyable(function, context.symbols, value));
    can_copy.then(|| Candidate {
        shape,
        exit: test.exit,
        rounds,
        size: size(true),
        folded_size: size(false),
        has_call,
        has_table_product,
        handovers,
    })
}

/// The instructions that full unrolling turns into constants, or into offsets from an invariant.
fn constant_in_each_round(
    function: &Function,
    symbols: &Symbols,
    recurrences: &Recurrences,
    instructions: &[Value],
) -> Set<Value> {
    let (mut constants, mut folded) = (Set::default(), Set::default());
    for &value in instructions {
        let op = &function[value];
        let is_known = |&operand: &Value| {
            constants.contains(operand) || function.as_constant(operand).is_some()
        };
        let regular =
            recurrences.get(value).filter(|recurrence| recurrence.step.as_constant().is_some());
        let is_computable = (op.is_expression() || matches!(op, Op::Branch { .. }))
            && op.operands().iter().all(is_known)
            || reads_constant_table(function, symbols, recurrences, op);
        if is_computable
            || regular.is_some_and(|recurrence| recurrence.start.as_constant().is_some())
        {
            constants.insert(value);
        }
        if is_computable || regular.is_some() {
            folded.insert(value);
        }
    }
    folded
}

fn reads_constant_table(
    function: &Function,
    symbols: &Symbols,
    recurrences: &Recurrences,
    op: &Op,
) -> bool {
    let Op::Load { address, access } = *op else { return false };
    let walk = recurrences
        .get(address)
        .filter(|walk| walk.step.as_constant().is_some() && !access.volatile);
    let Some(&[((table, None), 1)]) = walk.map(|walk| &walk.start.terms[..]) else { return false };
    let Op::Global(symbol) = function[table] else { return false };
    symbols[symbol]
        .as_variable()
        .is_some_and(|variable| variable.constant && variable.contents.is_some())
}

/// Chains `factor` rounds. Only the last keeps its test, and not even that if no round is left.
fn unroll(
    function: &mut Function,
    duplicator: &mut Duplicator,
    blocks: &[Block],
    candidate: &Candidate,
    factor: usize,
) {
    let Candidate { shape: Shape { header, latch, .. }, exit, rounds, .. } = *candidate;
    let copies: Vec<_> = (1..factor).map(|_| duplicator.copy(function, blocks)).collect();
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

/// Replaces a latch's branch by a jump.
pub(super) fn decide(function: &mut Function, latch: Block, taken: Block, dropped: Block) {
    let terminator = function.terminator(latch);
    function[terminator] = Op::Jump(taken);
    function.remove_incoming(dropped, latch);
}
