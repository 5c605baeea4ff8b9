//! A function body: values, the blocks that put instructions in order, and stack slots.
//!
//! What an instruction *is* lives in `values`; *where* it is lives in `blocks`. Taking it out of
//! its block deletes it. Ids are never reused, so side tables stay good while a pass works.
//! There are no use lists: see [`crate::analysis::DefUse`] and [`crate::Replacements`].

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::debug::Inlining;
use crate::{Assumption, Block, Call, Id, Op, Signature, Slot, Symbol, Table, Type, Value};

/// A place in the source.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(deny_unknown_fields)]
pub struct Location {
    /// An index into [`crate::Module::files`].
    pub file: u16,
    /// Counts from 1; 0 if unknown.
    pub column: u16,
    /// Counts from 1; 0 if the whole place is unknown.
    pub line: u32,
}

/// A leaf or an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueData {
    /// What it computes. `function[value]` is short for this field.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    /// The source that it came from.
    pub location: Location,
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockData {
    /// Phis, other instructions, and a terminator. A block without any is deleted.
    /// `function[block]` is short for this field.
    pub instructions: Vec<Value>,
    /// For readers, such as `for.body`. It may be empty, and need not be unique.
    pub name: Cow<'static, str>,
}

/// A piece of the stack frame, which lasts for the whole call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// In bytes.
    pub size: u32,
    /// A power of two.
    pub align: u32,
    /// The variable that it holds. It may be empty, and need not be unique.
    pub name: String,
}

/// The body of a function. Its name and signature are its symbol's.
#[derive(Clone, Debug)]
pub struct Function {
    /// The symbol that it defines.
    pub symbol: Symbol,
    /// Where it is defined.
    pub location: Location,
    /// The [`Op::Param`] leaves, in order.
    pub parameters: Vec<Value>,
    /// Every value ever made, deleted instructions included.
    pub values: Table<Value, ValueData>,
    /// Every block ever made. The first is the entry, which no branch may name.
    pub blocks: Table<Block, BlockData>,
    /// Every slot ever made. One that no instruction names takes no space.
    pub slots: Table<Slot, SlotData>,
    /// Names of some values, for readers. They need not be unique.
    pub names: FxHashMap<Value, String>,
    /// Under `-g`, the calls that were inlined into it, at any depth.
    pub inlined: BTreeSet<Inlining>,
    /// What the source language takes for granted, until the first pass runs.
    pub assumptions: Vec<(Value, Assumption)>,
    /// The leaves other than parameters, so that each exists once.
    pub(crate) leaves: FxHashMap<(Type, Op), Value>,
}

impl Function {
    /// A function with its parameters and an empty entry block.
    pub fn new(symbol: Symbol, signature: &Signature) -> Function {
        let mut function = Function {
            symbol,
            location: Location::default(),
            parameters: Vec::new(),
            values: Table::default(),
            blocks: Table::default(),
            slots: Table::default(),
            names: FxHashMap::default(),
            inlined: BTreeSet::new(),
            assumptions: Vec::new(),
            leaves: FxHashMap::default(),
        };
        for (position, parameter) in (0..).zip(&signature.parameters) {
            let value = function.create(Op::Param(position), parameter.ty(), Location::default());
            function.parameters.push(value);
        }
        function.add_block("entry");
        function
    }

    /// The block where it starts.
    #[inline]
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// The blocks that are not deleted, by id. Some may be unreachable.
    pub fn live_blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.blocks.iter().filter(|(_, data)| !data.instructions.is_empty()).map(|(block, _)| block)
    }

    /// Every instruction, block by block.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|data| data.instructions.iter().copied())
    }

    /// What every instruction does, in the same order.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.instructions().map(|value| &self[value])
    }

    /// Every operand of every instruction, as often as it is used.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.ops().flat_map(Op::operands)
    }

    /// The number of instructions.
    pub fn instruction_count(&self) -> usize {
        self.blocks.values().map(|data| data.instructions.len()).sum()
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The source of an instruction.
    #[inline]
    pub fn location_of(&self, value: Value) -> Location {
        self.values[value].location
    }

    /// The last instruction of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self[block].last().expect("a block that is in use ends with a terminator")
    }

    /// What that instruction does.
    #[inline]
    pub fn ending(&self, block: Block) -> &Op {
        &self[self.terminator(block)]
    }

    /// The same, to be changed. Phis are left to the caller.
    pub fn ending_mut(&mut self, block: Block) -> &mut Op {
        let terminator = self.terminator(block);
        &mut self[terminator]
    }

    /// The condition of the branch that ends a block, and its targets if true and if false.
    pub fn branch_of(&self, block: Block) -> Option<(Value, Block, Block)> {
        let Op::Branch { condition, if_true, if_false } = *self.ending(block) else { return None };
        Some((condition, if_true, if_false))
    }

    /// The phis that open a block.
    pub fn phis(&self, block: Block) -> &[Value] {
        &self[block][..self[block].iter().take_while(|&&value| self[value].is_phi()).count()]
    }

    /// The predecessors that a phi names, each with its value. Anything else has none.
    #[inline]
    pub fn entries(&self, phi: Value) -> &[(Block, Value)] {
        if let Op::Phi(incoming) = &self[phi] { incoming } else { &[] }
    }

    /// The entries of what must be a phi, to be changed.
    pub fn entries_mut(&mut self, phi: Value) -> &mut Vec<(Block, Value)> {
        let Op::Phi(incoming) = &mut self[phi] else { panic!("only a phi has entries") };
        incoming
    }

    /// What a phi yields when control comes from `predecessor`.
    pub fn incoming(&self, phi: Value, predecessor: Block) -> Option<Value> {
        self.entries(phi).iter().find(|entry| entry.0 == predecessor).map(|entry| entry.1)
    }

    /// The bits of a constant, zero-extended.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self[value] { Some(bits) } else { None }
    }

    /// A constant as a signed number.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_constant(value).map(|bits| self.ty(value).signed(bits))
    }

    /// The function that an instruction calls, if it is a direct call.
    pub fn direct_callee(&self, value: Value) -> Option<Symbol> {
        self.direct_call(value).map(|(callee, _)| callee)
    }

    /// The same, with the operands of the call.
    #[inline]
    pub fn direct_call(&self, value: Value) -> Option<(Symbol, &Call)> {
        let Op::Call(call) = &self[value] else { return None };
        Some((self.as_global(call.callee)?, call))
    }

    /// The symbol whose address this is.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<Symbol> {
        if let Op::Global(symbol) = self[value] { Some(symbol) } else { None }
    }

    /// The slot whose address this is.
    #[inline]
    pub fn as_slot(&self, value: Value) -> Option<Slot> {
        if let Op::Slot(slot) = self[value] { Some(slot) } else { None }
    }

    /// The constant with these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(ty, Op::Const(bits & ty.mask()))
    }

    /// The uninitialised value of a type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(ty, Op::Undef)
    }

    /// The address of a symbol.
    pub fn global(&mut self, symbol: Symbol) -> Value {
        self.leaf(Type::Ptr, Op::Global(symbol))
    }

    /// The address of a slot.
    pub fn slot_address(&mut self, slot: Slot) -> Value {
        self.leaf(Type::Ptr, Op::Slot(slot))
    }

    fn leaf(&mut self, ty: Type, op: Op) -> Value {
        *self.leaves.entry((ty, op)).or_insert_with_key(|(_, op)| {
            self.values.push(ValueData { op: op.clone(), ty, location: Location::default() })
        })
    }

    /// A new slot.
    pub fn add_slot(&mut self, size: u32, align: u32, name: impl Into<String>) -> Slot {
        self.slots.push(SlotData { size, align, name: name.into() })
    }

    /// The address of a new slot that holds one value of this type.
    pub fn add_variable(&mut self, ty: Type, name: impl Into<String>) -> Value {
        let slot = self.add_slot(ty.bytes(), ty.bytes(), name);
        self.slot_address(slot)
    }

    /// A new, empty block.
    pub fn add_block(&mut self, name: impl Into<Cow<'static, str>>) -> Block {
        self.blocks.push(BlockData { instructions: Vec::new(), name: name.into() })
    }

    /// A new instruction, for the caller to put into a block.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, location: Location) -> Value {
        self.values.push(ValueData { op, ty, location })
    }

    /// A new instruction at the end of a block.
    pub fn append(&mut self, block: Block, op: Op, ty: Type, location: Location) -> Value {
        let value = self.create(op, ty, location);
        self[block].push(value);
        value
    }
}

impl Index<Value> for Function {
    type Output = Op;

    #[inline]
    fn index(&self, value: Value) -> &Op {
        &self.values[value].op
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Op {
        &mut self.values[value].op
    }
}

impl Index<Block> for Function {
    type Output = Vec<Value>;

    #[inline]
    fn index(&self, block: Block) -> &Vec<Value> {
        &self.blocks[block].instructions
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut Vec<Value> {
        &mut self.blocks[block].instructions
    }
}
