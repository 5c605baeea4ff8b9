//! Cuts the text of a `.ll` file into tokens.
//!
//! Each token knows whether it opens a line, as LLVM would print the file: one instruction to a
//! line. So whatever means nothing to us, such as metadata, can be skipped up to the next.

use std::fmt::{self, Display};

use cpu0_ir::text::ParseError;
use logos::Logos;

pub(super) type Parsed<T> = Result<T, ParseError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(utf8 = false, skip br"[ \t\r\x0c]+")]
pub(super) enum Kind {
    /// A keyword, a number or a label.
    #[regex(br"[a-zA-Z0-9_.$+#\-]+")]
    Word,
    #[regex(br#""[^"]*""#)]
    String,
    /// `%name`.
    #[regex(br#"%([a-zA-Z0-9_.$+#\-]+|"[^"]*")"#)]
    Local,
    /// `@name`.
    #[regex(br#"@([a-zA-Z0-9_.$+#\-]+|"[^"]*")"#)]
    Global,
    #[regex(br#"[%@]?"[^"]*"#)]
    Unclosed,
    /// Any other byte.
    #[regex(br"[^\n]", priority = 0)]
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without its sign and its quotes.
    pub text: &'a [u8],
    pub opens_line: bool,
    pub line: u32,
    pub column: u32,
}

/// Shows its text, with the escapes undone.
impl Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name())
    }
}

impl<'a> Token<'a> {
    pub fn error<T>(&self, message: impl Display) -> Parsed<T> {
        Err(ParseError { line: self.line, column: self.column, message: message.to_string() })
    }

    /// An error here, unless the condition holds.
    pub fn ensure(&self, condition: bool, message: impl Display) -> Parsed<()> {
        self.require(condition.then_some(()), message)
    }

    /// The value, or else an error here.
    pub fn require<T>(&self, value: Option<T>, message: impl Display) -> Parsed<T> {
        value.map_or_else(|| self.error(message), Ok)
    }

    /// The text of a word or of punctuation; nothing for any other token.
    pub fn word(&self) -> &'a str {
        let is_plain = matches!(self.kind, Kind::Word | Kind::Punctuation);
        if is_plain { str::from_utf8(self.text).unwrap_or("") } else { "" }
    }

    /// As a word of a list of attributes, where a key such as `"interrupt"` is a string.
    pub fn attribute(&self) -> &'a str {
        if self.kind == Kind::String && self.text == b"interrupt" {
            "interrupt"
        } else {
            self.word()
        }
    }

    pub fn starts_type(&self) -> bool {
        match self.word() {
            "void" | "ptr" | "half" | "float" | "double" | "[" | "{" | "<" => true,
            // These are refused once they are read.
            "bfloat" | "fp128" | "x86_fp80" | "ppc_fp128" => true,
            "label" | "metadata" | "token" => true,
            word if let Some(bits) = word.strip_prefix('i') => bits.parse::<u32>().is_ok(),
            _ => self.kind == Kind::Local,
        }
    }

    /// Whether it is a name that LLVM keeps for itself.
    pub fn is_reserved(&self) -> bool {
        self.kind == Kind::Global && self.text.starts_with(b"llvm.")
    }

    /// The text, with its escapes undone.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let hex = |high, low| Some((digit(high)? * 16 + digit(low)?) as u8);
        while !rest.is_empty() {
            let (byte, length) = match *rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some(byte) = hex(high, low) => (byte, 3),
                _ => (rest[0], 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes
    }

    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

/// A cursor in a list of tokens that ends with [`Kind::End`].
#[derive(Default)]
pub(super) struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    pub position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Parsed<Self> {
        let mut all = Vec::new();
        let mut token = Token { kind: Kind::End, text: &[], opens_line: true, line: 0, column: 1 };
        for line in text.split(|&byte| byte == b'\n') {
            (token.line, token.opens_line) = (token.line + 1, true);
            let lexemes = Kind::lexer(line).spanned();
            for (kind, span) in lexemes.take_while(|it| line[it.1.start] != b';') {
                let kind = kind.unwrap_or(Kind::Unclosed);
                token.column = span.start as u32 + 1;
                token.ensure(kind != Kind::Unclosed, "this string does not end on its line")?;
                let text = match &line[span] {
                    [b'%' | b'@', b'"', name @ .., b'"'] | [b'"', name @ .., b'"'] => name,
                    [b'%' | b'@', name @ ..] if !name.is_empty() => name,
                    text => text,
                };
                all.push(Token { kind, text, ..token });
                token.opens_line = false;
            }
        }
        let is_only_comments = all.is_empty() && !text.trim_ascii().is_empty();
        Token { line: 1, ..token }
            .ensure(!is_only_comments, "this file holds nothing but comments")?;
        super::statements::mark(&mut all)?;
        all.push(Token { opens_line: true, column: 1, ..token });
        Ok(Tokens { all, position: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.all[(self.position + distance).min(self.all.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let quoted = format!("'{}'", token.name().escape_debug());
        let found = if token.kind == Kind::End { "the end of the file" } else { &quoted };
        token.error(format!("expected {what}, found {found}"))
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek().word() == word;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub fn string(&mut self, what: &str) -> Parsed<Token<'a>> {
        self.take(Kind::String, what)
    }

    /// Takes the next token if it is of this kind.
    pub fn optional(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.peek().kind == kind).then(|| self.advance())
    }

    pub fn number(&mut self) -> Parsed<u32> {
        let number =
            self.peek().word().parse().or_else(|_| self.expected("a number below 2^32"))?;
        self.advance();
        Ok(number)
    }

    pub fn alignment(&mut self) -> Parsed<u32> {
        let (token, align) = (self.peek(), self.number()?);
        let is_valid = align.is_power_of_two() && align <= 1 << 28;
        token.require(is_valid.then_some(align), "an alignment must be a power of two, up to 2^28")
    }

    /// Whether an item of a list that ends with `close` comes next. It takes the separator.
    pub fn more(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        let goes_on = is_first || self.eat(",");
        if goes_on { Ok(true) } else { self.expected(&format!("',' or '{close}'")) }
    }

    /// Takes a comma, unless what follows it is an alignment or metadata.
    pub fn another_operand(&mut self) -> bool {
        !matches!(self.ahead(1).word(), "!" | "align") && self.eat(",")
    }

    /// Skips one token, or all from an opening bracket to its partner.
    pub fn skip(&mut self) {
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

    pub fn skip_parentheses(&mut self) {
        if self.peek().word() == "(" {
            self.skip();
        }
    }

    pub fn rest_of_line(&self) -> impl Iterator<Item = &Token<'a>> {
        self.all[self.position..].iter().take_while(|token| !token.opens_line)
    }

    /// Skips the rest of a line that says nothing more to us.
    pub fn skip_line(&mut self) {
        self.position += self.rest_of_line().count();
    }

    /// Reads the attributes and the metadata that end a line, or that come before a brace. Every
    /// instruction and all data name a type or a value, so none of that can be skipped by mistake.
    pub fn trailer(&mut self) -> Parsed<Trailer<'a>> {
        let mut trailer = Trailer::default();
        while !self.peek().opens_line && !matches!(self.peek().word(), "{" | "}") {
            let token = self.peek();
            if let ("[", bundle @ Token { kind: Kind::String, .. }) = (token.word(), self.ahead(1))
            {
                return bundle.error(format!("the operand bundle '{bundle}' is not supported"));
            } else if token.starts_type() {
                return self.expected("the end of the line");
            }
            self.skip();
            match token.word() {
                "section" => trailer.section = Some(self.string("the name of a section")?.name()),
                "align" => trailer.align = Some(self.alignment()?),
                "!" => self.skip(),
                _ => trailer.words.push(token.attribute()),
            }
        }
        Ok(trailer)
    }
}

/// What follows the operands of an instruction, or the type and contents of a symbol.
#[derive(Default)]
pub(super) struct Trailer<'a> {
    pub section: Option<String>,
    pub align: Option<u32>,
    /// Attributes, and the numbers of groups of them.
    pub words: Vec<&'a str>,
}
