//! `blockaddress` and `indirectbr`. As in our C, the address of a label is a small number, counted
//! from 1 in each function, and a jump to it is a switch.

use cpu0_ir::{CastOp, Op, Switch, Symbol, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reader;
use super::tokens::{Kind, Parsed, Token};

/// For each function, the labels that have a number, and where each was first named.
pub(super) type Labels<'a> = FxHashMap<Symbol, FxHashMap<String, (u64, Token<'a>)>>;

impl<'a> Reader<'a> {
    fn label_number(&mut self, function: Symbol, label: Token<'a>) -> u64 {
        let labels = self.labels.entry(function).or_default();
        let next = labels.len() as u64 + 1;
        labels.entry(label.name()).or_insert((next, label)).0
    }

    pub fn block_address(&mut self) -> Parsed<Value> {
        self.tokens.expect("(")?;
        let function =
            self.tokens.take(Kind::Global, "a function").and_then(|it| self.symbol(it))?;
        self.tokens.expect(",")?;
        let label = self.tokens.take(Kind::Local, "a label")?;
        self.tokens.expect(")")?;
        let number = self.label_number(function, label);
        Ok(self.body.function.constant(Type::Ptr, number))
    }

    pub fn indirect_branch(&mut self) -> Parsed<Op> {
        let (_, address) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        self.tokens.expect("[")?;
        let mut cases = Vec::new();
        while self.tokens.more("]", cases.is_empty())? {
            let (label, block) = (self.tokens.ahead(1), self.target()?);
            cases.push((self.label_number(self.body.function.symbol, label), block));
        }
        cases.sort_unstable();
        cases.dedup();
        let Some((_, default)) = cases.pop() else { return Ok(Op::Unreachable) };
        let value = self.body.builder().cast(CastOp::Bitcast, address, Type::I32);
        Ok(Op::Switch(Box::new(Switch { value, default, cases })))
    }

    /// A label may be named ahead of its function, so only the whole file shows whether it exists.
    pub fn check_labels(&mut self) -> Parsed<()> {
        for function in &self.module.functions {
            let Some(labels) = self.labels.get_mut(&function.symbol) else { continue };
            let names = FxHashSet::from_iter(function.blocks.values().map(|block| &*block.name));
            labels.retain(|name, _| !names.contains(name.as_str()));
        }
        let missing = self.labels.values().flat_map(|labels| labels.values().map(|it| it.1));
        let first = missing.min_by_key(|label| (label.line, label.column));
        first.map_or(Ok(()), |label| label.error(format!("this function has no label %{label}")))
    }
}
