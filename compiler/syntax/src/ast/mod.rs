//! The syntax tree of a translation unit.
//!
//! Nodes are small `Copy` values in the arenas of one [`Ast`]. They refer to each other by [`Id`] and
//! [`List`], both of which index the tree: `ast[id]` is a node and `ast[list]` a slice.
//!
//! The tree records what was written and checks no constraint: `long char` and `1 = 2` are left for
//! the type checker. Nor is its depth bounded, since the parser does not recurse, so a client that
//! recurses must count.

mod arena;
mod declaration;
mod expression;
mod operator;
mod statement;

use std::ops::Index;

pub(crate) use arena::{Arena, OpenList, Stored};
pub use arena::{Id, List};
pub use declaration::*;
pub use expression::*;
pub use operator::BinaryOp;
pub use statement::*;

use crate::{Name, Names, Span};

/// A name, and the place where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// What can stand at file scope.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    Declaration(Id<Declaration>),
    Function(Id<FunctionDefinition>),
    StaticAssert(Id<StaticAssert>),
    Asm(Id<StringLiteral>),
    /// `#pragma weak name`, or `#pragma weak name = target`.
    Weak(Identifier, Option<Identifier>),
}

macro_rules! tree_with_arenas {
    ($($field:ident: $node:ty,)*) => {
        /// A translation unit.
        #[derive(Default)]
        pub struct Ast {
            pub items: Vec<Item>,
            pub names: Names,
            /// Indexed by expression. Kept apart from the nodes, which it would make a third larger.
            pub(crate) parenthesized: Vec<bool>,
            $($field: Arena<$node>,)*
        }

        $(impl Stored for $node {
            fn arena(ast: &Ast) -> &Arena<Self> {
                &ast.$field
            }

            fn arena_mut(ast: &mut Ast) -> &mut Arena<Self> {
                &mut ast.$field
            }
        })*
    };
}

tree_with_arenas! {
    asm_operands: AsmOperand,
    asm_statements: Asm,
    associations: Association,
    attributes: Attribute,
    bytes: u8,
    declarations: Declaration,
    declarators: Declarator,
    designators: Designator,
    enumerators: Enumerator,
    enums: Enum,
    expression_lists: Id<Expr>,
    expressions: Expr,
    functions: FunctionDefinition,
    identifiers: Identifier,
    init_declarators: InitDeclarator,
    initializer_items: InitializerItem,
    initializer_lists: InitializerList,
    member_declarators: MemberDeclarator,
    members: Member,
    parameters: Parameter,
    records: Record,
    specifiers: Specifier,
    statement_lists: Id<Stmt>,
    statements: Stmt,
    static_asserts: StaticAssert,
    string_lists: Id<StringLiteral>,
    strings: StringLiteral,
    type_names: TypeName,
}

impl Ast {
    /// Whether the expression stands in parentheses of its own. They have no node; its span covers them.
    pub fn is_parenthesized(&self, expr: Id<Expr>) -> bool {
        self.parenthesized.get(expr.index()).is_some_and(|&flag| flag)
    }

    /// The name that a declarator declares, unless it is abstract.
    pub fn declared_name(&self, declarator: Option<Id<Declarator>>) -> Option<Identifier> {
        let innermost = self[self.derivations(declarator).last()?];
        match innermost.kind {
            DeclaratorKind::Name(name) => Some(Identifier { name, span: innermost.span }),
            _ => None,
        }
    }

    /// The nodes of a declarator, in the order in which they apply to the type of its specifiers.
    pub fn derivations(
        &self,
        declarator: Option<Id<Declarator>>,
    ) -> impl Iterator<Item = Id<Declarator>> {
        std::iter::successors(declarator, |&outer| self[outer].inner)
    }

    /// The contents of a narrow string literal.
    pub fn string_text(&self, string: Id<StringLiteral>) -> String {
        String::from_utf8_lossy(&self[self[string].bytes]).into_owned()
    }
}

impl<T: Stored> Index<Id<T>> for Ast {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &T::arena(self).nodes[id.index()]
    }
}

impl<T: Stored> Index<List<T>> for Ast {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        T::arena(self).slice(list)
    }
}

impl Index<Name> for Ast {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        self.names.text(name)
    }
}
