//! Compiles and runs `program.c` inside WebAssembly, and compares with what `cpu0cc` and `cpu0sim`
//! made of it. The module imports nothing, so it cannot print: its status names the step that
//! failed, and `run.js` puts that into words.

use cpu0_driver::{Compiler, Input, MemoryFiles};
use cpu0_sim::{Captured, Run};
use std::process::ExitCode;
use std::sync::Arc;

const EXECUTABLE: &[u8] = include_bytes!(concat!(env!("CPU0_NATIVE"), "/program.elf"));
const OUTPUT: &[u8] = include_bytes!(concat!(env!("CPU0_NATIVE"), "/output"));
const SUMMARY: &str = include_str!(concat!(env!("CPU0_NATIVE"), "/summary.json"));

enum Failure {
    NotCompiled = 1,
    OtherExecutable,
    NotLoaded,
    OtherOutput,
    OtherSummary,
}

fn compile() -> cpu0_driver::Result<Vec<u8>> {
    let options = cpu0_driver::Options::from_flags(["-O2"])?;
    let mut compiler = Compiler::with_host(options, Arc::new(MemoryFiles::default()));
    Ok(compiler.link(&[Input::new("program.c", include_str!("program.c"))])?.to_elf())
}

fn check() -> Result<(), Failure> {
    let executable = compile().or(Err(Failure::NotCompiled))?;
    if executable != EXECUTABLE {
        return Err(Failure::OtherExecutable);
    }

    let image = cpu0_sim::load(&executable).or(Err(Failure::NotLoaded))?;
    let mut options = cpu0_sim::Options { validate: true, ..cpu0_sim::Options::of(&image) };
    options.machine.arguments = vec![b"program.elf".to_vec()];
    let mut run = Run::new(image, options).or(Err(Failure::NotLoaded))?;
    let mut host = Captured::default();
    run.finish(&mut host);
    if host.output != OUTPUT {
        return Err(Failure::OtherOutput);
    }

    let native: Option<serde_json::Value> = serde_json::from_str(SUMMARY).ok();
    if native.is_none() || serde_json::to_value(run.summary()).ok() != native {
        return Err(Failure::OtherSummary);
    }
    Ok(())
}

fn main() -> ExitCode {
    check().map_or_else(|failure| ExitCode::from(failure as u8), |()| ExitCode::SUCCESS)
}
