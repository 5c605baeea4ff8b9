//! Complex, atomic and vector types: beside interrupts, in the debugger, and against gcc and glibc.

use std::process::Command;

use cpu0_testsuite::tools::{Answer, oracle};

use crate::support::{CPU0SIM, Folder, repository, run};

const PROGRAMS: [&str; 3] = ["6.2.5-complex-numbers.c", "7.17-atomics.c", "gnu-vectors.c"];

fn printed_under_gcc(path: &str) -> String {
    let libraries = ["-Wl,--no-as-needed", "-lm", "-latomic"].map(String::from);
    let Answer::Printed(text) = oracle(&repository(path), &libraries).unwrap() else {
        panic!("{path} does not finish")
    };
    text
}

#[test]
fn a_handler_cannot_come_between_the_steps_of_an_atomic_operation() {
    let folder = Folder::new();
    let name = folder.copy(&repository("testsuite/numbers/interrupted.c"));
    for flags in ["-O0", "-O2 -EL -mcpu=cpu032I"] {
        folder.cc(&format!("{name} {flags} --run -Wsim,--strict,--check=all")).succeeds();
    }
    // The same program does notice plain updates.
    folder.write("plain.c", folder.text(&name).replace("added++", "++*(volatile int *)&added"));
    folder.cc("plain.c -O0 --run").exits(1);
}

#[test]
fn the_interpreter_runs_atomic_operations() {
    let text = "_Atomic long long n = 6; int main(void) { n *= 7; return n; }";
    Folder::with(&[("a.c", text)]).cc("a.c --interpret").exits(42);
}

#[test]
fn a_vector_has_a_limit() {
    let text = "char v __attribute__((vector_size(512)));";
    Folder::with(&[("a.c", text)]).cc("-c a.c").exits(1).says("exceeds the limit of 256");
}

#[test]
fn the_debugger_shows_their_values() {
    let text = "_Complex float z = 1 + 2.5i; _Atomic int n = 7;\n\
                short v __attribute__((vector_size(4))) = {3, 4};\nint main(void) {}";
    let folder = Folder::with(&[("a.c", text)]);
    folder.cc("-g a.c -o a").succeeds();
    let mut debugger = folder.command(CPU0SIM, "a --debug");
    let outcome = run(&mut debugger, b"print z\nprint v\nprint n + 1\n");
    outcome.says("z = {real = 1.0, imag = 2.5}").says("v = {3, 4}").says("n + 1 = 8");
}

#[test]
#[ignore = "needs mips-linux-gnu-gcc and qemu-mips"]
fn gcc_agrees_with_the_language_tests() {
    for name in PROGRAMS {
        assert_eq!(printed_under_gcc(&format!("testsuite/language/{name}")), "");
    }
    let path = repository("testsuite/language/error-complex-atomic-vector.c");
    let gcc = Command::new("mips-linux-gnu-gcc").args(["-w", "-fsyntax-only"]).arg(&path).output();
    let errors = String::from_utf8(gcc.unwrap().stderr).unwrap();
    for (line, number) in std::fs::read_to_string(&path).unwrap().lines().zip(1..) {
        let place = format!(".c:{number}:");
        let is_refused = errors.lines().any(|it| it.contains(&place) && it.contains("error:"));
        assert_eq!(is_refused, line.contains("// error:"), "{line}");
    }
}

#[test]
#[ignore = "needs mips-linux-gnu-gcc and qemu-mips"]
fn complex_functions_are_within_a_few_ulps_of_glibc() {
    let (folder, path) = (Folder::new(), "testsuite/numbers/functions.c");
    let name = folder.copy(&repository(path));
    let ours = folder.cc(&format!("{name} -O1 --run")).succeeds().output;
    let theirs = printed_under_gcc(path);
    assert_eq!(ours.lines().count(), theirs.lines().count());
    let numbers = |line: &str| {
        let number = |word| f64::from_bits(u64::from_str_radix(word, 16).unwrap());
        Vec::from_iter(line.split(' ').skip(1).map(number))
    };
    let mut wrong = Vec::new();
    for (line, other) in ours.lines().zip(theirs.lines()) {
        let (ours, theirs) = (numbers(line), numbers(other));
        // Annex G leaves some signs open where an argument is infinite or NaN.
        let is_finite = ours[0].is_finite() && ours[1].is_finite();
        let has_open_sign = !is_finite && (ours.iter().any(|x| x.is_nan()) || line.contains("exp"));
        let bits = |x: f64| if has_open_sign { x.abs() } else { x }.to_bits();
        let agree =
            |(&a, &b): (&f64, &f64)| a.is_nan() && b.is_nan() || bits(a).abs_diff(bits(b)) <= 4;
        if !ours.iter().zip(&theirs).all(agree) {
            wrong.push(format!("{:?} {ours:?} {:?}", line.split(' ').next(), &theirs[2..]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
