//! How much of a run a trace shows.

use std::ops::RangeInclusive;

use cpu0_image::Image;
use cpu0_machine::Machine;

/// Which instructions a trace shows.
#[derive(Clone, Debug)]
pub struct TraceFilter {
    /// Those in the functions of these names, or with none named, all.
    pub functions: Vec<String>,
    /// Those that finish in these cycles.
    pub cycles: RangeInclusive<u64>,
}

impl TraceFilter {
    /// How many instructions can run now without coming to the cycles that are shown.
    pub(super) fn distance(&self, machine: &Machine) -> u64 {
        let cycles = self.cycles.start().saturating_sub(machine.cycles() + 1);
        cycles / machine.config().model.slowest_instruction()
    }

    pub(super) fn admits(&self, image: &Image, address: u32, cycle: u64) -> bool {
        let is_named = || {
            let place = image.symbols.locate(address).into_iter();
            let mut names = place.flat_map(|place| image.symbols.at(place.symbol.address));
            names.any(|symbol| self.functions.iter().any(|name| symbol.is_called(name)))
        };
        self.cycles.contains(&cycle) && (self.functions.is_empty() || is_named())
    }
}
