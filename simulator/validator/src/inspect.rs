//! Checks the code of an executable before it runs.
//!
//! A text section may hold data, so only what control can reach is looked at: from the entry point
//! and the start of each function, along branches and calls. Nothing says where an indirect jump
//! leads. In a function that has one, every address inside it that the file holds as a word, and
//! at which an instruction stands, is taken for an entry of its table.

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_calls::only_reads_pc;
use cpu0_image::{Image, SymbolKind};
use cpu0_isa::{Class, END_OF_CODE, Instruction, Op, Reg};
use cpu0_machine::Machine;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// One fault of a kind is reported for each function, and this many in all.
const MOST_FAULTS: usize = 10;
/// What follows a call of one of these need not be code.
const NEVER_RETURN: [&str; 7] =
    ["__cpu0_halt", "_Exit", "_exit", "abort", "exit", "longjmp", "quick_exit"];

/// Records a fault in `machine` for each instruction that could not run. If there is one, the run
/// has ended before it began. A hex image, which does not tell code from data, is not inspected.
pub fn inspect(machine: &mut Machine) {
    if machine.image().elf.is_none() || !machine.config().checks {
        return;
    }
    let image = machine.image().clone();
    let faults = Inspection::faults(machine).into_iter();
    let firsts = faults.unique_by(|(address, (kind, _))| (image.function_at(*address), *kind));
    for (address, (kind, message)) in firsts.take(MOST_FAULTS) {
        machine.fault(kind, address, message);
    }
    crate::stack_arguments::warn_of_mismatch(machine);
}

type Faults = BTreeMap<u32, (&'static str, String)>;

struct Inspection<'a> {
    machine: &'a Machine,
    image: &'a Image,
    never_return: Vec<u32>,
    to_visit: Vec<u32>,
    visited: FxHashSet<u32>,
    /// The functions that have an indirect jump: for each start, the end.
    switches: BTreeMap<u32, u32>,
    faults: Faults,
}

impl<'a> Inspection<'a> {
    fn faults(machine: &'a Machine) -> Faults {
        let image = machine.image();
        let functions = image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let never_return = NEVER_RETURN.iter().filter_map(|name| image.symbols.named(name));
        let mut inspection = Inspection {
            machine,
            image,
            never_return: never_return.map(|symbol| symbol.address).collect(),
            to_visit: functions.map(|symbol| symbol.address).chain([machine.pc()]).collect(),
            visited: FxHashSet::default(),
            switches: BTreeMap::new(),
            faults: Faults::new(),
        };
        inspection.visit_all();
        inspection.to_visit = inspection.table_entries();
        inspection.visit_all();
        inspection.faults
    }

    fn visit_all(&mut self) {
        while let Some(start) = self.to_visit.pop() {
            let Some(code) = self.code_around(start) else { continue };
            let mut next = Some(start);
            while let Some(address) =
                next.filter(|&at| code.contains(&at) && self.visited.insert(at))
            {
                next = self.visit(address, &code);
            }
        }
    }

    /// The function that holds `address`, or if it has no size, the code up to the next data.
    fn code_around(&self, address: u32) -> Option<Range<u32>> {
        let segment = self.image.segment_at(address).filter(|it| it.is_executable)?.range();
        match self.image.symbols.owner(address) {
            _ if !address.is_multiple_of(4) => None,
            Some(symbol) if symbol.kind == SymbolKind::Object => None,
            Some(symbol) if symbol.size > 0 => {
                Some(symbol.address..symbol.address.saturating_add(symbol.size).min(segment.end))
            }
            _ => Some(address..segment.end),
        }
    }

    /// Checks one instruction, and gives the address to which it may fall through.
    fn visit(&mut self, address: u32, code: &Range<u32>) -> Option<u32> {
        let instruction = self.decode(address)?;
        if self.machine.has_delay_slot(instruction.op)
            && let Some(slot) = self.decode(address + 4).filter(|slot| slot.transfers_control())
        {
            let message = format!(
                "`{}` transfers control from the delay slot of `{}`, which is undefined; put a `nop` \
                 between them. Code for a core without delay slots needs --delay-slots=off",
                slot.mnemonic(),
                instruction.mnemonic()
            );
            self.faults.insert(address + 4, ("branch-in-delay-slot", message));
        }
        let target = instruction.target(address);
        self.to_visit.extend(target);
        if instruction.op == Op::Jr && instruction.ra != Reg::LR {
            self.switches.insert(code.start, code.end);
        }
        let is_call = instruction.op.class() == Class::Call;
        let goes_on = instruction.falls_through()
            && (!is_call
                || only_reads_pc(self.machine, instruction, address)
                || self.may_return(target));
        let next = self.machine.return_address(instruction.op, address);
        // A label after a call may be data, as after a function of the program's that never returns.
        let is_doubtful = |kind| kind == SymbolKind::Object || is_call && kind == SymbolKind::Label;
        (goes_on && !self.image.symbols.at(next).any(|symbol| is_doubtful(symbol.kind)))
            .then_some(next)
    }

    /// A call into the middle of a function is a way to step over data and learn its address.
    fn may_return(&self, callee: Option<u32>) -> bool {
        callee.is_none_or(|callee| {
            self.image.function_at(callee) == Some(callee) && !self.never_return.contains(&callee)
        })
    }

    fn decode(&mut self, address: u32) -> Option<Instruction> {
        // Only the run can tell whether the last call of a file returns.
        let word = self.image.word(address).filter(|&word| word != END_OF_CODE)?;
        let opcodes = self.machine.config().opcodes;
        let Some(instruction) = Instruction::decode(word, opcodes) else {
            let hint = opcodes.hint(word).unwrap_or_default();
            let message =
                format!("control can reach the word {word:#010x}, which is no instruction{hint}");
            self.faults.insert(address, ("illegal-instruction", message));
            return None;
        };
        let (needed, cpu) = (instruction.op.cpu(), self.machine.cpu());
        if needed > cpu {
            let message = format!("`{}` needs {needed}, and this is {cpu}", instruction.mnemonic());
            self.faults.insert(address, ("wrong-cpu", message));
        }
        Some(instruction)
    }

    fn table_entries(&self) -> Vec<u32> {
        let is_in_switch = |&address: &u32| {
            self.switches.range(..=address).next_back().is_some_and(|(_, &end)| address < end)
        };
        let words = self.image.segments.iter().flat_map(|segment| {
            let aligned = segment.bytes.get(segment.address.wrapping_neg() as usize % 4..);
            aligned.unwrap_or_default().as_chunks().0
        });
        (words.map(|&bytes| self.image.endian.word(bytes)))
            .filter(is_in_switch)
            .filter(|&address| self.image.symbols.owner(address).is_some_and(|it| it.size > 0))
            .filter(|&address| self.machine.instruction_at(address).is_some())
            .collect()
    }
}
