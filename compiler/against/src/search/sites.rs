//! The program's instructions, each with what is known of it from its text and from all its runs.

use std::ops::{Index, IndexMut};

use cpu0_image::Image;
use cpu0_ir::Function;
use cpu0_isa::{Class, Instruction, Reg, RegSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pair::Pair;

/// Runs of one instruction are told apart by so many yes-or-no traits, such as the result's sign.
pub const TRAITS: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SiteId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Library,
    /// It has a source, but is not what is being checked: a `main.c` that drives their functions.
    Harness,
    Tested,
}

pub struct Site {
    pub pc: u32,
    pub instruction: Instruction,
    pub class: Class,
    pub reads: RegSet,
    pub writes: RegSet,
    /// Where its function starts.
    pub function: u32,
    pub owner: Owner,
    /// How often it has run, at all and with each combination of traits, as far as a byte counts.
    pub runs: u8,
    pub manners: [u8; 1 << TRAITS],
}

impl Site {
    /// Whether it accesses the frame, takes an address there, or makes or pops one.
    #[inline]
    pub fn uses_frame(&self) -> bool {
        self.instruction.rb == Reg::SP
    }
}

pub struct Sites<'a> {
    image: &'a Image,
    owners: FxHashMap<u32, Owner>,
    by_address: FxHashMap<u32, SiteId>,
    all: Vec<Site>,
    latest: SiteId,
}

impl<'a> Sites<'a> {
    pub fn new(pair: &'a Pair) -> Sites<'a> {
        let (tested, harness) = pair.functions().split_at(pair.reference.tested_functions);
        let harness = starts(pair, harness).map(|start| (start, Owner::Harness));
        let tested = starts(pair, tested).map(|start| (start, Owner::Tested));
        let owners = harness.chain(tested).collect();
        Sites {
            image: &pair.image,
            owners,
            by_address: FxHashMap::default(),
            all: Vec::new(),
            latest: SiteId(0),
        }
    }

    #[inline]
    pub fn at(&self, pc: u32) -> Option<SiteId> {
        self.by_address.get(&pc).copied()
    }

    /// The site of an instruction that is about to run.
    #[inline]
    pub fn visit(&mut self, pc: u32, instruction: Instruction) -> SiteId {
        // Sites are numbered as they first run, and mostly run in that order again.
        self.latest = match self.all.get(self.latest.0 as usize + 1) {
            Some(next) if next.pc == pc => SiteId(self.latest.0 + 1),
            _ => self.at(pc).unwrap_or_else(|| self.add(pc, instruction)),
        };
        self.latest
    }

    #[cold]
    fn add(&mut self, pc: u32, instruction: Instruction) -> SiteId {
        let (id, function) = (SiteId(self.all.len() as u32), self.image.function_at(pc));
        let owner = function.and_then(|start| self.owners.get(&start).copied());
        self.by_address.insert(pc, id);
        self.all.push(Site {
            pc,
            instruction,
            class: instruction.op.class(),
            reads: instruction.reads(),
            writes: instruction.writes(),
            function: function.unwrap_or(pc),
            owner: owner.unwrap_or(Owner::Library),
            manners: [0; _],
            runs: 0,
        });
        id
    }
}

/// Where functions start in the executable, and the copies that a compiler has named `NAME.SUFFIX`.
fn starts(pair: &Pair, functions: &[Function]) -> impl Iterator<Item = u32> {
    fn stem(name: &str) -> &str {
        name.split('.').next().unwrap_or_default()
    }
    let module = &pair.reference.module;
    let names = FxHashSet::from_iter(functions.iter().map(|it| stem(module.name_of(it))));
    let own = FxHashSet::from_iter(functions.iter().map(|it| it.symbol));
    let others = pair.addresses.iter().filter(|it| !own.contains(it.0));
    let taken = FxHashSet::from_iter(others.map(|it| *it.1));
    let namesakes = pair.image.symbols.iter().filter(move |it| names.contains(stem(&it.name)));
    let located = functions.iter().filter_map(|it| pair.addresses.get(&it.symbol).copied());
    namesakes.map(|it| it.address).filter(move |it| !taken.contains(it)).chain(located)
}

impl Index<SiteId> for Sites<'_> {
    type Output = Site;

    #[inline]
    fn index(&self, id: SiteId) -> &Site {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<SiteId> for Sites<'_> {
    #[inline]
    fn index_mut(&mut self, id: SiteId) -> &mut Site {
        &mut self.all[id.0 as usize]
    }
}
