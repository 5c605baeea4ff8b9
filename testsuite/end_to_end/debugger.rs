//! `cpu0sim --debug`, and what `-g` gives the simulator.

use crate::support::{CPU0SIM, Folder, Outcome, repository, run};

pub const PROGRAM: &str = "testsuite/debugger/program.c";

fn built(source: &str, flags: &str) -> Folder {
    let folder = Folder::with(&[("x.c", source)]);
    folder.cc(&format!("x.c -g {flags}")).succeeds();
    folder
}

/// Obeys the commands, which semicolons separate.
fn debug(folder: &Folder, options: &str, commands: &str, input: &str) -> Outcome {
    folder.write("script", commands.replace("; ", "\n"));
    run(&mut folder.command(CPU0SIM, &format!("a.out --debug=script {options}")), input.as_bytes())
}

/// The replies to each occurrence of `command`.
fn replies<'a>(outcome: &'a Outcome, command: &str) -> Vec<&'a str> {
    let exchanges = outcome.errors.split("(cpu0) ");
    exchanges.filter_map(|text| text.strip_prefix(command)?.strip_prefix('\n')).collect()
}

/// Puts `ADDRESS` for each word of eight hexadecimal digits, and drops the symbols after them.
fn without_addresses(line: &str) -> String {
    let is_address = |word: &str| word.starts_with("0x") && word.trim_end_matches(':').len() == 10;
    let words = line.split(' ').filter(|word| !(word.starts_with('<') && word.ends_with('>')));
    let mask =
        |word: &str| if is_address(word) { format!("ADDRESS{}", &word[10..]) } else { word.into() };
    words.map(mask).collect::<Vec<_>>().join(" ") + "\n"
}

#[test]
fn the_tour_goes_as_recorded() {
    let tour = std::fs::read_to_string(repository("testsuite/debugger/tour.txt")).unwrap();
    let commands: Vec<_> = tour.lines().filter_map(|line| line.strip_prefix("(cpu0) ")).collect();
    for flags in ["-EB", "-EL -mcpu=cpu032I", "-fPIC"] {
        let folder = Folder::new();
        folder.cc(&format!("{} -g {flags}", folder.copy(&repository(PROGRAM)))).succeeds();
        let outcome = debug(&folder, "--check=all", &commands.join("\n"), "").exits(3);
        let transcript: String = outcome.errors.lines().map(without_addresses).collect();
        assert!(transcript == tour, "with {flags}:\n{transcript}");
        assert_eq!(outcome.output, "24 hi\n43\n");
    }
}

#[test]
fn findings_traces_and_profiles_show_source_lines() {
    let source = "int get(int *p) {\n  return *p;\n}\nint main(void) {\n  return get(0) + 1;\n}\n";
    let folder = built(source, "");
    folder.sim("a.out").exits(125).says("(x.c:2): ld").says("(x.c:5)");
    folder.sim("a.out --trace-function=get").says("x.c:2:").says("return *p;");
    folder.sim("a.out --profile").says("x.c:5");
    debug(&folder, "", "run; print p; up; reverse-finish", "")
        .says("null-access")
        .says("p = NULL")
        .says("#1 main() at x.c:5");
}

#[test]
fn going_back_past_many_snapshots_gives_the_same_state() {
    let source = "unsigned hash, mark;\nint main(void) {\n  for (int i = 0; i < 900000; i++) {\n    \
                  hash = hash * 33 + i;\n    if (i == 1234) mark = hash;\n  }\n}\n";
    let look = "registers; print hash";
    let commands = format!(
        "stepi 5000; {look}; break 4 if i == 400000; continue; {look}; continue; reverse-continue; {look}; \
         delete; watch mark; reverse-continue; print i; delete; reverse-continue; stepi 5003; \
         reverse-stepi 3; {look}"
    );
    // So much memory leaves room for only four snapshots.
    let outcome = debug(&built(source, ""), "--memory=64M --machine=cached", &commands, "");
    let outcome =
        outcome.succeeds().says("exited with status 0").says("i = 1234").says("start of history");
    for command in ["registers", "print hash"] {
        let [early, late, late_again, early_again] = replies(&outcome, command)[..] else {
            panic!("{outcome:?}")
        };
        assert_eq!((early, late), (early_again, late_again));
        assert_ne!(early, late);
    }
}

const ECHO: &str = "#include <stdio.h>\nint shift;\nint main(void) {\n  int c;\n  \
                    while ((c = getchar()) != EOF)\n    putchar(c + shift);\n}\n";

#[test]
fn a_replay_neither_reads_nor_writes_again() {
    let commands = "run; reverse-continue; break 6; continue 2; print c; delete; continue; run";
    debug(&built(ECHO, ""), "", commands, "abc").prints("abc").says("c = 98");
}

#[test]
fn a_change_starts_a_new_history_with_the_same_input() {
    let commands = "break main; run; continue; reverse-continue; set shift = 1; continue; \
                    delete; reverse-continue";
    debug(&built(ECHO, ""), "", commands, "abc").prints("abcbcd").says("start of history");
}

#[test]
fn backtraces_follow_longjmp_and_callbacks_at_every_level() {
    let source = "#include <setjmp.h>\n#include <stdlib.h>\njmp_buf back;\nvolatile int seen;\n\
        __attribute__((noinline)) void landed(void) { seen++; }\n\
        int order(const void *a, const void *b) { longjmp(back, 1); }\n\
        int main(void) {\n  int list[] = {2, 1};\n  if (!setjmp(back)) qsort(list, 2, 4, order);\n  \
        landed();\n  return seen - 1;\n}\n";
    for level in ["-O0", "-O2"] {
        let commands = "break order; break landed; run; backtrace; continue; backtrace";
        let outcome = debug(&built(source, level), "", commands, "").succeeds();
        let [inside, after] = replies(&outcome, "backtrace")[..] else { panic!("{outcome:?}") };
        assert!(inside.starts_with("#0 order(") && inside.contains("main() at x.c:9"), "{inside}");
        assert!(after.starts_with("#0 landed() at x.c:5\n#1 main() at x.c:10\n"), "{after}");
    }
}

#[test]
fn a_step_enters_a_function_without_a_prologue_at_its_first_line() {
    let source = "int a;\nvoid f(void) {\n  a = 1;\n  a = 2;\n}\nint main(void) {\n  f();\n}\n";
    debug(&built(source, ""), "", "step; step", "").says("f() at x.c:3");
}

#[test]
fn a_hex_image_is_debugged_by_addresses() {
    let folder =
        Folder::with(&[("cpu0.hex", "09 20 00 07\n09 22 00 01\n3c e0 00 00\n00 00 00 00\n")]);
    let commands = b"break *8\nstep\nc\nprint $2\nrsi\n\nset $pc = 4\nset $v0 = 40\nc\nc\n";
    run(&mut folder.command(CPU0SIM, "cpu0.hex --debug"), commands)
        .exits(41)
        .says("error: the program has no line table")
        .says("$2 = 0x00000008 (8)")
        .says("=> 0x00000000: addiu $2, $zero, 7");
}

#[test]
fn wrong_commands_get_their_cause_and_end_a_script() {
    let folder = built(ECHO, "");
    let nested = format!("print {}1", "(".repeat(100_000));
    for (command, cause) in [
        ("frobnicate", "there is no command `frobnicate`"),
        ("rev", "could be reverse-continue or"),
        ("print", "expected `print"),
        ("print nobody", "there is no `nobody` here"),
        ("print 1 +", "expected a value at the end"),
        ("print 1 / shift", "division by zero"),
        ("print *0x7ffffff0", "there is no memory at 0x7ffffff0"),
        ("print shift.x", "has no member `x`"),
        ("print $77", "there is no register `$77`"),
        (&nested, "may have 256 parts"),
        ("break 99", "no code from x.c:99 on"),
        ("break nobody", "has no function `nobody`"),
        ("break *3", "no instruction can lie at 0x3"),
        ("watch $sp", "only memory can be watched"),
        ("delete 7", "has number 7"),
        ("up", "there is no frame 1"),
        ("step many", "`many` is not a count"),
        ("set 1 = 2", "`1` cannot be changed"),
    ] {
        let script = format!("\u{feff}# A comment\r\nHelp\r\n{command}\r\nrun");
        debug(&folder, "", &script, "").exits(2).says("script:3: ").says(cause);
    }
    folder.sim("a.out --debug --trace=pipeline").exits(2);
    folder.sim("a.out --debug=missing").exits(2).says("missing");
}

#[test]
fn damaged_debugging_information_is_survived() {
    let folder = Folder::new();
    folder.cc(&format!("{} -g", folder.copy(&repository(PROGRAM)))).succeeds();
    let sound = folder.read("a.out");
    let start = sound.windows(10).position(|bytes| bytes == b"program.c\0").unwrap() - 200;
    let commands =
        b"break scale\nrun\nlocals\nbt\nup\nlocals\nprint grid\nfinish\nrs\nlist\nc\nc\n";
    for round in 0..40 {
        let mut damaged = sound.clone();
        for hit in 0..4 {
            let noise = (round * 4 + hit + 1usize) * 40_503;
            damaged[start + noise % 1400] ^= (noise >> 5) as u8 | 1;
        }
        folder.write("damaged", damaged);
        let mut command =
            folder.command(CPU0SIM, "damaged --debug --memory=1M --max-instructions=1e6");
        let outcome = run(&mut command, commands);
        assert!(matches!(outcome.status, Some(0 | 3 | 124..=126)), "round {round}: {outcome:?}");
    }
}

#[test]
fn the_json_of_an_abandoned_run_has_the_status_of_the_simulator() {
    let folder = built("int main(void) { return 3; }", "");
    debug(&folder, "--json=result.json", "break main; run; quit", "").succeeds();
    let result: serde_json::Value = serde_json::from_slice(&folder.read("result.json")).unwrap();
    assert_eq!(result["outcome"], "interrupted");
    assert_eq!(result["exit_code"], 0);
}

#[test]
fn a_move_back_with_a_count_ends_where_as_many_single_ones_do() {
    let source = "int sum;\nvoid add(int n) {\n  for (int i = 0; i < n; i++)\n    sum += i;\n}\n\
                  int main(void) {\n  for (int n = 0; n < 90; n++) {\n    add(n);\n    sum ^= n;\n  }\n}\n";
    let folder = built(source, "");
    for (setup, step) in
        [("", "rsi"), ("", "rni"), ("", "rs"), ("", "rn"), ("break 9", "rc"), ("watch sum", "rc")]
    {
        let start = format!("delete; break 9 if n == 88; run; delete; {setup}");
        let singles = format!("{step}; ").repeat(70);
        let commands =
            format!("{start}; registers; {step} 70; registers; {start}; {singles}registers");
        let outcome = debug(&folder, "", &commands, "").succeeds();
        let [before, counted, single] = replies(&outcome, "registers")[..] else {
            panic!("{outcome:?}")
        };
        assert!(counted == single && counted != before, "{step}: {counted}{single}");
    }
}

#[test]
fn traces_and_profiles_follow_the_debugger_back_in_time() {
    let folder = built(ECHO, "");
    let outputs = "--machine=cached --trace-file=trace --callgrind=profile --report=page";
    let results = |names: &[&str]| Vec::from_iter(names.iter().map(|name| folder.text(name)));
    let plain = |options: &str| {
        run(&mut folder.command(CPU0SIM, &format!("a.out {outputs} {options}")), b"abc");
    };
    plain("");
    let whole = results(&["trace", "profile", "page"]);
    debug(&folder, outputs, "stepi 200; reverse-stepi 50; continue; run", "abc").prints("abc");
    assert!(results(&["trace", "profile", "page"]) == whole);

    plain("--max-instructions=150");
    let start = results(&["profile"]);
    debug(&folder, outputs, "stepi 200; reverse-stepi 50", "abc").succeeds();
    assert!(results(&["profile"]) == start);
    assert!(results(&["profile"])[0] != whole[1]);
}
