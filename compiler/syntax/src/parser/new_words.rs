//! C23's keywords in the default dialect, where older programs may have taken them as names.
//!
//! A word is the program's own wherever a declaration of it is in scope. Elsewhere an older program
//! can only be declaring it, or using it as a member, a tag or a label, and the tokens around it tell
//! those uses from the keyword's. The new types act as typedefs from outside the file, and the
//! type checker gives `true`, `false` and `nullptr` their values when it finds them undeclared.
//!
//! A few tokens cannot tell every case, such as `int a, alignof(int);`. So a file that does not parse
//! in this way has a second chance, without the new words.

use super::Parser;
use super::repair::bracket_depth;
use super::scopes::{Binding, Scopes};
use super::terminal::{Keyword, Terminal, Terminals, Vocabulary};
use crate::Standard;
use crate::token::Kind;

/// How many tokens a pair of brackets is followed for, which keeps parsing linear.
const HORIZON: usize = 1024;

impl Parser {
    /// Parses a file that has some of the new words, with them or else without. If it has none, or
    /// neither way works, returns false and leaves the parser as it was.
    pub(super) fn parse_either_way(&mut self) -> bool {
        if self.vocabulary.new_words().next().is_none() {
            return false;
        }
        let diagnostics = self.diagnostics.len();
        [Standard::C11, Standard::Mixed].into_iter().any(|next| {
            let has_parsed = self.attempt(self.tokens.len()).0.is_none();
            if !has_parsed {
                self.vocabulary = Vocabulary::new(&mut self.ast.names, next, false);
                *self.scopes.get_mut() =
                    Scopes::new(self.ast.names.count(), self.vocabulary.new_words());
                self.ast.items.clear();
                self.diagnostics.truncate(diagnostics);
                self.tokens_read = 0;
            }
            has_parsed
        })
    }
}

impl Terminals<'_> {
    /// Whether the word at an index is the keyword that C23 makes of it.
    pub(super) fn is_new_keyword(&self, index: usize, keyword: Terminal) -> bool {
        use Terminal::{Storage, Token};
        let binding = self.scopes.borrow().binding(self.tokens[index].name);
        if binding == Binding::Type || self.is_member_or_tag(index) {
            return false;
        }
        let is_free = binding == Binding::Unclaimed;
        match (keyword, self.terminal_at(index + 1)) {
            (Storage(_), Token(Kind::Star)) => is_free,
            (Storage(_), Terminal::Keyword(Keyword::Attribute)) => !self.follows_type(index),
            (Storage(_), _) => self.goes_on_declaring(index + 1),
            // `int alignas(8) x` has the keyword, and `int alignas(int n)` declares a function.
            (_, Token(Kind::LeftParen)) if is_free && self.follows_type(index) => {
                let next = self.after_brackets(index + 1);
                self.goes_on_declaring(next) || self.terminal_at(next) == Token(Kind::Star)
            }
            (_, next) => is_free && next == Token(Kind::LeftParen),
        }
    }

    /// Whether the name at an index is a type. `bool` is one, unless `typedef bool;` declares it.
    pub(super) fn is_type(&self, index: usize) -> bool {
        let token = self.tokens[index];
        match self.scopes.borrow().binding(token.name) {
            Binding::Unclaimed if self.vocabulary.is_new_type(token.name) => {}
            binding => return binding == Binding::Type,
        }
        // `enum e : bool;` ends in its type.
        self.terminal_at(index + 1) != Terminal::Token(Kind::Semicolon)
            || self.before(index) == Terminal::Token(Kind::Colon)
    }

    fn is_member_or_tag(&self, index: usize) -> bool {
        matches!(
            self.before(index),
            Terminal::Token(Kind::Dot | Kind::Arrow)
                | Terminal::Record(_)
                | Terminal::Keyword(Keyword::Enum)
        )
    }

    /// Whether the token at an index is a word that cannot come after a complete declarator.
    fn goes_on_declaring(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Identifier)
            && !matches!(
                self.terminal_at(index),
                Terminal::Keyword(Keyword::Asm | Keyword::Attribute)
            )
    }

    /// Whether a declarator's name could stand at an index: after a type, and perhaps some `*`.
    fn follows_type(&self, index: usize) -> bool {
        let is_skipped = |at| {
            matches!(self.terminal_at(at), Terminal::Token(Kind::Star) | Terminal::Qualifier(_))
        };
        (0..index).rev().find(|&at| !is_skipped(at)).is_some_and(|at| match self.terminal_at(at) {
            Terminal::Name => match self.before(at) {
                Terminal::Token(Kind::Dot | Kind::Arrow) => false,
                _ => self.is_member_or_tag(at) || self.is_type(at),
            },
            terminal => matches!(terminal, Terminal::Basic(_)),
        })
    }

    fn before(&self, index: usize) -> Terminal {
        self.terminal_at(index.wrapping_sub(1))
    }

    /// The index after the bracket that closes the one at an index.
    pub(super) fn after_brackets(&self, index: usize) -> usize {
        let mut depth = 0;
        let closer = (index..self.tokens.len()).take(HORIZON).find(|&at| {
            depth += bracket_depth(self.tokens[at].kind);
            depth <= 0
        });
        closer.map_or(self.tokens.len(), |at| at + 1)
    }
}
