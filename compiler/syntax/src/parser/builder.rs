//! What the actions of the grammar call to build expressions, statements and lists.
//!
//! The arguments `start` and `end` are indices of tokens: the first of a rule, and the one after its last.

use std::cell::RefCell;

use super::Checkpoint;
use super::scopes::Scopes;
use crate::ast::*;
use crate::preprocessor::Pragma;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Position, Span, Standard, literal};

pub struct Builder<'a> {
    pub ast: &'a mut Ast,
    pub(super) tokens: &'a [Token],
    pub(super) pragmas: &'a [Pragma],
    pub(super) scopes: &'a RefCell<Scopes>,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
    pub(super) standard: Standard,
    pub(super) checkpoint: Checkpoint,
    /// The binary operators that still lack a right operand, each with its left one.
    pub(super) operators: Vec<(Id<Expr>, BinaryOp, Position)>,
}

/// A chain of binary operators that is being read. Those from `base` up on the stack are its own, and
/// each binds more tightly than the one below it.
pub struct Chain {
    base: u32,
    last: Id<Expr>,
}

impl Builder<'_> {
    pub fn span(&self, start: usize, end: usize) -> Span {
        self.tokens[start].span.to(self.tokens[end - 1].span)
    }

    pub fn position(&self, token: usize) -> Position {
        self.tokens[token].span.start
    }

    pub fn identifier(&self, token: usize) -> Identifier {
        let Token { name, span, .. } = self.tokens[token];
        Identifier { name, span }
    }

    /// For `-pedantic`: reports a form that the tree will not show.
    pub fn extension(&mut self, token: usize, what: &str) {
        self.diagnostics.push(Diagnostic::extension(self.tokens[token].span, what));
    }

    pub fn since_c99(&mut self, token: usize, what: &str) {
        if self.standard < Standard::C99 {
            self.diagnostics.push(Diagnostic::since(Standard::C99, self.tokens[token].span, what));
        }
    }

    pub fn since_c23(&mut self, token: usize, what: &str) {
        if !self.standard.has(Standard::C23) {
            self.diagnostics.push(Diagnostic::since(Standard::C23, self.tokens[token].span, what));
        }
    }

    pub fn error(&mut self, token: usize, message: &str) {
        self.diagnostics.push(Diagnostic::error(self.tokens[token].span, message));
    }

    pub fn add_item(&mut self, item: Option<Item>, end: usize) {
        if item.is_none() {
            self.extension(end - 1, "an extra ';' outside a function");
        }
        self.ast.items.extend(item);
        self.checkpoint = Checkpoint { token: end, diagnostics: self.diagnostics.len() };
    }

    pub fn add<T: Stored>(&mut self, node: T) -> Id<T> {
        T::arena_mut(self.ast).add(node)
    }

    pub fn replace<T: Stored>(&mut self, id: Id<T>, node: T) -> Id<T> {
        *self.edit(id) = node;
        id
    }

    pub(super) fn edit<T: Stored>(&mut self, id: Id<T>) -> &mut T {
        &mut T::arena_mut(self.ast).nodes[id.index()]
    }

    pub fn open<T: Stored>(&self) -> OpenList<T> {
        T::arena(self.ast).open()
    }

    pub fn start<T: Stored>(&mut self, first: T) -> OpenList<T> {
        self.append(self.open(), first)
    }

    pub fn append<T: Stored>(&mut self, list: OpenList<T>, node: T) -> OpenList<T> {
        T::arena_mut(self.ast).push(node);
        list
    }

    pub fn close<T: Stored>(&mut self, list: OpenList<T>) -> List<T> {
        T::arena_mut(self.ast).close(list)
    }

    pub fn single<T: Stored>(&mut self, node: T) -> List<T> {
        T::arena_mut(self.ast).add_list([node])
    }

    pub fn join<T: Stored>(&mut self, first: List<T>, second: List<T>) -> List<T> {
        T::arena_mut(self.ast).join(first, second)
    }

    pub fn name(&mut self, identifier: Identifier) -> Id<Expr> {
        self.add(Expr { kind: ExprKind::Name(identifier.name), span: identifier.span })
    }

    pub fn constant(&mut self, index: usize) -> Id<Expr> {
        let token = self.tokens[index];
        if let Some(kind) = literal::imaginary(token, &self.ast.names, self.diagnostics) {
            let operand = self.add(Expr { kind, span: token.span });
            let kind = ExprKind::Unary { op: UnaryOp::Imaginary, operand };
            return self.add(Expr { kind, span: token.span });
        }
        let kind = literal::constant(token, &self.ast.names, self.diagnostics);
        match (kind, token.spelling(&self.ast.names)) {
            (ExprKind::Float { .. }, [b'0', b'x' | b'X', ..]) => {
                self.since_c99(index, "a hexadecimal floating constant")
            }
            (ExprKind::Integer { .. }, [b'0', b'b' | b'B', ..]) => {
                self.since_c23(index, "a binary constant")
            }
            _ => {}
        }
        self.add(Expr { kind, span: token.span })
    }

    pub fn string(&mut self, start: usize, end: usize) -> Id<StringLiteral> {
        let pieces =
            self.tokens[start..end].iter().copied().filter(|token| token.kind == Kind::String);
        let (encoding, bytes) = literal::string(pieces, &self.ast.names, self.diagnostics);
        let bytes = u8::arena_mut(self.ast).add_list(bytes);
        self.add(StringLiteral { encoding, bytes, span: self.span(start, end) })
    }

    pub fn parenthesize(&mut self, inner: Id<Expr>, start: usize, end: usize) -> Id<Expr> {
        self.edit(inner).span = self.span(start, end);
        let flags = &mut self.ast.parenthesized;
        flags.resize(flags.len().max(inner.index() + 1), false);
        flags[inner.index()] = true;
        inner
    }

    pub fn start_chain(&self, first: Id<Expr>) -> Chain {
        Chain { base: self.operators.len() as u32, last: first }
    }

    pub fn extend_chain(
        &mut self,
        chain: Chain,
        op: BinaryOp,
        at: usize,
        right: Id<Expr>,
    ) -> Chain {
        let left = self.group(&chain, op.precedence());
        self.operators.push((left, op, self.position(at)));
        Chain { last: right, ..chain }
    }

    pub fn end_chain(&mut self, chain: Chain) -> Id<Expr> {
        self.group(&chain, 0)
    }

    /// Applies the last operators of a chain, as long as they have at least the given precedence.
    fn group(&mut self, chain: &Chain, precedence: u8) -> Id<Expr> {
        let mut right = chain.last;
        while self.operators.len() > chain.base as usize
            && let Some((left, op, at)) =
                self.operators.pop_if(|top| top.1.precedence() >= precedence)
        {
            let span = self.ast[left].span.to(self.ast[right].span);
            right = self.add(Expr { kind: ExprKind::Binary { op, left, right, at }, span });
        }
        right
    }

    /// A statement at whose end a scope ends.
    pub fn scope(&mut self, kind: StmtKind, start: usize, end: usize) -> Id<Stmt> {
        let statement = self.add(Stmt { kind, span: self.span(start, end) });
        self.leave_scope(statement, start)
    }

    /// Leaves the scope that starts at a token, and passes on the node that ends it.
    pub fn leave_scope<T>(&mut self, node: T, start: usize) -> T {
        self.scopes.borrow_mut().leave(start);
        node
    }

    /// `__attribute__((fallthrough));` has the form of a declaration, but is none.
    pub fn declaration_statement(&self, id: Id<Declaration>) -> StmtKind {
        let Declaration { specifiers, declarators, .. } = self.ast[id];
        match (&self.ast[specifiers], declarators.len()) {
            ([Specifier { kind: SpecifierKind::Attributes(list), .. }], 0) => {
                StmtKind::Attributes(*list)
            }
            _ => StmtKind::Declaration(id),
        }
    }

    /// The text of a template, a constraint or a symbol's name.
    pub fn narrow(&mut self, string: Id<StringLiteral>, token: usize) -> Id<StringLiteral> {
        if self.ast[string].encoding != Encoding::Plain {
            self.error(token, "'asm' takes only plain string literals");
        }
        string
    }

    /// An `asm` statement, so far without its sections.
    pub fn asm(&mut self, template: Id<StringLiteral>) -> Id<Asm> {
        self.add(Asm {
            template,
            extended: false,
            outputs: List::EMPTY,
            inputs: List::EMPTY,
            clobbers: List::EMPTY,
            labels: List::EMPTY,
        })
    }
}
