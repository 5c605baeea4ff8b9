//! Passes over machine code in SSA form, which tidy up what selection exposed.

mod constants;
mod dead;
mod increments;
mod overlap;
mod repeated;

use cpu0_ir::analysis::{Cfg, DominatorTree, LoopForest};

pub use constants::hoist_constants;
pub use dead::{remove_dead_code, use_counts};
pub use increments::delay_increments;
pub use overlap::overlap_rounds;
pub use repeated::remove_repeated;

use crate::mir::Function;

/// The graph of a function, which only [`overlap_rounds`] changes.
pub struct Shape {
    pub cfg: Cfg,
    pub dominators: DominatorTree,
    pub loops: LoopForest,
}

impl Shape {
    pub fn of(function: &Function) -> Shape {
        let cfg = function.cfg();
        let dominators = DominatorTree::new(&cfg);
        let loops = LoopForest::new(&cfg, &dominators);
        Shape { cfg, dominators, loops }
    }
}
