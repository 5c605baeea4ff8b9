//! The shadow call stack, which holds every call to its convention.
//!
//! A call starts, and ends, when control arrives: after the delay slot. A tail call needs no
//! record, since it returns on behalf of the call that is already there.
//!
//! The hard part is to tell what a `jr` means. It is a return, a jump through a table, a tail call
//! or a `longjmp`, and its register says little, since an allocator may use `$lr` for anything.
//! [`Validator::classify`] goes by where it leads.

use cpu0_image::SymbolKind;
use cpu0_isa::{Class, Instruction, Op, Reg, RegSet};
use cpu0_machine::{Machine, Stop};

use crate::convention::Convention;
use crate::shadow::{Cause, Doubt};
use crate::{Validator, function_at};

/// Past this depth the older half of the calls is forgotten, and their returns go unchecked.
const DEEPEST: usize = 1 << 20;
/// How far before a `jr` to look for the instruction that gave it its target.
const LOOK_BACK: u32 = 64;

/// A call that has not returned.
#[derive(Clone, Debug)]
pub struct Call {
    pub site: u32,
    pub callee: u32,
    return_address: u32,
    /// As the callee got them.
    registers: [u32; 16],
    convention: Convention,
    /// What was undefined in the operands of an arithmetic helper.
    operands: Doubt,
    /// Whether the callee has given `$sp` a value from elsewhere, as `longjmp` does.
    has_switched_stack: bool,
}

/// A call or a `jr` that has run, though its delay slot may not have.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub address: u32,
    pub instruction: Instruction,
    pub target: u32,
    /// What follows it and its delay slot.
    pub next: u32,
}

enum Meaning {
    Return,
    WrongReturn,
    /// To a place in the same function, or to the start of another.
    Onward,
    /// A `longjmp`, or a switch to another thread.
    NonLocal,
    Halt,
}

impl Call {
    fn stack_pointer(&self) -> u32 {
        self.registers[Reg::SP.index()]
    }
}

impl Validator {
    /// `instruction` has written `$sp`. What it pops holds no value any more.
    #[inline]
    pub(crate) fn follow_stack_pointer(&mut self, machine: &Machine, instruction: Instruction) {
        let now = machine.registers[Reg::SP];
        let earlier = std::mem::replace(&mut self.stack_pointer, now);
        let Instruction { op, rb, rc, .. } = instruction;
        let is_frame = |register| register == Reg::SP || register == Reg::FP;
        if op.class() == Class::Alu && (is_frame(rb) || is_frame(rc)) {
            // Start-up code may build `$sp` in two steps, and pass over the program's data.
            self.memory.forget(earlier.max(self.image_end)..now);
        } else if let Some(call) = self.calls.last_mut() {
            call.has_switched_stack = true;
            self.stack_pointer_before_switch = earlier;
        } else {
            self.stack_remainder = None;
        }
    }

    #[inline(never)]
    pub(crate) fn arrive(&mut self, machine: &mut Machine, jump: Jump) -> Result<(), Stop> {
        self.note_backtraces(machine);
        if jump.instruction.op != Op::Jr {
            return self.call(machine, jump);
        }
        match self.classify(machine, jump) {
            Meaning::Return => return self.check_return(machine, jump),
            Meaning::WrongReturn => return Err(self.wrong_return(machine, jump)),
            Meaning::Halt => return self.report_leaks(machine),
            Meaning::NonLocal => self.abandon_calls(),
            Meaning::Onward => {}
        }
        Ok(())
    }

    fn call(&mut self, machine: &mut Machine, jump: Jump) -> Result<(), Stop> {
        // What a function does within itself is no matter for the convention.
        let is_internal = || {
            let [from, to] = [jump.address, jump.target].map(|at| function_at(machine.image(), at));
            from.is_some() && from == to
        };
        if only_reads_pc(machine, jump.instruction, jump.address)
            || !self.entries.contains(&jump.target) && is_internal()
        {
            return Ok(());
        }
        let remainder = *self.stack_remainder.get_or_insert(self.stack_pointer % 8);
        if self.stack_pointer % 8 != remainder {
            return Err(misaligned_stack(machine, jump, remainder));
        }
        if self.calls.len() == DEEPEST {
            self.calls.drain(..DEEPEST / 2);
        }
        let convention = *self.conventions.of_function(jump.target);
        self.registers.lose(convention.lost_on_entry, Cause::NoArgument, jump.address);
        self.registers.define(jump.instruction.writes().indices().next().unwrap_or(0));
        let operands = self.take_operands(machine, convention.operand_words);
        self.calls.push(Call {
            site: jump.address,
            callee: jump.target,
            return_address: jump.next,
            registers: machine.registers.general(),
            convention,
            operands,
            has_switched_stack: false,
        });
        Ok(())
    }

    fn classify(&self, machine: &Machine, jump: Jump) -> Meaning {
        if (jump.target as i32) < 0 {
            let is_proper = machine.layout().halt.as_ref().map(|halt| halt.contains(&jump.address));
            return match is_proper {
                Some(true) => Meaning::Halt,
                Some(false) if jump.instruction.ra == Reg::LR && !self.calls.is_empty() => {
                    Meaning::WrongReturn
                }
                _ => Meaning::Onward,
            };
        }
        let Some(call) = self.calls.last() else { return Meaning::Onward };
        let leads_back = jump.target == call.return_address;
        if leads_back && self.stack_pointer == call.stack_pointer() {
            return Meaning::Return;
        } else if call.has_switched_stack && jump.instruction.ra == Reg::LR && leads_back {
            // Threads that share their code switch at the same call.
            return Meaning::NonLocal;
        } else if !leads_back && !call.has_switched_stack && jump.instruction.ra != Reg::LR {
            return Meaning::Onward;
        }
        let image = machine.image();
        let stays_inside = function_at(image, jump.address)
            .map(|function| function_at(image, jump.target) == Some(function));
        match stays_inside {
            // In a recursive function, a case of a switch may start just after the call.
            Some(false) if leads_back => Meaning::Return,
            _ if leads_back && looks_like_return(machine, jump) => Meaning::Return,
            Some(true) => Meaning::Onward,
            _ if call.has_switched_stack && self.stack_pointer != call.stack_pointer() => {
                Meaning::NonLocal
            }
            _ if call.has_switched_stack && follows_call(machine, jump.target) => Meaning::NonLocal,
            _ if jump.instruction.ra != Reg::LR => Meaning::Onward,
            Some(false)
                if image
                    .symbols
                    .at(jump.target)
                    .any(|symbol| symbol.kind == SymbolKind::Function) =>
            {
                Meaning::Onward
            }
            None if !looks_like_return(machine, jump) => Meaning::Onward,
            _ => Meaning::WrongReturn,
        }
    }

    fn check_return(&mut self, machine: &mut Machine, jump: Jump) -> Result<(), Stop> {
        let call = self.calls.last().expect("only a call returns");
        let (now, convention, site) = (machine.registers.general(), call.convention, call.site);
        let mut owed = (convention.preserved | RegSet::of(Reg::SP)).indices();
        if let Some(changed) = owed.find(|&index| now[index] != call.registers[index]) {
            return Err(not_restored(machine, call, jump, changed));
        }
        let mut lost = convention.lost_on_return;
        for index in convention.results.indices() {
            let doubt = self.registers.get(index);
            if call.operands.bits != 0 {
                self.registers.set(index, call.operands.with_bits(u32::MAX));
            } else if doubt.bits == u32::MAX && doubt.origin.cause() == Some(Cause::NoArgument) {
                lost |= RegSet::of(Reg::new(index as u8));
            }
        }
        self.registers.lose(lost, Cause::Clobbered, site);
        self.calls.pop();
        Ok(())
    }

    /// A jump up the stack ends the calls below it. One that goes down leads to another thread's
    /// stack, of whose calls nothing is known.
    fn abandon_calls(&mut self) {
        let now = self.stack_pointer;
        if now < self.stack_pointer_before_switch {
            self.calls.clear();
        }
        while self.calls.pop_if(|call| call.stack_pointer() <= now).is_some() {}
    }

    #[cold]
    fn wrong_return(&self, machine: &mut Machine, jump: Jump) -> Stop {
        let call = self.calls.last().expect("only a call returns");
        let message = format!(
            "this returns to {}, but the call expects {}; $lr, or its copy on the stack, was \
             overwritten or restored from the wrong place",
            machine.describe(jump.target),
            machine.describe(call.return_address)
        );
        machine.fault("return-address", jump.address, message)
    }
}

#[cold]
fn misaligned_stack(machine: &mut Machine, jump: Jump, remainder: u32) -> Stop {
    let rule = match remainder {
        0 => "always be a multiple of 8",
        _ => "differ by a multiple of 8 from what it was at the program's first call",
    };
    let message =
        format!("$sp is {:#010x} at this call; it must {rule}", machine.registers[Reg::SP]);
    machine.fault("stack-pointer", jump.address, message)
}

#[cold]
fn not_restored(machine: &mut Machine, call: &Call, jump: Jump, changed: usize) -> Stop {
    let callee = match machine.image().symbols.locate(call.callee) {
        Some(name) => name.to_string(),
        None => format!("the function at {:#010x}", call.callee),
    };
    let (sp, earlier_sp) = (machine.registers[Reg::SP], call.stack_pointer());
    // With `$sp` wrong, the others were restored from the wrong place.
    if sp != earlier_sp {
        let side = if sp < earlier_sp { "below" } else { "above" };
        let message = format!(
            "{callee} returns with $sp {} bytes {side} where it was at the call; an epilogue must \
             give back exactly what the prologue took",
            sp.abs_diff(earlier_sp)
        );
        return machine.fault("stack-pointer", jump.address, message);
    }
    let rule = match call.convention.is_private {
        true => "its .convention does not list that register among its clobbers",
        false => "a function that uses $9, $10 or $fp must save and restore it",
    };
    let message = format!(
        "{callee} returns with {} = {:#x}, which was {:#x} at the call; {rule}",
        RegSet::member_name(changed),
        machine.registers.member(changed),
        call.registers[changed]
    );
    machine.fault("callee-saved", jump.address, message)
}

/// Whether this is the `bal` to the next instruction with which code learns its own address.
pub(crate) fn only_reads_pc(machine: &Machine, instruction: Instruction, address: u32) -> bool {
    let next = address.wrapping_add(4);
    instruction.op == Op::Bal
        && (instruction.immediate == 0
            || instruction.immediate == 4 && machine.instruction_at(next) == Some(Instruction::NOP))
        && !(machine.image().symbols.at(next.wrapping_add_signed(instruction.immediate)))
            .any(|symbol| symbol.kind == SymbolKind::Function)
}

/// The call that returns to `address`, if there is one.
pub(crate) fn call_before(machine: &Machine, address: u32) -> Option<u32> {
    [4, 8].into_iter().find_map(|distance| {
        let site = address.checked_sub(distance)?;
        let op = machine.instruction_at(site)?.op;
        let has_slot = machine.config().delay_slots && op.has_delay_slot();
        (op.class() == Class::Call && has_slot == (distance == 8)).then_some(site)
    })
}

fn follows_call(machine: &Machine, address: u32) -> bool {
    call_before(machine, address).is_some()
}

/// Whether the `jr` takes its target from `$lr` as the function got it or restored it, rather than
/// from a table.
fn looks_like_return(machine: &Machine, jump: Jump) -> bool {
    let earlier = (1..=LOOK_BACK).map_while(|count| jump.address.checked_sub(4 * count));
    let mut earlier = earlier.map_while(|address| machine.instruction_at(address));
    let is_restored = |writer: Instruction| {
        writer.op.class() == Class::Call
            || writer.op == Op::Ld && matches!(writer.rb, Reg::SP | Reg::FP)
    };
    jump.instruction.ra == Reg::LR
        && earlier
            .find(|instruction| instruction.writes().contains(Reg::LR))
            .is_none_or(is_restored)
}
