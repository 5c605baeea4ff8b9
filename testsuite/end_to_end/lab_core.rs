//! The `core` lab passes right processors, and tells what is wrong with others.

use std::fs;

use crate::support::{CPU0LAB, CPU0SIM, Folder, repository, run};

/// A right text, a wrong one, the case that must catch it, and a part of the report.
type Mistake = (&'static str, &'static str, &'static str, &'static str);

fn with(source: &str, (right, wrong, ..): Mistake) -> String {
    assert_eq!(source.matches(right).count(), 1, "{right}");
    source.replace(right, wrong)
}

#[test]
fn our_simulator_passes_without_the_lock_step_and_fails_without_delay_slots() {
    let folder = Folder::new();
    let check = |options: &str, simulator: &[&str]| {
        let mut command = folder.command(CPU0LAB, &format!("check core --seed=1 {options} --"));
        run(command.arg(CPU0SIM).args(simulator), b"")
    };
    check("", &["--memory=64K"]).succeeds().shows("20 skipped: the lock-step needs");
    check("--case=lock-step/1", &[]).exits(1);
    let wrong = check("--case=hazard/delay-slot --save=out", &["{}", "--delay-slots=off"]);
    wrong.exits(1).shows("beq $4, $4, 1f").shows("expected: 0x00000001\ngot:      0x00000000");
    folder.sim("out/failing.hex").prints("{.ok}");
}

#[test]
#[ignore = "needs Python"]
fn a_core_in_python_passes_and_its_mistakes_are_caught() {
    let folder = Folder::new();
    folder.lab("start core .").succeeds();
    let skeleton = folder.lab("check core --case=console -- python3 core.py");
    skeleton.exits(1).shows("NotImplementedError: opcode 0F");
    let source = fs::read_to_string(repository("testsuite/labs/core/solution.py")).unwrap();
    folder.write("solution.py", &source);
    let report = folder.lab("check core --seed=1 -- python3 solution.py").succeeds();
    assert!(!report.output.contains("skipped"), "{}", report.output);
    for mistake in [
        (
            "signed(b) >> n",
            "b >> n",
            "instruction/sra",
            "expected: 0xfffffffe\ngot:      0x3ffffffe",
        ),
        ("b | u16", "b | s16", "instruction/addu", "addu $2, $4, $5"),
        ("min(c, 32)", "c & 31", "instruction/shlv", "shlv $2, $4, $5"),
        ("op in (4, 7)", "op in (3, 4, 7)", "instruction/lb", "lb $2, 0x7000($6)"),
        ("signed(b) < signed(c) if", "signed(b - c) < 0 if", "instruction/jlt", "0x7fff"),
        ("LR, following + 4", "LR, following", "instruction/jsub", "expected: 0x00000008"),
        (
            "self.hi, self.lo = a - quotient * b,",
            "self.hi, self.lo = a % b,",
            "instruction/div",
            "mfhi",
        ),
        ("~(b | c)", "~b | c", "lock-step", "`nor $"),
        (
            "a - quotient * b, quotient",
            "quotient, a - quotient * b",
            "real",
            "has the wrong result",
        ),
    ] {
        folder.write("wrong.py", with(&source, mistake));
        let call = format!("check core --seed=1 --case={} -- python3 wrong.py", mistake.2);
        folder.lab(&call).exits(1).shows(mistake.3);
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_example_in_verilog_passes_and_its_hazards_are_caught() {
    let (folder, example) = (Folder::new(), repository("docs/examples/core.v"));
    let source = fs::read_to_string(example).unwrap();
    let check = |source: &str, options: &str| {
        folder.write("core.v", source);
        run(&mut folder.command("iverilog", "-o core.vvp core.v"), b"").succeeds();
        folder.lab(&format!("check core --seed=1 {options} -- vvp -n core.vvp +image={{}}"))
    };
    assert!(!check(&source, "").succeeds().output.contains("skipped"));
    for mistake in [
        ("read(rc)", "registers[rc]", "hazard/forward-second-operand", "$5\n    subu $2, $4, $6"),
        ("index != 0 && index == pending", "index != 0 && 0", "hazard/load-use", "ld $6"),
        (
            "index != 0 &&",
            "(index != 0 || word[31:24] == 8'h19) &&",
            "hazard/zero-register",
            "$zero",
        ),
        ("{!flush,", "{1'b1,", "hazard/no-delay-slot", "jmp 1f"),
        ("{!flush,", "{!taken,", "hazard/delay-slot", "got:      0x00000000"),
        ("read(SW)", "registers[SW]", "hazard/flags", "jeq $sw"),
        ("{!flush,", "{1'b1,", "lock-step", "the core goes to"),
        ("pending, pending_value);", "pending, 32'bx);", "lock-step/1", "not three hexadecimal"),
    ] {
        check(&with(&source, mistake), &format!("--case={}", mistake.2)).exits(1).shows(mistake.3);
    }

    // A long random program shrinks to a few lines.
    let wrong = with(&source, ("read(rc)", "registers[rc]", "", ""));
    let json = check(&wrong, "--case=lock-step/20 --json=-").exits(1).output;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(json["smallest"]["input"].as_str().unwrap().lines().count() < 15, "{json}");
}
