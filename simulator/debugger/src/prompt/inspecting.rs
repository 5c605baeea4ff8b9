//! The commands that show the present moment, and the one that changes it.

use cpu0_image::SourceLine;
use cpu0_isa::{Reg, status};
use cpu0_machine::Registers;
use cpu0_sim::Preset;
use cpu0_views::grouped;
use itertools::Itertools;

use super::{Prompt, count};
use crate::expression::{Radix, Result, Scalar, Value, no_memory};
use crate::source::Type;

const USUAL_FRAMES: usize = 32;
/// Lines or instructions on either side of the one in question.
const SURROUNDINGS: u32 = 5;
const MOST_UNITS: usize = 1 << 16;
const BYTES_A_ROW: usize = 16;

impl Prompt<'_> {
    pub(super) fn print(&self, text: &str) -> Result<String> {
        let (radix, text) = match text.strip_prefix("/x") {
            Some(rest) => (Radix::Hexadecimal, rest.trim()),
            None => (Radix::Natural, text),
        };
        Ok(format!("{text} = {}\n", self.context().show(self.evaluate(text)?, radix)?))
    }

    pub(super) fn whatis(&self, text: &str) -> Result<String> {
        let types = &self.program.types;
        Ok(match self.evaluate(text)? {
            Value::Object(object) => types.spell(object.ty, ""),
            Value::Register(_) => "a register".into(),
            Value::Scalar(Scalar::Pointer { target, .. }) => types.spell(target, "*"),
            Value::Scalar(Scalar::Integer(_)) => "an integer".into(),
            Value::Scalar(Scalar::Float(_)) => "double".into(),
        } + "\n")
    }

    pub(super) fn locals(&self) -> Result<String> {
        let context = self.context();
        let lines = self.program.locals(context.frame.pc).map(|variable| {
            let value = context.object(variable).and_then(|it| context.show_whole(it));
            let declaration = self.program.types.spell(variable.ty, &variable.name);
            format!("{declaration} = {}\n", value.unwrap_or_else(|cause| format!("<{cause}>")))
        });
        Ok(nonempty(lines).unwrap_or("No variables are known here; they need -g and -O0.\n".into()))
    }

    pub(super) fn assign(&mut self, text: &str) -> Result<String> {
        let text = text.strip_prefix("var ").unwrap_or(text);
        let (name, value) = text.split_once('=').ok_or("expected `set TARGET = EXPR`")?;
        if self.run.machine().ended().is_some() {
            return Err("the program has ended; go back first".into());
        }
        let value = self.context().scalar(self.evaluate(value)?)?;
        match self.evaluate(name)? {
            Value::Register(register) => {
                self.run.edit(|machine| Some(register.write(machine, value.integer() as u32)))
            }
            Value::Object(object) => {
                let (bytes, start) = (self.context().assigned(object, value)?, object.address);
                let written = Preset::Memory(start..start + bytes.len() as u32);
                self.run.edit(|machine| machine.write_memory(start, &bytes).map(|()| written))
            }
            Value::Scalar(_) => return Err(format!("`{}` cannot be changed", name.trim())),
        };
        Ok(self.print(name.trim()).unwrap_or_default())
    }

    pub(super) fn backtrace(&self, limit: &str) -> Result<String> {
        let frames = self.run.now().calls.len() + 1;
        let shown = frames.min(count(limit, USUAL_FRAMES)?);
        let lines = (0..shown).map(|number| format!("#{number} {}\n", self.describe_frame(number)));
        let more = (frames > shown).then(|| format!("and {} more\n", frames - shown));
        Ok(lines.chain(more).collect())
    }

    pub(super) fn select(&mut self, frame: usize) -> Result<String> {
        self.context_of(frame).ok_or_else(|| format!("there is no frame {frame}"))?;
        self.selected = frame;
        Ok(format!("#{frame} {}\n{}", self.describe_frame(frame), self.describe_position(false)))
    }

    /// As in `add(a = 1, b = 2) at x.c:3`.
    pub(super) fn describe_frame(&self, number: usize) -> String {
        let context = self.context_of(number).expect("the frame exists");
        let (image, pc) = (self.image(), context.frame.pc);
        let (Some(function), Some(line)) = (self.program.function_at(pc), image.lines.at(pc))
        else {
            return cpu0_views::Frame::at(pc, image).to_string();
        };
        let parameters = function.variables.iter().filter(|it| it.is_parameter).map(|parameter| {
            let is_brief = !matches!(self.program.types.plain(parameter.ty), Type::Record { .. });
            let object = context.object(parameter).ok().filter(|_| is_brief);
            let value = object.and_then(|it| context.show_whole(it).ok());
            format!("{} = {}", parameter.name, value.as_deref().unwrap_or("..."))
        });
        format!("{}({}) at {line}", function.name, parameters.format(", "))
    }

    /// The selected frame's line of source, and its instruction if that is wanted or all there is.
    pub(super) fn describe_position(&self, shows_code: bool) -> String {
        let pc = self.context().frame.pc;
        let line = self.image().lines.at(pc).cloned();
        let source =
            line.map(|line| self.source_row(&line, true).unwrap_or_else(|| format!("=> {line}\n")));
        let code = (shows_code || source.is_none()).then(|| self.code_row(pc)).flatten();
        source.into_iter().chain(code).chain(self.slot_note()).collect()
    }

    /// In assembly, says that the next instruction is a delay slot, and what comes after it.
    fn slot_note(&self) -> Option<String> {
        let (machine, image) = (self.run.machine(), self.image());
        let is_shown = self.selected == 0 && image.is_assembly(machine.pc());
        let next = cpu0_views::Frame::at(machine.after_delay_slot().filter(|_| is_shown)?, image);
        Some(format!("This is a delay slot: it runs before control goes on to {next}.\n"))
    }

    fn source_row(&self, line: &SourceLine, is_current: bool) -> Option<String> {
        let text = self.image().lines.text(line)?;
        let row = format!("{} {:>4}  {text}", marker(is_current), line.line);
        Some(format!("{}\n", row.trim_end()))
    }

    fn code_row(&self, address: u32) -> Option<String> {
        let machine = self.run.machine();
        let (word, symbols) = (machine.memory().word(address)?, &machine.image().symbols);
        let code = machine.instruction_at(address).map(|it| self.image().disassemble(it, address));
        let code = code.unwrap_or_else(|| format!(".word {word:#010x}"));
        let name = symbols.locate(address).map(|name| format!(" <{name}>")).unwrap_or_default();
        let marker = marker(address == self.context().frame.pc);
        Some(format!("{marker} {address:#010x}{name}: {code}\n"))
    }

    pub(super) fn list(&self, place: &str) -> Result<String> {
        let table = &self.image().lines;
        let here = table.at(self.context().frame.pc);
        let is_at_reset = here.is_none() && self.run.time() == 0;
        let address =
            self.addresses(if place.is_empty() && is_at_reset { "main" } else { place })?[0];
        let centre = table.at(address).ok_or("that code has no line; compile it with -g")?;
        let numbers =
            centre.line.saturating_sub(SURROUNDINGS)..=centre.line.saturating_add(SURROUNDINGS);
        let lines = numbers.map(|line| SourceLine { line, file: centre.file.clone() });
        nonempty(lines.filter_map(|line| self.source_row(&line, Some(&line) == here))).ok_or(format!(
            "the executable does not hold the text of {centre}; name its folder with --source-dir"
        ))
    }

    /// A whole function if one is named, and else the instructions around the place.
    pub(super) fn disassemble(&self, place: &str) -> Result<String> {
        let address = self.addresses(place)?[0];
        let symbol = self.image().symbols.owner(address);
        if let Some(function) = symbol.filter(|it| it.is_called(place) && it.size > 0) {
            return self.code_rows(address, function.size as usize / 4);
        }
        let start = address.saturating_sub(4 * SURROUNDINGS);
        let start = start.max(symbol.map_or(0, |symbol| symbol.address & !3));
        self.code_rows(start, 2 * SURROUNDINGS as usize + 1)
    }

    fn code_rows(&self, start: u32, rows: usize) -> Result<String> {
        let addresses = (start..=u32::MAX).step_by(4).take(rows);
        nonempty(addresses.map_while(|address| self.code_row(address))).ok_or(no_memory(start))
    }

    pub(super) fn registers(&self) -> String {
        let machine = self.run.machine();
        let registers = &machine.registers;
        let general = Reg::all().map(|register| (register.name(), registers[register]));
        let Registers { hi, lo, epc, .. } = *registers;
        let others = [("$pc", machine.pc()), ("$hi", hi), ("$lo", lo), ("$epc", epc)];
        let cell = |(name, value): (&str, u32)| {
            format!("{:>5} {value:#010x}", self.image().respell(name, machine.pc()))
        };
        let cells: Vec<_> = general.chain(others).map(cell).collect();
        let table: String = cells.chunks(4).map(|row| row.join("  ") + "\n").collect();
        let flags = [(status::NEGATIVE, 'N'), (status::ZERO, 'Z'), (status::OVERFLOW, 'V')];
        let flags =
            flags.map(|(bit, letter)| if registers[Reg::SW] & bit != 0 { letter } else { '-' });
        let slot =
            machine.after_delay_slot().map(|at| format!("; in a delay slot, before {at:#010x}"));
        let (instructions, cycles) = (grouped(machine.instructions()), grouped(machine.cycles()));
        let (flags, slot) = (String::from_iter(flags), slot.unwrap_or_default());
        format!(
            "{table}flags {flags}; after {instructions} instructions and {cycles} cycles{slot}\n"
        )
    }

    pub(super) fn examine(&self, text: &str) -> Result<String> {
        let (format, place) = match text.strip_prefix('/') {
            Some(rest) => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            None => ("", text),
        };
        let (digits, letters) =
            format.split_at(format.find(|c: char| !c.is_ascii_digit()).unwrap_or(format.len()));
        let (units, start) = (count(digits, 4)?, self.address(place)?);
        if !(1..=MOST_UNITS).contains(&units) {
            return Err(format!("`x` shows from 1 to {MOST_UNITS} units"));
        }
        let size = match letters.trim_matches('x') {
            "" | "w" => 4,
            "h" => 2,
            "b" => 1,
            "i" => return self.code_rows(start, units),
            "s" => {
                let string = self.context().show_string(start, u32::MAX);
                return Ok(string.ok_or(no_memory(start))? + "\n");
            }
            _ => return Err(format!("`{letters}` is no format; there are w, h, b, s and i")),
        };
        let memory = self.run.machine().memory();
        let unit = |address| Some(memory.endian().number(&memory.read(address, size as u32)?));
        let values = (start..=u32::MAX).step_by(size).take(units).map_while(unit);
        let cells: Vec<_> = values.map(|value| format!("{value:00$x}", 2 * size)).collect();
        let rows = cells.chunks(BYTES_A_ROW / size).zip((start..=u32::MAX).step_by(BYTES_A_ROW));
        let rows = rows.map(|(row, address)| format!("{address:#010x}: {}\n", row.join(" ")));
        nonempty(rows).ok_or(no_memory(start))
    }
}

/// The rows as one text, if there are any.
fn nonempty(rows: impl Iterator<Item = String>) -> Option<String> {
    Some(String::from_iter(rows)).filter(|text| !text.is_empty())
}

fn marker(is_current: bool) -> &'static str {
    if is_current { "=>" } else { "  " }
}
