//! Integers of any width.
//!
//! Up to 64 bits an integer is one value of ours. A *wide* one is a list of 32-bit words, the least
//! significant first and the last perhaps narrower, and is worked on as digits are on paper.

use std::iter::{repeat_n, zip};

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{Access, Builder, CastOp, Predicate, Type, Value};

use super::Reader;
use super::arithmetic::{binary, compare, cut, resize};
use super::bits::{Row, field};
use super::body::Parts;
use super::operands::Typed;
use super::types::Ty;

#[derive(Clone)]
pub(super) struct Integer {
    pub bits: u32,
    pub parts: Parts,
}

impl Integer {
    pub fn of((ty, parts): &Typed) -> Option<Integer> {
        let Ty::Integer(bits) = *ty else { return None };
        Some(Integer { bits, parts: parts.clone() })
    }

    pub fn narrow(bits: u32, value: Value) -> Integer {
        Integer { bits, parts: vec![value] }
    }

    /// The constant whose words, from the least significant on, a function gives.
    pub fn from_words(builder: &mut Builder, bits: u32, word: impl Fn(u32) -> u32) -> Integer {
        let part = |(index, scalar): (u32, Ty)| {
            let pair = u64::from(word(index + 1)) << 32 | u64::from(word(index));
            builder.constant(scalar.container(), pair & u64::MAX >> (64 - scalar.bits()))
        };
        Integer { bits, parts: zip(0.., Ty::Integer(bits).scalars()).map(part).collect() }
    }

    pub fn constant(builder: &mut Builder, bits: u32, number: u32) -> Integer {
        Integer::from_words(builder, bits, |index| if index == 0 { number } else { 0 })
    }

    /// The least and the greatest number of a width.
    pub fn bounds(builder: &mut Builder, bits: u32, signed: bool) -> [Integer; 2] {
        let least = |index| u32::from(signed && index == (bits - 1) / 32) << ((bits - 1) % 32);
        [0, u32::MAX].map(|flip| Integer::from_words(builder, bits, |index| least(index) ^ flip))
    }

    pub fn is_wide(&self) -> bool {
        self.bits > 64
    }

    pub fn row(&self) -> Row {
        zip(&self.parts, Ty::Integer(self.bits).scalars()).map(|it| (*it.0, it.1.bits())).collect()
    }

    pub fn bit(&self, builder: &mut Builder, position: u32) -> Value {
        field(builder, &self.row(), position.into(), 1)
    }

    pub fn is_negative(&self, builder: &mut Builder) -> Value {
        let (top, bits) = *self.row().last().expect("an integer has a part");
        let zero = builder.constant(builder.function.ty(top), 0);
        compare(builder, Predicate::SignedLess, bits, [top, zero])
    }

    /// Its bits from `start` upwards. Below it there are zeros, and above it zeros or its sign.
    pub fn slice(&self, builder: &mut Builder, start: i64, bits: u32, signed: bool) -> Integer {
        let (mut row, excess) = (self.row(), start + i64::from(bits) - i64::from(self.bits));
        if signed && excess > 0 {
            let sign = self.is_negative(builder);
            let filler = (builder.resize(sign, Type::I32, true), 32);
            row.extend(repeat_n(filler, (excess as usize).div_ceil(32)));
        }
        let scalars = zip((start..).step_by(32), Ty::Integer(bits).scalars());
        let parts = scalars.map(|(start, it)| field(builder, &row, start, it.bits())).collect();
        Integer { bits, parts }
    }

    pub fn resize(&self, builder: &mut Builder, bits: u32, signed: bool) -> Integer {
        if self.is_wide() || bits > 64 {
            return self.slice(builder, 0, bits, signed);
        }
        let resized =
            resize(builder, self.parts[0], self.bits, Ty::Integer(bits).container(), signed);
        Integer::narrow(bits, cut(builder, resized, bits))
    }

    /// Its 32-bit words, the last one zero-extended.
    pub fn words(&self, builder: &mut Builder) -> Parts {
        let (row, starts) = (self.row(), (0..self.bits).step_by(32));
        starts.map(|start| field(builder, &row, start.into(), 32)).collect()
    }

    /// A wide integer of its own width, made of as many words as it has.
    fn with_words(&self, builder: &mut Builder, words: Parts) -> Integer {
        Integer { bits: 32 * words.len() as u32, parts: words }.resize(builder, self.bits, false)
    }

    pub fn select(builder: &mut Builder, condition: Value, yes: &Integer, no: &Integer) -> Integer {
        let pairs = zip(&yes.parts, &no.parts);
        let parts = pairs.map(|(&yes, &no)| builder.select(condition, yes, no)).collect();
        Integer { bits: yes.bits, parts }
    }

    pub fn negated_if(&self, builder: &mut Builder, condition: Value) -> Integer {
        let negated = Integer::constant(builder, self.bits, 0).binary(builder, Sub, self);
        Integer::select(builder, condition, &negated, self)
    }

    /// The most significant part that differs decides, and only the top one has a sign.
    pub fn compare(&self, builder: &mut Builder, test: Predicate, other: &Integer) -> Value {
        let unsigned = Predicate::from_name(&test.name().replace('s', "u")).unwrap_or(test);
        let mut outcome = None;
        for (index, ((left, bits), &right)) in zip(self.row(), &other.parts).enumerate() {
            let test = if index + 1 == self.parts.len() { test } else { unsigned };
            let here = compare(builder, test, bits, [left, right]);
            outcome = Some(outcome.map_or(here, |below| match test {
                Predicate::Equal => builder.binary(And, below, here),
                Predicate::NotEqual => builder.binary(Or, below, here),
                _ => {
                    let is_tie = builder.compare(Predicate::Equal, left, right);
                    builder.select(is_tie, below, here)
                }
            }));
        }
        outcome.expect("an integer has a part")
    }

    /// Any of LLVM's operators on integers, except a wide division: see [`Reader::operate`].
    pub fn binary(&self, builder: &mut Builder, op: BinaryOp, other: &Integer) -> Integer {
        let bits = self.bits;
        match op {
            _ if !self.is_wide() => {
                Integer::narrow(bits, binary(builder, op, bits, [self.parts[0], other.parts[0]]))
            }
            Add | Sub => self.add(builder, op, other),
            Mul => self.multiply(builder, other),
            _ if op.is_shift() => self.shift(builder, op, other),
            _ => {
                let pairs = zip(&self.parts, &other.parts);
                Integer { bits, parts: pairs.map(|it| builder.binary(op, *it.0, *it.1)).collect() }
            }
        }
    }

    /// The high half of each 64-bit sum is the carry: 0, 1, or in a subtraction -1.
    fn add(&self, builder: &mut Builder, op: BinaryOp, other: &Integer) -> Integer {
        let (mut carry, mut words) = (builder.constant(Type::I64, 0), Vec::new());
        for (&left, &right) in zip(&self.parts, &other.parts) {
            let [left, right] = [left, right].map(|word| builder.resize(word, Type::I64, false));
            let sum = builder.binary(op, left, right);
            let sum = builder.binary(Add, sum, carry);
            words.push(builder.cast(CastOp::Truncate, sum, Type::I32));
            carry = builder.binary_constant(ArithmeticShr, sum, 32);
        }
        self.with_words(builder, words)
    }

    fn multiply(&self, builder: &mut Builder, other: &Integer) -> Integer {
        let mut words = vec![builder.word(0); self.parts.len()];
        for (position, &factor) in self.parts.iter().enumerate() {
            let mut carry = builder.word(0);
            for (word, &digit) in zip(&mut words[position..], &other.parts) {
                let [factor, digit, earlier, carried] =
                    [factor, digit, *word, carry].map(|it| builder.resize(it, Type::I64, false));
                let product = builder.binary(Mul, factor, digit);
                let sum = builder.binary(Add, product, earlier);
                let sum = builder.binary(Add, sum, carried);
                *word = builder.cast(CastOp::Truncate, sum, Type::I32);
                carry = builder.cast(CastOp::High, sum, Type::I32);
            }
        }
        self.with_words(builder, words)
    }

    /// A barrel shifter: each bit of the count chooses whether to shift by its worth. As in
    /// our IR, a count of the width shifts everything out.
    fn shift(&self, builder: &mut Builder, op: BinaryOp, count: &Integer) -> Integer {
        let shifted = |builder: &mut Builder, value: &Integer, count: i64| {
            value.slice(
                builder,
                if op == Shl { -count } else { count },
                self.bits,
                op == ArithmeticShr,
            )
        };
        if let Some(count) = builder.function.as_constant(count.parts[0]) {
            return shifted(builder, self, count.min(self.bits.into()) as i64);
        }
        (0..=self.bits.ilog2()).fold(self.clone(), |value, stage| {
            let (is_set, moved) = (count.bit(builder, stage), shifted(builder, &value, 1 << stage));
            Integer::select(builder, is_set, &moved, &value)
        })
    }
}

impl Reader<'_> {
    /// Any of LLVM's operators on integers. The library divides the magnitudes of wide ones.
    pub fn operate(&mut self, op: BinaryOp, left: &Integer, right: &Integer) -> Integer {
        let builder = &mut self.body.builder();
        if !left.is_wide() || !op.is_division() {
            return left.binary(builder, op, right);
        } else if let UnsignedDiv | UnsignedRem = op {
            return self.divide_words(op == UnsignedRem, left, right);
        }
        let signs = [left, right].map(|operand| operand.is_negative(builder));
        let (left, right) =
            (left.negated_if(builder, signs[0]), right.negated_if(builder, signs[1]));
        let sign = if op == SignedRem { signs[0] } else { builder.binary(Xor, signs[0], signs[1]) };
        self.divide_words(op == SignedRem, &left, &right).negated_if(&mut self.body.builder(), sign)
    }

    fn divide_words(&mut self, wants_remainder: bool, left: &Integer, right: &Integer) -> Integer {
        let (builder, count) = (&mut self.body.builder(), left.parts.len() as u32);
        let (access, slot) = (Access::aligned(4), builder.function.add_slot(12 * count, 4, ""));
        // The dividend, which becomes the quotient; the divisor; and the remainder.
        let (numbers, length) = (builder.function.slot_address(slot), builder.word(count));
        for (index, word) in zip(0.., [left.words(builder), right.words(builder)].concat()) {
            let address = builder.offset(numbers, 4 * index);
            builder.store(address, word, access);
        }
        self.call_helper("__divide_words", &[numbers, length], Type::Void);
        let (builder, first) =
            (&mut self.body.builder(), if wants_remainder { 2 * count } else { 0 });
        let load = |index| {
            let address = builder.offset(numbers, 4 * index);
            builder.load(Type::I32, address, access)
        };
        let words = (first..first + count).map(load).collect();
        left.with_words(builder, words)
    }
}
