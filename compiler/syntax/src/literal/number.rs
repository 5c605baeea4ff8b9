//! Integer and floating constants.

use super::float;
use crate::ast::{ExprKind, FloatSuffix};
use crate::{Diagnostic, Span, warnings};

pub fn decode(
    spelling: &[u8],
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<ExprKind, String> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        _ => (10, spelling),
    };
    if spelling.contains(&b'\'') {
        return decode(&without_separators(spelling, radix.max(10))?, span, diagnostics);
    }
    let (digits, suffix) = split_digits(rest, radix.max(10));
    match (radix, suffix.first()) {
        (10, Some(b'.' | b'e' | b'E')) | (16, Some(b'.' | b'p' | b'P')) => {
            let (value, suffix) = floating(digits, suffix, radix)?;
            if value.is_infinite() {
                let message = "this floating constant is too large for its type";
                diagnostics.push(Diagnostic::warning(warnings::OVERFLOW, span, message));
            }
            Ok(ExprKind::Float { value, suffix })
        }
        (10, _) if digits.starts_with(b"0") => integer(digits, suffix, 8),
        _ => integer(digits, suffix, radix),
    }
}

/// C23 6.4.4.2: a `'` may stand between two digits.
fn without_separators(spelling: &[u8], radix: u32) -> Result<Vec<u8>, &'static str> {
    let is_digit = |byte: u8| char::from(byte).is_digit(radix);
    if spelling.windows(3).any(|near| near[1] == b'\'' && !(is_digit(near[0]) && is_digit(near[2])))
    {
        return Err("a digit separator must stand between two digits");
    }
    Ok(spelling.iter().copied().filter(|&byte| byte != b'\'').collect())
}

fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count())
}

fn integer(digits: &[u8], suffix: &[u8], radix: u32) -> Result<ExprKind, String> {
    if digits.is_empty() {
        return Err("this integer constant has no digits".to_owned());
    }
    let mut value = 0u64;
    for digit in digits.iter().copied().map(char::from) {
        let kind = if radix == 8 {
            "an octal constant, which the leading 0 makes it"
        } else {
            "a binary constant"
        };
        let digit =
            digit.to_digit(radix).ok_or_else(|| format!("invalid digit '{digit}' in {kind}"))?;
        value = value
            .checked_mul(radix.into())
            .and_then(|shifted| shifted.checked_add(digit.into()))
            .ok_or("this integer constant is too large for any type")?;
    }
    let (unsigned, length) = match suffix {
        [b'u' | b'U', rest @ ..] | [rest @ .., b'u' | b'U'] => (true, rest),
        _ => (false, suffix),
    };
    match length {
        b"" | b"l" | b"L" | b"ll" | b"LL" => Ok(ExprKind::Integer {
            value,
            decimal: radix == 10,
            unsigned,
            longs: length.len() as u8,
        }),
        b"wb" | b"WB" => Err("constants of type '_BitInt' are not supported".to_owned()),
        _ => Err(format!("invalid suffix '{}' on an integer constant", suffix.escape_ascii())),
    }
}

fn floating(whole: &[u8], rest: &[u8], radix: u32) -> Result<(f64, FloatSuffix), String> {
    let (fraction, rest) =
        rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, radix));
    if whole.is_empty() && fraction.is_empty() {
        return Err("this floating constant has no digits".to_owned());
    }
    let (exponent, rest) = match (radix, rest) {
        (10, [b'e' | b'E', rest @ ..]) | (16, [b'p' | b'P', rest @ ..]) => exponent(rest)?,
        (10, _) => (0, rest),
        _ => return Err("a hexadecimal floating constant needs an exponent, as in 'p0'".to_owned()),
    };
    let suffix = match rest {
        b"df" | b"dd" | b"dl" | b"DF" | b"DD" | b"DL" => {
            return Err("constants of the '_Decimal' types are not supported".to_owned());
        }
        b"" => FloatSuffix::None,
        b"f" | b"F" => FloatSuffix::Float,
        b"l" | b"L" => FloatSuffix::LongDouble,

        _ => {
            return Err(format!("invalid suffix '{}' on a floating constant", rest.escape_ascii()));
        }
    };
    let convert = if radix == 16 { float::from_hexadecimal } else { float::from_decimal };
    Ok((convert(whole, fraction, exponent, suffix == FloatSuffix::Float), suffix))
}

fn exponent(text: &[u8]) -> Result<(i64, &[u8]), &'static str> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    };
    let (digits, rest) = split_digits(text, 10);
    if digits.is_empty() {
        return Err("this exponent has no digits");
    }
    let size =
        digits.iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Ok((sign * size, rest))
}
