//! Facts about a function, each kept in a side table that a change to the function may outdate.

mod cfg;
mod def_use;
mod dominators;
mod frontiers;
mod lists;
mod loops;

pub use cfg::{Cfg, EdgeKind};
pub use def_use::{DefUse, defining_blocks, use_counts};
pub use dominators::DominatorTree;
pub use frontiers::{Frontiers, PhiPlacement};
pub use loops::LoopForest;
