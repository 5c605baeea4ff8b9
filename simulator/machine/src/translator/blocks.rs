//! The skeleton of translated code: the gate into it, where registers live, branches and exits.
//!
//! | Host register | Holds |
//! |---|---|
//! | `rax`, `rcx` | Nothing between two instructions |
//! | `r14` | The start of guest memory |
//! | `r15` | The [`Fuel`] |
//! | `rsp` | The return address into the gate, and above it the [`Frame`] |
//! | The other eleven | `$1` to `$10` and `$sp`, zero-extended |
//!
//! A block that has nowhere to jump returns to the gate, with the number of its exit in `eax`.

// The assembler's macro converts every operand, whatever its type.
#![allow(clippy::useless_conversion)]

use std::mem::offset_of;

use cpu0_isa::{Instruction, Op, Reg, status};
use cpu0_timing::Hazards;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use super::frame::{Frame, Fuel, TARGETS, Target};
use super::plan::{Next, Plan, Step};
use crate::{Machine, Registers};

macro_rules! x64 {
    ($code:expr; $($instructions:tt)*) => {
        dynasmrt::dynasm!($code; .arch x64; $($instructions)*)
    };
}
pub(super) use x64;

/// Small names for the hazards at indirect jumps, which translated code can compare.
pub type Keys = rustc_hash::FxHashMap<Hazards, u32>;

/// A host register, by its number.
pub type Host = u8;
pub const RAX: Host = 0;
pub const RCX: Host = 1;

/// The host register that holds `register`, if one does.
pub fn pinned(register: Reg) -> Option<Host> {
    const FIRST_TEN: [Host; 10] = [2, 3, 5, 6, 7, 8, 9, 10, 11, 12];
    match register {
        Reg::SP => Some(13),
        _ => FIRST_TEN.get(register.index().checked_sub(1)?).copied(),
    }
}

/// The offset from a block's `rsp` of a field of the frame.
const fn field(offset: usize) -> i32 {
    8 + offset as i32
}

/// Where the frame keeps `register`. That of `$zero` holds 0.
pub const fn home(register: Reg) -> i32 {
    field(offset_of!(Frame, registers) + offset_of!(Registers, general) + 4 * register.index())
}

pub const HI: i32 = field(offset_of!(Frame, registers.hi));
pub const LO: i32 = field(offset_of!(Frame, registers.lo));
pub const SW: i32 = home(Reg::SW);
pub const SPARE: i32 = field(offset_of!(Frame, spare));
const TARGET: i32 = field(offset_of!(Frame, target));
const LATEST_JUMP: i32 = field(offset_of!(Frame, latest_jump));
const EXIT_COUNTS: i32 = field(offset_of!(Frame, exit_counts));
const TARGET_TABLE: i32 = field(offset_of!(Frame, targets));

/// A function `extern "sysv64" fn(frame: *mut Frame, block: *const u8) -> u32`.
pub fn gate() -> Vec<u8> {
    const SIZE: i32 = size_of::<Frame>() as i32;
    const FUEL: i32 = offset_of!(Frame, fuel) as i32;
    const MEMORY: i32 = offset_of!(Frame, memory) as i32;
    let registers = || Reg::all().filter_map(|reg| Some((pinned(reg)?, home(reg) - field(0))));
    let mut code = VecAssembler::<X64Relocation>::new(0);
    x64!(code; push rbx; push rbp; push r12; push r13; push r14; push r15; push rdi; sub rsp, SIZE);
    for offset in (0..SIZE).step_by(8) {
        x64!(code; mov rax, [rdi + offset]; mov [rsp + offset], rax);
    }
    x64!(code; mov rax, rsi; mov r14, [rsp + MEMORY]; mov r15, [rsp + FUEL]);
    for (host, offset) in registers() {
        x64!(code; mov Rd(host), [rsp + offset]);
    }
    x64!(code; call rax);
    for (host, offset) in registers() {
        x64!(code; mov [rsp + offset], Rd(host));
    }
    x64!(code; mov [rsp + FUEL], r15; mov rdi, [rsp + SIZE]);
    for offset in (0..SIZE).step_by(8) {
        x64!(code; mov rcx, [rsp + offset]; mov [rdi + offset], rcx);
    }
    x64!(code; add rsp, SIZE + 8; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
    code.finalize().expect("the gate has no labels")
}

pub struct Block {
    /// It runs at any address.
    pub code: Vec<u8>,
    /// For each direct exit, the end of a jump whose 32-bit displacement may be set.
    pub links: Vec<Option<usize>>,
}

/// The main path comes first and in one piece; side exits and bail-outs follow it.
pub fn translate(plan: &Plan, machine: &Machine, first_exit: usize, keys: &mut Keys) -> Block {
    let mut emitter = Emitter {
        code: VecAssembler::new(0),
        machine,
        plan,
        first_exit,
        keys,
        links: vec![None; plan.exits.len()],
        bails: vec![None; plan.exits.len()],
        sides: Vec::new(),
    };
    emitter.steps(&plan.steps);
    for (label, side) in std::mem::take(&mut emitter.sides) {
        x64!(emitter.code; =>label);
        emitter.steps(side);
    }
    for (exit, label) in std::mem::take(&mut emitter.bails).into_iter().enumerate() {
        if let Some(label) = label {
            x64!(emitter.code; =>label);
            emitter.exit(exit);
        }
    }
    Block { code: emitter.code.finalize().expect("every label is placed"), links: emitter.links }
}

pub struct Emitter<'a> {
    pub code: VecAssembler<X64Relocation>,
    pub machine: &'a Machine,
    plan: &'a Plan,
    first_exit: usize,
    keys: &'a mut Keys,
    links: Vec<Option<usize>>,
    bails: Vec<Option<DynamicLabel>>,
    sides: Vec<(DynamicLabel, &'a [Step])>,
}

impl<'a> Emitter<'a> {
    /// A host register with the value of `register`: its own, or else `scratch`. Keeps the flags.
    pub fn read(&mut self, register: Reg, scratch: Host) -> Host {
        pinned(register).unwrap_or_else(|| {
            match register {
                Reg::ZERO => x64!(self.code; mov Rd(scratch), 0),
                _ => x64!(self.code; mov Rd(scratch), [rsp + home(register)]),
            }
            scratch
        })
    }

    /// Puts the value of `register` into `host`. Keeps the flags.
    pub fn read_into(&mut self, register: Reg, host: Host) {
        let from = self.read(register, host);
        self.copy(host, from);
    }

    pub fn write(&mut self, register: Reg, from: Host) {
        match pinned(register) {
            Some(host) => self.copy(host, from),
            None if register == Reg::ZERO => {}
            None => x64!(self.code; mov [rsp + home(register)], Rd(from)),
        }
    }

    pub fn copy(&mut self, to: Host, from: Host) {
        if to != from {
            x64!(self.code; mov Rd(to), Rd(from));
        }
    }

    /// The label that leads to the exit by which an instruction bails out.
    pub fn bail(&mut self, exit: Option<usize>) -> DynamicLabel {
        let label = &mut self.bails[exit.expect("the plan foresees every bail-out")];
        *label.get_or_insert_with(|| self.code.new_dynamic_label())
    }

    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match *step {
                Step::Operation(instruction, guards) => self.operation(instruction, guards),
                Step::Branch { instruction, when_taken, ref side } => {
                    let label = self.code.new_dynamic_label();
                    self.sides.push((label, side));
                    match self.test(instruction) == when_taken {
                        true => x64!(self.code; jz =>label),
                        false => x64!(self.code; jnz =>label),
                    }
                }
                Step::KeepTarget(register) => {
                    let target = self.read(register, RAX);
                    x64!(self.code; mov [rsp + TARGET], Rd(target));
                }
                Step::Link(register, address) => {
                    x64!(self.code; mov eax, address as i32);
                    self.write(register, RAX);
                }
                Step::Exit(exit) => self.exit(exit),
            }
        }
    }

    /// Puts a branch's condition into the zero flag. Says whether it is taken if that is set.
    fn test(&mut self, Instruction { op, ra, rb, .. }: Instruction) -> bool {
        const N: i32 = status::NEGATIVE as i32;
        const Z: i32 = status::ZERO as i32;
        match op {
            Op::Jeq | Op::Jne => x64!(self.code; test DWORD [rsp + SW], Z),
            Op::Jlt => x64!(self.code; test DWORD [rsp + SW], N),
            Op::Jgt | Op::Jle => x64!(self.code; test DWORD [rsp + SW], N | Z),
            Op::Jge => x64!(self.code; mov eax, [rsp + SW]; and eax, N | Z; cmp eax, N),
            _ if rb == Reg::ZERO => {
                let a = self.read(ra, RAX);
                x64!(self.code; test Rd(a), Rd(a));
            }
            _ => {
                let (a, b) = (self.read(ra, RAX), self.read(rb, RCX));
                x64!(self.code; cmp Rd(a), Rd(b));
            }
        }
        matches!(op, Op::Jne | Op::Jgt | Op::Beq)
    }

    fn exit(&mut self, index: usize) {
        let exit = &self.plan.exits[index];
        let number = i32::try_from(self.first_exit + index).expect("code has room for fewer exits");
        if let Some(address) = exit.latest_jump {
            x64!(self.code; mov DWORD [rsp + LATEST_JUMP], address as i32);
        }
        x64!(self.code
            ; mov rax, [rsp + EXIT_COUNTS]
            ; inc QWORD [rax + 8 * number]
            ; sub r15, Fuel::price(exit.instructions, exit.cycles)
        );
        match exit.next {
            Next::Interpret(_) => {}
            Next::Direct(_) => {
                x64!(self.code; jns >unlinked; unlinked:);
                self.links[index] = Some(self.code.offset().0);
            }
            Next::Indirect => {
                let fresh = self.keys.len() as u32;
                let key = *self.keys.entry(exit.hazards).or_insert(fresh);
                const _: () = assert!(size_of::<Target>() == 16 && TARGETS.is_power_of_two());
                x64!(self.code
                    ; js >unknown
                    ; mov eax, [rsp + TARGET]
                    ; lea ecx, [rax + Target::salt(key) as i32]
                    ; and ecx, 4 * (TARGETS as i32 - 1)
                    ; shl ecx, 2
                    ; add rcx, [rsp + TARGET_TABLE]
                    ; cmp [rcx + offset_of!(Target, address) as i32], eax
                    ; jne >unknown
                    ; cmp DWORD [rcx + offset_of!(Target, hazard_key) as i32], key as i32
                    ; jne >unknown
                    ; jmp QWORD [rcx + offset_of!(Target, code) as i32]
                    ; unknown:
                );
            }
        }
        x64!(self.code; mov eax, number; ret);
    }
}
