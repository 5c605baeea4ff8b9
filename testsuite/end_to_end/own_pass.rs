//! The example of a pass of one's own.

#[path = "../../docs/examples/own_pass.rs"]
#[expect(dead_code, reason = "only its main goes unused")]
mod example;

use cpu0_driver::{Compiler, Input, Options};
use cpu0_opt::{Pass, Position};

use crate::support::{Folder, repository};

#[test]
fn the_example_replaces_the_known_loads_and_keeps_the_meaning() {
    let ir = example::run(repository("docs/examples/own_pass.c").to_str().unwrap()).unwrap();
    assert!(ir.split_whitespace().take(4).eq([";", "2", "known-slots", "loads"]), "{ir}");
    let loads = |slot| ir.matches(&format!("load i32 ${slot} ")).count();
    assert_eq!([loads("width"), loads("height"), loads("step")], [0, 1, 1]);
    Folder::with(&[("after.ir", &ir)]).build_and_run("after.ir").exits(52);
    assert!(include_str!("../../docs/examples/own_pass.rs").lines().count() < 100);
}

#[test]
fn an_own_pass_is_printed_and_explained_like_any_other() {
    let answer = Pass::function("answer", |function, _| {
        let (exit, answer) =
            (function.terminator(function.entry()), function.constant(cpu0_ir::Type::I32, 42));
        function[exit] = cpu0_ir::Op::Return(Some(answer));
        true
    });
    let inputs = [Input::new("a.c", "int f(int a) { return a; }")];
    for level in ["-O0", "-O2"] {
        let mut options = Options::from_flags([level]).unwrap();
        let position = Position::Before("legalise".into(), 1);
        options.optimiser.add_pass(position, answer.clone().described("Return <42>"));
        options.print_after.push("answer".into());
        let mut compiler = Compiler::new(options);
        compiler.to_object(&inputs[0]).unwrap();
        assert!(
            compiler.listings.contains("after answer ***")
                && compiler.listings.contains("ret i32 42")
        );
        let page = compiler.explain(&inputs).unwrap();
        assert!(page.contains("answer") && page.contains("Return ") && !page.contains("<42>"));
        let (topic, at) = (cpu0_explain::Topic::Liveness, "answer".parse().ok());
        let request =
            cpu0_explain::Request { topic, at, format: Default::default(), iterations: false };
        assert!(compiler.print(&inputs, request).unwrap().contains("answer"));
    }
}
