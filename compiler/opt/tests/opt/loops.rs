//! The loop passes: the textbook cases, and counted loops at the edges of the counter's range.

use cpu0_ir::analysis::Analyses;
use cpu0_ir::interpret::{Limits, Machine, Stop};
use cpu0_ir::{Module, Predicate, text};
use cpu0_opt::{Verdict, hoist_invariants, optimise};

fn after(source: &str, passes: &str) -> Module {
    let mut module = text::parse(source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let options = crate::support::options_for(passes);
    optimise(&mut module, &options).unwrap_or_else(|error| panic!("{error}\n{source}"));
    module
}

/// The instructions at a depth of nesting, in order.
fn at_depth(module: &Module, depth: u32) -> Vec<String> {
    let function = &module.functions[0];
    let (printer, loops) =
        (text::Printer::new(&module.symbols, function), Analyses::default().loops(function));
    let blocks = printer.order().iter().filter(|&&block| loops.depth_of(block) == depth);
    blocks.flat_map(|&block| &function[block]).map(|&value| printer.instruction(value)).collect()
}

const NEST: &str = "
global @sum size 4 align 4 = {}
global @fixed size 4 align 4 = {}
define void @f(i32 %a, i32 %b, i32 %n) {
entry:
  jump outer
outer:
  %i = phi i32 [0, entry], [%i1, latch]
  jump inner
inner:
  %j = phi i32 [0, outer], [%j1, next]
  %p = add i32 %a, %b
  %q = mul i32 %p, 3
  %row = add i32 %q, %i
  %k = load i32 @fixed
  %always = udiv i32 %k, %n
  %old = load i32 @sum
  %safe = cmp ne i32 %b, 0
  br %safe, divide, next
divide:
  %d = sdiv i32 %a, %b
  jump next
next:
  %x = phi i32 [%d, divide], [%row, inner]
  %new = add i32 %old, %x
  store i32 %new, @sum
  %j1 = add i32 %j, 1
  %more = cmp slt i32 %j1, %n
  br %more, inner, latch
latch:
  %i1 = add i32 %i, 1
  %again = cmp slt i32 %i1, %n
  br %again, outer, done
done:
  ret void
}";

#[test]
fn a_chain_leaves_a_nest_in_order_and_a_guarded_division_stays() {
    let module = after(NEST, "licm");
    let hoisted = [
        "%p = add i32 %a, %b",
        "%q = mul i32 %p, 3",
        "%k = load i32 @fixed",
        "%always = udiv i32 %k, %n",
        "%safe = cmp ne i32 %b, 0",
    ];
    assert_eq!(at_depth(&module, 0)[..5], hoisted);
    assert!(at_depth(&module, 1).contains(&"%row = add i32 %q, %i".to_owned()));
    assert!(at_depth(&module, 2).contains(&"%d = sdiv i32 %a, %b".to_owned()));
}

#[test]
fn licm_says_why_an_instruction_stays() {
    let mut module = after(NEST, "");
    let decisions = hoist_invariants(&mut module.functions[0], &module.symbols);
    let function = &module.functions[0];
    let verdict = |name| {
        decisions
            .iter()
            .rfind(|decision| {
                function.names.get(&decision.instruction).is_some_and(|found| found == name)
            })
            .unwrap()
            .verdict
    };
    assert_eq!((verdict("q"), verdict("d")), (Verdict::Hoisted, Verdict::MayFault));
    assert!(matches!(verdict("row"), Verdict::Varies(operand) if function.names[&operand] == "i"));
    assert!(matches!(verdict("old"), Verdict::Clobbered(_)));
}

#[test]
fn a_division_does_not_move_ahead_of_output() {
    let source = NEST.replace("  %always", "  store i8 65, 0xff000000 volatile\n  %always");
    assert!(at_depth(&after(&source, "licm"), 2).contains(&"%always = udiv i32 %k, %n".to_owned()));
}

#[test]
fn a_global_stays_in_a_register_across_a_nest() {
    let module = after(NEST, "promote-memory");
    assert!((1..=2).flat_map(|depth| at_depth(&module, depth)).all(|line| !line.contains("@sum")));
    assert_eq!(run(&module, &[7, 2, 3], "sum"), run(&after(NEST, ""), &[7, 2, 3], "sum"));
}

fn run(module: &Module, arguments: &[u64], variable: &str) -> Result<(u64, Vec<u8>), Stop> {
    let mut output = Vec::new();
    let mut machine = Machine::new(module, &mut output, Limits { memory: 4096, steps: 3000 })?;
    Ok((machine.call("f", arguments)?, machine.variable(variable).unwrap().to_vec()))
}

/// `for (i = start; i predicate limit; i += step)`, which walks an array and may leave early.
fn counted_loop(
    start: &str,
    predicate: Predicate,
    limit: &str,
    step: i32,
    leaves: bool,
    is_guarded: bool,
) -> String {
    let first = if is_guarded { "test" } else { "body" };
    let (test_phis, body_phis) = match is_guarded {
        true => (
            format!("[{start}, entry], [%i1, latch]\n%h.test = phi i32 [1, entry], [%h1, latch]"),
            "[%i.test, test]\n%h = phi i32 [%h.test, test]".to_owned(),
        ),
        false => (
            "[%i1, latch]\n%h.test = phi i32 [%h1, latch]".to_owned(),
            format!("[{start}, entry], [%i.test, test]\n%h = phi i32 [1, entry], [%h.test, test]"),
        ),
    };
    let leave = if leaves {
        "%full = cmp ugt i32 %h1, 100000\nbr %full, early, latch"
    } else {
        "jump latch"
    };
    let source = format!(
        "global @array size 512 align 4 = {{}}
        define i32 @f(i32 %start, i32 %limit) {{\nentry:\njump {first}
        test:\n%i.test = phi i32 {test_phis}\n%more = cmp {predicate} i32 %i.test, {limit}\nbr %more, body, done
        body:\n%i = phi i32 {body_phis}
          %k = sub i32 %i, {start}\n%centred = add i32 %k, 64\n%offset = shl i32 %centred, 2\n%p = ptradd @array, %offset
          store i32 %h, %p\n%h3 = mul i32 %h, 3\n%h1 = add i32 %h3, 1\n{leave}
        latch:\n%i1 = add i32 %i, {step}\njump test
        early:\nret i32 0
        done:\nret i32 %h.test\n}}"
    );
    if leaves { source } else { source.replace("early:\nret i32 0", "") }
}

const PIPELINES: [&str; 3] = [
    "rotate simplify-cfg induction dce unroll-pairs",
    "rotate unroll-fully",
    "rotate unroll induction",
];

#[test]
fn counted_loops_keep_their_meaning_at_the_edges() {
    let edges = [0, 1, 6, -1, -6, i32::MAX, i32::MAX - 6, i32::MIN, i32::MIN + 6, 1 << 30 | 2];
    let pairs = || edges.iter().flat_map(|&start| edges.map(|limit| [start, limit]));
    let mut compared = 0;
    let predicates = Predicate::ALL.iter().filter(|predicate| !predicate.is_float());
    for (&predicate, step) in
        predicates.flat_map(|predicate| [1, -1, 2, -3].map(|step| (predicate, step)))
    {
        for (leaves, is_guarded) in [(false, true), (true, true), (false, false)] {
            let general = counted_loop("%start", predicate, "%limit", step, leaves, is_guarded);
            let (original, reduced) = (after(&general, ""), after(&general, PIPELINES[0]));
            for pair in pairs() {
                let arguments = pair.map(|number| u64::from(number as u32));
                let Ok(expected) = run(&original, &arguments, "array") else { continue };
                assert_eq!(
                    run(&reduced, &arguments, "array").as_ref(),
                    Ok(&expected),
                    "{pair:?}\n{general}"
                );
                let constant = counted_loop(
                    &pair[0].to_string(),
                    predicate,
                    &pair[1].to_string(),
                    step,
                    leaves,
                    is_guarded,
                );
                let pipeline = PIPELINES[compared % PIPELINES.len()];
                assert_eq!(
                    run(&after(&constant, pipeline), &arguments, "array"),
                    Ok(expected),
                    "{pipeline}\n{constant}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 4000, "{compared}");
}

#[test]
fn a_walk_over_an_array_ends_on_its_pointer() {
    let inside = at_depth(
        &after(
            &counted_loop("0", Predicate::SignedLess, "%limit", 1, false, true),
            "rotate induction",
        ),
        1,
    );
    assert!(inside.iter().any(|line| line.contains("cmp ne ptr")), "{inside:#?}");
}

#[test]
fn a_short_loop_is_unrolled_fully() {
    let module = after(
        &counted_loop("0", Predicate::SignedLess, "4", 1, false, true),
        "rotate unroll-fully",
    );
    assert_eq!(at_depth(&module, 1), Vec::<String>::new());
    assert_eq!(at_depth(&module, 0).iter().filter(|line| line.starts_with("store")).count(), 4);
}

#[test]
fn a_nest_that_does_nothing_is_removed_unless_it_may_not_end() {
    let idle = NEST.replace("store i32 %new, @sum", "");
    assert_eq!(at_depth(&after(&idle, "dead-loops"), 1), Vec::<String>::new());
    for busy in [NEST.to_owned(), idle.replace("add i32 %j, 1", "add i32 %j, 2")] {
        assert!(!at_depth(&after(&busy, "dead-loops"), 2).is_empty());
    }
}
