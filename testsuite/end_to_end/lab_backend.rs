//! The `backend` lab passes our own back end, and catches wrong ones at the right chapter.
#![cfg(unix)]

use crate::support::{CPU0CC, CPU0LAB, Folder, Outcome, run};

/// Checks a shell script as the back end. In it `$0` is `cpu0cc`.
fn check(folder: &Folder, options: &str, script: &str) -> Outcome {
    let mut command = folder
        .command(CPU0LAB, &format!("check backend --seed=1 --timeout=100 {options} -- sh -c"));
    run(command.args([script, CPU0CC]), b"")
}

/// Our back end, with a mistake that `sed` adds.
fn rewritten(flags: &str, edit: &str) -> String {
    format!("\"$0\" {flags} -S {{in}} -o - | sed -E '{edit}' > {{out}}")
}

#[test]
fn ours_passes() {
    let script = "\"$0\" -S {in} -o {out}";
    let passed = check(
        &Folder::new(),
        "--case=frame --case=globals --case=calls/variadic-as-callee --case=real/sort",
        script,
    );
    passed.succeeds().shows("; cpu0cc -O2 ").shows("9 of 9 cases passed");
}

#[test]
fn ours_passes_with_llcs_options_and_all_arguments_on_the_stack() {
    let llc = "\"$0\" -march=cpu0 -cpu0-s32-calls=true -filetype=obj {in} -o {out}";
    check(&Folder::new(), "--case=calls/words-as-callee --flag=-mabi=s32", llc).succeeds();
}

#[test]
#[ignore = "takes long"]
fn our_objects_pass_every_case_for_the_other_target() {
    let folder = Folder::new();
    let other = "\"$0\" -O2 -mcpu=cpu032I -fPIC -c {in} -o{out}";
    check(&folder, "--mcpu=cpu032I --endian=little", other).succeeds();
}

#[test]
#[ignore = "needs LLVM"]
fn llvm_reads_every_case_and_our_assembly_passes_it() {
    let verify = |version| format!("opt-{version} -passes=verify -disable-output {{in}} && ");
    let script = verify(14) + &verify(22) + "\"$0\" -S {in} -o {out}";
    check(&Folder::new(), "", &script).succeeds();
}

#[test]
fn a_wrong_value_comes_back_reduced_and_can_be_repeated() {
    let (folder, wrong) = (Folder::new(), rewritten("", r"s/\bsrav\b/shrv/"));
    let report = check(&folder, "--chapter=4 --case=arithmetic/ashr --save=.", &wrong).exits(1);
    report.shows("fault [wrong-value]").shows("shrv $").shows("'--chapter=4' --timeout");
    let reduced = folder.text("failing.ll");
    assert!(reduced.lines().count() < 16 && reduced.contains("ashr i32 %a, %n"), "{reduced}");
    folder.cc("failing.ll failing-main.c --run").succeeds();
}

#[test]
fn a_crash_comes_back_reduced_without_the_stack_dump() {
    let folder = Folder::new();
    let crash = "if grep -q ' = [su]div' {in}; then
        printf 'LLVM ERROR: Cannot select\\nPLEASE submit a bug report\\n' >&2; seq 99 >&2; exit 1
    fi; \"$0\" -S -x llvm - -o - ";
    check(&folder, "--case=random/arithmetic-3 --save=.", crash).exits(1).shows("Cannot select");
    assert!(folder.text("failing.ll").lines().count() < 12);
    check(&folder, "--case=frame/constant", "true {out}").exits(1).shows("wrote nothing to {out}");
    check(&folder, "--case=frame/constant", "echo lw").exits(1).shows("failing.s:1:3: error");
}

#[test]
fn delay_slots_are_needed_only_from_chapter_8() {
    let (folder, early) = (Folder::new(), rewritten("--delay-slots=off", "/^\\s*nop/d"));
    check(&folder, "--chapter=7 --case=frame/locals", &early).succeeds();
    check(&folder, "--chapter=8 --case=frame/locals", &early).exits(1);
    check(&folder, "--case=frame/locals --flag=--delay-slots=off", &early).succeeds();
    check(&folder, "--chapter=7 --case=frame/locals", &rewritten("-O2", "")).succeeds();
}

#[test]
fn wrong_calls_are_refused() {
    for (call, cause) in [
        ("backend --chapter=2", "3..=13"),
        ("backend --chapter=7 --case=control", "no case `control`"),
        ("backend --flag=-fno-such-thing", "--flag: "),
        ("backend --flag=-nostdlib", "needs its own `main`"),
        ("core --chapter=4", "only the lab `backend` takes --chapter=4"),
    ] {
        Folder::new().lab(&format!("check {call} -- true")).exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_skeleton_returns_constants() {
    let folder = Folder::new();
    folder.lab("start backend .").succeeds();
    let report = folder.lab("check backend --chapter=3 -- python3 backend.py {in} {out}");
    report.exits(1).shows("NotImplementedError: %a.slot").shows("1 of 3 cases passed");
}

#[test]
#[ignore = "takes long"]
fn each_mistake_is_caught_by_its_case() {
    const SLTIU: &str = r"/\$zero, -5$/{N; s/.*\n\ssltu(.*), \$\w+$/sltiu\1, -5/;}";
    // The mistake, the case, a part of the report, and the most lines of the reduced file.
    for (edit, case, sign, lines) in [
        (r"s/\$7/$9/g", "frame/locals", "callee-saved", 16),
        (r"s/\$gp/$sw/g", "arithmetic/pressure", "status-word-clobber", 40),
        (SLTIU, "arithmetic/negative-sltiu", "sltiu $", 12),
        (r"s/andi(.*), 31$/ori\1, 0/", "arithmetic/negative-rotate", "got:      0 (", 19),
        ("/lui/s/%hi.*/0/", "globals/far", "bad-address", 21),
        (r"s/\blb\b/lbu/; s/\bsra\b/shr/", "types/sext-load-i8", "expected: -128", 14),
        (r"s/^\sjmp\s(.*)/beq $0, $0, \1; nop/", "control/long-branch", "bytes away", 4300),
        (r"s/\bcmp\b/cmpu/", "control/if-slt", "wrong-value", 18),
        (r"s/\$5/$4/", "calls/words-as-callee", "pick_b(1, -2,", 6),
        (r"/^\sst\s+\$5/d", "calls/variadic-as-callee", "uninitialized", 21),
        (r"s/\bshlv\b/shrv/", "random/control-2", "wrong-value", 40),
        (r"s/\bshr\b/sra/", "real/matrices", "wrong-value", 40),
    ] {
        let folder = Folder::new();
        check(&folder, &format!("--case={case} --save=."), &rewritten("", edit))
            .exits(1)
            .shows(sign);
        assert!(folder.text("failing.ll").lines().count() <= lines, "{case}");
    }
}
