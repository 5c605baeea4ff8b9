//! gdb's requests, as gdbstub hands them over.

use std::convert::Infallible;

use cpu0_sim::{Breakpoint, Direction, Preset, Stride, Trigger, Watchpoint};
use gdbstub::common::Signal;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::reverse_exec::{
    ReverseCont, ReverseContOps, ReverseStep, ReverseStepOps,
};
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep,
    SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint, SwBreakpointOps,
    WatchKind,
};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::{Target, TargetError, TargetResult};

use super::Server;
use super::architecture::{self, ARM_STATUS, Cpu0, RegisterFile};
use crate::Prompt;

/// The prompt's commands that gdb's `monitor` offers: those that gdb gets wrong by itself.
const MONITORED: [&str; 4] = ["disassemble", "registers", "backtrace", "x"];

pub fn kind(trigger: Trigger) -> WatchKind {
    match trigger {
        Trigger::Write => WatchKind::Write,
        Trigger::Read => WatchKind::Read,
        Trigger::Either => WatchKind::ReadWrite,
    }
}

impl Target for Server<'_> {
    type Arch = Cpu0;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Cpu0, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Server<'_> {
    fn read_registers(&mut self, file: &mut RegisterFile) -> TargetResult<(), Self> {
        let machine = self.run.machine();
        for (word, register) in file.words.iter_mut().zip(architecture::registers()) {
            let value = register.map_or(ARM_STATUS, |register| register.read(machine));
            *word = machine.image().endian.word_bytes(value);
        }
        file.pc = machine.pc();
        Ok(())
    }

    /// Only what differs is written, since two of the registers are there twice.
    fn write_registers(&mut self, file: &RegisterFile) -> TargetResult<(), Self> {
        let machine = self.run.machine();
        let values = file.words.map(|word| machine.image().endian.word(word));
        let pairs = architecture::registers().zip(values);
        let pairs = pairs.filter_map(|(register, value)| Some((register?, value)));
        let changes: Vec<_> = pairs.filter(|(it, value)| it.read(machine) != *value).collect();
        for (register, value) in changes {
            if !self.run.edit(|machine| Some(register.write(machine, value))) {
                return Err(TargetError::NonFatal);
            }
        }
        Ok(())
    }

    fn read_addrs(&mut self, start: u32, buffer: &mut [u8]) -> TargetResult<usize, Self> {
        let memory = self.run.machine().memory();
        let length = memory.size().saturating_sub(start).min(buffer.len() as u32);
        let bytes =
            memory.read(start, length).filter(|_| length > 0).ok_or(TargetError::NonFatal)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write_addrs(&mut self, start: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        let written = Preset::Memory(start..start.saturating_add(bytes.len() as u32));
        let is_done = bytes.is_empty()
            || self.run.edit(|machine| machine.write_memory(start, bytes).map(|()| written));
        if is_done { Ok(()) } else { Err(TargetError::NonFatal) }
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Server<'_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.order = (Direction::Forwards, Stride::All);
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<ReverseStepOps<'_, (), Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<ReverseContOps<'_, (), Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Server<'_> {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.order = (Direction::Forwards, Stride::Instruction);
        Ok(())
    }
}

impl ReverseStep<()> for Server<'_> {
    fn reverse_step(&mut self, (): ()) -> Result<(), Infallible> {
        self.order = (Direction::Backwards, Stride::Instruction);
        Ok(())
    }
}

impl ReverseCont<()> for Server<'_> {
    fn reverse_cont(&mut self) -> Result<(), Infallible> {
        self.order = (Direction::Backwards, Stride::All);
        Ok(())
    }
}

impl Breakpoints for Server<'_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Server<'_> {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        let point = Breakpoint { number: 0, addresses: vec![address], condition: None };
        self.points.breakpoints.push(point);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.points.breakpoints.retain(|point| point.addresses != [address]);
        Ok(true)
    }
}

impl HwWatchpoint for Server<'_> {
    fn add_hw_watchpoint(
        &mut self,
        start: u32,
        length: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let points = &mut self.points.watchpoints;
        let trigger = match kind {
            WatchKind::Write => Trigger::Write,
            WatchKind::Read => Trigger::Read,
            WatchKind::ReadWrite => Trigger::Either,
        };
        let number = points.last().map_or(0, |last| last.number + 1);
        let memory = start..start.saturating_add(length);
        points.push(Watchpoint { number, memory, trigger, owner: None });
        Ok(true)
    }

    fn remove_hw_watchpoint(
        &mut self,
        start: u32,
        length: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let memory = start..start.saturating_add(length);
        self.points.watchpoints.retain(|it| it.memory != memory || self::kind(it.trigger) != kind);
        Ok(true)
    }
}

impl MonitorCmd for Server<'_> {
    fn handle_monitor_cmd(
        &mut self,
        line: &[u8],
        mut out: ConsoleOutput<'_>,
    ) -> Result<(), Infallible> {
        let line = String::from_utf8_lossy(line);
        let reply = match MONITORED.contains(&line.split([' ', '/']).next().unwrap_or("")) {
            true => Prompt::new(self.run, self.host, &|| false).obey(&line),
            false => Err(format!("the monitor's commands are {}", MONITORED.join(", "))),
        };
        out.write_raw(reply.unwrap_or_else(|cause| cause + "\n").as_bytes());
        Ok(())
    }
}
