//! C23's `[[attributes]]` (6.7.13).
//!
//! The name of one may be a keyword, and the arguments of an unknown one may be any balanced tokens.
//! So [`simplify`] first brings each list into the form of GNU's, and the grammar reads both alike.
//! A token that has done its work becomes a comment, so that the others keep their indices.

use super::builder::Builder;
use super::repair::bracket_depth;
use crate::Names;
use crate::ast::*;
use crate::features::{is_standard_attribute, without_underscores};
use crate::token::{Kind, Token};

/// Turns `[[a, gnu::b(1)]] [[other::c(?)]]` into one opener, `a, b(1), other::c`, and one closer.
pub(super) fn simplify(tokens: &mut [Token], names: &mut Names) {
    let mut next = 0;
    while let Some(found) =
        tokens[next..].windows(2).position(|pair| is_pair(pair, Kind::LeftBracket))
    {
        next += found;
        tokens[next].kind = Kind::AttributesStart;
        next = simplify_lists(tokens, next + 1, names);
    }
}

fn is_pair(tokens: &[Token], kind: Kind) -> bool {
    matches!(tokens, [first, second, ..] if first.kind == kind && second.kind == kind)
}

/// Starts at the second `[`. Returns where it stops: at the end, or at what the parser will refuse.
fn simplify_lists(tokens: &mut [Token], mut next: usize, names: &mut Names) -> usize {
    tokens[next].kind = Kind::Comment;
    loop {
        next += 1;
        next += simplify_entry(&mut tokens[next..], names);
        match &mut tokens[next..] {
            [Token { kind: Kind::Comma, .. }, ..] => {}
            rest if !is_pair(rest, Kind::RightBracket) => return next,
            rest if is_pair(&rest[2..], Kind::LeftBracket) => {
                erase(&mut rest[..3]);
                rest[3].kind = Kind::Comma;
                next += 3;
            }
            rest => {
                erase(&mut rest[..1]);
                rest[1].kind = Kind::AttributesEnd;
                return next;
            }
        }
    }
}

/// Returns the number of tokens of the attribute at the start, which may be missing.
fn simplify_entry(tokens: &mut [Token], names: &mut Names) -> usize {
    let word = |index: usize| {
        let token = tokens.get(index).filter(|token| token.kind == Kind::Identifier)?;
        Some(without_underscores(names.text(token.name)))
    };
    let Some(first) = word(0) else { return 0 };
    let (kind, name, length) = match word(3).filter(|_| is_pair(&tokens[1..], Kind::Colon)) {
        Some(name) if first == "gnu" => (Kind::GnuAttribute, name.to_owned(), 4),
        Some(name) => (Kind::StandardAttribute, format!("{first}::{name}"), 4),
        None => (Kind::StandardAttribute, first.to_owned(), 1),
    };
    let span = tokens[0].span.to(tokens[length - 1].span);
    tokens[0] = Token { kind, name: names.intern(name.as_bytes()), span, ..tokens[0] };
    let end = length + parenthesized_length(&tokens[length..]);
    let is_known = kind == Kind::GnuAttribute || is_standard_attribute(&name);
    erase(&mut tokens[1..if is_known { length } else { end }]);
    end
}

/// The number of tokens from a `(` at the start to its `)`, or to the end if it has none.
fn parenthesized_length(tokens: &[Token]) -> usize {
    if tokens.first().is_none_or(|first| first.kind != Kind::LeftParen) {
        return 0;
    }
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += bracket_depth(token.kind);
        depth == 0
    });
    closer
        .filter(|&index| tokens[index].kind == Kind::RightParen)
        .map_or(tokens.len(), |index| index + 1)
}

fn erase(tokens: &mut [Token]) {
    tokens.iter_mut().for_each(|token| token.kind = Kind::Comment);
}

/// Attributes before a declaration belong to all that it declares, as GNU's among its specifiers do.
impl Builder<'_> {
    pub fn lead(&mut self, leading: Specifier, specifiers: List<Specifier>) -> List<Specifier> {
        let leading = self.single(leading);
        self.join(leading, specifiers)
    }

    fn lead_declaration(&mut self, leading: Specifier, id: Id<Declaration>) {
        self.edit(id).specifiers = self.lead(leading, self.ast[id].specifiers);
    }

    pub fn lead_item(&mut self, leading: Specifier, item: Option<Item>, start: usize) -> Item {
        match item {
            Some(Item::Declaration(id)) => self.lead_declaration(leading, id),
            Some(Item::Function(id)) => {
                self.edit(id).specifiers = self.lead(leading, self.ast[id].specifiers)
            }
            Some(_) => self.error(start, "these attributes have nothing to apply to"),
            None => {}
        }
        item.unwrap_or_else(|| {
            let list = self.start(leading);
            Item::Declaration(self.bare_declaration(list, leading.span))
        })
    }

    pub fn lead_member(&mut self, leading: Specifier, mut member: Member, start: usize) -> Member {
        match &mut member {
            Member::Fields { specifiers, .. } => *specifiers = self.lead(leading, *specifiers),
            Member::StaticAssert(_) => {
                self.error(start, "these attributes have nothing to apply to")
            }
        }
        member
    }

    pub fn lead_statement(&mut self, leading: Specifier, statement: Id<Stmt>) -> Id<Stmt> {
        if let StmtKind::Declaration(id) = self.ast[statement].kind {
            self.lead_declaration(leading, id);
        }
        statement
    }

    /// In a block the parser cannot know what will follow attributes, and has made an item of them.
    /// A declaration that starts at the next token takes them back.
    pub fn claim_attributes(&mut self, statement: Id<Stmt>, start: usize) -> Id<Stmt> {
        let is_punctuator = |token: &&Token| token.kind != Kind::Identifier;
        // Only `__extension__` can stand between.
        if self.tokens[..start]
            .iter()
            .rfind(is_punctuator)
            .is_none_or(|it| it.kind != Kind::AttributesEnd)
        {
            return statement;
        }
        let previous = Id::<Stmt>::arena_mut(self.ast).pop();
        let Stmt { kind: StmtKind::Attributes(list), span } = self.ast[previous] else {
            unreachable!("no other item of a block ends in ']]'")
        };
        self.lead_statement(Specifier { kind: SpecifierKind::Attributes(list), span }, statement)
    }
}
