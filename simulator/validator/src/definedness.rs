//! What each instruction does to undefined bits.
//!
//! To copy them, or compute with them, is no fault: compilers copy padding, save registers that
//! hold nothing, and fill delay slots with work that may go unused. The fault comes when they
//! decide a branch, an address or the output. A register that a call destroyed is undefined like
//! anything else, and only its origin makes the fault a `clobbered-register`.

use cpu0_isa::status::{NEGATIVE, ZERO};
use cpu0_isa::{Abi, Class, CoReg, Instruction, Op, Reg, RegSet};
use cpu0_machine::{Machine, SERVICE_PORT, Stop, Verdict};

use crate::bits::{self, Bits, Outcomes};
use crate::shadow::{Cause, Doubt, EPC, FLAGS, HI, LO, Origin, SW};
use crate::{Validator, place};

impl Validator {
    /// Carries out, on the shadows, the instruction that is about to run.
    #[inline(always)]
    pub(crate) fn propagate(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        let Instruction { op, ra, rb, rc, .. } = instruction;
        let [a, b, c] = [ra, rb, rc].map(|register| self.registers.get(register.index()));
        // A field that an instruction lacks names `$zero`, which is never in doubt.
        let is_sure = b.bits | c.bits == 0;
        match op {
            Op::Nop | Op::Sync | Op::Jmp => {}
            Op::Ld | Op::Ll => self.load(machine, instruction, 4, |word| word)?,
            Op::Lh => self.load(machine, instruction, 2, |half| half as i16 as u32)?,
            Op::Lhu => self.load(machine, instruction, 2, |half| half)?,
            Op::Lb => self.load(machine, instruction, 1, |byte| byte as i8 as u32)?,
            Op::Lbu => self.load(machine, instruction, 1, |byte| byte)?,
            Op::St => self.store(machine, instruction, 4)?,
            Op::Sh => self.store(machine, instruction, 2)?,
            Op::Sb => self.store(machine, instruction, 1)?,
            Op::Sc => {
                self.store(machine, instruction, 4)?;
                self.registers.define(ra.index());
            }

            Op::Cmp | Op::Cmpu | Op::OldCmp if is_sure => {
                self.registers.set(SW, a.with_bits(a.bits & !FLAGS));
            }
            Op::Cmp | Op::Cmpu | Op::OldCmp => self.compare(machine, instruction),
            Op::Jeq | Op::Jne | Op::Jlt | Op::Jgt | Op::Jle | Op::Jge => {
                if self.registers.get(SW).bits & FLAGS != 0 {
                    self.check_flags(machine, op)?;
                }
            }
            Op::Beq | Op::Bne if a.bits | b.bits == 0 => {}
            Op::Beq | Op::Bne => {
                let outcomes = bits::compare(self.bits(machine, ra), self.bits(machine, rb));
                if ra != rb && outcomes.leave_open(Outcomes::EQUAL) {
                    return Err(undefined(machine, "this branch", a.merge(b)));
                }
            }
            Op::Jr if a.bits == 0 => {}
            Op::Jr if ra == Reg::LR => return Err(lost_return_address(machine, a)),
            Op::Jr => return Err(undefined(machine, "the target of this jump", a)),
            Op::Jalr if !is_sure => return Err(undefined(machine, "the target of this call", b)),
            Op::Jalr => self.registers.define(ra.index()),
            Op::Bal | Op::Jsub => self.registers.define(Reg::LR.index()),

            Op::Mult | Op::Multu | Op::Div | Op::Divu if a.bits | b.bits == 0 => {
                self.registers.define(HI);
                self.registers.define(LO);
            }
            Op::Mult | Op::Multu | Op::Div | Op::Divu => self.spoil_hi_lo(machine, instruction),
            Op::Mthi => self.registers.set(HI, a),
            Op::Mtlo => self.registers.set(LO, a),
            Op::Mfhi => self.registers.set(ra.index(), self.registers.get(HI)),
            Op::Mflo => self.registers.set(ra.index(), self.registers.get(LO)),
            Op::Mfc0 | Op::Mtc0 | Op::C0mov => self.move_coprocessor(machine, instruction)?,

            Op::Movz | Op::Movn if is_sure && a.bits == 0 => {}
            Op::Movz | Op::Movn => self.select(machine, instruction),
            Op::Add | Op::Sub => self.compute(machine, instruction),
            _ if !op.is_arithmetic() => self.follow_row(machine, instruction)?,
            _ if is_sure => self.registers.define(ra.index()),
            _ => self.compute(machine, instruction),
        }
        Ok(())
    }

    /// An instruction with no rule of its own goes by its row in the table: if any bit that it
    /// reads is undefined, then so is all that it writes.
    #[inline(never)]
    fn follow_row(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        let spread = |bits| if bits == 0 { 0 } else { u32::MAX };
        let read = instruction.reads().indices().map(|member| self.registers.get(member));
        let doubt = read.fold(Doubt::NONE, Doubt::merge);
        match (instruction.op.class(), instruction.op.access_size()) {
            (Class::Load, Some(size)) => return self.load(machine, instruction, size, spread),
            (_, Some(size)) => self.store(machine, instruction, size)?,
            _ if doubt.bits != 0 && instruction.transfers_control() => {
                return Err(undefined(machine, "this branch", doubt));
            }
            _ => {}
        }
        for member in instruction.writes().indices() {
            self.registers.set(member, doubt.with_bits(spread(doubt.bits)));
        }
        Ok(())
    }

    #[inline(always)]
    fn load(
        &mut self,
        machine: &mut Machine,
        instruction: Instruction,
        size: u32,
        extend: impl FnOnce(u32) -> u32,
    ) -> Verdict {
        let address = self.checked_address(machine, instruction, size)?;
        let doubt = self.memory.load(address, size);
        if doubt.bits == 0 {
            self.registers.define(instruction.ra.index());
            return Ok(());
        }
        let doubt = self.with_origin(machine, address, doubt);
        self.registers.set(instruction.ra.index(), doubt.with_bits(extend(doubt.bits)));
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, machine: &mut Machine, instruction: Instruction, size: u32) -> Verdict {
        let address = self.checked_address(machine, instruction, size)?;
        let doubt = self.registers.get(instruction.ra.index());
        if doubt.bits << (32 - 8 * size) != 0 {
            if machine.layout().is_console(address) {
                return Err(undefined(machine, "this output", doubt));
            } else if address == SERVICE_PORT {
                return Err(undefined(machine, "the address of this request", doubt));
            } else if address > SERVICE_PORT {
                return Err(undefined(machine, "what this gives a device", doubt));
            }
        }
        self.memory.store(address, size, doubt);
        Ok(())
    }

    #[inline(always)]
    fn checked_address(
        &mut self,
        machine: &mut Machine,
        instruction: Instruction,
        size: u32,
    ) -> Result<u32, Stop> {
        let base = self.registers.get(instruction.rb.index());
        if base.bits != 0 {
            return Err(undefined(machine, "this address", base));
        }
        let address = machine.registers[instruction.rb].wrapping_add_signed(instruction.immediate);
        if !self.heap.allows(address, size) {
            let action = if instruction.op.class() == Class::Load { "load" } else { "store" };
            return Err(self.heap.refuse(machine, address, size, action));
        }
        Ok(address)
    }

    /// Memory that nothing has written has no origin, until it is read at `address`.
    #[inline]
    pub(crate) fn with_origin(&self, machine: &Machine, address: u32, doubt: Doubt) -> Doubt {
        // A little below `$sp` lie the frames of calls that have returned.
        let cause = match address {
            _ if doubt.origin.cause().is_some() => return doubt,
            _ if self.heap.holds(address) => Cause::Heap,
            _ if address >= machine.registers[Reg::SP].saturating_sub(4096) => Cause::Stack,
            _ => Cause::Memory,
        };
        Doubt { origin: Origin::new(cause, 0, machine.pc()), ..doubt }
    }

    fn bits(&self, machine: &Machine, register: Reg) -> Bits {
        let undefined = self.registers.get(register.index()).bits;
        Bits { value: machine.registers[register], undefined }
    }

    fn merged(&self, first: Reg, second: Reg) -> Doubt {
        self.registers.get(first.index()).merge(self.registers.get(second.index()))
    }

    /// Arithmetic or logic, whose operands may be undefined.
    #[inline(never)]
    fn compute(&mut self, machine: &Machine, instruction: Instruction) {
        let Instruction { op, ra, rb, rc, immediate } = instruction;
        // Of `rc` and the immediate an instruction has one at most, and the other reads as 0.
        let (b, mut c) = (self.bits(machine, rb), self.bits(machine, rc));
        c.value |= immediate as u32;
        let is_less = |outcomes: Outcomes| u32::from(outcomes.leave_open(Outcomes::LESS));
        // A rotation looks only at the sign of its count, and at the low five bits.
        let turn = Bits { undefined: c.undefined & 0x8000_001f, ..c };
        let undefined = match op {
            Op::Xor | Op::Subu | Op::Sub | Op::Slt | Op::Sltu if rb == rc => 0,
            Op::Addiu | Op::Addu | Op::Add => bits::add(b, c),
            Op::Subu | Op::Sub => bits::subtract(b, c),
            Op::Mul => bits::multiply(b, c),
            Op::And | Op::Andi => bits::and(b, c),
            Op::Or | Op::Ori | Op::Nor => bits::or(b, c),
            Op::Xor | Op::Xori => b.undefined | c.undefined,
            Op::Clz => bits::leading_zeros(b),
            Op::Clo => bits::leading_zeros(b.complement()),
            Op::Rol | Op::Rolv => bits::shift(b, turn, u32::rotate_left),
            Op::Ror | Op::Rorv => bits::shift(b, turn, u32::rotate_right),
            Op::Shl | Op::Shlv => bits::shift(b, c, u32::unbounded_shl),
            Op::Shr | Op::Shrv => bits::shift(b, c, u32::unbounded_shr),
            Op::Sra | Op::Srav => {
                bits::shift(b, c, |word, count| (word as i32).unbounded_shr(count) as u32)
            }
            Op::Slt | Op::Slti => is_less(bits::compare(b.signed(), c.signed())),
            Op::Sltiu => is_less(bits::compare(b, c)),
            Op::Sltu => is_less(self.compare_unsigned(machine, rb, rc)),
            _ => u32::MAX,
        };
        self.registers.set(ra.index(), self.merged(rb, rc).with_bits(undefined));
        // An addition of `$zero` is a move.
        if op == Op::Addu && rb != Reg::ZERO && rc != Reg::ZERO {
            self.registers.addends[ra.index()] = [b, c];
        }
    }

    /// With no carry flag, a 64-bit addition asks whether the low sum is less than one of its
    /// addends. The two share their undefined bits, so the answer may be sure though their ranges
    /// overlap, as when 0 is added to a bit-field.
    fn compare_unsigned(&self, machine: &Machine, first: Reg, second: Reg) -> Outcomes {
        let (sum, other) = (self.bits(machine, first), self.bits(machine, second));
        let outcomes = bits::compare(sum, other);
        let [a, b] = self.registers.addends[first.index()];
        let is_sum =
            sum == Bits { value: a.value.wrapping_add(b.value), undefined: bits::add(a, b) };
        if is_sum && [a, b].contains(&other) && !bits::carry_is_open(a, b) {
            let is_less = sum.value < other.value;
            return if is_less { Outcomes::LESS } else { outcomes - Outcomes::LESS };
        }
        outcomes
    }

    #[inline(never)]
    fn select(&mut self, machine: &Machine, Instruction { op, ra, rb, rc, .. }: Instruction) {
        let (if_zero, otherwise) = if op == Op::Movz { (rb, ra) } else { (ra, rb) };
        let condition = self.bits(machine, rc);
        let doubt = if condition.is_surely_zero() {
            self.registers.get(if_zero.index())
        } else if condition.is_surely_not_zero() {
            self.registers.get(otherwise.index())
        } else {
            let undefined = bits::either(self.bits(machine, ra), self.bits(machine, rb));
            self.registers.get(rc.index()).with_bits(undefined)
        };
        self.registers.set(ra.index(), doubt);
    }

    #[inline(never)]
    fn spoil_hi_lo(&mut self, machine: &Machine, Instruction { op, ra, rb, .. }: Instruction) {
        let (a, b) = (self.bits(machine, ra), self.bits(machine, rb));
        let product = |whole: u64| (whole >> 32, bits::multiply(a, b).into());
        let (high, low) = match op {
            Op::Mult => product(bits::long_product(a.signed_bounds(), b.signed_bounds())),
            Op::Multu => product(bits::long_product(a.bounds(), b.bounds())),
            Op::Divu => {
                (bits::remainder(a.bounds(), b.bounds()), bits::quotient(a.bounds(), b.bounds()))
            }
            _ => (u64::MAX, u64::MAX),
        };
        let doubt = self.merged(ra, rb);
        self.registers.set(HI, doubt.with_bits(high as u32));
        self.registers.set(LO, doubt.with_bits(low as u32));
    }

    #[inline(never)]
    fn compare(&mut self, machine: &Machine, Instruction { op, rb, rc, .. }: Instruction) {
        let (b, c) = (self.bits(machine, rb), self.bits(machine, rc));
        let outcomes = match op {
            _ if rb == rc => Outcomes::EQUAL,
            Op::Cmpu => self.compare_unsigned(machine, rb, rc),
            _ => bits::compare(b.signed(), c.signed()),
        };
        let flag = |bit, test| if outcomes.leave_open(test) { bit } else { 0 };
        let kept = self.registers.get(SW).bits & !FLAGS;
        let undefined = kept | flag(NEGATIVE, Outcomes::LESS) | flag(ZERO, Outcomes::EQUAL);
        self.registers.set(SW, self.merged(rb, rc).with_bits(undefined));
        self.registers.comparison = Some(outcomes);
    }

    #[cold]
    fn check_flags(&self, machine: &mut Machine, op: Op) -> Verdict {
        let (flags, test) = match op {
            Op::Jeq | Op::Jne => (ZERO, Outcomes::EQUAL),
            Op::Jlt | Op::Jge => (NEGATIVE, Outcomes::LESS),
            _ => (FLAGS, Outcomes::GREATER),
        };
        let doubt = self.registers.get(SW);
        let is_open = match self.registers.comparison {
            Some(outcomes) => outcomes.leave_open(test),
            None => doubt.bits & flags != 0,
        };
        if is_open { Err(undefined(machine, "this branch", doubt)) } else { Ok(()) }
    }

    #[cold]
    fn move_coprocessor(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        let Instruction { op, ra, rb, .. } = instruction;
        let source = match op {
            Op::Mtc0 => self.registers.get(rb.index()),
            _ if rb == CoReg::Pc.field() => Doubt::NONE,
            _ => self.registers.get(EPC),
        };
        match op {
            Op::Mfc0 => self.registers.set(ra.index(), source),
            _ if ra != CoReg::Pc.field() => self.registers.set(EPC, source),
            _ if source.bits == 0 => {}
            _ => return Err(undefined(machine, "the target of this jump", source)),
        }
        Ok(())
    }
}

/// The fault of the instruction at `pc`, in which `doubt` decides `what`.
#[cold]
pub(crate) fn undefined(machine: &mut Machine, what: &str, doubt: Doubt) -> Stop {
    let cause = doubt.origin.cause();
    let rule = match cause {
        Some(Cause::Clobbered) => {
            "only $9, $10, $fp and $sp survive a call, so the caller must save and reload the others"
        }
        Some(Cause::NoArgument) if machine.image().abi == Abi::S32 => {
            "under -mabi=s32 no register carries an argument, and a value must be set before it is used"
        }
        Some(Cause::NoArgument) => {
            "only $4 and $5 carry arguments, and any other value must be set before it is used"
        }
        _ => "a value must be set before it decides a branch, an address or output",
    };
    let kind = if cause == Some(Cause::Clobbered) { "clobbered-register" } else { "uninitialized" };
    let message = format!("{what} depends on {}; {rule}", source(machine, doubt.origin));
    machine.fault(kind, machine.pc(), message)
}

#[cold]
fn lost_return_address(machine: &mut Machine, doubt: Doubt) -> Stop {
    let message = format!(
        "this returns through {}; a function that makes calls must save $lr first, and restore it \
         from the same place",
        source(machine, doubt.origin)
    );
    machine.fault("return-address", machine.pc(), message)
}

fn source(machine: &Machine, origin: Origin) -> String {
    let register = RegSet::member_name(origin.register());
    let at = origin.instruction().map(|address| format!(" at {}", place(machine.image(), address)));
    let at = at.unwrap_or_default();
    let unwritten = |region| format!("{region} that nothing had written when it was read{at}");
    match origin.cause() {
        Some(Cause::Reset) => format!("{register}, which nothing had written since reset"),
        Some(Cause::NoArgument) => format!("what {register} happened to hold in the call{at}"),
        Some(Cause::Clobbered) => format!("what the call{at} left in {register}"),
        Some(Cause::Stack) => unwritten("a part of the stack"),
        Some(Cause::Heap) => unwritten("a part of a heap block"),
        Some(Cause::Memory) | None => unwritten("memory"),
    }
}
