//! Programs that check themselves.
//!
//! A check is a few instructions that leave a result in `$2`. The program compares it with what our
//! simulator got, and prints `{`, a dot for each good check, and then `ok}` or `FAIL 0000002A}`.

use itertools::Itertools;

use super::program::{Program, wrong_console};
use crate::frame::{Case, Cases, Failure, File, Submission, Verdict};

/// Prints `$2` with neither a load nor a branch. `$6` is 7 for a digit below ten, and 0 for a letter.
const PRINT_RESULT: &str = r"
.irp shift, 28, 24, 20, 16, 12, 8, 4, 0
    shr $3, $2, \shift; gap; andi $3, $3, 15; gap
    addiu $6, $3, -10; addiu $3, $3, 55; gap; shr $6, $6, 29; gap
    subu $3, $3, $6; gap; sb $3, 0($12)
.endr
";

#[derive(Clone)]
struct Check {
    body: String,
    expected: u32,
}

pub struct SelfChecking {
    checks: Vec<Check>,
    program: Program,
}

impl SelfChecking {
    /// No body may depend on another, or on its own address.
    pub fn of(bodies: &[String]) -> SelfChecking {
        let check = |body: &String| {
            let alone = Program::assemble(&format!("{body}\nori $7, $2, 0\nhalt\n"));
            let (machine, _) = alone.run_ours(&mut ());
            Check { body: body.clone(), expected: machine.registers.general()[7] }
        };
        SelfChecking::new(bodies.iter().map(check).collect())
    }

    fn new(checks: Vec<Check>) -> SelfChecking {
        let mut text = format!("    lui $12, 0xff00\n{}", print("{"));
        for Check { body, expected } in &checks {
            text += &format!("\n{body}\n    gap\n    {}\n", set(3, *expected));
            text += &format!("    bne $2, $3, fail; nop; gap\n{}", print("."));
        }
        text += &format!("\n{}    halt\nfail:\n{}", print("ok}"), print("FAIL "));
        text += &format!("{PRINT_RESULT}{}    halt\n", print("}"));
        SelfChecking { checks, program: Program::assemble(&text) }
    }

    /// The check that the console says has failed, and its result.
    fn failed_check(&self, console: &str) -> Option<(&Check, u32)> {
        let (dots, result) = console.strip_prefix('{')?.strip_suffix('}')?.split_once("FAIL ")?;
        Some((self.checks.get(dots.len())?, u32::from_str_radix(result, 16).ok()?))
    }
}

/// Puts a value into a register, without a hazard.
pub fn set(register: u8, value: u32) -> String {
    match (value >> 16, value & 0xffff) {
        (0, low) => format!("ori ${register}, $zero, {low:#x}; gap"),
        (high, 0) => format!("lui ${register}, {high:#x}; gap"),
        (high, low) => {
            format!("lui ${register}, {high:#x}; gap; ori ${register}, ${register}, {low:#x}; gap")
        }
    }
}

fn print(text: &str) -> String {
    text.chars().map(|it| format!("    ori $3, $zero, '{it}'; gap; sb $3, 0($12)\n")).collect()
}

impl Case for SelfChecking {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let console = self.program.run_theirs(submission)?.console;
        let expected = format!("{{{}ok}}", ".".repeat(self.checks.len()));
        match self.failed_check(&console) {
            _ if console == expected => Ok(Verdict::Passed(Vec::new())),
            Some((check, got)) if got != check.expected => {
                let failure = Failure::new("result", "$2 is wrong after these instructions");
                Err(failure.with(format!("{:#010x}", check.expected), format!("{got:#010x}")))
            }
            _ => {
                let cause = "the console is wrong\n\
                             Every program needs lui, ori, addiu, sb, bne, ret and nop to work.";
                Err(wrong_console(cause, &expected, &console))
            }
        }
    }

    fn input(&self) -> String {
        if self.checks.is_empty() {
            return "# The program only prints and halts.".into();
        }
        let bodies = self.checks.iter().map(|check| &check.body).join("\n\n");
        format!(
            "# `gap` is three nops. The program then checks $2, and prints its verdict.\n{bodies}"
        )
    }

    fn files(&self) -> Vec<File> {
        self.program.files()
    }

    fn smaller(&self) -> Cases<'_> {
        let checks = self.checks.iter().filter(|_| self.checks.len() > 1);
        Box::new(checks.map(|check| Box::new(SelfChecking::new(vec![check.clone()])) as _))
    }
}
