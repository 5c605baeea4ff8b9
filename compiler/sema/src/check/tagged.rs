//! Structures and unions, and tags (C11 6.7.2.1, 6.7.2.3).

use cpu0_syntax::ast::{self, Identifier, List, RecordKind, SpecifierKind};
use cpu0_syntax::{Name, Span, Standard, warnings};
use rustc_hash::FxHashMap;

use super::Checker;
use super::specifier::Specifiers;
use crate::tree::Attributes;
use crate::types::{Integer, Kind, MAX_OBJECT_SIZE, Packing, RecordId, Type, UnplacedMember};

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
        if self.record_gives_way(record) {
            return Type::ERROR;
        }
        let ty = self.tagged_type(keyword, record.tag, declares, record.span);
        let (Some(members), Kind::Record(id)) = (record.members, self.types().kind(ty)) else {
            return ty;
        };
        let span = record.tag.map_or(record.span, |tag| tag.span);
        if std::mem::replace(&mut self.program.types.records[id].is_defined, true) {
            let earlier = self.types().records[id].span;
            if !self.has_c23() || !self.types().is_complete(ty) {
                return self.redefinition(ty, span, earlier);
            }
            let tag = record.tag.map(|tag| tag.name);
            let again = self.program.types.new_record(keyword == "union", tag, span);
            let Kind::Record(id) = self.types().kind(again) else { unreachable!("it is a record") };
            self.define_record(again, id, record, members, span);
            return self.check_repeated(again, ty, span, earlier);
        }
        self.define_record(ty, id, record, members, span);
        ty
    }

    fn define_record(
        &mut self,
        ty: Type,
        id: RecordId,
        record: &ast::Record,
        members: List<ast::Member>,
        span: Span,
    ) {
        let members = self.members(members);
        self.check_members(&members, record.kind);
        if members.iter().all(is_padding) {
            self.extension(span, "a structure or union without named members");
        }
        let attributes = self.attributes(record.attributes);
        self.deprecated.extend(attributes.deprecated.then_some(span));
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
        completed.must_use = attributes.must_use;
        completed.span = span;
        if completed.size > Some(MAX_OBJECT_SIZE) {
            completed.size = Some(0);
            let message =
                format!("{} is larger than the limit of {MAX_OBJECT_SIZE} bytes", self.spell(ty));
            self.error(span, message);
        }
        if record.tag.is_some() && self.has_c23() {
            self.program.types.find_twin(ty);
        }
    }

    /// A scope may define a tag `again`, with the same contents (C23 6.7.3.4p1).
    pub(super) fn check_repeated(
        &mut self,
        again: Type,
        ty: Type,
        span: Span,
        earlier: Span,
    ) -> Type {
        if self.types().compatible(again, ty) { ty } else { self.redefinition(ty, span, earlier) }
    }

    /// The type that a tag names. One that `declares` the tag looks in the innermost scope alone.
    pub(super) fn tagged_type(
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
                let defined_at = match self.types().kind(earlier.meaning) {
                    Kind::Record(id) => self.types().records[id].span,
                    Kind::Enum(id) => self.types().enums[id].span,
                    _ => earlier.span,
                };
                self.lint_deprecated(earlier.name, defined_at, span);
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
            // In C23 a caller can repeat a definition, and have a compatible type.
            if self.in_prototype && !(declares && self.has_c23()) {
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

    pub(super) fn redefinition(&mut self, ty: Type, span: Span, earlier: Span) -> Type {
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
                    let specifiers = self.specifiers(written);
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
        let bits = |integer: Integer| if self.types().is_boolean(ty) { 1 } else { integer.bits() };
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
}
