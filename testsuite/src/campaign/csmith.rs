//! Trials of Csmith's programs, against gcc for MIPS.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Failure, Verdict, differs};
use crate::tools::{self, Answer, Compiler, Options};

/// Where Csmith's programs and their results are kept.
pub struct Csmith {
    /// Holds `SEED.c`, with `SEED.expected`, or an empty `SEED.slow` if the oracle did not finish.
    pub cache: PathBuf,
    /// Holds `csmith.h`.
    pub headers: PathBuf,
}

impl Csmith {
    pub fn trial(&self, compiler: &Compiler, seed: u64, settings: &[Options]) -> Verdict {
        let source = self.cache.join(format!("{seed}.c"));
        let include = format!("-I{}", self.headers.display());
        let expected = match prepare(seed, &source, &include) {
            Ok(Some(expected)) => expected,
            Ok(None) => return Verdict::Slow,
            Err(problem) => return Verdict::Unjudged(problem),
        };
        for options in settings {
            let options = [options, std::slice::from_ref(&include)].concat();
            if let Err(problem) = differs(&expected, simulate(compiler, &source, &options)) {
                let source = fs::read_to_string(&source).unwrap_or_default();
                return Verdict::Failed(Failure { source, extension: "c", options, problem });
            }
        }
        Verdict::Passed
    }
}

/// Csmith sometimes reads a member of a packed struct through a plain pointer. A misaligned access
/// is let pass only if the unoptimised program makes one too; its result is still compared.
fn simulate(compiler: &Compiler, source: &Path, options: &[String]) -> Result<String, String> {
    let says = |run: &Result<String, String>, text| {
        run.as_ref().is_err_and(|complaint| complaint.contains(text))
    };
    let run = compiler.simulate(source, options);
    if says(&run, "misaligned") && says(&compiler.interpret(source, options), "is no multiple of") {
        return compiler.simulate_leniently(source, options);
    }
    run
}

/// Makes the program and asks the oracle, unless that has been done before.
fn prepare(seed: u64, source: &Path, include: &str) -> Result<Option<String>, String> {
    let (expected, slow) = (source.with_extension("expected"), source.with_extension("slow"));
    if slow.exists() {
        return Ok(None);
    }
    if let Ok(expected) = fs::read_to_string(&expected) {
        return Ok(Some(expected));
    }
    // An interrupted campaign must not leave half a file for the next one to believe.
    let write = |path: &Path, text: &str| {
        let unfinished = path.with_extension("part");
        fs::write(&unfinished, text)
            .and_then(|()| fs::rename(&unfinished, path))
            .map_err(|error| format!("{}: {error}", path.display()))
    };
    // A program that is misaligned there has no defined result, so the seed makes another.
    for options in [&[][..], &["--no-packed-struct"]] {
        write(source, &tools::csmith(seed, options)?)?;
        match tools::oracle(source, &[include.to_owned()])? {
            Answer::Printed(text) => return write(&expected, &text).map(|()| Some(text)),
            Answer::Slow => return write(&slow, "").map(|()| None),
            Answer::Misaligned => {}
        }
    }
    Err("the oracle makes a misaligned access even without packed structs".to_owned())
}
