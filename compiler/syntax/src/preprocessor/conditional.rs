//! Conditional inclusion (C11 6.10.1): which groups of lines are read and which are skipped.
//!
//! A file that is all one `#ifndef` has an *include guard*. That is noted here, so that the file need
//! not be read again while the guard's macro is defined.

use super::Preprocessor;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Name, Span};

/// An `#if` whose `#endif` has not been read.
pub struct Conditional {
    pub start: Span,
    /// One of its groups has been chosen.
    taken: bool,
    else_span: Option<Span>,
    /// The macro tested, while this may still prove to be an include guard.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    pub(super) fn start_conditional(&mut self, hash: Token, word: Token, line: &[Token]) {
        let taken = self.test(word, line);
        let may_guard =
            hash.span.start == self.file().first_token && word.spelling(&self.names) == b"ifndef";
        let guard = line.first().filter(|name| may_guard && name.kind == Kind::Identifier);
        let guard = guard.map(|name| name.name);
        let start = hash.span.to(word.span);
        self.file_mut().conditionals.push(Conditional { start, taken, else_span: None, guard });
        if !taken {
            self.skip_groups();
        }
    }

    /// Obeys an `#elif`, `#else` or `#endif` that ends a group which was read.
    pub(super) fn end_group(&mut self, word: Token, line: &[Token]) -> Result<(), Diagnostic> {
        if self.file().conditionals.is_empty() {
            let message = format!("'#{}' without '#if'", self.names.text(word.name));
            return Err(Diagnostic::error(word.span, message));
        }
        if !self.next_group(word, line) {
            self.skip_groups();
        }
        Ok(())
    }

    /// Whether the lines after an `#elif`, `#else` or `#endif` are to be read.
    fn next_group(&mut self, word: Token, line: &[Token]) -> bool {
        let mut conditional = self.file_mut().conditionals.pop().expect("a conditional is open");
        if word.spelling(&self.names) == b"endif" {
            self.expect_end(word, line);
            if conditional.guard.is_some() && self.file().lexer.peek().0 == Kind::End {
                self.file().found.source.guard.set(conditional.guard);
            }
            return true;
        }
        if let Some(earlier) = conditional.else_span {
            let message = format!("'#{}' after '#else'", self.names.text(word.name));
            let error = Diagnostic::error(word.span, message);
            self.report(error.with_note(earlier, "the '#else' is here"));
        }
        if word.spelling(&self.names) == b"else" {
            self.expect_end(word, line);
            conditional.else_span = Some(word.span);
        }
        let chosen = !conditional.taken && self.test(word, line);
        conditional.taken |= chosen;
        self.file_mut().conditionals.push(Conditional { guard: None, ..conditional });
        chosen
    }

    /// Skips to the end of the innermost conditional, or to the group of it that is chosen.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while !self.stopped {
            self.file_mut().lexer.skip_to_directive();
            if self.lex().kind == Kind::End {
                return;
            }
            let word = self.lex();
            match word.spelling(&self.names) {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                    let line = self.rest_of_line();
                    if self.next_group(word, &line) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    /// The condition of a directive. One with an error is false.
    fn test(&mut self, word: Token, line: &[Token]) -> bool {
        let outcome = match word.spelling(&self.names) {
            b"else" => Ok(true),
            b"if" | b"elif" => self.evaluate(word, line).map(|value| value != 0),
            spelling => {
                let wanted = !spelling.ends_with(b"ndef");
                self.macro_name(word, line).map(|name| {
                    self.expect_end(word, &line[1..]);
                    self.macros.get(name.name).is_some() == wanted
                })
            }
        };
        outcome.map_err(|error| self.report(error)).unwrap_or(false)
    }
}
