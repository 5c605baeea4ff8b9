//! Small questions about instructions that several passes ask.

use cpu0_ir::{Block, Effects, Function, Id, Op, Parameter, Symbols, Table, Type, Value};

/// One entry of one phi.
#[derive(Clone, Copy)]
pub(crate) struct PhiInput {
    /// The phi's block.
    pub(crate) block: Block,
    pub(crate) phi: Value,
    /// The entry's position in the phi.
    pub(crate) position: usize,
}

impl PhiInput {
    /// The value that the entry has now.
    pub(crate) fn value(self, function: &Function) -> Value {
        function.entries(self.phi)[self.position].1
    }
}

/// The entries of all phis, by predecessor. To search each phi for each of its predecessors
/// instead would take quadratic time after a large switch.
pub(crate) struct PhiInputs(Table<Block, Vec<PhiInput>>);

impl PhiInputs {
    pub(crate) fn new(function: &Function) -> PhiInputs {
        let mut inputs = Table::filled(function.blocks.len(), Vec::new());
        for block in function.live_blocks() {
            for &phi in function.phis(block) {
                for (position, &(from, _)) in function.entries(phi).iter().enumerate() {
                    inputs[from].push(PhiInput { block, phi, position });
                }
            }
        }
        PhiInputs(inputs)
    }

    /// The entries for the edges that leave `block`, by rising successor.
    pub(crate) fn from(&self, block: Block) -> &[PhiInput] {
        self.0.get(block).map_or(&[], Vec::as_slice)
    }

    /// The entries for one edge.
    pub(crate) fn on_edge(&self, from: Block, to: Block) -> &[PhiInput] {
        let inputs = self.from(from);
        let start = |block: usize| inputs.partition_point(|input| input.block.index() < block);
        &inputs[start(to.index())..start(to.index() + 1)]
    }

    /// Makes the entries for an edge name another predecessor.
    pub(crate) fn hand_over(&self, function: &mut Function, edge: (Block, Block), new: Block) {
        for input in self.on_edge(edge.0, edge.1) {
            function.entries_mut(input.phi)[input.position].0 = new;
        }
    }

    /// Whether some phi passes the test.
    pub(crate) fn any(&self, test: impl Fn(Value) -> bool) -> bool {
        self.0.values().flatten().any(|input| test(input.phi))
    }
}

/// Where a branch or a switch goes when the value that decides has these bits.
pub(crate) fn chosen_target(terminator: &Op, bits: u64) -> Option<Block> {
    match terminator {
        &Op::Branch { if_true, if_false, .. } => Some(if bits != 0 { if_true } else { if_false }),
        Op::Switch(switch) => {
            Some(switch.cases.iter().find(|it| it.0 == bits).map_or(switch.default, |it| it.1))
        }
        _ => None,
    }
}

/// Makes instructions that stand in no block run when control goes from `from` to `to`.
pub(crate) fn put_on_edge(function: &mut Function, from: Block, to: Block, code: &[Value]) {
    let is_only_edge = matches!(function.ending(from), Op::Jump(_));
    let block = if is_only_edge { from } else { function.split_edge(from, to) };
    code.iter().for_each(|&value| function.insert_before_terminator(block, value));
}

/// Whether some instruction takes the address of a slot.
pub(crate) fn uses_slots(function: &Function) -> bool {
    function.operands().any(|operand| function.as_slot(operand).is_some())
}

/// Whether it is a volatile access to memory.
pub(crate) fn is_volatile(op: &Op) -> bool {
    use Op::{Copy, Fill, Load, Store};
    matches!(op, Load { access, .. } | Store { access, .. } | Copy { access, .. } | Fill { access, .. }
        if access.volatile)
}

/// The effects of a call, counting that it reads the memory that it passes by value.
pub(crate) fn memory_effects(function: &Function, symbols: &Symbols, call: Value) -> Effects {
    let passes_memory = matches!(&function[call], Op::Call(call)
        if call.arguments.iter().any(|argument| matches!(argument.0, Parameter::ByValue { .. })));
    let least = if passes_memory { Effects::Reads } else { Effects::None };
    function.call_attributes(symbols, call).effects.max(least)
}

/// Whether an instruction may do input or output, or never come back.
pub(crate) fn is_observable(function: &Function, symbols: &Symbols, instruction: Value) -> bool {
    match function[instruction] {
        Op::Call(_) => function.call_attributes(symbols, instruction).effects == Effects::Any,
        Op::Assembly(_) => true,
        ref op => is_volatile(op),
    }
}

/// Whether a later instruction of the block should stay after this one. A fault must not come before
/// output, and a value would have to be saved across a call.
pub(crate) fn holds_back(function: &Function, symbols: &Symbols, instruction: Value) -> bool {
    matches!(function[instruction], Op::Call(_)) || is_observable(function, symbols, instruction)
}

/// How many bits of a `whole` lie below the `part` that is `offset` bytes into it in memory.
pub(crate) fn shift_of_part(whole: Type, offset: u32, part: Type, little_endian: bool) -> u32 {
    8 * if little_endian { offset } else { whole.bytes() - part.bytes() - offset }
}

/// The bytes of a number as they lie in memory.
pub(crate) fn bytes_of(ty: Type, bits: u64, little_endian: bool) -> Vec<u8> {
    let byte = |offset| (bits >> shift_of_part(ty, offset, Type::I8, little_endian)) as u8;
    (0..ty.bytes()).map(byte).collect()
}
