//! Any text, as IR. What parses must print, and parse again to the same.

#![no_main]

use cpu0_ir::text::{parse, print_with_locations};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let reprint = |text: &str| print_with_locations(&parse(text).expect("what was printed parses"));
    if let Ok(module) = parse(text) {
        // The first printing puts unreachable blocks and unnamed values in their final order.
        let settled = reprint(&print_with_locations(&module));
        assert_eq!(reprint(&settled), settled);
    }
});
