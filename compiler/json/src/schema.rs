//! The shape of a module in JSON. Things refer to each other by the names of the text form.

use cpu0_ir::{Effects, Inlining, Linkage, Location, Type};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::debug::Unit;

/// Defines objects that refuse the keys that they do not know.
macro_rules! objects {
    ($($item:item)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}
pub(crate) use objects;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Endian {
    #[default]
    Big,
    Little,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn external() -> Linkage {
    Linkage::External
}

fn void() -> Type {
    Type::Void
}

objects! {
    pub struct Module {
        pub version: u32,
        #[serde(default)]
        pub endian: Endian,
        #[serde(default)]
        pub optimised: bool,
        #[serde(default)]
        pub files: Vec<String>,
        #[serde(default)]
        pub assembly: Vec<String>,
        pub symbols: Vec<Symbol>,
        pub functions: Vec<Function>,
        #[serde(default)]
        pub debug: Vec<Unit>,
    }

    pub struct Symbol {
        pub name: String,
        #[serde(default = "external")]
        pub linkage: Linkage,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub section: Option<String>,
        #[serde(default)]
        pub keep: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub function: Option<Callable>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub variable: Option<Variable>,
        /// Another symbol, and an offset in it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub alias: Option<(String, i32)>,
        /// A unit of `debug`, and an entity of that.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source: Option<(usize, usize)>,
    }

    pub struct Callable {
        pub signature: Signature,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub signature_with_floats: Option<Signature>,
        #[serde(default)]
        pub inlining: Inlining,
        #[serde(default)]
        pub effects: Effects,
        #[serde(default)]
        pub no_return: bool,
        #[serde(default)]
        pub returns_twice: bool,
        #[serde(default)]
        pub interrupt: bool,
    }

    pub struct Signature {
        pub result: Type,
        pub parameters: Vec<Type>,
        #[serde(default)]
        pub variadic: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub byval: Vec<ByValue>,
    }

    pub struct ByValue {
        pub position: usize,
        pub size: u32,
        pub align: u32,
    }

    pub struct Variable {
        pub size: u32,
        pub align: u32,
        #[serde(default)]
        pub constant: bool,
        #[serde(default)]
        pub confined: bool,
        pub contents: Option<Vec<Piece>>,
    }

    #[serde(tag = "kind")]
    pub enum Piece {
        Bytes { offset: u32, bytes: Vec<u8> },
        Address { offset: u32, symbol: String, addend: i32 },
    }

    pub struct Function {
        pub name: String,
        pub parameters: Vec<Parameter>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub location: Location,
        #[serde(default)]
        pub slots: Vec<Slot>,
        pub blocks: Vec<Block>,
    }

    pub struct Parameter {
        pub r#type: Type,
        pub name: String,
    }

    pub struct Slot {
        /// What the debugging information calls it.
        pub id: Option<usize>,
        pub name: String,
        pub size: u32,
        pub align: u32,
    }

    pub struct Block {
        pub label: String,
        pub instructions: Vec<Instruction>,
    }

    /// Every operand is in `args` and every block in `labels`, so a pass can handle instructions
    /// that it does not know.
    pub struct Instruction {
        pub op: String,
        pub name: Option<String>,
        #[serde(default = "void")]
        pub r#type: Type,
        /// Each is the name of a value, or a [`Leaf`].
        #[serde(default)]
        pub args: Vec<Json>,
        #[serde(default)]
        pub labels: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub predicate: Option<cpu0_ir::Predicate>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub align: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub volatile: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub class: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cases: Option<Vec<Json>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub byval: Vec<ByValue>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub named_arguments: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub assembly: Option<Box<Assembly>>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub location: Location,
    }

    #[serde(tag = "kind")]
    pub enum Leaf {
        Const { r#type: Type, value: Json },
        Undef { r#type: Type },
        Global { name: String },
        Slot { name: String },
    }

    pub struct Assembly {
        pub template: String,
        pub operands: Vec<AssemblyOperand>,
        pub clobbers: Vec<String>,
    }

    /// Each takes what it needs from `args`, in order.
    #[serde(tag = "kind")]
    pub enum AssemblyOperand {
        Register { input: bool, output: bool, fixed: Option<String> },
        Immediate,
        Memory,
    }
}
