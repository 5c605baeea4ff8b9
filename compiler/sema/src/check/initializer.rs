//! Initialisers (C11 6.7.9).
//!
//! Within each pair of braces a [cursor](super::cursor) names the current subobject.
//! Each value becomes a [`Part`] at a byte offset, so the cost follows the length of the
//! initialiser and not the size of the object.

use cpu0_syntax::ast::{self, Id, InitializerItem, InitializerList};
use cpu0_syntax::{Span, Standard, warnings, with_stack};

use super::Checker;
use super::assignment::Purpose;
use super::cursor::{Cursor, Level, Subobject};
use super::parts::{Parts, Step};
use crate::tree::{
    Contents, ExprId, ExprKind, Global, GlobalId, Image, Initializer, InitializerId, Local,
    LocalId, Origin, Part, Setup,
};
use crate::types::{Kind, Length, Type};

/// An automatic aggregate with more constant parts than this is copied from static data.
const MAX_STORED_PARTS: usize = 16;

impl Checker<'_> {
    pub(super) fn initialize_global(&mut self, global: GlobalId, initializer: ast::Initializer) {
        let was_static = std::mem::replace(&mut self.in_static_initializer, true);
        let Global { ty, is_constexpr, .. } = self.program.globals[global];
        let (ty, initializer) = self.initializer(ty, initializer, is_constexpr);
        let image = self.static_image(&initializer.parts).unwrap_or_default();
        if initializer.end() > self.types().bytes(ty) {
            let span = self.program.globals[global].span;
            self.extension(span, "initialising a flexible array member");
        }
        self.in_static_initializer = was_static;
        self.program.globals[global].ty = ty;
        self.program.globals[global].initialized_size = initializer.end();
        self.program.globals[global].contents = Contents::Data(image);
    }

    /// The data that the parts describe. Reports a value that is not a constant (6.7.9p4).
    fn static_image(&mut self, parts: &[Part]) -> Option<Image> {
        const HINT: &str = "no function is called before 'main', not even one of <math.h>; \
            write the value out, or assign it in a function";
        let image = self.image(parts);
        let report = |value| {
            let hint = self.depends_on_call(value).then_some(HINT);
            let message = "the initialiser of a static or global variable must be a constant";
            self.error(self.span_of(value), message).maybe_hint(hint);
        };
        image.map_err(report).ok()
    }

    /// Whether some arithmetic takes the result of a call.
    fn depends_on_call(&self, value: ExprId) -> bool {
        with_stack(|| match self.kind_of(value) {
            ExprKind::Call { .. } => true,
            ExprKind::Convert(operand) | ExprKind::Unary(_, operand) => {
                self.depends_on_call(operand)
            }
            ExprKind::Binary(_, left, right) => {
                self.depends_on_call(left) || self.depends_on_call(right)
            }
            _ => false,
        })
    }

    pub(super) fn initialize_local(
        &mut self,
        local: LocalId,
        initializer: ast::Initializer,
    ) -> InitializerId {
        let Local { ty, is_constexpr, .. } = self.program.locals[local];
        let (ty, mut initializer) = self.initializer(ty, initializer, is_constexpr);
        self.program.locals[local].ty = ty;
        let (size, span) = (self.types().bytes(ty), self.program.locals[local].span);
        let end = initializer.end();
        if end > size && !ty.is_error() {
            self.error(span, "only a static variable can initialise a flexible array member");
        }
        self.remember_constant(local, &initializer.parts);
        if is_constexpr && let Ok(image) = self.image(&initializer.parts) {
            self.constexpr_locals.insert(local, image);
        }
        let is_dense = end as usize <= 16 * initializer.parts.len();
        if initializer.parts.len() > MAX_STORED_PARTS
            && is_dense
            && let Ok(image) = self.image(&initializer.parts)
        {
            initializer.parts = vec![self.packed_part(image, 0..end, span)];
        }
        self.program.initializers.push(initializer)
    }

    /// Also returns the type, which is new if the initialiser gives an array its length.
    fn initializer(
        &mut self,
        ty: Type,
        initializer: ast::Initializer,
        is_constexpr: bool,
    ) -> (Type, Initializer) {
        let object = Subobject { ty, offset: 0, bits: None, depth: 0, lacks_room: false };
        let mut parts = Parts::default();
        let was_constexpr = std::mem::replace(&mut self.in_constexpr, is_constexpr);
        let (count, span) = match initializer {
            ast::Initializer::List(list) => {
                (self.braced(object, list, &mut parts), self.ast[list].span)
            }
            ast::Initializer::Expr(expr) => {
                let value = self.expression(expr);
                (self.initialize_whole(object, value, &mut parts), self.span_of(value))
            }
        };
        self.in_constexpr = was_constexpr;
        let completed = match self.types().kind(ty) {
            Kind::Array(element, _) if self.types().is_variable_array(element) => {
                self.refuse(span, "an array of variable-length arrays cannot be initialised")
            }
            Kind::Array(element, Length::Unknown) => {
                self.checked_array(element, Length::Fixed(count as u32), span)
            }
            _ => ty,
        };
        (completed, parts.finish())
    }

    /// Gives a value to a subobject that is no array. The value is computed even if it has no bytes.
    fn set(&mut self, object: Subobject, value: ExprId, parts: &mut Parts) {
        let Subobject { ty, offset, bits, depth, .. } = object;
        let part = Part { offset, size: self.types().bytes(ty), bits, value };
        if self.program.constant(value).is_none() {
            if self.in_static_initializer {
                if self.static_image(&[part]).is_none() {
                    return;
                }
                if self.types().is_record(ty) {
                    self.extension(self.span_of(value), "a constant of structure or union type");
                }
            } else if depth > 0 && self.is_pedantic && self.image(&[part]).is_err() {
                let what = "a value in braces that is not a constant";
                self.since(Standard::C99, self.span_of(value), what);
            }
        }
        if self.types().is_record(ty) {
            self.take_step(parts, Step::Clear(object));
        }
        let setup = Setup { offset, effect: value };
        self.take_step(parts, if part.size == 0 { Step::Run(setup) } else { Step::Set(part) });
    }

    /// Initialises a subobject from one value. Returns the length of an array.
    fn initialize_whole(&mut self, object: Subobject, value: ExprId, parts: &mut Parts) -> u64 {
        let Subobject { ty, offset, .. } = object;
        if object.lacks_room {
            let message = "a flexible array member cannot be initialised in a structure that is part of another object";
            self.error(self.span_of(value), message);
            return 0;
        }
        let Kind::Array(element, length) = self.types().kind(ty) else {
            let mut value = self.rvalue(value);
            if self.in_constexpr && !self.check_exact(value, object) {
                value = self.poison(self.span_of(value));
            }
            let value = self.coerce(value, ty, Purpose::Initialization);
            self.set(object, value, parts);
            return 0;
        };
        let (source, span) = (self.type_of(value), self.span_of(value));
        if !self.initializes_array(ty, value) {
            if self.is_string(value) {
                let (ty, source) = (self.spell(ty), self.spell(source));
                self.error(span, format!("cannot initialise {ty} from a string of type {source}"));
            } else if !source.is_error() {
                let message =
                    "an array must be initialised by a list in braces or by a string literal";
                self.error(span, message);
            }
            return 1;
        }
        let (unit, available) = (self.types().bytes(element), self.types().bytes(source));
        let room = if length == Length::Unknown { available } else { self.types().bytes(ty) };
        // The terminating zero need not fit (6.7.9p14).
        if available > room + unit {
            let message = format!("this string is too long for {}", self.spell(ty));
            self.warn(warnings::EXCESS_INITIALIZERS, span, message);
        }
        let part = Part { offset, size: available.min(room), bits: None, value };
        let cleared = if length == Length::Unknown { source } else { ty };
        self.take_step(parts, Step::Clear(Subobject { ty: cleared, ..object }));
        self.take_step(parts, Step::Set(part));
        (available / unit.max(1)).into()
    }

    /// Whether a value is a string literal. `__func__` is a variable, and unlike them is `const`.
    fn is_string(&self, value: ExprId) -> bool {
        let ExprKind::Global(global) = self.kind_of(value) else { return false };
        self.program.globals[global].origin == Origin::Text
            && !self.types().has_const_part(self.type_of(value))
    }

    /// A string is meant for the whole of an array of integers, even if their types then differ.
    fn is_meant_for(&self, array: Type, value: ExprId) -> bool {
        let Kind::Array(element, _) = self.types().kind(array) else { return false };
        self.types().is_integer(element) && self.is_string(value)
    }

    /// Whether a value is a string literal for this type of array (6.7.9p14-15).
    fn initializes_array(&self, array: Type, value: ExprId) -> bool {
        let types = self.types();
        let Kind::Array(element, _) = types.kind(array) else { return false };
        let Kind::Array(unit, _) = types.kind(self.type_of(value)) else { return false };
        self.is_string(value)
            && (types.is_character(element) && types.is_character(unit)
                || types.compatible_unqualified(element, unit))
    }

    /// Initialises a subobject from a list in braces. Returns the length of an array.
    fn braced(&mut self, object: Subobject, list: Id<InitializerList>, parts: &mut Parts) -> u64 {
        let InitializerList { items, span } = self.ast[list];
        if items.is_empty() {
            self.since(Standard::C23, span, "an empty initialiser");
            if self.types().is_scalar(object.ty) {
                let zero = self.constant(0, object.ty.unqualified(), span);
                self.set(object, zero, parts);
                return 0;
            }
        }
        if object.bits.is_none() {
            self.take_step(parts, Step::Clear(object));
        }
        self.nested(span, |this| this.items(object, &this.ast[items], parts)).unwrap_or(0)
    }

    fn items(&mut self, object: Subobject, items: &[InitializerItem], parts: &mut Parts) -> u64 {
        let mut cursor = vec![Level { aggregate: object, position: 0 }];
        let (mut length, mut has_warned) = (0, false);
        let outer_ranges = parts.ranges.len();
        for (index, item) in items.iter().enumerate() {
            if self.types().is_array(cursor[0].aggregate.ty) || cursor.len() > 1 {
                self.pack_batch(parts, Span::default());
            }
            if self.designate(&mut cursor, item.designators, parts).is_none() {
                parts.ranges.truncate(outer_ranges);
                return length;
            }
            let (fits, span) = match item.value {
                ast::Initializer::List(list) => {
                    let target = self.advance(&mut cursor, parts);
                    let excess = Subobject { ty: Type::ERROR, ..object };
                    match target {
                        Some(target) => self.braced(target, list, parts),
                        // What is in excess is checked all the same.
                        None => self.braced(excess, list, &mut Parts::default()),
                    };
                    (target.is_some(), self.ast[list].span)
                }
                ast::Initializer::Expr(expr)
                    if let ast::Expr { kind: ast::ExprKind::Embedded(bytes), span } =
                        self.ast[expr] =>
                {
                    (self.place_bytes(&mut cursor, self.ast.names.bytes(bytes), span, parts), span)
                }
                ast::Initializer::Expr(expr) => {
                    let value = self.expression(expr);
                    let is_first = index == 0 && item.designators.is_empty();
                    if is_first && self.is_meant_for(object.ty, value) {
                        if items.len() > 1 {
                            let message = "nothing can follow the string that initialises an array of characters";
                            self.error(self.span_of(value), message);
                        }
                        return self.initialize_whole(object, value, parts);
                    }
                    (self.place_value(&mut cursor, value, parts), self.span_of(value))
                }
            };
            while parts.ranges.len() > outer_ranges {
                self.close_range(parts, span);
            }
            if fits {
                length = length.max(cursor[0].position + 1);
                self.step(&mut cursor);
            } else if !object.ty.is_error() && !std::mem::replace(&mut has_warned, true) {
                let message = format!("too many initialisers for {}", self.spell(object.ty));
                self.warn(warnings::EXCESS_INITIALIZERS, span, message);
            }
        }
        length
    }

    /// Enters aggregates until a subobject can take the value (6.7.9p20). Returns whether one did.
    pub(super) fn place_value(
        &mut self,
        cursor: &mut Cursor,
        value: ExprId,
        parts: &mut Parts,
    ) -> bool {
        while let Some(target) = self.advance(cursor, parts) {
            let takes_it = match self.types().kind(target.ty) {
                Kind::Array(..) => self.is_meant_for(target.ty, value),
                Kind::Vector(_) => self.types().is_vector(self.type_of(value)),
                Kind::Record(_) => {
                    self.types().compatible_unqualified(target.ty, self.type_of(value))
                }
                _ => true,
            };
            if takes_it {
                self.initialize_whole(target, value, parts);
                return true;
            }
            if self.types().bytes(target.ty) == 0 && !self.types().is_open_array(target.ty) {
                // As in gcc, an empty aggregate uses the value up.
                let message = format!("too many initialisers for {}", self.spell(target.ty));
                self.warn(warnings::EXCESS_INITIALIZERS, self.span_of(value), message);
                return true;
            }
            cursor.push(Level { aggregate: target, position: 0 });
        }
        false
    }
}
