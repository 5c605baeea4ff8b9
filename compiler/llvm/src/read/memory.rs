//! `alloca`, `load`, `store`, `va_arg` and `getelementptr`.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Op, Type, Value};

use super::Reader;
use super::bits::{field, pack, unpack};
use super::body::Parts;
use super::integers::Integer;
use super::operands::Typed;
use super::tokens::Parsed;
use super::types::{Members, Ty};

/// Where a value lies in memory.
pub(super) struct Place {
    ty: Ty,
    address: Value,
    access: Access,
    little_endian: bool,
    is_atomic: bool,
}

/// Cuts the bytes of a packed type into the pieces that an instruction can move. Each has its
/// offset, the position of its lowest bit and its width, and the least significant comes first.
pub(super) fn pieces_of(ty: &Ty, little_endian: bool) -> Vec<(u32, i64, u32)> {
    let (size, mut offset, mut pieces) = (ty.bits().div_ceil(8), 0, Vec::new());
    while offset < size {
        let bytes = 1 << (size - offset).min(4).ilog2();
        let rank = if little_endian { offset } else { size - offset - bytes };
        pieces.push((offset, i64::from(8 * rank), 8 * bytes));
        offset += bytes;
    }
    pieces.sort_by_key(|piece| piece.1);
    pieces
}

impl Place {
    /// Alignment beyond a scalar's size tells us nothing, and clang may promise more than our stack
    /// gives.
    fn at(&self, builder: &mut Builder, offset: u32, ty: Type) -> (Value, Access) {
        (builder.offset(self.address, offset), self.access.at_offset(offset).at_offset(ty.bytes()))
    }

    pub fn load(&self, builder: &mut Builder) -> Parts {
        let mut parts = Vec::new();
        for (start, leaf) in self.ty.leaves() {
            let mut load = |offset, ty| {
                let (address, access) = self.at(builder, start + offset, ty);
                builder.load(ty, address, access)
            };
            if !leaf.is_packed() {
                parts.push(load(0, leaf.container()));
                continue;
            }
            let pieces = pieces_of(&leaf, self.little_endian).into_iter();
            let row = pieces
                .map(|(at, _, bits)| (load(at, Ty::Integer(bits).container()), bits))
                .collect();
            parts.extend(unpack(builder, &leaf, &row, self.little_endian));
        }
        parts
    }

    pub fn store(&self, builder: &mut Builder, mut parts: &[Value]) {
        for (start, leaf) in self.ty.leaves() {
            let own;
            (own, parts) = parts.split_at(leaf.part_count() as usize);
            let mut pieces = vec![(0, own[0])];
            if leaf.is_packed() {
                let row = pack(builder, &leaf, own, self.little_endian);
                let cut = |(offset, lowest, bits)| (offset, field(builder, &row, lowest, bits));
                pieces = pieces_of(&leaf, self.little_endian).into_iter().map(cut).collect();
            }
            for (offset, value) in pieces {
                let (address, access) =
                    self.at(builder, start + offset, builder.function.ty(value));
                builder.store(address, value, access);
            }
        }
    }
}

impl Reader<'_> {
    pub fn alloca(&mut self) -> Parsed<Value> {
        self.skip_flags();
        let (token, ty) = (self.tokens.peek(), self.ty()?);
        let mut count = self.body.builder().word(1);
        if self.tokens.another_operand() {
            let (token, operand) = (self.tokens.peek(), self.typed_operand()?);
            count = token.require(self.index(&operand, false), "expected an integer")?;
        }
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

    /// Reads the ordering and the alignment that end an access.
    pub fn place(&mut self, ty: Ty, address: Value, volatile: bool) -> Parsed<Place> {
        let is_atomic = self.skip_orderings();
        let align = self.tokens.trailer()?.align.unwrap_or(self.align_of(&ty));
        let access = Access { volatile, ..Access::aligned(align) };
        Ok(Place { ty, address, access, little_endian: self.module.little_endian, is_atomic })
    }

    /// Where a hidden argument points.
    pub fn place_of_result(&self, ty: &Ty, address: Value) -> Place {
        let (access, little_endian) =
            (Access::aligned(self.align_of(ty).min(4)), self.module.little_endian);
        Place { ty: ty.clone(), address, access, little_endian, is_atomic: false }
    }

    fn access<T>(&mut self, place: &Place, access: impl FnOnce(&mut Builder) -> T) -> T {
        let access = |reader: &mut Self| access(&mut reader.body.builder());
        let is_one_step =
            place.ty.part_count() == 1 && place.ty.size() <= place.access.align.min(4).into();
        if place.is_atomic { self.atomically(is_one_step, access) } else { access(self) }
    }

    fn is_volatile(&mut self) -> bool {
        self.tokens.eat("atomic") | self.tokens.eat("volatile")
    }

    fn address_and_place(&mut self, ty: Ty, volatile: bool) -> Parsed<Place> {
        self.tokens.expect(",")?;
        let (_, address) = self.typed_scalar()?;
        self.place(ty, address, volatile)
    }

    pub fn load(&mut self) -> Parsed<Parts> {
        let (volatile, ty) = (self.is_volatile(), self.value_type()?);
        let place = self.address_and_place(ty, volatile)?;
        Ok(self.access(&place, |builder| place.load(builder)))
    }

    pub fn store(&mut self) -> Parsed<()> {
        let (volatile, (ty, parts)) = (self.is_volatile(), self.typed_operand()?);
        let place = self.address_and_place(ty, volatile)?;
        self.access(&place, |builder| place.store(builder, &parts));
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

    /// An integer as a word, which is a constant if the integer is.
    pub fn index(&mut self, operand: &Typed, signed: bool) -> Option<Value> {
        let (index, builder) = (Integer::of(operand)?, &mut self.body.builder());
        let spare = if signed { 64 - index.bits.min(64) } else { 0 };
        Some(match builder.function.as_constant(index.parts[0]) {
            Some(known) => builder.word(((known << spare) as i64 >> spare) as u32),
            None => index.resize(builder, 32, signed).parts[0],
        })
    }

    /// `getelementptr`. With vectors among its operands it gives a vector of addresses.
    pub fn element_address(&mut self) -> Parsed<Parts> {
        let (start, ty) = (self.tokens.peek(), self.ty()?);
        self.tokens.expect(",")?;
        let mut operands = vec![self.typed_operand()?];
        while self.tokens.another_operand() {
            self.skip_flags();
            operands.push(self.typed_operand()?);
        }
        let longest = operands.iter().map(|it| &it.0).max_by_key(|ty| ty.lane_count());
        let result = longest.map_or(Ty::Pointer, |ty| ty.with_lanes(Ty::Pointer));
        let parts = self.lane_by_lane(&operands, &result, |reader, lanes, _| {
            let ((Ty::Pointer, base), indices) = lanes.split_first()? else { return None };
            Some(vec![reader.step_into(ty.clone(), base[0], indices)?])
        });
        start.require(parts, "these are not a pointer and the indices of a member of this type")
    }

    /// The first index steps over whole objects, and each later one into the object.
    fn step_into(&mut self, mut ty: Ty, mut address: Value, indices: &[Typed]) -> Option<Value> {
        let (mut constant, mut is_first) = (0u32, true);
        for index in indices {
            let index = self.index(index, true)?;
            let known = self.body.function.as_constant(index).map(|index| index as u32);
            let stride;
            (stride, ty) = match &ty {
                _ if std::mem::take(&mut is_first) => (ty.size(), ty.clone()),
                Ty::Aggregate(aggregate) if let Members::Array(_, element) = &aggregate.members => {
                    (element.size(), element.clone())
                }
                Ty::Vector(_, lane) => (lane.size(), Ty::clone(lane)),
                _ => {
                    let (offset, field) = ty.member(known?)?;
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
        Some(self.body.builder().offset(address, constant))
    }
}
