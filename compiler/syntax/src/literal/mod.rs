//! The values of constants (C11 6.4.4) and string literals (6.4.5).

mod float;
mod number;
mod quoted;

pub use quoted::string;

use crate::ast::ExprKind;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Names};

/// Decodes a number, a character constant or their like. One with an error is reported and reads as 0.
pub fn constant(token: Token, names: &Names, diagnostics: &mut Vec<Diagnostic>) -> ExprKind {
    let spelling = names.bytes(token.name);
    let decoded = match token.kind {
        Kind::Identifier => Ok(ExprKind::Name(token.name)),
        Kind::Embedded => Ok(ExprKind::Embedded(token.name)),
        Kind::Character => quoted::character(spelling, token.span, diagnostics),
        _ => number::decode(spelling, token.span, diagnostics),
    };
    decoded.unwrap_or_else(|message| {
        diagnostics.push(Diagnostic::error(token.span, message));
        ExprKind::Integer { value: 0, decimal: true, unsigned: false, longs: 0 }
    })
}

/// Decodes a number that has GNU's `i` or `j` among the letters of its suffix, as if it had not.
pub fn imaginary(
    token: Token,
    names: &Names,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ExprKind> {
    let spelling = names.bytes(token.name);
    let at = spelling.iter().rposition(|byte| !b"fFlLuU".contains(byte))?;
    if token.kind != Kind::Number || !matches!(spelling[at], b'i' | b'I' | b'j' | b'J') {
        return None;
    }
    let (before, after) = (&spelling[..at], &spelling[at + 1..]);
    let decoded = number::decode(&[before, after].concat(), token.span, diagnostics).ok()?;
    // The `f` of `0x1if` must not become a digit.
    let has_digit = after.iter().any(u8::is_ascii_hexdigit);
    (matches!(decoded, ExprKind::Float { .. }) || !has_digit).then_some(decoded)
}
