//! What a grader counts on: no lost file, no stale result, no option dropped, and an end in time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CPU0SIM, Folder, run};

const OUTPUTS: [&str; 5] = ["--json", "--report", "--trace-file", "--callgrind", "--folded"];
const ALL_OUTPUTS: &str =
    "--json=r.json --report=r.html --trace-file=r.trace --callgrind=r.grind --folded=r.folded";
const OTHER_RESULTS: [&str; 4] = ["r.html", "r.trace", "r.grind", "r.folded"];

/// It spins, waits for input or writes for ever, by the number of its arguments.
const PROGRAM: &str = r#"#include <stdio.h>
    int count;
    char block[4096];
    int main(int argc, char **argv) {
        if (argc == 2) for (puts("started"), fflush(stdout);;) {}
        if (argc == 3) return getchar();
        if (argc == 4) for (;;) fwrite(block, 1, 4096, stdout);
        return count;
    }"#;

fn built() -> Folder {
    let folder = Folder::with(&[("x.c", PROGRAM)]);
    folder.cc("x.c").succeeds();
    folder
}

fn outcome(folder: &Folder) -> Value {
    let result: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    json!([result["schema"], result["outcome"], result["exit_code"], result["limit"]])
}

#[test]
fn no_output_replaces_a_source_an_input_or_another_output() {
    let folder = built();
    folder.write("other.elf", folder.read("a.out"));
    let texts =
        [("machine", "version = 1"), ("script", "run"), ("cpu0.config", "0"), ("input", "{}")];
    texts.iter().for_each(|(name, text)| folder.write(name, text));
    for option in OUTPUTS {
        let inputs = if option == "--json" { "--debug=script" } else { "-- script" };
        for victim in ["x.c", "a.out", "other.elf", "./machine", "cpu0.config", "input"] {
            let before = folder.read(victim);
            let mut command = folder
                .command(CPU0SIM, &format!("a.out {option} {victim} --machine=machine {inputs}"));
            let ended = command.stdin(File::open(folder.path("input")).unwrap()).output().unwrap();
            assert_eq!(
                (ended.status.code(), folder.read(victim)),
                (Some(2), before),
                "{command:?}"
            );
        }
    }
    #[cfg(target_os = "linux")]
    run(folder.command("sh", "-c").args([r#""$0" a.out --json=/dev/fd/0 <input"#, CPU0SIM]), b"")
        .exits(2)
        .says("it is an input");
    folder.sim("a.out --debug=script --json=script").exits(2).says("it is an input");
    folder.sim("a.out --report=same --folded=./same").exits(2).says("two outputs");
    // Without the name, even what is wrong with the call is a guess.
    folder.sim("--json a.out").exits(2);
    folder.sim("--json script").exits(2);
    assert_eq!(
        (folder.read("a.out"), folder.text("script")),
        (folder.read("other.elf"), "run".into())
    );
}

#[test]
fn a_wrong_call_is_in_the_json_and_leaves_the_other_files_alone() {
    let folder = built();
    for wrong in [
        "--bogus",
        "--max-cycles=soon",
        "--machine=absent",
        "--dir=absent",
        "--strict --check=none",
    ] {
        folder.sim(&format!("a.out {ALL_OUTPUTS}")).succeeds();
        let before = OTHER_RESULTS.map(|name| folder.read(name));
        folder.sim(&format!("a.out {wrong} {}", ALL_OUTPUTS.replace('=', " "))).exits(2);
        assert_eq!(outcome(&folder), json!([1, "wrong-call", 2, null]), "{wrong}");
        assert!(OTHER_RESULTS.map(|name| folder.read(name)) == before, "{wrong}");
    }
}

#[test]
fn a_failed_submission_inherits_no_result() {
    let folder = built();
    folder.write("junk", "junk");
    folder.write("bad.c", "int main(void) { return }");
    let after_a_good_one = |fail: &dyn Fn(), expected: Value, message: &str| {
        folder.sim(&format!("a.out {ALL_OUTPUTS}")).succeeds();
        fail();
        assert_eq!(outcome(&folder), expected);
        assert!(folder.text("r.json").contains(message), "{}", folder.text("r.json"));
        assert_eq!(OTHER_RESULTS.map(|name| folder.read(name).len()), [0; 4]);
    };
    let load = || drop(folder.sim(&format!("junk {ALL_OUTPUTS}")).exits(126));
    after_a_good_one(&load, json!([1, "load-failed", 126, null]), "neither an ELF");
    let dump = || drop(folder.sim(&format!("a.out --dump=absent {ALL_OUTPUTS}")).exits(2));
    after_a_good_one(&dump, json!([1, "wrong-call", 2, null]), "absent");
    let options = ALL_OUTPUTS.replace(' ', ",");
    let build = || drop(folder.cc(&format!("bad.c --run -Wsim,{options}")).exits(1));
    after_a_good_one(&build, json!([1, "build-failed", 1, null]), "bad.c:1");
}

#[test]
fn a_killed_run_leaves_neither_the_earlier_result_nor_a_draft() {
    let folder = built();
    folder.sim("a.out --json=r.json --report=r.html").succeeds();
    let mut command = folder.command(CPU0SIM, "a.out --json=r.json --report=r.html -- spin");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(outcome(&folder), json!([1, "unfinished", 137, null]));
    assert_eq!(
        (folder.text("r.html"), folder.path("").read_dir().unwrap().count()),
        ("".into(), 4)
    );
}

#[test]
fn max_seconds_ends_a_run_that_spins_or_is_blocked() {
    let folder = built();
    folder.write("script", "run\nrun");
    for rest in [
        "-- spin",
        "-- wait input",
        "-- write for ever",
        "--debug",
        "--debug=script -- spin",
        "--gdb=0",
    ] {
        let mut command =
            folder.command(CPU0SIM, &format!("a.out --max-seconds=0.1 --json=r.json {rest}"));
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let _open_input = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(124), "{rest}");
        assert_eq!(outcome(&folder), json!([1, "limit", 124, "seconds"]), "{rest}");
    }
    folder.sim("a.out --max-seconds=1e9").succeeds();
}

#[test]
fn an_option_that_could_not_work_is_refused() {
    let folder = built();
    for (options, cause) in [
        ("--disassemble --stats", "cannot be used with"),
        ("--disassemble --trace", "cannot be used with"),
        ("--disassemble --json=r.json", "cannot be used with"),
        ("--disassemble --report-cycle=3", "cannot be used with"),
        ("--disassemble -- argument", "cannot be used with"),
        ("--disassemble --endian=little", "is big-endian"),
        ("--disassemble --machine=absent", "the presets are"),
        ("--model=multicycle --machine=cached", "cannot be used with"),
        ("--report-function=main", "--report"),
        ("--report=r.html --report-cycle=9 --model=multicycle", "no pipeline"),
        ("--trace-function=count", "no function `count`"),
        ("--report=r.html --report-function=mian", "did you mean 'main'?"),
        ("--max-seconds=0", "above 0"),
        ("--max-seconds=nan", "above 0"),
    ] {
        folder.sim(&format!("a.out {options}")).exits(2).says(cause);
    }
}

#[test]
fn text_is_read_as_people_save_it() {
    let wide = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = Folder::new();
    folder.write("cpu0.hex", wide("07 00 20 09\r\n00 00 e0 3c\r\n00 00 00 00\r\n"));
    folder.write("cpu0.config", wide("1\r\n"));
    folder.write("machine.toml", wide("version = 1\r\n"));
    folder.sim("cpu0.hex --machine=machine.toml").exits(7);
    for commands in [wide("stepi\r\ncontinue\r\n"), b"stepi\rcontinue".to_vec()] {
        folder.write("script", &commands);
        folder.sim("cpu0.hex --debug=script").exits(7);
        run(&mut folder.command(CPU0SIM, "cpu0.hex --debug"), &commands).exits(7);
    }
}

#[test]
fn a_call_in_callgrind_output_has_all_the_events() {
    let folder = built();
    let profile = folder.sim("a.out --machine=cached --callgrind=-").succeeds().output;
    let events = |line: &str| -> Vec<u64> {
        line.split(' ').skip(2).map(|count| count.parse().unwrap()).collect()
    };
    let own =
        profile.split_once("\nfn=main\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let own = Vec::from_iter(own.map(events));
    let sums = Vec::from_iter((0..5).map(|event| own.iter().map(|line| line[event]).sum::<u64>()));
    let call = profile.split_once("cfn=main\n").unwrap().1.lines().nth(1).unwrap();
    assert!(events(call) == sums && sums[2] > 0, "{call}: {sums:?}");
}
