//! The intermediate representation of `cpu0cc`: typed SSA in the manner of LLVM's.
//!
//! A [`Module`] holds symbols and [`Function`]s. A function holds [`Block`]s of instructions, and
//! each instruction is the [`Value`] that it computes, defined by an [`Op`]. The [`analysis`]
//! module finds facts about functions. This crate knows neither C nor Cpu0.

mod alias;
pub mod analysis;
mod assumption;
mod builder;
pub mod debug;
mod edit;
mod effects;
pub mod fold;
mod function;
mod helper;
mod id;
pub mod inline_assembly;
pub mod interpret;
mod link;
mod module;
mod op;
mod operator;
mod repair;
pub mod text;
mod verify;

pub use assumption::Assumption;
pub use builder::Builder;
pub use cpu0_ids::{Id, Set, Table};
pub use edit::Replacements;
pub use effects::HANDLER_RETURN;
pub use function::{BlockData, Function, Location, SlotData, ValueData};
pub use helper::Helper;
pub use id::{Block, Loop, Slot, Symbol, Value};
pub use link::{LinkError, link};
pub use module::{
    Attributes, Effects, Inlining, Linkage, Module, Parameter, Piece, Signature, SymbolData,
    SymbolKind, Symbols, Variable, argument_offsets,
};
pub use op::{Access, Assembly, AssemblyOperand, Call, Op, Switch};
pub use operator::{BinaryOp, CastOp, FramePart, Predicate, Type, UnaryOp};
pub use repair::SsaRepair;
pub use verify::{VerifyError, verify, verify_function};
