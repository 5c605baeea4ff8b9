//! Describes a function to the register allocator, and rewrites it by the answer.
//!
//! The allocator also takes the function out of SSA form: block arguments go to it as parallel
//! copies. Only jumps have them, but any edge may come back with code of its own.

use cpu0_elf::Operator;
use cpu0_ir::Location;
use cpu0_isa::{Op, RegSet};
use cpu0_regalloc as regalloc;
use cpu0_regalloc::{Allocation, Edit, Machine, Operand, Report, Role, Slot, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::context::Context;
use crate::convention::{ALLOCATION_ORDER, PRESERVED};
use crate::error::Error;
use crate::mir::{
    Area, Bindings, Function, Id, Immediate, Instruction, Object, Opcode, Register, Shape, Table,
    entry, written_by,
};
use crate::options::{Goal, MOST_REGISTERS};
use crate::statistics::Statistics;

/// The allocator often walks the loops around a block, so deeper ones count as part of their parent.
const DEEPEST_LOOP: u32 = 32;

/// Replaces every virtual register by a physical one. Returns the allocator's account of that, if
/// listings are wanted.
pub fn allocate(
    context: &Context,
    function: &mut Function,
    shape: &Shape,
    statistics: &mut Statistics,
) -> Result<Option<Report>, Error> {
    let options = context.options;
    let (mut problem, constants) = describe(function, shape, options.goal);
    problem.name.clone_from(&context.module.symbols[function.symbol].name);
    let mut report = options.listings.then(Report::default);
    let allocation = loop {
        let machine = machine(context, function);
        let blame = |error| failure(context, function, error);
        let allocation =
            options.allocator.allocate(&problem, &machine, report.as_mut()).map_err(blame)?;
        if options.verify {
            regalloc::check(&problem, &machine, &allocation).map_err(blame)?;
        }
        // Spills may make the frame so large that `$at` is needed after all, and then we start again.
        let had_at = !function.frame.is_large() && !function.jumps_far;
        function.frame.spill_count = allocation.slot_count() as u32;
        if !(had_at && function.frame.is_large()) {
            break allocation;
        }
    };
    let base = function.frame.base();
    Rewriter { problem: &problem, allocation: &allocation, constants, base, statistics }
        .rewrite(function);
    Ok(report)
}

fn variable(register: Register) -> Variable {
    Variable((register.index() - Register::PHYSICAL) as u32)
}

/// Names the allocator, and shows the instruction as `--print=intervals` does.
fn failure(context: &Context, function: &Function, error: regalloc::Error) -> Error {
    let mut message = format!("register allocator `{}`: {error}", context.options.allocator.name());
    let culprit = error.instruction.and_then(|at| function.code().nth(at.index()));
    if let Some(instruction) = culprit {
        message += &format!(", `{}`", function.display(instruction, &context.module.symbols));
    }
    let location = culprit.map_or_else(Location::default, |it| it.location);
    context.error(function.symbol, location, message)
}

fn machine(context: &Context, function: &Function) -> Machine {
    // What the entry block's calls destroy has to be saved in any case.
    let costly = PRESERVED - written_by(&function.blocks[entry()].instructions);
    let is_reserved = |register| match register {
        Register::AT => function.frame.is_large() || function.jumps_far,
        Register::LR => function.jumps_far,
        _ => register == function.frame.base(),
    };
    let usable = ALLOCATION_ORDER.into_iter().filter(|&register| !is_reserved(register));
    let offered = usable.take(context.options.registers.unwrap_or(MOST_REGISTERS));
    Machine { order: offered.map(Register::field).collect(), costly, first_use_cost: 2.0 }
}

type Constants = FxHashMap<regalloc::Instruction, Instruction>;

fn describe(function: &Function, shape: &Shape, goal: Goal) -> (regalloc::Function, Constants) {
    let mut problem = regalloc::Function::new(function.register_count - Register::PHYSICAL);
    problem.returns_twice = function.returns_twice;
    let mut loops = vec![None; shape.loops.len()];
    for id in shape.loops.innermost_first().rev() {
        let parent = shape.loops.parent(id).and_then(|parent| loops[parent.index()]);
        let is_too_deep = shape.loops.depth_of(shape.loops.header(id)) > DEEPEST_LOOP;
        loops[id.index()] = if is_too_deep { parent } else { Some(problem.add_loop(parent)) };
    }
    let mut numbers = Table::filled(function.blocks.len(), regalloc::Block(0));
    for (number, &block) in function.order.iter().enumerate() {
        numbers[block] = regalloc::Block(number as u32);
    }
    let mut constants = Constants::default();
    for (block, data) in function.reachable() {
        // For size, an instruction costs the same everywhere; speed only breaks ties.
        let for_size = 1.0 + data.frequency.min(100.0) / 1000.0;
        let weight = if goal == Goal::Size { for_size } else { data.frequency };
        problem.start_block(weight, shape.loops.loop_of(block).and_then(|id| loops[id.index()]));
        for instruction in data.code() {
            if let Some(cost) = cost_to_repeat(instruction) {
                let id = problem.push_constant(variable(instruction.result), cost);
                constants.insert(id, *instruction);
            } else {
                let clobbers = match instruction.opcode {
                    // The entry only receives its registers.
                    Opcode::Entry(_) => RegSet::EMPTY,
                    _ => instruction.site().map_or(RegSet::EMPTY, |site| site.writes),
                };
                problem.push(&operands(function, instruction), clobbers);
            }
        }
        for &successor in &data.successors {
            let copies = function.blocks[successor].parameters.iter().zip(&data.arguments);
            let copies = copies.map(|(&to, &from)| (variable(to), variable(from)));
            problem.add_edge(numbers[successor], copies);
        }
    }
    (problem, constants)
}

/// The price of computing it again, if that can be done anywhere.
fn cost_to_repeat(instruction: &Instruction) -> Option<f32> {
    let is_argument = instruction.is_load()
        && instruction.memory.object == Object::Unchanging
        && matches!(instruction.immediate, Immediate::Frame(Area::Incoming, _));
    match instruction.opcode {
        Opcode::Constant(_) => Some(instruction.immediate.cost() as f32),
        _ => is_argument.then_some(1.0),
    }
}

/// The virtual operands in order, then the result. A conditional move's result stands for its
/// third operand too.
fn operands(function: &Function, instruction: &Instruction) -> SmallVec<[Operand; 8]> {
    let operand = |register, role| Operand::new(variable(register), role);
    if let Some(site) = instruction.site() {
        let Bindings { inputs, outputs } = function.bound_at(site);
        let inputs = inputs.iter().map(|&(value, at)| operand(value, Role::FixedUse(at.field())));
        let outputs = outputs.iter().map(|&(value, at)| operand(value, Role::FixedDef(at.field())));
        return inputs.chain(outputs).collect();
    }
    let [first, second, old] = instruction.operands;
    let written = if old.is_virtual() { Role::TiedDef(variable(old)) } else { Role::Def };
    let fields = [(first, Role::Use), (second, Role::Use), (instruction.result, written)];
    let fields = fields.into_iter().filter(|field| field.0.is_virtual());
    fields.map(|(register, role)| operand(register, role)).collect()
}

struct Rewriter<'a> {
    problem: &'a regalloc::Function,
    allocation: &'a Allocation,
    constants: Constants,
    base: Register,
    statistics: &'a mut Statistics,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, function: &mut Function) {
        let mut instructions = (0..).map(regalloc::Instruction);
        let mut edges = (0..).map(regalloc::Edge);
        for block in function.order.clone() {
            let data = &mut function.blocks[block];
            let mut code = Vec::with_capacity(data.instructions.len() + 4);
            for (instruction, id) in data.code().zip(&mut instructions) {
                self.insert(self.allocation.before(id), instruction.location, &mut code);
                let is_entry = matches!(instruction.opcode, Opcode::Entry(_));
                if !self.allocation.is_deleted(id) && !is_entry {
                    self.expand(self.assigned(*instruction, id), &mut code);
                }
            }
            data.terminator = code.pop().expect("a terminator is never deleted");
            (data.instructions, data.parameters, data.arguments) = (code, Vec::new(), Vec::new());
            // An edge that has code gets a block of its own.
            let mut detours = FxHashMap::default();
            for (position, edge) in (0..data.successors.len()).zip(&mut edges) {
                let edits = self.allocation.on_edge(edge);
                if !edits.is_empty() {
                    let (data, mut code) = (&function.blocks[block], Vec::new());
                    self.insert(edits, data.terminator.location, &mut code);
                    let frequency = data.frequency * data.chance_of(position);
                    let target = data.successors[position];
                    detours.insert(target, function.add_detour(frequency, code, target));
                }
            }
            if !detours.is_empty() {
                function.map_successors(block, |to| detours.get(&to).copied().unwrap_or(to));
            }
        }
        function.bindings.clear();
        function.reorder();
    }

    fn assigned(&self, mut instruction: Instruction, id: regalloc::Instruction) -> Instruction {
        if let Some(site) = instruction.site_mut() {
            site.bindings = 0;
            return instruction;
        }
        let [first, second, old] = &mut instruction.operands;
        let fields = [first, second, &mut instruction.result].into_iter();
        let registers = self.allocation.registers(self.problem, id);
        for (field, &register) in fields.filter(|field| field.is_virtual()).zip(registers) {
            *field = Register::of(register);
        }
        if old.is_virtual() {
            *old = instruction.result;
        }
        instruction
    }

    fn insert(&mut self, edits: &[Edit], location: Location, code: &mut Vec<Instruction>) {
        let (start, base) = (code.len(), self.base);
        let place =
            |Slot(number)| (Immediate::Frame(Area::Spill(number), 0), Object::Spill(number));
        for &edit in edits {
            match edit {
                Edit::Move { to, from } => {
                    self.statistics.copies += 1;
                    code.push(Instruction::copy(Register::of(to), Register::of(from)));
                }
                Edit::Swap(first, second) => {
                    self.statistics.copies += 2;
                    let (first, second) = (Register::of(first), Register::of(second));
                    let mix_into = |to| Instruction::binary(Op::Xor, to, first, second);
                    code.extend([first, second, first].map(mix_into));
                }
                Edit::Spill { to, from } => {
                    self.statistics.spills += 1;
                    let (offset, object) = place(to);
                    code.push(Instruction::store_word(Register::of(from), base, offset, object));
                }
                Edit::Reload { to, from } => {
                    self.statistics.reloads += 1;
                    let (offset, object) = place(from);
                    code.push(Instruction::load_word(Register::of(to), base, offset, object));
                }
                Edit::Rematerialise { to, constant } => {
                    self.statistics.rematerialisations += 1;
                    let result = Register::of(to);
                    self.expand(Instruction { result, ..self.constants[&constant] }, code);
                }
            }
        }
        code[start..].iter_mut().for_each(|instruction| instruction.location = location);
    }

    /// Appends the instruction, or for a constant the real ones that make it.
    fn expand(&self, instruction: Instruction, code: &mut Vec<Instruction>) {
        if !matches!(instruction.opcode, Opcode::Constant(_)) {
            return code.push(instruction);
        }
        let Instruction { result, immediate, location, .. } = instruction;
        let step = |op, from, part| Instruction::unary(op, result, from, part).at(location);
        match immediate {
            Immediate::Number(number) => {
                code.extend(Instruction::load_number(result, number).map(|part| part.at(location)))
            }
            Immediate::Frame(..) => code.push(step(Op::Addiu, self.base, immediate)),
            Immediate::Address(target, addend, operator) => {
                let part = |operator| Immediate::Address(target, addend, Some(operator));
                let op = if operator == Some(Operator::Near) { Op::Addiu } else { Op::Lui };
                code.push(step(op, Register::ZERO, part(operator.unwrap_or(Operator::High))));
                code.extend(operator.is_none().then(|| step(Op::Ori, result, part(Operator::Low))));
            }
        }
    }
}
