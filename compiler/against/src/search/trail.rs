//! The program's latest instructions, each with the ones whose results it used.
//!
//! This dynamic dependence graph reaches only so far back. But each value also carries the time at
//! which it went astray, so that a replay can fetch that stretch too.

use std::cmp::Reverse;

use cpu0_isa::{Class, Instruction, Op, RegSet};
use cpu0_machine::Access;
use rustc_hash::FxHashMap;

/// Counts instructions, from 1.
pub type Time = u32;

const LENGTH: usize = 1 << 17;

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

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub pc: u32,
    /// Of a load or a store, the value and then the address.
    pub inputs: [Time; 3],
    pub address: u32,
    pub origin: Time,
    /// How many doubtful instructions lie between it and its origin.
    pub depth: u8,
    /// How often its instruction had run before.
    pub runs: u16,
    pub standing: Standing,
}

/// What is known of an instruction from all its runs.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// Whether it is outside the library; not known until it has run.
    pub is_own: bool,
    pub instruction: Option<Instruction>,
    pub runs: u32,
    pub matches: u32,
}

pub struct Trail {
    pub now: Time,
    nodes: Vec<Node>,
    pub registers: [Held; RegSet::CAPACITY],
    /// By the address of a word.
    memory: FxHashMap<u32, [Held; 4]>,
    pub sites: FxHashMap<u32, Site>,
}

impl Trail {
    pub fn new() -> Trail {
        let (registers, memory, sites) = Default::default();
        Trail { now: 0, nodes: vec![Node::default(); LENGTH], registers, memory, sites }
    }

    #[inline]
    pub fn node(&self, time: Time) -> Option<&Node> {
        let is_kept = time > 0 && time <= self.now && ((self.now - time) as usize) < LENGTH;
        is_kept.then(|| &self.nodes[time as usize % LENGTH])
    }

    /// Those that are kept up to `time`, the latest first.
    pub fn before(&self, time: Time) -> impl Iterator<Item = (Time, &Node)> {
        (0..=time.min(self.now)).rev().map_while(|time| Some((time, self.node(time)?)))
    }

    pub fn class_at(&self, pc: u32) -> Class {
        let instruction = self.sites.get(&pc).and_then(|site| site.instruction);
        instruction.map_or(Class::Nop, |instruction| instruction.op.class())
    }

    #[inline]
    pub fn byte(&self, address: u32) -> Held {
        self.memory.get(&(address & !3)).map_or(Held::default(), |word| word[address as usize % 4])
    }

    /// What an instruction that is about to be added has read.
    #[inline]
    fn inputs(&self, instruction: Instruction, access: Option<Access>) -> [Held; 3] {
        let mut inputs = [Held::default(); 3];
        match access {
            Some(Access { address, size, is_store, .. }) => {
                let bytes = [address, address.wrapping_add(size - 1)];
                inputs[0] = if is_store {
                    self.registers[instruction.ra.index()]
                } else {
                    self.byte(bytes[0])
                };
                inputs[1] = self.registers[instruction.rb.index()];
                if !is_store && size > 1 {
                    inputs[2] = self.byte(bytes[1]);
                }
            }
            None => {
                let registers = instruction.reads().indices().map(|index| self.registers[index]);
                inputs.iter_mut().zip(registers).for_each(|(input, held)| *input = held);
            }
        }
        inputs
    }

    /// Adds an instruction that has run.
    #[inline]
    pub fn add(&mut self, mut node: Node, instruction: Instruction, access: Option<Access>) {
        let (inputs, is_counter) = (self.inputs(instruction, access), instruction.op == Op::Addiu);
        self.now += 1;
        // Right code has short chains of doubt, so the longest is the likeliest to be the real one.
        let doubted = inputs.iter().filter(|input| input.origin != 0);
        let longest = doubted.max_by_key(|input| (input.depth, Reverse(input.origin)));
        (node.origin, node.depth) = match (node.standing, longest) {
            (Standing::Matched | Standing::Known, _) => (0, 0),
            (Standing::Doubtful, None) => (self.now, 0),
            // A counter that the back end has made up stays in doubt for as long as its loop runs.
            (Standing::Doubtful, Some(it)) if is_counter => (it.origin, it.depth),
            (Standing::Doubtful, Some(it)) => (it.origin, it.depth.saturating_add(1)),
            (_, it) => it.map_or((0, 0), |it| (it.origin, it.depth)),
        };
        node.inputs = inputs.map(|input| input.writer);
        node.address = access.map_or(0, |access| access.address);
        self.nodes[self.now as usize % LENGTH] = node;

        let held = Held { writer: self.now, origin: node.origin, depth: node.depth };
        for index in instruction.writes().indices().filter(|&index| index != 0) {
            self.registers[index] = held;
        }
        if let Some(Access { address, size, is_store: true, .. }) = access {
            let bytes = self.memory.entry(address & !3).or_default().iter_mut();
            bytes.skip(address as usize % 4).take(size as usize).for_each(|byte| *byte = held);
        }
    }

    /// A value has led to a match, so it was right, and so were those that it was made from.
    #[inline]
    pub fn vindicate(&mut self, register: usize) {
        let held = &mut self.registers[register];
        if std::mem::take(&mut held.origin) != 0 {
            let writer = held.writer;
            self.clear(writer, 6);
        }
    }

    fn clear(&mut self, time: Time, depth: u32) {
        let Some(&node) = self.node(time).filter(|node| node.origin != 0) else { return };
        let standing =
            if node.standing == Standing::Doubtful { Standing::Known } else { node.standing };
        self.nodes[time as usize % LENGTH] = Node { origin: 0, standing, ..node };
        for held in self.registers.iter_mut().filter(|held| held.writer == time) {
            held.origin = 0;
        }
        node.inputs
            .into_iter()
            .filter(|_| depth > 0)
            .for_each(|input| self.clear(input, depth - 1));
    }
}
