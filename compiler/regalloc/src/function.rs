//! The allocator's view of a function: blocks of instructions that are nothing but operand lists.

use std::ops::Range;

use crate::{Register, RegisterSet};

/// The steps that finding live ranges may take: far more than ordinary functions need.
const LEAST_LIVENESS_ALLOWANCE: usize = 100_000;
const LIVENESS_ALLOWANCE_PER_INSTRUCTION: usize = 48;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A virtual register of one word. The client numbers them, densely.
    Variable;
    /// A block, numbered in the order of [`Function::start_block`]. Block 0 is the entry.
    Block;
    /// An instruction, numbered through the whole function in the order in which they were added.
    Instruction;
    /// A control-flow edge, numbered in the order of [`Function::add_edge`].
    Edge;
    /// A loop, numbered in the order of [`Function::add_loop`].
    Loop;
    /// A word of the frame for spilled values.
    Slot;
}

/// What an instruction does with an operand, and which register that may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read from any register.
    Use,
    /// Read from this register.
    FixedUse(Register),
    /// Written after all reading, so it may share the register of a use. It is never given a
    /// register that the instruction clobbers.
    Def,
    /// Written while uses are still to be read, so it shares with none. Also serves as a scratch
    /// register.
    EarlyDef,
    /// Written to this register, which may be among the clobbers.
    FixedDef(Register),
    /// Modified in place: the register holds the given variable before the instruction, and the
    /// operand's own afterwards. The given variable needs no operand of its own, and may live on.
    TiedDef(Variable),
}

/// One register field of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub variable: Variable,
    pub role: Role,
}

impl Operand {
    pub fn new(variable: Variable, role: Role) -> Self {
        Self { variable, role }
    }

    /// The variable whose value the operand needs.
    pub(crate) fn read(self) -> Option<Variable> {
        match self.role {
            Role::Use | Role::FixedUse(_) => Some(self.variable),
            Role::TiedDef(input) => Some(input),
            Role::Def | Role::EarlyDef | Role::FixedDef(_) => None,
        }
    }

    /// The variable to which the operand gives a new value.
    pub(crate) fn written(self) -> Option<Variable> {
        (!matches!(self.role, Role::Use | Role::FixedUse(_))).then_some(self.variable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Ordinary,
    /// Its operands are the destination and the source.
    Copy,
    /// Its one operand is its result.
    Constant {
        cost: f32,
    },
}

#[derive(Clone, Debug)]
struct InstructionData {
    operands: Range<u32>,
    clobbers: RegisterSet,
    kind: Kind,
    block: Block,
}

#[derive(Clone, Debug)]
struct BlockData {
    instructions: Range<u32>,
    edges: Range<u32>,
    frequency: f32,
    innermost_loop: Option<Loop>,
}

#[derive(Clone, Debug)]
struct EdgeData {
    from: Block,
    to: Block,
    copies: Range<u32>,
}

/// A function to allocate, built block by block.
///
/// - Every block ends with a terminator: an ordinary instruction that writes no variable.
/// - No edge leads to the entry block. Its first instruction defines the parameters that arrive
///   in registers, all together, with [`Role::FixedDef`].
/// - A variable is defined on every path to each of its uses. It may have many definitions, but
///   SSA form gives the best code.
/// - An instruction does not read the variable of its [`Role::EarlyDef`], nor that of its
///   [`Role::TiedDef`] unless that is tied to itself.
/// - Any order of blocks is correct. One that keeps each loop together is allocated fastest.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The function calls `setjmp` or the like, so a value may be wanted again after what looks
    /// like its last use, and no two variables may share a slot.
    pub returns_twice: bool,
    pub(crate) liveness_allowance: usize,
    variable_count: u32,
    blocks: Vec<BlockData>,
    instructions: Vec<InstructionData>,
    operands: Vec<Operand>,
    edges: Vec<EdgeData>,
    copies: Vec<(Variable, Variable)>,
    loop_parents: Vec<Option<Loop>>,
}

impl Function {
    /// An empty function whose variables are numbered below `variable_count`.
    pub fn new(variable_count: usize) -> Self {
        Self {
            variable_count: variable_count as u32,
            liveness_allowance: LEAST_LIVENESS_ALLOWANCE,
            ..Self::default()
        }
    }

    /// Declares a loop, after the one that encloses it. Loops only steer heuristics.
    pub fn add_loop(&mut self, parent: Option<Loop>) -> Loop {
        assert!(parent.is_none_or(|parent| parent.index() < self.loop_parents.len()));
        self.loop_parents.push(parent);
        Loop(self.loop_parents.len() as u32 - 1)
    }

    /// Opens the next block, which runs `frequency` times for each run of the entry block.
    pub fn start_block(&mut self, frequency: f32, innermost_loop: Option<Loop>) -> Block {
        let (instruction, edge) = (self.instructions.len() as u32, self.edges.len() as u32);
        self.blocks.push(BlockData {
            instructions: instruction..instruction,
            edges: edge..edge,
            // Sums of costs must stay finite, and no block may look free.
            frequency: if frequency > 1e-6 { frequency.min(1e12) } else { 1e-6 },
            innermost_loop,
        });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Appends an instruction that destroys `clobbers` after it has read its uses.
    pub fn push(&mut self, operands: &[Operand], clobbers: RegisterSet) -> Instruction {
        self.append(Kind::Ordinary, operands, clobbers)
    }

    /// Appends a copy. It is always deleted: where a move is needed, one appears among the edits.
    pub fn push_copy(&mut self, to: Variable, from: Variable) -> Instruction {
        let operands = [Operand::new(to, Role::Def), Operand::new(from, Role::Use)];
        self.append(Kind::Copy, &operands, RegisterSet::EMPTY)
    }

    /// Appends an instruction that may be repeated anywhere, at the price of `cost` instructions,
    /// or deleted: it reads no variable, touches only the register of its result, and always gives
    /// the same value. Numbers, addresses and loads of unchanging memory qualify.
    pub fn push_constant(&mut self, result: Variable, cost: f32) -> Instruction {
        self.append(Kind::Constant { cost }, &[Operand::new(result, Role::Def)], RegisterSet::EMPTY)
    }

    /// Adds an edge from the open block. `copies` are the phis of `to`, as (result, argument)
    /// pairs, and happen all at once. The client must be able to put code on any edge.
    pub fn add_edge(
        &mut self,
        to: Block,
        copies: impl IntoIterator<Item = (Variable, Variable)>,
    ) -> Edge {
        let start = self.copies.len() as u32;
        self.copies.extend(copies);
        let from = self.open_block();
        self.edges.push(EdgeData { from, to, copies: start..self.copies.len() as u32 });
        self.blocks[from.index()].edges.end += 1;
        Edge(self.edges.len() as u32 - 1)
    }

    fn append(&mut self, kind: Kind, operands: &[Operand], clobbers: RegisterSet) -> Instruction {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.liveness_allowance += LIVENESS_ALLOWANCE_PER_INSTRUCTION;
        let block = self.open_block();
        self.instructions.push(InstructionData {
            operands: start..self.operands.len() as u32,
            clobbers,
            kind,
            block,
        });
        self.blocks[block.index()].instructions.end += 1;
        Instruction(self.instructions.len() as u32 - 1)
    }

    fn open_block(&self) -> Block {
        Block(self.blocks.len().checked_sub(1).expect("a block has been started") as u32)
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Function {
    pub(crate) fn variable_count(&self) -> usize {
        self.variable_count as usize
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    pub(crate) fn loop_count(&self) -> usize {
        self.loop_parents.len()
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    pub(crate) fn instructions(&self) -> impl DoubleEndedIterator<Item = Instruction> + use<> {
        (0..self.instructions.len() as u32).map(Instruction)
    }

    pub(crate) fn edges(&self) -> impl ExactSizeIterator<Item = Edge> + Clone + use<> {
        (0..self.edges.len() as u32).map(Edge)
    }

    pub(crate) fn instructions_of(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Instruction> + use<> {
        self.blocks[block.index()].instructions.clone().map(Instruction)
    }

    pub(crate) fn first_of(&self, block: Block) -> Instruction {
        Instruction(self.blocks[block.index()].instructions.start)
    }

    pub(crate) fn terminator_of(&self, block: Block) -> Instruction {
        Instruction(self.blocks[block.index()].instructions.end - 1)
    }

    pub(crate) fn edges_from(&self, block: Block) -> impl ExactSizeIterator<Item = Edge> + use<> {
        self.blocks[block.index()].edges.clone().map(Edge)
    }

    pub(crate) fn frequency(&self, block: Block) -> f32 {
        self.blocks[block.index()].frequency
    }

    pub(crate) fn innermost_loop(&self, block: Block) -> Option<Loop> {
        self.blocks[block.index()].innermost_loop
    }

    pub(crate) fn parent_loop(&self, inner: Loop) -> Option<Loop> {
        self.loop_parents[inner.index()]
    }

    /// The loops around a block, innermost first.
    pub(crate) fn loops_around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost_loop(block), |&inner| self.parent_loop(inner))
    }

    pub(crate) fn block_of(&self, instruction: Instruction) -> Block {
        self.instructions[instruction.index()].block
    }

    pub(crate) fn kind(&self, instruction: Instruction) -> Kind {
        self.instructions[instruction.index()].kind
    }

    pub(crate) fn clobbers(&self, instruction: Instruction) -> RegisterSet {
        self.instructions[instruction.index()].clobbers
    }

    /// Where the instruction's operands lie among those of the whole function.
    pub(crate) fn operand_range(&self, instruction: Instruction) -> Range<usize> {
        widen(&self.instructions[instruction.index()].operands)
    }

    pub(crate) fn operands(&self, instruction: Instruction) -> &[Operand] {
        &self.operands[self.operand_range(instruction)]
    }

    pub(crate) fn source(&self, edge: Edge) -> Block {
        self.edges[edge.index()].from
    }

    pub(crate) fn target(&self, edge: Edge) -> Block {
        self.edges[edge.index()].to
    }

    pub(crate) fn copies(&self, edge: Edge) -> &[(Variable, Variable)] {
        &self.copies[widen(&self.edges[edge.index()].copies)]
    }
}
