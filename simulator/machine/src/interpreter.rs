//! The instruction cycle: fetch, execute, count, check, and take an interrupt.

use cpu0_isa::Reg;
use cpu0_timing::{Penalty, Transfer};

use crate::access::Moved;
use crate::code::{Code, Decoded, Table};
use crate::observer::graver;
use crate::{Access, Host, Limit, Machine, Observer, SERVICE_PORT, Step, Stop, Verdict};

/// When the interpreter hands control back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    Deadline,
    /// After a jump, whose target the translator may have code for.
    Jump,
    /// After any instruction, or line of plain ones.
    Any,
}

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

    /// Interprets at most `budget` instructions, and shows each to `observer`.
    pub fn run_observed(
        &mut self,
        host: &mut dyn Host,
        observer: &mut impl Observer,
        budget: u64,
    ) -> Stop {
        self.run_in_stretches(budget, &mut |machine| {
            machine.interpret(host, observer, Until::Deadline)
        })
    }

    /// Calls `stretch` to run as far as the `deadline`, which is set so that no limit can be
    /// passed before it. Towards a limit on cycles, or a device's interrupt, the stretches shrink
    /// to single instructions.
    pub(crate) fn run_in_stretches(
        &mut self,
        budget: u64,
        stretch: &mut dyn FnMut(&mut Machine) -> Verdict,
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
                let safe = ((limits.cycles - cycles) / slowest).max(1);
                let safe = instructions + safe.min(self.plan_for_devices(slowest));
                self.deadline = safe.min(limits.instructions).min(pause_at);
                self.refresh_code();
                let verdict = stretch(self);
                self.devices.advance(self.cycles());
                match verdict {
                    Err(Stop::Paused) if self.ended.is_none() => return Stop::Paused,
                    result => self.ended = self.ended.or(result.err()),
                }
            }
        }
        self.ended.expect("the loop has ended")
    }

    /// Interprets as far as `until` says, and never past the deadline.
    #[inline(always)]
    pub(crate) fn interpret<O: Observer>(
        &mut self,
        host: &mut dyn Host,
        observer: &mut O,
        until: Until,
    ) -> Verdict {
        let mut code = std::mem::take(&mut self.code);
        // Keeping these two in the host's registers shortens the chain from one fetch to the next.
        let (mut table, mut address) = (code.table(), self.pc);
        // An instruction that a device may interrupt goes by way of `fetch`, to be watched.
        if self.listening != 0 {
            table = Table::EMPTY;
        }
        let mut fetched;
        let result = loop {
            if self.instructions() >= self.deadline {
                break Ok(());
            }
            let decoded = match table.get(address) {
                Some(decoded) => decoded,
                None => match self.fetch(&mut code) {
                    Ok(decoded) => {
                        (fetched, table) = (decoded, code.table());
                        &fetched
                    }
                    Err(stop) => break Err(stop),
                },
            };
            let line = table.from(address);
            let is_plain = decoded.is_plain && self.after_slot.is_none();
            let (result, has_jumped) = match line {
                [Some(_), ..] if is_plain && O::IS_BLIND && until == Until::Deadline => {
                    (self.interpret_unwatched(table, host), false)
                }
                [Some(_), ..] if is_plain && O::IS_BLIND => {
                    (self.interpret_plain(line, host), false)
                }
                _ => (
                    self.interpret_one(address, decoded, host, observer),
                    self.pc != address.wrapping_add(4),
                ),
            };
            if result.is_err() || until == Until::Any || until == Until::Jump && has_jumped {
                break result;
            }
            address = self.pc;
        };
        self.code = code;
        if result.is_err() {
            self.restore_latest_values();
        }
        result
    }

    #[cold]
    fn fetch(&mut self, code: &mut Code) -> Result<Decoded, Stop> {
        let mut decoded = match code.get(self.pc) {
            Some(&decoded) => decoded,
            None => {
                let instruction = self.checked_fetch()?;
                std::mem::swap(&mut self.code, code);
                let decoded = self.predecode(self.pc, instruction);
                std::mem::swap(&mut self.code, code);
                decoded
            }
        };
        if self.listening != 0 {
            (decoded.is_watched, decoded.is_plain) = (true, false);
        }
        Ok(decoded)
    }

    /// Runs the plain instructions that `line` starts with. Most are plain, and with nobody
    /// watching they need only their effect and their timing.
    #[inline(never)]
    fn interpret_plain(&mut self, line: &[Option<Decoded>], host: &mut dyn Host) -> Verdict {
        for decoded in line {
            let Some(decoded @ Decoded { is_plain: true, .. }) = decoded else { break };
            self.operate(decoded, host)?;
            self.pc += 4;
            if self.instructions() >= self.deadline {
                break;
            }
        }
        Ok(())
    }

    /// Likewise, but on through jumps and their slots, where no translator must hear of each jump.
    /// Compilers, above all a browser's, make far better code of this small loop than of the whole cycle.
    #[inline(never)]
    fn interpret_unwatched(&mut self, table: Table, host: &mut dyn Host) -> Verdict {
        while self.instructions() < self.deadline {
            let address = self.pc;
            let Some(decoded) = table.get(address) else { break };
            if decoded.is_plain {
                self.operate(decoded, host)?;
                self.pc = self.after_slot.take().unwrap_or(address.wrapping_add(4));
            } else if decoded.is_watched || self.after_slot.is_some() {
                break;
            } else {
                self.transfer(decoded, &mut self.begin_step(address, decoded));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn begin_step(&self, address: u32, decoded: &Decoded) -> Step {
        Step {
            address,
            instruction: decoded.instruction,
            in_delay_slot: self.after_slot.is_some(),
            access: None,
            transfer: None,
            interrupted: false,
            fetch_penalty: Penalty::default(),
            data_penalty: Penalty::default(),
            redirect: None,
        }
    }

    #[inline(always)]
    fn interpret_one(
        &mut self,
        address: u32,
        decoded: &Decoded,
        host: &mut dyn Host,
        observer: &mut impl Observer,
    ) -> Verdict {
        if decoded.transfers_control && self.after_slot.is_some() {
            return Err(self.branch_in_delay_slot(&decoded.instruction));
        }
        observer.before(self, decoded.instruction)?;
        let earlier_sp = self.registers[Reg::SP];
        if decoded.is_watched && !self.config.model.pipeline.interlocks {
            self.read_stale_values(decoded)?;
        }
        let mut step = self.begin_step(address, decoded);
        let mut verdict = Ok(());
        if decoded.transfers_control {
            self.transfer(decoded, &mut step);
        } else {
            (step.access, step.fetch_penalty, step.data_penalty) = self.operate(decoded, host)?;
            if step.access.is_some_and(|access| access.address == SERVICE_PORT)
                && let Some(request) = self.served
            {
                verdict = observer.served(self, &request);
            }
            self.pc = self.after_slot.take().unwrap_or(address.wrapping_add(4));
        }
        if decoded.is_watched {
            verdict = graver(verdict, self.watch(decoded, &mut step, earlier_sp));
        }
        graver(verdict, observer.after(self, &step))
    }

    /// Gives the instruction's access, and what the caches charged for its fetch and for that.
    #[inline(always)]
    fn operate(
        &mut self,
        decoded: &Decoded,
        host: &mut dyn Host,
    ) -> Result<(Option<Access>, Penalty, Penalty), Stop> {
        let Moved { address, value } = self.execute(&decoded.instruction, host)?;
        self.timing.scoreboard.issue(&decoded.demand);
        let &Decoded { access_size: size, is_store, .. } = decoded;
        let (mut fetch_penalty, mut data_penalty) = Default::default();
        if let Some(caches) = &mut self.timing.caches {
            fetch_penalty = caches.fetch(self.pc);
            if size > 0 && address < self.layout.memory_size {
                data_penalty = caches.access(address, size, is_store);
            }
        }
        let access = (size > 0).then_some(Access { address, size, is_store, value });
        Ok((access, fetch_penalty, data_penalty))
    }

    #[inline(always)]
    fn transfer(&mut self, decoded: &Decoded, step: &mut Step) {
        let (&Decoded { instruction, has_delay_slot, .. }, address) = (decoded, step.address);
        let (target, taken) = self.resolve(&decoded.instruction);
        self.timing.scoreboard.issue(&decoded.demand);
        if let Some(caches) = &mut self.timing.caches {
            step.fetch_penalty = caches.fetch(address);
        }
        let transfer = Transfer { instruction, address, target, taken, has_delay_slot };
        step.transfer = Some(transfer);
        step.redirect = self.timing.transfer(&transfer);
        self.pc = address.wrapping_add(4);
        if has_delay_slot {
            self.after_slot = Some(if taken { target } else { address.wrapping_add(8) });
        } else if taken {
            self.pc = target;
        }
        if taken {
            self.latest_jump = Some(address);
        }
    }

    #[inline(always)]
    fn watch(&mut self, decoded: &Decoded, step: &mut Step, earlier_sp: u32) -> Verdict {
        if !self.config.model.pipeline.interlocks {
            self.send_results();
        }
        if self.config.checks {
            self.check_watched(step.address, decoded, earlier_sp)?;
        }
        self.consider_interrupt(step)
    }
}
