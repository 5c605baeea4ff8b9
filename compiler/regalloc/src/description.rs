//! A problem as plain data, for an allocator in another language. `docs/json.md` has each field.
//!
//! Its *variables* are the whole webs. One that is homebound is settled already, and is left out.

use std::collections::{BTreeMap, BTreeSet};

use cpu0_isa::{Reg, RegSet};
use itertools::Itertools;
use serde::Serialize;

use crate::error::Error;
use crate::function::{Operand, Role};
use crate::ids::{Block, Instruction, IntervalId, Variable};
use crate::mention::Partner;
use crate::position::Segment;
use crate::problem::Problem;

/// The interference graph grows with the square of the pressure, so it has a limit.
const MOST_OVERLAPS: usize = 2_000_000;

#[derive(Serialize)]
pub struct Description {
    function: String,
    registers: Vec<String>,
    costly: Vec<String>,
    pub variables: Vec<VariableDescription>,
    blocks: Vec<BlockDescription>,
}

#[derive(Serialize)]
pub struct VariableDescription {
    #[serde(skip)]
    pub interval: IntervalId,
    pub name: String,
    ranges: Vec<Segment>,
    interferes: Vec<String>,
    allowed: Vec<String>,
    spill_cost: f32,
    spillable: bool,
    constant: bool,
    loop_depths: Vec<u32>,
    hints: BTreeMap<String, f32>,
    moves: BTreeMap<String, f32>,
}

#[derive(Serialize)]
struct BlockDescription {
    frequency: f32,
    loop_depth: u32,
    instructions: Vec<InstructionDescription>,
    successors: Vec<Successor>,
}

#[derive(Serialize)]
struct InstructionDescription {
    index: u32,
    uses: Vec<String>,
    defs: Vec<String>,
    fixed: Vec<String>,
    clobbers: Vec<String>,
}

#[derive(Serialize)]
struct Successor {
    block: u32,
    copies: Vec<(Option<String>, Option<String>)>,
}

fn spell(registers: impl IntoIterator<Item = Reg>) -> Vec<String> {
    registers.into_iter().map(|register| register.to_string()).collect()
}

impl Problem<'_> {
    /// All that there is to know, before the first move.
    pub fn describe(&self) -> Result<Description, Error> {
        self.check_overlaps()?;
        let graph = self.interference_graph();
        let name = |&id: &IntervalId| self.web_name(self[id].web);
        let variable = |(id, neighbours): (&IntervalId, &BTreeSet<IntervalId>)| {
            let neighbours = neighbours.iter().filter_map(name);
            Some(self.describe_variable(*id, name(id)?, neighbours.collect()))
        };
        let function = self.flow.function;
        Ok(Description {
            function: function.name.clone(),
            registers: spell(self.registers().iter().copied()),
            costly: self.offered(self.untouched),
            variables: graph.iter().filter_map(variable).collect(),
            blocks: function.blocks.keys().map(|block| self.describe_block(block)).collect(),
        })
    }

    fn check_overlaps(&self) -> Result<(), Error> {
        let segments = self.waiting().into_iter().flat_map(|id| self[id].range.iter());
        let segments = segments.sorted_unstable().collect_vec();
        let overlaps = |(index, segment): (usize, &&Segment)| {
            segments[index + 1..].partition_point(|later| later.start < segment.end)
        };
        if segments.iter().enumerate().map(overlaps).fold(0, usize::saturating_add) > MOST_OVERLAPS
        {
            return Err(format!("more than {MOST_OVERLAPS} pairs of live ranges overlap").into());
        }
        Ok(())
    }

    fn web_name(&self, variable: Variable) -> Option<String> {
        let web = self.webs.of(variable);
        let is_listed = !self.webs.is_homebound[web] && !self.webs.range(web).is_empty();
        is_listed.then(|| format!("v{}", web.0))
    }

    fn offered(&self, set: RegSet) -> Vec<String> {
        spell(self.registers().iter().copied().filter(|&register| set.contains(register)))
    }

    fn describe_variable(
        &self,
        id: IntervalId,
        name: String,
        interferes: Vec<String>,
    ) -> VariableDescription {
        let mut moves = BTreeMap::new();
        for mention in self.mentions(id) {
            if let Some(Partner::Variable(other, _)) = mention.partner
                && let Some(other) = self.web_name(other)
            {
                *moves.entry(other).or_default() += mention.price;
            }
        }
        let (interval, allowed) = (&self[id], self.allowed(id));
        let hints = self.hints(id);
        let hints = hints.iter().filter(|hint| allowed.contains(&hint.0));
        VariableDescription {
            interval: id,
            name,
            ranges: interval.range.to_vec(),
            interferes,
            hints: hints.map(|(register, gain)| (register.to_string(), gain)).collect(),
            allowed: spell(allowed),
            spill_cost: interval.cost,
            spillable: !interval.is_minimal,
            constant: self.webs.constants[interval.web].is_some(),
            loop_depths: self.loop_depths(id).collect(),
            moves,
        }
    }

    fn describe_block(&self, block: Block) -> BlockDescription {
        let function = self.flow.function;
        let successors = function.edges_from(block).map(|edge| {
            let copies = function.copies(edge).iter();
            let copies = copies.map(|&(to, from)| (self.web_name(to), self.web_name(from)));
            Successor { block: function.edges[edge].to.0, copies: copies.collect() }
        });
        BlockDescription {
            frequency: function.blocks[block].frequency,
            loop_depth: self.flow.depth(function.blocks[block].innermost_loop),
            instructions: function
                .instructions_of(block)
                .map(|it| self.describe_instruction(it))
                .collect(),
            successors: successors.collect(),
        }
    }

    fn describe_instruction(&self, instruction: Instruction) -> InstructionDescription {
        let function = self.flow.function;
        let operands = || function.operands(instruction).iter().copied();
        let names = |pick: fn(Operand) -> Option<Variable>| {
            operands().filter_map(|operand| self.web_name(pick(operand)?)).collect()
        };
        let fixed = operands().filter_map(|operand| match operand.role {
            Role::FixedUse(register) | Role::FixedDef(register) => Some(register),
            _ => None,
        });
        InstructionDescription {
            index: instruction.0,
            uses: names(Operand::read),
            defs: names(Operand::written),
            fixed: self.offered(fixed.collect()),
            clobbers: self.offered(function.instructions[instruction].clobbers),
        }
    }
}
