//! Turns assigned intervals into an [`Allocation`]: a register for each operand, and each parallel
//! copy as edits in the best place.

use std::ops::Range;

use crate::collections::Groups;
use crate::function::Kind;
use crate::intervals::State;
use crate::locations::{Location, Locations};
use crate::moves::{self, Move, Scratch};
use crate::position::Point;
use crate::transfers::{self, Moment};
use crate::{Allocation, Block, Edge, Edit, Instruction, Register, RegisterSet, Role, Slot};

/// The cost of the jump that ends a block made for an edge.
const JUMP_COST: f32 = 2.0;

pub(crate) fn resolve(state: &State, locations: &Locations) -> Allocation {
    let function = state.flow.function;
    let mut allocation = Allocation { slot_count: locations.slot_count, ..Allocation::default() };
    assign_operands(state, locations, &mut allocation);

    let (inline, on_edges) = sequence_all(state, locations);
    let mut placed: Vec<(u32, Edit)> = Vec::new();
    let mut at_ends = Vec::new();
    let mut apart = Vec::new();
    for block in function.blocks() {
        let hoisted = edge_to_hoist(state, locations, &on_edges, block);
        for edge in function.edges_from(block) {
            let target = function.target(edge);
            let (list, key) = if hoisted == Some(edge) {
                (&mut at_ends, function.terminator_of(block).0)
            } else if state.flow.is_join(target) {
                (&mut apart, edge.0)
            } else {
                (&mut placed, function.first_of(target).0)
            };
            list.extend(on_edges.get(edge.index()).iter().map(|&edit| (key, edit)));
        }
    }
    placed.extend(inline.into_iter().chain(at_ends));
    allocation.before = append(&mut allocation.edits, function.instruction_count(), &placed);
    allocation.on_edge = append(&mut allocation.edits, function.edges().len(), &apart);

    for Move { to, .. } in allocation.edits.iter().flat_map(|edit| edit.transfers()) {
        match to {
            Location::Register(register) => allocation.written.insert(register),
            Location::Slot(slot) => allocation.slot_count = allocation.slot_count.max(slot.0 + 1),
            Location::Constant(_) => {}
        }
    }
    allocation
}

fn assign_operands(state: &State, locations: &Locations, allocation: &mut Allocation) {
    let (function, webs) = (state.flow.function, state.webs);
    allocation.registers.reserve(function.operand_count());
    for at in function.instructions() {
        let operands = function.operands(at);
        let is_deleted = match function.kind(at) {
            Kind::Ordinary => false,
            Kind::Copy => true,
            Kind::Constant { .. } => {
                locations.register(webs.of(operands[0].variable), at.write_point()).is_none()
            }
        };
        allocation.deleted.push(is_deleted);
        for operand in operands {
            let register_at = |point| {
                locations
                    .register(webs.of(operand.variable), point)
                    .expect("an operand has a register")
            };
            let register = match operand.role {
                _ if is_deleted => Register(0),
                Role::FixedUse(register) | Role::FixedDef(register) => register,
                Role::Use => register_at(at.read_point()),
                Role::Def | Role::EarlyDef | Role::TiedDef(_) => register_at(at.write_point()),
            };
            allocation.registers.push(register);
            if !is_deleted && operand.written().is_some() {
                allocation.written.insert(register);
            }
        }
    }
}

/// The edits inside blocks, each with the instruction that it precedes, and those of each edge.
fn sequence_all(state: &State, locations: &Locations) -> (Vec<(u32, Edit)>, Groups<Edit>) {
    let (mut inline, mut on_edges, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    let mut parallel = Vec::new();
    for group in transfers::find(state.flow, state.webs, locations)
        .chunk_by(|first, second| first.0 == second.0)
    {
        let (list, key, (before, after)) = match group[0].0 {
            Moment::Point(point, _) => {
                (&mut inline, Instruction::at(point + 1).0, (point.saturating_sub(1), point))
            }
            Moment::Edge(edge, _) => (&mut on_edges, edge.0, state.flow.ends_of(edge)),
        };
        parallel.clear();
        parallel.extend(group.iter().map(|transfer| transfer.1));
        moves::sequence(&parallel, || scratch(state, locations, before, after), &mut edits);
        list.extend(edits.drain(..).map(|edit| (key, edit)));
    }
    (inline, Groups::new(state.flow.function.edges().len(), &on_edges))
}

fn scratch(state: &State, locations: &Locations, before: Point, after: Point) -> Scratch {
    let usable = state.machine.allocatable() - state.untouched;
    Scratch {
        idle: usable - state.matrix.busy_at(before) - state.matrix.busy_at(after),
        borrowed: usable
            .iter()
            .chain(state.machine.allocatable().iter())
            .next()
            .unwrap_or(Register(0)),
        spare_slots: Slot(locations.slot_count),
    }
}

/// The edge out of a block, if any, whose edits had better run before the terminator.
///
/// That is so for a block's only edge. It is also so for a frequent critical edge, such as the back
/// edge of a loop, if the other way does not mind the edits: they then need no block and no jump.
fn edge_to_hoist(
    state: &State,
    locations: &Locations,
    on_edges: &Groups<Edit>,
    block: Block,
) -> Option<Edge> {
    let (flow, function) = (state.flow, state.flow.function);
    let edges = || function.edges_from(block);
    if edges().len() > 2 {
        return None;
    }
    let gain = |edge: Edge| {
        // The first edit may well end up in the branch's delay slot.
        let wasted = on_edges.get(edge.index()).len() as f32 - 0.75;
        JUMP_COST * flow.edge_frequency(edge)
            - wasted * (function.frequency(block) - flow.edge_frequency(edge))
    };
    let is_possible = |&edge: &Edge| {
        let edits = Effects::of(on_edges.get(edge.index()));
        let terminator = function.terminator_of(block);
        let clobbers = function.clobbers(terminator);
        let read = function.operands(terminator).iter().filter_map(|operand| match operand.role {
            Role::FixedUse(register) => Some(register),
            _ => locations.register(state.webs.of(operand.variable), terminator.read_point()),
        });
        let mut needed = read.collect::<RegisterSet>() | clobbers;
        for other in edges().filter(|&other| other != edge) {
            let others = Effects::of(on_edges.get(other.index()));
            needed |= (state.matrix.busy_at(flow.ends_of(other).1) - others.written) | others.read;
        }
        (edits.written & needed).is_empty() && (edges().len() == 1 || !edits.writes_slot)
    };
    let is_wanted = |&edge: &Edge| {
        !on_edges.get(edge.index()).is_empty()
            && (edges().len() == 1 || flow.is_join(function.target(edge)) && gain(edge) > 0.0)
    };
    edges()
        .filter(is_wanted)
        .filter(is_possible)
        .max_by(|&first, &second| gain(first).total_cmp(&gain(second)))
}

#[derive(Default)]
struct Effects {
    read: RegisterSet,
    written: RegisterSet,
    writes_slot: bool,
}

impl Effects {
    fn of(edits: &[Edit]) -> Self {
        let mut effects = Self::default();
        for Move { to, from } in edits.iter().flat_map(|edit| edit.transfers()) {
            if let Location::Register(register) = from {
                effects.read.insert(register);
            }
            match to {
                Location::Register(register) => effects.written.insert(register),
                _ => effects.writes_slot = true,
            }
        }
        effects
    }
}

/// Appends keyed edits in order of their keys, and returns the range of each key.
fn append(edits: &mut Vec<Edit>, key_count: usize, keyed: &[(u32, Edit)]) -> Vec<Range<u32>> {
    let groups = Groups::new(key_count, keyed);
    let range_of = |key| {
        let start = edits.len() as u32;
        edits.extend_from_slice(groups.get(key));
        start..edits.len() as u32
    };
    (0..key_count).map(range_of).collect()
}
