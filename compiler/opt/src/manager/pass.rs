//! What the manager knows about a pass.

use cpu0_ir::{Function, Module};

use super::{Context, ModuleContext};

/// An entry of the table of passes.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// The analyses that are brought up to date before it runs.
    pub needs: &'static [Analysis],
    /// Passes that run before it, to put the function in the form that it works best on.
    pub follows: &'static [&'static str],
    /// Whether it leaves all blocks and edges alone, and so preserves every [`Analysis`].
    pub preserves_cfg: bool,
    /// Whether it may make what the back end lacks, and so does nothing after legalisation.
    pub before_legalisation: bool,
    pub(crate) run: Run,
}

/// An analysis that the manager caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    /// The dominator tree.
    Dominators,
    /// Dominance frontiers.
    Frontiers,
    /// The loop forest.
    Loops,
}

impl Analysis {
    /// Its name, for people.
    pub fn name(self) -> &'static str {
        match self {
            Analysis::Dominators => "dominators",
            Analysis::Frontiers => "frontiers",
            Analysis::Loops => "loops",
        }
    }
}

/// Changes one function, all of whose blocks are reachable, and says whether it did.
pub(crate) type FunctionPass = fn(&mut Function, &mut Context) -> bool;

/// Changes the module, and says whether it did.
pub(crate) type ModulePass = fn(&mut Module, &mut ModuleContext) -> bool;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Run {
    Function(FunctionPass),
    /// It reads the bodies of callees, which it and the function passes after it finish first.
    BottomUp(FunctionPass),
    Module(ModulePass),
}

impl Pass {
    pub(crate) const fn function(
        name: &'static str,
        run: FunctionPass,
        summary: &'static str,
    ) -> Pass {
        Pass::new(name, Run::Function(run), summary)
    }

    pub(crate) const fn bottom_up(
        name: &'static str,
        run: FunctionPass,
        summary: &'static str,
    ) -> Pass {
        Pass::new(name, Run::BottomUp(run), summary)
    }

    pub(crate) const fn module(name: &'static str, run: ModulePass, summary: &'static str) -> Pass {
        Pass::new(name, Run::Module(run), summary)
    }

    const fn new(name: &'static str, run: Run, summary: &'static str) -> Pass {
        Pass {
            name,
            summary,
            needs: &[],
            follows: &[],
            preserves_cfg: false,
            before_legalisation: false,
            run,
        }
    }

    pub(crate) const fn needing(self, needs: &'static [Analysis]) -> Pass {
        Pass { needs, ..self }
    }

    pub(crate) const fn following(self, follows: &'static [&'static str]) -> Pass {
        Pass { follows, ..self }
    }

    pub(crate) const fn preserving_cfg(self) -> Pass {
        Pass { preserves_cfg: true, ..self }
    }

    pub(crate) const fn early(self) -> Pass {
        Pass { before_legalisation: true, ..self }
    }

    /// Whether it works on the whole module, not on one function at a time.
    pub fn is_module_pass(&self) -> bool {
        matches!(self.run, Run::Module(_))
    }
}
