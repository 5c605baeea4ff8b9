//! LLVM's notation in both directions, and gated SSA, from the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cpu0_ir::analysis::Analyses;
use cpu0_ir::text::Printer;

use crate::support::{Folder, files_in, repository, run};

const CLANG_FLAGS: &str = "-msoft-float -S -emit-llvm -w -o clang.ll";

fn corpus() -> Vec<PathBuf> {
    files_in(&repository("benches/corpus"), ".c")
}

fn expected_output(source: &std::path::Path) -> String {
    std::fs::read_to_string(source.with_extension("out")).unwrap_or_default()
}

#[test]
fn gated_form_of_c() {
    let source = "int pick(int flag) { int x; if (flag) x = 1; else x = 2; return x; }
                  int count(int n) { int i = 0; while (i < n) i++; return i; }";
    let text = Folder::with(&[("a.c", source)]).cc("a.c --emit=gsa").succeeds().output;
    assert!(
        ["= γ(%flag, 1, 2)", "= μ(0, %", "= η(¬%"].iter().all(|gate| text.contains(gate)),
        "{text}"
    );
}

#[test]
fn what_we_write_reads_back_and_runs() {
    let folder = Folder::new();
    for (source, flags) in corpus().iter().zip(["-O0", "-O2 -EL"].iter().cycle()).step_by(3) {
        folder.cc(&format!("{} {flags} --emit=llvm -o ours.ll", source.display())).succeeds();
        folder.build_and_run(&format!("ours.ll {flags}")).prints(&expected_output(source));
    }
}

#[test]
fn a_file_written_by_hand_runs_in_both_byte_orders() {
    let text = std::fs::read_to_string(repository("testsuite/llvm/by-hand.ll")).unwrap();
    let folder = Folder::with(&[
        ("a.ll", &text),
        ("saved.LL", &format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))),
    ]);
    for arguments in ["a.ll -O0", "a.ll -O2 -EL", "saved.LL -O1"] {
        folder.build_and_run(arguments).prints("ready\n42 -3 1193046 255 1 7 2.5\n");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_place() {
    let body = |text: &str| format!("define i32 @f(i32 %a) {{\n{text}\n}}");
    for (text, message) in [
        (body("%v = add <vscale x 4 x i32> undef, undef"), "scalable vectors are not supported"),
        (body("%v = add <257 x i8> undef, undef"), "at most 256 scalars"),
        (body("%p = cleanuppad within none []"), "exceptions are not supported"),
        (body("%x = add i1025 1, 2"), "at most 1024 bits"),
        (body("%x = fneg fp128 undef"), "the type 'fp128' is not supported"),
        ("!0 = !{\ndeclare void @f()".to_owned(), "a bracket before this is not closed"),
        (body("ad i32 1, 2"), "there is no instruction 'ad'"),
        (body("store ptr blockaddress(@f, %b), ptr null ret i32 0"), "has no label %b"),
        (body("atomicrmw rotate ptr null, i32 1 monotonic"), "no atomic 'rotate'"),
        (body("%x = call i32 @llvm.thread.pointer()"), "@llvm.thread.pointer is not supported"),
        (body("ret i32 %b"), "%b is never defined"),
        (body("ret i8 %a"), "%a has another type"),
        (body("%x = add i32 %x, 1\nret i32 %x"), "used before it is defined"),
        (body("br label %gone"), "%gone is never defined"),
        (format!("\n@x = global {} i8", "[1 x ".repeat(100_000)), "may nest only 200 deep"),
        ("\n%t = type { %t }\n@y = global %t undef".to_owned(), "may nest only 200 deep"),
        ("\ntarget datalayout = \"e-m:e-i64:64-n8:16:32:64-S128\"".to_owned(), "64-bit pointers"),
        ("\ntarget datalayout = \"e-p:32:32\"".to_owned(), "compile it with -EL"),
        ("\ntarget triple = \"mipsel-linux\"".to_owned(), "compile it with -EL"),
        ("\ntarget triple = \"powerpc-linux\"".to_owned(), "--target=mips-linux-gnu"),
        ("\ntarget triple = \"mips64-linux-gnuabin32\"".to_owned(), "--target=mips-linux-gnu"),
        ("\ntarget datalayout = \"E-p:32:32-f64:32:64\"".to_owned(), "it has 'f64:32:64'"),
        ("\ndeclare x86_stdcallcc void @f()".to_owned(), "calling convention"),
        ("\ndeclare void @f(i32) \"interrupt\"=\"eic\"".to_owned(), "has no parameters"),
        ("\ndeclare void @f() align 64".to_owned(), "cannot be aligned"),
        ("\n@x = addrspace(1) global i8 0".to_owned(), "address spaces"),
        (body("%x = musttail call i32 (...) @f(...)"), "'musttail' call of a variadic function"),
        (body("call i32 @f(i32 1) [ \"deopt\"() ]"), "the operand bundle 'deopt'"),
        (body("%x = add i32 1, 1 stor i8 0, ptr null\nret i32 0"), "the end of the line"),
    ] {
        Folder::with(&[("a.ll", &text)]).cc("-EB -c a.ll").exits(1).says("a.ll:2:").says(message);
    }
}

#[test]
fn the_data_layout_sets_the_byte_order_if_no_option_does() {
    let text = "target datalayout = \"e-p:32:32\"\n@x = global i32 7\ndefine i32 @main() {\n\
        %b = load i8, ptr @x\n%r = zext i8 %b to i32\nret i32 %r\n}\n";
    let folder = Folder::with(&[
        ("a.ll", text),
        ("apart.ll", &text.replace("global i32 7", "external global i32")),
        ("x.c", "int x = 7;"),
        ("big.ll", "target datalayout = \"E-p:32:32\"\n"),
    ]);
    folder.cc("a.ll --run").exits(7);
    folder.cc("x.c apart.ll --run").exits(7);
    folder.cc("a.ll big.ll").exits(1).says("big.ll:1:");
}

#[test]
fn nothing_reads_as_an_empty_module_by_mistake() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let folder = Folder::new();
    for name in ["a.ll", "a.ir"] {
        let text = "\u{feff}; Lines end in CR.\rdefine i32 @main() {\rentry:\rret i32 7\r}";
        folder.write(name, wide(text));
        folder.cc(&format!("{name} --run")).exits(7);
        folder.write(name, wide(&text.replace("7", "seven()")));
        folder.cc(&format!("{name} -c")).exits(1).says(&format!("{name}:4:")).says("ret i32 seven");
        folder.write(name, text.replace('\r', "\u{2028}"));
        folder.cc(&format!("{name} -c")).exits(1).says("nothing but comments");
    }
}

#[test]
fn all_uses_of_a_frozen_value_agree() {
    for ty in ["i1", "i24", "i32", "i64"] {
        let text = format!(
            "@cell = global {ty} 1\n@flag = global i1 true
            define internal {ty} @settle({ty} %x) {{\n%y = freeze {ty} %x\nret {ty} %y\n}}
            define i32 @main() {{
            %slot = alloca {ty}
            %unset = load {ty}, ptr %slot
            %frozen = call {ty} @settle({ty} %unset)
            %flag = load volatile i1, ptr @flag
            %chosen = select i1 %flag, {ty} %frozen, {ty} -1
            store {ty} %frozen, ptr @cell
            %stored = load volatile {ty}, ptr @cell
            %differ = icmp ne {ty} %chosen, %stored
            %status = zext i1 %differ to i32
            ret i32 %status\n}}"
        );
        let folder = Folder::with(&[("a.ll", &text)]);
        for flags in ["-O0 --run", "-O2 --run", "-O0 --interpret", "-O2 --interpret"] {
            folder.cc(&format!("a.ll {flags} --verify-each")).exits(0);
        }
    }
}

#[test]
fn a_struct_result_reaches_a_caller_in_c() {
    let callee = "define void @make(ptr sret({ i32, i32 }) %p) {
        store { i32, i32 } { i32 3, i32 4 }, ptr %p\nret void\n}";
    let caller = "struct pair { int a, b; } make(void); int main(void) { return make().b; }";
    let folder = Folder::with(&[("a.ll", callee), ("b.c", caller)]);
    for flags in ["-O0 --run", "-O2 --run", "--interpret"] {
        folder.cc(&format!("a.ll b.c {flags}")).exits(4);
    }
}

fn with_edges_written() -> Folder {
    let folder = Folder::new();
    folder.copy(&repository("testsuite/llvm/edges.ir"));
    folder.cc("edges.ir --emit=llvm -o ours.ll").succeeds();
    folder
}

#[test]
fn what_is_poison_in_llvm_reads_back_with_our_meaning() {
    let folder = with_edges_written();
    for arguments in ["edges.ir --run", "ours.ll --run", "ours.ll --interpret", "ours.ll -O2 --run"]
    {
        folder.cc(arguments).exits(100);
    }
}

#[test]
#[ignore = "needs opt-14"]
fn what_is_poison_in_llvm_keeps_our_meaning_through_opt() {
    let folder = with_edges_written();
    run(&mut folder.command("opt-14", "-O2 -S ours.ll -o theirs.ll"), b"").succeeds();
    folder.cc("theirs.ll --interpret").exits(100);
}

#[test]
#[ignore = "needs clang-14"]
fn what_clang_writes_runs() {
    let folder = Folder::new();
    let builds = [
        ("--target=mips-linux-gnu -O0", "-O2"),
        ("--target=mips-linux-gnu -O1", "-O0"),
        ("--target=mipsel-linux-gnu -O0 -g -mllvm -opaque-pointers", "-O2 -EL"),
        ("--target=mips-linux-gnu -O2", "-O1"),
    ];
    for source in corpus().into_iter().chain([repository("testsuite/llvm/for-clang.c")]) {
        // With opaque pointers, clang 14 itself crashes on variadic functions.
        let is_variadic = source.ends_with("for-clang.c");
        for (theirs, ours) in
            builds.iter().filter(|build| !is_variadic || !build.0.contains("opaque"))
        {
            run(folder.command("clang-14", &format!("{theirs} {CLANG_FLAGS}")).arg(&source), b"")
                .succeeds();
            folder
                .build_and_run(&format!("clang.ll {ours} --verify-each"))
                .prints(&expected_output(&source));
        }
    }
}

/// For each function and analysis, a set of blocks for each block: its immediate dominator, its
/// frontier, or the loop that it heads.
type Facts = BTreeMap<(String, &'static str, String), BTreeSet<String>>;

fn our_facts(text: &str) -> Facts {
    let (module, mut facts) = (cpu0_ir::text::parse(text).unwrap(), Facts::new());
    for function in &module.functions {
        let (printer, mut analyses) =
            (Printer::new(&module.symbols, function), Analyses::default());
        let (tree, cfg, loops) =
            (analyses.dominators(function), analyses.cfg(function), analyses.loops(function));
        let frontiers = cpu0_ir::analysis::Frontiers::new(&cfg, &tree);
        for &block in tree.preorder() {
            let headed = loops
                .loop_of(block)
                .filter(|_| loops.is_header(block))
                .map_or(&[][..], |id| loops.blocks(id));
            for (analysis, blocks) in [
                ("domtree", tree.parent(block).as_slice()),
                ("domfrontier", frontiers.of(block)),
                ("loops", headed),
            ] {
                let key = (module.name_of(function).to_owned(), analysis, printer.block(block));
                facts
                    .extend((!blocks.is_empty()).then(|| {
                        (key, blocks.iter().map(|&block| printer.block(block)).collect())
                    }));
            }
        }
    }
    facts
}

fn their_facts(folder: &Folder) -> Facts {
    let mut facts = Facts::new();
    let passes = "-disable-output -passes=print<domtree>,print<domfrontier>,print<loops> ours.ll";
    let (mut function, mut path) = (String::new(), Vec::<String>::new());
    for line in run(&mut folder.command("opt-14", passes), b"").succeeds().errors.lines() {
        let name = |rest: &str| rest.split([' ', ',', '<', '\t']).next().unwrap().to_owned();
        let blocks: Vec<String> = line.split('%').skip(1).map(name).collect();
        let (analysis, related) =
            if let Some(name) = line.strip_prefix("DominatorTree for function: ") {
                function = name.to_owned();
                continue;
            } else if let Some(rest) = line.trim_start().strip_prefix('[') {
                path.truncate(rest.split(']').next().unwrap().parse::<usize>().unwrap() - 1);
                path.push(blocks[0].clone());
                ("domtree", &path[path.len().saturating_sub(2)..path.len() - 1])
            } else if line.contains("DomFrontier for BB") {
                ("domfrontier", &blocks[1..])
            } else if line.contains("Loop at depth") {
                ("loops", &blocks[..])
            } else {
                continue;
            };
        facts.extend((!related.is_empty()).then(|| {
            ((function.clone(), analysis, blocks[0].clone()), related.iter().cloned().collect())
        }));
    }
    facts
}

#[test]
#[ignore = "needs opt-14"]
fn opt_accepts_what_we_write_and_finds_the_same_dominators_frontiers_and_loops() {
    let folder = Folder::new();
    for source in corpus() {
        for level in ["-O0", "-O2"] {
            let emit = |form| {
                folder.cc(&format!("{} {level} --emit={form}", source.display())).succeeds().output
            };
            folder.write("ours.ll", emit("llvm"));
            let ours = our_facts(&emit("ir"));
            assert!(ours.keys().any(|key| key.1 == "loops"));
            assert_eq!(ours, their_facts(&folder), "{} {level}", source.display());
        }
    }
}

#[test]
#[ignore = "needs opt-14"]
fn programs_keep_their_meaning_through_opt() {
    let folder = Folder::new();
    for source in corpus().into_iter().chain([repository("testsuite/llvm/for-clang.c")]) {
        folder.cc(&format!("{} --emit=llvm -o ours.ll", source.display())).succeeds();
        run(&mut folder.command("opt-14", "-O1 -S ours.ll -o theirs.ll"), b"").succeeds();
        folder.build_and_run("theirs.ll -O1").prints(&expected_output(&source));
    }
    folder.write("a.ir", std::fs::read(repository("compiler/ir/tests/ir/everything.ir")).unwrap());
    folder.cc("a.ir --emit=llvm -o ours.ll").succeeds();
    run(&mut folder.command("opt-14", "-verify -disable-output ours.ll"), b"").succeeds();
}
