//! The current subobject of an initialiser, and the designators that move it (C11 6.7.9p17-18).
//!
//! A cursor is a stack of [`Level`]s: the object that the braces belong to, then each aggregate
//! that has been entered, by a designator or because its own braces were left out.

use cpu0_syntax::ast::{self, Designator, Id, Identifier, List};

use super::Checker;
use super::parts::{Parts, Range, Step};
use crate::types::{BitField, Kind, Length, MAX_OBJECT_SIZE, Type, Vector};

#[derive(Clone, Copy)]
pub(super) struct Subobject {
    pub ty: Type,
    pub offset: u32,
    pub bits: Option<BitField>,
    /// How many aggregates are around it.
    pub depth: u32,
    /// It lies in the flexible array member of an inner structure. Only the outermost object can grow.
    pub lacks_room: bool,
}

/// An aggregate, and the position of its current element or member.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub aggregate: Subobject,
    pub position: u64,
}

pub(super) type Cursor = Vec<Level>;

impl Checker<'_> {
    /// The subobject at a level's position. A scalar in braces counts as its own only element.
    fn current(&self, level: Level) -> Option<Subobject> {
        let Level { aggregate, position } = level;
        let (ty, offset, bits) = match self.types().kind(aggregate.ty) {
            Kind::Array(_, Length::Fixed(count)) if position >= count.into() => return None,
            Kind::Array(element, _) => {
                (element, position * u64::from(self.types().bytes(element)), None)
            }
            Kind::Vector(vector) if position >= vector.count.into() => return None,
            Kind::Vector(Vector { element, .. }) => {
                (element, position * u64::from(self.types().bytes(element)), None)
            }
            Kind::Record(id) => {
                let member = self.types().records[id].members.get(position as usize)?;
                (member.ty, member.offset.into(), member.bits)
            }
            _ => return (position == 0).then_some(aggregate),
        };
        let offset = u64::from(aggregate.offset) + offset;
        let is_flexible = self.types().is_open_array(ty);
        let (depth, lacks_room) =
            (aggregate.depth + 1, aggregate.lacks_room || is_flexible && aggregate.depth > 0);
        let fits = offset + u64::from(self.types().bytes(ty)) <= MAX_OBJECT_SIZE;
        fits.then_some(Subobject { ty, offset: offset as u32, bits, depth, lacks_room })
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
    pub(super) fn advance(&mut self, cursor: &mut Cursor, parts: &mut Parts) -> Option<Subobject> {
        loop {
            let level = *cursor.last()?;
            if let Some(next) = self.current(level) {
                if self.types().as_record(level.aggregate.ty).is_some_and(|record| record.is_union)
                {
                    self.take_step(parts, Step::Choose(level.aggregate, level.position));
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

    /// Moves the cursor to where the designators say (6.7.9p17-18). A range leaves it on its last
    /// element, and stays open. `None` after an error.
    pub(super) fn designate(
        &mut self,
        cursor: &mut Cursor,
        designators: List<Designator>,
        parts: &mut Parts,
    ) -> Option<()> {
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
                    let first = self.designated_index(*level, first)?;
                    let last = self.designated_index(*level, written)?;
                    if last < first {
                        let message = "this range of elements is empty";
                        return self.refuse(self.ast[written].span, message);
                    }
                    level.position = last;
                    self.extension(self.ast[written].span, "a range of elements");
                    let stride = self.types().bytes(self.current(*level)?.ty);
                    let others = (last - first) as u32;
                    parts.ranges.push(Range { others, stride, steps: Vec::new() });
                }
            }
        }
        Some(())
    }

    fn designate_member(
        &mut self,
        cursor: &mut Cursor,
        member: Identifier,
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
            let message = format!(
                "an index cannot designate a part of {}, which is not an array",
                self.spell(ty)
            );
            return self.refuse(span, message);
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
