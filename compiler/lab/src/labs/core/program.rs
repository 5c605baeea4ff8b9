//! A hex image, and how our core and the student's run it.

use std::sync::Arc;

use cpu0_driver::{Compiler, Input, MemoryFiles, Options};
use cpu0_isa::Endian;
use cpu0_machine::{Captured, Config, Image, Machine, Observer, Stop};

use crate::frame::{Failure, File, Submission};

/// What starts a line about a retired instruction.
const MARK: &str = "@retire";

/// `gap` lets any pipeline of five stages settle, so that a program meets a hazard only on purpose.
pub const PROLOGUE: &str = "\
.set noreorder
.set noat
.macro gap
    nop; nop; nop
.endm
.macro halt
    ori $2, $zero, 0; addiu $lr, $zero, -4; gap; ret $lr; nop; gap
.endm
.globl _start
_start:
";

pub struct Program {
    source: Input,
    hex: String,
}

/// What the student's core printed.
pub struct Printed {
    /// From the first `{` to the last `}`, since Verilog simulators print remarks of their own.
    pub console: String,
    /// Each line about a retired instruction, after its mark.
    pub retired: Vec<String>,
}

impl Program {
    pub fn assemble(text: &str) -> Program {
        Program::build(Input::new("failing.s", [PROLOGUE, text].concat()), &[])
    }

    pub fn build(source: Input, flags: &[&str]) -> Program {
        let options = Options::from_flags([flags, &["-nostdlib"]].concat());
        let options = options.expect("the lab's flags are valid");
        let mut compiler = Compiler::with_host(options, Arc::new(MemoryFiles::default()));
        let linked =
            compiler.link(std::slice::from_ref(&source)).expect("the lab's programs build");
        Program { source, hex: linked.to_hex().expect("they start at 0") }
    }

    pub fn files(&self) -> Vec<File> {
        let source = File::new(&self.source.name(), &*self.source.contents);
        vec![source, File::new("failing.hex", &*self.hex)]
    }

    /// Gives the halted machine, and what it printed.
    pub fn run_ours(&self, observer: &mut impl Observer) -> (Machine, String) {
        let image =
            Image::from_hex(self.hex.as_bytes(), Endian::Big).expect("we read what we write");
        let memory_size = Some(64 << 10);
        let config = Config { bare: true, checks: false, memory_size, ..Config::default() };
        let mut machine = Machine::new(Arc::new(image), &config).expect("the programs are small");
        let mut host = Captured::default();
        let stop = machine.run_observed(&mut host, observer, 100_000);
        assert!(matches!(stop, Stop::Exit(_)), "the lab's programs halt: {:?}", machine.findings());
        (machine, String::from_utf8_lossy(&host.output).into_owned())
    }

    pub fn run_theirs(&self, submission: &Submission) -> Result<Printed, Failure> {
        let output = submission.run_on_file(&File::new("cpu0.hex", &*self.hex))?;
        let (mut rest, mut retired) = (String::new(), Vec::new());
        for line in cpu0_text::decode_lossy(&output).split_inclusive('\n') {
            // A line may start in the middle of what the console is printing.
            let (before, fields) = line.split_once(MARK).unzip();
            rest += before.unwrap_or(line);
            retired.extend(fields.map(|fields| fields.trim().to_owned()));
        }
        let start = rest.find('{').unwrap_or(0);
        let end = rest[start..].rfind('}').map_or(rest.len(), |brace| start + brace + 1);
        Ok(Printed { console: rest[start..end].to_owned(), retired })
    }
}

pub fn wrong_console(cause: &str, expected: &str, got: &str) -> Failure {
    Failure::new("console", cause).with(format!("{expected:?}"), format!("{got:?}"))
}
