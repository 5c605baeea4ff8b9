//! The compiler labs pass right solutions, and tell what is wrong with others.

use std::fs;

use crate::support::{Folder, repository};

/// A right text, a wrong one, the case that must catch it, and a part of the report.
type Mistake = (&'static str, &'static str, &'static str, &'static str);

/// The skeleton runs but fails, the solution passes, and each mistake in it is caught. `variants`
/// are changes that leave it right.
fn examine(lab: &str, variants: &[(&str, &str)], mistakes: &[Mistake]) -> String {
    let folder = Folder::new();
    folder.lab(&format!("start {lab} .")).succeeds();
    let check = |file: &str, options: &str| {
        folder.lab(&format!("check {lab} --seed=1 {options} -- python3 -S {file}.py"))
    };
    let first = if lab == "regalloc" { "tiny/straight-13" } else { mistakes[0].2 };
    let skeleton = check(&lab.replace('-', "_"), &format!("--case={first}")).exits(1);
    assert!(!skeleton.output.contains("the command"), "{}", skeleton.output);

    let source = fs::read_to_string(repository(&format!("testsuite/labs/{lab}/solution.py")));
    let source = source.unwrap();
    let check_changed = |old: &str, new: &str, options: &str| {
        assert_eq!(source.matches(old).count(), 1, "{old}");
        folder.write("changed.py", source.replace(old, new));
        check("changed", options)
    };
    folder.write("solution.py", &source);
    let report = check("solution", "").succeeds().output;
    for (old, new) in variants {
        check_changed(old, new, "--case=trap").succeeds();
    }
    for (right, wrong, case, complaint) in mistakes {
        let caught = check_changed(right, wrong, &format!("--case={case}")).exits(1);
        let report = caught.shows(complaint).shows("repeat:   cpu0lab check").output;
        assert!(report.contains("expected: ") || report.contains("is refused"), "{report}");
    }
    report
}

#[test]
#[cfg(unix)]
fn cat_is_no_solution() {
    let folder = Folder::new();
    let check = |lab: &str, case: &str| {
        folder.lab(&format!("check {lab} --seed=1 --case={case} --save={lab} -- cat")).exits(1)
    };
    check("local-opts", "work/strength").shows("the work is not done: a strength is not reduced");
    check("licm", "work/chain").shows("an invariant is still in the loop of do.body");
    check("liveness", "tiny/straight").shows("the answer is refused");
    check("regalloc", "tiny/straight-4").shows("missing field `assignment`");
    assert!(folder.text("regalloc/failing-f.json").contains("\"registers\""));

    // A real program shrinks to a few lines, which the compiler takes in either form.
    check("ssa", "real/sort").shows("a variable is still in memory");
    assert!(
        folder.text("ssa/failing.ir").lines().count() < 25,
        "{}",
        folder.text("ssa/failing.ir")
    );
    folder.cc("ssa/failing.json --emit=ir -o -").succeeds().shows("define i32 @f");
}

#[test]
#[ignore = "needs Python"]
fn function_info() {
    let (all, own) = ("in module[\"functions\"] for", "in [function] for");
    examine(
        "function-info",
        &[],
        &[
            (
                "len(function[\"blocks\"])",
                "len(function[\"blocks\"][1:])",
                "tiny/straight",
                "`blocks` is wrong",
            ),
            (
                "sum(1 for",
                "sum(it[\"op\"] != \"phi\" for",
                "tiny/diamond",
                "`instructions` is wrong",
            ),
            (
                "it[\"args\"][0] == address",
                "address in it[\"args\"]",
                "trap/address-taken",
                "@g: `calls`",
            ),
            ("len(calls)", "min(len(calls), 1)", "trap/two-calls", "expected: 2\ngot:      1"),
            (all, own, "trap/across-call", "@g: `calls`"),
            (
                "[\"signature\"][\"variadic\"]",
                ".get(\"variadic\", False)",
                "trap/variadic",
                "`variadic`",
            ),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn liveness() {
    let phis = "def phis(f, b): return {i['name'] for i in ir.blocks(f)[b]['instructions'] if i['op'] == 'phi'}";
    let with_phis =
        format!("return {{k: v | phis(function, k) for k, v in before.items()}}, after\n{phis}");
    examine(
        "liveness",
        &[("return before, after", &with_phis)],
        &[
            ("source == label and ", "", "trap/phi-edge", "should not have"),
            ("if it[\"op\"] != \"phi\"", "if True", "trap/phi-edge", "should not have"),
            ("if phi[\"op\"] == \"phi\"", "if False", "trap/swap", "lacks"),
            ("changed |= live != before[label]", "pass", "tiny/loop", "lacks"),
            (
                "reversed(block[\"instructions\"])",
                "block[\"instructions\"]",
                "tiny/straight",
                "in @f, block entry: `in` should not have",
            ),
            ("ir.successors(block)", "ir.successors(block)[:1]", "tiny/diamond", "lacks"),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn available_expressions() {
    let sparing = "known -= {i['name'] for i in ir.instructions(function) if i['op'] == 'load' and not (it['op'] == 'store' and 'kind' in it['args'][1] and 'kind' in i['args'][0] and i['args'][0] != it['args'][1])}";
    examine(
        "available-expressions",
        &[("known -= loads", sparing)],
        &[
            ("set.intersection", "set.union", "trap/one-arm", "`in` should not have"),
            ("set(last.values())", "set()", "trap/around-loop", "`in` lacks"),
            (
                "str({**it, \"name\": None})",
                "str(it)",
                "trap/both-arms",
                "block if.end: `in` lacks",
            ),
            (
                "str({**it, \"name\": None})",
                "str([it['op'], it['args']])",
                "trap/lookalikes",
                "`out` lacks",
            ),
            ("known -= loads", "pass", "trap/killed-load", "should not have"),
            ("in ir.WRITERS", "== 'store'", "trap/killing-call", "should not have"),
            ("ir.WRITERS", "ir.WRITERS - {'copy'}", "trap/killing-copy", "should not have"),
            ("ir.WRITERS", "ir.WRITERS - {'fill'}", "trap/killing-fill", "should not have"),
            (" and not it[\"volatile\"]", "", "trap/volatile", "should not have"),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn dominators() {
    examine(
        "dominators",
        &[],
        &[
            ("set.intersection", "set.union", "tiny/diamond", "block if."),
            ("= max(", "= min(", "trap/nested-joins", "`idom` is wrong"),
            (
                "{label: set(predecessors)",
                "{label: set()",
                "tiny/loop",
                "`frontier` should not have",
            ),
            (
                "above[source] - strict",
                "above[source] - above[label]",
                "trap/self-loop",
                "`frontier` lacks",
            ),
            (
                "above[source] - strict",
                "{source} - strict",
                "trap/nested-joins",
                "`frontier` lacks",
            ),
            (
                "for source in sources]",
                "for source in sources[:1]]",
                "trap/irreducible",
                "in @f, block",
            ),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn local_opts() {
    let leaving_dead_code = ("block[\"instructions\"].remove(it)", "pass");
    let float_zero = "op = it['op']\n    if op == 'fadd': return it['args'][0]";
    examine(
        "local-opts",
        &[leaving_dead_code],
        &[
            ("[: 1 + commutes]", "[:1]", "work/identities", "an identity is left"),
            ("[: 1 + commutes]", "", "trap/not-commutative", "returns a wrong result"),
            (
                "\"udiv\": \"lshr\"",
                "'udiv': 'lshr', 'sdiv': 'ashr'",
                "trap/signed-division",
                "f(-7, 3) returns",
            ),
            ("\"lshr\"}", "'ashr'}", "trap/unsigned-shift", "returns a wrong result"),
            ("if c == d", "if True", "trap/unequal-constants", "returns a wrong result"),
            (
                "\"sub\": \"add\"",
                "'sub': 'add', 'sdiv': 'mul'",
                "trap/overflow",
                "f(2147483647, -1)",
            ),
            ("op = it[\"op\"]", float_zero, "trap/negative-zero", "returns a wrong result"),
            ("\"add\": \"sub\", ", "", "work/across", "two instructions cancel"),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn ssa() {
    let (latest, first) = (
        "] = value\n            elif",
        "] = names[label] if predecessors[label] else value\n            elif",
    );
    examine(
        "ssa",
        &[],
        &[
            (
                "in function[\"slots\"]",
                "in function['slots'][1:]",
                "tiny/straight",
                "still in memory",
            ),
            (
                "[resolve(value) for",
                "[value if it['op'] == 'phi' else resolve(value) for",
                "trap/swap",
                "the answer is refused",
            ),
            ("at_end[source] for", "at_end[predecessors[label][0]] for", "trap/phi-edge", "@f"),
            (
                "names[label] if predecessors[label] else",
                "names[label] if len(predecessors[label]) > 1 else",
                "tiny/diamond",
                "now stops",
            ),
            ("if it[\"volatile\"]", "if False", "trap/volatile", "number of volatile accesses"),
            (
                "if it[\"op\"] not in (\"load\", \"store\") or",
                "if it['op'] == 'call': continue\n            if",
                "trap/escaping",
                "f(",
            ),
            (latest, first, "trap/swap", "f("),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn licm() {
    let certain = "is_certain and (";
    let speculating = "(is_certain or it['op'] in ir.EXPRESSIONS - ir.DIVISIONS) and (";
    let report = examine(
        "licm",
        &[(certain, speculating)],
        &[
            ("while hoist_one", "if hoist_one", "work/chain", "an invariant is still in the loop"),
            (
                "in loops(function)",
                "in loops(function)[:1]",
                "work/nest",
                "an invariant is still in the loop",
            ),
            (certain, "(", "trap/guarded-division", "division by zero"),
            ("loop.exiting <=", "loop.latches <=", "trap/never-runs", "division by zero"),
            (certain, "(", "trap/guarded-load", "f(0, 0) now stops"),
            (" and not writes", "", "trap/aliased-load", "f(0, 0)"),
            ("in ir.WRITERS", "== 'store'", "trap/writing-call", "returns a wrong result"),
            ("ir.WRITERS", "ir.WRITERS - {'copy'}", "trap/writing-copy", "returns a wrong result"),
            ("ir.WRITERS", "ir.WRITERS - {'fill'}", "trap/writing-fill", "returns a wrong result"),
            (" and not it[\"volatile\"]", "", "trap/volatile", "number of volatile accesses"),
        ],
    );
    assert!(report.contains("; no pass ") && report.contains("; ours "), "{report}");
}

#[test]
#[ignore = "needs Python"]
fn regalloc() {
    let by_graph = ("for _, other in active}", "for other in it['interferes'] if other in place}");
    let report = examine(
        "regalloc",
        &[by_graph],
        &[
            (
                "it[\"allowed\"]",
                "problem['registers']",
                "trap/across-call-13",
                "not in its `allowed`",
            ),
            ("it[\"ranges\"][-1]", "it['ranges'][0]", "real/sort-7", "but interfere"),
            (
                "active.append((end, name))",
                "active = [(end, name)]",
                "trap/swap-13",
                "but interfere",
            ),
            (
                "place[victim], \"spill\"",
                "place[victim], place[victim]",
                "trap/pressure-4",
                "but interfere",
            ),
            (
                "return place",
                "return {k: v for k, v in place.items() if v != 'spill'}",
                "trap/pressure-4",
                "`assignment` lacks",
            ),
            ("if free else", "if False else", "tiny/loop-13", "with registers enough for all"),
        ],
    );
    assert!(report.contains("cycles with 4 registers") && report.contains("; greedy "), "{report}");
}
