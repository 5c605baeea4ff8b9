//! Declarations (C11 6.7): typedefs and the objects of a block. Names with linkage are left to
//! [`super::linkage`].

use cpu0_syntax::ast::{self, Id, SpecifierKind, StorageClass};
use cpu0_syntax::{Name, Span, Standard, warnings};

use super::Checker;
use super::attribute::attributed_type;
use super::builtin::BuiltinCall;
use super::declarator::{Declared, Parameters};
use super::scope::Meaning;
use super::specifier::Specifiers;
use crate::tree::{Contents, ExprId, ExprKind, GuardKind, Local, LocalId, Origin, StmtKind};
use crate::types::{Kind, Type};

impl Checker<'_> {
    pub(super) fn declaration(&mut self, declaration: &ast::Declaration) {
        let first_length = self.lengths.len();
        let ast::Declaration { specifiers, declarators, span } = *declaration;
        let stand_alone = declarators.is_empty() && specifiers.len() == 1;
        let specifiers =
            self.declaration_specifiers(specifiers, stand_alone, self.may_infer(declarators));
        if specifiers.is_inferred && declarators.len() != 1 {
            self.error(
                span,
                format!("'{}' declares exactly one variable", specifiers.inferring_word()),
            );
        }
        if declarators.is_empty() {
            self.check_empty_declaration(declaration, &specifiers);
        }
        for item in &self.ast[declarators] {
            let declared =
                self.declarator(&specifiers, Some(item.declarator), item.attributes, span);
            for length in self.lengths.split_off(first_length) {
                self.emit(StmtKind::Expr(length), declared.span);
            }
            self.declare(&Declared {
                asm_label: item.asm_label,
                initializer: item.initializer,
                ..declared
            });
        }
        self.lengths.truncate(first_length);
    }

    /// 6.7p2.
    fn check_empty_declaration(&mut self, declaration: &ast::Declaration, specifiers: &Specifiers) {
        let declares = |specifier: &ast::Specifier| match specifier.kind {
            SpecifierKind::Record(record) => self.ast[record].tag.is_some(),
            SpecifierKind::Enum(_) | SpecifierKind::Attributes(_) => true,
            _ => false,
        };
        let written = &self.ast[declaration.specifiers];
        let is_automatic =
            matches!(specifiers.storage, Some(StorageClass::Auto | StorageClass::Register));
        if specifiers.is_inline || specifiers.is_no_return {
            self.error(declaration.span, "'inline' or '_Noreturn' needs a function to apply to");
        } else if specifiers.is_constexpr {
            self.error(declaration.span, "'constexpr' needs a variable to apply to");
        } else if is_automatic && self.at_file_scope() {
            self.error(declaration.span, "nothing outside a function can be 'auto' or 'register'");
        } else if !written.is_empty() && !written.iter().any(declares) {
            let message = "this declaration declares nothing";
            self.warn(warnings::ODD_DECLARATION, declaration.span, message);
        }
    }

    fn declare(&mut self, declared: &Declared) {
        let Declared { name: Some(name), ref specifiers, initializer, span, .. } = *declared else {
            return;
        };
        if self.gives_way(name, declared) {
            return;
        }
        let text = self.text(name);
        let is_function = self.types().is_function(declared.ty);
        if (specifiers.is_inline || specifiers.is_no_return) && !is_function {
            let message =
                format!("'{text}' is not a function, so 'inline' or '_Noreturn' means nothing");
            self.warn(warnings::ODD_DECLARATION, span, message);
        }
        if matches!(declared.parameters, Some(Parameters::Names(names)) if !names.is_empty()) {
            let message = format!("the parameters of '{text}' have names but no types");
            self.warn(warnings::ODD_DECLARATION, span, message);
        }
        let has_value = matches!(initializer, Some(ast::Initializer::Expr(_)));
        if specifiers.is_inferred && !(has_value && declared.ty.is(Type::INT)) {
            let word = specifiers.inferring_word();
            self.error(span, format!("'{word}' needs a plain name with an initialiser"));
        }
        if specifiers.is_constexpr {
            self.check_constexpr(declared);
        }
        if specifiers.is_thread_local {
            self.check_thread_local(declared);
        }
        let is_automatic = !is_function
            && !self.at_file_scope()
            && matches!(
                specifiers.storage,
                None | Some(StorageClass::Auto | StorageClass::Register)
            );
        if declared.attributes.cleanup.is_some() && !is_automatic {
            let message =
                format!("'{text}' is no automatic variable, so 'cleanup' is never called");
            self.warn(warnings::ATTRIBUTES, span, message);
        }
        if declared.attributes.needs_function && !is_function {
            let message = format!("'{text}' is not a function, so its attribute means nothing");
            self.warn(warnings::ATTRIBUTES.required_if(true), span, message);
        }
        self.deprecated.extend(declared.attributes.deprecated.then_some(span));
        self.check_alignas(specifiers, declared.ty, span);
        if self.types().is_variably_modified(declared.ty) && !is_function {
            self.enter_guard(GuardKind::VariableType, span);
        }
        match specifiers.storage {
            Some(StorageClass::Typedef) => {
                self.forbid_alignas(specifiers, "a typedef", span);
                self.forbid_placement(&declared.attributes, "a typedef", span);
                if initializer.is_some() {
                    self.error(span, format!("the typedef '{text}' cannot be initialised"));
                }
                self.declare_typedef(name, declared);
            }
            _ if is_function => {
                if initializer.is_some() {
                    let message = format!("the function '{text}' is initialised like a variable");
                    self.error(span, message);
                }
                self.declare_function(name, declared, false);
            }
            Some(StorageClass::Extern) => self.declare_linked_object(name, declared),
            _ if self.at_file_scope() => self.declare_linked_object(name, declared),
            Some(StorageClass::Static) => self.declare_static_local(name, declared),
            _ => self.declare_local(name, declared),
        }
    }

    fn declare_typedef(&mut self, name: Name, declared: &Declared) {
        let ty = attributed_type(declared.ty, &declared.attributes);
        if let Kind::Record(id) = self.types().kind(ty) {
            self.program.types.records[id].typedef_name.get_or_insert(name);
        }
        // A typedef may be repeated, if it names the same type (6.7p3).
        match self.ordinary.find_here(name).map(|earlier| (earlier.meaning, earlier.span)) {
            Some((Meaning::Typedef(earlier), earlier_span)) => {
                let is_twin = self.types().twins.contain(earlier, ty);
                let is_same = (earlier.is(ty) || is_twin) && earlier.qualifiers == ty.qualifiers;
                if !is_same && !ty.is_error() && !earlier.is_error() {
                    self.report_conflict(
                        self.text(name),
                        (ty, declared.span),
                        (earlier, earlier_span),
                    );
                }
                self.since(Standard::C11, declared.span, "repeating a typedef");
            }
            _ => self.bind_unique(name, Meaning::Typedef(ty), declared.span),
        }
    }

    /// The type, if an object of it can be defined. An initialiser may yet give an array its length.
    pub(super) fn definable_type(&mut self, name: Name, ty: Type, declared: &Declared) -> Type {
        let text = self.text(name);
        let is_definable = declared.initializer.is_some() && self.types().is_open_array(ty)
            || self.require_complete(ty, declared.span, || format!("the variable '{text}'"));
        if is_definable { ty } else { Type::ERROR }
    }

    /// The declared type; for `__auto_type`, that of the initialiser, whose value is returned too.
    pub(super) fn object_type(&mut self, declared: &Declared) -> (Type, Option<ExprId>) {
        let inferred = declared.initializer.filter(|_| declared.specifiers.is_inferred);
        let Some(ast::Initializer::Expr(value)) = inferred else {
            return (declared.ty, None);
        };
        // With `auto` the name is in scope already, though it has no type yet (C23 6.7.10).
        let name = declared.name.filter(|_| declared.specifiers.is_auto);
        let outer = std::mem::replace(
            &mut self.being_inferred,
            name.map(|name| (name, self.ordinary.count())),
        );
        let mut value = self.expression(value);
        self.being_inferred = outer;
        if let ExprKind::Member { bits: Some(_), .. } = self.kind_of(value) {
            let message =
                format!("'{}' cannot apply to a bit-field", declared.specifiers.inferring_word());
            value = self.invalid(self.span_of(value), message);
        }
        let value = self.rvalue(value);
        (self.program.types.qualified(self.type_of(value), declared.ty.qualifiers), Some(value))
    }

    fn declare_static_local(&mut self, name: Name, declared: &Declared) {
        let (text, span, (ty, _)) = (self.text(name), declared.span, self.object_type(declared));
        if declared.attributes.weak {
            self.error(span, format!("'{text}' is static, so it cannot be weak"));
        }
        let ty = if self.types().is_variable_array(ty) {
            self.refuse(span, format!("the size of the static array '{text}' must be a constant"))
        } else {
            self.definable_type(name, ty, declared)
        };
        let id = self.new_global(text, Origin::StaticLocal, ty, span);
        let global = &mut self.program.globals[id];
        global.attributes = declared.attributes;
        global.is_constexpr = declared.specifiers.is_constexpr;
        global.is_thread_local = declared.specifiers.is_thread_local;
        global.contents = Contents::Data(Vec::new());
        global.symbol = declared.asm_label.map(|label| self.ast.string_text(label));
        self.bind_unique(name, Meaning::Global(id, ty), span);
        if let Some(initializer) = declared.initializer {
            self.initialize_global(id, initializer);
            self.ordinary.bind(name, Meaning::Global(id, self.program.globals[id].ty), span);
        }
        self.emit(StmtKind::DeclareStatic(id), span);
    }

    fn declare_local(&mut self, name: Name, declared: &Declared) {
        let (text, span) = (self.text(name), declared.span);
        let (ty, inferred) = self.object_type(declared);
        let ty = self.definable_type(name, ty, declared);
        let mut local = Local { alignment: declared.attributes.alignment, ..declared.as_local(ty) };
        if local.is_register {
            local.fixed_register =
                declared.asm_label.map(|label| self.ast.string_text(label).into());
            self.forbid_alignas(&declared.specifiers, "a 'register' variable", span);
        } else if declared.asm_label.is_some() {
            let message = format!("'{text}' is not 'register', so its 'asm' name means nothing");
            self.warn(warnings::ATTRIBUTES, span, message);
        }
        if declared.attributes.section.is_some() || declared.attributes.weak {
            let message = format!("the local variable '{text}' cannot be weak or have a section");
            self.error(span, message);
        }
        self.forbid_symbol_attributes(&declared.attributes, "a local variable", span);
        let id = self.add_local(local);

        if self.types().is_variable_array(ty) {
            let is_zeroed = matches!(declared.initializer, Some(ast::Initializer::List(list)) if self.ast[list].items.is_empty());
            if declared.initializer.is_some() && !is_zeroed {
                let message = format!("the variable-length array '{text}' cannot be initialised");
                self.error(span, message)
                    .hint("give it a constant size, or fill it with a loop or 'memset'");
            }
            let (mark, size) =
                (self.hidden_local(Type::VOID_POINTER, span), self.size_expression(ty, span));
            self.enter_guard(GuardKind::Stack(mark), span);
            self.emit(StmtKind::DeclareArray(id, size), span);
            if is_zeroed {
                self.zero_array(id, size, span);
            }
        } else {
            let initializer = match inferred.filter(|_| !declared.specifiers.is_constexpr) {
                Some(value) => Some(self.initializer_of(value)),
                None => declared.initializer.map(|written| self.initialize_local(id, written)),
            };
            self.emit(StmtKind::Declare(id, initializer), span);
        }
        if let Some(function) = declared.attributes.cleanup {
            self.add_cleanup(id, function, span);
        }
    }

    /// `= {}` for a variable-length array (C23 6.7.11p4).
    fn zero_array(&mut self, local: LocalId, size: ExprId, span: Span) {
        self.since(Standard::C23, span, "an empty initialiser");
        let array = self.node(ExprKind::Local(local), self.program.locals[local].ty, span);
        let arguments =
            &[self.address_as(array, Type::VOID_POINTER), self.constant(0, Type::INT, span), size];
        if let Some(call) = self.forward_to_library(BuiltinCall { name: "memset", arguments, span })
        {
            self.emit(StmtKind::Expr(call), span);
        }
    }

    /// Arranges for `function(&local)` to run when the local goes out of scope.
    fn add_cleanup(&mut self, local: LocalId, function: Id<ast::Expr>, span: Span) {
        self.program.locals[local].may_be_unused = true;
        let object = self.node(ExprKind::Local(local), self.program.locals[local].ty, span);
        self.forbid_register(object);
        let (callee, address) = (self.expression(function), self.address(object));
        if !self.types().is_function(self.type_of(callee)) && !self.is_wrong(callee) {
            self.error(self.span_of(callee), "'cleanup' needs the name of a function");
        }
        let callee = self.rvalue(callee);
        let call = self.checked_call(callee, vec![address], span);
        self.enter_guard(GuardKind::Cleanup(call), span);
    }

    /// 6.7.10.
    pub(super) fn static_assertion(&mut self, assertion: Id<ast::StaticAssert>) {
        let ast::StaticAssert { condition, message, span } = self.ast[assertion];
        match message {
            Some(_) => self.since(Standard::C11, span, "'_Static_assert'"),
            None => self.since(Standard::C23, span, "'_Static_assert' without a message"),
        }
        if self.integer_constant(condition, "the condition of a static assertion") == Some(0) {
            let message = message
                .map(|message| format!(": {}", self.ast.string_text(message).replace('\0', "")));
            self.error(span, format!("static assertion failed{}", message.unwrap_or_default()));
        }
    }
}
