//! `--print`. Each expectation was derived from the analysis's definition, not from a run.

use serde_json::{Value, json};

use crate::support::Folder;

/// A loop around a diamond, which the entry may skip; and a cycle with two ways in.
const GRAPHS: &str = "
define void @diamond(i32 %x) {
entry:
  %c = cmp eq i32 %x, 0
  br %c, done, head
head:
  br %c, left, right
left:
  jump join
right:
  jump join
join:
  br %c, head, done
done:
  ret void
}
define void @tangle(i32 %x) {
entry:
  %c = cmp eq i32 %x, 0
  br %c, a, b
a:
  jump b
b:
  br %c, a, out
out:
  ret void
}";

const FACTORIAL: &str = "
int factorial(int n) {
    int product = 1;
    for (int i = 2; i <= n; i++)
        product *= i;
    return product;
}";

const COUNT: &str = "
define i32 @count(i32 %n, i32 %k) {
entry:
  jump loop
loop:
  %i = phi i32 [0, entry], [%next, body]
  %more = cmp slt i32 %i, %n
  br %more, body, done
body:
  %next = add i32 %i, %k
  jump loop
done:
  %square = mul i32 %i, %i
  ret i32 %square
}";

const TOPICS: &str = "function-info cfg dominators post-dominators frontiers phi-placement \
    control-dependence loops def-use liveness available-expressions reaching-definitions licm \
    intervals regalloc";

fn print(source: &str, flags: &str) -> String {
    let name = if source.contains("define ") { "input.ir" } else { "input.c" };
    Folder::with(&[(name, source)]).cc(&format!("{name} --print={flags}")).succeeds().output
}

/// What the JSON says of the first function.
fn facts(source: &str, flags: &str) -> Value {
    let text = print(source, &format!("{flags} --format=json"));
    serde_json::from_str::<Value>(&text).unwrap()["functions"][0].take()
}

/// A list of objects as `a b; c d`, by these keys. A list within is written `[x y]`.
fn rows(list: &Value, keys: &str) -> String {
    fn spell(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(spell)).join(" "))
            }
            Value::Object(fields) => Vec::from_iter(fields.values().map(spell)).join(">"),
            other => other.to_string(),
        }
    }
    let row = |item: &Value| Vec::from_iter(keys.split(' ').map(|key| spell(&item[key]))).join(" ");
    Vec::from_iter(list.as_array().unwrap().iter().map(row)).join("; ")
}

#[test]
fn function_info_counts_direct_calls_only() {
    let source = "int first(int a, int b, ...) { return a; }
        int (*pointer)(int, int, ...) = first;
        int user(void) { return first(1, 2) + first(3, 4, 5) + pointer(6, 7); }";
    // Two stores, a load and the return.
    let expected = json!({"name": "first", "arguments": 2, "variadic": true, "calls": 2, "blocks": 1, "instructions": 4});
    assert_eq!(facts(source, "function-info"), expected);
}

/// The search takes the last successor first.
#[test]
fn cfg_classes_each_edge() {
    let (diamond, tangle) = (facts(GRAPHS, "cfg"), facts(GRAPHS, "cfg --function=tangle"));
    assert_eq!(
        rows(&diamond["edges"], "from to kind"),
        "entry done forward; entry head tree; head left tree; head right tree; left join cross; \
         right join tree; join head back; join done tree"
    );
    assert_eq!(
        rows(&tangle["edges"], "from to kind"),
        "entry a forward; entry b tree; b a tree; b out tree; a b retreating"
    );
    assert_eq!([&diamond["reducible"], &tangle["reducible"]], [true, false]);
    assert!(
        print(GRAPHS, "cfg --format=dot")
            .contains(r#""tangle/a" -> "tangle/b" [label="retreating"];"#)
    );
}

#[test]
fn dominators_are_indented_under_their_parents() {
    let tree = "  entry\n    head\n      left\n      right\n      join\n    done\n";
    let expected = format!("dominators of @diamond, before any pass\n{tree}");
    assert_eq!(print(GRAPHS, "dominators --function=diamond"), expected);
}

#[test]
fn post_dominators_hang_from_the_exit() {
    assert_eq!(
        rows(&facts(GRAPHS, "post-dominators")["blocks"], "name parent"),
        "(exit) null; done (exit); entry done; join done; head join; left join; right join"
    );
}

#[test]
fn frontiers_are_where_dominance_ends() {
    assert_eq!(
        rows(&facts(GRAPHS, "frontiers")["blocks"], "name frontier"),
        "entry []; head [head done]; left [join]; right [join]; join [head done]; done []"
    );
}

#[test]
fn control_dependence_names_the_deciding_edges() {
    assert_eq!(
        rows(&facts(GRAPHS, "control-dependence")["blocks"], "name controlled_by"),
        "entry []; head [entry>head join>head]; left [head>left]; right [head>right]; \
         join [entry>head join>head]; done []"
    );
}

#[test]
fn phi_placement_prunes_what_is_dead() {
    let source = FACTORIAL.replace("product *= i;", "{ int t = product * i; product = t; }");
    for flags in ["phi-placement", "phi-placement --at=promote"] {
        assert_eq!(
            rows(&facts(&source, flags)["variables"], "name definitions iterated_frontier phis"),
            "$n [entry] [] []; $product [entry for.body] [for.condition] [for.condition]; \
             $i [entry for.step] [for.condition] [for.condition]; $t [for.body] [for.condition] []"
        );
    }
}

#[test]
fn loops_nest() {
    let source = "define void @nest(i32 %x) {
        entry:\n %c = cmp eq i32 %x, 0\n jump outer
        outer:\n br %c, inner, done
        inner:\n br %c, inner, latch
        latch:\n br %c, outer, done
        done:\n ret void\n }";
    let loops = &facts(source, "loops")["loops"];
    assert_eq!(
        rows(loops, "header depth parent preheader blocks latches"),
        "outer 1 null entry [outer inner latch] [latch]; inner 2 outer null [inner] [inner]"
    );
    assert_eq!(rows(&loops[0]["exits"], "from to"), "outer done; latch done");
    assert_eq!(facts(GRAPHS, "loops --function=tangle")["loops"], json!([]));
}

#[test]
fn def_use_lists_each_user_once() {
    let values = &facts(COUNT, "def-use")["values"];
    assert_eq!(
        rows(values, "name block"),
        "%n null; %k null; %i loop; %more loop; %next body; %square done"
    );
    assert_eq!(
        rows(&values[2]["users"], "instruction"),
        "%more = cmp slt i32 %i, %n; %next = add i32 %i, %k; %square = mul i32 %i, %i"
    );
}

#[test]
fn liveness_has_phis_read_on_their_edges() {
    let blocks = &facts(COUNT, "liveness")["blocks"];
    assert_eq!(
        rows(blocks, "name in out"),
        "entry [%n %k] [%n %k]; loop [%n %k] [%n %k %i]; body [%n %k %i] [%n %k %next]; done [%i] []"
    );
    assert_eq!(
        rows(&blocks[1]["instructions"], "before after"),
        "[%n %k] [%n %k %i]; [%n %k %i] [%n %k %i %more]; [%n %k %i %more] [%n %k %i]"
    );
}

#[test]
fn an_expression_is_available_if_every_path_computes_it() {
    let source = "define void @f(i32 %a, ptr %p) {
        entry:\n %x = load i32 %p\n %c = cmp eq i32 %a, 0\n br %c, left, right
        left:\n %sum = add i32 %a, 1\n %only = mul i32 %a, 3\n jump join
        right:\n %again = add i32 %a, 1\n store i32 0, %p\n jump join
        join:\n ret void\n }";
    let facts = facts(source, "available-expressions");
    assert_eq!(rows(&facts["domain"], "name"), "%x; %c; %sum; %only");
    assert_eq!(
        rows(&facts["blocks"], "name out"),
        "entry [%x %c]; left [%x %c %sum %only]; right [%c %sum]; join [%c %sum]"
    );
}

#[test]
fn reaching_definitions_take_two_sweeps_around_a_loop() {
    let facts = facts(FACTORIAL, "reaching-definitions --iterations");
    // d1 to d3 set n, product and i; in the loop d4 sets product, and d5 sets i.
    let first = "[d1 d2 d3]; [d1 d2 d3]; [d1 d3 d4]; [d1 d4 d5]; [d1 d2 d3]";
    let last = "[d1 d2 d3]; [d1 d2 d3 d4 d5]; [d1 d3 d4 d5]; [d1 d4 d5]; [d1 d2 d3 d4 d5]";
    let sweeps = facts["iterations"].as_array().unwrap();
    assert_eq!(Vec::from_iter(sweeps.iter().map(|sweep| rows(sweep, "out"))), [first, last]);
    assert_eq!(rows(&facts["blocks"], "out"), last);
}

#[test]
fn licm_gives_a_reason_for_each_instruction() {
    let source = "define void @f(i32 %a, ptr %p) {
        entry:\n jump loop
        loop:\n %i = phi i32 [0, entry], [%next, body]\n %more = cmp slt i32 %i, %a\n br %more, body, done
        body:\n %square = mul i32 %a, %a\n %then = add i32 %square, 1\n %ratio = sdiv i32 9, %a
          %old = load i32 %p\n store i32 %i, %p\n %next = add i32 %i, 1\n jump loop
        done:\n ret void\n }";
    for flags in ["licm", "licm --at=licm"] {
        assert_eq!(
            rows(&facts(source, flags)["loops"][0]["instructions"], "verdict"),
            "control-flow; varies; control-flow; hoisted; hoisted; may-fault; clobbered; \
             side-effect; varies; control-flow"
        );
    }
}

/// The entry, the addition, the multiplication and the return own the points from 0, 4, 8 and 12.
/// An operand is read at 4i + 1, and a result is written at 4i + 2. The arguments are taken from their
/// fixed registers in the gap at 4, and the result is put into its own in the gap at 12.
#[test]
fn intervals_run_from_the_write_to_the_last_read() {
    let facts = facts("int f(int a, int b) { return (a + b) * a; }", "intervals");
    assert_eq!(rows(&facts["code"], "index"), "null; 0; 4; 8; 12");
    let intervals = facts["intervals"].as_array().unwrap().iter();
    let mut segments = Vec::from_iter(intervals.map(|each| rows(&each["segments"], "start end")));
    segments.sort();
    assert_eq!(segments, ["10 13", "4 10", "4 6", "6 10"]);
}

/// Six values and a pointer are live at once, so four registers leave at least three of them out.
#[test]
fn regalloc_spills_only_under_pressure() {
    let source = "void f(volatile int *p) {
        int a = *p, b = *p, c = *p, d = *p, e = *p, g = *p;
        *p = a; *p = b; *p = c; *p = d; *p = e; *p = g; }";
    for allocator in ["fifo", "priority", "greedy"] {
        let roomy = facts(source, &format!("regalloc --regalloc={allocator}"));
        assert_eq!(rows(&roomy["decisions"], "action"), ["assign"; 7].join("; "));
        let tight = facts(source, &format!("regalloc --regalloc={allocator} --registers=4"));
        let is_spilled = |each: &&Value| {
            each["parent"].is_null() && each["location"].to_string().contains("spill")
        };
        assert!(tight["intervals"].as_array().unwrap().iter().filter(is_spilled).count() >= 3);
        let sentences = rows(&tight["decisions"], "text");
        assert!(sentences.matches(" is sp").count() >= 3, "{sentences}");
    }
}

#[test]
fn at_sees_what_print_after_sees() {
    let source = format!(
        "static {FACTORIAL} int twice(int n) {{ return factorial(n) + factorial(n + 1); }}"
    );
    let folder = Folder::with(&[("f.c", &source)]);
    for (pass, run) in [("promote", 1), ("inline", 1), ("gvn", 2), ("licm", 1), ("legalise", 1)] {
        let listings =
            folder.cc(&format!("f.c -O2 -S --function=twice --print-after={pass}")).errors;
        let listing = listings.split("; *** after").nth(run).unwrap().lines();
        let expected =
            listing.filter(|line| !line.contains("= slot")).filter_map(|it| it.strip_prefix("  "));
        let blocks =
            &facts(&source, &format!("cfg -O2 --function=twice --at={pass}:{run}"))["blocks"];
        let shown =
            blocks.as_array().unwrap().iter().flat_map(|it| it["instructions"].as_array().unwrap());
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(expected), "{pass}:{run}");
    }
}

#[test]
fn every_topic_takes_c_ir_and_llvm() {
    let folder = Folder::with(&[("f.c", FACTORIAL)]);
    folder.cc("f.c --emit=ir -o f.ir").succeeds();
    folder.cc("f.c --emit=llvm -o f.ll").succeeds();
    for topic in TOPICS.split(' ') {
        for input in ["f.c", "f.ir", "f.ll", "f.c -O2", "f.c -Os --at=end"] {
            let text = folder.cc(&format!("{input} --print={topic}")).succeeds().output;
            assert!(
                text.starts_with(&format!("{topic} of @factorial")) && text.lines().count() > 1
            );
        }
    }
}

#[test]
fn names_stay_text_in_dot_and_json() {
    let source = r#"define void @"a\22];\5c"() {
        entry:
          ret void
        }"#;
    assert!(print(source, "dominators --format=dot").contains(r#"label="a\"];\\";"#));
    assert_eq!(facts(source, "cfg")["name"], r#"a"];\"#);
}

#[test]
fn a_question_without_an_answer_is_refused() {
    let source = format!("static {FACTORIAL} int user(int n) {{ return factorial(n); }}");
    let folder = Folder::with(&[("f.c", &source)]);
    for (flags, status, message) in [
        ("--print=livenes", 2, "liveness"),
        ("--print=cfg --at=gnv", 2, "did you mean 'gvn'?"),
        ("--print=cfg --at=gvn:0", 2, "numbered from 1"),
        ("--print=cfg --passes=dce --at=gvn", 2, "do not run the pass 'gvn'"),
        ("--print=cfg --passes=dce,dce --at=dce:3", 2, "is dce:2"),
        ("--print=licm --format=dot", 2, "not a graph"),
        ("--print=cfg --iterations", 2, "have iterations"),
        ("--stats --format=dot", 2, "needs --print"),
        ("--at=gvn", 2, "--print"),
        ("--print=cfg --function=factorail", 1, "did you mean 'factorial'?"),
        ("--print=cfg --function=factorial -O2", 1, "inlined or deleted"),
    ] {
        assert_eq!(folder.cc(&format!("f.c {flags}")).exits(status).says(message).output, "");
    }
}
