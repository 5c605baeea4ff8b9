//! Complex and vector types. Each is a row of numbers of one type, its *lanes*: a complex number
//! has two (C11 6.2.5p13). Like a structure, such a value lives in memory, and is passed and
//! returned that way.

use super::{Kind, Type, Types};

/// A type made by GNU's `vector_size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Vector {
    pub element: Type,
    pub count: u32,
    /// The result of a comparison, which converts to any vector of its size without a cast.
    pub is_mask: bool,
}

impl Types {
    pub fn complex_of(&mut self, real: Type) -> Type {
        self.intern(Kind::Complex(real.unqualified()))
    }

    pub fn vector_of(&mut self, element: Type, count: u32, is_mask: bool) -> Type {
        self.intern(Kind::Vector(Vector { element: element.unqualified(), count, is_mask }))
    }

    pub fn as_vector(&self, ty: Type) -> Option<Vector> {
        let Kind::Vector(vector) = self.kind(ty) else { return None };
        Some(vector)
    }

    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Vector(_))
    }

    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Complex(_))
    }

    pub fn has_lanes(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Complex(_) | Kind::Vector(_))
    }

    /// Whether a type is real or complex. In this crate "arithmetic" and "scalar" mean real.
    pub fn is_number(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_complex(ty)
    }

    /// Whether a value of this type is held in memory, and not in a value of the IR.
    pub fn is_in_memory(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Record(_) | Kind::Complex(_) | Kind::Vector(_))
    }

    /// The type of the lanes, and their number. Any other type is its own only lane.
    pub fn lanes(&self, ty: Type) -> (Type, u32) {
        match self.kind(ty) {
            Kind::Complex(real) => (real, 2),
            Kind::Vector(vector) => (vector.element, vector.count),
            _ => (ty, 1),
        }
    }

    /// The type of an operation on two promoted numbers, of which one at least is complex
    /// (6.3.1.8p1). As in gcc, two complex integers are not promoted.
    pub fn common_complex(&mut self, left: Type, right: Type) -> Type {
        let (left, right) = (self.lanes(left).0, self.lanes(right).0);
        let real = match self.bytes(left).max(self.bytes(right)) {
            4.. => self.common(left, right),
            _ => std::cmp::max_by_key(left, right, |&ty| (self.bytes(ty), !self.is_signed(ty))),
        };
        self.complex_of(real)
    }
}
