//! One case: a module for the student's command, and a `main` that checks each call into it.

use std::sync::{Arc, OnceLock};

use cpu0_driver::Input;
use cpu0_ir::interpret::{Limits, Machine};
use itertools::Itertools;

use super::probe::{self, Probe};
use super::target::{Ending, Target};
use crate::frame::{Case, Cases, Failure, Figure, File, Submission, Verdict, once};
use crate::labs::compiler::{ENTRY, Program};

/// For all calls of a case together. Several times what any needs.
const LIMITS: Limits = Limits { memory: 1 << 20, steps: 500_000 };
/// No right back end runs more instructions for one of the IR, a call of a helper included.
const MOST_PER_STEP: u64 = 200;

pub enum Subject {
    Probes(Vec<Probe>),
    Whole(Program),
}

/// Two modules in LLVM's notation, and the calls to make, in order.
pub struct Unit {
    pub theirs: String,
    /// The other side of their calls, if any.
    pub ours: String,
    pub calls: Vec<Call>,
}

pub struct Call {
    pub name: String,
    pub arguments: Vec<i32>,
    /// Whether its result has 64 bits.
    pub is_wide: bool,
}

pub struct Trial {
    target: Arc<Target>,
    subject: Subject,
    source: Input,
    /// What is linked with the student's code.
    harness: Vec<Input>,
    /// Each call as it is written in C, with its result.
    expected: Vec<(String, i64)>,
    most_instructions: u64,
    our_cycles: OnceLock<Option<u64>>,
}

impl Trial {
    /// Fails if the interpreter does, as it may on a program that has been cut.
    pub fn new(target: &Arc<Target>, subject: Subject) -> Result<Trial, String> {
        let Unit { theirs, ours, calls } = match &subject {
            Subject::Probes(probes) => probe::unit(probes),
            Subject::Whole(program) => unit_of(program),
        };
        let source = Input::new("failing.ll", target.heading() + &theirs);
        let other =
            (!ours.is_empty()).then(|| Input::new("failing-ours.ll", target.heading() + &ours));
        let (results, steps) = interpret(target, [&source].into_iter().chain(&other), &calls)?;
        let written = |call: &Call| format!("{}({})", call.name, call.arguments.iter().join(", "));
        let expected = calls.iter().map(written).zip(results).collect_vec();
        let main = Input::new("failing-main.c", main(&calls, &expected));
        Ok(Trial {
            target: target.clone(),
            subject,
            source,
            harness: [main].into_iter().chain(other).collect(),
            expected,
            most_instructions: MOST_PER_STEP * steps + 100_000,
            our_cycles: OnceLock::new(),
        })
    }

    /// The cycles of a right translation.
    fn run(&self, code: Input) -> Result<u64, Failure> {
        let inputs = [&[code], &self.harness[..]].concat();
        let Ending { passed, got, cycles, trouble } =
            self.target.run(&inputs, self.most_instructions)?;
        let failure = match (trouble, self.expected.get(passed)) {
            (None, None) => return Ok(cycles),
            (Some(trouble), _) => trouble,
            (None, Some((call, expected))) => {
                let cause = format!("{call} gives a wrong result");
                Failure::new("wrong-value", cause).with(shown(*expected), shown(got))
            }
        };
        Err(match self.target.compare(&inputs, &self.source, self.most_instructions) {
            Some(finding) => failure.and(finding),
            None => failure,
        })
    }
}

fn unit_of(program: &Program) -> Unit {
    let whole = cpu0_llvm::write(&program.module);
    let theirs = whole.split_once("\n\n").map_or("", |(_heading, rest)| rest.trim_start()).into();
    let call = |it: &[i32; 2]| Call { name: ENTRY.into(), arguments: it.into(), is_wide: false };
    Unit { theirs, ours: String::new(), calls: program.arguments.iter().map(call).collect() }
}

/// The result of each call, and the steps of all.
fn interpret<'a>(
    target: &Target,
    inputs: impl Iterator<Item = &'a Input>,
    calls: &[Call],
) -> Result<(Vec<i64>, u64), String> {
    let outside = Input::new("outside.c", OUTSIDE);
    let read = |input: &Input| target.compiler().to_ir(input).map_err(|error| error.to_string());
    let modules = inputs.map(read).chain([read(&outside)]).try_collect()?;
    let (module, mut output) = (cpu0_ir::link(modules).map_err(|it| it.to_string())?, Vec::new());
    let mut machine = Machine::new(&module, &mut output, LIMITS).map_err(|it| it.to_string())?;
    let results = calls.iter().map(|call| {
        let arguments = call.arguments.iter().map(|&it| u64::from(it as u32)).collect_vec();
        let bits = machine.call(&call.name, &arguments).map_err(|stop| stop.to_string())?;
        Ok(if call.is_wide { bits as i64 } else { i64::from(bits as i32) })
    });
    Ok((results.collect::<Result<_, String>>()?, machine.steps()))
}

/// A variable that lies in another object than the student's.
const OUTSIDE: &str = "int outside = 305432421;\n";

/// It stops at the first wrong result, which it leaves in `got`.
fn main(calls: &[Call], expected: &[(String, i64)]) -> String {
    let prototypes = calls.iter().map(|Call { name, arguments, is_wide }| {
        let parameters = if arguments.is_empty() { "void" } else { "int, int" };
        format!("{} {name}({parameters});\n", if *is_wide { "long long" } else { "int" })
    });
    let checks = expected.iter().map(|(call, result)| {
        format!("    if ((got = {call}) != {result:#x}) return 1;\n    passed++;\n")
    });
    let (prototypes, checks) = (prototypes.dedup().join(""), checks.format(""));
    format!("{OUTSIDE}int passed;\nlong long got;\n{prototypes}\nint main(void) {{\n{checks}}}\n")
}

fn shown(value: i64) -> String {
    match i32::try_from(value) {
        Ok(word) => format!("{word} ({word:#x})"),
        Err(_) => format!("{value} ({value:#x})"),
    }
}

impl Case for Trial {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let output = submission.translate(&File::new("failing.ll", &*self.source.contents))?;
        // A cut program may depend on where things lie in memory. Ours then fails too, and it is dropped.
        let ours = once(&self.our_cycles, || self.run(self.target.ours(&self.source)?).ok());
        let ours = ours.ok_or_else(|| Failure::new("internal", "cpu0cc itself fails this case"))?;
        let name = if cpu0_image::is_elf(&output) { "failing.o" } else { "failing.s" };
        let value = self.run(Input::new(name, output))?;
        let references = [("cpu0cc -O2".into(), ours)].into();
        Ok(Verdict::Passed(vec![Figure { name: "cycles".into(), value, references }]))
    }

    fn input(&self) -> String {
        let theirs = String::from_utf8_lossy(&self.source.contents);
        let Some(ours) = self.harness.get(1) else { return theirs.into() };
        let ours = String::from_utf8_lossy(&ours.contents).replace(&self.target.heading(), "");
        let ours = ours.lines().map(|line| format!("; {line}\n")).join("");
        format!("{theirs}\n; The other side, which cpu0cc compiles:\n{ours}")
    }

    fn files(&self) -> Vec<File> {
        let inputs = [&self.source].into_iter().chain(&self.harness);
        inputs.map(|input| File::new(&input.name(), &*input.contents)).collect()
    }

    fn smaller(&self) -> Cases<'_> {
        let subjects: Box<dyn Iterator<Item = Subject>> = match &self.subject {
            Subject::Probes(probes) if probes.len() == 1 => {
                Box::new(probes[0].smaller().map(|probe| Subject::Probes(vec![probe])))
            }
            Subject::Probes(probes) => Box::new(parts(probes).map(Subject::Probes)),
            Subject::Whole(program) => {
                let fewer = parts(&program.arguments)
                    .map(|arguments| Program { arguments, ..program.clone() });
                Box::new(fewer.chain(program.smaller()).map(Subject::Whole))
            }
        };
        Box::new(subjects.filter_map(|it| Some(Box::new(Trial::new(&self.target, it).ok()?) as _)))
    }
}

/// Each half, and then all but one, since a call may go wrong only after another.
fn parts<T: Clone>(all: &[T]) -> impl Iterator<Item = Vec<T>> {
    let halves = all.chunks(all.len().div_ceil(2)).map(<[T]>::to_vec);
    let others = (0..all.len()).rev().map(|index| [&all[..index], &all[index + 1..]].concat());
    halves.chain(others).filter(|part| (1..all.len()).contains(&part.len()))
}
