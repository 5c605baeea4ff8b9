//! Calls, branches, jumps and returns, with their delay slots.

use cpu0_elf::{Expr, Item, Operator, Symbol};
use cpu0_ir::Location;
use cpu0_isa::{Class, Instruction as Fields, Op, Reg};

use super::Emitter;
use super::long_branches::{CallForm, Reach};
use crate::mir::{Block, Id, Immediate, Instruction, Opcode, Register, Slotted, opposite_branch};

impl Emitter<'_> {
    pub(super) fn emit_call(&mut self, call: &Instruction, CallForm { op, needs_nop }: CallForm) {
        let indirect = Item::Instruction(Fields { rb: Reg::T9, ..Fields::new(op) });
        match call.immediate {
            Immediate::Address(callee, ..) => self.emit_transfer(op, call, self.target(callee)),
            _ => self.push(indirect, call.location),
        }
        if needs_nop {
            self.emit_slot(Slotted::Empty);
        }
    }

    pub(super) fn emit_terminator(&mut self, block: Block, next: Option<Block>, reach: Reach) {
        let data = &self.function.blocks[block];
        let terminator = &data.terminator;
        let first = self.label(data.successors.first().map_or(0, |target| target.index()));
        self.statistics.long_branches += u64::from(reach != Reach::Direct);
        self.statistics.tail_calls += u64::from(matches!(terminator.opcode, Opcode::TailCall(_)));
        match (terminator.opcode, terminator.immediate) {
            (Opcode::Jump, _) if data.jump_target() == next => self.statistics.deleted_jumps += 1,
            (Opcode::Jump, _) => self.emit_jump(terminator, first, reach),
            (Opcode::Branch(op) | Opcode::Always(op), _) if reach == Reach::Direct => {
                self.emit_transfer(op, terminator, first);
                self.emit_slot(data.slot);
            }
            // A branch that is always taken needs no opposite: its slot runs, and then a jump.
            (Opcode::Always(_), _) => {
                self.emit_slot(data.slot);
                self.emit_jump(terminator, first, reach);
            }
            // The long form. The next block no longer follows the branch, and cannot be its slot.
            (Opcode::Branch(op), _) => {
                let beyond = self.new_label();
                self.emit_transfer(opposite_branch(op), terminator, beyond);
                let is_borrowed = matches!(data.slot, Slotted::Next);
                self.emit_slot(if is_borrowed { Slotted::Empty } else { data.slot });
                self.emit_jump(terminator, first, reach);
                self.items.push(Item::Label(beyond));
            }
            (Opcode::TailCall(_), Immediate::Address(callee, ..)) => {
                self.emit_transfer(Op::Jmp, terminator, self.target(callee))
            }
            (Opcode::Table(_) | Opcode::TailCall(_) | Opcode::Return(_), _) => {
                self.emit_jump_to_register(terminator.awaited()[0], terminator.location, data.slot);
            }
            _ => {}
        }
    }

    fn emit_transfer(&mut self, op: Op, instruction: &Instruction, target: Symbol) {
        let fields =
            if op.class() == Class::Branch { instruction.encoding(op) } else { Fields::new(op) };
        self.push(Item::Symbolic(fields, None, target.into()), instruction.location);
    }

    /// In position-independent code, a far jump learns where it is from `bal`.
    fn emit_jump(&mut self, jump: &Instruction, target: Symbol, reach: Reach) {
        if reach != Reach::Far {
            return self.emit_transfer(Op::Jmp, jump, target);
        }
        if self.context.options.position_independent {
            let here = self.new_label();
            self.emit_transfer(Op::Bal, jump, here);
            self.items.push(Item::Label(here));
            self.emit_number(Register::AT, Expr::difference(target, here), jump.location);
            self.emit(&Instruction::binary(Op::Addu, Register::AT, Register::AT, Register::LR));
        } else {
            self.emit_number(Register::AT, target.into(), jump.location);
        }
        self.emit_jump_to_register(Register::AT, jump.location, Slotted::Empty);
    }

    /// `lui` and `ori`, for a number that only the assembler or the linker knows.
    pub(super) fn emit_number(&mut self, to: Register, number: Expr, location: Location) {
        let steps = [(Op::Lui, Register::ZERO, Operator::High), (Op::Ori, to, Operator::Low)];
        for (op, from, part) in steps {
            let fields = Instruction::unary(op, to, from, Immediate::ZERO).encoding(op);
            self.push(Item::Symbolic(fields, Some(part), number.clone()), location);
        }
    }

    fn emit_jump_to_register(&mut self, register: Register, location: Location, slot: Slotted) {
        let fields = Fields { ra: register.field(), ..Fields::new(Op::Jr) };
        self.push(Item::Instruction(fields), location);
        self.emit_slot(slot);
    }

    fn emit_slot(&mut self, slot: Slotted) {
        match slot {
            Slotted::Own(instruction) => self.emit(&Instruction { in_slot: true, ..instruction }),
            Slotted::Next => self.statistics.filled_delay_slots += 1,
            Slotted::Empty => {
                self.statistics.empty_delay_slots += 1;
                self.push(Item::Instruction(Fields::NOP), Location::default());
            }
        }
    }
}
