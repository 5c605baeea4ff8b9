//! What is to be allocated: blocks of instructions that are nothing but operand lists, and the
//! registers on offer.

use std::ops::Range;

use cpu0_ids::{Id, Table};
use cpu0_isa::{Reg, RegSet};

use crate::ids::{Block, Edge, Instruction, Loop, Variable};

/// The steps that finding live ranges may take: far more than ordinary functions need.
const LEAST_LIVENESS_ALLOWANCE: usize = 100_000;
const LIVENESS_ALLOWANCE_PER_INSTRUCTION: usize = 48;

/// The registers on offer for one function.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The registers that may be allocated, most preferred first. Fixed operands and clobbers may
    /// name others too.
    pub order: Vec<Reg>,
    /// Those that the function must save and restore if it writes them.
    pub costly: RegSet,
    /// The price of the first use of a costly register, in executed instructions, on the scale of
    /// the block frequencies: usually twice the frequency of the entry block.
    pub first_use_cost: f32,
}

impl Machine {
    pub(crate) fn allocatable(&self) -> RegSet {
        self.order.iter().copied().collect()
    }
}

/// What an instruction does with an operand, and which register that may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read from any register.
    Use,
    /// Read from this register.
    FixedUse(Reg),
    /// Written after all reading, so it may share the register of a use. It is never given a
    /// register that the instruction clobbers.
    Def,
    /// Written to this register, which may be among the clobbers.
    FixedDef(Reg),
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
            Role::Def | Role::FixedDef(_) => None,
        }
    }

    /// The variable to which the operand gives a new value.
    pub(crate) fn written(self) -> Option<Variable> {
        (!matches!(self.role, Role::Use | Role::FixedUse(_))).then_some(self.variable)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct InstructionData {
    operands: Range<u32>,
    pub clobbers: RegSet,
    /// For a constant, whose one operand is its result: the price of repeating it.
    constant_cost: Option<f32>,
    pub block: Block,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData {
    instructions: Range<u32>,
    edges: Range<u32>,
    pub frequency: f32,
    pub innermost_loop: Option<Loop>,
}

#[derive(Clone, Debug)]
pub(crate) struct EdgeData {
    pub from: Block,
    pub to: Block,
    copies: Range<u32>,
}

/// A function to allocate, built block by block.
///
/// - Every block ends with a terminator: an ordinary instruction that writes no variable.
/// - No edge leads to the entry block. Its first instruction defines the parameters that arrive
///   in registers, all together, with [`Role::FixedDef`].
/// - A variable is defined on every path to each of its uses. It may have many definitions, but
///   SSA form gives the best code.
/// - An instruction does not read the variable of its [`Role::TiedDef`], unless that is tied to itself.
/// - Any order of blocks is correct. One that keeps each loop together is allocated fastest.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// For a [`crate::Description`]. It may be empty.
    pub name: String,
    /// The function calls `setjmp` or the like, so a value may be wanted again after what looks
    /// like its last use, and no two variables may share a slot.
    pub returns_twice: bool,
    pub(crate) liveness_allowance: usize,
    pub(crate) variable_count: usize,
    pub(crate) blocks: Table<Block, BlockData>,
    pub(crate) instructions: Table<Instruction, InstructionData>,
    /// Those of all the instructions.
    pub(crate) operands: Vec<Operand>,
    pub(crate) edges: Table<Edge, EdgeData>,
    /// Those of all the edges.
    pub(crate) copies: Vec<(Variable, Variable)>,
    pub(crate) loop_parents: Table<Loop, Option<Loop>>,
}

impl Function {
    /// An empty function whose variables are numbered below `variable_count`.
    pub fn new(variable_count: usize) -> Self {
        Self { variable_count, liveness_allowance: LEAST_LIVENESS_ALLOWANCE, ..Self::default() }
    }

    /// Declares a loop, after the one that encloses it. Loops only steer heuristics.
    pub fn add_loop(&mut self, parent: Option<Loop>) -> Loop {
        assert!(parent.is_none_or(|parent| parent.index() < self.loop_parents.len()));
        self.loop_parents.push(parent)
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
        })
    }

    /// Appends an instruction that destroys `clobbers` after it has read its uses.
    pub fn push(&mut self, operands: &[Operand], clobbers: RegSet) -> Instruction {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.liveness_allowance += LIVENESS_ALLOWANCE_PER_INSTRUCTION;
        let (block, operands) = (self.open_block(), start..self.operands.len() as u32);
        self.blocks[block].instructions.end += 1;
        self.instructions.push(InstructionData { operands, clobbers, constant_cost: None, block })
    }

    /// Appends an instruction that may be repeated anywhere, at the price of `cost` instructions,
    /// or deleted: it reads no variable, touches only the register of its result, and always gives
    /// the same value. Numbers, addresses and loads of unchanging memory qualify.
    pub fn push_constant(&mut self, result: Variable, cost: f32) -> Instruction {
        let constant = self.push(&[Operand::new(result, Role::Def)], RegSet::EMPTY);
        self.instructions[constant].constant_cost = Some(cost);
        constant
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
        self.blocks[from].edges.end += 1;
        self.edges.push(EdgeData { from, to, copies: start..self.copies.len() as u32 })
    }

    fn open_block(&self) -> Block {
        Block(self.blocks.len().checked_sub(1).expect("a block has been started") as u32)
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Function {
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> + use<> {
        (0..self.variable_count).map(Variable::new)
    }

    pub(crate) fn instructions(&self) -> impl DoubleEndedIterator<Item = Instruction> + use<> {
        self.instructions.keys()
    }

    pub(crate) fn instructions_of(&self, block: Block) -> impl Iterator<Item = Instruction> {
        self.blocks[block].instructions.clone().map(Instruction)
    }

    pub(crate) fn first_of(&self, block: Block) -> Instruction {
        Instruction(self.blocks[block].instructions.start)
    }

    pub(crate) fn terminator_of(&self, block: Block) -> Instruction {
        Instruction(self.blocks[block].instructions.end - 1)
    }

    pub(crate) fn edges_from(&self, block: Block) -> impl ExactSizeIterator<Item = Edge> + use<> {
        self.blocks[block].edges.clone().map(Edge)
    }

    /// The loops around a block, innermost first.
    pub(crate) fn loops_around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.blocks[block].innermost_loop, |&inner| self.loop_parents[inner])
    }

    /// The result of a constant, and the price of repeating it.
    pub(crate) fn as_constant(&self, instruction: Instruction) -> Option<(Variable, f32)> {
        let cost = self.instructions[instruction].constant_cost?;
        Some((self.operands(instruction)[0].variable, cost))
    }

    /// Where the instruction's operands lie among those of the whole function.
    pub(crate) fn operand_range(&self, instruction: Instruction) -> Range<usize> {
        widen(&self.instructions[instruction].operands)
    }

    pub(crate) fn operands(&self, instruction: Instruction) -> &[Operand] {
        &self.operands[self.operand_range(instruction)]
    }

    pub(crate) fn copies(&self, edge: Edge) -> &[(Variable, Variable)] {
        &self.copies[widen(&self.edges[edge].copies)]
    }
}
