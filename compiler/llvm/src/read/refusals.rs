//! What the reader refuses outright: other targets, and the words whose meaning we cannot keep.
//!
//! The parser may step over any other attribute. Those are hints, or promises that permit more.

use super::tokens::{Kind, Parsed, Token};

const ADVICE: &str = "give clang --target=mips-linux-gnu -msoft-float";

/// Whether a triple is little-endian, if it says. Clang has already lowered `va_arg`, struct
/// arguments and bit-fields for its target, and only 32-bit MIPS does all of that as Cpu0 does.
pub(super) fn check_triple(token: Token) -> Parsed<Option<bool>> {
    let triple = token.name();
    match triple.split('-').next().unwrap_or_default() {
        "" | "unknown" | "none" => Ok(None),
        "mips" | "mipseb" | "mipsisa32r6" | "mipsr6" | "mipsallegrex" | "cpu0" => Ok(Some(false)),
        "mipsel" | "mipsisa32r6el" | "mipsr6el" | "mipsallegrexel" | "cpu0el" => Ok(Some(true)),
        _ => token.error(format!(
            "this file is for the target '{}', whose layout or calling convention is not ours; {ADVICE}",
            triple.escape_debug()
        )),
    }
}

/// Whether a data layout is little-endian, and how it aligns an `i64`: to 4 unless it says.
pub(super) fn check_layout(token: Token) -> Parsed<(bool, u32)> {
    let layout = token.name();
    let has = |start: &str| layout.split('-').any(|field| field.starts_with(start));
    let is_narrow = has("p:32:") || has("p0:32:");
    token.ensure(is_narrow, format!("this file is for a target with 64-bit pointers; {ADVICE}"))?;
    if let Some(field) = layout.split('-').find(|field| !is_ours(field)).map(str::escape_debug) {
        let cause = format!("this data layout is another target's, for it has '{field}'");
        return token.error(format!("{cause}; {ADVICE}"));
    }
    Ok((!has("E"), if has("i64:64") { 8 } else { 4 }))
}

/// A field is a type and the alignment that it needs; what it merely prefers may follow.
fn is_ours(field: &str) -> bool {
    match Vec::from_iter(field.split(':'))[..] {
        ["p" | "p0", size, align, ..] => (size, align) == ("32", "32"),
        ["a" | "a0", align, ..] => align == "0" || align == "8",
        ["i1", align, ..] => align == "8",
        ["i64", align, ..] => align == "32" || align == "64",
        [ty @ ("i8" | "i16" | "i32" | "f32" | "f64"), align, ..] => ty[1..] == *align,
        [ty, align, ..] if let Some(bits) = ty.strip_prefix('v') => bits == align,
        // Any other width is aligned as the next one that the layout names, or as the widest.
        [ty, ..] if ty.starts_with('i') => false,
        _ => true,
    }
}

/// Refuses the first word of a line that we cannot honour.
pub(super) fn check_words(line: &[Token]) -> Parsed<()> {
    for (position, token) in line.iter().enumerate() {
        let word = match (token.kind, line.get(position + 1).map(Token::word)) {
            // A label, or a field of metadata.
            (_, Some(":")) => continue,
            _ if position > 0 && line[position - 1].word() == "!" => continue,
            // Such a call forwards all of its caller's arguments.
            (_, Some(")")) if token.word() == "..." && is_forwarding(line) => {
                return token.error("a 'musttail' call of a variadic function is not supported");
            }
            // The key of an attribute.
            (Kind::String, Some("=")) => str::from_utf8(token.text).unwrap_or_default(),
            _ => token.word(),
        };
        cause_of_refusal(word).map_or(Ok(()), |cause| token.error(cause))?;
    }
    Ok(())
}

fn is_forwarding(line: &[Token]) -> bool {
    line.iter().take(3).any(|token| token.word() == "musttail")
}

fn cause_of_refusal(word: &str) -> Option<String> {
    let unsupported = || Some(format!("'{word}' is not supported"));
    let cause = match word {
        "catchswitch" | "catchpad" | "cleanuppad" => "Windows exceptions are not supported",
        "ifunc" => return unsupported(),
        "addrspace" => "address spaces are not supported",
        "sspreq" | "safestack" | "shadowcallstack" => "stack protection is not supported",
        "ccc" | "fastcc" | "coldcc" => return None,
        _ if word.ends_with("cc") && !word.starts_with('$') && !word.contains("0x") => {
            "only C's calling convention is supported"
        }
        // Attributes that change how a function is called, and those that put code around it.
        "inalloca" | "preallocated" | "swifterror" => {
            return unsupported();
        }
        "prefix" | "prologue" | "gc" | "alignstack" => return unsupported(),
        "instrument-function-entry-inlined" | "instrument-function-entry" => return unsupported(),
        _ => return None,
    };
    Some(cause.to_owned())
}
