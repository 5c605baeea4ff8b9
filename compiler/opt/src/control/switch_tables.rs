//! Turns a switch that only chooses among constants into a load from a table of them.

use std::cell::OnceCell;

use cpu0_ir::{
    Access, BinaryOp, Block, Builder, CastOp, Function, Module, Op, Piece, Predicate, Type, Value,
};
use itertools::Itertools;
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
    let mut tables = Constants::new(&mut module.symbols, module.little_endian);
    let mut changed = false;
    for function in &mut module.functions {
        let inputs = OnceCell::new();
        let lookups = function.live_blocks().filter_map(|it| Lookup::find(function, &inputs, it));
        let lookups = lookups.collect_vec();
        for lookup in lookups.iter().filter(|_| context.spend("switches")) {
            lookup.build(function, &mut tables);
            changed = true;
        }
    }
    changed
}

impl Lookup {
    fn find(function: &Function, inputs: &OnceCell<PhiInputs>, block: Block) -> Option<Lookup> {
        let Op::Switch(switch) = function.ending(block) else { return None };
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
        let inputs = inputs.get_or_init(|| PhiInputs::new(function));
        let mut columns = function.phis(join).iter().map(|&phi| (phi, Vec::new())).collect_vec();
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
            values.iter().all_equal()
                || function.ty(*phi) != Type::I1 && values.iter().all(is_constant)
        };
        let is_lookup = !columns.is_empty() && columns.iter().all(can_look_up);
        is_lookup.then_some(Lookup { block, join, first, columns })
    }

    fn build(&self, function: &mut Function, tables: &mut Constants) {
        let Op::Switch(switch) = function.ending(self.block).clone() else { return };
        let inside = function.add_block("lookup");
        let mut builder = function.reopen(self.block);
        let index = builder.binary_constant(BinaryOp::Sub, switch.value, self.first as u64);
        let count = self.columns[0].1.len() as u64;
        let is_inside = builder.compare_constant(Predicate::UnsignedLess, index, count);
        builder.branch(is_inside, inside, switch.default);
        builder.block = inside;
        for (phi, values) in &self.columns {
            let value = look_up(&mut builder, tables, values, index);
            builder.function.entries_mut(*phi).push((inside, value));
        }
        builder.jump(self.join);
        if switch.default != self.join {
            function.remove_incoming(self.join, self.block);
        }
    }
}

/// Gives `values[index]`. If they differ, that is a load from a new table, whose entries are as
/// narrow as they can be.
fn look_up(builder: &mut Builder, tables: &mut Constants, values: &[Value], index: Value) -> Value {
    if values.iter().all_equal() {
        return values[0];
    }
    let function = &*builder.function;
    let ty = function.ty(values[0]);
    let fits = |narrow: &Type| {
        let mut numbers = values.iter().filter_map(|&value| function.as_signed(value));
        narrow.bytes() < ty.bytes() && numbers.all(|number| narrow.signed(number as u64) == number)
    };
    let entry = [Type::I8, Type::I16].into_iter().find(fits).filter(|_| ty.is_integer());
    let entry = entry.unwrap_or(ty);
    let size = entry.bytes();
    let piece = |&value: &Value| match function[value] {
        Op::Global(symbol) => Piece::Address(symbol, 0),
        Op::Const(bits) => Piece::Bytes(bytes_of(entry, bits, tables.little_endian)),
        _ => Piece::Bytes(vec![0; size as usize]),
    };
    let pieces = (0..).step_by(size as usize).zip(values.iter().map(piece)).collect();
    let table = tables.add("switch", size * values.len() as u32, size, pieces);
    let table = builder.function.global(table);
    let offset = builder.binary_constant(BinaryOp::Mul, index, size.into());
    let address = builder.ptr_add(table, offset);
    let loaded = builder.load(entry, address, Access::natural(entry));
    builder.cast(CastOp::SignExtend, loaded, ty)
}
