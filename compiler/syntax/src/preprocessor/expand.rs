//! Finding macro calls and their arguments (C11 6.10.3).
//!
//! A macro is *active* from its call until the `EndOfMacro` token after its replacement is read. Its
//! name, read during that time, is painted and never expands. That is all that stops recursion.

use std::ops::Range;

use super::Preprocessor;
use super::define::Macro;
use crate::token::{Kind, Token, flag};
use crate::{Diagnostic, Name, Span, limits};

/// The arguments of one call, as they were written.
#[derive(Default)]
pub struct Arguments {
    pub tokens: Vec<Token>,
    pub ranges: Vec<Range<usize>>,
    /// The call stops short of the `...`, which is more than giving it an empty argument.
    pub rest_omitted: bool,
}

impl Preprocessor<'_> {
    /// The next token that is not a macro call.
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != Kind::Identifier || token.has(flag::PAINTED) {
                return token;
            }
            let Some(definition) = self.macros.get(token.name).cloned() else {
                if self.in_condition && token.name == Name::DEFINED {
                    return self.defined_operator(token);
                }
                return token;
            };
            if definition.is_builtin {
                return self.expand_builtin(token);
            }
            if !definition.function_like {
                self.replace(token, &definition, &Arguments::default());
            } else if !self.parenthesis_follows() {
                return token;
            } else if let Some(arguments) = self.read_arguments(token, &definition) {
                self.replace(token, &definition, &arguments);
            }
        }
    }

    pub(super) fn next_unexpanded(&mut self) -> Token {
        let mut token = loop {
            match self.pending.pop() {
                _ if self.stopped => return Token::new(Kind::End, Name::EMPTY, Span::default()),
                None => break self.next_from_file(),
                Some(token) if token.kind == Kind::EndOfMacro => {
                    self.macros.set_active(token.name, false);
                }
                // Only `expand_list`, which put it there, may remove this.
                Some(token) if token.kind == Kind::End => {
                    self.pending.push(token);
                    return token;
                }
                Some(mut token) => {
                    if token.kind == Kind::Identifier && self.macros.is_active(token.name) {
                        token.flags |= flag::PAINTED;
                    }
                    break token;
                }
            }
        };
        token.flags |= std::mem::take(&mut self.carried_spacing);
        token
    }

    /// Expands some tokens as if they were all that is left of the file.
    pub(super) fn expand_list(&mut self, tokens: &[Token]) -> Vec<Token> {
        let is_macro =
            |token: &Token| token.kind == Kind::Identifier && self.macros.get(token.name).is_some();
        if !self.in_condition && !tokens.iter().any(is_macro) {
            return tokens.to_vec();
        }
        let span = tokens.last().map_or(Span::default(), |last| last.span);
        self.charge(tokens.len(), span);
        if self.nesting == limits::NESTING {
            let message = format!("macro calls are nested more than {} deep", limits::NESTING);
            self.stop(Diagnostic::error(span, message));
        }
        self.nesting += 1;
        let outer_spacing = std::mem::take(&mut self.carried_spacing);
        self.pending.push(Token::new(Kind::End, Name::EMPTY, span));
        self.pending.extend(tokens.iter().rev());
        let mut expanded = Vec::new();
        limits::with_stack(|| {
            while let token = self.next_expanded()
                && token.kind != Kind::End
            {
                expanded.push(token);
            }
        });
        self.pending.pop();
        self.carried_spacing = outer_spacing;
        self.nesting -= 1;
        expanded
    }

    /// Counts work against the limit that stops exploding macros.
    pub(super) fn charge(&mut self, tokens: usize, span: Span) {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > limits::EXPANDED_TOKENS && !self.stopped {
            let message = format!("macros expand to more than {} tokens", limits::EXPANDED_TOKENS);
            self.stop(Diagnostic::error(span, message));
        }
    }

    /// The tokens in the parentheses after an operator such as `_Pragma`, if it has any.
    pub(super) fn parenthesized_operand(&mut self, word: Token) -> Option<Vec<Token>> {
        Some(self.parenthesis_follows().then(|| self.read_parenthesized(word, 0))??.tokens)
    }

    fn parenthesis_follows(&self) -> bool {
        let next = self.pending.iter().rfind(|token| token.kind != Kind::EndOfMacro);
        next.map_or_else(|| self.file().lexer.peek().0, |token| token.kind) == Kind::LeftParen
    }

    /// Reads from a `(` to its `)`. Only the first `commas` commas separate arguments.
    fn read_parenthesized(&mut self, name: Token, commas: usize) -> Option<Arguments> {
        self.next_unexpanded();
        let mut arguments = Arguments::default();
        let (mut depth, mut start) = (0usize, 0);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    let message = format!("this call of {} has no ')'", name.quoted(&self.names));
                    // The rest of the file is gone, so there is nothing to gain from parsing it.
                    self.stop(Diagnostic::error(name.span, message));
                    return None;
                }
                Kind::RightParen if depth == 0 => break,
                Kind::RightParen => depth -= 1,
                Kind::LeftParen => depth += 1,
                Kind::Comma if depth == 0 && arguments.ranges.len() < commas => {
                    arguments.ranges.push(start..arguments.tokens.len());
                    start = arguments.tokens.len();
                    continue;
                }
                _ => {}
            }
            if token.has(flag::STARTS_LINE) {
                token.flags = token.flags & !flag::STARTS_LINE | flag::SPACE_BEFORE;
            }
            arguments.tokens.push(token);
        }
        arguments.ranges.push(start..arguments.tokens.len());
        Some(arguments)
    }

    fn read_arguments(&mut self, name: Token, definition: &Macro) -> Option<Arguments> {
        let wanted = definition.parameters.len();
        let commas = if definition.variadic { wanted - 1 } else { usize::MAX };
        let mut arguments = self.read_parenthesized(name, commas)?;
        let given = arguments.ranges.len();
        let nothing = given == 1 && arguments.tokens.is_empty();
        if definition.variadic && given + 1 == wanted {
            if !self.sources.is_in_system_header(definition.name_span.start) {
                self.since_c23(name.span, "a call with no argument for '...'");
            }
            arguments.ranges.push(0..0);
            arguments.rest_omitted = true;
        } else if given == wanted || (nothing && wanted == 0) {
            arguments.rest_omitted = nothing;
        } else {
            let (least, wanted) =
                if definition.variadic { ("at least ", wanted - 1) } else { ("", wanted) };
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!(
                "the macro {} takes {least}{wanted} argument{plural}, but is given {given}",
                name.quoted(&self.names)
            );
            let error = Diagnostic::error(name.span, message);
            self.report(error.with_note(definition.name_span, "it is defined here"));
            // A plain name in place of the call spares the parser a second error.
            self.pending.push(Token { flags: name.flags | flag::PAINTED, ..name });
            return None;
        }
        Some(arguments)
    }
}
