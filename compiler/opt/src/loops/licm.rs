//! Loop-invariant code motion: computes in the preheader what is the same in every round.
//!
//! ```text
//! ; before                                 | ; after licm
//! define void @f(ptr %p, i32 %a, i32 %b) { | define void @f(ptr %p, i32 %a, i32 %b) {
//! entry:                                   | entry:
//!   jump loop                              |   %sum = add i32 %a, %b
//! loop:                                    |   %limit = mul i32 %sum, 3
//!   %old = load i32 %p                     |   jump loop
//!   %sum = add i32 %a, %b                  | loop:
//!   %limit = mul i32 %sum, 3               |   %old = load i32 %p
//!   %more = cmp slt i32 %old, %limit       |   %more = cmp slt i32 %old, %limit
//!   br %more, body, exit                   |   br %more, body, exit
//! body:                                    | body:
//!   %step = sdiv i32 %a, %b                |   %step = sdiv i32 %a, %b
//!   %new = add i32 %old, %step             |   %new = add i32 %old, %step
//!   store i32 %new, %p                     |   store i32 %new, %p
//!   jump loop                              |   jump loop
//! exit:                                    | exit:
//!   ret void                               |   ret void
//! }                                        | }
//! ```
//!
//! An instruction is hoisted if it passes three tests. [`Judge::objection`] makes the first two:
//!
//! 1. It is *invariant*: each operand is a constant, an argument, defined outside the loop, or itself
//!    hoisted. For a load, nothing in the loop may write to its memory either.
//! 2. It is *safe* in the preheader: it has no side effect, and either cannot fault or would have run
//!    anyway. The division above must stay, since the branch may be what keeps it from faulting.
//! 3. It is *profitable*: its block runs at least as often as the preheader.
//!
//! The lecture repeats the first test until nothing changes. Reverse postorder meets definitions
//! before their uses, so one sweep reaches that fixed point, and hoists in dependency order. Inner
//! loops go first, so an instruction can climb a whole nest. Needs preheaders, and leaves the CFG
//! unchanged.

use cpu0_ir::analysis::{Aliases, Analyses, Frequencies};
use cpu0_ir::{Block, Effects, Function, Loop, Op, Set, Symbols, Value};

use super::nest::Nest;
use crate::context::Context;
use crate::support::memory_effects;

/// A loop that writes memory in more places than this is not searched for those that matter.
const MOST_WRITERS: usize = 200;

/// What LICM did with an instruction of a loop, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It moved to the preheader.
    Hoisted,
    /// It is a phi or a terminator, and belongs to its block.
    ControlFlow,
    /// It does more than compute a value.
    SideEffect,
    /// This operand is computed in the loop.
    Varies(Value),
    /// This instruction of the loop may write the memory that it reads.
    Clobbered(Value),
    /// It can fault, and the loop might not have run it.
    MayFault,
    /// Its block is expected to run less often than the preheader.
    Rare,
}

/// The verdict on one instruction with respect to one loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The header of the loop.
    pub header: Block,
    /// The instruction.
    pub instruction: Value,
    /// What became of it.
    pub verdict: Verdict,
}

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let mut changed = false;
    let meter = &mut *context.meter;
    hoist(function, context.symbols, context.analyses, &mut |decision| {
        let moves = decision.verdict == Verdict::Hoisted && meter.spend("hoisted");
        changed |= moves;
        moves
    });
    changed
}

/// Runs LICM on the loops that have a preheader, and returns every decision in the order made.
pub fn hoist_invariants(function: &mut Function, symbols: &Symbols) -> Vec<Decision> {
    let mut decisions = Vec::new();
    hoist(function, symbols, &mut Analyses::default(), &mut |decision| {
        decisions.push(decision);
        decision.verdict == Verdict::Hoisted
    });
    decisions
}

/// The pass itself, which `--print=licm` shares. `confirm` hears each decision, and says whether the
/// instruction does move.
fn hoist(
    function: &mut Function,
    symbols: &Symbols,
    analyses: &mut Analyses,
    confirm: &mut dyn FnMut(Decision) -> bool,
) {
    let Some(mut nest) = Nest::new(function, analyses) else { return };
    let aliases = Aliases::new(function, symbols, &nest.cfg);
    let frequencies = Frequencies::new(function, symbols, &nest.cfg, &nest.loops);
    let loops = nest.loops.clone();
    let mut speculated = Vec::new();
    for id in loops.shallow() {
        let Some(preheader) = nest.preheader(id) else { continue };
        let mut writers = nest.instructions(function, id);
        writers.retain(|&instruction| function.writes_memory(symbols, instruction));
        let certain = nest.certain_to_run(function, symbols, id);
        let judge = Judge { symbols, aliases: &aliases, id, writers, certain };
        // What is still in an inner loop could not leave that one, and so cannot leave this one.
        for block in loops.own_blocks(id) {
            let is_rare = frequencies.of(block) < frequencies.of(preheader);
            let mut instructions = std::mem::take(&mut function[block]);
            instructions.retain(|&instruction| {
                let otherwise = if is_rare { Verdict::Rare } else { Verdict::Hoisted };
                let verdict = judge.objection(function, &nest, instruction).unwrap_or(otherwise);
                let moves = confirm(Decision { header: loops.header(id), instruction, verdict });
                if moves {
                    function.insert_before_terminator(preheader, instruction);
                    // From now on its users see it as defined outside the loop.
                    nest.homes[instruction] = Some(preheader);
                    speculated.extend(Some(instruction).filter(|&it| !judge.certain.contains(it)));
                }
                !moves
            });
            function[block] = instructions;
        }
    }
    // A load's type class promises that it reads no other type, but only where the program makes
    // that access. One that might not have run must give its class up.
    for instruction in speculated {
        if let Op::Load { access, .. } = &mut function[instruction] {
            access.class = 0;
        }
    }
}

/// What must be known of one loop to judge its instructions.
struct Judge<'a> {
    symbols: &'a Symbols,
    aliases: &'a Aliases<'a>,
    id: Loop,
    /// The instructions of the loop that may write to memory.
    writers: Vec<Value>,
    /// Those that are sure to run once it is entered.
    certain: Set<Value>,
}

impl Judge<'_> {
    /// Why an instruction is not invariant, or not safe in the preheader.
    fn objection(&self, function: &Function, nest: &Nest, instruction: Value) -> Option<Verdict> {
        let op = &function[instruction];
        let varies = |&operand: &Value| !nest.is_invariant(self.id, operand);
        if op.is_phi() || op.is_terminator() {
            Some(Verdict::ControlFlow)
        } else if function.has_side_effects(self.symbols, instruction)
            || matches!(op, Op::Allocate { .. } | Op::StackSave | Op::VariadicStart | Op::Frame(_))
        {
            Some(Verdict::SideEffect)
        } else if let Some(operand) = op.operands().into_iter().find(varies) {
            Some(Verdict::Varies(operand))
        } else if let Some(writer) = self.clobberer(function, instruction) {
            Some(Verdict::Clobbered(writer))
        } else {
            let cannot_fault = function.is_speculatable(self.symbols, instruction);
            (!cannot_fault && !self.certain.contains(instruction)).then_some(Verdict::MayFault)
        }
    }

    /// An instruction of the loop that may write what this one reads.
    fn clobberer(&self, function: &Function, instruction: Value) -> Option<Value> {
        let mut writers = self.writers.iter().copied();
        if let Op::Call(_) = function[instruction] {
            let reads = memory_effects(function, self.symbols, instruction) != Effects::None;
            return writers.next().filter(|_| reads);
        }
        let place = self.aliases.place_read(function, instruction)?;
        writers.find(|&writer| {
            self.writers.len() > MOST_WRITERS || self.aliases.may_feed(function, writer, &place)
        })
    }
}
