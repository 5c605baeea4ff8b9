//! Reading a file line by line, and the directives that need no module of their own.

use super::Preprocessor;
use crate::source::Renumbering;
use crate::token::{Kind, Token, flag, spell};
use crate::{Diagnostic, Name, Span, Standard, literal, warnings};

const DIRECTIVES: &str =
    "define elif else embed endif error if ifdef ifndef include line pragma undef warning";

impl Preprocessor<'_> {
    /// The next token of the current file, after obeying the directives before it.
    pub(super) fn next_from_file(&mut self) -> Token {
        loop {
            let token = self.lex();
            match token.kind {
                Kind::Newline => {}
                Kind::Hash if token.has(flag::STARTS_LINE) => {
                    if !self.directive(token) {
                        return token;
                    }
                    if self.stopped {
                        return Token::new(Kind::End, Name::EMPTY, token.span);
                    }
                    if let Some(embedded) = self.pending.pop() {
                        return embedded;
                    }
                }
                _ => return token,
            }
        }
    }

    #[inline]
    pub(super) fn lex(&mut self) -> Token {
        let file = self.open_files.last_mut().expect("a file is open");
        let offset = file.lexer.offset;
        let mut token = file.lexer.next(&mut self.names);
        match token.kind {
            Kind::UnclosedComment => {
                self.stop(Diagnostic::error(token.span.start.span(), "this comment has no '*/'"));
                token.kind = Kind::End;
            }
            Kind::Identifier if self.poisoned.contains(&token.name) => {
                self.error(token.span, format!("{} is poisoned", token.quoted(&self.names)));
            }
            Kind::Newline
                if self.options.standard == Standard::C89
                    && file.lexer.text.bytes()[offset..file.lexer.offset]
                        .trim_ascii_start()
                        .starts_with(b"//") =>
            {
                self.report(Diagnostic::since(Standard::C99, token.span, "a '//' comment"));
            }
            _ => {}
        }
        token
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex())
            .take_while(|token| !matches!(token.kind, Kind::Newline | Kind::End))
            .collect()
    }

    /// Obeys the line that starts with a `#`. Returns false if it is a comment of the assembler.
    fn directive(&mut self, hash: Token) -> bool {
        let word = self.lex();
        if matches!(word.kind, Kind::Newline | Kind::End) {
            return true;
        }
        let mut line = Vec::new();
        let is_embed = word.spelling(&self.names) == b"embed" && !self.options.assembler;
        if is_embed || matches!(word.spelling(&self.names), b"include" | b"include_next") {
            let file = self.open_files.last_mut().expect("a file is open");
            line.extend(file.lexer.header_name(&mut self.names));
        }
        line.append(&mut self.rest_of_line());
        let is_marker = word.kind == Kind::Number
            && (!self.options.assembler
                || line.first().is_some_and(|next| next.kind == Kind::String));
        if let b"include_next" | b"ident" | b"sccs" = word.spelling(&self.names) {
            let what = format!("'#{}'", self.names.text(word.name));
            self.report(Diagnostic::extension(word.span, &what));
        } else if is_embed || word.spelling(&self.names) == b"warning" {
            self.since_c23(word.span, &format!("'#{}'", self.names.text(word.name)));
        }
        let outcome = match word.spelling(&self.names) {
            b"define" => self.define(word, &line),
            b"undef" => self.undefine(word, &line),
            b"include" | b"include_next" => self.include(word, &line),
            _ if is_embed => {
                // Without its bytes, what surrounds the directive would draw errors too.
                self.embed(word, &line).unwrap_or_else(|error| self.stop(error));
                Ok(())
            }
            b"if" | b"ifdef" | b"ifndef" => {
                self.start_conditional(hash, word, &line);
                Ok(())
            }
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => self.end_group(word, &line),
            b"pragma" => self.pragma(word.span, &line),
            b"line" => {
                let expanded = self.expand_list(&line);
                self.renumber(word, &expanded)
            }
            b"error" => Err(Diagnostic::error(word.span, self.message("#error", &line))),
            b"warning" => {
                let message = self.message("#warning", &line);
                Err(Diagnostic::warning(warnings::USER_WARNING, word.span, message))
            }
            b"ident" | b"sccs" => Ok(()),
            _ if is_marker => self.renumber(word, &[&[word], &line[..]].concat()),
            _ if self.options.assembler => {
                self.pending.extend(line.iter().rev().chain([&word]));
                return false;
            }
            _ => Err(self.unknown_directive(word)),
        };
        outcome.unwrap_or_else(|diagnostic| self.report(diagnostic));
        true
    }

    pub(super) fn expect_end(&mut self, directive: Token, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let message = format!("extra tokens after '#{}'", self.names.text(directive.name));
            self.report(Diagnostic::warning(warnings::EXTRA_TOKENS, extra.span, message));
        }
    }

    /// The contents of a string literal.
    pub(super) fn string_value(&mut self, string: Token) -> String {
        let (_, bytes) = literal::string([string].into_iter(), &self.names, &mut self.diagnostics);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn message(&self, directive: &str, line: &[Token]) -> String {
        let text = spell(line, &self.names);
        format!("{directive} {}", String::from_utf8_lossy(&text)).trim_end().to_owned()
    }

    fn unknown_directive(&self, word: Token) -> Diagnostic {
        let spelling = String::from_utf8_lossy(word.spelling(&self.names));
        let error = Diagnostic::error(word.span, format!("unknown directive '#{spelling}'"));
        match cpu0_text::closest(&spelling, DIRECTIVES.split(' ')) {
            Some(known) => error.with_hint(format!("did you mean '#{known}'?")),
            None => error,
        }
    }

    /// `#line 12 "file"`, or the marker `# 12 "file" 3` that `-E` writes. The 3 is for a system header.
    fn renumber(&mut self, word: Token, line: &[Token]) -> Result<(), Diagnostic> {
        let marker = word.kind == Kind::Number;
        let number = line.first().filter(|first| first.kind == Kind::Number);
        let digits = number.map(|first| self.names.text(first.name).replace('\'', ""));
        let Some(number) = digits.and_then(|digits| digits.parse().ok()) else {
            let span = line.first().map_or(word.span, |first| first.span);
            return Err(Diagnostic::error(span, "expected a line number in decimal digits"));
        };
        let name = match line.get(1) {
            None => self.file_name(word.span).into(),
            Some(&name) if name.spelling(&self.names)[0] == b'"' && name.kind == Kind::String => {
                self.string_value(name).into()
            }
            Some(other) => {
                return Err(Diagnostic::error(other.span, "expected a file name in quotes"));
            }
        };
        let flags = line.get(2..).unwrap_or_default();
        let is_system = marker && flags.iter().any(|flag| flag.spelling(&self.names) == b"3");
        if !marker {
            self.expect_end(word, flags);
        }
        let file = self.file();
        let inclusion = file.inclusion;
        let first_line_index = file.lexer.text.line_index(file.lexer.offset - 1) + 1;
        let renumbering = Renumbering { first_line_index, line: number, name, is_system };
        self.sources.inclusions[inclusion].renumberings.push(renumbering);
        Ok(())
    }

    pub(super) fn file_name(&self, span: Span) -> &str {
        self.sources.location(span.start).map_or("", |location| location.file)
    }
}
