//! Preprocessing tokens (C11 6.4). Keywords are still identifiers, and numbers are not yet decoded.

use std::sync::LazyLock;

use crate::{Name, Names, Span};
use logos::Logos;
use memchr::{memchr, memchr3, memmem};

macro_rules! kinds_with_punctuators {
    ($($variant:ident $spelling:literal $(or $digraph:literal)?,)*) => {
        /// Comments and quoted text are scanned by callbacks, which is fast however long they are.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(utf8 = false, skip r"[ \t\x0b\x0c]+")]
        pub enum Kind {
            #[regex(r"(?-u)([A-Za-z_$\x80-\xff]|\\[uU])([0-9A-Za-z_$\x80-\xff]|\\[uU])*")]
            Identifier,
            #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-]|'[0-9A-Za-z_])*")]
            Number,
            #[regex("(u8|[LuU])?'", |lexer| quoted(lexer, b'\'', Kind::Character))]
            Character,
            #[regex("(u8|[LuU])?\"", |lexer| quoted(lexer, b'"', Kind::String))]
            String,
            $(#[token($spelling)] $(#[token($digraph)])? $variant,)*
            #[token("\n")]
            Newline,
            #[token("//", line_comment)]
            #[token("/*", block_comment)]
            Comment,
            UnclosedComment,
            /// A quote without a partner, and the rest of its line.
            UnclosedQuote,
            /// A character that starts no token.
            Stray,
            /// The end of a file, or of a list of tokens that is being expanded.
            End,
            /// Follows the expansion of the macro that it names.
            EndOfMacro,
            /// In the body of a macro. Its name is the index of the parameter.
            Parameter,
            /// `__VA_OPT__` in the body of a macro. Its name is the number of tokens that it governs.
            Optional,
            /// Many bytes from an `#embed`, which stand for a list of numbers. They are its name.
            Embedded,
            /// The `[[` of a list of attributes. The parser makes this and the next three.
            AttributesStart,
            AttributesEnd,
            /// The name of one of them that had the prefix `gnu::`.
            GnuAttribute,
            /// The name of any other.
            StandardAttribute,
        }

        impl Kind {
            /// Empty for all but punctuators.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Kind::$variant => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

kinds_with_punctuators! {
    LeftParen "(", RightParen ")",
    LeftBracket "[" or "<:", RightBracket "]" or ":>",
    LeftBrace "{" or "<%", RightBrace "}" or "%>",
    Hash "#" or "%:", HashHash "##" or "%:%:",
    Comma ",", Semicolon ";", Colon ":", Question "?", Dot ".", Ellipsis "...", Arrow "->",
    Plus "+", Minus "-", Star "*", Slash "/", Percent "%", PlusPlus "++", MinusMinus "--",
    Ampersand "&", Bar "|", Caret "^", Tilde "~", ShiftLeft "<<", ShiftRight ">>",
    Bang "!", AndAnd "&&", OrOr "||",
    Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", Equal "==", NotEqual "!=",
    Assign "=", PlusAssign "+=", MinusAssign "-=", StarAssign "*=", SlashAssign "/=",
    PercentAssign "%=", AndAssign "&=", OrAssign "|=", CaretAssign "^=",
    ShiftLeftAssign "<<=", ShiftRightAssign ">>=",
}

/// The bits of [`Token::flags`].
pub mod flag {
    pub const SPACE_BEFORE: u8 = 1;
    pub const STARTS_LINE: u8 = 2;
    pub const SPACING: u8 = SPACE_BEFORE | STARTS_LINE;
    /// A macro's name that was met inside its own expansion. It never expands (6.10.3.4p2).
    pub const PAINTED: u8 = 4;
    /// In the body of a macro: the operand of `#`.
    pub const STRINGIZE: u8 = 8;
    /// In the body of a macro: the left operand of `##`.
    pub const PASTE: u8 = 16;
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The spelling. A punctuator has [`Name::EMPTY`], unless it was written as a digraph.
    pub name: Name,
    pub span: Span,
}

impl Token {
    pub fn new(kind: Kind, name: Name, span: Span) -> Token {
        Token { kind, flags: 0, name, span }
    }

    pub fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub fn is_word(self, name: Name) -> bool {
        self.kind == Kind::Identifier && self.name == name
    }

    pub fn spelling(self, names: &Names) -> &[u8] {
        match self.name {
            Name::EMPTY => self.kind.spelling().as_bytes(),
            name => names.bytes(name),
        }
    }

    /// The spelling as a message shows it: in quotes, and cut short if it is long.
    pub fn quoted(self, names: &Names) -> String {
        const SHOWN: usize = 60;
        let spelling = self.spelling(names);
        let shown = String::from_utf8_lossy(&spelling[..spelling.len().min(SHOWN)]);
        let more = if spelling.len() > SHOWN { "..." } else { "" };
        match self.kind {
            Kind::Embedded => "the bytes of '#embed'".to_owned(),
            Kind::AttributesStart => "'[['".to_owned(),
            Kind::AttributesEnd => "']]'".to_owned(),
            Kind::Character | Kind::String => format!("{shown}{more}"),
            _ => format!("'{shown}{more}'"),
        }
    }
}

/// The spellings of some tokens, with one space wherever there was any between them.
pub fn spell(tokens: &[Token], names: &Names) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.has(flag::SPACING) && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling(names));
    }
    text
}

fn line_comment(lexer: &mut logos::Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(memchr(b'\n', rest).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut logos::Lexer<Kind>) -> Kind {
    static CLOSER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(b"*/"));
    let rest = lexer.remainder();
    let closer = CLOSER.find(rest);
    lexer.bump(closer.map_or(rest.len(), |found| found + 2));
    if closer.is_some() { Kind::Comment } else { Kind::UnclosedComment }
}

fn quoted(lexer: &mut logos::Lexer<Kind>, quote: u8, closed: Kind) -> Kind {
    loop {
        let rest = lexer.remainder();
        let found = memchr3(quote, b'\\', b'\n', rest).unwrap_or(rest.len());
        lexer.bump(found);
        match rest[found..] {
            [] | [b'\n', ..] => return Kind::UnclosedQuote,
            [b'\\'] | [b'\\', b'\n', ..] => lexer.bump(1),
            [b'\\', ..] => lexer.bump(2),
            _ => {
                lexer.bump(1);
                return closed;
            }
        }
    }
}
