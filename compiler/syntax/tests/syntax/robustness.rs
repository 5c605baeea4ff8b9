//! Files as people save them, and text that is no C at all.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{expands, flattened, messages, run};

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = "#define A 1 + \\\n2\n// é\nint x = A, li\\\nne = __LINE__;\n#if 1\n#endif\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; 10] = [
        clean.into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \t\n").into(),
        clean.trim_end().into(),
        format!("\u{feff}{clean}").into(),
        format!("{clean}\x0c\x1a").into(),
        clean.chars().map(|character| character as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(
            flattened(&run(&variant)),
            "int x = 1 + 2, line = 5;",
            "{}",
            variant.escape_ascii()
        );
    }
}

#[test]
fn identifiers_may_hold_any_letter_however_it_is_written() {
    expands("#define caf\\u00e9 1\ncafé caf\\U000000E9 $a 变量", "1 1 $a 变量");
    assert_eq!(
        messages(b"int caf\xe9;"),
        ["1:8: stray byte 0xe9 in the program (save the file as UTF-8)"]
    );
}

const FRAGMENTS: &[&str] = &[
    "\n",
    "\n#define f(a, ...) ",
    "\n#define x ",
    "\n#if ",
    "\n#else\n",
    "\n#endif\n",
    "\n#include ",
    "\n#pragma pack",
    "\n#line ",
    "_Pragma",
    "defined",
    "__has_include",
    "__VA_ARGS__",
    "__VA_OPT__",
    "#",
    "##",
    "f",
    "a",
    "x",
    "T",
    "(",
    "(",
    ")",
    ")",
    "{",
    "}",
    "[",
    "]",
    ",",
    ";",
    ";",
    ":",
    "*",
    "=",
    "<",
    ">",
    "1",
    "0x",
    "\"s\"",
    "'",
    "\\",
    "é",
    "\0",
    "/*",
    "int",
    "typedef",
    "struct",
    "if",
    "else",
    "for",
    "void g(void) {",
    "__attribute__",
    "__extension__",
    "asm",
    "...",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_tree_or_an_error(fragments in prop::collection::vec(select(FRAGMENTS), 0..24)) {
        let unit = run(fragments.join(" "));
        prop_assert!(unit.to_text(true).ends_with(b"\n"));
        let parsed = unit.parse();
        let shown: String = parsed.diagnostics.iter().map(|entry| entry.resolve(&parsed.sources).to_string()).collect();
        prop_assert_eq!(parsed.ast.is_none(), shown.contains("error: "));
    }
}
