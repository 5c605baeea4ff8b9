//! What the source does around the point that the program has reached: a window of events, which the
//! program's instructions tick off in about that order.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use cpu0_ir::interpret::Datum;
use cpu0_ir::{Parameter, Symbol, Type, Value};
use rustc_hash::FxHasher;

use super::keys::Key;
use super::locals::Local;
use super::trail::Time;

/// How far the window reaches on each side of the cursor.
pub const REACH: u64 = 256;
/// A key that is not rare counts only this near to the cursor.
const NEAR: u64 = 24;
/// A single match moves the cursor no further than this.
const STRIDE: u64 = 8;
/// Any other leap takes so many rare matches that agree.
const WITNESSES: u32 = 4;
const BUCKETS: usize = 1 << 12;

/// A call in the source.
pub struct Activation {
    pub symbol: Symbol,
    pub address: u32,
    pub arguments: Vec<(Parameter, Datum)>,
}

/// Up to a word of memory.
#[derive(Clone, Copy)]
pub struct Cell {
    pub address: u32,
    pub size: u32,
    pub value: u32,
    pub local: Option<Local>,
}

#[derive(Clone)]
pub enum What {
    Computation,
    Load(Cell),
    Store(Cell),
    Call(Rc<Activation>),
    Return(Type, Datum),
}

impl What {
    pub fn cell(&self) -> Option<Cell> {
        if let What::Load(cell) | What::Store(cell) = *self { Some(cell) } else { None }
    }
}

#[derive(Clone)]
pub struct Event {
    pub what: What,
    pub within: Rc<Activation>,
    pub instruction: Value,
    /// When the program did the same.
    pub met: Option<Time>,
}

/// How much a match says about where the program is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Common,
    Rare,
    /// It is an access to the very same place.
    Address,
}

/// An entry of a hash table whose chains run from the newest event to the oldest.
struct Link {
    key: Key,
    event: u64,
    older: u64,
}

/// Events and links are numbered from the start of the run, and from 1.
pub struct Agenda {
    events: VecDeque<Event>,
    pub first: u64,
    links: VecDeque<Link>,
    first_link: u64,
    newest: Vec<u64>,
    /// The event that is due next.
    pub cursor: u64,
    /// The latest call or return that was met.
    pub latest_call: u64,
    latest_access: u64,
    /// Whether the latest match would have moved the cursor, but for an open access on the way.
    was_held_up: bool,
    /// The latest rare match away from the cursor, and how many in a row have agreed with it.
    stray: (u64, u32),
}

impl Agenda {
    pub fn new() -> Agenda {
        let (events, links, newest) = (VecDeque::new(), VecDeque::new(), vec![0; BUCKETS]);
        Agenda {
            events,
            first: 1,
            links,
            first_link: 1,
            newest,
            cursor: 1,
            latest_call: 0,
            latest_access: 0,
            was_held_up: false,
            stray: (0, 0),
        }
    }

    /// The number of the event to come.
    pub fn end(&self) -> u64 {
        self.first + self.events.len() as u64
    }

    pub fn get(&self, number: u64) -> Option<&Event> {
        self.events.get(number.checked_sub(self.first)? as usize)
    }

    pub fn push(&mut self, event: Event) {
        self.events.push_back(event);
    }

    /// Lets the newest event be found by a key.
    #[inline]
    pub fn index(&mut self, key: Key) {
        let number = self.first_link + self.links.len() as u64;
        let older = std::mem::replace(&mut self.newest[bucket(key)], number);
        self.links.push_back(Link { key, event: self.end() - 1, older });
    }

    /// Takes the oldest event out of the window, if it comes before `limit`.
    pub fn retire(&mut self, limit: u64) -> Option<Event> {
        let event = self.events.pop_front_if(|_| self.first < limit)?;
        self.first += 1;
        while self.links.pop_front_if(|link| link.event < self.first).is_some() {
            self.first_link += 1;
        }
        Some(event)
    }

    /// The events with this key, the newest first.
    #[inline]
    pub fn with(&self, key: Key) -> impl Iterator<Item = u64> {
        let link = |number: u64| self.links.get(number.checked_sub(self.first_link)? as usize);
        let chain = std::iter::successors(link(self.newest[bucket(key)]), move |it| link(it.older));
        chain.filter(move |link| link.key == key).map(|link| link.event)
    }

    /// The likeliest event with this key: one that is still open, near the cursor, and rather after it.
    #[inline]
    pub fn find(&self, key: Key) -> Option<u64> {
        let reach = if key.is_rare() { REACH } else { NEAR };
        let (mut best, mut least) = (None, (true, u64::MAX));
        for number in self.with(key).skip_while(|&number| number > self.cursor + reach) {
            let remoteness = self.remoteness(number);
            if number + reach < self.cursor || number < self.cursor && (false, remoteness.1) > least
            {
                break;
            } else if remoteness < least {
                (best, least) = (Some(number), remoteness);
            }
        }
        best
    }

    /// The access with this key that is due: the oldest that is open, since a back end keeps accesses to
    /// one place in order, and on their side of any call. A repeat of one that was met must not take
    /// the event of one beyond the next call or return, or that would take the next in turn.
    #[inline]
    pub fn find_access(&self, key: Key, test: impl Fn(&What) -> bool) -> Option<u64> {
        let start =
            self.latest_call.max(self.cursor.min(self.latest_access).saturating_sub(2 * NEAR));
        let (mut open, mut is_repeat) = (None, false);
        for number in self.with(key).take_while(|&number| number > start) {
            match self.get(number).filter(|it| test(&it.what)) {
                Some(Event { met: None, .. }) => (open, is_repeat) = (Some(number), false),
                Some(_) => is_repeat = true,
                None => {}
            }
        }
        let is_border = |it: &Event| matches!(it.what, What::Call(_) | What::Return(..));
        open.filter(|&number| {
            !is_repeat || self.first_open(self.cursor..number, is_border).is_none()
        })
    }

    /// The first of these events that is in the window, is open, and passes a test.
    pub fn first_open(&self, numbers: Range<u64>, test: impl Fn(&Event) -> bool) -> Option<u64> {
        let is_wanted = |it: &Event| it.met.is_none() && test(it);
        (numbers.start.max(self.first)..numbers.end).find(|&it| self.get(it).is_some_and(is_wanted))
    }

    /// Whether any event in the window stores to a part of this cell.
    pub fn stores_to(&self, cell: Cell) -> bool {
        let overlaps = |it: Cell| {
            it.address < cell.address + cell.size
                && cell.address < it.address.saturating_add(it.size)
        };
        self.events.iter().any(|event| matches!(event.what, What::Store(it) if overlaps(it)))
    }

    /// Whether an event is open, and so near that a match with it is hardly an accident.
    #[inline]
    pub fn is_due(&self, number: u64) -> bool {
        !self.remoteness(number).0 && number.abs_diff(self.cursor) <= 3 * NEAR
    }

    /// The likeliest open event that passes a test.
    pub fn find_open(&self, test: impl Fn(&What) -> bool) -> Option<u64> {
        let all = (self.first..).zip(&self.events);
        let open = all.filter(|(_, event)| event.met.is_none() && test(&event.what));
        open.map(|(number, _)| number).min_by_key(|&number| self.remoteness(number))
    }

    #[inline]
    pub fn remoteness(&self, number: u64) -> (bool, u64) {
        let distance = number.abs_diff(self.cursor) * if number < self.cursor { 2 } else { 1 };
        (self.events[(number - self.first) as usize].met.is_some(), distance)
    }

    /// Ticks an event off, and says whether it was still open.
    #[inline]
    pub fn meet(&mut self, number: u64, time: Time) -> bool {
        let met = &mut self.events[(number - self.first) as usize].met;
        let was_open = met.is_none();
        met.get_or_insert(time);
        was_open
    }

    /// Moves the cursor past an event that has just been met. It is slow to leap, since a scheduler may
    /// have moved one instruction a long way, and a loop may compute the same again and again.
    #[inline]
    pub fn follow(&mut self, number: u64, evidence: Evidence) {
        let is_passable = |it| {
            self.get(it).is_none_or(|it| it.met.is_some() || matches!(it.what, What::Computation))
        };
        let is_close = (self.cursor..=self.cursor + STRIDE).contains(&number);
        // The program may have merged that access with another, so it holds the cursor up only once.
        let is_stride = is_close && (self.was_held_up || (self.cursor..number).all(is_passable));
        self.was_held_up = is_close && !is_stride;
        let is_near = number.abs_diff(self.cursor) <= NEAR;
        if evidence != Evidence::Common {
            let agrees = number.abs_diff(self.stray.0) <= NEAR;
            self.stray = (number, if is_close { 0 } else { 1 + self.stray.1 * u32::from(agrees) });
        }
        let is_leap = match evidence {
            Evidence::Common => false,
            Evidence::Rare => self.stray.1 >= WITNESSES && (number > self.cursor || !is_near),
            Evidence::Address => self.stray.1 >= 2 || number.abs_diff(self.cursor) <= 3 * NEAR,
        };
        if is_stride || is_leap {
            self.cursor = number + 1;
            if evidence == Evidence::Address {
                self.latest_access = number;
            }
        }
    }
}

#[inline]
fn bucket(key: Key) -> usize {
    let mut hasher = FxHasher::default();
    key.hash(&mut hasher);
    hasher.finish() as usize % BUCKETS
}
