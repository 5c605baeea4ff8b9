//! Assembly-time expressions.

use crate::Symbol;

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
        Expr::binary(BinaryOp::SUBTRACT, left.into(), right.into())
    }

    pub(crate) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        Expr::Binary(op, Box::new([left, right]))
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Expr {
        Expr::Symbol(symbol, 0)
    }
}

/// An operator, by its row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinaryOp(usize);

/// A spelling, its precedence and its meaning on numbers.
type Row = (&'static str, u8, fn(i64, i64) -> i64);

/// The precedences are GNU as's and not C's. As there, a comparison that holds gives -1, and `>>`
/// shifts in zeros. A spelling comes before those that are its prefixes.
const TABLE: [Row; 19] = [
    ("+", 4, i64::wrapping_add),
    ("-", 4, i64::wrapping_sub),
    ("<<", 6, |left, count| left.unbounded_shl(count.try_into().unwrap_or(64))),
    (">>", 6, |left, count| (left as u64).unbounded_shr(count.try_into().unwrap_or(64)) as i64),
    ("*", 6, i64::wrapping_mul),
    ("/", 6, i64::wrapping_div),
    ("%", 6, i64::wrapping_rem),
    ("==", 3, |left, right| -i64::from(left == right)),
    ("!=", 3, |left, right| -i64::from(left != right)),
    ("<>", 3, |left, right| -i64::from(left != right)),
    ("<=", 3, |left, right| -i64::from(left <= right)),
    (">=", 3, |left, right| -i64::from(left >= right)),
    ("<", 3, |left, right| -i64::from(left < right)),
    (">", 3, |left, right| -i64::from(left > right)),
    ("&&", 2, |left, right| i64::from(left != 0 && right != 0)),
    ("||", 1, |left, right| i64::from(left != 0 || right != 0)),
    ("|", 5, |left, right| left | right),
    ("&", 5, |left, right| left & right),
    ("^", 5, |left, right| left ^ right),
];

impl BinaryOp {
    pub(crate) const ADD: BinaryOp = BinaryOp(0);
    pub(crate) const SUBTRACT: BinaryOp = BinaryOp(1);

    /// The operator that `text` starts with.
    pub(crate) fn opening(text: &[u8]) -> Option<BinaryOp> {
        TABLE.iter().position(|row| text.starts_with(row.0.as_bytes())).map(BinaryOp)
    }

    pub(crate) fn spelling(self) -> &'static str {
        TABLE[self.0].0
    }

    pub(crate) fn precedence(self) -> u8 {
        TABLE[self.0].1
    }

    /// Whether the result stays when the same number is added to both operands.
    pub(crate) fn ignores_common_base(self) -> bool {
        matches!(self.spelling(), "-" | "==" | "!=" | "<>" | "<=" | ">=" | "<" | ">")
    }

    /// The result on numbers, or `None` for a division by zero.
    pub(crate) fn apply(self, left: i64, right: i64) -> Option<i64> {
        let (spelling, _, meaning) = TABLE[self.0];
        (right != 0 || !matches!(spelling, "/" | "%")).then(|| meaning(left, right))
    }
}
