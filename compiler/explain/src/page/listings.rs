//! The source and the assembly of one function, each row with the key of its source line.

use std::collections::{BTreeMap, BTreeSet};

use cpu0_ir::Location;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::history::History;
use super::line_key;

/// Between two lines of inlined code, a gap of up to this many lines is shown too.
const LONGEST_BRIDGE: u32 = 4;
const LOCAL_LABEL: &str = "$BB";

#[derive(Serialize)]
pub(super) struct Row {
    text: String,
    key: String,
    /// Its number in its file.
    number: Option<u32>,
    /// The file's name, if the row does not follow from the one before.
    opens: Option<String>,
}

/// The lines of the source files, each read when first needed.
pub(super) struct Sources<'a> {
    names: &'a [String],
    read: &'a dyn Fn(&str) -> Option<Vec<u8>>,
    files: BTreeMap<u16, Vec<String>>,
}

impl<'a> Sources<'a> {
    pub fn new(names: &'a [String], read: &'a dyn Fn(&str) -> Option<Vec<u8>>) -> Self {
        Sources { names, read, files: BTreeMap::new() }
    }

    /// The function's own lines, and those of all that was inlined into it.
    pub fn excerpt(&mut self, history: &History) -> Vec<Row> {
        let mut wanted = BTreeSet::new();
        let stretches = [(&history.own_lines, u32::MAX), (&history.all_lines, LONGEST_BRIDGE)];
        for (lines, bridge) in stretches {
            let mut lines = lines.iter().copied().peekable();
            while let Some((file, line)) = lines.next() {
                let text = self.lines(file);
                let end = match lines.peek() {
                    Some(&(other, next)) if other == file && next - line <= bridge => next,
                    _ => line.saturating_add(closing_lines(text, line)),
                };
                wanted.extend((line..=end.min(text.len() as u32)).map(|line| (file, line)));
            }
        }
        let row = |&(file, line): &(u16, u32)| Row {
            text: self.files[&file][line as usize - 1].clone(),
            key: line_key(Location { file, line, column: 0 }),
            number: Some(line),
            opens: (!wanted.contains(&(file, line - 1)))
                .then(|| base_name(&self.names[usize::from(file)])),
        };
        let home = history.own_lines.first().map(|&(file, _)| file);
        let (near, far): (Vec<_>, Vec<_>) = wanted.iter().partition(|line| Some(line.0) == home);
        near.into_iter().chain(far).map(row).collect()
    }

    fn lines(&mut self, file: u16) -> &[String] {
        self.files.entry(file).or_insert_with(|| {
            let contents = self.names.get(usize::from(file)).and_then(|name| (self.read)(name));
            split_lines(contents.unwrap_or_default())
        })
    }
}

fn base_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
}

/// How many of the lines after this one only close braces.
fn closing_lines(text: &[String], line: u32) -> u32 {
    text.iter().skip(line as usize).take_while(|line| line.trim() == "}").count() as u32
}

/// A file that is not UTF-8 is taken for Latin-1.
fn split_lines(contents: Vec<u8>) -> Vec<String> {
    let text = String::from_utf8(cpu0_text::decode(&contents))
        .unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect());
    text.lines().map(str::to_owned).collect()
}

/// The local labels that something in a unit's text names. The others serve only a debugger.
pub(super) fn used_labels(unit: &str) -> FxHashSet<&str> {
    let statements = unit.lines().filter(|line| !line.ends_with(':'));
    let words = statements.flat_map(|line| line.split([' ', '\t', ',', '(', ')', '+', '-']));
    words.filter(|word| word.starts_with(LOCAL_LABEL)).collect()
}

/// One function of a unit's text, whose `.loc` directives become the keys.
pub(super) fn assembly(unit: &str, function: &str, used: &FxHashSet<&str>) -> Vec<Row> {
    let is_start =
        |line: &str| line.strip_suffix(':').map(|it| it.trim_matches('"')) == Some(function);
    let (mut rows, mut location) = (Vec::new(), Location::default());
    for line in unit.lines().skip_while(|line| !is_start(line)) {
        let mut words = line.split_whitespace();
        match words.next() {
            Some(".size") => break,
            Some(".loc") => {
                let mut number = || words.next().and_then(|word| word.parse::<u32>().ok());
                let (file, line) = (number().unwrap_or(1), number().unwrap_or(0));
                location = Location { file: file.saturating_sub(1) as u16, line, column: 0 };
            }
            Some(word)
                if word.starts_with(LOCAL_LABEL) && !used.contains(word.trim_end_matches(':')) => {}
            Some(word) if !word.starts_with(".cfi") => {
                let key = if word.ends_with(':') { String::new() } else { line_key(location) };
                let text = match line.trim_start().split_once('\t') {
                    Some((mnemonic, operands)) => format!("  {mnemonic:6} {operands}"),
                    None => line.replace('\t', "  "),
                };
                rows.push(Row { text, key, number: None, opens: None });
            }
            _ => {}
        }
    }
    rows
}
