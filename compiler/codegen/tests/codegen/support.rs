use cpu0_codegen::{Goal, Options, Output};
use cpu0_elf::{AssemblerOptions, LinkOptions};
use cpu0_ir::{Module, interpret};
use cpu0_isa::{Cpu, Endian};
use cpu0_machine::{Config, Stop};

pub const GOALS: [Goal; 4] = [Goal::Plain, Goal::Pipeline, Goal::Multicycle, Goal::Size];
pub const CPUS: [Cpu; 2] = [Cpu::Cpu032I, Cpu::Cpu032II];

/// Calls `main` and prints the four bytes of its result. The exit status is 0 only if the
/// callee-saved registers and `$sp` came back as they were.
const START: &str = r#"
    .section .vectors,"ax",@progbits
    .globl _start
_start:
    lui $sp, 0xf0
    addiu $9, $zero, 9
    addiu $10, $zero, 10
    addiu $fp, $zero, 12
    jsub main
    nop
    lui $3, 0xff00
    .rept 4
    rol $2, $2, 8
    sb $2, 0($3)
    .endr
    lui $3, 0xf0
    xor $2, $sp, $3
    xori $9, $9, 9
    xori $10, $10, 10
    xori $fp, $fp, 12
    or $2, $2, $9
    or $2, $2, $10
    or $2, $2, $fp
    addiu $3, $zero, 1
    movn $2, $3, $2
    addiu $lr, $zero, -1
    ret $lr
    nop
"#;

pub fn options(goal: Goal, cpu: Cpu) -> Options {
    Options { goal, cpu, verify: true, ..Options::default() }
}

pub fn fast() -> Options {
    options(Goal::Pipeline, Cpu::Cpu032II)
}

pub fn module(text: &str) -> Module {
    let module = cpu0_ir::text::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    cpu0_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

pub fn compile(text: &str, options: &Options) -> Output {
    cpu0_codegen::compile(&module(text), options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The instructions of function `name`, each with single spaces.
pub fn code_of(name: &str, text: &str, options: &Options) -> Vec<String> {
    let assembly = compile(text, options).unit.to_string();
    let body = assembly.lines().skip_while(|line| *line != format!("{name}:")).skip(1);
    let body = body.take_while(|line| !line.starts_with("\t.size"));
    let instructions = body.filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
    instructions.map(|line| line.trim().replace('\t', " ")).collect()
}

/// The mnemonics of function `f`, separated by spaces.
pub fn mnemonics(text: &str, options: &Options) -> String {
    let code = code_of("f", text, options);
    code.iter().filter_map(|line| line.split(' ').next()).collect::<Vec<_>>().join(" ")
}

/// What `main` returns on the simulator, where any warning counts as a failure.
pub fn simulate(module: &Module, options: &Options) -> i32 {
    let output = cpu0_codegen::compile(module, options).unwrap();
    let endian = if module.little_endian { Endian::Little } else { Endian::Big };
    let Options { cpu, opcodes, position_independent, .. } = *options;
    let target =
        AssemblerOptions { cpu, endian, opcodes, position_independent, ..Default::default() };
    let start_target = AssemblerOptions { position_independent: false, ..target };
    let objects = [
        cpu0_elf::assemble_text("start", START.as_bytes(), &start_target),
        cpu0_elf::assemble("test", &output.unit, &target),
    ];
    let objects = objects.map(|object| object.unwrap().into());
    let link_options = LinkOptions { cpu, endian, opcodes, ..LinkOptions::default() };
    let executable = cpu0_elf::link(&objects, &|_| Ok(Vec::new()), &link_options).unwrap();
    let mut config = Config {
        bare: true,
        opcodes,
        memory_size: Some(16 << 20),
        delay_slots: !options.empty_delay_slots,
        ..Config::default()
    };
    config.limits.instructions = 20_000_000;
    let run = cpu0_machine::run(&executable.to_elf(), &config, &[]).unwrap();
    assert!(
        run.stop == Stop::Exit(0) && run.findings.is_empty(),
        "{options:?}\n{run:?}\n{}",
        output.unit
    );
    i32::from_be_bytes(run.output.try_into().unwrap())
}

pub fn interpret(module: &Module) -> i32 {
    let limits = interpret::Limits { memory: 1 << 22, steps: 20_000_000 };
    interpret::Machine::new(module, &mut Vec::new(), limits).unwrap().run(&[b"test"]).unwrap()
}

/// Checks that `main` returns `expected` for each goal on each CPU, and as PIC.
pub fn assert_returns(text: &str, expected: i32) {
    let module = module(text);
    let all = GOALS.into_iter().flat_map(|goal| CPUS.map(|cpu| options(goal, cpu)));
    for options in all.chain([Options { position_independent: true, ..fast() }]) {
        assert_eq!(simulate(&module, &options), expected, "{options:?}");
    }
}

/// Checks that `main` returns what the interpreter says, in both byte orders.
pub fn assert_as_interpreted(text: &str) {
    for order in ["big", "little"] {
        let text = format!("endian {order}\n{text}");
        assert_returns(&text, interpret(&module(&text)));
    }
}
