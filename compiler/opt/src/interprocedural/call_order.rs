//! The order in which functions are optimised for inlining: callees before their callers.
//!
//! A depth-first search of the call graph puts each function in a *wave* above those of all its
//! callees, ignoring the calls that close a cycle. The functions of one wave can be optimised at
//! once, each reading only the finished bodies of earlier waves.

use cpu0_ir::{Function, Module, Symbol, Table};

use super::references::References;

/// The waves of a module.
pub(crate) struct CallOrder {
    waves: Vec<Vec<usize>>,
    wave_of: Vec<usize>,
    recursive: Vec<bool>,
    bodies: Table<Symbol, Option<usize>>,
    references: References,
}

impl CallOrder {
    pub(crate) fn new(module: &Module) -> CallOrder {
        let bodies = module.bodies();
        let callees = |position: usize| -> Vec<usize> {
            let function = &module.functions[position];
            function
                .instructions()
                .filter_map(|value| bodies[function.direct_callee(value)?])
                .collect()
        };
        let references = References::new(module);
        let mut waves: Vec<Vec<usize>> = Vec::new();
        let mut wave_of = vec![None; module.functions.len()];
        let mut entered = vec![false; module.functions.len()];
        // For each function, the earliest place on the stack that a call from it or below it reaches.
        let mut reach = vec![usize::MAX; module.functions.len()];
        let mut recursive = vec![false; module.functions.len()];
        let mut depth_of = vec![0; module.functions.len()];
        // Starting from outside, a cycle is cut at the function through which it is entered.
        let mut roots: Vec<usize> = (0..module.functions.len()).collect();
        roots.sort_by_key(|&root| references.are_all_calls(module.functions[root].symbol));
        for root in roots {
            if std::mem::replace(&mut entered[root], true) {
                continue;
            }
            let mut stack = vec![(root, callees(root), 0)];
            while let Some((caller, called, next)) = stack.last_mut() {
                if let Some(&callee) = called.get(*next) {
                    *next += 1;
                    if !std::mem::replace(&mut entered[callee], true) {
                        depth_of[callee] = stack.len();
                        stack.push((callee, callees(callee), 0));
                    }
                    continue;
                }
                let reach_of = |&callee: &usize| {
                    if wave_of[callee].is_none() { depth_of[callee] } else { reach[callee] }
                };
                let earliest = called.iter().map(reach_of).min().unwrap_or(usize::MAX);
                recursive[*caller] = earliest <= depth_of[*caller];
                reach[*caller] = if earliest < depth_of[*caller] { earliest } else { usize::MAX };
                let below = called.iter().filter_map(|&callee| wave_of[callee]).max();
                let wave = below.map_or(0, |wave: usize| wave + 1);
                wave_of[*caller] = Some(wave);
                waves.resize(waves.len().max(wave + 1), Vec::new());
                waves[wave].push(*caller);
                stack.pop();
            }
        }
        CallOrder {
            waves,
            wave_of: wave_of.into_iter().flatten().collect(),
            recursive,
            bodies,
            references,
        }
    }

    /// The positions of the functions in each wave, callees first.
    pub(crate) fn waves(&self) -> &[Vec<usize>] {
        &self.waves
    }

    pub(crate) fn callees<'a>(&'a self, functions: &'a [Function]) -> Callees<'a> {
        Callees { order: self, functions }
    }
}

/// What a bottom-up pass may see of other functions.
#[derive(Clone, Copy)]
pub(crate) struct Callees<'a> {
    order: &'a CallOrder,
    functions: &'a [Function],
}

impl<'a> Callees<'a> {
    /// The body of `callee`, if it was finished before `caller`'s wave began.
    pub(crate) fn body(self, caller: Symbol, callee: Symbol) -> Option<&'a Function> {
        let (caller, callee) = (self.order.bodies[caller]?, self.order.bodies[callee]?);
        (self.order.wave_of[callee] < self.order.wave_of[caller]).then(|| &self.functions[callee])
    }

    /// Whether a function seems to lie on a cycle of direct calls. This guides only heuristics.
    pub(crate) fn may_recurse(self, function: Symbol) -> bool {
        self.order.bodies[function].is_some_and(|position| self.order.recursive[position])
    }

    /// How symbols were used before the first wave.
    pub(crate) fn references(self) -> &'a References {
        &self.order.references
    }
}
