//! The machine that the student compiles for, and how their code is linked and run on it.

use std::sync::Arc;

use cpu0_driver::{Compiler, Input, MemoryFiles, Options};
use cpu0_isa::{END_OF_CODE, Endian, Instruction, Op};
use cpu0_opt::Level;
use cpu0_sim::{Captured, Explained, Image, Run, Stop};
use itertools::Itertools;

use crate::frame::Failure;
use crate::options::BackEnd;

/// The chapter of the book that brings branches, and with them the filler of delay slots.
const CONTROL_FLOW: u8 = 8;
/// The warnings that fail a case. That of `sltiu` does not, since right code may draw it too.
const MISTAKES: [&str; 2] = ["status-word-clobber", "misaligned"];

pub struct Target {
    pub chapter: u8,
    options: Options,
}

/// How a run of the harness ended.
pub struct Ending {
    /// How many calls gave the right result, and what the latest gave.
    pub passed: usize,
    pub got: i64,
    /// Without those of `main`.
    pub cycles: u64,
    /// A broken rule, or a run without an end.
    pub trouble: Option<Failure>,
}

impl Target {
    pub fn new(choices: &BackEnd) -> Result<Target, String> {
        let complaint = |error| format!("--flag: {error}").replacen("error: ", "", 1);
        let mut options = Options::from_flags(&choices.flags).map_err(complaint)?;
        if options.call.is_some() || options.no_startup || options.strip {
            return Err("--flag: the lab needs its own `main`, the runtime and the symbols".into());
        }
        options.cpu = choices.mcpu.unwrap_or(options.cpu);
        options.endian = Some(choices.endian.or(options.endian).unwrap_or_default());
        options.separate_compilation = true;
        Ok(Target { chapter: choices.chapter.unwrap_or(u8::MAX), options })
    }

    /// The first lines of a module, as the book's clang writes them.
    pub fn heading(&self) -> String {
        let little_endian = self.options.endian == Some(Endian::Little);
        let empty = cpu0_llvm::write(&cpu0_ir::Module { little_endian, ..Default::default() });
        format!("{}\n\n", empty.trim_end())
    }

    /// For what is linked with the student's code. It can read no file.
    pub fn compiler(&self) -> Compiler {
        let mut options = self.options.clone();
        options.optimiser.level = Level::O1;
        options.empty_delay_slots |= self.chapter < CONTROL_FLOW;
        Compiler::with_host(options, Arc::new(MemoryFiles::default()))
    }

    /// The object that `cpu0cc -O2` makes.
    pub fn ours(&self, source: &Input) -> Option<Input> {
        let mut compiler = self.compiler().fresh(self.options.clone());
        compiler.options.optimiser.level = Level::O2;
        Some(Input::new("ours.o", compiler.to_object(source).ok()?.to_elf()))
    }

    pub fn run(&self, inputs: &[Input], most_instructions: u64) -> Result<Ending, Failure> {
        let executable = self.compiler().link(inputs).map_err(Failure::of_build)?;
        let mut run = self.start(&executable.to_elf(), most_instructions)?;
        let stop = run.finish(&mut Captured::default());
        let (machine, symbols) = (run.machine(), &run.machine().image().symbols);
        let word = |name, offset| {
            let address = symbols.named(name).map(|symbol| symbol.address + offset);
            address.and_then(|it| machine.memory().word(it)).unwrap_or_default()
        };
        let high = if machine.memory().endian() == Endian::Big { 0 } else { 4 };
        let got = i64::from(word("got", high)) << 32 | i64::from(word("got", 4 - high));
        let is_mistake = |it: &&Explained| it.is_fault() || MISTAKES.contains(&it.kind);
        let trouble = match (run.findings().iter().find(is_mistake), stop) {
            (Some(finding), _) => Some(Failure::new("fault", plain(finding))),
            (None, Stop::Exit(_)) => None,
            (None, _) => {
                let place = symbols.name_of(machine.pc());
                let cause =
                    format!("it is still running after {} instructions, at {place}", run.time());
                Some(Failure::new("endless", cause))
            }
        };
        let functions = run.profile().into_iter().flat_map(|profile| profile.functions);
        let cycles = functions.filter(|it| it.name != "main").map(|it| it.cost.cycles).sum();
        Ok(Ending { passed: word("passed", 0) as usize, got, cycles, trouble })
    }

    /// The finding of `cpu0cc --against`, if there is one.
    pub fn compare(
        &self,
        inputs: &[Input],
        source: &Input,
        most_instructions: u64,
    ) -> Option<String> {
        let linked = self.compiler().link_against(inputs, std::slice::from_ref(source));
        let (executable, reference) = linked.ok()?;
        let mut run = self.start(&executable.to_elf(), most_instructions).ok()?;
        cpu0_against::compare(&reference, &mut run, &mut Captured::default());
        let finding = run.findings().iter().find(|it| it.kind == cpu0_against::WRONG_VALUE);
        Some(plain(&without_suspects_in_main(finding?.clone())))
    }

    fn start(&self, executable: &[u8], most_instructions: u64) -> Result<Run, Failure> {
        let image = cpu0_sim::load(executable).map_err(|error| Failure::new("build", error))?;
        let mut options = cpu0_sim::Options::of(&image);
        (options.validate, options.profile) = (true, true);
        let is_early = self.chapter < CONTROL_FLOW && ends_at_its_return(&image);
        options.machine.delay_slots = !(self.options.lacks_delay_slots || is_early);
        options.machine.limits.instructions = most_instructions;
        Run::new(image, options).map_err(|error| Failure::new("build", error))
    }
}

/// Whether the first probe has nothing after its `ret`, as before the book fills delay slots.
fn ends_at_its_return(image: &Image) -> bool {
    let Some(probe) = image.symbols.named("f1") else { return false };
    let words = (probe.address..).step_by(4).map_while(|at| Some((at, image.word(at)?)));
    let is_return =
        |word| Instruction::decode(word, image.opcodes).is_some_and(|it| it.op == Op::Jr);
    let after = words.tuple_windows().find(|&((_, word), _)| is_return(word)).map(|pair| pair.1);
    after.is_some_and(|(at, word)| word == END_OF_CODE || image.symbols.at(at).next().is_some())
}

/// The comparison cannot know that `main` is right, and its tests lie next to each difference.
fn without_suspects_in_main(mut finding: Explained) -> Explained {
    finding.suspects.retain(|it| it.place.symbol.as_deref() != Some("main"));
    if let Some(first) = finding.suspects.first().filter(|it| it.place != finding.place) {
        (finding.place, finding.instruction) = (first.place.clone(), first.instruction.clone());
        finding.backtrace.clear();
    }
    finding
}

fn plain(finding: &Explained) -> String {
    anstream::adapter::strip_str(&finding.to_string()).to_string()
}
