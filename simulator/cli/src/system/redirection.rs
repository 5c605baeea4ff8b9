//! The regular file behind a standard stream.
//!
//! An output stream's position is shared with the simulator's own messages and with whoever
//! started it, such as a grader that logs many runs to one file. So the program seeks with a
//! position of its own, and cannot go back into what was there before the run.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

pub struct Redirection {
    pub file: File,
    /// Where the stream stood when the run began.
    start: u64,
    /// The program's position, while that is not the stream's.
    pub position: Option<u64>,
}

impl Redirection {
    pub fn of_standard_streams() -> [Option<Redirection>; 3] {
        [regular_file(io::stdin()), regular_file(io::stdout()), regular_file(io::stderr())].map(
            |file| {
                let mut file = file?;
                Some(Redirection { start: file.stream_position().ok()?, file, position: None })
            },
        )
    }

    pub fn hole(&mut self) -> io::Result<u64> {
        Ok(self.stream_position()?.saturating_sub(self.file.metadata()?.len()))
    }

    /// Writes at the program's position. Once that passes the stream's, the two go on together.
    pub fn write_in_place(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (shared, own) = (self.file.stream_position()?, self.stream_position()?);
        self.file.seek(SeekFrom::Start(own))?;
        let result = self.file.write_all(bytes);
        let after = own + bytes.len() as u64;
        if result.is_ok() && !bytes.is_empty() && after >= shared {
            self.position = None;
        } else {
            self.position = Some(after);
            self.file.seek(SeekFrom::Start(shared))?;
        }
        result
    }
}

impl Seek for Redirection {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let shared = self.file.stream_position()?;
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.unwrap_or(shared).checked_add_signed(offset),
            SeekFrom::End(offset) => self.file.metadata()?.len().checked_add_signed(offset),
        };
        let position = position.filter(|&position| position >= self.start);
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.position = (position != shared).then_some(position);
        Ok(position)
    }
}

/// The stream as a file that shares its position, if it is a regular one.
#[cfg(unix)]
fn regular_file(stream: impl std::os::fd::AsFd) -> Option<File> {
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    file.metadata().ok()?.is_file().then_some(file)
}

/// Here a pipe's metadata would pass for a file's.
#[cfg(windows)]
pub fn regular_file(stream: impl std::os::windows::io::AsHandle) -> Option<File> {
    let file = File::from(stream.as_handle().try_clone_to_owned().ok()?);
    winapi_util::file::typ(&file).ok()?.is_disk().then_some(file)
}
