//! Compiles the functions of a module in parallel, and puts the results together in their order.
//!
//! A caller wants the exact clobbers of its private callees, so functions are compiled in waves,
//! callees first. Conventions change only between waves, so the output is the same whatever the
//! threads do. Within a recursion, a callee that is not yet compiled has the standard clobbers.

use cpu0_elf::{Item, SectionKind, Text};
use cpu0_ir::analysis::CallGraph;
use cpu0_ir::{Module, Symbol};
use cpu0_isa::{Abi, RegSet};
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
    let item_count = compiled.iter().flatten().map(|function| function.items.len() + 1).sum();
    output.unit.items.reserve(item_count);
    for (source, function) in module.functions.iter().zip(compiled.into_iter().flatten()) {
        append(&context, source.symbol, function, &mut output);
    }
    emit::emit_variables(&context, &mut output.unit.items);
    Ok(output)
}

fn open_unit(context: &Context, items: &mut Vec<Item>) {
    if context.options.debug {
        let files = (1..).zip(&context.module.files);
        items.extend(files.map(|(number, path)| Item::File(number, path.as_str().into())));
    }
    if context.options.abi == Abi::S32 {
        items.push(Item::section(Abi::S32.section(), SectionKind::Note));
    }
    if !context.module.assembly.is_empty() {
        items.push(Item::section(".text", SectionKind::Code));
    }
    for source in context.module.assembly.iter().cloned() {
        let origin = "asm at file scope".to_string();
        items.push(Item::Text(Box::new(Text { source, origin, line: 1 })));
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
    let functions = &context.module.functions;
    let mut calls = CallGraph::direct_calls(context.module);
    for callees in &mut calls {
        callees.retain(|&callee| context.conventions[functions[callee].symbol].is_private);
        // Any order would be right. It only decides where a recursion is cut.
        callees.reverse();
    }
    CallGraph::new(calls, 0..functions.len()).waves()
}
