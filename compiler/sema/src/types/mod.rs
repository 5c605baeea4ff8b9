//! C's types (C11 6.2.5), for a target where `int`, `long` and pointers take 32 bits.
//!
//! A [`Type`] is a small handle: an index into the [`Types`] table, and the qualifiers beside it.
//! The table interns, so identical types have equal handles. The qualifiers of an array belong to
//! its elements (6.7.3p9); an array's own handle never carries any.

mod arithmetic;
mod compatible;
mod display;
mod handle;
mod lanes;
mod machine;
mod record;
mod twins;

use cpu0_ids::{Table, ids};
use cpu0_syntax::{Name, Span, with_stack};
use rustc_hash::FxHashMap;

pub(crate) use arithmetic::{Integer, Rank};
pub(crate) use cpu0_syntax::ast::Qualifiers;
pub(crate) use display::spell_qualifiers;
pub(crate) use handle::Type;
pub(crate) use lanes::Vector;
pub(crate) use record::{BitField, Member, Packing, Record, UnplacedMember};

/// The size of the largest object: the difference of two pointers must fit `ptrdiff_t`.
pub(crate) const MAX_OBJECT_SIZE: u64 = i32::MAX as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u32),
    /// `[]`: the array type is incomplete.
    Unknown,
    /// Known at run time: a hidden local holds it from where the declarator is reached.
    Variable(LocalId),
    /// `[*]`, in a prototype.
    Unspecified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Error,
    Void,
    Integer(Integer),
    Enum(EnumId),
    /// `float`, `double` or `long double`, by size in bytes.
    Floating(u32),
    /// By its real type.
    Complex(Type),
    Vector(Vector),
    Pointer(Type),
    /// `nullptr_t`, which is laid out like a pointer, but points to nothing.
    Null,
    Array(Type, Length),
    Function(SignatureId),
    Record(RecordId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub result: Type,
    /// Adjusted (6.7.6.3p7-8) and unqualified. Empty without a prototype.
    pub parameters: Vec<Type>,
    pub variadic: bool,
    pub has_prototype: bool,
}

impl Signature {
    pub fn of(parameters: &[Type], result: Type) -> Self {
        Self { result, parameters: parameters.to_vec(), variadic: false, has_prototype: true }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Enum {
    pub tag: Option<Name>,
    pub span: Span,
    /// The compatible integer type (6.7.2.2p4), once the list is closed.
    pub underlying: Option<Integer>,
    /// The type that `enum e : short` names. Such an enumeration is complete without its list.
    pub base: Option<Type>,
    pub enumerators: Vec<(Name, i128)>,
    pub may_alias: bool,
    pub must_use: bool,
}

ids! {
    pub(crate) struct EnumId;
    /// A local of the typed tree. It is defined here since a type can depend on one.
    pub(crate) struct LocalId;
    pub(crate) struct RecordId;
    pub(crate) struct SignatureId;
}

/// A type, with the facts that would otherwise take a walk over all that it is derived from.
#[derive(Debug)]
struct Entry {
    kind: Kind,
    /// For an array: its size, if that is a constant.
    size: Option<u64>,
    variably_modified: bool,
    /// The number of nodes in the type, written out as a tree. It bounds every recursion over it.
    weight: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Types {
    entries: Vec<Entry>,
    interned: FxHashMap<Kind, Type>,
    signatures: Table<SignatureId, Signature>,
    interned_signatures: FxHashMap<Signature, SignatureId>,
    pub records: Table<RecordId, Record>,
    pub enums: Table<EnumId, Enum>,
    pub twins: twins::Twins,
}

impl Types {
    /// A table of the basic types alone.
    pub fn basic() -> Self {
        let mut types = Self::default();
        // In the order of the constants of `Type`.
        let integer = |rank, signed| Kind::Integer(Integer { rank, signed });
        let mut basic =
            vec![Kind::Error, Kind::Void, integer(Rank::Bool, false), integer(Rank::Char, true)];
        for rank in [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong] {
            basic.extend([integer(rank, true), integer(rank, false)]);
        }
        basic.extend([4, 8, 8].map(Kind::Floating));
        let entry = |kind| Entry { kind, size: None, variably_modified: false, weight: 1 };
        types.entries.extend(basic.into_iter().map(entry));
        types.pointer_to(Type::VOID);
        types.pointer_to(Type::CHAR);
        types.intern(Kind::Null);
        types
    }

    fn intern(&mut self, kind: Kind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let mut entry = Entry { kind, size: None, variably_modified: false, weight: 1 };
        let mut derive_from = |inner: Type| {
            entry.variably_modified = self.is_variably_modified(inner);
            entry.weight = self.weight(inner).saturating_add(1);
        };
        match kind {
            Kind::Pointer(target) => derive_from(target),
            Kind::Array(element, length) => {
                derive_from(element);
                match length {
                    Length::Fixed(count) => {
                        entry.size =
                            self.size_of(element).map(|size| size.saturating_mul(count.into()));
                    }
                    Length::Variable(_) | Length::Unspecified => entry.variably_modified = true,
                    Length::Unknown => {}
                }
            }
            Kind::Function(id) => {
                let signature = &self.signatures[id];
                derive_from(signature.result);
                let weights = signature.parameters.iter().map(|&parameter| self.weight(parameter));
                entry.weight = weights.fold(entry.weight, u32::saturating_add);
            }
            _ => {}
        }
        let ty = Type::at(self.entries.len() as u32);
        self.entries.push(entry);
        self.interned.insert(kind, ty);
        ty
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        if target.is_error() { Type::ERROR } else { self.intern(Kind::Pointer(target)) }
    }

    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        if element.is_error() { Type::ERROR } else { self.intern(Kind::Array(element, length)) }
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let known = self.interned_signatures.entry(signature);
        let id = *known.or_insert_with_key(|signature| self.signatures.push(signature.clone()));
        self.intern(Kind::Function(id))
    }

    pub fn new_enum(&mut self, tag: Option<Name>, span: Span) -> Type {
        let id = self.enums.push(Enum { tag, span, ..Enum::default() });
        self.intern(Kind::Enum(id))
    }

    pub fn qualified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self.kind(ty) {
            _ if qualifiers.is_empty() => ty,
            Kind::Array(element, length) => {
                let element = with_stack(|| self.qualified(element, qualifiers));
                Type { index: self.array_of(element, length).index, ..ty }
            }
            Kind::Function(_) => ty,
            _ => Type { qualifiers: ty.qualifiers | qualifiers, ..ty },
        }
    }

    /// Like [`Type::unqualified`], but also strips the elements of an array.
    pub fn stripped(&mut self, ty: Type) -> Type {
        let Kind::Array(element, length) = self.kind(ty) else { return ty.unqualified() };
        let element = with_stack(|| self.stripped(element));
        self.array_of(element, length)
    }

    pub fn kind(&self, ty: Type) -> Kind {
        self.entries[ty.index as usize].kind
    }

    pub fn weight(&self, ty: Type) -> u32 {
        self.entries[ty.index as usize].weight
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        let Kind::Function(id) = self.kind(ty) else { return None };
        Some(&self.signatures[id])
    }

    pub fn integer(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            Kind::Integer(integer) => Some(integer),
            Kind::Enum(id) => self.enums[id].underlying,
            _ => None,
        }
    }

    /// Like [`Self::integer`], but takes a pointer for the unsigned number that represents it.
    pub fn representation(&self, ty: Type) -> Option<Integer> {
        self.integer(if self.is_pointer(ty) || ty.is(Type::NULL) { Type::UNSIGNED } else { ty })
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        let Kind::Pointer(target) = self.kind(ty) else { return None };
        Some(target)
    }

    /// What an array of any number of dimensions is made of; any other type is its own.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        self.integer(ty).is_some()
    }

    /// Whether this is `bool`, or an enumeration of that type.
    pub fn is_boolean(&self, ty: Type) -> bool {
        self.integer(ty).is_some_and(|integer| integer.rank == Rank::Bool)
    }

    /// Whether the type is `[[nodiscard]]`.
    pub fn must_be_used(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Enum(id) => self.enums[id].must_use,
            Kind::Record(id) => self.records[id].must_use,
            _ => false,
        }
    }

    pub fn is_signed(&self, ty: Type) -> bool {
        self.integer(ty).is_some_and(|integer| integer.signed)
    }

    pub fn is_character(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Integer(Integer { rank: Rank::Char, .. }))
    }

    pub fn is_floating(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Floating(_))
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_floating(ty)
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Pointer(_))
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty) || ty.is(Type::NULL)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(..))
    }

    /// Whether this is an array whose length is left out, as that of a flexible array member is.
    pub fn is_open_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(_, Length::Unknown))
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    pub fn is_record(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Record(_))
    }

    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.entries[ty.index as usize].variably_modified
    }

    /// Whether this is an array whose size is known only at run time (6.7.6.2p4).
    pub fn is_variable_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(_, length) if length != Length::Unknown)
            && self.size_of(ty).is_none()
    }

    /// Whether this is a complete object type (6.2.5p1).
    pub fn is_complete(&self, ty: Type) -> bool {
        self.size_of(ty).is_some() || self.is_variable_array(ty)
    }

    /// The size in bytes of a complete object type, unless it varies.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            Kind::Error | Kind::Pointer(_) | Kind::Null => Some(4),
            Kind::Void | Kind::Function(_) => None,
            Kind::Integer(_) | Kind::Enum(_) => Some(u64::from(self.integer(ty)?.bits() / 8)),
            Kind::Floating(size) => Some(size.into()),
            Kind::Complex(real) => Some(2 * self.size_of(real)?),
            Kind::Vector(vector) => Some(u64::from(vector.count) * self.size_of(vector.element)?),
            Kind::Array(..) => self.entries[ty.index as usize].size,
            Kind::Record(id) => self.records[id].size,
        }
    }

    /// The size of a type that has been checked to have one within [`MAX_OBJECT_SIZE`]; else 0.
    pub fn bytes(&self, ty: Type) -> u32 {
        self.size_of(ty).unwrap_or(0) as u32
    }

    pub fn align_of(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            _ if ty.alignment != 0 => 1 << (ty.alignment - 1),
            // As in gcc, what some processor could reach in one step is aligned for that.
            _ if ty.is_atomic() && matches!(self.bytes(ty), 2 | 4 | 8 | 16) => {
                self.align_of(ty.unqualified()).max(self.bytes(ty).min(8))
            }
            Kind::Complex(real) => self.bytes(real),
            Kind::Array(element, _) => with_stack(|| self.align_of(element)),
            Kind::Record(id) => self.records[id].alignment,
            Kind::Function(_) => 4,
            _ => self.bytes(ty).max(1),
        }
    }
}
