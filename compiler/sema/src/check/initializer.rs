//! Initialisers (C11 6.7.9).
//!
//! Within each pair of braces a *cursor* names the current subobject: it is a stack of the
//! aggregates that have been entered, by a designator or because their braces were left out.
//! Each value becomes a [`Part`] at a byte offset, so the cost follows the length of the
//! initialiser and not the size of the object.

use cpu0_syntax::Span;
use cpu0_syntax::ast::{self, Designator, Id, List};

use super::Checker;
use super::assignment::Purpose;
use super::parts::{MAX_PARTS, Parts};
use crate::tree::{
    Contents, ExprId, ExprKind, GlobalId, Initializer, InitializerId, LocalId, Origin, Part,
};
use crate::types::{BitField, Kind, Length, MAX_OBJECT_SIZE, Type};
use crate::warnings;

/// An automatic aggregate with more constant parts than this is copied from static data.
const MAX_STORED_PARTS: usize = 16;

#[derive(Clone, Copy)]
struct Subobject {
    ty: Type,
    offset: u32,
    bits: Option<BitField>,
}

/// An aggregate, and the position of its current element or member.
#[derive(Clone, Copy)]
struct Level {
    aggregate: Subobject,
    position: u64,
}

/// GNU's `[first ... last]`: the cursor is on the last element, which is copied to the others.
struct Repeat {
    others: u64,
    stride: u32,
}

impl Checker<'_> {
    pub(super) fn initialize_global(&mut self, global: GlobalId, initializer: ast::Initializer) {
        let was_static = std::mem::replace(&mut self.in_static_initializer, true);
        let (ty, initializer) = self.initializer(self.program.globals[global].ty, initializer);
        self.in_static_initializer = was_static;
        let image = self.image(&initializer.parts).unwrap_or_else(|value| {
            self.error(
                self.span_of(value),
                "the initialiser of a static or global variable must be a constant",
            );
            Vec::new()
        });
        self.program.globals[global].ty = ty;
        self.program.globals[global].initialized_size = initializer.end();
        self.program.globals[global].contents = Contents::Data(image);
    }

    pub(super) fn initialize_local(
        &mut self,
        local: LocalId,
        initializer: ast::Initializer,
    ) -> InitializerId {
        let (ty, mut initializer) = self.initializer(self.program.locals[local].ty, initializer);
        self.program.locals[local].ty = ty;
        let (size, span) = (self.types().bytes(ty), self.program.locals[local].span);
        let end = initializer.end();
        if end > size && !ty.is_error() {
            self.error(span, "only a static variable can initialise a flexible array member");
        }
        let is_dense = end as usize <= 16 * initializer.parts.len();
        if initializer.parts.len() > MAX_STORED_PARTS
            && is_dense
            && let Ok(image) = self.image(&initializer.parts)
        {
            let ty = self.program.types.array_of(Type::UNSIGNED_CHAR, Length::Fixed(end));
            let template = self.new_global("initializer", Origin::Text, ty.aligned_to(4), span);
            self.program.globals[template].contents = Contents::Data(image);
            let value = self.node(ExprKind::Global(template), ty.aligned_to(4), span);
            initializer.parts = vec![Part { offset: 0, size: end, bits: None, value }];
        }
        self.program.initializers.push(initializer)
    }

    /// Also returns the type, which is new if the initialiser gives an array its length.
    fn initializer(&mut self, ty: Type, initializer: ast::Initializer) -> (Type, Initializer) {
        let object = Subobject { ty, offset: 0, bits: None };
        let mut parts = Parts::default();
        let (count, span) = match initializer {
            ast::Initializer::List(list) => {
                (self.braced(object, list, &mut parts), self.ast[list].span)
            }
            ast::Initializer::Expr(expr) => {
                let value = self.expression(expr);
                (self.initialize_whole(object, value, &mut parts), self.span_of(value))
            }
        };
        let completed = match self.types().kind(ty) {
            Kind::Array(element, Length::Unknown) => {
                self.checked_array(element, Length::Fixed(count as u32), span)
            }
            _ => ty,
        };
        (completed, self.finish_parts(parts))
    }

    /// Initialises a subobject from one value. Returns the length of an array.
    fn initialize_whole(&mut self, object: Subobject, value: ExprId, parts: &mut Parts) -> u64 {
        let Subobject { ty, offset, bits } = object;
        let Kind::Array(element, length) = self.types().kind(ty) else {
            let value = self.rvalue(value);
            let value = self.coerce(value, ty, Purpose::Initialization);
            parts.add(Part { offset, size: self.types().bytes(ty), bits, value });
            return 0;
        };
        let (source, span) = (self.type_of(value), self.span_of(value));
        if !self.initializes_array(ty, value) {
            if self.is_string(value) {
                self.error(
                    span,
                    format!(
                        "cannot initialise {} from a string of type {}",
                        self.spell(ty),
                        self.spell(source)
                    ),
                );
            } else if !source.is_error() {
                self.error(
                    span,
                    "an array must be initialised by a list in braces or by a string literal",
                );
            }
            return 1;
        }
        let (unit, available) = (self.types().bytes(element), self.types().bytes(source));
        let room = if length == Length::Unknown { available } else { self.types().bytes(ty) };
        // The terminating zero need not fit (6.7.9p14).
        if available > room + unit {
            self.warn(
                warnings::EXCESS_INITIALIZERS,
                span,
                format!("this string is too long for {}", self.spell(ty)),
            );
        }
        parts.clear(offset, room);
        parts.add(Part { offset, size: available.min(room), bits: None, value });
        (available / unit.max(1)).into()
    }

    fn is_string(&self, value: ExprId) -> bool {
        matches!(self.kind_of(value), ExprKind::Global(global) if self.program.globals[global].origin == Origin::Text)
    }

    /// Whether a value is a string literal for this type of array (6.7.9p14-15).
    fn initializes_array(&self, array: Type, value: ExprId) -> bool {
        let types = self.types();
        let (Kind::Array(element, _), Kind::Array(unit, _)) =
            (types.kind(array), types.kind(self.type_of(value)))
        else {
            return false;
        };
        self.is_string(value)
            && (types.is_character(element) && types.is_character(unit)
                || types.compatible_unqualified(element, unit))
    }

    /// Initialises a subobject from a list in braces. Returns the length of an array.
    fn braced(
        &mut self,
        object: Subobject,
        list: Id<ast::InitializerList>,
        parts: &mut Parts,
    ) -> u64 {
        let ast::InitializerList { items, span } = self.ast[list];
        if object.bits.is_none() {
            parts.clear(object.offset, self.types().bytes(object.ty));
        }
        self.nested(span, |this| this.items(object, &this.ast[items], parts)).unwrap_or(0)
    }

    fn items(
        &mut self,
        object: Subobject,
        items: &[ast::InitializerItem],
        parts: &mut Parts,
    ) -> u64 {
        let mut cursor = vec![Level { aggregate: object, position: 0 }];
        let (mut length, mut has_warned) = (0, false);
        for (index, item) in items.iter().enumerate() {
            let Some(repeats) = self.designate(&mut cursor, item.designators, parts) else {
                return length;
            };
            let first_part = parts.len();
            let (fits, span) = match item.value {
                ast::Initializer::List(list) => {
                    let target = self.advance(&mut cursor, parts);
                    if let Some(target) = target {
                        self.braced(target, list, parts);
                    }
                    (target.is_some(), self.ast[list].span)
                }
                ast::Initializer::Expr(expr) => {
                    let value = self.expression(expr);
                    if index == 0
                        && item.designators.is_empty()
                        && self.initializes_array(object.ty, value)
                    {
                        if items.len() > 1 {
                            self.error(self.span_of(value), "nothing can follow the string that initialises an array of characters");
                        }
                        return self.initialize_whole(object, value, parts);
                    }
                    (self.place_value(&mut cursor, value, parts), self.span_of(value))
                }
            };
            if fits {
                length = length.max(cursor[0].position + 1);
                self.step(&mut cursor);
                self.repeat(&repeats, first_part, parts, span);
            } else if !object.ty.is_error() && !std::mem::replace(&mut has_warned, true) {
                self.warn(
                    warnings::EXCESS_INITIALIZERS,
                    span,
                    format!("too many initialisers for {}", self.spell(object.ty)),
                );
            }
        }
        length
    }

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
                })
            }
            Kind::Record(id) => {
                let member = self.types().record(id).members.get(position as usize)?;
                Some(Subobject {
                    ty: member.ty,
                    offset: aggregate.offset.wrapping_add(member.offset),
                    bits: member.bits,
                })
            }
            _ => (position == 0).then_some(aggregate),
        }
    }

    /// Moves past the current subobject. A union takes one initialiser only.
    fn step(&self, cursor: &mut [Level]) {
        let Some(level) = cursor.last_mut() else { return };
        level.position = match self.types().as_record(level.aggregate.ty) {
            Some(record) if record.is_union => record.members.len() as u64,
            _ => level.position + 1,
        };
    }

    /// Leaves the aggregates that are full, and returns the subobject that is next, if any is.
    fn advance(&mut self, cursor: &mut Vec<Level>, parts: &mut Parts) -> Option<Subobject> {
        loop {
            let level = *cursor.last()?;
            if let Some(next) = self.current(level) {
                if self.types().as_record(level.aggregate.ty).is_some_and(|record| record.is_union)
                {
                    let Subobject { ty, offset, .. } = level.aggregate;
                    parts.choose_member(ty, offset, self.types().bytes(ty), level.position);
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

    /// Enters aggregates until a subobject can take the value (6.7.9p20). Returns whether one did.
    fn place_value(&mut self, cursor: &mut Vec<Level>, value: ExprId, parts: &mut Parts) -> bool {
        while let Some(target) = self.advance(cursor, parts) {
            let takes_it = match self.types().kind(target.ty) {
                Kind::Array(..) => self.initializes_array(target.ty, value),
                Kind::Record(_) => {
                    self.types().compatible_unqualified(target.ty, self.type_of(value))
                }
                _ => true,
            };
            if takes_it {
                self.initialize_whole(target, value, parts);
                return true;
            }
            let is_flexible =
                matches!(self.types().kind(target.ty), Kind::Array(_, Length::Unknown));
            if self.types().bytes(target.ty) == 0 && !is_flexible {
                // As in gcc, an empty aggregate uses the value up.
                self.warn(
                    warnings::EXCESS_INITIALIZERS,
                    self.span_of(value),
                    format!("too many initialisers for {}", self.spell(target.ty)),
                );
                return true;
            }
            cursor.push(Level { aggregate: target, position: 0 });
        }
        false
    }

    /// Moves the cursor to where the designators say (6.7.9p17-18). `None` after an error.
    fn designate(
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

    /// Copies the parts from `first` on to the other elements of each range. Their values are
    /// still computed once.
    fn repeat(&mut self, repeats: &[Repeat], first: usize, parts: &mut Parts, span: Span) {
        if !repeats.is_empty() && !self.in_static_initializer {
            parts.share_values(first, |value| {
                if self.is_string(value) { (None, value) } else { self.share(value) }
            });
        }
        for repeat in repeats.iter().rev() {
            if !parts.repeat(first, repeat.others, repeat.stride) {
                self.error(span, format!("this initialiser sets more than {MAX_PARTS} values"));
                return;
            }
        }
    }
}
