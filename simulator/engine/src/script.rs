//! Event files: TOML in, a [`Script`] of keys and switches out, and every complaint with its place.

use std::ops::Range;

use cpu0_machine::{Input, Script};
use serde::Deserialize;
use toml::Spanned;

const VERSION: i64 = 1;

/// What is wrong with an event file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{line}:{column}: {message}")]
pub struct ScriptError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

type Parsed<T> = Result<T, (Range<usize>, String)>;

/// Read first and alone, since another version may have other keys.
#[derive(Deserialize)]
struct Heading {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    events: Vec<Spanned<Event>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an event such as { cycle = 100, keys = \"a\" }")]
struct Event {
    cycle: Spanned<i64>,
    keys: Option<String>,
    every: Option<Spanned<i64>>,
    switches: Option<Spanned<i64>>,
}

/// Reads the decoded text of an event file.
pub fn parse_script(text: &str) -> Result<Script, ScriptError> {
    read(text).map_err(|(span, message)| {
        let before = &text[..text.floor_char_boundary(span.start)];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        ScriptError { line: before.matches('\n').count() + 1, column, message }
    })
}

fn read(text: &str) -> Parsed<Script> {
    let located = |error: toml::de::Error| {
        let message = error.message().replace(" field `", " key `");
        (
            error.span().unwrap_or_default(),
            message.replace("expected i64", "expected a whole number"),
        )
    };
    match toml::from_str::<Heading>(text).map_err(located)?.version {
        None => return Err((0..0, format!("the file must start with `version = {VERSION}`"))),
        Some(version) if *version.get_ref() != VERSION => {
            return Err((version.span(), format!("only version {VERSION} can be read")));
        }
        Some(_) => {}
    }
    let mut inputs = Vec::new();
    for event in toml::from_str::<File>(text).map_err(located)?.events {
        add_inputs(event.get_ref(), event.span(), &mut inputs)?;
    }
    Ok(Script::from_iter(inputs))
}

fn add_inputs(event: &Event, span: Range<usize>, inputs: &mut Vec<(u64, Input)>) -> Parsed<()> {
    let cycle: u64 = ranged(&event.cycle, "a cycle cannot be negative")?;
    match (&event.keys, &event.every, &event.switches) {
        (None, Some(every), _) => return Err((every.span(), "`every` needs `keys`".into())),
        (None, _, None) => return Err((span, "an event needs `keys` or `switches`".into())),
        _ => {}
    }
    if let Some(switches) = &event.switches {
        let rule = "there are 32 switches, so this must be from 0 to 0xffffffff";
        inputs.push((cycle, Input::Switches(ranged(switches, rule)?)));
    }
    let every = event.every.as_ref().map(|every| ranged(every, "`every` cannot be negative"));
    let every: u64 = every.transpose()?.unwrap_or(0);
    for (position, key) in (0..).zip(event.keys.iter().flat_map(|keys| keys.bytes())) {
        inputs.push((cycle.saturating_add(every.saturating_mul(position)), Input::Key(key)));
    }
    Ok(())
}

fn ranged<T: TryFrom<i64>>(number: &Spanned<i64>, rule: &str) -> Parsed<T> {
    T::try_from(*number.get_ref()).map_err(|_| (number.span(), rule.into()))
}
