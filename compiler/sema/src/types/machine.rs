//! How C's scalar types appear in the IR. Constant folding and lowering share these rules, so
//! that an expression has one value whether it is computed early or late.

use cpu0_ir::{self as ir, CastOp, Predicate, fold};

use super::{Kind, Type, Types};

impl Types {
    /// The IR type that holds a scalar; `void` for any other type.
    pub fn machine(&self, ty: Type) -> ir::Type {
        match self.kind(ty) {
            Kind::Pointer(_) | Kind::Null => ir::Type::Ptr,
            Kind::Floating(4) => ir::Type::F32,
            Kind::Floating(_) => ir::Type::F64,
            _ => match self.integer(ty).map(|integer| integer.bits()) {
                Some(8) => ir::Type::I8,
                Some(16) => ir::Type::I16,
                Some(32) => ir::Type::I32,
                Some(_) => ir::Type::I64,
                None => ir::Type::Void,
            },
        }
    }

    /// The casts that convert one scalar type to another (C11 6.3.1.3 to 6.3.1.5, 6.3.2.3), each
    /// with its result type. A conversion to `_Bool` is a comparison, and is not among them.
    pub fn casts(&self, from: Type, to: Type) -> impl Iterator<Item = (CastOp, ir::Type)> + use<> {
        let (source, target) = (self.machine(from), self.machine(to));
        // Like gcc, we extend a pointer's sign.
        let signed = self.is_signed(from) || source == ir::Type::Ptr;
        let resize = |from: ir::Type, to: ir::Type| match to.bits().cmp(&from.bits()) {
            std::cmp::Ordering::Less => Some((CastOp::Truncate, to)),
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Greater if signed => Some((CastOp::SignExtend, to)),
            std::cmp::Ordering::Greater => Some((CastOp::ZeroExtend, to)),
        };
        let word = ir::Type::I32;
        let steps = match (source.is_float(), target.is_float()) {
            _ if source == target => [None, None],
            (true, true) => [Some((CastOp::FloatResize, target)), None],
            (true, false) if target.bits() < 32 => {
                [Some((CastOp::FloatToSigned, word)), resize(word, target)]
            }
            (true, false) if self.is_signed(to) => [Some((CastOp::FloatToSigned, target)), None],
            (true, false) => [Some((CastOp::FloatToUnsigned, target)), None],
            (false, true) if source.bits() < 32 => {
                [resize(source, word), Some((CastOp::SignedToFloat, target))]
            }
            (false, true) if signed => [Some((CastOp::SignedToFloat, target)), None],
            (false, true) => [Some((CastOp::UnsignedToFloat, target)), None],
            _ if source == ir::Type::Ptr => [Some((CastOp::Bitcast, word)), resize(word, target)],
            _ if target == ir::Type::Ptr => [resize(source, word), Some((CastOp::Bitcast, target))],
            _ => [resize(source, target), None],
        };
        steps.into_iter().flatten()
    }

    /// Whether a constant counts as true. A negative zero has a bit set, and yet does not.
    pub fn is_true(&self, bits: u64, ty: Type) -> bool {
        let ty = self.machine(ty);
        if ty.is_float() { fold::compare(Predicate::FloatNotEqual, ty, bits, 0) } else { bits != 0 }
    }

    /// What those casts make of a constant.
    pub fn convert_bits(&self, bits: u64, from: Type, to: Type) -> u64 {
        let step = |(bits, from), (op, to)| (fold::cast(op, from, to, bits), to);
        self.casts(from, to).fold((bits, self.machine(from)), step).0
    }

    /// The alias class of an access (6.5p7). It is coarser than C allows: all pointers share a
    /// class, and so do all integers of one size, since real programs mix them.
    pub fn alias_class(&self, ty: Type) -> u8 {
        match self.machine(ty) {
            _ if ty.may_alias => 0,
            _ if matches!(self.kind(ty), Kind::Enum(id) if self.enums[id].may_alias) => 0,
            ir::Type::Void | ir::Type::I1 | ir::Type::I8 => 0,
            ir::Type::I16 => 1,
            ir::Type::I32 => 2,
            ir::Type::I64 => 3,
            ir::Type::F32 => 4,
            ir::Type::F64 => 5,
            ir::Type::Ptr => 6,
        }
    }
}
