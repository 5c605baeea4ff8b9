//! Facts about a function, each kept in a side table that a change to the function may outdate.

mod aliases;
mod available;
mod cache;
mod call_graph;
mod cfg;
pub mod dataflow;
mod def_use;
mod dominators;
mod frequencies;
mod frontiers;
mod liveness;
mod loops;
mod phi_placement;
mod reaching;

pub use aliases::{Aliases, Origin, Overlap, Place};
pub use available::AvailableExpressions;
pub use cache::Analyses;
pub use call_graph::CallGraph;
pub use cfg::{Cfg, EdgeKind};
pub use def_use::{DefUse, Homes, defining_blocks, use_counts};
pub use dominators::DominatorTree;
pub use frequencies::Frequencies;
pub use frontiers::Frontiers;
pub use liveness::Liveness;
pub use loops::LoopForest;
pub use phi_placement::PhiPlacement;
pub use reaching::ReachingDefinitions;
