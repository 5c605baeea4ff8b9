//! `alloca`, `load`, `store`, `va_arg` and `getelementptr`.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Op, Type, Value};

use super::Reader;
use super::arithmetic::{cut, resize};
use super::body::Parts;
use super::tokens::Parsed;
use super::types::{Members, Ty};

/// For an integer that fills no power of two of bytes, each byte's offset and its shift.
fn odd_bytes(ty: &Ty, little_endian: bool) -> Option<impl Iterator<Item = (u32, u64)> + use<>> {
    let size = ty.bits().div_ceil(8);
    (!size.is_power_of_two()).then(|| {
        (0..size).map(move |offset| {
            (offset, 8 * u64::from(if little_endian { offset } else { size - 1 - offset }))
        })
    })
}

fn load_scalar(
    builder: &mut Builder,
    ty: &Ty,
    address: Value,
    access: Access,
    little_endian: bool,
) -> Value {
    let container = ty.container();
    let value = match odd_bytes(ty, little_endian) {
        Some(bytes) => bytes.fold(builder.constant(container, 0), |whole, (offset, shift)| {
            let address = builder.offset(address, offset);
            let byte = builder.load(Type::I8, address, Access { align: 1, ..access });
            let wide = builder.resize(byte, container, false);
            let placed = builder.binary_constant(BinaryOp::Shl, wide, shift);
            builder.binary(BinaryOp::Or, whole, placed)
        }),
        None => builder.load(container.max(Type::I8), address, access),
    };
    let value = builder.cast(CastOp::Truncate, value, container);
    cut(builder, value, ty.bits())
}

fn store_scalar(
    builder: &mut Builder,
    ty: &Ty,
    address: Value,
    value: Value,
    access: Access,
    little_endian: bool,
) {
    let Some(bytes) = odd_bytes(ty, little_endian) else {
        let value = builder.cast(CastOp::ZeroExtend, value, ty.container().max(Type::I8));
        return builder.store(address, value, access);
    };
    for (offset, shift) in bytes {
        let (address, shifted) = (
            builder.offset(address, offset),
            builder.binary_constant(BinaryOp::LogicalShr, value, shift),
        );
        let byte = builder.resize(shifted, Type::I8, false);
        builder.store(address, byte, Access { align: 1, ..access });
    }
}

impl Reader<'_> {
    pub(super) fn alloca(&mut self) -> Parsed<Value> {
        self.skip_flags();
        let (token, ty) = (self.tokens.peek(), self.ty()?);
        let count =
            if self.tokens.another_operand() { self.index()? } else { self.body.builder().word(1) };
        let align = self.tokens.trailer()?.align.unwrap_or(self.align_of(&ty));
        let mut builder = self.body.builder();
        match builder.function.as_constant(count).map(|count| count * u64::from(ty.size())) {
            Some(0x8000_0000..) => token.error("this object takes 2 GiB or more"),
            Some(size) if builder.block == builder.function.entry() => {
                let slot = builder.function.add_slot(size as u32, align, "");
                Ok(builder.function.slot_address(slot))
            }
            _ => {
                let size = builder.binary_constant(BinaryOp::Mul, count, ty.size().into());
                Ok(builder.emit(Op::Allocate { size, align }, Type::Ptr))
            }
        }
    }

    /// The address that ends a load or a store, with its alignment.
    fn place(&mut self, ty: &Ty, volatile: bool) -> Parsed<(Value, Access)> {
        self.tokens.expect(",")?;
        let (_, address) = self.typed_scalar()?;
        let align = self.tokens.trailer()?.align.unwrap_or(self.align_of(ty));
        Ok((address, Access { volatile, ..Access::aligned(align) }))
    }

    pub(super) fn load(&mut self) -> Parsed<Parts> {
        let (volatile, ty) = (self.tokens.eat("volatile"), self.value_type()?);
        let (address, access) = self.place(&ty, volatile)?;
        let builder = &mut self.body.builder();
        let load = |(offset, part): (u32, Ty)| {
            let address = builder.offset(address, offset);
            load_scalar(
                builder,
                &part,
                address,
                limited(access, offset, &part),
                self.module.little_endian,
            )
        };
        Ok(ty.parts().into_iter().map(load).collect())
    }

    pub(super) fn store(&mut self) -> Parsed<()> {
        let (volatile, (ty, values)) = (self.tokens.eat("volatile"), self.typed_operand()?);
        let (address, access) = self.place(&ty, volatile)?;
        let builder = &mut self.body.builder();
        for ((offset, part), value) in ty.parts().into_iter().zip(values) {
            let address = builder.offset(address, offset);
            store_scalar(
                builder,
                &part,
                address,
                value,
                limited(access, offset, &part),
                self.module.little_endian,
            );
        }
        Ok(())
    }

    /// A `va_list` is a pointer into the block of arguments.
    pub(super) fn variadic_argument(&mut self) -> Parsed<Parts> {
        let (_, list) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        let (token, ty) = (self.tokens.peek(), self.value_type()?);
        if ty.container().bits() < 32 {
            return token.error("a variadic argument must be a scalar of 32 or 64 bits");
        }
        let (builder, size, pointer) =
            (&mut self.body.builder(), ty.size(), Access::natural(Type::Ptr));
        let next = builder.load(Type::Ptr, list, pointer);
        let word = builder.cast(CastOp::Bitcast, next, Type::I32);
        let padding = builder.binary_constant(BinaryOp::And, word, (size - 4).into());
        let address = builder.ptr_add(next, padding);
        let after = builder.offset(address, size);
        builder.store(list, after, pointer);
        Ok(vec![builder.load(ty.container(), address, Access::aligned(size))])
    }

    /// An integer operand, as a signed word.
    fn index(&mut self) -> Parsed<Value> {
        self.skip_flags();
        let (token, (ty, value)) = (self.tokens.peek(), self.typed_scalar()?);
        let (Ty::Integer(bits), builder) = (ty, &mut self.body.builder()) else {
            return token.error("expected an integer");
        };
        Ok(match builder.function.as_constant(value) {
            Some(constant) => {
                builder.word(((constant << (64 - bits)) as i64 >> (64 - bits)) as u32)
            }
            None => resize(builder, value, bits, Type::I32, true),
        })
    }

    /// The first index steps over whole objects, and each later one into the object.
    pub(super) fn element_address(&mut self) -> Parsed<Value> {
        let mut ty = self.ty()?;
        self.tokens.expect(",")?;
        let (_, mut address) = self.typed_scalar()?;
        let (mut constant, mut is_first) = (0u32, true);
        while self.tokens.another_operand() {
            let (token, index) = (self.tokens.peek(), self.index()?);
            let known = self.body.function.as_constant(index).map(|index| index as u32);
            let stride;
            (stride, ty) = match &ty {
                _ if std::mem::take(&mut is_first) => (ty.size(), ty.clone()),
                Ty::Aggregate(aggregate) if let Members::Array(_, element) = &aggregate.members => {
                    (element.size(), element.clone())
                }
                _ => {
                    let Some((offset, field)) = known.and_then(|index| ty.member(index)) else {
                        return token.error("the type has no such member");
                    };
                    constant = constant.wrapping_add(offset);
                    (0, field.clone())
                }
            };
            if let Some(index) = known {
                constant = constant.wrapping_add(index.wrapping_mul(stride));
            } else {
                let builder = &mut self.body.builder();
                let distance = if stride == 1 {
                    index
                } else {
                    builder.binary_constant(BinaryOp::Mul, index, stride.into())
                };
                address = builder.ptr_add(address, distance);
            }
        }
        Ok(self.body.builder().offset(address, constant))
    }
}

/// The access to a part. Alignment beyond its size tells us nothing, and clang may promise more
/// than our stack gives.
fn limited(access: Access, offset: u32, part: &Ty) -> Access {
    access.at_offset(offset).at_offset(part.size())
}
