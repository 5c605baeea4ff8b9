//! Learns where the program keeps the objects that the source has on its stack.
//!
//! Each access that matches by its value alone votes for the distance between the two addresses
//! (Boyer and Moore's majority vote). Once a distance leads clearly, accesses to that object match by
//! their addresses, as those to variables do.

use rustc_hash::FxHashMap;

/// Where an object starts in the source, and when its call began.
pub type Local = (u32, u32);

const CLEAR_LEAD: u8 = 3;
const GREATEST_LEAD: u8 = 8;

#[derive(Default)]
pub struct Locals(FxHashMap<u32, Tally>);

#[derive(Clone, Copy, Default)]
struct Tally {
    birth: u32,
    distance: u32,
    lead: u8,
}

impl Locals {
    /// What to add to an address in the source to get the program's.
    #[inline]
    pub fn distance(&self, (start, birth): Local) -> Option<u32> {
        let tally = self.0.get(&start).filter(|it| it.birth == birth && it.lead >= CLEAR_LEAD);
        tally.map(|tally| tally.distance)
    }

    #[inline]
    pub fn vote(&mut self, (start, birth): Local, distance: u32) {
        let tally = self.0.entry(start).or_default();
        *tally = match *tally {
            old if old.birth != birth || old.lead == 0 => Tally { birth, distance, lead: 1 },
            old if old.distance == distance => {
                Tally { lead: GREATEST_LEAD.min(old.lead + 1), ..old }
            }
            old => Tally { lead: old.lead - 1, ..old },
        };
    }
}
