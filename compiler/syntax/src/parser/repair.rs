//! Error recovery by trial, after Burke and Fisher ("A practical method for LR and LL syntactic error
//! diagnosis and recovery", 1987): try each small edit near the error, and keep the one that lets
//! the parser get furthest. The edit then also tells the programmer what is wrong.

use std::ops::Range;

use super::terminal::{Keyword, Terminal, everyday_keywords};
use super::{Checkpoint, Failure, Parser};
use crate::token::{Kind, Token, flag};
use crate::{Name, Span};

/// A trial reads at most this many tokens past the error.
const HORIZON: usize = 40;
/// It must get past this many.
const LEAST_PROGRESS: usize = 2;

/// The punctuators that are tried, the likeliest first.
const PUNCTUATORS: [Kind; 8] = {
    use Kind::{
        Colon, Comma, LeftBrace, LeftParen, RightBrace, RightBracket, RightParen, Semicolon,
    };
    [Semicolon, RightParen, RightBracket, Comma, Colon, LeftParen, RightBrace, LeftBrace]
};

#[derive(Clone, Copy)]
pub enum Repair {
    /// The identifier at an index is meant as a keyword.
    Misspelled(usize, &'static str),
    /// The identifier at an index is meant as a type.
    UnknownType(usize),
    /// A `}` is missing before the token at an index.
    CloseBlock(usize),
    Insert(Kind),
    Replace(Kind),
    InsertOperand,
    Delete,
}

/// Tokens to remove, and one to put in their place.
type Edit = (Range<usize>, Option<Token>);

impl Parser {
    pub(super) fn find_repair(&mut self, failure: &Failure) -> Option<Repair> {
        let mut best = None;
        let mut needed = LEAST_PROGRESS;
        for repair in self.candidates(failure) {
            // What the programmer wrote is taken away only if nothing else helps.
            if matches!(repair, Repair::Delete) && best.is_some() {
                break;
            }
            let progress = self.try_edit(self.edit(repair, failure.index), failure.index);
            if progress >= needed {
                (best, needed) = (Some(repair), progress + 1);
            }
            if progress >= HORIZON {
                break;
            }
        }
        best
    }

    /// Makes the repair. Without one it drops the statement, or failing that the whole item.
    pub(super) fn recover(&mut self, failure: &Failure, repair: Option<Repair>) {
        let (range, token) = match repair {
            Some(repair) => self.edit(repair, failure.index),
            None => {
                let statement = self.statement_around(failure.index);
                let edit =
                    (statement.clone(), Some(self.punctuator(Kind::Semicolon, failure.index)));
                if statement.end == failure.index
                    || self.try_edit(edit.clone(), statement.end) < LEAST_PROGRESS
                {
                    let end = self.end_of_statement(self.start, failure.index);
                    self.start = end.map_or(self.tokens.len(), |end| end.max(failure.index + 1));
                    return;
                }
                edit
            }
        };
        self.tokens.splice(range, token);
    }

    fn candidates(&self, failure: &Failure) -> Vec<Repair> {
        let found = self.tokens.get(failure.index).map(|token| token.kind);
        if matches!(found, None | Some(Kind::UnclosedQuote)) {
            return Vec::new();
        }
        if self.starts_inner_function(failure)
            && self.end_of_statement(self.start, failure.index).is_none()
        {
            return vec![Repair::CloseBlock(self.statement_around(failure.index).start)];
        }
        let mut repairs = Vec::new();
        let suspects = self.suspect_names(failure.index);
        for &index in &suspects {
            let keyword =
                cpu0_text::closest(&self.ast[self.tokens[index].name], everyday_keywords());
            repairs.extend(keyword.map(|keyword| Repair::Misspelled(index, keyword)));
        }
        let could_be_type = |&index: &usize| !self.follows_type(index);
        repairs.extend(suspects.into_iter().filter(could_be_type).map(Repair::UnknownType));
        let expected = PUNCTUATORS.into_iter().filter(|kind| failure.expects(kind.spelling()));
        repairs.extend(expected.clone().map(Repair::Insert));
        repairs.extend(failure.expects("constant").then_some(Repair::InsertOperand));
        if found != Some(Kind::LeftBrace) {
            repairs.push(Repair::Delete);
            repairs.extend(expected.map(Repair::Replace));
        }
        repairs
    }

    /// The variables at or just before an error, one of which may be meant as something else. In
    /// `(size *)p` and `whille (x) {`, the parser notices only some tokens later.
    fn suspect_names(&self, index: usize) -> Vec<usize> {
        let before = &self.tokens[..index];
        let skipped = |token: &Token| matches!(token.kind, Kind::Star | Kind::RightParen);
        let near = before.iter().rposition(|token| !skipped(token));
        let closed = before.last().is_some_and(|last| last.kind == Kind::RightParen);
        let caller = closed.then(|| self.unclosed_bracket(index - 1)?.checked_sub(1)).flatten();
        let is_variable = |&index: &usize| {
            self.tokens.get(index).is_some_and(|&token| {
                index >= self.start
                    && self.vocabulary.terminal(token) == Terminal::Name
                    && !self.scopes.borrow().is_type(token.name)
            })
        };
        [near, caller, Some(index)].into_iter().flatten().filter(is_variable).collect()
    }

    fn follows_type(&self, index: usize) -> bool {
        use Terminal::{Basic, Name, Record};
        let before = self.tokens[..index].last().map(|&token| self.vocabulary.terminal(token));
        matches!(before, Some(Basic(_) | Name | Record(_) | Terminal::Keyword(Keyword::Enum)))
    }

    fn edit(&self, repair: Repair, at: usize) -> Edit {
        let keyword = |index: usize, spelling| {
            let name = self.ast.names.get(spelling).expect("the vocabulary interns every keyword");
            (index..index + 1, Some(Token { name, ..self.tokens[index] }))
        };
        match repair {
            Repair::Misspelled(index, spelling) => keyword(index, spelling),
            Repair::UnknownType(index) => keyword(index, "int"),
            Repair::CloseBlock(index) => {
                (index..index, Some(self.punctuator(Kind::RightBrace, index)))
            }
            Repair::Insert(kind) => (at..at, Some(self.punctuator(kind, at))),
            Repair::Replace(kind) => (at..at + 1, Some(self.punctuator(kind, at))),
            // Any name will do that is no keyword and no type.
            Repair::InsertOperand => (at..at, Some(self.punctuator(Kind::Identifier, at))),
            Repair::Delete => (at..at + 1, None),
        }
    }

    fn punctuator(&self, kind: Kind, at: usize) -> Token {
        let near = self.tokens[..at].last().or(self.tokens.first());
        Token::new(kind, Name::EMPTY, near.map_or(Span::default(), |token| token.span))
    }

    /// How many tokens from an index on the parser would accept after an edit.
    fn try_edit(&mut self, (range, token): Edit, from: usize) -> usize {
        let checkpoint = Checkpoint { token: self.start, diagnostics: self.diagnostics.len() };
        let inserted = range.start..range.start + usize::from(token.is_some());
        let removed: Vec<Token> = self.tokens.splice(range, token).collect();
        let from = (from + inserted.len()).saturating_sub(removed.len());
        let (failure, _) = self.attempt(self.tokens.len().min(from + HORIZON));
        // To pass over the offending token is no progress.
        let unearned = usize::from(removed.len() == 1 && inserted.start >= from);
        self.roll_back(checkpoint);
        self.tokens.splice(inserted, removed);
        let index = failure.map(|failure| failure.index).filter(|&index| index < from + HORIZON);
        index.map_or(HORIZON, |index| index.saturating_sub(from + unearned))
    }

    /// The innermost bracket of the current item that is still open at an index.
    pub(super) fn unclosed_bracket(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (self.start..index).rev().find(|&index| {
            depth += bracket_depth(self.tokens[index].kind);
            depth > 0
        })
    }

    fn statement_around(&self, index: usize) -> Range<usize> {
        let ends_statement = |token: &Token| {
            matches!(token.kind, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace)
        };
        let before = self.tokens[self.start..index].iter().rposition(ends_statement);
        let start = before.map_or(self.start, |found| self.start + found + 1);
        start..self.end_of_statement(start, index).unwrap_or(self.tokens.len())
    }

    /// Whether the parser failed at the body of a function within a function.
    pub(super) fn starts_inner_function(&self, failure: &Failure) -> bool {
        let kind = |index: usize| self.tokens[index].kind;
        kind(failure.index) == Kind::LeftBrace
            && failure.expects("asm")
            && failure.expects("=")
            && kind(failure.index - 1) == Kind::RightParen
            && self.unclosed_bracket(failure.index).map(kind) == Some(Kind::LeftBrace)
    }

    /// Where the statement or declaration ends that starts at one index and holds the other.
    fn end_of_statement(&self, start: usize, inside: usize) -> Option<usize> {
        let (mut braces, mut parentheses) = (0, 0);
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            let ends_line =
                self.tokens.get(index + 1).is_none_or(|next| next.has(flag::STARTS_LINE));
            match token.kind {
                Kind::LeftBrace => braces += 1,
                Kind::RightBrace if braces == 0 && index >= inside => return Some(index),
                Kind::RightBrace => braces -= 1,
                kind => parentheses += bracket_depth(kind),
            }
            let ends = match token.kind {
                Kind::Semicolon => parentheses <= 0 || ends_line,
                Kind::RightBrace | Kind::UnclosedQuote => ends_line,
                _ => false,
            };
            if ends && braces <= 0 && index >= inside {
                return Some(index + 1);
            }
        }
        None
    }
}

pub(super) fn bracket_depth(kind: Kind) -> i32 {
    match kind {
        Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace | Kind::AttributesStart => 1,
        Kind::RightParen | Kind::RightBracket | Kind::RightBrace | Kind::AttributesEnd => -1,
        _ => 0,
    }
}
