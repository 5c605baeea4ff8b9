//! The finding, in words.

use cpu0_ir::{Parameter, Type};
use cpu0_machine::{Finding, Severity};
use cpu0_views::{Explained, Frame, Suspect};
use itertools::Itertools;

use crate::WRONG_VALUE;
use crate::effects::{Effect, Gate, Record};
use crate::lockstep::Symptom;
use crate::pair::{Pair, readable};
use crate::search::{Activation, Clues, Suspicion};

/// `stop` is where the program stopped, which is the place if there is no suspect.
pub fn finding(pair: &Pair, record: &Record, clues: &Clues, proof: &str, stop: u32) -> Explained {
    let call = clues.event.as_ref().map(|event| pair.spell_call(&event.within));
    let message = match (call, &clues.difference) {
        (Some(call), Some(difference)) => format!("{call} {difference}; in the end {proof}"),
        (None, Some(difference)) => format!("the program {difference}; in the end {proof}"),
        (Some(call), None) => format!("{proof}, having come as far as {call}"),
        (None, None) => proof.to_owned(),
    };
    let mut machine = pair.machine();
    let describe = |pc| {
        let text = machine.instruction_at(pc).map(|it| pair.image.disassemble(it, pc));
        Suspect { place: Frame::at(pc, &pair.image), instruction: text }
    };
    let places = clues.suspects.iter().map(|suspect| suspect.pc);
    let suspects = Vec::from_iter(places.pad_using(1, |_| stop).map(describe));

    // The calls that were under way when the likeliest of them ran.
    let (time, mut replay) =
        (clues.suspects.first().map_or(1, |it: &Suspicion| it.time), record.replay());
    while let Some(left @ 1..) = u64::from(time - 1).checked_sub(machine.instructions())
        && machine.ended().is_none()
        && !replay.is_over
    {
        machine.run(&mut Gate(&mut replay), left);
    }
    let (kind, pc) = (WRONG_VALUE, suspects[0].place.pc);
    let instruction = machine.instruction_at(pc);
    let finding =
        Finding { kind, severity: Severity::Fault, pc, instruction, message: String::new() };
    let calls = cpu0_validator::unwind(&machine, &finding);
    let source = clues.event.as_ref().map(|it| pair.place(it.within.symbol, it.instruction));
    Explained { message, suspects, source, ..Explained::new(&finding, &calls, &pair.image) }
}

/// What shows that the program is wrong, as a sentence.
pub fn proof(symptom: &Symptom, expected: &Effect) -> String {
    match symptom {
        Symptom::Effect(actual) => format!("the program {actual}, where the source {expected}"),
        Symptom::Fault(kind) => {
            format!("the program meets a fault [{kind}], where the source {expected}")
        }
        Symptom::Overrun => format!("the program runs on and on, where the source {expected}"),
        Symptom::Variables(words) => words.first().map_or_else(String::new, |word| {
            let [actual, expected] = [word.actual, word.expected].map(|it| number(it as u32));
            let (name, offset) = (readable(&word.variable), word.offset);
            let place = if offset > 0 { format!("{name}+{offset:#x}") } else { name };
            format!("the program leaves {actual} in {place}, where the source leaves {expected}")
        }),
    }
}

/// A word: in decimal if it is near to zero, and else likely to be an address or a pattern of bits.
pub fn number(word: u32) -> String {
    long_number((word as i32).into(), word.into())
}

fn long_number(signed: i64, bits: u64) -> String {
    if signed.unsigned_abs() < 100_000 { signed.to_string() } else { format!("{bits:#x}") }
}

impl Pair<'_> {
    /// A value from its words, which are in the order of memory.
    pub fn spell(&self, ty: Type, words: &[u32]) -> String {
        let join = |bits: u64, &word: &u32| bits << 32 | u64::from(word);
        match self.reference.module.little_endian {
            true => self.spell_bits(ty, words.iter().rev().fold(0, join)),
            false => self.spell_bits(ty, words.iter().fold(0, join)),
        }
    }

    fn spell_bits(&self, ty: Type, bits: u64) -> String {
        match ty {
            Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(bits)),
            Type::Ptr => match self.image.locate(bits as u32) {
                _ if bits == 0 => "null".into(),
                Some(place) if bits < self.heap().into() => format!("&{place}"),
                // Only the source has this very address.
                _ if bits > u64::from(self.memory - self.memory / 4) => "&local".into(),
                _ => format!("{bits:#x}"),
            },
            _ => long_number(ty.signed(bits), bits),
        }
    }

    fn spell_call(&self, call: &Activation) -> String {
        let symbol = &self.reference.module.symbols[call.symbol];
        let signature = symbol.signature().filter(|signature| !signature.variadic);
        let count = signature.map_or(usize::MAX, |signature| signature.parameters.len());
        let mut arguments =
            call.arguments.iter().take(count).map(|&(parameter, datum)| match parameter {
                Parameter::Scalar(_) if datum.undefined != 0 => "undefined".into(),
                Parameter::Scalar(ty) => self.spell_bits(ty, datum.bits),
                Parameter::ByValue { .. } => "{…}".into(),
            });
        format!("{}({})", readable(&symbol.name), arguments.join(", "))
    }
}
