//! Counts the spills, reloads and copies that a program executes.

use std::error::Error;
use std::sync::Arc;

use cpu0_codegen::{Goal, Overhead};
use cpu0_driver::{Compiler, Input, Options};
use cpu0_machine::{Captured, Config, Image, Machine, Observer, Step, Stop};

/// What one run executed. The first three leave out the library, and saving registers for a caller.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub spills: u64,
    pub reloads: u64,
    pub copies: u64,
    pub cycles: u64,
}

/// An executable that knows which of its instructions are the register allocator's.
pub struct Marked {
    image: Arc<Image>,
    /// For each word of memory.
    overheads: Vec<Option<Overhead>>,
}

impl Marked {
    /// Compiles C files as one module, for the pipeline.
    pub fn compile(inputs: &[Input], options: Options) -> Result<Self, Box<dyn Error>> {
        let back_end = cpu0_codegen::Options {
            cpu: options.cpu,
            goal: Goal::Pipeline,
            allocator: options.allocator.clone(),
            registers: options.registers,
            listings: true,
            ..cpu0_codegen::Options::default()
        };
        let mut compiler = Compiler::new(options);
        let modules = inputs.iter().map(|input| compiler.to_ir(input)).collect::<Result<_, _>>()?;
        let mut module = cpu0_ir::link(modules)?;
        compiler.optimise(&mut module)?;
        let output = cpu0_codegen::compile(&module, &back_end)?;
        let executable =
            compiler.link(&[Input::new("program.s", output.unit.to_string())])?.to_elf();
        let image = Image::from_elf(&executable).map_err(|error| error.to_string())?;

        let mut overheads = vec![None; image.end() as usize / 4 + 1];
        for listing in &output.listings {
            // The linker drops the functions that nothing reaches.
            let Some(symbol) = image.symbols.named(&listing.function) else { continue };
            for &(offset, overhead) in &listing.overheads {
                overheads[(symbol.address + offset) as usize / 4] = Some(overhead);
            }
        }
        Ok(Self { image: Arc::new(image), overheads })
    }

    /// Runs the program, which must succeed.
    pub fn run(&self, input: &[u8]) -> Result<Counts, Box<dyn Error>> {
        let mut machine = Machine::new(self.image.clone(), &Config::default())
            .map_err(|error| error.to_string())?;
        let mut host = Captured::with_input(input);
        let mut counter = Counter { overheads: &self.overheads, counts: Counts::default() };
        match machine.run_observed(&mut host, &mut counter, u64::MAX).exit_code() {
            0 => Ok(Counts { cycles: machine.cycles(), ..counter.counts }),
            status => Err(format!("the program ended with status {status}").into()),
        }
    }
}

struct Counter<'a> {
    overheads: &'a [Option<Overhead>],
    counts: Counts,
}

impl Observer for Counter<'_> {
    fn after(&mut self, _: &mut Machine, step: &Step) -> Result<(), Stop> {
        match self.overheads.get(step.address as usize / 4).copied().flatten() {
            Some(Overhead::Spill) => self.counts.spills += 1,
            Some(Overhead::Reload) => self.counts.reloads += 1,
            Some(Overhead::Copy) => self.counts.copies += 1,
            None => {}
        }
        Ok(())
    }
}
