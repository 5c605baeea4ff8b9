//! The one cost model, which the optimiser, the scheduler and the simulated pipeline all consult.

use crate::{Class, Op};

/// The latencies of a machine: how many cycles after an operation enters EX a reader of its result
/// may do so, given forwarding. Whatever is not listed takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Costs {
    pub load: u32,
    /// Multiplications and divisions share one unit, which is busy for the whole latency.
    pub multiply: u32,
    pub divide: u32,
}

impl Costs {
    /// The default five-stage pipeline.
    pub const PIPELINE: Costs = Costs { load: 2, multiply: 17, divide: 38 };
    /// Every instruction costs the same, as on the multicycle core, or where only size counts.
    pub const UNIFORM: Costs = Costs { load: 1, multiply: 1, divide: 1 };

    #[inline]
    pub const fn latency(self, op: Op) -> u32 {
        match op.class() {
            Class::Load => self.load,
            Class::Multiply => self.multiply,
            Class::Divide => self.divide,
            _ => 1,
        }
    }
}

impl Default for Costs {
    fn default() -> Costs {
        Costs::PIPELINE
    }
}
