//! Finds switches on an entry of a constant table, as `goto *labels[opcode]` makes them.
//!
//! Such a switch would look up a number, and then look that up in a jump table. One jump table,
//! laid out like the constant one, does both: the loads are dropped, and yield their offsets.

use cpu0_ir::fold::{self, Loaded};
use cpu0_ir::{Block, CastOp, Function, Module, Op, Switch, Symbol, Type, Value};
use rustc_hash::FxHashMap;

const MOST_ENTRIES: u32 = 1024;

pub struct ComposedSwitch {
    /// Each load that it replaces, with the offset at which that reads the table.
    pub loads: Vec<(Value, Value)>,
    /// The target for each word of the table.
    pub entries: Vec<Block>,
}

pub fn compose(
    module: &Module,
    function: &Function,
    use_count: impl Fn(Value) -> u32,
    switch: &Switch,
) -> Option<ComposedSwitch> {
    let (mut table, mut loads) = (None, Vec::new());
    let mut pending = vec![switch.value];
    // With one use each, these values form a tree, and nobody else sees what they hold.
    while let Some(value) = pending.pop() {
        match function[value] {
            _ if use_count(value) != 1 || function.ty(value).bits() != 32 => return None,
            Op::Cast(CastOp::Bitcast, inner) => pending.push(inner),
            Op::Phi(ref incoming) => pending.extend(incoming.iter().map(|entry| entry.1)),
            Op::Load { address, access } if !access.volatile => {
                let Op::PtrAdd(base, offset) = function[address] else { return None };
                let Op::Global(symbol) = function[base] else { return None };
                if *table.get_or_insert(symbol) != symbol {
                    return None;
                }
                loads.push((value, offset));
            }
            _ => return None,
        }
    }
    Some(ComposedSwitch { loads, entries: entries(module, table?, switch)? })
}

fn entries(module: &Module, table: Symbol, switch: &Switch) -> Option<Vec<Block>> {
    let variable = module.symbols[table].as_fixed_constant()?;
    if variable.align < 4 || !(1..=MOST_ENTRIES).contains(&(variable.size / 4)) {
        return None;
    }
    let targets: FxHashMap<u64, Block> = switch.cases.iter().copied().collect();
    let load = |index: u32| fold::load(variable, 4 * index, Type::I32, module.little_endian);
    let entry = |index| match load(index)? {
        Loaded::Bits(number) => Some(targets.get(&number).copied().unwrap_or(switch.default)),
        _ => None,
    };
    (0..variable.size / 4).map(entry).collect()
}
