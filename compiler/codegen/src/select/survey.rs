//! What selection must know about a whole function before it starts.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{
    BinaryOp, Block, CastOp, FramePart, Function, Op, Slot, Symbol, Table, Type, UnaryOp, Value,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bits::Extension;
use super::composed::compose;
use crate::context::Context;
use crate::error::Error;
use crate::mir::FrameNeeds;
use crate::options::Goal;

pub const STACK_ALIGNMENT: u32 = 8;
/// The most bytes of local variables in one function.
const LARGEST_LOCALS: u64 = 1 << 30;

/// How one value is used.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: u32,
    /// How many of the uses are as the address of a load or a store.
    pub accesses: u32,
    /// How many add a constant to it, a pointer.
    pub displacements: u32,
    /// How many add an index to it, for nothing but loads and stores.
    pub look_ups: u32,
    pub by_phi: bool,
    /// Of a narrow value: how many uses want it sign-extended, and how many zero-extended.
    signed: u16,
    unsigned: u16,
}

#[derive(Default)]
pub struct Survey {
    pub uses: Table<Value, Uses>,
    pub home: Table<Value, Block>,
    pub frame: FrameNeeds,
    /// The addresses of the slots that want more alignment than `$sp` has.
    pub overaligned: Vec<(Value, Slot)>,
    pub returns_twice: bool,
    pub wants_return_address: bool,
    /// For each block and pair of factors, whether the high half of the product is signed.
    pub high_products: FxHashMap<(Block, Value, Value), bool>,
    /// The entries of each block's composed switch, and the offset for each load that one replaces.
    pub composed_tables: FxHashMap<Block, Vec<Block>>,
    pub table_offsets: FxHashMap<Value, Value>,
    /// The pointer from which each value was derived by additions.
    roots: Table<Value, Value>,
    symbol_uses: FxHashMap<Symbol, Uses>,
    /// For each edge, the phis at its end and what they get.
    arguments: FxHashMap<(Block, Block), Vec<(Value, Value)>>,
}

impl Survey {
    pub fn new(context: &Context, function: &Function, cfg: &Cfg) -> Result<Survey, Error> {
        let mut survey = Survey {
            uses: Table::filled(function.values.len(), Uses::default()),
            home: Table::filled(function.values.len(), function.entry()),
            frame: FrameNeeds {
                is_dynamic: context.options.frame_pointer && !function.is_naked(),
                ..Default::default()
            },
            roots: function.values.keys().collect(),
            ..Survey::default()
        };
        // Backwards, so that a phi has heard from most of its users before it tells its operands.
        for &block in cfg.reverse_postorder().iter().rev() {
            for &value in function[block].iter().rev() {
                survey.visit(context, function, block, value);
            }
        }
        survey.arguments.values_mut().for_each(|arguments| arguments.reverse());
        if context.options.goal != Goal::Plain {
            survey.trace_pointers(function, cfg);
            survey.compose_switches(context, function, cfg);
        }
        if survey.lay_out_locals(function).is_none() {
            let message = "its local variables take more than 1 GiB of stack";
            return Err(context.error(function.symbol, function.location, message));
        }
        Ok(survey)
    }

    fn visit(&mut self, context: &Context, function: &Function, block: Block, value: Value) {
        self.home[value] = block;
        let wanted = self.wanted_of_operands(function, value);
        function[value].for_each_operand(|operand| {
            let uses = &mut self.uses[operand];
            uses.count += 1;
            uses.signed = uses.signed.saturating_add(u16::from(wanted == Extension::Sign));
            uses.unsigned = uses.unsigned.saturating_add(u16::from(wanted == Extension::Zero));
        });
        match function[value] {
            Op::Load { address, .. } | Op::Store { address, .. } => {
                self.uses[address].accesses += 1
            }
            Op::PtrAdd(pointer, offset) if function.as_constant(offset).is_some() => {
                self.uses[pointer].displacements += 1;
            }
            Op::PtrAdd(pointer, _) => {
                self.uses[pointer].look_ups +=
                    u32::from(self.uses[value].accesses == self.uses[value].count)
            }
            Op::Phi(ref incoming) => {
                for &(from, argument) in incoming {
                    self.uses[argument].by_phi = true;
                    self.arguments.entry((from, block)).or_default().push((value, argument));
                }
            }
            Op::Binary(op @ (BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned), left, right) => {
                let key = (block, left.min(right), left.max(right));
                self.high_products.insert(key, op == BinaryOp::MulHighSigned);
            }
            Op::Allocate { .. } | Op::StackRestore(_) | Op::Frame(FramePart::Base) => {
                self.frame.is_dynamic = true
            }
            Op::Frame(FramePart::ReturnAddress) => self.wants_return_address = true,
            Op::Call(_) => {
                self.returns_twice |=
                    function.call_attributes(&context.module.symbols, value).returns_twice;
            }
            _ => {}
        }
    }

    fn wanted_of_operands(&self, function: &Function, value: Value) -> Extension {
        use BinaryOp::*;
        match function[value] {
            Op::Cast(CastOp::SignExtend, _)
            | Op::Binary(ArithmeticShr | SignedDiv | SignedRem, ..) => Extension::Sign,
            Op::Compare(predicate, ..) if predicate.is_signed() => Extension::Sign,
            Op::Cast(CastOp::ZeroExtend, _)
            | Op::Binary(LogicalShr | UnsignedDiv | UnsignedRem, ..)
            | Op::Compare(..)
            | Op::Switch(_) => Extension::Zero,
            Op::Phi(_) | Op::Select(..) => self.extension(value),
            _ => Extension::Any,
        }
    }

    /// The form in which most users want a narrow value.
    pub fn extension(&self, value: Value) -> Extension {
        match self.uses[value] {
            Uses { signed: 0, unsigned: 0, .. } => Extension::Any,
            Uses { signed, unsigned, .. } if signed >= unsigned => Extension::Sign,
            _ => Extension::Zero,
        }
    }

    /// A phi is first taken to stay within the object that it starts in. Each one that does not is
    /// then made its own root, until none is left or patience runs out.
    fn trace_pointers(&mut self, function: &Function, cfg: &Cfg) {
        const ROUNDS: u32 = 3;
        let code_of = |&block: &Block| function[block].iter().map(move |&value| (block, value));
        let mut strays = FxHashSet::default();
        for round in 0..=ROUNDS {
            let may_stay = |phi| function.ty(phi) == Type::Ptr && !strays.contains(&phi);
            let mut hopeful = Vec::new();
            for (block, value) in cfg.reverse_postorder().iter().flat_map(code_of) {
                self.roots[value] = match function[value] {
                    Op::PtrAdd(pointer, _) => self.roots[pointer],
                    Op::Phi(ref incoming) if round < ROUNDS && may_stay(value) => {
                        hopeful.push((value, incoming));
                        let first = incoming.iter().find(|entry| {
                            cfg.is_reachable(entry.0) && cfg.position(entry.0) < cfg.position(block)
                        });
                        first.map_or(value, |entry| self.roots[entry.1])
                    }
                    _ => value,
                };
            }
            hopeful.retain(|&(phi, incoming)| {
                incoming.iter().any(|entry| self.roots[entry.1] != self.roots[phi])
            });
            if hopeful.is_empty() {
                break;
            }
            strays.extend(hopeful.into_iter().map(|(phi, _)| phi));
        }
        for (value, data) in function.values.iter() {
            if let Op::Global(symbol) = data.op {
                self.symbol_uses.insert(symbol, self.uses[value]);
            }
        }
    }

    fn compose_switches(&mut self, context: &Context, function: &Function, cfg: &Cfg) {
        for &block in cfg.reverse_postorder() {
            if let Op::Switch(switch) = &function[function.terminator(block)]
                && let Some(composed) =
                    compose(context.module, function, |it| self.uses[it].count, switch)
            {
                self.table_offsets.extend(composed.loads);
                self.composed_tables.insert(block, composed.entries);
            }
        }
    }

    pub fn root(&self, pointer: Value) -> Value {
        self.roots[pointer]
    }

    pub fn symbol_uses(&self, symbol: Symbol) -> Uses {
        self.symbol_uses.get(&symbol).copied().unwrap_or_default()
    }

    pub fn phi_arguments(&self, from: Block, to: Block) -> &[(Value, Value)] {
        self.arguments.get(&(from, to)).map_or(&[], Vec::as_slice)
    }

    /// Puts the smallest slots first, so that as many as possible are in reach of a 16-bit offset.
    fn lay_out_locals(&mut self, function: &Function) -> Option<()> {
        let mut used = FxHashSet::default();
        for (value, data) in function.values.iter() {
            if let (Op::Slot(slot), 1..) = (&data.op, self.uses[value].count) {
                used.insert(*slot);
                if function.slots[*slot].align > STACK_ALIGNMENT {
                    self.overaligned.push((value, *slot));
                }
            }
        }
        let slots = used.into_iter().sorted_by_key(|&slot| (function.slots[slot].size, slot));
        self.frame.local_offsets = Table::filled(function.slots.len(), None);
        let mut end = 0u64;
        for slot in slots {
            let data = &function.slots[slot];
            let offset = end.next_multiple_of(data.align.min(STACK_ALIGNMENT).into());
            let padding = data.align.saturating_sub(STACK_ALIGNMENT);
            self.frame.local_offsets[slot] = Some(offset as u32);
            end = offset + u64::from(data.size.max(1)) + u64::from(padding);
        }
        (end <= LARGEST_LOCALS).then(|| self.frame.local_size = end as u32)
    }
}

/// Whether the instruction is one that legalisation leaves.
pub fn is_legal(function: &Function, value: Value) -> bool {
    let is_word = |value| !matches!(function.ty(value), Type::I64 | Type::F32 | Type::F64);
    let is_whole = |value, align| is_word(value) && u32::from(align) >= function.ty(value).bytes();
    match function[value] {
        Op::Binary(..) | Op::Select(..) | Op::Phi(_) => is_word(value),
        Op::Unary(op, _) => matches!(op, UnaryOp::LeadingZeros | UnaryOp::Freeze) && is_word(value),
        Op::Compare(_, left, _) => is_word(left),
        Op::Switch(ref switch) => is_word(switch.value),
        Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend, _) => is_word(value),
        Op::Cast(op, _) => matches!(op, CastOp::Truncate | CastOp::High | CastOp::Bitcast),
        Op::Load { access, .. } => is_whole(value, access.align),
        Op::Store { value, access, .. } => is_whole(value, access.align),
        Op::Copy { .. } | Op::Fill { .. } => false,
        _ => true,
    }
}
