//! Arithmetic on words of which some bits are undefined, after Seward and Nethercote's "Using
//! Valgrind to detect undefined value errors with bit-precision" (2005).
//!
//! Each rule gives the bits of the result that the undefined bits of the operands could change.
//! None misses a bit. Those for sums, logic and comparisons add none either, which is what lets a
//! bit-field be tested, or a padded struct be compared field by field, in a word that is otherwise
//! undefined.
//!
//! Products and quotients are bounded by the least and the greatest values of their operands. That
//! is enough for an optimiser's `(word >> 20) / 10`, which it turns into `word / (10 << 20)` and
//! that into a product: the padding below the field changes only bits that are shifted out.

/// A word, and which of its bits are undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub value: u32,
    pub undefined: u32,
}

bitflags::bitflags! {
    /// The ways in which a comparison could have come out.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Outcomes: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
    }
}

impl Bits {
    fn least(self) -> u32 {
        self.value & !self.undefined
    }

    fn most(self) -> u32 {
        self.value | self.undefined
    }

    /// The least and the greatest value that it may have.
    pub fn bounds(self) -> [u64; 2] {
        [self.least(), self.most()].map(u64::from)
    }

    pub fn signed_bounds(self) -> [i64; 2] {
        self.signed().bounds().map(|bound| bound as i64 - (1 << 31))
    }

    pub fn is_surely_zero(self) -> bool {
        self.most() == 0
    }

    pub fn is_surely_not_zero(self) -> bool {
        self.least() != 0
    }

    pub fn complement(self) -> Bits {
        Bits { value: !self.value, ..self }
    }

    /// Flipping the sign turns the signed order into the unsigned one.
    pub fn signed(self) -> Bits {
        Bits { value: self.value ^ 1 << 31, ..self }
    }
}

/// A carry is in doubt where the least and the greatest sums differ.
pub fn add(a: Bits, b: Bits) -> u32 {
    let carries = a.least().wrapping_add(b.least()) ^ a.most().wrapping_add(b.most());
    a.undefined | b.undefined | carries
}

pub fn subtract(a: Bits, b: Bits) -> u32 {
    let borrows = a.least().wrapping_sub(b.most()) ^ a.most().wrapping_sub(b.least());
    a.undefined | b.undefined | borrows
}

/// An undefined bit spoils the product upwards, from as far above it as the other factor has zeros.
pub fn multiply(a: Bits, b: Bits) -> u32 {
    let spoiled = |a: Bits, b: Bits| {
        u32::MAX.unbounded_shl(a.undefined.trailing_zeros() + b.most().trailing_zeros())
    };
    (spoiled(a, b) | spoiled(b, a)) & long_product(a.bounds(), b.bounds()) as u32
}

/// Of a 64-bit product, given the bounds of its factors. It lies between those of the corners.
pub fn long_product<T: Into<i128>>(first: [T; 2], second: [T; 2]) -> u64 {
    let ([a, b], [c, d]) = (first.map(T::into), second.map(T::into));
    let corners = [a * c, a * d, b * c, b * d].map(|corner| corner as u64);
    corners.iter().fold(0, |undefined, &corner| undefined | between(corners[0], corner))
}

/// Of an unsigned quotient, given the bounds of its operands.
pub fn quotient([least, most]: [u64; 2], [least_divisor, most_divisor]: [u64; 2]) -> u64 {
    most.checked_div(least_divisor).map_or(u64::MAX, |most| between(least / most_divisor, most))
}

/// Of an unsigned remainder, which by a power of two only masks.
pub fn remainder([least, most]: [u64; 2], [divisor, most_divisor]: [u64; 2]) -> u64 {
    let is_mask = divisor == most_divisor && divisor.is_power_of_two();
    if is_mask { (least ^ most) & (divisor - 1) } else { u64::MAX }
}

/// Of a value between two others: all bits but the leading ones that they share.
fn between(one: u64, other: u64) -> u64 {
    u64::MAX.unbounded_shr((one ^ other).leading_zeros())
}

/// Whether the sum may or may not carry out of the word.
pub fn carry_is_open(a: Bits, b: Bits) -> bool {
    a.least().overflowing_add(b.least()).1 != a.most().overflowing_add(b.most()).1
}

pub fn and(a: Bits, b: Bits) -> u32 {
    (a.undefined | b.undefined) & a.most() & b.most()
}

pub fn or(a: Bits, b: Bits) -> u32 {
    and(a.complement(), b.complement())
}

/// Of a shift or a rotation, which moves the undefined bits as it moves the others.
pub fn shift(a: Bits, count: Bits, operation: impl Fn(u32, u32) -> u32) -> u32 {
    match count.undefined {
        0 => operation(a.undefined, count.value),
        _ if a.is_surely_zero() => 0,
        _ => u32::MAX,
    }
}

pub fn leading_zeros(a: Bits) -> u32 {
    between(a.least().leading_zeros().into(), a.most().leading_zeros().into()) as u32
}

/// Of a choice between `a` and `b` that is itself undefined.
pub fn either(a: Bits, b: Bits) -> u32 {
    a.undefined | b.undefined | (a.value ^ b.value)
}

/// Of an unsigned comparison.
pub fn compare(a: Bits, b: Bits) -> Outcomes {
    let mut outcomes = Outcomes::empty();
    outcomes.set(Outcomes::LESS, a.least() < b.most());
    outcomes.set(Outcomes::EQUAL, (a.value ^ b.value) & !(a.undefined | b.undefined) == 0);
    outcomes.set(Outcomes::GREATER, a.most() > b.least());
    outcomes
}

impl Outcomes {
    /// Whether a test that holds for just the `accepted` outcomes could go either way.
    pub fn leave_open(self, accepted: Outcomes) -> bool {
        self.intersects(accepted) && !accepted.contains(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Up to three undefined bits, in values that often agree or carry a long way.
    fn words() -> impl Strategy<Value = Bits> {
        let value = prop_oneof![any::<u32>(), 0..16u32, u32::MAX - 16..];
        let positions = prop::collection::vec(prop_oneof![0..4u32, 0..32u32], 0..4);
        (value, positions).prop_map(|(value, positions)| Bits {
            value,
            undefined: positions.iter().fold(0, |mask, position| mask | 1 << position),
        })
    }

    fn possible(word: Bits) -> Vec<u32> {
        let positions = (0..32).map(|position| 1 << position);
        positions.filter(|bit| word.undefined & bit != 0).fold(vec![word.value], |values, bit| {
            values.iter().flat_map(|&value| [value, value ^ bit]).collect()
        })
    }

    /// The bits of the result that really vary, by trying every value.
    fn varying(a: Bits, b: Bits, operation: impl Fn(u32, u32) -> u32) -> u32 {
        let pairs =
            possible(a).into_iter().flat_map(|x| possible(b).into_iter().map(move |y| (x, y)));
        pairs.fold(0, |mask, (x, y)| mask | (operation(x, y) ^ operation(a.value, b.value)))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn the_rules_agree_with_trying_every_value(a in words(), b in words()) {
            prop_assert_eq!(add(a, b), varying(a, b, u32::wrapping_add));
            prop_assert_eq!(subtract(a, b), varying(a, b, u32::wrapping_sub));
            prop_assert_eq!(and(a, b), varying(a, b, |x, y| x & y));
            prop_assert_eq!(or(a, b), varying(a, b, |x, y| x | y));
            prop_assert_eq!(leading_zeros(a) != 0, varying(a, b, |x, _| x.leading_zeros()) != 0);
            prop_assert_eq!(varying(a, b, u32::wrapping_mul) & !multiply(a, b), 0);
            prop_assert_eq!(varying(a, b, u32::unbounded_shr) & !shift(a, b, u32::unbounded_shr), 0);
            prop_assert_eq!(varying(a, b, |x, _| x.leading_zeros()) & !leading_zeros(a), 0);
            let high = |product: u64| (product >> 32) as u32;
            let unsigned = varying(a, b, |x, y| high(u64::from(x) * u64::from(y)));
            prop_assert_eq!(unsigned & !high(long_product(a.bounds(), b.bounds())), 0);
            let signed = varying(a, b, |x, y| high((x as i32 as i64 * y as i32 as i64) as u64));
            prop_assert_eq!(signed & !high(long_product(a.signed_bounds(), b.signed_bounds())), 0);
            let quotients = varying(a, b, |x, y| x.checked_div(y).unwrap_or(!x));
            prop_assert_eq!(quotients & !quotient(a.bounds(), b.bounds()) as u32, 0);
            let remainders = varying(a, b, |x, y| x.checked_rem(y).unwrap_or(!x));
            prop_assert_eq!(remainders & !remainder(a.bounds(), b.bounds()) as u32, 0);

            let varies = |test: fn(u32, u32) -> bool| varying(a, b, |x, y| test(x, y).into()) != 0;
            prop_assert_eq!(compare(a, b).leave_open(Outcomes::LESS), varies(|x, y| x < y));
            prop_assert_eq!(compare(a, b).leave_open(Outcomes::EQUAL), varies(|x, y| x == y));
            prop_assert_eq!(carry_is_open(a, b), varies(|x, y| x.wrapping_add(y) < x));
            let signed = compare(a.signed(), b.signed());
            prop_assert_eq!(signed.leave_open(Outcomes::GREATER), varies(|x, y| x as i32 > y as i32));
        }
    }
}
