//! The code of a program, as rows that know their line of source.

use cpu0_image::SourceLine;
use cpu0_sim::Machine;
use serde::Serialize;

const MOST_ROWS: usize = 20_000;

#[derive(Serialize)]
pub struct Row {
    address: u32,
    word: u32,
    /// The symbol or the label that stands here.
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
        let place = image.symbols.locate_label(address).filter(|place| place.offset == 0);
        let source = image.lines.at(address);
        Some(Row {
            address,
            word,
            label: place.map(|place| place.symbol.shown().into()),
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
        let functions = std::collections::BTreeSet::from_iter(functions);
        let is_own = |&address: &u32| {
            functions.is_empty()
                || image.lines.at(address).is_some()
                || image.function_at(address).is_some_and(|start| functions.contains(&start))
        };
        let code = image.segments.iter().filter(|segment| segment.is_executable);
        let own = Vec::from_iter(code.flat_map(|it| it.range().step_by(4)).filter(is_own));
        Listing {
            rows: own.iter().take(MOST_ROWS).filter_map(|&at| Row::at(at, machine)).collect(),
            own_bytes: 4 * own.len(),
            loaded_bytes: image.segments.iter().map(|segment| segment.bytes.len()).sum(),
        }
    }
}
