//! The stage diagram as data, for the report and for any front that draws its own.

use cpu0_isa::RegSet;
use cpu0_machine::Machine;
use cpu0_timing::reference::{Passage, Work};
use cpu0_timing::{Stalls, diagram};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Diagram {
    /// The first cycle of each column, and the number of cycles that it stands for.
    pub columns: Vec<(u64, u64)>,
    /// In the order in which they were fetched.
    pub rows: Vec<DiagramRow>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct DiagramRow {
    pub pc: u32,
    pub text: String,
    /// For each column: a stage's name, `--` for a wait, `xx` for a flush, or nothing.
    pub cells: Vec<&'static str>,
    /// The cycle in which it entered each stage that it reached.
    pub entered: Vec<u64>,
    pub is_flushed: bool,
    pub stalls: Stalls,
    /// The registers that it waited for.
    pub awaited: Vec<&'static str>,
    /// Each operand that was forwarded, and the latch or unit that it came from.
    pub forwards: Vec<(&'static str, &'static str)>,
    /// The registers that it read too soon, for want of interlocks.
    pub stale: Vec<&'static str>,
    /// The last five fields, in words.
    pub notes: String,
}

impl Diagram {
    pub(crate) fn new(passages: &[Passage], machine: &Machine) -> Diagram {
        let (columns, mut rows) = (diagram::columns(passages), Vec::new());
        let names = |registers: RegSet| registers.indices().map(RegSet::member_name).collect();
        for passage in passages {
            let Work { address, instruction, .. } = passage.work;
            let forwards =
                passage.forwards.iter().map(|it| (RegSet::member_name(it.register), it.from));
            rows.push(DiagramRow {
                pc: address,
                text: machine.image().disassemble(instruction, address),
                cells: columns.iter().map(|&column| diagram::cell(passage, column)).collect(),
                entered: passage.entered.to_vec(),
                is_flushed: false,
                stalls: passage.stalls,
                awaited: names(passage.awaited),
                forwards: forwards.collect(),
                stale: names(passage.stale),
                notes: diagram::notes(passage),
            });
            rows.extend(passage.flushed.iter().map(|flushed| DiagramRow {
                pc: flushed.address,
                text: flushed_text(machine, flushed.address),
                cells:
                    columns.iter().map(|&column| diagram::flushed_cell(flushed, column)).collect(),
                entered: flushed.entered.clone(),
                is_flushed: true,
                notes: "flushed".into(),
                ..DiagramRow::default()
            }));
        }
        Diagram { columns: columns.iter().map(|it| (it.first, it.cycles)).collect(), rows }
    }
}

/// A wrong path may lead past the end of the code.
pub(crate) fn flushed_text(machine: &Machine, address: u32) -> String {
    let text = |instruction| machine.image().disassemble(instruction, address);
    machine.instruction_at(address).map_or("(no instruction)".into(), text)
}
