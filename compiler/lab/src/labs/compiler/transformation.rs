//! Judges a pass. Its answer must be well formed, mean what the input meant, and have the work done.
//!
//! All three are decided on the very module that came back, so no later pass can hide a mistake.
//! Only then is it compiled, for its cycles.

use std::sync::OnceLock;

use cpu0_ir::Module;
use cpu0_ir::interpret::Stop;

use super::program::{Program, after, nonsense};
use super::run::{self, Arguments, Behaviour, MOST_STEPS};
use crate::frame::{Case, Cases, Failure, File, Submission, Verdict, once};

#[derive(Clone, Copy)]
pub struct Goal {
    /// The built-in pass that does the same job.
    pub ours: &'static str,
    /// Is given the module before and after.
    pub is_reached: fn(&Module, &Module) -> Result<(), Failure>,
}

pub struct Transformation {
    program: Program,
    goal: Goal,
    calls: Vec<(Arguments, Behaviour)>,
    references: OnceLock<Vec<(String, Cost)>>,
}

struct Cost {
    cycles: u64,
    instructions: u64,
}

impl Transformation {
    pub fn new(program: Program, goal: Goal) -> Transformation {
        Transformation::if_sound(program, goal).expect("the lab's programs run")
    }

    fn if_sound(program: Program, goal: Goal) -> Option<Transformation> {
        let calls = run::sound_calls(&program.module, &program.arguments)?;
        Some(Transformation { program, goal, calls, references: OnceLock::new() })
    }

    fn cost(&self, module: &Module) -> Result<Cost, Failure> {
        let calls = self.calls.iter().map(|(arguments, does)| (*arguments, does.result));
        let cycles = run::simulate(module, run::back_end(), calls)?.cycles;
        let instructions = module.functions.iter().map(|it| it.instruction_count() as u64).sum();
        Ok(Cost { cycles, instructions })
    }

    fn references(&self) -> Vec<(String, Cost)> {
        let entry = |(name, passes): (&str, &[&str])| {
            let module = after(passes, self.program.module.clone());
            (name.into(), self.cost(&module).ok().expect("our passes keep the meaning"))
        };
        [("no pass", &[][..]), ("ours", &[self.goal.ours])].map(entry).into()
    }
}

impl Case for Transformation {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let before = &self.program.module;
        let answer = cpu0_json::module_from_json(&self.program.ask(submission)?);
        let answer = answer.map_err(nonsense)?;
        keeps_interface(before, &answer)?;
        self.calls.iter().try_for_each(|(arguments, does)| behaves(&answer, *arguments, does))?;
        (self.goal.is_reached)(before, &answer)?;
        let (cost, others) = (self.cost(&answer)?, once(&self.references, || self.references()));
        Ok(Verdict::Passed(vec![
            run::figure("cycles", &cost, others, |it| it.cycles),
            run::figure("instructions", &cost, others, |it| it.instructions),
        ]))
    }

    fn input(&self) -> String {
        self.program.text()
    }

    fn files(&self) -> Vec<File> {
        self.program.files()
    }

    fn smaller(&self) -> Cases<'_> {
        let cases = self.program.smaller().filter_map(|it| Transformation::if_sound(it, self.goal));
        Box::new(cases.map(|case| Box::new(case) as _))
    }
}

fn keeps_interface(before: &Module, answer: &Module) -> Result<(), Failure> {
    if answer.little_endian != before.little_endian {
        return Err(nonsense("a pass cannot change `endian`"));
    }
    before.functions.iter().try_for_each(|old| {
        let (name, signature) = (before.name_of(old), old.signature(&before.symbols));
        let mut namesakes = answer.functions.iter().filter(|new| answer.name_of(new) == name);
        let is_kept = namesakes.any(|new| new.signature(&answer.symbols) == signature);
        is_kept.then_some(()).ok_or_else(|| nonsense(format!("@{name} is gone, or has a new type")))
    })
}

fn behaves(answer: &Module, arguments: Arguments, expected: &Behaviour) -> Result<(), Failure> {
    let call = run::call(arguments);
    let got = run::interpret(answer, arguments, 10 * MOST_STEPS).map_err(|stop| {
        let (kind, what) = match stop {
            Stop::Limit => ("endless", "no longer ends".into()),
            _ => ("fault", format!("now stops: {stop}")),
        };
        Failure::new(kind, format!("{call} {what}")).with(expected.result, "no result")
    })?;
    let wrong = |what: &str| Failure::new("result", format!("{call} {what}"));
    if got.result != expected.result {
        return Err(wrong("returns a wrong result").with(expected.result, got.result));
    }
    for (name, bytes) in &expected.variables {
        let theirs = got.variables.get(name).map_or(&[][..], Vec::as_slice);
        if theirs != bytes {
            let failure = wrong(&format!("leaves wrong bytes in @{name}"));
            return Err(failure.with(format!("{bytes:02x?}"), format!("{theirs:02x?}")));
        }
    }
    if got.volatile_accesses != expected.volatile_accesses {
        let failure = wrong("makes a wrong number of volatile accesses");
        return Err(failure.with(expected.volatile_accesses, got.volatile_accesses));
    }
    Ok(())
}
