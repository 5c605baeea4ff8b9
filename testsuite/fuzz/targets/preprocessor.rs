//! Any text, through the preprocessor and out again as `-E` prints it.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let tokens = cpu0_fuzz::preprocess(text);
    cpu0_fuzz::render(&tokens.diagnostics, &tokens.sources);
    _ = (tokens.to_text(true), tokens.macro_definitions());
});
