//! Local rewrites: constant folding, algebraic identities, and patterns of a few instructions.
//!
//! The [`Rewriter`] visits definitions before their uses. A *rule* looks at one instruction and at
//! the definitions of its operands, and may answer with a better value. What it builds for that
//! goes through the rules again before it is emitted, so each rule takes only one small step.
//!
//! The rules steer towards one form for each computation: constants stand on the right and move
//! outwards, `x - 1` is `x + -1`, and a comparison with a constant is strict. Leaves the CFG alone,
//! and leaves what it made useless to the removal of dead code.

mod arithmetic;
mod bitwise;
mod casts;
mod compare;
mod division;
mod memory;
mod select;

use cpu0_ir::{
    BinaryOp, Block, CastOp, Function, Id, Location, Op, Predicate, Replacements, Table, Type,
    Value, analysis, fold,
};

use crate::context::Context;
use crate::facts::{Facts, Knowledge, PhiFacts, facts_of_phis};
pub(crate) use compare::union_of_tests;

/// How many rules may be at work inside one another. This bounds the work on one instruction.
const NESTING_LIMIT: u32 = 8;

/// Applies the rules with what each value's definition says about it.
pub(crate) fn simplify(function: &mut Function, context: &mut Context) -> bool {
    Rewriter::new(function, context).rewrite_in_order()
}

/// Applies the rules, and those that replace a division by a constant. These come late, since the
/// other passes understand a division better than what it becomes.
pub(crate) fn reduce_divisions(function: &mut Function, context: &mut Context) -> bool {
    let divides = |value| matches!(function[value], Op::Binary(op, _, by) if op.is_division() && function.as_constant(by).is_some());
    function.instructions().any(divides)
        && Rewriter { reduces_divisions: true, ..Rewriter::new(function, context) }
            .rewrite_with_ranges()
}

/// Applies the rules with all that is known: the ranges of loop variables, and the conditions of
/// the branches that dominate each instruction.
pub(crate) fn propagate_ranges(function: &mut Function, context: &mut Context) -> bool {
    Rewriter::new(function, context).rewrite_with_ranges()
}

/// What a rule answers: a better value for the instruction, if it knows one.
type Better = Option<Value>;

struct Rewriter<'a, 'b> {
    function: &'a mut Function,
    context: &'a mut Context<'b>,
    knowledge: Knowledge,
    phi_facts: PhiFacts,
    /// Estimates, which decide only whether a rewrite pays.
    uses: Table<Value, u32>,
    replacements: Replacements,
    /// The new contents of the present block.
    emitted: Vec<Value>,
    location: Location,
    nesting: u32,
    reduces_divisions: bool,
    changed: bool,
}

impl<'a, 'b> Rewriter<'a, 'b> {
    fn new(function: &'a mut Function, context: &'a mut Context<'b>) -> Self {
        Rewriter {
            uses: analysis::use_counts(function),
            function,
            context,
            knowledge: Knowledge::default(),
            phi_facts: PhiFacts::default(),
            replacements: Replacements::default(),
            emitted: Vec::new(),
            location: Location::default(),
            nesting: 0,
            reduces_divisions: false,
            changed: false,
        }
    }

    fn rewrite_in_order(mut self) -> bool {
        let cfg = self.context.analyses.cfg(self.function);
        cfg.reverse_postorder().iter().for_each(|&block| self.rewrite_block(block));
        self.replacements.apply(self.function);
        self.changed
    }

    fn rewrite_with_ranges(mut self) -> bool {
        let cfg = self.context.analyses.cfg(self.function);
        let dominators = self.context.analyses.dominators(self.function);
        self.phi_facts = facts_of_phis(self.function, self.context.analyses);
        for &block in dominators.preorder() {
            self.knowledge.enter(self.function, &cfg, block, dominators.depth(block));
            self.rewrite_block(block);
        }
        self.replacements.apply(self.function);
        self.changed
    }

    fn rewrite_block(&mut self, block: Block) {
        let mut instructions = std::mem::take(&mut self.function[block]);
        for value in instructions.drain(..) {
            self.replacements.update(&mut self.function[value]);
            self.location = self.function.location_of(value);
            match self.function[value] {
                _ if !self.context.meter.has_fuel() => self.emitted.push(value),
                Op::Phi(_) => self.rewrite_phi(value),
                ref op if op.is_expression() => self.rewrite_expression(value),
                _ => self.rewrite_statement(value),
            }
        }
        self.function[block] = std::mem::replace(&mut self.emitted, instructions);
    }

    fn rewrite_expression(&mut self, value: Value) {
        let (op, ty) = (self.function[value].clone(), self.function.ty(value));
        match self.improve(&op, ty) {
            Ok(better) => self.replace(value, better),
            Err(facts) => self.keep(value, facts),
        }
    }

    fn rewrite_phi(&mut self, phi: Value) {
        let incoming = self.function.entries(phi);
        let inputs = || incoming.iter().map(|entry| entry.1).filter(|&input| input != phi);
        let Some(first) = inputs().next() else { return self.emitted.push(phi) };
        if inputs().all(|input| input == first) {
            return self.replace(phi, first);
        }
        let joined =
            || inputs().fold(self.facts(first), |facts, input| facts.or_else(self.facts(input)));
        // Assumptions made here may be about a later turn of a loop than the inputs come from.
        let facts = match self.phi_facts.get(&phi) {
            Some(&facts) => facts,
            None if self.knowledge.mark() == 0 => joined(),
            None => Facts::unknown(self.function.ty(phi)),
        };
        match facts.as_constant() {
            Some(bits) => {
                let constant = self.function.constant(facts.ty, bits);
                self.replace(phi, constant);
            }
            None => self.keep(phi, facts),
        }
    }

    /// A better value for an expression; or else, what is known about it.
    fn improve(&mut self, op: &Op, ty: Type) -> Result<Value, Facts> {
        let facts = self.knowledge.of_result(self.function, op, ty);
        let folded =
            fold::expression(self.function, op, ty, |operand| self.function.as_constant(operand));
        if let Some(bits) = folded.or(facts.as_constant()) {
            return Ok(self.constant(ty, bits));
        }
        if self.nesting == NESTING_LIMIT {
            return Err(facts);
        }
        self.nesting += 1;
        let better = match *op {
            Op::Binary(op, left, right) => self.rewrite_binary(op, left, right),
            Op::Unary(op, operand) => self.rewrite_unary(op, operand),
            Op::Compare(predicate, left, right) => self.rewrite_compare(predicate, [left, right]),
            Op::Cast(op, operand) => self.rewrite_cast(op, operand, ty),
            Op::Join(low, high) => self.rewrite_join(low, high),
            Op::Select(condition, if_true, if_false) => {
                self.rewrite_select(condition, [if_true, if_false])
            }
            Op::PtrAdd(pointer, offset) => self.rewrite_ptr_add(pointer, offset),
            _ => None,
        };
        self.nesting -= 1;
        better.ok_or(facts)
    }

    fn keep(&mut self, value: Value, facts: Facts) {
        if facts != Facts::unknown(facts.ty) {
            self.knowledge.define(value, facts);
        }
        self.emitted.push(value);
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.record("rewritten");
        self.uses.grow(new.index() + 1, 0);
        self.uses[new] += self.uses[old];
        self.function[old]
            .for_each_operand(|operand| self.uses[operand] = self.uses[operand].saturating_sub(1));
        self.replacements.replace(old, new);
    }

    fn record(&mut self, counter: &'static str) {
        self.context.spend(counter);
        self.changed = true;
    }

    /// The best value for an expression, which is emitted if no rule knows better.
    fn build(&mut self, op: Op, ty: Type) -> Value {
        self.improve(&op, ty).unwrap_or_else(|facts| {
            self.uses.grow(self.function.values.len() + 1, 0);
            op.for_each_operand(|operand| self.uses[operand] += 1);
            let value = self.function.create(op, ty, self.location);
            self.keep(value, facts);
            value
        })
    }
}

/// What rules build with.
impl Rewriter<'_, '_> {
    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.build(Op::Binary(op, left, right), self.ty(left))
    }

    fn binary_constant(&mut self, op: BinaryOp, left: Value, right: u64) -> Value {
        let right = self.constant(op.right_type(self.ty(left)), right);
        self.binary(op, left, right)
    }

    /// `left - right`, where the left operand is a constant.
    fn subtract_from(&mut self, left: u64, right: Value) -> Value {
        let left = self.constant(self.ty(right), left);
        self.binary(BinaryOp::Sub, left, right)
    }

    fn not(&mut self, value: Value) -> Value {
        self.binary_constant(BinaryOp::Xor, value, u64::MAX)
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.build(Op::Compare(predicate, left, right), Type::I1)
    }

    fn compare_constant(&mut self, predicate: Predicate, left: Value, right: u64) -> Value {
        let right = self.constant(self.ty(left), right);
        self.compare(predicate, left, right)
    }

    fn cast(&mut self, op: CastOp, operand: Value, ty: Type) -> Value {
        if self.ty(operand) == ty { operand } else { self.build(Op::Cast(op, operand), ty) }
    }

    /// Truncates an integer, or extends it by `extension`, as its new type requires.
    fn resize(&mut self, extension: CastOp, operand: Value, ty: Type) -> Value {
        let narrows = ty.bits() < self.ty(operand).bits();
        self.cast(if narrows { CastOp::Truncate } else { extension }, operand, ty)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.build(Op::Select(condition, if_true, if_false), self.ty(if_true))
    }

    fn ptr_add(&mut self, pointer: Value, offset: Value) -> Value {
        self.build(Op::PtrAdd(pointer, offset), Type::Ptr)
    }

    fn offset(&mut self, pointer: Value, offset: u64) -> Value {
        let offset = self.constant(Type::I32, offset);
        self.ptr_add(pointer, offset)
    }
}

/// What rules match with.
impl Rewriter<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    fn facts(&self, value: Value) -> Facts {
        self.knowledge.of(self.function, value)
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    fn is_undef(&self, value: Value) -> bool {
        self.function[value] == Op::Undef
    }

    /// Whether the instruction being rewritten is the only user, so that `value` dies with it.
    fn used_once(&self, value: Value) -> bool {
        self.uses.get(value).is_none_or(|&uses| uses <= 1)
    }

    /// Matches `left op right`.
    fn as_binary(&self, op: BinaryOp, value: Value) -> Option<(Value, Value)> {
        self.as_any_binary(value).filter(|found| found.0 == op).map(|found| (found.1, found.2))
    }

    /// Matches any operator, and gives it with its operands.
    fn as_any_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let Op::Binary(op, left, right) = self.function[value] else { return None };
        Some((op, left, right))
    }

    /// Matches `left op constant`.
    fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        let (left, right) = self.as_binary(op, value)?;
        Some((left, self.bits(right)?))
    }

    /// Matches `constant - right`.
    fn as_subtracted(&self, value: Value) -> Option<(u64, Value)> {
        let (left, right) = self.as_binary(BinaryOp::Sub, value)?;
        Some((self.bits(left)?, right))
    }

    /// Matches `0 - operand`.
    fn as_negation(&self, value: Value) -> Option<Value> {
        self.as_subtracted(value).filter(|found| found.0 == 0).map(|found| found.1)
    }

    /// Matches `operand ^ -1`.
    fn as_not(&self, value: Value) -> Option<Value> {
        let (operand, mask) = self.with_constant(BinaryOp::Xor, value)?;
        (mask == self.ty(value).mask()).then_some(operand)
    }

    /// Matches a conversion.
    fn as_cast(&self, op: CastOp, value: Value) -> Option<Value> {
        let Op::Cast(found, operand) = self.function[value] else { return None };
        (found == op).then_some(operand)
    }

    /// Matches `known op other` in either order, and gives `other`.
    fn partner(&self, op: BinaryOp, value: Value, known: Value) -> Option<Value> {
        let (left, right) = self.as_binary(op, value)?;
        if left == known { Some(right) } else { (right == known).then_some(left) }
    }
}
