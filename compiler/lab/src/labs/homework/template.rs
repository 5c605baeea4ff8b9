//! Ranges in a case's inputs: `{1..99}` is a random number, and `{1..99*8}` is eight of them.

use std::ops::RangeInclusive;

use itertools::Itertools;

const MOST_NUMBERS: usize = 10_000;

pub type Choose<'a> = dyn FnMut(RangeInclusive<i64>) -> i64 + 'a;

/// Braces around anything but a range stay as they are.
pub fn fill(text: &str, separator: &str, choose: &mut Choose) -> Result<String, String> {
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let looks_like_range = |(inside, _): &(&str, &str)| {
            inside.contains("..") && inside.starts_with(|it: char| it.is_ascii_digit() || it == '-')
        };
        let Some((inside, rest)) = part.split_once('}').filter(looks_like_range) else {
            filled.extend(["{", part]);
            continue;
        };
        let (range, count) = parse(inside).ok_or_else(|| {
            format!("{{{inside}}} must be {{LOW..HIGH}} or {{LOW..HIGH*COUNT}}, with 1 to {MOST_NUMBERS} numbers")
        })?;
        filled += &(0..count).map(|_| choose(range.clone())).join(separator);
        filled += rest;
    }
    Ok(filled)
}

fn parse(inside: &str) -> Option<(RangeInclusive<i64>, usize)> {
    let (range, count) = inside.split_once('*').unwrap_or((inside, "1"));
    let (low, high) = range.split_once("..")?;
    let range = low.trim().parse().ok()?..=high.trim().parse().ok()?;
    let count = count.trim().parse().ok().filter(|count| (1..=MOST_NUMBERS).contains(count))?;
    (!range.is_empty()).then_some((range, count))
}
