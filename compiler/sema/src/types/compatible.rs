//! Compatible types and their composite (C11 6.2.7).

use cpu0_syntax::with_stack;

use super::{Kind, Length, Signature, Type, Types};

impl Types {
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a.is_error()
            || b.is_error()
            || a.qualifiers == b.qualifiers && self.compatible_unqualified(a, b)
    }

    /// Compatibility, the outermost qualifiers apart.
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        with_stack(|| match (self.kind(a), self.kind(b)) {
            _ if a.is(b) => true,
            (Kind::Error, _) | (_, Kind::Error) => true,
            (Kind::Enum(_), Kind::Enum(_)) | (Kind::Record(_), Kind::Record(_)) => {
                self.twins.contain(a, b)
            }
            (Kind::Enum(id), Kind::Integer(_)) if let Some(base) = self.enums[id].base => {
                base.is(b)
            }
            (Kind::Enum(_), Kind::Integer(_)) => {
                self.integer(a).is_some_and(|integer| integer.ty().is(b))
            }
            (Kind::Integer(_), Kind::Enum(_)) => self.compatible_unqualified(b, a),
            (Kind::Pointer(a), Kind::Pointer(b)) => self.compatible(a, b),
            (Kind::Vector(a), Kind::Vector(b)) => (a.element, a.count) == (b.element, b.count),
            (Kind::Array(_, Length::Fixed(m)), Kind::Array(_, Length::Fixed(n))) if m != n => false,
            (Kind::Array(a, _), Kind::Array(b, _)) => self.compatible(a, b),
            (Kind::Function(a), Kind::Function(b)) => {
                self.compatible_signatures(&self.signatures[a], &self.signatures[b])
            }
            _ => false,
        })
    }

    /// 6.7.6.3p15.
    fn compatible_signatures(&self, a: &Signature, b: &Signature) -> bool {
        let survives = |&ty: &Type| self.compatible(ty, self.argument_promoted(ty));
        let agree = |(&a, &b): (&Type, &Type)| self.compatible(a, b);
        self.compatible(a.result, b.result)
            && a.variadic == b.variadic
            && if a.has_prototype && b.has_prototype {
                a.parameters.len() == b.parameters.len()
                    && a.parameters.iter().zip(&b.parameters).all(agree)
            } else {
                // A signature without a prototype lists no parameter, and is not variadic.
                a.parameters.iter().chain(&b.parameters).all(survives)
            }
    }

    /// The type that says all that either of two compatible types says (6.2.7p3).
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        let merged = with_stack(|| match (self.kind(a), self.kind(b)) {
            _ if a.is(b) => a,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let target = self.composite(a, b);
                self.pointer_to(target)
            }
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                let element = self.composite(a, b);
                let length = match (m, n) {
                    (Length::Unknown | Length::Unspecified, _) | (_, Length::Fixed(_)) => n,
                    _ => m,
                };
                self.array_of(element, length)
            }
            (Kind::Function(a), Kind::Function(b)) => {
                let (a, b) = (self.signatures[a].clone(), self.signatures[b].clone());
                let (mut merged, other) = if a.has_prototype { (a, b) } else { (b, a) };
                merged.result = self.composite(merged.result, other.result);
                for (parameter, &other) in merged.parameters.iter_mut().zip(&other.parameters) {
                    *parameter = self.composite(*parameter, other);
                }
                self.function(merged)
            }
            _ => a,
        });
        Type { index: merged.index, ..a }
    }
}
