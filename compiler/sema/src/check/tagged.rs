//! Structures, unions and enumerations, and their tags (C11 6.7.2.1 to 6.7.2.3).

use cpu0_syntax::ast::{self, Identifier, List, RecordKind, SpecifierKind};
use cpu0_syntax::{Name, Span, Standard, warnings};
use rustc_hash::FxHashMap;

use super::Checker;
use super::scope::Meaning;
use super::specifier::Specifiers;
use crate::tree::Attributes;
use crate::types::{Integer, Kind, MAX_OBJECT_SIZE, Packing, Rank, Type, UnplacedMember};

/// Each record lists the names of all the anonymous members within it, so their depth is costly.
const MAX_ANONYMOUS_DEPTH: u32 = 256;

/// An unnamed bit-field.
fn is_padding(member: &UnplacedMember) -> bool {
    member.name.is_none() && member.width.is_some()
}

impl Checker<'_> {
    pub(super) fn record_specifier(&mut self, record: &ast::Record, stands_alone: bool) -> Type {
        let keyword = if record.kind == RecordKind::Union { "union" } else { "struct" };
        let declares = record.members.is_some() || stands_alone;
        let ty = self.tagged_type(keyword, record.tag, declares, record.span);
        let (Some(members), Kind::Record(id)) = (record.members, self.types().kind(ty)) else {
            return ty;
        };
        let span = record.tag.map_or(record.span, |tag| tag.span);
        if std::mem::replace(&mut self.program.types.records[id].is_defined, true) {
            return self.redefinition(ty, span, self.types().records[id].span);
        }
        let members = self.members(members);
        self.check_members(&members, record.kind);
        if members.iter().all(is_padding) {
            self.extension(span, "a structure or union without named members");
        }
        let attributes = self.attributes(record.attributes);
        if attributes.vector_size.is_some() {
            self.error(span, format!("a vector cannot hold {}", self.spell(ty)));
        }
        let packing = Packing {
            packed: attributes.packed,
            member_alignment_limit: record.pack.map(u32::from),
            alignment: attributes.alignment,
        };
        self.program.types.complete_record(id, &members, packing);
        let completed = &mut self.program.types.records[id];
        completed.may_alias = attributes.may_alias;
        completed.span = span;
        if completed.size > Some(MAX_OBJECT_SIZE) {
            completed.size = Some(0);
            let message =
                format!("{} is larger than the limit of {MAX_OBJECT_SIZE} bytes", self.spell(ty));
            self.error(span, message);
        }
        ty
    }

    /// The type that a tag names. One that `declares` the tag looks in the innermost scope alone.
    fn tagged_type(
        &mut self,
        keyword: &str,
        tag: Option<Identifier>,
        declares: bool,
        span: Span,
    ) -> Type {
        let earlier = tag.and_then(|tag| {
            if declares { self.tags.find_here(tag.name) } else { self.tags.find(tag.name) }
        });
        let span = tag.map_or(span, |tag| tag.span);
        if let Some(earlier) = earlier {
            let earlier_keyword = match self.types().as_record(earlier.meaning) {
                Some(record) if record.is_union => "union",
                Some(_) => "struct",
                None => "enum",
            };
            if earlier_keyword == keyword {
                return earlier.meaning;
            }
            let name = self.text(earlier.name);
            self.error(span, format!("'{name}' is the wrong kind of tag for '{keyword}'"))
                .note(earlier.span, format!("it is declared here, as '{earlier_keyword} {name}'"));
            return Type::ERROR;
        }
        let name = tag.map(|tag| tag.name);
        let ty = match keyword {
            "enum" => self.program.types.new_enum(name, span),
            _ => self.program.types.new_record(keyword == "union", name, span),
        };
        if let Some(name) = name {
            self.tags.bind(name, ty, span);
            if self.in_prototype {
                let message = format!(
                    "{} is declared inside a parameter list, and is unknown outside it",
                    self.spell(ty)
                );
                self.warn(warnings::ODD_DECLARATION.required_if(false), span, message)
                    .hint("declare it before the function");
            }
        }
        ty
    }

    fn redefinition(&mut self, ty: Type, span: Span, earlier: Span) -> Type {
        self.error(span, format!("redefinition of {}", self.spell(ty)))
            .note(earlier, "it is first defined here");
        ty
    }

    fn members(&mut self, list: List<ast::Member>) -> Vec<UnplacedMember> {
        let mut members = Vec::new();
        for &member in &self.ast[list] {
            match member {
                ast::Member::StaticAssert(assertion) => self.static_assertion(assertion),
                ast::Member::Fields { specifiers: written, declarators, span } => {
                    let specifiers = self.specifiers(written, false);
                    self.forbid_storage(&specifiers, "a member", span);
                    if declarators.is_empty() {
                        members.extend(self.anonymous_member(written, &specifiers, span));
                    }
                    for declarator in &self.ast[declarators] {
                        members.push(self.member(&specifiers, declarator));
                    }
                }
            }
        }
        members
    }

    /// 6.7.2.1p13.
    fn anonymous_member(
        &mut self,
        written: List<ast::Specifier>,
        specifiers: &Specifiers,
        span: Span,
    ) -> Option<UnplacedMember> {
        let is_untagged = |specifier: &ast::Specifier| match specifier.kind {
            SpecifierKind::Record(record) => self.ast[record].tag.is_none(),
            _ => false,
        };
        if !self.ast[written].iter().any(is_untagged) {
            self.warn(warnings::ODD_DECLARATION, span, "this declares no member");
            return None;
        }
        if self.types().as_record(specifiers.ty)?.anonymous_depth >= MAX_ANONYMOUS_DEPTH {
            let message =
                format!("anonymous members are nested more than {MAX_ANONYMOUS_DEPTH} deep");
            return self.refuse(span, message);
        }
        self.since(Standard::C11, span, "an anonymous member");
        self.check_alignas(specifiers, specifiers.ty, span);
        let Attributes { alignment, packed, .. } = specifiers.attributes;
        Some(UnplacedMember { name: None, ty: specifiers.ty, width: None, alignment, packed, span })
    }

    fn member(&mut self, specifiers: &Specifiers, item: &ast::MemberDeclarator) -> UnplacedMember {
        let declared = self.declarator(specifiers, item.declarator, item.attributes, item.span);
        let (mut ty, span) = (declared.ty, declared.span);
        let what = declared
            .name
            .map_or("the bit-field".into(), |name| format!("the member '{}'", self.text(name)));
        let is_flexible = self.types().is_open_array(ty);
        if self.types().is_function(ty) {
            self.error(span, format!("{what} is declared as a function"))
                .hint("a member can be a pointer to a function");
            ty = Type::ERROR;
        } else if self.types().is_variably_modified(ty) {
            let message = format!("{what} cannot have a size that is known only at run time");
            ty = self.refuse(span, message);
        } else if !is_flexible && !self.require_complete(ty, span, || what.clone()) {
            ty = Type::ERROR;
        }
        if is_flexible {
            self.since(Standard::C99, span, "a flexible array member");
        }
        self.check_alignas(specifiers, ty, span);
        self.forbid_placement(&declared.attributes, "a member", span);
        let width = item.width.and_then(|width| {
            self.forbid_alignas(specifiers, "a bit-field", span);
            self.bit_field_width(width, ty, declared.name.is_some(), &what)
        });
        let Attributes { alignment, packed, .. } = declared.attributes;
        UnplacedMember { name: declared.name, ty, width, alignment, packed, span }
    }

    /// 6.7.2.1p4-5.
    fn bit_field_width(
        &mut self,
        width: ast::Id<ast::Expr>,
        ty: Type,
        is_named: bool,
        what: &str,
    ) -> Option<u32> {
        let span = self.ast[width].span;
        let width =
            self.integer_constant(width, "the width of a bit-field").filter(|_| !ty.is_error())?;
        let bits = |integer: Integer| if ty.is(Type::BOOL) { 1 } else { integer.bits() };
        let problem = match self.types().integer(ty).map(bits) {
            None => {
                format!("a bit-field needs an integer type, but {what} has type {}", self.spell(ty))
            }
            Some(_) if ty.is_atomic() => "a bit-field cannot be atomic".into(),
            Some(_) if width < 0 => format!("{what} has a negative width"),
            Some(_) if width == 0 && is_named => {
                format!("{what} has zero width, so it cannot have a name")
            }
            Some(limit) if width > limit.into() => {
                format!("the width of {what} exceeds that of its type, {limit}")
            }
            Some(_) => {
                if ![Type::INT, Type::UNSIGNED, Type::BOOL].contains(&ty.unqualified()) {
                    self.since(Standard::C99, span, "a bit-field of this type");
                }
                return Some(width as u32);
            }
        };
        self.refuse(span, problem)
    }

    /// Checks that names are distinct, and that a flexible array comes last (6.7.2.1p3, p18).
    fn check_members(&mut self, members: &[UnplacedMember], kind: RecordKind) {
        let mut seen: FxHashMap<Name, Span> = FxHashMap::default();
        for (position, member) in members.iter().enumerate() {
            let anonymous = self.types().as_record(member.ty).filter(|_| member.name.is_none());
            let mut names =
                Vec::from_iter(anonymous.iter().flat_map(|record| record.by_name.keys().copied()));
            names.sort();
            if kind == RecordKind::Struct && self.types().has_flexible_member(member.ty) {
                self.extension(member.span, "a member with a flexible array member");
            }
            if self.types().is_open_array(member.ty) {
                if kind == RecordKind::Union {
                    self.error(member.span, "a union cannot have a flexible array member");
                } else if position + 1 < members.len() {
                    self.error(member.span, "a flexible array member must be the last member");
                } else if members[..position].iter().all(is_padding) {
                    let message = "a flexible array member needs a named member before it";
                    self.error(member.span, message);
                }
            }
            for name in names.into_iter().chain(member.name) {
                if let Some(earlier) = seen.insert(name, member.span) {
                    self.error(member.span, format!("duplicate member '{}'", self.text(name)))
                        .note(earlier, "it is first declared here");
                }
            }
        }
    }

    pub(super) fn enum_specifier(&mut self, specifier: &ast::Enum) -> Type {
        let ast::Enum { tag, enumerators, attributes, span } = *specifier;
        let ty = self.tagged_type("enum", tag, enumerators.is_some(), span);
        let (Some(list), Kind::Enum(id)) = (enumerators, self.types().kind(ty)) else {
            if !self.types().is_complete(ty) {
                self.extension(span, "an enumeration before its definition");
            }
            return ty;
        };
        let span = tag.map_or(span, |tag| tag.span);
        let enumerators = self.enumerators(list);
        // Only now, since the value of an enumerator may hold a definition too.
        if self.types().enums[id].underlying.is_some() {
            return self.redefinition(ty, span, self.types().enums[id].span);
        }
        let attributes = self.attributes(attributes);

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
        // An enumerator beyond `int` takes the type of its enumeration.
        for &(name, value) in enumerators.iter().filter(|entry| i32::try_from(entry.1).is_err()) {
            let ty = underlying.map_or(Type::ERROR, Integer::ty);
            self.ordinary.bind(name, Meaning::Enumerator(value as u64, ty), span);
        }
        let enumeration = &mut self.program.types.enums[id];
        enumeration.underlying = underlying.or(Some(Integer { rank: Rank::LongLong, signed }));
        enumeration.enumerators = enumerators;
        enumeration.may_alias = attributes.may_alias;
        enumeration.span = span;
        ty
    }

    fn enumerators(&mut self, list: List<ast::Enumerator>) -> Vec<(Name, i128)> {
        let mut enumerators = Vec::with_capacity(list.len());
        let mut next = 0;
        for &ast::Enumerator { name, value: written, attributes } in &self.ast[list] {
            self.attributes(attributes);
            let value = written
                .and_then(|value| self.integer_constant(value, "the value of an enumerator"));
            if written.is_none() && [31, 32, 63, 64].iter().any(|bits| next == 1 << bits) {
                let message = format!(
                    "the value of '{}' overflows the type of the one before it",
                    self.text(name.name)
                );
                self.error(name.span, message);
            }
            let value = value.unwrap_or(next);
            if i32::try_from(value).is_err() {
                self.extension(name.span, "an enumerator beyond the range of 'int'");
            }
            let ty = Integer::first_holding(&[Rank::Int, Rank::LongLong], value, |_| true);
            self.bind_unique(name.name, Meaning::Enumerator(value as u64, ty), name.span);
            enumerators.push((name.name, value));
            next = value + 1;
        }
        enumerators
    }
}
