//! A program in C, as the compiler schedules it. Its data come from the seed.

use cpu0_driver::Input;

use super::lock_step;
use super::program::{Program, wrong_console};
use crate::frame::{Case, Failure, File, Submission, Verdict};

pub struct Real {
    source: String,
    program: Program,
    expected: String,
}

impl Real {
    pub fn new(level: &str, seed: u32) -> Real {
        let heading = format!("// cpu0cc -{level} -nostdlib --emit=hex\n#define SEED {seed}u\n");
        let source = heading + include_str!("real.c");
        let program = Program::build(Input::new("failing.c", &*source), &[&format!("-{level}")]);
        Real { source, expected: program.run_ours(&mut ()).1, program }
    }
}

impl Case for Real {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let printed = self.program.run_theirs(submission)?;
        if printed.console == self.expected {
            return Ok(Verdict::Passed(Vec::new()));
        }
        if !printed.retired.is_empty() {
            lock_step::compare(&self.program, &printed.retired)?;
        }
        Err(wrong_console("the console is wrong", &self.expected, &printed.console))
    }

    fn input(&self) -> String {
        self.source.clone()
    }

    fn files(&self) -> Vec<File> {
        self.program.files()
    }
}
