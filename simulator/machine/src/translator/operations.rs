//! Host code for the instructions that transfer no control. `execute` is their definition.
//!
//! An instruction that may bail out does so before it changes anything. A result that must be
//! checked is therefore computed into `eax`, and only then moved to its register.

// The assembler's macro converts every operand, whatever its type.
#![allow(clippy::useless_conversion)]

use cpu0_isa::{Class, Endian, Form, Instruction, Op, Reg, status};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::blocks::{Emitter, HI, Host, LO, RAX, RCX, SPARE, SW, pinned, x64};
use super::plan::Guards;

impl Emitter<'_> {
    pub fn operation(&mut self, instruction: Instruction, guards: Guards) {
        let Instruction { op, ra, .. } = instruction;
        let is_checked =
            guards.stack_pointer || guards.status_word || matches!(op, Op::Add | Op::Sub);
        let out = pinned(ra).filter(|_| !is_checked).unwrap_or(RAX);
        match op {
            Op::Nop | Op::Sync => return,
            Op::Cmp | Op::Cmpu | Op::OldCmp => return self.compare(instruction),
            Op::Mult | Op::Multu => return self.multiply(instruction),
            Op::Div | Op::Divu => return self.divide(instruction, guards.bail),
            Op::Mthi | Op::Mtlo => {
                let a = self.read(ra, RAX);
                return x64!(self.code; mov [rsp + if op == Op::Mthi { HI } else { LO }], Rd(a));
            }
            Op::Mfhi => x64!(self.code; mov Rd(out), [rsp + HI]),
            Op::Mflo => x64!(self.code; mov Rd(out), [rsp + LO]),
            Op::St | Op::Sh | Op::Sb => return self.store(instruction, guards),
            Op::Sc => {
                self.store(instruction, guards);
                x64!(self.code; mov Rd(out), 1);
            }
            _ if op.class() == Class::Load => self.load(instruction, out, guards),
            _ if op.form() == Form::Three => self.with_registers(instruction, out),
            _ => self.with_immediate(instruction, out),
        }
        if is_checked {
            self.check_result(op, guards);
        }
        self.write(ra, out);
    }

    fn with_immediate(&mut self, Instruction { op, rb, immediate, .. }: Instruction, out: Host) {
        match op {
            Op::Lui => return x64!(self.code; mov Rd(out), immediate << 16),
            Op::Addiu | Op::Ori if rb == Reg::ZERO => {
                return x64!(self.code; mov Rd(out), immediate);
            }
            _ => {}
        }
        let b = self.read(rb, out);
        let count = immediate as i8;
        if matches!(op, Op::Andi | Op::Ori | Op::Xori | Op::Shl | Op::Shr | Op::Sra | Op::Clo) {
            self.copy(out, b);
        }
        match op {
            Op::Addiu => x64!(self.code; lea Rd(out), [Rq(b) + immediate]),
            Op::Andi => x64!(self.code; and Rd(out), immediate),
            Op::Ori => x64!(self.code; or Rd(out), immediate),
            Op::Xori => x64!(self.code; xor Rd(out), immediate),
            Op::Shl => x64!(self.code; shl Rd(out), count),
            Op::Shr => x64!(self.code; shr Rd(out), count),
            Op::Sra => x64!(self.code; sar Rd(out), count),
            Op::Ror => x64!(self.code; rorx Rd(out), Rd(b), count),
            Op::Rol => x64!(self.code; rorx Rd(out), Rd(b), -count & 31),
            Op::Clz => x64!(self.code; lzcnt Rd(out), Rd(b)),
            Op::Clo => x64!(self.code; not Rd(out); lzcnt Rd(out), Rd(out)),
            Op::Slti => x64!(self.code; cmp Rd(b), immediate; setl al; movzx Rd(out), al),
            Op::Sltiu => x64!(self.code; cmp Rd(b), immediate; setb al; movzx Rd(out), al),
            _ => unreachable!("{op:?} is never planned as an operation"),
        }
    }

    fn with_registers(&mut self, Instruction { op, ra, rb, rc, .. }: Instruction, out: Host) {
        if op == Op::Addu && rc == Reg::ZERO {
            return self.read_into(rb, out);
        }
        let (b, c) = (self.read(rb, RAX), self.read(rc, RCX));
        match op {
            Op::Slt => x64!(self.code; cmp Rd(b), Rd(c); setl al; movzx Rd(out), al),
            Op::Sltu => x64!(self.code; cmp Rd(b), Rd(c); setb al; movzx Rd(out), al),
            Op::Movz | Op::Movn => {
                x64!(self.code; test Rd(c), Rd(c));
                let value = if b == RAX { RCX } else { b };
                self.copy(value, b);
                self.read_into(ra, out);
                match op {
                    Op::Movz => x64!(self.code; cmovz Rd(out), Rd(value)),
                    _ => x64!(self.code; cmovnz Rd(out), Rd(value)),
                }
            }
            Op::Shlv | Op::Shrv | Op::Srav | Op::Rolv | Op::Rorv => {
                self.shift(op, b, c);
                self.copy(out, RAX);
            }
            _ => self.arithmetic(op, out, b, c),
        }
    }

    /// The host overwrites its first operand, so the second must not be in the result's register.
    fn arithmetic(&mut self, op: Op, out: Host, b: Host, c: Host) {
        let (result, b, c) = match out == c {
            true if matches!(op, Op::Subu | Op::Sub) => (RAX, b, c),
            true => (out, c, b),
            false => (out, b, c),
        };
        self.copy(result, b);
        match op {
            Op::Addu | Op::Add => x64!(self.code; add Rd(result), Rd(c)),
            Op::Subu | Op::Sub => x64!(self.code; sub Rd(result), Rd(c)),
            Op::Mul => x64!(self.code; imul Rd(result), Rd(c)),
            Op::And => x64!(self.code; and Rd(result), Rd(c)),
            Op::Or => x64!(self.code; or Rd(result), Rd(c)),
            Op::Xor => x64!(self.code; xor Rd(result), Rd(c)),
            Op::Nor => x64!(self.code; or Rd(result), Rd(c); not Rd(result)),
            _ => unreachable!("{op:?} has no three registers"),
        }
        self.copy(out, result);
    }

    /// Into `eax`. The host takes every count modulo 32, and Cpu0 does not.
    fn shift(&mut self, op: Op, b: Host, c: Host) {
        self.copy(RCX, c);
        self.copy(RAX, b);
        match op {
            Op::Shlv => x64!(self.code; shl eax, cl; cmp ecx, 32; sbb ecx, ecx; and eax, ecx),
            Op::Shrv => x64!(self.code; shr eax, cl; cmp ecx, 32; sbb ecx, ecx; and eax, ecx),
            Op::Srav => x64!(self.code; cmp ecx, 32; jb >small; mov ecx, 31; small:; sar eax, cl),
            Op::Rolv => x64!(self.code; rol eax, cl; sar ecx, 31; andn eax, ecx, eax),
            _ => x64!(self.code; ror eax, cl; sar ecx, 31; andn eax, ecx, eax),
        }
    }

    fn compare(&mut self, Instruction { op, rb, rc, .. }: Instruction) {
        const FLAGS: i32 = (status::NEGATIVE | status::ZERO) as i32;
        const _: () = assert!(status::NEGATIVE == 1 && status::ZERO == 2);
        let (b, c) = (self.read(rb, RAX), self.read(rc, RCX));
        x64!(self.code; cmp Rd(b), Rd(c));
        match op {
            Op::Cmp => x64!(self.code; setl al),
            Op::Cmpu => x64!(self.code; setb al),
            _ => x64!(self.code; sets al),
        }
        x64!(self.code
            ; sete cl
            ; lea eax, [rax + 2 * rcx]
            ; and eax, FLAGS
            ; mov ecx, [rsp + SW]
            ; and ecx, !FLAGS
            ; or eax, ecx
            ; mov [rsp + SW], eax
        );
    }

    fn multiply(&mut self, Instruction { op, ra, rb, .. }: Instruction) {
        self.read_into(ra, RAX);
        self.read_into(rb, RCX);
        if op == Op::Mult {
            x64!(self.code; movsxd rax, eax; movsxd rcx, ecx);
        }
        x64!(self.code; imul rax, rcx; mov [rsp + LO], eax; shr rax, 32; mov [rsp + HI], eax);
    }

    /// A divisor of -1 bails out like 0, since the host traps on `INT_MIN / -1`.
    fn divide(&mut self, Instruction { op, ra, rb, .. }: Instruction, bail: Option<usize>) {
        let bail = self.bail(bail);
        self.read_into(rb, RCX);
        x64!(self.code; lea eax, [rcx + 1]; cmp eax, 1; jbe =>bail);
        self.read_into(ra, RAX);
        x64!(self.code; mov [rsp + SPARE], edx);
        match op {
            Op::Div => x64!(self.code; cdq; idiv ecx),
            _ => x64!(self.code; xor edx, edx; div ecx),
        }
        x64!(self.code; mov [rsp + LO], eax; mov [rsp + HI], edx; mov edx, [rsp + SPARE]);
    }

    /// Bails out unless the access lies wholly between `lowest` and the end of memory. Gives the
    /// `base` at which it is then `[r14 + rax + base]`. This is what confines the guest.
    fn address(&mut self, instruction: Instruction, lowest: u32, guards: Guards) -> i32 {
        let size = instruction.op.access_size().expect("this is a load or a store");
        let base = lowest.next_multiple_of(4);
        let room = self.machine.memory.size().saturating_sub(base);
        let (b, bail) = (self.read(instruction.rb, RAX), self.bail(guards.bail));
        x64!(self.code; lea eax, [Rq(b) + instruction.immediate.wrapping_sub_unsigned(base)]);
        if guards.alignment && size > 1 {
            // Rotating makes the index of a misaligned address too large.
            x64!(self.code; rorx ecx, eax, size.ilog2() as i8; cmp ecx, (room / size) as i32);
        } else {
            x64!(self.code; cmp eax, room.saturating_sub(size - 1) as i32);
        }
        x64!(self.code; jae =>bail);
        base as i32
    }

    /// Memory holds the complement of each byte.
    fn load(&mut self, instruction: Instruction, out: Host, guards: Guards) {
        let base = self.address(instruction, self.machine.layout.null_limit, guards);
        let is_big = self.machine.memory.endian() == Endian::Big;
        match instruction.op {
            Op::Lb => x64!(self.code; movsx Rd(out), BYTE [r14 + rax + base]; not Rd(out)),
            Op::Lbu => x64!(self.code; movzx Rd(out), BYTE [r14 + rax + base]; xor Rd(out), 0xff),
            Op::Lh | Op::Lhu => {
                x64!(self.code; movzx eax, WORD [r14 + rax + base]; not eax);
                if is_big {
                    x64!(self.code; rol ax, 8);
                }
                match instruction.op {
                    Op::Lh => x64!(self.code; movsx Rd(out), ax),
                    _ => x64!(self.code; movzx Rd(out), ax),
                }
            }
            _ if is_big => x64!(self.code; movbe Rd(out), [r14 + rax + base]; not Rd(out)),
            _ => x64!(self.code; mov Rd(out), [r14 + rax + base]; not Rd(out)),
        }
    }

    fn store(&mut self, instruction: Instruction, guards: Guards) {
        let base = self.address(instruction, self.machine.plain_stores_from, guards);
        self.read_into(instruction.ra, RCX);
        x64!(self.code; not ecx);
        match (instruction.op, self.machine.memory.endian()) {
            (Op::Sb, _) => x64!(self.code; mov [r14 + rax + base], cl),
            (Op::Sh, Endian::Big) => x64!(self.code; movbe [r14 + rax + base], cx),
            (Op::Sh, Endian::Little) => x64!(self.code; mov [r14 + rax + base], cx),
            (_, Endian::Big) => x64!(self.code; movbe [r14 + rax + base], ecx),
            (_, Endian::Little) => x64!(self.code; mov [r14 + rax + base], ecx),
        }
    }

    /// Checks the result in `eax`, straight after the host instruction that made it.
    fn check_result(&mut self, op: Op, guards: Guards) {
        let (sets_overflow, bail) = (matches!(op, Op::Add | Op::Sub), self.bail(guards.bail));
        if sets_overflow {
            x64!(self.code; jo =>bail);
        }
        if guards.stack_pointer {
            self.read_stack_limit();
            x64!(self.code; cmp eax, ecx; jl =>bail);
        }
        if guards.status_word {
            const BOTH: i32 = (status::INTERRUPTS_ENABLED | status::INTERRUPT_REQUESTED) as i32;
            x64!(self.code
                ; test eax, status::TRACE as i32
                ; jnz =>bail
                ; mov ecx, eax
                ; and ecx, BOTH
                ; cmp ecx, BOTH
                ; jne >harmless
                ; rorx ecx, eax, 4
                ; and ecx, eax
                ; test ecx, status::SOURCES_ENABLED as i32
                ; jnz =>bail
                ; harmless:
            );
        }
        if sets_overflow {
            x64!(self.code; and DWORD [rsp + SW], !status::OVERFLOW as i32);
        }
    }

    /// Into `ecx`.
    fn read_stack_limit(&mut self) {
        let (layout, memory) = (&self.machine.layout, &self.machine.memory);
        match (layout.break_word.filter(|&word| memory.contains(word, 4)), memory.endian()) {
            (Some(word), Endian::Big) => x64!(self.code; movbe ecx, [r14 + word as i32]; not ecx),
            (Some(word), Endian::Little) => x64!(self.code; mov ecx, [r14 + word as i32]; not ecx),
            (None, _) => x64!(self.code; mov ecx, layout.heap_start.unwrap_or(0) as i32),
        }
    }
}
