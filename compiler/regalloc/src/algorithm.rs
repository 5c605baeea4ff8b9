//! The choice of an allocator, and the way of a function through it.

use std::sync::Arc;

use crate::allocation::Allocation;
use crate::allocator::{Allocator, complete};
use crate::checker::check;
use crate::error::Error;
use crate::fifo::Fifo;
use crate::flow::Flow;
use crate::function::{Function, Machine};
use crate::greedy::Greedy;
use crate::locations::Locations;
use crate::priority::Priority;
use crate::problem::Problem;
use crate::report::Report;
use crate::resolve::resolve;
use crate::webs::Webs;

/// The allocator to run. The default is `greedy`.
#[derive(Clone, derive_more::Debug)]
#[debug("{}", self.name())]
pub struct Algorithm {
    allocator: Arc<dyn Allocator>,
    is_built_in: bool,
}

impl Algorithm {
    /// An allocator of one's own. Each of its answers goes through the [checker](check).
    pub fn new(allocator: impl Allocator + 'static) -> Self {
        Self { allocator: Arc::new(allocator), is_built_in: false }
    }

    /// `fifo`, `priority` and `greedy`.
    pub fn built_in() -> [Self; 3] {
        let all = [Self::new(Fifo), Self::new(Priority), Self::new(Greedy)];
        all.map(|algorithm| Self { is_built_in: true, ..algorithm })
    }

    /// The built-in allocator of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::built_in().into_iter().find(|algorithm| algorithm.name() == name)
    }

    pub fn name(&self) -> &str {
        self.allocator.name()
    }

    /// Gives every operand a register, and says what code to insert. The `report`, if there is one,
    /// is replaced by an account of how that came about.
    pub fn allocate(
        &self,
        function: &Function,
        machine: &Machine,
        report: Option<&mut Report>,
    ) -> Result<Allocation, Error> {
        let flow = Flow::new(function);
        let webs = Webs::new(&flow);
        let mut problem = Problem::new(&flow, &webs, machine, report.is_some())?;
        self.allocator.allocate(&mut problem)?;
        complete(&mut problem)?;
        let locations = Locations::new(&problem);
        let allocation = resolve(&problem, &locations);
        if !self.is_built_in {
            check(function, machine, &allocation)?;
        }
        if let Some(report) = report {
            *report = Report::new(&problem, &locations);
        }
        Ok(allocation)
    }
}

impl Default for Algorithm {
    fn default() -> Self {
        Self { is_built_in: true, ..Self::new(Greedy) }
    }
}
