//! The pipeline without interlocks, in which an instruction that comes too soon after a write
//! computes with the value from before it.
//!
//! Between instructions the registers hold the latest values, as they would once the pipeline had
//! drained. Beside them lie the writes that are still on their way, each with the value that it
//! replaces. For the length of one instruction, those that have not reached it are undone.

use cpu0_isa::{Reg, RegSet};

use crate::code::Decoded;
use crate::{Machine, Registers, Verdict};

#[derive(Clone, Debug, Default)]
pub(crate) struct InFlight {
    /// The oldest first.
    writes: Vec<Write>,
    /// The members of a [`RegSet`] that hold an old value now, each with its latest.
    undone: Vec<(usize, u32)>,
    /// Those that the present instruction makes, if it completes.
    pending: Vec<Write>,
}

#[derive(Clone, Copy, Debug)]
struct Write {
    register: usize,
    replaced: u32,
    /// From when it can be read, by the scoreboard's clock.
    ready: u64,
    writer: u32,
}

impl Machine {
    /// Gives the instruction at `pc` the values that have reached it.
    #[cold]
    pub(crate) fn read_stale_values(&mut self, decoded: &Decoded) -> Verdict {
        let (now, ready) = self.timing.scoreboard.read_and_ready_times(&decoded.demand);
        let (instruction, writer, latest) = (decoded.instruction, self.pc, self.registers);
        // A write that has arrived still hides older, slower ones, so it stays for the longest latency.
        self.in_flight.writes.retain(|write| write.ready + u64::from(u8::MAX) > now);
        let write = |register| Write { register, replaced: latest.member(register), ready, writer };
        self.in_flight.pending = instruction.writes().indices().map(write).collect();
        for register in instruction.reads().indices() {
            let writes = self.in_flight.writes.iter().rev().filter(|it| it.register == register);
            let mut missed = writes.take_while(|write| write.ready > now).copied();
            let Some(newest) = missed.next() else { continue };
            let (old, new) = (missed.last().unwrap_or(newest).replaced, latest.member(register));
            if old != new && self.config.checks {
                self.warn("stale-value", self.pc, |machine| {
                    let (name, writer) = (RegSet::member_name(register), machine.describe(newest.writer));
                    format!(
                        "{name} is read as {old:#x}, since the {new:#x} from {writer} comes {} cycle(s) \
                         too late and no interlock waits for it",
                        newest.ready - now
                    )
                })?;
            }
            self.in_flight.undone.push((register, new));
            self.registers.set_member(register, old);
        }
        Ok(())
    }

    /// The instruction has run, and its own writes are on their way.
    #[cold]
    pub(crate) fn send_results(&mut self) {
        let InFlight { writes, undone, pending } = &mut self.in_flight;
        undone.retain(|&(register, _)| pending.iter().all(|write| write.register != register));
        writes.append(pending);
        self.restore_latest_values();
    }

    /// Also for an instruction that was stopped, and may be tried again.
    pub(crate) fn restore_latest_values(&mut self) {
        for (register, latest) in self.in_flight.undone.drain(..) {
            self.registers.set_member(register, latest);
        }
    }
}

impl Registers {
    fn set_member(&mut self, index: usize, value: u32) {
        match index.checked_sub(self.general.len()) {
            None => self.set(Reg::new(index as u8), value),
            Some(special) => *[&mut self.hi, &mut self.lo, &mut self.epc][special] = value,
        }
    }
}
