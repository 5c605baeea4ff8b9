//! Integer types, and the conversions among arithmetic types (C11 6.3.1).

use super::{Type, Types};

/// The integer conversion rank (6.3.1.1p1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rank {
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub rank: Rank,
    pub signed: bool,
}

impl Integer {
    pub fn bits(self) -> u32 {
        match self.rank {
            Rank::Bool | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int | Rank::Long => 32,
            Rank::LongLong => 64,
        }
    }

    /// The standard type of this rank and signedness.
    pub fn ty(self) -> Type {
        let (signed, unsigned) = match self.rank {
            Rank::Bool => (Type::BOOL, Type::BOOL),
            Rank::Char => (Type::SIGNED_CHAR, Type::UNSIGNED_CHAR),
            Rank::Short => (Type::SHORT, Type::UNSIGNED_SHORT),
            Rank::Int => (Type::INT, Type::UNSIGNED),
            Rank::Long => (Type::LONG, Type::UNSIGNED_LONG),
            Rank::LongLong => (Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
        };
        if self.signed { signed } else { unsigned }
    }

    /// Converts a number to this type (6.3.1.2, 6.3.1.3). Signed types wrap, like unsigned ones.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits();
        match self {
            Self { rank: Rank::Bool, .. } => i128::from(value != 0),
            Self { signed: true, .. } => value << unused >> unused,
            Self { signed: false, .. } => ((value as u128) << unused >> unused) as i128,
        }
    }

    /// The first allowed type of these ranks, signed before unsigned, that holds a value; else the widest.
    pub fn first_holding(ranks: &[Rank], value: i128, is_allowed: impl Fn(&Self) -> bool) -> Type {
        let all = ranks.iter().flat_map(|&rank| [true, false].map(|signed| Self { rank, signed }));
        all.filter(is_allowed)
            .find(|integer| integer.holds(value))
            .map_or(Type::UNSIGNED_LONG_LONG, Self::ty)
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }
}

impl Types {
    /// The integer promotions (6.3.1.1p2). An enumeration becomes its compatible type.
    pub fn promoted(&self, ty: Type) -> Type {
        match self.integer(ty) {
            Some(integer) if integer.rank < Rank::Int => Type::INT,
            Some(integer) => integer.ty(),
            None => ty.unqualified(),
        }
    }

    /// The default argument promotions (6.5.2.2p6).
    pub fn argument_promoted(&self, ty: Type) -> Type {
        if ty.is(Type::FLOAT) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The common type of the usual arithmetic conversions (6.3.1.8).
    pub fn common(&self, left: Type, right: Type) -> Type {
        let (left, right) = (self.promoted(left), self.promoted(right));
        let (Some(a), Some(b)) = (self.integer(left), self.integer(right)) else {
            let wider =
                [Type::LONG_DOUBLE, Type::DOUBLE].into_iter().find(|&ty| left == ty || right == ty);
            return wider.unwrap_or(Type::FLOAT);
        };
        let (high, low) = if a.rank >= b.rank { (a, b) } else { (b, a) };
        let signed = high.signed && (low.signed || high.bits() > low.bits());
        Integer { rank: high.rank, signed }.ty()
    }
}
