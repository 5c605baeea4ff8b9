//! Cuts the text of a `.ll` file into tokens.
//!
//! Each token knows whether it opens a line. LLVM prints one instruction to a line, so whatever
//! means nothing to us, such as metadata, can be skipped up to the next.

use cpu0_ir::text::ParseError;

use super::types::starts_type;

pub(super) type Parsed<T> = Result<T, ParseError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a number or a label.
    Word,
    String,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// Without its sign and its quotes.
    pub(super) text: &'a [u8],
    pub(super) opens_line: bool,
    pub(super) line: u32,
    pub(super) column: u32,
}

impl<'a> Token<'a> {
    pub(super) fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError { line: self.line, column: self.column, message: message.into() })
    }

    /// The text of a word or of punctuation; nothing for any other token.
    pub(super) fn word(&self) -> &'a str {
        if matches!(self.kind, Kind::Word | Kind::Punctuation) {
            str::from_utf8(self.text).unwrap_or("")
        } else {
            ""
        }
    }

    /// The text, with its escapes undone.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        let digit = |byte: u8| char::from(byte).to_digit(16);
        while !rest.is_empty() {
            let (byte, length) = match *rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..]
                    if let (Some(high), Some(low)) = (digit(high), digit(low)) =>
                {
                    ((high * 16 + low) as u8, 3)
                }
                _ => (rest[0], 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes
    }

    pub(super) fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

/// The kind, the text and the length of the token that `rest` starts with.
fn scan(rest: &[u8]) -> Option<(Kind, &[u8], usize)> {
    let (sign, kind) = match rest[0] {
        b'%' => (1, Kind::Local),
        b'@' => (1, Kind::Global),
        b'"' => (0, Kind::String),
        _ => (0, Kind::Word),
    };
    if let Some(quoted) = rest[sign..].strip_prefix(b"\"") {
        let length = quoted.iter().position(|&byte| byte == b'"')?;
        return Some((kind, &quoted[..length], sign + length + 2));
    }
    match rest[sign..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$-+#".contains(byte))
        .count()
    {
        0 => Some((Kind::Punctuation, &rest[..1], 1)),
        length => Some((kind, &rest[sign..sign + length], sign + length)),
    }
}

/// A cursor in a list of tokens that ends with [`Kind::End`].
pub(super) struct Tokens<'a> {
    pub(super) all: Vec<Token<'a>>,
    pub(super) position: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a [u8]) -> Parsed<Self> {
        let mut all = Vec::new();
        let mut token = Token { kind: Kind::End, text: &[], opens_line: true, line: 0, column: 1 };
        for line in text.split(|&byte| byte == b'\n') {
            (token.line, token.opens_line) = (token.line + 1, true);
            let mut rest = line.trim_ascii_start();
            while !rest.is_empty() && rest[0] != b';' {
                token.column = (line.len() - rest.len() + 1) as u32;
                let Some((kind, text, length)) = scan(rest) else {
                    return token.error("this string does not end on its line");
                };
                all.push(Token { kind, text, ..token });
                (rest, token.opens_line) = (rest[length..].trim_ascii_start(), false);
            }
        }
        if all.is_empty() && !text.trim_ascii().is_empty() {
            return Token { line: 1, ..token }.error("this file holds nothing but comments");
        }
        all.push(Token { opens_line: true, column: 1, ..token });
        Ok(Tokens { all, position: 0 })
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> Token<'a> {
        self.all[(self.position + distance).min(self.all.len() - 1)]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek() {
            token if token.kind == Kind::End => {
                token.error(format!("expected {what}, found the end of the file"))
            }
            token => {
                token.error(format!("expected {what}, found '{}'", token.name().escape_debug()))
            }
        }
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek().word() == word;
        self.position += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub(super) fn number(&mut self) -> Parsed<u32> {
        let Ok(number) = self.peek().word().parse() else {
            return self.expected("a number below 2^32");
        };
        self.advance();
        Ok(number)
    }

    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let token = self.peek();
        match self.number()? {
            align if align.is_power_of_two() && align <= 1 << 28 => Ok(align),
            _ => token.error("an alignment must be a power of two, up to 2^28"),
        }
    }

    /// Whether an item of a list that ends with `close` comes next. It takes the separator.
    pub(super) fn more(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(",") {
            Ok(true)
        } else {
            self.expected(&format!("',' or '{close}'"))
        }
    }

    /// Takes a comma, unless what follows it is an alignment or metadata.
    pub(super) fn another_operand(&mut self) -> bool {
        !matches!(self.ahead(1).word(), "!" | "align") && self.eat(",")
    }

    /// Skips one token, or all from an opening bracket to its partner.
    pub(super) fn skip(&mut self) {
        let mut depth = 0;
        loop {
            match self.advance().word() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            if depth <= 0 || self.peek().opens_line {
                return;
            }
        }
    }

    pub(super) fn skip_parentheses(&mut self) {
        if self.peek().word() == "(" {
            self.skip();
        }
    }

    /// Whether the next token belongs to another definition or declaration.
    fn is_at_item(&self) -> bool {
        self.ahead(1).word() == "=" && matches!(self.peek().kind, Kind::Global | Kind::Local)
            || matches!(
                self.peek().word(),
                "define" | "declare" | "target" | "module" | "attributes"
            )
    }

    /// Skips the rest of a line that says nothing more to us, unless something else starts in it.
    pub(super) fn skip_line(&mut self) -> Parsed<()> {
        while !self.peek().opens_line {
            if self.is_at_item() {
                return self.expected("the end of the line");
            }
            self.skip();
        }
        Ok(())
    }

    /// Reads the attributes and the metadata that end a line, or that come before a brace. Every
    /// instruction and all data name a type or a value, so none of that can be skipped by mistake.
    pub(super) fn trailer(&mut self) -> Parsed<Trailer<'a>> {
        let mut trailer = Trailer::default();
        while !self.peek().opens_line && !matches!(self.peek().word(), "{" | "}") {
            let token = self.peek();
            if starts_type(token) || self.is_at_item() || token.word() == "unreachable" {
                return self.expected("the end of the line");
            }
            self.skip();
            match token.word() {
                "section" => {
                    trailer.section = Some(self.take(Kind::String, "the name of a section")?.name())
                }
                "align" => trailer.align = Some(self.alignment()?),
                "!" => self.skip(),
                word => trailer.words.push(word),
            }
        }
        Ok(trailer)
    }
}

/// What follows the operands of an instruction, or the type and contents of a symbol.
#[derive(Default)]
pub(super) struct Trailer<'a> {
    pub(super) section: Option<String>,
    pub(super) align: Option<u32>,
    /// Attributes, and the numbers of groups of them.
    pub(super) words: Vec<&'a str>,
}
