//! How a result travels, if it is held in memory. Each type goes the way that clang's IR for MIPS
//! and our reader of it send it, so that either front end can call the other's functions.

use cpu0_ir::{self as ir, CastOp, Op, Parameter, Value};

use super::Unit;
use super::function::Lowerer;
use super::place::Place;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returned {
    /// It is not held in memory.
    Scalar,
    /// As one or two pieces of this type, a register for each.
    Pieces(u32, ir::Type),
    /// Through a hidden first argument.
    Hidden,
    /// The same with a word of padding; see [`ir::Attributes::wide_result`].
    Wide,
}

impl Returned {
    /// What a function takes ahead of its own parameters.
    pub fn hidden_parameters(self) -> impl Iterator<Item = Parameter> {
        let types: &[_] = match self {
            Returned::Scalar | Returned::Pieces(..) => &[],
            Returned::Hidden => &[ir::Type::Ptr],
            Returned::Wide => &[ir::Type::Ptr, ir::Type::I32],
        };
        types.iter().copied().map(Parameter::Scalar)
    }
}

impl Unit<'_> {
    pub(super) fn returned(&self, ty: Type) -> Returned {
        let types = &self.program.types;
        if !types.is_in_memory(ty) {
            return Returned::Scalar;
        }
        let (size, lane) = (types.bytes(ty), types.lanes(ty).0);
        let is_like_struct = !types.is_complex(ty) && !types.is_integer(lane);
        let piece = if types.is_complex(ty) { size / 2 } else { size.min(4) };
        match (size, piece) {
            _ if is_like_struct || size > 16 => Returned::Hidden,
            (9.., _) => Returned::Wide,
            (_, 1) => Returned::Pieces(size, ir::Type::I8),
            (_, 2) => Returned::Pieces(size / 2, ir::Type::I16),
            _ => Returned::Pieces(size / 4, ir::Type::I32),
        }
    }

    /// What a function of this result type returns. A hidden argument is given back.
    pub(super) fn result(&self, ty: Type) -> ir::Type {
        match self.returned(ty) {
            _ if ty.is_void() => ir::Type::Void,
            Returned::Pieces(1, _) => ir::Type::I32,
            Returned::Pieces(..) => ir::Type::I64,
            _ => self.parameter(ty).ty(),
        }
    }
}

impl Lowerer<'_, '_> {
    /// What stands after `ret` for the result in this place.
    pub(super) fn send_result(&mut self, place: Place, ty: Type) -> Value {
        let Returned::Pieces(count, piece) = self.unit.returned(ty) else { return place.address };
        let mut words = Vec::from_iter((0..count).map(|position| {
            let part = self.part(place, position * piece.bytes(), None);
            let value = self.builder.load(piece, part.address, part.untyped());
            self.builder.resize(value, ir::Type::I32, false)
        }));
        if !self.unit.module.little_endian {
            words.reverse();
        }
        let [low, high] = words[..] else { return words[0] };
        self.builder.emit(Op::Join(low, high), ir::Type::I64)
    }

    /// Puts the result of a call in its place, unless the callee has done so.
    pub(super) fn receive_result(&mut self, place: Place, ty: Type, call: Value) {
        let Returned::Pieces(count, piece) = self.unit.returned(ty) else { return };
        for position in 0..count {
            let is_high = count == 2 && (position == 0) != self.unit.module.little_endian;
            let half = if is_high { CastOp::High } else { CastOp::Truncate };
            let word = self.builder.cast(half, call, ir::Type::I32);
            let value = self.builder.resize(word, piece, false);
            let part = self.part(place, position * piece.bytes(), None);
            self.builder.store(part.address, value, part.untyped());
        }
    }
}
