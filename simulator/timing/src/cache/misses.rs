//! The three kinds of miss. Beside the real cache run two imagined ones, with its lines and its
//! rule on allocation, and a miss is named after the best of them that shares it.

use derive_more::{AddAssign, Sub};
use hashlink::LinkedHashSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MissKind {
    /// An infinite cache would miss too.
    Compulsory,
    /// A fully associative LRU cache of the same size would miss too.
    Capacity,
    /// That one would hit.
    Conflict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, AddAssign, Sub, Serialize)]
pub struct MissKinds {
    pub compulsory: u64,
    pub capacity: u64,
    pub conflict: u64,
}

impl MissKinds {
    pub fn total(&self) -> u64 {
        self.compulsory + self.capacity + self.conflict
    }

    pub(super) fn count(&mut self, kind: MissKind) {
        *[&mut self.compulsory, &mut self.capacity, &mut self.conflict][kind as usize] += 1;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Classifier {
    infinite: FxHashSet<u32>,
    /// The least recently used line first.
    associative: LinkedHashSet<u32, FxBuildHasher>,
    lines: usize,
}

impl Classifier {
    pub fn new(lines: usize) -> Classifier {
        Classifier { infinite: FxHashSet::default(), associative: LinkedHashSet::default(), lines }
    }

    /// To be shown every access. Gives the kind that it has, should the real cache miss.
    pub fn access(&mut self, line: u32, allocates: bool) -> MissKind {
        if self.associative.to_back(&line) {
            return MissKind::Conflict;
        }
        let is_known = self.infinite.contains(&line);
        if allocates {
            self.infinite.insert(line);
            self.associative.insert(line);
            if self.associative.len() > self.lines {
                self.associative.pop_front();
            }
        }
        if is_known { MissKind::Capacity } else { MissKind::Compulsory }
    }
}
