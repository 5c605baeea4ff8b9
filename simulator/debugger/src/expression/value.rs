//! What an expression comes to.

use cpu0_sim::Register;

use crate::source::{Bits, Member, TypeId};

/// The error is a sentence for the user.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub enum Value {
    Object(Object),
    Register(Register),
    Scalar(Scalar),
}

/// Something in memory, which has not been read yet.
#[derive(Clone, Copy)]
pub struct Object {
    pub ty: TypeId,
    pub address: u32,
    pub bits: Option<Bits>,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
    Pointer { target: TypeId, address: u32 },
}

impl Object {
    pub(super) fn part(self, member: &Member) -> Object {
        let Member { ty, offset, bits, .. } = *member;
        Object { ty, address: self.address.wrapping_add(offset), bits }
    }
}
