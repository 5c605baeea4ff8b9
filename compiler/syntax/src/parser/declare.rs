//! What the actions of the grammar call to build declarations, and to bring their names into scope.

use super::builder::Builder;
use crate::ast::*;
use crate::features::without_underscores;
use crate::token::Kind;
use crate::{Diagnostic, Name, Span, warnings};

/// The index of a token that would start a function's body, after a declarator that can have none.
#[derive(Debug)]
pub struct Misplaced(pub usize);

/// A declaration that is being read.
pub struct Declaring {
    specifiers: List<Specifier>,
    declarators: OpenList<InitDeclarator>,
    is_typedef: bool,
}

/// The specifiers of a declaration and its first declarator.
type Head = (List<Specifier>, Id<Declarator>);

/// A declaration of members that is being read.
type Fields = (OpenList<Specifier>, OpenList<MemberDeclarator>);

impl Builder<'_> {
    pub fn declare(&mut self, name: Name, is_type: bool, token: usize) {
        self.scopes.borrow_mut().declare(name, is_type, token);
    }

    fn declare_name_of(&mut self, declarator: Option<Id<Declarator>>, is_type: bool, end: usize) {
        if let Some(identifier) = self.ast.declared_name(declarator) {
            self.declare(identifier.name, is_type, end - 1);
        }
    }

    pub fn start_declaration(&self, specifiers: List<Specifier>) -> Declaring {
        let is_typedef = self.ast[specifiers].iter().any(|specifier| {
            matches!(specifier.kind, SpecifierKind::Storage(StorageClass::Typedef))
        });
        Declaring { specifiers, declarators: self.open(), is_typedef }
    }

    pub fn add_declarator(
        &mut self,
        list: Declaring,
        entry: InitDeclarator,
        end: usize,
    ) -> Declaring {
        self.declare_name_of(Some(entry.declarator), list.is_typedef, end);
        Declaring { declarators: self.append(list.declarators, entry), ..list }
    }

    pub fn initialize(&mut self, list: Declaring, initializer: Initializer) -> Declaring {
        InitDeclarator::arena_mut(self.ast).last_pending().initializer = Some(initializer);
        list
    }

    pub fn declaration(&mut self, list: Declaring, span: Span) -> Id<Declaration> {
        let declarators = self.close(list.declarators);
        self.add(Declaration { specifiers: list.specifiers, declarators, span })
    }

    pub fn bare_declaration(&mut self, list: OpenList<Specifier>, span: Span) -> Id<Declaration> {
        let specifiers = self.close(list);
        self.add(Declaration { specifiers, declarators: List::EMPTY, span })
    }

    /// Checks that a body can follow a declarator, and brings the parameters back into scope for it.
    pub fn enter_function(&mut self, head: Head, end: usize) -> Result<Head, Misplaced> {
        let is_derivation = |&id: &Id<Declarator>| {
            !matches!(self.ast[id].kind, DeclaratorKind::Name(_) | DeclaratorKind::Attributes(_))
        };
        let derivations = self.ast.derivations(Some(head.1)).filter(is_derivation);
        let last = derivations.last().ok_or(Misplaced(end))?;
        let body_follows = self.tokens[end].kind == Kind::LeftBrace;
        match self.ast[last].kind {
            DeclaratorKind::OldFunction(names) if !names.is_empty() => {}
            DeclaratorKind::OldFunction(_) | DeclaratorKind::Function { .. } if body_follows => {}
            _ => return Err(Misplaced(end)),
        }
        self.declare_name_of(Some(head.1), false, end);
        self.scopes.borrow_mut().reenter_prototype(last, end);
        Ok(head)
    }

    /// Attributes right after the closing brace of a type belong to it, and not to the declaration.
    pub fn append_modifier(
        &mut self,
        list: OpenList<Specifier>,
        modifier: Specifier,
    ) -> OpenList<Specifier> {
        match (Specifier::arena_mut(self.ast).last_pending().kind, modifier.kind) {
            (SpecifierKind::Record(id), SpecifierKind::Attributes(more))
                if self.ast[id].members.is_some() =>
            {
                self.edit(id).attributes = self.join(self.ast[id].attributes, more);
            }
            (SpecifierKind::Enum(id), SpecifierKind::Attributes(more))
                if self.ast[id].enumerators.is_some() =>
            {
                self.edit(id).attributes = self.join(self.ast[id].attributes, more);
            }
            _ => return self.append(list, modifier),
        }
        list
    }

    /// The packing of a record that ends at a token. As in gcc, that at the closing brace counts.
    pub fn packing(&self, end: usize) -> Option<u8> {
        let count = self.pragmas.partition_point(|pragma| pragma.before_token < end);
        self.pragmas[..count].last()?.pack
    }

    pub fn fields(&mut self, (specifiers, declarators): Fields, span: Span) -> Member {
        let (specifiers, declarators) = (self.close(specifiers), self.close(declarators));
        Member::Fields { specifiers, declarators, span }
    }

    /// gcc accepts a last member without its `;`.
    pub fn forgive_missing_semicolon(&mut self, end: usize) {
        let span = self.tokens[end - 1].span.after();
        let message = "no ';' after the last member";
        self.diagnostics.push(Diagnostic::warning(warnings::MISSING_SEMICOLON, span, message));
    }

    pub fn attribute(
        &mut self,
        arguments: List<Id<Expr>>,
        start: usize,
        end: usize,
    ) -> List<Attribute> {
        let word = without_underscores(self.ast.names.text(self.tokens[start].name)).to_owned();
        let name = self.ast.names.intern(word.as_bytes());
        let is_standard = self.tokens[start].kind == Kind::StandardAttribute;
        self.single(Attribute { name, is_standard, arguments, span: self.span(start, end) })
    }

    pub fn type_of(&self, keyword: usize, operand: TypeOrExpr) -> SpecifierKind {
        match self.ast[self.tokens[keyword].name].contains("unqual") {
            true => SpecifierKind::TypeofUnqual(operand),
            false => SpecifierKind::Typeof(operand),
        }
    }

    /// The list of a K&R definition.
    pub fn name_list(
        &mut self,
        names: List<Identifier>,
        start: usize,
        end: usize,
    ) -> Id<Declarator> {
        for position in 0..names.len() {
            self.declare(self.ast[names][position].name, false, start);
        }
        let list = self.declarator(DeclaratorKind::OldFunction(names), start, end);
        self.scopes.borrow_mut().leave_prototype(list, start);
        list
    }

    pub fn declarator(&mut self, kind: DeclaratorKind, start: usize, end: usize) -> Id<Declarator> {
        self.add(Declarator { kind, inner: None, span: self.span(start, end) })
    }

    pub fn name_declarator(&mut self, Identifier { name, span }: Identifier) -> Id<Declarator> {
        self.add(Declarator { kind: DeclaratorKind::Name(name), inner: None, span })
    }

    /// Puts one declarator at the inner end of another.
    pub fn wrap(&mut self, outer: Id<Declarator>, inner: Id<Declarator>) -> Id<Declarator> {
        let innermost = self.ast.derivations(Some(outer)).last().unwrap_or(outer);
        self.edit(innermost).inner = Some(inner);
        outer
    }

    pub fn pointer(&mut self, star: usize) -> Id<Declarator> {
        self.declarator(DeclaratorKind::Pointer(Qualifiers::default()), star, star + 1)
    }

    pub fn qualify(&mut self, pointer: Id<Declarator>, qualifier: Qualifiers) -> Id<Declarator> {
        if let DeclaratorKind::Pointer(qualifiers) = &mut self.edit(pointer).kind {
            *qualifiers |= qualifier;
        }
        pointer
    }

    pub fn annotate(&mut self, pointer: Id<Declarator>, list: List<Attribute>) -> Id<Declarator> {
        let step = Declarator { kind: DeclaratorKind::Attributes(list), ..self.ast[pointer] };
        self.edit(pointer).inner = Some(self.add(step));
        pointer
    }

    pub fn array(
        &mut self,
        (qualifiers, is_static): (Qualifiers, bool),
        size: ArraySize,
        start: usize,
        end: usize,
    ) -> Id<Declarator> {
        if is_static && !matches!(size, ArraySize::Expr(_)) {
            self.error(start, "'static' in an array's brackets needs a size after it");
        }
        if is_static || !qualifiers.is_empty() {
            self.since_c99(start, "'static' or a qualifier in an array's brackets");
        }
        self.declarator(DeclaratorKind::Array { size, qualifiers, is_static }, start, end)
    }

    pub fn parameter(
        &mut self,
        specifiers: OpenList<Specifier>,
        declarator: Option<Id<Declarator>>,
        attributes: List<Attribute>,
        start: usize,
        end: usize,
    ) -> Parameter {
        self.declare_name_of(declarator, false, end);
        let (specifiers, span) = (self.close(specifiers), self.span(start, end));
        Parameter { specifiers, declarator, attributes, span }
    }

    pub fn prototype(
        &mut self,
        parameters: OpenList<Parameter>,
        variadic: bool,
        start: usize,
        end: usize,
    ) -> Id<Declarator> {
        let parameters = self.close(parameters);
        let prototype =
            self.declarator(DeclaratorKind::Function { parameters, variadic }, start, end);
        self.scopes.borrow_mut().leave_prototype(prototype, start);
        prototype
    }
}
