//! The default checks of an interrupt handler, made as it is entered. The mistakes that they look
//! for would otherwise show as a hang, or as damage far from its cause.

use std::collections::BTreeSet;

use cpu0_image::SymbolKind;
use cpu0_isa::{Class, Op, Reg, RegSet};

use crate::interrupts::{INTERRUPT_VECTOR, Source};
use crate::{Machine, Verdict};

/// The kind of their findings.
pub const INTERRUPT_HANDLER: &str = "interrupt-handler";
/// A handler may serve another device first, but not this often.
const MOST_REPEATS: u64 = 1000;
/// The search through a handler gives up after this many instructions.
const LONGEST_HANDLER: usize = 1 << 14;

impl Machine {
    /// `raised` holds the request bits of the devices that have caused the interrupt.
    pub(crate) fn check_handler(&mut self, raised: u32) -> Verdict {
        if !std::mem::replace(&mut self.has_been_interrupted, true) {
            self.check_first_entry(raised)?;
        }
        let is_ignored = |&source: &Source| self.devices.line(source).times_taken == MOST_REPEATS;
        let Some(source) = Source::ALL.into_iter().find(is_ignored) else { return Ok(()) };
        let remedy = match source {
            Source::Timer => "write to TIMER_STATUS",
            Source::Keyboard => "read KEYBOARD_DATA",
        };
        self.warn(INTERRUPT_HANDLER, INTERRUPT_VECTOR, |_| {
            let name: &str = source.into();
            format!(
                "one request of the {name} has interrupted {MOST_REPEATS} times; the handler must \
                 {remedy} to acknowledge it"
            )
        })
    }

    fn check_first_entry(&mut self, raised: u32) -> Verdict {
        if let Some(address) = self.plain_return() {
            return self.warn(INTERRUPT_HANDLER, address, |_| {
                "the interrupt handler returns like a function, to $lr and not to $epc; in C it \
                 needs __attribute__((interrupt)), and in assembly `c0mov $pc, $epc`"
                    .into()
            });
        }
        let handler = self.image.symbols.named("__cpu0_interrupt").map(|symbol| symbol.address);
        let first = handler.and_then(|address| self.instruction_at(address));
        if raised == 0 || !first.is_some_and(|it| it.op == Op::C0mov && it.transfers_control()) {
            return Ok(());
        }
        self.warn(INTERRUPT_HANDLER, INTERRUPT_VECTOR, |_| {
            "a device interrupts, and the program has no handler, so interrupts stay off from here \
             on; the handler must be called __cpu0_interrupt"
                .into()
        })
    }

    /// A `ret $lr` that control can reach from the vector without a look at `$epc`, and with `$lr`
    /// as the interrupted code left it. Calls are stepped over.
    fn plain_return(&self) -> Option<u32> {
        let (mut pending, mut visited) = (vec![INTERRUPT_VECTOR], BTreeSet::new());
        while let Some(address) = pending.pop().filter(|_| visited.len() < LONGEST_HANDLER) {
            let Some(it) = self.instruction_at(address).filter(|_| visited.insert(address)) else {
                continue;
            };
            let (is_call, next) =
                (it.op.class() == Class::Call, self.return_address(it.op, address));
            let is_reload = it.op == Op::Ld && matches!(it.rb, Reg::SP | Reg::FP);
            let chooses_link = it.writes().contains(Reg::LR) && !is_call && !is_reload;
            if it.op == Op::Jr && it.ra == Reg::LR {
                return Some(address);
            } else if !chooses_link && !it.reads().intersects(RegSet::EPC) {
                // What follows a call that never returns is another function.
                let leaves = self.image.symbols.at(next).any(|it| it.kind == SymbolKind::Function);
                pending.extend(it.target(address).filter(|_| !is_call));
                pending.extend((it.falls_through() && !leaves).then_some(next));
            }
        }
        None
    }
}
