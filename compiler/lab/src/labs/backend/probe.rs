//! A probe is a function that takes nothing and returns an integer, which a back end can compile
//! from the book's third chapter on. Its text is LLVM's, with these additions:
//!
//! | Written | Means |
//! |---|---|
//! | A line `--` | What is before it are the variables and functions that the body uses, in paragraphs |
//! | `%a = given i32 5` | A value that no compiler can fold, since it goes through the volatile `%a.slot` |
//! | `9* one \| two` | Nine statements of those lines, in which `^` counts from 1 |
//! | `#` | The statement's number, for its own names |
//! | `$a` | A variable, which may be assigned again. Until then it is 1 |
//!
//! Statements pass values only through variables, so a probe stays valid when some are cut out.

use std::collections::HashMap;

use itertools::Itertools;

use super::table::{Template, pick};
use super::trial::{Call, Unit};

/// A longer probe is long on purpose and slow to compile, so it loses only large parts.
const FINELY_CUT: usize = 200;
const VARIABLES: [&str; 6] = ["$a", "$b", "$c", "$d", "$e", "$f"];
const EDGES: [i32; 8] = [0, 1, -1, 0x7fff, 0x8000, -0x8001, i32::MAX, i32::MIN];

#[derive(Clone, Default)]
pub struct Probe {
    support: Vec<String>,
    statements: Vec<Statement>,
    /// To test the calling convention, we compile one side of a call: the body or the support.
    is_body_ours: bool,
    is_support_ours: bool,
}

#[derive(Clone)]
struct Statement {
    lines: String,
    can_be_cut: bool,
}

impl Probe {
    /// The case's name may end in the role that the student's code has in a call.
    pub fn written(case: &str, text: &str) -> Probe {
        let (is_body_ours, is_support_ours) =
            (case.ends_with("-callee"), case.ends_with("-caller"));
        let mut probe = Probe { is_body_ours, is_support_ours, ..Probe::default() };
        probe.statements = statements(probe.take_support(text)).collect();
        probe
    }

    /// It gives each variable a value, mixes them in `length` statements, and returns a digest.
    pub fn random(templates: &[&Template], length: usize, random: &mut fastrand::Rng) -> Probe {
        let mut probe = Probe::default();
        let mut all = Vec::from(VARIABLES.map(|name| {
            let value = if random.bool() { random.i32(..) } else { *pick(&EDGES, random) };
            format!("{name} = given i32 {value}")
        }));
        for _ in 0..length {
            all.push(probe.take_support(&pick(templates, random).draw(random)).into());
        }
        all.extend(VARIABLES.map(|it| format!("%m# = mul i32 $r, 33\n$r = add i32 %m#, {it}")));
        probe.statements.extend(all.into_iter().map(|lines| Statement { lines, can_be_cut: true }));
        probe.statements.extend(statements("ret i32 $r"));
        probe
    }

    /// Gives the body.
    fn take_support<'a>(&mut self, text: &'a str) -> &'a str {
        let Some((support, body)) = text.split_once("\n--\n") else { return text };
        let paragraphs = support.split("\n\n").map(|paragraph| render(statements(paragraph)));
        self.support = self.support.drain(..).chain(paragraphs).unique().collect();
        body
    }

    /// The probe without a run of statements, the longest runs first.
    pub fn smaller(&self) -> impl Iterator<Item = Probe> {
        let loose = self.statements.iter().positions(|it| it.can_be_cut).collect_vec();
        let finest = if loose.len() > FINELY_CUT { loose.len() / 2 } else { 1 };
        let lengths = std::iter::successors(Some(loose.len()), |length| Some(length / 2));
        let runs = lengths.take_while(|&length| length >= finest).flat_map(|it| loose.rchunks(it));
        runs.map(<[usize]>::to_vec).collect_vec().into_iter().map(|run| {
            let kept = (0..self.statements.len()).filter(|it| run.binary_search(it).is_err());
            let statements = kept.map(|index| self.statements[index].clone()).collect();
            Probe { statements, ..self.clone() }
        })
    }

    fn result_type(&self) -> &str {
        let last = self.statements.last().and_then(|it| it.lines.split(' ').nth(1));
        last.expect("a probe ends in `ret`")
    }
}

/// The probes of one case as the functions `f1`, `f2` and so on.
pub fn unit(probes: &[Probe]) -> Unit {
    let (mut sides, mut calls) = ([Vec::new(), Vec::new()], Vec::new());
    for (probe, number) in probes.iter().zip(1..) {
        let (name, result) = (format!("f{number}"), probe.result_type());
        let body = render(probe.statements.iter().cloned());
        // A statement that was cut may leave its variable unused.
        let is_used = |it: &&String| {
            let symbol = it.split_once(" = ").map(|it| it.0).filter(|it| it.starts_with('@'));
            symbol.is_none_or(|it| {
                body.contains(it) || probe.support.concat().matches(it).count() > 1
            })
        };
        sides[usize::from(probe.is_support_ours)]
            .extend(probe.support.iter().filter(is_used).cloned());
        let function = format!("define {result} @{name}() {{\n{body}}}\n");
        sides[usize::from(probe.is_body_ours)].push(function);
        calls.push(Call { name, arguments: Vec::new(), is_wide: result == "i64" });
    }
    // Without `nounwind` a back end would need to write the tables for exceptions.
    let [theirs, ours] =
        sides.map(|side| side.iter().unique().join("\n").replace(" {\n", " nounwind {\n"));
    match (probes[0].is_body_ours, probes[0].is_support_ours) {
        (true, _) => Unit { ours: declarations(&theirs) + &ours, theirs, calls },
        _ => Unit { theirs: declarations(&ours) + &theirs, ours, calls },
    }
}

fn declarations(module: &str) -> String {
    let headings = module.lines().filter_map(|it| it.strip_prefix("define ")?.strip_suffix(" {"));
    headings.map(|heading| format!("declare {heading}\n\n")).collect()
}

fn statements(text: &str) -> impl Iterator<Item = Statement> {
    text.lines().flat_map(|line| {
        let repeated = line.split_once("* ").and_then(|it| Some((it.0.parse::<u32>().ok()?, it.1)));
        let (count, lines) = repeated.unwrap_or((1, line));
        (1..=count).map(move |number| Statement {
            lines: lines.replace('^', &number.to_string()).replace(" | ", "\n"),
            can_be_cut: repeated.is_some(),
        })
    })
}

/// As plain LLVM.
fn render(statements: impl Iterator<Item = Statement>) -> String {
    let (mut text, mut variables) = (String::new(), HashMap::new());
    for (statement, number) in statements.zip(1..) {
        for line in statement.lines.replace('#', &number.to_string()).lines() {
            let line = if line.starts_with(';') {
                line.into()
            } else {
                in_ssa(line, number, &mut variables)
            };
            let is_outer = ["@", "define", "declare", "}"].iter().any(|it| line.starts_with(it));
            text += &match line.split_once(" = given ") {
                Some((name, value)) => hidden(name, value),
                None if is_outer || line.ends_with(':') => line + "\n",
                None => format!("  {line}\n"),
            };
        }
    }
    text
}

/// Gives each variable that the line reads its present value, and the one that it assigns a new name.
fn in_ssa(line: &str, statement: usize, variables: &mut HashMap<String, String>) -> String {
    let (first, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
    let read = |word: &str| {
        let (name, comma) = word.split_at(word.trim_end_matches(',').len());
        let unset = if name.starts_with('$') { "1" } else { name };
        format!("{}{comma}", variables.get(name).map_or(unset, String::as_str))
    };
    let rest = rest.split(' ').map(read).join(" ");
    let Some(variable) = first.strip_prefix('$') else { return format!("{first}{rest}") };
    let value = format!("%{variable}.{statement}");
    variables.insert(first.into(), value.clone());
    value + &rest
}

fn hidden(name: &str, value: &str) -> String {
    let ty = value.split(' ').next().unwrap_or_default();
    format!(
        "  {name}.slot = alloca {ty}\n  store volatile {value}, {ty}* {name}.slot\n  \
         {name} = load volatile {ty}, {ty}* {name}.slot\n"
    )
}
