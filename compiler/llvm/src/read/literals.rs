//! The spellings of numbers.

use cpu0_ir::Type;

use super::types::Ty;

/// The 32-bit words of a number of this type, the least significant first.
pub(super) fn literal(text: &str, ty: &Ty) -> Option<Vec<u32>> {
    match *ty {
        Ty::Integer(1) if text == "true" => Some(vec![1]),
        Ty::Integer(bits) => integer(text, bits),
        Ty::Half | Ty::Float(_) => float(text, ty).map(|it| vec![it as u32, (it >> 32) as u32]),
        _ => None,
    }
}

/// What does not fit is cut off, as LLVM does.
fn integer(text: &str, bits: u32) -> Option<Vec<u32>> {
    let (digits, radix, sign) = match (text.strip_prefix("u0x"), text.strip_prefix('-')) {
        (Some(digits), _) => (digits, 16, 1),
        (_, Some(digits)) => (digits, 10, -1),
        _ => (text, 10, 1),
    };
    let mut words = vec![0u32; bits.div_ceil(32) as usize];
    for digit in digits.chars() {
        let mut carry = sign * i64::from(digit.to_digit(radix)?);
        for word in &mut words {
            carry += i64::from(*word) * i64::from(radix);
            (*word, carry) = (carry as u32, carry >> 32);
        }
    }
    (!digits.is_empty()).then_some(words)
}

/// Unless its own bits are given, a float is spelled as the double of the same value.
fn float(text: &str, ty: &Ty) -> Option<u64> {
    let hexadecimal = |digits| u64::from_str_radix(digits, 16).ok();
    let own_bits = text.strip_prefix("f0x").or(text.strip_prefix("0xH"));
    if let Some(digits) = own_bits {
        return hexadecimal(digits).filter(|_| digits.len() as u32 * 4 == ty.bits());
    }
    let bits = match text.strip_prefix("0x") {
        Some(digits) => hexadecimal(digits)?,
        None => text.replace("qnan", "nan").parse::<f64>().ok()?.to_bits(),
    };
    let (number, sign) = (f64::from_bits(bits), bits >> 63 << (ty.bits() - 1));
    Some(match ty {
        Ty::Float(Type::F64) => bits,
        Ty::Float(_) if number.is_nan() => sign | 0x7f80_0000 | bits >> 29 & 0x7f_ffff,
        Ty::Float(_) => (number as f32).to_bits().into(),
        _ => sign | half(number.abs())?,
    })
}

/// A half must be given exactly. It counts in units of 2^-24, of which it keeps 11 digits.
fn half(magnitude: f64) -> Option<u64> {
    if !magnitude.is_finite() {
        return Some(0x7c00 | magnitude.to_bits() >> 42 & 0x3ff);
    }
    let scaled = magnitude * f64::from(1 << 24);
    let (units, dropped) = (scaled as u64, (scaled as u64 | 0x400).ilog2() - 10);
    let is_exact = (units >> dropped << dropped) as f64 == scaled && dropped < 30;
    is_exact.then(|| (u64::from(dropped) << 10) + (units >> dropped))
}
