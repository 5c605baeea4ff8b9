//! Function calls (C11 6.5.2.2), and variadic arguments (7.16).

use cpu0_syntax::ast::{self, Id};
use cpu0_syntax::{Name, Span, warnings};

use super::Checker;
use super::assignment::Purpose;
use super::atomic::is_atomic_builtin;
use super::scope::Meaning;
use crate::library;
use crate::tree::{Arguments, ExprId, ExprKind, GlobalId, Origin};
use crate::types::{Signature, Type};

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: Id<ast::Expr>,
        arguments: &[Id<ast::Expr>],
        span: Span,
    ) -> ExprId {
        let ast::Expr { kind, span: callee_span } = self.ast[callee];
        if let ast::ExprKind::Name(name) = kind
            && self.ordinary.find(name).is_none()
        {
            if let Some(builtin) = self.text(name).strip_prefix("__builtin_") {
                return self.builtin(builtin, arguments, span);
            }
            if arguments.is_empty() && self.is_unreachable(name) {
                return self.builtin("unreachable", arguments, span);
            }
            if is_atomic_builtin(self.text(name)) {
                return self.atomic_builtin(self.text(name), arguments, span);
            }
            self.declare_implicitly(name, callee_span);
        }
        let callee = self.value(callee);
        let arguments = self.argument_values(arguments);
        self.checked_call(callee, arguments, span)
    }

    /// C89 takes an unknown function for `int name()`. Like gcc, we know the library's better.
    fn declare_implicitly(&mut self, name: Name, span: Span) {
        let text = self.text(name);
        let hint =
            self.hint_for_undeclared(text).unwrap_or_else(|| "declare it before this call".into());
        let message = format!("implicit declaration of the function '{text}'");
        self.warn(warnings::IMPLICIT_FUNCTION.required_if(!self.is_c89()), span, message)
            .hint(hint);
        let known = library::signature(text, &mut self.program.types)
            .filter(|_| !self.options.freestanding);
        let assumed = Signature { result: Type::INT, ..Signature::default() };
        let global = self.assumed_function(text, known.unwrap_or(assumed), span);
        self.ordinary.bind(name, Meaning::Global(global, self.program.globals[global].ty), span);
    }

    /// The function of this name, which gets this signature if it has never been declared.
    pub(super) fn assumed_function(
        &mut self,
        name: &'a str,
        signature: Signature,
        span: Span,
    ) -> GlobalId {
        self.linked.get(name).copied().unwrap_or_else(|| {
            let ty = self.program.types.function(signature);
            let global = self.new_global(name, Origin::Implicit, ty, span);
            self.linked.insert(name, global);
            global
        })
    }

    pub(super) fn describe_callee(&self, callee: ExprId) -> String {
        self.program.addressed_global(callee).map_or("this function".into(), |global| {
            format!("'{}'", self.program.globals[global].name)
        })
    }

    pub(super) fn checked_call(
        &mut self,
        callee: ExprId,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> ExprId {
        let function = self.pointee(callee).unwrap_or(Type::ERROR);
        let Some(signature) = self.types().signature(function) else {
            if self.is_wrong(callee) {
                return callee;
            }
            let message =
                format!("this is not a function: its type is {}", self.spell_type_of(callee));
            return self.invalid(self.span_of(callee), message);
        };
        let (result, expected) = (signature.result, signature.parameters.len());
        let given = arguments.len();
        if signature.has_prototype && (given < expected || given > expected && !signature.variadic)
        {
            let amount = if given < expected { "few" } else { "many" };
            let at_least = if signature.variadic { "at least " } else { "" };
            let (name, global) =
                (self.describe_callee(callee), self.program.addressed_global(callee));
            let declared = global.map(|global| self.program.globals[global].span);
            let message = format!(
                "too {amount} arguments to {name}: it takes {at_least}{expected}, not {given}"
            );
            self.error(span, message).note(declared, "it is declared here");
            return self.poison(span);
        }
        for (position, argument) in arguments.iter_mut().enumerate() {
            let ty = match self
                .types()
                .signature(function)
                .and_then(|signature| signature.parameters.get(position))
            {
                Some(&parameter) => parameter,
                None => self.types().argument_promoted(self.promoted_type(*argument)),
            };
            *argument = self.coerce(*argument, ty, Purpose::Argument { position, callee });
        }
        if !result.is_void()
            && !self.require_complete(result, span, || "the result of this call".into())
        {
            return self.poison(span);
        }
        if let Some(global) = self.program.addressed_global(callee) {
            self.lint_format(global, &arguments, span);
            if let Some(replacement) = self.library_call(global, &arguments, result, span) {
                return replacement;
            }
        }
        let start = self.program.arguments.len() as u32;
        self.program.arguments.extend(arguments);
        let arguments = Arguments { start, end: self.program.arguments.len() as u32 };
        self.node(ExprKind::Call { callee, arguments }, result, span)
    }

    /// An operand that must be a `va_list` object.
    pub(super) fn variadic_list(&mut self, list: Id<ast::Expr>) -> Option<ExprId> {
        let list = self.expression(list);
        if !self.type_of(list).is(Type::VA_LIST) && !self.is_wrong(list) {
            let message = format!("this must be a 'va_list', not {}", self.spell_type_of(list));
            return self.refuse(self.span_of(list), message);
        }
        self.check_modifiable(list).then_some(list)
    }

    pub(super) fn variadic_start(
        &mut self,
        list: Id<ast::Expr>,
        last: Option<Id<ast::Expr>>,
        span: Span,
    ) -> ExprId {
        let (list, last) = (self.variadic_list(list), last.map(|last| self.expression(last)));
        let Some(function) = self.function.as_ref().filter(|function| function.is_variadic) else {
            return self.invalid(span, "'va_start' is used in a function without '...'");
        };
        if let Some(last) = last
            && !matches!(self.kind_of(last), ExprKind::Local(local) if Some(local) == function.last_parameter)
        {
            let message = "the second argument of 'va_start' is not the last named parameter";
            self.warn(warnings::VARARGS, self.span_of(last), message);
        }
        let value = self.node(ExprKind::VariadicStart, Type::VA_LIST, span);
        self.set_va_list(list, value, span)
    }

    pub(super) fn set_va_list(
        &mut self,
        list: Option<ExprId>,
        value: ExprId,
        span: Span,
    ) -> ExprId {
        let Some(target) = list else { return self.poison(span) };
        let value = self.coerce(value, Type::VA_LIST, Purpose::Assignment);
        let assignment = self.node(ExprKind::Assign { target, value }, Type::VA_LIST, span);
        self.convert(assignment, Type::VOID)
    }

    pub(super) fn variadic_argument(
        &mut self,
        list: Id<ast::Expr>,
        name: Id<ast::TypeName>,
        span: Span,
    ) -> ExprId {
        let list = self.variadic_list(list);
        let (ty, lengths) = self.type_name_and_lengths(name);
        let is_complete = self.require_complete(ty, span, || "the result of 'va_arg'".into());
        let Some(list) = list.filter(|_| is_complete) else { return self.poison(span) };
        if self.types().is_array(ty) {
            let message = "an array is passed as a pointer, so 'va_arg' cannot take one";
            return self.invalid(span, message);
        }
        let passed = self.types().argument_promoted(ty);
        if !self.types().compatible_unqualified(ty, passed) {
            let message = format!("{} is promoted when it is passed through '...'", self.spell(ty));
            self.warn(warnings::VARARGS, span, message)
                .hint("ask 'va_arg' for the promoted type, 'int' or 'double'");
        }
        let argument = self.node(ExprKind::VariadicNext(list), passed, span);
        let argument = self.convert(argument, ty);
        self.after(lengths, argument)
    }
}
