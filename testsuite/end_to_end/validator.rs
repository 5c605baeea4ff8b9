//! The validator, on the programs of `testsuite/validator` and on files that are damaged.
//!
//! Each of those programs is built twice. With `FAULTY` as 1 it must draw just the finding that
//! its `// finds:` line gives, with that function and backtrace, and a message that holds what
//! `// says:` gives. With `FAULTY` as 0 it must draw none. A `correct-*` file has no faulty form.
//! `// compile:` and `// run:` add options, and `// check:` names a level to use in place of `all`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Folder, files_in, llvm, repository};

const DEFAULT_KINDS: [&str; 13] = [
    "illegal-instruction",
    "wrong-cpu",
    "branch-in-delay-slot",
    "bad-address",
    "null-access",
    "read-only-write",
    "divide-by-zero",
    "stack-arguments",
    "stack-overflow",
    "wild-halt",
    "misaligned",
    "sltiu-immediate",
    "status-word-clobber",
];

struct Case {
    folder: Folder,
    name: String,
    source: String,
}

impl Case {
    fn new(path: &Path) -> Case {
        let folder = Folder::new();
        folder.copy(&path.with_file_name("frames.h"));
        Case { name: folder.copy(path), folder, source: fs::read_to_string(path).unwrap() }
    }

    fn line(&self, key: &str) -> &str {
        let prefix = format!("// {key}: ");
        self.source.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or_default()
    }

    fn kind(&self) -> Option<&str> {
        self.line("finds").split(' ').nth(1)
    }

    fn build(&self, flags: &str, is_faulty: bool) {
        let (name, more, faulty) = (&self.name, self.line("compile"), u8::from(is_faulty));
        self.folder.cc(&format!("{name} -w {flags} {more} -DFAULTY={faulty} -o a.elf")).succeeds();
    }

    fn check(&self, flags: &str) {
        let run = |check| format!("a.elf --check={check} {}", self.line("run"));
        let strictest = Some(self.line("check")).filter(|it| !it.is_empty()).unwrap_or("all");
        self.build(flags, false);
        self.folder.sim(&run(strictest)).succeeds().says_nothing();
        let Some(kind) = self.kind() else {
            return assert!(self.name.starts_with("correct-"), "{} finds nothing", self.name);
        };
        self.build(flags, true);
        // Without the shadow stack, the backtrace must come out the same from the code alone.
        for check in
            [strictest, "default"].into_iter().take(1 + usize::from(DEFAULT_KINDS.contains(&kind)))
        {
            let status = if self.line("finds").starts_with("fault") { 125 } else { 0 };
            let (found, outcome) = findings(&self.folder, &run(check));
            assert_eq!(found, [self.line("finds")], "{} {flags} --check={check}", self.name);
            outcome.exits(status).says(&format!("[{kind}]")).says(self.line("says"));
        }
    }
}

/// Each finding as `fault null-access in f < main`, without the start-up code.
fn findings(folder: &Folder, arguments: &str) -> (Vec<String>, crate::support::Outcome) {
    let outcome = folder.sim(&format!("{arguments} --json=result.json --max-instructions=1e8"));
    let result: Value = serde_json::from_slice(&folder.read("result.json")).unwrap();
    let describe = |finding: &Value| {
        let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
        let frames = std::iter::once(finding).chain(finding["backtrace"].as_array().unwrap());
        let names = frames.map(|frame| text(&frame["symbol"]));
        let names: Vec<_> = names.filter(|name| !name.ends_with("_start")).collect();
        format!(
            "{} {} in {}",
            text(&finding["severity"]),
            text(&finding["kind"]),
            names.join(" < ")
        )
    };
    (result["findings"].as_array().unwrap().iter().map(describe).collect(), outcome)
}

fn cases(ending: &str) -> impl Iterator<Item = Case> {
    files_in(&repository("testsuite/validator"), ending).into_iter().map(|path| Case::new(&path))
}

#[test]
fn faulty_assembly_draws_its_finding_and_its_neighbour_none() {
    cases(".S").for_each(|case| case.check(""));
}

#[test]
fn faulty_c_draws_its_finding_and_its_neighbour_none() {
    for case in cases(".c") {
        case.check("-O0 -EL -mcpu=cpu032I");
        case.check("-O2 -fno-inline");
        if case.kind().is_none() {
            ["-O1", "-O3", "-Os"].into_iter().for_each(|flags| case.check(flags));
        }
    }
}

#[test]
fn the_manual_lists_just_the_kinds_that_have_a_case() {
    let kinds = cases(".c").chain(cases(".S")).filter_map(|case| case.kind().map(str::to_owned));
    let manual = fs::read_to_string(repository("docs/validator.md")).unwrap();
    let rows =
        manual.lines().filter(|row| row.contains("| Fault |") || row.contains("| Warning |"));
    let listed: BTreeSet<_> = rows.map(|row| row.split('`').nth(1).unwrap().to_owned()).collect();
    // That one needs a source, so its cases are among the tests of `--against`.
    assert_eq!(listed, kinds.chain(["wrong-value".into()]).collect());
    assert_eq!(listed.len(), 27);
}

#[test]
fn a_hex_image_is_held_to_what_every_convention_shares() {
    let folder = Folder::new();
    for name in ["bench.h", "json.c"] {
        folder.copy(&repository("benches/corpus").join(name));
    }
    folder.cc("json.c -O2 -DROUNDS=1 --emit=hex -o cpu0.hex").succeeds();
    folder.sim("cpu0.hex --check=all").succeeds().says_nothing();
    for (name, finding) in [
        ("callee-saved.S", "fault callee-saved in ? < ? < ? < ?"),
        ("return-address-unsaved.S", "fault return-address in ? < ? < ? < ?"),
        ("return-address-overwritten.c", "fault return-address in ? < ? < ? < ?"),
    ] {
        let case = Case::new(&repository("testsuite/validator").join(name));
        case.folder.cc(&format!("{name} -DFAULTY=1 --emit=hex -o cpu0.hex")).succeeds();
        assert_eq!(findings(&case.folder, "cpu0.hex --check=all").0, [finding]);
    }
}

#[test]
fn what_a_grader_sets_is_defined() {
    let source = ".globl _start; _start: ld $2, 0($4); beq $2, $5, 1f; nop; 1: ret $lr; nop";
    let folder = Folder::with(&[("a.s", source)]);
    folder.cc("a.s -nostdlib -o a.elf").succeeds();
    let run = |presets: &str| folder.sim(&format!("a.elf --check=all {presets}"));
    run("--set=a0=0x5000 --set=a1=0 --set=0x5000=7").exits(7).says_nothing();
    run("--set=a0=0x5000 --set=0x5000=7").exits(125).says("$5, which nothing had written");
    run("--set=a0=0x5000 --set=a1=0").exits(125).says("memory that nothing had written");
}

#[test]
fn a_damaged_executable_is_refused_with_the_cause() {
    let source = "static int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }
                  int main(int count, char **arguments) { return f(count) - 1; }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.cc("a.c -O1 -o a.elf").succeeds();
    let sound = folder.read("a.elf");
    let refuses = |bytes: &[u8], cause: &str| {
        folder.write("damaged.elf", bytes);
        folder.sim("damaged.elf --check=all").exits(126).says("damaged.elf").says(cause);
    };
    refuses(&[], "empty");
    for length in [4, 51, 52, sound.len() / 2, sound.len() - 1] {
        refuses(&sound[..length], "truncated");
    }
    let word = |at: usize| u32::from_be_bytes(*sound[at..].first_chunk().unwrap()) as usize;
    let (segments, sections) = (word(28), word(32));
    let name = sound.windows(17).position(|text| text == b".cpu0.conventions").unwrap();
    let names = word(sections + 40 * (word(48) & 0xffff) + 16);
    let conventions = (sections..).step_by(40).find(|&at| names + word(at) == name).unwrap();
    for (at, value, cause) in [
        (16, 0x0002_0008, "machine 8"),
        (24, 0x0070_0000, "entry point"),
        (segments + 4, 0x7000_0000, "beyond the end"),
        (segments + 32 + 8, 0, "overlaps"),
        (conventions + 20, 7, "ends within a record"),
    ] {
        let mut bytes = sound.clone();
        bytes[at..at + 4].copy_from_slice(&u32::to_be_bytes(value));
        refuses(&bytes, cause);
    }
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn llvms_code_draws_no_fault_and_only_the_warnings_that_it_deserves() {
    let folder = Folder::new();
    for path in ["bench", "pic"].into_iter().flat_map(|name| files_in(&llvm(name), ".o")) {
        let name = folder.copy(&path);
        let [program, cpu, ..] = name.split('.').collect::<Vec<_>>()[..] else { panic!("{name}") };
        folder.cc(&format!("{name} -mcpu={cpu} -o a.elf")).succeeds();
        let (found, outcome) = findings(&folder, "a.elf --check=all");
        outcome.prints(
            &fs::read_to_string(repository(&format!("benches/corpus/{program}.out"))).unwrap(),
        );
        assert!(
            found.iter().all(|finding| finding.starts_with("warning status-word-clobber")),
            "{name}: {found:?}"
        );
        assert!(name != "sha256.cpu032II.o" || !found.is_empty(), "{name} drew no warning");
    }
    for caller in files_in(&llvm("abi"), ".o") {
        if let Some(target) = folder.copy(&caller).strip_prefix("caller") {
            let callee = folder.copy(&llvm(&format!("abi/callee{target}")));
            folder.cc(&format!("caller{target} {callee} --run -Wsim,--check=all")).succeeds();
        }
    }
}

#[test]
fn data_among_the_first_instructions_is_no_null_access() {
    let source = ".globl main; main: la $2, answer; ret $lr; ld $2, 0($2); answer: .word 42";
    let folder = Folder::with(&[("a.s", source)]);
    folder.cc("-c a.s").succeeds();
    for input in ["a.s", "a.o"] {
        folder.build_and_run(input).exits(42).says_nothing();
    }
}

#[test]
fn start_up_code_chooses_the_alignment_of_its_stack() {
    let source = "addiu $sp, $zero, 0x6ffc; jsub f; nop; li $lr, -1; ret $lr; li $2, 0
        f: addiu $sp, $sp, -FRAME; st $lr, 8($sp); jsub g; nop
           ld $lr, 8($sp); ret $lr; addiu $sp, $sp, FRAME
        g: ret $lr; nop";
    let folder = Folder::with(&[("boot.S", source)]);
    for form in ["", "--emit=hex"] {
        folder.cc(&format!("-nostdlib boot.S -DFRAME=16 {form} -o image")).succeeds();
        folder.sim("image --check=all").succeeds().says_nothing();
        folder.cc(&format!("-nostdlib boot.S -DFRAME=12 {form} -o image")).succeeds();
        folder.sim("image --check=all").exits(125).says("[stack-pointer]").says("first call");
    }
}
