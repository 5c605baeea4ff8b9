//! `cpu0sim`'s command line: loading, limits, results for scripts, traces and profiles.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CPU0SIM, Folder, repository, run};

/// `main` calls `twice` three times, and each of those ends by jumping to `leaf`.
const CALLS: &str = "
    .globl main
    .type main, @function
main:
    addu  $10, $lr, $zero
    addiu $9, $zero, 3
$again:
    jsub  twice
    addiu $9, $9, -1
    bne   $9, $zero, $again
    nop
    jr    $10
    addiu $2, $zero, 7
    .size main, . - main
    .type twice, @function
twice:
    mul   $2, $9, $9
    addu  $2, $2, $2
    jmp   leaf
    .size twice, . - twice
    .type leaf, @function
leaf:
    ret   $lr
    nop
    .size leaf, . - leaf
";

const SPIN: &str = "#include <stdio.h>\nint main(void) { puts(\"started\"); for (;;) {} }";

/// A folder in which `source` has been built as `a.out`.
fn built(name: &str, source: &str) -> Folder {
    let folder = Folder::with(&[(name, source)]);
    folder.cc(&format!("{name} -O1")).succeeds();
    folder
}

fn result(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("result.json")).unwrap()
}

#[test]
fn a_grader_sets_inputs_and_reads_results() {
    let source = "int n; signed char bias; int table[3]; int sums[2];
        int main(void) { for (int i = 0; i < n; i++) sums[1] += table[i]; return sums[1] + bias; }";
    let folder = Folder::with(&[("sum.c", source)]);
    for order in ["-EB", "-EL"] {
        folder.cc(&format!("sum.c {order}")).succeeds();
        let sets = "--set=n=3 --set=bias=-2 --set=table=10,0x20,5 --set=table+8=1";
        folder
            .sim(&format!("a.out {sets} --dump=sums --dump=bias:1 --json=result.json"))
            .exits(41)
            .says_nothing();
        let result = result(&folder);
        assert_eq!(result["dumps"]["sums"]["words"], json!([0, 43]));
        assert_eq!(result["dumps"]["bias:1"]["bytes"], json!([254]));
        let summary =
            ["schema", "outcome", "exit_code", "model", "findings"].map(|key| result[key].clone());
        assert_eq!(json!(summary), json!([1, "exit", 41, "pipeline", []]));
        assert_eq!(result["registers"][2], 41);
        let stalls: u64 =
            result["stalls"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
        assert_eq!(result["cycles"], result["instructions"].as_u64().unwrap() + 4 + stalls);
    }
    folder.sim("a.out --set=bias=300").exits(2).says("does not fit");
    folder.sim("a.out --set=table=1,2,3,4").exits(2).says("room for 12");
    folder.sim("a.out --dump=nothing").exits(2).says("no symbol `nothing`");
    folder.sim("a.out --json=a.out").exits(2).says("it is an input");
    folder.sim("a.out --json=missing/result.json").exits(2).says("missing/result.json");
}

#[test]
fn a_label_without_a_size_is_set_no_further_than_the_next() {
    let source = ".globl main; main: la $3, byte; ret $lr; li $2, 0
        .data; byte: .byte 1; other: .byte 2; half: .half 3; pair: .word 4, 5; last: .word 6";
    let folder = built("labels.s", source);
    let sets = "--set=byte=7 --set=half=8 --set=pair=9";
    folder.sim(&format!("a.out {sets} --dump=byte:16 --json=result.json")).succeeds();
    assert_eq!(result(&folder)["dumps"]["byte:16"]["words"], json!([0x0702_0008, 9, 5, 6]));
    folder.sim("a.out --set=pair=1,2,3").exits(2).says("room for 8");
}

#[test]
fn a_negative_value_does_not_start_another_option_of_the_simulator() {
    let folder = Folder::with(&[("set.c", "int t[3]; int main(void) { return t[1] + t[2]; }")]);
    folder.cc("set.c --run -Wsim,--set=t=1,-2,7,--strict").exits(5);
}

#[test]
fn faults_and_limits_have_a_status_a_place_and_json() {
    let folder = built("null.c", "int *volatile p; int main(void) { return *p; }");
    folder.sim("a.out --json=result.json").exits(125).says("fault [null-access]").says("<main+");
    let finding = &result(&folder)["findings"][0];
    assert_eq!(
        json!([finding["kind"], finding["severity"], finding["symbol"]]),
        json!(["null-access", "fault", "main"])
    );

    let folder = built("spin.c", SPIN);
    folder
        .sim("a.out --max-instructions=1e7 --json=result.json")
        .exits(124)
        .says("--max-instructions");
    assert_eq!(
        json!([result(&folder)["outcome"], result(&folder)["instructions"]]),
        json!(["limit", 10_000_000])
    );
    assert_eq!(folder.sim("a.out --max-output=5").exits(124).output, "start");
}

#[test]
fn a_program_gets_arguments_input_and_one_folder() {
    let source = r#"#include <stdio.h>
        int main(int argc, char **argv) {
            FILE *file = fopen(argv[argc - 1], "w");
            if (!file) return 3;
            for (int c; (c = getchar()) != EOF;) fputc(c, file);
            return fclose(file);
        }"#;
    let folder = built("copy.c", source);
    folder.write("work/other", "");
    run(&mut folder.command(CPU0SIM, "a.out --dir=work -- copy"), b"text").succeeds();
    assert_eq!(folder.text("work/copy"), "text");
    folder.sim("a.out --dir=work -- ../escaped").exits(3);
    folder.sim("a.out -- copy").exits(3);
}

#[test]
fn a_hex_image_takes_its_byte_order_from_the_file_beside_it() {
    let folder = Folder::with(&[
        ("book/cpu0.hex", "/* addu */ 00 00 24 11\r\n00 00 e0 3c 00 00 00 00"),
        ("book/cpu0.config", "1"),
    ]);
    folder.sim("book/cpu0.hex --set=a0=9").exits(9);
    folder.sim("book/cpu0.hex --model=multicycle --json=result.json").succeeds();
    assert_eq!(result(&folder)["cycles"], 15);
    folder.sim("book/cpu0.hex --endian=big").exits(125);
    folder.write("book/cpu0.hex", "00\n0g");
    folder.sim("book/cpu0.hex").exits(126).says("cpu0.hex:2:1: `0g`");
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let folder = built("calls.s", CALLS);
    let whole = folder.read("a.out");
    for length in (0..whole.len()).step_by(whole.len() / 16) {
        folder.write("cut", &whole[..length]);
        folder.sim("cut").exits(126).says(if length == 0 { "empty" } else { "truncated" });
    }
    // The machine, the entry point, and the address and size in memory of the first segment.
    for (offset, cause) in
        [(18, "ELF machine"), (24, "entry point"), (60, "negative"), (72, "negative")]
    {
        let mut damaged = whole.clone();
        damaged[offset] = 0xff;
        folder.write("damaged", damaged);
        folder.sim("damaged").exits(126).says(cause);
    }
    folder.cc("calls.s -c").succeeds();
    folder.sim("calls.o").exits(126).says("link it first");
    folder.sim("calls.s").exits(126).says("source code");
    folder.sim("absent").exits(126).says("absent");
    assert!(
        folder
            .sim("calls.o --disassemble")
            .succeeds()
            .output
            .contains("twice:\n> 00000020  17299000  mul $2, $9, $9")
    );
}

#[test]
fn traces_show_what_changed_and_what_stalled() {
    let folder = built("calls.s", CALLS);
    let trace = folder.sim("a.out --trace-function=twice").exits(7).errors;
    let code = trace.lines().filter(|line| !line.starts_with('#'));
    let lines: Vec<Vec<&str>> = code.map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        (lines.len(), lines[1][2..].join(" ")),
        (9, "twice+0x4 addu $2, $2, $2 $2=0x00000008".into())
    );
    let cycle = |line: usize| lines[line][0].parse::<u64>().unwrap();
    assert_eq!(cycle(1) - cycle(0), 17);
    let window = format!("--trace-cycles={}..{}", cycle(0), cycle(1));
    folder
        .sim(&format!("a.out --trace=pipeline {window} --trace-file=diagram"))
        .exits(7)
        .says_nothing();
    assert!(folder.text("diagram").contains("multiply stall 16 for $2; $2 from the multiplier"));
}

#[test]
fn a_late_window_of_a_trace_is_a_piece_of_the_whole() {
    let folder = built(
        "sum.c",
        "volatile int a[99], n = 7; int main(void) { for (int i = 0; i < 900; i++) a[i * n % 99] += i; }",
    );
    for machine in ["pipeline", "embedded"] {
        let trace = |options: &str| {
            folder.sim(&format!("a.out --machine={machine} {options}")).succeeds().errors
        };
        let window = trace("--trace-cycles=40000..40100");
        assert!(window.lines().count() > 9 && trace("--trace").contains(&window), "{window}");
        // Pages start elsewhere, so the rows are compared without their indentation.
        let rows = |diagram: String| -> Vec<String> {
            let rows = diagram.lines().filter(|line| line.starts_with('0'));
            rows.map(|row| row.replace("--", "").split_whitespace().collect()).collect()
        };
        let drawn = rows(trace("--trace=pipeline --trace-cycles=40000..40100"));
        let whole = rows(trace("--trace=pipeline --trace-cycles=..40100"));
        assert!(drawn.len() > 9 && whole.ends_with(&drawn), "{drawn:?}");
    }
}

#[test]
fn the_profile_matches_a_count_on_paper() {
    let folder = built("calls.s", CALLS);
    folder
        .sim("a.out --profile --json=result.json --folded=folded --callgrind=callgrind")
        .exits(7)
        .says("from twice");
    let result = result(&folder);
    let functions = result["profile"]["functions"].as_array().unwrap();
    let figures = |name: &str| {
        let function = functions.iter().find(|function| function["name"] == name).unwrap();
        ["calls", "cycles", "total_cycles"].map(|key| function[key].as_u64().unwrap())
    };
    // `twice` is 3 instructions and 16 stalls. `leaf` is 2, and waits a cycle after the `jmp`.
    assert_eq!(
        [figures("main"), figures("twice"), figures("leaf")],
        [[1, 16, 82], [3, 57, 66], [3, 9, 9]]
    );
    assert_eq!(
        result["cycles"],
        functions.iter().filter_map(|function| function["cycles"].as_u64()).sum::<u64>()
    );
    assert!(folder.text("folded").contains(";main;twice;leaf 9\n"));
    let callgrind = folder.text("callgrind");
    let call = callgrind.split_once("cfn=twice\ncalls=3 ").unwrap().1.lines().nth(1).unwrap();
    assert!(call.ends_with(" 66 15 0 0 0"), "{call}");
}

#[test]
fn the_profile_follows_recursion_and_longjmp() {
    let source = "#include <setjmp.h>
        jmp_buf back; volatile int sink;
        void dive(int n) { if (!n) longjmp(back, 1); dive(n - 1); sink++; }
        void after(void) { sink++; }
        int main(void) { if (!setjmp(back)) dive(5); after(); }";
    let folder = Folder::with(&[("dive.c", source)]);
    folder.cc("dive.c").succeeds();
    let folded = folder.sim("a.out --folded=-").succeeds().output;
    assert!(folded.contains(";main;dive;longjmp ") && folded.contains(";main;after "), "{folded}");
}

#[test]
fn compiled_programs_give_the_same_json_on_both_engines() {
    let folder = Folder::new();
    folder.copy(&repository("benches/corpus/bench.h"));
    for (program, flags) in [("vm", "-mcpu=cpu032I"), ("json", "-EL")] {
        let source = folder.copy(&repository(&format!("benches/corpus/{program}.c")));
        folder.cc(&format!("{source} -O2 -DROUNDS=1 {flags}")).succeeds();
        for machine in ["pipeline", "no-forwarding"] {
            let on = |engine| {
                folder
                    .sim(&format!("a.out --machine={machine} --engine={engine} --json=-"))
                    .succeeds()
                    .output
            };
            assert_eq!(on("auto"), on("interpreter"), "{program} on {machine}");
        }
    }
}

#[test]
fn a_machine_file_changes_the_cycles_or_is_told_its_line() {
    let folder = built("calls.s", CALLS);
    let cycles = |options: &str| {
        folder.sim(&format!("a.out {options} --json=result.json")).exits(7);
        result(&folder)["cycles"].as_u64().unwrap()
    };
    folder.write("quick.toml", "version = 1\n[pipeline]\nmultiply_latency = 7\n");
    assert_eq!(cycles("") - cycles("--machine=quick.toml"), 30);
    folder.write("quick.toml", "version = 1\n[pipeline]\nmultiply = 7\n");
    folder.sim("a.out --machine=quick.toml").exits(2).says("quick.toml:3:1: unknown key");
}

#[test]
fn a_closed_pipe_ends_a_trace_quietly() {
    let folder = built("spin.c", "int main(void) { for (;;) {} }");
    let mut command = folder.command(CPU0SIM, "a.out --trace-file=-");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(
        BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap()
            .contains("_start")
    );
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(141), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_says_where_and_still_gives_the_statistics() {
    let waiting = SPIN.replace("for (;;) {}", "getchar();");
    for (source, signal) in [(SPIN, "INT"), (&waiting, "INT"), (SPIN, "TERM"), (&waiting, "TERM")] {
        let folder = built("spin.c", source);
        let mut command = folder.command(CPU0SIM, "a.out --stats --json=result.json");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _open_input = child.stdin.take();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "started");
        run(folder.command("sh", "-c").arg(format!("kill -{signal} {}", child.id())), b"")
            .succeeds();
        let ended = child.wait_with_output().unwrap();
        let errors = String::from_utf8(ended.stderr).unwrap();
        assert!(errors.contains("interrupted at 0x") && errors.contains("CPI"), "{errors}");
        assert_eq!(
            (ended.status.code(), &result(&folder)["outcome"]),
            (Some(130), &json!("interrupted"))
        );
    }
}

#[test]
fn help_completions_the_manual_and_colour() {
    let folder = Folder::new();
    for (option, text) in
        [("--help", "Examples:"), ("--completions=bash", "--max-cycles"), ("--man", ".TH cpu0sim")]
    {
        assert!(folder.sim(option).succeeds().output.contains(text), "{option}");
    }
    folder.sim("").exits(2);
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = folder.command(CPU0SIM, "absent");
        run(command.env_clear().envs(variables.iter().copied()), b"").errors.contains('\x1b')
    };
    assert!(!is_coloured(&[]) && is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
