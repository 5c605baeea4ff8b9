//! Turns finished machine code into the items of an assembly unit.

mod data;
mod frames;
mod ranges;

use std::collections::BTreeSet;

use cpu0_elf::{Expr, Item, Operator, SectionKind, Symbol, Text};
use cpu0_ir::Location;
use cpu0_isa::{Op, Reg};

pub use data::emit_variables;
pub use frames::{FrameDescription, FrameRow};

use crate::mir::{
    Block, Function, Id, Immediate, Instruction, Object, Opcode, Register, Slotted, Table, Target,
    opposite_branch,
};
use crate::module::Context;
use crate::physical::Frame;
use crate::{Error, Goal, Overhead, Statistics};
use frames::State;

/// A function as assembly, and what the options ask to be told about it.
pub struct Emitted {
    pub items: Vec<Item>,
    pub frame: Option<FrameDescription>,
    pub overheads: Vec<(u32, Overhead)>,
}

/// Emits the function that is at position `number` in its module.
pub fn emit_function(
    context: &Context,
    function: &Function,
    frame: &Frame,
    number: u32,
    statistics: &mut Statistics,
) -> Result<Emitted, Error> {
    let fills_call_slots = context.options.goal != Goal::Plain;
    let Some(is_long) = ranges::long_branches(function, fills_call_slots) else {
        return Err(context.error(
            function.symbol,
            Location::default(),
            "it has a jump across more than 8 MiB of code",
        ));
    };
    let mut emitter = Emitter {
        context,
        function,
        frame,
        number,
        statistics,
        items: Vec::new(),
        label_count: (function.blocks.len() + function.tables.len()) as u32,
        location: Location::default(),
        state: State::default(),
        described: State::default(),
        rows: Vec::new(),
        overheads: Vec::new(),
    };
    data::open_definition(context, function.symbol, SectionKind::Code, 4, &mut emitter.items);
    // After a visit to another section, `asm` text commonly says `.text` to come back.
    let has_own_section = context.module.symbols[function.symbol].section.is_some();
    if !has_own_section && function.assemblies.iter().any(|text| text.contains(".text")) {
        emitter.items[0] = Item::section(".text", SectionKind::Code);
    }
    emitter.emit_blocks(&is_long);
    let description = context.options.debug.then(|| emitter.describe_frame());
    emitter.items.push(Item::End(context.names[function.symbol]));
    emitter.emit_tables();
    Ok(Emitted { items: emitter.items, frame: description, overheads: emitter.overheads })
}

/// The instruction for the call at `index`, and whether a `nop` must follow it. With nothing for
/// its slot, `bal` does the work of `jsub` and `nop` in one word.
fn call_form(code: &[Instruction], index: usize, may_use_bal: bool) -> (Op, bool) {
    let is_filled = code.get(index + 1).is_some_and(|next| next.in_slot);
    match code[index].is_indirect() {
        true => (Op::Jalr, !is_filled),
        false if may_use_bal && !is_filled => (Op::Bal, false),
        false => (Op::Jsub, !is_filled),
    }
}

fn overhead(instruction: &Instruction) -> Option<Overhead> {
    match instruction.memory.object {
        Object::Spill(_) if instruction.is_store() => Some(Overhead::Spill),
        Object::Spill(_) => Some(Overhead::Reload),
        _ => instruction.copied().map(|_| Overhead::Copy),
    }
}

struct Emitter<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    frame: &'a Frame,
    number: u32,
    statistics: &'a mut Statistics,
    items: Vec<Item>,
    /// Labels are numbered: first the blocks, then the tables, then any others.
    label_count: u32,
    /// The source position last announced.
    location: Location,
    state: State,
    /// The state that the last row gives.
    described: State,
    rows: Vec<FrameRow>,
    overheads: Vec<(u32, Overhead)>,
}

impl Emitter<'_> {
    fn label(&self, index: usize) -> Symbol {
        Symbol::Block { function: self.number, index: index as u32 }
    }

    fn new_label(&mut self) -> Symbol {
        self.label_count += 1;
        self.label(self.label_count as usize - 1)
    }

    fn target(&self, target: Target) -> Symbol {
        match target {
            Target::Symbol(symbol) => self.context.names[symbol],
            Target::Table(table) => self.label(self.function.blocks.len() + table as usize),
        }
    }

    fn emit_blocks(&mut self, is_long: &Table<Block, bool>) {
        let function = self.function;
        let is_named = self.named_blocks();
        let states = self.context.options.debug.then(|| frames::states_on_entry(function));
        let start = self.items.len();
        if function.loads_got {
            self.emit_got_address();
        }
        for (position, &block) in function.order.iter().enumerate() {
            self.items.extend(is_named[block].then(|| Item::Label(self.label(block.index()))));
            self.state = states.as_ref().and_then(|states| states[block]).unwrap_or_default();
            let code = &function.blocks[block].instructions;
            for (index, instruction) in code.iter().enumerate() {
                match instruction.opcode {
                    Opcode::Call(_) => self.emit_call(
                        instruction,
                        call_form(code, index, self.context.options.goal != Goal::Plain),
                    ),
                    Opcode::Assembly(_) => self.emit_assembly(instruction),
                    _ => self.emit(instruction),
                }
            }
            self.emit_terminator(block, function.order.get(position + 1).copied(), is_long[block]);
        }
        // An address just past the code, such as a return address, would be the next function's.
        let last = &function.blocks[*function.order.last().expect("there is an entry")];
        if self.items.len() == start || last.terminator.opcode == Opcode::Unreachable {
            self.push(Item::Instruction(cpu0_isa::Instruction::NOP), Location::default());
        }
    }

    /// The blocks that something goes to other than by falling through.
    fn named_blocks(&self) -> Table<Block, bool> {
        let mut is_named = Table::filled(self.function.blocks.len(), false);
        for (position, &block) in self.function.order.iter().enumerate() {
            let data = &self.function.blocks[block];
            let named = match data.terminator.opcode {
                Opcode::Jump
                    if data.jump_target().as_ref() == self.function.order.get(position + 1) =>
                {
                    &[]
                }
                Opcode::Branch(_) => &data.successors[..1],
                _ => &data.successors[..],
            };
            named.iter().for_each(|&target| is_named[target] = true);
        }
        is_named
    }

    fn emit_got_address(&mut self) {
        let location = self.function.blocks[crate::mir::entry()]
            .code()
            .next()
            .map_or_else(Location::default, |first| first.location);
        for (op, from, part) in
            [(Op::Lui, Register::ZERO, Operator::High), (Op::Ori, Register::GP, Operator::Low)]
        {
            let fields = Instruction::unary(op, Register::GP, from, Immediate::ZERO).encoding(op);
            self.push(
                Item::Symbolic(fields, Some(part), self.context.got_distance.into()),
                location,
            );
        }
        self.emit(&Instruction::binary(Op::Addu, Register::GP, Register::GP, Register::T9));
    }

    /// Appends one real instruction, after whatever a debugger must be told about it.
    fn push(&mut self, item: Item, location: Location) {
        if self.context.options.debug {
            self.annotate(location);
        }
        self.statistics.instructions += 1;
        self.items.push(item);
    }

    fn annotate(&mut self, location: Location) {
        if self.state != self.described {
            let label = self.new_label();
            self.items.push(Item::Label(label));
            self.rows.push(self.state.row(label, self.frame));
            self.described = self.state;
        }
        if location.line != 0 && location != self.location {
            let (file, column) = (u32::from(location.file) + 1, location.column.into());
            self.items.push(Item::Location { file, line: location.line, column });
            self.location = location;
        }
    }

    fn emit(&mut self, instruction: &Instruction) {
        let fields =
            instruction.encoding(instruction.op().expect("only real instructions are left"));
        let item = match instruction.immediate {
            Immediate::Number(immediate) => {
                Item::Instruction(cpu0_isa::Instruction { immediate, ..fields })
            }
            Immediate::Address(target, addend, part) => {
                Item::Symbolic(fields, part, Expr::Symbol(self.target(target), addend))
            }
            Immediate::Frame(..) => unreachable!("the frame is laid out"),
        };
        self.statistics.filled_delay_slots += u64::from(instruction.in_slot);
        if self.context.options.listings {
            let offset = 4 * self.statistics.instructions as u32;
            self.overheads.extend(overhead(instruction).map(|kind| (offset, kind)));
        }
        self.push(item, instruction.location);
        self.state = self.state.after(instruction);
    }

    fn emit_transfer(&mut self, op: Op, instruction: &Instruction, target: Symbol) {
        let fields = if op.class() == cpu0_isa::Class::Branch {
            instruction.encoding(op)
        } else {
            cpu0_isa::Instruction::new(op)
        };
        self.push(Item::Symbolic(fields, None, target.into()), instruction.location);
    }

    fn emit_jump_to_register(&mut self, register: Reg, location: Location) {
        self.push(
            Item::Instruction(cpu0_isa::Instruction {
                ra: register,
                ..cpu0_isa::Instruction::new(Op::Jr)
            }),
            location,
        );
    }

    fn emit_slot(&mut self, slot: Slotted) {
        match slot {
            Slotted::Own(instruction) => self.emit(&Instruction { in_slot: true, ..instruction }),
            Slotted::Next => self.statistics.filled_delay_slots += 1,
            Slotted::Empty => {
                self.statistics.empty_delay_slots += 1;
                self.push(Item::Instruction(cpu0_isa::Instruction::NOP), Location::default());
            }
        }
    }

    fn emit_call(&mut self, call: &Instruction, (op, needs_nop): (Op, bool)) {
        match call.immediate {
            Immediate::Address(callee, ..) => self.emit_transfer(op, call, self.target(callee)),
            _ => self.push(
                Item::Instruction(cpu0_isa::Instruction {
                    rb: Reg::T9,
                    ..cpu0_isa::Instruction::new(op)
                }),
                call.location,
            ),
        }
        if needs_nop {
            self.emit_slot(Slotted::Empty);
        }
    }

    fn emit_assembly(&mut self, instruction: &Instruction) {
        let (module, location) = (self.context.module, instruction.location);
        if self.context.options.debug {
            self.annotate(location);
        }
        let source = self.function.assemblies[instruction.immediate.addend() as usize].clone();
        let file =
            module.files.get(usize::from(location.file)).filter(|_| location.line != 0).cloned();
        let origin = file
            .unwrap_or_else(|| format!("asm in `{}`", module.symbols[self.function.symbol].name));
        self.items.push(Item::Text(Box::new(Text { source, origin, line: location.line.max(1) })));
    }

    fn emit_terminator(&mut self, block: Block, next: Option<Block>, is_long: bool) {
        let data = &self.function.blocks[block];
        let terminator = &data.terminator;
        let first = self.label(data.successors.first().map_or(0, |target| target.index()));
        self.statistics.long_branches += u64::from(is_long);
        self.statistics.tail_calls += u64::from(matches!(terminator.opcode, Opcode::TailCall(_)));
        match (terminator.opcode, terminator.immediate) {
            (Opcode::Jump, _) if data.jump_target() == next => {
                return self.statistics.deleted_jumps += 1;
            }
            (Opcode::Jump, _) => return self.emit_transfer(Op::Jmp, terminator, first),
            (Opcode::TailCall(_), Immediate::Address(callee, ..)) => {
                return self.emit_transfer(Op::Jmp, terminator, self.target(callee));
            }
            (Opcode::Always(_), _) if is_long => {
                self.emit_slot(data.slot);
                return self.emit_transfer(Op::Jmp, terminator, first);
            }
            (Opcode::Branch(op), _) if is_long => {
                let beyond = self.new_label();
                self.emit_transfer(opposite_branch(op), terminator, beyond);
                self.emit_slot(if matches!(data.slot, Slotted::Next) {
                    Slotted::Empty
                } else {
                    data.slot
                });
                self.emit_transfer(Op::Jmp, terminator, first);
                return self.items.push(Item::Label(beyond));
            }
            (Opcode::Branch(op) | Opcode::Always(op), _) => {
                self.emit_transfer(op, terminator, first)
            }
            (Opcode::Table(_), _) => {
                self.emit_jump_to_register(terminator.operands[0].field(), terminator.location)
            }
            (Opcode::TailCall(_), _) => self.emit_jump_to_register(Reg::T9, terminator.location),
            (Opcode::Return(_), _) => self.emit_jump_to_register(Reg::LR, terminator.location),
            _ => return,
        }
        self.emit_slot(data.slot);
    }

    fn emit_tables(&mut self) {
        let function = self.function;
        let terminators =
            function.order.iter().map(|&block| function.blocks[block].terminator.opcode);
        let tables: BTreeSet<u32> = terminators
            .filter_map(|opcode| if let Opcode::Table(table) = opcode { Some(table) } else { None })
            .collect();
        if !tables.is_empty() {
            let name = &self.context.module.symbols[function.symbol].name;
            self.items.extend([
                Item::section(format!(".rodata.{name}"), SectionKind::ReadOnly),
                Item::Align(4),
            ]);
        }
        for table in tables {
            self.statistics.jump_tables += 1;
            self.items.push(Item::Label(self.target(Target::Table(table))));
            for block in &function.tables[table as usize] {
                let address = self.label(block.index()).into();
                let is_relative = self.context.options.position_independent;
                self.items.push(if is_relative {
                    Item::GpWord(address)
                } else {
                    Item::Integer(4, address)
                });
            }
        }
    }

    fn describe_frame(&mut self) -> FrameDescription {
        let end = self.new_label();
        self.items.push(Item::Label(end));
        let from_top =
            |offset: u32| (self.frame.locals_start + offset) as i32 - self.frame.size as i32;
        FrameDescription {
            function: self.function.symbol,
            start: self.context.names[self.function.symbol],
            end,
            rows: std::mem::take(&mut self.rows),
            slots: self
                .function
                .frame
                .local_offsets
                .values()
                .map(|offset| offset.map(from_top))
                .collect(),
        }
    }
}
