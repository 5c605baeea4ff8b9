//! A line for each access to a cache: the cycle and the address of its instruction, how the cache
//! took the address apart, what came of it, and the line that had to go.

use std::fmt::Write;

use cpu0_machine::{Machine, Step};
use cpu0_timing::{Level, Line, Lookup};

use super::{Trace, TraceStyle};

impl Trace {
    pub(super) fn compose_lookups(&mut self, machine: &Machine, step: &Step) -> std::fmt::Result {
        let Some(caches) = &machine.timing().caches else { return Ok(()) };
        let is_in_memory = step.access.is_some_and(|it| it.address < machine.layout().memory_size);
        let fetch = if self.style == TraceStyle::Cache { caches.latest_fetch() } else { &[] };
        let access = if is_in_memory { caches.latest_access() } else { &[] };
        let name = |address| {
            machine.image().locate(address).map_or(String::new(), |at| format!(" <{at}>"))
        };
        for &Lookup { level, address, is_store, tag, set, offset, miss, victim } in
            fetch.iter().chain(access)
        {
            let cache = match level {
                Level::Instruction => "I",
                Level::Data => "D",
                Level::Second => "L2",
            };
            let (text, action) = (&mut self.text, if is_store { "write" } else { "read" });
            write!(text, "{:>8}  {:08x}  {cache:<2} {action:<5} ", machine.cycles(), step.address)?;
            write!(text, "{address:#010x}  tag {tag:<#8x} set {set:<4} offset {offset:<3} ")?;
            let outcome = miss.map_or("hit".into(), |kind| format!("{} miss", <&str>::from(kind)));
            write!(text, "{outcome:<15}{}", name(address))?;
            if let Some(Line { tag, address, is_dirty }) = victim {
                let state = if is_dirty { "dirty " } else { "" };
                write!(text, "  evicts {state}tag {tag:#x}{}", name(address))?;
            }
            text.truncate(text.trim_end().len());
            writeln!(text)?;
        }
        Ok(())
    }
}
