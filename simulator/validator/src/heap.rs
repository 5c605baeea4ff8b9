//! The blocks of the heap, as the allocator's events tell of them.
//!
//! A table of pages answers the one question that every load and store asks: is this byte live?
//! Only a page in which a block starts or ends needs a flag for each byte, so a large block costs
//! little more than a small one. The map of blocks serves only the events and the messages.

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_machine::{Machine, Stop};

use crate::place;

const PAGE: usize = 4096;

/// Which bytes of a page lie in a live block.
#[derive(Clone, Debug)]
enum Page {
    Uniform(bool),
    Mixed(Box<[bool; PAGE]>),
}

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
    size: u32,
    /// From `start` to the end of the heap.
    pages: Vec<Page>,
    /// By address. A freed block stays until its place is taken. No two overlap.
    pub blocks: BTreeMap<u32, Block>,
    /// Whether the allocator is working on its own records.
    pub is_bookkeeping: bool,
}

impl Heap {
    pub fn new(start: u32) -> Heap {
        Heap { start, size: 0, pages: Vec::new(), blocks: BTreeMap::new(), is_bookkeeping: false }
    }

    pub fn holds(&self, address: u32) -> bool {
        address.wrapping_sub(self.start) < self.size
    }

    /// Of an access of a word at most, which cannot span the gap between two blocks.
    #[inline(always)]
    pub fn allows(&self, address: u32, size: u32) -> bool {
        !self.holds(address)
            || self.is_live(address) && self.is_live(address + size - 1)
            || self.is_bookkeeping
    }

    #[inline(always)]
    fn is_live(&self, address: u32) -> bool {
        let offset = (address - self.start) as usize;
        match self.pages.get(offset / PAGE) {
            Some(Page::Mixed(flags)) => flags[offset % PAGE],
            page => matches!(page, Some(Page::Uniform(true))),
        }
    }

    /// Follows the end of the heap, which only grows.
    pub fn grow(&mut self, machine: &Machine) {
        let end = machine.stack_limit().unwrap_or(0).min(machine.memory().size());
        self.size = self.size.max(end.saturating_sub(self.start));
        self.pages.resize((self.size as usize).div_ceil(PAGE), Page::Uniform(false));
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

    /// Ends the life of the block at `address` and gives its size, or says why there is none.
    pub fn free(&mut self, machine: &Machine, address: u32, site: u32) -> Result<u32, String> {
        match self.blocks.get_mut(&address) {
            Some(block @ Block { freed_at: None, .. }) => {
                block.freed_at = Some(site);
                let size = block.size;
                self.mark(address..address.saturating_add(size), false);
                Ok(size)
            }
            Some(block) => {
                let block = history(machine, block);
                Err(format!("this frees {block}; a block may be freed only once"))
            }
            None => Err(format!(
                "this frees {address:#010x}, {}; only what malloc returned may be freed",
                self.whereabouts(machine, address)
            )),
        }
    }

    fn mark(&mut self, range: Range<u32>, is_live: bool) {
        let [first, end] = [range.start, range.end]
            .map(|address| address.saturating_sub(self.start).min(self.size) as usize);
        for number in first / PAGE..end.div_ceil(PAGE) {
            let page = &mut self.pages[number];
            let part = first.saturating_sub(number * PAGE)..(end - number * PAGE).min(PAGE);
            match page {
                _ if part.len() == PAGE => *page = Page::Uniform(is_live),
                Page::Mixed(flags) => flags[part].fill(is_live),
                Page::Uniform(rest) => {
                    let mut flags = Box::new([*rest; PAGE]);
                    flags[part].fill(is_live);
                    *page = Page::Mixed(flags);
                }
            }
        }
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
            let end = start.saturating_add(block.size);
            start.saturating_sub(address).max(address.saturating_sub(end))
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
    let at = |site| place(machine.image(), site);
    let (size, allocated) = (bytes(block.size.into()), at(block.allocated_by[0]));
    let freed = block.freed_at.map(|site| format!(" and freed at {}", at(site)));
    format!("a block of {size} that was allocated at {allocated}{}", freed.unwrap_or_default())
}

pub fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
