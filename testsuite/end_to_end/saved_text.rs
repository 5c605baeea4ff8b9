//! Every kind of input, as people really save it, gives the clean file's result.

use crate::support::Folder;

fn as_people_save(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.into(),
    ]
}

#[test]
fn each_kind_of_input() {
    let folder = Folder::with(&[
        ("a.c", "// Seven.\nint main(void) {\n    return 7;\n}\n"),
        ("includes.c", "#include \"a.c\"\n"),
        ("includes.s", ".include \"a.s\"\n"),
        ("words", "a.c\n--run\n"),
        ("a.toml", "# A machine.\nversion = 1\n"),
        ("commands", "break main\ncontinue\ncontinue\n"),
    ]);
    for flags in [
        "-S",
        "-S -o a.sx",
        "--emit=ir -o a.ir",
        "--emit=llvm -o a.ll",
        "--emit=hex -EL -o a.hex",
        "-o a.elf",
    ] {
        folder.cc(&format!("a.c {flags}")).succeeds();
    }
    let compiled =
        ["a.c", "a.s", "a.sx", "a.ir", "a.ll"].map(|name| (name, format!("{name} --run")));
    let named = [("a.c", "includes.c --run"), ("a.s", "includes.s --run"), ("words", "@words")];
    let simulated = [
        ("a.toml", "a.elf --machine=a.toml"),
        ("commands", "a.elf --debug=commands"),
        ("a.hex", "a.hex"),
        ("cpu0.config", "a.hex"),
    ];
    let check = |name: &str, command: &dyn Fn() -> crate::support::Outcome| {
        let clean = command();
        for bytes in as_people_save(&folder.text(name)) {
            folder.write(name, bytes);
            let outcome = command().exits(7);
            assert_eq!((&outcome.output, &outcome.errors), (&clean.output, &clean.errors));
        }
    };
    compiled.iter().for_each(|(name, line)| check(name, &|| folder.cc(line)));
    named.iter().for_each(|(name, line)| check(name, &|| folder.cc(line)));
    simulated.iter().for_each(|(name, line)| check(name, &|| folder.sim(line)));
}
