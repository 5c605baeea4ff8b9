//! The program's latest instructions, each with the ones whose results it used.
//!
//! This dynamic dependence graph is whole only so far back. Of older runs it keeps the landmarks: those
//! in which an instruction did something for the first time, which is when a wrong one tends to show.
//! Their number is bounded by the program's size.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cpu0_isa::{Class, Op, RegSet};
use cpu0_machine::Access;
use rustc_hash::FxHashMap;

use super::sites::{Site, SiteId, Sites, TRAITS};

/// Counts instructions, from 1.
pub type Time = u32;

const LENGTH: usize = 1 << 15;
/// A match clears the doubt of values so many steps before it.
const VINDICATED: u32 = 6;

/// How an instruction's result stands to the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// The source does the same at about this point.
    Matched,
    /// The source has the same value, or this one led to a match.
    Known,
    /// The source seems to do the same, but with small numbers or far away, so it may be chance.
    Plausible,
    /// It only moves a value, as a spill does.
    Copy,
    /// Nothing speaks for or against it: a constant, an address on the stack, a jump.
    Neutral,
    /// A constant that the source does not spell out.
    Novel,
    /// The source has no such value. Right code makes many of these too, on the way to one that it has.
    Doubtful,
    #[default]
    Library,
}

/// What a register or a byte of memory holds. A time of 0 stands for none.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub writer: Time,
    /// The start of the unbroken chain of doubt that led to it.
    pub origin: Time,
    pub depth: u8,
}

/// What is kept of one run of an instruction.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub site: SiteId,
    pub standing: Standing,
    /// Whether it reads what this call has not written, or stores into its caller's frame.
    pub is_stray: bool,
    /// Of a load or a store, the value and then the address.
    pub inputs: [Time; 3],
    pub address: u32,
    pub origin: Time,
    /// How many doubtful instructions lie between it and its origin.
    pub depth: u8,
    /// Of an origin: the greatest depth that its doubt has reached, unless that was cleared.
    pub reach: u8,
    /// How often its instruction had run before: at all, and with the same traits.
    pub runs: u8,
    pub like_runs: u8,
    /// How much of the source the program passed over after it.
    pub gap: f32,
}

/// A node, with its time and its site.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub time: Time,
    pub node: &'a Node,
    pub site: &'a Site,
}

impl Run<'_> {
    pub fn is_doubtful(&self) -> bool {
        self.node.standing == Standing::Doubtful
    }

    /// 1 if it is the first of its manner, and then less and less.
    pub fn freshness(&self) -> f32 {
        1.0 / (1.0 + f32::from(self.node.like_runs)).sqrt()
    }
}

pub struct Trail<'a> {
    pub now: Time,
    recent: Vec<Node>,
    landmarks: BTreeMap<Time, Node>,
    pub registers: [Held; RegSet::CAPACITY],
    /// By the address of a word.
    memory: FxHashMap<u32, [Held; 4]>,
    pub sites: Sites<'a>,
}

impl<'a> Trail<'a> {
    pub fn new(sites: Sites<'a>) -> Trail<'a> {
        let (landmarks, registers, memory) = Default::default();
        Trail { now: 0, recent: vec![Node::default(); LENGTH], landmarks, registers, memory, sites }
    }

    #[inline]
    fn is_recent(&self, time: Time) -> bool {
        time > 0 && (self.now.wrapping_sub(time) as usize) < LENGTH
    }

    #[inline]
    pub fn node(&self, time: Time) -> Option<&Node> {
        match self.is_recent(time) {
            true => Some(&self.recent[time as usize % LENGTH]),
            false => self.landmarks.get(&time),
        }
    }

    #[inline]
    pub fn recent_mut(&mut self, time: Time) -> Option<&mut Node> {
        self.is_recent(time).then(|| &mut self.recent[time as usize % LENGTH])
    }

    #[inline]
    pub fn run(&self, time: Time) -> Option<Run<'_>> {
        self.node(time).map(|node| Run { time, node, site: &self.sites[node.site] })
    }

    pub fn during(&self, times: RangeInclusive<Time>) -> impl Iterator<Item = Run<'_>> {
        times.filter_map(move |time| self.run(time))
    }

    /// All that are kept, in their order.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let recent = self.now.saturating_sub(LENGTH as Time) + 1..=self.now;
        self.landmarks.keys().copied().chain(recent).filter_map(move |time| self.run(time))
    }

    #[inline]
    pub fn byte(&self, address: u32) -> Held {
        self.memory.get(&(address & !3)).map_or(Held::default(), |word| word[address as usize % 4])
    }

    /// What an instruction that is about to be added has read.
    #[inline]
    fn inputs(&self, site: &Site, access: Option<Access>) -> [Held; 3] {
        let mut inputs = [Held::default(); 3];
        let Some(Access { address, size, is_store, .. }) = access else {
            let registers = members(site.reads).map(|index| self.registers[index]);
            inputs.iter_mut().zip(registers).for_each(|(input, held)| *input = held);
            return inputs;
        };
        inputs[1] = self.registers[site.instruction.rb.index()];
        if is_store {
            inputs[0] = self.registers[site.instruction.ra.index()];
        } else if let Some(word) = self.memory.get(&(address & !3)) {
            inputs[0] = word[address as usize % 4];
            inputs[2] = word[(address % 4 + size - 1) as usize % 4];
        }
        inputs
    }

    /// Adds a run, of which the site, the standing and whether it is stray are given.
    #[inline]
    pub fn add(&mut self, mut node: Node, traits: [bool; TRAITS], access: Option<Access>) {
        self.now += 1;
        if self.sites[node.site].class != Class::Nop {
            let inputs = self.inputs(&self.sites[node.site], access);
            node.inputs = [inputs[0].writer, inputs[1].writer, inputs[2].writer];
            node.address = access.map_or(0, |access| access.address);
            (node.origin, node.depth) = self.doubt(&node, inputs);
        }
        self.count(&mut node, traits);
        let old = std::mem::replace(&mut self.recent[self.now as usize % LENGTH], node);
        if old.like_runs == 0 && self.now as usize > LENGTH {
            self.landmarks.insert(self.now - LENGTH as Time, old);
        }

        if node.standing == Standing::Doubtful
            && let Some(origin) = self.recent_mut(node.origin)
        {
            origin.reach = origin.reach.max(node.depth);
        }

        let held = Held { writer: self.now, origin: node.origin, depth: node.depth };
        for index in members(self.sites[node.site].writes) {
            self.registers[index] = held;
        }
        if let Some(Access { address, size, is_store: true, .. }) = access {
            let bytes = self.memory.entry(address & !3).or_default().iter_mut();
            bytes.skip(address as usize % 4).take(size as usize).for_each(|byte| *byte = held);
        }
    }

    /// The origin and the depth of the newest node's doubt.
    #[inline]
    fn doubt(&self, node: &Node, inputs: [Held; 3]) -> (Time, u8) {
        // Right code has short chains of doubt, so the longest is the likeliest to be the real one.
        let doubted = inputs.iter().filter(|input| input.origin != 0);
        let longest = doubted.max_by_key(|input| (input.depth, !input.origin));
        // A counter that the back end has made up stays in doubt for as long as its loop runs.
        let is_counter = self.sites[node.site].instruction.op == Op::Addiu;
        match (node.standing, longest) {
            (Standing::Matched | Standing::Known, _) => (0, 0),
            (Standing::Doubtful, None) => (self.now, 0),
            (Standing::Doubtful, Some(it)) if !is_counter => {
                (it.origin, it.depth.saturating_add(1))
            }
            (_, it) => it.map_or((0, 0), |it| (it.origin, it.depth)),
        }
    }

    /// Gives a node the record of its site, and then adds it to that.
    #[inline]
    fn count(&mut self, node: &mut Node, traits: [bool; TRAITS]) {
        let site = &mut self.sites[node.site];
        let manner = traits.iter().fold(0, |bits, &has| 2 * bits + usize::from(has));
        (node.runs, node.like_runs) = (site.runs, site.manners[manner]);
        site.manners[manner] = node.like_runs.saturating_add(1);
        site.runs = node.runs.saturating_add(1);
    }

    /// These registers have led to a match, so they were right, and so was what they were made from.
    #[inline]
    pub fn vindicate(&mut self, registers: RegSet) {
        for index in members(registers) {
            let origin = std::mem::take(&mut self.registers[index].origin);
            if origin != 0 {
                self.recent_mut(origin).into_iter().for_each(|origin| origin.reach = 0);
                self.clear(self.registers[index].writer, VINDICATED);
            }
        }
    }

    fn clear(&mut self, time: Time, steps: u32) {
        let Some(node) = self.recent_mut(time).filter(|node| node.origin != 0) else { return };
        node.origin = 0;
        if node.standing == Standing::Doubtful {
            node.standing = Standing::Known;
        }
        let Node { site, inputs, .. } = *node;
        for index in members(self.sites[site].writes) {
            if self.registers[index].writer == time {
                self.registers[index].origin = 0;
            }
        }
        if steps > 0 {
            inputs.into_iter().for_each(|input| self.clear(input, steps - 1));
        }
    }
}

/// The indices of the registers in a set, but for `$zero`.
#[inline]
fn members(registers: RegSet) -> impl Iterator<Item = usize> {
    registers.indices().filter(|&index| index != 0)
}
