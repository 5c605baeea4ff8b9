//! Turns products and quotients into calls, for a core that lacks the unit for them.
//!
//! This comes after all other passes, since several of them make products and do better for seeing
//! them. By then every operand is a word or less. A product with a constant stays: the back end
//! makes shifts and additions of it.

use cpu0_ir::BinaryOp::{self, *};
use cpu0_ir::{Block, Builder, CastOp, Function, Module, Op, Type, Value};
use cpu0_isa::MissingUnits;
use rustc_hash::FxHashMap;

use super::library::Library;
use super::rewrite::{Outcome, rewrite};
use crate::context::ModuleContext;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let (mut library, missing) = (Library::new(&mut module.symbols), context.goal.missing);
    let mut changed = false;
    for function in &mut module.functions {
        if function.instructions().all(|value| needing_call(function, value, missing).is_none()) {
            continue;
        }
        let mut softener = Softener { library: &mut library, products: whole_products(function) };
        rewrite(function, |builder, value| match needing_call(builder.function, value, missing) {
            Some((op, operands)) => Outcome::Replace(softener.binary(builder, op, operands)),
            None => Outcome::Keep,
        });
        changed = true;
    }
    changed
}

type Operands = [Value; 2];

/// The operator and operands of an instruction that this core cannot do.
fn needing_call(
    function: &Function,
    value: Value,
    missing: MissingUnits,
) -> Option<(BinaryOp, Operands)> {
    let Op::Binary(op, left, right) = function[value] else { return None };
    let is_missing = match op {
        Mul => {
            missing.multiplier
                && function.as_constant(left).or(function.as_constant(right)).is_none()
        }
        MulHighSigned | MulHighUnsigned => missing.multiplier,
        SignedDiv | SignedRem | UnsignedDiv | UnsignedRem => missing.divider,
        _ => false,
    };
    (is_missing && function.ty(value).bits() <= 32).then_some((op, [left, right]))
}

/// The products whose high half a block wants, each with the call that gives both halves, once
/// that has been made.
type WholeProducts = FxHashMap<(Block, Operands), Option<Value>>;

fn whole_products(function: &Function) -> WholeProducts {
    let product = |block, value| match function[value] {
        Op::Binary(MulHighSigned | MulHighUnsigned, left, right) => {
            Some(((block, sorted([left, right])), None))
        }
        _ => None,
    };
    let in_block = |block: Block| function[block].iter().filter_map(move |&it| product(block, it));
    function.live_blocks().flat_map(in_block).collect()
}

fn sorted([left, right]: Operands) -> Operands {
    [left.min(right), left.max(right)]
}

struct Softener<'a, 'b> {
    library: &'a mut Library<'b>,
    products: WholeProducts,
}

impl Softener<'_, '_> {
    fn binary(&mut self, builder: &mut Builder, op: BinaryOp, operands: Operands) -> Value {
        let ty = builder.function.ty(operands[0]);
        let is_signed = matches!(op, MulHighSigned | SignedDiv | SignedRem);
        let words = operands.map(|operand| builder.resize(operand, Type::I32, is_signed));
        let word = match op {
            MulHighSigned | MulHighUnsigned if ty != Type::I32 => {
                let product = self.call(builder, "__mulsi3", words);
                builder.binary_constant(LogicalShr, product, ty.bits().into())
            }
            MulHighSigned => self.signed_high_half(builder, words),
            MulHighUnsigned => self.half(builder, CastOp::High, words),
            Mul if self.products.contains_key(&(builder.block, sorted(words))) => {
                self.half(builder, CastOp::Truncate, words)
            }
            Mul => self.call(builder, "__mulsi3", words),
            SignedDiv => self.call(builder, "__divsi3", words),
            SignedRem => self.call(builder, "__modsi3", words),
            UnsignedDiv => self.call(builder, "__udivsi3", words),
            _ => self.call(builder, "__umodsi3", words),
        };
        builder.resize(word, ty, is_signed)
    }

    fn call(&mut self, builder: &mut Builder, name: &'static str, operands: Operands) -> Value {
        self.library.compute(builder, name, &operands, Type::I32)
    }

    /// One half of the unsigned product of two words.
    fn half(&mut self, builder: &mut Builder, half: CastOp, operands: Operands) -> Value {
        let known = self.products.entry((builder.block, sorted(operands))).or_default();
        let call = || self.library.compute(builder, "__umulsidi3", &operands, Type::I64);
        let whole = *known.get_or_insert_with(call);
        builder.cast(half, whole, Type::I32)
    }

    /// Read as unsigned, a negative factor is 2^32 too large, which adds the other factor to the
    /// high half.
    fn signed_high_half(&mut self, builder: &mut Builder, [left, right]: Operands) -> Value {
        let mut high = self.half(builder, CastOp::High, [left, right]);
        for (factor, other) in [(left, right), (right, left)] {
            let sign = builder.binary_constant(ArithmeticShr, factor, 31);
            let excess = builder.binary(And, sign, other);
            high = builder.binary(Sub, high, excess);
        }
        high
    }
}
