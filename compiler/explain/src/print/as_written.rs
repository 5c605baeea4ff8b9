//! The questions about memory, put to a function as its `.ll` file has it.
//!
//! An outline knows nothing of addresses. But each of its instructions has a location, and the
//! IR's instructions there are its translation, about which the alias analysis can answer.

use cpu0_ir::analysis::dataflow::{Direction, Problem};
use cpu0_ir::analysis::{Aliases, Cfg, LoopForest, Place, defining_blocks};
use cpu0_ir::{Function, Set, Value};
use cpu0_llvm::Role;
use cpu0_opt::{Decision, Verdict};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::subject::Subject;

/// A line and a column.
type Position = (u32, u16);

fn position(function: &Function, instruction: Value) -> Position {
    let location = function.location_of(instruction);
    (location.line, location.column)
}

/// An outline beside its translation.
pub(super) struct Translation<'a> {
    subject: &'a Subject<'a>,
    function: &'a Function,
    aliases: Aliases<'a>,
    by_position: FxHashMap<Position, Vec<Value>>,
}

impl<'a> Translation<'a> {
    /// There is one if the subject is an outline.
    pub fn of(subject: &'a Subject<'a>) -> Option<Self> {
        let (_, function) = subject.written?;
        let mut by_position = FxHashMap::<_, Vec<_>>::default();
        for value in function.instructions() {
            by_position.entry(position(function, value)).or_default().push(value);
        }
        let aliases = Aliases::new(function, subject.symbols, &Cfg::new(function));
        Some(Translation { subject, function, aliases, by_position })
    }

    /// What an instruction of the file has become.
    fn parts(&self, instruction: Value) -> impl Iterator<Item = Value> {
        let parts = self.by_position.get(&position(self.subject.function, instruction));
        parts.into_iter().flatten().copied()
    }

    fn role(&self, instruction: Value) -> Role {
        self.subject.statement(instruction).map_or(Role::Other, |statement| statement.role)
    }

    /// The instructions that `accepts` takes, each with the places that its parts touch.
    fn places(
        &self,
        accepts: impl Fn(Value) -> bool,
        place: fn(&Aliases<'a>, &Function, Value) -> Option<Place>,
    ) -> Vec<(Value, Vec<Place>)> {
        let touched =
            |it| self.parts(it).filter_map(|part| place(&self.aliases, self.function, part));
        let accepted = self.subject.function.instructions().filter(|&it| accepts(it));
        accepted.map(|it| (it, touched(it).collect())).collect()
    }

    /// The problem of available expressions, and its domain.
    pub fn available(&self) -> (Available<'_>, Vec<Value>) {
        let mut loads = self.places(|it| self.role(it) == Role::Computes(it), Aliases::place_read);
        let domain = loads.iter().map(|entry| entry.0).collect();
        loads.retain(|entry| !entry.1.is_empty());
        (Available { translation: self, loads }, domain)
    }

    /// The problem of reaching definitions, and its domain.
    pub fn reaching(&self) -> (Reaching, Vec<Value>) {
        let mut all = self.places(|it| self.role(it) == Role::Defines, Aliases::place_written);
        let domain = all.iter().map(|entry| entry.0).collect();
        // As in the IR, only a write at a fixed address kills or is killed.
        all.iter_mut().for_each(|it| it.1.retain(|place| self.function[place.base].is_leaf()));
        (Reaching(all.into_iter().collect()), domain)
    }

    /// What LICM does with the file's instructions. One leaves a loop if its operands are outside
    /// and all its parts leave.
    pub fn motion(&self) -> Vec<Decision> {
        let Subject { function, cfg, dominators, .. } = self.subject;
        let (verdicts, homes) = (self.verdicts_on_parts(), defining_blocks(function));
        let forest = LoopForest::new(cfg, dominators);
        // How many loops each instruction has left so far.
        let mut climbed = cpu0_ir::Table::filled(function.values.len(), 0);
        let mut decisions = Vec::new();
        for id in forest.shallow() {
            let (header, depth) = (forest.header(id), forest.depth_of(forest.header(id)));
            for &block in forest.blocks(id).iter().sorted_by_key(|&&block| cfg.position(block)) {
                let code = self.subject.code(block);
                for &instruction in code {
                    let is_inside = |&value: &Value| {
                        let home = homes[value].filter(|&home| forest.contains(id, home));
                        home.is_some_and(|home| forest.depth_of(home) - climbed[value] >= depth)
                    };
                    if forest.depth_of(block) - climbed[instruction] != depth {
                        continue;
                    }
                    let varying = function[instruction].operands().into_iter().find(is_inside);
                    let is_control =
                        function[instruction].is_phi() || code.last() == Some(&instruction);
                    let computes = matches!(self.role(instruction), Role::Computes(_));
                    let verdict = match (verdicts.get(&(function[header][0], instruction)), varying)
                    {
                        _ if is_control => Verdict::ControlFlow,
                        (Some(Verdict::SideEffect), _) => Verdict::SideEffect,
                        (None, _) if !computes => Verdict::SideEffect,
                        (_, Some(operand)) => Verdict::Varies(operand),
                        (verdict, None) => verdict.copied().unwrap_or(Verdict::Hoisted),
                    };
                    climbed[instruction] += u32::from(verdict == Verdict::Hoisted);
                    decisions.push(Decision { header, instruction, verdict });
                }
            }
        }
        decisions
    }

    /// The first objection to moving a part, by the first instruction of the loop and the one that
    /// the part belongs to.
    fn verdicts_on_parts(&self) -> FxHashMap<(Value, Value), Verdict> {
        let outline = self.subject.function;
        let wholes = self.subject.instructions().map(|it| (position(outline, it), it));
        let wholes = FxHashMap::from_iter(wholes);
        let whole = |part| wholes.get(&position(self.function, part)).copied();
        let (homes, mut verdicts) = (defining_blocks(outline), FxHashMap::default());
        for decision in cpu0_opt::hoist_invariants(&mut self.function.clone(), self.subject.symbols)
        {
            let header = whole(self.function.terminator(decision.header)).and_then(|it| homes[it]);
            let Some((header, instruction)) = header.zip(whole(decision.instruction)) else {
                continue;
            };
            let verdict = match decision.verdict {
                Verdict::Varies(part) => Verdict::Varies(whole(part).unwrap_or(instruction)),
                Verdict::Clobbered(part) => Verdict::Clobbered(whole(part).unwrap_or(instruction)),
                verdict => verdict,
            };
            let known = verdicts.entry((outline[header][0], instruction)).or_insert(verdict);
            if *known == Verdict::Hoisted || verdict == Verdict::SideEffect {
                *known = verdict;
            }
        }
        verdicts
    }
}

pub(super) struct Available<'a> {
    translation: &'a Translation<'a>,
    loads: Vec<(Value, Vec<Place>)>,
}

impl Problem for Available<'_> {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Set<Value> {
        Set::default()
    }

    fn meet(&self, available: &mut Set<Value>, other: &Set<Value>) {
        available.intersect_with(other);
    }

    fn transfer(&self, instruction: Value, available: &mut Set<Value>) {
        let Translation { subject, function, aliases, .. } = self.translation;
        if let Role::Computes(expression) = self.translation.role(instruction) {
            return available.insert(expression);
        }
        let parts = self.translation.parts(instruction);
        for writer in parts.filter(|&part| function.writes_memory(subject.symbols, part)) {
            let is_fed = |place| aliases.may_feed(function, writer, place);
            let killed = self.loads.iter().filter(|(_, places)| places.iter().any(is_fed));
            killed.for_each(|&(load, _)| available.remove(load));
        }
    }
}

/// The fixed places that each definition writes.
pub(super) struct Reaching(FxHashMap<Value, Vec<Place>>);

impl Problem for Reaching {
    type Fact = Set<Value>;
    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Set<Value> {
        Set::default()
    }

    fn meet(&self, reaching: &mut Set<Value>, other: &Set<Value>) {
        reaching.union_with(other);
    }

    fn transfer(&self, instruction: Value, reaching: &mut Set<Value>) {
        let Some(written) = self.0.get(&instruction) else { return };
        let is_covered = |old: &Place| written.iter().any(|new| new.covers(old));
        let is_killed = |old: &Value| !self.0[old].is_empty() && self.0[old].iter().all(is_covered);
        let killed = Vec::from_iter(reaching.iter().filter(is_killed));
        killed.into_iter().for_each(|old| reaching.remove(old));
        reaching.insert(instruction);
    }
}
