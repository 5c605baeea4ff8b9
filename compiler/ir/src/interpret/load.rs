//! Gives each symbol an address, as the linker would: functions, then constants, then data.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::datum::Datum;
use super::fences::Fences;
use super::memory::{FIRST_ADDRESS, Memory};
use super::stop::{Stop, fault, out_of_reach};
use crate::{
    Function, Id, Linkage, Module, Op, Parameter, Piece, SlotData, Symbol, SymbolData, Table,
    Value, argument_offsets,
};

/// The sections of functions that run before and after `main`, in their order in memory.
const TABLES: [&str; 3] = [".preinit_array", ".init_array", ".fini_array"];

/// Where a program's objects lie. One that is well defined does the same in each layout.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// One after another.
    Compact,
    /// In the opposite order, no more aligned than they must be, and with fences between them.
    Scattered,
    /// At the addresses that they have in an executable. What has none there lies above the stack.
    Given { addresses: &'a FxHashMap<Symbol, u32>, heap: u32 },
}

/// What stays the same while a module runs.
pub(super) struct Program<'a> {
    pub(super) module: &'a Module,
    pub(super) layout: Layout<'a>,
    pub(super) addresses: Table<Symbol, u32>,
    /// The functions by address, unless each has the address that its number gives.
    functions: FxHashMap<u32, Symbol>,
    pub(super) bodies: Table<Symbol, Option<Body<'a>>>,
    /// The first address after the variables.
    pub(super) end: u32,
    /// The address of the library's word that holds the end of the heap.
    pub(super) heap_end: Option<u32>,
}

/// A function, with what every call of it needs.
pub(super) struct Body<'a> {
    pub(super) function: &'a Function,
    /// Where each value lies in a frame. Those that nothing uses share the first place.
    pub(super) places: Table<Value, u32>,
    /// A frame as a call starts: constants and addresses of symbols are filled in.
    pub(super) initial_values: Vec<Datum>,
    pub(super) slots: Vec<(Value, &'a SlotData)>,
    /// Each with its offset in the block of arguments.
    pub(super) parameters: Vec<(Value, Parameter, u32)>,
    pub(super) parameters_end: u32,
}

impl<'a> Program<'a> {
    /// The stack starts at `size`.
    pub(super) fn load(
        module: &'a Module,
        layout: Layout<'a>,
        size: u32,
    ) -> Result<(Program<'a>, Memory), Stop> {
        let is_given = matches!(layout, Layout::Given { .. });
        let start = if is_given { size.next_multiple_of(8) + FIRST_ADDRESS } else { FIRST_ADDRESS };
        let (addresses, data_start, end) = lay_out(module, layout, start);
        if end > u64::from(if is_given { u32::MAX } else { size }) {
            let cause = format!("the program's {end} bytes of variables do not fit in memory");
            return Err(out_of_reach(cause));
        }
        let mut memory = Memory::new(size.max(end as u32), module.little_endian);
        memory.define(start, end as u32 - start)?;
        if let Layout::Scattered = layout {
            memory.fences = Fences::new(size);
            memory.fences.set(start..end as u32, true);
        }
        for (symbol, data) in module.symbols.iter() {
            if let Some(variable) = data.as_variable().filter(|_| has_room(data)) {
                memory.fences.set(addresses[symbol]..addresses[symbol] + variable.size, false);
                memory.define(addresses[symbol], variable.size)?;
            }
            let contents = data.as_variable().and_then(|variable| variable.contents.as_ref());
            for (offset, piece) in contents.into_iter().flatten() {
                let place = addresses[symbol] + offset;
                match piece {
                    Piece::Bytes(bytes) => memory.write_bytes(place, bytes)?,
                    Piece::Address(target, addend) => {
                        let address = addresses[*target].wrapping_add_signed(*addend);
                        memory.write(place, 4, Datum::defined(address))?
                    }
                }
            }
        }
        memory.writable_from = if is_given { 0 } else { data_start as u32 };
        let prepare = |position: Option<usize>| {
            Some(Body::new(module, &module.functions[position?], &addresses))
        };
        let bodies = module.bodies().into_iter().map(prepare).collect();
        let functions = module.symbols.iter().filter(|it| is_given && it.1.signature().is_some());
        let functions = functions.filter(|it| it.1.alias.is_none());
        let functions = functions.map(|(symbol, _)| (addresses[symbol], symbol)).collect();
        let end = if let Layout::Given { heap, .. } = layout { heap } else { end as u32 };
        let program = Program { module, layout, addresses, functions, bodies, end, heap_end: None };
        Ok((Program { heap_end: program.address_of("__cpu0_break"), ..program }, memory))
    }

    pub(super) fn address_of(&self, name: &str) -> Option<u32> {
        self.module.find(name).map(|symbol| self.addresses[symbol]).filter(|&address| address != 0)
    }

    /// The function at an address.
    pub(super) fn function_at(&self, address: u32) -> Result<Symbol, Stop> {
        let symbol = Symbol::new(address.wrapping_sub(FIRST_ADDRESS) as usize / 4);
        let is_function = self.addresses.get(symbol) == Some(&address)
            && self.module.symbols[symbol].signature().is_some();
        let symbol = if is_function { Some(&symbol) } else { self.functions.get(&address) };
        symbol.copied().ok_or_else(|| fault("a call of something that is no function"))
    }
}

/// Whether it is a variable that this module defines.
fn has_room(data: &SymbolData) -> bool {
    data.as_variable().is_some_and(|it| it.contents.is_some() || data.linkage == Linkage::Common)
}

/// The section that a variable belongs to, and its rank there: `NAME.7` has rank 7 in `NAME`.
fn section_of(data: &SymbolData) -> Option<(&str, u32)> {
    let section = data.section.as_deref()?;
    let ranked = section.rsplit_once('.').and_then(|(name, rank)| Some((name, rank.parse().ok()?)));
    Some(ranked.unwrap_or((section, u32::MAX)))
}

/// Returns the addresses, where the writable variables start, and where they end.
fn lay_out(module: &Module, layout: Layout, first: u32) -> (Table<Symbol, u32>, u64, u64) {
    let (bodies, mut variables) = (module.bodies(), Vec::new());
    let mut addresses = Table::filled(module.symbols.len(), 0);
    for (symbol, data) in module.symbols.iter() {
        match data.as_variable() {
            _ if let Layout::Given { addresses: given, .. } = layout
                && let Some(&address) = given.get(&symbol) =>
            {
                addresses[symbol] = address
            }
            None if data.linkage == Linkage::Weak && bodies[symbol].is_none() => {}
            None => addresses[symbol] = first + 4 * symbol.index() as u32,
            Some(_) if !has_room(data) => {}
            Some(variable) => variables.push((symbol, variable, section_of(data))),
        }
    }

    // The variables of a named section form a table, so they stay together and in order.
    let is_scattered = matches!(layout, Layout::Scattered);
    if is_scattered {
        variables.reverse();
        variables.sort_by_key(|&(symbol, _, section)| section.map(|_| symbol));
    }
    variables.sort_by_key(|&(_, variable, section)| {
        let table = section.and_then(|(name, _)| TABLES.iter().position(|&table| table == name));
        let is_writable = !variable.constant || section.is_some();
        (is_writable, table, section)
    });

    let mut end = u64::from(first) + 4 * module.symbols.len() as u64;
    let mut data_start = end;
    let mut bounds = BTreeMap::new();
    for &(symbol, variable, section) in &variables {
        let (size, align) = (u64::from(variable.size), u64::from(variable.align));
        let fence = u64::from(Fences::width(variable.size));
        let start = match is_scattered && section.is_none() {
            true => (end + fence).next_multiple_of(align) | align,
            false => end.next_multiple_of(align),
        };
        (addresses[symbol], end) = (start as u32, start + size);
        match section {
            Some((name, _)) => bounds.entry(name).or_insert((start, end)).1 = end,
            None if variable.constant => data_start = end,
            None => {}
        }
    }
    let room = if is_scattered { Fences::width(u32::MAX).into() } else { 0 };
    let free = (end + room).next_multiple_of(8);
    let heap = if let Layout::Given { heap, .. } = layout { heap.into() } else { free };
    let fixed = [("_end", heap), ("__heap_start", heap), ("__stack", 16 << 20)];
    let mut marks = Vec::from(fixed.map(|(name, address)| (name.to_owned(), address)));
    for (name, &(start, stop)) in &bounds {
        marks.extend([(format!("__start_{name}"), start), (format!("__stop_{name}"), stop)]);
    }
    // An empty table lies where the next one starts, since one loop runs the first two.
    let mut next = end;
    for name in TABLES.iter().rev() {
        let (start, stop) = bounds.get(name).copied().unwrap_or((next, next));
        let stem = &name[1..];
        marks.extend([(format!("__{stem}_start"), start), (format!("__{stem}_end"), stop)]);
        next = start;
    }
    for (name, address) in marks {
        if let Some(symbol) = module.find(&name).filter(|&symbol| addresses[symbol] == 0) {
            addresses[symbol] = address as u32;
        }
    }
    for (symbol, (target, offset)) in
        module.symbols.iter().filter_map(|it| Some((it.0, it.1.alias?)))
    {
        addresses[symbol] = addresses[target].wrapping_add_signed(offset);
    }
    (addresses, data_start, free)
}

impl<'a> Body<'a> {
    fn new(module: &Module, function: &'a Function, addresses: &Table<Symbol, u32>) -> Body<'a> {
        let uses = crate::analysis::use_counts(function);
        let mut places = Table::filled(function.values.len(), 0);
        let (mut initial_values, mut slots) = (vec![Datum::UNDEFINED], Vec::new());
        for value in function.values.keys().filter(|&value| uses[value] > 0) {
            places[value] = initial_values.len() as u32;
            initial_values.push(match function[value] {
                Op::Const(bits) => Datum::defined(bits),
                Op::Global(symbol) => Datum::defined(addresses[symbol]),
                _ => Datum::UNDEFINED.cut_to(function.ty(value)),
            });
            if let Op::Slot(slot) = function[value] {
                slots.push((value, &function.slots[slot]));
            }
        }
        let kinds = &function.signature(&module.symbols).parameters;
        let (offsets, parameters_end) = argument_offsets(kinds.iter().copied());
        let parameter = |index: usize| (function.parameters[index], kinds[index], offsets[index]);
        let parameters = (0..kinds.len()).map(parameter).collect();
        Body { function, places, initial_values, slots, parameters, parameters_end }
    }
}
