//! The order in which functions are optimised for inlining: callees before their callers.
//!
//! The functions of one wave of the [`CallGraph`] can be optimised at once, each reading only the
//! finished bodies of earlier waves.

use cpu0_ir::analysis::CallGraph;
use cpu0_ir::{Function, Module, Symbol, Table};

use super::references::References;

/// The waves of a module, and what else is known of its calls before the first of them.
pub(crate) struct CallOrder {
    /// The positions of the functions in each wave, callees first.
    pub(crate) waves: Vec<Vec<usize>>,
    pub(crate) references: References,
    bodies: Table<Symbol, Option<usize>>,
    wave_of: Vec<usize>,
    is_recursive: Vec<bool>,
}

impl CallOrder {
    pub(crate) fn new(module: &Module) -> CallOrder {
        let references = References::new(module);
        // Starting from outside, a cycle is cut at the function through which it is entered.
        let mut roots = Vec::from_iter(0..module.functions.len());
        roots.sort_by_key(|&root| references.are_all_calls(module.functions[root].symbol));
        let graph = CallGraph::new(CallGraph::direct_calls(module), roots);
        let (waves, wave_of) = (graph.waves(), graph.wave_of_each());
        let (bodies, is_recursive) = (module.bodies(), graph.which_recurse());
        CallOrder { waves, references, bodies, wave_of, is_recursive }
    }

    /// Whether a function lies on a cycle of direct calls.
    pub(crate) fn is_recursive(&self, function: Symbol) -> bool {
        self.bodies[function].is_some_and(|position| self.is_recursive[position])
    }
}

/// What a bottom-up pass may see of other functions.
#[derive(Clone, Copy)]
pub(crate) struct Callees<'a> {
    pub(crate) order: &'a CallOrder,
    pub(crate) functions: &'a [Function],
}

impl<'a> Callees<'a> {
    /// The body of `callee`, if it was finished before `caller`'s wave began.
    pub(crate) fn body(self, caller: Symbol, callee: Symbol) -> Option<&'a Function> {
        let (caller, callee) = (self.order.bodies[caller]?, self.order.bodies[callee]?);
        (self.order.wave_of[callee] < self.order.wave_of[caller]).then(|| &self.functions[callee])
    }
}
