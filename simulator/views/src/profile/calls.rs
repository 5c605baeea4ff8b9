//! Follows calls and returns with a shadow stack, and keeps what each call and each chain cost.
//!
//! The machine has no notion of a function, so this goes by where control arrives. A linking jump
//! is a call, and a jump to the address that it linked is its return. Any other way into another
//! function is a `longjmp` if it lands inside one that is active, and else a tail call.

use std::collections::BTreeMap;

use cpu0_image::Symbols;
use cpu0_isa::{Class, Op};
use cpu0_timing::Transfer;
use rustc_hash::FxHashMap;

use super::cost::Cost;

/// Past either limit a chain of calls is folded: see [`Calls::chain`].
const LONGEST_CHAIN: u32 = 48;
const MOST_CHAINS: usize = 1 << 18;
/// A program that calls without ever returning must not fill the host's memory.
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
    return_address: Option<u32>,
    /// Whether it returns on behalf of the activation below it.
    is_tail: bool,
    stack_pointer: u32,
    entered: Cost,
}

/// Control has come to `address` from the instruction at `from`, by `transfer` or by running on.
pub struct Arrival {
    pub address: u32,
    pub from: u32,
    pub transfer: Option<Transfer>,
    /// The function whose symbol covers the address.
    pub function: Option<Function>,
    pub stack_pointer: u32,
    pub now: Cost,
}

#[derive(Clone)]
pub struct Calls {
    stack: Vec<Activation>,
    /// How many activations each function has.
    active: FxHashMap<Function, u32>,
    edges: FxHashMap<Edge, Inclusive>,
    chains: Vec<Chain>,
    children: FxHashMap<(usize, Function), usize>,
}

impl Calls {
    pub fn new(entry: u32, symbols: &Symbols) -> Calls {
        let function = symbols.locate(entry).map_or(entry, |place| place.symbol.address);
        let root = Activation {
            function,
            edge: None,
            chain: 0,
            return_address: None,
            is_tail: false,
            stack_pointer: u32::MAX,
            entered: Cost::default(),
        };
        Calls {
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

    #[inline]
    pub fn charge(&mut self, cycles: u64) {
        let chain = self.top().chain;
        self.chains[chain].self_cycles += cycles;
    }

    pub fn arrive(&mut self, arrival: &Arrival) {
        let function = arrival.function.unwrap_or(self.current());
        let is_at_start = arrival.function == Some(arrival.address);
        // `bal` also serves to read `$pc` in a long branch.
        let is_call = |transfer: &Transfer| match transfer.instruction.op {
            Op::Bal => is_at_start || function != self.current(),
            op => op.class() == Class::Call,
        };
        if let Some(call) = arrival.transfer.filter(is_call) {
            let return_address = call.address.wrapping_add(if call.has_delay_slot { 8 } else { 4 });
            return self.push(
                arrival.function.unwrap_or(arrival.address),
                Some(return_address),
                arrival,
            );
        }
        let is_indirect = arrival.transfer.is_some_and(|jump| jump.instruction.op == Op::Jr);
        if is_indirect && self.top().return_address == Some(arrival.address) {
            self.unwind_to(self.stack.len() - self.tail_callers().count() - 1, arrival.now);
        } else if function != self.current() {
            match self.resumed(function, is_at_start, arrival.stack_pointer) {
                Some(index) => self.unwind_to(index + 1, arrival.now),
                None => self.push(function, None, arrival),
            }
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

    /// The indices of the activations for which the top one will return, from the top down.
    fn tail_callers(&self) -> impl Iterator<Item = usize> {
        (0..self.stack.len() - 1).rev().take_while(|&index| self.stack[index + 1].is_tail)
    }

    /// The activation that a plain jump into `function` goes back to, if any. Going back in a
    /// cycle of tail calls keeps the stack from growing.
    fn resumed(&self, function: Function, is_at_start: bool, stack_pointer: u32) -> Option<usize> {
        self.active.get(&function).filter(|&&count| count > 0)?;
        if is_at_start {
            return self.tail_callers().find(|&index| self.stack[index].function == function);
        }
        self.stack
            .iter()
            .rposition(|held| held.function == function && held.stack_pointer >= stack_pointer)
    }

    /// Without a `return_address` this is a tail call.
    fn push(&mut self, function: Function, return_address: Option<u32>, arrival: &Arrival) {
        self.unwind_to(DEEPEST_STACK, arrival.now);
        let activation = Activation {
            function,
            edge: Some(Edge { caller: self.current(), site: arrival.from, callee: function }),
            chain: self.chain(self.top().chain, function),
            return_address: return_address.or(self.top().return_address),
            is_tail: return_address.is_none(),
            stack_pointer: arrival.stack_pointer,
            entered: arrival.now,
        };
        *self.active.entry(function).or_default() += 1;
        self.stack.push(activation);
    }

    fn unwind_to(&mut self, length: usize, now: Cost) {
        for ended in self.stack.drain(length.clamp(1, self.stack.len())..).rev() {
            let cost = now.since(&ended.entered);
            let remaining = self.active.get_mut(&ended.function).expect("it was counted");
            *remaining -= 1;
            let inclusive =
                self.edges.entry(ended.edge.expect("only the root has no caller")).or_default();
            inclusive.calls += 1;
            inclusive.cost.add(&cost);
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
