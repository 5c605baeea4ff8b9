//! A function of the machine IR: its blocks, and what its frame must hold.

use cpu0_ir::analysis::Cfg;
use cpu0_ir::{Block, Id, Slot, Symbol, Table};
use smallvec::SmallVec;

use super::instruction::{Instruction, Opcode, Site};
use super::register::Register;

/// The block where every function starts. No edge leads to it.
pub fn entry() -> Block {
    Block::new(0)
}

/// A function on its way from the IR to assembly.
#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    /// Every block ever made.
    pub blocks: Table<Block, BlockData>,
    /// The reachable blocks: in reverse postorder until they are placed, then in address order.
    pub order: Vec<Block>,
    /// The physical registers and then the virtual ones.
    pub register_count: usize,
    pub bindings: Vec<Bindings>,
    pub tables: Vec<Vec<Block>>,
    /// The text of each `asm` statement, with its operands filled in.
    pub assemblies: Vec<String>,
    pub frame: FrameNeeds,
    /// It is too long for `jmp`, so it keeps `$at` and `$lr` free for jumping through a register.
    pub jumps_far: bool,
    /// It calls `setjmp` or the like.
    pub returns_twice: bool,
    /// It opens by computing the GOT's address in `$gp` from its own in `$t9`.
    pub loads_got: bool,
    /// For listings only: the registers that hold named values of the IR.
    pub names: Vec<(Register, String)>,
}

/// A basic block.
#[derive(Clone, Debug)]
pub struct BlockData {
    pub parameters: Vec<Register>,
    pub instructions: Vec<Instruction>,
    pub terminator: Instruction,
    /// What runs in the terminator's delay slot.
    pub slot: Slotted,
    pub successors: SmallVec<[Block; 2]>,
    /// For the parameters of the only successor.
    pub arguments: Vec<Register>,
    /// How often it runs for each call of the function, by estimate.
    pub frequency: f32,
    /// How likely a branch is to go to its first successor.
    pub probability: f32,
}

/// The content of a terminator's delay slot.
#[derive(Clone, Copy, Debug)]
pub enum Slotted {
    Empty,
    Own(Instruction),
    /// The first instruction of the next block, which others may still jump to.
    Next,
}

/// Which virtual register goes with which physical one at a [`Site`].
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub inputs: Vec<(Register, Register)>,
    pub outputs: Vec<(Register, Register)>,
}

/// How far past the named arguments an offset from the frame's base may point.
pub const VARIADIC_REACH: u32 = 256;

/// What the stack frame must hold.
#[derive(Clone, Debug, Default)]
pub struct FrameNeeds {
    /// The bytes of arguments for the call that takes most.
    pub outgoing: u32,
    pub incoming: u32,
    /// Where each slot that is in use lies among the locals.
    pub local_offsets: Table<Slot, Option<u32>>,
    pub local_size: u32,
    pub spill_count: u32,
    /// `$sp` may move, so `$fp` is the frame's base.
    pub is_dynamic: bool,
}

impl FrameNeeds {
    pub fn base(&self) -> Register {
        if self.is_dynamic { Register::FP } else { Register::SP }
    }

    /// Whether some offset may exceed 16 bits, so that `$at` must be kept for reaching it.
    pub fn is_large(&self) -> bool {
        self.extent() > i16::MAX as u64
    }

    /// An upper bound on the offset of anything in the frame.
    pub fn extent(&self) -> u64 {
        const SAVED_REGISTERS_AND_PADDING: u32 = 80 + VARIADIC_REACH;
        let parts = [self.outgoing, self.incoming, self.local_size, SAVED_REGISTERS_AND_PADDING];
        parts.map(u64::from).iter().sum::<u64>() + 4 * u64::from(self.spill_count)
    }
}

impl BlockData {
    /// An empty block that leads nowhere.
    pub fn new(frequency: f32) -> BlockData {
        BlockData {
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Instruction::new(Opcode::Unreachable),
            slot: Slotted::Empty,
            successors: SmallVec::new(),
            arguments: Vec::new(),
            frequency,
            probability: 0.5,
        }
    }

    pub fn end_with_jump(&mut self, target: Block) {
        self.terminator = Instruction::new(Opcode::Jump).at(self.terminator.location);
        self.successors = SmallVec::from_slice(&[target]);
    }

    /// Takes on the code of a block that it jumps to, and that block's way out.
    pub fn append(&mut self, next: BlockData) {
        self.instructions.extend(next.instructions);
        (self.terminator, self.successors, self.probability) =
            (next.terminator, next.successors, next.probability);
    }

    /// Whether its terminator has a delay slot, with nothing in it yet.
    pub fn has_empty_slot(&self) -> bool {
        matches!(self.slot, Slotted::Empty)
            && match self.terminator.opcode {
                Opcode::TailCall(_) => self.terminator.is_indirect(),
                opcode => !matches!(opcode, Opcode::Jump | Opcode::Unreachable),
            }
    }

    /// The instruction in its terminator's delay slot, if that is its own.
    pub fn filler(&self) -> Option<&Instruction> {
        if let Slotted::Own(filler) = &self.slot { Some(filler) } else { None }
    }

    /// Where it goes, if it ends with a jump.
    pub fn jump_target(&self) -> Option<Block> {
        (self.terminator.opcode == Opcode::Jump).then(|| self.successors[0])
    }

    /// How likely control is to leave for the successor at this position.
    pub fn chance_of(&self, position: usize) -> f32 {
        match (self.terminator.opcode, position) {
            (Opcode::Branch(_), 0) => self.probability,
            (Opcode::Branch(_), _) => 1.0 - self.probability,
            _ => 1.0 / self.successors.len() as f32,
        }
    }

    /// The position of the successor that a branch is more likely to go to.
    pub fn likelier_successor(&self) -> usize {
        usize::from(self.probability < 0.5)
    }

    /// The instructions and then the terminator.
    pub fn code(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.instructions.iter().chain([&self.terminator])
    }
}

impl Function {
    pub fn new_register(&mut self) -> Register {
        self.register_count += 1;
        Register::new(self.register_count - 1)
    }

    pub fn add_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData::new(frequency))
    }

    /// A new block that runs `code` and goes on to `target`.
    pub fn add_detour(&mut self, frequency: f32, code: Vec<Instruction>, target: Block) -> Block {
        let mut detour = BlockData { instructions: code, ..BlockData::new(frequency) };
        detour.end_with_jump(target);
        self.blocks.push(detour)
    }

    /// The blocks in `order`.
    pub fn reachable(&self) -> impl Iterator<Item = (Block, &BlockData)> {
        self.order.iter().map(|&block| (block, &self.blocks[block]))
    }

    /// Their instructions and terminators.
    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.reachable().flat_map(|(_, data)| data.code())
    }

    /// Their graph.
    pub fn cfg(&self) -> Cfg {
        let mut edges = Vec::with_capacity(2 * self.order.len());
        for (from, data) in self.reachable() {
            edges.extend(data.successors.iter().map(|&to| (from, to)));
        }
        Cfg::from_edges(self.blocks.len(), entry(), edges)
    }

    /// Marks the blocks that `is_start` picks, and all that steps to `next` blocks lead to from there.
    pub fn flood<'a>(
        &self,
        is_start: impl Fn(Block) -> bool,
        next: impl Fn(Block) -> &'a [Block],
    ) -> Table<Block, bool> {
        let mut is_marked = Table::filled(self.blocks.len(), false);
        let mut pending: Vec<_> = self.order.iter().copied().filter(|&it| is_start(it)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_marked[block], true) {
                pending.extend(next(block));
            }
        }
        is_marked
    }

    /// Sets `order` to the reachable blocks in reverse postorder.
    pub fn reorder(&mut self) {
        let mut seen = Table::filled(self.blocks.len(), false);
        let mut stack = vec![(entry(), 0)];
        self.order.clear();
        while let Some((block, visited)) = stack.last_mut() {
            // Taking the last successor first puts the first one earliest.
            match self.blocks[*block].successors.iter().rev().nth(*visited) {
                Some(&successor) => {
                    *visited += 1;
                    if !std::mem::replace(&mut seen[successor], true) {
                        stack.push((successor, 0));
                    }
                }
                None => self.order.extend(stack.pop().map(|top| top.0)),
            }
        }
        self.order.reverse();
    }

    /// How many edges lead to each block.
    pub fn predecessor_counts(&self) -> Table<Block, u32> {
        let mut counts = Table::filled(self.blocks.len(), 0);
        self.reachable().flat_map(|(_, data)| &data.successors).for_each(|&to| counts[to] += 1);
        counts
    }

    /// Replaces each successor of a block, in its jump table too, by what `map` makes of it. No
    /// other block may use that table.
    pub fn map_successors(&mut self, block: Block, mut map: impl FnMut(Block) -> Block) {
        let data = &mut self.blocks[block];
        data.successors.iter_mut().for_each(|target| *target = map(*target));
        if let Opcode::Table(table) = data.terminator.opcode {
            self.tables[table as usize].iter_mut().for_each(|target| *target = map(*target));
            data.successors.sort_unstable();
            data.successors.dedup();
        }
    }

    /// The text of an `asm` statement.
    pub fn text_of(&self, assembly: &Instruction) -> &str {
        &self.assemblies[assembly.immediate.addend() as usize]
    }

    pub fn bound_at(&self, site: Site) -> &Bindings {
        &self.bindings[site.bindings as usize]
    }

    /// The virtual registers that an instruction reads.
    pub fn inputs(&self, instruction: &Instruction) -> impl Iterator<Item = Register> {
        let bound = instruction.site().map_or(&[][..], |site| &self.bound_at(site).inputs);
        let own = instruction.operands.into_iter().filter(|it| it.is_virtual());
        own.chain(bound.iter().map(|it| it.0))
    }

    /// The virtual registers that an instruction defines.
    pub fn outputs(&self, instruction: &Instruction) -> impl Iterator<Item = Register> {
        let bound = instruction.site().map_or(&[][..], |site| &self.bound_at(site).outputs);
        bound.iter().map(|it| it.0).chain(Some(instruction.result).filter(|it| it.is_virtual()))
    }

    /// The renaming that changes nothing, to start from.
    pub fn own_names(&self) -> Table<Register, Register> {
        (0..self.register_count).map(Register::new).collect()
    }

    /// Makes every reader of a virtual register read its entry in `names` instead.
    pub fn rename_inputs(&mut self, names: &Table<Register, Register>) {
        let rename = |register: &mut Register| *register = names[*register];
        for block in self.blocks.values_mut() {
            for instruction in block.instructions.iter_mut().chain([&mut block.terminator]) {
                instruction.operands.iter_mut().for_each(rename);
            }
            block.arguments.iter_mut().for_each(rename);
        }
        let inputs = self.bindings.iter_mut().flat_map(|bindings| &mut bindings.inputs);
        inputs.for_each(|input| rename(&mut input.0));
    }
}
