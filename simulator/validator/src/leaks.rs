//! Leaks: the blocks that are live at the exit, and that the program could no longer reach.
//!
//! This is the marking phase of a conservative collector. Any defined, aligned word that points
//! into a block, or just past it, keeps that block; the roots are the registers, the writable
//! segments and what is left of the stack.

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_isa::Reg;
use cpu0_machine::{Machine, Verdict};
use itertools::Itertools;

use crate::Validator;
use crate::heap::bytes;

impl Validator {
    #[cold]
    pub(crate) fn report_leaks(&mut self, machine: &mut Machine) -> Verdict {
        let lost = self.unreachable_blocks(machine).into_iter().map(|at| &self.heap.blocks[&at]);
        let by_site = lost.into_group_map_by(|block| block.allocated_by[0]);
        for (site, lost) in BTreeMap::from_iter(by_site) {
            let (blocks, size) = (lost.len(), lost.iter().map(|it| u64::from(it.size)).sum());
            let amount = match blocks {
                1 => format!("a block of {} from this call was", bytes(size)),
                _ => format!("{blocks} blocks from this call, {} in all, were", bytes(size)),
            };
            let verdict = machine.warn("leak", site, |_| {
                format!("{amount} never freed, and at the exit no pointer led there")
            });
            self.backtraces.resize(machine.findings().len(), lost[0].allocated_by[1..].to_vec());
            verdict?;
        }
        Ok(())
    }

    fn unreachable_blocks(&self, machine: &Machine) -> Vec<u32> {
        let live = self.heap.blocks.iter().filter(|(_, block)| block.freed_at.is_none());
        let mut unreached: BTreeMap<u32, u32> =
            live.map(|(&start, block)| (start, start.saturating_add(block.size))).collect();
        if unreached.is_empty() {
            return Vec::new();
        }
        let mut reach = |pointer: u32, to_scan: &mut Vec<Range<u32>>| {
            if let Some((&start, &end)) = unreached.range(..=pointer).next_back()
                && pointer <= end
            {
                unreached.remove(&start);
                to_scan.push(start..end);
            }
        };
        let data = machine.image().segments.iter().filter(|segment| segment.is_writable);
        let mut to_scan: Vec<_> = data.map(|segment| segment.range()).collect();
        to_scan.push(machine.registers[Reg::SP]..machine.memory().size());
        for register in Reg::all().filter(|register| self.registers.get(register.index()).bits == 0)
        {
            reach(machine.registers[register], &mut to_scan);
        }
        while let Some(range) = to_scan.pop() {
            let words = (range.start & !3..range.end.min(machine.memory().size())).step_by(4);
            let defined = words.filter(|&address| self.memory.load(address, 4).bits == 0);
            for pointer in defined.filter_map(|address| machine.memory().word(address)) {
                reach(pointer, &mut to_scan);
            }
        }
        unreached.into_keys().collect()
    }
}
