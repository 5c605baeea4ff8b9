//! After the pass: settles the fixups and draws up the symbol table.

use super::builder::{Builder, Field, Fixup, checked_immediate, checked_integer};
use super::symbols::{Definition, Entry, Value};
use crate::error::MOST_ERRORS;
use crate::file::{self, Home, Object};
use crate::relocation::{Kind, Relocation, adjusted_high, integer_bytes, patch};
use crate::{
    Binding, Error, Errors, Expr, GP_DISPLACEMENT, Operator, Symbol, SymbolType, mistakes,
};
use cpu0_isa::{ELF_FLAG_PIC, Form, Op, Operand};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A relocation whose symbol has no number yet.
struct Pending {
    section: usize,
    offset: u32,
    kind: Kind,
    symbol: Symbol,
    addend: i32,
}

impl Builder {
    pub fn finish(mut self) -> Result<Object, Errors> {
        self.origin = None;
        if self.own_lines.is_some() {
            self.note_first_uses();
        }
        if let Err(message) = self.write_line_table() {
            self.report(message);
        }
        self.match_halves();
        self.object.sections.iter_mut().for_each(|it| it.needs_units &= it.holds_data);
        // A name that is interned but never used must make no difference.
        let displacement = Expr::from(self.names.intern(GP_DISPLACEMENT));
        let loads_gp = self.fixups.iter().any(|fixup| fixup.value == displacement);
        let mut pending = Vec::new();
        for fixup in std::mem::take(&mut self.fixups) {
            match self.settle(&fixup, loads_gp) {
                Ok(relocation) => pending.extend(relocation),
                Err(message) => {
                    self.origin = fixup.origin;
                    self.report(message);
                }
            }
            if self.has_given_up() {
                break;
            }
        }
        if self.has_given_up() {
            let name = &self.object.name;
            let message = format!("{name}: stopped after {MOST_ERRORS} errors; there may be more");
            self.errors.push(Error::new(message));
        }
        if self.has_errors() {
            return Err(self.errors);
        }
        let numbers = self.list_symbols();
        self.attach(pending, &numbers);
        Ok(self.object)
    }

    fn note_first_uses(&mut self) {
        for fixup in &self.fixups {
            if let (&Expr::Symbol(symbol, _), Some(origin)) = (&fixup.value, &fixup.origin)
                && *self.symbols.definition(symbol) == Definition::Undefined
            {
                let name = self.name(symbol);
                self.object.first_uses.entry(name).or_insert_with(|| origin.place());
            }
        }
    }

    /// Fills in the fixup, or says how the linker is to.
    fn settle(&mut self, fixup: &Fixup, loads_gp: bool) -> Result<Option<Pending>, String> {
        let Fixup { section, offset, field, .. } = *fixup;
        if let Field::Size(symbol) = field {
            let size = self.number(&fixup.value)?;
            let size = size.try_into().map_err(|_| format!("{size} cannot be a size"))?;
            self.symbols.entry(symbol).size = size;
            return Ok(None);
        }
        let value = self.evaluate(&fixup.value)?;
        let Value { symbol: Some(symbol), mut addend } = value else {
            return self.fill_in(fixup, value.addend).map(|()| None);
        };
        let is_missing = self.is_private(symbol) && self.symbols.position(symbol).is_none();
        if is_missing {
            let name = self.name(symbol);
            let undefined = || format!("the label `{name}` is not defined");
            return Err(mistakes::foreign_register(&name).unwrap_or_else(undefined));
        }
        checked_integer(4, addend)?;
        let kind = match field {
            Field::Meaning | Field::Size(_) => return Ok(None),
            Field::Integer(4) => Kind::WORD,
            Field::Integer(size) => return Err(format!("an address takes 4 bytes, not {size}")),
            Field::GpWord => Kind::GPREL32,
            Field::Immediate(op, None) if op.form().operands().contains(&Operand::Target) => {
                addend -= 4;
                if let Some(target) = self.fixed_target(op, symbol, section, loads_gp) {
                    let distance = i64::from(target) + addend - i64::from(offset);
                    let far = |_| too_far(op, &self.name(symbol), distance);
                    checked_immediate(op, distance).map_err(far)?;
                    return self.fill_in(fixup, distance).map(|()| None);
                }
                if op.form() == Form::Branch { Kind::PC16 } else { Kind::PC24 }
            }
            Field::Immediate(op, operator) => operator_kind(op, operator)?,
        };
        if kind.uses_got() || self.names.text(symbol) == GP_DISPLACEMENT {
            self.object.flags |= ELF_FLAG_PIC;
        }
        self.symbols.entry(symbol);
        Ok(Some(Pending { section, offset, kind, symbol, addend: addend as i32 }))
    }

    /// The offset of a branch target that the linker cannot change. It may override a global
    /// symbol, and it must see calls of position-independent functions, to set `$t9` for them.
    fn fixed_target(&self, op: Op, symbol: Symbol, section: usize, loads_gp: bool) -> Option<u32> {
        let (home, offset) = self.symbols.position(symbol)?;
        let is_local = self.symbols.entries[&symbol].is_local();
        let may_need_stub =
            matches!(op, Op::Jsub | Op::Bal | Op::Jmp) && loads_gp && !self.is_private(symbol);
        (home == section && is_local && !may_need_stub).then_some(offset)
    }

    fn fill_in(&mut self, fixup: &Fixup, value: i64) -> Result<(), String> {
        let endian = self.object.endian;
        match fixup.field {
            Field::Meaning | Field::Size(_) => {}
            Field::GpWord => return Err("`.gpword` needs an address".into()),
            Field::Integer(size) => {
                let value = integer_bytes(checked_integer(size, value)?, size, endian);
                let bytes = &mut self.object.sections[fixup.section].bytes[fixup.offset as usize..];
                bytes[..value.len()].copy_from_slice(&value);
            }
            Field::Immediate(op, operator) => {
                let word = || checked_integer(4, value).map(|word| word as u32);
                let field = match operator.map(|_| operator_kind(op, operator)).transpose()? {
                    None | Some(Kind::NEAR16) => checked_immediate(op, value)? as u32,
                    Some(Kind::HI16) => word()? >> 16,
                    Some(Kind::HI16_ADJ) => adjusted_high(word()?),
                    Some(Kind::LO16) => word()?,
                    Some(_) => return Err("this operator needs an address, not a number".into()),
                };
                let range = op.form().immediate_range();
                let bits = (range.end() - range.start()).count_ones();
                let bytes = &mut self.object.sections[fixup.section].bytes;
                patch(bytes, fixup.offset, endian, bits, field);
            }
        }
        Ok(())
    }

    /// Whether the symbol stays out of the symbol table.
    pub fn is_private(&self, symbol: Symbol) -> bool {
        let has_private_name = matches!(symbol, Symbol::Block { .. }) || {
            let name = self.names.text(symbol);
            name.starts_with('$') || name.starts_with(".L")
        };
        let is_unshared =
            |it: &Entry| it.is_local() && !matches!(it.definition, Definition::Common(..));
        has_private_name && self.symbols.entries.get(&symbol).is_none_or(is_unshared)
    }

    /// Fills the object's symbol table, in an order that depends only on its contents.
    fn list_symbols(&mut self) -> FxHashMap<Symbol, usize> {
        let all = self.symbols.entries.keys().copied();
        let public = all.filter(|&symbol| !self.is_private(symbol)).collect_vec().into_iter();
        let mut listed = public.filter_map(|it| Some((self.table_entry(it)?, it))).collect_vec();
        // Of two labels at one address, the first names the routine and the second its loop.
        listed.sort_by_cached_key(|(entry, symbol)| {
            (entry.home, entry.value, self.symbols.entries[symbol].order, entry.name.clone())
        });
        let numbers = listed.iter().enumerate().map(|(number, entry)| (entry.1, number)).collect();
        self.object.symbols = listed.into_iter().map(|entry| entry.0).collect();
        numbers
    }

    fn table_entry(&mut self, symbol: Symbol) -> Option<file::Symbol> {
        let Entry { binding, mut kind, mut size, .. } = self.symbols.entries[&symbol];
        let Value { symbol: base, addend } = self.symbols.evaluate(&symbol.into()).ok()?;
        let is_alias = base != Some(symbol);
        let (home, value) = match base.map(|base| self.symbols.definition(base)) {
            None => (Home::Absolute, addend as u32),
            Some(&Definition::Label(section, offset)) => {
                (Home::Section(section), offset.wrapping_add(addend as u32))
            }
            // ELF cannot say "another name for something defined elsewhere".
            Some(_) if is_alias => return None,
            Some(&Definition::Common(wanted, align)) => {
                size = wanted;
                (Home::Common, align)
            }
            Some(_) => (Home::Undefined, 0),
        };
        if let (Some(base), true, 0, 0) = (base, is_alias, addend, size) {
            let base = &self.symbols.entries[&base];
            (kind, size) = (kind.or(base.kind), base.size);
        }
        let binding = match (home, binding) {
            (Home::Undefined | Home::Common, None | Some(Binding::Local)) => Binding::Global,
            _ => binding.unwrap_or(Binding::Local),
        };
        let (name, kind) = (self.names.text(symbol).into_owned(), kind.unwrap_or(SymbolType::None));
        Some(file::Symbol { name, binding, kind, home, value, size })
    }

    /// Gives the relocations to their sections. A private label becomes an offset in its section.
    fn attach(&mut self, pending: Vec<Pending>, numbers: &FxHashMap<Symbol, usize>) {
        let mut section_symbols = vec![None; self.object.sections.len()];
        for Pending { section, offset, kind, symbol, mut addend } in pending {
            let symbol = numbers.get(&symbol).copied().unwrap_or_else(|| {
                let (home, start) = self.symbols.position(symbol).expect("it is a private label");
                addend = addend.wrapping_add_unsigned(start);
                *section_symbols[home].get_or_insert_with(|| {
                    self.object.symbols.push(file::Symbol::anonymous(Home::Section(home)));
                    self.object.symbols.len() - 1
                })
            });
            // Tools that know no Cpu0 relocation can then still read debugging information.
            let section = &mut self.object.sections[section];
            if kind.bits() == Some(32) {
                patch(&mut section.bytes, offset, self.object.endian, 32, addend as u32);
            }
            section.relocations.push(Relocation { offset, kind, symbol, addend });
        }
    }
}

/// The relocation for an operator. A bare address must fit its field as it is.
fn operator_kind(op: Op, operator: Option<Operator>) -> Result<Kind, String> {
    let has_field = matches!(op.form(), Form::Memory | Form::Signed | Form::Unsigned | Form::Upper);
    ensure!(has_field, "`{}` cannot take a part of an address", op.name());
    Ok(Operator::TABLE[operator.unwrap_or(Operator::Near) as usize].2)
}

fn too_far(op: Op, label: &str, distance: i64) -> String {
    let (name, (least, most)) = (op.name(), op.form().immediate_range().into_inner());
    let advice = if op.form() == Form::Branch { "; branch around a `jmp` instead" } else { "" };
    format!(
        "`{label}` is {distance} bytes away, but `{name}` reaches from {least} to {most}{advice}"
    )
}
