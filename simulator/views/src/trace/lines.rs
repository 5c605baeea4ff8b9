//! A line for each instruction: the cycle in which it finished, its address, its symbol, its text
//! and what it changed. A line of source comes before the code that it became.

use std::fmt::Write;

use cpu0_isa::RegSet;
use cpu0_machine::{Access, Machine, Step};

use super::Trace;

impl Trace {
    pub(super) fn compose_line(&mut self, machine: &Machine, step: &Step) -> std::fmt::Result {
        let (line, image) = (&mut self.text, machine.image());
        let source = image.lines.at(step.address);
        if let Some(source) = source.filter(|_| source != self.shown_source.as_ref()) {
            writeln!(line, "# {source}: {}", image.lines.text(source).unwrap_or("").trim())?;
            self.shown_source = Some(source.clone());
        }
        write!(line, "{:>8}  {:08x}  ", machine.cycles(), step.address)?;
        match image.symbols.locate(step.address) {
            Some(location) => write!(line, "{location:<23} ")?,
            None => line.push_str("-  "),
        }
        write!(line, "{:<28}", image.disassemble(step.instruction, step.address))?;
        for index in step.instruction.writes().indices() {
            let (name, value) = (RegSet::member_name(index), machine.registers.member(index));
            write!(line, " {}={value:#010x}", image.respell(name, step.address))?;
        }
        match step.access {
            Some(Access { address, size, is_store: true, value }) => {
                let width = 2 + 2 * size as usize;
                write!(line, " [{address:#010x}]={value:#0width$x}")?;
            }
            Some(Access { address, .. }) => write!(line, " from [{address:#010x}]")?,
            None => {}
        }
        if let Some(transfer) = step.transfer.filter(|transfer| transfer.taken) {
            write!(line, " -> {:#010x}", transfer.target)?;
        }
        if step.interrupted {
            line.push_str(" interrupt");
        }
        line.truncate(line.trim_end().len());
        writeln!(line)
    }
}
