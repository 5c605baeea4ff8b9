//! What old and new versions of LLVM write: their notation, wide integers, vectors and atomics.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{CPU0SIM, Folder, files_in, repository, run};

fn sample(name: &str) -> String {
    fs::read_to_string(repository("testsuite/llvm").join(name)).unwrap()
}

#[test]
fn values_of_all_kinds_are_computed_in_both_byte_orders() {
    let folder = Folder::with(&[("a.ll", &sample("values.ll"))]);
    for flags in ["-O0 -EL", "-O2"] {
        folder.build_and_run(&format!("a.ll {flags} --verify-each")).prints("done\n");
    }
}

#[test]
fn the_layout_of_a_file_does_not_matter() {
    for name in ["values.ll", "notation.ll", "by-hand.ll"] {
        let text = sample(name);
        let code =
            Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with(';'))).join("\n");
        // A break within quotes would change a string.
        let pieces = code.split('"').zip([true, false].into_iter().cycle());
        let broken =
            pieces.map(|(piece, is_code)| piece.replace(' ', if is_code { "\n" } else { " " }));
        let layouts = [code.replace('\n', " "), Vec::from_iter(broken).join("\""), text];
        let [joined, broken, plain] = layouts
            .map(|text| Folder::with(&[("a.ll", &text)]).cc("a.ll --emit=llvm").succeeds().output);
        assert!(plain.contains("define") && joined == plain && broken == plain, "{name}");
    }
}

#[test]
fn old_and_new_notation_is_read() {
    Folder::with(&[("a.ll", &sample("notation.ll"))]).build_and_run("a.ll").exits(42);
}

#[test]
fn wide_arguments_and_pairs_of_results_travel_as_in_llvms_back_end() {
    let callee = "define { i16, float } @split(i32 %unused, i96 %x, <2 x i8> %v) {
        %upper = lshr i96 %x, 80
        %top = trunc i96 %upper to i16
        %lane = extractelement <2 x i8> %v, i32 1
        %real = uitofp i8 %lane to float
        %half = insertvalue { i16, float } undef, i16 %top, 0
        %both = insertvalue { i16, float } %half, float %real, 1
        ret { i16, float } %both }";
    let caller = "long long split(int, int padding, int, int, int, int, int);
        int main(void) {
            union { long long both; struct { int top; float real; }; } u = {
                split(0, 0, 0x10000, 0x20000, 0x30000, 4, 5)};
            return 10 * u.top + u.real; }";
    let folder = Folder::with(&[("a.ll", callee), ("b.c", caller)]);
    folder.cc("a.ll b.c -EB --run").exits(15);
    folder.cc("a.ll b.c -EL --run").exits(35);
}

#[test]
fn no_interrupt_comes_between_the_steps_of_an_atomic_operation() {
    let add = "define void @add(ptr %p) { atomicrmw add ptr %p, i32 1 monotonic ret void }";
    let main = "#include <cpu0/devices.h>
        volatile int total, ticks;
        void add(volatile int *);
        __attribute__((interrupt)) void __cpu0_interrupt(void) { TIMER_STATUS = 0, total++, ticks++; }
        int main(void) {
            TIMER_PERIOD = 101, TIMER_CONTROL = 1;
            interrupts_on();
            for (int i = 0; i < 1000; i++) add(&total);
            interrupts_off();
            return ticks < 100 || total != ticks + 1000; }";
    Folder::with(&[("a.ll", add), ("b.c", main)]).build_and_run("a.ll b.c -O1").succeeds();
}

#[test]
#[ignore = "needs lli-22"]
fn llvm_agrees_with_the_checks_of_values() {
    let folder = Folder::with(&[("a.ll", &sample("values.ll"))]);
    run(&mut folder.command("lli-22", "a.ll"), b"").prints("done\n");
}

/// LLVM judges big-endian programs on MIPS, and little-endian ones on this machine.
#[test]
#[ignore = "needs opt-22, llc-22, lli-22, mips-linux-gnu-gcc and qemu-mips"]
fn random_wide_integers_and_vectors_give_what_llvm_says() {
    for (seed, level) in (0..).zip(["-O0", "-O2", "-Os"]) {
        let folder = Folder::with(&[("a.ll", &cpu0_testsuite::llvm::program(seed, 150))]);
        let tool = |name, arguments: &str| {
            run(&mut folder.command(name, arguments), b"").succeeds().output
        };
        let fold = "-passes=always-inline,instsimplify a.ll";
        let wide = "-expand-div-rem-bits=64";
        tool("opt-22", &format!("{fold} -mtriple=mips-linux-gnu -o big.bc"));
        tool("opt-22", &format!("{fold} -o little.bc"));
        tool("llc-22", &format!("{wide} -relocation-model=pic -filetype=obj big.bc"));
        tool("mips-linux-gnu-gcc", "-static big.o -o big");
        let (big, little) =
            (tool("qemu-mips", "big"), tool("lli-22", &format!("{wide} little.bc")));
        for (order, theirs) in [("-EB", big), ("-EL", little)] {
            let ours = folder.build_and_run(&format!("a.ll {level} {order}")).succeeds().output;
            assert_eq!([&ours, &theirs].map(|text| text.lines().count()), [150; 2]);
            for (trial, pair) in ours.lines().zip(theirs.lines()).enumerate() {
                assert_eq!(pair.0, pair.1, "seed {seed}, trial {trial}, {level} {order}");
            }
        }
    }
}

/// The programs that clang takes, but to which it gives another meaning.
const NOT_FOR_CLANG: [(&str, &str); 7] = [
    ("6.5.2-calls-and-members.c", "clang 14 takes a compound literal for a constant"),
    ("alloca-beside-variable-array.c", "it frees what alloca gave along with the array"),
    ("gnu-asm.c", "it knows the registers and constraints of MIPS"),
    ("gnu-extensions.c", "clang 14 writes invalid IR for a computed goto"),
    ("malloc.c", "it assumes that an unused allocation succeeds"),
    ("math-special.c", "it folds a cosine with its host's library"),
    ("void-main.c", "it leaves the status open"),
];

fn c_programs() -> Vec<PathBuf> {
    let folders =
        ["cases", "language", "library", "regressions", "llvm"].map(|it| format!("testsuite/{it}"));
    let folders = folders.into_iter().chain(["benches/corpus".to_owned()]);
    let is_program = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        !name.starts_with("error-")
            && !name.starts_with("warning-")
            && NOT_FOR_CLANG.iter().all(|entry| entry.0 != name)
    };
    folders.flat_map(|folder| files_in(&repository(&folder), ".c")).filter(is_program).collect()
}

/// Says whether clang took the program: it lacks some of gcc's extensions.
fn check_through_clang(clang: &str, source: &Path, theirs: &str, ours: &str) -> bool {
    let text = String::from_utf8_lossy(&fs::read(source).unwrap()).into_owned();
    let setting = |name| text.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("").trim();
    let flags = format!(
        "-msoft-float -fwrapv -fcommon -nostdinc -w -Wno-implicit-int -Wno-implicit-function-declaration \
         -fno-strict-aliasing -std=gnu17 {} {theirs} -S -emit-llvm",
        setting("// flags:")
    );
    // The name shows in the report of a failure.
    let name =
        format!("{}{}.ll", source.file_stem().unwrap().display(), theirs.replace([' ', '='], ""));
    let folder = Folder::new();
    let mut command = folder.command(clang, &flags);
    command.arg("-isystem").arg(repository("runtime/include")).arg(source).args(["-o", &name]);
    if run(&mut command, b"").status != Some(0) {
        return false;
    }
    fs::create_dir(folder.path("files")).unwrap();
    folder.cc(&format!("{name} {ours} --verify-each -o {name}.elf")).succeeds();
    let arguments = format!(
        "{name}.elf --check=all --max-instructions=2000000000 --dir=files -- {}",
        setting("// arguments:")
    );
    let companion = |suffix| fs::read(source.with_extension(suffix)).ok();
    let input = companion("input").unwrap_or_default();
    let outcome = run(&mut folder.command(CPU0SIM, &arguments), &input);
    let outcome = outcome.exits(setting("// status:").parse().unwrap_or(0));
    if let Some(expected) = companion("expected").or_else(|| companion("out")) {
        assert_eq!(outcome.output, String::from_utf8_lossy(&expected), "{name}");
    }
    true
}

/// Each program meets `-O2` and two other levels, in turn with the byte orders and our levels.
fn check_c_programs(clang: &str) {
    let mut refused = Vec::new();
    let programs = c_programs();
    for (number, source) in programs.iter().enumerate() {
        let levels =
            [["-O0", "-O0 -g"][number % 2], "-O2", ["-O1", "-O3 -g", "-Os", "-Oz"][number % 4]];
        let is_taken = (number..).zip(levels).all(|(turn, level)| {
            let theirs = format!("--target={}-linux-gnu {level}", ["mips", "mipsel"][turn % 2]);
            check_through_clang(clang, source, &theirs, ["-O2", "-O0", "-O1"][turn % 3])
        });
        refused.extend((!is_taken).then_some(source));
    }
    let is_for_clang = |path: &&PathBuf| path.starts_with(repository("testsuite/llvm"));
    let is_rare = 5 * refused.len() < programs.len() && !refused.iter().any(is_for_clang);
    assert!(is_rare, "{clang} refuses {refused:?}");
}

#[test]
#[ignore = "needs clang-14"]
fn our_c_programs_run_through_the_oldest_clang() {
    check_c_programs("clang-14");
}

#[test]
#[ignore = "needs clang-22"]
fn our_c_programs_run_through_the_newest_clang() {
    check_c_programs("clang-22");
}
