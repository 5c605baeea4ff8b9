//! The instruction table: one row an operation.

use std::ops::RangeInclusive;

use crate::{Cpu, Opcodes};

/// Which fields an instruction has, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// No operands.
    Bare,
    /// `ra, s16(rb)`
    Memory,
    /// `ra, rb, s16`
    Signed,
    /// `ra, rb, u16`
    Unsigned,
    /// `ra, u16`
    Upper,
    /// `ra, rb, n`
    Shift,
    /// `ra, rb, rc`
    Three,
    /// `ra, rb`
    Two,
    /// `ra`
    One,
    /// `$sw, rb, rc`; the `ra` field holds 15.
    Compare,
    /// `$sw, s24`
    FlagJump,
    /// `s24`
    Jump,
    /// `ra, rb, s16`, where `s16` is an offset from the next instruction.
    Branch,
    /// `rb`; the `ra` field names the link register, 14.
    CallRegister,
    /// `ra, c0`
    FromCoprocessor,
    /// `c0, rb`
    ToCoprocessor,
    /// `c0, c0`
    WithinCoprocessor,
}

/// One comma-separated operand of the assembly syntax, and the field that it fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Ra,
    Rb,
    Rc,
    /// The literal `$sw`.
    StatusWord,
    /// A coprocessor register, in the `ra` field.
    CoRa,
    /// A coprocessor register, in the `rb` field.
    CoRb,
    Immediate,
    /// `immediate(rb)`
    Address,
    /// The immediate, as a byte offset from the next instruction.
    Target,
}

impl Form {
    /// The operands, in the order in which they are written.
    pub const fn operands(self) -> &'static [Operand] {
        use Operand::*;
        match self {
            Form::Bare => &[],
            Form::Memory => &[Ra, Address],
            Form::Signed | Form::Unsigned | Form::Shift => &[Ra, Rb, Immediate],
            Form::Upper => &[Ra, Immediate],
            Form::Three => &[Ra, Rb, Rc],
            Form::Two => &[Ra, Rb],
            Form::One => &[Ra],
            Form::Compare => &[StatusWord, Rb, Rc],
            Form::FlagJump => &[StatusWord, Target],
            Form::Jump => &[Target],
            Form::Branch => &[Ra, Rb, Target],
            Form::CallRegister => &[Rb],
            Form::FromCoprocessor => &[Ra, CoRb],
            Form::ToCoprocessor => &[CoRa, Rb],
            Form::WithinCoprocessor => &[CoRa, CoRb],
        }
    }

    /// The values that the immediate can take; only 0 where there is none.
    pub const fn immediate_range(self) -> RangeInclusive<i32> {
        match self {
            Form::Memory | Form::Signed | Form::Branch => -0x8000..=0x7fff,
            Form::Unsigned | Form::Upper => 0..=0xffff,
            Form::Shift => 0..=31,
            Form::FlagJump | Form::Jump => -0x80_0000..=0x7f_ffff,
            _ => 0..=0,
        }
    }
}

/// The kind of work that an operation does, which decides its timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Nop,
    Alu,
    Load,
    Store,
    Multiply,
    Divide,
    /// A conditional transfer of control.
    Branch,
    /// `jmp`, `jr` and `ret`.
    Jump,
    /// A transfer of control that writes a link register.
    Call,
    /// `sync` and the coprocessor moves.
    System,
}

struct Row {
    name: &'static str,
    opcode: u8,
    form: Form,
    class: Class,
}

macro_rules! table {
    ($($op:ident $name:literal $opcode:literal $form:ident $class:ident,)*) => {
        /// An operation. `ret` is [`Op::Jr`] with `$lr`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $($op,)*
        }

        impl Op {
            /// Every operation; `op as usize` is its place here.
            pub const ALL: &[Op] = &[$(Op::$op,)*];
        }

        const ROWS: &[Row] =
            &[$(Row { name: $name, opcode: $opcode, form: Form::$form, class: Class::$class },)*];
    };
}

table! {
    Nop   "nop"   0x00 Bare              Nop,
    Ld    "ld"    0x01 Memory            Load,
    St    "st"    0x02 Memory            Store,
    Lb    "lb"    0x03 Memory            Load,
    Lbu   "lbu"   0x04 Memory            Load,
    Sb    "sb"    0x05 Memory            Store,
    Lh    "lh"    0x06 Memory            Load,
    Lhu   "lhu"   0x07 Memory            Load,
    Sh    "sh"    0x08 Memory            Store,
    Addiu "addiu" 0x09 Signed            Alu,
    Movz  "movz"  0x0a Three             Alu,
    Movn  "movn"  0x0b Three             Alu,
    Andi  "andi"  0x0c Unsigned          Alu,
    Ori   "ori"   0x0d Unsigned          Alu,
    Xori  "xori"  0x0e Unsigned          Alu,
    Lui   "lui"   0x0f Upper             Alu,
    Addu  "addu"  0x11 Three             Alu,
    Subu  "subu"  0x12 Three             Alu,
    Add   "add"   0x13 Three             Alu,
    Sub   "sub"   0x14 Three             Alu,
    Clz   "clz"   0x15 Two               Alu,
    Clo   "clo"   0x16 Two               Alu,
    Mul   "mul"   0x17 Three             Multiply,
    And   "and"   0x18 Three             Alu,
    Or    "or"    0x19 Three             Alu,
    Xor   "xor"   0x1a Three             Alu,
    Nor   "nor"   0x1b Three             Alu,
    Rol   "rol"   0x1c Shift             Alu,
    Ror   "ror"   0x1d Shift             Alu,
    Shl   "shl"   0x1e Shift             Alu,
    Shr   "shr"   0x1f Shift             Alu,
    Sra   "sra"   0x20 Shift             Alu,
    Srav  "srav"  0x21 Three             Alu,
    Shlv  "shlv"  0x22 Three             Alu,
    Shrv  "shrv"  0x23 Three             Alu,
    Rolv  "rolv"  0x24 Three             Alu,
    Rorv  "rorv"  0x25 Three             Alu,
    Slti  "slti"  0x26 Signed            Alu,
    Sltiu "sltiu" 0x27 Unsigned          Alu,
    Slt   "slt"   0x28 Three             Alu,
    Sltu  "sltu"  0x29 Three             Alu,
    Cmp   "cmp"   0x2a Compare           Alu,
    Cmpu  "cmpu"  0x2b Compare           Alu,
    Jeq   "jeq"   0x30 FlagJump          Branch,
    Jne   "jne"   0x31 FlagJump          Branch,
    Jlt   "jlt"   0x32 FlagJump          Branch,
    Jgt   "jgt"   0x33 FlagJump          Branch,
    Jle   "jle"   0x34 FlagJump          Branch,
    Jge   "jge"   0x35 FlagJump          Branch,
    Jmp   "jmp"   0x36 Jump              Jump,
    Beq   "beq"   0x37 Branch            Branch,
    Bne   "bne"   0x38 Branch            Branch,
    Jalr  "jalr"  0x39 CallRegister      Call,
    Bal   "bal"   0x3a Jump              Call,
    Jsub  "jsub"  0x3b Jump              Call,
    Jr    "jr"    0x3c One               Jump,
    Mult  "mult"  0x41 Two               Multiply,
    Multu "multu" 0x42 Two               Multiply,
    Div   "div"   0x43 Two               Divide,
    Divu  "divu"  0x44 Two               Divide,
    Mfhi  "mfhi"  0x46 One               Alu,
    Mflo  "mflo"  0x47 One               Alu,
    Mthi  "mthi"  0x48 One               Alu,
    Mtlo  "mtlo"  0x49 One               Alu,
    Mfc0  "mfc0"  0x50 FromCoprocessor   System,
    Mtc0  "mtc0"  0x51 ToCoprocessor     System,
    C0mov "c0mov" 0x52 WithinCoprocessor System,
    Sync  "sync"  0x60 Bare              System,
    Ll    "ll"    0x61 Memory            Load,
    Sc    "sc"    0x62 Memory            Store,
}

static BY_CURRENT_OPCODE: [Option<Op>; 256] = invert(Opcodes::Current);
static BY_LEGACY_OPCODE: [Option<Op>; 256] = invert(Opcodes::Legacy);

const fn invert(table: Opcodes) -> [Option<Op>; 256] {
    let mut by_opcode = [None; 256];
    let mut index = 0;
    while index < Op::ALL.len() {
        if let Some(opcode) = Op::ALL[index].opcode_in(table) {
            assert!(by_opcode[opcode as usize].is_none(), "two operations share an opcode");
            by_opcode[opcode as usize] = Some(Op::ALL[index]);
        }
        index += 1;
    }
    by_opcode
}

impl Op {
    /// The operation with this mnemonic, in either letter case. `ret` gives [`Op::Jr`].
    pub fn from_name(name: &str) -> Option<Op> {
        if name.eq_ignore_ascii_case("ret") {
            return Some(Op::Jr);
        }
        Op::ALL.iter().copied().find(|op| op.name().eq_ignore_ascii_case(name))
    }

    #[inline]
    pub fn from_opcode(opcode: u8, table: Opcodes) -> Option<Op> {
        match table {
            Opcodes::Current => BY_CURRENT_OPCODE[opcode as usize],
            Opcodes::Legacy => BY_LEGACY_OPCODE[opcode as usize],
        }
    }

    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    #[inline]
    pub const fn form(self) -> Form {
        ROWS[self as usize].form
    }

    #[inline]
    pub const fn class(self) -> Class {
        ROWS[self as usize].class
    }

    /// The opcode in the current table.
    #[inline]
    pub const fn opcode(self) -> u8 {
        ROWS[self as usize].opcode
    }

    /// The opcode in `table`. The legacy one lacks `nor` and `cmpu`.
    pub const fn opcode_in(self, table: Opcodes) -> Option<u8> {
        if matches!(table, Opcodes::Current) {
            return Some(self.opcode());
        }
        match self {
            Op::Nor | Op::Cmpu => None,
            Op::Cmp => Some(0x10),
            Op::Rol => Some(0x1b),
            Op::Ror => Some(0x1c),
            Op::Sra => Some(0x1d),
            Op::Srav => Some(0x20),
            Op::Shlv => Some(0x21),
            Op::Shrv => Some(0x22),
            Op::Rolv => Some(0x23),
            Op::Rorv => Some(0x24),
            _ => Some(self.opcode()),
        }
    }

    /// The earliest CPU that has this operation.
    #[inline]
    pub const fn cpu(self) -> Cpu {
        match self {
            Op::Slt | Op::Sltu | Op::Slti | Op::Sltiu | Op::Beq | Op::Bne => Cpu::Cpu032II,
            _ => Cpu::Cpu032I,
        }
    }

    /// Whether the following instruction runs before control is transferred.
    #[inline]
    pub const fn has_delay_slot(self) -> bool {
        matches!(self.class(), Class::Branch | Class::Jump | Class::Call)
            && !matches!(self, Op::Jmp | Op::Bal)
    }

    /// On the default pipeline, how many cycles after this operation enters EX a reader of its
    /// result may do so.
    #[inline]
    pub const fn latency(self) -> u32 {
        crate::Costs::PIPELINE.latency(self)
    }

    /// How many bytes a load or a store moves.
    #[inline]
    pub const fn access_size(self) -> Option<u32> {
        match self {
            Op::Lb | Op::Lbu | Op::Sb => Some(1),
            Op::Lh | Op::Lhu | Op::Sh => Some(2),
            Op::Ld | Op::St | Op::Ll | Op::Sc => Some(4),
            _ => None,
        }
    }
}
