//! The call graph, in the order that works bottom-up: callees before their callers.
//!
//! A depth-first search finishes a function after all that it calls, except along a call that
//! closes a cycle. In that *postorder*, each function goes in the *wave* after the last of its
//! finished callees. No function of a wave waits for another, so they can be compiled at once.
//!
//! ```
//! # use cpu0_ir::analysis::CallGraph;
//! // 0 calls 1 and 3, and 1 and 2 call each other.
//! let graph = CallGraph::new(vec![vec![1, 3], vec![2], vec![1], vec![]], 0..4);
//! assert_eq!(graph.waves(), [vec![2, 3], vec![1], vec![0]]);
//! assert_eq!(graph.which_recurse(), [false, true, true, false]);
//! ```

use crate::{Function, Module};

/// Which functions call which. They go by their positions in [`Module::functions`].
#[derive(Clone, Debug)]
pub struct CallGraph {
    callees: Vec<Vec<usize>>,
    postorder: Vec<usize>,
}

impl CallGraph {
    /// For each function of a module, those of them that it calls by name, in order.
    pub fn direct_calls(module: &Module) -> Vec<Vec<usize>> {
        let bodies = module.bodies();
        let callees = |caller: &Function| {
            caller.instructions().filter_map(|value| bodies[caller.direct_callee(value)?]).collect()
        };
        module.functions.iter().map(callees).collect()
    }

    /// Searches from each of `roots`, which must list every function. Their order decides where a
    /// cycle is cut.
    pub fn new(callees: Vec<Vec<usize>>, roots: impl IntoIterator<Item = usize>) -> CallGraph {
        let mut entered = vec![false; callees.len()];
        let postorder =
            roots.into_iter().flat_map(|root| search(&callees, root, &mut entered)).collect();
        CallGraph { callees, postorder }
    }

    /// The number of each function's wave.
    pub fn wave_of_each(&self) -> Vec<usize> {
        let mut waves = vec![None; self.callees.len()];
        for &caller in &self.postorder {
            // A callee without a wave is still waiting for this caller: that call closes a cycle.
            let last = self.callees[caller].iter().filter_map(|&callee| waves[callee]).max();
            waves[caller] = Some(last.map_or(0, |wave: usize| wave + 1));
        }
        waves.into_iter().flatten().collect()
    }

    /// The functions of each wave.
    pub fn waves(&self) -> Vec<Vec<usize>> {
        let wave_of = self.wave_of_each();
        let mut waves = vec![Vec::new(); wave_of.iter().max().map_or(0, |last| last + 1)];
        self.postorder.iter().for_each(|&function| waves[wave_of[function]].push(function));
        waves
    }

    /// Whether each function lies on a cycle. Against the calls and in reverse postorder, each
    /// search finds exactly one group of functions that all reach one another (Kosaraju).
    pub fn which_recurse(&self) -> Vec<bool> {
        let mut callers = vec![Vec::new(); self.callees.len()];
        for (caller, callees) in self.callees.iter().enumerate() {
            callees.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let [mut entered, mut recurses] = [(); 2].map(|()| vec![false; callers.len()]);
        for &root in self.postorder.iter().rev() {
            let group = search(&callers, root, &mut entered);
            for &member in &group {
                recurses[member] = group.len() > 1 || callers[member].contains(&member);
            }
        }
        recurses
    }
}

/// What `root` leads to that no earlier search has entered, in postorder.
fn search(edges: &[Vec<usize>], root: usize, entered: &mut [bool]) -> Vec<usize> {
    let mut enter = |node: usize| {
        (!std::mem::replace(&mut entered[node], true)).then(|| (node, edges[node].iter()))
    };
    // A chain of calls may be longer than our own stack is deep, so the path is kept here.
    let (mut path, mut postorder) = (Vec::from_iter(enter(root)), Vec::new());
    while let Some((node, rest)) = path.last_mut() {
        if let Some(&next) = rest.next() {
            path.extend(enter(next));
        } else {
            postorder.push(*node);
            path.pop();
        }
    }
    postorder
}
