//! What the actions of the grammar call to build declarations, and to bring their names into scope.

use super::builder::Builder;
use crate::ast::*;
use crate::features::without_underscores;
use crate::token::Kind;
use crate::{Diagnostic, Name, warnings};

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

impl Builder<'_> {
    pub fn declare(&mut self, name: Name, is_type: bool, token: usize) {
        self.scopes.borrow_mut().declare(name, is_type, token);
    }

    fn declare_name_of(&mut self, declarator: Option<Id<Declarator>>, is_type: bool, end: usize) {
        if let Some(identifier) = self.ast.declared_name(declarator) {
            self.declare(identifier.name, is_type, end - 1);
        }
    }

    pub fn first_declarator(
        &mut self,
        (specifiers, declarator): Head,
        asm_label: Option<Id<StringLiteral>>,
        attributes: List<Attribute>,
        end: usize,
    ) -> Declaring {
        let is_typedef = self.ast[specifiers].iter().any(|specifier| {
            matches!(specifier.kind, SpecifierKind::Storage(StorageClass::Typedef))
        });
        let list = Declaring { specifiers, declarators: self.open(), is_typedef };
        self.next_declarator(list, declarator, asm_label, attributes, end)
    }

    pub fn next_declarator(
        &mut self,
        list: Declaring,
        declarator: Id<Declarator>,
        asm_label: Option<Id<StringLiteral>>,
        attributes: List<Attribute>,
        end: usize,
    ) -> Declaring {
        self.declare_name_of(Some(declarator), list.is_typedef, end);
        let entry = InitDeclarator { declarator, asm_label, attributes, initializer: None };
        Declaring { declarators: self.append(list.declarators, entry), ..list }
    }

    pub fn initialize(&mut self, list: Declaring, initializer: Initializer) -> Declaring {
        InitDeclarator::arena_mut(self.ast).last_pending().initializer = Some(initializer);
        list
    }

    pub fn declaration(&mut self, list: Declaring, start: usize, end: usize) -> Id<Declaration> {
        let declarators = self.close(list.declarators);
        self.add(Declaration {
            specifiers: list.specifiers,
            declarators,
            span: self.span(start, end),
        })
    }

    pub fn bare_declaration(
        &mut self,
        list: OpenList<Specifier>,
        start: usize,
        end: usize,
    ) -> Id<Declaration> {
        let specifiers = self.close(list);
        self.add(Declaration { specifiers, declarators: List::EMPTY, span: self.span(start, end) })
    }

    /// Checks that a body can follow a declarator, and brings the parameters back into scope for it.
    pub fn enter_function(&mut self, head: Head, end: usize) -> Result<Head, Misplaced> {
        let is_derivation = |&id: &Id<Declarator>| {
            !matches!(self.ast[id].kind, DeclaratorKind::Name(_) | DeclaratorKind::Attributes(_))
        };
        let last = self
            .ast
            .derivations(Some(head.1))
            .filter(is_derivation)
            .last()
            .ok_or(Misplaced(end))?;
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

    pub fn function(
        &mut self,
        (specifiers, declarator): Head,
        old_parameters: List<Declaration>,
        body: Id<Stmt>,
        start: usize,
        head_end: usize,
        end: usize,
    ) -> Id<FunctionDefinition> {
        self.scopes.borrow_mut().leave(head_end);
        let span = self.span(start, end);
        self.add(FunctionDefinition { specifiers, declarator, old_parameters, body, span })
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

    pub fn record(
        &mut self,
        kind: RecordKind,
        attributes: List<Attribute>,
        (tag, members): (Option<Identifier>, Option<List<Member>>),
        start: usize,
        end: usize,
    ) -> SpecifierKind {
        // As in gcc, the packing in force at the closing brace counts.
        let earlier =
            &self.pragmas[..self.pragmas.partition_point(|pragma| pragma.before_token < end)];
        let pack = earlier.last().and_then(|pragma| pragma.pack);
        SpecifierKind::Record(self.add(Record {
            kind,
            tag,
            members,
            attributes,
            pack,
            span: self.span(start, end),
        }))
    }

    pub fn fields(
        &mut self,
        specifiers: OpenList<Specifier>,
        declarators: OpenList<MemberDeclarator>,
        start: usize,
        end: usize,
    ) -> Member {
        let (specifiers, declarators) = (self.close(specifiers), self.close(declarators));
        Member::Fields { specifiers, declarators, span: self.span(start, end) }
    }

    /// gcc accepts a last member without its `;`.
    pub fn forgive_missing_semicolon(&mut self, end: usize) {
        let span = self.tokens[end - 1].span.after();
        self.diagnostics.push(Diagnostic::warning(
            warnings::MISSING_SEMICOLON,
            span,
            "no ';' after the last member",
        ));
    }

    pub fn attribute(
        &mut self,
        arguments: List<Id<Expr>>,
        start: usize,
        end: usize,
    ) -> List<Attribute> {
        let word = without_underscores(self.ast.names.text(self.tokens[start].name)).to_owned();
        let name = self.ast.names.intern(word.as_bytes());
        self.single(Attribute { name, arguments, span: self.span(start, end) })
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

    pub fn qualify(&mut self, pointer: Id<Declarator>, qualifier: Qualifier) -> Id<Declarator> {
        if let DeclaratorKind::Pointer(qualifiers) = &mut self.edit(pointer).kind {
            *qualifiers = qualifiers.with(qualifier);
        }
        pointer
    }

    pub fn annotate(
        &mut self,
        pointer: Id<Declarator>,
        attributes: List<Attribute>,
    ) -> Id<Declarator> {
        let step = Declarator { kind: DeclaratorKind::Attributes(attributes), ..self.ast[pointer] };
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
        if is_static || qualifiers != Qualifiers::default() {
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
        Parameter {
            specifiers: self.close(specifiers),
            declarator,
            attributes,
            span: self.span(start, end),
        }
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
