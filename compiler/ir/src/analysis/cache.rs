//! The analyses of the CFG, each computed when first asked for and kept until the CFG changes.

use std::rc::Rc;

use super::{Cfg, DominatorTree, LoopForest};
use crate::Function;

/// What is known about one function's CFG. Results are shared, so a pass can hold one while it
/// changes the function.
#[derive(Clone, Debug, Default)]
pub struct Analyses {
    cfg: Option<Rc<Cfg>>,
    dominators: Option<Rc<DominatorTree>>,
    loops: Option<Rc<LoopForest>>,
}

impl Analyses {
    /// The control-flow graph.
    pub fn cfg(&mut self, function: &Function) -> Rc<Cfg> {
        self.cfg.get_or_insert_with(|| Rc::new(Cfg::new(function))).clone()
    }

    /// The dominator tree.
    pub fn dominators(&mut self, function: &Function) -> Rc<DominatorTree> {
        let cfg = self.cfg(function);
        self.dominators.get_or_insert_with(|| Rc::new(DominatorTree::new(&cfg))).clone()
    }

    /// The loop forest.
    pub fn loops(&mut self, function: &Function) -> Rc<LoopForest> {
        let (cfg, dominators) = (self.cfg(function), self.dominators(function));
        self.loops.get_or_insert_with(|| Rc::new(LoopForest::new(&cfg, &dominators))).clone()
    }

    /// Forgets everything. Call it after adding or removing a block or an edge.
    pub fn invalidate(&mut self) {
        *self = Analyses::default();
    }
}
