//! Preprocessing tokens (C11 6.4). Keywords are still identifiers, and numbers are not yet decoded.

use logos::Logos;

use crate::ast::BinaryOp;
use crate::lexer::{block_comment, line_comment, quoted};
use crate::{Name, Names, Span};

macro_rules! kinds_with_punctuators {
    ($($variant:ident $spelling:literal $(or $digraph:literal)?,)*) => {
        /// Comments and quoted text are scanned by callbacks, which is fast however long they are.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(utf8 = false, skip r"[ \t\x0b\x0c]+")]
        pub enum Kind {
            #[regex(r"(?-u)([A-Za-z_$\x80-\xff]|\\[uU])([0-9A-Za-z_$\x80-\xff]|\\[uU])*")]
            Identifier,
            #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-])*")]
            Number,
            #[regex("[LuU]?'", |lexer| quoted(lexer, b'\'', Kind::Character))]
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

impl Kind {
    pub fn binary_op(self) -> Option<BinaryOp> {
        Some(match self {
            Kind::Star => BinaryOp::Multiply,
            Kind::Slash => BinaryOp::Divide,
            Kind::Percent => BinaryOp::Remainder,
            Kind::Plus => BinaryOp::Add,
            Kind::Minus => BinaryOp::Subtract,
            Kind::ShiftLeft => BinaryOp::ShiftLeft,
            Kind::ShiftRight => BinaryOp::ShiftRight,
            Kind::Less => BinaryOp::Less,
            Kind::Greater => BinaryOp::Greater,
            Kind::LessEqual => BinaryOp::LessEqual,
            Kind::GreaterEqual => BinaryOp::GreaterEqual,
            Kind::Equal => BinaryOp::Equal,
            Kind::NotEqual => BinaryOp::NotEqual,
            Kind::Ampersand => BinaryOp::BitAnd,
            Kind::Caret => BinaryOp::BitXor,
            Kind::Bar => BinaryOp::BitOr,
            Kind::AndAnd => BinaryOp::LogicalAnd,
            Kind::OrOr => BinaryOp::LogicalOr,
            _ => return None,
        })
    }

    /// The operator of a compound assignment.
    pub fn assigning_op(self) -> Option<BinaryOp> {
        Some(match self {
            Kind::StarAssign => BinaryOp::Multiply,
            Kind::SlashAssign => BinaryOp::Divide,
            Kind::PercentAssign => BinaryOp::Remainder,
            Kind::PlusAssign => BinaryOp::Add,
            Kind::MinusAssign => BinaryOp::Subtract,
            Kind::ShiftLeftAssign => BinaryOp::ShiftLeft,
            Kind::ShiftRightAssign => BinaryOp::ShiftRight,
            Kind::AndAssign => BinaryOp::BitAnd,
            Kind::CaretAssign => BinaryOp::BitXor,
            Kind::OrAssign => BinaryOp::BitOr,
            _ => return None,
        })
    }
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
