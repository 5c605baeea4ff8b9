//! Comparisons: as branches, as conditional moves, and as truth values.
//!
//! cpu032I compares only with `cmp`, whose "less" flag is bit 0 of `$sw` and can be read as it is.
//! cpu032II branches on equality directly, and has `slti` to spare a register for a constant.

use cpu0_ir::{BinaryOp, Op as Ir, Predicate, Value};
use cpu0_isa::{Op, status};

use super::Selector;
use super::bits::{Bits, Extension};
use crate::mir::{Block, Instruction, Opcode, Register, fits_signed, fits_unsigned};

/// The right side of a comparison.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Register(Register),
    Number(i32),
}

/// A comparison of whole words.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub predicate: Predicate,
    pub left: Register,
    pub right: Side,
}

impl Comparison {
    pub fn with_number(predicate: Predicate, left: Register, number: i32) -> Comparison {
        Comparison { predicate, left, right: Side::Number(number) }
    }

    fn inverse(self) -> Comparison {
        Comparison { predicate: self.predicate.inverse().expect("it compares integers"), ..self }
    }

    /// The same test of a number with `<` or `>=`, or with `==` or `!=` where that will do.
    fn canonical(self) -> Comparison {
        use Predicate::*;
        let Side::Number(number) = self.right else { return self };
        let (predicate, number) = match (self.predicate, number) {
            (UnsignedLess, 1) | (UnsignedLessEqual, 0) => (Equal, 0),
            (UnsignedGreaterEqual, 1) | (UnsignedGreater, 0) => (NotEqual, 0),
            (SignedLessEqual, n) if n != i32::MAX => (SignedLess, n + 1),
            (SignedGreater, n) if n != i32::MAX => (SignedGreaterEqual, n + 1),
            (UnsignedLessEqual, n) if n != -1 => (UnsignedLess, n.wrapping_add(1)),
            (UnsignedGreater, n) if n != -1 => (UnsignedGreaterEqual, n.wrapping_add(1)),
            unchanged => unchanged,
        };
        Comparison::with_number(predicate, self.left, number)
    }
}

/// A register that tells whether a comparison holds.
#[derive(Clone, Copy)]
struct Test {
    register: Register,
    holds_if_zero: bool,
}

impl Selector<'_> {
    /// Whether the target has this operation.
    pub(super) fn has(&self, op: Op) -> bool {
        let options = self.context.options;
        op.cpu() <= options.cpu && op.opcode_in(options.opcodes).is_some()
    }

    /// A core that lacks `cmpu` also has a `cmp` that is sure only of equality.
    fn flags_tell_order(&self) -> bool {
        self.has(Op::Cmpu)
    }

    fn comparison(&mut self, predicate: Predicate, left: Value, right: Value) -> Comparison {
        if self.number(left).is_some() && self.number(right).is_none() {
            return self.comparison(predicate.swapped(), right, left);
        }
        let is_equality = matches!(predicate, Predicate::Equal | Predicate::NotEqual);
        let both_are = |form| self.is_extended(left, form) && self.is_extended(right, form);
        let is_signed = predicate.is_signed()
            || is_equality && !both_are(Extension::Zero) && both_are(Extension::Sign);
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        let left = self.extended(left, extension);
        let right = match self.extended_number(right, extension) {
            Some(number) => Side::Number(number),
            None => Side::Register(self.extended(right, extension)),
        };
        Comparison { predicate, left, right }.canonical()
    }

    /// The comparison that an `i1` stands for: the one that computed it, if that is worth fusing.
    fn condition(&mut self, mut value: Value) -> Comparison {
        // `xor c, 1` is the IR's negation, and costs nothing if the test is turned round instead.
        let mut inverted = false;
        while let Ir::Binary(BinaryOp::Xor, inner, one) = self.source[value]
            && self.number(one) == Some(1)
            && self.is_used_only_here(value)
        {
            (value, inverted) = (inner, !inverted);
        }
        // To repeat a comparison here keeps its operands alive, so it must be near, or have no other
        // user, or be a test for zero, whose operand is as good as its result.
        let comparison = match self.source[value] {
            Ir::Compare(predicate, left, right)
                if self.survey.home[value] == self.source_block
                    || self.is_used_only_here(value)
                    || self.number(right) == Some(0)
                        && matches!(predicate, Predicate::Equal | Predicate::NotEqual) =>
            {
                self.comparison(predicate, left, right)
            }
            _ => Comparison::with_number(Predicate::NotEqual, self.word(value), 0),
        };
        if inverted { comparison.inverse() } else { comparison }
    }

    fn side(&mut self, side: Side) -> Register {
        match side {
            Side::Register(register) => register,
            Side::Number(number) => self.constant(number),
        }
    }

    /// The `slti` or `sltiu` that computes `left < right`, if there is one. An `sltiu` with bit 15
    /// set means different things to the core and to LLVM, so it does not count.
    fn set_less_immediate(&self, is_signed: bool, right: Side) -> Option<(Op, i32)> {
        match right {
            Side::Number(n) if self.has(Op::Slti) && fits_signed(n) && (is_signed || n >= 0) => {
                Some((if is_signed { Op::Slti } else { Op::Sltiu }, n))
            }
            _ => None,
        }
    }

    fn set_flags(&mut self, is_signed: bool, left: Register, right: Register) {
        let op = if is_signed { Op::Cmp } else { Op::Cmpu };
        self.push(Instruction::binary(op, Register::FLAGS, left, right));
    }

    /// `left < right`, as 0 or 1. It is signed if `order` is.
    fn less(&mut self, order: Predicate, left: Register, right: Side) -> Register {
        let is_signed = order.is_signed();
        if let (true, Side::Number(0)) = (is_signed, right) {
            return self.immediate(Op::Shr, left, 31);
        }
        if let Some((op, number)) = self.set_less_immediate(is_signed, right) {
            return self.immediate(op, left, number);
        }
        let right = self.side(right);
        if self.has(Op::Slt) {
            return self.three(if is_signed { Op::Slt } else { Op::Sltu }, left, right);
        }
        if !self.flags_tell_order() {
            // The sign of the difference, unless the operands' signs differ: then one of those.
            let difference = self.three(Op::Subu, left, right);
            let signs_differ = self.three(Op::Xor, left, right);
            let correction = self.three(Op::Xor, difference, if is_signed { left } else { right });
            let correction = self.three(Op::And, correction, signs_differ);
            let corrected = self.three(Op::Xor, difference, correction);
            return self.immediate(Op::Shr, corrected, 31);
        }
        self.set_flags(is_signed, left, right);
        self.immediate(Op::Andi, Register::FLAGS, status::NEGATIVE as i32)
    }

    /// Computes a register that is zero exactly if the comparison holds, or exactly if it fails.
    fn test(&mut self, Comparison { predicate, left, right }: Comparison) -> Test {
        use Predicate::*;
        let register = match (predicate, right) {
            (Equal | NotEqual, Side::Number(n)) if fits_unsigned(n) => {
                self.immediate(Op::Xori, left, n)
            }
            (Equal | NotEqual, Side::Number(n @ -0x7fff..0)) => self.immediate(Op::Addiu, left, -n),
            (Equal | NotEqual, _) => {
                let right = self.side(right);
                self.three(Op::Xor, left, right)
            }
            (SignedLess | UnsignedLess | SignedGreaterEqual | UnsignedGreaterEqual, _) => {
                self.less(predicate, left, right)
            }
            _ => {
                let right = self.side(right);
                self.less(predicate, right, Side::Register(left))
            }
        };
        let holds_if_zero = matches!(
            predicate,
            Equal | SignedGreaterEqual | UnsignedGreaterEqual | SignedLessEqual | UnsignedLessEqual
        );
        Test { register, holds_if_zero }
    }

    /// A comparison's result, as 0 or 1.
    pub(super) fn truth(&mut self, predicate: Predicate, left: Value, right: Value) -> Register {
        let comparison = self.comparison(predicate, left, right);
        let Comparison { predicate, left, right } = comparison;
        // `x >= 1` is `0 < x`, which needs no negation.
        if let (Predicate::SignedGreaterEqual, Side::Number(1)) = (predicate, right) {
            return self.less(Predicate::SignedLess, Register::ZERO, Side::Register(left));
        }
        let Test { register, holds_if_zero } = self.test(comparison);
        match (self.bits_of(register).unsigned <= 1, holds_if_zero) {
            (true, false) => register,
            (true, true) => self.immediate(Op::Xori, register, 1),
            (false, false) => {
                self.less(Predicate::UnsignedLess, Register::ZERO, Side::Register(register))
            }
            (false, true) if self.has(Op::Sltiu) => self.immediate(Op::Sltiu, register, 1),
            (false, true) => {
                // Only 0 has 32 leading zeros, and only 32 has bit 5 set.
                let zeros = self.three(Op::Clz, register, Register::ZERO);
                self.immediate(Op::Shr, zeros, 5)
            }
        }
    }

    /// A select, as `movz` or `movn`. The arm that is overwritten should be one that dies here.
    pub(super) fn choose(&mut self, value: Value, condition: Value, arms: [Value; 2]) -> Register {
        let [if_true, if_false] = arms;
        let comparison = self.condition(condition);
        let test = self.test(comparison);
        // Best is a phi that this select feeds again, or a value with no other use. Worst is 0,
        // which `$zero` supplies to the other arm for nothing.
        let expendability = |arm: Value| match (self.number(arm), &self.source[arm]) {
            (Some(0), _) => 0,
            (None, Ir::Phi(_)) if self.survey.uses[value].by_phi => 5,
            (None, op) if !op.is_leaf() && self.is_used_only_here(arm) => 4,
            (Some(_), _) if !self.is_in_loop() => 3,
            (None, _) => 2,
            (Some(_), _) => 1,
        };
        let keeps_true = expendability(if_true) > expendability(if_false);
        let (kept, moved) = if keeps_true { (if_true, if_false) } else { (if_false, if_true) };
        let moved = self.extended(moved, self.merged_extension(value));
        let kept = self.phi_argument(value, kept);
        let op = if test.holds_if_zero != keeps_true { Op::Movz } else { Op::Movn };
        let operands = [moved, test.register, kept];
        let result = self.define(Instruction { operands, ..Instruction::new(Opcode::Machine(op)) });
        if self.source.ty(value).bits() == 1 {
            self.bits[result] = Bits::of_extended(self.source.ty(value), Extension::Zero);
        }
        result
    }

    pub(super) fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        match self.number(condition) {
            _ if if_true == if_false => self.jump(if_true),
            Some(number) => self.jump(if number != 0 { if_true } else { if_false }),
            None => {
                let comparison = self.condition(condition);
                let targets = [self.edge_to(if_true), self.edge_to(if_false)];
                let chance = self.frequencies.probability(self.source_block, if_true);
                self.branch_on(comparison, targets, chance);
            }
        }
    }

    /// Ends the block, going to the first target, with that chance, if the comparison holds.
    pub(super) fn branch_on(&mut self, comparison: Comparison, targets: [Block; 2], chance: f32) {
        use Predicate::*;
        if !self.flags_tell_order() && !matches!(comparison.predicate, Equal | NotEqual) {
            let test = self.test(comparison);
            let predicate = if test.holds_if_zero { Equal } else { NotEqual };
            let with_zero = Comparison::with_number(predicate, test.register, 0);
            return self.branch_on(with_zero, targets, chance);
        }
        let Comparison { mut predicate, left, mut right } = comparison;
        // `x < 1` is `x <= 0`, and 0 needs no register of its own.
        if let (SignedLess | SignedGreaterEqual, Side::Number(1)) = (predicate, right) {
            predicate = if predicate == SignedLess { SignedLessEqual } else { SignedGreater };
            right = Side::Number(0);
        }
        let is_signed = predicate.is_signed();
        // These are the forms that `slti` computes, as they are or negated.
        let is_canonical = matches!(
            predicate,
            SignedLess | UnsignedLess | SignedGreaterEqual | UnsignedGreaterEqual
        );
        // The cheapest form that the target has: one branch; `slti` and a branch; or `cmp` and a jump.
        let (op, first, second) = match predicate {
            Equal | NotEqual if self.has(Op::Beq) => {
                (if predicate == Equal { Op::Beq } else { Op::Bne }, left, self.side(right))
            }
            _ if is_canonical && self.set_less_immediate(is_signed, right).is_some() => {
                let test = self.test(comparison);
                (if test.holds_if_zero { Op::Beq } else { Op::Bne }, test.register, Register::ZERO)
            }
            _ => {
                let right = self.side(right);
                self.set_flags(is_signed || matches!(predicate, Equal | NotEqual), left, right);
                (flag_jump(predicate), Register::FLAGS, Register::ZERO)
            }
        };
        let operands = [first, second, Register::ZERO];
        let branch = Instruction { operands, ..Instruction::new(Opcode::Branch(op)) };
        self.terminate(branch, &targets);
        self.function.blocks[self.block].probability = chance;
    }
}

fn flag_jump(predicate: Predicate) -> Op {
    use Predicate::*;
    match predicate {
        Equal => Op::Jeq,
        NotEqual => Op::Jne,
        SignedLess | UnsignedLess => Op::Jlt,
        SignedLessEqual | UnsignedLessEqual => Op::Jle,
        SignedGreater | UnsignedGreater => Op::Jgt,
        _ => Op::Jge,
    }
}
