//! Reads an expression by precedence climbing. `->` becomes `.`.

use cpu0_sim::Register;

use super::value::{Result, Scalar};

/// An expression may have this many operands and operators, which also bounds its depth.
const LARGEST: usize = 256;

/// With C's precedences. A spelling comes before those that are its prefixes.
#[rustfmt::skip]
const BINARY: [(&str, u8); 18] = [
    ("||", 1), ("&&", 2), ("|", 3), ("^", 4), ("&", 5), ("==", 6), ("!=", 6), ("<<", 8), (">>", 8),
    ("<=", 7), (">=", 7), ("<", 7), (">", 7), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];
const UNARY: [&str; 6] = ["-", "+", "!", "~", "*", "&"];

pub enum Expression {
    Constant(Scalar),
    Register(Register),
    Name(String),
    Member(Box<Expression>, String),
    Index(Box<Expression>, Box<Expression>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
}

pub fn parse(text: &str) -> Result<Expression> {
    let mut parser = Parser { rest: text.trim(), size: 0 };
    let expression = parser.binary(1)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    /// Starts with no white space.
    rest: &'a str,
    size: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let (token, rest) =
            self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        token
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_' || c == '$')
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} before `{rest}`"),
        }
    }

    fn close(&mut self, bracket: &str) -> Result<()> {
        if self.take(bracket) { Ok(()) } else { Err(self.expected(&format!("`{bracket}`"))) }
    }

    fn grow(&mut self) -> Result<()> {
        self.size += 1;
        match self.size {
            ..=LARGEST => Ok(()),
            _ => Err(format!("an expression may have {LARGEST} parts")),
        }
    }

    fn binary(&mut self, lowest: u8) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) =
            BINARY.into_iter().find(|it| self.rest.starts_with(it.0))
            && precedence >= lowest
        {
            self.take(operator);
            left = Expression::Binary(operator, left.into(), self.binary(precedence + 1)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        self.grow()?;
        if let Some(operator) = UNARY.into_iter().find(|operator| self.take(operator)) {
            return Ok(Expression::Unary(operator, self.unary()?.into()));
        }
        let mut operand = self.primary()?;
        loop {
            if self.take("[") {
                operand = Expression::Index(operand.into(), self.binary(1)?.into());
                self.close("]")?;
            } else if self.take(".") || self.take("->") {
                self.grow()?;
                operand = match self.word() {
                    "" => return Err(self.expected("the name of a member")),
                    name => Expression::Member(operand.into(), name.into()),
                };
            } else {
                return Ok(operand);
            }
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.take("(") {
            let inner = self.binary(1)?;
            return self.close(")").map(|()| inner);
        }
        if self.rest.starts_with('\'') {
            return self.character().map(Expression::Constant);
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return self.number().map(Expression::Constant);
        }
        match self.word() {
            "" => Err(self.expected("a value")),
            "sizeof" => Ok(Expression::Unary("sizeof", self.unary()?.into())),
            name if name.starts_with('$') => Register::named(name)
                .map(Expression::Register)
                .ok_or_else(|| format!("there is no register `{name}`")),
            name => Ok(Expression::Name(name.into())),
        }
    }

    fn character(&mut self) -> Result<Scalar> {
        let (code, length) = match self.rest.as_bytes()[1..] {
            [b'\\', b'n', b'\'', ..] => (b'\n', 4),
            [b'\\', b'r', b'\'', ..] => (b'\r', 4),
            [b'\\', b't', b'\'', ..] => (b'\t', 4),
            [b'\\', b'0', b'\'', ..] => (0, 4),
            [b'\\', code @ (b'\\' | b'\'' | b'"'), b'\'', ..] => (code, 4),
            [code, b'\'', ..] => (code, 3),
            _ => return Err(self.expected("a character such as 'a' or '\\n'")),
        };
        self.rest = self.rest[length..].trim_start();
        Ok(Scalar::Integer(code.into()))
    }

    fn number(&mut self) -> Result<Scalar> {
        let is_hexadecimal = self.rest.starts_with("0x") || self.rest.starts_with("0X");
        let mut before = ' ';
        let text = self.take_while(|c| {
            let is_exponent =
                matches!((std::mem::replace(&mut before, c), c), ('e' | 'E', '+' | '-'));
            c.is_ascii_alphanumeric() || c == '.' || is_exponent && !is_hexadecimal
        });
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
        let integer = |digits, radix| {
            u64::from_str_radix(digits, radix).ok().map(|it| Scalar::Integer(it.into()))
        };
        let number = if is_hexadecimal {
            integer(&digits[2..], 16)
        } else if digits.contains(['.', 'e', 'E']) {
            digits.trim_end_matches(['f', 'F']).parse().ok().map(Scalar::Float)
        } else {
            integer(digits, if digits.starts_with('0') { 8 } else { 10 })
        };
        number.ok_or_else(|| format!("`{text}` is not a number"))
    }
}
