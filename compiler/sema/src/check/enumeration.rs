//! Enumerations (C11 6.7.2.2), and those that name their own type (C23 6.7.3.3).

use cpu0_syntax::ast::{self, List};
use cpu0_syntax::{Name, Span, Standard};

use super::Checker;
use super::scope::Meaning;
use crate::tree::Attributes;
use crate::types::{EnumId, Integer, Kind, Rank, Type};

impl Checker<'_> {
    pub(super) fn enum_specifier(&mut self, specifier: &ast::Enum) -> Type {
        let ast::Enum { tag, base, enumerators, span, .. } = *specifier;
        let base = base.map(|written| self.enum_base(written, span));
        let ty = self.tagged_type("enum", tag, enumerators.is_some() || base.is_some(), span);
        let Kind::Enum(id) = self.types().kind(ty) else { return ty };
        let place = tag.map_or(span, |tag| tag.span);
        if base.is_some() || enumerators.is_some() {
            self.fix_base(id, base, place);
        }
        let Some(list) = enumerators else {
            if !self.types().is_complete(ty) {
                self.extension(span, "an enumeration before its definition");
            } else if tag.is_none() {
                self.error(span, "an enumeration needs a tag or a list");
            }
            return ty;
        };
        if self.types().enums[id].enumerators.is_empty() || !self.has_c23() {
            self.define_enum(ty, specifier, list, None);
            return ty;
        }
        let again = self.program.types.new_enum(tag.map(|tag| tag.name), place);
        self.define_enum(again, specifier, list, Some(ty));
        self.check_repeated(again, ty, place, self.types().enums[id].span)
    }

    fn enum_base(&mut self, written: List<ast::Specifier>, span: Span) -> Type {
        let specifiers = self.specifiers(written);
        let ty = specifiers.ty.unqualified();
        if matches!(self.types().kind(ty), Kind::Integer(_)) && !specifiers.is_implicit_int {
            return ty;
        }
        if !ty.is_error() {
            self.error(span, "the type of an enumeration must be a standard integer type");
        }
        Type::INT
    }

    /// All the declarations of an enumeration name the same type, or none (6.7.3.3p6).
    fn fix_base(&mut self, id: EnumId, base: Option<Type>, span: Span) {
        let underlying = base.and_then(|base| self.types().integer(base));
        let enumeration = &mut self.program.types.enums[id];
        if enumeration.underlying.is_none() {
            (enumeration.base, enumeration.underlying) = (base, underlying);
        } else if enumeration.base != base {
            let earlier = enumeration.span;
            self.error(span, "this enumeration had another underlying type before")
                .note(earlier, "it is first declared here");
        }
    }

    /// `repeated` is the enumeration of the same scope that this one defines again.
    fn define_enum(
        &mut self,
        ty: Type,
        specifier: &ast::Enum,
        list: List<ast::Enumerator>,
        repeated: Option<Type>,
    ) {
        let span = specifier.tag.map_or(specifier.span, |tag| tag.span);
        let named = repeated.unwrap_or(ty);
        let (Kind::Enum(id), Kind::Enum(first)) = (self.types().kind(ty), self.types().kind(named))
        else {
            return;
        };
        let base = self.types().enums[first].base;
        let enumerators = self.enumerators(list, base.map(|_| named), repeated.is_some());
        // Only now, since the value of an enumerator may hold a definition too.
        if !self.types().enums[id].enumerators.is_empty() {
            self.redefinition(ty, span, self.types().enums[id].span);
            return;
        }
        let attributes = self.attributes(specifier.attributes);
        self.deprecated.extend(attributes.deprecated.then_some(span));
        let underlying = match base {
            Some(base) => self.types().integer(base),
            None => Some(self.widen_enumerators(&enumerators, &attributes, named, span)),
        };
        let enumeration = &mut self.program.types.enums[id];
        (enumeration.base, enumeration.underlying) = (base, underlying);
        enumeration.enumerators = enumerators;
        enumeration.may_alias = attributes.may_alias;
        enumeration.must_use = attributes.must_use;
        enumeration.span = span;
        if specifier.tag.is_some() && self.has_c23() {
            self.program.types.find_twin(ty);
        }
    }

    /// Chooses the integer type for these values, and gives it to those that an `int` cannot hold.
    fn widen_enumerators(
        &mut self,
        enumerators: &[(Name, i128)],
        attributes: &Attributes,
        ty: Type,
        span: Span,
    ) -> Integer {
        // Like gcc: unsigned unless a value is negative, and as wide as an `int` unless packed.
        let signed = enumerators.iter().any(|&(_, value)| value < 0);
        let smallest =
            attributes.mode.unwrap_or(if attributes.packed { Rank::Char } else { Rank::Int });
        let underlying = [Rank::Char, Rank::Short, Rank::Int, Rank::LongLong]
            .map(|rank| Integer { rank, signed })
            .into_iter()
            .find(|integer| {
                integer.rank >= smallest
                    && attributes.mode.is_none_or(|mode| mode == integer.rank)
                    && enumerators.iter().all(|&(_, value)| integer.holds(value))
            });
        if underlying.is_none() {
            self.error(span, "no integer type holds all the values of this enumeration");
        }
        // In C23, one wide enumerator makes them all of the enumeration's type (6.7.3.3p15).
        let is_wide = |entry: &(Name, i128)| i32::try_from(entry.1).is_err();
        let widens_all = self.options.standard == Standard::C23 && enumerators.iter().any(is_wide);
        let ty = if widens_all { ty } else { underlying.map_or(Type::ERROR, Integer::ty) };
        for &(name, value) in enumerators.iter().filter(|entry| widens_all || is_wide(entry)) {
            self.ordinary.bind(name, Meaning::Enumerator(value as u64, ty), span);
        }
        underlying.unwrap_or(Integer { rank: Rank::LongLong, signed })
    }

    /// `fixed` is the enumeration, if it names its type.
    fn enumerators(
        &mut self,
        list: List<ast::Enumerator>,
        fixed: Option<Type>,
        is_repeated: bool,
    ) -> Vec<(Name, i128)> {
        let mut enumerators = Vec::with_capacity(list.len());
        let mut next = 0;
        for &ast::Enumerator { name, value: written, attributes } in &self.ast[list] {
            let is_deprecated = self.attributes(attributes).deprecated;
            self.deprecated.extend(is_deprecated.then_some(name.span));
            let value = written
                .and_then(|value| self.integer_constant(value, "the value of an enumerator"));
            let value = value.unwrap_or(next);
            // C23 lets the count go on into a wider type, while there is one.
            let limits = if self.has_c23() { &[63, 64][..] } else { &[31, 32, 63, 64] };
            let overflows = written.is_none() && limits.iter().any(|bits| value == 1 << bits);
            let problem = match fixed.and_then(|ty| self.types().integer(ty)) {
                Some(integer) => {
                    (!integer.holds(value)).then_some("is outside the type of its enumeration")
                }
                None => overflows.then_some("overflows the type of the one before it"),
            };
            if let Some(problem) = problem {
                self.error(name.span, format!("the value of '{}' {problem}", self.text(name.name)));
            }
            if i32::try_from(value).is_err() {
                self.since(Standard::C23, name.span, "an enumerator beyond the range of 'int'");
            }
            let ty = fixed.unwrap_or_else(|| {
                Integer::first_holding(&[Rank::Int, Rank::LongLong], value, |_| true)
            });
            let meaning = Meaning::Enumerator(value as u64, ty);
            match is_repeated {
                true => self.ordinary.bind(name.name, meaning, name.span),
                false => self.bind_unique(name.name, meaning, name.span),
            }
            enumerators.push((name.name, value));
            next = value + 1;
        }
        enumerators
    }
}
