//! A profile as text for people, for KCachegrind and for flame-graph tools.

use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::{fmt, vec};

use super::calls::Edge;
use super::{Cost, InstructionCost, Profile};
use crate::{Frame, grouped, percent};

const FUNCTIONS_SHOWN: usize = 20;
const CALLERS_SHOWN: usize = 3;
const PLACES_SHOWN: usize = 10;

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share =
            |cycles| format!("{:>15} {:>5.1}%", grouped(cycles), percent(cycles, self.cycles));
        let [own, total] = ["own cycles", "with callees"];
        writeln!(f, "{own:>22} {total:>22} {:>13}  function, and its callers", "calls")?;
        for function in self.functions.iter().take(FUNCTIONS_SHOWN) {
            let (own, total) = (share(function.cost.cycles), share(function.total_cycles));
            writeln!(f, "{own} {total} {:>13}  {}", grouped(function.calls), function.name)?;
            for caller in function.callers.iter().take(CALLERS_SHOWN) {
                let (total, calls) = (share(caller.total_cycles), grouped(caller.calls));
                writeln!(f, "{:22} {total} {calls:>13}    from {}", "", caller.name)?;
            }
        }
        if let more @ 1.. = self.functions.len().saturating_sub(FUNCTIONS_SHOWN) {
            writeln!(f, "({more} more functions are in --json)")?;
        }
        if !self.lines.is_empty() {
            writeln!(f, "\n{:>22} {:>14}  line", "cycles", "instructions")?;
        }
        for line in self.lines.iter().take(PLACES_SHOWN) {
            let (cycles, count) = (share(line.cost.cycles), grouped(line.cost.instructions));
            writeln!(f, "{cycles} {count:>14}  {}:{}", line.file, line.line)?;
        }
        writeln!(f, "\n{:>22} {:>14}  instruction", "cycles", "times")?;
        for InstructionCost { pc, text, cost, .. } in
            self.costliest(|it| it.cycles).take(PLACES_SHOWN)
        {
            let (cycles, count) = (share(cost.cycles), grouped(cost.instructions));
            writeln!(f, "{cycles} {count:>14}  {text:<28} {}", Frame::at(*pc, &self.image))?;
        }
        Ok(())
    }
}

impl Profile {
    /// The instructions for which `measure` is not zero, from the highest down.
    pub(crate) fn costliest(&self, measure: fn(&Cost) -> u64) -> vec::IntoIter<&InstructionCost> {
        let costly = self.instructions.iter().filter(|each| measure(&each.cost) > 0);
        costly.sorted_by_key(|instruction| Reverse(measure(&instruction.cost)))
    }

    /// A line for each chain of calls: its functions, separated by `;`, and its cycles.
    pub fn write_folded(&self, out: &mut dyn Write) -> io::Result<()> {
        for chain in self.chains.iter().filter(|chain| chain.self_cycles > 0) {
            let links = std::iter::successors(Some(chain), |link| Some(&self.chains[link.parent?]));
            let names = links.map(|link| self.name(link.function).replace(';', ":")).collect_vec();
            writeln!(out, "{} {}", names.iter().rev().join(";"), chain.self_cycles)?;
        }
        Ok(())
    }

    /// Callgrind's format, with costs by instruction and by line.
    pub fn write_callgrind(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "# callgrind format\nversion: 1\ncreator: cpu0sim\npositions: instr line")?;
        writeln!(out, "events: Cycles Instructions FetchStalls DataStalls Mispredictions")?;
        writeln!(out, "summary: {}", events(self.functions.iter().map(|it| it.cost).sum()))?;
        let source =
            |address| self.image.lines.at(address).map_or(("???", 0), |at| (&at.file, at.line));
        let by_function = self.instructions.iter().into_group_map_by(|it| it.function);
        let mut calls = self.edges.iter().into_group_map_by(|(edge, _)| edge.site);
        let one_line = |text: &str| text.replace(char::is_control, "?");
        for (function, instructions) in BTreeMap::from_iter(by_function) {
            let mut current_file = source(function).0;
            writeln!(out, "\nfl={}\nfn={}", one_line(current_file), self.name(function))?;
            for &InstructionCost { pc, cost, .. } in instructions {
                let (file, line) = source(pc);
                if std::mem::replace(&mut current_file, file) != file {
                    writeln!(out, "fi={}", one_line(file))?;
                }
                writeln!(out, "{pc:#x} {line} {}", events(cost))?;
                for (&Edge { callee, .. }, inclusive) in calls.remove(&pc).unwrap_or_default() {
                    let (callee_file, callee_line) = source(callee);
                    writeln!(out, "cfl={}\ncfn={}", one_line(callee_file), self.name(callee))?;
                    writeln!(out, "calls={} {callee:#x} {callee_line}", inclusive.calls)?;
                    writeln!(out, "{pc:#x} {line} {}", events(inclusive.cost))?;
                }
            }
        }
        Ok(())
    }
}

fn events(cost: Cost) -> String {
    let Cost { cycles, instructions, fetch_stalls, data_stalls, mispredictions } = cost;
    format!("{cycles} {instructions} {fetch_stalls} {data_stalls} {mispredictions}")
}
