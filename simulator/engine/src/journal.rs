//! A host that remembers its replies, so that a replay reads and writes nothing a second time.

use std::collections::VecDeque;
use std::io::{Read, SeekFrom};

use cpu0_machine::{Errno, Host, OpenFlags, Status, Subject};

const STANDARD_INPUT: u32 = 0;
/// The descriptor under which the bytes of a listing or a path are recorded.
const NO_DESCRIPTOR: u32 = u32::MAX;

/// A position in the journal.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    replies: usize,
    reads: usize,
    /// The bytes that the program had written by then.
    pub written: usize,
}

#[derive(Default)]
pub struct Journal {
    replies: Vec<Result<u32, Errno>>,
    /// The descriptor and the bytes of each read that succeeded.
    reads: Vec<(u32, Vec<u8>)>,
    /// Where the next reply is. Setting it back starts a replay.
    pub position: Mark,
    /// Input that was read in a future that has been given up.
    unread: VecDeque<u8>,
}

/// The host, as a run sees it through the journal.
pub struct Journaled<'a> {
    pub journal: &'a mut Journal,
    pub host: &'a mut dyn Host,
}

impl Journal {
    /// Input that the future had read will be read again.
    pub fn forget_future(&mut self) {
        let future = self.reads.drain(self.position.reads..);
        let input = future.filter(|read| read.0 == STANDARD_INPUT).flat_map(|read| read.1);
        self.unread = input.chain(self.unread.drain(..)).collect();
        self.replies.truncate(self.position.replies);
    }

    /// Forgets the past as well.
    pub fn start_anew(&mut self) {
        self.forget_future();
        self.reads.clear();
        self.replies.clear();
        self.position = Mark { written: self.position.written, ..Mark::default() };
    }
}

impl Journaled<'_> {
    /// The recorded reply, or else that of `ask`.
    fn reply(&mut self, ask: impl FnOnce(&mut Self) -> Result<u32, Errno>) -> Result<u32, Errno> {
        let index = self.journal.position.replies;
        if index == self.journal.replies.len() {
            match ask(self) {
                // The instruction has not run, and will ask again.
                Err(Errno::Interrupted) => return Err(Errno::Interrupted),
                reply => self.journal.replies.push(reply),
            }
        }
        self.journal.position.replies += 1;
        self.journal.replies[index]
    }

    fn done(&mut self, ask: impl FnOnce(&mut dyn Host) -> Result<(), Errno>) -> Result<(), Errno> {
        self.reply(|it| ask(it.host).map(|()| 0)).map(drop)
    }

    /// The recorded bytes, or else those of `ask`.
    fn bytes(
        &mut self,
        descriptor: u32,
        ask: impl FnOnce(&mut Self) -> Result<Vec<u8>, Errno>,
    ) -> Result<&[u8], Errno> {
        self.reply(|it| {
            let bytes = ask(it)?;
            it.journal.reads.push((descriptor, bytes));
            Ok(0)
        })?;
        self.journal.position.reads += 1;
        Ok(&self.journal.reads[self.journal.position.reads - 1].1)
    }
}

impl Host for Journaled<'_> {
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno> {
        let bytes = self.bytes(descriptor, |Journaled { journal, host }| {
            let count = match descriptor {
                STANDARD_INPUT if !journal.unread.is_empty() => journal.unread.read(buffer)? as u32,
                _ => host.read(descriptor, buffer)?,
            };
            Ok(buffer[..count as usize].to_vec())
        })?;
        buffer[..bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len() as u32)
    }

    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        self.done(|host| host.write(descriptor, bytes))?;
        self.journal.position.written += bytes.len();
        Ok(())
    }

    fn open(&mut self, path: &[u8], flags: OpenFlags) -> Result<u32, Errno> {
        self.reply(|it| it.host.open(path, flags))
    }

    fn close(&mut self, descriptor: u32) -> Result<(), Errno> {
        self.done(|host| host.close(descriptor))
    }

    fn seek(&mut self, descriptor: u32, position: SeekFrom) -> Result<u32, Errno> {
        self.reply(|it| it.host.seek(descriptor, position))
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.done(|host| host.remove(path))
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        self.done(|host| host.rename(from, to))
    }

    /// One question, whose answer is recorded as three replies.
    fn status(&mut self, subject: Subject) -> Result<Status, Errno> {
        let mut fresh = Status::default();
        let mode = self.reply(|it| {
            fresh = it.host.status(subject)?;
            Ok(fresh.mode)
        })?;
        let size = self.reply(|_| Ok(fresh.size))?;
        Ok(Status { mode, size, number: self.reply(|_| Ok(fresh.number))? })
    }

    fn permit(&mut self, subject: Subject, permissions: u32) -> Result<(), Errno> {
        self.done(|host| host.permit(subject, permissions))
    }

    fn mask(&mut self, mask: u32) -> Result<u32, Errno> {
        self.reply(|it| it.host.mask(mask))
    }

    fn resize(&mut self, descriptor: u32, size: u32) -> Result<(), Errno> {
        self.done(|host| host.resize(descriptor, size))
    }

    fn make_folder(&mut self, path: &[u8], permissions: u32) -> Result<(), Errno> {
        self.done(|host| host.make_folder(path, permissions))
    }

    fn list(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        self.bytes(NO_DESCRIPTOR, |it| it.host.list(path)).map(Vec::from)
    }

    fn resolve(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        self.bytes(NO_DESCRIPTOR, |it| it.host.resolve(path)).map(Vec::from)
    }

    fn enter(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.done(|host| host.enter(path))
    }

    fn hole(&mut self, descriptor: u32) -> u32 {
        self.reply(|journal| Ok(journal.host.hole(descriptor))).unwrap_or(0)
    }

    fn exists(&mut self, path: &[u8]) -> bool {
        self.reply(|journal| Ok(journal.host.exists(path).into())) == Ok(1)
    }

    fn flush(&mut self) -> Result<(), Errno> {
        self.host.flush()
    }
}
