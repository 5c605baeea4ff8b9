//! Tests of the assembler, the object format and the linker.

mod assembler;
mod gnu;
mod linker;
mod pseudo;
mod round_trip;

use cpu0_elf::{
    AssemblerOptions, Errors, Executable, LinkOptions, Linkable, Object, assemble_text, link,
};

fn try_assemble(source: &str) -> Result<Object, Errors> {
    assemble_text("test.s", source.as_bytes(), &AssemblerOptions::default())
}

fn assemble(source: &str) -> Object {
    try_assemble(source).unwrap_or_else(|errors| panic!("{}", text_of(&errors)))
}

fn link_objects(objects: impl IntoIterator<Item = Object>) -> Result<Executable, Errors> {
    let files: Vec<_> = objects.into_iter().map(Linkable::from).collect();
    let options = LinkOptions { endian: files[0].objects()[0].endian(), ..LinkOptions::default() };
    link(&files, &|_| Ok(Vec::new()), &options)
}

fn try_link(sources: &[&str]) -> Result<Executable, Errors> {
    link_objects(sources.iter().map(|source| assemble(source)))
}

/// The memory image of one file.
fn image(source: &str) -> Vec<u8> {
    try_link(&[source]).unwrap().image()
}

fn text_of(errors: &Errors) -> String {
    errors.iter().map(|error| format!("{error}\n")).collect()
}

/// The end of a test program: halts with the status in `$2`.
const HALT: &str = "li $lr, -1; ret $lr; nop";

fn status(executable: &Executable) -> u8 {
    let run =
        cpu0_machine::run(&executable.to_elf(), &cpu0_machine::Config::default(), b"").unwrap();
    assert!(run.findings.is_empty(), "{:?}", run.findings);
    run.exit_code
}
