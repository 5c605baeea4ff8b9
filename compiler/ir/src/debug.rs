//! What a debugger or a grader needs to know about the source: its types, functions and variables.
//! Without `-g` there are only names and types.
//!
//! A front end describes each translation unit once, and the description never changes. Symbols
//! point into it through [`crate::SymbolData::source`], so it survives linking and the renumbering
//! of symbols. Nothing here affects what a program does, and the text form leaves it out.
//! The JSON form stores these types by their Rust names, which therefore must not change.
//!
//! The file of each [`Location`] here is an index into [`Unit::files`].

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{Location, Module, Slot};

/// A slot that holds a part of a global while a loop runs is named so, and then as the global is.
pub const STAND_IN: &str = "kept.";

/// The entity in the source that a symbol defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Shared by all the symbols of one translation unit.
    pub unit: Arc<Unit>,
    /// An index into [`Unit::entities`].
    pub entity: usize,
}

impl Source {
    /// The entity itself.
    pub fn entity(&self) -> &Entity {
        &self.unit.entities[self.entity]
    }
}

impl Module {
    /// The translation units that its symbols come from, each once.
    pub fn source_units(&self) -> Vec<&Unit> {
        let mut seen = FxHashSet::default();
        let units = self.symbols.values().filter_map(|data| Some(&data.source.as_ref()?.unit));
        units.filter(|unit| seen.insert(Arc::as_ptr(unit))).map(Arc::as_ref).collect()
    }
}

/// A call that was replaced by the callee's body. Its files are the module's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Inlining {
    /// Where the call stood.
    pub site: Location,
    /// The callee's name in the source.
    pub callee: String,
    /// Where its definition starts.
    pub start: Location,
    /// The line on which that ends.
    pub last_line: u32,
}

/// One translation unit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unit {
    /// The files that its locations refer to.
    pub files: Vec<String>,
    /// Under `-g`, the name and text of each of those that was read, and not merely named.
    pub texts: Vec<(String, Vec<u8>)>,
    /// Every type that an entity or a variable has. They may refer to each other in cycles.
    pub types: Vec<SourceType>,
    /// The functions and static variables that it defines. An unused one may have no symbol.
    pub entities: Vec<Entity>,
}

/// An index into [`Unit::types`].
pub type TypeIndex = usize;

/// A type as the programmer sees it. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceType {
    /// The absence of a value.
    Void,
    /// A number, with a name such as `unsigned short`.
    Base { name: String, size: u32, encoding: Encoding },
    /// A 32-bit address.
    Pointer(TypeIndex),
    /// A read-only view of a type.
    Const(TypeIndex),
    /// A view of a type whose accesses all count.
    Volatile(TypeIndex),
    /// `count` is `None` unless it is a constant.
    Array { element: TypeIndex, count: Option<u32> },
    /// A structure or a union. One that is only declared has no size and no members.
    Record { name: Option<String>, is_union: bool, size: Option<u32>, members: Vec<Member> },
    /// An integer type, `underlying`, with names for some of its values.
    Enumeration { name: Option<String>, underlying: TypeIndex, values: Vec<(String, i128)> },
    /// Another name for a type.
    Alias { name: String, target: TypeIndex },
    /// `parameters` is `None` if the declaration says nothing of them.
    Function { result: TypeIndex, parameters: Option<Vec<TypeIndex>>, variadic: bool },
}

/// How to read the bits of a [`SourceType::Base`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// Zero or one.
    Boolean,
    /// A two's complement integer.
    Signed,
    /// An integer that is never negative.
    Unsigned,
    /// An integer whose sign the source does not tell.
    Signless,
    /// A signed byte, best shown as a character.
    SignedCharacter,
    /// An unsigned byte, best shown as a character.
    UnsignedCharacter,
    /// An IEEE 754 number.
    Float,
}

/// A member of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    /// `None` for a record whose own members count as those of the outer one.
    pub name: Option<String>,
    /// Its type.
    pub ty: TypeIndex,
    /// From the start of the record, as in DWARF's `DW_AT_data_bit_offset`: within a byte, bits
    /// count from the most significant on a big-endian target, else from the least.
    pub bit_offset: u64,
    /// The width of a bit-field.
    pub bit_width: Option<u32>,
}

/// A function, or a variable that lasts as long as the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    /// Its name in the source, which may not be its symbol's.
    pub name: String,
    /// Its type; for a function, a [`SourceType::Function`].
    pub ty: TypeIndex,
    /// Where it is defined.
    pub location: Location,
    /// Who can name it.
    pub visibility: Visibility,
    /// For a function, its outermost scope, whose first variables are the parameters in order.
    pub body: Option<Scope>,
}

/// Who can name an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// All translation units.
    Program,
    /// Its own translation unit.
    Unit,
    /// The scope that lists it as a [`Storage::Static`].
    Scope,
}

/// A block that declares variables. An instruction belongs to it if its location lies from `start`
/// to `end`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Its first character.
    pub start: Location,
    /// Its last character.
    pub end: Location,
    /// In the order of their declarations.
    pub variables: Vec<Variable>,
    /// The scopes inside it, in source order.
    pub scopes: Vec<Scope>,
}

/// A variable of a scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: TypeIndex,
    /// Where it is declared.
    pub location: Location,
    /// Whether it is one of the function's parameters.
    pub is_parameter: bool,
    /// Where it lives until the function is optimised.
    pub storage: Storage,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    /// In a slot. If no instruction names the slot, it may be nowhere.
    Slot(Slot),
    /// At the address that a slot holds.
    BehindSlot(Slot),
    /// In the callee's copy of the [`crate::Parameter::ByValue`] at this position.
    Parameter(u32),
    /// At the symbol that defines the entity with this index.
    Static(usize),
}
