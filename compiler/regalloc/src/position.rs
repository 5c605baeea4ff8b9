//! Slot indexes, and sets of them.
//!
//! Instruction `i` owns four points:
//!
//! | Point | Name | What happens |
//! |---|---|---|
//! | `4i` | gap | Values wait for the instruction; a block's live-in values start here |
//! | `4i + 1` | read | Operands are read, and tied results taken over |
//! | `4i + 2` | clobber | Clobbered registers are lost, and ordinary results written |
//! | `4i + 3` | write | Results appear in fixed registers |
//!
//! Inserted code runs just before a gap point or a read point, so only there can a live value
//! enter a register. It may leave one anywhere.

use smallvec::SmallVec;

use crate::ids::Instruction;

/// A slot index: a place in the function, finer than an instruction.
pub type Point = u32;

impl Instruction {
    pub(crate) fn gap_point(self) -> Point {
        4 * self.0
    }

    pub(crate) fn read_point(self) -> Point {
        4 * self.0 + 1
    }

    pub(crate) fn clobber_point(self) -> Point {
        4 * self.0 + 2
    }

    pub(crate) fn write_point(self) -> Point {
        4 * self.0 + 3
    }

    /// The gap point of the next instruction.
    pub(crate) fn end_point(self) -> Point {
        4 * self.0 + 4
    }

    pub(crate) fn at(point: Point) -> Self {
        Self(point / 4)
    }
}

/// The points from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
}

impl Segment {
    pub(crate) fn new(start: Point, end: Point) -> Self {
        Self { start, end }
    }

    pub(crate) fn point(point: Point) -> Self {
        Self::new(point, point + 1)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub(crate) fn len(self) -> u32 {
        self.end - self.start
    }

    /// The least segment that holds both.
    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }
}

/// A live range with holes: segments in order, none touching the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveRange(SmallVec<[Segment; 2]>);

impl std::ops::Deref for LiveRange {
    type Target = [Segment];
    fn deref(&self) -> &[Segment] {
        &self.0
    }
}

impl From<Segment> for LiveRange {
    fn from(segment: Segment) -> Self {
        std::iter::once(segment).collect()
    }
}

/// Collects segments that come in order of their starts.
impl FromIterator<Segment> for LiveRange {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        let mut range = Self::default();
        segments.into_iter().for_each(|segment| range.push(segment));
        range
    }
}

impl LiveRange {
    /// Adds a segment that starts no earlier than the last one.
    pub(crate) fn push(&mut self, segment: Segment) {
        match self.0.last_mut() {
            _ if segment.is_empty() => {}
            Some(last) if segment.start <= last.end => {
                debug_assert!(last.start <= segment.start);
                last.end = last.end.max(segment.end);
            }
            _ => self.0.push(segment),
        }
    }

    pub(crate) fn from_unsorted(mut segments: Vec<Segment>) -> Self {
        segments.sort_unstable();
        segments.into_iter().collect()
    }

    pub(crate) fn union<'a>(ranges: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::from_unsorted(ranges.into_iter().flat_map(|range| range.iter().copied()).collect())
    }

    /// From the first point to the last, holes included. The range must not be empty.
    pub fn extent(&self) -> Segment {
        Segment::new(self[0].start, self[self.len() - 1].end)
    }

    /// The number of points.
    pub fn size(&self) -> u32 {
        self.iter().map(|segment| segment.len()).sum()
    }

    /// The first segment that ends after `point`.
    pub(crate) fn reaching(&self, point: Point) -> Option<Segment> {
        self.get(self.partition_point(|segment| segment.end <= point)).copied()
    }

    pub fn contains(&self, point: Point) -> bool {
        self.covers(Segment::point(point))
    }

    pub(crate) fn covers(&self, part: Segment) -> bool {
        part.is_empty()
            || self.reaching(part.start).is_some_and(|found| found.intersection(part) == part)
    }

    /// Whether the two have a point in common, and so cannot share a register.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (short, long) = if self.len() < other.len() { (self, other) } else { (other, self) };
        short.iter().any(|own| long.reaching(own.start).is_some_and(|found| found.start < own.end))
    }

    /// Adds the points of a range that does not overlap this one.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        if other.len() > self.len() {
            std::mem::swap(self, &mut other);
        }
        for &segment in other.iter() {
            let first = self.partition_point(|own| own.end < segment.start);
            let last = self.partition_point(|own| own.start <= segment.end);
            if first == last {
                self.0.insert(first, segment);
            } else {
                self.0[first] = segment.hull(self[first]).hull(self[last - 1]);
                self.0.drain(first + 1..last);
            }
        }
    }

    /// The points that are also in `bounds`.
    pub(crate) fn within(&self, bounds: &Self) -> Self {
        let clip = |&bound: &Segment| {
            let rest = &self[self.partition_point(|segment| segment.end <= bound.start)..];
            let met = rest.iter().take_while(move |segment| segment.start < bound.end);
            met.map(move |segment| segment.intersection(bound))
        };
        bounds.iter().flat_map(clip).collect()
    }

    /// The points that are not in `part`, which must be a subset.
    pub(crate) fn without(&self, part: &Self) -> Self {
        let mut rest = Self::default();
        let mut removed = part.iter().peekable();
        for segment in self.iter() {
            let mut start = segment.start;
            while let Some(hole) = removed.next_if(|hole| hole.start < segment.end) {
                rest.push(Segment::new(start, hole.start));
                start = hole.end;
            }
            rest.push(Segment::new(start, segment.end));
        }
        rest
    }
}
