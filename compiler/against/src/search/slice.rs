//! The dynamic slice (Korel and Laski, 1988): the runs that a value was made from.
//!
//! Each has a share in it, from 0 to 1. That passes freely through values that the source never
//! computes, and hardly at all through those that it does, much as in Zhang, Gupta and Gupta's
//! pruning by confidence (2006).

use std::collections::BTreeMap;

use super::trail::{Node, Run, Standing, Time, Trail};

const NEGLIGIBLE: f32 = 0.05;

#[derive(Default)]
pub struct Slice(BTreeMap<Time, f32>);

impl Slice {
    /// From runs with their shares, backwards.
    pub fn new(trail: &Trail, seeds: impl IntoIterator<Item = (Time, f32)>) -> Slice {
        let (mut slice, mut pending) = (Slice::default(), Slice::default());
        seeds.into_iter().for_each(|(time, share)| pending.raise(time, share));
        while let Some((time, share)) = pending.0.pop_last() {
            let Some(node) = trail.node(time) else { continue };
            slice.raise(time, share);
            for (position, &input) in node.inputs.iter().enumerate() {
                pending.raise(input, share * passed(trail, node, position));
            }
            // The chain of doubt may have faded from the trail, but for its start.
            if node.origin < time && trail.node(node.origin).is_some_and(|it| it.origin != 0) {
                pending.raise(node.origin, share);
            }
        }
        slice
    }

    pub fn share(&self, run: Run) -> f32 {
        self.0.get(&run.time).copied().unwrap_or(0.0)
    }

    pub fn times(&self) -> impl Iterator<Item = Time> {
        self.0.keys().copied()
    }

    fn raise(&mut self, time: Time, share: f32) {
        if share > self.0.get(&time).copied().unwrap_or(NEGLIGIBLE) {
            self.0.insert(time, share);
        }
    }
}

/// How much of a run's share goes on to its input at this position.
fn passed(trail: &Trail, node: &Node, position: usize) -> f32 {
    let is_doubted = trail.node(node.inputs[position]).is_some_and(|input| input.origin != 0);
    let is_address = node.address != 0 && position == 1;
    match node.standing {
        _ if is_address && trail.sites[node.site].uses_frame() => 0.3,
        _ if is_doubted && node.origin != 0 => 1.0,
        _ if node.depth > 0 && node.origin != 0 => 0.4,
        Standing::Copy | Standing::Library if !is_address => 0.95,
        Standing::Matched => 0.3,
        Standing::Known => 0.5,
        _ => 0.75,
    }
}
