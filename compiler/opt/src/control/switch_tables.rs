//! Turns a switch that only chooses among constants into a load from a table of them.

use cpu0_ir::{
    Access, BinaryOp, Block, Builder, CastOp, Function, Module, Op, Piece, Predicate, Symbols,
    Type, Value,
};
use rustc_hash::FxHashMap;

use crate::context::ModuleContext;
use crate::interprocedural::Constants;
use crate::support::{PhiInputs, bytes_of};

const FEWEST_CASES: usize = 4;

/// A table may have this many entries for each case.
const SPARSENESS: usize = 4;

/// A switch whose cases all meet at once in one block.
struct Lookup {
    block: Block,
    join: Block,
    /// The least case.
    first: i64,
    /// For each phi of the join, its value for each number from `first` on.
    columns: Vec<(Value, Vec<Value>)>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut tables = Tables {
        symbols: &mut module.symbols,
        little_endian: module.little_endian,
        constants: Constants::default(),
    };
    let mut changed = false;
    for function in &mut module.functions {
        let ends_with_switch =
            |&block: &Block| matches!(function[function.terminator(block)], Op::Switch(_));
        let blocks: Vec<Block> = function.live_blocks().filter(ends_with_switch).collect();
        if blocks.is_empty() {
            continue;
        }
        let inputs = PhiInputs::new(function);
        let lookups: Vec<Lookup> =
            blocks.into_iter().filter_map(|block| Lookup::find(function, &inputs, block)).collect();
        for lookup in lookups.iter().filter(|_| context.spend("switches")) {
            lookup.build(function, &mut tables);
            changed = true;
        }
    }
    changed
}

impl Lookup {
    fn find(function: &Function, inputs: &PhiInputs, block: Block) -> Option<Lookup> {
        let Op::Switch(switch) = &function[function.terminator(block)] else { return None };
        let cases: FxHashMap<i64, Block> =
            switch.cases.iter().map(|&(bits, target)| (Type::I32.signed(bits), target)).collect();
        let (first, last) = (*cases.keys().min()?, *cases.keys().max()?);
        if function.ty(switch.value) != Type::I32
            || cases.len() < FEWEST_CASES
            || (last - first) as usize >= SPARSENESS * cases.len()
        {
            return None;
        }
        // The edge by which a target, or the empty block that it is, enters a join.
        let edge = |target: Block| match function[function[target][0]] {
            Op::Jump(join) => (target, join),
            _ => (block, target),
        };
        let join = edge(cases[&first]).1;
        let mut columns: Vec<_> =
            function.phis(join).iter().map(|&phi| (phi, Vec::new())).collect();
        for number in first..=last {
            let (from, _) = Some(edge(*cases.get(&number).unwrap_or(&switch.default)))
                .filter(|edge| edge.1 == join)?;
            for (column, input) in columns.iter_mut().zip(inputs.on_edge(from, join)) {
                column.1.push(input.value(function));
            }
        }
        let is_constant =
            |&value: &Value| matches!(function[value], Op::Const(_) | Op::Global(_) | Op::Undef);
        let can_look_up = |(phi, values): &(Value, Vec<Value>)| {
            is_uniform(values) || function.ty(*phi) != Type::I1 && values.iter().all(is_constant)
        };
        let is_lookup = !columns.is_empty() && columns.iter().all(can_look_up);
        is_lookup.then_some(Lookup { block, join, first, columns })
    }

    fn build(&self, function: &mut Function, tables: &mut Tables) {
        let terminator = function[self.block].pop().expect("the block ends with its switch");
        let Op::Switch(switch) = function[terminator].clone() else {
            unreachable!("the block ends with its switch")
        };
        let (inside, location) = (function.add_block("lookup"), function.location_of(terminator));
        let mut builder = Builder { function, block: self.block, location };
        let index = builder.binary_constant(BinaryOp::Sub, switch.value, self.first as u64);
        let count = self.columns[0].1.len() as u64;
        let is_inside = builder.compare_constant(Predicate::UnsignedLess, index, count);
        builder.branch(is_inside, inside, switch.default);
        builder.block = inside;
        for (phi, values) in &self.columns {
            let value = if is_uniform(values) {
                values[0]
            } else {
                tables.look_up(&mut builder, values, index)
            };
            if let Op::Phi(incoming) = &mut builder.function[*phi] {
                incoming.push((inside, value));
            }
        }
        builder.jump(self.join);
        if switch.default != self.join {
            function.remove_incoming(self.join, self.block);
        }
    }
}

fn is_uniform(values: &[Value]) -> bool {
    values.iter().all(|&value| value == values[0])
}

struct Tables<'a> {
    symbols: &'a mut Symbols,
    little_endian: bool,
    constants: Constants,
}

impl Tables<'_> {
    /// Loads `values[index]` from a new table, whose entries are as narrow as they can be.
    fn look_up(&mut self, builder: &mut Builder, values: &[Value], index: Value) -> Value {
        let function = &*builder.function;
        let ty = function.ty(values[0]);
        let fits = |narrow: &Type| {
            let survives = |&value: &Value| {
                function
                    .as_signed(value)
                    .is_none_or(|number| narrow.signed(number as u64) == number)
            };
            ty.is_integer() && narrow.bytes() < ty.bytes() && values.iter().all(survives)
        };
        let entry = [Type::I8, Type::I16].into_iter().find(fits).unwrap_or(ty);
        let size = entry.bytes();
        let bytes =
            |value| bytes_of(entry, function.as_constant(value).unwrap_or(0), self.little_endian);
        let piece = |&value: &Value| match function[value] {
            Op::Global(symbol) => Piece::Address(symbol, 0),
            _ => Piece::Bytes(bytes(value)),
        };
        let pieces = (0..).step_by(size as usize).zip(values.iter().map(piece)).collect();
        let table =
            self.constants.add(self.symbols, "switch", size * values.len() as u32, size, pieces);
        let table = builder.function.global(table);
        let offset = builder.binary_constant(BinaryOp::Mul, index, size.into());
        let address = builder.ptr_add(table, offset);
        let loaded = builder.load(entry, address, Access::natural(entry));
        builder.cast(CastOp::SignExtend, loaded, ty)
    }
}
