//! The source on the IR interpreter, as a stream of effects that is made on demand.

use std::cell::RefCell;
use std::collections::VecDeque;

use cpu0_ir::Module;
use cpu0_ir::interpret::{self, Execution, Layout, Limits, Observer, Stop};
use cpu0_isa::Endian;
use cpu0_machine::{Config, Errno, Host};

use crate::effects::{Effect, Gate, Reply, Request, World};

pub struct Source<'a> {
    pub execution: Execution<'a>,
    mailbox: &'a RefCell<Mailbox>,
    /// Why it cannot go on, once that is so. Effects from before may still be waiting.
    pub end: Option<Stop>,
}

/// What the interpreter has done that nobody has taken yet.
#[derive(Default)]
struct Mailbox {
    effects: VecDeque<Effect>,
    /// It has made a request, and stands still until the reply comes.
    is_waiting: bool,
    /// A service may make several requests. It starts afresh after each reply, and finds these.
    replies: Vec<Reply>,
    asked: usize,
}

/// How a run of the source is set up.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub module: &'a Module,
    pub layout: Layout<'a>,
    pub config: &'a Config,
    pub memory: u32,
    /// The variables that `--set` has changed, by name.
    pub presets: &'a [(String, Vec<u8>)],
}

impl Setup<'_> {
    /// Starts the source, and lends it to `work`.
    pub fn run<T>(self, work: impl FnOnce(&mut Source) -> T) -> Result<T, Stop> {
        let mailbox = RefCell::default();
        let endian = if self.module.little_endian { Endian::Little } else { Endian::Big };
        let (mut host, limits) =
            (Post(&mailbox, endian), Limits { memory: self.memory, ..Limits::default() });
        let mut machine =
            interpret::Machine::with_layout(self.module, &mut host, limits, self.layout)?;
        let arguments = Vec::from_iter(self.config.arguments.iter().map(Vec::as_slice));
        let mut execution = machine.start(&arguments)?;
        for (name, bytes) in self.presets {
            let address = self.module.find(name).map_or(0, |symbol| execution.address_of(symbol));
            execution.write(address, bytes)?;
        }
        Ok(work(&mut Source { execution, mailbox: &mailbox, end: None }))
    }
}

impl Source<'_> {
    /// Runs at most so many instructions. Returns false if it has ended or waits for a reply.
    pub fn advance(&mut self, steps: u64, observer: &mut impl Observer) -> bool {
        if self.end.is_some() || self.mailbox.borrow().is_waiting {
            return false;
        }
        match self.execution.advance(steps, observer) {
            Stop::Limit => return true,
            stop => self.end = Some(stop),
        }
        if let Some(Stop::Exit(status)) = self.end {
            self.mailbox.borrow_mut().effects.push_back(Effect::Exit(status as u8));
        }
        true
    }

    /// Its next effect, if it has one before it has run `most_steps` instructions in all.
    pub fn peek(&mut self, most_steps: u64, observer: &mut impl Observer) -> Option<Effect> {
        const STRETCH: u64 = 1 << 12;
        while self.mailbox.borrow().effects.is_empty()
            && self.execution.steps() < most_steps
            && self.advance(STRETCH, observer)
        {}
        self.mailbox.borrow().effects.front().cloned()
    }

    /// Takes the next effect that it has had. It waits after a request.
    pub fn take(&mut self) -> Option<Effect> {
        self.mailbox.borrow_mut().effects.pop_front()
    }

    pub fn answer(&mut self, reply: Reply) {
        let mut mailbox = self.mailbox.borrow_mut();
        mailbox.is_waiting = false;
        mailbox.replies.push(reply);
    }
}

/// The machine's own services, in the world of the mailbox.
struct Post<'a>(&'a RefCell<Mailbox>, Endian);

impl interpret::Host for Post<'_> {
    fn console(&mut self, byte: u8) {
        self.0.borrow_mut().effects.push_back(Effect::Byte { descriptor: 1, byte });
    }

    fn service(&mut self, words: [u32; 4], memory: &mut [u8], _: u64) -> i32 {
        let mailbox = &mut *self.0.borrow_mut();
        mailbox.asked = 0;
        let result = cpu0_machine::serve(words, memory, self.1, 0, &mut Gate(mailbox));
        if !mailbox.is_waiting {
            mailbox.replies.clear();
        }
        result.map_or_else(|error| -(error as i32), |result| result as i32)
    }

    fn is_waiting(&self) -> bool {
        self.0.borrow().is_waiting
    }

    /// The machine counts cycles, which the source knows nothing of.
    fn has_clock(&self) -> bool {
        false
    }
}

impl World for Mailbox {
    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        self.effects.extend(bytes.iter().map(|&byte| Effect::Byte { descriptor, byte }));
        Ok(())
    }

    fn ask(&mut self, request: Request) -> Reply {
        if self.asked == self.replies.len() {
            self.effects.push_back(Effect::Request(request));
            self.is_waiting = true;
        }
        self.asked += 1;
        self.replies.get(self.asked - 1).cloned().unwrap_or(Reply::NOT_NOW)
    }

    fn host(&mut self) -> Option<&mut dyn Host> {
        None
    }
}
