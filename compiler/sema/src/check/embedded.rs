//! The bytes of a long `#embed`, which stand for a list of `int` constants (C23 6.10.4).

use cpu0_syntax::Span;
use cpu0_syntax::ast::{self, Id};

use super::Checker;
use super::cursor::Cursor;
use super::parts::{Parts, Step};
use crate::tree::{Datum, ExprId};
use crate::types::{Kind, Length, MAX_OBJECT_SIZE, Type};

impl Checker<'_> {
    /// The values of the arguments of a call.
    pub(super) fn argument_values(&mut self, arguments: &[Id<ast::Expr>]) -> Vec<ExprId> {
        let mut values = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            let ast::Expr { kind: ast::ExprKind::Embedded(bytes), span } = self.ast[argument]
            else {
                values.push(self.value(argument));
                continue;
            };
            for &byte in self.ast.names.bytes(bytes) {
                if self.has_room(span) {
                    values.push(self.constant(byte.into(), Type::INT, span));
                }
            }
        }
        values
    }

    /// Places each byte as an initialiser, and leaves the cursor at the last. Returns whether all fit.
    pub(super) fn place_bytes(
        &mut self,
        cursor: &mut Cursor,
        mut bytes: &[u8],
        span: Span,
        parts: &mut Parts,
    ) -> bool {
        loop {
            let mut count = self.copy_bytes(cursor, bytes, span, parts).unwrap_or(0);
            if count == 0 {
                self.pack_batch(parts, span);
                let value = self.constant(bytes[0].into(), Type::INT, span);
                if !self.has_room(span) || !self.place_value(cursor, value, parts) {
                    return false;
                }
                count = 1;
            }
            bytes = &bytes[count..];
            if bytes.is_empty() {
                return true;
            }
            self.step(cursor);
        }
    }

    /// If the cursor is in an array of characters, fills as much as it can at once, and says how much.
    fn copy_bytes(
        &mut self,
        cursor: &mut Cursor,
        bytes: &[u8],
        span: Span,
        parts: &mut Parts,
    ) -> Option<usize> {
        // A shorter run is cheaper as values than as an object of its own.
        const SHORTEST: usize = 64;
        let first = self.advance(cursor, parts)?;
        let level = cursor.last_mut()?;
        let room = match self.types().kind(level.aggregate.ty) {
            Kind::Array(_, Length::Fixed(count)) => u64::from(count) - level.position,
            Kind::Array(..) => MAX_OBJECT_SIZE - u64::from(first.offset),
            _ => return None,
        };
        let bytes = &bytes[..bytes.len().min(room as usize)];
        let needs_check = self.in_constexpr && self.types().is_signed(first.ty);
        if !self.types().is_character(first.ty)
            || bytes.len() < SHORTEST
            || first.lacks_room
            || needs_check
        {
            return None;
        }
        let image = vec![(first.offset, Datum::Bytes(bytes.to_vec()))];
        let part = self.packed_part(image, first.offset..first.offset + bytes.len() as u32, span);
        self.take_step(parts, Step::Set(part));
        level.position += bytes.len() as u64 - 1;
        Some(bytes.len())
    }
}
