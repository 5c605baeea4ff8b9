//! `alloca`, `load`, `store`, `va_arg` and `getelementptr`.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Op, Type, Value};

use super::Reader;
use super::arithmetic::{cut, resize};
use super::body::Parts;
use super::tokens::Parsed;
use super::types::{Members, Ty};

/// Where a value lies in memory.
struct Place {
    ty: Ty,
    address: Value,
    access: Access,
    little_endian: bool,
}

impl Place {
    /// The place of a part of what lies here. Alignment beyond its size tells us nothing, and clang
    /// may promise more than our stack gives.
    fn part(&self, builder: &mut Builder, (offset, ty): (u32, Ty)) -> Place {
        let access = self.access.at_offset(offset).at_offset(ty.size());
        Place { ty, address: builder.offset(self.address, offset), access, ..*self }
    }

    /// For an integer that fills no power of two of bytes, each byte's offset and its shift.
    fn odd_bytes(&self) -> Option<impl Iterator<Item = (u32, u64)>> {
        let size = self.ty.bits().div_ceil(8);
        let rank = move |offset| if self.little_endian { offset } else { size - 1 - offset };
        (!size.is_power_of_two()).then(|| (0..size).map(move |it| (it, 8 * u64::from(rank(it)))))
    }

    fn load(&self, builder: &mut Builder) -> Value {
        let (address, access, container) = (self.address, self.access, self.ty.container());
        let value = match self.odd_bytes() {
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
        cut(builder, value, self.ty.bits())
    }

    fn store(&self, builder: &mut Builder, value: Value) {
        let Some(bytes) = self.odd_bytes() else {
            let value = builder.cast(CastOp::ZeroExtend, value, self.ty.container().max(Type::I8));
            return builder.store(self.address, value, self.access);
        };
        for (offset, shift) in bytes {
            let address = builder.offset(self.address, offset);
            let shifted = builder.binary_constant(BinaryOp::LogicalShr, value, shift);
            let byte = builder.resize(shifted, Type::I8, false);
            builder.store(address, byte, Access { align: 1, ..self.access });
        }
    }
}

impl Reader<'_> {
    pub fn alloca(&mut self) -> Parsed<Value> {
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
    fn place(&mut self, ty: Ty, volatile: bool) -> Parsed<Place> {
        self.tokens.expect(",")?;
        let (_, address) = self.typed_scalar()?;
        let align = self.tokens.trailer()?.align.unwrap_or(self.align_of(&ty));
        let access = Access { volatile, ..Access::aligned(align) };
        Ok(Place { ty, address, access, little_endian: self.module.little_endian })
    }

    pub fn load(&mut self) -> Parsed<Parts> {
        let (volatile, ty) = (self.tokens.eat("volatile"), self.value_type()?);
        let (whole, builder) = (self.place(ty, volatile)?, &mut self.body.builder());
        Ok(whole.ty.parts().into_iter().map(|it| whole.part(builder, it).load(builder)).collect())
    }

    pub fn store(&mut self) -> Parsed<()> {
        let (volatile, (ty, values)) = (self.tokens.eat("volatile"), self.typed_operand()?);
        let (whole, builder) = (self.place(ty, volatile)?, &mut self.body.builder());
        for (part, value) in whole.ty.parts().into_iter().zip(values) {
            whole.part(builder, part).store(builder, value);
        }
        Ok(())
    }

    /// A `va_list` is a pointer into the block of arguments.
    pub fn variadic_argument(&mut self) -> Parsed<Parts> {
        let (_, list) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        let (token, ty) = (self.tokens.peek(), self.value_type()?);
        let is_whole = ty.container().bits() >= 32;
        token.ensure(is_whole, "a variadic argument must be a scalar of 32 or 64 bits")?;
        let (size, pointer) = (ty.size(), Access::natural(Type::Ptr));
        let builder = &mut self.body.builder();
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
            Some(known) => builder.word(((known << (64 - bits)) as i64 >> (64 - bits)) as u32),
            None => resize(builder, value, bits, Type::I32, true),
        })
    }

    /// The first index steps over whole objects, and each later one into the object.
    pub fn element_address(&mut self) -> Parsed<Value> {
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
                    let member = known.and_then(|index| ty.member(index));
                    let (offset, field) = token.require(member, "the type has no such member")?;
                    constant = constant.wrapping_add(offset);
                    (0, field.clone())
                }
            };
            let builder = &mut self.body.builder();
            match (known, stride) {
                (Some(index), _) => constant = constant.wrapping_add(index.wrapping_mul(stride)),
                (None, 1) => address = builder.ptr_add(address, index),
                (None, _) => {
                    let distance = builder.binary_constant(BinaryOp::Mul, index, stride.into());
                    address = builder.ptr_add(address, distance);
                }
            }
        }
        Ok(self.body.builder().offset(address, constant))
    }
}
