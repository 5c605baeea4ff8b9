//! The blocks of the heap, as the allocator's events tell of them.
//!
//! A flag for each byte answers the one question that every load and store asks. The map of blocks
//! serves only the events and the messages.

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_machine::{Machine, Stop};

use crate::place;

#[derive(Clone, Debug)]
pub struct Block {
    pub size: u32,
    /// The call of the allocator, and the innermost of those that led to it.
    pub allocated_by: Vec<u32>,
    pub freed_at: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Heap {
    start: u32,
    /// For each byte from `start` to the end of the heap, whether it lies in a live block.
    live: Vec<bool>,
    /// By address. A freed block stays until its place is taken. No two overlap.
    pub blocks: BTreeMap<u32, Block>,
    /// Whether the allocator is working on its own records.
    pub is_bookkeeping: bool,
}

impl Heap {
    pub fn new(start: u32) -> Heap {
        Heap { start, live: Vec::new(), blocks: BTreeMap::new(), is_bookkeeping: false }
    }

    pub fn holds(&self, address: u32) -> bool {
        (address.wrapping_sub(self.start) as usize) < self.live.len()
    }

    /// Of an access of a word at most, which cannot span the gap between two blocks.
    #[inline(always)]
    pub fn allows(&self, address: u32, size: u32) -> bool {
        let first = address.wrapping_sub(self.start) as usize;
        self.live.get(first).is_none_or(|&is_live| {
            is_live && self.live.get(first + size as usize - 1) == Some(&true)
                || self.is_bookkeeping
        })
    }

    /// Follows the end of the heap, which only grows.
    pub fn grow(&mut self, machine: &Machine) {
        let end = machine.stack_limit().unwrap_or(0).min(machine.memory().size());
        self.live.resize(self.live.len().max(end.saturating_sub(self.start) as usize), false);
    }

    pub fn allocate(&mut self, address: u32, block: Block) {
        let end = address.saturating_add(block.size.max(1));
        while let Some((&other, old)) = self.blocks.range(..end).next_back()
            && other.saturating_add(old.size.max(1)) > address
        {
            self.blocks.remove(&other);
        }
        self.mark(address..address.saturating_add(block.size), true);
        self.blocks.insert(address, block);
    }

    /// Ends the life of the block at `address`, or says why there is none.
    pub fn free(&mut self, machine: &Machine, address: u32, site: u32) -> Result<(), String> {
        match self.blocks.get_mut(&address) {
            Some(block @ Block { freed_at: None, .. }) => {
                block.freed_at = Some(site);
                let end = address.saturating_add(block.size);
                self.mark(address..end, false);
                Ok(())
            }
            Some(block) => Err(format!(
                "this frees {}; a block may be freed only once",
                history(machine, block)
            )),
            None => Err(format!(
                "this frees {address:#010x}, {}; only what malloc returned may be freed",
                self.whereabouts(machine, address)
            )),
        }
    }

    fn mark(&mut self, range: Range<u32>, is_live: bool) {
        let [first, end] = [range.start, range.end]
            .map(|address| (address.saturating_sub(self.start) as usize).min(self.live.len()));
        self.live[first..end].fill(is_live);
    }

    /// The fault of the instruction at `pc`, whose `action` touches a byte that is not live.
    #[cold]
    pub fn refuse(&self, machine: &mut Machine, address: u32, size: u32, action: &str) -> Stop {
        let is_freed = self.nearest(address).is_some_and(|(start, block)| {
            block.freed_at.is_some() && address.wrapping_sub(start) < block.size
        });
        let (kind, rule) = match is_freed {
            true => ("use-after-free", "a block may not be used once it is freed"),
            false => ("heap-overflow", "an access must lie wholly inside its block"),
        };
        let whereabouts = self.whereabouts(machine, address);
        let message = format!("a {size}-byte {action} at {address:#010x}, {whereabouts}; {rule}");
        machine.fault(kind, machine.pc(), message)
    }

    fn nearest(&self, address: u32) -> Option<(u32, &Block)> {
        let below = self.blocks.range(..=address).next_back();
        let above = self.blocks.range(address..).next();
        let distance = |&(&start, block): &(&u32, &Block)| {
            start
                .saturating_sub(address)
                .max(address.saturating_sub(start.saturating_add(block.size)))
        };
        below.into_iter().chain(above).min_by_key(distance).map(|(&start, block)| (start, block))
    }

    fn whereabouts(&self, machine: &Machine, address: u32) -> String {
        let Some((start, block)) = self.nearest(address).filter(|_| self.holds(address)) else {
            return "which is in no block of the heap".into();
        };
        let position = match address.checked_sub(start) {
            None => format!("{} before", bytes((start - address).into())),
            Some(offset) if offset < block.size => format!("at offset {offset} in"),
            Some(offset) if offset == block.size => "just past".into(),
            Some(offset) => format!("{} past", bytes((offset - block.size).into())),
        };
        format!("{position} {}", history(machine, block))
    }
}

fn history(machine: &Machine, block: &Block) -> String {
    let [size, allocated] =
        [bytes(block.size.into()), place(machine.image(), block.allocated_by[0])];
    let freed =
        block.freed_at.map(|site| format!(" and freed at {}", place(machine.image(), site)));
    format!("a block of {size} that was allocated at {allocated}{}", freed.unwrap_or_default())
}

pub fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
