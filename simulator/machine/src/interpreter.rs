//! The instruction cycle: fetch, execute, count, check, and take an interrupt.

use cpu0_isa::{Instruction, Reg, status};
use cpu0_timing::{Penalty, Transfer};

use crate::checks::{may_change_modes, may_grow_stack, requests_interrupt};
use crate::code::Decoded;
use crate::execute::Effect;
use crate::observer::graver;
use crate::{Host, Limit, Machine, Observer, Step, Stop};

const INTERRUPT_VECTOR: u32 = 8;

impl Machine {
    /// Runs until the program exits or is stopped for good.
    pub fn run_to_end(&mut self, host: &mut dyn Host) -> Stop {
        loop {
            match self.run(host, u64::MAX) {
                Stop::Paused => {}
                stop => return stop,
            }
        }
    }

    /// Runs at most `budget` instructions on the configured engine.
    pub fn run(&mut self, host: &mut dyn Host, budget: u64) -> Stop {
        self.run_translating(host, budget)
            .unwrap_or_else(|| self.run_observed(host, &mut (), budget))
    }

    /// Runs one instruction. [`Stop::Paused`] means that there is another.
    pub fn step(&mut self, host: &mut dyn Host, observer: &mut impl Observer) -> Stop {
        self.run_observed(host, observer, 1)
    }

    /// Interprets at most `budget` instructions, and shows each to `observer`.
    pub fn run_observed(
        &mut self,
        host: &mut dyn Host,
        observer: &mut impl Observer,
        budget: u64,
    ) -> Stop {
        self.run_in_stretches(budget, &mut |machine| {
            while machine.instructions() < machine.deadline {
                machine.interpret_one(host, observer)?;
            }
            Ok(())
        })
    }

    /// Calls `stretch` to run as far as the `deadline`, which is set so that no limit can be
    /// passed before it. Towards a limit on cycles the stretches shrink to single instructions.
    pub(crate) fn run_in_stretches(
        &mut self,
        budget: u64,
        stretch: &mut dyn FnMut(&mut Machine) -> Result<(), Stop>,
    ) -> Stop {
        let limits = self.config.limits;
        let pause_at = self.instructions().saturating_add(budget);
        let findings = self.findings.len();
        let slowest = self.config.model.slowest_instruction();
        while self.ended.is_none() {
            let (instructions, cycles) = (self.instructions(), self.cycles());
            if self.findings.len() > findings {
                return Stop::Paused;
            } else if (self.pc as i32) < 0 {
                self.ended = Some(self.halt());
            } else if instructions >= limits.instructions {
                self.ended = Some(Stop::Limit(Limit::Instructions));
            } else if cycles >= limits.cycles {
                self.ended = Some(Stop::Limit(Limit::Cycles));
            } else if instructions >= pause_at {
                return Stop::Paused;
            } else {
                let safe = instructions + ((limits.cycles - cycles) / slowest).max(1);
                self.deadline = safe.min(limits.instructions).min(pause_at);
                match stretch(self) {
                    Err(Stop::Paused) if self.ended.is_none() => return Stop::Paused,
                    result => self.ended = self.ended.or(result.err()),
                }
            }
        }
        self.ended.expect("the loop has ended")
    }

    #[inline(always)]
    pub(crate) fn interpret_one(
        &mut self,
        host: &mut dyn Host,
        observer: &mut impl Observer,
    ) -> Result<(), Stop> {
        let address = self.pc;
        let decoded = match self.code.get(address) {
            Some(decoded) => *decoded,
            None => self.fetch()?,
        };
        let instruction = decoded.instruction;
        let in_delay_slot = self.after_slot.is_some();
        if in_delay_slot && decoded.transfers_control {
            return Err(self.branch_in_delay_slot(instruction));
        }
        observer.before(self, instruction)?;
        let earlier_sp = self.registers[Reg::SP];
        let effect = self.execute(instruction, host)?;

        let mut verdict = Ok(());
        let mut step = Step {
            address,
            instruction,
            in_delay_slot,
            access: None,
            transfer: None,
            interrupted: false,
            fetch_penalty: Penalty::default(),
            data_penalty: Penalty::default(),
            redirect: None,
        };
        self.timing.scoreboard.issue(&decoded.demand);
        if let Some(caches) = &mut self.timing.caches {
            step.fetch_penalty = caches.fetch(address);
        }
        let mut next = self.after_slot.take().unwrap_or(address.wrapping_add(4));
        match effect {
            Effect::None => {}
            Effect::Access(access) => {
                step.access = Some(access);
                if access.address >= self.layout.memory_size {
                    verdict =
                        self.served.take().map_or(Ok(()), |served| observer.served(self, &served));
                } else if let Some(caches) = &mut self.timing.caches {
                    step.data_penalty = caches.access(access.address, access.size, access.is_store);
                }
            }
            Effect::Transfer { target, taken } => {
                let has_delay_slot = self.has_delay_slot(instruction.op);
                let transfer = Transfer { instruction, address, target, taken, has_delay_slot };
                step.transfer = Some(transfer);
                step.redirect = self.timing.transfer(&transfer);
                if taken {
                    self.latest_jump = Some(address);
                }
                if has_delay_slot {
                    self.after_slot = Some(if taken { target } else { next.wrapping_add(4) });
                } else if taken {
                    next = target;
                }
            }
        }
        self.pc = next;
        if decoded.is_watched {
            verdict = graver(verdict, self.watch(&mut step, earlier_sp));
        }
        graver(verdict, observer.after(self, &step))
    }

    #[inline(always)]
    fn watch(&mut self, step: &mut Step, earlier_sp: u32) -> Result<(), Stop> {
        if self.config.checks {
            self.check_watched(step.address, step.instruction, earlier_sp)?;
        }
        let may_interrupt = self.config.interrupts && self.after_slot.is_none();
        if may_interrupt && requests_interrupt(self.registers[Reg::SW]) {
            let kept = self.registers[Reg::SW] & !(status::INTERRUPTS_ENABLED | status::MODE);
            self.registers.set(Reg::SW, kept | status::INTERRUPT_MODE);
            self.registers.epc = std::mem::replace(&mut self.pc, INTERRUPT_VECTOR);
            step.redirect = Some(self.timing.interrupt());
            step.interrupted = true;
        }
        Ok(())
    }

    #[cold]
    fn fetch(&mut self) -> Result<Decoded, Stop> {
        let instruction = self.checked_fetch()?;
        let decoded = self.predecode(instruction);
        self.remember(self.pc, decoded);
        Ok(decoded)
    }

    /// With interrupts on, every instruction is watched: a request may have to wait for a delay
    /// slot, or come from a debugger.
    pub(crate) fn predecode(&self, instruction: Instruction) -> Decoded {
        let is_checked = may_grow_stack(instruction) || may_change_modes(instruction);
        Decoded {
            instruction,
            demand: self.timing.scoreboard.demand(instruction),
            transfers_control: instruction.transfers_control(),
            is_watched: self.config.interrupts || self.config.checks && is_checked,
        }
    }

    /// Puts an instruction into the table, if it may be run from there without further checks.
    pub(crate) fn remember(&mut self, address: u32, decoded: Decoded) -> bool {
        let is_kept = !self.is_null_target(address) && self.code.insert(address, decoded);
        self.plain_stores_from = self.plain_stores_from.max(self.code.end());
        is_kept
    }
}
