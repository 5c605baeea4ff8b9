//! What old and new versions of LLVM write: their notation, wide integers, vectors and atomics.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, STRICTEST, files_in, repository, run};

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
#[ignore = "needs lli-22"]
fn llvm_agrees_with_the_checks_of_values() {
    let folder = Folder::with(&[("a.ll", &sample("values.ll"))]);
    run(&mut folder.command("lli-22", "a.ll"), b"").prints("done\n");
}

/// LLVM judges big-endian programs on MIPS, and little-endian ones on this machine.
#[test]
#[ignore = "needs llc-22, lli-22, mips-linux-gnu-gcc and qemu-mips"]
fn random_wide_integers_and_vectors_give_what_llvm_says() {
    for (seed, level) in (0..).zip(["-O0", "-O2", "-Os"]) {
        let folder = Folder::with(&[("a.ll", &cpu0_testsuite::llvm::program(seed, 150))]);
        let tool =
            |name, arguments| run(&mut folder.command(name, arguments), b"").succeeds().output;
        tool("llc-22", "-mtriple=mips-linux-gnu -relocation-model=pic -filetype=obj a.ll");
        tool("mips-linux-gnu-gcc", "-static a.o -o theirs");
        for (order, theirs) in
            [("-EB", tool("qemu-mips", "theirs")), ("-EL", tool("lli-22", "a.ll"))]
        {
            let ours = folder.build_and_run(&format!("a.ll {level} {order}")).succeeds().output;
            assert_eq!(ours.lines().count(), 150);
            for (trial, pair) in ours.lines().zip(theirs.lines()).enumerate() {
                assert_eq!(pair.0, pair.1, "seed {seed}, trial {trial}, {level} {order}");
            }
        }
    }
}

/// The programs that rely on what gcc and we do, and clang does not.
const NOT_FOR_CLANG: [&str; 2] = ["6.6-constant-expressions.c", "gnu-extensions.c"];

fn c_programs() -> Vec<PathBuf> {
    let folders =
        ["cases", "language", "library", "regressions"].map(|it| format!("testsuite/{it}"));
    let folders = folders.into_iter().chain(["benches/corpus".to_owned()]);
    let is_program = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        !name.starts_with("error-")
            && !name.starts_with("warning-")
            && !NOT_FOR_CLANG.contains(&name)
    };
    folders.flat_map(|folder| files_in(&repository(&folder), ".c")).filter(is_program).collect()
}

fn check_through_clang(clang: &str, source: &Path, theirs: &str, ours: &str) {
    let text = String::from_utf8_lossy(&fs::read(source).unwrap()).into_owned();
    let setting = |name| text.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("").trim();
    let flags = format!(
        "-msoft-float -fwrapv -fcommon -nostdinc -w -Wno-implicit-int -Wno-implicit-function-declaration \
         -std=gnu17 {} {theirs} -S -emit-llvm",
        setting("// flags:")
    );
    // The name shows in the report of a failure.
    let name =
        format!("{}{}.ll", source.file_stem().unwrap().display(), theirs.replace([' ', '='], ""));
    let folder = Folder::new();
    let mut command = folder.command(clang, &flags);
    command.arg("-isystem").arg(repository("runtime/include")).arg(source).args(["-o", &name]);
    run(&mut command, b"").succeeds();
    fs::create_dir(folder.path("files")).unwrap();
    folder.cc(&format!("{name} {ours} --verify-each -o {name}.elf")).succeeds();
    let arguments = format!("{name}.elf {STRICTEST} --dir=files -- {}", setting("// arguments:"));
    let companion = |suffix| fs::read(source.with_extension(suffix)).ok();
    let input = companion("input").unwrap_or_default();
    let outcome = run(&mut folder.command(crate::support::CPU0SIM, &arguments), &input);
    let outcome = outcome.exits(setting("// status:").parse().unwrap_or(0));
    if let Some(expected) = companion("expected").or_else(|| companion("out")) {
        assert_eq!(outcome.output, String::from_utf8_lossy(&expected), "{name}");
    }
}

/// Each program meets `-O2` and two other levels, in turn with the byte orders and our levels.
fn check_c_programs(clang: &str) {
    for (number, source) in c_programs().iter().enumerate() {
        let levels =
            [["-O0", "-O0 -g"][number % 2], "-O2", ["-O1", "-O3 -g", "-Os", "-Oz"][number % 4]];
        for (turn, level) in (number..).zip(levels) {
            let target = ["mips", "mipsel"][turn % 2];
            let ours = ["-O2", "-O0", "-O1"][turn % 3];
            check_through_clang(
                clang,
                source,
                &format!("--target={target}-linux-gnu {level}"),
                ours,
            );
        }
    }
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
