//! A whole instruction: its text, and the registers that it touches.

use std::fmt;

use crate::op::marks;
use crate::{Class, CoReg, Form, Op, Operand, Reg, RegSet};

/// An operation with its fields. Fields that the operation lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub ra: Reg,
    pub rb: Reg,
    pub rc: Reg,
    /// Already extended, as the operation's [`Form`] says: see [`Form::immediate_range`].
    pub immediate: i32,
}

impl Instruction {
    pub const NOP: Instruction = Instruction::new(Op::Nop);

    /// `op` with every field zero, but for the `ra` that its form implies: `$sw` for a compare
    /// and `$lr` for `jalr`. Fill in the rest with struct update syntax.
    pub const fn new(op: Op) -> Instruction {
        let ra = match op.form() {
            Form::Compare => Reg::SW,
            Form::CallRegister => Reg::LR,
            _ => Reg::ZERO,
        };
        Instruction { op, ra, rb: Reg::ZERO, rc: Reg::ZERO, immediate: 0 }
    }

    /// The registers whose values this instruction waits for.
    pub fn reads(self) -> RegSet {
        self.registers(self.op.row().reads)
    }

    /// The registers that this instruction may change, `$pc` aside.
    pub fn writes(self) -> RegSet {
        self.registers(self.op.row().writes)
    }

    fn registers(self, marked: u16) -> RegSet {
        let named = |mark, set| if marked & mark != 0 { set } else { RegSet::EMPTY };
        named(marks::RA, RegSet::of(self.ra))
            | named(marks::RB, RegSet::of(self.rb))
            | named(marks::RC, RegSet::of(self.rc))
            | named(marks::CO_RA, coprocessor_set(self.ra))
            | named(marks::CO_RB, coprocessor_set(self.rb))
            | named(marks::SW, RegSet::of(Reg::SW))
            | named(marks::LR, RegSet::of(Reg::LR))
            | named(marks::HI, RegSet::HI)
            | named(marks::LO, RegSet::LO)
    }

    /// Whether this may change the flow of control: a branch, a jump, a call or a write to `$pc`.
    #[inline]
    pub fn transfers_control(self) -> bool {
        matches!(self.op.class(), Class::Branch | Class::Jump | Class::Call)
            || self.op.row().writes & marks::CO_RA != 0 && self.ra == CoReg::Pc.field()
    }

    /// Whether control may go on after this and its delay slot, at once or when a call returns.
    pub fn falls_through(self) -> bool {
        match self.op.class() {
            Class::Branch => self.op != Op::Beq || self.ra != self.rb,
            Class::Call => true,
            _ => !self.transfers_control(),
        }
    }

    /// Where a `$pc`-relative transfer leads, if it lies at `address`.
    #[inline]
    pub fn target(self, address: u32) -> Option<u32> {
        matches!(self.op.form(), Form::FlagJump | Form::Jump | Form::Branch)
            .then(|| address.wrapping_add(4).wrapping_add_signed(self.immediate))
    }

    /// The printed name: that of the operation, but `ret` for a jump to `$lr`.
    pub fn mnemonic(self) -> &'static str {
        if self.op == Op::Jr && self.ra == Reg::LR { "ret" } else { self.op.name() }
    }

    /// Writes the operands, separated by commas, with `immediate` in place of the number. That
    /// lets an assembler print a label or a `%lo(symbol)` there.
    pub fn write_operands(
        self,
        out: &mut dyn fmt::Write,
        immediate: &dyn fmt::Display,
    ) -> fmt::Result {
        let coprocessor = |field: Reg| CoReg::from_field(field).map_or(field.name(), CoReg::name);
        for (position, operand) in self.op.form().operands().iter().enumerate() {
            if position > 0 {
                out.write_str(", ")?;
            }
            match operand {
                Operand::Ra => out.write_str(self.ra.name()),
                Operand::Rb => out.write_str(self.rb.name()),
                Operand::Rc => out.write_str(self.rc.name()),
                Operand::StatusWord => out.write_str(Reg::SW.name()),
                Operand::CoRa => out.write_str(coprocessor(self.ra)),
                Operand::CoRb => out.write_str(coprocessor(self.rb)),
                Operand::Immediate | Operand::Target => write!(out, "{immediate}"),
                Operand::Address => write!(out, "{immediate}({})", self.rb),
            }?;
        }
        Ok(())
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.mnemonic())?;
        if self.op.form() != Form::Bare {
            f.write_str(" ")?;
        }
        self.write_operands(f, &self.immediate)
    }
}

fn coprocessor_set(field: Reg) -> RegSet {
    if field == CoReg::Epc.field() { RegSet::EPC } else { RegSet::EMPTY }
}
