//! The library functions that do what the machine has no instruction for, under libgcc's names.
//!
//! The legaliser asks which helper does an operation. The interpreter asks the reverse, so that it
//! can run legalised IR without the library.

use crate::{BinaryOp, CastOp, Predicate, Signature, Type, fold};

/// An operation that a helper does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Arithmetic on floats, or a division of `i64`s.
    Binary(BinaryOp, Type),
    /// A comparison of floats, whose `i32` result is to be compared with 0 by [`Helper::test`].
    Compare(Predicate, Type),
    /// A conversion from the first type to the second.
    Cast(CastOp, Type, Type),
}

#[rustfmt::skip]
const HELPERS: &[(&str, Helper)] = {
    use {BinaryOp::*, CastOp::*, Helper::*, Predicate::*, Type::*};
    &[
        ("__divdi3", Binary(SignedDiv, I64)), ("__udivdi3", Binary(UnsignedDiv, I64)),
        ("__moddi3", Binary(SignedRem, I64)), ("__umoddi3", Binary(UnsignedRem, I64)),
        ("__addsf3", Binary(FloatAdd, F32)), ("__adddf3", Binary(FloatAdd, F64)),
        ("__subsf3", Binary(FloatSub, F32)), ("__subdf3", Binary(FloatSub, F64)),
        ("__mulsf3", Binary(FloatMul, F32)), ("__muldf3", Binary(FloatMul, F64)),
        ("__divsf3", Binary(FloatDiv, F32)), ("__divdf3", Binary(FloatDiv, F64)),
        ("__eqsf2", Compare(FloatEqual, F32)), ("__eqdf2", Compare(FloatEqual, F64)),
        ("__nesf2", Compare(FloatNotEqual, F32)), ("__nedf2", Compare(FloatNotEqual, F64)),
        ("__ltsf2", Compare(FloatLess, F32)), ("__ltdf2", Compare(FloatLess, F64)),
        ("__lesf2", Compare(FloatLessEqual, F32)), ("__ledf2", Compare(FloatLessEqual, F64)),
        ("__gtsf2", Compare(FloatGreater, F32)), ("__gtdf2", Compare(FloatGreater, F64)),
        ("__gesf2", Compare(FloatGreaterEqual, F32)), ("__gedf2", Compare(FloatGreaterEqual, F64)),
        ("__unordsf2", Compare(FloatUnordered, F32)), ("__unorddf2", Compare(FloatUnordered, F64)),
        ("__fixsfsi", Cast(FloatToSigned, F32, I32)), ("__fixdfsi", Cast(FloatToSigned, F64, I32)),
        ("__fixsfdi", Cast(FloatToSigned, F32, I64)), ("__fixdfdi", Cast(FloatToSigned, F64, I64)),
        ("__fixunssfsi", Cast(FloatToUnsigned, F32, I32)), ("__fixunsdfsi", Cast(FloatToUnsigned, F64, I32)),
        ("__fixunssfdi", Cast(FloatToUnsigned, F32, I64)), ("__fixunsdfdi", Cast(FloatToUnsigned, F64, I64)),
        ("__floatsisf", Cast(SignedToFloat, I32, F32)), ("__floatsidf", Cast(SignedToFloat, I32, F64)),
        ("__floatdisf", Cast(SignedToFloat, I64, F32)), ("__floatdidf", Cast(SignedToFloat, I64, F64)),
        ("__floatunsisf", Cast(UnsignedToFloat, I32, F32)), ("__floatunsidf", Cast(UnsignedToFloat, I32, F64)),
        ("__floatundisf", Cast(UnsignedToFloat, I64, F32)), ("__floatundidf", Cast(UnsignedToFloat, I64, F64)),
        ("__extendsfdf2", Cast(FloatResize, F32, F64)), ("__truncdfsf2", Cast(FloatResize, F64, F32)),
    ]
};

impl Helper {
    /// Its name in the library.
    pub fn name(self) -> &'static str {
        HELPERS.iter().find(|entry| entry.1 == self).expect("each such operation has a helper").0
    }

    /// The helper of that name.
    pub fn from_name(name: &str) -> Option<Helper> {
        HELPERS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// What it takes and returns.
    pub fn signature(self) -> Signature {
        match self {
            Helper::Binary(_, ty) => Signature::of_scalars([ty, ty], ty),
            Helper::Compare(_, ty) => Signature::of_scalars([ty, ty], Type::I32),
            Helper::Cast(_, from, to) => Signature::of_scalars([from], to),
        }
    }

    /// How the result of a comparison's helper stands to 0 when the comparison holds.
    pub fn test(predicate: Predicate) -> Predicate {
        match predicate {
            Predicate::FloatEqual => Predicate::Equal,
            Predicate::FloatLess => Predicate::SignedLess,
            Predicate::FloatLessEqual => Predicate::SignedLessEqual,
            Predicate::FloatGreater => Predicate::SignedGreater,
            Predicate::FloatGreaterEqual => Predicate::SignedGreaterEqual,
            _ => Predicate::NotEqual,
        }
    }

    /// A result that it may give for these arguments, or `None` for a division by zero.
    pub(crate) fn evaluate(self, arguments: &[u64]) -> Option<u64> {
        match self {
            Helper::Binary(op, ty) => fold::binary(op, ty, arguments[0], arguments[1]),
            Helper::Cast(op, from, to) => Some(fold::cast(op, from, to, arguments[0])),
            Helper::Compare(predicate, ty) => {
                let holds = fold::compare(predicate, ty, arguments[0], arguments[1]);
                let results = [0, 1, Type::I32.mask()];
                results.into_iter().find(|&result| {
                    fold::compare(Helper::test(predicate), Type::I32, result, 0) == holds
                })
            }
        }
    }
}
