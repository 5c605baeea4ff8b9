//! A module: its symbols, the contents of its variables, and the bodies of its functions.
//!
//! Bodies are kept apart from the symbol table, so that many threads can each change one function
//! while all of them read the symbols.

use serde::{Deserialize, Serialize};

use crate::{Function, Op, Symbol, Table, Type};

/// A translation unit, or several linked together.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The byte order of memory.
    pub little_endian: bool,
    /// Every function and variable that is defined or named. Names are unique.
    pub symbols: Symbols,
    /// The functions that are defined here.
    pub functions: Vec<Function>,
    /// Assembly text that stands outside any function.
    pub assembly: Vec<String>,
    /// The source files that locations refer to.
    pub files: Vec<String>,
    /// A pass has rewritten it, so variables may not be where the debugging information says.
    pub is_optimised: bool,
}

/// The symbol table of a module.
pub type Symbols = Table<Symbol, SymbolData>;

/// A function or a global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolData {
    /// Its name in the object file.
    pub name: String,
    /// Who can see it.
    pub linkage: Linkage,
    /// The section that the program chose for it.
    pub section: Option<String>,
    /// Something that the compiler cannot see may use it, so it stays, under its name and with
    /// the standard calling convention.
    pub keep: bool,
    /// It is a variable whose address never leaves a function that names it, so no pointer that
    /// was loaded, passed or returned can reach it.
    pub confined: bool,
    /// It is another name for the address of that symbol plus so many bytes.
    pub alias: Option<(Symbol, i32)>,
    /// What it defines in the source.
    pub source: Option<crate::debug::Source>,
    /// A function's signature as it was before legalisation turned its floats into integers.
    pub signature_with_floats: Option<Signature>,
    /// What it is.
    pub kind: SymbolKind,
}

/// Who can see a symbol, and whose definition counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// This module alone.
    Internal,
    /// All modules.
    External,
    /// All modules. Another definition may override this one, and without any its address is 0.
    Weak,
    /// A variable of zeros, merged with all others of its name.
    Common,
}

/// What a symbol stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Code. It is defined if [`Module::functions`] has a body for it.
    Function(Signature, Attributes),
    /// Data.
    Variable(Variable),
}

/// What a function takes and returns. Each scalar is `i32`, `i64`, `f32`, `f64` or `ptr`: the
/// front end widens narrower ones, and returns an aggregate through a pointer parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The named parameters.
    pub parameters: Vec<Parameter>,
    /// `void`, or a scalar.
    pub result: Type,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

impl Signature {
    /// That of a function that takes only scalars, and is not variadic.
    pub fn of_scalars(parameters: impl IntoIterator<Item = Type>, result: Type) -> Signature {
        let parameters = parameters.into_iter().map(Parameter::Scalar).collect();
        Signature { parameters, result, variadic: false }
    }
}

/// How one argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    /// As itself.
    Scalar(Type),
    /// As a copy of the memory that the argument, a `ptr` with this alignment, points to. The
    /// callee sees a pointer to its own copy, which is aligned likewise, up to 8.
    ByValue { size: u32, align: u32 },
}

impl Parameter {
    /// The type of the value that stands for it.
    pub fn ty(self) -> Type {
        match self {
            Parameter::Scalar(ty) => ty,
            Parameter::ByValue { .. } => Type::Ptr,
        }
    }
}

/// Lays arguments out like the members of a struct, each rounded up to 4 bytes and aligned to 4
/// or 8. Returns each one's offset, and where the last one ends.
pub fn argument_offsets(parameters: impl IntoIterator<Item = Parameter>) -> (Vec<u32>, u32) {
    let mut end = 0u32;
    let mut place = |parameter| {
        let (size, align) = match parameter {
            Parameter::Scalar(ty) => (ty.bytes(), ty.bytes()),
            Parameter::ByValue { size: 0, .. } => (0, 4),
            Parameter::ByValue { size, align } => (size, align),
        };
        let round_up = |number: u32, unit: u32| number.saturating_add(unit - 1) & !(unit - 1);
        let offset = round_up(end, align.clamp(4, 8));
        end = offset.saturating_add(round_up(size, 4));
        offset
    };
    (parameters.into_iter().map(&mut place).collect(), end)
}

/// What is known about a function beyond its signature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// What the program asked of the inliner.
    pub inlining: Inlining,
    /// What a call may do.
    pub effects: Effects,
    /// A call never returns.
    pub no_return: bool,
    /// A call may return again later, like `setjmp`.
    pub returns_twice: bool,
    /// It is an interrupt handler: nothing calls it, it keeps every register, and it returns to `$epc`.
    pub interrupt: bool,
}

/// What the program asked of the inliner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inlining {
    /// Nothing.
    #[default]
    Default,
    /// `inline`.
    Hint,
    /// `always_inline`.
    Always,
    /// `noinline`.
    Never,
}

/// The most that a call does besides computing its result. Even one without effects may fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effects {
    /// It returns, and touches no memory that its caller can see.
    None,
    /// It returns, and may read memory.
    Reads,
    /// Anything.
    #[default]
    Any,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// In bytes; for one that is defined elsewhere, 0 if unknown.
    pub size: u32,
    /// A power of two.
    pub align: u32,
    /// Whether it is never written.
    pub constant: bool,
    /// `None` if it is defined elsewhere. Otherwise disjoint pieces, by rising offset, with zeros
    /// between and after them.
    pub contents: Option<Vec<(u32, Piece)>>,
}

/// A part of a variable's initial contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Bytes, as they lie in memory.
    Bytes(Vec<u8>),
    /// The address of a symbol plus a number of bytes.
    Address(Symbol, i32),
}

impl Piece {
    /// Its size in bytes.
    pub fn size(&self) -> u32 {
        match self {
            Piece::Bytes(bytes) => bytes.len() as u32,
            Piece::Address(..) => 4,
        }
    }
}

impl SymbolData {
    /// A symbol without options.
    pub fn new(name: impl Into<String>, linkage: Linkage, kind: SymbolKind) -> SymbolData {
        let (name, (section, keep, confined, alias, source, signature_with_floats)) =
            (name.into(), Default::default());
        SymbolData {
            name,
            linkage,
            section,
            keep,
            confined,
            alias,
            source,
            signature_with_floats,
            kind,
        }
    }

    /// A function without attributes.
    pub fn function(name: impl Into<String>, linkage: Linkage, signature: Signature) -> SymbolData {
        SymbolData::new(name, linkage, SymbolKind::Function(signature, Attributes::default()))
    }

    /// A variable.
    pub fn variable(name: impl Into<String>, linkage: Linkage, variable: Variable) -> SymbolData {
        SymbolData::new(name, linkage, SymbolKind::Variable(variable))
    }

    /// Its signature, if it is a function.
    pub fn signature(&self) -> Option<&Signature> {
        if let SymbolKind::Function(signature, _) = &self.kind { Some(signature) } else { None }
    }

    /// Its attributes; for a variable, those that promise nothing.
    pub fn attributes(&self) -> Attributes {
        let SymbolKind::Function(_, known) = self.kind else { return Attributes::default() };
        known
    }

    /// Its size and contents, if it is a constant that no other module can replace.
    pub fn as_fixed_constant(&self) -> Option<&Variable> {
        let is_replaceable = matches!(self.linkage, Linkage::Weak | Linkage::Common);
        self.as_variable().filter(|variable| variable.constant && !is_replaceable)
    }

    /// Its size and contents, if it is a variable.
    pub fn as_variable(&self) -> Option<&Variable> {
        if let SymbolKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }
}

impl Module {
    /// Its assembly text, at file scope and within functions. An empty text, which is only a barrier,
    /// is left out.
    pub fn assembly_texts(&self) -> impl Iterator<Item = &str> {
        let inline = self.functions.iter().flat_map(Function::ops).filter_map(|op| match op {
            Op::Assembly(assembly) => Some(&assembly.template),
            _ => None,
        });
        self.assembly.iter().chain(inline).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    /// The symbol of that name, by a linear search.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.symbols.iter().find(|(_, data)| data.name == name).map(|(symbol, _)| symbol)
    }

    /// The name of one of its functions.
    pub fn name_of(&self, function: &Function) -> &str {
        &self.symbols[function.symbol].name
    }

    /// For each symbol, the position of its body in `functions`.
    pub fn bodies(&self) -> Table<Symbol, Option<usize>> {
        let mut bodies = Table::filled(self.symbols.len(), None);
        for (position, function) in self.functions.iter().enumerate() {
            bodies[function.symbol] = Some(position);
        }
        bodies
    }
}

impl Function {
    /// Its signature, which its symbol holds.
    pub fn signature<'a>(&self, symbols: &'a Symbols) -> &'a Signature {
        symbols[self.symbol].signature().expect("a body belongs to a function's symbol")
    }
}
