//! The textbook stage diagram: a row an instruction, a column a cycle.
//!
//! A long wait would push a row off the page, so a run of cycles in which nothing moves is drawn
//! as one column. Rows come in pages, each of which starts again at the left.

use cpu0_isa::RegSet;
use itertools::Itertools;

use crate::Flushed;
use crate::reference::{Forward, Passage, STAGE_NAMES};

/// A run of idle cycles longer than this becomes one column.
const LONGEST_DRAWN_WAIT: u64 = 3;
/// What a cell shows while its instruction stays in the same stage.
pub const STALLED: &str = "--";
/// What it shows in the cycle in which an instruction of a wrong path is thrown away.
pub const FLUSHED: &str = "xx";

/// One cycle, or a run of cycles in which no instruction of the page changes stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub first: u64,
    pub cycles: u64,
}

/// The columns that `rows` need, in order.
pub fn columns(rows: &[Passage]) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    let flushes = rows.iter().flat_map(|row| &row.flushed).map(|flushed| flushed.gone);
    for cycle in rows.iter().flat_map(|row| row.entered).chain(flushes).sorted_unstable().dedup() {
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
    stage_cell(&row.entered, row.finished(), column)
}

/// The same for an instruction of a wrong path, which ends in [`FLUSHED`].
pub fn flushed_cell(row: &Flushed, column: Column) -> &'static str {
    if column.first == row.gone { FLUSHED } else { stage_cell(&row.entered, row.gone, column) }
}

fn stage_cell(entered: &[u64], end: u64, column: Column) -> &'static str {
    match entered.iter().position(|&cycle| cycle == column.first) {
        Some(stage) => STAGE_NAMES[stage],
        None if (entered[0]..end).contains(&column.first) => STALLED,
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
    notes.extend(row.stale.indices().map(|it| format!("stale {}", RegSet::member_name(it))));
    notes.join("; ")
}

/// Draws one page as text. `label` gives the left margin of a row, and `flushed_label` that of the
/// flushed instruction at an address.
pub fn page(
    rows: &[Passage],
    label: &dyn Fn(&Passage) -> String,
    flushed_label: &dyn Fn(u32) -> String,
) -> String {
    let columns = columns(rows);
    let Some(first) = columns.first() else { return String::new() };
    let heading = |column: &Column| match column.cycles {
        1 => format!("{:<4}", column.first % 1000),
        _ => "..  ".into(),
    };
    let draw = |cell: &dyn Fn(Column) -> &'static str| {
        columns.iter().map(|&column| format!("{:<4}", cell(column))).join("")
    };
    let mut lines = vec![(format!("cycle {}", first.first), columns.iter().map(heading).join(""))];
    for row in rows {
        lines.push((label(row), draw(&|at| cell(row, at)) + " " + &notes(row)));
        for flushed in &row.flushed {
            let cells = draw(&|at| flushed_cell(flushed, at));
            lines.push((flushed_label(flushed.address), cells + " flushed"));
        }
    }
    let margin = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    lines.iter().map(|(label, rest)| format!("{label:margin$}  {}\n", rest.trim_end())).join("")
}
