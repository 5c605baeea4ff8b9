//! Translation phase 7 (C11 5.1.1.2): from preprocessing tokens to the terminals of the grammar.
//!
//! Whether an identifier is a typedef name depends on the declarations before it. But an LR parser
//! reads one terminal ahead before it reduces, so in `typedef int T; T x;` it reads the second `T`
//! before the first is declared. The cure is that of Jourdan and Pottier ("A simple, possibly correct
//! LR parser for C11", 2017): an identifier is two terminals. `Name` serves as the lookahead, and
//! `IsType` or `IsVariable` is chosen only when the parser asks for it, after those reductions.

use std::cell::RefCell;

use super::scopes::Scopes;
use crate::ast::{BasicType, BinaryOp, Qualifiers, RecordKind, StorageClass, UnaryOp};
use crate::token::{Kind, Token};
use crate::{Name, Names, Standard};

/// Tokens that the grammar treats alike share a terminal, which keeps its tables small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    Name,
    IsType,
    IsVariable,
    Constant,
    Token(Kind),
    Keyword(Keyword),
    Basic(BasicType),
    Qualifier(Qualifiers),
    Storage(StorageClass),
    Record(RecordKind),
    /// One that is never a prefix operator too.
    Binary(BinaryOp),
    CompoundAssign(BinaryOp),
    /// `__attribute__` after a label. Like the next, it would be ambiguous without its own terminal.
    LabelAttribute,
    /// `__attribute__` between `(` and `*`.
    PointerAttribute,
    /// The `:` of `enum e : short`, as against that of the bit-field `enum e : 3`.
    EnumColon,
    /// `_Atomic` before `(`, where it is no qualifier (6.7.2.4p4).
    AtomicSpecifier,
    /// `__real__` or `__imag__`.
    Part(UnaryOp),
    ConvertVector,
    /// `__extension__`, which the parser never sees.
    Extension,
    /// A keyword that no rule accepts.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Keyword {
    Alignas, Alignof, Asm, Attribute, Break, Case, Continue, Default, Do, Else, Enum, For, Generic,
    Goto, If, Inline, Label, Noreturn, Offsetof, Return, Sizeof, Static, StaticAssert, Switch, Typeof,
    TypesCompatible, VaArg, While,
}

/// The spellings of each keyword.
const KEYWORDS: &[(&str, Terminal)] = &[
    ("void", Terminal::Basic(BasicType::Void)),
    ("_Bool", Terminal::Basic(BasicType::Bool)),
    ("char", Terminal::Basic(BasicType::Char)),
    ("short", Terminal::Basic(BasicType::Short)),
    ("int", Terminal::Basic(BasicType::Int)),
    ("long", Terminal::Basic(BasicType::Long)),
    ("float", Terminal::Basic(BasicType::Float)),
    ("double", Terminal::Basic(BasicType::Double)),
    ("signed __signed __signed__", Terminal::Basic(BasicType::Signed)),
    ("unsigned", Terminal::Basic(BasicType::Unsigned)),
    ("__builtin_va_list", Terminal::Basic(BasicType::VaList)),
    ("__auto_type", Terminal::Basic(BasicType::Inferred)),
    ("const __const __const__", Terminal::Qualifier(Qualifiers::CONST)),
    ("volatile __volatile __volatile__", Terminal::Qualifier(Qualifiers::VOLATILE)),
    ("restrict __restrict __restrict__", Terminal::Qualifier(Qualifiers::RESTRICT)),
    ("typedef", Terminal::Storage(StorageClass::Typedef)),
    ("extern", Terminal::Storage(StorageClass::Extern)),
    ("auto", Terminal::Storage(StorageClass::Auto)),
    ("register", Terminal::Storage(StorageClass::Register)),
    ("_Thread_local __thread", Terminal::Storage(StorageClass::ThreadLocal)),
    ("struct", Terminal::Record(RecordKind::Struct)),
    ("union", Terminal::Record(RecordKind::Union)),
    ("_Alignas", Terminal::Keyword(Keyword::Alignas)),
    ("_Alignof __alignof __alignof__", Terminal::Keyword(Keyword::Alignof)),
    ("asm __asm __asm__", Terminal::Keyword(Keyword::Asm)),
    ("__attribute __attribute__", Terminal::Keyword(Keyword::Attribute)),
    ("break", Terminal::Keyword(Keyword::Break)),
    ("case", Terminal::Keyword(Keyword::Case)),
    ("continue", Terminal::Keyword(Keyword::Continue)),
    ("default", Terminal::Keyword(Keyword::Default)),
    ("do", Terminal::Keyword(Keyword::Do)),
    ("else", Terminal::Keyword(Keyword::Else)),
    ("enum", Terminal::Keyword(Keyword::Enum)),
    ("for", Terminal::Keyword(Keyword::For)),
    ("_Generic", Terminal::Keyword(Keyword::Generic)),
    ("goto", Terminal::Keyword(Keyword::Goto)),
    ("if", Terminal::Keyword(Keyword::If)),
    ("inline __inline __inline__", Terminal::Keyword(Keyword::Inline)),
    ("__label__", Terminal::Keyword(Keyword::Label)),
    ("_Noreturn", Terminal::Keyword(Keyword::Noreturn)),
    ("__builtin_offsetof", Terminal::Keyword(Keyword::Offsetof)),
    ("return", Terminal::Keyword(Keyword::Return)),
    ("sizeof", Terminal::Keyword(Keyword::Sizeof)),
    ("static", Terminal::Keyword(Keyword::Static)),
    ("_Static_assert", Terminal::Keyword(Keyword::StaticAssert)),
    ("switch", Terminal::Keyword(Keyword::Switch)),
    ("typeof __typeof __typeof__", Terminal::Keyword(Keyword::Typeof)),
    ("__typeof_unqual __typeof_unqual__", Terminal::Keyword(Keyword::Typeof)),
    ("__builtin_types_compatible_p", Terminal::Keyword(Keyword::TypesCompatible)),
    ("__builtin_va_arg", Terminal::Keyword(Keyword::VaArg)),
    ("while", Terminal::Keyword(Keyword::While)),
    ("__extension__", Terminal::Extension),
    ("_Complex __complex __complex__", Terminal::Basic(BasicType::Complex)),
    ("__real __real__", Terminal::Part(UnaryOp::RealPart)),
    ("__imag __imag__", Terminal::Part(UnaryOp::ImaginaryPart)),
    ("_Atomic", Terminal::Qualifier(Qualifiers::ATOMIC)),
    ("__builtin_convertvector", Terminal::ConvertVector),
    ("_BitInt _Decimal32 _Decimal64 _Decimal128 _Imaginary __int128", Terminal::Unsupported),
];

/// The keywords of C23. Without `-std=`, they yield to the program's names: see `new_words.rs`.
const NEW_KEYWORDS: [(&str, Terminal); 6] = [
    ("alignas", Terminal::Keyword(Keyword::Alignas)),
    ("alignof", Terminal::Keyword(Keyword::Alignof)),
    ("constexpr", Terminal::Storage(StorageClass::Constexpr)),
    ("static_assert", Terminal::Keyword(Keyword::StaticAssert)),
    ("thread_local", Terminal::Storage(StorageClass::ThreadLocal)),
    ("typeof_unqual", Terminal::Keyword(Keyword::Typeof)),
];

/// Those that are plain names without `-std=`, to which the type checker gives a meaning.
const NEW_NAMES: [(&str, Terminal); 4] = [
    ("bool", Terminal::Basic(BasicType::Bool)),
    ("false", Terminal::Constant),
    ("nullptr", Terminal::Constant),
    ("true", Terminal::Constant),
];

/// The keywords that a programmer may have misspelled.
pub fn everyday_keywords() -> impl Iterator<Item = &'static str> {
    let first_spellings = KEYWORDS.iter().filter_map(|(spellings, _)| spellings.split(' ').next());
    first_spellings.filter(|spelling| !spelling.starts_with('_'))
}

pub struct Vocabulary {
    /// The terminal of each identifier, indexed by its name.
    terminals: Vec<Terminal>,
    /// The words of C23 that occur in the file, and that it may take for itself.
    new_keywords: Vec<(Name, Terminal)>,
    new_types: Vec<Name>,
}

impl Vocabulary {
    pub fn new(names: &mut Names, standard: Standard, strict: bool) -> Vocabulary {
        let is_c89 = standard == Standard::C89;
        let mut terminals = vec![Terminal::Name; names.count()];
        for &(spellings, terminal) in KEYWORDS {
            for spelling in spellings.split(' ') {
                let reserved = match spelling {
                    "asm" => !strict,
                    "typeof" => !strict || standard == Standard::C23,
                    "inline" => !(is_c89 && strict),
                    "restrict" => !is_c89,
                    _ => true,
                };
                let name = names.intern(spelling.as_bytes());
                terminals.resize(names.count(), Terminal::Name);
                if reserved {
                    terminals[name.index()] = terminal;
                }
            }
        }
        let present = |&(word, terminal): &(&str, Terminal)| Some((names.get(word)?, terminal));
        let (mut new_keywords, mut new_types) = (Vec::new(), Vec::new());
        if standard == Standard::C23 {
            for (name, terminal) in NEW_KEYWORDS.iter().chain(&NEW_NAMES).filter_map(present) {
                terminals[name.index()] = terminal;
            }
        } else if standard == Standard::Mixed {
            new_keywords.extend(NEW_KEYWORDS.iter().filter_map(present));
            new_types
                .extend(["bool", "char8_t", "nullptr_t"].iter().filter_map(|ty| names.get(ty)));
        }
        Vocabulary { terminals, new_keywords, new_types }
    }

    pub fn new_words(&self) -> impl Iterator<Item = Name> {
        self.new_keywords.iter().map(|entry| entry.0).chain(self.new_types.iter().copied())
    }

    pub fn new_keyword(&self, name: Name) -> Option<Terminal> {
        self.new_keywords.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn is_new_type(&self, name: Name) -> bool {
        self.new_types.contains(&name)
    }

    pub fn terminal(&self, token: Token) -> Terminal {
        match token.kind {
            Kind::Identifier => self.terminals[token.name.index()],
            Kind::Number | Kind::Character | Kind::Embedded => Terminal::Constant,
            Kind::Star | Kind::Plus | Kind::Minus | Kind::Ampersand | Kind::AndAnd => {
                Terminal::Token(token.kind)
            }
            kind => match (kind.binary_op(), kind.assigning_op()) {
                (Some(op), _) => Terminal::Binary(op),
                (_, Some(op)) => Terminal::CompoundAssign(op),
                _ => Terminal::Token(kind),
            },
        }
    }
}

pub struct Terminals<'a> {
    pub tokens: &'a [Token],
    next: usize,
    /// The last terminal was `Name`, and the next says what kind.
    after_name: bool,
    /// The index of the colon that the last `enum` has before its type.
    enum_colon: Option<usize>,
    pub vocabulary: &'a Vocabulary,
    pub scopes: &'a RefCell<Scopes>,
}

impl<'a> Terminals<'a> {
    pub fn new(
        tokens: &'a [Token],
        next: usize,
        vocabulary: &'a Vocabulary,
        scopes: &'a RefCell<Scopes>,
    ) -> Self {
        Terminals { tokens, next, after_name: false, enum_colon: None, vocabulary, scopes }
    }

    /// What the token at an index is by itself.
    pub(super) fn terminal_at(&self, index: usize) -> Terminal {
        self.tokens
            .get(index)
            .map_or(Terminal::Token(Kind::End), |&token| self.vocabulary.terminal(token))
    }

    /// What it is in its place.
    fn terminal_in_place(&mut self, index: usize) -> Terminal {
        match self.terminal_at(index) {
            Terminal::Name => {
                let keyword = self.vocabulary.new_keyword(self.tokens[index].name);
                keyword.filter(|&it| self.is_new_keyword(index, it)).unwrap_or(Terminal::Name)
            }
            Terminal::Keyword(Keyword::Attribute) => self.attribute(index),
            Terminal::Qualifier(Qualifiers::ATOMIC)
                if self.terminal_at(index + 1) == Terminal::Token(Kind::LeftParen) =>
            {
                Terminal::AtomicSpecifier
            }
            Terminal::Token(Kind::Colon) if self.enum_colon == Some(index) => Terminal::EnumColon,
            terminal @ Terminal::Keyword(Keyword::Enum) => {
                self.enum_colon = self.find_enum_colon(index + 1);
                terminal
            }
            terminal => terminal,
        }
    }

    /// Looks past the attributes and the tag of an enumeration for a colon and a type.
    fn find_enum_colon(&self, mut index: usize) -> Option<usize> {
        loop {
            index = match self.terminal_at(index) {
                Terminal::Keyword(Keyword::Attribute) => self.after_brackets(index + 1),
                Terminal::Token(Kind::AttributesStart) => self.after_brackets(index),
                Terminal::Name => index + 1,
                Terminal::Token(Kind::Colon) => break,
                _ => return None,
            }
        }
        let is_typeof = |terminal| terminal == Terminal::Keyword(Keyword::Typeof);
        let starts_type = match self.terminal_at(index + 1) {
            Terminal::Basic(_) | Terminal::Qualifier(_) => true,
            Terminal::Name => match self.vocabulary.new_keyword(self.tokens[index + 1].name) {
                Some(word) if self.is_new_keyword(index + 1, word) => is_typeof(word),
                _ => self.is_type(index + 1),
            },
            terminal => is_typeof(terminal),
        };
        starts_type.then_some(index)
    }

    /// Tells the kinds of `__attribute__` apart by the tokens around the one at an index.
    fn attribute(&self, index: usize) -> Terminal {
        let before = self.tokens[..index].last().map(|token| token.kind);
        let mut depth = 0;
        let mut from_last_parenthesis =
            self.tokens[index + 1..].iter().map(|token| token.kind).skip_while(|&kind| {
                depth += i32::from(kind == Kind::LeftParen) - i32::from(kind == Kind::RightParen);
                depth > 0
            });
        match before {
            Some(Kind::Colon) => Terminal::LabelAttribute,
            Some(Kind::LeftParen) if from_last_parenthesis.nth(1) == Some(Kind::Star) => {
                Terminal::PointerAttribute
            }
            _ => Terminal::Keyword(Keyword::Attribute),
        }
    }
}

impl Iterator for Terminals<'_> {
    type Item = Result<(usize, Terminal, usize), super::declare::Misplaced>;

    fn next(&mut self) -> Option<Self::Item> {
        let terminal = if std::mem::take(&mut self.after_name) {
            if self.is_type(self.next - 1) { Terminal::IsType } else { Terminal::IsVariable }
        } else {
            loop {
                self.tokens.get(self.next)?;
                self.next += 1;
                match self.terminal_in_place(self.next - 1) {
                    Terminal::Extension | Terminal::Token(Kind::Comment) => {}
                    terminal => break terminal,
                }
            }
        };
        self.after_name = terminal == Terminal::Name;
        Some(Ok((self.next - 1, terminal, self.next)))
    }
}
