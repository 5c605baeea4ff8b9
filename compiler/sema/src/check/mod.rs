//! The type checker: one walk over the syntax tree, in source order, that builds the typed tree.
//!
//! It rejects what gcc 12 rejects by default. After an error it goes on: a wrong expression gets
//! the type [`Type::ERROR`], which suits every use, so that one mistake draws one message.

mod alias;
mod asm;
mod assignment;
mod atomic;
mod attribute;
mod build;
mod builtin;
mod call;
mod complex;
mod conditional;
mod constant;
mod constexpr;
mod convert;
mod cursor;
mod declaration;
mod declarator;
mod embedded;
mod enumeration;
mod expression;
mod floating;
mod format;
mod frame;
mod function;
mod initializer;
mod jump;
mod lanes;
mod linkage;
mod lint;
mod new_names;
mod operator;
mod overriding;
mod parts;
mod pedantic;
mod postfix;
mod scope;
mod specifier;
mod statement;
mod storage;
mod style;
mod suggest;
mod tagged;
mod vector;
mod yielding;

use cpu0_syntax::ast::{self, Ast};
use cpu0_syntax::{Diagnostic, Name, Note, SourceMap, Span, Warning, warnings, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::tree::{ExprId, ExprKind, GlobalId, Image, LocalId, Program, StmtId};
use crate::types::{Type, Types};
use constant::Constant;
use function::FunctionState;
use scope::{Meaning, Namespace};

/// How deeply expressions, statements, initialisers and types may nest, all counted together. A
/// chain such as `a + b + c` or `else if` is as deep as it is long.
const MAX_DEPTH: u32 = 50_000;

/// How large a file's typed tree may grow: see [`Checker::size`]. It bounds the memory of every later stage.
const MAX_SIZE: usize = 8_000_000;
/// Checking stops after this many errors.
const MAX_ERRORS: usize = 100;

/// The typed tree, unless there was an error, and all that there is to report.
pub(crate) fn check(
    ast: &Ast,
    sources: &SourceMap,
    options: &Options,
) -> (Option<Program>, Vec<Diagnostic>) {
    let mut checker = Checker::new(ast, sources, options);
    for &item in &ast.items {
        checker.item(item);
    }
    checker.finish_globals();
    ((checker.errors == 0).then_some(checker.program), checker.diagnostics)
}

struct Checker<'a> {
    ast: &'a Ast,
    sources: &'a SourceMap,
    options: &'a Options,
    is_pedantic: bool,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    /// Objects, functions, typedefs and enumerators (C11 6.2.3).
    ordinary: Namespace<Meaning>,
    tags: Namespace<Type>,
    /// Every name with linkage, in scope or not.
    linked: FxHashMap<&'a str, GlobalId>,
    weak_names: Vec<(ast::Identifier, Option<ast::Identifier>)>,
    /// Where the library has declared names that are [`yielding`].
    yielding: Vec<Span>,
    implicitly_callable: FxHashSet<Name>,
    /// Equal string literals share their storage.
    strings: FxHashMap<(Type, Vec<u8>), GlobalId>,
    /// The `const` automatic scalars whose initialisers are constants.
    constant_locals: FxHashMap<LocalId, Constant>,
    /// The data of the automatic `constexpr` objects.
    constexpr_locals: FxHashMap<LocalId, Image>,
    /// The name whose type `auto` is inferring, and how many bindings there were before it.
    being_inferred: Option<(Name, usize)>,
    defines_unreachable: bool,
    function: Option<FunctionState>,
    /// The statements so far of the open blocks, those of the innermost last.
    emitted: Vec<StmtId>,
    /// Assignments to the hidden lengths of variable-length arrays, which whoever asked for the
    /// type must take and evaluate.
    lengths: Vec<ExprId>,
    in_prototype: bool,
    /// Where the innermost parameter list has a `[*]`.
    star: Option<Span>,
    /// The parts of initialisers so far, and how many steps ranges have stood for.
    stored_values: usize,
    repeated_values: u64,
    in_static_initializer: bool,
    /// Inside an initialiser whose values must be exact constants.
    in_constexpr: bool,
    /// Where the deprecated typedefs, tags, enumerators and automatic variables are declared.
    deprecated: FxHashSet<Span>,
    /// Inside an operand that is never evaluated, where arithmetic deserves no warning.
    unevaluated: bool,
    depth: u32,
}

/// A diagnostic that has been reported, and can still be added to.
struct Report<'a>(Option<&'a mut Diagnostic>);

impl Report<'_> {
    fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint))
    }

    fn maybe_hint(mut self, hint: Option<impl Into<String>>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.hint = hint.map(|hint| hint.into().into());
        }
        self
    }

    /// Points at another place too, if there is one.
    fn note(mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        if let (Some(diagnostic), Some(span)) = (&mut self.0, span.into()) {
            diagnostic.notes.push(Note { span, message: message.into() });
        }
        self
    }
}

impl<'a> Checker<'a> {
    fn new(ast: &'a Ast, sources: &'a SourceMap, options: &'a Options) -> Self {
        Checker {
            ast,
            sources,
            options,
            is_pedantic: options.warnings.asks_for(warnings::PEDANTIC),
            program: Program { types: Types::basic(), ..Program::default() },
            diagnostics: Vec::new(),
            errors: 0,
            ordinary: Namespace::new(ast.names.count()),
            tags: Namespace::new(ast.names.count()),
            linked: FxHashMap::default(),
            weak_names: Vec::new(),
            yielding: Vec::new(),
            implicitly_callable: yielding::implicitly_callable(ast),
            strings: FxHashMap::default(),
            constant_locals: FxHashMap::default(),
            constexpr_locals: FxHashMap::default(),
            defines_unreachable: new_names::defines_unreachable(ast),
            being_inferred: None,
            function: None,
            emitted: Vec::new(),
            lengths: Vec::new(),
            in_prototype: false,
            star: None,
            stored_values: 0,
            repeated_values: 0,
            in_static_initializer: false,
            in_constexpr: false,
            deprecated: FxHashSet::default(),
            unevaluated: false,
            depth: 0,
        }
    }

    fn item(&mut self, item: ast::Item) {
        match item {
            ast::Item::Declaration(declaration) => self.declaration(&self.ast[declaration]),
            ast::Item::Function(definition) => self.function_definition(&self.ast[definition]),
            ast::Item::StaticAssert(assertion) => self.static_assertion(assertion),
            ast::Item::Asm(text) => self.program.assembly.push(self.ast.string_text(text)),
            ast::Item::Weak(name, target) => self.weak_names.push((name, target)),
        }
    }

    /// Runs `check` one level deeper, or gives up on the file if that is too deep.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.error(span, format!("this is nested more than {MAX_DEPTH} levels deep"))
                .hint("a chain of operators or of 'else if' is as deep as it is long; split it up");
            self.errors = MAX_ERRORS;
        }
        if !self.has_room(span) {
            return None;
        }
        self.depth += 1;
        let result = with_stack(|| check(self));
        self.depth -= 1;
        Some(result)
    }

    /// Whether checking can go on. Gives up on a file that has grown too large.
    fn has_room(&mut self, span: Span) -> bool {
        if self.size() > MAX_SIZE {
            self.error(span, format!("this file has more than {MAX_SIZE} operations and values"))
                .hint("split it up");
            self.errors = MAX_ERRORS;
        }
        !self.has_given_up()
    }

    /// Counts operations, statements, and the values of initialisers that are not packed into bytes.
    fn size(&self) -> usize {
        let Program { expressions, statements, globals, .. } = &self.program;
        expressions.len() + statements.len() + 4 * globals.len() + self.stored_values
    }

    fn has_given_up(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    fn report(&mut self, mut diagnostic: Diagnostic) -> Report<'_> {
        if self.has_given_up() {
            return Report(None);
        }
        self.errors += usize::from(diagnostic.is_error());
        if self.has_given_up() {
            let message =
                format!("that makes {MAX_ERRORS} errors, so the rest of the file is not checked");
            diagnostic.notes.push(Note { span: diagnostic.span, message });
        }
        self.diagnostics.push(diagnostic);
        Report(self.diagnostics.last_mut())
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Report<'_> {
        self.report(Diagnostic::error(span, message))
    }

    fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) -> Report<'_> {
        if !self.options.warnings.asks_for(warning) {
            return Report(None);
        }
        self.report(Diagnostic::warning(warning, span, message))
    }

    /// Reports an error, and returns what stands for no result: `()`, `None` or [`Type::ERROR`].
    fn refuse<T: Default>(&mut self, span: Span, message: impl Into<String>) -> T {
        self.error(span, message);
        T::default()
    }

    /// Reports an error, and returns an expression to stand for the wrong one.
    fn invalid(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.poison(span)
    }

    /// An expression to stand for one that has been reported.
    fn poison(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Error, Type::ERROR, span)
    }

    fn types(&self) -> &Types {
        &self.program.types
    }

    fn text(&self, name: Name) -> &'a str {
        self.ast.names.text(name)
    }

    /// A type in quotes, for a message.
    fn spell(&self, ty: Type) -> String {
        format!("'{}'", self.types().spell(ty, &self.ast.names))
    }

    fn spell_type_of(&self, expr: ExprId) -> String {
        self.spell(self.type_of(expr))
    }
}
