//! Declarations (C11 6.7) and function definitions (6.9.1).
//!
//! The parser drops `__extension__`, and reads GNU's other spellings, such as `__const__`, as the
//! plain keywords.

use super::{Expr, Id, Identifier, List, Stmt, StringLiteral, TypeOrExpr};
use crate::{Name, Span};

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// In the order written. Old code may name no type, and at file scope may leave the list empty.
    pub specifiers: List<Specifier>,
    pub declarators: List<InitDeclarator>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct InitDeclarator {
    /// Always declares a name.
    pub declarator: Id<Declarator>,
    /// The symbol's name, from `int x asm("name")`.
    pub asm_label: Option<Id<StringLiteral>>,
    /// Those written before and after this declarator.
    pub attributes: List<Attribute>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionDefinition {
    pub specifiers: List<Specifier>,
    /// Declares a name, and its last derivation (attributes aside) is `Function` or `OldFunction`.
    pub declarator: Id<Declarator>,
    /// The declarations between the `)` and the `{` of a K&R definition.
    pub old_parameters: List<Declaration>,
    /// A block.
    pub body: Id<Stmt>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct StaticAssert {
    pub condition: Id<Expr>,
    pub message: Option<Id<StringLiteral>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Specifier {
    pub kind: SpecifierKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum SpecifierKind {
    Storage(StorageClass),
    Qualifier(Qualifiers),
    Inline,
    Noreturn,
    Alignas(TypeOrExpr),
    Attributes(List<Attribute>),
    Basic(BasicType),
    TypedefName(Name),
    Record(Id<Record>),
    Enum(Id<Enum>),
    /// `_Atomic(type)`. Without the parentheses it is a qualifier.
    Atomic(Id<TypeName>),
    Typeof(TypeOrExpr),
    TypeofUnqual(TypeOrExpr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
    Constexpr,
    ThreadLocal,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

/// A type specifier that is a single keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BasicType {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Complex,
    Signed,
    Unsigned,
    /// `__builtin_va_list`
    VaList,
    /// `__auto_type`
    Inferred,
}

/// One entry of `__attribute__((...))` or `[[...]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// Without the optional underscores: `__packed__` is `packed`.
    pub name: Name,
    /// It stands in `[[ ]]` without `gnu::`. Any other prefix is a part of its name.
    pub is_standard: bool,
    /// A bare word, such as `printf` in `format(printf, 1, 2)`, is an `ExprKind::Name`.
    pub arguments: List<Id<Expr>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Struct,
    Union,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub kind: RecordKind,
    pub tag: Option<Identifier>,
    /// `None` if there are no braces.
    pub members: Option<List<Member>>,
    /// Those after the keyword and those after the closing brace.
    pub attributes: List<Attribute>,
    /// The greatest alignment of a member, in bytes, if `#pragma pack` limits it.
    pub pack: Option<u8>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Member {
    /// An anonymous struct or union has no declarators.
    Fields {
        specifiers: List<Specifier>,
        declarators: List<MemberDeclarator>,
        span: Span,
    },
    StaticAssert(Id<StaticAssert>),
}

#[derive(Clone, Copy, Debug)]
pub struct MemberDeclarator {
    /// `None` for an unnamed bit-field.
    pub declarator: Option<Id<Declarator>>,
    pub width: Option<Id<Expr>>,
    pub attributes: List<Attribute>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Enum {
    pub tag: Option<Identifier>,
    /// The type after the colon of `enum e : short`.
    pub base: Option<List<Specifier>>,
    /// `None` if there are no braces; never empty.
    pub enumerators: Option<List<Enumerator>>,
    /// Those after the keyword and those after the closing brace.
    pub attributes: List<Attribute>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator {
    pub name: Identifier,
    pub attributes: List<Attribute>,
    pub value: Option<Id<Expr>>,
}

/// One step from the type of the specifiers to the type of the declared name.
///
/// Apply `kind` to the type so far, then go on with `inner`. So `int *a[3]` is `Pointer`, `Array`,
/// `Name`, and `int (*a)[3]` is `Array`, `Pointer`, `Name`. An abstract declarator ends without a `Name`.
#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub kind: DeclaratorKind,
    pub inner: Option<Id<Declarator>>,
    /// Of this step alone: the name, the `*`, or the brackets with their contents.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclaratorKind {
    Name(Name),
    Pointer(Qualifiers),
    Array {
        size: ArraySize,
        qualifiers: Qualifiers,
        is_static: bool,
    },
    /// A prototype. `(void)` is a list of one parameter.
    Function {
        parameters: List<Parameter>,
        variadic: bool,
    },
    /// `()`, or the parameter names of a K&R definition.
    OldFunction(List<Identifier>),
    /// Attributes within a declarator. They derive no new type.
    Attributes(List<Attribute>),
}

#[derive(Clone, Copy, Debug)]
pub enum ArraySize {
    /// `[]`
    Unknown,
    /// `[*]`
    Star,
    Expr(Id<Expr>),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub specifiers: List<Specifier>,
    pub declarator: Option<Id<Declarator>>,
    /// Those after the declarator.
    pub attributes: List<Attribute>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    /// Any specifier is read here, a storage class too.
    pub specifiers: List<Specifier>,
    /// Always abstract.
    pub declarator: Option<Id<Declarator>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Initializer {
    Expr(Id<Expr>),
    List(Id<InitializerList>),
}

/// A list in braces, which may be empty.
#[derive(Clone, Copy, Debug)]
pub struct InitializerList {
    pub items: List<InitializerItem>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct InitializerItem {
    pub designators: List<Designator>,
    pub value: Initializer,
}

#[derive(Clone, Copy, Debug)]
pub enum Designator {
    Member(Identifier),
    Index(Id<Expr>),
    /// GNU's `[first ... last]`.
    Range {
        first: Id<Expr>,
        last: Id<Expr>,
    },
}
