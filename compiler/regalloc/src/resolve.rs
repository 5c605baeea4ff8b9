//! Turns assigned intervals into an [`Allocation`]: a register for each operand, and each parallel
//! copy as edits in the best place.

use cpu0_ids::{Lists, Table};
use cpu0_isa::{Reg, RegSet};

use crate::allocation::{Allocation, Edit, Location, Move};
use crate::function::{Operand, Role};
use crate::ids::{Block, Edge, Instruction, Slot};
use crate::locations::Locations;
use crate::moves::{self, Scratch};
use crate::position::Point;
use crate::problem::Problem;
use crate::transfers::{self, Moment};

/// The cost of the jump that ends a block made for an edge.
const JUMP_COST: f32 = 2.0;

pub(crate) fn resolve(problem: &Problem, locations: &Locations) -> Allocation {
    let (function, resolver) = (problem.flow.function, Resolver { problem, locations });
    let (inline, on_edges) = resolver.sequence_all();
    // An edge's code goes to the end of its source, to the start of its target, or between them.
    let (mut at_ends, mut at_starts, mut between) = (Vec::new(), Vec::new(), Vec::new());
    for block in function.blocks.keys() {
        let hoisted = resolver.edge_to_hoist(&on_edges, block);
        for edge in function.edges_from(block) {
            let target = function.edges[edge].to;
            for &edit in on_edges.get(edge) {
                if hoisted == Some(edge) {
                    at_ends.push((function.terminator_of(block), edit));
                } else if problem.flow.is_join(target) {
                    between.push((edge, edit));
                } else {
                    at_starts.push((function.first_of(target), edit));
                }
            }
        }
    }
    let before = [at_starts, inline, at_ends].concat();
    // Breaking a cycle of moves may have taken spare slots.
    let edits = before.iter().map(|entry| entry.1).chain(between.iter().map(|entry| entry.1));
    let slot_count = edits.fold(locations.slot_count, |count, edit| match edit {
        Edit::Spill { to, .. } => count.max(to.0 + 1),
        _ => count,
    });
    let (registers, deleted) = resolver.assign_operands();
    let before = Lists::from_pairs(function.instructions.len(), &before);
    let on_edge = Lists::from_pairs(function.edges.len(), &between);
    Allocation { registers, deleted, before, on_edge, slot_count }
}

struct Resolver<'a> {
    problem: &'a Problem<'a>,
    locations: &'a Locations<'a>,
}

impl Resolver<'_> {
    /// The register of an operand. Only the result of a constant may have none.
    fn register(&self, at: Instruction, operand: &Operand) -> Option<Reg> {
        let web = self.problem.webs.of(operand.variable);
        match operand.role {
            Role::FixedUse(register) | Role::FixedDef(register) => Some(register),
            Role::Use => self.locations.register(web, at.read_point()),
            Role::Def | Role::TiedDef(_) => self.locations.register(web, at.write_point()),
        }
    }

    /// The register of each operand; and which instructions go, being constants that got no register.
    fn assign_operands(&self) -> (Vec<Reg>, Table<Instruction, bool>) {
        let function = self.problem.flow.function;
        let mut registers = Vec::with_capacity(function.operands.len());
        let mut deleted = Table::default();
        for at in function.instructions() {
            let mut is_deleted = false;
            for operand in function.operands(at) {
                let register = self.register(at, operand);
                is_deleted = register.is_none();
                assert!(
                    !is_deleted || function.as_constant(at).is_some(),
                    "an operand has a register"
                );
                registers.push(register.unwrap_or(Reg::ZERO));
            }
            deleted.push(is_deleted);
        }
        (registers, deleted)
    }

    /// The edits inside blocks, each with the instruction that it precedes, and those of each edge.
    fn sequence_all(&self) -> (Vec<(Instruction, Edit)>, Lists<Edge, Edit>) {
        let Resolver { problem, locations } = *self;
        let (mut inline, mut on_edges, mut edits) = (Vec::new(), Vec::new(), Vec::new());
        let mut parallel = Vec::new();
        let transfers = transfers::find(problem.flow, problem.webs, locations);
        for group in transfers.chunk_by(|first, second| first.0 == second.0) {
            parallel.clear();
            parallel.extend(group.iter().map(|transfer| transfer.1));
            let mut sequence = |ends| moves::sequence(&parallel, || self.scratch(ends), &mut edits);
            match group[0].0 {
                Moment::Point(point, _) => {
                    sequence((point.saturating_sub(1), point));
                    // A move at the write point of one instruction precedes the next; any other, its own.
                    inline.extend(edits.drain(..).map(|edit| (Instruction::at(point + 1), edit)));
                }
                Moment::Edge(edge, _) => {
                    sequence(problem.flow.edges[edge].ends);
                    on_edges.extend(edits.drain(..).map(|edit| (edge, edit)));
                }
            }
        }
        (inline, Lists::from_pairs(problem.flow.function.edges.len(), &on_edges))
    }

    /// What a parallel copy between two points may use.
    fn scratch(&self, (before, after): (Point, Point)) -> Scratch {
        let Resolver { problem, locations } = *self;
        let usable = problem.machine.allocatable() - problem.untouched;
        let any = usable.registers().chain(problem.machine.allocatable().registers()).next();
        Scratch {
            idle: usable - problem.matrix.busy_at(before) - problem.matrix.busy_at(after),
            borrowed: any.unwrap_or(Reg::ZERO),
            spare_slots: Slot(locations.slot_count),
        }
    }

    /// The edge out of a block, if any, whose edits had better run before the terminator.
    ///
    /// That is so for a block's only edge. It is also so for a frequent critical edge, such as the back
    /// edge of a loop, if the other way does not mind the edits: they then need no block and no jump.
    fn edge_to_hoist(&self, on_edges: &Lists<Edge, Edit>, block: Block) -> Option<Edge> {
        let Problem { flow, matrix, .. } = self.problem;
        let function = flow.function;
        let edges = || function.edges_from(block);
        if edges().len() > 2 {
            return None;
        }
        let gain = |edge: Edge| {
            // The first edit may well end up in the branch's delay slot.
            let wasted = on_edges.get(edge).len() as f32 - 0.75;
            let taken = flow.edges[edge].frequency;
            JUMP_COST * taken - wasted * (function.blocks[block].frequency - taken)
        };
        let is_possible = |&edge: &Edge| {
            let edits = Effects::of(on_edges.get(edge));
            let terminator = function.terminator_of(block);
            let read =
                function.operands(terminator).iter().filter_map(|it| self.register(terminator, it));
            let mut needed = read.collect::<RegSet>() | function.instructions[terminator].clobbers;
            for other in edges().filter(|&other| other != edge) {
                let others = Effects::of(on_edges.get(other));
                needed |= (matrix.busy_at(flow.edges[other].ends.1) - others.written) | others.read;
            }
            (edits.written & needed).is_empty() && (edges().len() == 1 || !edits.writes_slot)
        };
        let is_wanted = |&edge: &Edge| {
            !on_edges.get(edge).is_empty()
                && (edges().len() == 1 || flow.is_join(function.edges[edge].to) && gain(edge) > 0.0)
        };
        let choices = edges().filter(is_wanted).filter(is_possible);
        choices.max_by(|&first, &second| gain(first).total_cmp(&gain(second)))
    }
}

#[derive(Default)]
struct Effects {
    read: RegSet,
    written: RegSet,
    writes_slot: bool,
}

impl Effects {
    fn of(edits: &[Edit]) -> Self {
        let mut effects = Self::default();
        for Move { to, from } in edits.iter().flat_map(|edit| edit.transfers()) {
            if let Location::Register(register) = from {
                effects.read |= RegSet::of(register);
            }
            match to {
                Location::Register(register) => effects.written |= RegSet::of(register),
                _ => effects.writes_slot = true,
            }
        }
        effects
    }
}
