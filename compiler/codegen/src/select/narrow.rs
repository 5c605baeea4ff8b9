//! Values narrower than a register.
//!
//! An `i1` is always 0 or 1. The bits above an `i8` or `i16` may be anything, and are set right
//! only for a user that sees them. What is known of each register's upper bits makes most such
//! extensions unnecessary; loads and phis take the form that their users vote for.

use cpu0_ir::{Type, Value};
use cpu0_isa::Op;

use super::bits::{Bits, Extension};
use super::{Lowered, Selector};
use crate::mir::{Immediate, Instruction, Opcode, Register, Sharing};

impl Selector<'_> {
    pub(super) fn bits_of(&self, register: Register) -> Bits {
        if register == Register::ZERO { Bits::unsigned(0) } else { self.bits[register] }
    }

    /// What is known of an instruction's result.
    pub(super) fn bits_after(&self, instruction: &Instruction) -> Bits {
        let Immediate::Number(number) = instruction.immediate else {
            return instruction.op().map_or(Bits::UNKNOWN, loaded_bits);
        };
        let [left, right, old] = instruction.operands.map(|operand| self.bits_of(operand));
        let (constant, count) = (Bits::of_number(number), number as u32);
        let op = match instruction.opcode {
            Opcode::Constant(_) => return constant,
            Opcode::Machine(op) => op,
            _ => return Bits::UNKNOWN,
        };
        match op {
            Op::Slt | Op::Sltu | Op::Slti | Op::Sltiu => Bits::unsigned(1),
            Op::Clz => Bits::unsigned(6),
            Op::Andi => left.masked(constant),
            Op::And => left.masked(right),
            Op::Ori | Op::Xori => left.widest(constant),
            Op::Or | Op::Xor => left.widest(right),
            Op::Movz | Op::Movn => left.widest(old),
            Op::Addiu => left.widest(constant).grown(1),
            Op::Addu => left.widest(right).grown(1),
            Op::Subu => Bits::signed(left.widest(right).signed + 1),
            Op::Shl => left.grown(count),
            Op::Shr => Bits::unsigned(left.unsigned.saturating_sub(count)),
            Op::Shrv => Bits::unsigned(left.unsigned),
            Op::Sra if left.unsigned < 32 => Bits::unsigned(left.unsigned.saturating_sub(count)),
            Op::Sra => Bits::signed(left.signed.saturating_sub(count)),
            Op::Srav => left,
            _ => loaded_bits(op),
        }
    }

    /// Whether the value's register has that form already.
    pub(super) fn is_extended(&self, value: Value, extension: Extension) -> bool {
        let Lowered::Word(word) = self.lowered(value) else { return true };
        self.bits_of(word).is_extended(self.source.ty(value).bits(), extension)
    }

    /// The value as a number in that form, if it is one.
    pub(super) fn extended_number(&self, value: Value, extension: Extension) -> Option<i32> {
        let (number, ty) = (self.number(value)?, self.source.ty(value));
        let bits = number as u64 & ty.mask();
        Some(match extension {
            Extension::Any => number,
            Extension::Zero => bits as i32,
            Extension::Sign => ty.signed(bits) as i32,
        })
    }

    /// A register that holds the value in that form.
    pub(super) fn extended(&mut self, value: Value, extension: Extension) -> Register {
        if let Some(number) = self.extended_number(value, extension) {
            return self.constant(number);
        }
        let (word, width) = (self.word(value), self.source.ty(value).bits());
        match extension {
            _ if self.bits_of(word).is_extended(width, extension) => word,
            Extension::Sign if width == 1 => self.three(Op::Subu, Register::ZERO, word),
            Extension::Sign => {
                let raised = self.immediate(Op::Shl, word, 32 - width as i32);
                self.immediate(Op::Sra, raised, 32 - width as i32)
            }
            _ => self.immediate(Op::Andi, word, (1 << width) - 1),
        }
    }

    /// Makes the result of an operation a proper value of its type.
    pub(super) fn normalise(&mut self, word: Register, ty: Type) -> Register {
        let has_stray_bits = ty == Type::I1 && self.bits_of(word).unsigned > 1;
        if has_stray_bits { self.immediate(Op::Andi, word, 1) } else { word }
    }

    /// A register that a phi or a select may take over, with `value` in the form that it promises.
    pub(super) fn phi_argument(&mut self, phi: Value, value: Value) -> Register {
        let extension = self.merged_extension(phi);
        let word = match self.extended_number(value, extension) {
            Some(number) => self.materialise(Immediate::Number(number), Sharing::Own),
            None if extension == Extension::Any => self.own_word(value),
            None => self.extended(value, extension),
        };
        self.virtualised(word)
    }

    pub(super) fn merged_extension(&self, value: Value) -> Extension {
        match self.source.ty(value) {
            Type::I8 | Type::I16 => self.survey.extension(value),
            _ => Extension::Any,
        }
    }
}

fn loaded_bits(op: Op) -> Bits {
    match op {
        Op::Lb => Bits::signed(8),
        Op::Lbu => Bits::unsigned(8),
        Op::Lh => Bits::signed(16),
        Op::Lhu => Bits::unsigned(16),
        _ => Bits::UNKNOWN,
    }
}
