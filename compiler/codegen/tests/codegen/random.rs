//! Random legal IR must compute on the simulator what it does on the interpreter.
//!
//! The programs keep more values alive than there are registers, mix all the narrow types, and
//! nest branches, loops, switches, calls and memory accesses.

use std::fmt::Write;

use cpu0_codegen::Options;
use cpu0_isa::Opcodes;
use cpu0_regalloc::Algorithm;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{CPUS, GOALS, interpret, module, options, simulate};

const TYPES: [&str; 6] = ["i32", "i8", "i32", "i16", "i32", "i1"];
const OPERATORS: [&str; 16] = [
    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "rotl", "smulh", "umulh",
    "sdiv", "udiv", "srem", "urem",
];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const EDGES: [i64; 18] = [
    0,
    0,
    1,
    1,
    -1,
    2,
    7,
    31,
    32,
    127,
    255,
    -128,
    32767,
    32768,
    65535,
    -32768,
    0x7fff_ffff,
    -0x8000_0000,
];
const FUNCTIONS: usize = 4;
const MOST_PARAMETERS: usize = 9;

/// Writes functions in which variable `n`, of type `TYPES[n % 6]`, has the value `values[n]`.
struct Writer {
    state: u64,
    text: String,
    names: usize,
    block: String,
    values: Vec<String>,
    /// The parameter counts of the functions so far.
    callees: Vec<usize>,
    has_slot: bool,
}

fn type_of(variable: usize) -> &'static str {
    TYPES[variable % TYPES.len()]
}

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap()
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, instruction: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn open(&mut self, label: &str) {
        self.line(format!("{label}:"));
        self.block = label.to_string();
    }

    fn number(&mut self, ty: &str) -> String {
        let number = match self.below(4) {
            0 => self.below(1 << 31) as i64 * 2 + 1,
            1 => self.below(100) as i64,
            _ => self.pick(&EDGES),
        };
        (number & ((1 << width(ty)) - 1)).to_string()
    }

    fn resized(&mut self, variable: usize, ty: &str) -> String {
        let (value, from) = (self.values[variable].clone(), type_of(variable));
        let cast = if width(from) > width(ty) { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == ty { value } else { self.define(format!("{cast} {from} {value} to {ty}")) }
    }

    fn operand(&mut self, ty: &str) -> String {
        let variable = self.below(self.values.len());
        if self.below(4) == 0 { self.number(ty) } else { self.resized(variable, ty) }
    }

    fn condition(&mut self) -> String {
        if self.below(5) == 0 {
            return self.operand("i1");
        }
        let (ty, predicate) = (self.pick(&TYPES), self.pick(&PREDICATES));
        let (left, right) = (self.operand(ty), self.operand(ty));
        self.define(format!("cmp {predicate} {ty} {left}, {right}"))
    }

    fn address(&mut self, ty: &str) -> String {
        let mut pointer =
            if self.has_slot && self.below(2) == 0 { "$local" } else { "@memory" }.to_string();
        if self.below(2) == 0 {
            let index = self.operand("i32");
            let index = self.define(format!("and i32 {index}, 12"));
            pointer = self.define(format!("ptradd {pointer}, {index}"));
        }
        let offset = self.below(16) & !(width(ty) as usize / 8 - 1);
        self.define(format!("ptradd {pointer}, {offset}"))
    }

    fn call(&mut self) -> String {
        let callee = self.below(self.callees.len());
        let arguments: Vec<_> =
            (0..self.callees[callee]).map(|_| format!("i32 {}", self.operand("i32"))).collect();
        self.define(format!("call i32 @f{callee}({})", arguments.join(", ")))
    }

    fn expression(&mut self, ty: &'static str) -> String {
        let left = self.operand(ty);
        let instruction = match (self.below(12), ty) {
            (0..=3, "i1") => return self.condition(),
            (0, "i32") if !self.callees.is_empty() => return self.call(),
            (0, _) => format!("clz {ty} {left}"),
            (1 | 2, _) => format!("load {ty} {}", self.address(ty)),
            (3 | 4, _) => format!("select {ty} {}, {left}, {}", self.condition(), self.operand(ty)),
            (5, _) => return left,
            _ => {
                let operator = self.pick(if ty == "i1" { &OPERATORS[..6] } else { &OPERATORS });
                let is_shift = OPERATORS[6..10].contains(&operator);
                let mut right = self.operand(if is_shift { "i32" } else { ty });
                if OPERATORS[12..].contains(&operator) {
                    right = self.define(format!("or {ty} {right}, 1"));
                } else if is_shift && self.below(3) > 0 {
                    right = self.define(format!("and i32 {right}, 15"));
                }
                format!("{operator} {ty} {left}, {right}")
            }
        };
        self.define(instruction)
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..self.below(4 + 2 * depth) {
            match self.below(if depth == 0 { 7 } else { 11 }) {
                0 => {
                    let ty = self.pick(&TYPES[..4]);
                    let (value, address) = (self.operand(ty), self.address(ty));
                    self.line(format!("store {ty} {value}, {address}"));
                }
                1..=6 => {
                    let variable = self.below(self.values.len());
                    self.values[variable] = self.expression(type_of(variable));
                }
                7 | 8 => self.choice(2, depth - 1),
                9 => self.choice(4, 0),
                _ => self.repetition(depth - 1),
            }
        }
    }

    /// A branch or a switch, and the phis where its arms meet. The first arm may return instead.
    fn choice(&mut self, ways: usize, depth: usize) {
        let arms: Vec<_> = (0..ways).map(|_| self.name("arm")).collect();
        let terminator = if ways == 2 {
            format!("br {}, {}, {}", self.condition(), arms[0], arms[1])
        } else {
            self.switch(&arms)
        };
        self.line(terminator);
        let (before, join, mut ends) = (self.values.clone(), self.name("join"), Vec::new());
        for arm in &arms {
            self.values.clone_from(&before);
            self.open(arm);
            self.statements(depth);
            if *arm == arms[0] && self.below(6) == 0 {
                let result = self.expression("i32");
                self.line(format!("ret i32 {result}"));
            } else {
                self.line(format!("jump {join}"));
                ends.push((self.block.clone(), self.values.clone()));
            }
        }
        self.open(&join);
        for variable in (0..before.len()).filter(|&n| ends.iter().any(|end| end.1[n] != before[n]))
        {
            let incoming: Vec<_> =
                ends.iter().map(|end| format!("[{}, {}]", end.1[variable], end.0)).collect();
            self.values[variable] =
                self.define(format!("phi {} {}", type_of(variable), incoming.join(", ")));
        }
    }

    fn switch(&mut self, arms: &[String]) -> String {
        if self.below(4) == 0 {
            let cases: Vec<_> =
                (0..12).map(|case| format!("{}: {}", 2 * case, arms[1 + case % 3])).collect();
            return format!("switch i8 {}, {} [{}]", self.operand("i8"), arms[0], cases.join(", "));
        }
        let (value, first, spread) =
            (self.operand("i32"), self.pick(&[0, 3, -9]), self.pick(&[1, 2, 9]));
        let value = self.define(format!("srem i32 {value}, {}", 24 * spread));
        let (mut number, mut cases) = (first, Vec::new());
        for case in 0..3 + self.below(14) {
            cases.push(format!(
                "{number}: {}",
                arms[1 + if case < 3 { case } else { self.below(3) }]
            ));
            number += 1 + self.below(spread * spread) as i32;
        }
        format!("switch i32 {value}, {} [{}]", arms[0], cases.join(", "))
    }

    /// Three rounds, with a pointer that steps through memory.
    fn repetition(&mut self, depth: usize) {
        let (head, done, from) = (self.name("loop"), self.name("done"), self.block.clone());
        self.line(format!("jump {head}"));
        self.open(&head);
        let phis_at = self.text.len();
        let before = self.values.clone();
        let current: Vec<_> = before.iter().map(|_| self.name("%v")).collect();
        self.values.clone_from(&current);
        let (pointer, next) = (self.name("%p"), self.name("%p"));
        self.line(format!("{next} = ptradd {pointer}, 4"));
        self.values[0] = self.define(format!("load i32 {pointer}"));
        if self.below(2) == 0 {
            let (operator, factor) = (self.pick(&["mul", "umulh"]), self.operand("i32"));
            let product = self.define(format!("{operator} i32 {}, {factor}", self.values[0]));
            self.values[2] = self.define(format!("add i32 {}, {product}", self.values[2]));
        }
        self.statements(depth);
        if self.below(2) == 0 {
            self.line(format!("store i32 {}, {pointer}", self.values[2]));
        }
        let end = self.define("ptradd @memory, 12".to_string());
        let more = self.define(format!("cmp ne ptr {next}, {end}"));
        self.line(format!("br {more}, {head}, {done}"));
        let mut phis = format!("{pointer} = phi ptr [@memory, {from}], [{next}, {}]\n", self.block);
        for (n, name) in current.iter().enumerate() {
            writeln!(
                phis,
                "{name} = phi {} [{}, {from}], [{}, {}]",
                type_of(n),
                before[n],
                self.values[n],
                self.block
            )
            .unwrap();
        }
        self.text.insert_str(phis_at, &phis);
        self.open(&done);
    }

    fn function(&mut self) {
        let count = self.below(MOST_PARAMETERS + 1);
        let parameters: Vec<_> = (0..count).map(|n| format!("i32 %a{n}")).collect();
        let linkage = self.pick(&["", "internal"]);
        self.line(format!(
            "define i32 @f{}({}) {linkage} {{",
            self.callees.len(),
            parameters.join(", ")
        ));
        self.has_slot = self.below(3) == 0;
        self.line("$local = slot 32 align 4".to_string());
        self.open("entry");
        for offset in (0..32).step_by(4).take(if self.has_slot { 8 } else { 0 }) {
            let address = self.define(format!("ptradd $local, {offset}"));
            self.line(format!("store i32 {offset}, {address}"));
        }
        self.values = (0..self.pick(&[3, 6, 18])).map(|n| self.number(type_of(n))).collect();
        for n in (0..count).filter(|n| 2 * n < 18) {
            if let Some(value) = self.values.get_mut(2 * n) {
                *value = format!("%a{n}");
            }
        }
        self.statements(2);
        let mut sum = "0".to_string();
        for variable in 0..self.values.len() {
            let (word, turned) =
                (self.resized(variable, "i32"), self.define(format!("rotl i32 {sum}, 5")));
            sum = self.define(format!("add i32 {turned}, {word}"));
        }
        self.line(format!("ret i32 {sum}\n}}"));
        self.callees.push(count);
    }

    /// Calls each function a few times, and sums up the results and the memory.
    fn main(&mut self) {
        self.line("define i32 @main() {\nentry:".to_string());
        self.values = (0..5).map(|n| self.number(type_of(n))).collect();
        for round in 0..16 {
            let word = if round < 8 {
                self.call()
            } else {
                let address = self.define(format!("ptradd @memory, {}", 4 * (round - 8)));
                self.define(format!("load i32 {address}"))
            };
            let scaled = self.define(format!("mul i32 {}, 33", self.values[0]));
            self.values[0] = self.define(format!("xor i32 {scaled}, {word}"));
        }
        self.line(format!("ret i32 {}\n}}", self.values[0]));
    }
}

fn program(seed: u64) -> String {
    let order = if seed & 1 == 0 { "big" } else { "little" };
    let text = format!(
        "endian {order}\nglobal @memory size 32 align 4 = {{0: \"\\81b\\ffd\\00\\90ghij\"}}\n"
    );
    let mut writer = Writer {
        state: seed,
        text,
        names: 0,
        block: String::new(),
        values: Vec::new(),
        callees: Vec::new(),
        has_slot: false,
    };
    (0..FUNCTIONS).for_each(|_| writer.function());
    writer.main();
    writer.text
}

/// One of the less usual options, or none.
fn vary(options: &mut Options, choice: u64) {
    match choice % 12 {
        0 => options.position_independent = true,
        1 => options.opcodes = Opcodes::Legacy,
        2 => options.empty_delay_slots = true,
        3 => options.registers = Some(cpu0_codegen::FEWEST_REGISTERS),
        4 => options.allocator = Algorithm::named("fifo").unwrap(),
        5 => options.allocator = Algorithm::named("priority").unwrap(),
        6 | 7 => (options.near, options.near_tables) = (["memory".to_string()].into(), true),
        8 => options.debug = true,
        _ => {}
    }
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn random_programs_run_as_interpreted(seed: u64) {
        let text = program(seed);
        let module = module(&text);
        let expected = interpret(&module);
        for (round, goal) in (0..).zip(GOALS) {
            for cpu in CPUS {
                let mut options = options(goal, cpu);
                vary(&mut options, (seed >> 8) + round);
                prop_assert_eq!(simulate(&module, &options), expected, "{:?}\n{}", options, text);
            }
        }
    }
}
