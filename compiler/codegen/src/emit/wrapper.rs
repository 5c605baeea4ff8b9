//! The way into an interrupt handler, and the way out.

use cpu0_elf::{Item, Symbol};
use cpu0_ir::Location;
use cpu0_isa::{CoReg, Instruction, Op, Reg, RegSet, status};

use super::{Emitter, FrameRow};
use crate::handler::Wrapper;
use crate::mir::{Register, Slotted, entry};

const fn fields(op: Op, ra: Reg, rb: Reg, immediate: i32) -> Instruction {
    Instruction { op, ra, rb, rc: Reg::ZERO, immediate }
}

/// The registers that no store reaches, each with the moves to `$at` and back.
const SPECIAL: [(RegSet, Instruction, Instruction); 3] = [
    (RegSet::HI, fields(Op::Mfhi, Reg::AT, Reg::ZERO, 0), fields(Op::Mthi, Reg::AT, Reg::ZERO, 0)),
    (RegSet::LO, fields(Op::Mflo, Reg::AT, Reg::ZERO, 0), fields(Op::Mtlo, Reg::AT, Reg::ZERO, 0)),
    (RegSet::EPC, fields(Op::Mfc0, Reg::AT, EPC, 0), fields(Op::Mtc0, EPC, Reg::AT, 0)),
];
const EPC: Reg = CoReg::Epc.field();

impl Emitter<'_> {
    pub(super) fn emit_handler_entry(&mut self, wrapper: Wrapper) {
        let first = self.function.blocks[entry()].code().next();
        self.annotate(first.map_or_else(Location::default, |first| first.location));
        self.plain(fields(Op::Addiu, Reg::SP, Reg::SP, -(wrapper.size() as i32)));
        self.describe_wrapper(wrapper.size(), Vec::new());
        for register in wrapper.registers() {
            self.access(Op::St, register, wrapper.offset(RegSet::of(register)));
        }
        for (register, to_scratch, _) in SPECIAL {
            if let offset @ Some(_) = wrapper.offset(register) {
                self.plain(to_scratch);
                self.access(Op::St, Reg::AT, offset);
            }
        }
        self.describe_wrapper(wrapper.size(), wrapper.saves().collect());
        // Nobody has put the handler's address into `$t9`, so it learns where it is from `bal`.
        if self.function.loads_got {
            self.plain(Instruction::new(Op::Bal));
            self.emit_number(Register::GP, self.context.got_distance.into(), Location::default());
            self.plain(Instruction { rc: Reg::LR, ..fields(Op::Addu, Reg::GP, Reg::GP, 0) });
        }
    }

    /// In place of a return: the work of its delay slot, and a jump to the way out.
    pub(super) fn emit_handler_return(
        &mut self,
        slot: Slotted,
        jump: Option<Symbol>,
        at: Location,
    ) {
        self.annotate(at);
        if let Slotted::Own(filler) = slot {
            self.emit(&filler);
        }
        if let Some(exit) = jump {
            self.push(Item::Symbolic(Instruction::new(Op::Jmp), None, exit.into()), at);
        }
    }

    /// `$sw` comes back first, and with it interrupts go off if the handler had turned them on. They
    /// come on last, and no device interrupts between that instruction and the next.
    pub(super) fn emit_handler_exit(&mut self, wrapper: Wrapper, label: Symbol) {
        const KEPT: u32 = (status::INTERRUPT_REQUESTED - 1) & !status::MODE;
        const SET: u32 = status::INTERRUPTS_ENABLED | status::RESET & status::MODE;
        self.items.push(Item::Label(label));
        self.state = Default::default();
        self.access(Op::Ld, Reg::SW, wrapper.offset(RegSet::of(Reg::SW)));
        for (register, _, from_scratch) in SPECIAL {
            if let offset @ Some(_) = wrapper.offset(register) {
                self.access(Op::Ld, Reg::AT, offset);
                self.plain(from_scratch);
            }
        }
        for register in wrapper.registers().filter(|&register| register != Reg::SW) {
            self.access(Op::Ld, register, wrapper.offset(RegSet::of(register)));
        }
        self.plain(fields(Op::Addiu, Reg::SP, Reg::SP, wrapper.size() as i32));
        self.describe_wrapper(0, Vec::new());
        self.plain(fields(Op::Andi, Reg::SW, Reg::SW, KEPT as i32));
        self.plain(fields(Op::Ori, Reg::SW, Reg::SW, SET as i32));
        self.plain(fields(Op::C0mov, CoReg::Pc.field(), EPC, 0));
    }

    fn access(&mut self, op: Op, register: Reg, offset: Option<i32>) {
        self.plain(fields(op, register, Reg::SP, offset.expect("the wrapper saves it")));
    }

    fn plain(&mut self, instruction: Instruction) {
        self.push(Item::Instruction(instruction), Location::default());
    }

    /// Tells a debugger that `$sp` is now that far below where the interrupt found it.
    fn describe_wrapper(&mut self, offset: u32, saved: Vec<(Reg, i32)>) {
        if self.context.options.debug {
            let label = self.new_label();
            self.items.push(Item::Label(label));
            self.rows.push(FrameRow { label, base: Reg::SP, offset, saved });
        }
    }
}
