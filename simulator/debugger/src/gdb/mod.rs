//! A server for gdb's remote protocol: the loop that runs the program between gdb's requests.

mod architecture;
mod target;

use std::cell::RefCell;
use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;

use cpu0_machine::Stop;
use cpu0_views::Explained;
use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{self, BlockingEventLoop, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason};
use gdbstub::target::ext::base::reverse_exec::ReplayLogPosition;

use cpu0_sim::{Course, Direction, Event, Host, Points, Run, Stride};

type StopReason = SingleThreadStopReason<u32>;

/// What gdb must be told before it reads the executable.
pub const GDB_SETTINGS: [&str; 3] =
    ["set architecture arm", "set arm fpu softvfp", "set may-call-functions off"];

/// Obeys the gdb at the other end of `connection` until it leaves or the program exits. If gdb
/// detaches, the program runs on to its end. `tell` gets each finding as it is made.
pub fn serve_gdb<C: ConnectionExt<Error = io::Error>>(
    run: &mut Run,
    host: &mut dyn Host,
    connection: C,
    tell: &dyn Fn(&Explained),
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<()> {
    let (points, order) = Default::default();
    let mut server = Server { run, host, points, order, tell, is_interrupted };
    let outcome = GdbStub::new(connection).run_blocking::<EventLoop<C>>(&mut server);
    let reason = outcome.map_err(|error| io::Error::other(error.to_string()))?;
    if reason == DisconnectReason::Disconnect {
        (server.points, server.order) = Default::default();
        server.travel(is_interrupted);
    }
    Ok(())
}

struct Server<'a> {
    run: &'a mut Run,
    host: &'a mut dyn Host,
    points: Points,
    /// How gdb has asked the program to move.
    order: (Direction, Stride),
    tell: &'a dyn Fn(&Explained),
    is_interrupted: &'a dyn Fn() -> bool,
}

impl Server<'_> {
    /// Warnings are told, but do not stop the program.
    fn travel(&mut self, is_interrupted: &dyn Fn() -> bool) -> Event {
        let ((direction, stride), points) = (self.order, &self.points);
        let course = Course { direction, stride, times: 1, points, is_interrupted };
        loop {
            let known = self.run.findings().len();
            let event = self.run.travel(self.host, &course);
            self.run.findings().iter().skip(known).for_each(self.tell);
            if event != Event::Warning {
                return event;
            }
        }
    }

    fn stop_reason(&mut self, event: Event, had_ended: bool) -> StopReason {
        match event {
            Event::Arrived | Event::Warning => StopReason::DoneStep,
            Event::Breakpoint(_) if matches!(self.order.1, Stride::Instruction) => {
                StopReason::DoneStep
            }
            Event::Breakpoint(_) => StopReason::SwBreak(()),
            Event::Watchpoint(number) => self.watch_reason(number),
            Event::StartOfHistory => {
                StopReason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin }
            }
            Event::Interrupted => StopReason::Signal(Signal::SIGINT),
            Event::Ended(Stop::Exit(status)) => StopReason::Exited(status),
            Event::Ended(stop) if had_ended => StopReason::Terminated(self.signal(stop)),
            Event::Ended(stop) => StopReason::Signal(self.signal(stop)),
        }
    }

    /// An ARM stops short of a watched access, and gdb then steps over it. So undo that step.
    fn watch_reason(&mut self, number: u32) -> StopReason {
        let time = self.run.time();
        self.run.go_to(if self.order.0 == Direction::Backwards { time + 1 } else { time - 1 });
        let point = self.points.watchpoints.iter().find(|point| point.number == number);
        let point = point.expect("it has just been hit");
        StopReason::Watch { tid: (), kind: target::kind(point.trigger), addr: point.memory.start }
    }

    fn signal(&self, stop: Stop) -> Signal {
        match (stop, self.run.findings().last().map(|finding| finding.kind)) {
            (Stop::Fault, Some("divide-by-zero")) => Signal::SIGFPE,
            (Stop::Fault, Some("illegal-instruction" | "wrong-cpu" | "branch-in-delay-slot")) => {
                Signal::SIGILL
            }
            (Stop::Fault, _) => Signal::SIGSEGV,
            (Stop::Limit(_), _) => Signal::SIGXCPU,
            _ => Signal::SIGPIPE,
        }
    }
}

struct EventLoop<'a, C>(PhantomData<(Server<'a>, C)>);

impl<'a, C: ConnectionExt<Error = io::Error>> BlockingEventLoop for EventLoop<'a, C> {
    type Target = Server<'a>;
    type Connection = C;
    type StopReason = StopReason;

    fn wait_for_stop_reason(
        server: &mut Server<'a>,
        connection: &mut C,
    ) -> Result<run_blocking::Event<StopReason>, WaitForStopReasonError<Infallible, io::Error>>
    {
        let (had_ended, is_interrupted) =
            (server.run.machine().ended().is_some(), server.is_interrupted);
        let connection = RefCell::new(connection);
        // gdb has sent something, or has gone.
        let has_news = || !matches!(connection.borrow_mut().peek(), Ok(None));
        let event = server.travel(&|| has_news() || is_interrupted());
        if event == Event::Interrupted && has_news() {
            let byte =
                connection.into_inner().read().map_err(WaitForStopReasonError::Connection)?;
            return Ok(run_blocking::Event::IncomingData(byte));
        }
        Ok(run_blocking::Event::TargetStopped(server.stop_reason(event, had_ended)))
    }

    fn on_interrupt(_: &mut Server<'a>) -> Result<Option<StopReason>, Infallible> {
        Ok(Some(StopReason::Signal(Signal::SIGINT)))
    }
}
