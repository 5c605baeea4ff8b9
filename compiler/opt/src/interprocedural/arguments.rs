//! Trims the signatures of the functions whose calls are all known.
//!
//! A parameter goes if it is unused, or if every call passes the same constant. A small struct is
//! passed as its words, which both sides can then keep in registers. A result goes if no call
//! uses it.

use std::mem::take;

use cpu0_ir::analysis::use_counts;
use cpu0_ir::{
    Access, Builder, Function, Module, Op, Parameter, Replacements, Signature, Symbol, SymbolKind,
    Table, Type, Value,
};

use crate::calls::References;
use crate::context::ModuleContext;

/// The largest struct that is passed as words.
const LARGEST_SPLIT: u32 = 16;

/// What becomes of a parameter.
#[derive(Clone, PartialEq)]
enum Fate {
    Stays,
    Unused,
    /// Every call passes this leaf.
    Constant(Op),
    /// It becomes this many words, and had this alignment.
    Split(u32, u32),
}

#[derive(Clone)]
struct Change {
    /// `None` until a call has been seen.
    fates: Vec<Option<Fate>>,
    keeps_result: bool,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext) -> bool {
    let mut changes = survey(module);
    let mut changed = false;
    for function in &mut module.functions {
        let Some(change) = &changes[function.symbol] else { continue };
        let SymbolKind::Function(signature, _) = &mut module.symbols[function.symbol].kind else {
            continue;
        };
        let is_needless = change.fates.iter().flatten().all(|fate| *fate == Fate::Stays)
            && (change.keeps_result || signature.result == Type::Void);
        if is_needless || change.fates.contains(&None) || !context.spend("functions") {
            changes[function.symbol] = None;
            continue;
        }
        change_body(function, signature, change);
        changed = true;
    }
    if changed {
        module.functions.iter_mut().for_each(|function| change_calls(function, &changes));
    }
    changed
}

fn survey(module: &Module) -> Table<Symbol, Option<Change>> {
    let references = References::new(module);
    let mut changes = Table::filled(module.symbols.len(), None);
    for function in &module.functions {
        let symbol = function.symbol;
        let is_known = references.are_all_calls(symbol) && references.calls(symbol) > 0;
        // Assembly may expect the arguments where the source put them.
        if is_known && !function.ops().any(|op| matches!(op, Op::Assembly(_))) {
            let fates = vec![None; function.parameters.len()];
            changes[symbol] = Some(Change { fates, keeps_result: false });
        }
    }
    for function in &module.functions {
        let mut uses = use_counts(function);
        for value in function.instructions() {
            let Some((callee, call)) = function.direct_call(value) else { continue };
            let Some(change) = &mut changes[callee] else { continue };
            change.keeps_result |= uses[value] > 0;
            let arguments = change.fates.iter_mut().zip(&call.arguments).enumerate();
            for (position, (fate, &(parameter, argument))) in arguments {
                if callee == function.symbol && argument == function.parameters[position] {
                    // To pass a parameter on to itself is neither a use nor another value.
                    uses[argument] -= 1;
                } else if *fate != Some(Fate::Unused) {
                    let wanted = fate_of_argument(function, parameter, argument);
                    let agrees = fate.as_ref().is_none_or(|fate| *fate == wanted);
                    *fate = Some(if agrees { wanted } else { Fate::Stays });
                }
            }
        }
        let fates = changes[function.symbol].iter_mut().flat_map(|change| &mut change.fates);
        let unused = fates.zip(&function.parameters).filter(|pair| uses[*pair.1] == 0);
        unused.for_each(|(fate, _)| *fate = Some(Fate::Unused));
    }
    changes
}

fn fate_of_argument(function: &Function, parameter: Parameter, argument: Value) -> Fate {
    match (parameter, &function[argument]) {
        (Parameter::ByValue { size, align }, _)
            if align >= 4 && size <= LARGEST_SPLIT && size.is_multiple_of(4) =>
        {
            Fate::Split(size / 4, align)
        }
        (Parameter::Scalar(_), op @ (Op::Const(_) | Op::Global(_))) => Fate::Constant(op.clone()),
        _ => Fate::Stays,
    }
}

fn change_body(function: &mut Function, signature: &mut Signature, change: &Change) {
    let old = take(&mut function.parameters).into_iter().zip(take(&mut signature.parameters));
    let entry = function.entry();
    let body = take(&mut function[entry]);
    let mut builder = Builder::new(function, entry);
    let mut replacements = Replacements::default();
    let mut declare = |function: &mut Function, value: Value, parameter| {
        function[value] = Op::Param(function.parameters.len() as u32);
        function.parameters.push(value);
        signature.parameters.push(parameter);
    };
    for ((value, parameter), fate) in old.zip(change.fates.iter().flatten()) {
        let substitute = match *fate {
            Fate::Stays => {
                declare(builder.function, value, parameter);
                continue;
            }
            Fate::Constant(Op::Const(bits)) => builder.constant(parameter.ty(), bits),
            Fate::Constant(Op::Global(symbol)) => builder.function.global(symbol),
            Fate::Unused | Fate::Constant(_) => builder.function.undef(parameter.ty()),
            Fate::Split(words, align) => {
                let name = builder.function.names.get(&value).cloned().unwrap_or_default();
                let slot = builder.function.add_slot(4 * words, align, name);
                let copy = builder.function.slot_address(slot);
                for word in 0..words {
                    let part = builder.function.create(Op::Undef, Type::I32, Default::default());
                    declare(builder.function, part, Parameter::Scalar(Type::I32));
                    let address = builder.offset(copy, 4 * word);
                    builder.store(address, part, Access::aligned(4));
                }
                copy
            }
        };
        replacements.replace(value, substitute);
        // It is no longer a parameter, but a deleted instruction.
        builder.function[value] = Op::Unreachable;
    }
    function[entry].extend(body);
    replacements.apply(function);
    if !change.keeps_result {
        signature.result = Type::Void;
        let returns = function.values.values_mut().filter(|data| matches!(data.op, Op::Return(_)));
        returns.for_each(|data| data.op = Op::Return(None));
    }
}

fn change_calls(function: &mut Function, changes: &Table<Symbol, Option<Change>>) {
    function.rebuild_blocks(|builder, value| {
        let callee = builder.function.direct_callee(value);
        if let Some(change) = callee.and_then(|callee| changes[callee].as_ref()) {
            change_call(builder, value, change);
        }
        builder.place(value);
    });
}

fn change_call(builder: &mut Builder, value: Value, change: &Change) {
    let Op::Call(mut call) = builder.function[value].clone() else { return };
    for (argument, fate) in take(&mut call.arguments).into_iter().zip(change.fates.iter().flatten())
    {
        match *fate {
            Fate::Stays => call.arguments.push(argument),
            Fate::Split(words, _) => call.arguments.extend((0..words).map(|word| {
                let address = builder.offset(argument.1, 4 * word);
                (Parameter::Scalar(Type::I32), builder.load(Type::I32, address, Access::aligned(4)))
            })),
            Fate::Unused | Fate::Constant(_) => {}
        }
    }
    builder.function[value] = Op::Call(call);
    if !change.keeps_result {
        builder.function.values[value].ty = Type::Void;
    }
}
