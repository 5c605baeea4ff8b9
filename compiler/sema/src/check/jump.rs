//! Labels and the jumps to them: `goto`, `switch`, `break` and `continue` (C11 6.8.1, 6.8.4.2, 6.8.6).

use std::borrow::Cow;
use std::collections::BTreeMap;

use cpu0_syntax::ast::{self, Id, Identifier, List};
use cpu0_syntax::{Name, Span, warnings};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, suggest};
use crate::tree::{
    Case, ExprId, Guard, GuardId, GuardKind, Label, LabelId, StmtId, StmtKind, Switch,
};
use crate::types::{Kind, Type};

/// The jumps and labels of the function that is being checked.
#[derive(Default)]
pub(super) struct Jumps {
    /// The innermost guard around the current statement.
    guard: Option<GuardId>,
    break_target: Option<LabelId>,
    continue_target: Option<LabelId>,
    switches: Vec<OpenSwitch>,
    named: Vec<NamedLabel>,
    /// Positions in `named`.
    visible: FxHashMap<Name, usize>,
    /// What the `__label__` declarations in scope hide.
    hidden: Vec<(Name, Option<usize>)>,
    last_defined: Option<usize>,
    /// Each `goto`: its target, and the guard around it.
    gotos: Vec<(LabelId, Option<GuardId>, Span)>,
    numbered: Vec<LabelId>,
}

struct NamedLabel {
    name: Name,
    label: LabelId,
    definition: Option<Span>,
    first_use: Option<Span>,
    may_be_unused: bool,
    number: Option<usize>,
}

struct OpenSwitch {
    /// Promoted.
    ty: Type,
    guard: Option<GuardId>,
    /// By first value: the last value, and the label.
    cases: BTreeMap<i128, (i128, LabelId, Span)>,
    default: Option<(LabelId, Span)>,
}

/// What the end of a block restores.
pub(super) struct Position {
    guard: Option<GuardId>,
    hidden: usize,
}

impl Jumps {
    pub fn position(&self) -> Position {
        Position { guard: self.guard, hidden: self.hidden.len() }
    }
}

impl Checker<'_> {
    pub(super) fn jumps(&mut self) -> &mut Jumps {
        &mut self.function.as_mut().expect("statements stand inside functions").jumps
    }

    pub(super) fn leave_block(&mut self, outside: Position) {
        let jumps = self.jumps();
        jumps.guard = outside.guard;
        for (name, outer) in jumps.hidden.drain(outside.hidden..).rev() {
            match outer {
                Some(outer) => jumps.visible.insert(name, outer),
                None => jumps.visible.remove(&name),
            };
        }
    }

    /// Guards the rest of the innermost block.
    pub(super) fn enter_guard(&mut self, kind: GuardKind, span: Span) {
        let Some(function) = &mut self.function else { return };
        let guard = self.program.guards.push(Guard { kind, parent: function.jumps.guard, span });
        function.jumps.guard = Some(guard);
        self.emit(StmtKind::Enter(guard), span);
    }

    /// Memory from `alloca` lasts until the function returns, so the variable-length arrays that
    /// lie under it on the stack must stay too.
    pub(super) fn keep_stack(&mut self) {
        let innermost = self.function.as_ref().and_then(|function| function.jumps.guard);
        for guard in Vec::from_iter(self.program.guards_from(innermost)) {
            if let kind @ GuardKind::Stack(_) = &mut self.program.guards[guard].kind {
                *kind = GuardKind::VariableType;
            }
        }
    }

    /// 6.8.6.1p1 and 6.8.4.2p2.
    fn check_entry(&mut self, from: Option<GuardId>, to: Option<GuardId>, span: Span) {
        let is_entered = |&to: &GuardId| !self.program.guards_from(from).any(|guard| guard == to);
        let Some(target) = to.filter(is_entered) else { return };
        let Guard { kind, span: start, .. } = self.program.guards[target];
        let what = match kind {
            GuardKind::Stack(_) | GuardKind::VariableType => "the scope of a variable-length array",
            GuardKind::Cleanup(_) => "the scope of a variable with a cleanup function",
            GuardKind::StatementExpression => "a statement expression",
        };
        self.error(span, format!("this jumps into {what}")).note(start, "it starts here");
    }

    pub(super) fn new_label(&mut self, name: impl Into<Cow<'static, str>>) -> LabelId {
        let guard = self.jumps().guard;
        self.program.labels.push(Label { name: name.into(), guard })
    }

    fn new_named_label(&mut self, name: Name) -> usize {
        let label = self.new_label(self.text(name).to_owned());
        let named = &mut self.jumps().named;
        let (definition, first_use, may_be_unused, number) = Default::default();
        named.push(NamedLabel { name, label, definition, first_use, may_be_unused, number });
        named.len() - 1
    }

    fn find_label(&mut self, name: Name) -> usize {
        self.jumps().visible.get(&name).copied().unwrap_or_else(|| {
            let position = self.new_named_label(name);
            self.jumps().visible.insert(name, position);
            position
        })
    }

    fn use_label(&mut self, name: Name, span: Span) -> usize {
        let position = self.find_label(name);
        self.jumps().named[position].first_use.get_or_insert(span);
        position
    }

    pub(super) fn declare_local_labels(&mut self, names: &[Identifier]) {
        let mut seen = FxHashSet::default();
        for &Identifier { name, span } in names {
            let position = self.new_named_label(name);
            if !seen.insert(name) {
                self.error(span, format!("duplicate label '{}'", self.text(name)));
            }
            let outer = self.jumps().visible.insert(name, position);
            self.jumps().hidden.push((name, outer));
        }
    }

    pub(super) fn define_label(&mut self, Identifier { name, span }: Identifier) {
        let position = self.find_label(name);
        let jumps = self.jumps();
        jumps.last_defined = Some(position);
        let (label, guard) = (jumps.named[position].label, jumps.guard);
        if let Some(earlier) = jumps.named[position].definition.replace(span) {
            self.error(span, format!("duplicate label '{}'", self.text(name)))
                .note(earlier, "it is first defined here");
        }
        self.program.labels[label].guard = guard;
        self.emit(StmtKind::Label(label), span);
    }

    /// Lets the last label go unused, if these attributes say so.
    pub(super) fn excuse_label(&mut self, list: List<ast::Attribute>) {
        let is_excused =
            self.ast[list].iter().any(|it| matches!(self.text(it.name), "unused" | "maybe_unused"));
        if let Some(position) = self.jumps().last_defined {
            self.jumps().named[position].may_be_unused |= is_excused;
        }
    }

    pub(super) fn goto(&mut self, target: Identifier, span: Span) {
        let label = self.jump_target(target, span);
        self.emit(StmtKind::Goto(label), span);
    }

    /// Notes that the statement at `span` may jump to a label.
    pub(super) fn jump_target(&mut self, target: Identifier, span: Span) -> LabelId {
        let position = self.use_label(target.name, target.span);
        let jumps = self.jumps();
        let label = jumps.named[position].label;
        jumps.gotos.push((label, jumps.guard, span));
        label
    }

    /// GNU's `&&label` is a small number, on which `goto *` switches.
    pub(super) fn label_address(&mut self, name: Name, span: Span) -> ExprId {
        if self.function.is_none() {
            let message = "the address of a label can be taken only inside its function";
            return self.invalid(span, message);
        }
        let position = self.use_label(name, span);
        let Jumps { named, numbered, .. } = self.jumps();
        let NamedLabel { label, number, .. } = &mut named[position];
        let number = *number.get_or_insert_with(|| {
            numbered.push(*label);
            numbered.len()
        });
        self.constant(number as u64, Type::VOID_POINTER, span)
    }

    pub(super) fn computed_goto(&mut self, address: Id<ast::Expr>, span: Span) {
        let address = self.value(address);
        if self.types().is_pointer(self.type_of(address)) {
            let number = self.convert(address, Type::UNSIGNED);
            self.emit(StmtKind::ComputedGoto(number), span);
        } else if !self.is_wrong(address) {
            let message = format!("'goto *' needs a pointer, not {}", self.spell_type_of(address));
            self.error(span, message);
        }
    }

    /// Checks the function's labels and `goto`s, and returns the labels whose address is taken.
    pub(super) fn finish_jumps(&mut self) -> Vec<LabelId> {
        let Jumps { named, gotos, numbered, .. } = std::mem::take(self.jumps());
        for label in &named {
            let name = self.text(label.name);
            match (label.definition, label.first_use) {
                (None, Some(span)) if !self.has_given_up() => {
                    let defined = named.iter().filter(|other| other.definition.is_some());
                    let hint = suggest::similar(name, defined.map(|other| self.text(other.name)));
                    self.error(span, format!("the label '{name}' is not defined in this function"))
                        .maybe_hint(hint);
                    self.program.labels[label.label].guard = None;
                }
                (Some(span), None) if !label.may_be_unused => {
                    self.warn(warnings::UNUSED_LABEL, span, format!("unused label '{name}'"));
                }
                _ => {}
            }
        }
        for (label, from, span) in gotos {
            self.check_entry(from, self.program.labels[label].guard, span);
        }
        numbered
    }

    pub(super) fn loop_body(&mut self, body: Id<ast::Stmt>, next: LabelId, end: LabelId) -> StmtId {
        let outer = self.jumps().continue_target.replace(next);
        let body = self.breakable_body(body, end);
        self.jumps().continue_target = outer;
        body
    }

    fn breakable_body(&mut self, body: Id<ast::Stmt>, end: LabelId) -> StmtId {
        let outer = self.jumps().break_target.replace(end);
        let body = self.body(body);
        self.jumps().break_target = outer;
        body
    }

    pub(super) fn break_statement(&mut self, span: Span) {
        match self.jumps().break_target {
            Some(label) => self.emit(StmtKind::Goto(label), span),
            None => self.refuse(span, "'break' is not inside a loop or a 'switch'"),
        }
    }

    pub(super) fn continue_statement(&mut self, span: Span) {
        match self.jumps().continue_target {
            Some(label) => self.emit(StmtKind::Goto(label), span),
            None => self.refuse(span, "'continue' is not inside a loop"),
        }
    }

    pub(super) fn switch(&mut self, value: Id<ast::Expr>, body: Id<ast::Stmt>, span: Span) {
        let written = self.integer_value(value, "the value of a 'switch'");
        let written = written.unwrap_or_else(|| self.poison(span));
        let (value, end) = (self.promote(written), self.new_label("switch.end"));
        let (ty, guard) = (self.type_of(value), self.jumps().guard);
        self.jumps().switches.push(OpenSwitch { ty, guard, cases: BTreeMap::new(), default: None });
        let body = self.breakable_body(body, end);
        let open = self.jumps().switches.pop().expect("it was pushed above");
        if open.default.is_none() {
            self.warn(warnings::SWITCH_DEFAULT, span, "this 'switch' has no 'default'");
        }
        self.lint_missing_cases(&open, written);
        let cases = open.cases.iter().map(|(&first, &(last, label, _))| Case {
            first: first as u64,
            span: (last - first) as u64,
            label,
        });
        let default = open.default.map(|(label, _)| label);
        let switch = Switch { value, cases: cases.collect(), default, body, end };
        self.emit(StmtKind::Switch(switch), span);
    }

    fn lint_missing_cases(&mut self, switch: &OpenSwitch, value: ExprId) {
        let Kind::Enum(id) = self.types().kind(self.type_of(value)) else { return };
        let is_handled = |value: i128| {
            switch.cases.range(..=value).next_back().is_some_and(|(_, case)| case.0 >= value)
        };
        let enumerators = &self.types().enums[id].enumerators;
        let Some(&(name, _)) = enumerators.iter().find(|entry| !is_handled(entry.1)) else {
            return;
        };
        let is_usual = switch.default.is_none() && self.options.warnings.asks_for(warnings::SWITCH);
        let warning = if is_usual { warnings::SWITCH } else { warnings::SWITCH_ENUM };
        let message = format!("this 'switch' has no case for '{}'", self.text(name));
        self.warn(warning, self.span_of(value), message);
    }

    pub(super) fn is_in_switch(&mut self) -> bool {
        !self.jumps().switches.is_empty()
    }

    /// Places a label of the innermost switch, if there is one.
    fn switch_label(&mut self, keyword: &str, name: &'static str, span: Span) -> Option<LabelId> {
        let jumps = self.jumps();
        let Some(from) = jumps.switches.last().map(|switch| switch.guard) else {
            return self.refuse(span, format!("'{keyword}' is not inside a 'switch'"));
        };
        let to = jumps.guard;
        self.check_entry(from, to, span);
        let label = self.new_label(name);
        self.emit(StmtKind::Label(label), span);
        Some(label)
    }

    pub(super) fn default_label(&mut self, span: Span) {
        let Some(label) = self.switch_label("default", "switch.default", span) else { return };
        let Some(switch) = self.jumps().switches.last_mut() else { return };
        if let Some((_, earlier)) = switch.default.replace((label, span)) {
            self.error(span, "this 'switch' has two 'default' labels")
                .note(earlier, "the first is here");
        }
    }

    pub(super) fn case_label(
        &mut self,
        first: Id<ast::Expr>,
        last: Option<Id<ast::Expr>>,
        span: Span,
    ) {
        let first = self.integer_constant(first, "the value of a 'case'");
        let last = last.map_or(first, |last| self.integer_constant(last, "the value of a 'case'"));
        let label = self.switch_label("case", "switch.case", span);
        let ty = self.jumps().switches.last().map_or(Type::ERROR, |switch| switch.ty);
        let Some(integer) = self.types().integer(ty) else { return };
        let (Some(first), Some(last), Some(label)) = (first, last, label) else { return };
        let (first, last) = (integer.wrap(first), integer.wrap(last));
        if last < first {
            self.warn(warnings::SWITCH_RANGE, span, "this range of values is empty");
            return;
        }
        let Some(switch) = self.jumps().switches.last_mut() else { return };
        match switch.cases.range(..=last).next_back() {
            Some((&start, &(end, _, earlier))) if end >= first => {
                self.error(span, format!("duplicate case value {}", first.max(start)))
                    .note(earlier, "it is first used here");
            }
            _ => _ = switch.cases.insert(first, (last, label, span)),
        }
    }
}
