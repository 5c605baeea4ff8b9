//! The analyses of the IR, applied to machine code.

use cpu0_ir::analysis::{Cfg, DominatorTree, LoopForest};

/// The graph of a function, which holds until a pass changes an edge.
pub struct Shape {
    pub cfg: Cfg,
    pub dominators: DominatorTree,
    pub loops: LoopForest,
}

impl Shape {
    pub fn new(cfg: Cfg) -> Shape {
        let dominators = DominatorTree::new(&cfg);
        let loops = LoopForest::new(&cfg, &dominators);
        Shape { cfg, dominators, loops }
    }
}
