//! The wording of syntax errors, in terms of C and not of the grammar.
//!
//! The commonest mistakes have messages of their own. For the rest, the repair that worked says what
//! is missing, and failing that the terminals which the parser expected.

use super::repair::Repair;
use super::terminal::{Keyword, Terminal};
use super::{Failure, Parser};
use crate::Diagnostic;
use crate::token::{Kind, Token, flag};

/// The header that declares each well-known type.
const HEADERS: &[(&str, &str)] = &[
    ("stdbool.h", "bool"),
    ("stddef.h", "size_t ptrdiff_t wchar_t"),
    ("stdio.h", "FILE"),
    ("stdarg.h", "va_list"),
    ("setjmp.h", "jmp_buf"),
    ("time.h", "time_t clock_t"),
    ("stdint.h", "int8_t int16_t int32_t int64_t intptr_t intmax_t"),
    ("stdint.h", "uint8_t uint16_t uint32_t uint64_t uintptr_t uintmax_t"),
];

impl Parser {
    pub(super) fn explain(&self, failure: &Failure, repair: Option<&Repair>) -> Diagnostic {
        let Some(&found) = self.tokens.get(failure.index) else {
            return self.early_end(failure);
        };
        if let Some(error) = self.bad_token(found).or_else(|| self.common_mistake(failure, found)) {
            return error;
        }
        let shown = self.shown(failure.index);
        match repair {
            Some(&Repair::Misspelled(index, keyword)) => {
                let message = format!("unknown word {}", self.shown(index));
                Diagnostic::error(self.tokens[index].span, message)
                    .with_hint(format!("did you mean '{keyword}'?"))
            }
            Some(&Repair::UnknownType(index)) => self.unknown_type(index),
            _ if self.needs_operand(failure) => self.unexpected(failure, found),
            Some(&Repair::Insert(kind)) => self.missing(kind, failure.index),
            Some(&Repair::Replace(kind)) => {
                let message = format!("expected '{}' in place of {shown}", kind.spelling());
                self.with_opener(Diagnostic::error(found.span, message), kind, failure.index)
            }
            Some(Repair::Delete) if matches!(found.kind, Kind::RightParen | Kind::RightBracket) => {
                Diagnostic::error(found.span, format!("this {shown} closes nothing"))
            }
            _ => self.unexpected(failure, found),
        }
    }

    fn shown(&self, index: usize) -> String {
        self.tokens[index].quoted(&self.ast.names)
    }

    /// Whether nothing but an expression can follow.
    fn needs_operand(&self, failure: &Failure) -> bool {
        failure.expects("constant")
            && ![";", ")", "]", "}"].iter().any(|closer| failure.expects(closer))
    }

    fn unexpected(&self, failure: &Failure, found: Token) -> Diagnostic {
        let shown = self.shown(failure.index);
        let message = format!("expected {} before {shown}", description(failure));
        let error = Diagnostic::error(found.span, message);
        let wants_name = failure.expects("name") && !failure.expects("constant");
        let is_keyword =
            found.kind == Kind::Identifier && self.vocabulary.terminal(found) != Terminal::Name;
        if wants_name && is_keyword && !found.has(flag::STARTS_LINE) {
            return error.with_hint(format!("{shown} is a keyword, and cannot be used as a name"));
        }
        error
    }

    /// A token that is wrong wherever it stands.
    fn bad_token(&self, token: Token) -> Option<Diagnostic> {
        let spelling = token.spelling(&self.ast.names);
        let shown = token.quoted(&self.ast.names);
        let error = |message: &str| Diagnostic::error(token.span, message);
        let stray = |what: &str| error(&format!("stray {what} in the program"));
        let opens_string = spelling.iter().find(|byte| b"'\"".contains(byte)) == Some(&b'"');
        Some(match token.kind {
            Kind::UnclosedQuote if opens_string => {
                error("this string has no closing '\"' on its line")
            }
            Kind::UnclosedQuote => error("this character constant has no closing quote"),
            Kind::Hash | Kind::HashHash => {
                stray(&shown).with_hint("a directive must start its line")
            }
            Kind::Stray => match str::from_utf8(spelling).ok().and_then(|text| text.chars().next())
            {
                Some('!'..='~') => stray(&shown),
                Some(character) => stray(&format!("character U+{:04X}", character as u32))
                    .with_hint(plainer(character)),
                None => stray(&format!("byte 0x{:02x}", spelling[0]))
                    .with_hint("save the file as UTF-8"),
            },
            _ if self.vocabulary.terminal(token) == Terminal::Unsupported => {
                let feature = match spelling {
                    b"_BitInt" => "bit-precise integers",
                    _ if spelling.starts_with(b"_Decimal") => "decimal floating types",
                    b"__int128" => "128-bit integers",
                    _ => "imaginary types",
                };
                error(&format!("{shown} is not supported: cpu0cc has no {feature}"))
            }
            _ => return None,
        })
    }

    fn common_mistake(&self, failure: &Failure, found: Token) -> Option<Diagnostic> {
        use Keyword::{Do, Else, For, If, Return, Switch, While};
        let shown = self.shown(failure.index);
        let opener = self.unclosed_bracket(failure.index);
        let starts_item = opener.is_none() && failure.expects("_Static_assert");
        let starts_body = failure.expects("if") && !failure.expects("basic type");
        let in_for = opener
            .and_then(|index| self.tokens[..index].last())
            .is_some_and(|&word| self.vocabulary.terminal(word) == Terminal::Keyword(For));
        let (message, hint) = match self.vocabulary.terminal(found) {
            Terminal::Token(Kind::RightBrace) if starts_item => {
                ("this '}' closes nothing".to_owned(), "an earlier '{' may be missing")
            }
            Terminal::Token(Kind::LeftBrace) if starts_item => (
                "this block is outside any function".to_owned(),
                "a function's heading takes no ';' before its body",
            ),
            Terminal::Keyword(If | For | While | Do | Switch | Return) if starts_item => (
                format!("{shown} is outside any function"),
                "an extra '}' may have ended the function early",
            ),
            Terminal::Keyword(Else) if failure.expects("if") => (
                "'else' without an 'if'".to_owned(),
                "an 'if' governs one statement: look for missing braces, or a ';' after its condition",
            ),
            Terminal::Basic(_) | Terminal::Record(_) | Terminal::Qualifier(_) if starts_body => {
                ("a declaration cannot be the body of a statement".to_owned(), "put it in braces")
            }
            Terminal::Token(Kind::LeftBrace) if self.starts_inner_function(failure) => (
                "a function can be defined only at file scope".to_owned(),
                "a '}' may be missing before it",
            ),
            Terminal::Token(Kind::RightParen) if in_for && failure.expects(";") => (
                "expected ';' before ')'".to_owned(),
                "a 'for' has three parts, with ';' between them",
            ),
            Terminal::Name if failure.expects("is variable") && !failure.expects("is type") => (
                format!("{shown} is a type, where a value is expected"),
                "a cast is written '(type)value'",
            ),
            _ => return None,
        };
        Some(Diagnostic::error(found.span, message).with_hint(hint))
    }

    fn unknown_type(&self, index: usize) -> Diagnostic {
        let token = self.tokens[index];
        let name = &self.ast[token.name];
        let error =
            Diagnostic::error(token.span, format!("unknown type name {}", self.shown(index)));
        let tagged = self.tokens.windows(2).find(|pair| {
            let keyword = self.vocabulary.terminal(pair[0]);
            pair[1].is_word(token.name)
                && matches!(keyword, Terminal::Record(_) | Terminal::Keyword(Keyword::Enum))
        });
        let header = HEADERS.iter().find(|(_, types)| types.split(' ').any(|known| known == name));
        match (tagged, header) {
            (Some(pair), _) => {
                error.with_hint(format!("write '{} {name}'", &self.ast[pair[0].name]))
            }
            (_, Some((header, _))) => error.with_hint(format!("add '#include <{header}>'")),
            _ if name == "string" => {
                error.with_hint("in C, a string is a 'char *' or an array of 'char'")
            }
            _ => error,
        }
    }

    /// Points just after the previous token, since the next one may be lines away.
    fn missing(&self, kind: Kind, index: usize) -> Diagnostic {
        let last = index.saturating_sub(1);
        let message = format!("expected '{}' after {}", kind.spelling(), self.shown(last));
        self.with_opener(Diagnostic::error(self.tokens[last].span.after(), message), kind, index)
    }

    fn with_opener(&self, error: Diagnostic, closer: Kind, index: usize) -> Diagnostic {
        let is_closed = |&opener: &usize| closer_of(self.tokens[opener].kind) == closer;
        let Some(opener) = self.unclosed_bracket(index).filter(is_closed) else { return error };
        error.with_note(self.tokens[opener].span, format!("to close this {}", self.shown(opener)))
    }

    fn early_end(&self, failure: &Failure) -> Diagnostic {
        let span = self.tokens[failure.index - 1].span.after();
        let closer =
            self.unclosed_bracket(failure.index).map(|opener| closer_of(self.tokens[opener].kind));
        let closer = closer.filter(|closer| failure.expects(closer.spelling()));
        let wanted = closer
            .map_or_else(|| description(failure), |closer| format!("'{}'", closer.spelling()));
        let error =
            Diagnostic::error(span, format!("expected {wanted} before the end of the file"));
        let Some(closer) = closer else { return error };
        self.with_opener(error, closer, failure.index)
    }
}

/// What to write in place of a character that a word processor may have put in.
fn plainer(character: char) -> &'static str {
    match character {
        '\u{2018}'..='\u{201f}' => "use the straight quotes ' and \"",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "use a plain '-'",
        '\u{a0}' | '\u{2000}'..='\u{200d}' | '\u{3000}' => "use a plain space",
        _ => "outside comments and quotes, only letters may lie beyond ASCII",
    }
}

fn closer_of(opener: Kind) -> Kind {
    match opener {
        Kind::LeftParen => Kind::RightParen,
        Kind::LeftBracket => Kind::RightBracket,
        Kind::AttributesStart => Kind::AttributesEnd,
        _ => Kind::RightBrace,
    }
}

/// What the expected terminals amount to. Each construct is known by one that only it can start with.
fn description(failure: &Failure) -> String {
    let constructs = [
        ("if", "a statement"),
        ("constant", "an expression"),
        ("_Static_assert", "a declaration"),
        ("is type", "a type"),
        ("string", "a string literal"),
        ("while", "'while'"),
        ("]]", "']]'"),
    ];
    if let Some((_, construct)) = constructs.iter().find(|(first, _)| failure.expects(first)) {
        return (*construct).to_owned();
    }
    let quoted = |terminals: &[&str]| -> Vec<String> {
        let expected = terminals.iter().filter(|terminal| failure.expects(terminal));
        expected.map(|terminal| format!("'{terminal}'")).collect()
    };
    let closers = quoted(&[";", ")", "]", "}", ":"]);
    match (failure.expects("name"), failure.expects("basic type")) {
        (true, true) if closers.is_empty() => "a type".to_owned(),
        (true, _) if !failure.expects("=") => "a name".to_owned(),
        _ if closers.is_empty() => quoted(&["(", "{", "=", ",", "*"]).join(" or "),
        _ => closers.join(" or "),
    }
}
