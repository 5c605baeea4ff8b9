//! Writes `.debug_frame`: for each instruction, where the caller's registers are.
//!
//! gimli's writer wants the offsets of instructions as numbers. Only the assembler knows those, so
//! this small section is laid out here, with differences of labels.

use cpu0_codegen::FrameRow;
use cpu0_elf::{Expr, Item, SectionKind, Symbol, Unit};
use cpu0_isa::Reg;
use gimli::leb128::write as leb128;

use crate::extents::Extent;

/// Offsets of saved registers are stored divided by this.
const DATA_FACTOR: i32 = -4;
/// Marks a record as a common information entry.
const COMMON_ID: i64 = -1;
const CALLEE_SAVED: [Reg; 4] = [Reg::S0, Reg::S1, Reg::FP, Reg::LR];

pub fn append(functions: &[Extent], unit: &mut Unit) {
    if functions.is_empty() {
        return;
    }
    let common = unit.names.intern(".Ldebug_frame");
    let section = Item::section(".debug_frame", SectionKind::Note);
    unit.items.extend([section, Item::Align(4), Item::Label(common)]);
    common_entry().finish(&mut unit.items);
    for function in functions {
        function_entry(function, common).finish(&mut unit.items);
    }
}

/// What holds on entry to every function.
fn common_entry() -> Record {
    let mut record = Record::default();
    record.word(Expr::Number(COMMON_ID));
    // The version, no augmentation, and code offsets in bytes.
    record.bytes(&[1, 0, 1]);
    record.signed(DATA_FACTOR);
    record.bytes(&[Reg::LR.number()]);
    record.frame_address(Reg::SP, 0);
    for register in CALLEE_SAVED {
        record.bytes(&[gimli::DW_CFA_same_value.0, register.number()]);
    }
    record
}

fn function_entry(function: &Extent, common: Symbol) -> Record {
    let mut record = Record::default();
    record.word(common.into());
    record.word(function.start.into());
    record.word(Expr::difference(function.frame.end, function.start));
    let entry = FrameRow { label: function.start, base: Reg::SP, offset: 0, saved: Vec::new() };
    let mut before = &entry;
    for row in &function.frame.rows {
        record.bytes(&[gimli::DW_CFA_advance_loc4.0]);
        record.word(Expr::difference(row.label, before.label));
        if (row.base, row.offset) != (before.base, before.offset) {
            record.frame_address(row.base, row.offset);
        }
        for (register, _) in before.saved.iter().filter(|save| !row.saved.contains(save)) {
            record.bytes(&[gimli::DW_CFA_restore.0 | register.number()]);
        }
        for (register, offset) in row.saved.iter().filter(|save| !before.saved.contains(save)) {
            record.bytes(&[gimli::DW_CFA_offset_extended_sf.0, register.number()]);
            record.signed(offset / DATA_FACTOR);
        }
        before = row;
    }
    record
}

/// An entry of the section, without the length that opens it.
#[derive(Default)]
struct Record {
    items: Vec<Item>,
    length: usize,
}

impl Record {
    fn word(&mut self, value: Expr) {
        self.items.push(Item::Integer(4, value));
        self.length += 4;
    }

    fn bytes(&mut self, bytes: &[u8]) {
        match self.items.last_mut() {
            Some(Item::Bytes(last)) => last.extend(bytes),
            _ => self.items.push(Item::Bytes(bytes.into())),
        }
        self.length += bytes.len();
    }

    fn signed(&mut self, number: i32) {
        let mut bytes = Vec::new();
        leb128::signed(&mut bytes, number.into()).expect("a vector takes any bytes");
        self.bytes(&bytes);
    }

    fn frame_address(&mut self, base: Reg, offset: u32) {
        let mut bytes = vec![gimli::DW_CFA_def_cfa.0, base.number()];
        leb128::unsigned(&mut bytes, offset.into()).expect("a vector takes any bytes");
        self.bytes(&bytes);
    }

    fn finish(mut self, items: &mut Vec<Item>) {
        while !self.length.is_multiple_of(4) {
            self.bytes(&[gimli::DW_CFA_nop.0]);
        }
        items.push(Item::Integer(4, Expr::Number(self.length as i64)));
        items.extend(self.items);
    }
}
