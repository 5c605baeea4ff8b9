//! Building the test programs, and asking them questions.

use std::sync::OnceLock;

use cpu0_driver::{Compiler, Input, Options};
use cpu0_machine::Config;

/// Both CPUs and both byte orders.
const TARGETS: [[&str; 2]; 2] = [["-mcpu=cpu032II", "-EB"], ["-mcpu=cpu032I", "-EL"]];

pub fn compiler(flags: &[&str]) -> Compiler {
    Compiler::new(Options::from_flags(flags).expect("the flags are valid"))
}

pub fn link(flags: &[&str], name: &str, text: &str) -> Vec<u8> {
    let linked = compiler(flags).link(&[Input::new(name, text)]);
    linked.unwrap_or_else(|error| panic!("{error}")).to_elf()
}

/// The output of a run that must end with status 0 and draw no warning.
pub fn output_of(executable: &[u8], mut config: Config, input: &[u8]) -> Vec<u8> {
    config.limits.instructions = 1_000_000 + 100_000 * input.len() as u64;
    let run = cpu0_machine::run(executable, &config, input).expect("the executable loads");
    assert!(run.exit_code == 0 && run.findings.is_empty(), "{:?} {:?}", run.stop, run.findings);
    run.output
}

/// A C program that is built once for each target.
pub struct Program {
    text: &'static str,
    executables: [OnceLock<Vec<u8>>; 2],
}

impl Program {
    pub const fn new(text: &'static str) -> Program {
        Program { text, executables: [OnceLock::new(), OnceLock::new()] }
    }

    /// The output for the input, which must be the same on every target.
    pub fn answer(&self, argument: &str, input: &[u8]) -> Vec<u8> {
        let [first, second] = [0, 1].map(|target| {
            let [cpu, order] = TARGETS[target];
            let build = || link(&["-O1", cpu, order], "program.c", self.text);
            let arguments = vec!["program".into(), argument.into()];
            let config = Config { arguments, ..Config::default() };
            output_of(self.executables[target].get_or_init(build), config, input)
        });
        assert!(first == second, "the targets disagree on {argument}");
        first
    }
}

/// The bits that an operation of `evaluate.c` gives for each triple of operands.
pub fn evaluate(operation: &str, operands: &[[u64; 3]]) -> Vec<u64> {
    static EVALUATE: Program = Program::new(include_str!("evaluate.c"));
    let input: Vec<u8> = operands.iter().flatten().flat_map(|bits| bits.to_be_bytes()).collect();
    let output = EVALUATE.answer(operation, &input);
    assert_eq!(output.len(), 8 * operands.len());
    output.as_chunks().0.iter().map(|&bytes| u64::from_be_bytes(bytes)).collect()
}
