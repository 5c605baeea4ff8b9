//! A symbolic checker of allocations, in the manner of regalloc2's.
//!
//! It runs the allocated function on facts of the form "this location holds the current value of
//! that variable". Where paths meet, only what is true on all of them survives. At the fixed point,
//! every operand must find its variable in its register. The checker shares no analysis with the
//! allocators: it knows nothing of liveness, webs or intervals.

use std::collections::BTreeSet;

use cpu0_ids::Table;
use cpu0_isa::RegSet;

use crate::allocation::{Allocation, Edit, Location, Move};
use crate::error::Error;
use crate::function::{Function, InstructionData, Machine, Role};
use crate::ids::{Block, Instruction, Variable};

/// Proves that every use sees the right value on every path, and that every constraint is met.
pub fn check(function: &Function, machine: &Machine, allocation: &Allocation) -> Result<(), Error> {
    let (allocatable, constants) = (machine.allocatable(), constants(function));
    let checker = Checker { function, allocation, allocatable, constants };
    for at in function.instructions() {
        checker.check_constraints(at).map_err(|message| Error::at(at, message))?;
    }

    // Facts only ever shrink, so a use that fails on the way would fail at the fixed point too.
    let mut on_entry: Table<Block, Option<Facts>> = Table::filled(function.blocks.len(), None);
    let mut pending: BTreeSet<Block> = function.blocks.keys().take(1).collect();
    let mut last = Block(0);
    while let Some(block) = pending.range(last..).next().or(pending.first()).copied() {
        pending.remove(&block);
        last = block;
        let mut facts = on_entry[block].clone().unwrap_or_default();
        for at in function.instructions_of(block) {
            checker.run(at, &mut facts).map_err(|message| Error::at(at, message))?;
        }
        for edge in function.edges_from(block) {
            let mut facts = facts.clone();
            allocation.on_edge(edge).iter().for_each(|&edit| checker.apply(edit, &mut facts));
            checker.copy(function.copies(edge), &mut facts);
            if facts.meet_into(&mut on_entry[function.edges[edge].to]) {
                pending.insert(function.edges[edge].to);
            }
        }
    }
    Ok(())
}

/// For each variable, its only definition, if that is a constant.
fn constants(function: &Function) -> Table<Variable, Option<Instruction>> {
    let mut constants = Table::filled(function.variable_count, None);
    let mut is_defined = Table::filled(function.variable_count, false);
    for at in function.instructions() {
        for variable in function.operands(at).iter().filter_map(|operand| operand.written()) {
            let is_first = !std::mem::replace(&mut is_defined[variable], true);
            constants[variable] = (is_first && function.as_constant(at).is_some()).then_some(at);
        }
    }
    function.copies.iter().for_each(|&(result, _)| constants[result] = None);
    constants
}

#[derive(Clone, Default)]
struct Facts(Vec<(Location, Variable)>);

impl Facts {
    /// Keeps in `known` only what is true here too, and returns whether that changed it.
    fn meet_into(mut self, known: &mut Option<Facts>) -> bool {
        self.0.sort_unstable();
        let Some(known) = known else { return known.replace(self).is_none() };
        let count = known.0.len();
        known.0.retain(|fact| self.0.binary_search(fact).is_ok());
        known.0.len() < count
    }

    fn overwrite(&mut self, location: Location) {
        self.0.retain(|fact| fact.0 != location);
    }
}

struct Checker<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    allocatable: RegSet,
    constants: Table<Variable, Option<Instruction>>,
}

impl Checker<'_> {
    /// The variable that always has the value of this instruction, if there is one.
    fn constant_result(&self, instruction: Instruction) -> Option<Variable> {
        let (result, _) = self.function.as_constant(instruction)?;
        self.constants[result].map(|_| result)
    }

    fn run(&self, instruction: Instruction, facts: &mut Facts) -> Result<(), String> {
        let operands = self.function.operands(instruction);
        self.allocation.before(instruction).iter().for_each(|&edit| self.apply(edit, facts));
        let registers = self.allocation.registers(self.function, instruction);
        if self.constant_result(instruction).is_some() {
            if !self.allocation.is_deleted(instruction) {
                self.apply(Edit::Rematerialise { to: registers[0], constant: instruction }, facts);
            }
            return Ok(());
        }
        for (operand, &register) in operands.iter().zip(registers) {
            if let Some(variable) = operand.read()
                && !facts.0.contains(&(Location::Register(register), variable))
            {
                return Err(format!("on some path, {register} does not hold v{}", variable.0));
            }
        }
        let clobbers = self.function.instructions[instruction].clobbers;
        clobbers.registers().for_each(|register| facts.overwrite(Location::Register(register)));
        for (operand, &register) in operands.iter().zip(registers) {
            if let Some(variable) = operand.written() {
                facts.0.retain(|fact| fact.0 != Location::Register(register) && fact.1 != variable);
                facts.0.push((Location::Register(register), variable));
            }
        }
        Ok(())
    }

    fn apply(&self, edit: Edit, facts: &mut Facts) {
        let mut gained = Vec::new();
        for Move { to, from } in edit.transfers() {
            gained.extend(facts.0.iter().filter(|fact| fact.0 == from).map(|fact| (to, fact.1)));
            if let Location::Constant(constant) = from {
                gained.extend(self.constant_result(constant).map(|result| (to, result)));
            }
        }
        edit.transfers().for_each(|transfer| facts.overwrite(transfer.to));
        facts.0.extend(gained);
    }

    /// A parallel copy of variables moves nothing: whatever held a source now holds its result too.
    fn copy(&self, copies: &[(Variable, Variable)], facts: &mut Facts) {
        let mut gained = Vec::new();
        for &(to, from) in copies {
            gained.extend(facts.0.iter().filter(|fact| fact.1 == from).map(|fact| (fact.0, to)));
            gained.extend(self.constants[from].map(|constant| (Location::Constant(constant), to)));
        }
        facts.0.retain(|fact| copies.iter().all(|copy| copy.0 != fact.1));
        facts.0.extend(gained);
    }

    /// Everything that does not depend on the path taken.
    fn check_constraints(&self, instruction: Instruction) -> Result<(), String> {
        let (function, allocation) = (self.function, self.allocation);
        let InstructionData { block, clobbers, .. } = function.instructions[instruction];
        let edges =
            function.edges_from(block).filter(|_| instruction == function.terminator_of(block));
        let operands = function.operands(instruction);
        let arguments = operands.iter().filter_map(|operand| match operand.role {
            Role::FixedUse(register) => Some(register),
            _ => None,
        });
        let writable = self.allocatable | arguments.collect();
        let on_edges = edges.flat_map(|edge| allocation.on_edge(edge));
        for edit in allocation.before(instruction).iter().chain(on_edges) {
            edit.transfers().try_for_each(|it| self.check_destination(it.to, writable))?;
        }

        if allocation.is_deleted(instruction) {
            let constant = self.constant_result(instruction);
            return constant.map(|_| ()).ok_or("more than a constant is deleted".into());
        }
        let registers = allocation.registers(function, instruction);
        let mut written = RegSet::EMPTY;
        for (operand, &register) in operands.iter().zip(registers) {
            let is_allowed = match operand.role {
                Role::FixedUse(fixed) | Role::FixedDef(fixed) => register == fixed,
                Role::Use => self.allocatable.contains(register),
                Role::Def | Role::TiedDef(_) => (self.allocatable - clobbers).contains(register),
            };
            let is_result = operand.written().is_some();
            if !is_allowed || is_result && written.contains(register) {
                return Err(format!("v{} may not be in {register}", operand.variable.0));
            }
            written |= if is_result { RegSet::of(register) } else { RegSet::EMPTY };
        }
        Ok(())
    }

    fn check_destination(&self, destination: Location, writable: RegSet) -> Result<(), String> {
        match destination {
            Location::Register(register) if !writable.contains(register) => {
                Err(format!("an edit writes the reserved {register}"))
            }
            Location::Slot(slot) if slot.0 >= self.allocation.slot_count => {
                Err(format!("an edit writes slot {}, which does not exist,", slot.0))
            }
            _ => Ok(()),
        }
    }
}
