//! Refuses the objects that use an instruction which the core lacks.
//!
//! The assembler does the same for text, and can name the line. Here only the sections that stay in
//! the program count, so a library may hold functions that the core could not run.

use super::resolve::{Program, SectionId};
use crate::{Errors, SectionKind};
use cpu0_isa::Instruction;

impl Program {
    pub fn refuse_missing_units(&mut self) -> Result<(), Errors> {
        if self.options.missing.any() {
            let complaints = Vec::from_iter(self.live_sections().filter_map(|id| self.misuse(id)));
            complaints.into_iter().for_each(|complaint| self.report(complaint));
        }
        self.check()
    }

    /// The complaint about the first such instruction of a section.
    fn misuse(&self, id: SectionId) -> Option<String> {
        let (section, options) = (self.section(id), self.options);
        if section.kind != SectionKind::Code || section.holds_data && !section.needs_units {
            return None;
        }
        let words = section.bytes.as_chunks().0.iter().map(|&bytes| options.endian.word(bytes));
        words.zip((0..).step_by(4)).find_map(|(word, offset)| {
            let instruction = Instruction::decode(word, options.opcodes)?;
            let objection = options.missing.objection_to(instruction.op)?;
            // A word with bits set outside the fields is text that happens to start like an opcode.
            (instruction.encode_in(options.opcodes) == Some(word)).then(|| {
                let (place, name) = (self.describe(id, offset), instruction.op.name());
                format!("{place}: `{name}` {objection}; build this object for that core too")
            })
        })
    }
}
