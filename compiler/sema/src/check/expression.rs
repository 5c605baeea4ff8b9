//! Expressions (C11 6.5): the dispatch, primary expressions, and the operators that take a type.

use cpu0_syntax::ast::{self, Encoding, FloatSuffix, Id, List, TypeOrExpr};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::scope::Meaning;
use super::{Checker, suggest};
use crate::library;
use crate::tree::{Contents, Datum, ExprId, ExprKind, GlobalId, Origin};
use crate::types::{Integer, Length, Qualifiers, Rank, Type};

impl Checker<'_> {
    /// Checks an expression. The result may still designate an object: see [`Self::rvalue`].
    pub(super) fn expression(&mut self, expr: Id<ast::Expr>) -> ExprId {
        let span = self.ast[expr].span;
        self.nested(span, |this| this.dispatch(expr)).unwrap_or_else(|| self.poison(span))
    }

    fn dispatch(&mut self, expr: Id<ast::Expr>) -> ExprId {
        use ast::BinaryOp::{LogicalAnd, LogicalOr};
        use ast::ExprKind as Written;
        let ast::Expr { kind, span } = self.ast[expr];
        self.lint_expression_form(kind, span);
        match kind {
            Written::Name(name) => self.identifier(name, span),
            Written::Integer { value, decimal, unsigned, longs } => {
                self.constant(value, literal_type(value, decimal, unsigned, longs), span)
            }
            Written::Float { value, suffix } => {
                self.float_constant(value, float_type(suffix), span)
            }
            Written::Character { value, encoding: Encoding::Plain } => {
                self.constant(value as u64, Type::INT, span)
            }
            Written::Character { value, encoding: Encoding::Utf8 } => {
                self.constant(value as u64, Type::UNSIGNED_CHAR, span)
            }
            Written::Character { value, encoding } => {
                self.constant(value as u64, unit_type(encoding), span)
            }
            Written::String(string) => {
                let ast::StringLiteral { encoding, bytes, .. } = self.ast[string];
                let is_unsigned =
                    encoding == Encoding::Utf8 && self.options.standard == Standard::C23;
                let unit = if is_unsigned { Type::UNSIGNED_CHAR } else { unit_type(encoding) };
                self.string(unit, &self.ast[bytes], span)
            }
            // Outside a list it stands between two comma operators, and its value is not used.
            Written::Embedded(_) => self.constant(0, Type::INT, span),
            Written::Unary { op, operand } => self.unary(op, operand, span),
            Written::Binary { op: op @ (LogicalAnd | LogicalOr), left, right, .. } => {
                self.logical(op, left, right, span)
            }
            Written::Binary { op, left, right, at } => {
                self.lint_precedence(op, left, right);
                let (left, right) = (self.value(left), self.value(right));
                self.binary_operation(op, left, right, at.span(), span)
            }
            Written::Assign { op, target, value, .. } => self.assignment(op, target, value, span),
            Written::Comma { left, right } => {
                let (left, right) = (self.value(left), self.value(right));
                self.lint_discarded(left);
                self.node(ExprKind::Comma(left, right), self.type_of(right), span)
            }
            Written::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, span)
            }
            Written::Cast { ty, operand } => self.cast(ty, operand, span),
            Written::Call { callee, arguments } => self.call(callee, &self.ast[arguments], span),
            Written::Index { base, index } => {
                let base = self.expression(base);
                let (base, index) = (self.subscripted(base), self.value(index));
                self.subscript(base, index, span)
            }
            Written::Member { base, member, arrow, at } => {
                self.member_access(base, member, arrow, Span { start: at, end: span.end }, span)
            }
            Written::CompoundLiteral { ty, initializer } => {
                self.compound_literal(ty, initializer, span)
            }
            Written::Sizeof(operand) => self.size_of(operand, span),
            Written::Alignof(operand) => self.align_of(operand, span),
            Written::Generic { control, associations } => {
                self.generic_selection(control, associations, span)
            }
            Written::Statement(block) => self.statement_expression(block, span),
            Written::LabelAddress(name) => self.label_address(name, span),
            Written::VaArg { list, ty } => self.variadic_argument(list, ty, span),
            Written::ConvertVector { operand, ty } => self.convert_vector(operand, ty, span),
            Written::Offsetof { ty, path } => self.offset_of(ty, path, span),
            Written::TypesCompatible(first, second) => {
                let [first, second] = [first, second].map(|name| {
                    let (ty, _) = self.type_name_and_lengths(name);
                    self.program.types.stripped(ty)
                });
                let are_same = self.counts_as_same(first, second);
                self.constant(are_same.into(), Type::INT, span)
            }
        }
    }

    fn identifier(&mut self, name: Name, span: Span) -> ExprId {
        if self
            .being_inferred
            .is_some_and(|(own, count)| own == name && !self.ordinary.is_bound_since(name, count))
        {
            let message = format!(
                "'{}' is used in its own initialiser, before it has a type",
                self.text(name)
            );
            return self.invalid(span, message);
        }
        match self.use_name(name, span) {
            Some(Meaning::Local(local)) => {
                self.program.locals[local].mentions += 1;
                self.node(ExprKind::Local(local), self.program.locals[local].ty, span)
            }
            Some(Meaning::Global(global, ty)) => {
                let object = self.global(global, span);
                self.program.expressions[object].ty = ty;
                object
            }
            Some(Meaning::Enumerator(bits, ty)) => self.constant(bits, ty, span),
            Some(Meaning::Typedef(_)) => {
                self.invalid(span, format!("'{}' is a type, not a value", self.text(name)))
            }
            Some(Meaning::Undeclared) => self.poison(span),
            None => self.undeclared(name, span),
        }
    }

    pub(super) fn global(&mut self, id: GlobalId, span: Span) -> ExprId {
        let global = &mut self.program.globals[id];
        global.is_used = true;
        if global.attributes.deprecated {
            let message = format!("'{}' is deprecated", global.name);
            self.warn(warnings::DEPRECATED, span, message);
        }
        self.node(ExprKind::Global(id), self.program.globals[id].ty, span)
    }

    fn undeclared(&mut self, name: Name, span: Span) -> ExprId {
        let text = self.text(name);
        // 6.4.2.2.
        if let "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" = text {
            let function = self.function.as_ref().map_or("", |function| self.text(function.name));
            match text {
                "__func__" => self.since(Standard::C99, span, "'__func__'"),
                _ => self.extension(span, "this spelling of '__func__'"),
            }
            let element = self.program.types.qualified(Type::CHAR, Qualifiers::CONST);
            return self.string(element, function.as_bytes(), span);
        }
        if let Some(constant) = self.new_constant(text, span) {
            return constant;
        }
        let hint = self.hint_for_undeclared(text);
        self.error(span, format!("'{text}' is not declared")).maybe_hint(hint);
        self.ordinary.bind(name, Meaning::Undeclared, span);
        self.poison(span)
    }

    pub(super) fn hint_for_undeclared(&self, name: &str) -> Option<String> {
        // Each search reads every name in scope, so only the first few messages get one.
        const MAX_SEARCHES: usize = 200;
        if let Some(header) = library::heading_of(suggest::HEADERS, name) {
            return Some(format!("add '#include <{header}>'"));
        }
        let candidates = self.ordinary.names().map(|name| self.text(name));
        (self.diagnostics.len() < MAX_SEARCHES).then(|| suggest::similar(name, candidates))?
    }

    /// A static array of these big-endian code units and a zero (6.4.5p6).
    fn string(&mut self, element: Type, units: &[u8], span: Span) -> ExprId {
        let size = self.types().bytes(element) as usize;
        let mut bytes = [units, &[0; 4][..size]].concat();
        if self.options.little_endian {
            bytes.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        let ty = self.program.types.array_of(element, Length::Fixed((bytes.len() / size) as u32));
        let key = (element, bytes);
        let global = self.strings.get(&key).copied().unwrap_or_else(|| {
            let global = self.new_global("string", Origin::Text, ty, span);
            self.program.globals[global].contents =
                Contents::Data(vec![(0, Datum::Bytes(key.1.clone()))]);
            self.strings.insert(key, global);
            global
        });
        self.node(ExprKind::Global(global), ty, span)
    }

    /// The operand of `sizeof`, `_Alignof` or `typeof`.
    pub(super) fn unevaluated_operand(&mut self, expr: Id<ast::Expr>, operator: &str) -> ExprId {
        let operand = self.skipped_if(true, |this| this.expression(expr));
        let ExprKind::Member { bits: Some(_), .. } = self.kind_of(operand) else { return operand };
        self.invalid(self.span_of(operand), format!("'{operator}' cannot apply to a bit-field"))
    }

    /// Whether `what` can take the size of a type. As in gcc, `void` and functions have one.
    pub(super) fn has_size(&mut self, ty: Type, what: &str, span: Span) -> bool {
        if ty.is_void() || self.types().is_function(ty) {
            let message = format!("in standard C, {} has no size", self.spell(ty));
            self.warn(warnings::POINTER_ARITHMETIC, span, message);
            return true;
        }
        self.require_complete(ty, span, || what.into())
    }

    /// 6.5.3.4. The operand is evaluated only if it is a variable-length array.
    fn size_of(&mut self, operand: TypeOrExpr, span: Span) -> ExprId {
        let (ty, effects) = match operand {
            TypeOrExpr::Type(name) => self.type_name_and_lengths(name),
            TypeOrExpr::Expr(expr) => {
                let operand = self.unevaluated_operand(expr, "sizeof");
                let ty = self.type_of(operand);
                if matches!(self.kind_of(operand), ExprKind::Local(local) if self.program.locals[local].was_array)
                {
                    let message =
                        "an array parameter is a pointer, so this is the size of a pointer";
                    self.warn(warnings::SIZEOF_ARRAY_ARGUMENT, span, message)
                        .hint("pass the length as another parameter");
                }
                let is_evaluated = self.types().is_variable_array(ty);
                (ty, Vec::from_iter(is_evaluated.then(|| self.address(operand))))
            }
        };
        if !self.has_size(ty, "the operand of 'sizeof'", span) {
            return self.poison(span);
        }
        let size = self.size_expression(ty, span);
        if self.types().is_variable_array(ty) { self.after(effects, size) } else { size }
    }

    fn align_of(&mut self, operand: TypeOrExpr, span: Span) -> ExprId {
        let (ty, declared) = match operand {
            TypeOrExpr::Type(name) => (self.type_name_and_lengths(name).0, None),
            TypeOrExpr::Expr(expr) => {
                let operand = self.unevaluated_operand(expr, "_Alignof");
                let declared = match self.kind_of(operand) {
                    ExprKind::Local(local) => self.program.locals[local].alignment,
                    ExprKind::Global(global) => self.program.globals[global].attributes.alignment,
                    ExprKind::Member { base, offset, .. } => {
                        let within = self.types().align_of(self.type_of(base))
                            | self.types().align_of(self.type_of(operand));
                        Some(1 << (within | offset).trailing_zeros())
                    }
                    _ => None,
                };
                (self.types().innermost_element(self.type_of(operand)), declared)
            }
        };
        if !self.has_size(ty, "the operand of '_Alignof'", span) {
            return self.poison(span);
        }
        self.constant(declared.unwrap_or(self.types().align_of(ty)).into(), Type::SIZE, span)
    }

    /// Compatibility, for a program that asks. Without `-std=`, it gets the answer of C11.
    fn counts_as_same(&mut self, a: Type, b: Type) -> bool {
        self.program.types.twins.are_distinct = self.options.standard != Standard::C23;
        let are_compatible = self.types().compatible(a, b);
        self.program.types.twins.are_distinct = false;
        are_compatible
    }

    /// 6.5.1.1.
    fn generic_selection(
        &mut self,
        control: Id<ast::Expr>,
        associations: List<ast::Association>,
        span: Span,
    ) -> ExprId {
        let control = self.skipped_if(true, |this| this.value(control));
        let (mut chosen, mut default) = (None, None);
        let mut seen: Vec<(Type, Span)> = Vec::new();
        for &ast::Association { ty, value, span } in &self.ast[associations] {
            let ty = ty.map(|name| self.type_name_and_lengths(name).0);
            let value = self.skipped_if(true, |this| this.expression(value));
            let Some(ty) = ty else {
                if default.replace(value).is_some() {
                    self.error(span, "'_Generic' can have only one 'default'");
                }
                continue;
            };
            if !self.require_complete(ty, span, || "this association".into()) {
                continue;
            }
            if self.types().is_variably_modified(ty) {
                self.error(span, "the type of an association cannot depend on a value at run time");
            }
            if let Some(&(_, earlier)) =
                seen.iter().find(|&&(other, _)| self.counts_as_same(ty, other))
            {
                self.error(span, format!("'_Generic' has two associations for {}", self.spell(ty)))
                    .note(earlier, "the other is here");
            }
            seen.push((ty, span));
            if self.counts_as_same(ty, self.type_of(control)) {
                chosen = Some(value);
            }
        }
        match chosen.or(default) {
            _ if self.is_wrong(control) => control,
            Some(value) => value,
            None => self.invalid(
                span,
                format!("'_Generic' has no association for {}", self.spell_type_of(control)),
            ),
        }
    }
}

/// The first type of its list that holds an integer constant (6.4.4.1p5).
fn literal_type(value: u64, decimal: bool, unsigned: bool, longs: u8) -> Type {
    let ranks = &[Rank::Int, Rank::Long, Rank::LongLong][longs.into()..];
    let is_allowed =
        |integer: &Integer| if integer.signed { !unsigned } else { unsigned || !decimal };
    Integer::first_holding(ranks, value.into(), is_allowed)
}

fn float_type(suffix: FloatSuffix) -> Type {
    match suffix {
        FloatSuffix::None => Type::DOUBLE,
        FloatSuffix::Float => Type::FLOAT,
        FloatSuffix::LongDouble => Type::LONG_DOUBLE,
    }
}

fn unit_type(encoding: Encoding) -> Type {
    match encoding {
        Encoding::Plain | Encoding::Utf8 => Type::CHAR,
        Encoding::Utf16 => Type::UNSIGNED_SHORT,
        Encoding::Utf32 => Type::UNSIGNED,
        Encoding::Wide => Type::WIDE_CHAR,
    }
}
