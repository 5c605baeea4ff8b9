//! Devices and their interrupts: the same on every engine, invisible to the code that they
//! interrupt, and on time.

use std::cell::Cell;
use std::sync::Arc;

use cpu0_isa::{Class, Endian, Instruction, Op, Opcodes, Reg, RegSet};
use cpu0_machine::{
    Captured, Config, Image, Input, Machine, Observer, Source, Step, Stop, Verdict,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::engines::{case, check, model, of_class};
use crate::support::{Ran, assemble, run, run_image, run_with, small};

fn runner(cases: u32) -> TestRunner {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(13), None);
    TestRunner::new(ProptestConfig { cases, rng_seed, failure_persistence, ..Default::default() })
}

/// In order of their cycles.
fn keys() -> impl Strategy<Value = Vec<(u64, u8)>> {
    vec((0..9000u64, b'a'..=b'z'), 0..12).prop_map(|mut keys| {
        keys.sort();
        keys
    })
}

fn typing(keys: &[(u64, u8)]) -> cpu0_machine::Script {
    keys.iter().map(|&(cycle, key)| (cycle, Input::Key(key))).collect()
}

fn taken(ran: &Ran) -> u64 {
    Source::ALL.map(|source| ran.machine.devices().line(source).latency.count).iter().sum()
}

/// The vector leads back to the start of the random code, which sets the devices going again.
#[test]
fn the_engines_agree_on_random_programs_that_are_interrupted() {
    let interrupts = Cell::new(0);
    let result = runner(300).run(&(case(), 1..6000u32, keys()), |(mut case, period, keys)| {
        let start = assemble(&format!(
            "lui $8, 0xff00; ld $2, 0x200($8); ld $3, 0x100($8); st $3, 0x300($8); ld $7, 0x108($8);
             bne $7, $0, 8; ori $7, $0, {period}; st $7, 0x108($8); st $0, 0x10c($8); ori $7, $0, 1;
             st $7, 0x110($8); st $7, 0x208($8); andi $sw, $sw, 0x1fff; ori $sw, $sw, 0x200"
        ));
        let start = start.into_iter().map(|word| Instruction::decode(word, Opcodes::Current));
        case.body.splice(..0, start.map(Option::unwrap));
        (case.config.bare, case.config.script) = (false, typing(&keys));
        interrupts.set(interrupts.get() + taken(&check(&case)));
        Ok(())
    });
    result.unwrap();
    assert!(interrupts.get() > 1000, "only {} interrupts", interrupts.get());
}

/// It prints a key if there is one, acknowledges the timer, and spoils the flags meanwhile.
const HANDLER: &str = "jmp 52; nop;
    st $sw, 0x1000($0); st $1, 0x1004($0); ld $1, 0x200($10); st $1, 0($10); cmp $sw, $1, $10;
    st $0, 0x10c($10); ld $1, 0x1004($0); ld $sw, 0x1000($0); andi $sw, $sw, 0x1fff; nop;
    ori $sw, $sw, 0x200; c0mov $pc, $epc";

/// `body` in a loop that ends. `control` is 1 to let the devices interrupt it.
fn looping(body: &[Instruction], period: u64, control: u32) -> Image {
    let (high, low) = (period >> 16, period & 0xffff);
    let mut words = assemble(&format!(
        "{HANDLER}; lui $10, 0xff00; lui $12, {high}; ori $12, $12, {low}; st $12, 0x108($10);
         ori $12, $0, {control}; st $12, 0x110($10); st $12, 0x208($10); ori $12, $0, 400;
         ori $sw, $sw, 0x200"
    ));
    words.extend(body.iter().map(|instruction| instruction.encode()));
    let back = -4 * (body.len() as i32 + 3);
    words.extend(assemble(&format!(
        "addiu $12, $12, -1; cmp $sw, $12, $0; jne $sw, {back}; addu $3, $3, $2;
         andi $sw, $sw, 3; ret $lr; nop"
    )));
    Image::from_words(&words, Endian::Big)
}

#[test]
fn a_right_handler_changes_nothing_and_loses_no_key() {
    let reserved = RegSet::from_iter([Reg::S1, Reg::FP, Reg::LR, Reg::SW]) | RegSet::EPC;
    let body = vec(of_class(&[Class::Alu, Class::Multiply]), 1..20).prop_map(|mut body| {
        body.retain(|it| {
            !(it.reads() | it.writes()).intersects(reserved) && !it.transfers_control()
        });
        body
    });
    // The handler stores a key straight after loading it.
    let model = model().prop_filter("no interlocks", |model| model.pipeline.interlocks);
    let interrupts = Cell::new(0);
    let result =
        runner(150).run(&(body, model, 0..6000u64, keys()), |(body, model, more, keys)| {
            let period = 14 * model.slowest_instruction() + more;
            let config = Config { model, script: typing(&keys), ..small() };
            let [quiet, busy] =
                [0, 1].map(|control| run_image(looping(&body, period, control), &config));
            let state = |ran: &Ran| {
                let registers = ran.machine.registers;
                (ran.stop, registers.general(), registers.hi, registers.lo)
            };
            assert_eq!((state(&quiet), taken(&quiet)), (state(&busy), 0));
            let come = keys.iter().filter(|key| key.0 <= busy.machine.cycles()).map(|key| key.1);
            let echoed =
                busy.host.output.iter().copied().chain(busy.machine.devices().waiting_keys());
            assert_eq!(Vec::from_iter(echoed), Vec::from_iter(come));
            interrupts.set(interrupts.get() + taken(&busy));
            Ok(())
        });
    result.unwrap();
    assert!(interrupts.get() > 500, "only {} interrupts", interrupts.get());
}

/// The rule of the manual, applied after every instruction with no look ahead.
#[derive(Default)]
struct PlainKeyboard {
    keys: Vec<u64>,
    read: usize,
    was_on: bool,
    latencies: Vec<u64>,
}

impl Observer for PlainKeyboard {
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        self.was_on = machine.registers[Reg::SW] & 0x200 != 0;
        let is_read = (instruction.op, instruction.immediate) == (Op::Ld, 0x200);
        self.read += usize::from(is_read);
        Ok(())
    }

    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        let wait = self.keys.get(self.read).and_then(|&came| machine.cycles().checked_sub(came));
        let is_on = step.interrupted || machine.registers[Reg::SW] & 0x200 != 0;
        let wait = wait.filter(|_| self.was_on && is_on && machine.after_delay_slot().is_none());
        assert_eq!(step.interrupted, wait.is_some(), "at cycle {}", machine.cycles());
        self.latencies.extend(wait);
        Ok(())
    }
}

#[test]
fn an_interrupt_comes_at_the_first_chance_and_its_latency_is_counted() {
    let body = vec(of_class(&[Class::Multiply]), 1..3);
    let result = runner(100).run(&(body, keys()), |(mut body, mut keys)| {
        body.retain(|it| it.writes().registers().all(|register| register < Reg::S1));
        keys.retain(|key| key.0 > 20);
        let config = Config { script: typing(&keys), ..small() };
        let mut machine = Machine::new(Arc::new(looping(&body, 0, 1)), &config).unwrap();
        let mut plain = PlainKeyboard::default();
        plain.keys.extend(keys.iter().map(|key| key.0));
        machine.run_observed(&mut Captured::default(), &mut plain, u64::MAX);
        let (counted, waits) = (machine.devices().line(Source::Keyboard).latency, plain.latencies);
        assert_eq!((counted.count, counted.total), (waits.len() as u64, waits.iter().sum()));
        assert_eq!(counted.most, waits.iter().copied().max().unwrap_or(0));
        Ok(())
    });
    result.unwrap();
}

#[test]
fn the_timer_keeps_its_beat_however_late_it_is_acknowledged() {
    // The store is made after cycle 6. The divisions then take the run past several ticks.
    let ran = run(
        "lui $7, 0xff00; ori $8, $0, 10; st $8, 0x108($7); ld $2, 0x10c($7); div $8, $8; div $8, $8;
         div $8, $8; ld $3, 0x10c($7); st $0, 0x10c($7); ld $4, 0x10c($7); ld $5, 0x100($7)",
    );
    assert_eq!([2, 3, 4, 5].map(|number| ran.register(number)), [0, 1, 0, 88]);
    assert_eq!(ran.machine.devices().next_tick(), Some(96));
}

#[test]
fn a_wrong_access_to_a_device_is_named() {
    let complaint = |text: &str, config: &Config| {
        let ran =
            run_with(&format!("lui $7, 0xff00; lui $8, 0xff10; lui $9, 0xff11; {text}"), config);
        assert_eq!(ran.stop, Stop::Fault);
        ran.machine.findings()[0].message.split_once(", ").unwrap().1.to_owned()
    };
    for (text, expected) in [
        ("st $0, 0x304($7)", "SWITCHES, which can only be read"),
        ("lbu $2, 0x203($7)", "KEYBOARD_DATA, which takes only whole words"),
        ("st $0, 2($8)", "the display, which takes only aligned accesses"),
        ("st $0, -4($8)", "in row -1 of a display that has 96"),
        ("ld $2, -16384($9)", "in row 96 of a display that has 96"),
    ] {
        assert_eq!(complaint(text, &small()), expected);
    }
    let bare = Config { bare: true, ..small() };
    assert_eq!(complaint("st $0, 0x300($7)", &bare), "LEDS, which the bare machine lacks");
}
