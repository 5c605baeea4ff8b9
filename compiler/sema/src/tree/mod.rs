//! The typed tree: what the checker makes of a program, and all that lowering sees of it.
//!
//! Nothing is left implicit. Names are resolved, conversions are nodes, pointer arithmetic counts
//! bytes, constants are folded, initialisers are flat, and `break`, `continue` and `case` are
//! ordinary labels and jumps. An expression may have several parents; it is evaluated for each.

mod attributes;
mod entity;
mod expression;
mod statement;

use std::ops::Index;

use cpu0_ids::{Table, ids};

pub(crate) use crate::types::LocalId;
use crate::types::Types;
pub(crate) use attributes::{Attributes, Family, Format};
pub(crate) use entity::*;
pub(crate) use expression::*;
pub(crate) use statement::*;

ids! {
    pub(crate) struct ExprId;
    pub(crate) struct StmtId;
    pub(crate) struct GlobalId;
    pub(crate) struct LabelId;
    pub(crate) struct GuardId;
    pub(crate) struct InitializerId;
}

/// A checked translation unit.
#[derive(Default)]
pub(crate) struct Program {
    pub types: Types,
    pub expressions: Table<ExprId, Expr>,
    /// The lists that [`Arguments`] refer to.
    pub arguments: Vec<ExprId>,
    pub statements: Table<StmtId, Stmt>,
    pub initializers: Table<InitializerId, Initializer>,
    pub locals: Table<LocalId, Local>,
    pub globals: Table<GlobalId, Global>,
    pub labels: Table<LabelId, Label>,
    pub guards: Table<GuardId, Guard>,
    pub assembly: Vec<String>,
    /// The library's function that turns interrupts off and on, once there is an atomic type.
    pub interrupt_switch: Option<GlobalId>,
}

impl Program {
    pub fn constant(&self, expr: ExprId) -> Option<u64> {
        let ExprKind::Constant(bits) = self[expr].kind else { return None };
        Some(bits)
    }

    /// A pointer as it was before any conversions from other pointer types.
    pub fn uncast(&self, mut pointer: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self[pointer].kind
            && self.types.is_pointer(self[inner].ty)
        {
            pointer = inner;
        }
        pointer
    }

    /// The function or object whose address an expression is, conversions apart.
    pub fn addressed_global(&self, pointer: ExprId) -> Option<GlobalId> {
        let ExprKind::Address(object) = self[self.uncast(pointer)].kind else { return None };
        let ExprKind::Global(global) = self[object].kind else { return None };
        Some(global)
    }

    /// Whether an expression points to a string literal, and so is not null.
    pub fn points_to_text(&self, expr: ExprId) -> bool {
        let is_text = |global| self.globals[global].origin == Origin::Text;
        self.types.is_pointer(self[expr].ty) && self.addressed_global(expr).is_some_and(is_text)
    }

    /// The bytes of the narrow string literal that a pointer points to, with the final zero.
    pub fn string_of(&self, pointer: ExprId) -> Option<&[u8]> {
        let global = &self.globals[self.addressed_global(pointer)?];
        let is_string = global.origin == Origin::Text
            && self.types.is_character(self.types.innermost_element(global.ty));
        let Contents::Data(image) = &global.contents else { return None };
        let [(0, Datum::Bytes(bytes))] = &image[..] else { return None };
        is_string.then_some(bytes)
    }

    /// The name of a function that may be the C library's: one that this file does not define.
    pub fn library_name(&self, function: GlobalId) -> Option<&str> {
        let global = &self.globals[function];
        let is_foreign = !global.is_internal && global.symbol.is_none() && !global.is_defined();
        is_foreign.then_some(&global.name)
    }

    /// The guards around a place, innermost first.
    pub fn guards_from(&self, innermost: Option<GuardId>) -> impl Iterator<Item = GuardId> {
        std::iter::successors(innermost, |&guard| self.guards[guard].parent)
    }
}

impl Index<ExprId> for Program {
    type Output = Expr;

    fn index(&self, expr: ExprId) -> &Expr {
        &self.expressions[expr]
    }
}

impl Index<Arguments> for Program {
    type Output = [ExprId];

    fn index(&self, list: Arguments) -> &[ExprId] {
        &self.arguments[list.start as usize..list.end as usize]
    }
}
