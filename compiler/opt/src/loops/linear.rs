//! Sums of multiples of values, modulo 2^32: the algebra in which induction variables are compared.

use cpu0_ir::{BinaryOp, Builder, CastOp, Function, Op, Type, Value};
use itertools::Itertools;

/// A longer sum is not worth keeping track of.
const MOST_TERMS: usize = 6;

/// A value, or the product of two.
type Atom = (Value, Option<Value>);

/// A constant plus multiples of atoms. The terms are sorted and none is zero, so equal sums are
/// equal as data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    pub(super) terms: Vec<(Atom, i32)>,
    pub(super) constant: i32,
}

impl Linear {
    pub(super) fn constant(constant: i32) -> Linear {
        Linear { terms: Vec::new(), constant }
    }

    fn atom(atom: Atom) -> Linear {
        Linear { terms: vec![(atom, 1)], constant: 0 }
    }

    /// An `i32` or `ptr`, less any constant that has been added to it.
    pub(super) fn of(function: &Function, value: Value) -> Linear {
        let (base, constant) = match function[value] {
            Op::Const(bits) if function.ty(value) == Type::I32 => {
                return Linear::constant(bits as i32);
            }
            Op::Binary(BinaryOp::Add, base, addend) if let Op::Const(bits) = function[addend] => {
                (base, bits as i32)
            }
            _ => function.split_offset(value),
        };
        Linear { terms: vec![((base, None), 1)], constant }
    }

    pub(super) fn as_constant(&self) -> Option<i32> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn is_short(&self) -> bool {
        self.terms.len() <= MOST_TERMS
    }

    /// `self + factor * other`.
    pub(super) fn plus(&self, factor: i32, other: &Linear) -> Linear {
        let mut terms = self.terms.clone();
        for &(atom, coefficient) in &other.terms {
            let added = coefficient.wrapping_mul(factor);
            match terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(position) => terms[position].1 = terms[position].1.wrapping_add(added),
                Err(position) => terms.insert(position, (atom, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Linear { terms, constant: self.constant.wrapping_add(other.constant.wrapping_mul(factor)) }
    }

    pub(super) fn offset(&self, constant: i32) -> Linear {
        self.plus(1, &Linear::constant(constant))
    }

    pub(super) fn scaled(&self, factor: i32) -> Linear {
        Linear::default().plus(factor, self)
    }

    /// `self * value`, unless that needs a product of three values.
    pub(super) fn times(&self, value: Value) -> Option<Linear> {
        let mut product = Linear::atom((value, None)).scaled(self.constant);
        for &(atom, coefficient) in &self.terms {
            let (factor, None) = atom else { return None };
            let both = (factor.min(value), Some(factor.max(value)));
            product = product.plus(coefficient, &Linear::atom(both));
        }
        Some(product)
    }

    /// Computes the sum as a value of type `ty`. A pointer is derived from the sum's first pointer.
    pub(super) fn emit(&self, builder: &mut Builder, ty: Type) -> Value {
        let pointer = self.terms.iter().find(|term| builder.function.ty(term.0.0) == Type::Ptr);
        let Some(&(atom, _)) = pointer.filter(|_| ty == Type::Ptr) else {
            let sum = self.emit_integer(builder);
            return builder.cast(CastOp::Bitcast, sum, ty);
        };
        let rest = self.plus(-1, &Linear { terms: vec![(atom, 1)], constant: self.constant });
        let base = if rest.terms.is_empty() {
            atom.0
        } else {
            let distance = rest.emit_integer(builder);
            builder.ptr_add(atom.0, distance)
        };
        builder.offset(base, self.constant as u32)
    }

    fn emit_integer(&self, builder: &mut Builder) -> Value {
        let mut sum = None;
        // What is subtracted comes last, so that it needs no negation.
        for &((first, second), coefficient) in self.terms.iter().sorted_by_key(|term| term.1 < 0) {
            let mut term = builder.cast(CastOp::Bitcast, first, Type::I32);
            if let Some(second) = second {
                term = builder.binary(BinaryOp::Mul, term, second);
            }
            let subtracts = coefficient < 0 && sum.is_some();
            let op = if subtracts { BinaryOp::Sub } else { BinaryOp::Add };
            let factor = if subtracts { coefficient.wrapping_neg() } else { coefficient };
            if factor != 1 {
                term = builder.binary_constant(BinaryOp::Mul, term, factor as u64);
            }
            sum = Some(sum.map_or(term, |sum| builder.binary(op, sum, term)));
        }
        match sum {
            Some(sum) if self.constant == 0 => sum,
            Some(sum) => builder.binary_constant(BinaryOp::Add, sum, self.constant as u64),
            None => builder.word(self.constant as u32),
        }
    }
}
