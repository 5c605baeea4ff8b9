//! Tells the labels that start a routine from those inside one, in assembly that does not say.
//!
//! A label starts a routine if it is global, has a type or a size, or is called. Any other belongs
//! to the routine before it, as long as that routine's control can get so far:
//!
//! ```text
//! total:    addiu $2, $zero, 0
//! again:    addu  $2, $2, $4       # Inside `total`, which runs into it.
//!           bne   $4, $zero, again
//!           nop
//!           ret   $lr
//!           nop
//! compare:  subu  $2, $4, $5       # A routine, which something must call through a pointer.
//! ```

use std::collections::BTreeSet;

use cpu0_isa::{Class, Instruction, Op, Reg};

use crate::{Image, Symbol, SymbolKind};

impl Image {
    /// Takes their memory from the labels inside routines.
    pub(crate) fn with_routines(mut self) -> Image {
        let last_code = self.segments.iter().rfind(|segment| segment.is_executable);
        let code_end = last_code.map_or(0, |segment| segment.address + segment.bytes.len() as u32);
        let owners = Vec::from_iter(self.symbols.owners().filter(|it| it.address < code_end));
        let mut inner = BTreeSet::new();
        if owners.iter().any(|symbol| is_ordinary(symbol)) {
            let entries = self.entries();
            let may_be_inner =
                |label: &Symbol| is_ordinary(label) && !entries.contains(&label.address);
            let mut runs = owners.chunk_by(|_, next| may_be_inner(next)).peekable();
            while let Some(run) = runs.next() {
                let limit = runs.peek().map_or(code_end, |next| next[0].address);
                inner.extend(self.inner_labels(run, limit));
            }
        }
        self.symbols.dissolve(&inner, code_end);
        self
    }

    /// The addresses that are called, or that the four vectors jump to.
    fn entries(&self) -> BTreeSet<u32> {
        let target = |address, is_wanted: fn(Op) -> bool| {
            self.instruction(address).filter(|it| is_wanted(it.op))?.target(address)
        };
        let vectors = [0, 4, 8, 12].into_iter().map(|address| target(address, |op| op == Op::Jmp));
        let code = self.segments.iter().filter(|segment| segment.is_executable);
        let words = code.flat_map(|it| (it.address..it.address + it.bytes.len() as u32).step_by(4));
        // A call of the very next instruction only reads `$pc`.
        let called = words.filter_map(|address| {
            target(address, |op| op.class() == Class::Call).filter(|&to| to != address + 4)
        });
        called.chain(vectors.collect::<Option<Vec<_>>>().unwrap_or_default()).collect()
    }

    /// Sweeps from a routine's start to the next certain one at `limit`, over the labels between.
    fn inner_labels(&self, run: &[&Symbol], limit: u32) -> Vec<u32> {
        let mut inner = Vec::new();
        // The furthest address that the present routine is known to reach.
        let mut reach = run[0].address;
        for pair in run.windows(2) {
            let (start, label) = (pair[0].address, pair[1].address);
            let mut address = start;
            while address < label && address <= reach && pair[0].size == 0 {
                match self.instruction(address) {
                    Some(it) => reach = reach.max(furthest_successor(it, address, limit)),
                    None if self.word(address).is_none() => break,
                    None => {}
                }
                address += 4;
            }
            inner.extend((label <= reach && label != start).then_some(label));
            reach = reach.max(label);
        }
        inner
    }

    fn instruction(&self, address: u32) -> Option<Instruction> {
        Instruction::decode(self.word(address)?, self.opcodes)
    }
}

fn is_ordinary(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Label && !symbol.is_global && symbol.size == 0
}

/// The highest address below `limit` to which control may go from here, within the routine.
fn furthest_successor(instruction: Instruction, address: u32, limit: u32) -> u32 {
    if instruction.op == Op::Jr && instruction.ra != Reg::LR {
        return limit; // A jump through a table may lead to any label.
    }
    let length = if instruction.op.has_delay_slot() { 8 } else { 4 };
    let next = instruction.falls_through().then_some(address + length);
    let target = instruction.target(address).filter(|&target| target < limit);
    next.max(target).unwrap_or(address)
}
