//! Removes the loads whose value is already at hand, and the stores that change nothing.
//!
//! From each load it searches backwards for an access to the same bytes, and gives up at whatever
//! may write them. If every path has one, phis join their values. If one edge into the load's own
//! block lacks it, the load moves to that edge; in a loop that is the way in, and the value then
//! goes round in a register. Each search has a budget, which keeps the pass linear.

use std::collections::BTreeMap;
use std::rc::Rc;

use cpu0_ir::analysis::{Aliases, Cfg, LoopForest, Origin, Overlap, Place, defining_blocks};
use cpu0_ir::{Block, Builder, Function, Op, Replacements, Set, Symbols, Table, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::aggregates::extract;
use crate::context::Context;
use crate::support::{holds_back, put_on_edge};

/// The accesses and edges that one search may look at.
const BUDGET: u32 = 120;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> bool {
    let cfg = context.analyses.cfg(function);
    let touches_memory = |&value: &Value| {
        matches!(function[value], Op::Load { .. }) || function.writes_memory(context.symbols, value)
    };
    let mut pass = Forwarder {
        accesses: function
            .blocks
            .values()
            .map(|block| block.instructions.iter().copied().filter(touches_memory).collect())
            .collect(),
        aliases: Aliases::new(function, context.symbols, &cfg),
        homes: defining_blocks(function),
        cfg: cfg.clone(),
        loops: context.analyses.loops(function),
        visited: FxHashSet::default(),
        function,
        context,
        unhindered: Set::default(),
        ends: Vec::new(),
        budget: 0,
        replacements: Replacements::default(),
        after: FxHashMap::default(),
        on_edges: BTreeMap::new(),
        idle_stores: Vec::new(),
    };
    for &block in cfg.reverse_postorder() {
        for position in 0..pass.function[block].len() {
            let value = pass.function[block][position];
            pass.replacements.update(&mut pass.function[value]);
        }
        pass.unhindered = pass.function[block]
            .iter()
            .copied()
            .take_while(|&value| !holds_back(pass.function, pass.context.symbols, value))
            .filter(|&value| matches!(pass.function[value], Op::Load { .. }))
            .collect();
        (0..pass.accesses[block].len()).for_each(|position| pass.visit(block, position));
    }
    pass.finish()
}

/// What a backward scan of a block comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scan {
    /// This instruction has the value, this many bits up in what it loads or stores.
    Source(Value, u32),
    Lost,
    /// Nothing in the block touches the place.
    Through,
}

/// The end of a block that the present search has reached.
struct End {
    block: Block,
    place: Place,
    scan: Scan,
    value: Option<Value>,
}

struct Forwarder<'a, 'b> {
    function: &'a mut Function,
    context: &'a mut Context<'b>,
    cfg: Rc<Cfg>,
    aliases: Aliases,
    homes: Table<Value, Option<Block>>,
    /// The loads of each block, and what may write.
    accesses: Table<Block, Vec<Value>>,
    /// The doublewords that have been accessed, by base and number; `None` for a fill.
    visited: FxHashSet<(Value, Option<i32>)>,
    loops: Rc<LoopForest>,
    /// The loads of the present block that nothing before them holds back.
    unhindered: Set<Value>,
    ends: Vec<End>,
    budget: u32,
    replacements: Replacements,
    /// New instructions, by the instruction that they will follow and the edge that they will be on.
    after: FxHashMap<Value, Vec<Value>>,
    on_edges: BTreeMap<(Block, Block), Vec<Value>>,
    idle_stores: Vec<Value>,
}

impl Forwarder<'_, '_> {
    fn visit(&mut self, block: Block, position: usize) {
        let instruction = self.accesses[block][position];
        self.budget = BUDGET;
        match self.function[instruction] {
            Op::Load { access, .. } if !access.volatile && self.context.meter.has_fuel() => {
                let Some(place) = self.aliases.place_read(self.function, instruction) else {
                    return;
                };
                let ty = self.function.ty(instruction);
                if !self.note_neighbourhood(place)
                    && !self.function[place.base].is_phi()
                    && self.loops.loop_of(block).is_none()
                {
                    return;
                }
                let value = match self.scan(block, position, &place, ty, Aliases::may_feed) {
                    Scan::Source(source, shift) => Some(self.take_from(source, shift, ty)),
                    Scan::Through => self.value_from_predecessors(block, instruction, place),
                    Scan::Lost => None,
                };
                if let Some(value) = value {
                    self.context.spend("loads");
                    self.replacements.replace(instruction, value);
                }
            }
            Op::Store { value, access, .. } if !access.volatile => {
                let Some(place) = self.aliases.place_written(self.function, instruction) else {
                    return;
                };
                // The store is needed after any write to its bytes, of whatever class. One of no
                // class may also be what lets allocated memory be read as another type.
                let has_one_type = matches!(place.origin, Origin::Local(object) | Origin::Global(object)
                    if !matches!(self.function[object], Op::Allocate { .. }));
                if self.note_neighbourhood(place)
                    && (access.class != 0 || has_one_type)
                    && matches!(self.function[value], Op::Load { access: read, .. } if read.class == access.class)
                    && self.scan(
                        block,
                        position,
                        &place,
                        self.function.ty(value),
                        Aliases::may_write,
                    ) == Scan::Source(value, 0)
                    && self.context.spend("stores")
                {
                    self.idle_stores.push(instruction);
                }
            }
            Op::Fill { destination, .. } => {
                self.visited.insert((self.function.split_offset(destination).0, None));
            }
            _ => {}
        }
    }

    /// Says whether an earlier access came near this place. Outside loops, a search is in vain if none did.
    fn note_neighbourhood(&mut self, place: Place) -> bool {
        !self.visited.insert((place.base, Some(place.offset >> 3)))
            || self.visited.contains(&(place.base, None))
    }

    /// Looks at the first `count` accesses of a block, last first, and passes the writes that do not `matter`.
    fn scan(
        &mut self,
        block: Block,
        count: usize,
        place: &Place,
        ty: Type,
        matter: impl Fn(&Aliases, &Function, &Symbols, Value, &Place) -> bool,
    ) -> Scan {
        let function = &*self.function;
        for &instruction in self.accesses[block][..count].iter().rev() {
            let Some(left) = self.budget.checked_sub(1) else { return Scan::Lost };
            self.budget = left;
            let (stored, access) = match function[instruction] {
                Op::Load { access, .. } => {
                    let same = |read: Place| self.aliases.overlap(&read, place) == Overlap::Exact;
                    if !access.volatile
                        && self.aliases.place_read(function, instruction).is_some_and(same)
                    {
                        return Scan::Source(instruction, 0);
                    }
                    continue;
                }
                _ if !matter(&self.aliases, function, self.context.symbols, instruction, place) => {
                    continue;
                }
                Op::Store { value, access, .. } => (Some(value), access),
                Op::Fill { byte, access, .. } if function.as_constant(byte).is_some() => {
                    (None, access)
                }
                _ => return Scan::Lost,
            };
            let written = self
                .aliases
                .place_written(function, instruction)
                .filter(|written| written.covers(place) && !access.volatile);
            let Some(written) = written else { return Scan::Lost };
            let Some(stored) = stored else { return Scan::Source(instruction, 0) };
            let before = place.offset.wrapping_sub(written.offset) as u32;
            let below = if self.context.little_endian {
                before
            } else {
                function.ty(stored).bytes() - ty.bytes() - before
            };
            return Scan::Source(instruction, 8 * below);
        }
        Scan::Through
    }

    /// The same place, as the predecessor `from` would name it. It has no name there if `block`
    /// computes the address.
    fn translate(&self, place: Place, block: Block, from: Block) -> Option<Place> {
        if self.homes.get(place.base) != Some(&Some(block)) {
            return Some(place);
        }
        let address = self.replacements.resolve(self.function.incoming(place.base, from)?);
        let translated = self.aliases.place(self.function, address, place.size, place.class);
        Some(Place { offset: translated.offset.wrapping_add(place.offset), ..translated })
    }

    /// Whether every path to the edge from `from` to `block` has the value. A block that is still
    /// being searched counts as having it, so a failure voids all that was found on the way.
    fn is_available(&mut self, place: Place, block: Block, from: Block, ty: Type) -> bool {
        let (Some(place), Some(left)) =
            (self.translate(place, block, from), self.budget.checked_sub(1))
        else {
            return false;
        };
        self.budget = left;
        if let Some(end) = self.ends.iter().find(|end| end.block == from) {
            return end.place == place && end.scan != Scan::Lost;
        }
        let scan = self.scan(from, self.accesses[from].len(), &place, ty, Aliases::may_feed);
        self.ends.push(End { block: from, place, scan, value: None });
        let cfg = self.cfg.clone();
        match scan {
            Scan::Through => {
                from != self.function.entry()
                    && cfg
                        .predecessors(from)
                        .iter()
                        .all(|&earlier| self.is_available(place, from, earlier, ty))
            }
            _ => scan != Scan::Lost,
        }
    }

    fn value_from_predecessors(
        &mut self,
        block: Block,
        load: Value,
        place: Place,
    ) -> Option<Value> {
        let (cfg, ty) = (self.cfg.clone(), self.function.ty(load));
        let mut lacking = None;
        self.ends.clear();
        for &from in cfg.predecessors(block) {
            let known = self.ends.len();
            if !self.is_available(place, block, from, ty) {
                self.ends.truncate(known);
                if lacking.replace(from).is_some() {
                    return None;
                }
            }
        }
        if self.ends.is_empty() {
            return None;
        }
        let moved = match lacking {
            Some(from) => Some((from, self.load_on_edge(load, place, from, block)?)),
            None if let Some(value) = self.only_source(load) => return Some(value),
            None => None,
        };
        let predecessors = cfg.predecessors(block).iter();
        let incoming = predecessors
            .map(|&from| {
                moved
                    .filter(|entry| entry.0 == from)
                    .unwrap_or_else(|| (from, self.value_at_end(from, ty)))
            })
            .collect();
        Some(self.add_phi(block, ty, incoming))
    }

    /// The value, if all paths bring the same one or go round to the load itself.
    fn only_source(&mut self, load: Value) -> Option<Value> {
        let sources = self.ends.iter().filter_map(|end| {
            if let Scan::Source(source, shift) = end.scan { Some((source, shift)) } else { None }
        });
        let mut others = sources.filter(|source| source.0 != load);
        let (source, shift) = others.next().filter(|_| others.next().is_none())?;
        Some(self.take_from(source, shift, self.function.ty(load)))
    }

    /// Makes a copy of the load for an edge, if the load is sure to follow that edge.
    fn load_on_edge(
        &mut self,
        load: Value,
        place: Place,
        from: Block,
        block: Block,
    ) -> Option<Value> {
        let Op::Load { access, .. } = self.function[load] else { return None };
        if !self.unhindered.contains(load) || self.cfg.position(from) >= self.cfg.position(block) {
            return None;
        }
        let (place, ty) = (self.translate(place, block, from)?, self.function.ty(load));
        let (copy, code) = self.detached(load, |builder| {
            let address = builder.offset(place.base, place.offset as u32);
            builder.load(ty, address, access)
        });
        self.on_edges.entry((from, block)).or_default().extend(code);
        Some(copy)
    }

    fn value_at_end(&mut self, block: Block, ty: Type) -> Value {
        let position =
            self.ends.iter().position(|end| end.block == block).expect("the search came by here");
        let cfg = self.cfg.clone();
        let value =
            match (self.ends[position].value, self.ends[position].scan, cfg.predecessors(block)) {
                (Some(value), ..) => value,
                (_, Scan::Source(source, shift), _) => self.take_from(source, shift, ty),
                (_, _, &[only]) => self.value_at_end(only, ty),
                (_, _, predecessors) => {
                    let phi = self.add_phi(block, ty, Vec::new());
                    self.ends[position].value = Some(phi);
                    self.function[phi] = Op::Phi(
                        predecessors
                            .iter()
                            .map(|&from| (from, self.value_at_end(from, ty)))
                            .collect(),
                    );
                    phi
                }
            };
        self.ends[position].value = Some(value);
        value
    }

    fn add_phi(&mut self, block: Block, ty: Type, incoming: Vec<(Block, Value)>) -> Value {
        let phi = self.function.add_phi(block, ty, incoming);
        self.homes.grow(self.function.values.len(), None);
        self.homes[phi] = Some(block);
        phi
    }

    /// The value that a load, a store or a fill has.
    fn take_from(&mut self, source: Value, shift: u32, ty: Type) -> Value {
        let whole = match self.function[source] {
            Op::Store { value, .. } => value,
            Op::Fill { byte, .. } => {
                let byte = self.function.as_constant(byte).unwrap_or_default() as u8;
                return self.function.constant(ty, u64::from_le_bytes([byte; 8]));
            }
            _ => source,
        };
        let (value, code) = self.detached(source, |builder| extract(builder, whole, shift, ty));
        if !code.is_empty() {
            self.after.entry(source).or_default().extend(code);
        }
        value
    }

    /// Builds instructions that stand in no block yet, and belong with `origin`.
    fn detached(
        &mut self,
        origin: Value,
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> (Value, Vec<Value>) {
        let (value, code) = self.function.build_detached(self.function.location_of(origin), build);
        self.homes.grow(self.function.values.len(), None);
        for &instruction in &code {
            self.homes[instruction] = self.homes[origin];
        }
        (value, code)
    }

    fn finish(self) -> bool {
        let Forwarder { function, replacements, after, mut idle_stores, .. } = self;
        let changed = !replacements.is_empty() || !idle_stores.is_empty();
        if !after.is_empty() {
            for block in function.blocks.values_mut() {
                let with_followers = |value: &Value| {
                    [*value].into_iter().chain(after.get(value).into_iter().flatten().copied())
                };
                block.instructions = block.instructions.iter().flat_map(with_followers).collect();
            }
        }
        for ((from, to), code) in self.on_edges {
            put_on_edge(function, from, to, &code);
        }
        if !idle_stores.is_empty() {
            idle_stores.sort_unstable();
            function.retain_instructions(|value| idle_stores.binary_search(&value).is_err());
        }
        replacements.apply(function);
        changed
    }
}
