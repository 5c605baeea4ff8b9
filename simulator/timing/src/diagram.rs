//! The textbook stage diagram: a row an instruction, a column a cycle.
//!
//! A long wait would push a row off the page, so a run of cycles in which nothing moves is drawn
//! as one column. Rows come in pages, each of which starts again at the left.

use cpu0_isa::RegSet;
use itertools::Itertools;

use crate::reference::{Forward, Passage, STAGE_NAMES};

/// A run of idle cycles longer than this becomes one column.
const LONGEST_DRAWN_WAIT: u64 = 3;
/// What a cell shows while its instruction stays in the same stage.
pub const STALLED: &str = "--";

/// One cycle, or a run of cycles in which no instruction of the page changes stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub first: u64,
    pub cycles: u64,
}

/// The columns that `rows` need, in order.
pub fn columns(rows: &[Passage]) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for cycle in rows.iter().flat_map(|row| row.entered).sorted_unstable().dedup() {
        let idle_from = columns.last().map_or(cycle, |column| column.first + 1);
        if cycle - idle_from > LONGEST_DRAWN_WAIT {
            columns.push(Column { first: idle_from, cycles: cycle - idle_from });
        } else {
            columns.extend((idle_from..cycle).map(|first| Column { first, cycles: 1 }));
        }
        columns.push(Column { first: cycle, cycles: 1 });
    }
    columns
}

/// The name of the stage that `row` enters in `column`, or [`STALLED`], or nothing.
pub fn cell(row: &Passage, column: Column) -> &'static str {
    match row.entered.iter().position(|&cycle| cycle == column.first) {
        Some(stage) => STAGE_NAMES[stage],
        None if (row.entered[0]..row.entered[4]).contains(&column.first) => STALLED,
        None => "",
    }
}

/// Says why `row` waited and which operands were forwarded to it.
pub fn notes(row: &Passage) -> String {
    let stalls = row.stalls.iter().filter(|&(_, cycles)| cycles > 0);
    let mut notes =
        stalls.map(|(cause, cycles)| format!("{} stall {cycles}", cause.name())).collect_vec();
    if !row.awaited.is_empty() {
        let names = row.awaited.indices().map(RegSet::member_name).join(" and ");
        notes = vec![format!("{} for {names}", notes.join(", "))];
    }
    for Forward { register, from } in &row.forwards {
        notes.push(format!("{} from {from}", RegSet::member_name(*register)));
    }
    notes.join("; ")
}

/// Draws one page as text. `label` gives the left margin of a row.
pub fn page(rows: &[Passage], label: &dyn Fn(&Passage) -> String) -> String {
    let columns = columns(rows);
    let Some(first) = columns.first() else { return String::new() };
    let labels: Vec<String> = rows.iter().map(label).collect();
    let title = format!("cycle {}", first.first);
    let margin = labels.iter().chain([&title]).map(|text| text.chars().count()).max().unwrap_or(0);
    let line = |label: &str, cell: &dyn Fn(Column) -> String, notes: &str| {
        let cells = columns.iter().map(|&column| format!("{:<4}", cell(column))).join("");
        format!("{label:margin$}  {cells} {notes}").trim_end().to_owned() + "\n"
    };
    let heading = |column: Column| match column.cycles {
        1 => (column.first % 1000).to_string(),
        _ => "..".into(),
    };
    let draw = |(row, label): (_, String)| line(&label, &|at| cell(row, at).into(), &notes(row));
    line(&title, &heading, "") + &rows.iter().zip(labels).map(draw).join("")
}
