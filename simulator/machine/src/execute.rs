//! What each instruction does. Timing, delay slots and most checks are elsewhere.

use cpu0_isa::{CoReg, Instruction, Op, Reg, status};

use crate::access::Moved;
use crate::{Host, Machine, Stop};

impl Machine {
    /// Carries out the instruction at `pc`, which transfers no control. On an error no register
    /// has changed.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        instruction: &Instruction,
        host: &mut dyn Host,
    ) -> Result<Moved, Stop> {
        let Instruction { op, ra, rb, rc, immediate } = instruction;
        // These are read only by the instructions that have them.
        let (a, c) = (|| self.registers[*ra], || self.registers[*rc]);
        let (b, immediate) = (self.registers[*rb], *immediate as u32);
        let address = b.wrapping_add(immediate);

        let result = match op {
            Op::Nop | Op::Sync => return Ok(Moved::default()),

            Op::Ld | Op::Ll => return self.load::<4>(*ra, address, |word| word),
            Op::Lh => return self.load::<2>(*ra, address, |half| half as i16 as u32),
            Op::Lhu => return self.load::<2>(*ra, address, |half| half),
            Op::Lb => return self.load::<1>(*ra, address, |byte| byte as i8 as u32),
            Op::Lbu => return self.load::<1>(*ra, address, |byte| byte),
            Op::St => return self.store::<4>(address, a(), host),
            Op::Sh => return self.store::<2>(address, a() & 0xffff, host),
            Op::Sb => return self.store::<1>(address, a() & 0xff, host),
            Op::Sc => {
                let moved = self.store::<4>(address, a(), host)?;
                self.registers.set(*ra, 1);
                return Ok(moved);
            }

            Op::Addiu => b.wrapping_add(immediate),
            Op::Addu => b.wrapping_add(c()),
            Op::Subu => b.wrapping_sub(c()),
            Op::Add => self.note_overflow((b as i32).overflowing_add(c() as i32)),
            Op::Sub => self.note_overflow((b as i32).overflowing_sub(c() as i32)),
            Op::Mul => b.wrapping_mul(c()),
            Op::Movz if c() == 0 => b,
            Op::Movn if c() != 0 => b,
            Op::Movz | Op::Movn => a(),
            Op::Lui => immediate << 16,
            Op::Andi => b & immediate,
            Op::Ori => b | immediate,
            Op::Xori => b ^ immediate,
            Op::And => b & c(),
            Op::Or => b | c(),
            Op::Xor => b ^ c(),
            Op::Nor => !(b | c()),
            Op::Clz => b.leading_zeros(),
            Op::Clo => b.leading_ones(),

            Op::Rol => b.rotate_left(immediate),
            Op::Ror => b.rotate_right(immediate),
            Op::Shl => b.wrapping_shl(immediate),
            Op::Shr => b.wrapping_shr(immediate),
            Op::Sra => (b as i32).wrapping_shr(immediate) as u32,
            Op::Shlv => b.unbounded_shl(c()),
            Op::Shrv => b.unbounded_shr(c()),
            Op::Srav => (b as i32).unbounded_shr(c()) as u32,
            Op::Rolv | Op::Rorv if (c() as i32) < 0 => 0,
            Op::Rolv => b.rotate_left(c()),
            Op::Rorv => b.rotate_right(c()),

            Op::Slti => u32::from((b as i32) < immediate as i32),
            Op::Sltiu => u32::from(b < immediate),
            Op::Slt => u32::from((b as i32) < c() as i32),
            Op::Sltu => u32::from(b < c()),
            Op::OldCmp => self.compared((b.wrapping_sub(c()) as i32) < 0, b == c()),
            Op::Cmp => self.compared((b as i32) < c() as i32, b == c()),
            Op::Cmpu => self.compared(b < c(), b == c()),

            Op::Mult => return self.product((i64::from(a() as i32) * i64::from(b as i32)) as u64),
            Op::Multu => return self.product(u64::from(a()) * u64::from(b)),
            Op::Div | Op::Divu if b == 0 => return Err(self.divide_by_zero(*rb)),
            Op::Div => {
                let (x, y) = (a() as i32, b as i32);
                return self.set_hi_lo(x.wrapping_rem(y) as u32, x.wrapping_div(y) as u32);
            }
            Op::Divu => return self.set_hi_lo(a() % b, a() / b),
            Op::Mthi => return self.set_hi_lo(a(), self.registers.lo),
            Op::Mtlo => return self.set_hi_lo(self.registers.hi, a()),
            Op::Mfhi => self.registers.hi,
            Op::Mflo => self.registers.lo,

            Op::Mfc0 => self.coprocessor(*rb),
            Op::Mtc0 => return self.set_epc(b),
            Op::C0mov => return self.set_epc(self.coprocessor(*rb)),

            // These are named so that a new row of the table does not compile without its effect.
            Op::Jeq | Op::Jne | Op::Jlt | Op::Jgt | Op::Jle | Op::Jge => {
                unreachable!("see `resolve`")
            }
            Op::Beq | Op::Bne | Op::Jmp | Op::Jr | Op::Bal | Op::Jsub | Op::Jalr => {
                unreachable!("see `resolve`")
            }
        };
        self.registers.set(*ra, result);
        Ok(Moved::default())
    }

    /// Carries out the transfer of control at `pc`, but for the jump itself. Gives its target, and
    /// whether it is taken.
    #[inline(always)]
    pub(crate) fn resolve(&mut self, instruction: &Instruction) -> (u32, bool) {
        let &Instruction { op, ra, rb, immediate, .. } = instruction;
        let (a, b) = (self.registers[ra], self.registers[rb]);
        let flags = |mask| self.registers[Reg::SW] & mask;
        let taken = match op {
            Op::Jeq => flags(status::ZERO) != 0,
            Op::Jne => flags(status::ZERO) == 0,
            Op::Jlt => flags(status::NEGATIVE) != 0,
            Op::Jgt => flags(status::NEGATIVE | status::ZERO) == 0,
            Op::Jle => flags(status::NEGATIVE | status::ZERO) != 0,
            Op::Jge => flags(status::NEGATIVE | status::ZERO) != status::NEGATIVE,
            Op::Beq => a == b,
            Op::Bne => a != b,
            Op::Jmp => true,
            Op::Bal | Op::Jsub => {
                self.registers.set(Reg::LR, self.return_address(op, self.pc));
                true
            }
            Op::Jalr => {
                self.registers.set(ra, self.return_address(op, self.pc));
                return (b, true);
            }
            Op::Jr => return (a, true),
            Op::Mtc0 => return (b, true),
            Op::C0mov => return (self.coprocessor(rb), true),
            _ => unreachable!("only a transfer of control is resolved"),
        };
        (self.pc.wrapping_add(4).wrapping_add_signed(immediate), taken)
    }

    /// Whether `op` has a delay slot on this machine.
    #[inline(always)]
    pub fn has_delay_slot(&self, op: Op) -> bool {
        self.config.delay_slots && op.has_delay_slot()
    }

    /// What follows the transfer at `address` and its delay slot.
    #[inline(always)]
    pub fn return_address(&self, op: Op, address: u32) -> u32 {
        address.wrapping_add(if self.has_delay_slot(op) { 8 } else { 4 })
    }

    /// The status word after a comparison, whose `ra` is always `$sw`.
    #[inline(always)]
    fn compared(&self, is_less: bool, is_equal: bool) -> u32 {
        self.registers[Reg::SW] & !(status::NEGATIVE | status::ZERO)
            | (u32::from(is_less) * status::NEGATIVE)
            | (u32::from(is_equal) * status::ZERO)
    }

    fn note_overflow(&mut self, (result, overflowed): (i32, bool)) -> u32 {
        const RAISED: u32 =
            status::OVERFLOW | status::INTERRUPT_REQUESTED | status::SOFTWARE_REQUEST;
        let cleared = self.registers[Reg::SW] & !status::OVERFLOW;
        self.registers.set(Reg::SW, if overflowed { cleared | RAISED } else { cleared });
        result as u32
    }

    #[inline(always)]
    fn product(&mut self, product: u64) -> Result<Moved, Stop> {
        self.set_hi_lo((product >> 32) as u32, product as u32)
    }

    #[inline(always)]
    fn set_hi_lo(&mut self, hi: u32, lo: u32) -> Result<Moved, Stop> {
        (self.registers.hi, self.registers.lo) = (hi, lo);
        Ok(Moved::default())
    }

    /// `$pc` reads as the address that runs next.
    fn coprocessor(&self, field: Reg) -> u32 {
        match field == CoReg::Pc.field() {
            true => self.after_slot.unwrap_or(self.pc.wrapping_add(4)),
            false => self.registers.epc,
        }
    }

    #[inline(always)]
    fn set_epc(&mut self, value: u32) -> Result<Moved, Stop> {
        self.registers.epc = value;
        Ok(Moved::default())
    }
}
