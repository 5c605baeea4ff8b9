//! Writing and running short programs.

use std::sync::Arc;

use cpu0_image::{Segment, Symbol, SymbolKind, Symbols};
use cpu0_isa::{CoReg, Endian, Instruction, Op, Operand, Reg};
use cpu0_machine::{Captured, Config, Engine, Image, Machine, Stop};

pub const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::Auto, Engine::Eager];

/// Where [`executable`] has its data, its `__cpu0_break` and the end of both.
pub const DATA: u32 = 0x1000;
pub const BREAK: u32 = 0x10fc;
pub const END: u32 = 0x1100;

/// Encodes instructions that are separated by `;`. A branch takes its raw offset.
pub fn assemble(text: &str) -> Vec<u32> {
    text.split(';').map(|line| encode(line.trim())).collect()
}

fn encode(line: &str) -> u32 {
    let mut tokens = line.split([' ', ',', '(', ')']).filter(|token| !token.is_empty());
    let mut next = || tokens.next().unwrap_or_else(|| panic!("`{line}` is incomplete"));
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap() as i32,
        None => text.parse().unwrap(),
    };
    let register = |text| Reg::from_name(text).unwrap();
    let Some(op) = Op::from_name(next()) else { return number(next()) as u32 };
    let mut instruction = Instruction::new(op);
    for operand in op.form().operands() {
        let token = next();
        match operand {
            Operand::Ra => instruction.ra = register(token),
            Operand::Rb => instruction.rb = register(token),
            Operand::Rc => instruction.rc = register(token),
            Operand::CoRa => instruction.ra = CoReg::from_name(token).unwrap().field(),
            Operand::CoRb => instruction.rb = CoReg::from_name(token).unwrap().field(),
            Operand::StatusWord => {}
            Operand::Immediate | Operand::Target => instruction.immediate = number(token),
            Operand::Address => {
                (instruction.immediate, instruction.rb) = (number(token), register(next()))
            }
        }
    }
    instruction.encode()
}

/// The program as our linker would lay it out: read-only code from 0, which ends in
/// `__cpu0_halt`, and then data.
pub fn executable(words: &[u32], endian: Endian) -> Image {
    let halt = assemble("addiu $lr, $0, -1; ret $lr; nop");
    let mut image = Image::from_words(&[words, &halt].concat(), endian);
    image.elf = Some(Vec::new());
    image.segments[0].is_writable = false;
    let mut bytes = vec![0; (BREAK - DATA) as usize];
    bytes.extend(endian.word_bytes(END));
    image.segments.push(Segment {
        address: DATA,
        bytes,
        size: END - DATA,
        is_writable: true,
        is_executable: false,
    });
    let symbol = |name: &str, address, size, kind| Symbol {
        name: name.into(),
        readable_name: None,
        address,
        size,
        kind,
        is_global: true,
    };
    image.symbols = Symbols::new(vec![
        symbol("__cpu0_halt", 4 * words.len() as u32, 12, SymbolKind::Function),
        symbol("__cpu0_break", BREAK, 4, SymbolKind::Object),
    ]);
    image
}

pub struct Ran {
    pub machine: Machine,
    pub host: Captured,
    pub stop: Stop,
}

impl Ran {
    pub fn register(&self, number: u8) -> u32 {
        self.machine.registers[Reg::new(number)]
    }

    /// Each as its severity, its kind and its address.
    pub fn findings(&self) -> String {
        let findings = self.machine.findings().iter();
        let findings = findings
            .map(|found| format!("{} {} {}", <&str>::from(found.severity), found.kind, found.pc));
        findings.collect::<Vec<_>>().join(", ")
    }

    /// Everything that must not depend on the engine.
    pub fn assert_same(&self, other: &Ran) {
        let (one, two) = (&self.machine, &other.machine);
        assert_eq!(one.findings(), two.findings());
        assert_eq!((self.stop, &self.host), (other.stop, &other.host));
        assert_eq!((one.pc(), one.after_delay_slot()), (two.pc(), two.after_delay_slot()));
        assert_eq!(one.registers, two.registers);
        assert_eq!((one.instructions(), one.cycles()), (two.instructions(), two.cycles()));
        assert_eq!(one.timing().scoreboard.counters, two.timing().scoreboard.counters);
        assert!(one.devices() == two.devices(), "the devices differ");
        assert!(one.memory() == two.memory(), "the memories differ");
    }
}

/// Runs `image` on every engine, which must agree.
pub fn run_image(image: Image, config: &Config) -> Ran {
    let image = Arc::new(image);
    let [interpreted, others @ ..] = ENGINES.map(|engine| {
        let mut machine =
            Machine::new(image.clone(), &Config { engine, ..config.clone() }).unwrap();
        let mut host = Captured::with_input(b"input");
        let stop = machine.run_to_end(&mut host);
        Ran { machine, host, stop }
    });
    others.iter().for_each(|other| interpreted.assert_same(other));
    interpreted
}

/// A configuration with little memory, which is quick to compare.
pub fn small() -> Config {
    Config { memory_size: Some(0x8000), ..Config::default() }
}

/// Runs `text` as an [`executable`].
pub fn run_with(text: &str, config: &Config) -> Ran {
    run_image(executable(&assemble(text), Endian::Big), config)
}

pub fn run(text: &str) -> Ran {
    run_with(text, &small())
}
