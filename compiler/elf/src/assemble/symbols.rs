//! What is known about each symbol, and the value of expressions.

use crate::unit::{Binding, Symbol, SymbolType};
use crate::{BinaryOp, Expr};
use rustc_hash::FxHashMap;

/// How deep operators and `.set` definitions may nest in all. A cycle ends here too.
const DEEPEST_EVALUATION: u32 = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Definition {
    #[default]
    Undefined,
    Label {
        section: usize,
        offset: u32,
    },
    /// From `.set`, which may be repeated.
    Equated(Expr),
    Common {
        size: u32,
        align: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub definition: Definition,
    pub binding: Option<Binding>,
    pub kind: Option<SymbolType>,
    pub size: u32,
    /// Rises from one definition to the next.
    pub order: u32,
}

/// A number, or a symbol that is not equated plus a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub symbol: Option<Symbol>,
    pub addend: i64,
}

impl From<Value> for Expr {
    fn from(value: Value) -> Expr {
        match (value.symbol, i32::try_from(value.addend)) {
            (None, _) => Expr::Number(value.addend),
            (Some(symbol), Ok(addend)) => Expr::Symbol(symbol, addend),
            (Some(symbol), Err(_)) => {
                Expr::binary(BinaryOp::Add, symbol.into(), Expr::Number(value.addend))
            }
        }
    }
}

/// Why an expression has no value, at least so far.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unknown {
    Undefined(Symbol),
    Invalid(&'static str),
}

#[derive(Default)]
pub(crate) struct Symbols {
    pub entries: FxHashMap<Symbol, Entry>,
}

impl Symbols {
    pub fn entry(&mut self, symbol: Symbol) -> &mut Entry {
        self.entries.entry(symbol).or_default()
    }

    pub fn definition(&self, symbol: Symbol) -> &Definition {
        self.entries.get(&symbol).map_or(&Definition::Undefined, |entry| &entry.definition)
    }

    /// The section and offset of a label.
    pub fn position(&self, symbol: Symbol) -> Option<(usize, u32)> {
        match *self.definition(symbol) {
            Definition::Label { section, offset } => Some((section, offset)),
            _ => None,
        }
    }

    pub fn evaluate(&mut self, expression: &Expr) -> Result<Value, Unknown> {
        self.evaluate_at(expression, 0)
    }

    fn evaluate_at(&mut self, expression: &Expr, depth: u32) -> Result<Value, Unknown> {
        if depth > DEEPEST_EVALUATION {
            return Err(Unknown::Invalid("a symbol is defined in terms of itself, or too deeply"));
        }
        match *expression {
            Expr::Number(addend) => Ok(Value { symbol: None, addend }),
            Expr::Symbol(symbol, addend) => {
                let Definition::Equated(meaning) = self.definition(symbol) else {
                    return Ok(Value { symbol: Some(symbol), addend: addend.into() });
                };
                let value = self.evaluate_at(&meaning.clone(), depth + 1)?;
                if let Some(base) = value.symbol
                    && self.entry(symbol).binding == Some(Binding::Weak)
                    && self.position(base).is_none()
                {
                    return Err(Unknown::Undefined(base));
                }
                // Remembering the result keeps a tower of definitions linear.
                self.entry(symbol).definition = Definition::Equated(value.into());
                if let Some(label) = self.weak_alias(symbol, value) {
                    self.entry(symbol).definition = label;
                    return self.evaluate_at(expression, depth);
                }
                Ok(Value { addend: value.addend.wrapping_add(addend.into()), ..value })
            }
            Expr::Binary(op, ref operands) => {
                let left = self.evaluate_at(&operands[0], depth + 1)?;
                let right = self.evaluate_at(&operands[1], depth + 1)?;
                self.combine(op, left, right)
            }
        }
    }

    /// A weak name for a label becomes a label itself: its uses must stay uses of that name, which
    /// the linker may bind elsewhere.
    fn weak_alias(&mut self, symbol: Symbol, value: Value) -> Option<Definition> {
        let (section, offset) = self.position(value.symbol?)?;
        let Entry { kind, size, .. } = *self.entry(value.symbol?);
        let entry =
            Some(self.entry(symbol)).filter(|entry| entry.binding == Some(Binding::Weak))?;
        (entry.kind, entry.size) =
            (entry.kind.or(kind), if entry.size == 0 { size } else { entry.size });
        Some(Definition::Label { section, offset: offset.wrapping_add(value.addend as u32) })
    }

    fn combine(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value, Unknown> {
        let apply = |symbol, left, right| {
            let addend = op.apply(left, right).ok_or(Unknown::Invalid("division by zero"))?;
            Ok(Value { symbol, addend })
        };
        match (op, left.symbol, right.symbol) {
            (_, None, None) => return apply(None, left.addend, right.addend),
            (BinaryOp::Add | BinaryOp::Subtract, symbol, None) | (BinaryOp::Add, None, symbol) => {
                return apply(symbol, left.addend, right.addend);
            }
            _ => {}
        }
        let mut symbols = [left.symbol, right.symbol].into_iter().flatten();
        if let Some(symbol) =
            symbols.find(|&symbol| *self.definition(symbol) == Definition::Undefined)
        {
            return Err(Unknown::Undefined(symbol));
        }
        match [left, right].map(|value| self.position(value.symbol?)) {
            [Some(first), Some(second)] if first.0 == second.0 && op.ignores_common_base() => {
                apply(
                    None,
                    left.addend.wrapping_add(first.1.into()),
                    right.addend.wrapping_add(second.1.into()),
                )
            }
            _ => Err(Unknown::Invalid(
                "an address can only have a number added, or be subtracted from another in its section",
            )),
        }
    }
}
