//! A whole instruction: its encoding, its text, and the registers that it touches.

use std::fmt;

use crate::{Class, CoReg, Form, Op, Opcodes, Operand, Reg, RegSet};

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

    /// The machine word in the current opcode table. The immediate is cut to its field, so a
    /// caller that takes it from a user checks [`Form::immediate_range`] first.
    pub fn encode(self) -> u32 {
        u32::from(self.op.opcode()) << 24 | self.fields()
    }

    /// The machine word in `table`, if that has the operation.
    pub fn encode_in(self, table: Opcodes) -> Option<u32> {
        Some(u32::from(self.op.opcode_in(table)?) << 24 | self.fields())
    }

    fn fields(self) -> u32 {
        let layout = Layout::of(self.op.form());
        let registers = u32::from(self.ra.number()) << 20
            | u32::from(self.rb.number()) << 16
            | u32::from(self.rc.number()) << 12;
        registers & layout.registers | self.immediate as u32 & layout.immediate
    }

    /// The instruction that `word` stands for. Like the hardware, this ignores unused fields.
    pub fn decode(word: u32, table: Opcodes) -> Option<Instruction> {
        let op = Op::from_opcode((word >> 24) as u8, table)?;
        let form = op.form();
        let layout = Layout::of(form);
        let field = |shift: u32| Reg::new(((word & layout.registers) >> shift) as u8 & 15);
        let mut immediate = (word & layout.immediate) as i32;
        if immediate > *form.immediate_range().end() {
            immediate |= !layout.immediate as i32;
        }
        let ra = if form == Form::Compare { Reg::SW } else { field(20) };
        let instruction = Instruction { op, ra, rb: field(16), rc: field(12), immediate };
        let exists = |field: Reg| CoReg::from_field(field).is_some();
        let valid = match form {
            Form::FromCoprocessor => exists(instruction.rb),
            Form::ToCoprocessor => exists(ra),
            Form::WithinCoprocessor => exists(ra) && exists(instruction.rb),
            _ => true,
        };
        valid.then_some(instruction)
    }

    /// The registers whose values this instruction waits for.
    ///
    /// `cmp`, `add` and `sub` keep some bits of `$sw`, but replace the others without reading it.
    pub fn reads(self) -> RegSet {
        let [ra, rb, rc] = [self.ra, self.rb, self.rc].map(RegSet::of);
        match self.op {
            Op::Movz | Op::Movn => ra | rb | rc,
            Op::Mfhi => RegSet::HI,
            Op::Mflo => RegSet::LO,
            Op::Mthi | Op::Mtlo | Op::Jr => ra,
            Op::Mult | Op::Multu | Op::Div | Op::Divu | Op::Beq | Op::Bne => ra | rb,
            Op::St | Op::Sb | Op::Sh | Op::Sc => ra | rb,
            Op::Mfc0 | Op::C0mov => coprocessor_set(self.rb),
            op => match op.form() {
                Form::Three | Form::Compare => rb | rc,
                Form::FlagJump => RegSet::of(Reg::SW),
                Form::Bare | Form::Upper | Form::Jump => RegSet::EMPTY,
                _ => rb,
            },
        }
    }

    /// The registers that this instruction may change, `$pc` aside.
    pub fn writes(self) -> RegSet {
        let ra = RegSet::of(self.ra);
        match self.op {
            Op::Add | Op::Sub => ra | RegSet::of(Reg::SW),
            Op::Cmp | Op::Cmpu => RegSet::of(Reg::SW),
            Op::Mult | Op::Multu | Op::Div | Op::Divu => RegSet::HI | RegSet::LO,
            Op::Mthi => RegSet::HI,
            Op::Mtlo => RegSet::LO,
            Op::Bal | Op::Jsub => RegSet::of(Reg::LR),
            Op::Mtc0 | Op::C0mov => coprocessor_set(self.ra),
            Op::Sc | Op::Jalr | Op::Mfc0 => ra,
            op => match op.class() {
                Class::Alu | Class::Load | Class::Multiply => ra,
                _ => RegSet::EMPTY,
            },
        }
    }

    /// Whether this may change the flow of control: a branch, a jump, a call or a write to `$pc`.
    #[inline]
    pub fn transfers_control(self) -> bool {
        matches!(self.op.class(), Class::Branch | Class::Jump | Class::Call)
            || matches!(self.op, Op::Mtc0 | Op::C0mov) && self.ra == CoReg::Pc.field()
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

/// The bits of a word that a form uses.
struct Layout {
    registers: u32,
    immediate: u32,
}

impl Layout {
    fn of(form: Form) -> Layout {
        const RA: u32 = 15 << 20;
        const RB: u32 = 15 << 16;
        const RC: u32 = 15 << 12;
        let (registers, immediate) = match form {
            Form::Bare => (0, 0),
            Form::Memory | Form::Signed | Form::Unsigned | Form::Branch => (RA | RB, 0xffff),
            Form::Upper => (RA, 0xffff),
            Form::Shift => (RA | RB, 31),
            Form::Three | Form::Compare => (RA | RB | RC, 0),
            Form::One => (RA, 0),
            Form::FlagJump | Form::Jump => (0, 0xff_ffff),
            Form::Two
            | Form::CallRegister
            | Form::FromCoprocessor
            | Form::ToCoprocessor
            | Form::WithinCoprocessor => (RA | RB, 0),
        };
        Layout { registers, immediate }
    }
}
