//! The expression of an `#if`, evaluated as it is parsed, in `intmax_t` and `uintmax_t`.

use super::Preprocessor;
use crate::ast::{BinaryOp, Encoding, ExprKind};
use crate::token::{Kind, Token};
use crate::{Diagnostic, Name, Names, Standard, features, limits, literal, warnings};

impl Preprocessor<'_> {
    pub(super) fn evaluate(&mut self, word: Token, line: &[Token]) -> Result<i128, Diagnostic> {
        let was_in_condition = std::mem::replace(&mut self.in_condition, true);
        let errors = self.errors;
        let mut tokens = self.expand_list(line);
        self.in_condition = was_in_condition;
        if self.errors > errors {
            return Ok(0);
        }
        tokens.push(Token::new(Kind::End, Name::EMPTY, line.last().unwrap_or(&word).span.after()));
        let Self { names, diagnostics, options, .. } = self;
        let standard = options.standard;
        let mut evaluator = Evaluator { tokens: &tokens, names, diagnostics, standard, depth: 0 };
        let value = evaluator.expression(true)?;
        evaluator.expect(Kind::End, "an operator")?;
        Ok(value.widened(value.unsigned))
    }

    /// `defined NAME` or `defined(NAME)`, as a number.
    pub(super) fn defined_operator(&mut self, word: Token) -> Token {
        let mut name = self.next_unexpanded();
        let parenthesized = name.kind == Kind::LeftParen;
        if parenthesized {
            name = self.next_unexpanded();
        }
        if name.kind != Kind::Identifier {
            self.error(name.span, "'defined' needs the name of a macro after it");
        } else if parenthesized && self.next_unexpanded().kind != Kind::RightParen {
            self.error(name.span.after(), "expected ')' after the operand of 'defined'");
        }
        self.number(word, self.macros.get(name.name).is_some().into())
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: holds.into(), unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The mathematical value, after a conversion to the given signedness.
    fn widened(self, unsigned: bool) -> i128 {
        if unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

type Outcome<T = Value> = Result<T, Diagnostic>;

/// In each method, `live` is false within an operand that `&&`, `||` or `?:` does not evaluate.
struct Evaluator<'a> {
    /// Ends with `End`.
    tokens: &'a [Token],
    names: &'a Names,
    diagnostics: &'a mut Vec<Diagnostic>,
    standard: Standard,
    depth: usize,
}

impl Evaluator<'_> {
    fn expression(&mut self, live: bool) -> Outcome {
        let mut value = self.conditional(live)?;
        while self.accept(Kind::Comma) {
            value = self.conditional(live)?;
        }
        Ok(value)
    }

    fn conditional(&mut self, live: bool) -> Outcome {
        let condition = self.binary(1, live)?;
        if !self.accept(Kind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::expression, live && condition.is_true())?;
        self.expect(Kind::Colon, "':'")?;
        let otherwise = self.nested(Self::conditional, live && !condition.is_true())?;
        let bits = if condition.is_true() { then.bits } else { otherwise.bits };
        Ok(Value { bits, unsigned: then.unsigned || otherwise.unsigned })
    }

    /// Precedence climbing: reads the operators that bind at least as tightly as `least`.
    fn binary(&mut self, least: u8, live: bool) -> Outcome {
        let mut left = self.unary(live)?;
        while let Some(op) = self.tokens[0].kind.binary_op().filter(|op| op.precedence() >= least) {
            let span = self.advance().span;
            let decided =
                op == if left.is_true() { BinaryOp::LogicalOr } else { BinaryOp::LogicalAnd };
            self.depth += 1;
            let right = self.binary(op.precedence() + 1, live && !decided)?;
            self.depth -= 1;
            left = match apply(op, left, right) {
                Some(value) => value,
                None if live => {
                    return Err(Diagnostic::error(span, "division by zero in '#if'"));
                }
                None => Value { bits: 0, unsigned: left.unsigned || right.unsigned },
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Outcome {
        let operation: fn(Value) -> Value = match self.tokens[0].kind {
            Kind::Plus => |value| value,
            Kind::Minus => |value| Value { bits: value.bits.wrapping_neg(), ..value },
            Kind::Tilde => |value| Value { bits: !value.bits, ..value },
            Kind::Bang => |value| Value::truth(!value.is_true()),
            Kind::LeftParen => {
                self.advance();
                let value = self.nested(Self::expression, live)?;
                return self.expect(Kind::RightParen, "')'").map(|()| value);
            }
            _ => return self.operand(live),
        };
        self.advance();
        self.nested(Self::unary, live).map(operation)
    }

    fn operand(&mut self, live: bool) -> Outcome {
        if !matches!(self.tokens[0].kind, Kind::Identifier | Kind::Number | Kind::Character) {
            return Err(self.expected("a value"));
        }
        let token = self.advance();
        if token.kind == Kind::Identifier {
            let name = token.quoted(self.names);
            if self.tokens[0].kind == Kind::LeftParen {
                let message =
                    format!("{name} is not a function-like macro, so '#if' cannot call it");
                return Err(Diagnostic::error(token.span, message));
            }
            match self.names.text(token.name) {
                word @ ("true" | "false") if self.standard.has(Standard::C23) => {
                    return Ok(Value::truth(word == "true"));
                }
                word if self.standard == Standard::Mixed
                    && let Some(limit) = features::new_limit(word) =>
                {
                    return Ok(Value { bits: limit.into(), unsigned: false });
                }
                _ => {}
            }
            if live {
                let message = format!("{name} is not defined, and counts as 0");
                self.diagnostics.push(Diagnostic::warning(
                    warnings::UNDEFINED_MACRO,
                    token.span,
                    message,
                ));
            }
            return Ok(Value::truth(false));
        }
        match literal::constant(token, self.names, self.diagnostics) {
            ExprKind::Integer { value, unsigned, .. } => {
                Ok(Value { bits: value, unsigned: unsigned || value > i64::MAX as u64 })
            }
            ExprKind::Character { value, encoding } => {
                let unsigned =
                    matches!(encoding, Encoding::Utf8 | Encoding::Utf16 | Encoding::Utf32);
                Ok(Value { bits: value as u64, unsigned })
            }
            _ => Err(Diagnostic::error(token.span, "'#if' cannot use a floating constant")),
        }
    }

    fn nested(&mut self, rule: fn(&mut Self, bool) -> Outcome, live: bool) -> Outcome {
        if self.depth >= limits::NESTING {
            let message = format!("this condition is nested more than {} deep", limits::NESTING);
            return Err(Diagnostic::error(self.tokens[0].span, message));
        }
        self.depth += 1;
        let value = limits::with_stack(|| rule(self, live));
        self.depth -= 1;
        value
    }

    fn advance(&mut self) -> Token {
        *self.tokens.split_off_first().expect("nothing is read after the end")
    }

    fn accept(&mut self, kind: Kind) -> bool {
        let found = self.tokens[0].kind == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind, description: &str) -> Outcome<()> {
        if self.accept(kind) { Ok(()) } else { Err(self.expected(description)) }
    }

    fn expected(&self, description: &str) -> Diagnostic {
        let found = self.tokens[0];
        let place = match found.kind {
            Kind::End => "at the end of the condition".to_owned(),
            _ => format!("in the condition before {}", found.quoted(self.names)),
        };
        let error = Diagnostic::error(found.span, format!("expected {description} {place}"));
        if found.kind == Kind::Assign { error.with_hint("use '==' to compare") } else { error }
    }
}

/// `None` for a division by zero. Overflow wraps, and a negative shift goes the other way, as in gcc.
fn apply(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let unsigned = left.unsigned || right.unsigned;
    let (a, b) = (left.widened(unsigned), right.widened(unsigned));
    let result = match op {
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitOr => a | b,
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            let (value, count) = (left.widened(left.unsigned), right.widened(right.unsigned));
            let leftwards = (op == BinaryOp::ShiftLeft) == (count >= 0);
            let count = count.abs().min(64);
            let bits = if leftwards { value << count } else { value >> count } as u64;
            return Some(Value { bits, ..left });
        }
        BinaryOp::Less => return Some(Value::truth(a < b)),
        BinaryOp::Greater => return Some(Value::truth(a > b)),
        BinaryOp::LessEqual => return Some(Value::truth(a <= b)),
        BinaryOp::GreaterEqual => return Some(Value::truth(a >= b)),
        BinaryOp::Equal => return Some(Value::truth(a == b)),
        BinaryOp::NotEqual => return Some(Value::truth(a != b)),
        BinaryOp::LogicalAnd => return Some(Value::truth(a != 0 && b != 0)),
        BinaryOp::LogicalOr => return Some(Value::truth(a != 0 || b != 0)),
    };
    Some(Value { bits: result as u64, unsigned })
}
