//! Redundant load elimination: removes the loads whose value is already at hand.
//!
//! ```text
//! ; before                        | ; after loads
//! define i32 @f(ptr %p, i32 %a) { | define i32 @f(ptr %p, i32 %a) {
//! entry:                          | entry:
//!   %is_zero = cmp eq i32 %a, 0   |   %is_zero = cmp eq i32 %a, 0
//!   br %is_zero, skip, set        |   br %is_zero, skip, set
//! skip:                           | skip:
//!   jump join                     |   %10 = load i32 %p
//! set:                            |   jump join
//!   store i32 %a, %p              | set:
//!   jump join                     |   store i32 %a, %p
//! join:                           |   jump join
//!   %value = load i32 %p          | join:
//!   ret i32 %value                |   %11 = phi i32 [%10, skip], [%a, set]
//! }                               |   ret i32 %11
//!                                 | }
//! ```
//!
//! From each load, `search` goes backwards for an access to the same bytes, and gives up at whatever
//! may write them. Each search has a budget, which keeps the pass linear. There are three cases:
//!
//! 1. The load's own block has a source, whose value is then *forwarded* to the load.
//! 2. Every path into the block has one: the load is *fully redundant*, and phis join their values.
//! 3. Just one edge lacks it, as above: the load is *partly redundant*, and moves to that edge. In a
//!    loop that is the way in, and the value then goes round in a register.
//!
//! The same search finds the stores that only put back what was loaded from there.

mod search;

use std::collections::BTreeMap;

use cpu0_ir::analysis::{Aliases, Origin, Place, defining_blocks};
use cpu0_ir::{Block, Builder, Function, Op, Replacements, Type, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aggregates::extract;
use crate::context::Context;
use crate::support::{holds_back, put_on_edge, shift_of_part};
use search::{Memory, Paths, Scan, Search, Source};

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let (cfg, loops) = (context.analyses.cfg(function), context.analyses.loops(function));
    let Context { symbols, little_endian, .. } = *context;
    let is_access = |function: &Function, value: Value| {
        matches!(function[value], Op::Load { .. }) || function.writes_memory(symbols, value)
    };
    let accesses_of = |block: Block| {
        function[block].iter().copied().filter(|&value| is_access(function, value)).collect()
    };
    let memory = Memory {
        cfg: &cfg,
        aliases: Aliases::new(function, symbols, &cfg),
        accesses: function.blocks.keys().map(accesses_of).collect(),
        homes: defining_blocks(function),
        replacements: Replacements::default(),
    };
    let (after, on_edges, idle_stores, neighbourhoods) = Default::default();
    let mut pass =
        Forwarder { function, memory, little_endian, after, on_edges, idle_stores, neighbourhoods };
    for &block in cfg.reverse_postorder() {
        let function = &mut *pass.function;
        for position in 0..function[block].len() {
            let value = function[block][position];
            pass.memory.replacements.update(&mut function[value]);
        }
        let opening = function[block].iter().take_while(|&&it| !holds_back(function, symbols, it));
        let movable = opening.filter(|&&value| is_access(function, value)).count();
        let is_in_loop = loops.loop_of(block).is_some();
        for position in 0..pass.memory.accesses[block].len() {
            pass.visit(Site { block, position, is_in_loop, can_move: position < movable }, context);
        }
    }
    pass.finish()
}

/// The value that some bytes have at the end of each block.
type AtEnds = FxHashMap<Block, Value>;

/// Where an access stands.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    /// Among the accesses of the block.
    position: usize,
    is_in_loop: bool,
    /// Whether it is sure to run once the block is entered, and so may as well run on an edge into it.
    can_move: bool,
}

struct Forwarder<'a> {
    function: &'a mut Function,
    memory: Memory<'a>,
    little_endian: bool,
    /// New instructions, by the instruction that they will follow and the edge that they will be on.
    /// They go in at the end, since the searches need the blocks as they were.
    after: FxHashMap<Value, Vec<Value>>,
    on_edges: BTreeMap<(Block, Block), Vec<Value>>,
    idle_stores: FxHashSet<Value>,
    /// The doublewords that have been accessed, by base and number; `None` for a fill.
    neighbourhoods: FxHashSet<(Value, Option<i32>)>,
}

impl Forwarder<'_> {
    fn visit(&mut self, site: Site, context: &mut Context) {
        let instruction = self.memory.accesses[site.block][site.position];
        match self.function[instruction] {
            Op::Load { access, .. } if !access.volatile && context.meter.has_fuel() => {
                if let Some(value) = self.value_at_hand(instruction, site) {
                    context.spend("loads");
                    self.memory.replacements.replace(instruction, value);
                }
            }
            Op::Store { .. } => {
                let is_idle = self.puts_back(instruction, site) && context.spend("stores");
                self.idle_stores.extend(is_idle.then_some(instruction));
            }
            Op::Fill { destination, .. } => {
                self.neighbourhoods.insert((self.function.split_offset(destination).0, None));
            }
            _ => {}
        }
    }

    /// A shortcut: notes an access, and says whether an earlier one came near it. If none did, a
    /// search is in vain, unless it can go round a loop or find another name for the address.
    fn has_earlier_neighbour(&mut self, place: Place) -> bool {
        !self.neighbourhoods.insert((place.base, Some(place.offset >> 3)))
            || self.neighbourhoods.contains(&(place.base, None))
    }

    /// The value that a load would give, if it can be had without it.
    fn value_at_hand(&mut self, load: Value, site: Site) -> Option<Value> {
        let place = self.memory.aliases.place_read(self.function, load)?;
        let has_neighbour = self.has_earlier_neighbour(place);
        if !(has_neighbour || site.is_in_loop || self.function[place.base].is_phi()) {
            return None;
        }
        let mut search = Search::new(self.function, &self.memory);
        match search.scan(site.block, site.position, &place) {
            Scan::Found(source) => Some(self.take_from(source, self.function.ty(load))),
            Scan::Through => {
                let paths = search.paths_into(site.block, place)?;
                self.join(&paths, load, site)
            }
            Scan::Lost => None,
        }
    }

    /// Whether a store writes a value that was loaded from the same bytes, which still hold it.
    fn puts_back(&mut self, store: Value, site: Site) -> bool {
        let Op::Store { value, access, .. } = self.function[store] else { return false };
        let place = self.memory.aliases.place_written(self.function, store);
        let place = place.expect("a store writes a place");
        // A store of no class may be what lets allocated memory be read as another type.
        let has_one_type = matches!(place.origin, Origin::Local(object) | Origin::Global(object)
            if !matches!(self.function[object], Op::Allocate { .. }));
        // The store is needed after any write to its bytes, of whatever class.
        let bytes = Place { class: 0, ..place };
        !access.volatile
            && self.has_earlier_neighbour(place)
            && (access.class != 0 || has_one_type)
            && matches!(self.function[value], Op::Load { access: read, .. } if read.class == access.class)
            && Search::new(self.function, &self.memory).scan(site.block, site.position, &bytes)
                == Scan::Found(Source { instruction: value, offset: 0 })
    }

    /// Joins the values that the paths bring to the load's block.
    fn join(&mut self, paths: &Paths, load: Value, site: Site) -> Option<Value> {
        let (cfg, block, ty) = (self.memory.cfg, site.block, self.function.ty(load));
        let moved = match paths.lacking {
            // On an edge that closes a loop, the load would run as often as before.
            Some((from, _)) if !site.can_move || cfg.position(from) >= cfg.position(block) => {
                return None;
            }
            Some((from, place)) => Some((from, self.load_on_edge(load, place, (from, block))?)),
            None if let Some(source) = only_source(paths, load) => {
                return Some(self.take_from(source, ty));
            }
            None => None,
        };
        let mut at_ends = AtEnds::default();
        let entry = |&from: &Block| match moved {
            Some(entry) if entry.0 == from => entry,
            _ => (from, self.value_at_end(from, ty, paths, &mut at_ends)),
        };
        let incoming = cfg.predecessors(block).iter().map(entry).collect();
        Some(self.add_phi(block, ty, incoming))
    }

    fn load_on_edge(&mut self, load: Value, place: Place, edge: (Block, Block)) -> Option<Value> {
        let Op::Load { access, .. } = self.function[load] else { return None };
        let ty = self.function.ty(load);
        let (copy, code) = self.build_beside(load, |builder| {
            let address = builder.offset(place.base, place.offset as u32);
            builder.load(ty, address, access)
        });
        self.on_edges.entry(edge).or_default().extend(code);
        Some(copy)
    }

    /// SSA construction for one value: a block has its source's value, or that of its only
    /// predecessor, or needs a phi. `known` has the answers so far.
    fn value_at_end(&mut self, block: Block, ty: Type, paths: &Paths, known: &mut AtEnds) -> Value {
        let scanned =
            paths.blocks.iter().find(|it| it.block == block).expect("the search came here");
        let value = match (known.get(&block), scanned.scan, self.memory.cfg.predecessors(block)) {
            (Some(&value), ..) => value,
            (_, Scan::Found(source), _) => self.take_from(source, ty),
            (_, _, &[only]) => self.value_at_end(only, ty, paths, known),
            (_, _, predecessors) => {
                // The phi is recorded before its operands are sought, since a loop leads back to it.
                let phi = self.add_phi(block, ty, Vec::new());
                known.insert(block, phi);
                let entry = |&from: &Block| (from, self.value_at_end(from, ty, paths, known));
                self.function[phi] = Op::Phi(predecessors.iter().map(entry).collect());
                phi
            }
        };
        known.insert(block, value);
        value
    }

    fn add_phi(&mut self, block: Block, ty: Type, incoming: Vec<(Block, Value)>) -> Value {
        let phi = self.function.add_phi(block, ty, incoming);
        self.memory.homes.grow(self.function.values.len(), None);
        self.memory.homes[phi] = Some(block);
        phi
    }

    /// The `ty` that a source has, cut out of its value if that is wider.
    fn take_from(&mut self, Source { instruction, offset }: Source, ty: Type) -> Value {
        let whole = match self.function[instruction] {
            Op::Store { value, .. } => value,
            Op::Fill { byte, .. } => {
                let byte = self.function.as_constant(byte).unwrap_or_default() as u8;
                return self.function.constant(ty, u64::from_le_bytes([byte; 8]));
            }
            _ => instruction,
        };
        let shift = shift_of_part(self.function.ty(whole), offset, ty, self.little_endian);
        let (value, code) =
            self.build_beside(instruction, |builder| extract(builder, whole, shift, ty));
        if !code.is_empty() {
            self.after.entry(instruction).or_default().extend(code);
        }
        value
    }

    /// Builds instructions that stand in no block yet, and count as being in that of `neighbour`.
    fn build_beside(
        &mut self,
        neighbour: Value,
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> (Value, Vec<Value>) {
        let (value, code) =
            self.function.build_detached(self.function.location_of(neighbour), build);
        let homes = &mut self.memory.homes;
        homes.grow(self.function.values.len(), None);
        code.iter().for_each(|&instruction| homes[instruction] = homes[neighbour]);
        (value, code)
    }

    fn finish(self) -> bool {
        let Forwarder { function, memory, after, idle_stores, .. } = self;
        if memory.replacements.is_empty() && idle_stores.is_empty() {
            return false;
        }
        function.rebuild_blocks(|builder, value| {
            if !idle_stores.contains(&value) {
                builder.place(value);
            }
            after.get(&value).into_iter().flatten().for_each(|&new| builder.place(new));
        });
        for ((from, to), code) in self.on_edges {
            put_on_edge(function, from, to, &code);
        }
        memory.replacements.apply(function);
        true
    }
}

/// The source, if all paths bring the same one or go round to the load itself. It needs no phi.
fn only_source(paths: &Paths, load: Value) -> Option<Source> {
    let sources = paths.blocks.iter().filter_map(|scanned| match scanned.scan {
        Scan::Found(source) if source.instruction != load => Some(source),
        _ => None,
    });
    sources.exactly_one().ok()
}
