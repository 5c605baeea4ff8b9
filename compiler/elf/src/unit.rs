//! An assembly file as typed values.
//!
//! The code generator builds a [`Unit`]; the text parser yields the same [`Item`]s. A unit prints
//! as assembly, and assembles to the very bytes that its text would.
//!
//! Items name symbols by id, so once the names are interned, functions can be generated in
//! parallel as plain `Vec<Item>`s and appended.

use crate::relocation::Kind;
use crate::{Expr, Names, Symbol};
use cpu0_isa::Instruction;

/// A translation unit of assembly. `Display` gives its text.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub names: Names,
    pub items: Vec<Item>,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SectionKind {
    #[default]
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
    /// Each one's name without the `%`, and its relocation, in the order of the variants.
    pub(crate) const TABLE: [(Operator, &str, Kind); 9] = [
        (Operator::High, "hi", Kind::HI16),
        (Operator::HighAdjusted, "hi_adj", Kind::HI16_ADJ),
        (Operator::Low, "lo", Kind::LO16),
        (Operator::Near, "near", Kind::NEAR16),
        (Operator::Got, "got", Kind::GOT16),
        (Operator::Call, "call16", Kind::CALL16),
        (Operator::GotHigh, "got_hi", Kind::GOT_HI16),
        (Operator::GotLow, "got_lo", Kind::GOT_LO16),
        (Operator::GpRelative, "gp_rel", Kind::GPREL16),
    ];

    /// Its name, without the `%`.
    pub fn spelling(self) -> &'static str {
        Self::TABLE[self as usize].1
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
