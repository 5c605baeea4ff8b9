//! Compares the instructions that a core says it has retired with ours, up to the first difference.

use cpu0_isa::{Instruction, Op, status};
use cpu0_machine::{Machine, Observer, Step, Verdict};
use itertools::{EitherOrBoth, Itertools};

use super::program::Program;
use crate::frame::Failure;

const STATUS_WORD: u32 = 15;

#[derive(Clone, Copy)]
struct Retired {
    address: u32,
    instruction: Instruction,
    /// 0 if it writes none.
    register: u32,
    value: u32,
    has_changed: bool,
}

#[derive(Default)]
struct Recorder {
    before: [u32; 16],
    retired: Vec<Retired>,
}

impl Observer for Recorder {
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        let Step { address, instruction, .. } = *step;
        let register = match instruction.op {
            Op::Cmp | Op::Cmpu => STATUS_WORD as usize,
            _ => instruction.writes().indices().find(|&it| it < STATUS_WORD as usize).unwrap_or(0),
        };
        let now = machine.registers.general();
        let (value, has_changed) = (now[register], now[register] != self.before[register]);
        let register = register as u32;
        self.retired.push(Retired { address, instruction, register, value, has_changed });
        self.before = now;
        Ok(())
    }
}

impl Retired {
    fn agrees_with(&self, register: u32, value: u32) -> bool {
        let is_idle_move = matches!(self.instruction.op, Op::Movz | Op::Movn) && !self.has_changed;
        let bits = if register == STATUS_WORD { status::NEGATIVE | status::ZERO } else { u32::MAX };
        match register {
            0 => self.register == 0 || is_idle_move,
            _ => register == self.register && (value ^ self.value) & bits == 0,
        }
    }

    fn line(&self) -> String {
        format!("@retire {:08x} {:x} {:08x}", self.address, self.register, self.value)
    }

    fn text(&self) -> String {
        let symbols = cpu0_image::Symbols::new(Vec::new());
        let text = cpu0_image::disassemble(self.instruction, self.address, &symbols);
        format!("`{text}` at {:#x}", self.address)
    }
}

/// `theirs` holds the fields of each line.
pub fn compare(program: &Program, theirs: &[String]) -> Result<(), Failure> {
    let mut recorder = Recorder::default();
    program.run_ours(&mut recorder);
    let mut previous = String::from("reset");
    for (pair, number) in recorder.retired.iter().zip_longest(theirs).zip(1..) {
        let (ours, line) = pair.clone().left_and_right();
        let (kind, cause) = match pair {
            EitherOrBoth::Left(_) => {
                ("path", format!("the core stops too early, after {previous}"))
            }
            EitherOrBoth::Right(_) => ("path", format!("the core does not halt after {previous}")),
            EitherOrBoth::Both(ours, line) => match fields(line) {
                None => (
                    "nonsense",
                    format!("the line for {} is not three hexadecimal numbers", ours.text()),
                ),
                Some([address, ..]) if address != ours.address => (
                    "path",
                    format!(
                        "after {previous} the core goes to {address:#x}, not to {}",
                        ours.text()
                    ),
                ),
                Some([_, register, value]) if !ours.agrees_with(register, value) => {
                    ("result", format!("{} has the wrong result", ours.text()))
                }
                Some(_) => {
                    previous = ours.text();
                    continue;
                }
            },
        };
        let end = || "no more lines".to_owned();
        let got = line.map_or_else(end, |line| format!("@retire {line}"));
        let failure = Failure::new(kind, format!("instruction {number}: {cause}"));
        return Err(failure.with(ours.map_or_else(end, Retired::line), got));
    }
    Ok(())
}

fn fields(line: &str) -> Option<[u32; 3]> {
    let [address, register, value] = line.split_whitespace().collect_array()?;
    let number = |text: &str| u32::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let register = number(register)?;
    // Without a register the value means nothing, and Verilog may well print `x` for it.
    Some([number(address)?, register, if register == 0 { 0 } else { number(value)? }])
}
