//! A register allocator of one's own: graph colouring, after Chaitin and Briggs.
//!
//! `cargo run --example own_allocator -- docs/examples/own_pass.c` prints the assembly.

use cpu0_driver::{Compiler, Input, Options};
use cpu0_regalloc::{Algorithm, Allocator, Error, IntervalId, Problem, Reason};

pub struct Colouring;

impl Allocator for Colouring {
    fn name(&self) -> &str {
        "colouring"
    }

    /// Select: puts the nodes back in the opposite order, each with a colour that its neighbours
    /// lack. The compiler adds the loads and stores of those that find none.
    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        let graph = problem.interference_graph();
        for node in simplify(problem).into_iter().rev() {
            let is_unused = |&colour: &_| {
                graph[&node].iter().all(|&other| problem[other].register != Some(colour))
            };
            // A value that lives across a call is allowed only the registers that survive it.
            match problem.allowed(node).into_iter().find(is_unused) {
                Some(colour) => problem.assign(node, colour, Reason::Free)?,
                None => _ = problem.spill(node, Reason::NoRegister)?,
            }
        }
        Ok(())
    }
}

/// Simplify: takes the nodes out of the graph one by one, and returns them in that order.
///
/// A node with fewer neighbours than colours is sure to get one. If there is no such node, the one
/// that is cheapest to spill goes next, and may yet be lucky.
fn simplify(problem: &Problem) -> Vec<IntervalId> {
    let mut graph = problem.interference_graph();
    let mut order = Vec::new();
    loop {
        let is_easy = |node: &&IntervalId| graph[node].len() < problem.allowed(**node).len();
        let price = |node: &IntervalId| problem[*node].cost / (1 + graph[node].len()) as f32;
        let cheapest = || graph.keys().min_by(|a, b| price(a).total_cmp(&price(b)));
        let Some(&node) = graph.keys().find(is_easy).or_else(cheapest) else { return order };
        for neighbour in graph.remove(&node).unwrap_or_default() {
            graph.entry(neighbour).or_default().remove(&node);
        }
        order.push(node);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let input = Input::read(std::env::args().nth(1).ok_or("name a C file")?)?;
    let mut options = Options::from_flags(["-O2"])?;
    options.allocator = Algorithm::new(Colouring);
    let mut compiler = Compiler::new(options);
    let module = compiler.to_optimised_ir(&input)?;
    print!("{}", compiler.to_assembly(&module)?);
    Ok(())
}
