//! Turns finished machine code into the items of an assembly unit.

mod data;
mod frames;
mod long_branches;
mod transfers;
mod wrapper;

use std::collections::BTreeSet;

use cpu0_elf::{Expr, Item, SectionKind, Symbol, Text};
use cpu0_ir::Location;
use cpu0_isa::Op;

pub use data::emit_variables;
pub use frames::{FrameDescription, FrameRow};

use crate::context::Context;
use crate::mir::{
    Block, Function, Id, Immediate, Instruction, Object, Opcode, Register, Table, Target, entry,
};
use crate::physical::Frame;
use crate::statistics::Statistics;
use frames::State;
use long_branches::{Reach, call_form};

/// A function as assembly, and what the options ask to be told about it.
pub struct Emitted {
    pub items: Vec<Item>,
    pub frame: Option<FrameDescription>,
    pub overheads: Vec<(u32, Overhead)>,
}

/// Emits the function that is at position `number` in its module. Fails if it needs far jumps,
/// and was not prepared for them.
pub fn emit_function(
    context: &Context,
    function: &Function,
    frame: &Frame,
    number: u32,
    statistics: &mut Statistics,
) -> Option<Emitted> {
    let reaches = long_branches::expand(function, context.options);
    if !function.jumps_far && reaches.values().any(|&reach| reach == Reach::Far) {
        return None;
    }
    let mut emitter = Emitter {
        context,
        function,
        frame,
        number,
        statistics,
        items: data::opening(context, function.symbol, SectionKind::Code, 4),
        label_count: (function.blocks.len() + function.tables.len()) as u32,
        location: Location::default(),
        state: State::default(),
        described: State::default(),
        rows: Vec::new(),
        overheads: Vec::new(),
    };

    // After a visit to another section, `asm` text commonly says `.text` to come back.
    let has_own_section = context.module.symbols[function.symbol].section.is_some();
    if !has_own_section && function.assemblies.iter().any(|text| text.contains(".text")) {
        emitter.items[0] = Item::section(".text", SectionKind::Code);
    }
    emitter.emit_blocks(&reaches);
    let description = context.options.debug.then(|| emitter.describe_frame());
    emitter.items.push(Item::End(context.names[function.symbol]));
    emitter.emit_tables();
    Some(Emitted { items: emitter.items, frame: description, overheads: emitter.overheads })
}

/// A kind of instruction that better allocation might have avoided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhead {
    Spill,
    Reload,
    Copy,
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

    fn emit_blocks(&mut self, reaches: &Table<Block, Reach>) {
        let (function, goal) = (self.function, self.context.options.goal);
        let is_named = self.named_blocks();
        let states = self.context.options.debug.then(|| frames::states_on_entry(function));
        let start = self.items.len();
        let handler = self.frame.wrapper.map(|wrapper| (wrapper, self.new_label()));
        if let Some((wrapper, _)) = handler {
            self.emit_handler_entry(wrapper);
        } else if function.loads_got {
            self.emit_got_address();
        }
        for (position, &block) in function.order.iter().enumerate() {
            self.items.extend(is_named[block].then(|| Item::Label(self.label(block.index()))));
            self.state = states.as_ref().and_then(|states| states[block]).unwrap_or_default();
            let code = &function.blocks[block].instructions;
            for (index, instruction) in code.iter().enumerate() {
                match instruction.opcode {
                    Opcode::Call(_) => self.emit_call(instruction, call_form(code, index, goal)),
                    Opcode::Assembly(_) => self.emit_assembly(instruction),
                    _ => self.emit(instruction),
                }
            }
            let (data, next) = (&function.blocks[block], function.order.get(position + 1).copied());
            match (data.terminator.opcode, handler) {
                (Opcode::Return(_), Some((_, exit))) => self.emit_handler_return(
                    data.slot,
                    next.map(|_| exit),
                    data.terminator.location,
                ),
                _ => self.emit_terminator(block, next, reaches[block]),
            }
        }
        if let Some((wrapper, exit)) = handler {
            return self.emit_handler_exit(wrapper, exit);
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
        for (position, (_, data)) in self.function.reachable().enumerate() {
            let next = self.function.order.get(position + 1).copied();
            let named = match data.terminator.opcode {
                Opcode::Jump if data.jump_target() == next => &[],
                Opcode::Branch(_) => &data.successors[..1],
                _ => &data.successors[..],
            };
            named.iter().for_each(|&target| is_named[target] = true);
        }
        is_named
    }

    fn emit_got_address(&mut self) {
        let first = self.function.blocks[entry()].code().next();
        let location = first.map_or_else(Location::default, |first| first.location);
        self.emit_number(Register::GP, self.context.got_distance.into(), location);
        self.emit(&Instruction::binary(Op::Addu, Register::GP, Register::GP, Register::T9));
    }

    /// Appends one real instruction, after whatever a debugger must be told about it.
    fn push(&mut self, item: Item, location: Location) {
        self.annotate(location);
        self.statistics.instructions += 1;
        self.items.push(item);
    }

    fn annotate(&mut self, location: Location) {
        if !self.context.options.debug {
            return;
        }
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
        let op = instruction.op().expect("only real instructions are left");
        let fields = instruction.encoding(op);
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

    fn emit_assembly(&mut self, instruction: &Instruction) {
        let (module, location) = (self.context.module, instruction.location);
        self.annotate(location);
        let source = self.function.text_of(instruction).to_owned();
        let origin = match module.files.get(usize::from(location.file)) {
            Some(file) if location.line != 0 => file.clone(),
            _ => format!("asm in `{}`", module.symbols[self.function.symbol].name),
        };
        self.items.push(Item::Text(Box::new(Text { source, origin, line: location.line.max(1) })));
    }

    fn emit_tables(&mut self) {
        let (function, options) = (self.function, self.context.options);
        let mut tables = BTreeSet::new();
        for (_, data) in function.reachable() {
            if let Opcode::Table(table) = data.terminator.opcode {
                tables.insert(table);
            }
        }
        if !tables.is_empty() {
            let section = format!(".rodata.{}", self.context.module.symbols[function.symbol].name);
            self.items.extend([Item::section(section, SectionKind::ReadOnly), Item::Align(4)]);
        }
        let entry =
            if options.position_independent { Item::GpWord } else { |to| Item::Integer(4, to) };
        for table in tables {
            self.statistics.jump_tables += 1;
            self.items.push(Item::Label(self.target(Target::Table(table))));
            for block in &function.tables[table as usize] {
                self.items.push(entry(self.label(block.index()).into()));
            }
        }
    }

    fn describe_frame(&mut self) -> FrameDescription {
        let end = self.new_label();
        self.items.push(Item::Label(end));
        let from_top = |offset| self.frame.below_top(self.frame.locals_start + offset);
        let offsets = self.function.frame.local_offsets.values();
        let slots = offsets.map(|offset| offset.map(from_top)).collect();
        let (function, rows) = (self.function.symbol, std::mem::take(&mut self.rows));
        FrameDescription { function, start: self.context.names[function], end, rows, slots }
    }
}
