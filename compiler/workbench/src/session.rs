//! One run, and the orders that move it.
//!
//! No order takes long: a move forwards is begun, and then the page asks for instalments of it for as
//! long as it likes. A fast run has no past. When one is wanted, the run starts again followed, and
//! catches up; it is given the same input at the same instructions, so it comes to the same state.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use cpu0_debugger::Notebook;
use cpu0_driver::Reference;
use cpu0_sim::{Course, Direction, Event, Input, Origin, Points, Run, Stride};
use serde::Deserialize;
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

use crate::check::Check;
use crate::console::Console;
use crate::settings::{Gait, Settings};
use crate::{Result, from_json, sentence};

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub struct Session {
    pub(crate) run: Run,
    pub(crate) gait: Gait,
    pub(crate) console: Console,
    pub(crate) notebook: Notebook,
    /// The clocks since the latest instruction was written back.
    pub(crate) ticks: u64,
    /// Why the latest move ended, if that needs saying.
    pub(crate) remark: String,
    /// The numbers of the breakpoints that stand for marks in the editor's margin.
    pub(crate) marks: Vec<u32>,
    pub(crate) check: Option<Check>,
    settings: Settings,
    journey: Option<Journey>,
    /// The keys and switches of a fast run, each with its time, until a followed one has had them.
    given: VecDeque<(u64, Input)>,
}

#[derive(Clone, Copy)]
enum Journey {
    Stride(Stride, Origin),
    /// To that time, past any breakpoint.
    CatchUp(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Clock,
    Instruction,
    Line,
    Over,
    Out,
    All,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    Forwards(Step),
    Backwards(Step),
    /// To a time and that many clocks more, with a past.
    GoTo(u64, u64),
    /// An instalment of about that many instructions.
    Proceed(NonZeroU64),
    Type(String),
    Keys(String),
    Switches(u32),
    /// All the places, as `break` takes them, that the editor's margin marks.
    Mark(Vec<String>),
    /// A command of the debugger's prompt that does not move the run.
    Command(String),
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
impl Session {
    pub fn start(program: &[u8], settings: &str, gait: &str) -> Result<Session> {
        Session::new(program, from_json(settings)?, from_json(gait)?)
    }

    /// Says what then holds: `moving` if instalments are due, `waiting` for input, or `still`.
    pub fn obey(&mut self, order: &str) -> Result<String> {
        self.console.is_waiting = false;
        match from_json(order)? {
            Order::Forwards(step) => self.step(step, Direction::Forwards)?,
            Order::Backwards(step) => self.step(step, Direction::Backwards)?,
            Order::GoTo(time, ticks) => self.go_to(time, ticks)?,
            Order::Proceed(budget) => self.proceed(budget),
            Order::Type(text) => self.console.type_in(text),
            Order::Keys(keys) => keys.bytes().try_for_each(|key| self.give(Input::Key(key)))?,
            Order::Switches(switches) => self.give(Input::Switches(switches))?,
            Order::Mark(places) => self.mark(&places),
            Order::Command(line) => self.command(&line)?,
        }
        Ok(String::from(match self.journey {
            None => "still",
            Some(_) if self.console.is_waiting => "waiting",
            Some(_) => "moving",
        }))
    }
}

impl Session {
    fn new(program: &[u8], settings: Settings, gait: Gait) -> Result<Session> {
        let image = settings.load(program)?;
        let (options, notebook) = (settings.for_simulator(&image, gait)?, Notebook::new(&image));
        let run = Run::new(image, options).map_err(sentence)?;
        let console = Console::new(settings.input.as_deref());
        let (ticks, remark, marks, check, journey, given) = Default::default();
        Ok(Session {
            run,
            gait,
            console,
            notebook,
            ticks,
            remark,
            marks,
            check,
            settings,
            journey,
            given,
        })
    }

    /// One that has been held to its source. If it is fast, it has ended by then.
    pub(crate) fn checked(
        program: &[u8],
        reference: &Reference,
        mut settings: Settings,
        gait: Gait,
    ) -> Result<Session> {
        // Nobody can type while the comparison runs.
        settings.input.get_or_insert_default();
        let mut session = Session::new(program, settings, Gait::Fast)?;
        session.check = Some(Check::of(&mut session.run, &mut session.console, reference));
        if gait == Gait::Followed {
            session.go_to(0, 0)?;
        }
        Ok(session)
    }

    fn step(&mut self, step: Step, direction: Direction) -> Result<()> {
        if self.gait == Gait::Fast && (step, direction) != (Step::All, Direction::Forwards) {
            return Err("a fast run can only go on".into());
        }
        let (stride, ticks) = (self.stride(step)?, std::mem::take(&mut self.ticks));
        (self.journey, self.remark, self.notebook.selected) = (None, String::new(), 0);
        match (step, direction) {
            (_, Direction::Forwards) if self.run.ended().is_some() => {}
            (Step::Clock, Direction::Forwards) if ticks + 1 < self.clocks_to_next() => {
                self.ticks = ticks + 1
            }
            (Step::Clock, Direction::Backwards) if ticks > 0 => self.ticks = ticks - 1,
            (_, Direction::Forwards) => {
                self.journey = Some(Journey::Stride(stride, self.run.origin()))
            }
            (_, Direction::Backwards) => self.go_back(step, stride),
        }
        Ok(())
    }

    fn stride(&self, step: Step) -> Result<Stride> {
        let has_lines = self.run.machine().image().lines.rows().next().is_some();
        Ok(match step {
            Step::Line if has_lines => Stride::Line,
            Step::Over if has_lines => Stride::LineOver,
            Step::Clock | Step::Instruction | Step::Line => Stride::Instruction,
            Step::Over => Stride::InstructionOver,
            Step::Out => {
                let frame = self.run.now().frame(self.notebook.selected);
                Stride::Out(frame.filter(|it| it.call.is_some()).ok_or("no call is under way")?)
            }
            Step::All => Stride::All,
        })
    }

    fn go_back(&mut self, step: Step, stride: Stride) {
        let (direction, points) = (Direction::Backwards, &self.notebook.points);
        if step == Step::All && points.breakpoints.is_empty() && points.watchpoints.is_empty() {
            self.run.go_to(0);
            return self.remark_on(Event::StartOfHistory, direction);
        }
        let (course, departure) = (Course { direction, ..course(stride, points) }, self.run.time());
        let course = Course { is_interrupted: &|| false, ..course };
        let event = self.run.travel(&mut self.console, &course);
        if step == Step::Clock && self.run.time() < departure {
            self.ticks = self.clocks_to_next().saturating_sub(1);
        }
        self.remark_on(event, direction);
    }

    fn go_to(&mut self, time: u64, ticks: u64) -> Result<()> {
        if self.gait == Gait::Fast {
            let image = cpu0_sim::Image::clone(self.run.machine().image());
            let options = self.settings.for_simulator(&image, Gait::Followed)?;
            (self.run, self.gait) = (Run::new(image, options).map_err(sentence)?, Gait::Followed);
            self.console.rewind();
        }
        self.run.go_to(time);
        (self.ticks, self.remark, self.notebook.selected) = (ticks, String::new(), 0);
        self.journey = (self.run.time() < time).then_some(Journey::CatchUp(time));
        Ok(())
    }

    fn proceed(&mut self, budget: NonZeroU64) {
        let Some(journey) = self.journey else { return };
        if self.gait == Gait::Fast {
            self.journey = self.run.resume(&mut self.console).map_or(Some(journey), |_| None);
            return;
        }
        let (now, none) = (self.run.time(), Points::default());
        while let Some((_, input)) = self.given.pop_front_if(|given| given.0 <= now) {
            self.run.give(input);
        }
        let (course, origin, goal) = match journey {
            Journey::Stride(stride, origin) => {
                (course(stride, &self.notebook.points), origin, u64::MAX)
            }
            Journey::CatchUp(time) => (course(Stride::All, &none), self.run.origin(), time),
        };
        let pause = self.given.front().map_or(goal, |given| goal.min(given.0));
        let budget = NonZeroU64::new(pause - now).map_or(budget, |left| left.min(budget));
        match self.run.pursue(&mut self.console, &course, origin, budget) {
            Event::Interrupted | Event::Warning if self.run.time() < goal => {}
            Event::Interrupted => self.journey = None,
            event => {
                self.journey = None;
                self.remark_on(event, Direction::Forwards);
            }
        }
    }

    fn remark_on(&mut self, event: Event, direction: Direction) {
        self.remark = match event {
            Event::Breakpoint(_) => "At a breakpoint.".into(),
            Event::Watchpoint(_) | Event::StartOfHistory => {
                self.notebook.open(&mut self.run, |prompt| prompt.describe_event(event, direction))
            }
            _ => String::new(),
        };
    }

    fn give(&mut self, input: Input) -> Result<()> {
        if !self.run.give(input) {
            return Err("the program has ended, or its machine has no devices".into());
        }
        match self.gait {
            Gait::Fast => self.given.push_back((self.run.time(), input)),
            Gait::Followed => self.forget_future(),
        }
        Ok(())
    }

    fn forget_future(&mut self) {
        self.given.clear();
        self.console.truncate(self.run.bytes_written());
    }

    /// A mark with no code at or after it stops nothing.
    fn mark(&mut self, places: &[String]) {
        for number in std::mem::take(&mut self.marks) {
            _ = self.command(&format!("delete {number}"));
        }
        for place in places {
            if self.command(&format!("break {place}")).is_ok() {
                self.marks.extend(self.notebook.described_points().last().map(|point| point.0));
            }
        }
    }

    fn command(&mut self, line: &str) -> Result<()> {
        self.notebook.open(&mut self.run, |prompt| prompt.obey(line))?;
        if line.starts_with("set ") {
            self.forget_future();
        }
        Ok(())
    }

    fn clocks_to_next(&self) -> u64 {
        let (latest, next) = crate::panels::write_backs(&self.run, &self.run.outlook());
        next.saturating_sub(latest)
    }
}

/// One stride forwards, which gives way whenever the program waits for input.
fn course(stride: Stride, points: &Points) -> Course<'_> {
    Course { direction: Direction::Forwards, stride, times: 1, points, is_interrupted: &|| true }
}
