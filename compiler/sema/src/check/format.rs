//! Checks the arguments of `printf` and `scanf` against their format (C11 7.21.6.1, 7.21.6.2).

use std::collections::BTreeSet;

use cpu0_syntax::{Span, warnings};

use super::Checker;
use crate::tree::{ExprId, ExprKind, Family, Format, GlobalId};
use crate::types::{Rank, Type};

/// An argument that a conversion asks for: a value of this type, or a pointer to one.
struct Wanted {
    conversion: String,
    ty: Type,
    is_pointer: bool,
    /// The `n` of a `%n$` or `*n$`.
    number: Option<usize>,
}

fn library_format(name: &str) -> Option<Format> {
    let (family, string) = match name {
        "printf" => (Family::Print, 0),
        "fprintf" | "sprintf" => (Family::Print, 1),
        "snprintf" => (Family::Print, 2),
        "scanf" => (Family::Scan, 0),
        "fscanf" | "sscanf" => (Family::Scan, 1),
        _ => return None,
    };
    Some(Format { family, string, first_argument: Some(string + 1) })
}

/// The type that a length modifier and a conversion letter stand for.
fn converted_type(family: Family, length: &str, letter: char) -> Option<Type> {
    let integer =
        |signed, unsigned| if matches!(letter, 'd' | 'i' | 'n') { signed } else { unsigned };
    Some(match (letter, length) {
        ('d' | 'i' | 'o' | 'u' | 'x' | 'X' | 'b' | 'B' | 'n', _) => match length {
            "hh" | "w8" | "wf8" => integer(Type::SIGNED_CHAR, Type::UNSIGNED_CHAR),
            "h" | "w16" => integer(Type::SHORT, Type::UNSIGNED_SHORT),
            "" | "z" | "t" | "w32" | "wf16" | "wf32" => integer(Type::INT, Type::UNSIGNED),
            "l" => integer(Type::LONG, Type::UNSIGNED_LONG),
            "ll" | "j" | "w64" | "wf64" => integer(Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
            _ => return None,
        },
        ('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G', _) => match length {
            "" if family == Family::Scan => Type::FLOAT,
            "" | "l" => Type::DOUBLE,
            "L" => Type::LONG_DOUBLE,
            _ => return None,
        },
        ('[', _) if family == Family::Print => return None,
        ('c' | 's' | '[', "") => Type::CHAR,
        ('c' | 's' | '[', "l") => Type::WIDE_CHAR,
        ('c' | 's' | '[', "m") => Type::CHAR_POINTER,
        ('p', "") => Type::VOID_POINTER,
        _ => return None,
    })
}

/// The `n` of an `n$` at the start of the text.
fn argument_number(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    text[..text.len() - rest.len()].parse().ok().filter(|_| rest.starts_with('$'))
}

/// What follows a length modifier, which may be C23's `wN` or `wfN`, or in `scanf` POSIX's `m`.
fn skip_length(family: Family, text: &str) -> &str {
    match text.strip_prefix("wf").or(text.strip_prefix('w')) {
        Some(bits) => bits.trim_start_matches(|letter: char| letter.is_ascii_digit()),
        None if family == Family::Scan && text.starts_with('m') => &text[1..],
        None => text.trim_start_matches(['h', 'l', 'L', 'j', 'z', 't']),
    }
}

/// The arguments that a format asks for, or the first conversion that makes no sense.
fn parse(family: Family, mut text: &str) -> Result<Vec<Wanted>, String> {
    let mut wanted = Vec::new();
    while let Some(start) = text.find('%') {
        let whole = &text[start..];
        let after_flags = whole[1..].trim_start_matches(|letter: char| {
            letter.is_ascii_digit() || "-+ #'.*$".contains(letter)
        });
        let after_length = skip_length(family, after_flags);
        let length = &after_flags[..after_flags.len() - after_length.len()];
        let letter = after_length.chars().next().ok_or(whole)?;
        text = &after_length[letter.len_utf8()..];
        let conversion = &whole[..whole.len() - text.len()];
        if letter == '%' {
            continue;
        }
        let mut want = |ty, is_pointer, start: &str| {
            let number = argument_number(start);
            wanted.push(Wanted { conversion: conversion.into(), ty, is_pointer, number });
        };
        let mut starts = conversion[1..].split('*');
        let start = starts.next().unwrap_or_default();
        if conversion.matches('$').count()
            > conversion[1..].split('*').filter_map(argument_number).count()
        {
            return Err(conversion.into());
        }
        if family == Family::Print {
            starts.for_each(|amount| want(Type::INT, false, amount));
            if letter == 'm' {
                continue;
            }
        }
        let ty = converted_type(family, length, letter).ok_or(conversion)?;
        if letter == '[' {
            let set = text.strip_prefix('^').unwrap_or(text);
            text = set.strip_prefix(']').unwrap_or(set).split_once(']').ok_or(conversion)?.1;
        }
        match family {
            Family::Print => want(ty, matches!(letter, 's' | 'n'), start),
            Family::Scan if conversion.contains('*') => {}
            Family::Scan => want(ty, true, start),
        }
    }
    Ok(wanted)
}

/// What is wrong with the numbers that a format gives its arguments.
fn numbering_mistake(family: Family, wanted: &[Wanted]) -> Option<String> {
    let numbers = BTreeSet::from_iter(wanted.iter().map(|wanted| wanted.number));
    let skipped = (1..).zip(numbers.iter().flatten()).find(|&(next, &number)| number != next);
    match numbers.first()? {
        None if numbers.len() == 1 => None,
        None => Some("the format numbers some of its arguments, so it must number all".into()),
        Some(0) => Some("the format's arguments are numbered from 1".into()),
        // `printf` must know the size of each argument that it passes over.
        _ if family == Family::Print => Some(format!("the format skips argument {}", skipped?.0)),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn lint_format(
        &mut self,
        callee: GlobalId,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<()> {
        let declared = self.program.globals[callee].attributes.format;
        let format = declared.or_else(|| library_format(self.program.library_name(callee)?))?;
        let string = *arguments.get(usize::from(format.string))?;
        let Some(text) = self.program.string_of(string) else {
            let is_alone = arguments.len() == usize::from(format.first_argument?);
            let warning =
                if is_alone { warnings::FORMAT_SECURITY } else { warnings::FORMAT_NONLITERAL };
            // A choice between two literals is as safe as one.
            if !matches!(self.kind_of(self.program.uncast(string)), ExprKind::Conditional { .. }) {
                self.warn(warning, self.span_of(string), "this format is not a string literal");
            }
            return None;
        };
        let text = String::from_utf8_lossy(text.split(|&byte| byte == 0).next()?);
        let wanted = match parse(format.family, &text) {
            Ok(wanted) => wanted,
            Err(conversion) => {
                let shown = conversion.escape_debug();
                let message =
                    format!("the format has an unknown or incomplete conversion '{shown}'");
                self.warn(warnings::FORMAT, self.span_of(string), message)
                    .hint("write '%%' for a '%' itself");
                return None;
            }
        };
        if let Some(message) = numbering_mistake(format.family, &wanted) {
            self.warn(warnings::FORMAT, self.span_of(string), message);
            return None;
        }
        let given = arguments.get(format.first_argument?.into()..)?;
        let mut used = 0;
        for (wanted, next) in wanted.iter().zip(1..) {
            let number = wanted.number.unwrap_or(next);
            let Some(&argument) = given.get(number - 1) else {
                let message = format!("the format's '{}' has no argument", wanted.conversion);
                self.warn(warnings::FORMAT, span, message);
                return None;
            };
            self.lint_format_argument(format.family, wanted, argument);
            used = used.max(number);
        }
        if let Some(&extra) = given.get(used) {
            let message = "the format has no conversion for this argument";
            self.warn(warnings::FORMAT_EXTRA_ARGUMENTS, self.span_of(extra), message);
        }
        Some(())
    }

    fn lint_format_argument(&mut self, family: Family, wanted: &Wanted, argument: ExprId) {
        let (types, given) = (self.types(), self.type_of(argument));
        let rank = |ty| types.integer(ty).map(|integer| integer.rank);
        // Signedness does not matter, and any pointer will do for `%p`.
        let is_like = |a: Type, b: Type| {
            a.is(b)
                || rank(a).is_some() && rank(a) == rank(b)
                || (types.is_pointer(a) || a.is(Type::NULL)) && types.is_pointer(b)
        };
        let promoted = types.promoted(wanted.ty);
        let fits = match types.pointee(given) {
            Some(target) if wanted.is_pointer => is_like(target, wanted.ty),
            _ => !wanted.is_pointer && is_like(given, promoted),
        };
        if fits || given.is_error() {
            return;
        }
        let subject = if family == Family::Scan { types.pointee(given) } else { Some(given) };
        let hint = match subject {
            None => Some("pass the variable's address, with '&'".to_owned()),
            Some(ty) => {
                self.conversion_for(family, ty).map(|conversion| format!("use '%{conversion}'"))
            }
        };
        let expected =
            if wanted.is_pointer { self.program.types.pointer_to(wanted.ty) } else { promoted };
        let (conversion, expected, given) =
            (&wanted.conversion, self.spell(expected), self.spell(given));
        let message =
            format!("the format's '{conversion}' expects {expected}, but this is {given}");
        self.warn(warnings::FORMAT, self.span_of(argument), message).maybe_hint(hint);
    }

    /// The conversion that suits a type.
    fn conversion_for(&self, family: Family, ty: Type) -> Option<String> {
        let Some(integer) = self.types().integer(ty) else {
            let conversion = match ty.unqualified() {
                Type::DOUBLE if family == Family::Scan => "lf",
                Type::FLOAT | Type::DOUBLE => "f",
                Type::LONG_DOUBLE => "Lf",
                _ if family == Family::Scan => return None,
                _ if self.types().is_character(self.types().pointee(ty)?) => "s",
                _ => "p",
            };
            return Some(conversion.into());
        };
        let length = match integer.rank {
            Rank::Bool => return None,
            Rank::Char => "hh",
            Rank::Short => "h",
            Rank::Int => "",
            Rank::Long => "l",
            Rank::LongLong => "ll",
        };
        Some(format!("{length}{}", if integer.signed { 'd' } else { 'u' }))
    }
}
