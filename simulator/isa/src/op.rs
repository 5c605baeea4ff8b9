//! The instruction table: one row an operation.
//!
//! A row gives the mnemonic, the opcode, the [`Form`], the [`Class`], what the operation writes and
//! what it reads. The assembler, the disassembler, the timing and the validator need no more.

use crate::{Cpu, Form};
use marks::*;

/// The kind of work that an operation does, which decides its timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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

/// What a row may say that its operation reads, writes or is.
pub(crate) mod marks {
    /// The register that a field names.
    pub const RA: u16 = 1;
    pub const RB: u16 = 1 << 1;
    pub const RC: u16 = 1 << 2;
    /// The coprocessor register that a field names.
    pub const CO_RA: u16 = 1 << 3;
    pub const CO_RB: u16 = 1 << 4;
    /// `cmp`, `add` and `sub` replace some bits of `$sw` and keep the rest, which is no read.
    pub const SW: u16 = 1 << 5;
    pub const LR: u16 = 1 << 6;
    pub const HI: u16 = 1 << 7;
    pub const LO: u16 = 1 << 8;
    pub const DELAY_SLOT: u16 = 1 << 9;
    pub const CPU032II: u16 = 1 << 10;
    /// Memory at `immediate(rb)`: this times its size in bytes.
    pub const BYTE: u16 = 1 << 11;
    pub const HALF: u16 = 2 * BYTE;
    pub const WORD: u16 = 4 * BYTE;
}

pub(crate) struct Row {
    name: &'static str,
    pub opcode: u8,
    form: Form,
    class: Class,
    pub writes: u16,
    pub reads: u16,
    traits: u16,
}

macro_rules! table {
    ($($(#[$comment:meta])* $op:ident $name:literal $opcode:literal $form:ident $class:ident
        [$($written:ident)*] <- [$($read:ident)*] $($trait:ident)*,)*) => {
        /// An operation. `ret` is [`Op::Jr`] with `$lr`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $($(#[$comment])* $op,)*
        }

        impl Op {
            /// Every operation; `op as usize` is its place here.
            pub const ALL: &[Op] = &[$(Op::$op,)*];
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            opcode: $opcode,
            form: Form::$form,
            class: Class::$class,
            writes: 0 $(| $written)*,
            reads: 0 $(| $read)*,
            traits: 0 $(| $trait)*,
        },)*];
    };
}

table! {
    Nop   "nop"   0x00 Bare              Nop      []        <- [],
    Ld    "ld"    0x01 Memory            Load     [RA]      <- [RB WORD],
    St    "st"    0x02 Memory            Store    [WORD]    <- [RA RB],
    Lb    "lb"    0x03 Memory            Load     [RA]      <- [RB BYTE],
    Lbu   "lbu"   0x04 Memory            Load     [RA]      <- [RB BYTE],
    Sb    "sb"    0x05 Memory            Store    [BYTE]    <- [RA RB],
    Lh    "lh"    0x06 Memory            Load     [RA]      <- [RB HALF],
    Lhu   "lhu"   0x07 Memory            Load     [RA]      <- [RB HALF],
    Sh    "sh"    0x08 Memory            Store    [HALF]    <- [RA RB],
    Addiu "addiu" 0x09 Signed            Alu      [RA]      <- [RB],
    Movz  "movz"  0x0a Three             Alu      [RA]      <- [RA RB RC],
    Movn  "movn"  0x0b Three             Alu      [RA]      <- [RA RB RC],
    Andi  "andi"  0x0c Unsigned          Alu      [RA]      <- [RB],
    Ori   "ori"   0x0d Unsigned          Alu      [RA]      <- [RB],
    Xori  "xori"  0x0e Unsigned          Alu      [RA]      <- [RB],
    Lui   "lui"   0x0f Upper             Alu      [RA]      <- [],
    Addu  "addu"  0x11 Three             Alu      [RA]      <- [RB RC],
    Subu  "subu"  0x12 Three             Alu      [RA]      <- [RB RC],
    Add   "add"   0x13 Three             Alu      [RA SW]   <- [RB RC],
    Sub   "sub"   0x14 Three             Alu      [RA SW]   <- [RB RC],
    Clz   "clz"   0x15 Two               Alu      [RA]      <- [RB],
    Clo   "clo"   0x16 Two               Alu      [RA]      <- [RB],
    Mul   "mul"   0x17 Three             Multiply [RA]      <- [RB RC],
    And   "and"   0x18 Three             Alu      [RA]      <- [RB RC],
    Or    "or"    0x19 Three             Alu      [RA]      <- [RB RC],
    Xor   "xor"   0x1a Three             Alu      [RA]      <- [RB RC],
    Nor   "nor"   0x1b Three             Alu      [RA]      <- [RB RC],
    Rol   "rol"   0x1c Shift             Alu      [RA]      <- [RB],
    Ror   "ror"   0x1d Shift             Alu      [RA]      <- [RB],
    Shl   "shl"   0x1e Shift             Alu      [RA]      <- [RB],
    Shr   "shr"   0x1f Shift             Alu      [RA]      <- [RB],
    Sra   "sra"   0x20 Shift             Alu      [RA]      <- [RB],
    Srav  "srav"  0x21 Three             Alu      [RA]      <- [RB RC],
    Shlv  "shlv"  0x22 Three             Alu      [RA]      <- [RB RC],
    Shrv  "shrv"  0x23 Three             Alu      [RA]      <- [RB RC],
    Rolv  "rolv"  0x24 Three             Alu      [RA]      <- [RB RC],
    Rorv  "rorv"  0x25 Three             Alu      [RA]      <- [RB RC],
    Slti  "slti"  0x26 Signed            Alu      [RA]      <- [RB]       CPU032II,
    Sltiu "sltiu" 0x27 Unsigned          Alu      [RA]      <- [RB]       CPU032II,
    Slt   "slt"   0x28 Three             Alu      [RA]      <- [RB RC]    CPU032II,
    Sltu  "sltu"  0x29 Three             Alu      [RA]      <- [RB RC]    CPU032II,
    Cmp   "cmp"   0x2a Compare           Alu      [SW]      <- [RB RC],
    Cmpu  "cmpu"  0x2b Compare           Alu      [SW]      <- [RB RC],
    Jeq   "jeq"   0x30 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jne   "jne"   0x31 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jlt   "jlt"   0x32 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jgt   "jgt"   0x33 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jle   "jle"   0x34 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jge   "jge"   0x35 FlagJump          Branch   []        <- [SW]       DELAY_SLOT,
    Jmp   "jmp"   0x36 Jump              Jump     []        <- [],
    Beq   "beq"   0x37 Branch            Branch   []        <- [RA RB]    DELAY_SLOT CPU032II,
    Bne   "bne"   0x38 Branch            Branch   []        <- [RA RB]    DELAY_SLOT CPU032II,
    Jalr  "jalr"  0x39 CallRegister      Call     [RA]      <- [RB]       DELAY_SLOT,
    Bal   "bal"   0x3a Jump              Call     [LR]      <- [],
    Jsub  "jsub"  0x3b Jump              Call     [LR]      <- []         DELAY_SLOT,
    Jr    "jr"    0x3c One               Jump     []        <- [RA]       DELAY_SLOT,
    Mult  "mult"  0x41 Two               Multiply [HI LO]   <- [RA RB],
    Multu "multu" 0x42 Two               Multiply [HI LO]   <- [RA RB],
    Div   "div"   0x43 Two               Divide   [HI LO]   <- [RA RB],
    Divu  "divu"  0x44 Two               Divide   [HI LO]   <- [RA RB],
    Mfhi  "mfhi"  0x46 One               Alu      [RA]      <- [HI],
    Mflo  "mflo"  0x47 One               Alu      [RA]      <- [LO],
    Mthi  "mthi"  0x48 One               Alu      [HI]      <- [RA],
    Mtlo  "mtlo"  0x49 One               Alu      [LO]      <- [RA],
    Mfc0  "mfc0"  0x50 FromCoprocessor   System   [RA]      <- [CO_RB],
    Mtc0  "mtc0"  0x51 ToCoprocessor     System   [CO_RA]   <- [RB],
    C0mov "c0mov" 0x52 WithinCoprocessor System   [CO_RA]   <- [CO_RB],
    Sync  "sync"  0x60 Bare              System   []        <- [],
    Ll    "ll"    0x61 Memory            Load     [RA]      <- [RB WORD],
    Sc    "sc"    0x62 Memory            Store    [RA WORD] <- [RA RB],
    /// The `cmp` of the book before 2022, whose N is the sign of the wrapped difference.
    OldCmp "cmp"  0x10 Compare           Alu      [SW]      <- [RB RC],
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
    pub(crate) const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    #[inline]
    pub const fn form(self) -> Form {
        self.row().form
    }

    #[inline]
    pub const fn class(self) -> Class {
        self.row().class
    }

    /// The earliest CPU that has this operation.
    #[inline]
    pub const fn cpu(self) -> Cpu {
        if self.row().traits & CPU032II != 0 { Cpu::Cpu032II } else { Cpu::Cpu032I }
    }

    /// Whether the following instruction runs before control is transferred.
    #[inline]
    pub const fn has_delay_slot(self) -> bool {
        self.row().traits & DELAY_SLOT != 0
    }

    /// Whether it only computes `ra`, from nothing but `rb`, `rc` and the immediate.
    #[inline]
    pub const fn is_arithmetic(self) -> bool {
        // The validator asks this of most instructions that run, so it is worked out beforehand.
        const ANSWERS: [bool; Op::ALL.len()] = {
            let (mut answers, mut index) = ([false; Op::ALL.len()], 0);
            while index < answers.len() {
                let row = Op::ALL[index].row();
                answers[index] = matches!(row.class, Class::Alu | Class::Multiply)
                    && row.writes == RA
                    && row.reads & !(RB | RC) == 0;
                index += 1;
            }
            answers
        };
        ANSWERS[self as usize]
    }

    /// How many bytes a load or a store moves.
    #[inline]
    pub const fn access_size(self) -> Option<u32> {
        match (self.row().reads | self.row().writes) / BYTE {
            0 => None,
            size => Some(size as u32),
        }
    }
}
