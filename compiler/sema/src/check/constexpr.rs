//! `constexpr` objects (C23 6.7.2). One is a `const` object like any other, except that its values
//! must be exact constants, and that reading it, or a member of it, gives a constant (6.6p6-7).

use cpu0_syntax::Span;

use super::Checker;
use super::cursor::Subobject;
use super::declarator::Declared;
use crate::tree::{Contents, ExprId, ExprKind, Image};
use crate::types::{BitField, Qualifiers, Type};

impl Checker<'_> {
    /// 6.7.2p5-6.
    pub(super) fn check_constexpr(&mut self, declared: &Declared) {
        let (types, span) = (self.types(), declared.span);
        if types.is_function(declared.ty) {
            self.error(span, "a function cannot be 'constexpr'");
        } else if declared.initializer.is_none() {
            self.error(span, "a 'constexpr' variable needs an initialiser");
        } else {
            self.check_constexpr_type(declared.ty, span);
        }
    }

    pub(super) fn check_constexpr_type(&mut self, ty: Type, span: Span) {
        let types = self.types();
        if types.is_variably_modified(ty)
            || types.has_volatile_part(ty)
            || types.innermost_element(ty).qualifiers.contains(Qualifiers::RESTRICT)
        {
            self.error(
                span,
                format!("a 'constexpr' object cannot have the type {}", self.spell(ty)),
            );
        }
    }

    /// Checks a value of the initialiser, before it is converted to the type of its subobject.
    pub(super) fn check_exact(&mut self, value: ExprId, target: Subobject) -> bool {
        let (types, from, to) = (self.types(), self.type_of(value), target.ty);
        let problem = match self.program.constant(value) {
            _ if from.is_error() || to.is_error() => return true,
            None if let ExprKind::Load(object) = self.kind_of(value)
                && self.named_constant(object).is_some() =>
            {
                return true;
            }
            None if types.is_pointer(to) => "must be a null pointer".to_owned(),
            None => "must be a constant".to_owned(),
            Some(1..) if types.is_pointer(to) => "must be a null pointer".to_owned(),
            Some(_) if types.is_integer(to) && !types.is_integer(from) => {
                "must be an integer".to_owned()
            }
            Some(_) if !types.is_arithmetic(to) || !types.is_arithmetic(from) => return true,
            Some(bits) if self.is_exact(bits, from, target) => return true,
            Some(_) => format!("does not fit {} exactly", self.spell(to.unqualified())),
        };
        self.error(self.span_of(value), format!("the value of a 'constexpr' object {problem}"));
        false
    }

    /// Whether an arithmetic constant is the same number in a subobject.
    fn is_exact(&self, bits: u64, from: Type, target: Subobject) -> bool {
        let types = self.types();
        let number = types.integer(from).map(|integer| integer.wrap(bits.into()));
        let converted = types.convert_bits(bits, from, target.ty);
        match (number, types.integer(target.ty)) {
            (Some(number), Some(integer)) => {
                let width = target.bits.map_or(integer.bits(), |field| field.width.into());
                let rest = number >> (width - u32::from(integer.signed));
                integer.holds(number) && (rest == 0 || rest == -1)
            }
            (Some(number), None) => {
                f64::from_bits(types.convert_bits(converted, target.ty, Type::DOUBLE)) as i128
                    == number
            }
            (None, _) => {
                let as_double =
                    |bits, ty| f64::from_bits(types.convert_bits(bits, ty, Type::DOUBLE));
                let before = as_double(bits, from);
                before.is_nan() || before == as_double(converted, target.ty)
            }
        }
    }

    /// The data of the `constexpr` object that an expression designates or is a member of, and where
    /// in it the expression's own starts.
    pub(super) fn named_constant(&self, mut object: ExprId) -> Option<(&Image, u32)> {
        let mut start = 0;
        while let ExprKind::Member { base, offset, .. } = self.kind_of(object) {
            (object, start) = (base, start + offset);
        }
        match self.kind_of(object) {
            ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) => {
                Some((self.constexpr_locals.get(&local)?, start))
            }
            ExprKind::Global(global) => {
                let global = &self.program.globals[global];
                let Contents::Data(image) = &global.contents else { return None };
                global.is_constexpr.then_some((image, start))
            }
            _ => None,
        }
    }

    /// The constant that reading a scalar object gives, if it is `constexpr`.
    pub(super) fn constant_value(&mut self, object: ExprId) -> Option<ExprId> {
        let ty =
            Some(self.type_of(object)).filter(|&ty| ty.is_const() && self.types().is_scalar(ty))?;
        let (image, offset) = self.named_constant(object)?;
        let (bits, ty) = match self.bit_field_of(object) {
            Some(field) => {
                (self.read_bit_field(image, offset, field, ty)?, self.promoted_type(object))
            }
            None => (self.read(image, offset, self.types().bytes(ty))?.as_number()?, ty),
        };
        Some(self.constant(bits, ty.unqualified(), self.span_of(object)))
    }

    fn read_bit_field(&self, image: &Image, offset: u32, field: BitField, ty: Type) -> Option<u64> {
        let mut bits = 0;
        for piece in field.pieces(!self.options.little_endian) {
            let unit = self.read(image, offset + piece.offset, piece.size)?.as_number()?;
            bits |= (unit >> piece.shift & ((1 << piece.width) - 1)) << piece.position;
        }
        let unused = 64 - field.width;
        Some(if self.types().is_signed(ty) {
            ((bits << unused) as i64 >> unused) as u64
        } else {
            bits
        })
    }
}
