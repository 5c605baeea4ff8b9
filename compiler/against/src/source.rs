//! The source on the IR interpreter, as a stream of effects that is made on demand.

use std::cell::RefCell;
use std::collections::VecDeque;

use cpu0_ir::Module;
use cpu0_ir::interpret::{self, Execution, Layout, Limits, Observer, Stop};
use cpu0_machine::{Config, Errno, Service, open_flags, seek_position};

use crate::effects::{Effect, Reply, Request};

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
    reply: Option<Reply>,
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
        let (mut host, limits) =
            (Post(&mailbox), Limits { memory: self.memory, ..Limits::default() });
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
        (mailbox.is_waiting, mailbox.reply) = (false, Some(reply));
    }
}

/// `docs/host-interface.md` defines the services.
impl interpret::Host for Post<'_> {
    fn console(&mut self, byte: u8) {
        self.0.borrow_mut().effects.push_back(Effect::Byte { descriptor: 1, byte });
    }

    fn is_ready(&mut self, words: [u32; 4], memory: &[u8]) -> bool {
        let mut mailbox = self.0.borrow_mut();
        if let (Ok(request), None) = (request(words, memory), &mailbox.reply) {
            mailbox.effects.push_back(Effect::Request(request));
            mailbox.is_waiting = true;
        }
        !mailbox.is_waiting
    }

    fn service(&mut self, words: [u32; 4], memory: &mut [u8], _: u64) -> i32 {
        use Service::*;
        let ([service, descriptor, buffer, size], mut mailbox) = (words, self.0.borrow_mut());
        let result = match (Service::numbered(service), mailbox.reply.take()) {
            (_, Some(Reply { result, bytes })) => {
                let places = memory.iter_mut().skip(buffer as usize);
                places.zip(bytes).for_each(|(place, byte)| *place = byte);
                result
            }
            (Write, _) => part(memory, buffer, size).map(|bytes| {
                mailbox.effects.extend(bytes.iter().map(|&byte| Effect::Byte { descriptor, byte }));
                size
            }),
            (Cycles | Allocated | Freed | Bookkeeping | Resized, _) => Ok(0),
            _ => request(words, memory).map(|_| 0),
        };
        result.map_or_else(|error| -(error as i32), |result| result as i32)
    }

    /// The machine counts cycles, which the source knows nothing of.
    fn has_clock(&self) -> bool {
        false
    }
}

struct Post<'a>(&'a RefCell<Mailbox>);

fn request([service, a, b, c]: [u32; 4], memory: &[u8]) -> Result<Request, Errno> {
    let path = |address: u32| {
        let rest = memory.get(address as usize..).filter(|_| address != 0);
        let text = rest.and_then(|rest| std::ffi::CStr::from_bytes_until_nul(rest).ok());
        text.map(|text| text.to_bytes().to_vec()).ok_or(Errno::BadAddress)
    };
    Ok(match Service::numbered(service) {
        Service::Open => Request::Open(path(a)?, open_flags(b)?),
        Service::Close => Request::Close(a),
        Service::Read => part(memory, b, c).map(|_| Request::Read { descriptor: a, size: c })?,
        Service::Seek => Request::Seek(a, seek_position(b as i32, c)?),
        Service::Remove => Request::Remove(path(a)?),
        Service::Rename => Request::Rename(path(a)?, path(b)?),
        _ => return Err(Errno::UnknownService),
    })
}

fn part(memory: &[u8], start: u32, size: u32) -> Result<&[u8], Errno> {
    let rest = memory.get(start as usize..).filter(|_| start != 0 || size == 0);
    rest.and_then(|rest| rest.get(..size as usize)).ok_or(Errno::BadAddress)
}
