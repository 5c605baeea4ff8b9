//! `-pedantic`: what we accept beyond the edition of C that `-std=` names. The forms that the
//! syntax tree shows are listed here. Those that depend on types are reported where they are checked.

use cpu0_syntax::Standard::{self, C11, C23, C89, C99};
use cpu0_syntax::ast::{self, ExprKind, Id, SpecifierKind, StmtKind, TypeOrExpr};
use cpu0_syntax::{Diagnostic, Span, warnings};

use super::Checker;
use crate::types::Type;

impl Checker<'_> {
    /// Reports something that no edition has.
    pub(super) fn extension(&mut self, span: Span, what: &str) {
        if self.is_pedantic {
            self.report(Diagnostic::extension(span, what));
        }
    }

    /// Reports something that came with this edition, if an earlier one was asked for.
    pub(super) fn since(&mut self, edition: Standard, span: Span, what: &str) {
        if self.is_pedantic && !self.options.standard.has(edition) {
            self.report(Diagnostic::since(edition, span, what));
        }
    }

    pub(super) fn is_c89(&self) -> bool {
        self.options.standard == C89
    }

    pub(super) fn has_c23(&self) -> bool {
        self.options.standard.has(C23)
    }

    /// Whether `inline` has GNU's older meaning, where no attribute asks for it.
    pub(super) fn has_gnu_inline(&self) -> bool {
        self.options.gnu_inline.unwrap_or(self.is_c89())
    }

    pub(super) fn lint_expression_form(&mut self, kind: ExprKind, span: Span) {
        match kind {
            ExprKind::Statement(_) => self.extension(span, "a statement expression"),
            ExprKind::Conditional { then: None, .. } => {
                self.extension(span, "'?:' without its middle")
            }
            ExprKind::Unary { op: ast::UnaryOp::Imaginary, .. } => {
                self.extension(span, "an imaginary constant")
            }
            ExprKind::LabelAddress(_) => self.extension(span, "the address of a label"),
            ExprKind::Alignof(TypeOrExpr::Expr(_)) if self.is_written(span, "_Alignof") => {
                self.extension(span, "'_Alignof' of an expression")
            }
            ExprKind::Alignof(_) if self.is_written(span, "_Alignof") => {
                self.since(C11, span, "'_Alignof'")
            }
            ExprKind::Generic { .. } => self.since(C11, span, "'_Generic'"),
            ExprKind::CompoundLiteral { .. } => self.since(C99, span, "a compound literal"),
            ExprKind::Integer { longs: 2, .. } => self.lint_long_long(span),
            _ => {}
        }
    }

    /// Tells a keyword of the standard from GNU's spelling of it, which is free for all to use.
    fn is_written(&self, span: Span, keyword: &str) -> bool {
        self.is_pedantic && self.sources.text_from(span.start).starts_with(keyword.as_bytes())
    }

    pub(super) fn lint_statement_form(&mut self, kind: StmtKind, span: Span) {
        match kind {
            StmtKind::Case { last: Some(_), .. } => self.extension(span, "a range of cases"),
            StmtKind::LocalLabels(_) => self.extension(span, "'__label__'"),
            StmtKind::ComputedGoto(_) => self.extension(span, "'goto *'"),
            StmtKind::For { init, .. } if let StmtKind::Declaration(_) = self.ast[init].kind => {
                self.since(C99, self.ast[init].span, "a declaration in a 'for'")
            }
            _ => {}
        }
    }

    /// What may follow an item of a block. `next` is `None` after the last.
    pub(super) fn lint_sequence(&mut self, item: Id<ast::Stmt>, next: Option<Id<ast::Stmt>>) {
        use StmtKind::{Case, Declaration, Default, Label, LocalLabels, StaticAssert};
        let ast::Stmt { kind, span } = self.ast[item];
        match (kind, next.map(|next| self.ast[next])) {
            (Declaration(_) | StaticAssert(_) | LocalLabels(_), _) => {}
            (
                Label(_) | Case { .. } | Default,
                None | Some(ast::Stmt { kind: Declaration(_), .. }),
            ) => self.since(C23, span, "a label without a statement"),
            (_, Some(ast::Stmt { kind: Declaration(_), span })) => {
                let warning = warnings::LATE_DECLARATION.required_if(self.is_c89());
                self.warn(warning, span, "a declaration after a statement needs C99");
            }
            _ => {}
        }
    }

    pub(super) fn lint_specifier_form(&mut self, kind: SpecifierKind, span: Span) {
        match kind {
            SpecifierKind::Basic(ast::BasicType::Bool) => self.since(C99, span, "'_Bool'"),
            SpecifierKind::Storage(ast::StorageClass::ThreadLocal)
                if self.is_written(span, "_Thread") =>
            {
                self.since(C11, span, "'_Thread_local'")
            }
            SpecifierKind::Basic(ast::BasicType::Complex) => self.since(C99, span, "'_Complex'"),
            SpecifierKind::Noreturn => self.since(C11, span, "'_Noreturn'"),
            SpecifierKind::Alignas(_) => self.since(C11, span, "'_Alignas'"),
            _ => {}
        }
    }

    pub(super) fn lint_long_long(&mut self, span: Span) {
        self.warn(warnings::LONG_LONG.required_if(self.is_c89()), span, "'long long' needs C99");
    }

    /// Pointers to functions and pointers to objects do not mix (6.3.2.3). A null pointer is both.
    pub(super) fn lint_function_pointer(&mut self, value: crate::tree::ExprId, other: Type) {
        let is_function = |ty| Some(self.types().is_function(self.types().pointee(ty)?));
        let kinds = is_function(self.type_of(value)).zip(is_function(other));
        if kinds.is_some_and(|(own, other)| own != other) && !self.is_null_constant(value) {
            self.extension(self.span_of(value), "mixing pointers to functions and to objects");
        }
    }
}
