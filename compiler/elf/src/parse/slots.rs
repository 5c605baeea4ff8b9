//! Notices a delay slot that its author has forgotten.
//!
//! Any instruction may stand in a slot on purpose, so only those are reported that make no sense
//! there. Whoever writes `.set noreorder` or `.type`, as compilers do, knows of the slots, and the
//! watch ends there.

use super::{Line, Parser};
use crate::build::Builder;
use crate::source::Origin;
use crate::{Binding, Error, Symbol};
use cpu0_isa::{Class, Instruction, Op, Reg, RegSet};

#[derive(Default)]
pub(super) struct SlotWatch {
    pub is_on: bool,
    /// They wait for the end, since a statement with an error would look like a missing one.
    pub warnings: Vec<Error>,
    /// The latest instruction, if it has a slot.
    jump: Option<Jump>,
    /// Whether the latest instruction is `j` or `b`, which have a slot on MIPS and none here.
    pub follows_plain_jump: bool,
    /// The registers that were written since the latest jump, and not read after that.
    unread: RegSet,
    /// Whether nothing can have set `$v0` since the function began.
    lacks_result: bool,
}

struct Jump {
    instruction: Instruction,
    origin: Option<Origin>,
    /// The section and offset of its slot, and the label there.
    slot: (usize, u32),
    label: Option<String>,
}

impl SlotWatch {
    fn warn(&mut self, origin: &Option<Origin>, message: String) {
        let place = origin.as_ref().map(Origin::place);
        self.warnings.extend(self.is_on.then(|| Error { place, ..Error::new(message) }));
    }

    fn blame(&mut self, jump: &Jump, cause: &str) {
        let advice = "put a `nop` after it, or `.set reorder` at the top of the file";
        self.warn(&jump.origin, format!("the delay slot after this {cause}; {advice}"));
    }

    /// Why `filling` was hardly meant to run before the jump takes effect.
    fn objection(&self, jump: &Jump, filling: Instruction) -> Option<String> {
        let (is_call, writes) = (jump.instruction.op.class() == Class::Call, filling.writes());
        let wasted = (self.unread & writes) - filling.reads() - RegSet::of(Reg::SW);
        let cause = match &jump.label {
            _ if filling.op == Op::Nop => return None,
            Some(label) => &format!("holds the code at `{label}`"),
            None if is_call && writes.contains(Reg::LR) => "overwrites the call's return address",
            None if is_call && self.lacks_result && filling.reads().contains(Reg::V0) => {
                "reads the result before the call has made it"
            }
            None if wasted.registers().next().is_some() => "overwrites a value before it is used",
            None => return None,
        };
        Some(cause.to_owned())
    }

    /// No instruction has come to fill the slot. Data that has no label may be one in disguise.
    fn abandon(&mut self, jump: &Jump, builder: &Builder) {
        if jump.label.is_some() || builder.section_size(jump.slot.0) == jump.slot.1 {
            self.blame(jump, "holds no instruction, and whatever follows in memory will run");
        }
    }
}

impl Parser<'_> {
    pub(super) fn report_slots(&mut self, builder: &Builder) {
        if let Some(jump) = self.slots.jump.take() {
            self.slots.abandon(&jump, builder);
        }
        if let Some(warn) = self.options.warn.filter(|_| !builder.has_errors()) {
            self.slots.warnings.drain(..).for_each(warn);
        }
    }
}

impl Line<'_, '_> {
    pub(super) fn watch_label(&mut self, label: Symbol) {
        let (watch, builder) = (&mut self.parser.slots, &mut *self.builder);
        let binding = builder.symbols.entries.get(&label).and_then(|entry| entry.binding);
        (watch.lacks_result, watch.follows_plain_jump) = (binding == Some(Binding::Global), false);
        // Compilers put private labels anywhere, for the debugger.
        if let Some(jump) = &mut watch.jump
            && jump.slot == builder.here()
            && !builder.is_private(label)
        {
            jump.label = Some(builder.name(label));
        }
    }

    /// Looks at an instruction that is about to be assembled.
    pub(super) fn watch_instruction(&mut self, instruction: Instruction) {
        let (watch, here) = (&mut self.parser.slots, self.builder.here());
        let origin = &self.builder.origin;
        let does_work = instruction.op != Op::Nop && !instruction.transfers_control();
        if std::mem::take(&mut watch.follows_plain_jump) && does_work {
            let message = "this never runs: on Cpu0, `j` and `b` have no delay slot";
            watch.warn(origin, message.into());
        }
        watch.unread = if let Some(jump) = watch.jump.take() {
            if jump.slot != here {
                watch.abandon(&jump, self.builder);
            } else if let Some(cause) = watch.objection(&jump, instruction) {
                watch.blame(&jump, &cause);
            }
            watch.lacks_result &= jump.instruction.op.class() != Class::Call;
            RegSet::EMPTY
        } else if instruction.op.has_delay_slot() {
            let slot = (here.0, here.1 + 4);
            watch.jump = Some(Jump { instruction, origin: origin.clone(), slot, label: None });
            watch.unread - instruction.reads()
        } else if instruction.transfers_control() {
            watch.lacks_result = false;
            RegSet::EMPTY
        } else {
            (watch.unread - instruction.reads()) | instruction.writes()
        };
        watch.lacks_result &= !instruction.writes().contains(Reg::V0);
    }
}
