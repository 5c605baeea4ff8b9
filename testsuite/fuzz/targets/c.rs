//! Any text, through the whole front end. What it accepts must be well-formed IR.

#![no_main]

fn translate(text: &[u8]) {
    let parsed = cpu0_fuzz::preprocess(text).parse();
    cpu0_fuzz::render(&parsed.diagnostics, &parsed.sources);
    let Some(ast) = &parsed.ast else { return };
    let mut options = cpu0_sema::Options { debug: true, ..Default::default() };
    for name in ["all", "pedantic", "conversion", "shadow"] {
        options.warnings.apply(name).expect("we have this warning");
    }
    let translation = cpu0_sema::translate(ast, &parsed.sources, &options);
    cpu0_fuzz::render(&translation.diagnostics, &parsed.sources);
    if let Some(module) = translation.module {
        cpu0_ir::verify(&module).expect("the front end makes well-formed IR");
    }
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| translate(text));
