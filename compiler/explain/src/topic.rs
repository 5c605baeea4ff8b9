//! The table of what can be printed.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// Something that [`crate::print()`] can show. The comment of each is its line in `--help`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Topic {
    /// Arguments, direct calls, blocks and instructions
    FunctionInfo,
    /// Blocks, the kind of each edge, and whether the graph is reducible
    Cfg,
    /// The dominator tree
    Dominators,
    /// The post-dominator tree
    PostDominators,
    /// Dominance frontiers
    Frontiers,
    /// Each variable's definitions, their iterated frontier, and its phis
    PhiPlacement,
    /// Which branch controls which block
    ControlDependence,
    /// The nest of loops, with preheaders, latches and exits
    Loops,
    /// The users of each value
    DefUse,
    /// The values that may yet be used
    Liveness,
    /// The expressions that every path has computed
    AvailableExpressions,
    /// The stores whose effect may still be in memory
    ReachingDefinitions,
    /// What leaves each loop, and why the rest stays
    Licm,
    /// Slot indexes, live segments and weights
    Intervals,
    /// Each assignment, eviction, split and spill, with its reason
    Regalloc,
}

impl Topic {
    pub const ALL: &[Topic] = Topic::VARIANTS;

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it shows, in a line.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Whether it is the solution of a dataflow problem, and so has iterations.
    pub(crate) fn is_dataflow(self) -> bool {
        matches!(self, Topic::Liveness | Topic::AvailableExpressions | Topic::ReachingDefinitions)
    }

    /// Whether it can be written as DOT.
    pub(crate) fn is_graph(self) -> bool {
        !self.is_of_back_end()
            && !matches!(self, Topic::FunctionInfo | Topic::PhiPlacement | Topic::Licm)
    }

    pub(crate) fn is_of_back_end(self) -> bool {
        matches!(self, Topic::Intervals | Topic::Regalloc)
    }

    /// Whether it says little while the variables still live in stack slots.
    pub(crate) fn needs_promotion(self) -> bool {
        use Topic::{AvailableExpressions, DefUse, Licm, Liveness};
        self.is_of_back_end() || matches!(self, DefUse | Liveness | AvailableExpressions | Licm)
    }

    /// The pass whose work it gives an account of.
    pub(crate) fn pass(self) -> Option<&'static str> {
        match self {
            Topic::PhiPlacement => Some("promote"),
            Topic::Licm => Some("licm"),
            _ => None,
        }
    }

    /// The pass that leaves it little to show.
    pub(crate) fn spoiler(self) -> Option<&'static str> {
        self.pass().or((self == Topic::ReachingDefinitions).then_some("promote"))
    }
}
