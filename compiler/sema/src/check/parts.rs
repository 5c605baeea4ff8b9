//! Collects the parts of an initialiser. Designators may give them in any order, and a later one
//! overrides an earlier (C11 6.7.9p19). As in gcc, a value that is overridden is not computed.
//!
//! A long table would take a node and a part for each of its numbers. So constants that come in
//! order are packed into bytes, a batch at a time, and their nodes are used again.

use std::collections::BTreeMap;

use cpu0_syntax::Span;

use super::Checker;
use super::cursor::Subobject;
use super::overriding::PartsByBit;
use crate::tree::{Contents, ExprKind, Image, Initializer, Origin, Part, Setup};
use crate::types::{Length, Type};

/// The most values that ranges may expand the initialisers of one file to.
const MAX_REPEATED: u64 = 1 << 24;
/// How many parts are packed together.
const BATCH_SIZE: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Set(Part),
    /// Computes a value that has no bytes, or that several parts share.
    Run(Setup),
    /// A subobject is about to be initialised afresh.
    Clear(Subobject),
    /// A union is about to be initialised through the member at this position.
    Choose(Subobject, u64),
}

/// GNU's `[first ... last]`: the steps that initialise the last element, to be taken for each.
pub(super) struct Range {
    pub others: u32,
    pub stride: u32,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub(super) struct Parts {
    by_bit: PartsByBit,
    setups: Vec<Setup>,
    /// The member that is in use in each union, by the union's offset and depth.
    members: BTreeMap<(u32, u32), u64>,
    /// The ranges whose element is being read, the innermost last.
    pub ranges: Vec<Range>,
    /// The bit after the highest that has been set.
    end: u64,
    batch: Option<Batch>,
    /// How many parts have been set since the last batch began.
    count: usize,
}

/// Parts that have come in order. No other part or setup uses the nodes that were made meanwhile.
struct Batch {
    first_bit: u64,
    first_node: usize,
}

impl Parts {
    pub fn finish(mut self) -> Initializer {
        self.setups.sort_by_key(|setup| setup.offset);
        Initializer { setups: self.setups, parts: self.by_bit.into_values().collect() }
    }
}

impl Checker<'_> {
    pub(super) fn take_step(&mut self, parts: &mut Parts, step: Step) {
        if let Some(range) = parts.ranges.last_mut() {
            return range.steps.push(step);
        }
        match step {
            Step::Set(part) if part.extent().is_empty() => {}
            Step::Set(part) => {
                self.forget(parts, part.extent());
                parts.by_bit.insert(part.extent().start, part);
                parts.end = parts.end.max(part.extent().end);
                parts.count += 1;
                self.stored_values += 1;
            }
            Step::Run(setup) => {
                parts.setups.push(setup);
                parts.batch = None;
            }
            Step::Clear(object) | Step::Choose(object, _) if self.types().bytes(object.ty) == 0 => {
            }
            Step::Clear(Subobject { ty, offset, depth, .. }) => {
                let end = offset.saturating_add(self.types().bytes(ty));
                self.forget(parts, u64::from(offset) * 8..u64::from(end) * 8);
                parts.members.extract_if((offset, depth)..(end, 0), |_, _| true).for_each(drop);
            }
            Step::Choose(union, member) => {
                // To initialise another member of a union is to start the union afresh.
                let key = (union.offset, union.depth);
                if parts.members.get(&key).is_some_and(|&earlier| earlier != member) {
                    self.take_step(parts, Step::Clear(union));
                }
                parts.members.insert(key, member);
            }
        }
    }

    fn forget(&mut self, parts: &mut Parts, bits: std::ops::Range<u64>) {
        if bits.start < parts.end {
            parts.batch = None;
            self.make_room(&mut parts.by_bit, bits, &mut parts.setups);
        }
    }

    /// Takes the steps of the innermost range for each of its elements. Their values are still
    /// computed once, before the first element is set.
    pub(super) fn close_range(&mut self, parts: &mut Parts, span: Span) {
        let Range { others, stride, mut steps } = parts.ranges.pop().expect("a range is open");
        let count = steps.len() as u64 * (u64::from(others) + 1);
        if self.repeated_values + count > MAX_REPEATED {
            let message = format!("ranges set more than {MAX_REPEATED} values in this file");
            return self.refuse(span, message);
        }
        if parts.ranges.is_empty() {
            self.repeated_values += count;
        }
        steps.retain_mut(|step| {
            let (setup, is_repeated) = match step {
                Step::Run(setup) => (Some(*setup), false),
                Step::Set(part) => (self.share_part(part), true),
                Step::Clear(_) | Step::Choose(..) => (None, true),
            };
            if let Some(setup) = setup {
                let offset = setup.offset - others * stride;
                self.take_step(parts, Step::Run(Setup { offset, ..setup }));
            }
            is_repeated
        });
        parts.batch = None; // The steps hold on to their nodes.
        for elements_after in (0..=others).rev().take_while(|_| !steps.is_empty()) {
            self.pack_batch(parts, span);
            if !self.has_room(span) {
                return;
            }
            for mut step in steps.iter().copied() {
                if let Step::Set(Part { offset, .. })
                | Step::Clear(Subobject { offset, .. })
                | Step::Choose(Subobject { offset, .. }, _) = &mut step
                {
                    *offset -= elements_after * stride;
                }
                self.take_step(parts, step);
            }
        }
    }

    /// Lets a part's value be read many times. Returns what must compute it first, if anything must.
    pub(super) fn share_part(&mut self, part: &mut Part) -> Option<Setup> {
        if self.in_static_initializer || self.types().is_array(self.type_of(part.value)) {
            return None;
        }
        let effect;
        (effect, part.value) = self.share(part.value);
        Some(Setup { offset: part.offset, effect: effect? })
    }

    /// Once a batch is full, packs it if it can be, and begins the next. The caller must hold no
    /// node that was made since it last called this.
    pub(super) fn pack_batch(&mut self, parts: &mut Parts, span: Span) {
        if parts.count < BATCH_SIZE || !parts.ranges.is_empty() {
            return;
        }
        if let Some(Batch { first_bit, first_node }) = parts.batch {
            let batch = Vec::from_iter(parts.by_bit.range(first_bit..).map(|(_, &part)| part));
            let bytes = (batch[0].extent().start / 8) as u32..parts.end.div_ceil(8) as u32;
            let start = u64::from(bytes.start) * 8;
            // An automatic object is copied from the bytes, so its long gaps must stay out of them.
            let is_dense = self.in_static_initializer || bytes.len() <= 256 * batch.len();
            if start >= first_bit
                && is_dense
                && let Ok(image) = self.image(&batch)
            {
                parts.by_bit.split_off(&first_bit);
                self.program.expressions.truncate(first_node);
                self.stored_values = self.stored_values - batch.len() + image.len();
                let packed = self.packed_part(image, bytes, span);
                parts.end = packed.extent().end;
                parts.by_bit.insert(start, packed);
            }
        }
        let first_node = self.program.expressions.len();
        (parts.batch, parts.count) = (Some(Batch { first_bit: parts.end, first_node }), 0);
    }

    /// A part that copies these bytes of an image from read-only data.
    pub(super) fn packed_part(
        &mut self,
        mut image: Image,
        bytes: std::ops::Range<u32>,
        span: Span,
    ) -> Part {
        let (offset, size) = (bytes.start, bytes.end - bytes.start);
        image.iter_mut().for_each(|(start, _)| *start -= offset);
        let ty =
            self.program.types.array_of(Type::UNSIGNED_CHAR, Length::Fixed(size)).aligned_to(4);
        let data = self.new_global("initializer", Origin::Text, ty, span);
        self.program.globals[data].contents = Contents::Data(image);
        Part { offset, size, bits: None, value: self.node(ExprKind::Global(data), ty, span) }
    }
}
