//! Splits each `i64` into its two words. The arithmetic itself is in [`super::words`].

use cpu0_ir::{
    Access, BinaryOp, Block, Builder, CastOp, Function, Helper, Op, Predicate, Switch, Table, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::division;
use super::library::Library;
use super::rewrite::{Outcome, Style, rewrite};
use super::words::{self, Pair};

pub(super) fn split(function: &mut Function, library: &mut Library, style: Style) -> bool {
    if !function.values.values().any(|data| data.ty == Type::I64) {
        return false;
    }
    let halves = Table::filled(function.values.len(), None);
    let (divisions, phis) = (find_divisions(function), Vec::new());
    let mut splitter = Splitter { library, style, halves, phis, divisions };
    let entry = function.entry();
    let first_instructions = std::mem::take(&mut function[entry]);
    for parameter in function.parameters.clone() {
        if function.ty(parameter) == Type::I64 {
            splitter.halves[parameter] =
                Some(take_apart(&mut Builder::new(function, entry), parameter));
        }
    }
    let projections = std::mem::replace(&mut function[entry], first_instructions);
    rewrite(function, |builder, value| splitter.expand(builder, value));
    function[entry].splice(..0, projections);
    splitter.fill_phis(function);
    true
}

/// Whether all that is left of `i64`s is what [`split`] leaves, so that to do it again is a waste.
pub(super) fn is_split(function: &Function) -> bool {
    let is_wide = |&value: &Value| function.ty(value) == Type::I64;
    function.instructions().all(|value| match function[value] {
        Op::Call(_) | Op::Return(_) | Op::Join(..) => true,
        Op::Cast(CastOp::Truncate | CastOp::High, _) if function.ty(value) == Type::I32 => true,
        ref op => !is_wide(&value) && !op.operands().iter().any(is_wide),
    })
}

struct Splitter<'a, 'b> {
    library: &'a mut Library<'b>,
    style: Style,
    /// The divisions whose quotient is wanted, with that quotient once it has been computed.
    divisions: FxHashMap<Division, Option<Pair>>,
    halves: Table<Value, Option<Pair>>,
    /// The old phis, whose halves wait for their operands.
    phis: Vec<Value>,
}

/// A block, and the operator and operands of a division in it.
type Division = (Block, BinaryOp, Value, Value);

fn find_divisions(function: &Function) -> FxHashMap<Division, Option<Pair>> {
    let division = |block, value| match function[value] {
        Op::Binary(op @ (BinaryOp::SignedDiv | BinaryOp::UnsignedDiv), left, right) => {
            Some(((block, op, left, right), None))
        }
        _ => None,
    };
    let in_block =
        |block: Block| function[block].iter().filter_map(move |&value| division(block, value));
    function.live_blocks().flat_map(in_block).collect()
}

fn take_apart(builder: &mut Builder, value: Value) -> Pair {
    let low = builder.cast(CastOp::Truncate, value, Type::I32);
    Pair { low, high: builder.cast(CastOp::High, value, Type::I32) }
}

impl Splitter<'_, '_> {
    fn pair(&self, function: &mut Function, value: Value) -> Pair {
        match function[value] {
            Op::Const(bits) => Pair::constant(function, bits),
            Op::Undef => Pair { low: function.undef(Type::I32), high: function.undef(Type::I32) },
            _ => self.halves[value].expect("a definition is split before its uses"),
        }
    }

    /// Turns a low and a high word into memory's order, or back.
    fn reorder(&self, [first, second]: [Value; 2]) -> [Value; 2] {
        if self.style.little_endian { [first, second] } else { [second, first] }
    }

    /// The value in a form that may be passed or returned.
    fn whole(&self, builder: &mut Builder, value: Value) -> Value {
        let is_ready = matches!(builder.function[value], Op::Const(_) | Op::Undef);
        if is_ready || builder.function.ty(value) != Type::I64 {
            return value;
        }
        let Pair { low, high } = self.pair(builder.function, value);
        builder.emit(Op::Join(low, high), Type::I64)
    }

    fn expand(&mut self, builder: &mut Builder, value: Value) -> Outcome {
        let mut is_involved = builder.function.ty(value) == Type::I64;
        builder.function[value]
            .for_each_operand(|operand| is_involved |= builder.function.ty(operand) == Type::I64);
        if !is_involved {
            return Outcome::Keep;
        }
        if matches!(builder.function[value], Op::Call(_) | Op::Return(_)) {
            let mut op = builder.function[value].clone();
            op.map_operands(|operand| self.whole(builder, operand));
            builder.function[value] = op;
        }
        if builder.function.ty(value) == Type::I64 {
            self.halves[value] = Some(self.produce(builder, value));
            Outcome::Delete
        } else {
            self.consume(builder, value)
        }
    }

    /// Computes the halves of an instruction's result.
    fn produce(&mut self, builder: &mut Builder, value: Value) -> Pair {
        match builder.function[value] {
            Op::Phi(_) => {
                self.phis.push(value);
                let mut empty_phi = || builder.emit(Op::Phi(Vec::new()), Type::I32);
                Pair { low: empty_phi(), high: empty_phi() }
            }
            Op::Binary(op, left, right) => self.binary(builder, op, left, right),
            Op::Unary(op, operand) => {
                let operand = self.pair(builder.function, operand);
                words::unary(builder, op, operand)
            }
            Op::Cast(op, operand) => {
                let low = builder.cast(op, operand, Type::I32);
                words::extend(builder, low, op == CastOp::SignExtend)
            }
            Op::Join(low, high) => Pair { low, high },
            Op::Select(condition, if_true, if_false) => {
                let [yes, no] = [if_true, if_false].map(|arm| self.pair(builder.function, arm));
                let low = builder.select(condition, yes.low, no.low);
                Pair { low, high: builder.select(condition, yes.high, no.high) }
            }
            Op::Load { address, access } => {
                let places = word_places(builder, address, access);
                let words =
                    places.map(|(address, access)| builder.load(Type::I32, address, access));
                let [low, high] = self.reorder(words);
                Pair { low, high }
            }
            _ => {
                builder.place(value);
                take_apart(builder, value)
            }
        }
    }

    fn binary(&mut self, builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Pair {
        let left_pair = self.pair(builder.function, left);
        if op.is_shift() {
            return words::shift(builder, op, left_pair, right);
        }
        let right_pair = self.pair(builder.function, right);
        words::binary(builder, op, left_pair, right_pair)
            .unwrap_or_else(|| self.divide(builder, op, left, right))
    }

    /// A remainder whose quotient is wanted too is worked out from that.
    fn divide(&mut self, builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Pair {
        let is_signed = matches!(op, BinaryOp::SignedDiv | BinaryOp::SignedRem);
        let quotient_op = if is_signed { BinaryOp::SignedDiv } else { BinaryOp::UnsignedDiv };
        let [dividend, divisor] = [left, right].map(|it| self.pair(builder.function, it));
        let multiplies = self.style.multiplies_to_divide && !is_signed;
        if multiplies && let Some(word @ 2..=0xffff_ffff) = builder.function.as_constant(right) {
            let [quotient, remainder] = division::by_constant(builder, dividend, word as u32);
            return if op == quotient_op { quotient } else { remainder };
        }
        let key = (builder.block, quotient_op, left, right);
        let Some(&known) = self.divisions.get(&key) else {
            return self.call_helper(builder, op, [left, right]);
        };
        let quotient =
            known.unwrap_or_else(|| self.call_helper(builder, quotient_op, [left, right]));
        self.divisions.insert(key, Some(quotient));
        if op == quotient_op {
            return quotient;
        }
        let product = words::binary(builder, BinaryOp::Mul, quotient, divisor);
        product
            .and_then(|product| words::binary(builder, BinaryOp::Sub, dividend, product))
            .expect("only a division needs a helper")
    }

    fn call_helper(&mut self, builder: &mut Builder, op: BinaryOp, operands: [Value; 2]) -> Pair {
        let arguments = operands.map(|operand| self.whole(builder, operand));
        let result = self.library.call(builder, Helper::Binary(op, Type::I64).name(), &arguments);
        take_apart(builder, result)
    }

    /// Rewrites an instruction that uses an `i64` and yields none.
    fn consume(&mut self, builder: &mut Builder, value: Value) -> Outcome {
        match builder.function[value].clone() {
            Op::Compare(predicate, left, right) => {
                let [left, right] = [left, right].map(|it| self.pair(builder.function, it));
                Outcome::Replace(words::compare(builder, predicate, [left, right]))
            }
            Op::Cast(op, operand) => {
                let Pair { low, high } = self.pair(builder.function, operand);
                let half = if op == CastOp::High { high } else { low };
                Outcome::Replace(builder.resize(half, builder.function.ty(value), false))
            }
            Op::Store { address, value, access } => {
                let Pair { low, high } = self.pair(builder.function, value);
                let places = word_places(builder, address, access);
                for ((address, access), half) in places.into_iter().zip(self.reorder([low, high])) {
                    builder.store(address, half, access);
                }
                Outcome::Delete
            }
            Op::Switch(mut switch) => {
                let pair = self.pair(builder.function, switch.value);
                narrow_switch(builder, &mut switch, pair);
                builder.function[value] = Op::Switch(switch);
                Outcome::Keep
            }
            _ => Outcome::Keep,
        }
    }

    fn fill_phis(&self, function: &mut Function) {
        for &phi in &self.phis {
            let incoming = function.entries(phi).to_vec();
            let split = |(block, value)| {
                let Pair { low, high } = self.pair(function, value);
                ((block, low), (block, high))
            };
            let (lows, highs) = incoming.into_iter().map(split).unzip();
            let Pair { low, high } = self.pair(function, phi);
            (function[low], function[high]) = (Op::Phi(lows), Op::Phi(highs));
        }
    }
}

fn word_places(builder: &mut Builder, address: Value, access: Access) -> [(Value, Access); 2] {
    let access = access.at_offset(4);
    [(address, access), (builder.offset(address, 4), access)]
}

/// Makes a switch decide on one word, without changing the CFG.
fn narrow_switch(builder: &mut Builder, switch: &mut Switch, pair: Pair) {
    let greatest = switch.cases.iter().map(|case| case.0).max().unwrap_or(0);
    if greatest < Type::I32.mask() {
        let (is_small, no_case) =
            (builder.compare_constant(Predicate::Equal, pair.high, 0), builder.word(u32::MAX));
        switch.value = builder.select(is_small, pair.low, no_case);
        return;
    }
    switch.value = builder.word(0);
    for (case, number) in switch.cases.iter_mut().zip(1..) {
        let wanted = Pair::constant(builder.function, case.0);
        let (matches, chosen) =
            (words::compare(builder, Predicate::Equal, [pair, wanted]), builder.word(number));
        (switch.value, case.0) = (builder.select(matches, chosen, switch.value), number.into());
    }
}
