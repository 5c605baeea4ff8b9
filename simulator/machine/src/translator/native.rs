//! Holds host code and calls it. All of the project's `unsafe` is here.
//!
//! No page is ever writable and executable at once. The types keep the rest of the translator
//! from running anything but what [`blocks`] made: an [`Entry`] can only come from
//! [`Native::add`], and is refused once its code has been dropped.

use std::ops::Range;

use memmap2::MmapMut;
use rustix::mm::{MprotectFlags, mprotect};

use super::blocks::{self, Keys};
use super::frame::{Frame, Fuel, TARGETS, Target};
use super::plan::Plan;
use crate::Machine;

/// Address space for host code. Pages take memory only once they are used.
const CAPACITY: usize = 64 << 20;
/// Far more than any one block needs.
const RESERVE: usize = 1 << 20;
const PAGE: usize = 4096;
/// A block starts at a line of the host's instruction cache.
const ALIGNMENT: usize = 64;

/// The start of a block.
#[derive(Clone, Copy)]
pub struct Entry {
    offset: usize,
    era: u64,
}

/// How translated code came back.
pub struct Left {
    pub exit: usize,
    pub target: u32,
    pub instructions: u64,
    pub cycles: u64,
}

pub struct Native {
    /// The gate at offset 0, then the blocks.
    code: MmapMut,
    length: usize,
    /// Counts the times that the code has been dropped.
    era: u64,
    /// Set if the system refused to change a page's protection. No code runs after that.
    is_broken: bool,
    /// The size of guest memory, which the code's bounds checks have built in.
    memory_size: u32,
    /// For each exit, how often it was taken, and where the jump that can be linked ends.
    exit_counts: Vec<u64>,
    links: Vec<Option<usize>>,
    targets: Vec<Target>,
}

impl Native {
    /// Fails on a processor from before about 2013, or where there is no address space to be had.
    pub fn new(memory_size: u32) -> Option<Native> {
        let is_able = is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("movbe");
        Some(Native {
            code: MmapMut::map_anon(CAPACITY).ok().filter(|_| is_able)?,
            length: 0,
            era: 0,
            is_broken: false,
            memory_size,
            exit_counts: Vec::new(),
            links: Vec::new(),
            targets: Vec::new(),
        })
    }

    pub fn is_usable(&self) -> bool {
        !self.is_broken
    }

    pub fn is_full(&self) -> bool {
        self.length > CAPACITY - RESERVE
    }

    pub fn clear(&mut self) {
        self.length = 0;
        self.era += 1;
        self.exit_counts.clear();
        self.links.clear();
    }

    pub fn exit_counts(&mut self) -> &mut [u64] {
        &mut self.exit_counts
    }

    /// Translates `plan`. Its exits take the next numbers.
    pub fn add(&mut self, plan: &Plan, machine: &Machine, keys: &mut Keys) -> Option<Entry> {
        assert_eq!(machine.memory.size(), self.memory_size);
        if self.length == 0 {
            self.targets = vec![Target::EMPTY; TARGETS];
            self.append(&blocks::gate())?;
        }
        let block = blocks::translate(plan, machine, self.links.len(), keys);
        let offset = self.append(&block.code)?;
        self.links.extend(block.links.iter().map(|link| Some(offset + (*link)?)));
        self.exit_counts.resize(self.links.len(), 0);
        Some(Entry { offset, era: self.era })
    }

    /// Makes a direct exit jump to `entry`.
    pub fn link(&mut self, exit: usize, entry: Entry) {
        let offset = self.offset(entry);
        if let Some(end) = self.links[exit].take() {
            self.write(end - 4, &(offset as i32 - end as i32).to_le_bytes());
        }
    }

    /// Lets indirect jumps to `address` with these hazards find `entry`.
    pub fn announce(&mut self, address: u32, hazard_key: u32, entry: Entry) {
        let code = self.code.as_ptr() as usize + self.offset(entry);
        let index = address.wrapping_add(Target::salt(hazard_key)) as usize / 4 % TARGETS;
        self.targets[index] = Target { address, hazard_key, code };
    }

    /// Runs the machine's registers and memory from `entry`. Its `pc` and timing are left alone.
    #[allow(unsafe_code)]
    pub fn call(&mut self, entry: Entry, machine: &mut Machine, fuel: Fuel) -> Option<Left> {
        /// No instruction lies at a negative address.
        const NO_JUMP: u32 = u32::MAX;
        assert_eq!(machine.memory.size(), self.memory_size);
        if self.is_broken {
            return None;
        }
        let mut frame = Frame {
            registers: machine.registers,
            target: 0,
            latest_jump: machine.latest_jump.unwrap_or(NO_JUMP),
            spare: 0,
            fuel: fuel.0,
            memory: machine.memory.complemented_bytes().as_mut_ptr(),
            exit_counts: self.exit_counts.as_mut_ptr(),
            targets: self.targets.as_ptr(),
        };
        let block = self.code[self.offset(entry)..].as_ptr();
        // SAFETY: An entry of this era exists, so offset 0 holds the gate, which has this signature
        // and keeps the registers that the convention asks it to; and every page up to `length` is
        // executable. A block jumps only within itself or to entries of this era. It touches only
        // the frame, the count of one of its exits, a line of `targets` chosen by a masked index,
        // and guest memory at offsets that it has compared with `memory_size`. All of those are
        // borrowed for the length of the call.
        let exit = unsafe {
            let gate: extern "sysv64" fn(*mut Frame, *const u8) -> u32 =
                std::mem::transmute(self.code.as_ptr());
            gate(&mut frame, block)
        };
        machine.registers = frame.registers;
        machine.latest_jump = Some(frame.latest_jump).filter(|&jump| jump != NO_JUMP);
        let (instructions, cycles) = fuel.spent(frame.fuel);
        Some(Left { exit: exit as usize, target: frame.target, instructions, cycles })
    }

    fn offset(&self, entry: Entry) -> usize {
        assert_eq!(entry.era, self.era, "this block has been dropped");
        entry.offset
    }

    fn append(&mut self, code: &[u8]) -> Option<usize> {
        let offset = self.length.next_multiple_of(ALIGNMENT);
        self.write(offset, code)?;
        self.length = offset + code.len();
        Some(offset)
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Option<()> {
        let pages = offset / PAGE * PAGE..(offset + bytes.len()).next_multiple_of(PAGE);
        self.protect(pages.clone(), MprotectFlags::WRITE)?;
        self.code[offset..][..bytes.len()].copy_from_slice(bytes);
        self.protect(pages, MprotectFlags::EXEC)
    }

    #[allow(unsafe_code)]
    fn protect(&mut self, pages: Range<usize>, right: MprotectFlags) -> Option<()> {
        let pages = &mut self.code[pages];
        // SAFETY: These are whole pages of a mapping that only this value uses. They stay readable,
        // and `write`, the only writer, makes them writable first.
        let result = unsafe {
            mprotect(pages.as_mut_ptr().cast(), pages.len(), MprotectFlags::READ | right)
        };
        self.is_broken |= result.is_err();
        (!self.is_broken).then_some(())
    }
}
