//! Calls registers what the assembly source calls them.
//!
//! The names are read from the stored text. A register has the name that its own line gives it, or
//! else the first one in its file. One that the file never names follows the file's habit.

use cpu0_isa::{Instruction, Reg};

use crate::{Image, disassemble};

/// A file's name for each register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spelling([String; 16]);

impl Spelling {
    pub fn of_file(text: &str) -> Spelling {
        let mut names = [None; 16];
        for (register, name) in text.lines().flat_map(registers_in) {
            names[register.index()].get_or_insert(name);
        }
        let roles = [Reg::V0, Reg::V1, Reg::A0, Reg::A1, Reg::T0, Reg::T1, Reg::S0, Reg::S1];
        let uses_roles =
            roles.iter().any(|it| names[it.index()].is_some_and(|name| name != it.name()));
        Spelling(std::array::from_fn(|index| match (names[index], Reg::new(index as u8)) {
            (Some(name), _) => name.to_owned(),
            (None, register) if uses_roles => format!("${}", register.role()),
            (None, register) => register.name().to_owned(),
        }))
    }
}

/// Cuts text into words, each with the character that ends it.
fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
    text.split_inclusive(ends_word).map(move |it| it.split_at(it.trim_end_matches(ends_word).len()))
}

fn register(word: &str) -> Option<Reg> {
    word.starts_with('$').then(|| Reg::from_name(word))?
}

/// Those that a line names before any comment or string.
fn registers_in(line: &str) -> impl Iterator<Item = (Reg, &str)> {
    let end = ["#", "//", "/*", "\""].iter().filter_map(|opening| line.find(opening)).min();
    words(&line[..end.unwrap_or(line.len())]).filter_map(|(word, _)| Some((register(word)?, word)))
}

impl Image {
    /// Whether the code at `address` has a line, and that is one of assembly.
    pub fn is_assembly(&self, address: u32) -> bool {
        self.lines.at(address).is_some_and(|line| line.is_assembly())
    }

    /// Text about the instruction at `address`, with the source's names for the registers in it.
    pub fn respell(&self, text: &str, address: u32) -> String {
        let place = self.lines.at(address).filter(|line| line.is_assembly());
        let source = place.and_then(|it| self.lines.text(it).zip(self.lines.spelling(it)));
        let Some((line, Spelling(names))) = source else { return text.to_owned() };
        let name = |register: Reg| {
            let own = registers_in(line).find(|named| named.0 == register);
            own.map_or(&*names[register.index()], |named| named.1)
        };
        words(text).flat_map(|(word, end)| [register(word).map_or(word, name), end]).collect()
    }

    /// [`disassemble`], with the source's names for the registers.
    pub fn disassemble(&self, instruction: Instruction, address: u32) -> String {
        self.respell(&disassemble(instruction, address, &self.symbols), address)
    }
}
