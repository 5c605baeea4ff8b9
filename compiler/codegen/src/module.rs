//! Compiles the functions of a module in parallel, and puts the results together in their order.
//!
//! A caller wants the exact clobbers of its private callees, so functions are compiled in waves,
//! callees first. Conventions change only between waves, so the output is the same whatever the
//! threads do. Within a recursion, a callee that is not yet compiled has the standard clobbers.

use cpu0_elf::{Item, SectionKind, Text};
use cpu0_ir::{Module, Symbol};
use cpu0_isa::RegSet;
use rayon::prelude::*;

use crate::context::Context;
use crate::emit;
use crate::error::Error;
use crate::mir::Register;
use crate::options::Options;
use crate::output::Output;
use crate::pipeline::{Compiled, compile_function};

/// Compiles a legalised module.
pub fn compile(module: &Module, options: &Options) -> Result<Output, Error> {
    let mut output = Output::default();
    let mut context = Context::new(module, options, &mut output.unit.names);
    let mut compiled: Vec<Option<Compiled>> = module.functions.iter().map(|_| None).collect();
    for wave in waves(&context) {
        let results: Vec<_> =
            wave.par_iter().map(|&number| compile_function(&context, number)).collect();
        for (number, result) in wave.into_iter().zip(results) {
            let convention = &mut context.conventions[module.functions[number].symbol];
            let function = compiled[number].insert(result?);
            if convention.is_private {
                convention.clobbers = function.clobbers;
            }
        }
    }
    open_unit(&context, &mut output.unit.items);
    output
        .unit
        .items
        .reserve(compiled.iter().flatten().map(|function| function.items.len() + 1).sum());
    for (source, function) in module.functions.iter().zip(compiled.into_iter().flatten()) {
        append(&context, source.symbol, function, &mut output);
    }
    emit::emit_variables(&context, &mut output.unit.items);
    Ok(output)
}

fn open_unit(context: &Context, items: &mut Vec<Item>) {
    if context.options.debug {
        items.extend(
            (1..)
                .zip(&context.module.files)
                .map(|(number, path)| Item::File(number, path.as_str().into())),
        );
    }
    if !context.module.assembly.is_empty() {
        items.push(Item::section(".text", SectionKind::Code));
    }
    for source in context.module.assembly.iter().cloned() {
        items.push(Item::Text(Box::new(Text {
            source,
            origin: "asm at file scope".to_string(),
            line: 1,
        })));
    }
}

fn append(context: &Context, symbol: Symbol, function: Compiled, output: &mut Output) {
    output.unit.items.extend(function.items);
    output.statistics += function.statistics;
    output.frames.extend(function.frame);
    output.listings.extend(function.listing);
    let convention = context.conventions[symbol];
    if convention.is_private {
        let signature = context.module.symbols[symbol].signature().expect("it has a body");
        let (_, size) = convention.lay_out(signature.parameters.iter().copied());
        let arguments = convention.argument_registers().iter().take(size as usize / 4);
        // The record leaves out the flags, HI and LO, which no call preserves.
        let general = |set: RegSet| (set - Register::FLAGS.set()).bits() as u16;
        let record = cpu0_elf::Convention {
            arguments: general(arguments.map(|register| register.field()).collect()),
            clobbers: general(convention.clobbers),
        };
        output.unit.items.push(Item::Convention(context.names[symbol], record));
        output.statistics.private_conventions += 1;
    }
}

/// The positions of the functions, grouped so that private callees come in an earlier group.
fn waves(context: &Context) -> Vec<Vec<usize>> {
    let (functions, bodies) = (&context.module.functions, context.module.bodies());
    let private_callees = |number: usize| -> Vec<usize> {
        let function = &functions[number];
        let callees = function.instructions().filter_map(|value| function.direct_callee(value));
        callees
            .filter(|&callee| context.conventions[callee].is_private)
            .filter_map(|callee| bodies[callee])
            .collect()
    };
    // A depth-first search. A function that is still on its stack counts as being in no wave.
    let mut wave_count: Vec<Option<usize>> = vec![None; functions.len()];
    let mut waves: Vec<Vec<usize>> = Vec::new();
    let mut stack: Vec<(usize, Option<Vec<usize>>)> =
        (0..functions.len()).rev().map(|number| (number, None)).collect();
    while let Some((number, callees)) = stack.pop() {
        if let Some(callees) = callees {
            let wave = callees.iter().filter_map(|&callee| wave_count[callee]).max().unwrap_or(0);
            wave_count[number] = Some(wave + 1);
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(number);
        } else if wave_count[number].is_none() {
            wave_count[number] = Some(0);
            let callees = private_callees(number);
            stack.push((number, Some(callees.clone())));
            stack.extend(callees.into_iter().map(|callee| (callee, None)));
        }
    }
    waves
}
