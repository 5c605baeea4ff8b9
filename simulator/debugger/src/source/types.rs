//! C's types, as DWARF gives them. A damaged file may hold cycles, so no walk here is unbounded.

use std::collections::BTreeMap;

use cpu0_image::{Element, Meaning};
use itertools::Itertools;

/// How many qualifiers, aliases and dimensions a type may have.
const DEEPEST: usize = 64;

/// The offset of the type's entry in `.debug_info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeId(pub usize);

/// These offsets lie in the header of the first unit, and so are no entry's.
impl TypeId {
    pub const VOID: TypeId = TypeId(0);
    /// What memory without a type is read as.
    pub const WORD: TypeId = TypeId(1);
}

pub enum Type {
    /// Also whatever is not understood.
    Void,
    /// A number.
    Base { name: String, size: u32, meaning: Meaning },
    /// To that type.
    Pointer(TypeId),
    /// With `const`, `volatile` or `restrict`.
    Qualified { qualifier: &'static str, target: TypeId },
    /// A `typedef`.
    Alias { name: String, target: TypeId },
    /// One dimension.
    Array { element: TypeId, count: Option<u32> },
    /// A struct or a union. The name includes the keyword. One that is only declared has no size.
    Record { name: String, size: Option<u32>, members: Vec<Member> },
    /// With the name and the value of each enumerator.
    Enumeration { name: String, size: u32, values: Vec<(String, i128)> },
    /// What a pointer to a function points to.
    Function { result: TypeId, parameters: Vec<TypeId> },
}

pub struct Member {
    /// Empty for a record whose members count as the outer one's.
    pub name: String,
    pub ty: TypeId,
    pub offset: u32,
    pub bits: Option<Bits>,
}

/// Where a bit-field lies, counted in memory order from its first byte.
#[derive(Clone, Copy)]
pub struct Bits {
    pub skipped: u32,
    pub width: u32,
}

pub struct Types(pub(super) BTreeMap<TypeId, Type>);

impl Default for Types {
    fn default() -> Types {
        let int = Type::Base { name: "int".into(), size: 4, meaning: Meaning::Signed };
        Types([(TypeId::WORD, int)].into())
    }
}

impl Types {
    /// Adds an element, or an array of those, that DWARF does not describe.
    pub(super) fn add_array(&mut self, element: Element, lengths: &[u32]) -> TypeId {
        let Element { name, size, meaning } = element;
        let element = self.add(match meaning {
            Meaning::Pointer => Type::Pointer(TypeId::VOID),
            _ => Type::Base { name: name.into(), size, meaning },
        });
        let array = |element, &count| self.add(Type::Array { element, count: Some(count) });
        lengths.iter().rfold(element, array)
    }

    /// Its id lies beyond any offset.
    fn add(&mut self, ty: Type) -> TypeId {
        let id = TypeId(usize::MAX - self.0.len());
        self.0.insert(id, ty);
        id
    }

    fn get(&self, id: TypeId) -> &Type {
        self.0.get(&id).unwrap_or(&Type::Void)
    }

    /// The type without its qualifiers and aliases.
    pub fn plain(&self, id: TypeId) -> &Type {
        let inner = |ty: &&Type| match **ty {
            Type::Qualified { target, .. } | Type::Alias { target, .. } => Some(self.get(target)),
            _ => None,
        };
        std::iter::successors(Some(self.get(id)), inner).take(DEEPEST).last().unwrap_or(&Type::Void)
    }

    pub fn is_character(&self, id: TypeId) -> bool {
        use Meaning::{Signed, Unsigned};
        matches!(self.plain(id), Type::Base { size: 1, meaning: Signed | Unsigned, .. })
    }

    pub fn size(&self, mut id: TypeId) -> Option<u32> {
        let mut copies = 1u32;
        for _ in 0..DEEPEST {
            match *self.plain(id) {
                Type::Array { element, count } => {
                    (id, copies) = (element, copies.checked_mul(count?)?)
                }
                Type::Pointer(_) => return copies.checked_mul(4),
                Type::Base { size, .. }
                | Type::Enumeration { size, .. }
                | Type::Record { size: Some(size), .. } => return copies.checked_mul(size),
                _ => break,
            }
        }
        None
    }

    pub fn enumerator(&self, wanted: &str) -> Option<i128> {
        self.0.values().find_map(|ty| {
            let Type::Enumeration { values, .. } = ty else { return None };
            values.iter().find(|value| value.0 == wanted).map(|value| value.1)
        })
    }

    /// The type as C writes it around `declarator`, which may be empty.
    pub fn spell(&self, id: TypeId, declarator: &str) -> String {
        self.spell_within(id, declarator.into(), &mut { DEEPEST })
    }

    fn spell_within(&self, id: TypeId, inner: String, fuel: &mut usize) -> String {
        let Some(left) = fuel.checked_sub(1) else { return "...".into() };
        *fuel = left;
        let bound =
            |inner: String| if inner.starts_with('*') { format!("({inner})") } else { inner };
        let spelt = match self.get(id) {
            Type::Void => format!("void {inner}"),
            Type::Base { name, .. }
            | Type::Alias { name, .. }
            | Type::Record { name, .. }
            | Type::Enumeration { name, .. } => format!("{name} {inner}"),
            Type::Pointer(target) => self.spell_within(*target, format!("*{inner}"), fuel),
            Type::Qualified { qualifier, target } => match self.get(*target) {
                Type::Pointer(_) => {
                    self.spell_within(*target, format!("{qualifier} {inner}"), fuel)
                }
                _ => format!("{qualifier} {}", self.spell_within(*target, inner, fuel)),
            },
            Type::Array { element, count } => {
                let count = count.map(|count| count.to_string()).unwrap_or_default();
                self.spell_within(*element, format!("{}[{count}]", bound(inner)), fuel)
            }
            Type::Function { result, parameters } => {
                let spell = |&ty| self.spell_within(ty, String::new(), fuel);
                let list = parameters.iter().map(spell).join(", ");
                self.spell_within(*result, format!("{}({list})", bound(inner)), fuel)
            }
        };
        spelt.trim_end().into()
    }
}
