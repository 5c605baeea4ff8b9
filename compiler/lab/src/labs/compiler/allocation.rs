//! Judges a register allocator: by the checker, and then by its spills and cycles.
//!
//! The problems are drawn up once, by a compilation that spills everything. No function is internal,
//! so none's problem depends on the answer for another.

use std::collections::BTreeMap;
use std::sync::{OnceLock, mpsc};

use cpu0_regalloc::Algorithm;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::program::{Program, compiler, nonsense};
use super::run::{self, Arguments, Cost};
use crate::frame::{Case, Cases, Failure, File, Submission, Verdict, once};

/// All, some, and the fewest that the back end can do with.
pub const REGISTER_COUNTS: [usize; 3] = [13, 7, 4];

pub struct Allocation {
    program: Program,
    registers: usize,
    calls: Vec<(Arguments, i32)>,
    /// Each with the text that the student is given.
    problems: Vec<(Problem, Vec<u8>)>,
    references: OnceLock<Vec<(String, Cost)>>,
}

/// The part of a problem that is shown and judged here.
#[derive(Deserialize)]
struct Problem {
    function: String,
    costly: Vec<String>,
    variables: Vec<Variable>,
}

#[derive(Deserialize)]
struct Variable {
    name: String,
    ranges: Vec<std::ops::Range<u32>>,
    interferes: Vec<String>,
    allowed: Vec<String>,
    spill_cost: f32,
    spillable: bool,
    constant: bool,
}

#[derive(Deserialize)]
struct Answer {
    assignment: BTreeMap<String, String>,
}

impl Allocation {
    pub fn new(program: Program, registers: usize) -> Allocation {
        Allocation::if_sound(program, registers).expect("the lab's programs run")
    }

    fn if_sound(program: Program, registers: usize) -> Option<Allocation> {
        let calls = run::sound_calls(&program.module, &program.arguments)?;
        let calls = calls.into_iter().map(|(arguments, does)| (arguments, does.result)).collect();
        let problems = problems(&program, registers)?;
        Some(Allocation { program, registers, calls, problems, references: OnceLock::new() })
    }

    fn cost(&self, allocator: Algorithm) -> Result<Cost, Failure> {
        let options = options(allocator, self.registers);
        run::simulate(&self.program.module, options, self.calls.iter().copied())
    }

    fn references(&self) -> Vec<(String, Cost)> {
        let entry = |it: Algorithm| (it.name().into(), self.cost(it).ok().expect("ours are right"));
        Algorithm::built_in().map(entry).into()
    }
}

fn options(allocator: Algorithm, registers: usize) -> cpu0_driver::Options {
    cpu0_driver::Options { allocator, registers: Some(registers), ..run::back_end() }
}

fn problems(program: &Program, registers: usize) -> Option<Vec<(Problem, Vec<u8>)>> {
    let (sender, asked) = mpsc::channel();
    let spill_all = cpu0_json::allocator("spill", move |question| {
        let problem: Problem = cpu0_json::parse(question)?;
        let spills = BTreeMap::from_iter(problem.variables.iter().map(|it| (&it.name, "spill")));
        let answer = json!({ "version": 1, "assignment": spills }).to_string();
        _ = sender.send((problem, question.to_vec()));
        Ok(answer.into())
    });
    let (mut compiler, mut module) =
        (compiler(options(spill_all, registers)), program.module.clone());
    compiler.optimise(&mut module).and_then(|()| compiler.to_assembly(&module)).ok()?;
    Some(asked.try_iter().sorted_by_key(|it| it.0.function.clone()).collect())
}

impl Case for Allocation {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let (mut texts, mut answers) = (BTreeMap::new(), Vec::new());
        for (problem, question) in &self.problems {
            let text = submission.run_as_filter(question)?;
            answers.push((problem, cpu0_json::parse::<Answer>(&text).map_err(nonsense)?));
            texts.insert(question.clone(), text);
        }
        let theirs = cpu0_json::allocator("yours", move |question| Ok(texts[question].clone()));
        let cost = self.cost(theirs).map_err(|failure| match failure.expected {
            Some(_) => failure,
            None => {
                let shown = answers.iter().map(|(problem, answer)| answer.shown(problem));
                let expected =
                    "\"spill\" or an allowed register, unlike that of any that interferes";
                failure.with(expected, shown.format("\n").to_string())
            }
        })?;
        answers.iter().try_for_each(|(problem, answer)| problem.require_effort(answer))?;
        let others = once(&self.references, || self.references());
        let name = |what| format!("{what} with {} registers", self.registers);
        let count = |what| {
            run::figure(name(what), &cost, others, |it| {
                it.statistics.counters.get(&("codegen".into(), what)).copied().unwrap_or(0)
            })
        };
        let cycles = run::figure(name("cycles"), &cost, others, |it| it.cycles);
        Ok(Verdict::Passed(vec![count("spills"), count("reloads"), cycles]))
    }

    fn input(&self) -> String {
        let problems = self.problems.iter().map(|(problem, _)| {
            let variables = problem.variables.iter().map(Variable::shown).join("\n");
            format!("; The problem of @{}\n{variables}\n\n", problem.function)
        });
        String::from_iter(problems) + &self.program.text()
    }

    fn files(&self) -> Vec<File> {
        let problems = self.problems.iter().map(|(problem, question)| {
            File::new(&format!("failing-{}.json", problem.function), &**question)
        });
        problems.chain([self.program.file_of_text()]).collect()
    }

    fn smaller(&self) -> Cases<'_> {
        let cases =
            self.program.smaller().filter_map(|it| Allocation::if_sound(it, self.registers));
        Box::new(cases.map(|case| Box::new(case) as _))
    }
}

impl Problem {
    /// To spill everything is right, but no allocation. Where each variable has more registers than
    /// rivals, even with the holes in all ranges filled, no method of any textbook spills.
    fn require_effort(&self, answer: &Answer) -> Result<(), Failure> {
        let rivals = |of: &Variable| self.variables.iter().filter(|it| it.may_meet(of)).count() - 1;
        let is_easy = self.variables.iter().all(|it| rivals(it) < self.cheap(it).count());
        let is_wasted = |it: &&Variable| {
            let is_dear = it.spillable && !it.constant && it.spill_cost > 0.0;
            is_easy && is_dear && answer.assignment[&it.name] == "spill"
        };
        let Some(variable) = self.variables.iter().find(is_wasted) else { return Ok(()) };
        let (function, name) = (&self.function, &variable.name);
        let cause = format!(
            "in @{function}, the work is not done: {name} is spilled, with registers enough for all"
        );
        Err(Failure::new("undone", cause).with("a register", answer.shown(self)))
    }

    /// The registers that are always better than a spill.
    fn cheap(&self, variable: &Variable) -> impl Iterator<Item = String> {
        variable.allowed.iter().filter(|register| !self.costly.contains(register)).cloned()
    }
}

impl Variable {
    fn may_meet(&self, other: &Variable) -> bool {
        let starts_in_time = |one: &Variable, other: &Variable| {
            one.ranges.first().map(|it| it.start) <= other.ranges.last().map(|it| it.end)
        };
        starts_in_time(self, other) && starts_in_time(other, self)
    }

    fn shown(&self) -> String {
        let (allowed, rivals) = (self.allowed.join(" "), self.interferes.join(" "));
        format!(
            ";   {} ranges {:?} interferes [{rivals}] allowed [{allowed}]",
            self.name, self.ranges
        )
    }
}

impl Answer {
    fn shown(&self, problem: &Problem) -> String {
        let pairs = self.assignment.iter().map(|(name, place)| format!("{name}={place}"));
        format!("@{}: {}", problem.function, pairs.format(" "))
    }
}
