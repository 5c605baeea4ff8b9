//! The limit on output, which bounds the room that a program takes on its host.
//!
//! Every byte written counts, and so does the hole that a write leaves by landing past the end of
//! its file. A file or a folder takes room even when it is empty, so each one added counts as a
//! block, but for the first few; removing or replacing one gives that back.

use crate::{Errno, Host, OpenFlags, Subject};

const FREE_FILES: i64 = 8;
const BYTES_OF_A_FILE: u64 = 4096;

type Reply<T> = Result<T, Errno>;

#[derive(Clone, Debug)]
pub(crate) struct Room {
    limit: u64,
    bytes: u64,
    /// How many more files the folder has than at the start.
    files: i64,
}

impl Room {
    pub fn new(limit: u64) -> Room {
        Room { limit, bytes: 0, files: 0 }
    }

    /// What would be left with so many `files`, unless they take too much.
    fn left_with(&self, files: i64) -> Option<u64> {
        let charged = (files - FREE_FILES).max(0) as u64;
        (self.limit - self.bytes).checked_sub(charged * BYTES_OF_A_FILE)
    }

    /// Writes as much as there is room for.
    pub fn write(&mut self, host: &mut dyn Host, file: u32, bytes: &[u8]) -> Reply<()> {
        // Without a limit the host need not be asked about holes.
        let hole = if self.limit != u64::MAX { host.hole(file).into() } else { 0 };
        let left = self.left_with(self.files).unwrap_or(0).saturating_sub(hole);
        let allowed = left.min(bytes.len() as u64);
        host.write(file, &bytes[..allowed as usize])?;
        if allowed > 0 {
            self.bytes += hole + allowed;
        }
        if allowed < bytes.len() as u64 { Err(Errno::OverLimit) } else { Ok(()) }
    }

    pub fn open(&mut self, host: &mut dyn Host, path: &[u8], flags: OpenFlags) -> Reply<u32> {
        let is_new = flags.create && !host.exists(path);
        self.add(is_new, || host.open(path, flags))
    }

    pub fn make_folder(&mut self, host: &mut dyn Host, path: &[u8], permissions: u32) -> Reply<()> {
        let is_new = !host.exists(path);
        self.add(is_new, || host.make_folder(path, permissions))
    }

    fn add<T>(&mut self, is_new: bool, create: impl FnOnce() -> Reply<T>) -> Reply<T> {
        let files = self.files + i64::from(is_new);
        self.left_with(files).ok_or(Errno::OverLimit)?;
        create().inspect(|_| self.files = files)
    }

    /// What a file gains by this is a hole.
    pub fn resize(&mut self, host: &mut dyn Host, file: u32, size: u32) -> Reply<()> {
        i32::try_from(size).map_err(|_| Errno::Invalid)?;
        let hole = u64::from(size.saturating_sub(host.status(Subject::Descriptor(file))?.size));
        if hole > self.left_with(self.files).unwrap_or(0) {
            return Err(Errno::OverLimit);
        }
        host.resize(file, size).inspect(|()| self.bytes += hole)
    }

    pub fn remove(&mut self, host: &mut dyn Host, path: &[u8]) -> Reply<()> {
        host.remove(path)?;
        self.files -= 1;
        Ok(())
    }

    pub fn rename(&mut self, host: &mut dyn Host, from: &[u8], to: &[u8]) -> Reply<()> {
        let was_taken = host.exists(to);
        host.rename(from, to)?;
        // The two may be names of one file, and then nothing has changed.
        self.files -= i64::from(was_taken && !host.exists(from));
        Ok(())
    }
}
