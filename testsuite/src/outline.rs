//! The skeleton of a random program: a tree of seeds.
//!
//! A generator turns each node into one statement, using only that node's seed. So any subtree can
//! be removed and the rest still means a valid program, which is what lets a failure shrink.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// A whole program.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Decides the types, variables and signatures.
    pub seed: u64,
    /// The body of each function. A function calls only itself and earlier ones.
    pub functions: Vec<Vec<Node>>,
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Node {
    pub seed: u64,
    /// How deep its expressions may be.
    pub depth: u32,
    /// None for a simple statement, one for a loop or a guard, more for a choice.
    pub bodies: Vec<Vec<Node>>,
}

impl Outline {
    pub fn strategy() -> impl Strategy<Value = Outline> {
        (any::<u64>().no_shrink(), prop::collection::vec(body(3, 9), 1..5))
            .prop_map(|(seed, functions)| Outline { seed, functions })
    }

    /// The outline of a seed, with the ways to shrink it.
    pub fn tree(seed: u64) -> impl ValueTree<Value = Outline> {
        Self::strategy()
            .new_tree(&mut TestRunner::new(seeded(seed, 1)))
            .expect("the strategy rejects nothing")
    }
}

/// Settings for a property test that gives the same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(seed: u64, cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|text| text.parse().ok()).unwrap_or(cases);
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 400,
        ..Config::default()
    }
}

fn body(nesting: u32, longest: usize) -> BoxedStrategy<Vec<Node>> {
    let bodies = match nesting.checked_sub(1).map(|inner| body(inner, 4)) {
        None => Just(Vec::new()).boxed(),
        Some(inner) => prop_oneof![
            6 => Just(Vec::new()),
            3 => prop::collection::vec(inner.clone(), 1),
            1 => prop::collection::vec(inner, 2..4),
        ]
        .boxed(),
    };
    let node = (any::<u64>().no_shrink(), 0..4_u32, bodies)
        .prop_map(|(seed, depth, bodies)| Node { seed, depth, bodies });
    prop::collection::vec(node, 0..=longest).boxed()
}

/// A stream of choices that depends on nothing but its seed (SplitMix64).
pub(crate) struct Dice(pub u64);

impl Dice {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A number of the kind that finds bugs: small, next to a power of two, or the negative of such.
    pub fn number(&mut self) -> u64 {
        let magnitude = match self.below(8) {
            0..3 => self.below(10) as u64,
            3 => self.below(300) as u64,
            4 => (1_u64 << self.below(64)).wrapping_add(self.below(3) as u64).wrapping_sub(1),
            5 | 6 => (1_u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63]))
                .wrapping_add(self.below(3) as u64)
                .wrapping_sub(1),
            _ => self.bits() >> self.below(48),
        };
        if self.one_in(4) { magnitude.wrapping_neg() } else { magnitude }
    }
}
