//! What is known about each symbol, and the value of expressions.

use crate::{BinaryOp, Binding, Expr, Symbol, SymbolType};
use rustc_hash::FxHashMap;

/// How deep operators and `.set` definitions may nest in all. A cycle ends here too.
const DEEPEST_EVALUATION: u32 = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Definition {
    #[default]
    Undefined,
    /// The section, and the offset in it.
    Label(usize, u32),
    /// From `.set`, which may be repeated.
    Equated(Expr),
    /// The size and the alignment.
    Common(u32, u32),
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

impl Entry {
    pub fn is_local(&self) -> bool {
        matches!(self.binding, None | Some(Binding::Local))
    }
}

/// A number, or a symbol that is not equated plus a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub symbol: Option<Symbol>,
    pub addend: i64,
}

impl From<Value> for Expr {
    fn from(value: Value) -> Expr {
        let number = Expr::Number(value.addend);
        match (value.symbol, i32::try_from(value.addend)) {
            (None, _) => number,
            (Some(symbol), Ok(addend)) => Expr::Symbol(symbol, addend),
            (Some(symbol), Err(_)) => Expr::binary(BinaryOp::ADD, symbol.into(), number),
        }
    }
}

/// Why an expression has no value, at least so far.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unknown {
    Undefined(Symbol),
    Invalid(&'static str),
}

const NO_NUMBER: Unknown = Unknown::Invalid(
    "an address can only have a number added, or be subtracted from another in its section",
);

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
        let Definition::Label(section, offset) = *self.definition(symbol) else { return None };
        Some((section, offset))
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
        let entry = Some(self.entry(symbol)).filter(|it| it.binding == Some(Binding::Weak))?;
        entry.kind = entry.kind.or(kind);
        entry.size = if entry.size == 0 { size } else { entry.size };
        Some(Definition::Label(section, offset.wrapping_add(value.addend as u32)))
    }

    fn combine(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value, Unknown> {
        let (symbol, [left_base, right_base]) = match (op, left.symbol, right.symbol) {
            (_, None, None) => (None, [0, 0]),
            (BinaryOp::ADD | BinaryOp::SUBTRACT, it, None) | (BinaryOp::ADD, None, it) => {
                (it, [0, 0])
            }
            _ => (None, self.offsets(op, [left.symbol, right.symbol])?),
        };
        let left = left.addend.wrapping_add(left_base.into());
        let addend = op.apply(left, right.addend.wrapping_add(right_base.into()));
        Ok(Value { symbol, addend: addend.ok_or(Unknown::Invalid("division by zero"))? })
    }

    /// The offsets of two labels, if they can stand for the addresses under this operator.
    fn offsets(&self, op: BinaryOp, symbols: [Option<Symbol>; 2]) -> Result<[u32; 2], Unknown> {
        let is_undefined = |&symbol: &Symbol| *self.definition(symbol) == Definition::Undefined;
        match symbols.map(|symbol| self.position(symbol?)) {
            [Some(left), Some(right)] if left.0 == right.0 && op.ignores_common_base() => {
                Ok([left.1, right.1])
            }
            _ => Err(symbols
                .into_iter()
                .flatten()
                .find(is_undefined)
                .map_or(NO_NUMBER, Unknown::Undefined)),
        }
    }
}
