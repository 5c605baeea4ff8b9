//! What counts as the first difference, and how it is told.
//!
//! None of these proves a fault: an optimiser may cause any of them. They are looked for only once
//! there is proof, and say where to start the search.

use std::rc::Rc;

use cpu0_calls::Meaning;
use cpu0_ir::interpret::Datum;
use cpu0_ir::{Helper, Parameter, Symbol, Value, argument_offsets};
use cpu0_isa::{Reg, RegSet};
use cpu0_machine::{Access, Machine, Step};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::TOGETHER;
use super::agenda::{Activation, Cell, Event, REACH, What};
use super::follower::Follower;
use super::keys::Key;
use super::oddities::{KEPT, PASSED, PRESERVED, RETURNED};
use super::sites::Owner;
use super::trail::{Held, Time, Trail};
use crate::pair::{Pair, readable};
use crate::report::number;

/// The program has lost its way after so many instructions that bring it no further.
const LOST: u32 = 600;
const MOST_DIFFERENCES: usize = 16;

#[derive(Clone)]
pub struct Difference {
    pub time: Time,
    /// A sentence whose subject is the call.
    pub text: String,
    /// What the source did there.
    pub event: Option<Event>,
    /// The instructions that gave the wrong value. Without any, the program left something out.
    pub culprits: Vec<Time>,
    /// The program seems to take another path.
    pub is_turn: bool,
}

/// A stretch of the source that the program passed over.
#[derive(Clone, Copy, Default)]
struct Gap {
    /// When it last did as the source does.
    time: Time,
    weight: f32,
}

/// The caller's registers, as a call found them.
#[derive(Clone)]
pub struct Entry {
    preserved: [(u32, Held); PRESERVED.len()],
    defined: RegSet,
}

#[derive(Default)]
pub struct Differences {
    pub found: Vec<Difference>,
    gap: Gap,
    /// How often the program has passed over each instruction of the source.
    misses: FxHashMap<(Symbol, Value), u32>,
    /// The furthest that the cursor has come, when that was, and how many own instructions ago.
    progress: (u64, Time, u32),
    /// How far doubts have outweighed matches since they last did not, and when that was (Page's CUSUM).
    decline: (i32, Time),
    /// No optimiser has come between the source and the back end, as far as can be told.
    pub is_literal: bool,
    /// The functions whose arguments and results no optimiser has had its way with.
    plain_functions: FxHashSet<u32>,
}

impl Differences {
    #[inline]
    pub fn credit(&mut self, gain: i32, now: Time) {
        const GREATEST_DECLINE: i32 = 1 << 8;
        self.decline.0 = (self.decline.0 - gain).clamp(0, GREATEST_DECLINE);
        if self.decline.0 == 0 && self.found.is_empty() {
            self.decline.1 = now;
        }
    }

    /// Whether no lapse of the matching explains what was found. It may explain a path, a missing
    /// store, or an instruction that has often been right and has sound operands now too.
    pub fn is_firm(&self, trail: &Trail) -> bool {
        let is_trusted = |&time: &Time| {
            trail.node(time).is_some_and(|node| node.runs == u8::MAX && node.origin == time)
        };
        let mut culprits = self.found.iter().flat_map(|it| &it.culprits);
        self.is_literal && (self.found.len() > 2 || !culprits.all(is_trusted))
    }

    /// Forgets what was found, if the program has long been keeping up since.
    pub fn forgive(&mut self, now: Time) -> bool {
        let is_old = self.found.iter().all(|it| it.time + LOST < now);
        let has_recovered = is_old && self.progress.2 < LOST / 8 && self.decline.0 < 32;
        if has_recovered {
            self.found.clear();
        }
        has_recovered
    }

    /// When the program last kept up with the source, if that was shortly before `time`.
    pub fn last_healthy(&self, time: Time) -> Time {
        Some(self.decline.1).filter(|it| time.wrapping_sub(*it) < 2 * LOST).unwrap_or(time)
    }

    pub fn new(pair: &Pair) -> Differences {
        let records = pair.image.section(".cpu0.conventions").unwrap_or_default().chunks_exact(8);
        let private =
            records.filter_map(|record| Some(pair.image.endian.word(*record.first_chunk()?)));
        let private = FxHashSet::from_iter(private);
        let is_literal = pair.reference.reordered.is_none() && pair.inlined().is_empty();
        // A back end adds calls of its own to these, which would be taken for the source's.
        let is_inserted = |name: &str| crate::is_bulk(name) || Helper::from_name(name).is_some();
        let symbols = pair.image.symbols.iter().filter(|it| !is_inserted(&it.name));
        let plain =
            symbols.filter(|it| it.is_global || is_literal && !private.contains(&it.address));
        Differences {
            is_literal,
            plain_functions: plain.map(|it| it.address).collect(),
            ..Default::default()
        }
    }
}

/// Where the word at this offset among a call's arguments may be: in a register, or at one of two
/// places on the stack. LLVM's `fastcc` leaves no room there for the registers, and another convention
/// passes all arguments there.
fn places_of_argument(machine: &Machine, offset: u32) -> (Option<Reg>, [u32; 2]) {
    let register = [Reg::A0, Reg::A1].get(offset as usize / 4).copied();
    let offsets = [offset, offset.checked_sub(8).unwrap_or(offset)];
    (register, offsets.map(|offset| machine.registers[Reg::SP].wrapping_add(offset)))
}

impl Follower<'_, '_> {
    fn differ(&mut self, time: Time, event: Option<u64>, culprits: &[Time], text: String) {
        let agenda = &self.scribe.agenda;
        let due = || agenda.get(agenda.cursor).or(agenda.get(agenda.cursor - 1));
        let event = event.and_then(|number| agenda.get(number)).or_else(due).cloned();
        self.note(Difference {
            time,
            text,
            event,
            culprits: culprits.into(),
            is_turn: culprits.is_empty(),
        });
    }

    /// Notes that the program takes another path, unless that is known.
    fn turn(&mut self, time: Time, event: Option<u64>, text: String) {
        self.forgive_turn();
        if !self.differences.found.iter().any(|it| it.is_turn) {
            self.differ(self.differences.last_healthy(time), event, &[], text);
        }
    }

    /// A path that has led back into step was only a lapse of the matching.
    fn forgive_turn(&mut self) {
        if let [Difference { is_turn: true, .. }] = self.differences.found[..] {
            self.forgive();
        }
    }

    fn note(&mut self, difference: Difference) {
        self.forgive_turn();
        if self.differences.found.len() < MOST_DIFFERENCES {
            self.differences.found.push(difference);
        }
    }

    fn name(&self, address: u32) -> String {
        let place = self.pair.image.locate(address).filter(|_| address < self.pair.heap());
        if self.stack.holds(address) {
            return format!("a local object at {address:#x}");
        }
        place.map_or_else(|| format!("{address:#x}"), |place| place.to_string())
    }

    /// Of the running instruction, which matches no event and lies outside the stack.
    pub fn check_access(&mut self, Access { address, size, is_store, value }: Access) {
        if self.differences.found.len() == MOST_DIFFERENCES
            || self
                .scribe
                .may_hold(&self.source.execution, Cell { address, size, value, local: None })
        {
            return;
        }
        let agenda = &self.scribe.agenda;
        let cell_of = |what: &What| match (what, is_store) {
            (&What::Store(cell), true) | (&What::Load(cell), false) => Some(cell),
            _ => None,
        };
        let find = |test: &dyn Fn(Cell) -> bool| {
            let found = agenda.find_open(|what| cell_of(what).is_some_and(test))?;
            Some((found, cell_of(&agenda.get(found)?.what)?))
        };
        let counterpart =
            find(&|cell| cell.address == address).or_else(|| find(&|it| it.value == value));
        let (verb, preposition) = if is_store { ("stores", "to") } else { ("loads", "from") };
        let theirs = match counterpart {
            Some((_, cell)) if cell.address == address && cell.size != size => {
                format!("{verb} {} bytes there, not {size}", cell.size)
            }
            Some((_, cell)) if cell.address == address => format!("{verb} {}", number(cell.value)),
            Some((_, cell)) => format!("{verb} it {preposition} {}", self.name(cell.address)),
            None => "has no such value there".into(),
        };
        let (time, place) = (self.trail.now + 1, self.name(address));
        let text =
            format!("{verb} {} {preposition} {place}, where the source {theirs}", number(value));
        self.differ(time, counterpart.map(|it| it.0), &[time], text);
        if let Some((event, _)) = counterpart {
            self.scribe.agenda.meet(event, time);
        }
    }

    /// Likewise on the stack, where only the very same access in the source shows a difference.
    pub fn check_local(&mut self, Access { address, size, is_store, value }: Access) {
        let agenda = &self.scribe.agenda;
        let is_same = |event: &Event| {
            let cell = event.what.cell().filter(|cell| cell.size == size && event.met.is_none());
            let is_alike = matches!(event.what, What::Store(_)) == is_store;
            cell.filter(|&cell| is_alike && self.place_of(cell) == Some(address))
        };
        let mut near = agenda.cursor.saturating_sub(4)..agenda.cursor + 16;
        let Some((event, cell)) = near.find_map(|it| Some((it, is_same(agenda.get(it)?)?))) else {
            return;
        };
        if !self.scribe.may_equal(Datum { bits: cell.value.into(), undefined: 0 }, value) {
            let (verb, preposition) = if is_store { ("stores", "to") } else { ("loads", "from") };
            let (time, actual, expected) = (self.trail.now + 1, number(value), number(cell.value));
            let text = format!(
                "{verb} {actual} {preposition} a local object, where the source {verb} {expected}"
            );
            self.differ(time, Some(event), &[time], text);
            self.scribe.agenda.meet(event, time);
        }
    }

    #[inline]
    pub fn check_calls(&mut self, machine: &Machine, step: &Step) {
        self.calls.watch_stack_pointer(machine, step);
        let Some(jump) = self.calls.arrival(machine, step) else { return };
        let site = self.trail.sites.at(jump.address);
        let is_own = site.is_some_and(|it| self.trail.sites[it].owner != Owner::Library);
        let meaning = self.calls.classify(machine, jump);
        if meaning == Meaning::Call {
            let preserved =
                PRESERVED.map(|it| (machine.registers[it], self.trail.registers[it.index()]));
            let defined = std::mem::replace(&mut self.defined, PASSED);
            self.calls.enter(machine, jump, Entry { preserved, defined });
            if is_own {
                self.check_call(machine, jump.target);
            }
        } else if let Some(call) = self.calls.leave(meaning) {
            match meaning {
                Meaning::Return(_) if let Some(site) = site.filter(|_| is_own) => {
                    // The call may have gone through a stub of the linker's.
                    let is_stub =
                        self.scribe.agenda.with(Key::Return(call.callee)).next().is_none();
                    let callee =
                        if is_stub { self.trail.sites[site].function } else { call.callee };
                    self.check_result(machine, callee)
                }
                Meaning::WrongReturn(_) => {
                    let [actual, due] = [jump.target, call.return_address].map(|it| self.name(it));
                    let text = format!("returns to {actual}, where the source returns to {due}");
                    let ret = self.trail.now - Time::from(step.in_delay_slot);
                    self.differ(ret, None, &[ret], text);
                }
                _ => {}
            }
            if let Meaning::Return(_) | Meaning::WrongReturn(_) = meaning {
                self.check_preserved(machine, call.note);
            }
        }
    }

    /// A register that is given back also gets its history back, so no blame leads through the callee.
    fn check_preserved(&mut self, machine: &Machine, entry: Entry) {
        self.defined = RETURNED.with(KEPT.without(KEPT.without(entry.defined)));
        for (register, (old, held)) in PRESERVED.into_iter().zip(entry.preserved) {
            let (new, now) =
                (machine.registers[register], &mut self.trail.registers[register.index()]);
            if new == old {
                *now = held;
            } else {
                let text =
                    format!("returns with {register} = {new:#x}, which was {old:#x} at the call");
                let (culprit, event) = (now.writer, self.scribe.agenda.cursor - 1);
                self.differ(self.trail.now, Some(event), &[culprit], text);
            }
        }
    }

    /// Ticks off the likeliest open call or return with this key, and goes on from there.
    fn meet(&mut self, key: Key, is_plain: bool) -> Option<(u64, What)> {
        let agenda = &self.scribe.agenda;
        let open = agenda.with(key).filter(|&number| !agenda.remoteness(number).0);
        // Unless something was inlined, they come in the source's order.
        let number = match self.differences.is_literal && is_plain {
            true => open.filter(|&number| number > agenda.latest_call).last()?,
            false => open.min_by_key(|&number| agenda.remoteness(number))?,
        };
        let what = agenda.get(number)?.what.clone();
        self.scribe.agenda.meet(number, self.trail.now);
        (self.scribe.agenda.cursor, self.scribe.agenda.latest_call) = (number + 1, number);
        Some((number, what))
    }

    fn check_call(&mut self, machine: &Machine, callee: u32) {
        let is_plain = self.differences.plain_functions.contains(&callee);
        let previous = self.scribe.agenda.latest_call;
        let met = self.meet(Key::Call(callee), is_plain);
        let skipped = met.as_ref().and_then(|met| self.skipped_call(previous, met.0));
        let is_unasked = met.is_none() && self.pair.addresses.values().contains(&callee);
        if is_plain && self.differences.is_literal && (is_unasked || skipped.is_some()) {
            let text = format!("calls {}, where the source does not", self.name(callee));
            return self.turn(self.trail.now, skipped, text);
        }
        let Some((event, What::Call(call))) = met else { return };
        if let Some((position, actual, expected, culprit)) =
            self.wrong_argument(machine, &call).filter(|_| is_plain)
        {
            let callee = readable(&self.pair.reference.module.symbols[call.symbol].name);
            let (actual, expected) = (number(actual), number(expected));
            let text = format!(
                "passes {actual} to {callee} as argument {position}, where the source passes {expected}"
            );
            self.differ(self.trail.now, Some(event), &[culprit], text);
        }
    }

    /// A call that the caller of `event` has left out since the event `previous`.
    fn skipped_call(&self, previous: u64, event: u64) -> Option<u64> {
        let (agenda, plain) = (&self.scribe.agenda, &self.differences.plain_functions);
        let caller = &agenda.get(event)?.within;
        agenda.first_open(previous..event, |it| {
            matches!(&it.what, What::Call(call) if plain.contains(&call.address))
                && Rc::ptr_eq(&it.within, caller)
        })
    }

    /// Its position, the word that is passed, the one that should be, and what made it.
    fn wrong_argument(
        &mut self,
        machine: &Machine,
        call: &Activation,
    ) -> Option<(usize, u32, u32, Time)> {
        let (offsets, _) = argument_offsets(call.arguments.iter().map(|argument| argument.0));
        for (index, (&(parameter, datum), start)) in call.arguments.iter().zip(offsets).enumerate()
        {
            let Parameter::Scalar(ty) = parameter else { continue };
            for (expected, offset) in self.scribe.words(ty, datum).zip([start, start + 4]) {
                let (register, addresses) = places_of_argument(machine, offset);
                let in_register =
                    register.map(|it| (machine.registers[it], self.trail.registers[it.index()]));
                let on_stack = addresses
                    .map(|it| (machine.memory().word(it).unwrap_or(0), self.trail.byte(it)));
                let is_right = |it: &(u32, Held)| self.scribe.may_equal(expected, it.0);
                // What an earlier call left on the stack may be right by chance.
                let is_fresh =
                    |it: &&(u32, Held)| register.is_none() || it.1.writer + 64 > self.trail.now;
                if let Some(register) =
                    register.filter(|_| in_register.as_ref().is_some_and(is_right))
                {
                    self.trail.vindicate(RegSet::of(register));
                } else if !on_stack.iter().filter(is_fresh).any(is_right) {
                    let newest = on_stack.into_iter().max_by_key(|it| it.1.writer);
                    let (actual, held) = in_register.or(newest)?;
                    return Some((index + 1, actual, expected.bits as u32, held.writer));
                }
            }
        }
        None
    }

    fn check_result(&mut self, machine: &Machine, callee: u32) {
        let is_plain = self.differences.plain_functions.contains(&callee);
        let Some((event, What::Return(ty, datum))) = self.meet(Key::Return(callee), is_plain)
        else {
            if is_plain {
                self.turn(self.trail.now, None, "returns, where the source goes on".into());
            }
            return;
        };
        let words = Vec::from_iter(self.scribe.words(ty, datum).zip([Reg::V0, Reg::V1]));
        let is_wrong = |it: &&(Datum, Reg)| !self.scribe.may_equal(it.0, machine.registers[it.1]);
        match words.iter().find(is_wrong) {
            None => words.iter().for_each(|it| self.trail.vindicate(RegSet::of(it.1))),
            Some(&(_, register)) if is_plain => {
                let actual = Vec::from_iter(words.iter().map(|it| machine.registers[it.1]));
                let expected = Vec::from_iter(words.iter().map(|it| it.0.bits as u32));
                let [actual, expected] = [actual, expected].map(|it| self.pair.spell(ty, &it));
                let culprit = self.trail.registers[register.index()].writer;
                let text = format!("returns {actual}, where the source returns {expected}");
                self.differ(self.trail.now, Some(event), &[culprit], text);
            }
            Some(_) => {}
        }
    }

    #[inline]
    pub fn check_progress(&mut self, machine: &Machine) {
        let (cursor, progress) = (self.scribe.agenda.cursor, &mut self.differences.progress);
        if cursor > progress.0 {
            *progress = (cursor, self.trail.now, 0);
            return self.retire(machine, cursor.saturating_sub(REACH));
        }
        progress.2 += 1;
        if progress.2 == LOST {
            let time = progress.1;
            self.turn(time, None, "takes another path than the source".into());
        }
    }

    /// Takes the events before `limit` out of the window, and notes those that were never met.
    #[inline]
    pub fn retire(&mut self, machine: &Machine, limit: u64) {
        while let Some(event) = self.scribe.agenda.retire(limit) {
            if let Some(time) = event.met {
                self.close_gap(time);
                continue;
            }
            // What the program always passes over, it has folded into something else.
            let Differences { gap, misses, .. } = &mut self.differences;
            let count = misses.entry((event.within.symbol, event.instruction)).or_default();
            *count += 1;
            let weight = if let What::Computation = event.what { 0.2 } else { 1.0 };
            gap.weight += weight / *count as f32;
            if let What::Store(cell) = event.what {
                self.check_missing_store(machine, cell, event);
            }
        }
    }

    /// Notes the open gap in the trail. The next can start no earlier than `time`.
    #[inline]
    pub fn close_gap(&mut self, time: Time) {
        let gap = std::mem::replace(&mut self.differences.gap, Gap { time, weight: 0.0 });
        if gap.weight > 0.0
            && let Some(node) = self.trail.recent_mut(gap.time)
        {
            node.gap += gap.weight;
        }
    }

    /// Whether an address on the program's stack has been in the same frame ever since `time`.
    fn is_live_since(&self, machine: &Machine, address: u32, time: Time) -> bool {
        let calls = self.calls.all();
        let younger = calls.get(calls.partition_point(|call| call.time <= time.into()));
        address >= younger.map_or(machine.registers[Reg::SP], |call| call.stack_pointer)
    }

    fn check_missing_store(&mut self, machine: &Machine, cell: Cell, event: Event) {
        let is_local = self.stack.holds(cell.address);
        let Some(address) = (if is_local { self.place_of(cell) } else { Some(cell.address) })
        else {
            return;
        };
        let Some(value) = crate::read(machine, address, cell.size) else { return };
        let (source, value) = (&self.source.execution, value as u32);
        let expected = Datum { bits: cell.value.into(), undefined: 0 };
        // Local objects whose lives do not overlap may share a place.
        let is_reused = || {
            let writer = self.trail.run(self.trail.byte(address).writer);
            writer.is_some_and(|it| {
                it.time > self.differences.gap.time + TOGETHER && !it.is_doubtful()
            })
        };
        let may_be_right = || match is_local {
            true => {
                !self.differences.is_literal
                    || source.read(cell.address, cell.size) != Some(expected)
                    || self.scribe.agenda.stores_to(cell)
                    || !self.is_live_since(machine, address, self.differences.gap.time)
                    || is_reused()
            }
            false => self.scribe.may_hold(source, Cell { value, ..cell }),
        };
        if !self.scribe.may_equal(expected, value) && !may_be_right() {
            let (value, place) = (number(cell.value), self.name(address));
            let text = format!("does not store {value} to {place}, as the source does");
            let time = self.differences.gap.time;
            self.note(Difference {
                time,
                text,
                event: Some(event),
                culprits: Vec::new(),
                is_turn: false,
            });
        }
    }
}
