//! What explains a run's cycles: misses, branches, stalls, scopes, settings and sweeps.

use cpu0_sim::{Captured, Level, Model, Options, ReportOptions, Run};
use serde_json::{Value, json};

use crate::support::{CPU0SIM, Folder, run};

/// `walk` reads `left[i]` and `right[i]` in turn, and runs twice. The arrays are 64 bytes each.
const WALK: &str = "
        .globl  _start
_start: lui     $sp, 1
        move    $10, $lr
        jsub    walk
        nop
again:  jsub    walk
        nop
done:   move    $lr, $10
        ret     $lr
        addiu   $2, $zero, 0
walk:   addiu   $sp, $sp, -8
        st      $lr, 4($sp)
        addiu   $4, $zero, %lo(left)
        addiu   $5, $4, 64
next:   jsub    pair
        nop
        bne     $4, $5, next
        nop
        ld      $lr, 4($sp)
        ret     $lr
        addiu   $sp, $sp, 8
pair:   ld      $2, 0($4)
        ld      $3, 64($4)
        addu    $2, $2, $3
        ret     $lr
        addiu   $4, $4, 4
unused: ret     $lr
        nop
        .data
        .align  6
left:   .space  64
right:  .space  64
";

const SMALL: &str = "version = 1\n[data_cache]\nsize = 64\nline = 16\nmiss_penalty = 10\n";

fn walk() -> Folder {
    let folder = Folder::with(&[("walk.s", WALK), ("small.toml", SMALL)]);
    folder.cc("walk.s -g -nostdlib").succeeds();
    folder
}

fn result(folder: &Folder, options: &str) -> Value {
    folder.sim(&format!("a.out --json=result.json {options}")).succeeds();
    serde_json::from_slice(&folder.read("result.json")).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn misses_have_a_kind_and_a_variable() {
    let folder = walk();
    let result = result(&folder, "--machine=small.toml --profile");
    let fields =
        ["name", "accesses", "misses", "compulsory", "capacity", "conflict", "stall_cycles"];
    let rows = list(&result["profile"]["variables"]).iter().map(|it| fields.map(|key| &it[key]));
    // The arrays evict each other at every access. Only the first access to a line in each walk
    // would miss with full associativity.
    let expected = json!([
        ["left", 32, 32, 4, 4, 24, 320],
        ["right", 32, 32, 4, 4, 24, 320],
        ["(stack of walk)", 4, 3, 1, 2, 0, 30]
    ]);
    assert_eq!(json!(Vec::from_iter(rows)), expected);
    let cache = &result["caches"]["data-cache"];
    assert_eq!(["compulsory", "capacity", "conflict"].map(|key| &cache[key]), [9, 10, 48]);
    assert!((cache["average_access_time"].as_f64().unwrap() - (1.0 + 670.0 / 68.0)).abs() < 1e-9);
    let trace = folder.sim("a.out --machine=small.toml --trace=data-cache").succeeds().errors;
    assert_eq!(
        [" D ", "conflict miss", "evicts dirty"].map(|it| trace.matches(it).count()),
        [68, 48, 2]
    );
    let trace = folder.sim("a.out --machine=cached --trace=cache").succeeds().errors;
    assert_eq!(result["instructions"], trace.matches(" I ").count());
}

#[test]
fn stalls_and_branches_add_up_at_every_grain() {
    let folder = walk();
    for options in
        ["--machine=cached", "--machine=no-forwarding", "--machine=embedded --stats-function=walk"]
    {
        let result = result(&folder, &format!("{options} --profile"));
        let (profile, totals) = (&result["profile"], result.get("confined").unwrap_or(&result));
        for grain in ["functions", "lines", "instructions"] {
            let sum = |count: &dyn Fn(&Value) -> Option<u64>| {
                list(&profile[grain]).iter().filter_map(count).sum::<u64>()
            };
            assert_eq!(totals["cycles"], sum(&|it| it["cycles"].as_u64()), "{options}");
            for (cause, cycles) in totals["stalls"].as_object().unwrap() {
                assert_eq!(
                    *cycles,
                    sum(&|it| it["stalls"][cause].as_u64()),
                    "{options} {grain} {cause}"
                );
            }
        }
        let [branch] = list(&profile["branches"]) else { panic!("there is one branch") };
        assert_eq!([&branch["runs"], &branch["taken"], &branch["line"]], [32, 30, 18]);
        assert_eq!(branch["mispredicted"], totals["branches"]["mispredicted"]);
    }
}

#[test]
fn confined_counts_are_those_of_a_piece_of_the_trace() {
    let folder = walk();
    let trace = folder.sim("a.out --machine=embedded --trace").succeeds().errors;
    let lines = trace
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| Vec::from_iter(line.split_whitespace()));
    let steps = Vec::from_iter(lines.map(|words| (words[0].parse::<u64>().unwrap(), words[2])));
    let place = |name: &str| steps.iter().position(|step| step.1 == name).unwrap();
    let region = place("_start+0x10")..place("_start+0x18");
    type Filter<'a> = &'a dyn Fn(usize) -> bool;
    let scopes: [(&str, u64, Filter); 3] = [
        ("--stats-function=walk", 2, &|at| !steps[at].1.starts_with("_start")),
        ("--stats-function=pair", 32, &|at| steps[at].1.starts_with("pair")),
        ("--stats-region=again..done", 1, &|at| region.contains(&at)),
    ];
    for (option, entries, is_inside) in scopes {
        let costs = Vec::from_iter(
            (1..steps.len()).filter(|&at| is_inside(at)).map(|at| steps[at].0 - steps[at - 1].0),
        );
        let result = result(&folder, &format!("--machine=embedded {option}"));
        let counts =
            ["entries", "instructions", "cycles", "fill"].map(|key| &result["confined"][key]);
        assert_eq!(counts, [entries, costs.len() as u64, costs.iter().sum(), 0], "{option}");
        assert_eq!(result["cycles"], steps.last().unwrap().0);
    }
    folder.sim("a.out --stats-function=unused").succeeds().says("never came to `unused`");
    folder
        .sim("a.out --machine=cached --stats-function=pair --report=run.html")
        .succeeds()
        .says_nothing();
    let page = folder.text("run.html");
    assert!(
        ["confined to <b>pair", ">right</th>", "load-use 32"].iter().all(|it| page.contains(it))
    );
}

#[test]
fn a_single_cycle_machine_takes_a_cycle_an_instruction() {
    let result = result(&walk(), "--model=single-cycle");
    assert_eq!((&result["cycles"], &result["fill"]), (&result["instructions"], &json!(0)));
}

#[test]
fn a_sweep_gives_what_its_single_runs_give() {
    let folder = walk();
    folder.write("four.toml", format!("{SMALL}ways = 4"));
    let set = result(&folder, "--machine=small.toml --machine-set=data_cache.ways=4");
    assert_eq!(set["caches"], result(&folder, "--machine=four.toml")["caches"]);
    assert_eq!(
        result(&folder, "--machine=small.toml --machine-set=data_cache=")["caches"],
        json!({})
    );
    folder.sim("a.out --machine=cached --sweep=predictor.kind=taken,two-bit,gshare").succeeds();
    let sweep = "--sweep=data_cache.size=64,1K --sweep=data_cache.ways=1,4 --sweep-plot=plot.svg";
    std::fs::copy(folder.path("a.out"), folder.path("<b>")).unwrap();
    let csv =
        folder.sim(&format!("<b> --machine=small.toml {sweep}")).succeeds().says_nothing().output;
    let rows = Vec::from_iter(csv.lines());
    assert!(
        rows[0]
            .starts_with("data_cache.size,data_cache.ways,outcome,exit_code,instructions,cycles,")
    );
    let expected = format!("64,4,exit,0,{},{},", set["instructions"], set["cycles"]);
    assert!(rows.len() == 5 && rows[2].starts_with(&expected), "{csv}");
    let plot = folder.text("plot.svg");
    assert_eq!(["<polyline", "<circle", "<b>"].map(|it| plot.matches(it).count()), [2, 4, 0]);
    assert!(plot.contains(&format!("<title>{}</title>", set["cycles"])));
    let limited = folder.sim("a.out --sweep=model=single-cycle,multicycle --max-cycles=900");
    assert!(
        limited
            .exits(124)
            .says("model=multicycle")
            .output
            .contains("multicycle,limit,124,180,900,5,")
    );
}

#[test]
fn every_run_of_a_sweep_gets_the_whole_input() {
    let source = "#include <unistd.h>\nint main(void) { char c; int n = 0; while (read(0, &c, 1) > 0) n++; return n; }";
    let folder = Folder::with(&[("count.c", source)]);
    folder.cc("count.c").succeeds();
    let mut sweep = folder.command(CPU0SIM, "a.out --sweep=pipeline.forwarding=true,false");
    let csv = run(&mut sweep, b"seven 7").succeeds().output;
    assert!(csv.contains("\ntrue,exit,7,") && csv.contains("\nfalse,exit,7,"), "{csv}");
    folder.sim("a.out --machine=no-interlocks").exits(2).says("-nostdlib");
}

#[test]
fn a_wrong_call_is_told_its_place_and_cause() {
    let folder = walk();
    folder.write("wrong.toml", "version = 1\n[pipeline]\ninterlocks = 3");
    folder.write("kept.csv", "earlier");
    let many = Vec::from_iter((1..=40).map(|number| number.to_string())).join(",");
    let too_many =
        format!("--sweep=pipeline.load_latency={many} --sweep=pipeline.divide_latency={many}");
    for (options, message) in [
        (
            "--machine=cached --machine-set=predictor.entries=8 --machine-set=predictor.kind=taken",
            "entries=8: a static",
        ),
        ("--machine-set=ways", "expected KEY=VALUE"),
        ("--machine-set=cache.ways=2", "--machine-set=cache.ways=2: unknown key `cache`"),
        ("--machine-set=data_cache.ways=2", "--machine-set=data_cache.ways=2: missing key `size`"),
        ("--machine-set=version.x=2", "`version` is not a table"),
        ("--machine-set=pipeline.forwarding=", "has no `pipeline.forwarding` to take out"),
        ("--machine-set=pipeline.forwarding=no", "forwarding=no: invalid type"),
        (
            "--machine-set=pipeline.load_latency=0 --machine-set=name=x",
            "latency=0: `load_latency` must",
        ),
        ("--machine=small.toml --machine-set=data_cache.ways=3", "ways=3: no cache of 64 bytes"),
        ("--model=single-cycle --machine-set=predictor.kind=taken", "single-cycle model has no"),
        ("--machine=wrong.toml --machine-set=name=x", "wrong.toml:3:14: invalid type"),
        (
            "--machine=small.toml --sweep=data_cache.line=8,12 --sweep-csv=kept.csv",
            "--sweep=data_cache.line=12: `line`",
        ),
        ("--sweep=model=pipeline,", "a value is missing"),
        ("--sweep=model=pipeline --sweep=model=multicycle", "swept twice"),
        (&too_many, "1024 runs"),
        ("--sweep=model=pipeline --profile", "cannot be used with"),
        ("--sweep-csv=kept.csv --profile", "--sweep"),
        ("--sweep=model=pipeline --sweep-plot=p.svg --sweep-column=time", "no column `time`"),
        ("--sweep=model=pipeline --sweep-csv=walk.s", "source file"),
        ("--trace=cache", "no cache to trace"),
        ("--model=single-cycle --trace=pipeline", "no pipeline"),
        ("--machine=no-interlocks --check=all", "stale values"),
        ("--stats-function=wakl", "did you mean 'walk'"),
        ("--stats-region=again", "two labels"),
        ("--stats-region=again..dome", "no label `dome`"),
        ("--stats-region=again..left", "not the place of an instruction"),
        ("--stats-region=done..done", "one address"),
    ] {
        folder.sim(&format!("a.out {options}")).exits(2).says(message);
    }
    assert_eq!(folder.text("kept.csv"), "earlier");
}

#[test]
fn a_front_reads_sets_predictor_profile_and_diagram_at_any_moment() {
    let image = cpu0_sim::load(&walk().read("a.out")).unwrap();
    let mut options = Options {
        is_reversible: true,
        report: Some(ReportOptions::default()),
        ..Options::of(&image)
    };
    let settings =
        ["predictor.kind=two-bit", "pipeline.branch_stage=memory"].map(|it| it.parse().unwrap());
    options.machine.model = Model::parse_with("small", SMALL, &settings).unwrap();
    let mut run = Run::new(image, options).unwrap();
    assert!(run.diagram().unwrap().rows.is_empty());
    run.finish(&mut Captured::default());
    let held =
        |run: &Run| Vec::from_iter(run.cache_sets(Level::Data).unwrap().map(|set| set.len()));
    // The last outcome took the branch's counter down from 3.
    assert_eq!((held(&run), run.predictor().counters.into_iter().max()), (vec![1; 4], Some(2)));
    assert_eq!(run.profile().unwrap().branches[0].mispredicted, 3);

    // Just after the first `addu` of `pair`.
    run.go_to(13);
    assert_eq!(
        (held(&run), run.predictor().counters.into_iter().max()),
        (vec![1, 0, 0, 1], Some(1))
    );
    let (diagram, profile) = (run.diagram().unwrap(), run.profile().unwrap());
    let last = diagram.rows.last().unwrap();
    assert_eq!((&last.awaited[..], last.entered[4]), (&["$3"][..], run.machine().cycles()));
    assert_eq!(profile.instructions.last().unwrap().stalls[cpu0_sim::Cause::LoadUse], 1);
    run.go_to(17);
    assert_eq!(run.diagram().unwrap().rows.iter().filter(|row| row.is_flushed).count(), 4);
}

#[test]
fn a_trace_names_all_of_the_last_array() {
    walk().sim("a.out --machine=small.toml --trace=data-cache").says("<right+0x3c>");
}
