//! The compiler labs. Each gives the student's command a small program, as JSON, and is judged in
//! one of three ways: as an `analysis`, as a `transformation`, or as an `allocation`.
//!
//! All draw on the same programs: those in the folder `programs`, and those of `random`. `facts`
//! holds the right answers of the analyses, and `work` what each transformation must get done.

mod allocation;
mod analysis;
mod facts;
mod program;
mod random;
mod run;
mod shrink;
mod transformation;
mod work;

use crate::frame::{File, Lab, Suite, lazy};
use allocation::{Allocation, REGISTER_COUNTS};
use analysis::Analysis;
pub use program::{ENTRY, Program};
pub use run::arguments;
use transformation::{Goal, Transformation};

/// The passes that give a program the shape in which a back end gets it.
pub const TIDYING: &[&str] = &["promote", "simplify", "simplify-cfg", "dce"];

#[derive(Clone, Copy)]
pub struct CompilerLab {
    /// Names and texts.
    starter: &'static [(&'static str, &'static str)],
    /// C programs, each after a line `//// NAME`, beside those that every lab has.
    traps: &'static str,
    /// What the programs go through before the student sees them.
    passes: &'static [&'static str],
    judge: Judge,
}

#[derive(Clone, Copy)]
enum Judge {
    Analysis(analysis::Oracle),
    Transformation(Goal),
    Allocation,
}

/// A lab's handout with the section that all share, its skeleton, and the files that this imports.
macro_rules! starter {
    ($lab:literal, $skeleton:literal $(, $shared:literal)*) => {
        &[
            ("README.md", concat!(handout!($lab, "/README.md"), $(handout!("", $shared),)* handout!("", "checking.md"))),
            ($skeleton, handout!(concat!($lab, "/"), $skeleton)),
            ("ir.py", handout!("", "ir.py")),
        ]
    };
}

macro_rules! handout {
    ($folder:expr, $file:expr) => {
        include_str!(concat!("../../../handouts/", $folder, $file))
    };
}

pub const FUNCTION_INFO: CompilerLab = CompilerLab {
    starter: starter!("function-info", "function_info.py", "module.md"),
    traps: include_str!("../../../programs/calls.c"),
    passes: &["promote"],
    judge: Judge::Analysis(facts::function_info),
};

pub const LIVENESS: CompilerLab = CompilerLab {
    starter: starter!("liveness", "liveness.py", "module.md"),
    traps: "",
    passes: &["promote"],
    judge: Judge::Analysis(facts::liveness),
};

pub const AVAILABLE_EXPRESSIONS: CompilerLab = CompilerLab {
    starter: starter!("available-expressions", "available_expressions.py", "module.md"),
    traps: include_str!("../../../programs/expressions.c"),
    passes: &["promote"],
    judge: Judge::Analysis(facts::available_expressions),
};

pub const DOMINATORS: CompilerLab = CompilerLab {
    starter: starter!("dominators", "dominators.py", "module.md"),
    traps: "",
    passes: &["promote"],
    judge: Judge::Analysis(facts::dominators),
};

pub const LOCAL_OPTS: CompilerLab = CompilerLab {
    starter: starter!("local-opts", "local_opts.py", "module.md", "passes.md"),
    traps: include_str!("../../../programs/algebra.c"),
    passes: &["promote"],
    judge: Judge::Transformation(Goal { ours: "simplify", is_reached: work::local_opts }),
};

pub const SSA: CompilerLab = CompilerLab {
    starter: starter!("ssa", "ssa.py", "module.md", "passes.md"),
    traps: include_str!("../../../programs/slots.c"),
    passes: &[],
    judge: Judge::Transformation(Goal { ours: "promote", is_reached: work::ssa }),
};

pub const LICM: CompilerLab = CompilerLab {
    starter: starter!("licm", "licm.py", "module.md", "passes.md"),
    traps: include_str!("../../../programs/loops.c"),
    passes: &["promote", "rotate", "preheaders"],
    judge: Judge::Transformation(Goal { ours: "licm", is_reached: work::licm }),
};

pub const REGALLOC: CompilerLab = CompilerLab {
    starter: starter!("regalloc", "regalloc.py"),
    traps: "",
    passes: TIDYING,
    judge: Judge::Allocation,
};

impl Lab for CompilerLab {
    fn starter(&self) -> Vec<File> {
        self.starter.iter().map(|&(name, text)| File::new(name, text)).collect()
    }

    fn suite(&self, random: &mut fastrand::Rng) -> Result<Suite, String> {
        let (mut suite, passes) = (Suite::new(), self.passes);
        for (name, source) in self.sources(random) {
            let arguments = run::arguments(random);
            let program = move || Program::compile(&source, passes, arguments.clone());
            match self.judge {
                Judge::Analysis(oracle) => {
                    suite.push((name, lazy(move || Analysis::new(program(), oracle))));
                }
                Judge::Transformation(goal) => {
                    suite.push((name, lazy(move || Transformation::new(program(), goal))));
                }
                Judge::Allocation => suite.extend(REGISTER_COUNTS.map(|count| {
                    let program = program.clone();
                    (format!("{name}-{count}"), lazy(move || Allocation::new(program(), count)))
                })),
            }
        }
        Ok(suite)
    }
}

impl CompilerLab {
    /// Each case's name and C text, from tiny to real.
    fn sources(&self, random: &mut fastrand::Rng) -> Vec<(String, String)> {
        let written = [include_str!("../../../programs/flow.c"), self.traps];
        let mut all = Vec::from_iter(written.into_iter().flat_map(sections));
        all.sort_by_key(|(name, _)| name.starts_with("trap/"));
        all.extend(whole_programs(random));
        all
    }
}

/// The random programs and the real ones, by name.
pub fn whole_programs(random: &mut fastrand::Rng) -> Vec<(String, String)> {
    let drawn = (1..=10).map(|size| (format!("random/{size}"), random::program(size, random)));
    drawn.chain(sections(include_str!("../../../programs/real.c"))).collect()
}

/// Each program of a file, with the name from its line `//// NAME`.
pub fn sections(file: &str) -> impl Iterator<Item = (String, String)> {
    let sections = file.split("//// ").skip(1).filter_map(|section| section.split_once('\n'));
    sections.map(|(name, source)| (name.trim().into(), source.into()))
}
