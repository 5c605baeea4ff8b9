//! Copies the body of one function into another, in the place of a call.

use cpu0_ir::debug::Inlining;
use cpu0_ir::{Access, Block, Builder, Function, Op, Parameter, Symbols, Table, Type, Value};

/// Ends the unfinished `block` with a copy of `callee`, given the arguments of `call`. Returns the
/// empty block where the caller goes on, and the call's result.
pub(super) fn splice(
    caller: &mut Function,
    block: Block,
    call: Value,
    callee: &Function,
) -> (Block, Option<Value>) {
    let location = caller.location_of(call);
    let mut copies = Table::filled(callee.values.len(), None);
    let mut blocks = Table::filled(callee.blocks.len(), block);
    callee.live_blocks().for_each(|original| {
        blocks[original] = caller.add_block(callee.blocks[original].name.clone())
    });
    let continuation = caller.add_block("return");

    let mut builder = Builder { function: caller, block, location };
    for (&parameter, argument) in callee.parameters.iter().zip(pass_arguments(&mut builder, call)) {
        copies[parameter] = Some(argument);
    }
    builder.jump(blocks[callee.entry()]);

    // A phi may name a later instruction, so all get their ids before any gets its operands.
    for original in callee.instructions() {
        let copy =
            caller.create(Op::Unreachable, callee.ty(original), callee.location_of(original));
        copies[original] = Some(copy);
        caller.names.extend(callee.names.get(&original).map(|name| (copy, name.clone())));
    }
    let mut results = Vec::new();
    for original_block in callee.live_blocks() {
        for &original in &callee[original_block] {
            let mut op = callee[original].clone();
            op.map_operands(|operand| {
                *copies[operand].get_or_insert_with(|| copy_leaf(caller, callee, operand))
            });
            op.map_blocks(|target| blocks[target]);
            if let Op::Return(result) = op {
                results.push((blocks[original_block], result));
                op = Op::Jump(continuation);
            }
            let copy = copies[original].expect("each instruction has its copy");
            caller[copy] = op;
            caller[blocks[original_block]].push(copy);
        }
    }

    let ty = caller.ty(call);
    let result = (ty != Type::Void).then(|| {
        let undef = caller.undef(ty);
        if results.is_empty() {
            return undef;
        }
        let incoming = results.into_iter().map(|(from, result)| (from, result.unwrap_or(undef)));
        caller.append(continuation, Op::Phi(incoming.collect()), ty, location)
    });
    (continuation, result)
}

/// Under `-g`, leaves word of the call, so that a backtrace can still show it.
pub(super) fn note_inlining(
    caller: &mut Function,
    call: Value,
    callee: &Function,
    symbols: &Symbols,
) {
    let Some(entity) = symbols[callee.symbol].source.as_ref().map(|it| it.entity()) else { return };
    let Some(body) = &entity.body else { return };
    let (site, start, last_line) = (caller.location_of(call), callee.location, body.end.line);
    caller.inlined.insert(Inlining { site, callee: entity.name.clone(), start, last_line });
    caller.inlined.extend(callee.inlined.iter().cloned());
}

/// The values that stand for the parameters. What is passed by value gets a slot of its own.
fn pass_arguments(builder: &mut Builder, call: Value) -> Vec<Value> {
    let Op::Call(call) = builder.function[call].clone() else {
        unreachable!("only calls are inlined")
    };
    let pass = |(parameter, source)| {
        let Parameter::ByValue { size, align } = parameter else { return source };
        let slot = builder.function.add_slot(size, align, "");
        let (destination, size) = (builder.function.slot_address(slot), builder.word(size));
        let access = Access::aligned(align);
        builder.emit(Op::Copy { destination, source, size, access }, Type::Void);
        destination
    };
    call.arguments.into_iter().map(pass).collect()
}

fn copy_leaf(caller: &mut Function, callee: &Function, leaf: Value) -> Value {
    match callee[leaf] {
        Op::Const(bits) => caller.constant(callee.ty(leaf), bits),
        Op::Global(symbol) => caller.global(symbol),
        Op::Slot(slot) => {
            let copy = caller.slots.push(callee.slots[slot].clone());
            caller.slot_address(copy)
        }
        _ => caller.undef(callee.ty(leaf)),
    }
}
