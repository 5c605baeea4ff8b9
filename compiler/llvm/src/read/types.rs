//! LLVM's types, and their layout in memory.
//!
//! What a pointer points to does not matter here, so typed and opaque pointers come out the same.

use std::iter::repeat_n;
use std::rc::Rc;

use cpu0_ir::Type;

use super::Reader;
use super::tokens::{Kind, Parsed, Token};

const LARGEST_OBJECT: u64 = i32::MAX as u64;
/// The most scalars in a vector, or in an aggregate that is a value, not a place in memory.
const MOST_PARTS: u32 = 256;
const WIDEST_INTEGER: u32 = 1024;

#[derive(Clone, Debug, Default)]
pub(super) enum Ty {
    #[default]
    Void,
    Integer(u32),
    Float(Type),
    /// A 16-bit float, which is kept as its bits.
    Half,
    Pointer,
    /// The number of lanes, and the type of each.
    Vector(u32, Rc<Ty>),
    Aggregate(Rc<Aggregate>),
    /// A function: its result, and if it is variadic, the number of its named parameters, as
    /// LLVM counts them.
    Function(Rc<Ty>, Option<u32>),
}

#[derive(Debug)]
pub(super) struct Aggregate {
    pub members: Members,
    size: u32,
    align: u32,
    /// The number of scalars in it, saturated.
    parts: u32,
}

#[derive(Debug)]
pub(super) enum Members {
    Array(u32, Ty),
    /// The offset and type of each field.
    Struct(Vec<(u32, Ty)>),
}

impl Ty {
    /// The type of ours that holds a scalar. An integer of an odd width is zero-extended in it.
    pub fn container(&self) -> Type {
        match *self {
            Ty::Integer(1) => Type::I1,
            Ty::Integer(65..) => Type::Void,
            Ty::Integer(33..) => Type::I64,
            Ty::Half => Type::I16,
            Ty::Integer(bits) => Type::integer(bits.next_power_of_two().max(8)).expect("it fits"),
            Ty::Float(ty) => ty,
            Ty::Pointer => Type::Ptr,
            _ => Type::Void,
        }
    }

    /// The width of anything but an aggregate.
    pub fn bits(&self) -> u32 {
        match self {
            Ty::Integer(bits) => *bits,
            Ty::Vector(count, lane) => count * lane.bits(),
            _ => self.container().bits(),
        }
    }

    /// The distance between two of them in an array.
    pub fn size(&self) -> u32 {
        match self {
            Ty::Aggregate(aggregate) => aggregate.size,
            Ty::Integer(bits @ 65..) => 8 * bits.div_ceil(64),
            Ty::Vector(..) => self.bits().div_ceil(8).next_power_of_two(),
            _ => self.container().bytes(),
        }
    }

    /// How many values of ours stand for one of this type.
    pub fn part_count(&self) -> u32 {
        match self {
            Ty::Aggregate(aggregate) => aggregate.parts,
            Ty::Integer(bits @ 65..) => bits.div_ceil(32),
            Ty::Vector(count, lane) => count * lane.part_count(),
            _ => (self.container() != Type::Void).into(),
        }
    }

    /// The type of a vector's lanes. Anything else is its own only lane.
    pub fn lane(&self) -> &Ty {
        if let Ty::Vector(_, lane) = self { lane } else { self }
    }

    pub fn lane_count(&self) -> u32 {
        if let Ty::Vector(count, _) = self { *count } else { 1 }
    }

    /// The type with as many lanes, each of another type.
    pub fn with_lanes(&self, lane: Ty) -> Ty {
        if let Ty::Vector(count, _) = self { Ty::Vector(*count, lane.into()) } else { lane }
    }

    /// Whether memory holds it as a row of bits, which has to be cut up to give its parts.
    pub fn is_packed(&self) -> bool {
        let lane = self.lane();
        matches!(lane, Ty::Integer(bits) if !matches!(bits, 8 | 16 | 32 | 64))
    }

    /// The offset and type of a member of an aggregate, or of a lane that is not packed.
    pub fn member(&self, index: u32) -> Option<(u32, &Ty)> {
        let element = |count: &u32, ty| (index < *count).then(|| (index * Ty::size(ty), ty));
        let aggregate = match self {
            Ty::Aggregate(aggregate) => aggregate,
            Ty::Vector(count, lane) => return element(count, lane),
            _ => return None,
        };
        match &aggregate.members {
            Members::Array(count, ty) => element(count, ty),
            Members::Struct(fields) => fields.get(index as usize).map(|(offset, ty)| (*offset, ty)),
        }
    }

    /// The offset and type of all in it that has bytes of its own: a scalar, or something packed.
    pub fn leaves(&self) -> Vec<(u32, Ty)> {
        let shifted = |(start, member): (u32, &Ty)| {
            member.leaves().into_iter().map(move |(offset, leaf)| (start + offset, leaf))
        };
        match self {
            _ if self.part_count() == 0 => Vec::new(),
            Ty::Aggregate(_) | Ty::Vector(..) if !self.is_packed() => {
                (0..).map_while(|index| self.member(index)).flat_map(shifted).collect()
            }
            _ => vec![(0, self.clone())],
        }
    }

    /// The type of each number and each pointer in it.
    pub fn numbers(&self) -> impl Iterator<Item = Ty> + use<> {
        let lanes =
            |(_, leaf): (u32, Ty)| repeat_n(leaf.lane().clone(), leaf.lane_count() as usize);
        self.leaves().into_iter().flat_map(lanes)
    }

    /// The type of each of its parts: the same, but with wide integers cut into words.
    pub fn scalars(&self) -> Vec<Ty> {
        let words = |number: Ty| match number {
            Ty::Integer(bits @ 65..) => {
                (1..=bits).rev().step_by(32).map(|left| Ty::Integer(left.min(32))).collect()
            }
            _ => vec![number],
        };
        self.numbers().flat_map(words).collect()
    }

    pub fn containers(&self) -> Vec<Type> {
        self.scalars().iter().map(Ty::container).collect()
    }
}

impl Reader<'_> {
    pub fn align_of(&self, ty: &Ty) -> u32 {
        match ty {
            Ty::Aggregate(aggregate) => aggregate.align,
            Ty::Integer(33..) => self.wide_integer_align,
            _ => ty.size().max(1),
        }
    }

    pub fn ty(&mut self) -> Parsed<Ty> {
        self.nested(|reader| {
            let mut ty = reader.base_type()?;
            loop {
                if reader.tokens.eat("*") {
                    ty = Ty::Pointer;
                } else if reader.tokens.peek().word() == "(" && !matches!(ty, Ty::Function(..)) {
                    ty = Ty::Function(Rc::new(ty), reader.parameter_types()?);
                } else {
                    return Ok(ty);
                }
            }
        })
    }

    /// The type of something that can be a value.
    pub fn value_type(&mut self) -> Parsed<Ty> {
        let (token, ty) = (self.tokens.peek(), self.ty()?);
        check_value_type(token, &ty).map(|()| ty)
    }

    fn parameter_types(&mut self) -> Parsed<Option<u32>> {
        self.tokens.expect("(")?;
        let (mut count, mut is_variadic) = (0, false);
        while self.tokens.more(")", count == 0 && !is_variadic)? {
            if self.tokens.eat("...") {
                is_variadic = true;
            } else {
                self.value_type()?;
                count += 1;
            }
        }
        Ok(is_variadic.then_some(count))
    }

    fn base_type(&mut self) -> Parsed<Ty> {
        if !self.tokens.peek().starts_type() {
            return self.tokens.expected("a type");
        }
        let token = self.tokens.advance();
        match token.word() {
            _ if token.kind == Kind::Local => self.named_type(token),
            "void" => Ok(Ty::Void),
            "ptr" => Ok(Ty::Pointer),
            "half" => Ok(Ty::Half),
            "float" => Ok(Ty::Float(Type::F32)),
            "double" => Ok(Ty::Float(Type::F64)),
            "[" => self.array(token),
            "{" => self.structure(token, false),
            "<" if self.tokens.eat("{") => {
                self.structure(token, true).and_then(|ty| self.tokens.expect(">").map(|()| ty))
            }
            "<" => self.vector(token),
            word if let Ok(bits @ 1..) = word[1..].parse() => self.integer_type(token, bits),
            word => token.error(format!("the type '{word}' is not supported")),
        }
    }

    fn integer_type(&self, token: Token, bits: u32) -> Parsed<Ty> {
        let limit = format_args!("an integer may have at most {WIDEST_INTEGER} bits");
        token.ensure(bits <= WIDEST_INTEGER, limit)?;
        // Where an `i64` is aligned to 4, an `i96` takes 12 bytes, and not our 16.
        let is_ours =
            bits <= 64 || self.wide_integer_align == 8 || bits.div_ceil(32).is_multiple_of(2);
        token.ensure(is_ours, format_args!("'{token}' needs a data layout with 'i64:64'"))?;
        Ok(Ty::Integer(bits))
    }

    fn vector(&mut self, start: Token) -> Parsed<Ty> {
        start.ensure(!self.tokens.eat("vscale"), "scalable vectors are not supported")?;
        let count = self.tokens.number()?;
        self.tokens.expect("x")?;
        let lane = self.ty()?;
        self.tokens.expect(">")?;
        let is_number = matches!(lane, Ty::Integer(_) | Ty::Half | Ty::Float(_) | Ty::Pointer);
        start.ensure(is_number && count > 0, "a vector must hold some numbers or pointers")?;
        let fits = count.saturating_mul(lane.part_count()) <= MOST_PARTS;
        start.ensure(fits, format_args!("a vector may hold at most {MOST_PARTS} scalars"))?;
        Ok(Ty::Vector(count, Rc::new(lane)))
    }

    /// A definition is read when first needed. A struct may point to itself, so a pointer needs none.
    fn named_type(&mut self, token: Token) -> Parsed<Ty> {
        let position = self.type_definitions.get(token.text).copied();
        let position = token.require(position, format_args!("the type %{token} is not defined"))?;
        if self.tokens.peek().word() == "*" {
            return Ok(Ty::Void);
        }
        if let Some(known) = self.types.get(&position) {
            return Ok(known.clone());
        }
        let resume = std::mem::replace(&mut self.tokens.position, position);
        let opaque = || aggregate(token, Members::Struct(Vec::new()), 0, 1, 0);
        let ty = if self.tokens.eat("opaque") { opaque()? } else { self.ty()? };
        self.tokens.position = resume;
        self.types.insert(position, ty.clone());
        Ok(ty)
    }

    fn array(&mut self, start: Token) -> Parsed<Ty> {
        let count = self.tokens.number()?;
        self.tokens.expect("x")?;
        let element = self.ty()?;
        self.tokens.expect("]")?;
        let size = u64::from(count) * u64::from(element.size());
        let (align, parts) = (self.align_of(&element), count.saturating_mul(element.part_count()));
        aggregate(start, Members::Array(count, element), size, align, parts)
    }

    fn structure(&mut self, start: Token, is_packed: bool) -> Parsed<Ty> {
        let (mut fields, mut size, mut align, mut parts) = (Vec::new(), 0u64, 1, 0u32);
        while self.tokens.more("}", fields.is_empty())? {
            let ty = self.ty()?;
            let field_align = if is_packed { 1 } else { self.align_of(&ty) };
            let offset = size.next_multiple_of(field_align.into());
            (size, align) = (offset + u64::from(ty.size()), align.max(field_align));
            parts = parts.saturating_add(ty.part_count());
            fields.push((offset as u32, ty));
        }
        aggregate(start, Members::Struct(fields), size.next_multiple_of(align.into()), align, parts)
    }
}

pub(super) fn check_value_type(token: Token, ty: &Ty) -> Parsed<()> {
    token.ensure(!matches!(ty, Ty::Void | Ty::Function(..)), "no value has this type")?;
    let fits = ty.part_count() <= MOST_PARTS;
    token
        .ensure(fits, format_args!("a value of more than {MOST_PARTS} scalars must stay in memory"))
}

fn aggregate(start: Token, members: Members, size: u64, align: u32, parts: u32) -> Parsed<Ty> {
    start.ensure(size <= LARGEST_OBJECT, "this type takes 2 GiB or more")?;
    Ok(Ty::Aggregate(Rc::new(Aggregate { members, size: size as u32, align, parts })))
}
