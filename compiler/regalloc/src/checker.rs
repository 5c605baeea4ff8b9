//! A symbolic checker of allocations, in the manner of regalloc2's.
//!
//! It runs the allocated function on facts of the form "this location holds the current value of
//! that variable". Where paths meet, only what is true on all of them survives. At the fixed point,
//! every operand must find its variable in its register. The checker shares no analysis with the
//! allocators: it knows nothing of liveness, webs or intervals.

use std::collections::BTreeSet;
use std::fmt;

use crate::function::Kind;
use crate::locations::Location;
use crate::moves::Move;
use crate::{
    Allocation, Block, Edit, Function, Instruction, Machine, Register, RegisterSet, Role, Variable,
};

/// What is wrong with an allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckError {
    /// The faulty instruction, or the one next to the faulty edit.
    pub instruction: Instruction,
    pub problem: String,
}

impl fmt::Display for CheckError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "wrong register allocation at instruction {}: {}",
            self.instruction.0, self.problem
        )
    }
}

impl std::error::Error for CheckError {}

/// Proves that every use sees the right value on every path, and that every constraint is met.
pub fn check(
    function: &Function,
    machine: &Machine,
    allocation: &Allocation,
) -> Result<(), CheckError> {
    let checker = Checker {
        function,
        allocation,
        allocatable: machine.allocatable(),
        constants: constants(function),
    };
    for instruction in function.instructions() {
        checker
            .check_constraints(instruction)
            .map_err(|problem| CheckError { instruction, problem })?;
    }

    // Facts only ever shrink, so a use that fails on the way would fail at the fixed point too.
    let mut on_entry: Vec<Option<Facts>> = vec![None; function.block_count()];
    let mut pending = BTreeSet::new();
    if let Some(entry) = on_entry.first_mut() {
        *entry = Some(Facts::default());
        pending.insert(Block(0));
    }
    let mut last = Block(0);
    while let Some(block) = pending.range(last..).next().or(pending.first()).copied() {
        pending.remove(&block);
        last = block;
        let mut facts = on_entry[block.index()].clone().unwrap_or_default();
        for instruction in function.instructions_of(block) {
            checker
                .run(instruction, &mut facts)
                .map_err(|problem| CheckError { instruction, problem })?;
        }
        for edge in function.edges_from(block) {
            let mut facts = facts.clone();
            allocation.on_edge(edge).iter().for_each(|&edit| checker.apply(edit, &mut facts));
            checker.copy(function.copies(edge), &mut facts);
            if facts.meet_into(&mut on_entry[function.target(edge).index()]) {
                pending.insert(function.target(edge));
            }
        }
    }
    Ok(())
}

/// For each variable, its only definition, if that is a constant.
fn constants(function: &Function) -> Vec<Option<Instruction>> {
    let mut constants = vec![None; function.variable_count()];
    let mut is_defined = vec![false; function.variable_count()];
    for at in function.instructions() {
        for variable in function.operands(at).iter().filter_map(|operand| operand.written()) {
            let is_first = !std::mem::replace(&mut is_defined[variable.index()], true);
            constants[variable.index()] =
                (is_first && matches!(function.kind(at), Kind::Constant { .. })).then_some(at);
        }
    }
    function
        .edges()
        .flat_map(|edge| function.copies(edge))
        .for_each(|copy| constants[copy.0.index()] = None);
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
    allocatable: RegisterSet,
    constants: Vec<Option<Instruction>>,
}

impl Checker<'_> {
    /// The variable that always has the value of this instruction, if there is one.
    fn constant_result(&self, instruction: Instruction) -> Option<Variable> {
        let result = || self.function.operands(instruction)[0].variable;
        matches!(self.function.kind(instruction), Kind::Constant { .. })
            .then(result)
            .filter(|result| self.constants[result.index()].is_some())
    }

    fn run(&self, instruction: Instruction, facts: &mut Facts) -> Result<(), String> {
        let operands = self.function.operands(instruction);
        self.allocation.before(instruction).iter().for_each(|&edit| self.apply(edit, facts));
        if self.function.kind(instruction) == Kind::Copy {
            self.copy(&[(operands[0].variable, operands[1].variable)], facts);
            return Ok(());
        }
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
                return Err(format!("r{} does not hold v{} on every path", register.0, variable.0));
            }
        }
        self.function
            .clobbers(instruction)
            .iter()
            .for_each(|register| facts.overwrite(Location::Register(register)));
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
            gained.extend(
                self.constants[from.index()].map(|constant| (Location::Constant(constant), to)),
            );
        }
        facts.0.retain(|fact| copies.iter().all(|copy| copy.0 != fact.1));
        facts.0.extend(gained);
    }

    /// Everything that does not depend on the path taken.
    fn check_constraints(&self, instruction: Instruction) -> Result<(), String> {
        let (function, allocation) = (self.function, self.allocation);
        let block = function.block_of(instruction);
        let edges =
            function.edges_from(block).filter(|_| instruction == function.terminator_of(block));
        let operands = function.operands(instruction);
        let arguments = operands.iter().filter_map(|operand| match operand.role {
            Role::FixedUse(register) => Some(register),
            _ => None,
        });
        let writable = self.allocatable | arguments.collect();
        for edit in allocation
            .before(instruction)
            .iter()
            .chain(edges.flat_map(|edge| allocation.on_edge(edge)))
        {
            edit.transfers()
                .try_for_each(|transfer| self.check_destination(transfer.to, writable))?;
        }

        let must_stay =
            function.kind(instruction) != Kind::Copy && self.constant_result(instruction).is_none();
        match allocation.is_deleted(instruction) {
            true if must_stay => return Err("it is deleted".into()),
            true => return Ok(()),
            false if function.kind(instruction) == Kind::Copy => {
                return Err("a copy is kept".into());
            }
            false => {}
        }
        let registers = allocation.registers(function, instruction);
        for (index, (operand, &register)) in operands.iter().zip(registers).enumerate() {
            let mut sharers = (0..operands.len())
                .filter(|&other| other != index && registers[other] == register)
                .map(|other| operands[other]);
            let is_clobbered = function.clobbers(instruction).contains(register);
            let is_allowed = match operand.role {
                Role::FixedUse(fixed) => register == fixed,
                Role::FixedDef(fixed) => register == fixed,
                _ if !self.allocatable.contains(register) => false,
                Role::Use => true,
                Role::Def | Role::TiedDef(_) => {
                    !is_clobbered && sharers.all(|other| other.written().is_none())
                }
                Role::EarlyDef => !is_clobbered && sharers.next().is_none(),
            };
            if !is_allowed {
                return Err(format!(
                    "operand {index} ({:?}) may not be in r{}",
                    operand.role, register.0
                ));
            }
            if operand.written().is_some() {
                self.check_destination(
                    Location::Register(register),
                    [register].into_iter().collect(),
                )?;
            }
        }
        Ok(())
    }

    fn check_destination(
        &self,
        destination: Location,
        writable: RegisterSet,
    ) -> Result<(), String> {
        match destination {
            Location::Register(Register(number)) if !writable.contains(Register(number)) => {
                Err(format!("an edit writes the reserved r{number}"))
            }
            Location::Register(register)
                if !self.allocation.written_registers().contains(register) =>
            {
                Err(format!("r{} is written but not declared", register.0))
            }
            Location::Slot(slot) if slot.index() >= self.allocation.slot_count() => {
                Err(format!("slot {} does not exist", slot.0))
            }
            _ => Ok(()),
        }
    }
}
