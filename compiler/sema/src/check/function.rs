//! Function definitions (C11 6.9.1), with a prototype or in the old style.

use cpu0_syntax::ast::{self, Declaration, Identifier, List, StmtKind};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::Checker;
use super::declarator::{Declared, Parameters, Prototype};
use super::jump::Jumps;
use super::scope::Meaning;
use crate::tree::{self, Contents, Definition, GlobalId, Local, LocalId};
use crate::types::Type;

/// Each parameter, and the type in which it arrives.
type Passed = Vec<(LocalId, Type)>;

/// What the checker knows of the function that it is in.
pub(super) struct FunctionState {
    pub name: Name,
    pub global: GlobalId,
    pub result: Type,
    pub is_variadic: bool,
    /// Its heading has a list of names or lacks a type, as only C89 allows.
    pub is_old_style: bool,
    pub last_parameter: Option<LocalId>,
    pub jumps: Jumps,
}

impl Checker<'_> {
    pub(super) fn function_definition(&mut self, definition: &ast::FunctionDefinition) {
        let specifiers = self.specifiers(definition.specifiers);
        let mut declared =
            self.declarator(&specifiers, Some(definition.declarator), List::EMPTY, definition.span);
        let Some((name, written)) = declared.name.zip(declared.parameters.take()) else { return };
        let Some(signature) = self.types().signature(declared.ty).cloned() else { return };
        let (text, span) = (self.text(name), declared.span);
        let mut result = signature.result;
        if !result.is_void()
            && !self.require_complete(result, span, || format!("the result of '{text}'"))
        {
            result = Type::ERROR;
        }
        let is_main = text == "main" && !self.options.freestanding;
        if is_main && !result.is(Type::INT) && !result.is_error() {
            let message = format!("'main' should return 'int', not {}", self.spell(result));
            self.warn(warnings::MAIN, span, message);
        }
        if specifiers.is_inferred {
            self.error(span, "'__auto_type' needs a plain name with an initialiser");
        }
        self.withdraw(name);
        if specifiers.is_constexpr || specifiers.is_thread_local {
            self.error(span, "a function cannot be 'constexpr' or thread-local");
        }
        let is_old_style = specifiers.is_implicit_int
            || matches!(written, Parameters::Names(names) if !names.is_empty());
        self.lint_definition(name, &declared, signature.has_prototype);
        let prototype = self.earlier_prototype(name).filter(|_| !signature.has_prototype);
        if let Some((ty, _)) = prototype {
            // The definition takes on the prototype, against which its parameters are checked below.
            let mut adopted = self.types().signature(ty).cloned().unwrap_or(signature.clone());
            adopted.result = signature.result;
            declared.ty = self.program.types.function(adopted);
        }
        // GNU's `extern inline` definition may give way to an ordinary one.
        let is_replaceable = self.linked.get(text).is_some_and(|&earlier| {
            let earlier = &self.program.globals[earlier];
            earlier.is_inline_only
                && !earlier.is_internal
                && (earlier.attributes.gnu_inline || self.has_gnu_inline())
                && !specifiers.is_inline
        });
        let global = self.declare_function(name, &declared, true);
        if self.program.globals[global].definition().is_some() && !is_replaceable {
            self.report_redefinition(global, span);
        }
        self.program.globals[global].contents = Contents::Pending;
        self.program.globals[global].span = span;

        self.open_scope();
        self.emitted.clear();
        let old = &self.ast[definition.old_parameters];
        let mut parameters = match written {
            Parameters::Prototype(prototype) => self.reopen_prototype(prototype, old),
            Parameters::Names(names) => self.old_parameters(&self.ast[names], old),
        };
        if let Some(prototype) = prototype {
            self.match_prototype(&mut parameters, prototype, span);
        }
        for &(local, _) in &parameters {
            self.check_parameter(local);
        }
        let last_parameter = parameters.last().map(|&(local, _)| local);
        let (is_variadic, jumps) = (signature.variadic, Jumps::default());
        self.function = Some(FunctionState {
            name,
            global,
            result,
            is_variadic,
            is_old_style,
            last_parameter,
            jumps,
        });
        for length in std::mem::take(&mut self.lengths) {
            self.emit(tree::StmtKind::Expr(length), span);
        }

        // The parameters and the outermost block share one scope (6.2.1p4).
        let ast::Stmt { kind, span: braces } = self.ast[definition.body];
        if let StmtKind::Block(items) = kind {
            self.block_items(&self.ast[items]);
        }
        let body = self.close_block(0, braces);
        let numbered_labels = self.finish_jumps();
        self.function = None;
        let end = braces.last().span();
        self.program.globals[global].contents =
            Contents::Code(Box::new(Definition { parameters, body, numbered_labels, end }));
    }

    fn lint_definition(&mut self, name: Name, declared: &Declared, has_prototype: bool) {
        let Declared { specifiers, span, .. } = *declared;
        if !has_prototype && self.options.standard == Standard::C23 {
            self.warn(warnings::ODD_DECLARATION, span, "C23 has no definitions in the old style");
        } else if !has_prototype {
            self.warn(warnings::OLD_STYLE_DEFINITION, span, "this definition is in the old style");
        }
        let is_private =
            specifiers.storage == Some(ast::StorageClass::Static) || specifiers.is_inline;
        if !is_private && self.text(name) != "main" {
            if self.earlier_prototype(name).is_none() {
                let message = "this function has no earlier prototype";
                self.warn(warnings::MISSING_PROTOTYPE, span, message);
            }
            if !self.linked.contains_key(self.text(name)) {
                let message = "this function has no earlier declaration";
                self.warn(warnings::MISSING_DECLARATION, span, message);
            }
        }
    }

    /// The type and place of a declaration of this function with a prototype.
    fn earlier_prototype(&self, name: Name) -> Option<(Type, Span)> {
        let global = &self.program.globals[*self.linked.get(self.text(name))?];
        let has_prototype = self.types().signature(global.ty)?.has_prototype;
        (has_prototype && global.origin == tree::Origin::Linked).then_some((global.ty, global.span))
    }

    fn reopen_prototype(&mut self, prototype: Prototype, old: &[Declaration]) -> Passed {
        if let Some(first) = old.first() {
            let message = "a function with a prototype cannot declare its parameters again";
            self.error(first.span, message).hint("is a ';' or a '{' missing before this?");
        }
        if let Some(star) = prototype.star {
            self.error(star, "'[*]' is allowed only in a prototype, not in a definition");
        }
        for binding in prototype.ordinary {
            self.lint_shadow(binding.name, binding.span);
            self.ordinary.bind(binding.name, binding.meaning, binding.span);
        }
        for binding in prototype.tags {
            self.tags.bind(binding.name, binding.meaning, binding.span);
        }
        self.lengths.extend(prototype.lengths);
        let passed = |local| (local, self.program.locals[local].ty.unqualified());
        prototype.locals.into_iter().map(passed).collect()
    }

    /// 6.9.1p5 and p7.
    fn check_parameter(&mut self, local: LocalId) {
        let Local { name, ty, span, .. } = self.program.locals[local];
        if name.is_none() {
            self.since(Standard::C23, span, "a parameter without a name in a definition");
        }
        if !self.require_complete(ty, span, || "this parameter".into()) {
            self.program.locals[local].ty = Type::ERROR;
        }
    }

    /// The parameters of `f(a, b) char *a; { ... }` (6.9.1p6).
    fn old_parameters(&mut self, names: &[Identifier], declarations: &[Declaration]) -> Passed {
        let mut unclaimed = Vec::new();
        for &Declaration { specifiers, declarators, span } in declarations {
            let specifiers = self.specifiers(specifiers);
            for item in &self.ast[declarators] {
                let local =
                    self.parameter(&specifiers, Some(item.declarator), item.attributes, span);
                if item.initializer.is_some() {
                    let message = "a parameter cannot be initialised";
                    self.error(self.program.locals[local].span, message);
                }
                unclaimed.push(local);
            }
        }
        let mut parameters = Vec::with_capacity(names.len());
        let mut claimed = rustc_hash::FxHashSet::default();
        for &Identifier { name, span } in names {
            let local = match self.ordinary.find_here(name).map(|binding| binding.meaning) {
                Some(Meaning::Local(local)) => local,
                _ => self.implicit_parameter(name, span),
            };
            if !claimed.insert(local) {
                self.error(span, format!("two parameters are named '{}'", self.text(name)));
            }
            parameters.push((local, self.types().argument_promoted(self.program.locals[local].ty)));
        }
        for local in unclaimed.into_iter().filter(|local| !claimed.contains(local)) {
            let message = "this name is not in the function's parameter list";
            self.error(self.program.locals[local].span, message)
                .hint("is a ';' or a '{' missing before this declaration?");
        }
        parameters
    }

    fn implicit_parameter(&mut self, name: Name, span: Span) -> LocalId {
        let message = format!("the type of '{}' defaults to 'int'", self.text(name));
        self.warn(warnings::IMPLICIT_INT.required_if(!self.is_c89()), span, message);
        let local = Local { name: Some(name), ty: Type::INT, span, ..Local::default() };
        self.add_local(Local { is_parameter: true, ..local })
    }

    /// 6.7.6.3p15. Like gcc, also accepts a prototype that gives a parameter's own, narrow type.
    fn match_prototype(&mut self, parameters: &mut Passed, prototype: (Type, Span), span: Span) {
        let (signature, declared_at) = (self.types().signature(prototype.0), prototype.1);
        let expected = signature.map(|signature| signature.parameters.clone()).unwrap_or_default();
        if expected.len() != parameters.len() {
            self.error(span, "the number of parameters does not match the prototype")
                .note(declared_at, "the prototype is here");
            return;
        }
        for ((local, passed), expected) in parameters.iter_mut().zip(expected) {
            let Local { ty, span, .. } = self.program.locals[*local];
            let agrees = |ty| self.types().compatible_unqualified(ty, expected);
            if !agrees(*passed) && !agrees(ty) {
                let note = format!("the prototype says {}", self.spell(expected));
                let message = format!(
                    "this parameter's type {} does not match the prototype",
                    self.spell(ty)
                );
                self.error(span, message).note(declared_at, note);
            }
            *passed = expected;
        }
    }
}
