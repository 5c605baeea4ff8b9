//! The backward search for an earlier access that has the value of some bytes. It changes nothing.

use cpu0_ir::analysis::{Aliases, Cfg, Homes, Overlap, Place};
use cpu0_ir::{Block, Function, Op, Replacements, Table, Value};

/// The accesses and edges that one search may look at. This bounds its recursion too.
const BUDGET: u32 = 120;

/// What all searches in a function need to know.
pub(super) struct Memory<'a> {
    pub(super) cfg: &'a Cfg,
    pub(super) aliases: Aliases<'a>,
    /// The loads of each block, and what may write.
    pub(super) accesses: Table<Block, Vec<Value>>,
    /// The block of each instruction.
    pub(super) homes: Homes,
    /// The values that stand for the loads that were removed so far.
    pub(super) replacements: Replacements,
}

/// A load, a store or a fill that has the bytes, this many bytes into what it reads or writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Source {
    pub(super) instruction: Value,
    pub(super) offset: u32,
}

/// What a backward scan of a block comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scan {
    Found(Source),
    /// Something may have changed the bytes, or the budget is spent.
    Lost,
    /// Nothing in the block touches them.
    Through,
}

/// A block that the search has scanned from its end.
pub(super) struct Scanned {
    pub(super) block: Block,
    place: Place,
    pub(super) scan: Scan,
}

/// The paths into a block, all of which bring the value but perhaps for one edge.
pub(super) struct Paths {
    /// The blocks on those paths, each as far back as a source.
    pub(super) blocks: Vec<Scanned>,
    /// The predecessor that lacks the value, and what it calls the place.
    pub(super) lacking: Option<(Block, Place)>,
}

pub(super) struct Search<'a> {
    function: &'a Function,
    memory: &'a Memory<'a>,
    budget: u32,
    scanned: Vec<Scanned>,
}

impl<'a> Search<'a> {
    pub(super) fn new(function: &'a Function, memory: &'a Memory) -> Self {
        Search { function, memory, budget: BUDGET, scanned: Vec::new() }
    }

    fn spend(&mut self) -> Option<()> {
        self.budget.checked_sub(1).map(|left| self.budget = left)
    }

    /// Looks at the first `count` accesses of a block, last first.
    pub(super) fn scan(&mut self, block: Block, count: usize, place: &Place) -> Scan {
        for &instruction in self.memory.accesses[block][..count].iter().rev() {
            match self.spend().map_or(Scan::Lost, |()| self.look_at(instruction, place)) {
                Scan::Through => {}
                outcome => return outcome,
            }
        }
        Scan::Through
    }

    fn look_at(&self, instruction: Value, place: &Place) -> Scan {
        let (function, Memory { aliases, .. }) = (self.function, self.memory);
        let has_known_bytes = match function[instruction] {
            Op::Load { access, .. } => {
                let read = aliases.place_read(function, instruction).filter(|_| !access.volatile);
                let has_it = read.is_some_and(|it| aliases.overlap(&it, place) == Overlap::Exact);
                let source = Source { instruction, offset: 0 };
                return if has_it { Scan::Found(source) } else { Scan::Through };
            }
            _ if !aliases.may_feed(function, instruction, place) => return Scan::Through,
            Op::Store { access, .. } => !access.volatile,
            Op::Fill { byte, access, .. } => {
                !access.volatile && function.as_constant(byte).is_some()
            }
            _ => false,
        };
        // It may write the bytes. That is a gain if it surely writes them all, and else the end.
        match aliases.place_written(function, instruction) {
            Some(written) if has_known_bytes && written.covers(place) => {
                let offset = place.offset.wrapping_sub(written.offset) as u32;
                Scan::Found(Source { instruction, offset })
            }
            _ => Scan::Lost,
        }
    }

    /// Goes on into the predecessors of `block`. `None` if all, or more than one, lack the value.
    pub(super) fn paths_into(mut self, block: Block, place: Place) -> Option<Paths> {
        let mut lacking = None;
        for &from in self.memory.cfg.predecessors(block) {
            let known = self.scanned.len();
            if !self.is_available(from, block, place) {
                self.scanned.truncate(known);
                if lacking.replace((from, self.translate(from, block, place)?)).is_some() {
                    return None;
                }
            }
        }
        (!self.scanned.is_empty()).then_some(Paths { blocks: self.scanned, lacking })
    }

    /// Whether every path to the edge from `from` to `to` has the value. Round a loop, a block that
    /// is still being searched counts as having it, so a failure voids all that was found on the way.
    fn is_available(&mut self, from: Block, to: Block, place: Place) -> bool {
        let Some(place) = self.translate(from, to, place).filter(|_| self.spend().is_some()) else {
            return false;
        };
        if let Some(known) = self.scanned.iter().find(|known| known.block == from) {
            return known.place == place && known.scan != Scan::Lost;
        }
        let scan = self.scan(from, self.memory.accesses[from].len(), &place);
        self.scanned.push(Scanned { block: from, place, scan });
        let predecessors = self.memory.cfg.predecessors(from);
        match scan {
            Scan::Found(_) => true,
            Scan::Through if !predecessors.is_empty() => {
                predecessors.iter().all(|&earlier| self.is_available(earlier, from, place))
            }
            _ => false,
        }
    }

    /// *Phi translation*: what the predecessor `from` calls a place of `to`. If its address is a phi
    /// of `to`, that is the phi's operand. If `to` computes it in another way, it has no name there.
    fn translate(&self, from: Block, to: Block, place: Place) -> Option<Place> {
        let (function, Memory { aliases, homes, replacements, .. }) = (self.function, self.memory);
        if homes.get(place.base) != Some(&Some(to)) {
            return Some(place);
        }
        let address = replacements.resolve(function.incoming(place.base, from)?);
        Some(aliases.rebase(function, place, address))
    }
}
