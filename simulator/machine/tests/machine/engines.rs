//! On random programs and random machines, the interpreter, translated code and the clock-by-clock
//! pipeline agree: on state, on cycles and their causes, and on the place of every finding.

use std::sync::Arc;

use cpu0_isa::{Class, Cpu, Endian, Form, Instruction, Op, Opcodes, Reg};
use cpu0_machine::{Captured, Config, Engine, Image, Limits, Machine, Observer, Step, Stop};
use cpu0_timing::reference::Pipeline;
use cpu0_timing::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{DATA, Ran, assemble, executable, run_image, small};

/// Holds the address of the data, and is seldom overwritten.
const POINTER: Reg = Reg::S1;
const LONGEST_BODY: i32 = 40;

#[derive(Clone, Debug)]
pub struct Case {
    pub body: Vec<Instruction>,
    endian: Endian,
    /// Whether the code is read-only and the image has symbols.
    is_executable: bool,
    pub config: Config,
}

impl Case {
    /// The body in an endless loop, which only a limit, a fault or a stray jump leaves.
    fn image(&self) -> Image {
        let mut words =
            assemble(&format!("ori {POINTER}, $0, {DATA}; ori $sp, $0, 0x7000; ori $lr, $0, 12"));
        let body = self.body.iter().map(|each| each.encode_in(self.config.opcodes).unwrap_or(0));
        words.extend(body.chain([0; 8]));
        words.extend(assemble(&format!("jmp {}", 8 - 4 * words.len() as i32)));
        // Some of the code must lie above the null page, for a store there to be told apart.
        words.extend([0; 64]);
        match self.is_executable {
            true => executable(&words, self.endian),
            false => Image::from_words(&words, self.endian),
        }
    }
}

fn register() -> impl Strategy<Value = Reg> {
    let ordinary = select(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12][..]);
    prop_oneof![20 => 1..4u8, 40 => ordinary, 1 => 0..16u8, 1 => Just(15)].prop_map(Reg::new)
}

/// `op` with its fields filled in, but for those that it lacks.
fn fields(op: impl Strategy<Value = Op>) -> impl Strategy<Value = Instruction> {
    let immediate = prop_oneof![-3..34, select(&[0x7fff, 0x8000, 0xffff, 0x6200][..]), 0..0x10000];
    (op, register(), register(), register(), immediate).prop_map(|(op, ra, rb, rc, immediate)| {
        let word = Instruction { op, ra, rb, rc, immediate }.encode();
        Instruction::decode(word, Opcodes::Current).unwrap_or(Instruction::NOP)
    })
}

pub fn of_class(classes: &'static [Class]) -> impl Strategy<Value = Instruction> {
    fields(select(
        Op::ALL.iter().copied().filter(|op| classes.contains(&op.class())).collect::<Vec<_>>(),
    ))
}

/// An instruction that may stand in a delay slot.
fn plain() -> impl Strategy<Value = Instruction> {
    let base = prop_oneof![20 => Just(POINTER), 10 => Just(Reg::SP), 1 => register()];
    let offset =
        prop_oneof![30 => (0..8).prop_map(|word| 4 * word), 2 => -4..32, 1 => 0xff8..0x1004];
    let access = (of_class(&[Class::Load, Class::Store]), base, offset);
    let push = (-300..200).prop_map(|words| Instruction {
        ra: Reg::SP,
        rb: Reg::SP,
        immediate: 4 * words,
        ..Instruction::new(Op::Addiu)
    });
    let divide = (of_class(&[Class::Divide]), prop_oneof![5 => Just(POINTER), 1 => register()]);
    prop_oneof![
        60 => of_class(&[Class::Alu, Class::Nop]),
        25 => access.prop_map(|(access, rb, immediate)| Instruction { rb, immediate, ..access }),
        6 => of_class(&[Class::Multiply]),
        3 => divide.prop_map(|(divide, rb)| Instruction { rb, ..divide }),
        1 => push,
    ]
}

/// A few instructions that belong together.
fn phrase() -> impl Strategy<Value = Vec<Instruction>> {
    let code_address = || (3..LONGEST_BODY).prop_map(|word| 4 * word);
    let transfer = of_class(&[Class::Branch, Class::Jump, Class::Call]);
    let jump =
        (transfer, -6..8, code_address(), plain()).prop_map(|(jump, words, address, slot)| {
            let aim = Instruction { ra: Reg::T9, immediate: address, ..Instruction::new(Op::Ori) };
            match jump.op.form() {
                Form::One if words < 0 => vec![Instruction { ra: Reg::LR, ..jump }, slot],
                Form::One => vec![aim, Instruction { ra: Reg::T9, ..jump }, slot],
                Form::CallRegister => {
                    vec![aim, Instruction { rb: Reg::T9, ..Instruction::new(Op::Jalr) }, slot]
                }
                _ => vec![Instruction { immediate: 4 * words, ..jump }, slot],
            }
        });
    let at = |op, ra, immediate| Instruction { ra, immediate, ..Instruction::new(op) };
    let copy_code = (code_address(), code_address())
        .prop_map(move |(from, to)| vec![at(Op::Ld, Reg::T0, from), at(Op::St, Reg::T0, to)]);
    let patch_code = (register(), code_address(), 1..3)
        .prop_map(move |(ra, to, byte)| vec![at(Op::Sb, ra, to + byte)]);
    let print = register().prop_map(move |ra| {
        vec![at(Op::Lui, Reg::T1, 0xff00), Instruction { rb: Reg::T1, ..at(Op::Sb, ra, 0) }]
    });
    prop_oneof![
        160 => plain().prop_map(|instruction| vec![instruction]),
        40 => jump,
        2 => copy_code,
        2 => patch_code,
        2 => print,
        1 => Just(vec![at(Op::St, Reg::T0, 256)]),
        2 => fields(select(Op::ALL)).prop_map(|instruction| vec![instruction]),
    ]
}

fn pipeline() -> impl Strategy<Value = PipelineModel> {
    use BranchStage::*;
    let latency = || prop_oneof![9 => 1..6u32, 1 => 1..=200u32];
    let stage = select(&[Decode, EarlyExecute, Execute, Memory][..]);
    (any::<bool>(), proptest::bool::weighted(0.85), latency(), latency(), latency(), stage)
        .prop_map(|(forwarding, interlocks, load, multiply, divide, branch_stage)| PipelineModel {
            forwarding,
            interlocks,
            costs: cpu0_isa::Costs { load, multiply, divide },
            branch_stage,
        })
}

fn cache(line: u32) -> impl Strategy<Value = CacheModel> {
    let replacement = select(&[Replacement::Lru, Replacement::Fifo, Replacement::Random][..]);
    let write_policy = select(&[WritePolicy::WriteBack, WritePolicy::WriteThrough][..]);
    (0..3, 1..4u32, replacement, write_policy, any::<bool>(), 0..9u32, 0..3u32).prop_map(
        move |(
            set_bits,
            ways,
            replacement,
            write_policy,
            write_allocate,
            miss_penalty,
            write_penalty,
        )| {
            let size = (line * ways) << set_bits;
            CacheModel {
                size,
                line,
                ways,
                replacement,
                write_policy,
                write_allocate,
                miss_penalty,
                write_penalty,
            }
        },
    )
}

/// Most have a cost that can be known beforehand, since only those are translated.
pub fn model() -> impl Strategy<Value = Model> {
    use PredictorKind::*;
    let predictor = |kind, tables| PredictorModel {
        kind,
        entries: 8,
        history_bits: 2,
        target_buffer: 4 * tables,
        return_stack: 2 * tables,
    };
    let fixed = (pipeline(), select(&[NotTaken, Taken, BackwardTaken][..])).prop_map(
        move |(pipeline, kind)| Model {
            pipeline,
            predictor: Some(predictor(kind, 0)),
            ..Model::default()
        },
    );
    let kind = select(&[Taken, OneBit, TwoBit, Gshare][..]);
    let caches = [8, 8, 16].map(|line| proptest::option::of(cache(line)));
    let learning =
        (pipeline(), kind, 0..2u32, caches).prop_map(move |(pipeline, kind, tables, caches)| {
            let [instruction_cache, data_cache, second_level_cache] = caches;
            let predictor = Some(predictor(kind, tables));
            Model {
                pipeline,
                predictor,
                instruction_cache,
                data_cache,
                second_level_cache,
                ..Model::default()
            }
        });
    let unpipelined =
        select(&["multicycle", "single-cycle"][..]).prop_map(|it| Model::preset(it).unwrap());
    prop_oneof![3 => Just(Model::default()), 1 => unpipelined, 4 => fixed, 2 => learning]
}

pub fn case() -> impl Strategy<Value = Case> {
    let body = proptest::collection::vec(phrase(), 1..LONGEST_BODY as usize);
    let rarely = [0.1, 0.1, 0.1, 0.2, 0.05, 0.02].map(proptest::bool::weighted);
    let limits = (200..6000u64, prop_oneof![Just(u64::MAX), 1..30_000u64], 1..300u64);
    (body, any::<[bool; 2]>(), model(), rarely, limits).prop_map(
        |(body, [is_big, is_executable], model, rarely, (instructions, cycles, output))| {
            let [interrupts, no_delay_slots, is_legacy, no_checks, strict, is_first_cpu] = rarely;
            let config = Config {
                model,
                interrupts,
                strict,
                bare: true,
                delay_slots: !no_delay_slots,
                checks: !no_checks,
                cpu: is_first_cpu.then_some(Cpu::Cpu032I),
                opcodes: if is_legacy { Opcodes::Legacy } else { Opcodes::Current },
                limits: Limits { instructions, cycles, output },
                ..small()
            };
            let endian = if is_big { Endian::Big } else { Endian::Little };
            Case { body: body.concat(), endian, is_executable, config }
        },
    )
}

struct ClockByClock(Pipeline);

impl Observer for ClockByClock {
    fn after(&mut self, _: &mut Machine, step: &Step) -> Result<(), Stop> {
        self.0.feed(step.work());
        Ok(())
    }
}

/// Runs the case in pieces, each on a snapshot of the one before.
fn run_in_pieces(case: &Case, mut piece: impl FnMut(&mut Machine, &mut Captured) -> Stop) -> Ran {
    let config = Config { engine: Engine::Eager, ..case.config.clone() };
    let mut machine = Machine::new(Arc::new(case.image()), &config).unwrap();
    let mut host = Captured::with_input(b"input");
    loop {
        match piece(&mut machine, &mut host) {
            Stop::Paused => machine = machine.clone(),
            stop => return Ran { machine, host, stop },
        }
    }
}

pub fn check(case: &Case) -> Ran {
    let whole = run_image(case.image(), &case.config);
    whole.assert_same(&run_in_pieces(case, |machine, host| machine.run(host, 1777)));

    let mut clock = ClockByClock(Pipeline::new(case.config.model.pipeline));
    whole.assert_same(&run_in_pieces(case, |machine, host| {
        machine.run_observed(host, &mut clock, 999)
    }));
    let (machine, timing) = (&whole.machine, whole.machine.timing());
    assert_eq!(
        machine.instructions() + timing.scoreboard.fill() + timing.stalls().total(),
        machine.cycles()
    );
    if case.config.model.organisation == Organisation::Pipeline {
        clock.0.drain();
        let mut stalls = Stalls::default();
        while let Some(passage) = clock.0.take_finished() {
            stalls.add_times(&passage.stalls, 1);
        }
        assert_eq!((clock.0.cycle(), stalls), (machine.cycles(), timing.stalls()));
    }
    whole
}

/// `PROPTEST_CASES` asks for a longer search.
#[test]
fn the_engines_and_the_reference_pipeline_agree() {
    let mut settings = ProptestConfig {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(7),
        ..ProptestConfig::default()
    };
    settings.cases = settings.cases.max(1500);
    let endings = std::cell::RefCell::new(std::collections::BTreeSet::new());
    let result = TestRunner::new(settings).run(&case(), |case| {
        let ran = check(&case);
        endings.borrow_mut().extend(ran.machine.findings().iter().map(|finding| finding.kind));
        endings.borrow_mut().extend(if let Stop::Limit(limit) = ran.stop {
            Some(limit.name())
        } else {
            None
        });
        Ok(())
    });
    result.unwrap();
    // The search is worth something only if it reaches every check and every limit.
    assert_eq!(
        Vec::from_iter(endings.into_inner()).join(" "),
        "bad-address branch-in-delay-slot cycles divide-by-zero illegal-instruction instructions \
         misaligned null-access output read-only-write sltiu-immediate stack-overflow stale-value \
         status-word-clobber wild-halt wrong-cpu"
    );
}
