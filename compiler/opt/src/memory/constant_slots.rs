//! Moves a local table out of the frame, if it is filled with constants and then only read.
//!
//! All writes must lie in one block, with no read between them. Any read then finds either what
//! they leave or uninitialised bytes, for which that will do as well.

use std::collections::BTreeMap;

use cpu0_ir::analysis::{Aliases, Cfg, Origin};
use cpu0_ir::fold::{self, Loaded};
use cpu0_ir::{Block, Function, Module, Op, Piece, Replacements, Symbols, Type, Value};
use rustc_hash::FxHashSet;

use crate::context::ModuleContext;
use crate::interprocedural::Constants;
use crate::support::{bytes_of, is_volatile, uses_slots};

/// A larger slot may be mostly zeros, which would then take room in the executable.
const LARGEST_TABLE: u32 = 4096;

/// The writes to one slot.
#[derive(Default)]
struct Filling {
    block: Option<Block>,
    writes: Vec<Value>,
    /// Something has read it since the first write.
    is_closed: bool,
    is_spoiled: bool,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut constants = Constants::new(&mut module.symbols, module.little_endian);
    let mut changed = false;
    for function in &mut module.functions {
        let mut replacements = Replacements::default();
        let mut deleted = FxHashSet::default();
        for (address, filling) in fillings(function, constants.symbols) {
            let Op::Slot(slot) = function[address] else { continue };
            let (size, align) = (function.slots[slot].size, function.slots[slot].align);
            let is_table = !filling.is_spoiled && !filling.writes.is_empty();
            if !is_table || !(1..=LARGEST_TABLE).contains(&size) {
                continue;
            }
            let (bytes, addresses) = (vec![0; size as usize], BTreeMap::new());
            let mut image =
                Image { function, constants: &constants, slot: address, bytes, addresses };
            let write = |&write: &Value| image.write(write);
            if filling.writes.iter().try_for_each(write).is_some() && context.spend("slots") {
                let pieces = image.into_pieces();
                let table = constants.add("table", size, align, pieces);
                replacements.replace(address, function.global(table));
                deleted.extend(filling.writes);
            }
        }
        if !deleted.is_empty() {
            function.retain_instructions(|value| !deleted.contains(&value));
            replacements.apply(function);
            changed = true;
        }
    }
    changed
}

/// The writes to each slot whose address does not escape.
fn fillings(function: &Function, symbols: &Symbols) -> BTreeMap<Value, Filling> {
    let mut fillings: BTreeMap<Value, Filling> = BTreeMap::new();
    if !uses_slots(function) {
        return fillings;
    }
    let cfg = Cfg::new(function);
    let aliases = Aliases::new(function, symbols, &cfg);
    for &block in cfg.reverse_postorder() {
        for &value in function[block].iter().filter(|&&value| !function[value].is_expression()) {
            let writes = aliases.place_written(function, value).is_some();
            // The address that is written is the first operand.
            for (position, operand) in function[value].operands().into_iter().enumerate() {
                let origin @ Origin::Local(object) = aliases.origin(function, operand) else {
                    continue;
                };
                let filling = fillings.entry(object).or_default();
                filling.is_spoiled |= is_volatile(&function[value]) || !aliases.is_private(origin);
                if writes && position == 0 {
                    filling.is_spoiled |=
                        filling.is_closed || *filling.block.get_or_insert(block) != block;
                    filling.writes.push(value);
                } else {
                    filling.is_closed |= filling.block.is_some();
                }
            }
        }
    }
    fillings
}

/// The contents of a slot.
struct Image<'a> {
    function: &'a Function,
    constants: &'a Constants<'a>,
    slot: Value,
    bytes: Vec<u8>,
    addresses: BTreeMap<u32, Piece>,
}

impl Image<'_> {
    /// Does a write, if all about it is constant.
    fn write(&mut self, write: Value) -> Option<()> {
        let Image { function, constants, slot, .. } = *self;
        let (base, offset) = function.split_offset(function[write].operands()[0]);
        let offset = u32::try_from(offset).ok().filter(|_| base == slot)?;
        match function[write] {
            Op::Store { value, .. } => {
                let stored = match function.split_global(value) {
                    Some((symbol, addend)) => Loaded::Address(symbol, addend),
                    None => Loaded::Bits(function.as_constant(value)?),
                };
                self.put(offset, function.ty(value), stored)
            }
            Op::Fill { byte, size, .. } => {
                let byte = Loaded::Bits(function.as_constant(byte)?);
                (0..function.as_constant(size)? as u32)
                    .try_for_each(|step| self.put(offset + step, Type::I8, byte))
            }
            Op::Copy { source, size, .. } => {
                let (symbol, start) = function.split_global(source)?;
                let variable = constants.symbols[symbol].as_fixed_constant()?;
                let (size, mut step) = (function.as_constant(size)? as u32, 0);
                while step < size {
                    // A byte cannot be read out of an address.
                    let from = (start as u32).checked_add(step)?;
                    let read =
                        |ty| Some((ty, fold::load(variable, from, ty, constants.little_endian)?));
                    let (ty, loaded) = read(Type::I8).or_else(|| read(Type::Ptr))?;
                    self.put(offset + step, ty, loaded)?;
                    step += ty.bytes();
                }
                (step == size).then_some(())
            }
            _ => None,
        }
    }

    fn put(&mut self, offset: u32, ty: Type, value: Loaded) -> Option<()> {
        let end = offset + ty.bytes();
        let bytes = self.bytes.get_mut(offset as usize..end as usize)?;
        if self.addresses.range(offset.saturating_sub(3)..end).next().is_some() {
            return None;
        }
        match value {
            Loaded::Address(symbol, addend) => {
                self.addresses.insert(offset, Piece::Address(symbol, addend));
                return offset.is_multiple_of(4).then_some(());
            }
            Loaded::Bits(bits) => {
                bytes.copy_from_slice(&bytes_of(ty, bits, self.constants.little_endian))
            }
        }
        Some(())
    }

    fn into_pieces(self) -> Vec<(u32, Piece)> {
        let mut pieces = Vec::new();
        let mut start = 0;
        let addresses =
            self.addresses.into_iter().map(|(offset, address)| (offset as usize, Some(address)));
        for (offset, address) in addresses.chain([(self.bytes.len(), None)]) {
            let bytes = self.bytes.get(start..offset).filter(|bytes| !bytes.is_empty());
            pieces.extend(bytes.map(|bytes| (start as u32, Piece::Bytes(bytes.to_vec()))));
            pieces.extend(address.map(|address| (offset as u32, address)));
            start = offset + 4;
        }
        pieces
    }
}
