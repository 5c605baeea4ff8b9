//! Addresses, loads and stores.
//!
//! An access has a base register and a 16-bit offset. The offset takes as much of the address as
//! it can: a number, a place in the frame, the low half of a symbol, or all of a *near* symbol, one
//! that is known to lie in the first 32 KiB.

use cpu0_elf::Operator;
use cpu0_ir::{Access, Linkage, Op as Ir, Type, Value};
use cpu0_isa::Op;

use super::bits::Extension;
use super::survey::{STACK_ALIGNMENT, Uses};
use super::{Lowered, Selector};
use crate::mir::{
    Area, Immediate, Instruction, Memory, Object, Register, Sharing, Target, VARIADIC_REACH,
    fits_signed,
};

/// Locals beyond this offset are reached through a register of their own.
const FARTHEST_DIRECT_LOCAL: i64 = 0x7000;
/// From this many uses on, a symbol's whole address in a register beats a `lui` for each.
const USES_WORTH_A_BASE: u32 = 3;

impl Selector<'_> {
    pub(super) fn pointer_sum(&mut self, value: Value, pointer: Value, offset: Value) -> Lowered {
        let uses = self.survey.uses[value];
        let (base, displacement) = match (self.lowered(pointer), self.number(offset)) {
            (Lowered::Fixed(address), Some(number)) => {
                return Lowered::Fixed(address.plus(number));
            }
            (Lowered::Fixed(address), None) => {
                let index = self.word(offset);
                let (base, displacement) = self.split_indexed(address, uses);
                (self.three(Op::Addu, index, base), displacement)
            }
            // A pointer's next value replaces it, so accesses had better not keep the old one alive.
            (lowered, Some(number)) if !uses.by_phi => match self.displace(lowered, number) {
                Some(parts) => parts,
                None => return Lowered::Word(self.add(pointer, offset)),
            },
            _ => return Lowered::Word(self.add(pointer, offset)),
        };
        let whole = match displacement {
            Immediate::ZERO => base,
            _ => self.unary(Op::Addiu, base, displacement),
        };
        Lowered::Sum { whole, base, offset: displacement }
    }

    /// A base and an offset for a pointer that is in a register, plus a number.
    fn displace(&self, pointer: Lowered, number: i32) -> Option<(Register, Immediate)> {
        let from_whole = |whole| fits_signed(number).then_some((whole, Immediate::Number(number)));
        match pointer {
            Lowered::Sum { whole, base, offset } => {
                let moved = match offset {
                    Immediate::Address(target, addend, Some(Operator::Near)) => {
                        self.context.near(target, addend.wrapping_add(number))
                    }
                    _ => offset.displaced(number).filter(|&moved| self.is_within_reach(moved)),
                };
                moved.map(|moved| (base, moved)).or(from_whole(whole))
            }
            Lowered::Word(whole) => from_whole(whole),
            _ => None,
        }
    }

    /// Whether an access may use the offset as it is. One into the frame must not stray beyond
    /// it, since only a large frame keeps a register for reaching far.
    fn is_within_reach(&self, offset: Immediate) -> bool {
        let frame = &self.function.frame;
        let (start, end) = match offset {
            Immediate::Frame(Area::Local(slot), _) => {
                (frame.local_offsets[slot].unwrap_or(0), frame.local_size)
            }
            Immediate::Frame(..) => (0, frame.incoming.saturating_add(VARIADIC_REACH)),
            _ => return true,
        };
        let place = i64::from(start) + i64::from(offset.addend());
        place.abs() <= FARTHEST_DIRECT_LOCAL && place <= end.into()
    }

    /// Splits a fixed address, to which an index is about to be added. `uses` are those of the sum.
    fn split_indexed(&mut self, address: Immediate, uses: Uses) -> (Register, Immediate) {
        // What goes into the offset is free for an access, but costs any other user an `addiu`.
        let is_only_accessed = uses.accesses == uses.count;
        let is_only_a_base = uses.accesses + uses.displacements == uses.count;
        match address {
            Immediate::Address(target, addend, _) => match self.context.near(target, addend) {
                Some(near) => (Register::ZERO, near),
                None if is_only_accessed && self.prefers_halves(target) => {
                    self.halves(target, addend, 1)
                }
                None if is_only_a_base => self.base_and_offset(address),
                None => (self.materialise(address, Sharing::Shared), Immediate::ZERO),
            },
            _ if is_only_a_base || !self.is_in_loop() => self.split(address),
            _ => (self.materialise(address, Sharing::Shared), Immediate::ZERO),
        }
    }

    /// Splits a fixed address into a base and an offset.
    fn split(&mut self, address: Immediate) -> (Register, Immediate) {
        match address {
            Immediate::Frame(..) if self.is_within_reach(address) => {
                (self.function.frame.base(), address)
            }
            Immediate::Number(_) | Immediate::Frame(..) => self.base_and_offset(address),
            Immediate::Address(target, addend, _) => match self.context.near(target, addend) {
                Some(near) => (Register::ZERO, near),
                None if self.prefers_halves(target) => {
                    self.halves(target, addend, self.alignment(target))
                }
                None => self.base_and_offset(address),
            },
        }
    }

    fn alignment(&self, target: Target) -> u32 {
        let Target::Symbol(symbol) = target else { return 4 };
        let variable = self.context.module.symbols[symbol].as_variable();
        variable.map_or(1, |variable| variable.align.min(STACK_ALIGNMENT))
    }

    /// Whether `lui` and an offset of `%lo` beat a base that the symbol's other uses can share.
    fn prefers_halves(&self, target: Target) -> bool {
        let Target::Symbol(symbol) = target else { return true };
        let is_scalar = (1..=self.alignment(target)).contains(&self.context.size_of(symbol));
        let uses = self.survey.symbol_uses(symbol);
        let has_one_offset = is_scalar || uses.look_ups == uses.count;
        !self.context.options.position_independent
            && (has_one_offset || !self.is_in_loop() && uses.count < USES_WORTH_A_BASE)
    }

    /// Addresses within one aligned unit have the same high half, and so share a `lui`.
    pub fn halves(&mut self, target: Target, addend: i32, unit: u32) -> (Register, Immediate) {
        let part = |addend, operator| Immediate::Address(target, addend, Some(operator));
        let high = part(addend & -(unit as i32), Operator::HighAdjusted);
        (self.materialise(high, Sharing::Shared), part(addend, Operator::Low))
    }

    fn base_and_offset(&mut self, address: Immediate) -> (Register, Immediate) {
        let low = i32::from(address.addend() as i16);
        (self.materialise(address.plus(-low), Sharing::Shared), Immediate::Number(low))
    }

    /// The base and the offset with which to reach `distance` bytes beyond a pointer.
    pub(super) fn address(&mut self, pointer: Value, distance: i32) -> (Register, Immediate) {
        match self.lowered(pointer) {
            Lowered::Fixed(address) => self.split(address.plus(distance)),
            lowered => self.displace(lowered, distance).unwrap_or_else(|| {
                let pointer = self.word(pointer);
                (self.add_number(pointer, distance), Immediate::ZERO)
            }),
        }
    }

    pub(super) fn address_from_got(&mut self, target: Target, addend: i32) -> Register {
        let (is_whole, is_local) = match target {
            Target::Symbol(symbol) => {
                let symbol = &self.context.module.symbols[symbol];
                // An alias may stand for a local symbol or a global one. `%call16` serves both.
                let is_whole = symbol.signature().is_some() || symbol.alias.is_some();
                (is_whole, symbol.linkage == Linkage::Internal)
            }
            Target::Table(_) => (false, true),
        };
        let part = |operator| Immediate::Address(target, 0, Some(operator));
        let entry = part(if is_whole { Operator::Call } else { Operator::Got });
        let mut address = self.load_unchanging(self.got, entry);
        if is_local && !is_whole {
            address = self.unary(Op::Ori, address, part(Operator::Low));
        }
        self.add_number(address, addend)
    }

    /// Loads a word that is always there, and that nothing writes while the function runs.
    pub(super) fn load_unchanging(&mut self, base: Register, offset: Immediate) -> Register {
        let mut load = Instruction::load_word(Register::ZERO, base, offset, Object::Unchanging);
        load.memory.valid = true;
        self.define(load)
    }

    /// What is known about an access of `size` bytes.
    fn memory(&self, address: Value, access: Access, size: u32) -> Memory {
        let root = self.survey.root(address);
        let symbols = &self.context.module.symbols;
        let object = match self.source[root] {
            Ir::Slot(slot) => Object::Local(slot),
            Ir::Global(symbol) => match symbols[symbol].as_variable() {
                _ if symbols[symbol].linkage == Linkage::Weak => Object::Anything,
                _ if symbols[symbol].alias.is_some() => Object::Anything,
                Some(variable) if variable.constant && !access.volatile => Object::Unchanging,
                Some(_) => Object::Global(symbol),
                None => Object::Anything,
            },
            _ => Object::Behind(root),
        };
        let valid = matches!(self.lowered(address), Lowered::Fixed(_))
            && self.source.is_dereferenceable(symbols, address, size, size);
        Memory { object, class: access.class, volatile: access.volatile, valid }
    }

    pub(super) fn load(&mut self, value: Value, address: Value, access: Access) -> Register {
        let ty = self.source.ty(value);
        let op = match (ty, self.survey.extension(value)) {
            (Type::I8, Extension::Sign) => Op::Lb,
            (Type::I16, Extension::Sign) => Op::Lh,
            _ => unsigned_load(ty.bytes()),
        };
        let (base, offset) = self.address(address, 0);
        let memory = self.memory(address, access, ty.bytes());
        self.define(Instruction { memory, ..Instruction::unary(op, Register::ZERO, base, offset) })
    }

    pub(super) fn store(&mut self, address: Value, value: Value, access: Access) {
        let size = self.source.ty(value).bytes();
        let word = self.word(value);
        let (base, immediate) = self.address(address, 0);
        let memory = self.memory(address, access, size);
        let instruction = Instruction::binary(store(size), Register::ZERO, base, word);
        self.push(Instruction { immediate, memory, ..instruction });
    }

    /// `alloca`: lowers `$sp`, and with it the outgoing arguments, which leaves a gap above them.
    pub(super) fn allocate(&mut self, size: Value, align: u32) -> Register {
        let size = self.word(size);
        let padded = self.add_number(size, align.saturating_sub(STACK_ALIGNMENT) as i32);
        let rounded = self.round_up(padded, STACK_ALIGNMENT);
        self.push(Instruction::binary(Op::Subu, Register::SP, Register::SP, rounded));
        let start = self.unary(Op::Addiu, Register::SP, Immediate::Frame(Area::Dynamic, 0));
        if align > STACK_ALIGNMENT { self.round_up(start, align) } else { start }
    }

    pub(super) fn round_up(&mut self, number: Register, unit: u32) -> Register {
        let raised = self.add_number(number, (unit - 1) as i32);
        let units = self.immediate(Op::Shr, raised, unit.ilog2() as i32);
        self.immediate(Op::Shl, units, unit.ilog2() as i32)
    }
}

pub(super) fn unsigned_load(size: u32) -> Op {
    match size {
        1 => Op::Lbu,
        2 => Op::Lhu,
        _ => Op::Ld,
    }
}

pub(super) fn store(size: u32) -> Op {
    match size {
        1 => Op::Sb,
        2 => Op::Sh,
        _ => Op::St,
    }
}
