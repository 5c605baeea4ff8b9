//! An assembly file as typed values.
//!
//! The code generator builds a [`Unit`]; the text parser yields the same [`Item`]s. A unit prints
//! as assembly, and assembles to the very bytes that its text would.
//!
//! Items name symbols by id, so once the names are interned, functions can be generated in
//! parallel as plain `Vec<Item>`s and appended.

use crate::expr::Expr;
use cpu0_isa::Instruction;
use rustc_hash::FxHashMap;

/// A translation unit of assembly. `Display` gives its text.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub names: Names,
    pub items: Vec<Item>,
}

/// A name for an address or a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    /// An entry of [`Names`]. A name that starts with `$` or `.L` is private: unless it is made
    /// global, it stays out of the object's symbol table.
    Named(u32),
    /// The private label `$BB<function>_<index>`, which needs no interning. It is visible in the
    /// whole unit.
    Block { function: u32, index: u32 },
}

impl Symbol {
    /// The block label that prints as `name`.
    fn block_named(name: &str) -> Option<Symbol> {
        let number = |digits: &str| {
            let is_plain = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
            digits.parse().ok().filter(|_| is_plain)
        };
        let (function, index) = name.strip_prefix("$BB")?.split_once('_')?;
        Some(Symbol::Block { function: number(function)?, index: number(index)? })
    }
}

/// The interned names of a unit's symbols.
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Vec<Box<str>>,
    ids: FxHashMap<Box<str>, u32>,
}

impl Names {
    /// The symbol of that name. A symbol that no item mentions leaves no trace in the output.
    pub fn intern(&mut self, name: &str) -> Symbol {
        if let Some(block) = Symbol::block_named(name) {
            return block;
        }
        if let Some(&id) = self.ids.get(name) {
            return Symbol::Named(id);
        }
        let id = self.texts.len() as u32;
        self.texts.push(name.into());
        self.ids.insert(name.into(), id);
        Symbol::Named(id)
    }

    /// A new private symbol that no text can name. Messages call it `shown`.
    pub(crate) fn make_up(&mut self, shown: &str) -> Symbol {
        self.texts.push(format!(".L{shown}\0").into());
        Symbol::Named(self.texts.len() as u32 - 1)
    }

    /// Passes the symbol's name on to a new symbol, and makes the old one private.
    pub(crate) fn renew(&mut self, symbol: Symbol) -> Symbol {
        let Symbol::Named(old) = symbol else { return symbol };
        let (name, new) = (self.texts[old as usize].clone(), self.texts.len() as u32);
        self.make_up(&name);
        self.texts.swap(old as usize, new as usize);
        self.ids.insert(name, new);
        Symbol::Named(new)
    }

    /// The symbol's name, unquoted.
    pub fn text(&self, symbol: Symbol) -> std::borrow::Cow<'_, str> {
        match symbol {
            Symbol::Named(id) => (*self.texts[id as usize]).into(),
            Symbol::Block { function, index } => format!("$BB{function}_{index}").into(),
        }
    }
}

/// One statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// Continues the section of that name, or opens it.
    Section(Box<Section>),
    Label(Symbol),
    /// An instruction whose operands are all known.
    Instruction(Instruction),
    /// An instruction whose immediate or branch target is the expression, under the operator if
    /// there is one. The instruction's own immediate is ignored. Addends take all 32 bits, and
    /// high and low halves may come in any order and number.
    Symbolic(Instruction, Option<Operator>, Expr),
    /// An integer of 1, 2, 4 or 8 bytes.
    Integer(u8, Expr),
    /// `.gpword`: a word holding the address minus that of the GOT.
    GpWord(Expr),
    Bytes(Vec<u8>),
    /// That many zero bytes.
    Zeros(u32),
    /// Pads with zeros (which are `nop`s) to a multiple of this power of two.
    Align(u32),
    /// Symbols are local unless this says otherwise. One that is never defined is global.
    Bind(Symbol, Binding),
    Type(Symbol, SymbolType),
    /// Sets the symbol's size to the distance from its label to here.
    End(Symbol),
    /// A tentative definition, which the linker merges with others of the same name.
    Common {
        symbol: Symbol,
        size: u32,
        align: u32,
    },
    /// `.set`: makes the symbol stand for the expression.
    Set(Symbol, Expr),
    /// Records that the function does not follow the standard calling convention.
    Convention(Symbol, Convention),
    /// `.file "name"`: the source file's name, for the symbol table.
    SourceName(Box<str>),
    /// `.file number "path"`: an entry of the line table's list of files, numbered from 1.
    File(u32, Box<str>),
    /// `.loc`: the source position of the instructions that follow. From these the assembler
    /// appends a DWARF 4 line program to `.debug_line`.
    Location {
        file: u32,
        line: u32,
        column: u32,
    },
    /// Assembly text, as from an `asm` statement. See [`crate::text_size_bound`].
    Text(Box<Text>),
    /// A comment on a line of its own.
    Comment(Box<str>),
}

/// Assembly text, and where to say it came from if it has an error.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub source: String,
    /// The name of the file or, failing that, a phrase such as ``asm in `main` ``.
    pub origin: String,
    /// The line of the origin on which the text starts.
    pub line: u32,
}

/// A section's name and attributes.
///
/// The linker drops whole sections, so give each function and datum its own: `.text.NAME`,
/// `.rodata.NAME`, `.data.NAME`, `.bss.NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
}

impl Item {
    pub fn section(name: impl Into<String>, kind: SectionKind) -> Item {
        Item::Section(Box::new(Section { name: name.into(), kind }))
    }

    pub(crate) fn is_instruction(&self) -> bool {
        matches!(self, Item::Instruction(_) | Item::Symbolic(..))
    }
}

/// What a section holds. The loaded kinds are in the order of an executable's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SectionKind {
    Code,
    ReadOnly,
    Data,
    /// Writable zeros, which take no room in the file.
    Zeros,
    /// Not loaded: debugging information and the like.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolType {
    None,
    Function,
    Object,
}

/// Selects what of an address goes into a 16-bit field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `%hi`: the high half, for `lui` followed by `ori`. In text, it also stands for the next.
    High,
    /// `%hi_adj`: the high half plus the carry that a sign-extended low half needs, for `lui`
    /// followed by a load, a store or `addiu`.
    HighAdjusted,
    /// `%lo`: the low half.
    Low,
    /// `%near`: the whole address, which the linker checks to fit a signed 16-bit field.
    Near,
    /// `%got`: the GOT slot that holds a global symbol's address, or the high half of a local
    /// one's, to be completed by `ori` with `%lo`.
    Got,
    /// `%call16`: the GOT slot that holds the symbol's address, local or global.
    Call,
    /// `%got_hi`: the high half of that slot's offset, with the carry.
    GotHigh,
    /// `%got_lo`: the low half of that slot's offset.
    GotLow,
    /// `%gp_rel`: the address minus that of the GOT.
    GpRelative,
}

impl Operator {
    pub(crate) const SPELLINGS: [(Operator, &str); 9] = [
        (Operator::High, "hi"),
        (Operator::HighAdjusted, "hi_adj"),
        (Operator::Low, "lo"),
        (Operator::Near, "near"),
        (Operator::Got, "got"),
        (Operator::Call, "call16"),
        (Operator::GotHigh, "got_hi"),
        (Operator::GotLow, "got_lo"),
        (Operator::GpRelative, "gp_rel"),
    ];

    /// Its name, without the `%`.
    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize].1
    }
}

/// A private calling convention. Bit *n* of a mask stands for register *n*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    /// The registers that carry arguments.
    pub arguments: u16,
    /// The registers that a call may change, results included. The function preserves all others.
    /// HI, LO and the flags are always lost.
    pub clobbers: u16,
}

impl Convention {
    /// The section that lists the conventions, in objects and executables. It is not loaded. A
    /// record is 8 bytes in the file's byte order: the function's address, then the two masks.
    pub const SECTION: &str = ".cpu0.conventions";
    pub(crate) const RECORD_SIZE: usize = 8;
}
