//! The views of instructions: how many there are, who uses them, and which can leave their loops.

use cpu0_ir::analysis::DefUse;
use cpu0_ir::{Module, Symbol, Table, Type, Value};
use cpu0_opt::{Decision, Verdict};
use itertools::Itertools;
use serde::Serialize;

use super::View;
use super::as_written::Translation;
use super::dot::Graph;
use super::text::{row, table};
use crate::subject::Subject;

#[derive(Serialize)]
pub(super) struct FunctionInfo {
    arguments: usize,
    variadic: bool,
    /// The instructions of the module that call it by name.
    calls: usize,
    blocks: usize,
    instructions: usize,
}

pub(super) fn direct_calls(module: &Module) -> Table<Symbol, usize> {
    let mut calls = Table::filled(module.symbols.len(), 0);
    for function in &module.functions {
        let callees = function.instructions().filter_map(|value| function.direct_callee(value));
        callees.for_each(|callee| calls[callee] += 1);
    }
    calls
}

impl FunctionInfo {
    pub fn new(subject: &Subject, calls: &Table<Symbol, usize>) -> Self {
        let &Subject { function, symbols, .. } = subject;
        FunctionInfo {
            arguments: function.parameters.len(),
            variadic: function.signature(symbols).variadic,
            calls: calls[function.symbol],
            blocks: function.live_blocks().count(),
            instructions: function.live_blocks().map(|block| subject.code(block).len()).sum(),
        }
    }
}

impl View for FunctionInfo {
    fn text(&self) -> String {
        let more = if self.variadic { ", and variadic" } else { "" };
        table([
            row!["arguments", format!("{}{more}", self.arguments)],
            row!["direct calls to it", self.calls],
            row!["blocks", self.blocks],
            row!["instructions", self.instructions],
        ])
    }
}

#[derive(Serialize)]
pub(super) struct Uses {
    values: Vec<Definition>,
}

#[derive(Serialize)]
struct Definition {
    name: String,
    #[serde(flatten)]
    site: Site,
    users: Vec<Site>,
}

/// An instruction and its block. A parameter stands for itself, and has no block.
#[derive(Serialize)]
struct Site {
    #[serde(skip)]
    value: Value,
    instruction: String,
    block: Option<String>,
}

impl Uses {
    pub fn new(subject: &Subject) -> Self {
        let (function, order) = (subject.function, subject.order());
        let def_use = DefUse::new(function);
        let site = |value| {
            let block = def_use.block_of(value).map(|block| subject.label(block));
            let instruction =
                if block.is_some() { subject.instruction(value) } else { subject.value(value) };
            Site { value, instruction, block }
        };
        let in_order = || order.iter().flat_map(|&block| function[block].iter().copied());
        let mut positions = Table::filled(function.values.len(), 0);
        in_order().zip(0..).for_each(|(value, position)| positions[value] = position);
        let definition = |value| {
            let users = def_use.users(value).iter().copied().sorted_by_key(|&it| positions[it]);
            let users = users.dedup().map(site).collect();
            Definition { name: subject.value(value), site: site(value), users }
        };
        let results = in_order().filter(|&value| function.ty(value) != Type::Void);
        let values = function.parameters.iter().copied().chain(results).map(definition);
        Uses { values: values.collect() }
    }
}

impl View for Uses {
    fn text(&self) -> String {
        let line = |prefix, site: &Site| {
            let place = site.block.as_ref().map_or("a parameter".into(), |it| format!("in {it}"));
            row![format!("{prefix}{}", site.instruction), place]
        };
        let mut rows = Vec::new();
        for Definition { site, users, .. } in &self.values {
            rows.push(line("", site));
            rows.extend(users.iter().map(|user| line("  used by ", user)));
            rows.extend(users.is_empty().then(|| row!["  unused"]));
        }
        table(rows)
    }

    fn draw(&self, graph: &mut Graph) {
        let id = |site: &Site| cpu0_ir::Id::index(site.value).to_string();
        let mut drawn = rustc_hash::FxHashSet::default();
        for Definition { site, users, .. } in &self.values {
            for each in [site].into_iter().chain(users).filter(|each| drawn.insert(each.value)) {
                graph.node(&id(each), [each.instruction.clone()]);
            }
            users.iter().for_each(|user| graph.edge(&id(site), &id(user), ""));
        }
    }
}

#[derive(Serialize)]
pub(super) struct Motion {
    /// Innermost first, as the pass takes them.
    loops: Vec<JudgedLoop>,
}

#[derive(Serialize)]
struct JudgedLoop {
    header: String,
    instructions: Vec<Judgement>,
}

#[derive(Serialize)]
struct Judgement {
    instruction: String,
    hoisted: bool,
    verdict: &'static str,
    reason: String,
}

impl Motion {
    pub fn new(subject: &Subject) -> Self {
        let decisions = match Translation::of(subject) {
            Some(translation) => translation.motion(),
            None => cpu0_opt::hoist_invariants(&mut subject.function.clone(), subject.symbols),
        };
        let by_loop = decisions.chunk_by(|first, second| first.header == second.header);
        let loops = by_loop.map(|decisions| JudgedLoop {
            header: subject.label(decisions[0].header),
            instructions: decisions.iter().map(|each| Judgement::new(subject, each)).collect(),
        });
        Motion { loops: loops.collect() }
    }
}

impl Judgement {
    fn new(subject: &Subject, decision: &Decision) -> Judgement {
        let (verdict, reason) = match decision.verdict {
            Verdict::Hoisted => ("hoisted", "it is the same in every round".into()),
            Verdict::ControlFlow => ("control-flow", "it belongs to its block".into()),
            Verdict::SideEffect => ("side-effect", "it has a side effect".into()),
            Verdict::Varies(operand) => {
                ("varies", format!("{} is computed in the loop", subject.value(operand)))
            }
            Verdict::Clobbered(writer) => {
                ("clobbered", format!("`{}` may write what it reads", subject.instruction(writer)))
            }
            Verdict::MayFault => {
                ("may-fault", "it can fault, and the loop might not run it".into())
            }
            Verdict::Rare => ("rare", "its block runs less often than the preheader".into()),
        };
        let instruction = subject.instruction(decision.instruction);
        Judgement { instruction, hoisted: decision.verdict == Verdict::Hoisted, verdict, reason }
    }
}

impl View for Motion {
    fn text(&self) -> String {
        let mut rows = Vec::new();
        for JudgedLoop { header, instructions } in &self.loops {
            rows.push(row![format!("loop with header {header}")]);
            rows.extend(instructions.iter().map(|each| {
                let outcome = if each.hoisted { "hoisted" } else { "stays" };
                row![format!("  {}", each.instruction), format!("{outcome}: {}", each.reason)]
            }));
        }
        if rows.is_empty() { "  There is no loop.\n".to_owned() } else { table(rows) }
    }
}
