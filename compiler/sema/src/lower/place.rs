//! Objects in memory: where an lvalue is, and how it is read, written and initialised.

use cpu0_ir::{self as ir, Access, BinaryOp, Op, Value};
use cpu0_syntax::with_stack;

use super::function::Lowerer;
use crate::tree::{Expr, ExprId, ExprKind, InitializerId, Part};
use crate::types::{BitField, Type};

/// An address, and what is known about reaching it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    /// The true alignment, which in a packed structure is less than the type's.
    pub align: u32,
    pub is_volatile: bool,
    /// It is reached through a union or a `may_alias` type, so its bytes may be of any type.
    pub may_alias: bool,
    pub bits: Option<BitField>,
}

impl Place {
    pub fn new(address: Value, align: u32) -> Place {
        Place { address, align, is_volatile: false, may_alias: false, bits: None }
    }

    /// An access that may alias any other.
    pub fn untyped(self) -> Access {
        Access { volatile: self.is_volatile, ..Access::aligned(self.align) }
    }
}

impl Lowerer<'_, '_> {
    /// An object of this type at this address.
    pub(super) fn place_at(&self, address: Value, ty: Type) -> Place {
        self.typed(Place::new(address, self.types.align_of(ty)), ty)
    }

    /// Adds what the object's own type says.
    fn typed(&self, mut place: Place, ty: Type) -> Place {
        place.is_volatile |= ty.is_volatile();
        place.may_alias |= ty.may_alias
            || self.types.as_record(ty).is_some_and(|record| record.is_union || record.may_alias);
        place
    }

    pub(super) fn part(&mut self, place: Place, offset: u32, bits: Option<BitField>) -> Place {
        let align = 1 << (place.align | offset).trailing_zeros();
        Place { address: self.builder.offset(place.address, offset), align, bits, ..place }
    }

    /// Where an lvalue is. The value of a structure is also always somewhere in memory.
    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let Expr { kind, ty, .. } = self.program[expr];
        with_stack(|| match kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Global(global) => {
                let symbol = self.unit.symbol(global);
                let address = self.builder.function.global(symbol);
                let mut place = self.place_at(address, ty);
                if let Some(variable) = self.unit.module.symbols[symbol].as_variable() {
                    place.align = variable.align;
                }
                place
            }
            ExprKind::Dereference(pointer) => self.target(pointer, ty),
            ExprKind::Member { base, offset, bits } => {
                let base = self.place(base);
                let member = self.part(base, offset, bits);
                self.typed(member, ty)
            }
            ExprKind::CompoundLiteral(local, initializer) => {
                let place = self.local(local);
                self.initialize(place, ty, initializer);
                place
            }
            ExprKind::Load(object) if self.program[object].ty.is_atomic() => {
                let place = self.whole(object);
                self.atomically(self.program[object].ty, None, |this| this.snapshot(place, ty))
            }
            ExprKind::Load(object) => self.whole(object),
            ExprKind::Update { .. } | ExprKind::OldValue | ExprKind::Operand => {
                let address = self.value(expr);
                self.place_at(address, ty)
            }
            ExprKind::Comma(effect, value) => {
                self.discard(effect);
                self.place(value)
            }
            ExprKind::Assign { target, value } => {
                let own = self.program[target].ty;
                let (source, target) = (self.place(value), self.whole(target));
                self.atomically(own, None, |this| this.copy(target, source, this.types.bytes(ty)));
                self.spoil_padding(target, ty, None);
                Place { is_volatile: false, ..if target.is_volatile { source } else { target } }
            }
            ExprKind::VariadicNext(list) => self.next_argument(list, ty),
            _ => {
                let temporary = self.temporary(ty);
                self.evaluate_into(temporary, expr);
                self.typed(temporary, ty)
            }
        })
    }

    /// The place of a structure that is copied whole, with any volatile members that it has.
    fn whole(&mut self, object: ExprId) -> Place {
        let mut place = self.place(object);
        place.is_volatile |= self.types.has_volatile_part(self.program[object].ty);
        place
    }

    /// What a pointer points to. An element of an array inherits what is known of the array.
    fn target(&mut self, pointer: ExprId, ty: Type) -> Place {
        let (mut start, mut offsets) = (pointer, Vec::new());
        while let ExprKind::Offset(base, bytes) = self.program[start].kind {
            start = base;
            offsets.push(bytes);
        }
        let ExprKind::Address(object) = self.program[start].kind else {
            let address = self.value(pointer);
            return self.place_at(address, ty);
        };
        let mut place = self.place(object);
        for bytes in offsets.into_iter().rev() {
            if let Some(offset) = self.program.constant(bytes) {
                place = self.part(place, offset as u32, None);
            } else {
                let bytes = self.value(bytes);
                let stride =
                    self.types.size_of(ty).map_or(self.types.align_of(ty), |size| size as u32);
                place.address = self.builder.ptr_add(place.address, bytes);
                place.align = 1 << (place.align | stride).trailing_zeros();
            }
        }
        self.typed(place, ty)
    }

    /// Builds the value of a structure in a place that nothing else refers to yet.
    pub(super) fn evaluate_into(&mut self, place: Place, expr: ExprId) {
        let Expr { kind, ty, .. } = self.program[expr];
        with_stack(|| match kind {
            ExprKind::Call { .. } if place.align >= self.types.align_of(ty) => {
                _ = self.call(expr, Some(place))
            }
            ExprKind::Lanes(lanes) => self.initialize(place, ty, lanes),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choose(condition, [then, otherwise], |this, arm| {
                    this.evaluate_into(place, arm)
                });
            }
            _ => {
                let source = self.place(expr);
                self.copy(place, source, self.types.bytes(ty));
                self.spoil_padding(place, ty, None);
            }
        })
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, size: u32) {
        if size > 0 {
            let (align, volatile) = (to.align.min(from.align), to.is_volatile || from.is_volatile);
            let (access, size) =
                (Access { volatile, ..Access::aligned(align) }, self.builder.word(size));
            self.effect(Op::Copy { destination: to.address, source: from.address, size, access });
        }
    }

    /// Sets `size` bytes to an `i8`.
    pub(super) fn fill(&mut self, place: Place, byte: Value, size: u32) {
        let size = self.builder.word(size);
        self.effect(Op::Fill { destination: place.address, byte, size, access: place.untyped() });
    }

    fn access(&self, place: Place, ty: Type) -> Access {
        let is_untyped = place.may_alias || self.unit.options.no_strict_aliasing;
        let class = if is_untyped { 0 } else { self.types.alias_class(ty) };
        let align = place.align.min(self.types.bytes(ty));
        Access { class, ..Place { align, ..place }.untyped() }
    }

    pub(super) fn load(&mut self, place: Place, ty: Type) -> Value {
        if let Some(bits) = place.bits {
            return self.load_bit_field(place, bits, ty);
        }
        self.builder.load(self.types.machine(ty), place.address, self.access(place, ty))
    }

    /// Returns the value that the object has afterwards, which in a bit-field may be narrower.
    pub(super) fn store(&mut self, place: Place, ty: Type, value: Value) -> Value {
        let Some(bits) = place.bits else {
            self.builder.store(place.address, value, self.access(place, ty));
            return value;
        };
        self.store_bit_field(place, bits, value);
        self.extract(value, 0, bits.width.into(), self.types.is_signed(ty))
    }

    fn shift(&mut self, op: BinaryOp, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.builder.binary_constant(op, value, count.into()) }
    }

    /// The `width` bits of a value from bit `low` up, extended to the value's type.
    fn extract(&mut self, value: Value, low: u32, width: u32, signed: bool) -> Value {
        let size = self.builder.function.ty(value).bits();
        if signed {
            let at_top = self.shift(BinaryOp::Shl, value, size - low - width);
            return self.shift(BinaryOp::ArithmeticShr, at_top, size - width);
        }
        let at_bottom = self.shift(BinaryOp::LogicalShr, value, low);
        if low + width == size {
            at_bottom
        } else {
            self.builder.binary_constant(BinaryOp::And, at_bottom, (1 << width) - 1)
        }
    }

    /// The address, type and access of one piece of a bit-field.
    fn unit_of(&mut self, place: Place, offset: u32, size: u32) -> (Value, ir::Type, Access) {
        let unit = self.part(place, offset, None);
        let ty = ir::Type::integer(size * 8).expect("a piece takes 1, 2 or 4 bytes");
        (unit.address, ty, Place { align: unit.align.min(size), ..unit }.untyped())
    }

    fn load_bit_field(&mut self, place: Place, field: BitField, ty: Type) -> Value {
        let (width, signed) = (u32::from(field.width), self.types.is_signed(ty));
        let wide = if width > 32 { ir::Type::I64 } else { ir::Type::I32 };
        let mut sum = None;
        for piece in field.pieces(!self.unit.options.little_endian) {
            let (address, unit, access) = self.unit_of(place, piece.offset, piece.size);
            let loaded = self.builder.load(unit, address, access);
            let word = self.builder.resize(loaded, ir::Type::I32, false);
            let has_sign = signed && piece.position + piece.width == width;
            let bits = self.extract(word, piece.shift, piece.width, has_sign);
            let bits = self.builder.resize(bits, wide, has_sign);
            let bits = self.shift(BinaryOp::Shl, bits, piece.position);
            sum = Some(sum.map_or(bits, |sum| self.builder.binary(BinaryOp::Or, sum, bits)));
        }
        let sum = sum.expect("a named bit-field has a bit");
        self.builder.resize(sum, self.types.machine(ty), signed)
    }

    fn store_bit_field(&mut self, place: Place, field: BitField, value: Value) {
        for piece in field.pieces(!self.unit.options.little_endian) {
            let (address, unit, access) = self.unit_of(place, piece.offset, piece.size);
            let bits = self.shift(BinaryOp::LogicalShr, value, piece.position);
            let mut word = self.builder.resize(bits, ir::Type::I32, false);
            if piece.width < unit.bits() {
                let bits = self.extract(word, 0, piece.width, false);
                let bits = self.shift(BinaryOp::Shl, bits, piece.shift);
                let old = self.builder.load(unit, address, access);
                let old = self.builder.resize(old, ir::Type::I32, false);
                let mask = ((1 << piece.width) - 1) << piece.shift;
                let others = self.builder.binary_constant(BinaryOp::And, old, !mask);
                word = self.builder.binary(BinaryOp::Or, others, bits);
            }
            let stored = self.builder.resize(word, unit, false);
            self.builder.store(address, stored, access);
        }
    }

    /// Zeroes what the parts leave out (C11 6.7.9p19), then stores the parts.
    pub(super) fn initialize(&mut self, place: Place, ty: Type, initializer: InitializerId) {
        let initializer = &self.program.initializers[initializer];
        let size = self.types.bytes(ty);
        let parts = initializer.parts.iter().filter(|part| part.bits.is_none());
        if parts.map(|part| part.size).sum::<u32>() < size {
            let zero = self.builder.constant(ir::Type::I8, 0);
            self.fill(place, zero, size);
        }
        // A part does not know whether it lies in a union.
        let place =
            Place { may_alias: !self.types.is_scalar(self.types.innermost_element(ty)), ..place };
        let mut setups = initializer.setups.iter().peekable();
        for part in &initializer.parts {
            while let Some(setup) = setups.next_if(|setup| setup.offset <= part.offset) {
                self.discard(setup.effect);
            }
            self.store_part(place, part);
        }
        setups.for_each(|setup| self.discard(setup.effect));
        self.spoil_padding(place, ty, Some(&initializer.parts));
    }

    fn store_part(&mut self, object: Place, part: &Part) {
        let (target, ty) = (self.part(object, part.offset, part.bits), self.program[part.value].ty);
        if self.types.is_scalar(ty) {
            let value = self.value(part.value);
            self.store(target, ty, value);
        } else if self.types.is_array(ty) {
            let source = self.place(part.value);
            self.copy(target, source, part.size);
        } else {
            self.evaluate_into(target, part.value);
        }
    }
}
