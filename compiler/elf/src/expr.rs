//! Assembly-time expressions.

use crate::unit::Symbol;

/// An expression. In the end it must come to a number, or to a symbol plus a number.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i64),
    /// A symbol plus an addend.
    Symbol(Symbol, i32),
    Binary(BinaryOp, Box<[Expr; 2]>),
}

impl Expr {
    /// The distance between two labels of one section.
    pub fn difference(left: Symbol, right: Symbol) -> Expr {
        Expr::binary(BinaryOp::Subtract, left.into(), right.into())
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        Expr::Binary(op, Box::new([left, right]))
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Expr {
        Expr::Symbol(symbol, 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    /// Spellings and precedences, which are GNU as's and not C's. A spelling comes before those
    /// that are its prefixes.
    pub(crate) const TABLE: [(&str, BinaryOp, u8); 19] = [
        ("<<", BinaryOp::ShiftLeft, 6),
        (">>", BinaryOp::ShiftRight, 6),
        ("==", BinaryOp::Equal, 3),
        ("!=", BinaryOp::NotEqual, 3),
        ("<>", BinaryOp::NotEqual, 3),
        ("<=", BinaryOp::LessEqual, 3),
        (">=", BinaryOp::GreaterEqual, 3),
        ("&&", BinaryOp::LogicalAnd, 2),
        ("||", BinaryOp::LogicalOr, 1),
        ("*", BinaryOp::Multiply, 6),
        ("/", BinaryOp::Divide, 6),
        ("%", BinaryOp::Remainder, 6),
        ("|", BinaryOp::Or, 5),
        ("&", BinaryOp::And, 5),
        ("^", BinaryOp::Xor, 5),
        ("+", BinaryOp::Add, 4),
        ("-", BinaryOp::Subtract, 4),
        ("<", BinaryOp::Less, 3),
        (">", BinaryOp::Greater, 3),
    ];

    pub(crate) fn spelling(self) -> &'static str {
        Self::TABLE.iter().find(|entry| entry.1 == self).expect("the table is complete").0
    }

    /// Whether the result stays when the same number is added to both operands.
    pub(crate) fn ignores_common_base(self) -> bool {
        use BinaryOp::*;
        matches!(self, Subtract | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// The result on numbers, or `None` for a division by zero. As in GNU as, a comparison that
    /// holds gives -1, and `>>` shifts in zeros.
    pub(crate) fn apply(self, left: i64, right: i64) -> Option<i64> {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide => left.wrapping_div(right),
            BinaryOp::Remainder => left.wrapping_rem(right),
            BinaryOp::ShiftLeft => left.checked_shl(count).unwrap_or(0),
            BinaryOp::ShiftRight => (left as u64).checked_shr(count).unwrap_or(0) as i64,
            BinaryOp::Or => left | right,
            BinaryOp::And => left & right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Subtract => left.wrapping_sub(right),
            BinaryOp::Equal => -i64::from(left == right),
            BinaryOp::NotEqual => -i64::from(left != right),
            BinaryOp::Less => -i64::from(left < right),
            BinaryOp::LessEqual => -i64::from(left <= right),
            BinaryOp::Greater => -i64::from(left > right),
            BinaryOp::GreaterEqual => -i64::from(left >= right),
            BinaryOp::LogicalAnd => i64::from(left != 0 && right != 0),
            BinaryOp::LogicalOr => i64::from(left != 0 || right != 0),
        })
    }
}
