//! The labs. To add one, implement [`Lab`] in a module of its own, and give it a row here.

mod backend;
mod compiler;
mod core;
mod homework;

use std::path::Path;

use crate::frame::Lab;
use crate::options::Judging;

/// A name, what the student writes, and the lab.
type Row = (&'static str, &'static str, fn() -> Box<dyn Lab>);

const BUILT_IN: &[Row] = &[
    ("function-info", "Counts of parameters, blocks, instructions and calls", || {
        Box::new(compiler::FUNCTION_INFO)
    }),
    ("liveness", "An analysis: live values", || Box::new(compiler::LIVENESS)),
    ("available-expressions", "An analysis: available expressions", || {
        Box::new(compiler::AVAILABLE_EXPRESSIONS)
    }),
    ("dominators", "An analysis: dominators and their frontiers", || {
        Box::new(compiler::DOMINATORS)
    }),
    ("local-opts", "A pass: identities, strength reduction, and patterns", || {
        Box::new(compiler::LOCAL_OPTS)
    }),
    ("ssa", "A pass: SSA construction", || Box::new(compiler::SSA)),
    ("licm", "A pass: loop-invariant code motion", || Box::new(compiler::LICM)),
    ("regalloc", "A register allocator", || Box::new(compiler::REGALLOC)),
    ("backend", "A back end, such as the book's llc", || Box::<backend::Backend>::default()),
    ("core", "A processor, in Verilog or as any simulator", || Box::new(core::Core)),
];

pub fn list() -> String {
    let own = ("FILE.toml", "A teacher's own: homework in C or assembly");
    let rows = BUILT_IN.iter().map(|row| (row.0, row.1)).chain([own]);
    rows.map(|(name, summary)| format!("{name:<23}{summary}\n")).collect()
}

/// The lab, with the options that only it takes.
pub fn open_to_judge(options: &Judging) -> Result<Box<dyn Lab>, String> {
    if options.lab == Path::new("backend") {
        return Ok(Box::new(backend::Backend(options.back_end.clone())));
    }
    let lab = open(&options.lab)?;
    match options.back_end.arguments().first() {
        Some(option) => Err(format!("only the lab `backend` takes {option}")),
        None => Ok(lab),
    }
}

pub fn open(lab: &Path) -> Result<Box<dyn Lab>, String> {
    let name = lab.to_string_lossy();
    if let Some((.., make)) = BUILT_IN.iter().find(|row| row.0 == name) {
        Ok(make())
    } else if lab.is_file() || name.to_lowercase().ends_with(".toml") {
        Ok(Box::new(homework::Homework::open(lab)?))
    } else {
        let hint = cpu0_text::did_you_mean(&name, BUILT_IN.iter().map(|row| row.0));
        Err(format!("`cpu0lab list` has no lab `{name}`{hint}"))
    }
}
