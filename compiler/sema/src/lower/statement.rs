//! Statements, as blocks and branches.

use cpu0_ir::{self as ir, BinaryOp, Block, Op, Predicate, Value};
use cpu0_syntax::with_stack;

use super::function::Lowerer;
use crate::tree::{
    Case, ExprId, GuardId, GuardKind, LabelId, Loop, LoopKind, Stmt, StmtId, StmtKind, Switch,
};
use crate::types::Type;

/// A range of cases up to this long is spelled out in the switch; a longer one is compared.
const MAX_LISTED_RANGE: u64 = 256;

impl Lowerer<'_, '_> {
    pub(super) fn statement(&mut self, statement: StmtId) {
        let Stmt { kind, span } = &self.program.statements[statement];
        if !matches!(kind, StmtKind::Block(_) | StmtKind::Declare(_, None)) {
            self.locate(*span);
        }
        with_stack(|| match *kind {
            StmtKind::Block(ref statements) => {
                let outside = self.guard;
                statements.iter().for_each(|&statement| self.statement(statement));
                self.leave_guards(outside, false);
                self.guard = outside;
            }
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declare(local, initializer) => self.declare(local, initializer),
            StmtKind::DeclareArray(local, size) => self.allocate_array(local, size),
            StmtKind::DeclareStatic(_) => {}
            StmtKind::Enter(guard) => self.enter_guard(guard),
            StmtKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise)
            }
            StmtKind::Loop(ref iteration) => self.iteration(iteration),
            StmtKind::Switch(ref switch) => self.switch(switch),
            StmtKind::Label(label) => self.begin_label(label),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::ComputedGoto(number) => self.computed_goto(number),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(ref asm) => self.assembly(asm),
        })
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        self.leave_guards(self.program.labels[label].guard, false);
        let target = self.label_block(label);
        self.jump(target);
    }

    fn begin_label(&mut self, label: LabelId) {
        let block = self.label_block(label);
        self.begin(block);
    }

    fn enter_guard(&mut self, guard: GuardId) {
        self.guard = Some(guard);
        if let GuardKind::Stack(mark) = self.program.guards[guard].kind {
            let (place, top) = (self.local(mark), self.builder.emit(Op::StackSave, ir::Type::Ptr));
            self.store(place, Type::VOID_POINTER, top);
        }
    }

    /// Tidies up on the way from here out to `outside`. A return frees the stack by itself.
    pub(super) fn leave_guards(&mut self, outside: Option<GuardId>, is_return: bool) {
        let (program, mut outermost_mark) = (self.program, None);
        for guard in program.guards_from(self.guard).take_while(|&guard| Some(guard) != outside) {
            match program.guards[guard].kind {
                GuardKind::Stack(mark) if !is_return => outermost_mark = Some(mark),
                GuardKind::Cleanup(call) => self.discard(call),
                _ => {}
            }
        }
        if let Some(mark) = outermost_mark {
            let place = self.local(mark);
            let top = self.load(place, Type::VOID_POINTER);
            self.effect(Op::StackRestore(top));
        }
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (if_true, end) = (self.new_block("if.then"), self.new_block("if.end"));
        let if_false = if otherwise.is_some() { self.new_block("if.else") } else { end };
        self.branch(condition, if_true, if_false);
        self.begin(if_true);
        self.statement(then);
        if let Some(otherwise) = otherwise {
            self.jump(end);
            self.begin(if_false);
            self.statement(otherwise);
        }
        self.begin(end);
    }

    fn iteration(&mut self, iteration: &Loop) {
        let location = self.builder.location;
        let (next, end) = (self.label_block(iteration.next), self.label_block(iteration.end));
        let (test, body) = match iteration.kind {
            LoopKind::While => (next, self.new_block("while.body")),
            LoopKind::Do => (next, self.new_block("do.body")),
            LoopKind::For => (self.new_block("for.condition"), self.new_block("for.body")),
        };
        if iteration.kind != LoopKind::Do {
            self.loop_test(test, iteration.condition, body, end);
        }
        self.begin(body);
        self.statement(iteration.body);
        match iteration.kind {
            LoopKind::While => self.jump(test),
            LoopKind::Do => self.loop_test(test, iteration.condition, body, end),
            LoopKind::For => {
                self.begin(next);
                self.builder.location = location;
                if let Some(step) = iteration.step {
                    self.locate(self.program[step].span);
                    self.discard(step);
                }
                self.jump(test);
            }
        }
        self.begin(end);
    }

    fn loop_test(&mut self, test: Block, condition: Option<ExprId>, body: Block, end: Block) {
        self.begin(test);
        if let Some(condition) = condition {
            self.locate(self.program[condition].span);
            self.branch(condition, body, end);
        }
    }

    fn switch(&mut self, switch: &Switch) {
        let value = self.value(switch.value);
        let mask = self.builder.function.ty(value).mask();
        let mut cases = Vec::with_capacity(switch.cases.len());
        for &Case { first, span, label } in &switch.cases {
            let target = self.label_block(label);
            if span < MAX_LISTED_RANGE {
                cases.extend((0..=span).map(|step| (first.wrapping_add(step) & mask, target)));
            } else {
                self.branch_on_range(value, first, span, target);
            }
        }
        let default = self.label_block(switch.default.unwrap_or(switch.end));
        self.terminate(Op::Switch(Box::new(ir::Switch { value, cases, default })));
        self.statement(switch.body);
        self.begin_label(switch.end);
    }

    fn branch_on_range(&mut self, value: Value, first: u64, span: u64, if_true: Block) {
        let distance = self.builder.binary_constant(BinaryOp::Sub, value, first);
        let condition = self.builder.compare_constant(Predicate::UnsignedLessEqual, distance, span);
        let if_false = self.new_block("switch.rest");
        self.terminate(Op::Branch { condition, if_true, if_false });
        self.begin(if_false);
    }

    /// Computed jumps share their switch, since a switch for each would grow quadratically. Those
    /// in a statement expression have their own, so that no path leads into it from outside.
    fn computed_goto(&mut self, number: ExprId) {
        let number = self.value(number);
        let within = self.statement_expression_around(self.guard);
        let known = self.dispatchers.get(&within).copied();
        let (block, place) =
            known.unwrap_or_else(|| (self.new_block("dispatch"), self.temporary(Type::UNSIGNED)));
        self.dispatchers.insert(within, (block, place));
        self.store(place, Type::UNSIGNED, number);
        self.jump(block);
    }

    fn statement_expression_around(&self, guard: Option<GuardId>) -> Option<GuardId> {
        let is_one = |&guard: &GuardId| {
            matches!(self.program.guards[guard].kind, GuardKind::StatementExpression)
        };
        self.program.guards_from(guard).find(is_one)
    }

    /// Fills in the switches of the computed jumps, once every label is known.
    pub(super) fn dispatch(&mut self, labels: &[LabelId]) {
        for (within, (block, place)) in std::mem::take(&mut self.dispatchers) {
            self.begin(block);
            let value = self.load(place, Type::UNSIGNED);
            let mut cases = Vec::with_capacity(labels.len());
            for (number, &label) in (1..).zip(labels) {
                let home = self.statement_expression_around(self.program.labels[label].guard);
                let is_around = |home| self.program.guards_from(within).any(|guard| guard == home);
                if home.is_none_or(is_around) {
                    cases.push((number, self.label_block(label)));
                }
            }
            let default = self.new_block("dispatch.invalid");
            self.terminate(Op::Switch(Box::new(ir::Switch { value, cases, default })));
            self.begin(default);
            self.terminate(Op::Unreachable);
        }
    }
}
