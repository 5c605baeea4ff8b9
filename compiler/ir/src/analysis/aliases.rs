//! Alias analysis: whether two accesses may reach the same memory.
//!
//! Constant offsets from one base pointer settle the matter. Otherwise, pointers derived from
//! different objects differ, and a pointer of unknown origin cannot reach an object whose address
//! never *escapes*.
//!
//! The front end's type classes say less: only that a load does not see an earlier store of another
//! class. The two may well share bytes, since a store can give memory a new type. So classes count
//! only in [`Aliases::may_feed`] and [`Aliases::may_observe`], which ask about that very order.
//!
//! Equal bases mean equal addresses only for one execution of the base's instruction. To compare
//! accesses from different rounds of a loop that defines a base, use [`Place::anywhere`].

use itertools::Itertools;

use rustc_hash::FxHashSet;

use super::Cfg;
use crate::{Access, Effects, Function, Op, Parameter, Symbols, Table, Value};

/// A chain of phis may need a sweep for each link. After this many, all phis lose their origins.
const MOST_SWEEPS: u32 = 16;

/// Where the pointers of a function come from, and which objects escape. It stays true while
/// instructions are moved, deleted or added, as long as no further address escapes.
#[derive(Clone, Debug)]
pub struct Aliases<'a> {
    symbols: &'a Symbols,
    origins: Table<Value, Origin>,
    escaped: FxHashSet<Value>,
    /// The globals that no pointer from outside this function can reach.
    confined: FxHashSet<Value>,
}

/// What a pointer was derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// This slot address, by-value parameter or `Allocate`: memory of the function's own.
    Local(Value),
    /// This global's address.
    Global(Value),
    /// Something that others can reach too.
    Escaped,
    /// Anything at all.
    Unknown,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The address, less its constant part.
    pub base: Value,
    /// The constant part.
    pub offset: i32,
    /// The number of bytes. Without it, the place may be any part of the object.
    pub size: Option<u32>,
    /// As in [`Access::class`].
    pub class: u8,
    /// The object that holds it.
    pub origin: Origin,
}

/// How two places lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They share no byte.
    None,
    /// They may share some.
    Possible,
    /// They are the same bytes.
    Exact,
}

impl Place {
    /// Whether it is sure to hold every byte of `other`.
    pub fn covers(&self, other: &Place) -> bool {
        let (Some(size), Some(other_size)) = (self.size, other.size) else { return false };
        let start = other.offset.wrapping_sub(self.offset) as u32;
        self.base == other.base && start <= size && other_size <= size - start
    }

    /// The same object and class, at any offset.
    pub fn anywhere(self) -> Place {
        Place { size: None, ..self }
    }

    /// Whether classes forbid a load from one of the two to see a store to the other. With one base
    /// pointer the program has shown that it means to, as through a union.
    fn differs_in_class(&self, other: &Place) -> bool {
        self.base != other.base && self.class != other.class && self.class != 0 && other.class != 0
    }
}

impl<'a> Aliases<'a> {
    /// Analyses a function.
    pub fn new(function: &Function, symbols: &'a Symbols, cfg: &Cfg) -> Self {
        let origins = find_origins(function, symbols, cfg);
        let is_confined = |&value: &Value| matches!(function[value], Op::Global(symbol) if symbols[symbol].confined);
        let confined = function.values.keys().filter(is_confined).collect();
        let mut aliases = Aliases { symbols, origins, escaped: FxHashSet::default(), confined };
        for &block in cfg.reverse_postorder() {
            function[block].iter().for_each(|&value| aliases.note_escapes(function, value));
        }
        aliases
    }

    fn note_escapes(&mut self, function: &Function, instruction: Value) {
        let result = self.origins[instruction];
        let mut escape = |value| {
            if let origin @ (Origin::Local(object) | Origin::Global(object)) = self.origins[value]
                && origin != result
            {
                self.escaped.insert(object);
            }
        };
        match &function[instruction] {
            Op::Load { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Compare(..) => {}
            Op::Store { value, .. } => escape(*value),
            Op::Call(call) => {
                let is_scalar = |argument: &&_| matches!(argument, (Parameter::Scalar(_), _));
                call.arguments.iter().filter(is_scalar).for_each(|argument| escape(argument.1));
            }
            // This takes in a phi or select that loses track of an operand's origin.
            op => op.for_each_operand(escape),
        }
    }

    /// What a pointer was derived from.
    pub fn origin(&self, function: &Function, mut pointer: Value) -> Origin {
        loop {
            match (self.origins.get(pointer), &function[pointer]) {
                (Some(&origin), _) => return origin,
                (None, Op::PtrAdd(base, _)) => pointer = *base,
                (None, &Op::Global(symbol)) => return global_origin(self.symbols, symbol, pointer),
                (None, _) => return Origin::Unknown,
            }
        }
    }

    /// Whether this is the function's own memory, and no other code can know its address.
    pub fn is_private(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Local(object) if !self.escapes(object))
    }

    /// Whether the function lets the address of an object, such as a global, out of its sight.
    pub fn escapes(&self, object: Value) -> bool {
        self.escaped.contains(&object)
    }

    /// The bytes of `place`, were its base at `address`.
    pub fn rebase(&self, function: &Function, place: Place, address: Value) -> Place {
        let (base, offset) = function.split_offset(address);
        let offset = offset.wrapping_add(place.offset);
        Place { base, offset, origin: self.origin(function, base), ..place }
    }

    /// The `size` bytes at `address`.
    fn place(&self, function: &Function, address: Value, size: Option<u32>, class: u8) -> Place {
        let (base, offset) = function.split_offset(address);
        Place { base, offset, size, class, origin: self.origin(function, base) }
    }

    /// What a load or a copy reads.
    pub fn place_read(&self, function: &Function, instruction: Value) -> Option<Place> {
        let (address, size, access) = match function[instruction] {
            Op::Load { address, access } => {
                (address, Some(function.ty(instruction).bytes()), access)
            }
            Op::Copy { source, size, access, .. } => (source, known_size(function, size), access),
            _ => return None,
        };
        Some(self.place(function, address, size, access.class))
    }

    /// What a store, a copy or a fill writes.
    pub fn place_written(&self, function: &Function, instruction: Value) -> Option<Place> {
        let (address, size, Access { class, .. }) = match function[instruction] {
            Op::Store { address, value, access } => {
                (address, Some(function.ty(value).bytes()), access)
            }
            Op::Copy { destination, size, access, .. }
            | Op::Fill { destination, size, access, .. } => {
                (destination, known_size(function, size), access)
            }
            _ => return None,
        };
        Some(self.place(function, address, size, class))
    }

    /// Whether two places share a byte.
    pub fn overlap(&self, first: &Place, second: &Place) -> Overlap {
        if first.base == second.base {
            let (Some(size), Some(second_size)) = (first.size, second.size) else {
                return Overlap::Possible;
            };
            let distance = second.offset.wrapping_sub(first.offset) as u32;
            return if distance == 0 && size == second_size {
                Overlap::Exact
            } else if distance >= size && distance.wrapping_neg() >= second_size {
                Overlap::None
            } else {
                Overlap::Possible
            };
        }
        let may_meet = self.may_be_one_object(first.origin, second.origin);
        if may_meet { Overlap::Possible } else { Overlap::None }
    }

    fn may_be_one_object(&self, first: Origin, second: Origin) -> bool {
        use Origin::*;
        match (first, second) {
            (Unknown, _) | (_, Unknown) | (Escaped, Escaped) => true,
            (Escaped, Local(object)) | (Local(object), Escaped) => self.escapes(object),
            (Escaped, Global(object)) | (Global(object), Escaped) => {
                !self.confined.contains(&object) || self.escapes(object)
            }
            _ => first == second,
        }
    }

    /// Whether an instruction may change a byte of `place`.
    pub fn may_write(&self, function: &Function, instruction: Value, place: &Place) -> bool {
        self.may_feed(function, instruction, &Place { class: 0, ..*place })
    }

    /// Whether a later load from `place` may see what an instruction writes.
    pub fn may_feed(&self, function: &Function, instruction: Value, place: &Place) -> bool {
        let symbols = self.symbols;
        if !function.writes_memory(symbols, instruction) || is_constant(function, symbols, place) {
            return false;
        }
        match self.place_written(function, instruction) {
            Some(written) => self.may_flow(&written, place),
            None => !self.is_private(place.origin) || is_barrier(function, symbols, instruction),
        }
    }

    /// Whether an instruction may see an earlier store to `place`. A return sees all but local memory.
    pub fn may_observe(&self, function: &Function, instruction: Value, place: &Place) -> bool {
        let sees = |read: Place| self.may_flow(place, &read);
        match &function[instruction] {
            Op::Call(call) => {
                let copies = |&(parameter, address): &(Parameter, Value)| {
                    matches!(parameter, Parameter::ByValue { size, .. }
                        if sees(self.place(function, address, Some(size), 0)))
                };
                call.arguments.iter().any(copies)
                    || function.call_attributes(self.symbols, instruction).effects != Effects::None
                        && !self.is_private(place.origin)
            }
            Op::Assembly(_) => !self.is_private(place.origin),
            Op::Return(_) => !matches!(place.origin, Origin::Local(_)),
            _ => self.place_read(function, instruction).is_some_and(sees),
        }
    }

    fn may_flow(&self, written: &Place, read: &Place) -> bool {
        !written.differs_in_class(read) && self.overlap(written, read) != Overlap::None
    }
}

/// Whether even private memory may be different after an instruction.
fn is_barrier(function: &Function, symbols: &Symbols, instruction: Value) -> bool {
    matches!(function[instruction], Op::StackRestore(_))
        || function.call_attributes(symbols, instruction).returns_twice
}

fn is_constant(function: &Function, symbols: &Symbols, place: &Place) -> bool {
    let Origin::Global(object) = place.origin else { return false };
    matches!(function[object], Op::Global(symbol)
        if symbols[symbol].as_variable().is_some_and(|variable| variable.constant))
}

fn known_size(function: &Function, size: Value) -> Option<u32> {
    function.as_constant(size).map(|size| size as u32)
}

/// Iterates from the hope that each phi has the origin of its first operand.
fn find_origins(function: &Function, symbols: &Symbols, cfg: &Cfg) -> Table<Value, Origin> {
    let parameters = &function.signature(symbols).parameters;
    let is_copy = |position| matches!(parameters[position as usize], Parameter::ByValue { .. });
    let at_first = |(value, data): (Value, &crate::ValueData)| match data.op {
        Op::Slot(_) | Op::Allocate { .. } => Some(Origin::Local(value)),
        Op::Param(position) if is_copy(position) => Some(Origin::Local(value)),
        Op::Global(symbol) => Some(global_origin(symbols, symbol, value)),
        Op::Phi(_) | Op::Select(..) | Op::PtrAdd(..) if data.ty == crate::Type::Ptr => None,
        _ => Some(Origin::Escaped),
    };
    let mut origins: Table<Value, Option<Origin>> = function.values.iter().map(at_first).collect();
    let instructions = cfg.reverse_postorder().iter().flat_map(|&block| &function[block]);
    let derived = instructions.copied().filter(|&value| origins[value].is_none()).collect_vec();
    let merge = |first, second| if first == second { first } else { Origin::Escaped };
    let (mut changed, mut sweeps) = (true, 0);
    while std::mem::take(&mut changed) {
        sweeps += 1;
        for &value in &derived {
            let origin = match &function[value] {
                Op::Phi(_) if sweeps > MOST_SWEEPS => Some(Origin::Escaped),
                Op::PtrAdd(base, _) => origins[*base],
                Op::Select(_, first, second) => {
                    [first, second].iter().filter_map(|&&arm| origins[arm]).reduce(merge)
                }
                Op::Phi(incoming) => incoming.iter().filter_map(|it| origins[it.1]).reduce(merge),
                _ => None,
            };
            changed |= std::mem::replace(&mut origins[value], origin) != origin;
        }
    }
    origins.into_iter().map(|origin| origin.unwrap_or(Origin::Unknown)).collect()
}

/// An alias lies in another symbol, whose address has escaped to it.
fn global_origin(symbols: &Symbols, symbol: crate::Symbol, address: Value) -> Origin {
    if symbols[symbol].alias.is_some() { Origin::Escaped } else { Origin::Global(address) }
}
