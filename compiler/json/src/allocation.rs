//! An allocator that asks a filter for a register or a spill for each variable.

use cpu0_regalloc::{
    Algorithm, Allocator, Description, Error, Instruction, Problem, Reason, Reg,
    VariableDescription,
};
use itertools::Itertools;
use serde_json::Value as Json;

use crate::Failure;
use crate::document::{VERSION, parse, shorten};

const SPILL: &str = "spill";

/// An allocator that gives each function's problem to `filter`, and follows the answer.
pub fn allocator(
    name: impl Into<String>,
    filter: impl Fn(&[u8]) -> Result<Vec<u8>, Failure> + Send + Sync + 'static,
) -> Algorithm {
    Algorithm::new(Asking { name: name.into(), filter })
}

struct Asking<F> {
    name: String,
    filter: F,
}

#[derive(serde::Serialize)]
struct Question<'a> {
    version: u32,
    #[serde(flatten)]
    problem: &'a Description,
}

#[derive(serde::Deserialize)]
struct Answer {
    assignment: serde_json::Map<String, Json>,
}

impl<F: Fn(&[u8]) -> Result<Vec<u8>, Failure> + Send + Sync> Allocator for Asking<F> {
    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        let description = problem.describe()?;
        let question = Question { version: VERSION, problem: &description };
        let question = serde_json::to_string(&question).expect("every key is a string") + "\n";
        let answer = (self.filter)(question.as_bytes()).map_err(|failure| failure.to_string())?;
        let Answer { mut assignment } = parse(&answer).map_err(|error| error.to_string())?;
        for variable in &description.variables {
            let name = &variable.name;
            let choice =
                assignment.remove(name).ok_or_else(|| format!("`assignment` lacks {name}"))?;
            match register(problem, name, &choice)? {
                None => _ = problem.spill(variable.interval, Reason::Chosen)?,
                Some(register) => assign(problem, &description, variable, register)?,
            }
        }
        match assignment.keys().next() {
            Some(name) => {
                Err(format!("`assignment` has `{}`, which is not a variable", shorten(name, 40))
                    .into())
            }
            None => Ok(()),
        }
    }
}

/// The register that was chosen, or `None` for a spill.
fn register(problem: &Problem, name: &str, choice: &Json) -> Result<Option<Reg>, String> {
    let found =
        problem.registers().iter().copied().find(|register| *choice == register.to_string());
    if found.is_some() || choice == SPILL {
        return Ok(found);
    }
    let (choice, offer) = (shorten(&choice.to_string(), 40), problem.registers().iter().join(", "));
    Err(format!("{name} is given {choice}, which is neither \"{SPILL}\" nor one of {offer}"))
}

/// Makes the move, or says why not by the names that the filter was given.
fn assign(
    problem: &mut Problem,
    description: &Description,
    variable: &VariableDescription,
    register: Reg,
) -> Result<(), Error> {
    let (id, name) = (variable.interval, &variable.name);
    let Err(refusal) = problem.assign(id, register, Reason::Chosen) else { return Ok(()) };
    let holders =
        description.variables.iter().filter(|it| problem[it.interval].register == Some(register));
    for holder in holders {
        let mut points = problem[id].range.iter().flat_map(|segment| segment.start..segment.end);
        if let Some(point) = points.find(|&point| problem[holder.interval].range.contains(point)) {
            let message = format!(
                "{} and {name} are both given {register}, but interfere: both are live",
                holder.name
            );
            return Err(Error { instruction: Some(Instruction(point / 4)), message });
        }
    }
    let message = format!(
        "{name} is given {register}, which is not in its `allowed`: it is overwritten while {name} is live"
    );
    Err(Error { message, ..refusal })
}
