//! The view of a dataflow problem whose facts are sets of values.

use std::rc::Rc;

use cpu0_ir::analysis::dataflow::{Direction, Problem, Solution, solve_observed};
use cpu0_ir::analysis::{Aliases, AvailableExpressions, Liveness, ReachingDefinitions};
use cpu0_ir::{Block, Set, Table, Type, Value};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::View;
use super::as_written::Translation;
use super::dot::Graph;
use super::text::{headed, row};
use crate::Topic;
use crate::subject::Subject;

/// What to record besides the sets at the ends of the blocks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub instructions: bool,
    pub iterations: bool,
}

#[derive(Serialize)]
pub(crate) struct Sets {
    pub direction: &'static str,
    pub meet: &'static str,
    pub domain: Vec<Element>,
    pub blocks: Vec<BlockSets>,
    /// The state after each sweep of the solver. The last is the fixed point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub iterations: Vec<Vec<Ends>>,
}

#[derive(Serialize)]
pub(crate) struct Element {
    pub name: String,
    pub meaning: String,
}

#[derive(Serialize)]
pub(crate) struct BlockSets {
    #[serde(flatten)]
    pub ends: Ends,
    successors: Vec<String>,
    instructions: Vec<InstructionSets>,
}

#[derive(Serialize)]
pub(crate) struct Ends {
    name: String,
    #[serde(rename = "in")]
    pub entry: Members,
    #[serde(rename = "out")]
    pub exit: Members,
}

#[derive(Serialize)]
struct InstructionSets {
    instruction: String,
    before: Members,
    after: Members,
}

/// A set, as rising positions in the domain. Its names are spelled only when it is written.
#[derive(Clone, derive_more::Display)]
#[display("{{{}}}", self.names().join(", "))]
pub(crate) struct Members {
    names: Rc<[String]>,
    positions: Rc<[u32]>,
}

impl Members {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.positions.iter().map(|&position| self.names[position as usize].as_str())
    }
}

impl Serialize for Members {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl Sets {
    /// Solves the topic's problem. Each member of a set takes one from `room`, and there is no
    /// answer if that runs out.
    pub fn new(topic: Topic, subject: &Subject, detail: Detail, room: &mut usize) -> Option<Sets> {
        let &Subject { function, symbols, ref cfg, .. } = subject;
        let named = |value, meaning| (value, Element { name: subject.value(value), meaning });
        // A representative may stand in an unreachable block, so the domain is taken whole.
        let expressions =
            |domain: &[Value]| domain.iter().map(|&it| named(it, subject.operation(it))).collect();
        let definitions = |domain: &[Value]| {
            let domain = Set::from_iter(domain.iter().copied());
            let numbered = subject.instructions().filter(|&value| domain.contains(value)).zip(1..);
            let element = |(value, number)| {
                (value, Element { name: format!("d{number}"), meaning: subject.operation(value) })
            };
            numbered.map(element).collect()
        };
        let aliases = || Aliases::new(function, symbols, cfg);
        let (names, positions) = Default::default();
        let recorder = Recorder { subject, detail, room, names, positions };
        match topic {
            Topic::Liveness => {
                let parameters = function.parameters.iter();
                let parameters = parameters.map(|&value| named(value, "a parameter".into()));
                let results = subject.instructions().filter(|&it| function.ty(it) != Type::Void);
                let results = results.map(|value| named(value, subject.operation(value)));
                let domain = parameters.chain(results).collect();
                recorder.solve(&Liveness::new(function), "union", domain)
            }
            Topic::AvailableExpressions if let Some(translation) = Translation::of(subject) => {
                let (problem, domain) = translation.available();
                recorder.solve(&problem, "intersection", expressions(&domain))
            }
            Topic::AvailableExpressions => {
                let aliases = aliases();
                let problem = AvailableExpressions::new(function, symbols, &aliases);
                recorder.solve(&problem, "intersection", expressions(problem.domain()))
            }
            _ if let Some(translation) = Translation::of(subject) => {
                let (problem, domain) = translation.reaching();
                recorder.solve(&problem, "union", definitions(&domain))
            }
            _ => {
                let problem = ReachingDefinitions::new(function, &aliases());
                recorder.solve(&problem, "union", definitions(problem.domain()))
            }
        }
    }
}

/// Turns the solver's sets into [`Members`].
struct Recorder<'a> {
    subject: &'a Subject<'a>,
    detail: Detail,
    room: &'a mut usize,
    /// The domain's names, and where each value stands among them.
    names: Rc<[String]>,
    positions: Table<Value, Option<u32>>,
}

impl Recorder<'_> {
    fn solve<P: Problem<Fact = Set<Value>>>(
        mut self,
        problem: &P,
        meet: &'static str,
        domain: Vec<(Value, Element)>,
    ) -> Option<Sets> {
        let Recorder { subject, detail, .. } = self;
        self.positions = Table::filled(subject.function.values.len(), None);
        domain.iter().zip(0..).for_each(|(entry, at)| self.positions[entry.0] = Some(at));
        self.names = domain.iter().map(|entry| entry.1.name.clone()).collect();

        let mut iterations = Vec::new();
        let solution = solve_observed(problem, subject.function, &subject.cfg, |state| {
            if detail.iterations {
                let ends = subject.blocks().map(|block| self.ends(state, block));
                iterations.push(Option::from_iter(ends));
            }
        });
        let blocks = subject.blocks().map(|block| {
            let ends = self.ends(&solution, block)?;
            let instructions = match detail.instructions {
                true => self.within(problem, &solution, block)?,
                false => Vec::new(),
            };
            let successors = subject.labels(subject.cfg.successors(block));
            Some(BlockSets { ends, successors, instructions })
        });
        Some(Sets {
            direction: if P::DIRECTION == Direction::Forward { "forward" } else { "backward" },
            meet,
            blocks: Option::from_iter(blocks)?,
            domain: domain.into_iter().map(|entry| entry.1).collect(),
            iterations: Option::from_iter(iterations)?,
        })
    }

    fn members(&mut self, set: &Set<Value>) -> Option<Members> {
        *self.room = self.room.checked_sub(set.len())?;
        let positions = set.iter().filter_map(|value| self.positions[value]).sorted_unstable();
        Some(Members { names: self.names.clone(), positions: positions.collect() })
    }

    fn ends(&mut self, state: &Solution<Set<Value>>, block: Block) -> Option<Ends> {
        let (entry, exit) = (state.at_entry(block)?, state.at_exit(block)?);
        let (entry, exit) = (self.members(entry)?, self.members(exit)?);
        Some(Ends { name: self.subject.label(block), entry, exit })
    }

    fn within<P: Problem<Fact = Set<Value>>>(
        &mut self,
        problem: &P,
        solution: &Solution<Set<Value>>,
        block: Block,
    ) -> Option<Vec<InstructionSets>> {
        let (subject, function) = (self.subject, self.subject.function);
        // A block of n instructions has n + 1 points. The replay gives all but the last in its way.
        let mut points = Vec::new();
        solution.replay(problem, function, block, |_, set| points.push(self.members(set)));
        if P::DIRECTION == Direction::Forward {
            points.push(self.members(solution.at_exit(block)?));
        } else {
            points.push(self.members(solution.at_entry(block)?));
            points.reverse();
        }
        let points: Vec<Members> = Option::from_iter(points)?;
        let sets = subject.code(block).iter().zip(points.windows(2)).map(|(&value, around)| {
            let (before, after) = (around[0].clone(), around[1].clone());
            InstructionSets { instruction: subject.instruction(value), before, after }
        });
        Some(sets.collect())
    }
}

impl View for Sets {
    fn text(&self) -> String {
        let mut text = format!("  A {} problem whose meet is {}.\n", self.direction, self.meet);
        let domain = self.domain.iter().map(|element| row![element.name, element.meaning]);
        text += &headed(&["domain"], domain, "The domain is empty.");
        for (blocks, number) in self.iterations.iter().zip(1..) {
            let rows = blocks.iter().map(|ends| row![ends.name, ends.entry, ends.exit]);
            text += "\n";
            text += &headed(&[&format!("iteration {number}"), "in", "out"], rows, "");
        }
        let mut rows = Vec::new();
        for BlockSets { ends, instructions, .. } in &self.blocks {
            rows.push(row![format!("{}:", ends.name), ends.entry]);
            let code = instructions.iter();
            rows.extend(code.map(|each| row![format!("  {}", each.instruction), each.after]));
        }
        text + "\n" + &headed(&["fixed point", "the set after the line"], rows, "")
    }

    fn draw(&self, graph: &mut Graph) {
        for BlockSets { ends: Ends { name, entry, exit }, successors, .. } in &self.blocks {
            graph.node(name, [format!("{name}:"), format!("in  {entry}"), format!("out {exit}")]);
            successors.iter().for_each(|successor| graph.edge(name, successor, ""));
        }
    }
}
