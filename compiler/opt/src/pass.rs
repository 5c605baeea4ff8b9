//! A pass as a value: its code, and what the manager must know about it.

use std::fmt;
use std::sync::Arc;

use cpu0_ir::{Function, Module};

use crate::context::{Context, ModuleContext};

/// Why a pass gave up. Any error or string converts into it.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a pass returns: whether it changed anything, as a `bool` or a `Result<bool, Failure>`.
pub trait Changed {
    fn into_result(self) -> Result<bool, Failure>;
}

impl Changed for bool {
    fn into_result(self) -> Result<bool, Failure> {
        Ok(self)
    }
}

impl Changed for Result<bool, Failure> {
    fn into_result(self) -> Result<bool, Failure> {
        self
    }
}

/// A pass, built in or a user's own. Its clones share its code, and any state that that holds.
#[derive(Clone)]
pub struct Pass {
    /// What options, statistics and errors call it.
    pub name: String,
    /// What it does, in a line.
    pub summary: String,
    pub(crate) run: Run,
    /// Passes that run before it, to put the function in the form that it works best on.
    pub(crate) follows: Vec<Pass>,
    /// It has no state, and our tests have verified it. Of any other, the manager takes nothing on trust.
    pub(crate) is_built_in: bool,
    /// It reads the bodies of callees, which it and the function passes after it finish first.
    pub(crate) is_bottom_up: bool,
    /// It leaves all blocks and edges alone, so the cached analyses stay true.
    pub(crate) preserves_cfg: bool,
    /// It may make what the back end lacks, and so cannot run after legalisation.
    pub(crate) is_early: bool,
}

pub(crate) type FunctionPass =
    dyn Fn(&mut Function, &mut Context) -> Result<bool, Failure> + Send + Sync;
pub(crate) type ModulePass =
    dyn Fn(&mut Module, &mut ModuleContext) -> Result<bool, Failure> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Run {
    Function(Arc<FunctionPass>),
    Module(Arc<ModulePass>),
}

impl Pass {
    /// A pass that is given one function at a time, all of whose blocks are reachable.
    pub fn function<C: Changed>(
        name: impl Into<String>,
        run: impl Fn(&mut Function, &mut Context) -> C + Send + Sync + 'static,
    ) -> Pass {
        Pass::new(name.into(), Run::Function(Arc::new(move |it, with| run(it, with).into_result())))
    }

    /// A pass that is given the whole module.
    pub fn module<C: Changed>(
        name: impl Into<String>,
        run: impl Fn(&mut Module, &mut ModuleContext) -> C + Send + Sync + 'static,
    ) -> Pass {
        Pass::new(name.into(), Run::Module(Arc::new(move |it, with| run(it, with).into_result())))
    }

    fn new(name: String, run: Run) -> Pass {
        let (summary, follows, [is_built_in, is_bottom_up, preserves_cfg, is_early]) =
            Default::default();
        Pass { name, summary, run, follows, is_built_in, is_bottom_up, preserves_cfg, is_early }
    }

    /// Gives it a summary.
    pub fn described(self, summary: impl Into<String>) -> Pass {
        Pass { summary: summary.into(), ..self }
    }

    /// Has another pass run just before each run of this one, as `preheaders` does before `licm`.
    pub fn following(mut self, earlier: Pass) -> Pass {
        self.follows.push(earlier);
        self
    }

    pub(crate) fn bottom_up(self) -> Pass {
        Pass { is_bottom_up: true, ..self }
    }

    pub(crate) fn preserving_cfg(self) -> Pass {
        Pass { preserves_cfg: true, ..self }
    }

    pub(crate) fn early(self) -> Pass {
        Pass { is_early: true, ..self }
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(out)
    }
}
