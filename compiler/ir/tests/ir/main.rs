//! The IR's analyses against their naive definitions, and its text form, linker and interpreter.

mod aliases;
mod dataflow;
mod graphs;
mod interpret;
mod link;
mod text;

use cpu0_ir::{Function, Module, Value};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

fn module(text: &str) -> Module {
    cpu0_ir::text::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn named(function: &Function, name: &str) -> Value {
    *function.names.iter().find(|entry| entry.1 == name).expect("a value of that name").0
}
