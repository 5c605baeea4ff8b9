//! Functions and objects with linkage (C11 6.2.2, 6.9.2): all the declarations of one name, in
//! any scope, describe a single [`Global`].

use cpu0_syntax::ast::{self, Id, StorageClass};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::declarator::Declared;
use super::scope::Meaning;
use super::specifier::Specifiers;
use super::{Attributes, Checker};
use crate::tree::{Contents, Global, GlobalId, Origin};
use crate::types::{Kind, Length, Type};

/// What a declaration says about linkage.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Internal,
    External,
    /// That of an earlier declaration, if there is one (6.2.2p4).
    Inherited,
}

impl<'a> Checker<'a> {
    pub(super) fn new_global(
        &mut self,
        name: &str,
        origin: Origin,
        ty: Type,
        span: Span,
    ) -> GlobalId {
        self.program.globals.push(Global {
            name: name.to_owned(),
            symbol: None,
            origin,
            ty,
            span,
            is_internal: !matches!(origin, Origin::Linked | Origin::Implicit),
            contents: Contents::Unknown,
            initialized_size: 0,
            attributes: Attributes::default(),
            is_used: false,
            is_inline: false,
            is_inline_only: true,
        })
    }

    pub(super) fn declare_function(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declared: &Declared,
        label: Option<Id<ast::StringLiteral>>,
        is_definition: bool,
    ) -> GlobalId {
        self.forbid_alignas(specifiers, "a function", declared.span);
        if declared.attributes.alignment > Some(4) && specifiers.alignas.is_none() {
            self.error(declared.span, "aligning a function to more than 4 bytes is not supported");
        }
        if self.types().is_variably_modified(declared.ty) {
            self.error(declared.span, "a function's result cannot depend on a value at run time");
        }
        if !is_definition {
            self.lint_redeclaration(name, declared.span);
        }
        let linkage = match specifiers.storage {
            None | Some(StorageClass::Extern) => Linkage::Inherited,
            Some(StorageClass::Static) if self.at_file_scope() => Linkage::Internal,
            Some(_) => {
                self.error(
                    declared.span,
                    format!("invalid storage class for the function '{}'", self.text(name)),
                );
                Linkage::Inherited
            }
        };
        let id = self.link(name, declared.ty, declared, linkage, label);
        let (at_file_scope, is_extern) =
            (self.at_file_scope(), specifiers.storage == Some(StorageClass::Extern));
        let global = &mut self.program.globals[id];
        global.is_inline |= specifiers.is_inline;
        if global.attributes.gnu_inline || self.options.standard == Standard::C89 {
            // GNU's older rule is nearly the reverse of the standard's.
            if is_definition {
                global.is_inline_only = specifiers.is_inline && is_extern;
            }
        } else if at_file_scope {
            global.is_inline_only &= specifiers.is_inline && !is_extern;
        }
        id
    }

    pub(super) fn declare_linked_object(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declared: &Declared,
        item: &ast::InitDeclarator,
    ) {
        let (text, span) = (self.text(name), declared.span);
        let linkage = match specifiers.storage {
            Some(StorageClass::Static) => Linkage::Internal,
            Some(StorageClass::Extern) => Linkage::Inherited,
            None => Linkage::External,
            Some(_) => {
                self.error(
                    span,
                    format!(
                        "'{text}' is outside any function, so it cannot be 'auto' or 'register'"
                    ),
                );
                Linkage::External
            }
        };
        if linkage == Linkage::Inherited && item.initializer.is_none() {
            self.lint_redeclaration(name, span);
        }
        let (mut ty, _) = self.object_type(specifiers, declared, item);
        if self.types().is_variably_modified(ty) {
            self.error(
                span,
                format!("'{text}' has linkage, so its type cannot depend on a value at run time"),
            );
            ty = Type::ERROR;
        }
        let id = self.link(name, ty, declared, linkage, item.asm_label);
        match (item.initializer, &self.program.globals[id].contents) {
            (None, Contents::Unknown) if linkage != Linkage::Inherited => {
                let global = &mut self.program.globals[id];
                global.contents = Contents::Tentative;
                global.span = span;
            }
            (None, _) => {}
            (Some(_), Contents::Data(_)) => self.report_redefinition(id, span),
            (Some(_), _) if !self.at_file_scope() => {
                self.error(
                    span,
                    format!("'{text}' is 'extern', so it cannot be initialised inside a function"),
                );
            }
            (Some(initializer), _) => {
                self.program.globals[id].span = span;
                if !self.check_object_type(name, self.program.globals[id].ty, true, span) {
                    self.program.globals[id].ty = Type::ERROR;
                }
                self.initialize_global(id, initializer);
                self.ordinary.bind(name, Meaning::Global(id, self.program.globals[id].ty), span);
            }
        }
    }

    /// For a declaration that defines nothing.
    fn lint_redeclaration(&mut self, name: Name, span: Span) {
        if !self.at_file_scope() {
            self.warn(
                warnings::NESTED_EXTERN,
                span,
                "this declaration belongs outside the function",
            );
        }
        if let Some(earlier) = self.ordinary.find(name)
            && let Meaning::Global(..) = earlier.meaning
        {
            self.warn(warnings::REDUNDANT_DECLARATION, span, "this declaration repeats another")
                .note(earlier.span, "the other is here");
        }
    }

    /// Finds or makes the global for a declaration, and brings its name into scope.
    fn link(
        &mut self,
        name: Name,
        ty: Type,
        declared: &Declared,
        linkage: Linkage,
        label: Option<Id<ast::StringLiteral>>,
    ) -> GlobalId {
        let (text, span) = (self.text(name), declared.span);
        let earlier = self
            .linked
            .get(text)
            .copied()
            .filter(|&id| self.redeclare(id, name, ty, linkage, span));
        let id = earlier.unwrap_or_else(|| {
            let id = self.new_global(text, Origin::Linked, ty, span);
            self.program.globals[id].is_internal = linkage == Linkage::Internal;
            self.linked.insert(text, id);
            id
        });
        let label = label.map(|label| self.ast.string_text(label));
        let global = &mut self.program.globals[id];
        global.attributes.merge(&declared.attributes);
        global.symbol = global.symbol.take().or(label);
        if declared.attributes.weak && global.is_internal {
            self.error(span, format!("'{text}' is static, so it cannot be weak"));
        }
        let ty = match self.ordinary.find(name).map(|binding| binding.meaning) {
            Some(Meaning::Global(seen, known))
                if seen == id && self.types().compatible(known, ty) =>
            {
                self.program.types.composite(known, ty)
            }
            // A declaration that is hidden passes on no linkage, so this one is external (6.2.2p4).
            Some(Meaning::Local(_))
                if self.program.globals[id].is_internal && !self.types().is_function(ty) =>
            {
                self.error(
                    span,
                    format!("this non-static declaration of '{text}' follows a static one"),
                );
                ty
            }
            _ => ty,
        };
        match self.ordinary.find_here(name).map(|binding| binding.meaning) {
            Some(Meaning::Global(bound, _))
                if self.program.globals[bound].origin != Origin::StaticLocal =>
            {
                self.ordinary.bind(name, Meaning::Global(id, ty), span)
            }
            _ => self.bind_unique(name, Meaning::Global(id, ty), span),
        }
        id
    }

    /// Adds a declaration to the earlier ones, unless it contradicts them (6.7p4, 6.2.2p7).
    fn redeclare(
        &mut self,
        id: GlobalId,
        name: Name,
        ty: Type,
        linkage: Linkage,
        span: Span,
    ) -> bool {
        let Global { ty: earlier, span: earlier_span, origin, is_internal, .. } =
            self.program.globals[id];
        let text = self.text(name);
        if origin == Origin::Implicit {
            return self.replace_implicit(id, ty, linkage, span);
        }
        if !self.types().compatible(earlier, ty)
            || self.types().is_function(earlier) != self.types().is_function(ty)
        {
            if !earlier.is_error() && !ty.is_error() {
                self.report_conflict(name, (ty, span), (earlier, earlier_span));
            }
            return false;
        }
        if linkage == if is_internal { Linkage::External } else { Linkage::Internal } {
            let (now, before) =
                if is_internal { ("non-static", "static") } else { ("static", "non-static") };
            self.error(span, format!("this {now} declaration of '{text}' follows a {before} one"))
                .note(earlier_span, "it is first declared here");
        }
        if let Some(difference) = self.difference_from_definition(id, ty) {
            self.error(
                span,
                format!("this prototype of '{text}' and its definition differ in {difference}"),
            )
            .note(earlier_span, "it is defined here");
            return false;
        }
        self.program.globals[id].ty = self.program.types.composite(earlier, ty);
        true
    }

    /// How a prototype contradicts an earlier definition in the old style (6.7.6.3p15).
    fn difference_from_definition(&self, id: GlobalId, ty: Type) -> Option<&'static str> {
        let defined = &self.program.globals[id].definition()?.parameters;
        let declared =
            &self.types().signature(ty).filter(|signature| signature.has_prototype)?.parameters;
        if declared.len() != defined.len() {
            return Some("the number of parameters");
        }
        let agrees =
            |(&declared, &(_, passed))| self.types().compatible_unqualified(declared, passed);
        (!declared.iter().zip(defined).all(agrees)).then_some("the type of a parameter")
    }

    /// Like gcc, forgives a function that was called before its declaration if it returns nothing.
    fn replace_implicit(&mut self, id: GlobalId, ty: Type, linkage: Linkage, span: Span) -> bool {
        let Global { ty: assumed, span: call, .. } = self.program.globals[id];
        let name = self.program.globals[id].name.clone();
        let returns_nothing =
            self.types().signature(ty).is_some_and(|signature| signature.result.is_void());
        let is_library =
            self.types().signature(assumed).is_some_and(|signature| signature.has_prototype);
        let fits = self.types().compatible(assumed, ty)
            || returns_nothing
            || is_library && self.types().is_function(ty);
        if !fits || linkage == Linkage::Internal {
            let message = match fits {
                true => format!("this static declaration of '{name}' follows a non-static one"),
                false => format!("conflicting types for '{name}'"),
            };
            let note = format!("this call declared it implicitly, as {}", self.spell(assumed));
            self.error(span, message)
                .note(call, note)
                .hint(format!("declare '{name}' before its first use"));
            return false;
        }
        let global = &mut self.program.globals[id];
        (global.ty, global.span, global.origin) = (ty, span, Origin::Linked);
        true
    }

    pub(super) fn report_conflict(
        &mut self,
        name: Name,
        (ty, span): (Type, Span),
        (earlier, earlier_span): (Type, Span),
    ) {
        let note = format!("it is first declared here, as {}", self.spell(earlier));
        self.error(
            span,
            format!("conflicting types for '{}': here it is {}", self.text(name), self.spell(ty)),
        )
        .note(earlier_span, note);
    }

    pub(super) fn report_redefinition(&mut self, id: GlobalId, span: Span) {
        let earlier = self.program.globals[id].span;
        self.error(span, format!("redefinition of '{}'", self.program.globals[id].name))
            .note(earlier, "it is first defined here");
    }

    /// At the end of the file, completes tentative definitions and reports what was never used.
    pub(super) fn finish_globals(&mut self) {
        for name in std::mem::take(&mut self.weak_names) {
            if let Some(&id) = self.linked.get(self.text(name)) {
                self.program.globals[id].attributes.weak = true;
            }
        }
        for id in self.program.globals.keys() {
            let Global { ty, span, .. } = self.program.globals[id];
            if let Contents::Tentative = self.program.globals[id].contents {
                let name = self.program.globals[id].name.clone();
                if let Kind::Array(element, Length::Unknown) = self.types().kind(ty) {
                    self.warn(
                        warnings::ODD_DECLARATION.required_if(self.program.globals[id].is_internal),
                        span,
                        format!("the array '{name}' is assumed to have one element"),
                    );
                    self.program.globals[id].ty =
                        self.program.types.array_of(element, Length::Fixed(1));
                } else {
                    self.require_complete(ty, span, || format!("the variable '{name}'"));
                }
            }
            self.lint_global(id);
        }
    }
}
