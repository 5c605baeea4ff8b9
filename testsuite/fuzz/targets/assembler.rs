//! Any text, as assembly. The object that comes of it must read back.

#![no_main]

use cpu0_elf::{AssemblerOptions, Object, assemble_text};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(object) = assemble_text("input.s", text, &AssemblerOptions::default()) {
        Object::from_elf("input.o", &object.to_elf()).expect("our own object is valid");
    }
});
