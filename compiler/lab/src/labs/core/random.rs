//! Random programs for the lock-step. They are made of pieces, any of which can be left out: each
//! jumps only within itself, and makes its own divisor nonzero.

use fastrand::Rng;
use itertools::Itertools;

use super::lock_step;
use super::program::Program;
use crate::frame::{Case, Cases, Failure, File, Submission, Verdict};

/// Few registers, so that most instructions depend on their neighbours.
const REGISTERS: &str = "$zero $1 $2 $3 $4 $5";
const DATA: &str = "data: .word 0x01234567, 0x89abcdef, 0xfedc8098, 0x7654f210";

pub struct RandomProgram {
    pieces: Vec<String>,
    program: Program,
}

impl RandomProgram {
    pub fn draw(length: usize, random: &mut Rng) -> RandomProgram {
        let mut pieces = Vec::from_iter((1..=5).map(|register| {
            let (high, low) = (random.u16(..), random.u16(..));
            format!("lui ${register}, {high:#x}\nori ${register}, ${register}, {low:#x}")
        }));
        pieces.extend((0..length).map(|_| piece(random)));
        RandomProgram::new(pieces)
    }

    fn new(pieces: Vec<String>) -> RandomProgram {
        RandomProgram { program: Program::assemble(&text(&pieces)), pieces }
    }
}

fn text(pieces: &[String]) -> String {
    format!("{}\nhalt\n{DATA}\n", pieces.iter().join("\n"))
}

fn pick(words: &'static str, random: &mut Rng) -> &'static str {
    let words = words.split(' ').collect_vec();
    words[usize::from(random.u8(..words.len() as u8))]
}

fn piece(random: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| pick(REGISTERS, random));
    let [slot, next] = [(); 2].map(|()| plain(random));
    match random.u8(..20) {
        0 => format!("{} {a}, {b}, 1f\n{slot}\n{next}\n1:", pick("beq bne", random)),
        1 => {
            let (compare, jump) =
                (pick("cmp cmpu", random), pick("jeq jne jlt jgt jle jge", random));
            format!("{compare} $sw, {a}, {b}\n{jump} $sw, 1f\n{slot}\n{next}\n1:")
        }
        2 => format!("ori $7, $zero, 3\n1: {next}\naddiu $7, $7, -1\nbne $7, $zero, 1b\n{slot}"),
        3 => format!("{} 1f\n{slot}\njmp 2f\n1: ret $lr\n{next}\n2:", pick("jsub bal", random)),
        4 => {
            let (operation, half) =
                (pick("mult multu div divu", random), pick("mfhi mflo", random));
            format!("ori $6, {b}, 1\n{operation} {a}, $6\n{half} {c}")
        }
        5 => format!("andi $6, {c}, 63\n{} {a}, {b}, $6", pick("shlv shrv srav rolv rorv", random)),
        6 | 7 => format!("lui {a}, {:#x}", random.u16(..)),
        _ => slot,
    }
}

/// One instruction that transfers no control.
fn plain(random: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| pick(REGISTERS, random));
    let (mnemonics, operands) = match random.u8(..10) {
        0 => ("addiu slti", format!("{b}, {}", random.i16(..))),
        1 => ("andi ori xori sltiu", format!("{b}, {:#x}", random.u16(..))),
        2 => ("shl shr sra rol ror", format!("{b}, {}", random.u8(..32))),
        3 => ("ld st", format!("data+{}($zero)", 4 * random.u8(..4))),
        4 => ("lh lhu sh", format!("data+{}($zero)", 2 * random.u8(..8))),
        5 => ("lb lbu sb", format!("data+{}($zero)", random.u8(..16))),
        _ => ("addu subu add sub mul and or xor nor slt sltu movz movn", format!("{b}, {c}")),
    };
    format!("{} {a}, {operands}", pick(mnemonics, random))
}

impl Case for RandomProgram {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let retired = self.program.run_theirs(submission)?.retired;
        if retired.is_empty() {
            return Ok(Verdict::Skipped(
                "the lock-step needs an @retire line for each instruction",
            ));
        }
        lock_step::compare(&self.program, &retired).map(|()| Verdict::Passed(Vec::new()))
    }

    fn input(&self) -> String {
        text(&self.pieces)
    }

    fn files(&self) -> Vec<File> {
        self.program.files()
    }

    /// Without a half, then without a quarter, and so on. The end goes first: it is seldom to blame.
    fn smaller(&self) -> Cases<'_> {
        let length = self.pieces.len();
        let sizes = std::iter::successors(Some(length / 2), |size| Some(size / 2));
        let cuts = sizes.take_while(|&size| size > 0).flat_map(move |size| {
            (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
        });
        Box::new(cuts.map(|cut| {
            let pieces = [&self.pieces[..cut.start], &self.pieces[cut.end..]].concat();
            Box::new(RandomProgram::new(pieces)) as _
        }))
    }
}
