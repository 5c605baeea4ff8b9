//! The current subobject of an initialiser, and the designators that move it (C11 6.7.9p17-18).
//!
//! A cursor is a stack of [`Level`]s: the object that the braces belong to, then each aggregate
//! that has been entered, by a designator or because its own braces were left out.

use cpu0_syntax::ast::{self, Designator, Id, List};

use super::Checker;
use super::parts::{Mark, Parts};
use crate::types::{BitField, Kind, Length, MAX_OBJECT_SIZE, Type};

#[derive(Clone, Copy)]
pub(super) struct Subobject {
    pub ty: Type,
    pub offset: u32,
    pub bits: Option<BitField>,
    pub nesting: Nesting,
}

/// Only the outermost object can grow to hold the elements of its flexible array member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    Outermost,
    Inner,
    /// In the flexible array member of an inner structure.
    WithoutRoom,
}

/// An aggregate, and the position of its current element or member.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub aggregate: Subobject,
    pub position: u64,
}

/// GNU's `[first ... last]`: the cursor is on the last element, which is copied to the others.
pub(super) struct Repeat {
    pub others: u64,
    pub stride: u32,
    /// Where the steps that initialise the last element start among the [`Parts`].
    pub start: Mark,
}

impl Checker<'_> {
    /// The subobject at a level's position. A scalar in braces counts as its own only element.
    fn current(&self, level: Level) -> Option<Subobject> {
        let Level { aggregate, position } = level;
        match self.types().kind(aggregate.ty) {
            Kind::Array(_, Length::Fixed(count)) if position >= count.into() => None,
            Kind::Array(ty, _) => {
                let size = u64::from(self.types().bytes(ty));
                let offset = u64::from(aggregate.offset) + position * size;
                (offset + size <= MAX_OBJECT_SIZE).then_some(Subobject {
                    ty,
                    offset: offset as u32,
                    bits: None,
                    nesting: self.nesting_in(aggregate, ty),
                })
            }
            Kind::Record(id) => {
                let member = self.types().record(id).members.get(position as usize)?;
                Some(Subobject {
                    ty: member.ty,
                    offset: aggregate.offset.wrapping_add(member.offset),
                    bits: member.bits,
                    nesting: self.nesting_in(aggregate, member.ty),
                })
            }
            _ => (position == 0).then_some(aggregate),
        }
    }

    /// The nesting of an element or member of this type.
    fn nesting_in(&self, aggregate: Subobject, ty: Type) -> Nesting {
        match (aggregate.nesting, self.types().kind(ty)) {
            (Nesting::WithoutRoom, _) | (Nesting::Inner, Kind::Array(_, Length::Unknown)) => {
                Nesting::WithoutRoom
            }
            _ => Nesting::Inner,
        }
    }

    /// Moves past the current subobject. A union takes one initialiser only.
    pub(super) fn step(&self, cursor: &mut [Level]) {
        let Some(level) = cursor.last_mut() else { return };
        level.position = match self.types().as_record(level.aggregate.ty) {
            Some(record) if record.is_union => record.members.len() as u64,
            _ => level.position + 1,
        };
    }

    /// Leaves the aggregates that are full, and returns the subobject that is next, if any is.
    pub(super) fn advance(
        &mut self,
        cursor: &mut Vec<Level>,
        parts: &mut Parts,
    ) -> Option<Subobject> {
        loop {
            let level = *cursor.last()?;
            if let Some(next) = self.current(level) {
                if self.types().as_record(level.aggregate.ty).is_some_and(|record| record.is_union)
                {
                    let Subobject { ty, offset, .. } = level.aggregate;
                    parts.choose_member(ty, offset, level.position);
                }
                return Some(next);
            }
            if cursor.len() == 1 {
                return None;
            }
            cursor.pop();
            self.step(cursor);
        }
    }

    /// Moves the cursor to where the designators say (6.7.9p17-18). `None` after an error.
    pub(super) fn designate(
        &mut self,
        cursor: &mut Vec<Level>,
        designators: List<Designator>,
        parts: &mut Parts,
    ) -> Option<Vec<Repeat>> {
        let mut repeats = Vec::new();
        for (index, &designator) in self.ast[designators].iter().enumerate() {
            if index == 0 {
                cursor.truncate(1);
            } else {
                let aggregate = self.advance(cursor, parts)?;
                cursor.push(Level { aggregate, position: 0 });
            }
            match designator {
                Designator::Member(member) => self.designate_member(cursor, member, parts)?,
                Designator::Index(index) => {
                    cursor.last_mut()?.position = self.designated_index(*cursor.last()?, index)?
                }
                Designator::Range { first, last: written } => {
                    let level = cursor.last_mut()?;
                    let (first, last) = (
                        self.designated_index(*level, first)?,
                        self.designated_index(*level, written)?,
                    );
                    if last < first {
                        self.error(self.ast[written].span, "this range of elements is empty");
                        return None;
                    }
                    level.position = last;
                    repeats.push(Repeat {
                        others: last - first,
                        stride: self.types().bytes(self.current(*level)?.ty),
                        start: parts.mark(),
                    });
                }
            }
        }
        Some(repeats)
    }

    fn designate_member(
        &mut self,
        cursor: &mut Vec<Level>,
        member: ast::Identifier,
        parts: &mut Parts,
    ) -> Option<()> {
        loop {
            let level = cursor.last_mut()?;
            let position = self.find_member(level.aggregate.ty, member.name, member.span)?;
            level.position = position as u64;
            if self.types().as_record(level.aggregate.ty)?.members[position].name.is_some() {
                return Some(());
            }
            let aggregate = self.advance(cursor, parts)?;
            cursor.push(Level { aggregate, position: 0 });
        }
    }

    /// 6.7.9p6.
    fn designated_index(&mut self, level: Level, index: Id<ast::Expr>) -> Option<u64> {
        let (ty, span) = (level.aggregate.ty, self.ast[index].span);
        let index =
            self.integer_constant(index, "the index in a designator").filter(|_| !ty.is_error())?;
        if !self.types().is_array(ty) {
            self.error(
                span,
                format!(
                    "an index cannot designate a part of {}, which is not an array",
                    self.spell(ty)
                ),
            );
            return None;
        }
        let position = i32::try_from(index).ok().and_then(|index| u64::try_from(index).ok());
        let position =
            position.filter(|&position| self.current(Level { position, ..level }).is_some());
        if position.is_none() {
            self.error(span, format!("the index {index} is outside {}", self.spell(ty)));
        }
        position
    }
}
