//! The table of what can be printed.

macro_rules! topics {
    ($($topic:ident = $name:literal, $summary:literal;)*) => {
        /// Something that [`crate::print()`] can show.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Topic {
            $(#[doc = $summary] $topic,)*
        }

        impl Topic {
            pub const ALL: &[Topic] = &[$(Topic::$topic),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Topic::$topic => $name,)*
                }
            }

            /// What it shows, in a line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Topic::$topic => $summary,)*
                }
            }
        }
    };
}

topics! {
    FunctionInfo = "function-info", "Arguments, direct calls, blocks and instructions";
    Cfg = "cfg", "Blocks, the kind of each edge, and whether the graph is reducible";
    Dominators = "dominators", "The dominator tree";
    PostDominators = "post-dominators", "The post-dominator tree";
    Frontiers = "frontiers", "Dominance frontiers";
    PhiPlacement = "phi-placement", "Each variable's definitions, their iterated frontier, and its phis";
    ControlDependence = "control-dependence", "Which branch controls which block";
    Loops = "loops", "The nest of loops, with preheaders, latches and exits";
    DefUse = "def-use", "The users of each value";
    Liveness = "liveness", "The values that may yet be used";
    AvailableExpressions = "available-expressions", "The expressions that every path has computed";
    ReachingDefinitions = "reaching-definitions", "The stores whose effect may still be in memory";
    Licm = "licm", "What leaves each loop, and why the rest stays";
    Intervals = "intervals", "Slot indexes, live segments and weights";
    Regalloc = "regalloc", "Each assignment, eviction, split and spill, with its reason";
}

impl Topic {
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
        self.is_of_back_end()
            || matches!(
                self,
                Topic::DefUse | Topic::Liveness | Topic::AvailableExpressions | Topic::Licm
            )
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
