//! A profile as text for people, for KCachegrind and for flame-graph tools.

use cpu0_timing::Stalls;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::{fmt, vec};

use super::calls::Edge;
use super::{BranchCost, Cost, InstructionCost, Profile, VariableCost};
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
        let functions = self.functions.iter().map(|it| (it.name.clone(), &it.stalls));
        write_stalls(f, "function", functions)?;
        let lines = self.lines.iter().map(|it| (format!("{}:{}", it.file, it.line), &it.stalls));
        write_stalls(f, "line", lines)?;
        let name =
            |it: &InstructionCost| format!("{:<28} {}", it.text, Frame::at(it.pc, &self.image));
        write_stalls(f, "instruction", self.instructions.iter().map(|it| (name(it), &it.stalls)))?;
        self.write_branches(f)?;
        self.write_variables(f)
    }
}

/// Such as `data-cache 1,200, load-use 64`: the costliest first.
pub(crate) fn causes(stalls: &Stalls) -> String {
    let lost = stalls.iter().filter(|&(_, cycles)| cycles > 0).sorted_by_key(|it| Reverse(it.1));
    lost.map(|(cause, cycles)| format!("{} {}", cause.name(), grouped(cycles))).join(", ")
}

/// The places that stalled longest, with a column for each cause that any of them met.
fn write_stalls<'a>(
    f: &mut fmt::Formatter,
    kind: &str,
    places: impl Iterator<Item = (String, &'a Stalls)>,
) -> fmt::Result {
    let places = places.filter(|(_, stalls)| stalls.total() > 0);
    let places = places
        .sorted_by_key(|(_, stalls)| Reverse(stalls.total()))
        .take(PLACES_SHOWN)
        .collect_vec();
    let all = Stalls::default().iter().map(|(cause, _)| cause);
    let causes = all.filter(|&cause| places.iter().any(|(_, stalls)| stalls[cause] > 0));
    let columns = causes.map(|cause| (cause, cause.name().len().max(11) + 2)).collect_vec();
    if !places.is_empty() {
        let headings =
            columns.iter().map(|&(cause, width)| format!("{:>width$}", cause.name())).join("");
        writeln!(f, "\n{:>15}{headings}  {kind}", "stalls")?;
    }
    for (name, stalls) in &places {
        let cells =
            columns.iter().map(|&(cause, width)| format!("{:>width$}", grouped(stalls[cause])));
        writeln!(f, "{:>15}{}  {name}", grouped(stalls.total()), cells.format(""))?;
    }
    Ok(())
}

impl Profile {
    fn write_branches(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.branches.is_empty() {
            writeln!(f, "\n{:>15} {:>20} {:>20}  branch", "runs", "taken", "mispredicted")?;
        }
        for BranchCost { place, text, runs, taken, mispredicted } in
            self.branches.iter().take(PLACES_SHOWN)
        {
            let [taken, mispredicted] = [taken, mispredicted]
                .map(|&it| format!("{:>13} {:>5.1}%", grouped(it), percent(it, *runs)));
            writeln!(f, "{:>15} {taken} {mispredicted}  {text:<28} {place}", grouped(*runs))?;
        }
        Ok(())
    }

    fn write_variables(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.variables.is_empty() {
            return Ok(());
        }
        writeln!(f)?;
        let mut row = |cells: [String; 6], name: &str| {
            writeln!(f, "  {}  {name}", cells.iter().map(|cell| format!("{cell:>13}")).format(""))
        };
        let headings = ["accesses", "misses", "compulsory", "capacity", "conflict", "cycles lost"];
        row(headings.map(String::from), "variable")?;
        for VariableCost { name, accesses, misses, kinds, stall_cycles, .. } in
            self.variables.iter().take(PLACES_SHOWN)
        {
            let counts = [
                *accesses,
                *misses,
                kinds.compulsory,
                kinds.capacity,
                kinds.conflict,
                *stall_cycles,
            ];
            row(counts.map(grouped), name)?;
        }
        Ok(())
    }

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
