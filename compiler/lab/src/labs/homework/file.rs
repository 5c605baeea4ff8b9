//! A teacher's lab file: TOML in, and every complaint with its place.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::template;

const VERSION: i64 = 1;
const MOST_CASES: u64 = 10_000;
const MOST_CYCLES: u64 = 10_000_000_000;

type Parsed<T> = Result<T, (Range<usize>, String)>;

/// Read first and alone, since another version may have other keys.
#[derive(Deserialize)]
struct Heading {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    #[serde(rename = "version")]
    _version: i64,
    pub submit: Spanned<Vec<String>>,
    #[serde(default)]
    pub given: Vec<Spanned<String>>,
    #[serde(default)]
    pub link: Vec<String>,
    #[serde(default)]
    pub solution: Vec<String>,
    #[serde(default)]
    pub flags: Vec<String>,
    pub machine: Option<String>,
    pub measure: Option<String>,
    pub strict: Option<bool>,
    pub cycles: Spanned<u64>,
    #[serde(rename = "case")]
    pub cases: Vec<Spanned<Entry>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub input: String,
    pub arguments: Vec<String>,
    pub call: Option<String>,
    pub set: Vec<String>,
    pub output: Option<String>,
    pub status: Option<u8>,
    pub memory: BTreeMap<String, Vec<serde_json::Number>>,
    /// What must be as the solution has it: `output`, `status`, or places in memory.
    pub compare: Vec<String>,
    pub cycles: Option<u64>,
    pub repeat: Option<u32>,
}

impl Entry {
    pub fn states_a_result(&self) -> bool {
        self.output.is_some() || self.status.is_some() || !self.memory.is_empty()
    }

    /// The same case with a number from `choose` for each range in its inputs.
    pub fn filled(&self, choose: &mut template::Choose) -> Result<Entry, String> {
        let mut entry = self.clone();
        let words = entry.arguments.iter_mut().chain([&mut entry.input]).map(|text| (text, " "));
        let lists = entry.call.iter_mut().chain(&mut entry.set).map(|text| (text, ","));
        for (text, separator) in words.chain(lists) {
            *text = template::fill(text, separator, choose)?;
        }
        Ok(entry)
    }
}

/// An error starts with its line and column.
pub fn parse(text: &str) -> Result<Description, String> {
    read(text).map_err(|(span, message)| {
        let before = &text[..text.floor_char_boundary(span.start)];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        format!("{}:{column}: {message}", before.matches('\n').count() + 1)
    })
}

fn read(text: &str) -> Parsed<Description> {
    let complain = |error: toml::de::Error| (error.span().unwrap_or(0..0), error.message().into());
    match toml::from_str::<Heading>(text).map_err(complain)?.version {
        None => return Err((0..0, format!("the file must start with `version = {VERSION}`"))),
        Some(it) => require(*it.get_ref() == VERSION, &it, "this cpu0lab reads only version 1")?,
    }
    let lab: Description = toml::from_str(text).map_err(complain)?;
    let Description { submit, cycles, .. } = &lab;
    require(!submit.get_ref().is_empty(), submit, "`submit` names no file")?;
    require(submit.get_ref().iter().all(|it| is_source(it)), submit, SOURCES_ONLY)?;
    require((1..=MOST_CYCLES).contains(cycles.get_ref()), cycles, BUDGET)?;
    for name in &lab.given {
        require(stays_inside(name.get_ref()), name, "a given file must lie in the lab's folder")?;
    }
    if lab.cases.is_empty() {
        return Err((0..0, "the lab has no [[case]]".into()));
    }
    let (mut count, mut names) = (0, std::collections::BTreeSet::new());
    for case in &lab.cases {
        count += u64::from(case.get_ref().repeat.unwrap_or(1));
        require(count <= MOST_CASES, case, "a lab has 10000 cases at most")?;
        require(names.insert(&case.get_ref().name), case, "two cases have this name")?;
        check_case(case, &lab)?;
    }
    Ok(lab)
}

const SOURCES_ONLY: &str = "`submit` must name C or assembly files inside the submission";
const BUDGET: &str = "`cycles` must be from 1 to 10000000000";

fn check_case(case: &Spanned<Entry>, lab: &Description) -> Parsed<()> {
    let (entry, mut is_random) = (case.get_ref(), false);
    let filled = entry.filled(&mut |range| {
        is_random = true;
        *range.start()
    });
    filled.map_err(|cause| (case.span(), cause))?;
    let (name, is_stated) = (&entry.name, entry.states_a_result());
    let is_name = !name.is_empty() && !name.starts_with('-') && !name.contains(['/', '\0']);
    require(is_name, case, "a case needs a `name`, without `/` or a leading `-`")?;
    require(entry.cycles.is_none_or(|it| (1..=MOST_CYCLES).contains(&it)), case, BUDGET)?;
    require(entry.repeat != Some(0), case, "`repeat` must be at least 1")?;
    require(is_random || entry.repeat.is_none(), case, "`repeat` needs a range, such as {1..9}")?;
    let has_oracle = !lab.solution.is_empty() || is_stated && entry.compare.is_empty();
    require(
        has_oracle,
        case,
        "without a `solution`, state `output`, `status` or `memory`, and no `compare`",
    )
}

fn require<T>(holds: bool, place: &Spanned<T>, message: &str) -> Parsed<()> {
    if holds { Ok(()) } else { Err((place.span(), message.into())) }
}

fn stays_inside(name: &str) -> bool {
    std::path::Path::new(name).components().all(|it| matches!(it, std::path::Component::Normal(_)))
}

fn is_source(name: &str) -> bool {
    use cpu0_driver::Language::{self, Assembly, AssemblyWithMacros, C};
    stays_inside(name) && matches!(Language::of(name.as_ref()), C | Assembly | AssemblyWithMacros)
}
