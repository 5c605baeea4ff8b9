//! Collects the parts of an initialiser. Designators may give them in any order, and a later one
//! overrides an earlier (C11 6.7.9p19). Most lists are in order, and need no sorting out.

use rustc_hash::FxHashMap;

use super::Checker;
use super::overriding::PartsByBit;
use crate::tree::{ExprId, Initializer, Part, Setup};
use crate::types::Type;

/// The most values that ranges may expand an initialiser to.
pub(super) const MAX_PARTS: u64 = 1 << 24;

#[derive(Clone, Copy)]
enum Step {
    Set(Part),
    /// Forgets the earlier parts within these bytes.
    Clear {
        offset: u32,
        size: u32,
    },
    /// A union is about to be initialised through this member.
    Choose {
        union: Type,
        offset: u32,
        member: u64,
    },
}

/// A moment in the collection of [`Parts`].
#[derive(Clone, Copy)]
pub(super) struct Mark {
    step: usize,
    setup: usize,
}

#[derive(Default)]
pub(super) struct Parts {
    steps: Vec<Step>,
    setups: Vec<Setup>,
    /// The bit after the highest that has been set.
    end: u64,
    is_disordered: bool,
    /// The first value that is meant for a flexible array member with no room.
    pub stray_value: Option<ExprId>,
}

impl Parts {
    pub fn mark(&self) -> Mark {
        Mark { step: self.steps.len(), setup: self.setups.len() }
    }

    pub fn add(&mut self, part: Part) {
        let extent = part.extent();
        if !extent.is_empty() {
            self.is_disordered |= extent.start < self.end;
            self.end = self.end.max(extent.end);
            self.steps.push(Step::Set(part));
        }
    }

    pub fn clear(&mut self, offset: u32, size: u32) {
        self.is_disordered |= u64::from(offset) * 8 < self.end;
        self.steps.push(Step::Clear { offset, size });
    }

    pub fn choose_member(&mut self, union: Type, offset: u32, member: u64) {
        self.is_disordered |= u64::from(offset) * 8 < self.end;
        self.steps.push(Step::Choose { union, offset, member });
    }

    /// Replaces each value from `first` on by a shared one, which is computed in time for a copy
    /// of its part that lies `distance` bytes earlier.
    pub fn share_values(
        &mut self,
        first: Mark,
        distance: u32,
        mut share: impl FnMut(ExprId) -> (Option<ExprId>, ExprId),
    ) {
        // What inner ranges share is needed as much earlier.
        self.setups[first.setup..].iter_mut().for_each(|setup| setup.offset -= distance);
        for step in &mut self.steps[first.step..] {
            if let Step::Set(part) = step {
                let (effect, value) = share(part.value);
                let offset = part.offset - distance;
                self.setups.extend(effect.map(|effect| Setup { offset, effect }));
                part.value = value;
            }
        }
    }

    /// Puts `count` copies of the steps from `first` on before them, `stride` bytes apart.
    /// Returns false if that would make too many.
    pub fn repeat(&mut self, first: Mark, count: u64, stride: u32) -> bool {
        let last_element = self.steps.split_off(first.step);
        if first.step as u64 + last_element.len() as u64 * (count + 1) > MAX_PARTS {
            return false;
        }
        for distance in (0..=count as u32)
            .rev()
            .map(|elements| elements * stride)
            .take_while(|_| !last_element.is_empty())
        {
            for &step in &last_element {
                match step {
                    Step::Set(part) => self.add(Part { offset: part.offset - distance, ..part }),
                    Step::Clear { offset, size } => self.clear(offset - distance, size),
                    Step::Choose { union, offset, member } => {
                        self.choose_member(union, offset - distance, member)
                    }
                }
            }
        }
        true
    }
}

impl Checker<'_> {
    pub(super) fn finish_parts(&mut self, parts: Parts) -> Initializer {
        let Parts { steps, mut setups, is_disordered, .. } = parts;
        let parts = if is_disordered {
            self.sort_out(steps, &mut setups)
        } else {
            let part = |step| if let Step::Set(part) = step { Some(part) } else { None };
            steps.into_iter().filter_map(part).collect()
        };
        setups.sort_by_key(|setup| setup.offset);
        Initializer { setups, parts }
    }

    /// What is left of the parts after every step, by rising offset.
    fn sort_out(&mut self, steps: Vec<Step>, setups: &mut Vec<Setup>) -> Vec<Part> {
        let mut parts = PartsByBit::new();
        let mut chosen_members = FxHashMap::default();
        for step in steps {
            match step {
                Step::Set(part) => {
                    self.make_room(&mut parts, part.extent(), setups);
                    parts.insert(part.extent().start, part);
                }
                Step::Clear { offset, size } => {
                    self.make_room(&mut parts, bits_of(offset, size), setups)
                }
                Step::Choose { union, offset, member } => {
                    // To initialise another member of a union is to start the union afresh.
                    if chosen_members
                        .insert((union, offset), member)
                        .is_some_and(|earlier| earlier != member)
                    {
                        self.make_room(
                            &mut parts,
                            bits_of(offset, self.types().bytes(union)),
                            setups,
                        );
                    }
                }
            }
        }
        parts.into_values().collect()
    }
}

fn bits_of(offset: u32, size: u32) -> std::ops::Range<u64> {
    u64::from(offset) * 8..(u64::from(offset) + u64::from(size)) * 8
}
