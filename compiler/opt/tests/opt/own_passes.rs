//! A user's own passes under the manager.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use cpu0_ir::{BinaryOp, Module, Op, Type, text};
use cpu0_opt::{Error, Level, Options, Pass, Position, Report, optimise, passes};

const SOURCE: &str = "
define i64 @f(i64 %a) {
entry:
  %b = add i64 %a, 5
  ret i64 %b
}
define i32 @g(i32 %a) {
entry:
  ret i32 %a
}";

fn idle(name: &str) -> Pass {
    Pass::function(name, |_, _| false)
}

fn with(position: Position, pass: Pass) -> Options {
    let mut options = Options { level: Level::O2, count: true, ..Options::default() };
    options.add_pass(position, pass);
    options
}

fn run(options: &Options) -> Result<(Module, Report), Error> {
    let mut module = text::parse(SOURCE).unwrap();
    optimise(&mut module, options).map(|report| (module, report))
}

#[test]
fn a_pass_goes_where_it_is_put() {
    let order = |position, disabled: &[&str]| {
        let listed = vec![passes::dce(), passes::licm(), passes::dce()];
        let disabled = disabled.iter().map(|&name| name.into()).collect();
        let options = Options { passes: Some(listed), disabled, ..with(position, idle("mine")) };
        Vec::from_iter(options.schedule().unwrap().into_iter().map(|pass| pass.name)).join(" ")
    };
    assert_eq!(order(Position::First, &[]), "mine dce preheaders licm dce legalise");
    assert_eq!(order(Position::First, &["mine", "licm"]), "dce dce legalise");
    assert_eq!(order(Position::Last, &["licm"]), "dce dce legalise mine legalise");
    assert_eq!(order(Position::Before("dce".into(), 2), &["dce"]), "preheaders licm mine legalise");
    assert_eq!(order(Position::After("dce".into(), 1), &["licm"]), "dce mine dce legalise");
    assert_eq!(order(Position::InPlaceOf("licm".into()), &[]), "dce preheaders mine dce legalise");
}

#[test]
fn wrong_places_and_names_are_refused() {
    for (position, name, message) in [
        (Position::After("gnv".into(), 1), "mine", "no pass named 'gnv'; did you mean 'gvn'?"),
        (Position::After("inline".into(), 2), "mine", "is inline:1"),
        (Position::Before("inline".into(), 0), "mine", "is inline:1"),
        (Position::InPlaceOf("legalise".into()), "mine", "cannot be disabled or replaced"),
        (Position::First, "a,b", "cannot be named 'a,b'"),
        (Position::First, "legalise", "cannot be named"),
    ] {
        let error = with(position, idle(name)).schedule().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_pass_that_changes_nothing_changes_no_code() {
    let plain = text::print(&run(&Options { level: Level::O2, ..Options::default() }).unwrap().0);
    for position in [Position::First, Position::After("gvn".into(), 1), Position::Last] {
        assert_eq!(text::print(&run(&with(position, idle("mine"))).unwrap().0), plain);
    }
}

#[test]
fn failures_and_malformed_ir_name_the_pass_and_the_function() {
    let message = |pass| run(&with(Position::First, pass)).unwrap_err().to_string();
    let fails = Pass::function("fails", |_, _| Err("no luck".into()));
    assert_eq!(message(fails), "the pass 'fails' failed in @f: no luck");
    let lies = Pass::function("lies", |function, _| {
        let entry = function.entry();
        function[entry].pop().is_none()
    });
    assert!(message(lies).starts_with("the pass 'lies' left malformed IR: in @f"));
    let doubles = Pass::module("doubles", |module, _| {
        module.functions.push(module.functions[1].clone());
        true
    });
    assert!(message(doubles).starts_with("the pass 'doubles' left malformed IR: in @g"));
}

#[test]
fn a_closure_keeps_its_state_and_is_counted_timed_and_fuelled() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let pass = Pass::function(format!("log-{}", 1), move |function, context| {
        log.lock().unwrap().push(context.symbols[function.symbol].name.clone());
        true
    });
    let options = Options { clock: Some(|| Duration::ZERO), ..with(Position::First, pass) };
    let report = run(&options).unwrap().1;
    assert_eq!(report.counters[&("log-1".into(), "runs")], 2);
    assert!(report.timings.contains_key("log-1"));
    run(&Options { fuel: Some(1), ..options }).unwrap();
    assert_eq!(*seen.lock().unwrap(), ["f", "g", "f"]);
}

#[test]
fn what_a_late_pass_makes_is_legalised() {
    let squares = Pass::function("squares", |function, _| {
        let exit = function.terminator(function.entry());
        let Op::Return(Some(result)) = function[exit] else { return false };
        let square = function.build_before_terminator(function.entry(), |builder| {
            builder.binary(BinaryOp::Mul, result, result)
        });
        function[exit] = Op::Return(Some(square));
        true
    });
    let function = &run(&with(Position::Last, squares)).unwrap().0.functions[0];
    let is_product = |&value: &_| matches!(function[value], Op::Binary(BinaryOp::Mul, ..));
    let types =
        Vec::from_iter(function.instructions().filter(is_product).map(|it| function.ty(it)));
    assert!(types.contains(&Type::I32) && !types.contains(&Type::I64));
}
