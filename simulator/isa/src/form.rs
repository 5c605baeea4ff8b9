//! The shapes of instructions: which fields each has, and how it is written.

use std::ops::RangeInclusive;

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
