//! A backtrace from the code and the stack alone, for a run that nothing watched.
//!
//! Other people's code comes with neither a frame pointer nor unwind tables. So each function is
//! interpreted abstractly, from its start to the instruction in question, to learn which registers
//! and stack slots hold what `$sp`, `$lr` and `$fp` held on entry. Compilers keep the frame the same
//! on every path to an instruction, so the first path that is found will do.

use std::collections::VecDeque;
use std::ops::Range;

use cpu0_calls::{call_before, only_reads_pc};
use cpu0_image::{Symbol, SymbolKind};
use cpu0_isa::{Class, CoReg, Instruction, Op, Reg};
use cpu0_machine::{Finding, Machine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::LONGEST_BACKTRACE;

/// The registers that an outer frame needs for its own unwinding.
const RECOVERED: [Reg; 2] = [Reg::LR, Reg::FP];
/// The search through one function gives up after this many instructions.
const LONGEST_FUNCTION: usize = 1 << 18;
/// How many labels back it looks for the start of a function that has no size.
const MOST_LABELS: usize = 64;

/// The calls that led to `finding`, the innermost first, as far as they can be told. The machine
/// must be as it stopped or paused on that finding.
pub fn unwind(machine: &Machine, finding: &Finding) -> Vec<u32> {
    let mut calls = Vec::new();
    let mut frame = innermost_frame(machine, finding.pc).filter(|_| machine.instructions() > 0);
    let mut registers = machine.registers.general().map(Some);
    let mut frames_at_calls = FxHashMap::default();
    while let Some(inner) = frame.filter(|_| calls.len() < LONGEST_BACKTRACE)
        && let Some(caller) = inner.registers_on_entry(machine, &registers)
    {
        registers = caller;
        if let Some(put_off) = inner.interrupted_at(machine, &caller) {
            calls.push(put_off);
            frame = frame_before(machine, put_off);
            continue;
        }
        let link = caller[Reg::LR.index()];
        let Some(site) = link.and_then(|link| call_before(machine, link)) else { break };
        calls.push(site);
        frame = *frames_at_calls
            .entry(site)
            .or_insert_with(|| Some(frame_before(machine, site)?.after_transfer(machine, site)));
    }
    calls
}

/// The instruction of a finding may have run, and its delay slot too.
fn innermost_frame(machine: &Machine, address: u32) -> Option<Frame> {
    let frame = frame_before(machine, address)?;
    Some(match machine.pc() {
        pc if pc == address => frame,
        pc if pc == address.wrapping_add(4) => frame.after(machine.instruction_at(address)?),
        _ => frame.after_transfer(machine, address),
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Unknown,
    Constant(u32),
    /// What this register held on entry, plus an offset.
    Entry(Reg, u32),
    Epc,
}

/// The value of each general register, where that can be told.
type Known = [Option<u32>; 16];

/// What is known at one instruction of a function.
#[derive(Clone, Copy)]
struct Frame {
    registers: [Value; 16],
    /// For each of [`RECOVERED`], where it was saved, as an offset from `$sp` on entry.
    saved: [Option<u32>; 2],
    /// Likewise for `$epc`. A function that saves it is an interrupt handler.
    saved_epc: Option<u32>,
}

impl Frame {
    fn on_entry() -> Frame {
        let mut registers = std::array::from_fn(|index| Value::Entry(Reg::new(index as u8), 0));
        registers[0] = Value::Constant(0);
        Frame { registers, saved: [None; 2], saved_epc: None }
    }

    fn after(mut self, instruction: Instruction) -> Frame {
        let Instruction { op, ra, rb, rc, immediate } = instruction;
        let [a, b, c] = [ra, rb, rc].map(|register| self.registers[register.index()]);
        let immediate = immediate as u32;
        let result = match (op, b, c) {
            (Op::St, Value::Entry(Reg::SP, offset), _) => {
                if let Some(index) = RECOVERED.iter().position(|&saved| a == Value::Entry(saved, 0))
                {
                    self.saved[index].get_or_insert(offset.wrapping_add(immediate));
                } else if a == Value::Epc {
                    self.saved_epc.get_or_insert(offset.wrapping_add(immediate));
                }
                return self;
            }
            (Op::Mfc0, ..) if rb == CoReg::Epc.field() => Value::Epc,
            (Op::Lui, ..) => Value::Constant(immediate << 16),
            (Op::Ori, Value::Constant(b), _) => Value::Constant(b | immediate),
            (Op::Shl, Value::Constant(b), _) => Value::Constant(b << immediate),
            (Op::Addiu, ..) => b.plus(immediate),
            (Op::Addu | Op::Add, value, Value::Constant(addend))
            | (Op::Addu | Op::Add, Value::Constant(addend), value) => value.plus(addend),
            (Op::Subu | Op::Sub, _, Value::Constant(c)) => b.plus(c.wrapping_neg()),
            _ => Value::Unknown,
        };
        for index in instruction.writes().indices().filter(|&index| index < 16) {
            self.registers[index] = if index == ra.index() { result } else { Value::Unknown };
        }
        self
    }

    /// After the instruction at `address`, and its delay slot if it has one.
    fn after_transfer(self, machine: &Machine, address: u32) -> Frame {
        let addresses = (address..following(machine, address)).step_by(4);
        addresses.filter_map(|address| machine.instruction_at(address)).fold(self, Frame::after)
    }

    /// In a handler, the instruction that the interrupt put off.
    fn interrupted_at(&self, machine: &Machine, on_entry: &Known) -> Option<u32> {
        machine.memory().word(on_entry[Reg::SP.index()]?.wrapping_add(self.saved_epc?))
    }

    /// The caller's `$sp` and [`RECOVERED`] registers, given what is known of the `present` ones.
    fn registers_on_entry(&self, machine: &Machine, present: &Known) -> Option<Known> {
        let held = |wanted: Reg| {
            // Any other register may have been destroyed by a call.
            [wanted, Reg::FP].into_iter().find_map(|holder| match self.registers[holder.index()] {
                Value::Entry(register, offset) if register == wanted => {
                    Some(present[holder.index()]?.wrapping_sub(offset))
                }
                _ => None,
            })
        };
        let sp = held(Reg::SP)?;
        let mut registers = [None; 16];
        registers[Reg::SP.index()] = Some(sp);
        for (register, saved) in RECOVERED.into_iter().zip(self.saved) {
            let from_stack = || machine.memory().word(sp.wrapping_add(saved?));
            registers[register.index()] = held(register).or_else(from_stack);
        }
        Some(registers)
    }
}

impl Value {
    fn plus(self, addend: u32) -> Value {
        match self {
            Value::Unknown | Value::Epc => Value::Unknown,
            Value::Constant(value) => Value::Constant(value.wrapping_add(addend)),
            Value::Entry(register, offset) => Value::Entry(register, offset.wrapping_add(addend)),
        }
    }
}

/// The address after the instruction at `address` and its delay slot.
fn following(machine: &Machine, address: u32) -> u32 {
    machine.return_address(machine.instruction_at(address).map_or(Op::Nop, |it| it.op), address)
}

/// In assembly that gives no sizes, a local label may start a function or lie inside one. Of the
/// labels since the last global symbol, the start is the first from which `goal` can be reached.
fn frame_before(machine: &Machine, goal: u32) -> Option<Frame> {
    let symbol_at = |address| machine.image().symbols.owner(address);
    let nearest = symbol_at(goal)?;
    if nearest.size > 0 {
        let function = nearest.address..nearest.address.saturating_add(nearest.size);
        return search(machine, function, goal).map(|(frame, _)| frame);
    }
    let earlier = |symbol: &&Symbol| {
        let is_inner = symbol.kind == SymbolKind::Label && !symbol.is_global;
        symbol_at(symbol.address.checked_sub(1).filter(|_| is_inner)?)
            .filter(|before| before.size == 0)
    };
    let starts: Vec<_> = std::iter::successors(Some(nearest), earlier).take(MOST_LABELS).collect();
    let mut found =
        starts.iter().rev().filter_map(|start| search(machine, start.address..u32::MAX, goal));
    found.find_map(|(frame, was_reached)| was_reached.then_some(frame))
}

/// Searches a function for `goal`, and says whether it got there.
///
/// A call may never return, and what then follows it has another frame; so the search passes calls
/// only when it has no other way on. If even that fails, `goal` may be in a case of a jump table,
/// with the frame of the indirect jump.
fn search(machine: &Machine, function: Range<u32>, goal: u32) -> Option<(Frame, bool)> {
    let mut queue = VecDeque::from([(function.start, Frame::on_entry())]);
    let mut visited = FxHashSet::default();
    let mut at_indirect_jump = None;
    while let Some((address, frame)) =
        queue.pop_front().filter(|_| visited.len() < LONGEST_FUNCTION)
    {
        if address == goal {
            return Some((frame, true));
        }
        let is_new = function.contains(&address) && visited.insert(address);
        let Some(instruction) = machine.instruction_at(address).filter(|_| is_new) else {
            continue;
        };
        let next = following(machine, address);
        if (address..next).contains(&goal) {
            return Some((frame.after(instruction), true));
        }
        let frame = frame.after_transfer(machine, address);
        match instruction.op.class() {
            Class::Call if !only_reads_pc(machine, instruction, address) => {
                queue.push_back((next, frame))
            }
            _ if instruction.op == Op::Jr => {
                let has_frame = frame.registers[Reg::SP.index()] != Value::Entry(Reg::SP, 0);
                if has_frame || at_indirect_jump.is_none() && instruction.ra != Reg::LR {
                    at_indirect_jump = Some(frame);
                }
            }
            _ => {
                let is_always_taken = instruction.op == Op::Jmp
                    || instruction.op == Op::Beq && instruction.ra == instruction.rb;
                let onward = [instruction.target(address), (!is_always_taken).then_some(next)];
                onward.into_iter().flatten().for_each(|address| queue.push_front((address, frame)));
            }
        }
    }
    at_indirect_jump.map(|frame| (frame, false))
}
