//! From digits to the nearest `float` or `double`. Each value is rounded once: going through a
//! `double` to a `float` would round twice, and sometimes wrongly.

pub fn from_decimal(whole: &[u8], fraction: &[u8], exponent: i64, single: bool) -> f64 {
    let text = format!("{}.{}e{exponent}", whole.escape_ascii(), fraction.escape_ascii());
    let parsed = if single { text.parse::<f32>().map(f64::from) } else { text.parse() };
    parsed.expect("the text has a digit and an exponent")
}

pub fn from_hexadecimal(whole: &[u8], fraction: &[u8], exponent: i64, single: bool) -> f64 {
    // The value is `bits` times two to the `scale`. Digits that do not fit only set the lowest bit,
    // which is enough to break a tie.
    let mut bits = 0u64;
    let mut scale = exponent - 4 * fraction.len() as i64;
    for digit in whole.iter().chain(fraction).filter_map(|&byte| char::from(byte).to_digit(16)) {
        if bits >> 60 == 0 {
            bits = bits << 4 | u64::from(digit);
        } else {
            bits |= u64::from(digit != 0);
            scale += 4;
        }
    }
    let (precision, least_scale) = if single { (24, -149) } else { (53, -1074) };
    let length = i64::from(u64::BITS - bits.leading_zeros());
    let excess = (length - precision).max(least_scale - scale).max(0);
    let rounded = shift_to_nearest_even(bits, excess.min(65) as u32) as f64;
    // In two steps, each of whose factors is a normal number. Neither step rounds.
    let scale = (scale + excess).min(2000);
    let value = rounded * power_of_two(scale / 2) * power_of_two(scale - scale / 2);
    if single { f64::from(value as f32) } else { value }
}

fn shift_to_nearest_even(bits: u64, count: u32) -> u64 {
    if count == 0 {
        return bits;
    }
    let bits = u128::from(bits);
    let odd = bits >> count & 1;
    ((bits + (1 << (count - 1)) - 1 + odd) >> count) as u64
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
