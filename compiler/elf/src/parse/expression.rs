//! Expressions, by precedence climbing. What is known already is folded on the way, so that a
//! symbol which `.set` changes later stands for the value that it has now.

use super::Line;
use super::cursor::Parsed;
use crate::{BinaryOp, Expr, Symbol};

/// The most brackets, signs and operators on unknown values in one expression.
const LARGEST_EXPRESSION: u32 = 400;

impl Line<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.operation(0, &mut 0)
    }

    /// An expression whose value must be known by now.
    pub(super) fn number(&mut self) -> Parsed<i64> {
        let start = self.cursor;
        let expression = self.expression()?;
        self.builder.number(&expression).map_err(|message| start.fault(message))
    }

    /// A known value that must fit the type.
    pub(super) fn bounded<T: TryFrom<i64>>(&mut self) -> Parsed<T> {
        let start = self.cursor;
        let value = self.number()?;
        T::try_from(value).map_err(|_| start.fault(format!("{value} is out of range here")))
    }

    pub(super) fn symbol(&mut self) -> Parsed<Symbol> {
        let name = self.cursor.name()?;
        Ok(self.builder.names.intern(&name))
    }

    /// Operands joined by operators that bind tighter than `floor`. `size` counts what is open or
    /// could not be folded, which bounds the recursion here and in the evaluator.
    fn operation(&mut self, floor: u8, size: &mut u32) -> Parsed<Expr> {
        let mut left = self.operand(size)?;
        while let Some(op) = BinaryOp::opening(self.cursor.rest())
            && op.precedence() > floor
        {
            self.cursor.advance(op.spelling().len());
            let right = self.operation(op.precedence(), size)?;
            left = self.fold(op.spelling(), left, right, size);
        }
        Ok(left)
    }

    fn fold(&mut self, spelling: &str, left: Expr, right: Expr, size: &mut u32) -> Expr {
        let op = BinaryOp::opening(spelling.as_bytes()).expect("it is in the table");
        let whole = Expr::binary(op, left, right);
        let value = self.builder.symbols.evaluate(&whole).ok();
        let folded = value.filter(|it| it.symbol.is_none() || i32::try_from(it.addend).is_ok());
        *size += u32::from(folded.is_none());
        folded.map_or(whole, Expr::from)
    }

    fn operand(&mut self, size: &mut u32) -> Parsed<Expr> {
        *size += 1;
        if *size > LARGEST_EXPRESSION {
            return Err(self.cursor.fault("this expression is too deep"));
        }
        let operand = match self.cursor.peek() {
            Some(b'(') => {
                self.cursor.advance(1);
                let inner = self.operation(0, size)?;
                self.cursor.expect(")")?;
                inner
            }
            Some(sign @ (b'+' | b'-' | b'~' | b'!')) => {
                self.cursor.advance(1);
                let inner = self.operand(size)?;
                match sign {
                    b'+' => inner,
                    b'-' => self.fold("-", Expr::Number(0), inner, size),
                    b'~' => self.fold("^", Expr::Number(-1), inner, size),
                    _ => {
                        let is_zero = self.fold("==", inner, Expr::Number(0), size);
                        self.fold("&", is_zero, Expr::Number(1), size)
                    }
                }
            }
            Some(b'\'') => Expr::Number(self.cursor.character_constant()?.into()),
            Some(b'0'..=b'9') => self.numeral()?,
            _ => self.reference()?,
        };
        *size -= 1;
        Ok(operand)
    }

    /// A number, or a reference such as `1b` or `1f` to the nearest label `1:` before or after.
    fn numeral(&mut self) -> Parsed<Expr> {
        let start = self.cursor;
        let word = self.cursor.word().ok_or_else(|| start.expected("a number"))?;
        let label = |suffix| word.strip_suffix(suffix)?.parse::<u32>().ok();
        let passed = |number| self.parser.numbered_labels.get(&number).copied().unwrap_or(0);
        if let Some(number) = label(['f', 'F']) {
            return Ok(self.numbered_label(number, passed(number) + 1).into());
        }
        if let Some(number) = label(['b', 'B']) {
            return match passed(number) {
                0 => Err(start.fault(format!("no label `{number}:` comes before this"))),
                instance => Ok(self.numbered_label(number, instance).into()),
            };
        }
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        // Headers shared with C write suffixes.
        let value = u64::from_str_radix(digits.trim_end_matches(['u', 'U', 'l', 'L']), radix);
        let fault = |_| start.fault(format!("`{word}` is not a number of at most 64 bits"));
        Ok(Expr::Number(value.map_err(fault)? as i64))
    }

    /// The symbol for one of the labels `number:`, counted from 1.
    pub(super) fn numbered_label(&mut self, number: u32, instance: u32) -> Symbol {
        self.builder.names.intern(&format!(".L{number}f\0{instance}"))
    }

    fn reference(&mut self) -> Parsed<Expr> {
        let start = self.cursor;
        if start.clone().try_register().is_some() {
            return Err(start.expected("a number or a label"));
        }
        if start.clone().word() == Some(".") {
            self.cursor.advance(1);
            let here = self.builder.here();
            return Ok(self.builder.label_at(here).into());
        }
        let symbol = self.symbol().map_err(|_| start.expected("a number or a label"))?;
        let value = self.builder.symbols.evaluate(&symbol.into()).map_or(symbol.into(), Expr::from);
        if value == symbol.into() && self.builder.symbols.position(symbol).is_none() {
            self.parser.awaited.insert(symbol);
        }
        Ok(value)
    }
}
