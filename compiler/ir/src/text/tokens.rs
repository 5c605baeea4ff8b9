//! Cuts IR text into tokens, and offers the small steps that both parsers take.
//!
//! Line ends are white space, but each token knows whether it opens a line: that is how labels
//! and definitions can be found ahead of their place.

use rustc_hash::FxHashMap;

use logos::Logos;

use crate::{Location, Parameter, Symbol, Type};

/// The most bytes in a variable, a slot or an argument.
const LARGEST_OBJECT: u32 = i32::MAX as u32;

/// Why a text is no module.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{line}:{column}: {message}")]
pub struct ParseError {
    /// Counts from 1.
    pub line: u32,
    /// Counts bytes from 1.
    pub column: u32,
    /// The cause.
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// Why some characters are no token.
type Complaint = &'static str;

#[derive(Clone, Debug, PartialEq, Eq, Logos)]
#[logos(utf8 = false, skip r"[ \t\r\x0c]+")]
#[logos(error(Complaint, callback = |_| "this character has no meaning here"))]
pub(super) enum Kind {
    /// A keyword, a label or a number.
    #[regex(r"[-A-Za-z0-9_.]+", |lexer| lossy(lexer.slice()))]
    Word(String),
    #[regex(r#""(?-u:[^"])*"?"#, |lexer| unquote(lexer.slice()))]
    String(Vec<u8>),
    /// `%`, `@` or `$`, and then what it names, without any quotes.
    #[regex(r#"[%@$]([A-Za-z0-9_.][-A-Za-z0-9_.]*|"(?-u:[^"])*"?)?"#, |lexer| name(lexer.slice()))]
    Name(String),
    #[regex(r"[(){}\[\],:=+!]", |lexer| char::from(lexer.slice()[0]))]
    Punctuation(char),
    /// The end of the file. To the lexer, which sees one line at a time, a comment is the end too.
    #[token(";")]
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) opens_line: bool,
    line: u32,
    column: u32,
}

impl Token {
    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line, column: self.column, message: message.into() }
    }
}

/// A cursor in a list of tokens that ends with [`Kind::End`].
pub(super) struct Tokens {
    pub(super) all: Vec<Token>,
    pub(super) position: usize,
    /// The symbols that the text defines, by name.
    pub(super) symbols: FxHashMap<String, Symbol>,
}

pub(super) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn name(text: &[u8]) -> Result<String, Complaint> {
    match text.get(1) {
        None => Err("a name must follow this sign"),
        Some(b'"') => Ok(lossy(&text[..1]) + &lossy(&unquote(&text[1..])?)),
        Some(_) => Ok(lossy(text)),
    }
}

fn unquote(text: &[u8]) -> Result<Vec<u8>, Complaint> {
    let inside = text[1..].strip_suffix(b"\"").ok_or("this string does not end on its line")?;
    let mut parts = inside.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let digit = |position: usize| char::from(*part.get(position)?).to_digit(16);
        let digits = digit(0).zip(digit(1)).ok_or("two hexadecimal digits must follow a '\\'")?;
        bytes.push((digits.0 * 16 + digits.1) as u8);
        bytes.extend(&part[2..]);
    }
    Ok(bytes)
}

impl Tokens {
    pub(super) fn new(text: &[u8]) -> Parsed<Tokens> {
        let mut all = Vec::new();
        let mut token = Token { kind: Kind::End, opens_line: true, line: 0, column: 1 };
        for line in text.split(|&byte| byte == b'\n') {
            (token.line, token.opens_line) = (token.line + 1, true);
            for (kind, span) in Kind::lexer(line).spanned().take_while(|it| it.0 != Ok(Kind::End)) {
                token.column = span.start as u32 + 1;
                let kind = kind.map_err(|complaint| token.error(complaint))?;
                all.push(Token { kind, ..token.clone() });
                token.opens_line = false;
            }
        }
        if all.is_empty() && !text.trim_ascii().is_empty() {
            return Err(Token { line: 1, ..token }.error("this file holds nothing but comments"));
        }
        all.push(Token { column: 1, opens_line: true, ..token });
        Ok(Tokens { all, position: 0, symbols: FxHashMap::default() })
    }

    pub(super) fn peek(&self) -> &Token {
        &self.all[self.position]
    }

    /// Complains about the next token.
    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(self.peek().error(message))
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match &self.peek().kind {
            Kind::Word(word) => format!("'{word}'"),
            Kind::String(_) => "a string".to_owned(),
            Kind::Name(name) => format!("'{}'", name.escape_debug()),
            Kind::Punctuation(sign) => format!("'{sign}'"),
            Kind::End => "the end of the file".to_owned(),
        };
        self.fail(format!("expected {what}, found {found}"))
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn accept<T>(&mut self, read: impl FnOnce(&Kind) -> Option<T>) -> Option<T> {
        let result = read(&self.peek().kind)?;
        self.position += 1;
        Some(result)
    }

    /// Takes the next token, which must be `what`.
    pub(super) fn take<T>(&mut self, what: &str, read: impl Fn(&Kind) -> Option<T>) -> Parsed<T> {
        self.accept(read).map_or_else(|| self.expected(what), Ok)
    }

    pub(super) fn word<T>(&mut self, what: &str, read: impl Fn(&str) -> Option<T>) -> Parsed<T> {
        self.take(what, |kind| if let Kind::Word(word) = kind { read(word) } else { None })
    }

    /// Takes this keyword or punctuation, if it comes next.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let matches = |kind: &Kind| match kind {
            Kind::Word(word) => word == text,
            Kind::Punctuation(sign) => text.len() == 1 && text.starts_with(*sign),
            _ => false,
        };
        self.accept(|kind| matches(kind).then_some(())).is_some()
    }

    /// Takes this keyword, if it comes next on the same line.
    pub(super) fn option(&mut self, text: &str) -> bool {
        !self.peek().opens_line && self.eat(text)
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        self.word("a number in range", |word| integer(word)?.try_into().ok())
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.word("a type", Type::from_name)
    }

    pub(super) fn bytes(&mut self, what: &str) -> Parsed<Vec<u8>> {
        self.take(what, |kind| if let Kind::String(it) = kind { Some(it.clone()) } else { None })
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        self.bytes("a string").map(|bytes| lossy(&bytes))
    }

    pub(super) fn size(&mut self) -> Parsed<u32> {
        self.word("a size below 2 GiB", |word| word.parse().ok().filter(|&it| it <= LARGEST_OBJECT))
    }

    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let is_valid = |&align: &u32| align.is_power_of_two() && align <= 1 << 28;
        self.word("an alignment, which is a power of two", |it| it.parse().ok().filter(is_valid))
    }

    /// Takes this keyword or punctuation, and goes on.
    pub(super) fn after(&mut self, text: &str) -> Parsed<&mut Self> {
        self.expect(text).map(|()| self)
    }

    pub(super) fn parameter(&mut self) -> Parsed<Parameter> {
        if !self.eat("byval") {
            return self.ty().map(Parameter::Scalar);
        }
        let (size, align) = (self.after("(")?.size()?, self.after(",")?.alignment()?);
        self.expect(")").map(|()| Parameter::ByValue { size, align })
    }

    /// A use of a symbol, if one comes next.
    pub(super) fn symbol(&mut self) -> Parsed<Option<Symbol>> {
        let position = self.position;
        let Some(name) = self.name('@') else { return Ok(None) };
        let missing =
            || self.all[position].error(format!("@{} is not declared", name.escape_debug()));
        self.symbols.get(&name).copied().ok_or_else(missing).map(Some)
    }

    pub(super) fn name(&mut self, sign: char) -> Option<String> {
        self.accept(|kind| match kind {
            Kind::Name(name) => name.strip_prefix(sign).map(str::to_owned),
            _ => None,
        })
    }

    /// Whether an item of a list that ends with `close` comes next. It takes the separator.
    pub(super) fn more(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        match () {
            () if self.eat(close) => Ok(false),
            () if is_first || self.eat(",") => Ok(true),
            () => self.expected(&format!("',' or '{close}'")),
        }
    }

    /// An optional `!file:line:column`, in a module that has named `files` files.
    pub(super) fn location(&mut self, files: usize) -> Parsed<Location> {
        if !self.eat("!") {
            return Ok(Location::default());
        }
        let file = self.word("the number of a file", |word| {
            word.parse().ok().filter(|&file| usize::from(file) < files)
        })?;
        Ok(Location { file, line: self.after(":")?.number()?, column: self.after(":")?.number()? })
    }
}

pub(super) fn integer(word: &str) -> Option<i128> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
        None => word.parse().ok(),
    }
}
