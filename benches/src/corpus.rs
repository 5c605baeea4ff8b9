//! The programs of the corpus, and what one build of a program costs.

use std::error::Error;
use std::path::Path;

use cpu0_driver::{Compiler, Input, Options};
use cpu0_machine::Config;

pub const CPUS: [&str; 2] = ["cpu032I", "cpu032II"];

/// No program of the corpus runs this long, unless it has been miscompiled.
const MOST_INSTRUCTIONS: u64 = 1_000_000_000;

pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub struct Program {
    pub name: String,
    pub source: Input,
    expected: Vec<u8>,
}

/// Cycles are those of the pipeline model. Bytes are the object's code, without the runtime.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub cycles: u64,
    pub instructions: u64,
    pub bytes: u64,
}

/// The programs, in order of their names.
pub fn programs() -> Outcome<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus"))? {
        let path = entry?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".c")) {
            let expected = std::fs::read(path.with_extension("out"))?;
            programs.push(Program { name: name.to_owned(), source: Input::read(&path)?, expected });
        }
    }
    programs.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(programs)
}

/// Their sources alone, for a benchmark that can do nothing without them.
pub fn sources() -> Vec<Input> {
    programs().expect("the corpus can be read").into_iter().map(|program| program.source).collect()
}

impl Program {
    /// Builds it with these flags of `cpu0cc`, and runs it.
    pub fn cost(&self, flags: &str) -> Outcome<Cost> {
        self.cost_of(&self.source, flags)
    }

    /// The same for another compiler's object of it. Either way it is compiled apart from the
    /// runtime and then linked, and its output must be right.
    pub fn cost_of(&self, input: &Input, flags: &str) -> Outcome<Cost> {
        let mut compiler = Compiler::new(Options::from_flags(flags.split_whitespace())?);
        let object = compiler.to_object(input)?;
        let executable = compiler.link(&[Input::new("program.o", object.to_elf())])?.to_elf();
        let mut config = Config::default();
        config.limits.instructions = MOST_INSTRUCTIONS;
        let run =
            cpu0_machine::run(&executable, &config, b"").map_err(|error| error.to_string())?;
        if run.exit_code != 0 || run.output != self.expected {
            return Err(format!("{} {flags}: wrong result ({:?})", self.name, run.stop).into());
        }
        Ok(Cost { cycles: run.cycles, instructions: run.instructions, bytes: object.code_size() })
    }
}

pub fn geometric_mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = numbers.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}
