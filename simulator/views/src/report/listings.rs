//! A function's source and assembly, annotated with what they cost.

use std::collections::BTreeMap;

use cpu0_image::{LineTable, SourceLine};
use cpu0_timing::Stalls;
use minijinja::{Value, context};
use serde::Serialize;

use crate::profile::{Cost, FunctionCost, InstructionCost, by_line, causes};
use crate::{Profile, percent};

/// Of a function with more instructions than this, only the costliest are listed.
const MOST_ROWS: usize = 4000;
/// Lines without a cost are shown where at most this many lie between two that have one.
const LONGEST_GAP: u32 = 4;

#[derive(Serialize)]
struct Row {
    /// An address, or the number of a line.
    number: u32,
    text: String,
    cost: Cost,
    /// The causes of its stalls, in words.
    stalls: String,
    /// Its cycles, as a percentage of the costliest row's.
    heat: f64,
    /// Pairs a line with its instructions: the line's number and its file's name.
    place: Option<(u32, String)>,
    /// Whether the run's fault is here, or a call that led to it.
    is_blamed: bool,
    /// Whether something was skipped before it.
    is_after_gap: bool,
    /// Of the first line of each file.
    file: Option<String>,
}

/// `blamed` holds the addresses of the run's fault and of its calls. An instruction that faults has
/// not run, so it may be in no profile, and comes as `unfinished`.
pub fn listing(
    function: &FunctionCost,
    profile: &Profile,
    blamed: &[u32],
    unfinished: Option<&InstructionCost>,
) -> Value {
    let own = profile.costliest(|cost| cost.cycles).filter(|it| it.function == function.address);
    let unfinished = unfinished.filter(|it| it.function == function.address);
    let mut instructions: Vec<_> = unfinished.into_iter().chain(own).collect();
    let lines = by_line(instructions.iter().copied(), &profile.image);
    let hottest = instructions.iter().map(|it| it.cost.cycles).max().unwrap_or(0);
    let left_out = instructions.len().saturating_sub(MOST_ROWS);
    instructions.truncate(MOST_ROWS);
    instructions.sort_by_key(|instruction| instruction.pc);
    let assembly = instructions.iter().enumerate().map(|(index, instruction)| Row {
        number: instruction.pc,
        text: instruction.text.clone(),
        cost: instruction.cost,
        stalls: causes(&instruction.stalls),
        heat: percent(instruction.cost.cycles, hottest),
        place: profile.image.lines.at(instruction.pc).map(|it| (it.line, it.file.to_string())),
        is_blamed: blamed.contains(&instruction.pc),
        is_after_gap: index > 0 && instructions[index - 1].pc + 4 != instruction.pc,
        file: None,
    });
    let blamed = Vec::from_iter(blamed.iter().filter_map(|&pc| profile.image.lines.at(pc)));
    let source = source_rows(&lines, &profile.image.lines, &blamed);
    context! { function, source, assembly => Vec::from_iter(assembly), left_out }
}

fn source_rows(
    lines: &BTreeMap<&SourceLine, (Cost, Stalls)>,
    table: &LineTable,
    blamed: &[&SourceLine],
) -> Vec<Row> {
    let hottest = lines.values().map(|(cost, _)| cost.cycles).max().unwrap_or(0);
    let row = |file: &SourceLine, number, (cost, stalls): (Cost, Stalls)| Row {
        number,
        text: table.text(&SourceLine { line: number, ..file.clone() }).unwrap_or_default().into(),
        cost,
        stalls: causes(&stalls),
        heat: percent(cost.cycles, hottest),
        place: Some((number, file.file.to_string())),
        is_blamed: blamed.iter().any(|it| it.line == number && it.file == file.file),
        is_after_gap: false,
        file: None,
    };
    let mut rows = Vec::new();
    let mut previous: Option<&SourceLine> = None;
    for (&place, &cost) in lines {
        let before = previous.replace(place).filter(|before| before.file == place.file);
        let is_after_gap = before.is_some_and(|before| place.line - before.line > LONGEST_GAP + 1);
        if let Some(before) = before.filter(|_| !is_after_gap) {
            let between = before.line + 1..place.line;
            rows.extend(between.map(|number| row(place, number, Default::default())));
        }
        let file = before.is_none().then(|| place.file.to_string());
        rows.push(Row { is_after_gap, file, ..row(place, place.line, cost) });
    }
    rows
}
