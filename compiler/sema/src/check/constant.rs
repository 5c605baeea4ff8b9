//! Static data: turns the parts of an initialiser into bytes and addresses (C11 6.6p7-9).
//!
//! Arithmetic on constants was folded as the tree was built. What is left to evaluate here is
//! arithmetic on addresses and, as gcc allows, the reading of objects that never change.

use cpu0_ir::{BinaryOp, Predicate, fold};
use cpu0_syntax::with_stack;

use super::Checker;
use crate::tree::{Contents, Datum, ExprId, ExprKind, GlobalId, Image, LocalId, Origin, Part};
use crate::types::{BitField, Type};

/// A gap of up to this many bytes is filled with zeros, and does not start a new piece.
const MAX_FILLED_GAP: u32 = 16;

/// A number, or an address that is known once the program is linked.
#[derive(Clone, Copy)]
pub(super) struct Constant {
    base: Option<GlobalId>,
    bits: u64,
}

impl Constant {
    fn number(bits: u64) -> Constant {
        Constant { base: None, bits }
    }

    pub fn as_number(self) -> Option<u64> {
        self.base.is_none().then_some(self.bits)
    }

    fn plus(self, bytes: u64) -> Constant {
        Constant { bits: self.bits.wrapping_add(bytes) & u64::from(u32::MAX), ..self }
    }
}

/// The last piece of an image, made to reach `offset` at least, and where it starts.
fn tail(image: &mut Image, offset: u32) -> (u32, &mut Vec<u8>) {
    let last = image.last().filter(|(_, datum)| matches!(datum, Datum::Bytes(_)));
    if last.is_none_or(|(start, datum)| offset > start + datum.size() + MAX_FILLED_GAP) {
        image.push((offset, Datum::Bytes(Vec::new())));
    }
    let Some((start, Datum::Bytes(bytes))) = image.last_mut() else {
        unreachable!("there is one now")
    };
    bytes.resize(bytes.len().max((offset - *start) as usize), 0);
    (*start, bytes)
}

impl Checker<'_> {
    /// The data that the parts describe, or the first value that is not a constant.
    pub(super) fn image(&self, parts: &[Part]) -> Result<Image, ExprId> {
        let mut image = Image::new();
        for part in parts.iter().filter(|part| !self.is_wrong(part.value)) {
            self.append_part(&mut image, part).ok_or(part.value)?;
        }
        image.retain(|(_, datum)| !matches!(datum, Datum::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0)));
        Ok(image)
    }

    fn append_part(&self, image: &mut Image, part: &Part) -> Option<()> {
        if !self.types().is_scalar(self.type_of(part.value)) {
            return self.append_aggregate(image, part);
        }
        match (self.evaluate(part.value)?, part.bits) {
            (Constant { base: Some(base), bits }, None) => {
                image.push((part.offset, Datum::Address(base, bits as i32)))
            }
            (value, None) => self.append_scalar(tail(image, part.offset).1, value.bits, part.size),
            (value, Some(field)) => {
                self.append_bit_field(image, part.offset, field, value.as_number()?)
            }
        }
        Some(())
    }

    fn append_scalar(&self, bytes: &mut Vec<u8>, bits: u64, size: u32) {
        if self.options.little_endian {
            bytes.extend_from_slice(&bits.to_le_bytes()[..size as usize]);
        } else {
            bytes.extend_from_slice(&bits.to_be_bytes()[8 - size as usize..]);
        }
    }

    /// Bits are allocated from the most significant on big-endian, else from the least.
    fn append_bit_field(&self, image: &mut Image, offset: u32, field: BitField, value: u64) {
        for index in 0..u32::from(field.width) {
            let bit = u32::from(field.first_bit) + index;
            let (from, to) = if self.options.little_endian {
                (index, bit % 8)
            } else {
                (u32::from(field.width) - 1 - index, 7 - bit % 8)
            };
            let (start, bytes) = tail(image, offset + bit / 8);
            let at = (offset + bit / 8 - start) as usize;
            bytes.resize(bytes.len().max(at + 1), 0);
            bytes[at] |= ((value >> from & 1) as u8) << to;
        }
    }

    /// Copies a string, a compound literal, a constant structure, or lanes.
    fn append_aggregate(&self, image: &mut Image, part: &Part) -> Option<()> {
        if let ExprKind::Lanes(lanes) = self.kind_of(part.value) {
            let lanes =
                Some(&self.program.initializers[lanes]).filter(|it| it.setups.is_empty())?;
            let moved = |lane: &Part| Part { offset: part.offset + lane.offset, ..*lane };
            return lanes.parts.iter().try_for_each(|lane| self.append_part(image, &moved(lane)));
        }
        let object =
            if let ExprKind::Load(object) = self.kind_of(part.value) { object } else { part.value };
        let (source, from) = self.unchanging(object)?;
        for (start, datum) in overlapping(source, from, part.size) {
            let skipped = from.saturating_sub(*start);
            let to = part.offset + (start + skipped - from);
            match datum {
                Datum::Bytes(bytes) => {
                    let end = bytes.len().min((from + part.size - start) as usize);
                    tail(image, to).1.extend_from_slice(&bytes[skipped as usize..end]);
                }
                Datum::Address(..) if skipped > 0 || start + datum.size() > from + part.size => {
                    return None;
                }
                Datum::Address(..) => image.push((to, datum.clone())),
            }
        }
        Some(())
    }

    /// The data of an object that is initialised and never written, and where in it the object starts.
    fn unchanging(&self, object: ExprId) -> Option<(&Image, u32)> {
        if let Some(found) =
            self.named_constant(object).filter(|_| self.bit_field_of(object).is_none())
        {
            return Some(found);
        }
        let Constant { base, bits: offset } = self.evaluate_address(object)?;
        let global = &self.program.globals[base?];
        let element = self.types().innermost_element(global.ty);
        // The program may write a compound literal, but not before it starts.
        let is_fixed = global.origin == Origin::Text
            || global.origin == Origin::CompoundLiteral && self.in_static_initializer
            || element.is_const() && !global.attributes.weak;
        let is_inside = offset + self.types().size_of(self.type_of(object))?
            <= self.types().size_of(global.ty)?;
        let Contents::Data(image) = &global.contents else { return None };
        let is_volatile = self.types().has_volatile_part(global.ty);
        (is_fixed && is_inside && !is_volatile).then_some((image, offset as u32))
    }

    pub(super) fn read(&self, image: &Image, offset: u32, size: u32) -> Option<Constant> {
        let mut bits = 0;
        for (start, datum) in overlapping(image, offset, size) {
            let bytes = match *datum {
                Datum::Bytes(ref bytes) => bytes,
                Datum::Address(base, addend) => {
                    let address = Constant { base: Some(base), bits: (addend as u32).into() };
                    return (*start == offset && size == 4).then_some(address);
                }
            };
            for index in 0..size {
                let byte =
                    (offset + index).checked_sub(*start).and_then(|at| bytes.get(at as usize));
                let place = if self.options.little_endian { index } else { size - 1 - index };
                bits |= byte.map_or(0, |&byte| u64::from(byte)) << (8 * place);
            }
        }
        Some(Constant::number(bits))
    }

    /// Notes the value of a `const` automatic scalar, so that a static initialiser can read it.
    pub(super) fn remember_constant(&mut self, local: LocalId, parts: &[Part]) {
        let ty = self.program.locals[local].ty;
        if let [part] = parts
            && self.types().is_scalar(ty)
            && ty.is_const()
            && !ty.is_volatile()
            && !self.is_wrong(part.value)
            && let Some(value) = self.evaluate(part.value)
        {
            self.constant_locals.insert(local, value);
        }
    }

    fn evaluate_address(&self, object: ExprId) -> Option<Constant> {
        match self.kind_of(object) {
            ExprKind::Global(global) => Some(Constant { base: Some(global), bits: 0 }),
            ExprKind::Dereference(pointer) => self.evaluate(pointer),
            ExprKind::Member { base, offset, bits: None } => {
                Some(with_stack(|| self.evaluate_address(base))?.plus(offset.into()))
            }
            _ => None,
        }
    }

    fn evaluate_truth(&self, value: ExprId) -> Option<bool> {
        let Constant { base, bits } = self.evaluate(value)?;
        match base {
            // A weak symbol may turn out to be null.
            Some(global) => (!self.program.globals[global].attributes.weak).then_some(true),
            None => Some(self.types().is_true(bits, self.type_of(value))),
        }
    }

    /// The value of a scalar expression, if it is known before the program runs.
    pub(super) fn evaluate(&self, value: ExprId) -> Option<Constant> {
        with_stack(|| self.evaluate_node(value))
    }

    fn evaluate_node(&self, value: ExprId) -> Option<Constant> {
        let ty = self.type_of(value);
        let machine = |expr| self.types().machine(self.type_of(expr));
        let truth = |truth: bool| Constant::number(truth.into());
        Some(match self.kind_of(value) {
            ExprKind::Constant(bits) => Constant::number(bits),
            ExprKind::Address(object) => {
                // Inside a function a compound literal is automatic: only its value is a constant.
                // Nor is the address of what each thread has for itself (6.6p9).
                let is_literal =
                    |global| self.program.globals[global].origin == Origin::CompoundLiteral;
                let address = self.evaluate_address(object)?;
                let is_own = |global| self.program.globals[global].is_thread_local;
                let varies =
                    |global| is_own(global) || self.function.is_some() && is_literal(global);
                (!address.base.is_some_and(varies)).then_some(address)?
            }
            ExprKind::Load(object) if let ExprKind::Local(local) = self.kind_of(object) => {
                *self.constant_locals.get(&local)?
            }
            ExprKind::Load(object) => {
                let (image, offset) = self.unchanging(object)?;
                self.read(image, offset, self.types().bytes(ty))?
            }
            ExprKind::Convert(operand) if ty.is(Type::BOOL) => truth(self.evaluate_truth(operand)?),
            ExprKind::Convert(operand) if !ty.is_void() => match self.evaluate(operand)? {
                Constant { base: None, bits } => {
                    Constant::number(self.types().convert_bits(bits, self.type_of(operand), ty))
                }
                address => (machine(value).bits() == 32 && !machine(value).is_float())
                    .then_some(address)?,
            },
            ExprKind::Offset(pointer, bytes) => {
                self.evaluate(pointer)?.plus(self.evaluate(bytes)?.as_number()?)
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.evaluate(operand)?.as_number()?;
                Constant::number(fold::unary(op, machine(value), operand))
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                let base = match (op, left.base, right.base) {
                    (_, None, None) => None,
                    (BinaryOp::Add | BinaryOp::Sub, base, None) | (BinaryOp::Add, None, base) => {
                        base
                    }
                    (BinaryOp::Sub, a, b) if a == b => None,
                    _ => return None,
                };
                Constant { base, bits: fold::binary(op, machine(value), left.bits, right.bits)? }
            }
            ExprKind::Compare(predicate, left, right) => {
                match (self.evaluate(left)?, self.evaluate(right)?) {
                    (a, b) if a.base == b.base => {
                        truth(fold::compare(predicate, machine(left), a.bits, b.bits))
                    }
                    (_, Constant { base: None, bits: 0 })
                        if matches!(predicate, Predicate::Equal | Predicate::NotEqual) =>
                    {
                        truth(self.evaluate_truth(left)? == (predicate == Predicate::NotEqual))
                    }
                    _ => return None,
                }
            }
            ExprKind::Not(operand) => truth(!self.evaluate_truth(operand)?),
            ExprKind::And(left, right) => {
                truth(self.evaluate_truth(left)? && self.evaluate_truth(right)?)
            }
            ExprKind::Or(left, right) => {
                truth(self.evaluate_truth(left)? || self.evaluate_truth(right)?)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.evaluate(if self.evaluate_truth(condition)? { then } else { otherwise })?
            }
            _ => return None,
        })
    }
}

/// The pieces that share a byte with a range.
fn overlapping(image: &Image, offset: u32, size: u32) -> impl Iterator<Item = &(u32, Datum)> {
    let first = image.partition_point(|(start, datum)| start + datum.size() <= offset);
    image[first..].iter().take_while(move |(start, _)| *start < offset + size)
}
