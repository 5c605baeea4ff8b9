//! Judges an analysis: compares its answer with ours, and shows the first member that differs.

use cpu0_ir::{Function, Module};
use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::program::{Program, nonsense};
use crate::frame::{Case, Cases, Failure, File, Submission, Verdict};

/// The facts about one function, in the order of its text.
pub type Oracle = fn(&Module, &Function) -> Vec<Fact>;

/// What must stand under one key of the answer.
pub struct Fact {
    /// `None` for a fact about the whole function.
    pub block: Option<String>,
    pub key: &'static str,
    pub expected: Expected,
}

pub enum Expected {
    Exactly(Json),
    /// A list in any order. The optional members are those on which textbooks differ.
    Set {
        required: Vec<Member>,
        optional: Vec<Member>,
    },
}

/// The names that a member may go by, the usual one first.
pub type Member = Vec<String>;

#[derive(serde::Deserialize)]
struct Answer {
    functions: Map<String, Json>,
}

pub struct Analysis {
    program: Program,
    oracle: Oracle,
}

impl Analysis {
    pub fn new(program: Program, oracle: Oracle) -> Analysis {
        Analysis { program, oracle }
    }
}

impl Case for Analysis {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let module = &self.program.module;
        let Answer { mut functions } =
            cpu0_json::parse(&self.program.ask(submission)?).map_err(nonsense)?;
        for function in &module.functions {
            let name = module.name_of(function);
            let answer = functions.remove(name).unwrap_or_default();
            (self.oracle)(module, function).iter().try_for_each(|it| it.check(name, &answer))?;
        }
        match functions.keys().next() {
            Some(name) => Err(nonsense(format!("the module defines no function `{name}`"))),
            None => Ok(Verdict::Passed(Vec::new())),
        }
    }

    fn input(&self) -> String {
        self.program.text()
    }

    fn files(&self) -> Vec<File> {
        self.program.files()
    }

    fn smaller(&self) -> Cases<'_> {
        Box::new(self.program.smaller().map(|it| Box::new(Analysis::new(it, self.oracle)) as _))
    }
}

impl Fact {
    fn check(&self, function: &str, answer: &Json) -> Result<(), Failure> {
        let within = self.block.as_ref().map(|block| format!(", block {block}"));
        let subject = format!("in @{function}{}: `{}`", within.unwrap_or_default(), self.key);
        let got = self.block.as_ref().map_or(answer, |block| &answer[block]).get(self.key);
        let (kind, complaint) = match got.map(|got| self.expected.difference(got)) {
            Some(None) => return Ok(()),
            Some(Some(complaint)) => ("result", complaint),
            None => ("missing", "is missing".into()),
        };
        let got = got.map_or("nothing".into(), Json::to_string);
        Err(Failure::new(kind, format!("{subject} {complaint}")).with(self.expected.shown(), got))
    }
}

impl Expected {
    fn difference(&self, got: &Json) -> Option<String> {
        let (required, optional) = match self {
            Expected::Exactly(value) => return (value != got).then(|| "is wrong".into()),
            Expected::Set { required, optional } => (required, optional),
        };
        let Some(got) = got.as_array() else { return Some("is not a list".into()) };
        let is = |member: &Member, item: &Json| member.iter().any(|name| item == name);
        if let Some(lost) = required.iter().find(|it| !got.iter().any(|item| is(it, item))) {
            return Some(format!("lacks {}", Json::from(&*lost[0])));
        }
        let is_extra = |item: &&Json| !required.iter().chain(optional).any(|it| is(it, item));
        got.iter().find(is_extra).map(|extra| format!("should not have {extra}"))
    }

    fn shown(&self) -> Json {
        match self {
            Expected::Exactly(value) => value.clone(),
            Expected::Set { required, .. } => {
                required.iter().map(|member| &*member[0]).sorted().collect()
            }
        }
    }
}
