//! Facts about a function, each kept in a side table that a change to the function may outdate.

mod aliases;
mod available;
mod cache;
mod cfg;
pub mod dataflow;
mod def_use;
mod dominators;
mod frequencies;
mod frontiers;
mod live_blocks;
mod liveness;
mod loops;
mod reaching;

pub use aliases::{Aliases, Origin, Overlap, Place};
pub use available::AvailableExpressions;
pub use cache::Analyses;
pub use cfg::{Cfg, EdgeKind};
pub use def_use::{DefUse, defining_blocks, use_counts};
pub use dominators::DominatorTree;
pub use frequencies::Frequencies;
pub use frontiers::{Frontiers, PhiPlacement};
pub use live_blocks::LiveBlocks;
pub use liveness::Liveness;
pub use loops::LoopForest;
pub use reaching::ReachingDefinitions;
