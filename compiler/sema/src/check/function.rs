//! Function definitions (C11 6.9.1), with a prototype or in the old style.

use cpu0_syntax::ast::{self, Identifier, List, StmtKind};
use cpu0_syntax::{Name, Span, warnings};

use super::Checker;
use super::declarator::{Declared, Parameters, Prototype};
use super::jump::Jumps;
use super::scope::Meaning;
use super::specifier::Specifiers;
use crate::tree::{self, Contents, Definition, GlobalId, LocalId};
use crate::types::Type;

/// What the checker knows of the function that it is in.
pub(super) struct FunctionState {
    pub name: Name,
    pub global: GlobalId,
    pub result: Type,
    pub is_variadic: bool,
    pub last_parameter: Option<LocalId>,
    pub jumps: Jumps,
}

impl Checker<'_> {
    pub(super) fn function_definition(&mut self, definition: &ast::FunctionDefinition) {
        let specifiers = self.specifiers(definition.specifiers, false);
        let mut declared =
            self.declarator(&specifiers, Some(definition.declarator), List::EMPTY, definition.span);
        let (Some(name), Some(written), Some(signature)) = (
            declared.name,
            declared.parameters.take(),
            self.types().signature(declared.ty).cloned(),
        ) else {
            return;
        };
        let (text, span) = (self.text(name), declared.span);
        let mut result = signature.result;
        if !result.is_void()
            && !self.require_complete(result, span, || format!("the result of '{text}'"))
        {
            result = Type::ERROR;
        }
        if text == "main"
            && !result.is(Type::INT)
            && !result.is_error()
            && !self.options.freestanding
        {
            self.warn(
                warnings::MAIN,
                span,
                format!("'main' should return 'int', not {}", self.spell(result)),
            );
        }
        if specifiers.is_inferred {
            self.error(span, "'__auto_type' needs a plain name with an initialiser");
        }
        self.lint_definition(name, &specifiers, signature.has_prototype, span);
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
                && (earlier.attributes.gnu_inline || self.is_c89())
                && !specifiers.is_inline
        });
        let global = self.declare_function(name, &specifiers, &declared, None, true);
        if self.program.globals[global].definition().is_some() && !is_replaceable {
            self.report_redefinition(global, span);
        }
        self.program.globals[global].contents = Contents::Pending;
        self.program.globals[global].span = span;

        self.open_scope();
        self.emitted.clear();
        let parameters = match written {
            Parameters::Prototype(prototype) => self.reopen_prototype(prototype, definition),
            Parameters::Names(names) => {
                self.old_parameters(names, definition, &declared, prototype)
            }
        };
        for &(local, _) in &parameters {
            self.check_parameter(local);
        }
        let last_parameter = parameters.last().map(|&(local, _)| local);
        let jumps = Jumps::default();
        self.function = Some(FunctionState {
            name,
            global,
            result,
            is_variadic: signature.variadic,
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

    fn lint_definition(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        has_prototype: bool,
        span: Span,
    ) {
        if !has_prototype {
            self.warn(warnings::OLD_STYLE_DEFINITION, span, "this definition is in the old style");
        }
        let is_private =
            specifiers.storage == Some(ast::StorageClass::Static) || specifiers.is_inline;
        if !is_private && self.text(name) != "main" {
            if self.earlier_prototype(name).is_none() {
                self.warn(
                    warnings::MISSING_PROTOTYPE,
                    span,
                    "this function has no earlier prototype",
                );
            }
            if !self.linked.contains_key(self.text(name)) {
                self.warn(
                    warnings::MISSING_DECLARATION,
                    span,
                    "this function has no earlier declaration",
                );
            }
        }
    }

    /// The type and place of a declaration of this function with a prototype.
    fn earlier_prototype(&self, name: Name) -> Option<(Type, Span)> {
        let global = &self.program.globals[*self.linked.get(self.text(name))?];
        let has_prototype = self.types().signature(global.ty)?.has_prototype;
        (has_prototype && global.origin == tree::Origin::Linked).then_some((global.ty, global.span))
    }

    fn reopen_prototype(
        &mut self,
        prototype: Prototype,
        definition: &ast::FunctionDefinition,
    ) -> Vec<(LocalId, Type)> {
        if let Some(first) = self.ast[definition.old_parameters].first() {
            self.error(
                first.span,
                "a function with a prototype cannot declare its parameters again",
            )
            .hint("is a ';' or a '{' missing before this?");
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
        prototype
            .locals
            .into_iter()
            .map(|local| (local, self.program.locals[local].ty.unqualified()))
            .collect()
    }

    /// 6.9.1p5 and p7.
    fn check_parameter(&mut self, local: LocalId) {
        let tree::Local { name, ty, span, .. } = self.program.locals[local];
        if name.is_none() {
            self.extension(span, "a parameter without a name in a definition");
        }
        if !self.require_complete(ty, span, || "this parameter".into()) {
            self.program.locals[local].ty = Type::ERROR;
        }
    }

    /// The parameters of `f(a, b) char *a; { ... }` (6.9.1p6).
    fn old_parameters(
        &mut self,
        names: List<Identifier>,
        definition: &ast::FunctionDefinition,
        function: &Declared,
        prototype: Option<(Type, Span)>,
    ) -> Vec<(LocalId, Type)> {
        let mut unclaimed = Vec::new();
        for declaration in &self.ast[definition.old_parameters] {
            let specifiers = self.specifiers(declaration.specifiers, false);
            for item in &self.ast[declaration.declarators] {
                let local = self.parameter(
                    &specifiers,
                    Some(item.declarator),
                    item.attributes,
                    declaration.span,
                );
                if item.initializer.is_some() {
                    self.error(
                        self.program.locals[local].span,
                        "a parameter cannot be initialised",
                    );
                }
                unclaimed.push(local);
            }
        }
        let mut parameters = Vec::with_capacity(names.len());
        let mut claimed = rustc_hash::FxHashSet::default();
        for &Identifier { name, span } in &self.ast[names] {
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
            self.error(
                self.program.locals[local].span,
                "this name is not in the function's parameter list",
            )
            .hint("is a ';' or a '{' missing before this declaration?");
        }
        if let Some(prototype) = prototype {
            self.match_prototype(&mut parameters, prototype, function.span);
        }
        parameters
    }

    fn implicit_parameter(&mut self, name: Name, span: Span) -> LocalId {
        self.warn(
            warnings::IMPLICIT_INT.required_if(!self.is_c89()),
            span,
            format!("the type of '{}' defaults to 'int'", self.text(name)),
        );
        let local = self.hidden_local(Type::INT, span);
        self.program.locals[local].name = Some(name);
        self.program.locals[local].is_parameter = true;
        self.bind_unique(name, Meaning::Local(local), span);
        local
    }

    /// 6.7.6.3p15. Like gcc, also accepts a prototype that gives a parameter's own, narrow type.
    fn match_prototype(
        &mut self,
        parameters: &mut [(LocalId, Type)],
        (prototype, declared_at): (Type, Span),
        span: Span,
    ) {
        let expected = self
            .types()
            .signature(prototype)
            .map(|signature| signature.parameters.clone())
            .unwrap_or_default();
        if expected.len() != parameters.len() {
            self.error(span, "the number of parameters does not match the prototype")
                .note(declared_at, "the prototype is here");
            return;
        }
        for ((local, passed), expected) in parameters.iter_mut().zip(expected) {
            let tree::Local { ty, span, .. } = self.program.locals[*local];
            if ![*passed, ty]
                .into_iter()
                .any(|ty| self.types().compatible_unqualified(ty, expected))
            {
                let note = format!("the prototype says {}", self.spell(expected));
                self.error(
                    span,
                    format!(
                        "this parameter's type {} does not match the prototype",
                        self.spell(ty)
                    ),
                )
                .note(declared_at, note);
            }
            *passed = expected;
        }
    }
}
