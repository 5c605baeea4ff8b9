//! Columns and lists, for people.

/// A column is never padded beyond this, so that one long cell does not push all the rest aside.
const WIDEST_COLUMN: usize = 60;

/// The rows, indented, with their columns aligned. A row may leave out its last cells.
pub(super) fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = Vec::from_iter(rows);
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        let padded = &row[..row.len().saturating_sub(1)];
        for (width, cell) in widths.iter_mut().zip(padded) {
            *width = cell.chars().count().clamp(*width, WIDEST_COLUMN);
        }
    }
    let line = |row: Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}"));
        String::from_iter(cells).trim_end().to_owned() + "\n"
    };
    rows.into_iter().map(line).collect()
}

/// A table under headings, or else the remark `if_empty`.
pub(super) fn headed(
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    if_empty: &str,
) -> String {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return format!("  {if_empty}\n");
    }
    table([headings.iter().map(|&heading| heading.to_owned()).collect()].into_iter().chain(rows))
}

/// The items with commas between them, or a dash for none.
pub(super) fn list(items: &[String]) -> String {
    if items.is_empty() { "-".to_owned() } else { items.join(", ") }
}

/// The indentation of a tree's node. It stops growing where it would no longer help.
pub(super) fn indent(depth: u32) -> String {
    "  ".repeat((depth as usize).min(WIDEST_COLUMN))
}

/// A row of a table, from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;
