//! Collects the parts of an initialiser. Designators may give them in any order, and a later one
//! overrides an earlier (C11 6.7.9p19). Most lists are in order, and need no sorting out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::tree::{ExprId, Initializer, Part};
use crate::types::{Kind, Type};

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
}

#[derive(Default)]
pub(super) struct Parts {
    steps: Vec<Step>,
    prelude: Vec<ExprId>,
    /// The bit after the highest that has been set.
    end: u64,
    is_disordered: bool,
    /// The member that each union, known by its type and offset, was last initialised through.
    members: FxHashMap<(Type, u32), u64>,
}

impl Parts {
    pub fn len(&self) -> usize {
        self.steps.len()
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

    /// To initialise another member of a union is to start the union afresh.
    pub fn choose_member(&mut self, union: Type, offset: u32, size: u32, member: u64) {
        if self.members.insert((union, offset), member).is_some_and(|earlier| earlier != member) {
            self.clear(offset, size);
        }
    }

    /// Replaces each value from `first` on by a shared one, whose setup joins the prelude.
    pub fn share_values(
        &mut self,
        first: usize,
        mut share: impl FnMut(ExprId) -> (Option<ExprId>, ExprId),
    ) {
        for step in &mut self.steps[first..] {
            if let Step::Set(part) = step {
                let (setup, value) = share(part.value);
                self.prelude.extend(setup);
                part.value = value;
            }
        }
    }

    /// Puts `count` copies of the steps from `first` on before them, `stride` bytes apart.
    /// Returns false if that would make too many.
    pub fn repeat(&mut self, first: usize, count: u64, stride: u32) -> bool {
        let last_element = self.steps.split_off(first);
        if first as u64 + last_element.len() as u64 * (count + 1) > MAX_PARTS {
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
                }
            }
        }
        true
    }
}

impl Checker<'_> {
    pub(super) fn finish_parts(&mut self, parts: Parts) -> Initializer {
        let Parts { steps, prelude, is_disordered, .. } = parts;
        if !is_disordered {
            let parts = steps
                .into_iter()
                .filter_map(|step| if let Step::Set(part) = step { Some(part) } else { None });
            return Initializer { prelude, parts: parts.collect() };
        }
        let mut by_first_bit = BTreeMap::new();
        for step in steps {
            match step {
                Step::Clear { offset, size } => remove_overlapping(
                    &mut by_first_bit,
                    u64::from(offset) * 8..(u64::from(offset) + u64::from(size)) * 8,
                ),
                Step::Set(part) => self.split_string(part, |part| {
                    remove_overlapping(&mut by_first_bit, part.extent());
                    by_first_bit.insert(part.extent().start, part);
                }),
            }
        }
        Initializer { prelude, parts: by_first_bit.into_values().collect() }
    }

    /// Visits each character of a string, so that one can be overridden alone; or any other part whole.
    fn split_string(&mut self, part: Part, mut visit: impl FnMut(Part)) {
        let Kind::Array(element, _) = self.types().kind(self.type_of(part.value)) else {
            return visit(part);
        };
        let size = self.types().bytes(element);
        for at in (0..part.size).step_by(size as usize) {
            let unit = self.string_unit(part.value, at, size);
            let value = self.constant(unit, element.unqualified(), self.span_of(part.value));
            visit(Part { offset: part.offset + at, size, bits: None, value });
        }
    }
}

fn remove_overlapping(parts: &mut BTreeMap<u64, Part>, bits: std::ops::Range<u64>) {
    while let Some((&start, part)) = parts.range(..bits.end).next_back()
        && part.extent().end > bits.start
    {
        parts.remove(&start);
    }
}
