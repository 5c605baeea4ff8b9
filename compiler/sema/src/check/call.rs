//! Function calls (C11 6.5.2.2), and variadic arguments (7.16).

use cpu0_syntax::ast::{self, Id};
use cpu0_syntax::{Name, Span, warnings};

use super::Checker;
use super::assignment::Purpose;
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
            self.declare_implicitly(name, callee_span);
        }
        let callee = self.value(callee);
        let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
        self.checked_call(callee, arguments, span)
    }

    /// C89 takes an unknown function for `int name()`. Like gcc, we know the library's better.
    fn declare_implicitly(&mut self, name: Name, span: Span) {
        let text = self.text(name);
        let hint =
            self.hint_for_undeclared(text).unwrap_or_else(|| "declare it before this call".into());
        self.warn(
            warnings::IMPLICIT_FUNCTION.required_if(!self.is_c89()),
            span,
            format!("implicit declaration of the function '{text}'"),
        )
        .hint(hint);
        let known = library::signature(text, &mut self.program.types)
            .filter(|_| !self.options.freestanding);
        let assumed = Signature {
            result: Type::INT,
            parameters: Vec::new(),
            variadic: false,
            has_prototype: false,
        };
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
        let function = self.types().pointee(self.type_of(callee)).unwrap_or(Type::ERROR);
        let Some(signature) = self.types().signature(function) else {
            if self.is_wrong(callee) {
                return callee;
            }
            return self.invalid(
                self.span_of(callee),
                format!("this is not a function: its type is {}", self.spell_type_of(callee)),
            );
        };
        let (result, expected) = (signature.result, signature.parameters.len());
        if signature.has_prototype
            && (arguments.len() < expected || arguments.len() > expected && !signature.variadic)
        {
            self.report_argument_count(callee, arguments.len(), expected, signature.variadic, span);
            return self.poison(span);
        }
        for (position, argument) in arguments.iter_mut().enumerate() {
            let parameter = self
                .types()
                .signature(function)
                .and_then(|signature| signature.parameters.get(position));
            let ty = parameter
                .copied()
                .unwrap_or_else(|| self.types().argument_promoted(self.promoted_type(*argument)));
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

    fn report_argument_count(
        &mut self,
        callee: ExprId,
        given: usize,
        expected: usize,
        variadic: bool,
        span: Span,
    ) {
        let amount = if given < expected { "few" } else { "many" };
        let at_least = if variadic { "at least " } else { "" };
        let declared =
            self.program.addressed_global(callee).map(|global| self.program.globals[global].span);
        let message = format!(
            "too {amount} arguments to {}: it takes {at_least}{expected}, not {given}",
            self.describe_callee(callee)
        );
        let report = self.error(span, message);
        if let Some(declared) = declared {
            report.note(declared, "it is declared here");
        }
    }

    /// An operand that must be a `va_list` object.
    pub(super) fn variadic_list(&mut self, list: Id<ast::Expr>) -> Option<ExprId> {
        let list = self.expression(list);
        if !self.type_of(list).is(Type::VA_LIST) && !self.is_wrong(list) {
            self.error(
                self.span_of(list),
                format!("this must be a 'va_list', not {}", self.spell_type_of(list)),
            );
            return None;
        }
        self.check_modifiable(list).then_some(list)
    }

    pub(super) fn variadic_start(
        &mut self,
        list: Id<ast::Expr>,
        last: Id<ast::Expr>,
        span: Span,
    ) -> ExprId {
        let (list, last) = (self.variadic_list(list), self.expression(last));
        let Some(function) = self.function.as_ref().filter(|function| function.is_variadic) else {
            return self.invalid(span, "'va_start' is used in a function without '...'");
        };
        if !matches!(self.kind_of(last), ExprKind::Local(local) if Some(local) == function.last_parameter)
        {
            self.warn(
                warnings::VARARGS,
                self.span_of(last),
                "the second argument of 'va_start' is not the last named parameter",
            );
        }
        let value = self.node(ExprKind::VariadicStart, Type::VA_LIST, span);
        self.set_variadic_list(list, value, span)
    }

    pub(super) fn set_variadic_list(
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
            return self
                .invalid(span, "an array is passed as a pointer, so 'va_arg' cannot take one");
        }
        let passed = self.types().argument_promoted(ty);
        if !self.types().compatible_unqualified(ty, passed) {
            self.warn(
                warnings::VARARGS,
                span,
                format!("{} is promoted when it is passed through '...'", self.spell(ty)),
            )
            .hint("ask 'va_arg' for the promoted type, 'int' or 'double'");
        }
        let argument = self.node(ExprKind::VariadicNext(list), passed, span);
        let argument = self.convert(argument, ty);
        self.after(lengths, argument)
    }
}
