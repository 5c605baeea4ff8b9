//! Programs with the final state that the reference Verilog core gave them.

use std::sync::Arc;

use cpu0_isa::status;
use cpu0_machine::{Captured, Config, Engine, Image, Machine, Model, Stop};
use serde_json::Value;

use crate::support::ENGINES;

const VECTORS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/vectors/execution.jsonl");

fn words(text: &Value) -> Vec<u32> {
    text.as_str().unwrap().split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
}

fn check(vector: &Value, model: Model, engine: Engine) {
    let text = |key: &str| vector[key].as_str().unwrap();
    let name = format!("{} on {} with {engine:?}", text("name"), model.name);
    let expected_cycles = vector[&model.name].as_u64();
    let config = Config {
        model,
        engine,
        cpu: Some(text("cpu").parse().unwrap()),
        bare: true,
        interrupts: name.starts_with("interrupt"),
        ..Config::default()
    };
    let image = Image::from_words(&words(&vector["words"]), text("endian").parse().unwrap());
    let mut machine = Machine::new(Arc::new(image), &config).unwrap();
    let mut host = Captured::default();
    let stop = machine.run_to_end(&mut host);
    assert!(matches!(stop, Stop::Exit(_)), "{name}: {:?}", machine.findings());

    let mut registers = machine.registers.general();
    registers[15] &= !status::OVERFLOW;
    assert_eq!(registers[..], words(&vector["regs"]), "{name}");
    assert_eq!([machine.registers.hi], words(&vector["hi"])[..], "{name}");
    assert_eq!([machine.registers.lo], words(&vector["lo"])[..], "{name}");
    assert_eq!(host.output, text("console").as_bytes(), "{name}");
    if config.interrupts && expected_cycles.is_none() {
        return;
    }
    assert_eq!(Some(machine.cycles()), expected_cycles, "{name}");
    if !config.interrupts {
        assert_eq!(Some(machine.instructions()), vector["instructions"].as_u64(), "{name}");
    }
}

#[test]
fn every_vector_matches_on_both_models_and_every_engine() {
    let text = std::fs::read_to_string(VECTORS).unwrap();
    assert_eq!(text.lines().count(), 178);
    for line in text.lines() {
        let vector = serde_json::from_str(line).unwrap();
        for engine in ENGINES {
            check(&vector, Model::default(), engine);
            check(&vector, Model::multicycle(), engine);
        }
    }
}
