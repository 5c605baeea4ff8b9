//! The code of a program, as rows that know their line of source.

use std::collections::BTreeSet;

use cpu0_image::SourceLine;
use cpu0_sim::Machine;
use serde::Serialize;

const MOST_ROWS: usize = 20_000;

#[derive(Serialize)]
pub struct Row {
    address: u32,
    /// In a listing, its name if it has one or is jumped to.
    label: Option<String>,
    text: String,
    file: Option<String>,
    line: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    rows: Vec<Row>,
    /// Of the code that is the user's own, whether or not it has all fitted into the rows.
    own_bytes: usize,
    /// Of the code and data with the library's, but without what starts as zeros.
    loaded_bytes: usize,
}

impl Row {
    pub fn at(address: u32, machine: &Machine) -> Option<Row> {
        let (image, word) = (machine.image(), machine.memory().word(address)?);
        let code = machine.instruction_at(address).map(|it| image.disassemble(it, address));
        let source = image.lines.at(address);
        Some(Row {
            address,
            label: None,
            text: code.unwrap_or_else(|| format!(".word {word:#010x}")),
            file: source.map(|SourceLine { file, .. }| file.to_string()),
            line: source.map(|source| source.line),
        })
    }
}

impl Listing {
    /// The library has no lines, so the user's functions are those that do. If none does, all are.
    pub fn of(machine: &Machine) -> Listing {
        let image = machine.image();
        let functions = image.lines.rows().filter_map(|row| image.function_at(row.0));
        let functions = BTreeSet::from_iter(functions);
        let is_own = |&address: &u32| {
            functions.is_empty()
                || image.lines.at(address).is_some()
                || image.function_at(address).is_some_and(|start| functions.contains(&start))
        };
        let code = image.segments.iter().filter(|segment| segment.is_executable);
        let own = Vec::from_iter(code.flat_map(|it| it.range().step_by(4)).filter(is_own));
        let shown = &own[..own.len().min(MOST_ROWS)];
        let targets = shown.iter().filter_map(|&at| machine.instruction_at(at)?.target(at));
        let targets = BTreeSet::from_iter(targets);
        let row = |&address: &u32| {
            let place = image.symbols.locate_label(address);
            let place = place.filter(|place| place.offset == 0 || targets.contains(&address));
            Some(Row { label: place.map(|place| place.to_string()), ..Row::at(address, machine)? })
        };
        Listing {
            rows: shown.iter().filter_map(row).collect(),
            own_bytes: 4 * own.len(),
            loaded_bytes: image.segments.iter().map(|segment| segment.bytes.len()).sum(),
        }
    }
}
