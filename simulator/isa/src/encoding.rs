//! Between instructions and machine words. Nothing else knows how the two opcode tables differ.

use crate::{CoReg, Form, Instruction, Op, Opcodes, Operand, Reg};

/// The bit of `e_flags` that marks an executable for the legacy table.
const ELF_FLAG_LEGACY: u32 = 0x200;

static BY_OPCODE: [[Option<Op>; 256]; 2] = [Opcodes::Current.invert(), Opcodes::Legacy.invert()];

impl Op {
    /// Its opcode, if `table` has it.
    pub const fn opcode_in(self, table: Opcodes) -> Option<u8> {
        Some(match (table, self) {
            (Opcodes::Current, Op::OldCmp) => return None,
            (Opcodes::Legacy, Op::Nor | Op::Cmp | Op::Cmpu) => return None,
            // Without `nor`, and with `sra` ahead of `shl`, the other shifts come one earlier.
            (Opcodes::Legacy, Op::Sra) => 0x1d,
            (Opcodes::Legacy, Op::Rol | Op::Ror | Op::Srav) => self.row().opcode - 1,
            (Opcodes::Legacy, Op::Shlv | Op::Shrv | Op::Rolv | Op::Rorv) => self.row().opcode - 1,
            _ => self.row().opcode,
        })
    }
}

impl Opcodes {
    const fn invert(self) -> [Option<Op>; 256] {
        let mut by_opcode = [None; 256];
        let mut index = 0;
        while index < Op::ALL.len() {
            if let Some(opcode) = Op::ALL[index].opcode_in(self) {
                assert!(by_opcode[opcode as usize].is_none(), "two operations share an opcode");
                by_opcode[opcode as usize] = Some(Op::ALL[index]);
            }
            index += 1;
        }
        by_opcode
    }

    /// What to add after "is no instruction", if `word` is one in the other table.
    pub fn hint(self, word: u32) -> Option<&'static str> {
        match self {
            Opcodes::Current => Instruction::decode(word, Opcodes::Legacy)
                .map(|_| "; opcode 0x10 was `cmp` before 2022, so try --opcodes=legacy"),
            Opcodes::Legacy => Instruction::decode(word, Opcodes::Current)
                .map(|_| " of the legacy table; try --opcodes=current"),
        }
    }

    /// The table that an executable's `e_flags` ask for.
    pub fn from_elf_flags(flags: u32) -> Opcodes {
        if flags & ELF_FLAG_LEGACY == 0 { Opcodes::Current } else { Opcodes::Legacy }
    }

    pub fn elf_flags(self) -> u32 {
        if self == Opcodes::Legacy { ELF_FLAG_LEGACY } else { 0 }
    }
}

impl Instruction {
    /// The machine word in the current table, or for [`Op::OldCmp`] in the only one that has it.
    /// The immediate is cut to its field, so a caller that takes it from a user checks
    /// [`Form::immediate_range`] first.
    pub fn encode(self) -> u32 {
        u32::from(self.op.row().opcode) << 24 | self.fields()
    }

    /// The machine word in `table`, if that has the operation. `cmp` is the table's own.
    pub fn encode_in(self, table: Opcodes) -> Option<u32> {
        let op = if (self.op, table) == (Op::Cmp, Opcodes::Legacy) { Op::OldCmp } else { self.op };
        Some(u32::from(op.opcode_in(table)?) << 24 | self.fields())
    }

    fn fields(self) -> u32 {
        let (register_bits, immediate_bits) = used_bits(self.op.form());
        let registers = u32::from(self.ra.number()) << 20
            | u32::from(self.rb.number()) << 16
            | u32::from(self.rc.number()) << 12;
        registers & register_bits | self.immediate as u32 & immediate_bits
    }

    /// The instruction that `word` stands for. Like the hardware, this ignores unused fields.
    pub fn decode(word: u32, table: Opcodes) -> Option<Instruction> {
        let op = BY_OPCODE[table as usize][(word >> 24) as usize]?;
        let form = op.form();
        let (register_bits, immediate_bits) = used_bits(form);
        let field = |shift: u32| Reg::new(((word & register_bits) >> shift) as u8 & 15);
        let mut immediate = (word & immediate_bits) as i32;
        if immediate > *form.immediate_range().end() {
            immediate |= !immediate_bits as i32;
        }
        let (ra, rb) = (if form == Form::Compare { Reg::SW } else { field(20) }, field(16));
        let exists = |operand: &Operand| match operand {
            Operand::CoRa => CoReg::from_field(ra).is_some(),
            Operand::CoRb => CoReg::from_field(rb).is_some(),
            _ => true,
        };
        let instruction = Instruction { op, ra, rb, rc: field(12), immediate };
        form.operands().iter().all(exists).then_some(instruction)
    }
}

/// The bits of a word that hold the registers of a form, and those that hold its immediate.
fn used_bits(form: Form) -> (u32, u32) {
    const RA: u32 = 15 << 20;
    const RB: u32 = 15 << 16;
    const RC: u32 = 15 << 12;
    match form {
        Form::Bare => (0, 0),
        Form::Memory | Form::Signed | Form::Unsigned | Form::Branch => (RA | RB, 0xffff),
        Form::Upper => (RA, 0xffff),
        Form::Shift => (RA | RB, 31),
        Form::Three | Form::Compare => (RA | RB | RC, 0),
        Form::One => (RA, 0),
        Form::FlagJump | Form::Jump => (0, 0xff_ffff),
        Form::Two | Form::CallRegister => (RA | RB, 0),
        Form::FromCoprocessor | Form::ToCoprocessor | Form::WithinCoprocessor => (RA | RB, 0),
    }
}
