//! Devices, event files and interrupt handlers, from the command line and from the library.

use cpu0_sim::{Captured, Course, Direction, Input, Options, Points, Run, Stop, Stride};
use serde_json::{Value, json};

use crate::support::{Folder, TARGETS, repository};

const CHECKED: &str = "--check=all --strict --max-cycles=1e7";

fn with_examples(names: &[&str]) -> Folder {
    let folder = Folder::new();
    names.iter().for_each(|name| _ = folder.copy(&repository("docs/examples").join(name)));
    folder
}

fn result(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("result.json")).unwrap()
}

#[test]
fn the_echo_example_echoes_and_shows_its_latency() {
    let folder = with_examples(&["echo.S", "echo.toml"]);
    folder.cc("echo.S").succeeds().says_nothing();
    let run = format!("a.out --events=echo.toml {CHECKED} --stats --json=result.json");
    folder.sim(&run).prints("Hello, Cpu0!\n").says("keyboard interrupts").says("mean latency");
    let result = result(&folder);
    let keyboard = &result["interrupts"]["keyboard"];
    assert_eq!((&result["leds"], &keyboard["taken"]), (&json!(13), &json!(13)));
    assert!(keyboard["latency"]["most"].as_u64() < keyboard["response"]["least"].as_u64());
    assert_eq!(
        result["interrupts"]["timer"],
        json!({"taken": 0, "latency": null, "response": null})
    );
}

#[test]
fn the_game_example_is_played_by_its_script_and_saves_its_picture() {
    let folder = with_examples(&["catch.c", "catch.toml"]);
    folder.cc("-O2 -Wall catch.c").succeeds().says_nothing();
    let run = format!("a.out --events=catch.toml --display=catch.png {CHECKED} --json=result.json");
    folder.sim(&run).prints("caught\ncaught\nmissed\ncaught\n").says_nothing();
    assert_eq!(result(&folder)["leds"], 0b1011);
    let file = std::io::Cursor::new(folder.read("catch.png"));
    let mut pixels = vec![0; 3 * 128 * 96];
    let frame = png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (128, 96));
    for (index, pixel) in pixels.chunks(3).enumerate() {
        let expected = match (index % 128 / 8, index / 128 / 8) {
            (4, 10) => [0xff, 0xd0, 0],
            (4, 11) => [0x30, 0x80, 0xff],
            _ => [0; 3],
        };
        assert_eq!(pixel, expected, "pixel {index}");
    }
}

#[test]
fn the_scheduler_example_is_clean_and_each_thread_keeps_its_calls() {
    let folder = with_examples(&["scheduler.c"]);
    for flags in ["-O2", "-O0 -g"] {
        folder.cc(&format!("{flags} -Wall scheduler.c")).succeeds().says_nothing();
        let output = folder.sim(&format!("a.out {CHECKED}")).succeeds().says_nothing().output;
        let results = output.lines().map(|line| line.split_once(',').unwrap().0);
        assert_eq!(Vec::from_iter(results), ["thread 1: 377", "thread 2: 610", "thread 3: 987"]);
        assert!(!output.contains("in 1 slices"), "{output}");
    }
    // By then every thread has been switched out and in again several times.
    folder.write("script", "break schedule\ncontinue 13\nbacktrace\n");
    folder.sim("a.out --debug=script").succeeds().says("__cpu0_interrupt()").says("main()");
    let profile = folder.sim("a.out --profile --json=result.json --folded=-").succeeds().output;
    assert!(!profile.contains("main;fibonacci"), "{profile}");
    let result = result(&folder);
    let mut functions = result["profile"]["functions"].as_array().unwrap().iter();
    // The three threads make 1219, 1973 and 3193 calls.
    assert_eq!(functions.find(|it| it["name"] == "fibonacci").unwrap()["calls"], 6385);

    // So a thread is held to the convention even across a switch.
    folder.write(
        "broken.c",
        folder.text("scheduler.c").replace("ld $10, 4($5)", "addiu $10, $10, 1"),
    );
    folder.cc("broken.c").succeeds();
    folder.sim(&format!("a.out {CHECKED}")).exits(125).says("[callee-saved]");
}

/// `main` keeps every kind of register busy, and the handler needs every kind too. The ticks come at
/// ever-changing distances, so that they fall on all instructions.
const BUSY: &str = r#"#include <cpu0/devices.h>
volatile unsigned ticks, sink, seed = 12345, depth;
__attribute__((noinline)) static unsigned mix(unsigned a, unsigned b, unsigned c) { return a * b / (c | 1) + a % 7; }
unsigned (*volatile indirect)(unsigned, unsigned, unsigned) = mix;
__attribute__((interrupt)) void __cpu0_interrupt(void) {
    if (!(status_word() & SW_TIMER_REQUEST)) { LEDS = 0xbad; return; }
    TIMER_PERIOD = PERIOD + ticks++ % 37;
#if KIND == 1
    switch (ticks % 6) {
    case 0: sink = mix(sink, ticks, 3); return;
    case 1: sink = (unsigned long long)sink * seed >> 32; break;
    case 2: { volatile char room[ticks % 9 + 1]; room[0] = 1; sink += room[0]; break; }
    case 3: if (!depth++) { unsigned seen = ticks; interrupts_on(); while (ticks == seen) {} } depth--; break;
    case 4: sink ^= 9; break;
    case 5: indirect(sink, 1, 2);
    }
#elif KIND == 2
    volatile char large[70000];
    large[69999] = 1, large[0] = large[69999];
#endif
}
static unsigned work(void) {
    unsigned a = seed, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, i = 8, j = 9;
    for (int n = 0; n < 250; n++) {
        a += (unsigned long long)b * c >> 32, b ^= a / (d | 1), c += a < e ? f : g, d -= h % 11, e += i ^ a;
        f = f * 3 + j, g ^= b + c, h += d, i -= e >> 3, j += n % 4 ? f : mix(g, h, i);
    }
    return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j;
}
int main(void) {
    unsigned expected = work();
    TIMER_PERIOD = 50, TIMER_CONTROL = 1;
    interrupts_on();
    return (work() != expected) + 2 * (ticks < 40) + 4 * (LEDS != 0);
}
"#;

#[test]
fn a_compiled_handler_leaves_no_trace_on_either_engine() {
    let folder = Folder::with(&[("x.c", BUSY)]);
    let levels = ["-O2", "-O0 -g", "-Os", "-O2 -fPIC", "-O3 -g"];
    let kinds = ["-DKIND=1 -DPERIOD=300", "-DKIND=0 -DPERIOD=150", "-DKIND=2 -DPERIOD=200"];
    let choices = levels.iter().cycle().zip(kinds.iter().cycle()).zip(TARGETS.iter().cycle());
    for ((level, kind), target) in choices.take(15) {
        folder.cc(&format!("x.c {level} {kind} {target}")).succeeds();
        let results =
            [CHECKED, "--max-cycles=1e7", "--max-cycles=1e7 --interrupts"].map(|options| {
                folder
                    .sim(&format!("a.out {options} --json=result.json"))
                    .succeeds()
                    .says_nothing();
                let result = result(&folder);
                [result["cycles"].clone(), result["interrupts"].clone()]
            });
        assert!(results.iter().all(|it| *it == results[0]), "{level} {kind} {target}: {results:?}");
    }
}

#[test]
fn the_attribute_survives_the_text_of_the_ir() {
    let folder = Folder::with(&[("x.c", BUSY)]);
    folder.cc("x.c -DKIND=1 -DPERIOD=300 --emit=ir -o x.ir").succeeds();
    folder.build_and_run("-O2 x.ir").succeeds();
    folder.write("y.ir", folder.text("x.ir").replace(" interrupt {", " {"));
    folder.cc("y.ir").exits(1).says("needs __attribute__((interrupt))");
}

#[test]
fn a_wrong_handler_is_refused() {
    let mark = "__attribute__((interrupt))";
    for (source, complaint) in [
        ("void __cpu0_interrupt(void) {}".into(), "needs __attribute__((interrupt))"),
        (format!("{mark} int f(void) {{ return 0; }}"), "must be declared 'void f(void)'"),
        (format!("{mark} void f(int x) {{}}"), "must be declared 'void f(void)'"),
        (format!("{mark} int f;"), "must be declared 'void f(void)'"),
        (format!("typedef {mark} void f(void);"), "a typedef cannot be an interrupt handler"),
        (
            format!("int n; {mark} static void f(void) {{ n++; }} void g(void) {{ f(); }}"),
            "cannot be called",
        ),
    ] {
        for level in ["-O0", "-O2"] {
            let folder = Folder::with(&[("x.c", &source)]);
            folder.cc(&format!("-c {level} x.c")).exits(1).says("x.c:1:").says(complaint);
        }
    }
}

#[test]
fn a_handler_that_is_missing_plain_or_deaf_draws_a_warning() {
    let main = "#include <cpu0/devices.h>
        int main(void) { TIMER_PERIOD = 9; TIMER_CONTROL = 1; interrupts_on(); for (;;) {} }\n";
    for (handler, complaint) in [
        ("__attribute__((interrupt)) void handler(void) {}", "must be called __cpu0_interrupt"),
        ("__attribute__((interrupt)) void __cpu0_interrupt(void) {}", "write to TIMER_STATUS"),
        (
            r#"void plain(void) { TIMER_STATUS = 0; }
            __asm__(".globl __cpu0_interrupt\n__cpu0_interrupt: jmp plain");"#,
            "returns like a function",
        ),
    ] {
        let folder = Folder::with(&[("x.c", &format!("{main}{handler}"))]);
        folder.cc("x.c").succeeds();
        let outcome = folder.sim("a.out --strict --max-cycles=1e5").exits(125);
        outcome.says("[interrupt-handler]").says(complaint);
    }
}

#[test]
fn a_wrong_event_file_gets_its_place_and_cause() {
    let folder = with_examples(&["echo.S"]);
    folder.cc("echo.S").succeeds();
    let event = |text| format!("version = 1\nevents = [\n{text}]");
    for (text, complaint) in [
        ("events = []".into(), "1:1: the file must start with `version = 1`"),
        ("version = 2\nother = 1".into(), "1:11: only version 1"),
        (event("{ cycle = -1, keys = 'a' }"), "3:11: a cycle cannot be negative"),
        (event("{ cycle = 1, key = 'a' }"), "3:14: unknown key `key`"),
        (event("{ keys = 'a' }"), "3:1: missing key `cycle`"),
        (event("{ cycle = 1 }"), "3:1: an event needs"),
        (event("{ cycle = 1, switches = 0x100000000 }"), "3:25: there are 32 switches"),
        (event("{ cycle = 1, switches = 1, every = 2 }"), "3:36: `every` needs `keys`"),
        (event("{ cycle = 1e3, keys = 'a' }"), "3:11: invalid type"),
    ] {
        folder.write("x.toml", text);
        folder.write("old.png", "old");
        let outcome = folder.sim("a.out --events=x.toml --display=old.png").exits(2);
        outcome.says(&format!("x.toml:{complaint}"));
        assert_eq!(folder.text("old.png"), "old");
    }
    folder.write("x.toml", event(""));
    folder.sim("a.out --events=x.toml --display=x.toml").exits(2);
    folder.sim("a.out --events=x.toml --bare").exits(2);
}

#[test]
fn the_debugger_works_the_devices_and_takes_them_back() {
    let folder = with_examples(&["echo.S"]);
    folder.cc("echo.S").succeeds();
    let script =
        "stepi 100\nswitches 0b101\nkey ab\nstepi 100\ndevices\nreverse-stepi 101\ndevices\n";
    folder.write("script", script);
    let session = folder.sim("a.out --debug=script").prints("ab").errors;
    let shown = Vec::from_iter(session.split("(cpu0) devices\n").skip(1));
    assert!(shown[0].contains("leds      0x00000002\nswitches  0x00000005"), "{session}");
    assert!(shown[1].contains("leds      0x00000000\nswitches  0x00000000"), "{session}");
}

#[test]
fn live_input_is_replayed_and_starts_a_new_future() {
    let folder = with_examples(&["echo.S"]);
    folder.cc("echo.S").succeeds();
    let image = cpu0_sim::load(&folder.read("a.out")).unwrap();
    let options = Options { is_reversible: true, validate: true, ..Options::of(&image) };
    let (mut run, mut host) = (Run::new(image, options).unwrap(), Captured::default());
    let state =
        |run: &Run| (run.machine().registers, run.machine().cycles(), run.devices().clone());
    let (points, direction, stride) =
        (&Points::default(), Direction::Forwards, Stride::Instruction);
    let step = Course { direction, stride, times: 1, points, is_interrupted: &|| false };
    let mut states = Vec::new();
    for time in 0..300 {
        match time {
            0 | 100 | 101 | 250 => assert!(run.give(Input::Key(b'a' + (time % 26) as u8))),
            150 => assert!(run.give(Input::Switches(5))),
            _ => {}
        }
        states.push(state(&run));
        run.travel(&mut host, &step);
    }
    for time in [299, 0, 101, 100, 99, 251, 150, 149, 200] {
        run.go_to(time);
        assert!(state(&run) == states[time as usize], "at {time}");
    }
    assert_eq!(host.output, b"awxq");

    // The `q` lies in the future that this key replaces.
    run.give(Input::Key(b'\n'));
    assert_eq!(run.finish(&mut host), Stop::Exit(0));
    let end = state(&run);
    assert!(!run.give(Input::Key(b'z')));
    run.go_to(0);
    run.finish(&mut host);
    assert!(state(&run) == end && run.findings().is_empty());
    assert_eq!((&host.output[..], run.devices().leds()), (&b"awxq\n"[..], 4));
}

#[test]
fn confined_statistics_agree_with_the_profile_across_interrupts_and_threads() {
    let folder = with_examples(&["catch.c", "catch.toml", "scheduler.c"]);
    for (source, name) in [("catch.c", "__cpu0_interrupt"), ("scheduler.c", "fibonacci")] {
        folder.cc(&format!("-O2 {source}")).succeeds();
        let run = |options: &str| {
            folder
                .sim(&format!("a.out --events=catch.toml --json=result.json {options}"))
                .succeeds();
            result(&folder)
        };
        let (whole, part) = (run("--profile"), run(&format!("--stats-function={name}")));
        let functions = whole["profile"]["functions"].as_array().unwrap();
        let function = functions.iter().find(|function| function["name"] == name).unwrap();
        assert_eq!(part["confined"]["cycles"], function["total_cycles"], "{name}");
        let others = function["callers"].as_array().unwrap().iter().filter(|it| it["name"] != name);
        let calls: u64 = others.map(|caller| caller["calls"].as_u64().unwrap()).sum();
        assert_eq!(part["confined"]["entries"], calls, "{name}");
    }
}

#[test]
fn a_handler_survives_the_trip_through_llvms_notation() {
    let source = "#include <cpu0/devices.h>
        __attribute__((interrupt)) void __cpu0_interrupt(void) { TIMER_CONTROL = 0; LEDS = 7; }
        int main(void) { TIMER_PERIOD = 50; TIMER_CONTROL = 1; go(); while (!LEDS) {} return LEDS; }";
    let go = ".globl go; go: ret $lr; ori $sw, $sw, 0x200";
    let folder = Folder::with(&[("a.c", &format!("void go(void);\n{source}")), ("go.s", go)]);
    folder.cc("-O1 a.c --emit=llvm -o a.ll").succeeds();
    folder.cc("a.ll go.s --run -Wsim,--check=all,--max-cycles=1e5").exits(7).says_nothing();
}

#[test]
fn malloc_runs_out_of_memory_on_a_threads_stack_too() {
    let source = r#"#include <stdlib.h>
        static _Alignas(8) char stack[1024];
        void thread(void) { exit(malloc(1000) && !malloc(1 << 24) ? 0 : 1); }
        int main(void) { __asm__ volatile("move $sp, %0; jmp thread" : : "r"(stack + 1016)); }"#;
    Folder::with(&[("a.c", source)]).cc("a.c --run").succeeds().says_nothing();
}

#[test]
fn an_interrupt_whose_vector_was_moved_away_is_named() {
    let folder = with_examples(&["echo.S", "echo.toml"]);
    let outcome = folder.cc("echo.S -Ttext-segment=0x1000 --run -Wsim,--events=echo.toml");
    outcome.exits(125).says("the program has no vector");
}
