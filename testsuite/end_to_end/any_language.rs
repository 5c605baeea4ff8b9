//! The JSON forms, and passes and allocators that are commands.

use cpu0_driver::{Compiler, Input, Options};
use cpu0_json::{module_from_json, module_to_json};
use serde_json::{Value as Json, json};

use crate::support::{CPU0CC, Folder, Outcome, repository, run};

const PROGRAM: &str = r#"
struct pair { int a; struct pair *next; } last = {3, &last};
enum colour { RED = -1 } colour;
__attribute__((noinline)) int first(struct pair p, double scale) { return p.a * scale; }
int main(void) {
    int sum$ = 0;
    for (int i = 0; i < 4; i++) { static volatile int zero; sum$ += i * 8 + zero + first(last, 1.1); }
    switch (sum$) { case -1: return 1; case 60: return 42; }
    return 0;
}"#;

const SMALL: &str = "define i32 @f(i32 %a) {\nentry:\n %b = add i32 %a, 1\n jump end\nend:\n %c = phi i32 [%b, entry]\n ret i32 %c\n}";

/// Runs `cpu0cc` with one argument that may hold spaces.
fn with(folder: &Folder, argument: &str, others: &str) -> Outcome {
    run(folder.command(CPU0CC, others).arg(argument), b"")
}

fn document(flags: &[&str], input: &Input) -> Json {
    let module = Compiler::new(Options::from_flags(flags).unwrap()).to_ir(input).unwrap();
    serde_json::from_str(&module_to_json(&module)).unwrap()
}

#[test]
fn every_instruction_survives_the_round_trip() {
    let floats = "define f64 @g() {\nentry:\n %a = fadd f64 -0.0, 0x7ff8000000000001\n %b = fadd f32 0.1, 1e-45\n %c = fmul f64 %a, 2.2250738585072011e-308\n ret f64 %c\n}";
    for text in [include_str!("../../compiler/ir/tests/ir/everything.ir"), floats] {
        let module = cpu0_ir::text::parse(text).unwrap();
        let back = module_from_json(module_to_json(&module).as_bytes()).unwrap();
        let print = cpu0_ir::text::print_with_locations;
        assert_eq!(print(&back), print(&module));
        assert_eq!(back.symbols, module.symbols);
    }
}

#[test]
fn a_json_file_makes_the_same_object_as_its_source() {
    let folder = Folder::with(&[("a.c", PROGRAM)]);
    folder.cc("-g a.c --emit=json -o a.json").succeeds();
    folder.cc("-g a.json --emit=json").prints(&folder.text("a.json"));
    let direct = folder.cc("-g -S a.c -o -").succeeds().output;
    folder.cc("-g -S a.json -o -").prints(&direct);
    folder.write("b.json", "{\"version\": 1,\n\"symbols\": 3}");
    folder.cc("-c b.json").exits(1).says("b.json:2:12").says("in symbols: invalid type");
    folder.cc("a.c --emit=json --function=main").exits(2);
}

#[test]
fn a_wrong_module_is_refused_in_its_own_terms() {
    let good = document(&[], &Input::new("a.ir", SMALL));
    let (add, phi) =
        ("/functions/0/blocks/0/instructions/0", "/functions/0/blocks/1/instructions/0");
    let constant = |ty, value| json!({"kind": "const", "type": ty, "value": value});
    for (path, value, message) in [
        ("/version".into(), json!(2), "`version` is 2"),
        (
            format!("{add}/op"),
            json!("addd"),
            "block entry, instructions[0] (`b = addd`): there is no op",
        ),
        (format!("{add}/args"), json!(["a"]), "the length of `args` is 1, but must be 2"),
        (format!("{add}/args/1"), json!(1), "args[1]: expected a value's name"),
        (format!("{add}/args/1"), json!("x"), "there is no value `x`"),
        (format!("{add}/args/1"), json!("c"), "%c is i32 from block end"),
        (format!("{add}/args/1"), constant("i8", 1), "1 is i8"),
        (format!("{add}/args/1"), constant("i8", 256), "from -128 to 255, not 256"),
        (format!("{add}/name"), json!("a"), "the value `a` is defined twice"),
        (format!("{add}/name"), json!("a\0"), "\\u0000"),
        (format!("{add}/type"), json!("int"), "functions[0].blocks[0].instructions[0].type"),
        (format!("{phi}/labels/0"), json!("end"), "the predecessors are [entry]"),
        ("/functions/0/blocks/1/instructions".into(), json!([]), "the block `end` is empty"),
    ] {
        let mut wrong = good.clone();
        *wrong.pointer_mut(&path).unwrap() = value;
        let error = module_from_json(wrong.to_string().as_bytes()).unwrap_err();
        assert!(error.message.contains(message), "{path}: {error}");
    }
}

fn paths(json: &Json, path: &str, found: &mut Vec<String>) {
    found.push(path.to_owned());
    for (key, inner) in json.as_object().into_iter().flatten() {
        paths(inner, &format!("{path}/{key}"), found);
    }
    for (index, inner) in json.as_array().into_iter().flatten().enumerate() {
        paths(inner, &format!("{path}/{index}"), found);
    }
}

#[test]
fn no_changed_part_makes_the_compiler_panic() {
    let good = document(&["-g"], &Input::new("a.c", PROGRAM));
    let mut all = Vec::new();
    paths(&good, "", &mut all);
    let (mut accepted, mut refused) = (0, 0);
    for (turn, path) in all.iter().enumerate() {
        let mut wrong = good.clone();
        let part = wrong.pointer_mut(path).unwrap();
        *part = match &*part {
            Json::Number(_) => json!([0, 1, 4, 999, u32::MAX][turn % 5]),
            Json::String(_) => json!(["", "entry", "ptr", "main", "phi", "void", "ret"][turn % 7]),
            Json::Array(items) => json!(items.get(1..)),
            Json::Bool(truth) => json!(!truth),
            _ => Json::Null,
        };
        let mut compiler = Compiler::new(Options::from_flags(["-g"]).unwrap());
        match compiler.to_object(&Input::new("a.json", wrong.to_string())) {
            Ok(_) => accepted += 1,
            Err(_) => refused += 1,
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}

/// Compiles with an allocator that answers `choose(variable)` for each variable.
fn allocate(choose: fn(&Json) -> Option<Json>) -> Result<(), String> {
    let mut options = Options::from_flags(["-O2"]).unwrap();
    options.allocator = cpu0_json::allocator("mine", move |question| {
        let problem: Json = serde_json::from_slice(question)?;
        assert_eq!(problem["function"], "f");
        let entry = |it: &Json| Some((it["name"].as_str()?.to_owned(), choose(it)?));
        let assignment: Json =
            problem["variables"].as_array().unwrap().iter().filter_map(entry).collect();
        Ok(json!({"version": 1, "assignment": assignment}).to_string().into())
    });
    let input = Input::new("a.c", "int g(void); int f(int a, int b) { return g() + a * b; }");
    Compiler::new(options).to_object(&input).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_wrong_allocation_is_refused_in_its_own_terms() {
    allocate(|_| Some(json!("spill"))).unwrap();
    let fails = |choose, message| {
        let error = allocate(choose).unwrap_err();
        assert!(error.contains(message), "{error}");
    };
    fails(|_| None, "`assignment` lacks v");
    fails(|_| Some(json!(2)), "is given 2, which is neither \"spill\" nor one of $");
    fails(|it| Some(it["allowed"][0].clone()), "but interfere: both are live at instruction");
    fails(|_| Some(json!("$7")), "is given $7, which is not in its `allowed`");
}

#[test]
#[cfg(unix)]
fn cat_changes_no_byte() {
    let folder = Folder::with(&[("a.c", PROGRAM)]);
    for (plain, piped) in [
        ("-O0", "-O0"),
        ("-O2", "-O2"),
        ("--passes=promote,legalise,dce", "--passes=same,promote,same,legalise,same,dce"),
    ] {
        folder.cc(&format!("-g -c a.c {plain} -o plain.o")).succeeds();
        folder.cc(&format!("-g -c a.c {piped} --pass=same=cat --stats")).succeeds().says("same");
        assert!(folder.read("a.o") == folder.read("plain.o"), "{piped}");
    }
    let unpromoted = folder.cc("a.c --passes= --emit=ir").succeeds().output;
    folder.cc("a.c --passes=promote --pass=promote=cat --emit=ir").prints(&unpromoted);
}

#[test]
#[cfg(unix)]
fn a_failing_command_gives_its_cause() {
    let folder = Folder::with(&[("a.ir", SMALL)]);
    for (command, message) in [
        ("sh -c 'echo oops >&2; exit 3'", "ended with status 3; its standard error ends:"),
        ("sh -c 'kill -9 $$'", "crashed with signal: 9"),
        ("true", "the text is empty"),
        ("echo hello", "the text starts `hello"),
        ("sh -c 'cat; echo done'", "trailing characters"),
        ("sh -c 'sleep 60 & sleep 60'", "time limit of 1 s"),
    ] {
        let outcome =
            with(&folder, &format!("--pass=mine={command}"), "-c a.ir --command-seconds=1");
        outcome.exits(1).says("the pass 'mine' failed").says(message);
    }
    folder.cc("-c a.ir --regalloc=cat").exits(1).says("missing field `assignment`");
    assert!(!folder.path("a.o").exists());
    let limits = cpu0_command::Limits { time: std::time::Duration::from_secs(60), output: 1000 };
    let flood = cpu0_command::Command::parse("yes").unwrap().run(b"", limits).unwrap_err();
    assert!(flood.to_string().contains("more than 1000 bytes to standard output"));
}

#[test]
#[cfg(unix)]
fn a_command_that_would_not_run_is_a_wrong_call() {
    let folder = Folder::with(&[("a.ir", SMALL)]);
    for (flags, message) in [
        ("--pass=cat", "NAME=COMMAND"),
        ("--pass=mine=", "the command is empty"),
        ("--pass=mine=./missing", "there is no program './missing'"),
        ("--pass=mine=cat --pass=mine=cat", "twice"),
        ("--pass=mine=cat --passes=dce", "would never run"),
        ("--pass=licm=cat", "do not run the pass 'licm'"),
        ("--pass=legalise=cat", "cannot be disabled or replaced"),
        ("--pass=a,b=cat", "cannot be named"),
        ("--regalloc=gredy", "did you mean"),
    ] {
        folder.cc(&format!("-c a.ir {flags}")).exits(2).says(message);
    }
    assert!(Options::from_flags(["--pass=mine=cat"]).is_err());
}

#[test]
#[ignore = "needs python3"]
fn the_python_examples_work() {
    let folder = Folder::with(&[("a.c", PROGRAM)]);
    folder.copy(&repository("docs/examples/own_pass.py"));
    folder.copy(&repository("docs/examples/own_allocator.py"));
    let (pass, allocator) =
        ("--pass=shifts=python3 own_pass.py", "--regalloc=python3 own_allocator.py");
    let ir = with(&folder, pass, "a.c --passes=promote,shifts --emit=ir").succeeds().output;
    assert!(ir.contains("shl i32") && !ir.contains(" mul "), "{ir}");
    with(&folder, pass, "a.c -g --run --stats --explain=pass.html").exits(42).says("shifts");
    assert!(folder.text("pass.html").contains("own_pass.py"));
    for registers in [4, 13] {
        let flags = format!("a.c -O2 --registers={registers} --run --explain=allocator.html");
        with(&folder, allocator, &flags).exits(42);
    }
    assert!(folder.text("allocator.html").contains("own_allocator.py"));
}
