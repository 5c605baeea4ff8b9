//! Gives `%hi` the carry where its `%lo` needs one.
//!
//! `ori` takes a low half as it is, but a load, a store and `addiu` extend its sign, and then the
//! high half must make up for that. LLVM writes the first kind and MIPS programmers the second,
//! both with `%hi`:
//!
//! ```text
//! lui $2, %hi(0x18000)  # 1              lui $2, %hi(0x18000)  # 2
//! ori $2, $2, %lo(0x18000)               ld  $2, %lo(0x18000)($2)
//! ```
//!
//! If all low halves of a symbol are of one kind, that decides. Otherwise the register is followed
//! through the code to the instructions that complete it.

use super::builder::{Builder, Field};
use super::symbols::Value;
use crate::relocation::read_word;
use crate::{BinaryOp, Expr, Operator, Symbol};
use cpu0_isa::{Class, Form, Instruction, Op, Reg, RegSet};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions one high half is followed through.
const LONGEST_SEARCH: usize = 1000;

/// A section, and an offset in it.
type Place = (usize, u32);

/// What two halves must share to be a pair.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Address(Symbol),
    /// A number with this high half.
    Number(u16),
}

impl From<Value> for Subject {
    fn from(value: Value) -> Subject {
        value.symbol.map_or(Subject::Number((value.addend >> 16) as u16), Subject::Address)
    }
}

/// Which kinds of low half there are.
#[derive(Clone, Copy, Default, PartialEq)]
struct Lows {
    signed: bool,
    unsigned: bool,
}

impl Lows {
    fn note(&mut self, op: Op) {
        let is_signed = *op.form().immediate_range().start() < 0;
        self.signed |= is_signed;
        self.unsigned |= !is_signed;
    }
}

#[derive(Default)]
struct Survey {
    /// The symbolic operands.
    operands: FxHashMap<Place, (Option<Operator>, Value)>,
    lows: FxHashMap<Subject, Lows>,
}

impl Builder {
    pub(super) fn match_halves(&mut self) {
        // The code generator says what it means, so only text is in question.
        if self.fixups.iter().all(|fixup| fixup.origin.is_none()) {
            return;
        }
        let survey = self.survey();
        for index in 0..self.fixups.len() {
            let fixup = &self.fixups[index];
            let place = (fixup.section, fixup.offset);
            if let (Field::Immediate(op, Some(operator)), Some(_)) = (fixup.field, &fixup.origin)
                && let Some(&(_, value)) = survey.operands.get(&place)
                && self.is_high_half(operator, value)
            {
                let lows = self.lows_for(&survey, place, operator, value.into());
                self.adjust(index, op, operator, value, lows);
            }
        }
    }

    fn survey(&mut self) -> Survey {
        let mut survey = Survey::default();
        for fixup in &self.fixups {
            let Field::Immediate(op, operator) = fixup.field else { continue };
            let Ok(value) = self.symbols.evaluate(&fixup.value) else { continue };
            survey.operands.insert((fixup.section, fixup.offset), (operator, value));
            if operator == Some(Operator::Low) {
                survey.lows.entry(value.into()).or_default().note(op);
            }
        }
        survey
    }

    fn is_high_half(&self, operator: Operator, value: Value) -> bool {
        let symbols = &self.symbols;
        let is_local_label = |it| symbols.position(it).is_some() && symbols.entries[&it].is_local();
        matches!(operator, Operator::High | Operator::HighAdjusted)
            || operator == Operator::Got && value.symbol.is_some_and(is_local_label)
    }

    /// The kinds of low half that may complete the high half at this place.
    fn lows_for(
        &self,
        survey: &Survey,
        place: Place,
        operator: Operator,
        subject: Subject,
    ) -> Lows {
        let (section, offset) = place;
        let anywhere = survey.lows.get(&subject).copied().unwrap_or_default();
        let is_adjusted = operator == Operator::HighAdjusted;
        if !anywhere.unsigned || !anywhere.signed && !is_adjusted {
            return anywhere;
        }
        // From a delay slot, control goes where the jump before it says.
        let is_jump =
            |at| self.instruction_at(section, at).is_some_and(|it| it.op.has_delay_slot());
        let jump = offset.checked_sub(4).filter(|&before| is_jump(before));
        let search = Search { builder: self, survey, subject, section, high: offset };
        let mut results = jump.into_iter().chain([offset]).map(|start| search.run(start));
        let found = results.find(|&lows| lows != Lows::default());
        found.unwrap_or(if is_adjusted { Lows::default() } else { anywhere })
    }

    fn adjust(&mut self, index: usize, op: Op, operator: Operator, value: Value, lows: Lows) {
        let fixup = &mut self.fixups[index];
        let may_carry = value.symbol.is_some() || value.addend & 0x8000 != 0;
        match (lows.signed, lows.unsigned) {
            (true, true) if may_carry => {
                self.origin = fixup.origin.clone();
                self.report(
                    "this high half may be completed both by `ori` and by a signed `%lo`, which \
                     needs a carry; give each its own, with `la` for `ori` and `%hi_adj` for the rest"
                        .into(),
                );
            }
            (true, false) if operator == Operator::Got => {
                fixup.value = Expr::binary(BinaryOp::ADD, value.into(), Expr::Number(0x8000));
            }
            _ if operator == Operator::Got => {}
            (true, false) => fixup.field = Field::Immediate(op, Some(Operator::HighAdjusted)),
            (false, true) => fixup.field = Field::Immediate(op, Some(Operator::High)),
            _ => {}
        }
    }

    fn instruction_at(&self, section: usize, offset: u32) -> Option<Instruction> {
        let word = self.object.sections[section].bytes.get(offset as usize..)?.get(..4)?;
        Instruction::decode(read_word(word, 0, self.object.endian), self.opcodes)
    }
}

/// Follows one high half along every path, for as long as some register holds it.
struct Search<'a> {
    builder: &'a Builder,
    survey: &'a Survey,
    subject: Subject,
    section: usize,
    /// The offset of the instruction that makes it.
    high: u32,
}

impl Search<'_> {
    fn run(&self, start: u32) -> Lows {
        let (mut lows, mut seen) = (Lows::default(), FxHashSet::default());
        let mut worklist = vec![(start, RegSet::EMPTY)];
        while let Some((offset, holders)) = worklist.pop().filter(|_| seen.len() < LONGEST_SEARCH) {
            let Some(instruction) = self.builder.instruction_at(self.section, offset) else {
                continue;
            };
            let mut holders = self.step(offset, holders, &mut lows);
            let mut next = offset + 4;
            if instruction.op.has_delay_slot() {
                holders = self.step(next, holders, &mut lows);
                next += 4;
            }
            if instruction.op.class() == Class::Call {
                holders = holders.without(RegSet::of(Reg::V0) | RegSet::of(Reg::V1));
            }
            let goes_on = instruction.falls_through().then_some(next);
            let successors = goes_on.into_iter().chain(self.target(offset, instruction));
            let states = successors.map(|successor| (successor, holders));
            worklist.extend(states.filter(|&state| !holders.is_empty() && seen.insert(state)));
        }
        lows
    }

    /// The registers that hold the high half after one instruction. Notes a low half on the way.
    fn step(&self, offset: u32, holders: RegSet, lows: &mut Lows) -> RegSet {
        let Some(instruction) = self.builder.instruction_at(self.section, offset) else {
            return holders;
        };
        if let Some(&(Some(Operator::Low), value)) = self.operand(offset)
            && Subject::from(value) == self.subject
            && holders.contains(instruction.rb)
        {
            lows.note(instruction.op);
        }
        // A copy holds it too, and so does its sum with an index.
        let passes_on = instruction.op.form() == Form::Three
            && instruction.op.class() == Class::Alu
            && instruction.reads().intersects(holders);
        if offset == self.high || passes_on {
            holders | RegSet::of(instruction.ra)
        } else {
            holders.without(instruction.writes())
        }
    }

    /// Where in this section a branch or a jump leads.
    fn target(&self, offset: u32, instruction: Instruction) -> Option<u32> {
        let unpatched =
            instruction.target(offset).filter(|_| instruction.op.class() != Class::Call)?;
        let Some(&(_, Value { symbol, addend })) = self.operand(offset) else {
            return Some(unpatched);
        };
        let (section, base) = match symbol {
            Some(label) => self.builder.symbols.position(label)?,
            None => (self.section, unpatched),
        };
        (section == self.section).then_some(base.wrapping_add(addend as u32))
    }

    fn operand(&self, offset: u32) -> Option<&(Option<Operator>, Value)> {
        self.survey.operands.get(&(self.section, offset))
    }
}
