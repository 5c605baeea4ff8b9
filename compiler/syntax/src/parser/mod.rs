//! From tokens to the syntax tree, by the LR(1) parser that lalrpop builds from `grammar.lalrpop`.
//!
//! The grammar has no error rules. When the parser fails, `repair` finds a small edit of the tokens
//! that lets it go on, `explain` words the message, and parsing starts again from the declaration
//! at file scope in which it failed.

mod attributes;
mod builder;
mod declare;
mod explain;
mod new_words;
mod repair;
mod scopes;
mod terminal;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/parser/grammar.rs"
);

use std::cell::RefCell;

use lalrpop_util::ParseError;

use crate::ast::{Ast, Item};
use crate::preprocessor::Pragma;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Parsed, Position, Preprocessed, Standard, limits};
use builder::Builder;
use declare::Misplaced;
use scopes::Scopes;
use terminal::{Terminal, Terminals, Vocabulary};

impl Preprocessed {
    pub fn parse(self) -> Parsed {
        let Preprocessed { mut sources, mut diagnostics, mut tokens, mut names, pragmas, .. } =
            self;
        if tokens.is_empty() && self.complete {
            diagnostics
                .push(Diagnostic::extension(Position::FIRST.span(), "a file without declarations"));
        }
        attributes::simplify(&mut tokens, &mut names);
        let vocabulary = Vocabulary::new(&mut names, self.standard, self.strict);
        let mut ast = Ast::default();
        ast.names = names;
        let mut parser = Parser {
            scopes: RefCell::new(Scopes::new(ast.names.count(), vocabulary.new_words())),
            vocabulary,
            standard: self.standard,
            tokens,
            pragmas,
            ast,
            diagnostics,
            start: 0,
            tokens_read: 0,
        };
        sources.extensions.extend(parser.extensions());
        if self.complete && !parser.parse_either_way() {
            parser.parse_all();
        }
        let Parser { mut ast, diagnostics, pragmas, .. } = parser;
        ast.items.extend(
            pragmas
                .iter()
                .filter_map(|pragma| pragma.weak)
                .map(|(name, target)| Item::Weak(name, target)),
        );
        let ast = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(ast);
        Parsed { ast, sources, diagnostics }
    }
}

struct Parser {
    tokens: Vec<Token>,
    pragmas: Vec<Pragma>,
    vocabulary: Vocabulary,
    standard: Standard,
    scopes: RefCell<Scopes>,
    ast: Ast,
    diagnostics: Vec<Diagnostic>,
    /// The first token after the last complete item.
    start: usize,
    /// By all the attempts so far.
    tokens_read: usize,
}

/// Where the parser could not go on, and the terminals of the grammar with which it could have.
struct Failure {
    index: usize,
    expected: Vec<String>,
}

impl Failure {
    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }
}

/// How far the complete items reach.
#[derive(Clone, Copy)]
struct Checkpoint {
    token: usize,
    diagnostics: usize,
}

impl Parser {
    /// The tokens that `__extension__` governs: up to the end of its statement, body or brackets.
    fn extensions(&self) -> impl Iterator<Item = Position> {
        let mut depth = None;
        let governed = self.tokens.iter().filter(move |&&token| {
            depth = match depth {
                None => (self.vocabulary.terminal(token) == Terminal::Extension).then_some(0),
                Some(0) if token.kind == Kind::Semicolon => None,
                Some(1) if token.kind == Kind::RightBrace => None,
                Some(depth) => {
                    Some(depth + repair::bracket_depth(token.kind)).filter(|&depth| depth >= 0)
                }
            };
            depth.is_some()
        });
        governed.map(|token| token.span.start)
    }

    fn parse_all(&mut self) {
        let mut errors = 0;
        while let (Some(failure), checkpoint) = self.attempt(self.tokens.len()) {
            self.roll_back(checkpoint);
            errors += 1;
            let last = errors == limits::ERRORS || self.tokens_read > limits::TOKENS;
            let repair = self.find_repair(&failure);
            let diagnostic = self.explain(&failure, repair.as_ref());
            self.diagnostics.push(diagnostic);
            if failure.index == self.tokens.len() {
                break;
            } else if last {
                self.diagnostics.push(Diagnostic::too_many_errors());
                break;
            }
            self.recover(&failure, repair);
        }
        self.keep_first_errors();
    }

    /// Parses the tokens from `start` up to an index, as if the file ended there.
    fn attempt(&mut self, end: usize) -> (Option<Failure>, Checkpoint) {
        let (tokens, vocabulary, scopes) = (&self.tokens[..end], &self.vocabulary, &self.scopes);
        let terminals = Terminals::new(tokens, self.start, vocabulary, scopes);
        let mut builder = Builder {
            checkpoint: Checkpoint { token: self.start, diagnostics: self.diagnostics.len() },
            ast: &mut self.ast,
            tokens: &self.tokens,
            pragmas: &self.pragmas,
            scopes: &self.scopes,
            diagnostics: &mut self.diagnostics,
            standard: self.standard,
            operators: Vec::new(),
        };
        let outcome = grammar::TranslationUnitParser::new().parse(&mut builder, terminals);
        let failure = outcome.err().map(|error| match error {
            ParseError::UnrecognizedToken { token: (index, ..), expected } => {
                Failure { index, expected }
            }
            ParseError::UnrecognizedEof { expected, .. } => Failure { index: end, expected },
            ParseError::User { error: Misplaced(index) } => {
                Failure { index, expected: ["=", ",", ";"].map(String::from).to_vec() }
            }
            ParseError::InvalidToken { location: index }
            | ParseError::ExtraToken { token: (index, ..) } => {
                Failure { index, expected: Vec::new() }
            }
        });
        self.tokens_read += failure.as_ref().map_or(end, |failure| failure.index) - self.start;
        (failure, builder.checkpoint)
    }

    /// Forgets what was read after a checkpoint. Its nodes stay, but a tree with errors is never used.
    fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.start = checkpoint.token;
        self.scopes.get_mut().leave(checkpoint.token);
        self.diagnostics.truncate(checkpoint.diagnostics);
    }

    /// Bad literals do not stop the parser, so there may be any number of them.
    fn keep_first_errors(&mut self) {
        let mut errors = self.diagnostics.iter().enumerate().filter(|entry| entry.1.is_error());
        if let Some((index, _)) = errors.nth(limits::ERRORS) {
            self.diagnostics.truncate(index);
            self.diagnostics.push(Diagnostic::too_many_errors());
        }
    }
}
