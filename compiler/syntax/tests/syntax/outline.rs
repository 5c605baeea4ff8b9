//! A one-line form of the tree that shows how it is grouped.

use cpu0_syntax::ast::*;

use crate::support::tree;

/// The outline of the body of the last function.
#[track_caller]
pub fn body(source: &str) -> String {
    let ast = tree(source);
    let Some(&Item::Function(function)) = ast.items.last() else {
        panic!("no function in {source}")
    };
    statement(&ast, ast[function].body)
}

pub fn statement(ast: &Ast, id: Id<Stmt>) -> String {
    let inner = |id| statement(ast, id);
    match ast[id].kind {
        StmtKind::Empty => ";".to_owned(),
        StmtKind::Expr(value) => format!("{};", expression(ast, value)),
        StmtKind::Declaration(id) => format!("{};", declaration(ast, id)),
        StmtKind::Block(items) => format!("{{{}}}", joined(&ast[items], " ", |&item| inner(item))),
        StmtKind::If { then, otherwise: None, .. } => format!("if[{}]", inner(then)),
        StmtKind::If { then, otherwise: Some(last), .. } => {
            format!("if[{}][{}]", inner(then), inner(last))
        }
        StmtKind::While { body, .. } => format!("while[{}]", inner(body)),
        StmtKind::For { init, body, .. } => format!("for[{}][{}]", inner(init), inner(body)),
        StmtKind::Label(label) => format!("{}:", &ast[label.name]),
        StmtKind::Attributes(list) => {
            joined(&ast[list], " ", |entry| format!("@{}", &ast[entry.name]))
        }
        other => first_word(other),
    }
}

pub fn declaration(ast: &Ast, id: Id<Declaration>) -> String {
    joined(&ast[ast[id].declarators], ", ", |entry| declarator(ast, Some(entry.declarator)))
}

/// Reads as in English: `a array pointer` is an array of pointers.
fn declarator(ast: &Ast, outermost: Option<Id<Declarator>>) -> String {
    let mut steps: Vec<_> = ast.derivations(outermost).collect();
    steps.reverse();
    joined(&steps, " ", |&step| match ast[step].kind {
        DeclaratorKind::Name(name) => ast[name].to_owned(),
        DeclaratorKind::Function { parameters, .. } => {
            format!(
                "function({})",
                joined(&ast[parameters], ", ", |entry| declarator(ast, entry.declarator))
            )
        }
        other => first_word(other),
    })
}

fn expression(ast: &Ast, id: Id<Expr>) -> String {
    let inner = |id| expression(ast, id);
    match ast[id].kind {
        ExprKind::Name(name) => ast[name].to_owned(),
        ExprKind::Integer { value, .. } => value.to_string(),
        ExprKind::Unary { op, operand } => format!("{op:?}({})", inner(operand)),
        ExprKind::Binary { op, left, right, .. } => {
            format!("({} {} {})", inner(left), op.spelling(), inner(right))
        }
        ExprKind::Assign { op, target, value, .. } => {
            format!("({} {}= {})", inner(target), op.map_or("", BinaryOp::spelling), inner(value))
        }
        ExprKind::Comma { left, right } => format!("({}, {})", inner(left), inner(right)),
        ExprKind::Conditional { condition, then, otherwise } => {
            format!(
                "({} ?{}: {})",
                inner(condition),
                then.map_or(String::new(), inner),
                inner(otherwise)
            )
        }
        ExprKind::Cast { operand, .. } => format!("cast({})", inner(operand)),
        ExprKind::Call { callee, arguments } => {
            format!(
                "{}({})",
                inner(callee),
                joined(&ast[arguments], ", ", |&argument| inner(argument))
            )
        }
        ExprKind::Sizeof(TypeOrExpr::Expr(operand)) => format!("sizeof({})", inner(operand)),
        other => first_word(other),
    }
}

fn joined<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn first_word(node: impl std::fmt::Debug) -> String {
    format!("{node:?}").to_lowercase().chars().take_while(char::is_ascii_alphabetic).collect()
}
