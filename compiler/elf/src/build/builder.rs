//! The assembler's pass: appends each item to its section.

use super::AssemblerOptions;
use super::line_table::{LineTable, Row};
use super::sections::{SectionCursor, check_alignment};
use super::symbols::{Definition, Symbols, Unknown, Value};
use crate::error::MOST_ERRORS;
use crate::file::Object;
use crate::relocation::integer_bytes;
use crate::source::Origin;
use crate::{Binding, Convention, Error, Errors, Expr, Item, Names, Operator};
use crate::{SectionKind, Symbol, SymbolType, mistakes};
use cpu0_isa::{
    Cpu, ELF_FLAG_CPU032I, ELF_FLAG_PIC, Endian, Instruction, MissingUnits, Op, Opcodes,
};

/// A value to fill in when all symbols are known.
pub(super) struct Fixup {
    pub section: usize,
    pub offset: u32,
    pub field: Field,
    pub value: Expr,
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    Immediate(Op, Option<Operator>),
    /// An integer of that many bytes.
    Integer(u8),
    GpWord,
    /// Not in a section at all: the size of the symbol.
    Size(Symbol),
    /// Nor this: the meaning of an equated symbol, which only has to be valid.
    Meaning,
}

#[derive(Default)]
pub(crate) struct Builder {
    pub names: Names,
    pub symbols: Symbols,
    /// The statement being assembled, if it came from text.
    pub origin: Option<Origin>,
    pub(super) object: Object,
    pub(super) fixups: Vec<Fixup>,
    pub(super) lines: LineTable,
    /// The lines of the text itself, if they are wanted.
    pub own_lines: Option<LineTable>,
    pub(super) errors: Errors,
    cpu: Cpu,
    missing: MissingUnits,
    pub(super) opcodes: Opcodes,
    pub(super) cursor: SectionCursor,
    /// How many definitions there have been.
    definitions: u32,
    /// The place of the latest instruction's delay slot, if it has one.
    delay_slot: Option<(usize, u32)>,
}

impl Builder {
    pub fn new(name: &str, names: Names, options: &AssemblerOptions<'_>) -> Builder {
        let flag = |wanted, flag| if wanted { flag } else { 0 };
        let AssemblerOptions { cpu, endian, opcodes, position_independent, .. } = *options;
        let flags =
            flag(cpu == Cpu::Cpu032I, ELF_FLAG_CPU032I) | flag(position_independent, ELF_FLAG_PIC);
        let object = Object::new(name, endian, flags);
        Builder { names, object, cpu, opcodes, missing: options.missing, ..Builder::default() }
    }

    /// Records an error in the current statement.
    pub fn report(&mut self, message: String) {
        let error = match &self.origin {
            Some(origin) => {
                let message = mistakes::after_semicolon(&origin.statement, message);
                Error { place: Some(origin.place()), ..Error::new(message) }
            }
            None => Error::new(format!("{}: {message}", self.object.name)),
        };
        if !self.has_given_up() && !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn has_given_up(&self) -> bool {
        self.errors.len() >= MOST_ERRORS
    }

    /// Assembles any item but [`Item::Text`].
    pub fn push(&mut self, item: &Item) -> Result<(), String> {
        match *item {
            Item::Section(ref section) => self.enter(&section.name, section.kind, None),
            Item::Label(symbol) => {
                let (section, offset) = self.here();
                self.define(symbol, Definition::Label(section, offset))?;
                self.cursor.fresh_labels.push(symbol);
            }
            Item::Instruction(instruction) => {
                let immediate = checked_immediate(instruction.op, instruction.immediate.into())?;
                self.instruction(Instruction { immediate, ..instruction })?;
            }
            Item::Symbolic(instruction, operator, ref value) => {
                self.instruction(Instruction { immediate: 0, ..instruction })?;
                self.defer(4, Field::Immediate(instruction.op, operator), value);
            }
            Item::Integer(size, Expr::Number(it)) => {
                self.integer(size, checked_integer(size, it)?)?
            }
            Item::Integer(size, ref value) => {
                self.placeholder(size, Field::Integer(size), value)?
            }
            Item::GpWord(ref value) => {
                self.align_with_labels(4, 0, u32::MAX)?;
                self.placeholder(4, Field::GpWord, value)?
            }
            Item::Bytes(ref bytes) => self.repeat(bytes, 1)?,
            Item::Zeros(count) => self.repeat(&[0], count.into())?,
            Item::Align(bytes) => self.align(bytes, 0, u32::MAX)?,
            Item::Bind(symbol, binding) => {
                let known = &mut self.symbols.entry(symbol).binding;
                if (*known, binding) != (Some(Binding::Weak), Binding::Global) {
                    *known = Some(binding);
                }
            }
            Item::Type(symbol, kind) => self.symbols.entry(symbol).kind = Some(kind),
            Item::End(symbol) => match (self.symbols.position(symbol), self.here()) {
                (Some(start), end) if start.0 == end.0 => {
                    self.symbols.entry(symbol).size = end.1 - start.1;
                }
                _ => return Err(format!("`{}` is no label of this section", self.name(symbol))),
            },
            Item::Common { symbol, size, align } => self.common(symbol, size, align)?,
            Item::Set(symbol, ref value) => {
                self.define(symbol, Definition::Equated(value.clone()))?;
                if !matches!(value, Expr::Number(_)) {
                    self.defer_outside(Field::Meaning, value);
                }
            }
            Item::Convention(symbol, Convention { arguments, clobbers }) => {
                let mask = |bits: u16| Item::Integer(2, Expr::Number(bits.into()));
                let function = Item::Integer(4, symbol.into());
                let record = [Item::Align(4), function, mask(arguments), mask(clobbers)];
                self.push_aside(Convention::SECTION, SectionKind::Note, &record)?;
            }
            Item::SourceName(ref name) => {
                self.object.source = (!name.is_empty()).then(|| name.replace('\0', ""));
            }
            Item::File(number, ref path) => self.lines.add_file(number, path)?,
            Item::Location { file, line, column } => {
                let (section, offset) = self.here();
                self.lines.add_row(section, Row { offset, file, line, column })?;
            }

            Item::Text(_) => unreachable!("text goes to the parser"),
        }
        Ok(())
    }

    /// Assembles items in another section, and returns to this one.
    pub fn push_aside(
        &mut self,
        name: &str,
        kind: SectionKind,
        items: &[Item],
    ) -> Result<(), String> {
        let state = self.section_state();
        self.enter(name, kind, None);
        let result = items.iter().try_for_each(|item| self.push(item));
        self.restore_sections(state);
        result
    }

    /// A new private label at this place.
    pub fn label_at(&mut self, (section, offset): (usize, u32)) -> Symbol {
        let symbol = self.names.make_up(".");
        self.symbols.entry(symbol).definition = Definition::Label(section, offset);
        symbol
    }

    /// The symbol's name as the user wrote it. Names that we make up hide that behind a zero byte.
    pub fn name(&self, symbol: Symbol) -> String {
        let text = self.names.text(symbol);
        let made_up = text.strip_prefix(".L").and_then(|rest| rest.split_once('\0'));
        made_up.map_or(&*text, |(shown, _)| shown).to_owned()
    }

    /// The value of an expression that must be known by now.
    pub fn number(&mut self, expression: &Expr) -> Result<i64, String> {
        let Value { symbol, addend } = self.evaluate(expression)?;
        let Some(symbol) = symbol else { return Ok(addend) };
        Err(format!("expected a constant, but `{}` is not one here", self.name(symbol)))
    }

    pub(super) fn evaluate(&mut self, expression: &Expr) -> Result<Value, String> {
        self.symbols.evaluate(expression).map_err(|unknown| match unknown {
            Unknown::Undefined(symbol) => {
                let name = self.name(symbol);
                format!("this needs the value of `{name}`, which is not defined here")
            }
            Unknown::Invalid(cause) => cause.to_owned(),
        })
    }

    /// The size may depend on labels that come later.
    pub fn set_size(&mut self, symbol: Symbol, size: &Expr) {
        self.defer_outside(Field::Size(symbol), size);
    }

    fn define(&mut self, symbol: Symbol, definition: Definition) -> Result<(), String> {
        self.definitions += 1;
        let entry = self.symbols.entry(symbol);
        entry.order = self.definitions;
        match (&mut entry.definition, definition) {
            (old @ Definition::Undefined, new)
            | (old @ Definition::Equated(_), new @ Definition::Equated(_)) => *old = new,
            (Definition::Common(size, align), Definition::Common(more, wider)) => {
                (*size, *align) = (more.max(*size), wider.max(*align));
            }
            _ => return Err(format!("`{}` is already defined", self.name(symbol))),
        }
        Ok(())
    }

    fn common(&mut self, symbol: Symbol, size: u32, align: u32) -> Result<(), String> {
        check_alignment(align)?;
        let entry = self.symbols.entry(symbol);
        entry.kind = Some(SymbolType::Object);
        if entry.binding != Some(Binding::Local) {
            return self.define(symbol, Definition::Common(size, align));
        }
        entry.size = size;
        let items = [Item::Align(align), Item::Label(symbol), Item::Zeros(size)];
        self.push_aside(".bss", SectionKind::Zeros, &items)
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<(), String> {
        let (name, cpu) = (instruction.op.name(), self.cpu);
        ensure!(
            instruction.op.cpu() <= cpu,
            "`{name}` needs cpu032II, but this is for {cpu}; use `cmp` and a jump such as `jeq`, or \
             `.set reorder`, under which the assembler does so"
        );
        if let Some(objection) = self.missing.objection_to(instruction.op) {
            return Err(format!("`{name}` {objection}"));
        }
        let word = instruction.encode_in(self.opcodes);
        let word = word.ok_or_else(|| format!("the legacy opcode table has no `{name}`"))?;
        let (section, offset) = self.here();
        if offset % 4 != 0 {
            self.align(4, 0, u32::MAX)?;
            let is_code = self.object.sections[section].kind == SectionKind::Code;
            ensure!(is_code, "this instruction lies among the data; put `.text` before the code");
            return Err("an instruction must lie at a multiple of 4; put `.align 2` after the data before it".into());
        }
        if let (Some(lines), Some(origin)) = (&mut self.own_lines, &self.origin) {
            let (file, line) = (lines.own_file(&origin.statement.file)?, origin.statement.line);
            lines.add_row(section, Row { offset, file, line, column: 0 })?;
        }
        self.object.sections[section].needs_units |=
            MissingUnits::BOTH.objection_to(instruction.op).is_some();
        let align = &mut self.object.sections[section].align;
        *align = (*align).max(4);
        self.delay_slot = instruction.op.has_delay_slot().then_some((section, offset + 4));
        self.append(&self.object.endian.word_bytes(word), 1)
    }

    /// Whether the next instruction would fill a delay slot.
    pub fn is_at_delay_slot(&mut self) -> bool {
        Some(self.here()) == self.delay_slot
    }

    pub fn endian(&self) -> Endian {
        self.object.endian
    }

    /// Appends an integer of at most 8 bytes.
    pub fn integer(&mut self, size: u8, value: u64) -> Result<(), String> {
        self.repeat(&integer_bytes(value, size, self.endian()), 1)
    }

    fn placeholder(&mut self, size: u8, field: Field, value: &Expr) -> Result<(), String> {
        // Ones, so that a section of zeros refuses it.
        self.integer(size, u64::MAX)?;
        self.defer(size.into(), field, value);
        Ok(())
    }

    /// Leaves a fixup for the last `size` bytes.
    fn defer(&mut self, size: u32, field: Field, value: &Expr) {
        let (section, end) = self.here();
        if self.object.sections[section].kind != SectionKind::Zeros {
            let (value, origin) = (value.clone(), self.origin.clone());
            self.fixups.push(Fixup { section, offset: end - size, field, value, origin });
        }
    }

    fn defer_outside(&mut self, field: Field, value: &Expr) {
        let (value, origin) = (value.clone(), self.origin.clone());
        self.fixups.push(Fixup { section: 0, offset: 0, field, value, origin });
    }
}

/// The immediate, if the operation's field can hold it.
pub(super) fn checked_immediate(op: Op, value: i64) -> Result<i32, String> {
    let range = op.form().immediate_range();
    // Arithmetic is on 32 bits, so 0xffffffff is -1. LLVM prints `sltiu`'s field as signed.
    let wrapped = match u32::try_from(value) {
        Ok(word) => Some(word as i32),
        Err(_) if op == Op::Sltiu && (-0x8000..0).contains(&value) => Some(value as i32 & 0xffff),
        Err(_) => i32::try_from(value).ok(),
    };
    let (name, least, most) = (op.name(), range.start(), range.end());
    let advice = match op {
        Op::Addiu => "; `addi` takes any",
        Op::Andi | Op::Ori | Op::Xori | Op::Slti | Op::Sltiu => "; without the `i` it takes any",
        _ => "",
    };
    let refusal = || format!("`{name}` takes a number from {least} to {most}, not {value}{advice}");
    wrapped.filter(|wrapped| range.contains(wrapped)).ok_or_else(refusal)
}

/// The value, if it fits that many bytes as either a signed or an unsigned number.
pub(super) fn checked_integer(size: u8, value: i64) -> Result<u64, String> {
    let bits = 8 * u32::from(size);
    let fits = (-(1i128 << (bits - 1))..1 << bits).contains(&value.into());
    fits.then_some(value as u64).ok_or_else(|| format!("{value} does not fit in {bits} bits"))
}
