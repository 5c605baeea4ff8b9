//! The binary operators (C11 6.5.5 to 6.5.14), in one table.

use crate::token::Kind;

macro_rules! binary_operators {
    ($($name:ident: $precedence:literal, $token:ident $(, $assigning:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($name,)* }

        impl BinaryOp {
            /// How tightly the operator binds: from 1 for `||` to 10 for `*`. All associate to the left.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence,)* }
            }

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$name => Kind::$token.spelling(),)* }
            }
        }

        impl Kind {
            pub fn binary_op(self) -> Option<BinaryOp> {
                match self { $(Kind::$token => Some(BinaryOp::$name),)* _ => None }
            }

            /// The operator of a compound assignment.
            pub fn assigning_op(self) -> Option<BinaryOp> {
                match self { $($(Kind::$assigning => Some(BinaryOp::$name),)?)* _ => None }
            }
        }
    };
}

// Each row: the operator, its precedence, its token, and that of its compound assignment.
binary_operators! {
    Multiply: 10, Star, StarAssign;
    Divide: 10, Slash, SlashAssign;
    Remainder: 10, Percent, PercentAssign;
    Add: 9, Plus, PlusAssign;
    Subtract: 9, Minus, MinusAssign;
    ShiftLeft: 8, ShiftLeft, ShiftLeftAssign;
    ShiftRight: 8, ShiftRight, ShiftRightAssign;
    Less: 7, Less;
    Greater: 7, Greater;
    LessEqual: 7, LessEqual;
    GreaterEqual: 7, GreaterEqual;
    Equal: 6, Equal;
    NotEqual: 6, NotEqual;
    BitAnd: 5, Ampersand, AndAssign;
    BitXor: 4, Caret, CaretAssign;
    BitOr: 3, Bar, OrAssign;
    LogicalAnd: 2, AndAnd;
    LogicalOr: 1, OrOr;
}
