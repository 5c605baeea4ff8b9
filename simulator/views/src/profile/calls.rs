//! What each call and each chain of calls cost.
//!
//! The shadow call stack says where calls start and end. A profile also shows a function that was
//! reached by a tail call, or by running on into it, as called from the one before. So one call may
//! have several *activations*, which all end with it.

use std::collections::BTreeMap;

use cpu0_calls::{CallStack, Meaning};
use cpu0_machine::{Machine, Step};
use rustc_hash::FxHashMap;

use super::cost::Cost;

/// Past either limit a chain of calls is folded: see [`Calls::chain`].
const LONGEST_CHAIN: u32 = 48;
const MOST_CHAINS: usize = 1 << 18;
/// Past this many activations, a new one takes the place of the latest.
const DEEPEST_STACK: usize = 1 << 21;

/// A function, by its address.
pub type Function = u32;

/// Calls from one place to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub caller: Function,
    pub site: u32,
    pub callee: Function,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Inclusive {
    pub calls: u64,
    pub cost: Cost,
    /// The cycles of those calls that were not inside another call of the same function.
    pub outermost_cycles: u64,
}

/// A function as reached by one chain of calls. A parent comes before its children.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    pub function: Function,
    pub parent: Option<usize>,
    pub depth: u32,
    pub self_cycles: u64,
}

#[derive(Clone)]
struct Activation {
    function: Function,
    edge: Option<Edge>,
    chain: usize,
    entered: Cost,
    /// It goes on with a call that was counted when its thread was switched out.
    is_resumed: bool,
}

#[derive(Clone)]
pub struct Calls {
    /// A call notes how many activations there were before it.
    shadow: CallStack<usize>,
    stack: Vec<Activation>,
    /// How many activations each function has.
    active: FxHashMap<Function, u32>,
    edges: FxHashMap<Edge, Inclusive>,
    chains: Vec<Chain>,
    children: FxHashMap<(usize, Function), usize>,
}

impl Calls {
    /// The addresses of the calls that are under way, the innermost first.
    pub fn sites(&self) -> impl Iterator<Item = u32> {
        self.shadow.sites()
    }

    pub fn new(machine: &Machine) -> Calls {
        let function = function_at(machine, machine.pc());
        let root = Activation {
            function,
            edge: None,
            chain: 0,
            entered: Cost::default(),
            is_resumed: false,
        };
        Calls {
            shadow: CallStack::new(machine),
            stack: vec![root],
            active: [(function, 1)].into_iter().collect(),
            edges: FxHashMap::default(),
            chains: vec![Chain { function, parent: None, depth: 0, self_cycles: 0 }],
            children: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn current(&self) -> Function {
        self.top().function
    }

    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.shadow.all().len()
    }

    /// The function whose frame holds an address on the stack.
    pub fn frame_owner(&self, address: u32) -> Function {
        let calls = self.shadow.all();
        let inner = calls.get(calls.partition_point(|call| call.stack_pointer > address));
        // The frame is that of the last activation before the next call.
        let caller = inner.and_then(|call| self.stack.get(call.note.checked_sub(1)?));
        caller.unwrap_or(self.top()).function
    }

    #[inline]
    pub fn charge(&mut self, cycles: u64) {
        let chain = self.top().chain;
        self.chains[chain].self_cycles += cycles;
    }

    /// Starts and ends the calls that a step does. `now` includes its cost.
    #[inline]
    pub fn follow(&mut self, machine: &Machine, step: &Step, now: Cost) {
        self.shadow.watch_stack_pointer(machine, step);
        if let Some(jump) = self.shadow.arrival(machine, step) {
            if self.shadow.resume_thread(jump) {
                self.reopen_calls(machine, now);
            }
            let meaning = self.shadow.classify(machine, jump);
            if meaning == Meaning::Call {
                self.shadow.enter(machine, jump, self.stack.len());
                self.push(function_at(machine, jump.target), jump.address, now);
            } else if let Some(call) = self.shadow.leave(meaning) {
                self.unwind_to(call.note, now);
            }
        }
        if step.interrupted {
            self.shadow.enter_interrupt(machine, self.stack.len());
            self.push(function_at(machine, machine.pc()), machine.registers.epc, now);
        }
    }

    /// The shadow stack now holds the calls of another thread, which get activations again.
    #[cold]
    fn reopen_calls(&mut self, machine: &Machine, now: Cost) {
        self.unwind_to(1, now);
        for index in 0..self.shadow.all().len() {
            let call = self.shadow.all()[index];
            // A tail call, or the jump at the vector, has led from the last callee to this caller.
            let (caller, first) = (function_at(machine, call.site), self.stack.len());
            if caller != self.current() {
                self.push(caller, self.top().function, now);
            }
            *self.shadow.note_mut(index) = self.stack.len();
            self.push(function_at(machine, call.callee), call.site, now);
            self.stack.iter_mut().skip(first).for_each(|it| it.is_resumed = true);
        }
    }

    /// Control has passed from `site` to another function without a call. Going back to one that
    /// the present call has been through keeps a cycle of tail calls from growing the stack.
    pub fn pass_on(&mut self, function: Function, site: u32, now: Cost) {
        let first = self.shadow.all().last().map_or(0, |call| call.note);
        match (first..self.stack.len()).rfind(|&index| self.stack[index].function == function) {
            Some(index) => self.unwind_to(index + 1, now),
            None => self.push(function, site, now),
        }
    }

    /// Ends the calls that are still open.
    pub fn finish(mut self, now: Cost) -> (BTreeMap<Edge, Inclusive>, Vec<Chain>) {
        self.unwind_to(1, now);
        (self.edges.into_iter().collect(), self.chains)
    }

    fn top(&self) -> &Activation {
        self.stack.last().expect("the root is never popped")
    }

    fn push(&mut self, function: Function, site: u32, now: Cost) {
        self.unwind_to(DEEPEST_STACK, now);
        let edge = Some(Edge { caller: self.current(), site, callee: function });
        let chain = self.chain(self.top().chain, function);
        *self.active.entry(function).or_default() += 1;
        self.stack.push(Activation { function, edge, chain, entered: now, is_resumed: false });
    }

    fn unwind_to(&mut self, length: usize, now: Cost) {
        for ended in self.stack.drain(length.clamp(1, self.stack.len())..).rev() {
            let cost = now - ended.entered;
            let remaining = self.active.get_mut(&ended.function).expect("it was counted");
            *remaining -= 1;
            // It lay wholly outside the scope.
            if cost.instructions == 0 {
                continue;
            }
            let inclusive =
                self.edges.entry(ended.edge.expect("only the root has no caller")).or_default();
            inclusive.calls += u64::from(!ended.is_resumed);
            inclusive.cost += cost;
            inclusive.outermost_cycles += if *remaining == 0 { cost.cycles } else { 0 };
        }
    }

    /// The chain that a call of `function` makes of `parent`. Direct recursion adds no link; and
    /// past the limits neither does any other, so that the tree stays small.
    fn chain(&mut self, parent: usize, function: Function) -> usize {
        if let Some(&known) = self.children.get(&(parent, function)) {
            return known;
        }
        let depth = self.chains[parent].depth + 1;
        let is_folding = depth > LONGEST_CHAIN || self.chains.len() > MOST_CHAINS;
        let ancestors = std::iter::successors(Some(parent), |&index| self.chains[index].parent);
        let mut ancestors = ancestors.take(if is_folding { usize::MAX } else { 1 });
        let chain =
            ancestors.find(|&index| self.chains[index].function == function).unwrap_or_else(|| {
                self.chains.push(Chain { function, parent: Some(parent), depth, self_cycles: 0 });
                self.chains.len() - 1
            });
        self.children.insert((parent, function), chain);
        chain
    }
}

/// Code without a symbol is known by the address at which it was entered.
fn function_at(machine: &Machine, address: u32) -> Function {
    machine.image().function_at(address).unwrap_or(address)
}
