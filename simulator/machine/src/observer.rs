//! The hooks through which tracers, profilers, validators and debuggers watch a run.

use cpu0_isa::Instruction;
use cpu0_timing::reference::Work;
use cpu0_timing::{Penalty, Redirect, Transfer};

use crate::{Machine, Request, Stop, Verdict};

/// An instruction that has run.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub address: u32,
    pub instruction: Instruction,
    pub in_delay_slot: bool,
    pub access: Option<Access>,
    /// Of a branch, taken or not, a jump or a call. With a delay slot, it is still to take effect.
    pub transfer: Option<Transfer>,
    /// Whether an interrupt was taken after it.
    pub interrupted: bool,
    pub fetch_penalty: Penalty,
    pub data_penalty: Penalty,
    pub redirect: Option<Redirect>,
}

impl Step {
    /// What the reference pipeline needs to know of it.
    pub fn work(&self) -> Work {
        let Step { address, instruction, fetch_penalty, data_penalty, redirect, .. } = *self;
        Work { address, instruction, fetch_penalty, data_penalty, redirect }
    }
}

/// A load or a store, in memory or at a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub address: u32,
    pub size: u32,
    pub is_store: bool,
    /// The bytes that moved, zero-extended.
    pub value: u32,
}

/// A hook stops the run by returning an error: that of [`Machine::fault`] or [`Machine::warn`],
/// or [`Stop::Paused`].
///
/// `()` watches nothing. A pair of observers is one too, and so is one that may have been lent.
#[allow(unused_variables)]
pub trait Observer {
    /// Whether every hook does nothing, so that the interpreter need not even pause for them.
    const IS_BLIND: bool = false;

    /// The instruction at the machine's `pc` is about to run. If this stops it, nothing has
    /// changed, and a paused run resumes with the same call.
    #[inline(always)]
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        Ok(())
    }

    /// The instruction has run and been counted, and `pc` is that of the next. One that a default
    /// check stopped beforehand does not come here.
    #[inline(always)]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        Ok(())
    }

    /// The store at `pc` has had the host serve `request`. [`Observer::after`] follows.
    #[inline(always)]
    fn served(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        Ok(())
    }
}

impl Observer for () {
    const IS_BLIND: bool = true;
}

impl<O: Observer> Observer for Option<&mut O> {
    #[inline(always)]
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        self.as_mut().map_or(Ok(()), |observer| observer.before(machine, instruction))
    }

    #[inline(always)]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        self.as_mut().map_or(Ok(()), |observer| observer.after(machine, step))
    }

    #[inline(always)]
    fn served(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        self.as_mut().map_or(Ok(()), |observer| observer.served(machine, request))
    }
}

/// Both hear of what has happened, even if the first stops the run.
impl<A: Observer, B: Observer> Observer for (A, B) {
    #[inline(always)]
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        self.0.before(machine, instruction)?;
        self.1.before(machine, instruction)
    }

    #[inline(always)]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        graver(self.0.after(machine, step), self.1.after(machine, step))
    }

    #[inline(always)]
    fn served(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        graver(self.0.served(machine, request), self.1.served(machine, request))
    }
}

/// The first reason to stop, but a pause only if there is no other.
#[inline(always)]
pub(crate) fn graver(first: Verdict, second: Verdict) -> Verdict {
    match first {
        Ok(()) | Err(Stop::Paused) => second.and(first),
        Err(_) => first,
    }
}
