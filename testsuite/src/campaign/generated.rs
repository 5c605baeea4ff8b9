//! Trials of our own generators' programs.

use std::path::Path;

use proptest::strategy::ValueTree;

use super::{Failure, Verdict, differs};
use crate::outline::{Dice, Outline};
use crate::tools::{self, Answer, Compiler, Options};
use crate::{c, ir};

const MOST_SHRINKING_STEPS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Ir,
}

impl Language {
    fn extension(self) -> &'static str {
        if self == Self::C { "c" } else { "ir" }
    }

    /// The program of an outline, in the byte order of `options`.
    pub fn program(self, outline: &Outline, options: &[String]) -> String {
        match self {
            Self::C => c::program(outline),
            Self::Ir => ir::program(outline, options.iter().any(|option| option == "-EL")),
        }
    }
}

/// Who says what a generated program should print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judge {
    /// The IR interpreter, on the unoptimised program.
    Interpreter,
    /// gcc for MIPS. It judges only big-endian C, but the front end too.
    Gcc,
}

/// Compares the simulator with the judge, under each set of options.
pub fn compare(
    compiler: &Compiler,
    language: Language,
    judge: Judge,
    outline: &Outline,
    settings: &[Options],
) -> Result<(), Failure> {
    let file = tempfile::Builder::new()
        .suffix(&format!(".{}", language.extension()))
        .tempfile()
        .expect("a temporary file can be made");
    let mut known: [Option<String>; 2] = [None, None];
    for options in settings {
        let source = language.program(outline, options);
        std::fs::write(&file, &source).expect("a temporary file can be written");
        let mut trial = || {
            let expected =
                match &mut known[usize::from(options.iter().any(|option| option == "-EL"))] {
                    Some(expected) => expected,
                    unknown => unknown.insert(expected(compiler, judge, file.path(), options)?),
                };
            differs(expected, compiler.validate(file.path(), options))
        };
        trial().map_err(|problem| Failure {
            source,
            extension: language.extension(),
            options: options.clone(),
            problem,
        })?;
    }
    Ok(())
}

fn expected(
    compiler: &Compiler,
    judge: Judge,
    source: &Path,
    options: &[String],
) -> Result<String, String> {
    match judge {
        Judge::Interpreter => compiler
            .interpret(source, options)
            .map_err(|error| format!("the interpreter failed: {error}")),
        Judge::Gcc => match tools::oracle(source, &[])? {
            Answer::Printed(text) => Ok(text),
            Answer::Slow => Err("the oracle did not finish".to_owned()),
            Answer::Misaligned => Err("the oracle made a misaligned access".to_owned()),
        },
    }
}

/// Tries the program of one seed, and shrinks it if it fails.
pub fn trial(
    compiler: &Compiler,
    language: Language,
    judge: Judge,
    seed: u64,
    settings: &[Options],
) -> Verdict {
    let mut tree = Outline::tree(seed);
    let Err(mut failure) = compare(compiler, language, judge, &tree.current(), settings) else {
        return Verdict::Passed;
    };
    let mut has_more = tree.simplify();
    for _ in 0..MOST_SHRINKING_STEPS {
        if !has_more {
            break;
        }
        has_more = match compare(
            compiler,
            language,
            judge,
            &tree.current(),
            std::slice::from_ref(&failure.options),
        ) {
            Ok(()) => tree.complicate(),
            Err(smaller) => {
                failure = smaller;
                tree.simplify()
            }
        };
    }
    Verdict::Failed(failure)
}

/// Options that strain the compiler, chosen by a seed: each allocator, few registers, other costs.
pub fn unusual_options(seed: u64) -> Options {
    let mut dice = Dice(seed);
    let mut options = Vec::new();
    if dice.one_in(3) {
        options.push(format!("--registers={}", 4 + dice.below(5)));
    }
    if dice.one_in(4) {
        options.push(format!("--regalloc={}", dice.pick(&["fifo", "priority"])));
    }
    for (option, rarity) in [
        ("--verify-each", 4),
        ("-mtune=multicycle", 6),
        ("-fPIC", 10),
        ("-g", 10),
        ("-mabi=s32", 8),
        ("-mlong-branches", 8),
    ] {
        options.extend(dice.one_in(rarity).then(|| option.to_owned()));
    }
    options
}

/// A random order of passes, with repeats.
pub fn random_passes(seed: u64) -> Vec<String> {
    let (mut dice, passes) = (Dice(seed), cpu0_opt::passes::all());
    let mut order = Vec::new();
    for _ in 0..=dice.below(12) {
        order.push(passes[dice.below(passes.len())].clone());
        let options = cpu0_opt::Options { passes: Some(order.clone()), ..Default::default() };
        if options.schedule().is_err() {
            order.pop(); // It cannot follow legalisation.
        }
    }
    order.into_iter().map(|pass| pass.name).collect()
}
