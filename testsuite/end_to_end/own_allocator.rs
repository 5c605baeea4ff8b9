//! Register allocators of one's own: the example, the laziest possible, and wrong ones.

#[path = "../../docs/examples/own_allocator.rs"]
#[expect(dead_code, reason = "only its main goes unused")]
mod example;

use cpu0_driver::{Compiler, Input, Options};
use cpu0_explain::{Format, Request, Topic};
use cpu0_regalloc::{Algorithm, Allocator, Error, IntervalId, Problem, Reason, Reg};

use crate::support::{Folder, repository};

/// An allocator that treats each interval alike.
struct Each(fn(&mut Problem, IntervalId) -> Result<(), Error>);

impl Allocator for Each {
    fn name(&self) -> &str {
        "mine"
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        problem.waiting().into_iter().try_for_each(|id| self.0(problem, id))
    }
}

const SPILL_ALL: Each = Each(|problem, id| problem.spill(id, Reason::Chosen).map(drop));

fn compiler(flags: &str, allocator: impl Allocator + 'static) -> Compiler {
    let mut options = Options::from_flags(flags.split(' ')).unwrap();
    options.allocator = Algorithm::new(allocator);
    Compiler::new(options)
}

fn assert_runs(name: &str, mut compiler: Compiler) {
    let path = repository(&format!("benches/corpus/{name}.c"));
    let executable = compiler.link(&[Input::read(&path).unwrap()]).unwrap();
    let folder = Folder::new();
    folder.write("a.out", executable.to_elf());
    let expected = std::fs::read_to_string(path.with_extension("out")).unwrap();
    folder.sim("a.out").succeeds().prints(&expected);
}

fn small_program() -> [Input; 1] {
    [Input::new("a.c", "int g(void);\nint f(int a, int b) {\n  return g() * a + b;\n}\n")]
}

#[test]
fn real_programs_run_with_the_example() {
    assert_runs("avl", compiler("-O2", example::Colouring));
    assert_runs("huffman", compiler("-O1 --registers=4", example::Colouring));
}

#[test]
fn spilling_everything_is_an_answer() {
    assert_runs("queens", compiler("-O2", SPILL_ALL));
}

#[test]
fn its_work_is_counted_and_explained() {
    let mut compiler = compiler("-O2", SPILL_ALL);
    compiler.to_object(&small_program()[0]).unwrap();
    assert!(compiler.statistics.counters[&("codegen".into(), "spills")] >= 3);
    let request =
        Request { topic: Topic::Regalloc, at: None, format: Format::Text, iterations: false };
    assert!(compiler.print(&small_program(), request).unwrap().contains("the allocator chose so"));
    assert!(compiler.explain(&small_program()).unwrap().contains("the allocator chose so"));
}

#[test]
fn a_wrong_answer_is_an_error_that_says_what_is_wrong() {
    let cases = [
        (
            Each(|problem, id| problem.assign(id, Reg::S0, Reason::Chosen)),
            "#1 (v1) cannot have $9, which #0 (v0) holds at instruction 1, `call @g",
        ),
        (
            Each(|problem, id| problem.assign(id, Reg::T0, Reason::Chosen)),
            "#0 (v0) cannot have $7, which is overwritten while it is live at instruction 1, `call @g",
        ),
        (
            Each(|problem, id| problem.assign(id, Reg::SP, Reason::Chosen)),
            "#0 (v0) cannot have $sp, which is not on offer",
        ),
        (Each(|_, _| Ok(())), "#0 (v0) is neither assigned nor spilled"),
        // To ignore a refusal does not help.
        (
            Each(|problem, id| problem.assign(id, Reg::S0, Reason::Chosen).or(Ok(()))),
            "#1 (v1) is neither assigned nor spilled",
        ),
        (
            Each(|problem, id| {
                problem.spill(id, Reason::Chosen)?;
                problem.assign(id, Reg::S0, Reason::Chosen)
            }),
            "#0 (v0) is assigned or spilled already",
        ),
        (Each(|problem, id| problem.evict(id, id, Reason::Chosen)), "#0 has no register to lose"),
        (
            Each(|problem, _| problem.assign(IntervalId(999), Reg::S0, Reason::Chosen)),
            "there is no interval #999",
        ),
        (Each(|_, _| Err("I give up".into())), "I give up"),
    ];
    for (allocator, expected) in cases {
        let error =
            compiler("-O2", allocator).to_object(&small_program()[0]).err().unwrap().to_string();
        assert!(
            error.contains(&format!("in function 'f': register allocator `mine`: {expected}")),
            "{error}"
        );
    }
}
