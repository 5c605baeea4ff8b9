//! Any text, as LLVM IR. What is accepted must be printable in both notations.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok((module, _)) = cpu0_llvm::read(text, "input.ll", None) {
        _ = (cpu0_llvm::write(&module), cpu0_ir::text::print(&module));
    }
});
