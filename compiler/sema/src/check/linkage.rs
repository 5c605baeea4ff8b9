//! Functions and objects with linkage (C11 6.2.2, 6.9.2): all the declarations of one name, in
//! any scope, describe a single [`Global`].

use cpu0_syntax::ast::StorageClass;
use cpu0_syntax::{Name, Span, warnings};

use super::Checker;
use super::declarator::Declared;
use super::scope::Meaning;
use super::specifier::Specifiers;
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
        let is_internal = !matches!(origin, Origin::Linked | Origin::Implicit);
        let plain = Global { name: name.to_owned(), is_inline_only: true, ..Global::default() };
        self.program.globals.push(Global { origin, ty, span, is_internal, ..plain })
    }

    pub(super) fn declare_function(
        &mut self,
        name: Name,
        declared: &Declared,
        is_definition: bool,
    ) -> GlobalId {
        let specifiers = &declared.specifiers;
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
                let message =
                    format!("invalid storage class for the function '{}'", self.text(name));
                self.error(declared.span, message);
                Linkage::Inherited
            }
        };
        let id = self.link(name, declared.ty, declared, linkage);
        let (at_file_scope, is_extern) =
            (self.at_file_scope(), specifiers.storage == Some(StorageClass::Extern));
        let has_gnu_inline = self.has_gnu_inline();
        let global = &mut self.program.globals[id];
        global.is_inline |= specifiers.is_inline;
        if global.attributes.gnu_inline || has_gnu_inline {
            // GNU's older rule is nearly the reverse of the standard's.
            if is_definition {
                global.is_inline_only = specifiers.is_inline && is_extern;
            }
        } else if at_file_scope {
            global.is_inline_only &= specifiers.is_inline && !is_extern;
        }
        id
    }

    pub(super) fn declare_linked_object(&mut self, name: Name, declared: &Declared) {
        let (text, span) = (self.text(name), declared.span);
        let linkage = match declared.specifiers.storage {
            Some(StorageClass::Static) => Linkage::Internal,
            Some(StorageClass::Extern) => Linkage::Inherited,
            None if declared.specifiers.is_constexpr => Linkage::Internal,
            None => Linkage::External,
            Some(_) => {
                let message = format!(
                    "'{text}' is outside any function, so it cannot be 'auto' or 'register'"
                );
                self.error(span, message);
                Linkage::External
            }
        };
        if linkage == Linkage::Inherited && declared.initializer.is_none() {
            self.lint_redeclaration(name, span);
        }
        let (mut ty, _) = self.object_type(declared);
        if self.types().is_variably_modified(ty) {
            let message =
                format!("'{text}' has linkage, so its type cannot depend on a value at run time");
            ty = self.refuse(span, message);
        }
        let earlier = self.linked.get(text).copied();
        let id = self.link(name, ty, declared, linkage);
        let Specifiers { is_constexpr, is_thread_local, .. } = declared.specifiers;
        let global = &mut self.program.globals[id];
        global.is_constexpr |= is_constexpr;
        let was_thread_local = std::mem::replace(&mut global.is_thread_local, is_thread_local);
        if earlier == Some(id) && was_thread_local != is_thread_local {
            let other = global.span;
            self.error(span, format!("only some declarations of '{text}' are thread-local"))
                .note(other, "another is here");
        }
        match (declared.initializer, &self.program.globals[id].contents) {
            (None, Contents::Unknown) if linkage != Linkage::Inherited => {
                let global = &mut self.program.globals[id];
                global.contents = Contents::Tentative;
                global.span = span;
            }
            (None, _) => {}
            (Some(_), Contents::Data(_)) => self.report_redefinition(id, span),
            (Some(_), _) if !self.at_file_scope() => {
                let message =
                    format!("'{text}' is 'extern', so it cannot be initialised inside a function");
                self.error(span, message);
            }
            (Some(initializer), _) => {
                self.program.globals[id].span = span;
                self.program.globals[id].ty =
                    self.definable_type(name, self.program.globals[id].ty, declared);
                self.initialize_global(id, initializer);
                self.ordinary.bind(name, Meaning::Global(id, self.program.globals[id].ty), span);
            }
        }
    }

    /// For a declaration that defines nothing.
    fn lint_redeclaration(&mut self, name: Name, span: Span) {
        if !self.at_file_scope() {
            let message = "this declaration belongs outside the function";
            self.warn(warnings::NESTED_EXTERN, span, message);
        }
        if let Some(earlier) = self.ordinary.find(name)
            && let Meaning::Global(..) = earlier.meaning
        {
            self.warn(warnings::REDUNDANT_DECLARATION, span, "this declaration repeats another")
                .note(earlier.span, "the other is here");
        }
    }

    /// Finds or makes the global for a declaration, and brings its name into scope.
    fn link(&mut self, name: Name, ty: Type, declared: &Declared, linkage: Linkage) -> GlobalId {
        let (text, span) = (self.text(name), declared.span);
        let earlier = self.linked.get(text).copied();
        let earlier = earlier.filter(|&id| self.redeclare(id, ty, linkage, span));
        let id = earlier.unwrap_or_else(|| {
            let id = self.new_global(text, Origin::Linked, ty, span);
            self.program.globals[id].is_internal = linkage == Linkage::Internal;
            self.linked.insert(text, id);
            id
        });
        let label = declared.asm_label.map(|label| self.ast.string_text(label));
        let global = &mut self.program.globals[id];
        global.attributes.merge(&declared.attributes);
        global.symbol = global.symbol.take().or(label);
        if declared.attributes.weak && global.is_internal {
            self.error(span, format!("'{text}' is static, so it cannot be weak"));
        }
        if declared.attributes.interrupt {
            self.check_handler(text, ty, span);
        }
        let ty = match self.ordinary.meaning(name) {
            Some(Meaning::Global(seen, known))
                if seen == id && self.types().compatible(known, ty) =>
            {
                self.program.types.composite(known, ty)
            }
            // A declaration that is hidden passes on no linkage, so this one is external (6.2.2p4).
            Some(Meaning::Local(_))
                if self.program.globals[id].is_internal && !self.types().is_function(ty) =>
            {
                let message =
                    format!("this non-static declaration of '{text}' follows a static one");
                self.error(span, message);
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
    fn redeclare(&mut self, id: GlobalId, ty: Type, linkage: Linkage, span: Span) -> bool {
        let Global { ty: earlier, span: earlier_span, origin, is_internal, .. } =
            self.program.globals[id];
        let text = &self.program.globals[id].name.clone();
        if origin == Origin::Implicit {
            return self.replace_implicit(id, ty, linkage, span);
        }
        if !self.types().compatible(earlier, ty)
            || self.types().is_function(earlier) != self.types().is_function(ty)
        {
            if !earlier.is_error() && !ty.is_error() {
                self.report_conflict(text, (ty, span), (earlier, earlier_span));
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
            let message =
                format!("this prototype of '{text}' and its definition differ in {difference}");
            self.error(span, message).note(earlier_span, "it is defined here");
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

    /// Each declaration is given by its type and its place.
    pub(super) fn report_conflict(&mut self, name: &str, new: (Type, Span), old: (Type, Span)) {
        let message = format!("conflicting types for '{name}': here it is {}", self.spell(new.0));
        let note = format!("it is first declared here, as {}", self.spell(old.0));
        self.error(new.1, message).note(old.1, note);
    }

    pub(super) fn report_redefinition(&mut self, id: GlobalId, span: Span) {
        let earlier = self.program.globals[id].span;
        self.error(span, format!("redefinition of '{}'", self.program.globals[id].name))
            .note(earlier, "it is first defined here");
    }

    fn check_function_attributes(&mut self, id: GlobalId) {
        let Global { ty, span, attributes, .. } = self.program.globals[id];
        let Some(name) = attributes.for_functions() else { return };
        if !self.types().is_function(ty) && !ty.is_error() {
            self.error(span, format!("only a function can have the attribute '{name}'"));
        } else if attributes.naked && attributes.interrupt {
            self.error(span, "a function cannot be both 'naked' and 'interrupt'");
        }
        // The start-up code calls it.
        self.program.globals[id].is_used |=
            attributes.constructor.or(attributes.destructor).is_some();
    }

    /// At the end of the file, completes tentative definitions and reports what was never used.
    pub(super) fn finish_globals(&mut self) {
        self.finish_aliases();
        for id in self.program.globals.keys() {
            let Global { ty, span, .. } = self.program.globals[id];
            if let Contents::Tentative = self.program.globals[id].contents {
                let name = self.program.globals[id].name.clone();
                if let Kind::Array(element, Length::Unknown) = self.types().kind(ty) {
                    let message = format!("the array '{name}' is assumed to have one element");
                    self.warn(
                        warnings::ODD_DECLARATION.required_if(self.program.globals[id].is_internal),
                        span,
                        message,
                    );
                    self.program.globals[id].ty =
                        self.program.types.array_of(element, Length::Fixed(1));
                } else {
                    self.require_complete(ty, span, || format!("the variable '{name}'"));
                }
            }
            self.check_function_attributes(id);
            self.lint_global(id);
        }
    }
}
