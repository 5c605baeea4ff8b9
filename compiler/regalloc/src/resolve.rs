//! Turns assigned intervals into an [`Allocation`]: a register for each operand, and each parallel
//! copy as edits in the best place.

use cpu0_ids::{Lists, Table};
use cpu0_isa::{Reg, RegSet};

use crate::allocation::{Allocation, Edit, Location, Move};
use crate::function::Role;
use crate::ids::{Block, Edge, Instruction, Slot};
use crate::locations::Locations;
use crate::moves::{self, Scratch};
use crate::position::Point;
use crate::problem::Problem;
use crate::transfers::{self, Moment};

/// The cost of the jump that ends a block made for an edge.
const JUMP_COST: f32 = 2.0;

pub(crate) fn resolve(problem: &Problem, locations: &Locations) -> Allocation {
    let function = problem.flow.function;
    let (inline, on_edges) = sequence_all(problem, locations);
    // An edge's code goes to the end of its source, to the start of its target, or between them.
    let (mut at_ends, mut at_starts, mut between) = (Vec::new(), Vec::new(), Vec::new());
    for block in function.blocks() {
        let hoisted = edge_to_hoist(problem, locations, &on_edges, block);
        for edge in function.edges_from(block) {
            let target = function.target(edge);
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
    let (registers, deleted) = assign_operands(problem, locations);
    Allocation {
        registers,
        deleted,
        before: Lists::from_pairs(function.instruction_count(), &before),
        on_edge: Lists::from_pairs(function.edges().len(), &between),
        slot_count,
    }
}

/// The register of each operand; and which instructions go, being constants that got no register.
fn assign_operands(
    problem: &Problem,
    locations: &Locations,
) -> (Vec<Reg>, Table<Instruction, bool>) {
    let function = problem.flow.function;
    let (mut registers, mut deleted) =
        (Vec::with_capacity(function.operand_count()), Table::default());
    for at in function.instructions() {
        let mut is_deleted = false;
        for operand in function.operands(at) {
            let web = problem.webs.of(operand.variable);
            let register = match operand.role {
                Role::FixedUse(register) | Role::FixedDef(register) => Some(register),
                Role::Use => locations.register(web, at.read_point()),
                Role::Def | Role::TiedDef(_) => locations.register(web, at.write_point()),
            };
            is_deleted = register.is_none();
            assert!(!is_deleted || function.as_constant(at).is_some(), "an operand has a register");
            registers.push(register.unwrap_or(Reg::ZERO));
        }
        deleted.push(is_deleted);
    }
    (registers, deleted)
}

/// The edits inside blocks, each with the instruction that it precedes, and those of each edge.
fn sequence_all(
    problem: &Problem,
    locations: &Locations,
) -> (Vec<(Instruction, Edit)>, Lists<Edge, Edit>) {
    let (mut inline, mut on_edges, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    let mut parallel = Vec::new();
    let transfers = transfers::find(problem.flow, problem.webs, locations);
    for group in transfers.chunk_by(|first, second| first.0 == second.0) {
        parallel.clear();
        parallel.extend(group.iter().map(|transfer| transfer.1));
        let mut sequence = |(before, after)| {
            moves::sequence(&parallel, || scratch(problem, locations, before, after), &mut edits)
        };
        match group[0].0 {
            Moment::Point(point, _) => {
                sequence((point.saturating_sub(1), point));
                inline.extend(edits.drain(..).map(|edit| (Instruction::at(point + 1), edit)));
            }
            Moment::Edge(edge, _) => {
                sequence(problem.flow.ends_of(edge));
                on_edges.extend(edits.drain(..).map(|edit| (edge, edit)));
            }
        }
    }
    (inline, Lists::from_pairs(problem.flow.function.edges().len(), &on_edges))
}

fn scratch(problem: &Problem, locations: &Locations, before: Point, after: Point) -> Scratch {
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
fn edge_to_hoist(
    problem: &Problem,
    locations: &Locations,
    on_edges: &Lists<Edge, Edit>,
    block: Block,
) -> Option<Edge> {
    let (flow, function) = (problem.flow, problem.flow.function);
    let edges = || function.edges_from(block);
    if edges().len() > 2 {
        return None;
    }
    let gain = |edge: Edge| {
        // The first edit may well end up in the branch's delay slot.
        let wasted = on_edges.get(edge).len() as f32 - 0.75;
        JUMP_COST * flow.edge_frequency(edge)
            - wasted * (function.frequency(block) - flow.edge_frequency(edge))
    };
    let is_possible = |&edge: &Edge| {
        let edits = Effects::of(on_edges.get(edge));
        let terminator = function.terminator_of(block);
        let clobbers = function.clobbers(terminator);
        let read = function.operands(terminator).iter().filter_map(|operand| match operand.role {
            Role::FixedUse(register) => Some(register),
            _ => locations.register(problem.webs.of(operand.variable), terminator.read_point()),
        });
        let mut needed = read.collect::<RegSet>() | clobbers;
        for other in edges().filter(|&other| other != edge) {
            let others = Effects::of(on_edges.get(other));
            needed |=
                (problem.matrix.busy_at(flow.ends_of(other).1) - others.written) | others.read;
        }
        (edits.written & needed).is_empty() && (edges().len() == 1 || !edits.writes_slot)
    };
    let is_wanted = |&edge: &Edge| {
        !on_edges.get(edge).is_empty()
            && (edges().len() == 1 || flow.is_join(function.target(edge)) && gain(edge) > 0.0)
    };
    edges()
        .filter(is_wanted)
        .filter(is_possible)
        .max_by(|&first, &second| gain(first).total_cmp(&gain(second)))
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
