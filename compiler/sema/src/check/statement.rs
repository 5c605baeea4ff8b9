//! Statements and blocks (C11 6.8).

use cpu0_syntax::ast::{self, Id, SpecifierKind, StorageClass};
use cpu0_syntax::{Span, warnings};

use super::Checker;
use super::assignment::Purpose;
use super::scope::Meaning;
use crate::tree::{ExprId, ExprKind, GuardKind, Loop, LoopKind, Origin, Stmt, StmtId, StmtKind};
use crate::types::Type;

impl Checker<'_> {
    /// Appends a statement to the innermost open block.
    pub(super) fn emit(&mut self, kind: StmtKind, span: Span) {
        let statement = self.program.statements.push(Stmt { kind, span });
        self.emitted.push(statement);
    }

    /// Makes a block of what `fill` emits, with a scope of its own.
    fn block(&mut self, span: Span, fill: impl FnOnce(&mut Self)) -> StmtId {
        let (start, outside) = (self.emitted.len(), self.jumps().position());
        self.open_scope();
        self.nested(span, fill);
        self.leave_block(outside);
        self.close_block(start, span)
    }

    /// Closes the innermost scope, and makes a block of the statements from `start` on.
    pub(super) fn close_block(&mut self, start: usize, span: Span) -> StmtId {
        self.lint_unused_locals();
        self.close_scope();
        let kind = StmtKind::Block(self.emitted.split_off(start));
        self.program.statements.push(Stmt { kind, span })
    }

    pub(super) fn block_items(&mut self, items: &[Id<ast::Stmt>]) {
        for (position, &item) in items.iter().enumerate() {
            self.statement(item);
            self.attributes_beside(item, items[..position].last(), items.get(position + 1));
            self.lint_sequence(item, items.get(position + 1).copied());
        }
    }

    /// Attributes are items of their block, so their meaning depends on the items beside them.
    fn attributes_beside(
        &mut self,
        item: Id<ast::Stmt>,
        before: Option<&Id<ast::Stmt>>,
        after: Option<&Id<ast::Stmt>>,
    ) {
        use ast::StmtKind::{Attributes, Empty, Label};
        let [before, after] = [before, after].map(|other| other.map(|&other| self.ast[other].kind));
        // C23's stand before their label, and GNU's after it.
        if let (Some(Attributes(list)), Label(_)) | (Some(Label(_)), Attributes(list)) =
            (before, self.ast[item].kind)
        {
            self.excuse_label(list);
        }
        if let Attributes(list) = self.ast[item].kind {
            self.check_statement_attributes(list, matches!(after, Some(Empty)));
        }
    }

    /// The body of a selection or a loop is a block, with or without braces (6.8.4p3, 6.8.5p5).
    pub(super) fn body(&mut self, statement: Id<ast::Stmt>) -> StmtId {
        let ast::Stmt { kind, span } = self.ast[statement];
        self.block(span, |this| match kind {
            ast::StmtKind::Block(items) => this.block_items(&this.ast[items]),
            _ => this.statement(statement),
        })
    }

    fn statement(&mut self, statement: Id<ast::Stmt>) {
        use ast::StmtKind as Written;
        let ast::Stmt { kind, span } = self.ast[statement];
        self.lint_statement_form(kind, span);
        match kind {
            Written::Empty => {}
            Written::Expr(expr) => {
                let expr = self.discarded(expr);
                self.emit(StmtKind::Expr(expr), span);
            }
            Written::Declaration(declaration) => self.declaration(&self.ast[declaration]),
            Written::StaticAssert(assertion) => self.static_assertion(assertion),
            Written::Block(_) => {
                let block = self.body(statement);
                self.emitted.push(block);
            }
            Written::If { .. }
            | Written::Switch { .. }
            | Written::While { .. }
            | Written::DoWhile { .. } => {
                // A tag or an enumerator that is declared in the condition ends with the statement.
                self.open_scope();
                self.controlled(kind, span);
                self.close_scope();
            }
            Written::For { .. } => {
                let block = self.block(span, |this| this.controlled(kind, span));
                self.emitted.push(block);
            }
            Written::Label(name) => self.define_label(name),
            Written::Case { value, last } => self.case_label(value, last, span),
            Written::Default => self.default_label(span),
            Written::Attributes(_) => {} // `block_items` sees to them.
            Written::LocalLabels(names) => self.declare_local_labels(&self.ast[names]),
            Written::Goto(name) => self.goto(name, span),
            Written::ComputedGoto(address) => self.computed_goto(address, span),
            Written::Continue => self.continue_statement(span),
            Written::Break => self.break_statement(span),
            Written::Return(value) => self.return_statement(value, span),
            Written::Asm(asm) => self.asm_statement(&self.ast[asm], span),
        }
    }

    fn controlled(&mut self, kind: ast::StmtKind, span: Span) {
        match kind {
            ast::StmtKind::If { condition, then, otherwise } => {
                if let (ast::StmtKind::Empty, None) = (self.ast[then].kind, otherwise) {
                    let message = "this ';' is the whole body of the 'if'";
                    self.warn(warnings::EMPTY_BODY, self.ast[then].span, message);
                }
                let condition = self.condition(condition);
                let truth = self.truth_of(condition);
                let then = self.skipped_if(truth == Some(false), |this| this.body(then));
                let otherwise = self.skipped_if(truth == Some(true), |this| {
                    otherwise.map(|otherwise| this.body(otherwise))
                });
                self.emit(StmtKind::If { condition, then, otherwise }, span);
            }
            ast::StmtKind::Switch { value, body } => self.switch(value, body, span),
            ast::StmtKind::While { condition, body } => {
                self.iteration(LoopKind::While, Some(condition), None, body, span)
            }
            ast::StmtKind::DoWhile { body, condition } => {
                self.iteration(LoopKind::Do, Some(condition), None, body, span)
            }
            ast::StmtKind::For { init, condition, step, body } => {
                self.statement(init);
                self.check_for_declaration(init);
                self.iteration(LoopKind::For, condition, step, body, span);
            }
            _ => unreachable!("only selections and loops have a controlling expression"),
        }
    }

    fn condition(&mut self, expr: Id<ast::Expr>) -> ExprId {
        self.lint_condition(expr);
        let value = self.value(expr);
        self.scalar(value)
    }

    /// An expression that is evaluated for its effects.
    fn discarded(&mut self, expr: Id<ast::Expr>) -> ExprId {
        let value = self.value(expr);
        self.lint_discarded(value);
        value
    }

    /// 6.8.5p3, which C23 has dropped.
    fn check_for_declaration(&mut self, init: Id<ast::Stmt>) {
        use StorageClass::{Extern, Static, Typedef};
        if self.has_c23() {
            return;
        }
        let ast::StmtKind::Declaration(declaration) = self.ast[init].kind else { return };
        let storage = self.ast[self.ast[declaration].specifiers].iter().find(|specifier| {
            matches!(specifier.kind, SpecifierKind::Storage(Static | Extern | Typedef))
        });
        if let Some(span) = storage.map(|found| found.span).or_else(|| self.declared_non_variable())
        {
            self.error(span, "a 'for' loop can declare only automatic variables");
        }
    }

    /// Where the innermost scope declares a tag, an enumerator or a function.
    fn declared_non_variable(&self) -> Option<Span> {
        let ordinary = self.ordinary.current().iter().find(|binding| match binding.meaning {
            Meaning::Enumerator(..) => true,
            Meaning::Global(global, _) => self.program.globals[global].origin != Origin::Implicit,
            _ => false,
        });
        self.tags.current().first().map(|tag| tag.span).or(ordinary.map(|binding| binding.span))
    }

    fn iteration(
        &mut self,
        kind: LoopKind,
        condition: Option<Id<ast::Expr>>,
        step: Option<Id<ast::Expr>>,
        body: Id<ast::Stmt>,
        span: Span,
    ) {
        let (next, end) = match kind {
            LoopKind::While => ("while.condition", "while.end"),
            LoopKind::Do => ("do.condition", "do.end"),
            LoopKind::For => ("for.step", "for.end"),
        };
        let (next, end) = (self.new_label(next), self.new_label(end));
        let test = |this: &mut Self| condition.map(|condition| this.condition(condition));
        let before = (kind != LoopKind::Do).then(|| test(self));
        let step = step.map(|step| self.discarded(step));
        let body = self.loop_body(body, next, end);
        let condition = before.unwrap_or_else(|| test(self));
        self.emit(StmtKind::Loop(Loop { kind, condition, step, body, next, end }), span);
    }

    /// 6.8.6.4.
    fn return_statement(&mut self, value: Option<Id<ast::Expr>>, span: Span) {
        let Some(function) = &self.function else { return };
        let (result, name) = (function.result, self.text(function.name));
        if self.program.globals[function.global].attributes.no_return {
            let message = format!("'{name}' is declared never to return");
            self.warn(warnings::RETURN_MISMATCH.required_if(false), span, message);
        }
        let value = match value.map(|value| self.value(value)) {
            Some(value) if result.is_void() => {
                if self.type_of(value).is_void() {
                    self.extension(span, "returning a 'void' expression");
                } else if !self.is_wrong(value) {
                    let message = format!("'{name}' returns 'void', but this 'return' has a value");
                    self.warn(warnings::RETURN_MISMATCH, span, message);
                }
                self.emit(StmtKind::Expr(value), span);
                None
            }
            Some(value) => {
                self.lint_returned(value);
                Some(self.coerce(value, result, Purpose::Return))
            }
            None => {
                if !result.is_void() && !result.is_error() {
                    let message = format!(
                        "'{name}' returns {}, but this 'return' has no value",
                        self.spell(result)
                    );
                    self.warn(warnings::RETURN_MISMATCH.required_if(!self.is_c89()), span, message);
                }
                None
            }
        };
        self.emit(StmtKind::Return(value), span);
    }

    /// GNU's `({ ... })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, block: Id<ast::Stmt>, span: Span) -> ExprId {
        let (Some(_), ast::StmtKind::Block(items)) = (&self.function, self.ast[block].kind) else {
            return self.invalid(span, "a statement expression is allowed only inside a function");
        };
        let mut items = &self.ast[items];
        // A macro often leaves a spare `;` at the end.
        while let [rest @ .., last] = items
            && let ast::StmtKind::Empty = self.ast[*last].kind
        {
            items = rest;
        }
        let (items, last) = match items {
            [items @ .., last] if let ast::StmtKind::Expr(expr) = self.ast[*last].kind => {
                (items, Some(expr))
            }
            items => (items, None),
        };
        let outer = (self.in_static_initializer, self.in_prototype);
        (self.in_static_initializer, self.in_prototype) = (false, false);
        let mut result = None;
        let block = self.block(span, |this| {
            this.enter_guard(GuardKind::StatementExpression, span);
            this.block_items(items);
            if let Some(last) = last {
                let mut value = this.value(last);
                if !this.type_of(value).is_void() {
                    let local = this.hidden_local(this.type_of(value), span);
                    (value, result) = (this.set_local(local, value), Some(local));
                }
                this.emit(StmtKind::Expr(value), this.span_of(value));
            }
        });
        (self.in_static_initializer, self.in_prototype) = outer;
        let effects = self.node(ExprKind::Statement(block), Type::VOID, span);
        let Some(result) = result else { return effects };
        let value = self.get_local(result, span);
        self.after([effects], value)
    }
}
