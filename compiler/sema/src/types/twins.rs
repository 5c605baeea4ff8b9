//! Since C23, two definitions with the same tag and contents give compatible types (6.2.7p1).
//!
//! Each definition is compared once, when it is complete, with the earlier ones that hash alike. After
//! that, compatibility is a look in a table, and types that refer to themselves need no care.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Enum, Kind, Member, Record, Type, Types};

#[derive(Debug, Default)]
pub(crate) struct Twins {
    /// The definitions that were the first of their kind, by a hash of their names.
    firsts: FxHashMap<u64, Vec<Type>>,
    /// For each of the others, the one that it repeats.
    repeated: FxHashMap<Type, Type>,
    /// Twins count as different types, as they did before C23.
    pub are_distinct: bool,
}

impl Twins {
    pub fn contain(&self, a: Type, b: Type) -> bool {
        let first = |ty: Type| self.repeated.get(&ty.unqualified()).copied().unwrap_or(ty);
        !self.are_distinct && first(a).is(first(b))
    }
}

impl Types {
    /// Notes which earlier definition, if any, a type with a tag repeats.
    pub fn find_twin(&mut self, ty: Type) {
        let key = match self.kind(ty) {
            Kind::Record(id) => {
                let Record { tag, ref members, .. } = self.records[id];
                let add = |key, member: &Member| {
                    FxBuildHasher.hash_one((key, member.name, member.offset))
                };
                members.iter().fold(FxBuildHasher.hash_one(tag), add)
            }
            Kind::Enum(id) => FxBuildHasher.hash_one((self.enums[id].tag, sorted(&self.enums[id]))),
            _ => return,
        };
        let mut firsts = self.twins.firsts.remove(&key).unwrap_or_default();
        let is_repeated = firsts.iter().any(|&first| {
            // The members may point to the type itself, so the answer is assumed while they are compared.
            self.twins.repeated.insert(ty, first);
            self.have_same_contents(ty, first)
        });
        if !is_repeated {
            self.twins.repeated.remove(&ty);
            firsts.push(ty);
        }
        self.twins.firsts.insert(key, firsts);
    }

    fn have_same_contents(&self, a: Type, b: Type) -> bool {
        let agree = |(a, b): (&Member, &Member)| {
            (a.name, a.offset, a.bits) == (b.name, b.offset, b.bits)
                && match a.name {
                    Some(_) => self.compatible(a.ty, b.ty),
                    None => self.have_same_contents(a.ty, b.ty),
                }
        };
        match (self.kind(a), self.kind(b)) {
            (Kind::Record(a), Kind::Record(b)) => {
                let (a, b) = (&self.records[a], &self.records[b]);
                let shape =
                    |it: &Record| (it.tag, it.is_union, it.size, it.alignment, it.members.len());
                shape(a) == shape(b) && a.members.iter().zip(&b.members).all(agree)
            }
            (Kind::Enum(a), Kind::Enum(b)) => {
                let (a, b) = (&self.enums[a], &self.enums[b]);
                (a.tag, a.underlying, a.base) == (b.tag, b.underlying, b.base)
                    && sorted(a) == sorted(b)
            }
            _ => false,
        }
    }
}

/// The order of enumerators does not count.
fn sorted(enumeration: &Enum) -> Vec<(cpu0_syntax::Name, i128)> {
    let mut enumerators = enumeration.enumerators.clone();
    enumerators.sort_unstable();
    enumerators
}
