//! The world outside the machine: three streams, and perhaps some files.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, SeekFrom};

/// An error number of the host interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errno {
    NotFound = 2,
    /// The user interrupted a wait. The program never sees this: the run pauses instead.
    Interrupted = 4,
    Io = 5,
    BadDescriptor = 9,
    Denied = 13,
    BadAddress = 14,
    Exists = 17,
    NotADirectory = 20,
    IsADirectory = 21,
    Invalid = 22,
    TooManyFiles = 24,
    /// The limit on output is reached. The program never sees this: the run ends instead.
    OverLimit = 27,
    NoSpace = 28,
    CannotSeek = 29,
    /// Nobody reads the stream. The program never sees this: the run ends instead.
    BrokenPipe = 32,
    UnknownService = 38,
    NotEmpty = 39,
}

/// How a file is to be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenFlags {
    pub read: bool,
    pub write: bool,
    pub create: bool,
    pub truncate: bool,
    pub append: bool,
    pub exclusive: bool,
    /// The permission bits of the file, if it is created.
    pub permissions: u32,
}

/// How a service names its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject<'a> {
    Path(&'a [u8]),
    /// A path whose last symbolic link is not followed.
    Link(&'a [u8]),
    Descriptor(u32),
}

/// All that a program can learn about a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// One of the kinds below, plus the permission bits: POSIX's `st_mode`.
    pub mode: u32,
    pub size: u32,
    /// Tells the file from all others of this run.
    pub number: u32,
}

impl Status {
    pub const PIPE: u32 = 0o01_0000;
    pub const FOLDER: u32 = 0o04_0000;
    pub const FILE: u32 = 0o10_0000;
    pub const LINK: u32 = 0o12_0000;
    pub const PERMISSIONS: u32 = 0o7777;

    /// That of a standard stream.
    pub fn of_stream(descriptor: u32) -> Status {
        Status { mode: Status::PIPE | 0o600, size: 0, number: descriptor + 1 }
    }

    pub fn kind(self) -> u32 {
        self.mode & !Status::PERMISSIONS
    }

    /// As the program gets it.
    pub fn words(self) -> [u32; 3] {
        [self.mode, self.size, self.number]
    }
}

/// Everything that a program can reach outside its memory. The console is descriptor 1.
///
/// The provided methods are those of a host without files.
#[allow(unused_variables)]
pub trait Host {
    /// Reads some bytes, and says how many. None means the end.
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno>;

    /// Writes all of `bytes`.
    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno>;

    fn open(&mut self, path: &[u8], flags: OpenFlags) -> Result<u32, Errno> {
        Err(Errno::Denied)
    }

    fn close(&mut self, descriptor: u32) -> Result<(), Errno> {
        if descriptor <= 2 { Ok(()) } else { Err(Errno::BadDescriptor) }
    }

    /// Gives the new position, which is below 2^31.
    fn seek(&mut self, descriptor: u32, position: SeekFrom) -> Result<u32, Errno> {
        Err(if descriptor <= 2 { Errno::CannotSeek } else { Errno::BadDescriptor })
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), Errno> {
        Err(Errno::Denied)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        Err(Errno::Denied)
    }

    fn status(&mut self, subject: Subject) -> Result<Status, Errno> {
        match subject {
            Subject::Descriptor(stream @ 0..=2) => Ok(Status::of_stream(stream)),
            Subject::Descriptor(_) => Err(Errno::BadDescriptor),
            _ => Err(Errno::Denied),
        }
    }

    /// Changes a file's permission bits.
    fn permit(&mut self, subject: Subject, permissions: u32) -> Result<(), Errno> {
        Err(Errno::Denied)
    }

    /// Sets the permission bits that new files do not get, and gives the earlier ones.
    fn mask(&mut self, mask: u32) -> Result<u32, Errno> {
        Err(Errno::Denied)
    }

    fn resize(&mut self, descriptor: u32, size: u32) -> Result<(), Errno> {
        Err(Errno::Invalid)
    }

    fn make_folder(&mut self, path: &[u8], permissions: u32) -> Result<(), Errno> {
        Err(Errno::Denied)
    }

    /// The entries of a folder, in the form that `docs/host-interface.md` gives.
    fn list(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        Err(Errno::Denied)
    }

    /// The absolute path of a file, without links, and then a zero byte.
    fn resolve(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        Err(Errno::Denied)
    }

    /// Makes a folder the one at which relative paths start.
    fn enter(&mut self, path: &[u8]) -> Result<(), Errno> {
        Err(Errno::Denied)
    }

    /// How far past the end of its file the next write would land.
    fn hole(&mut self, descriptor: u32) -> u32 {
        0
    }

    fn exists(&mut self, path: &[u8]) -> bool {
        false
    }

    /// Passes on whatever output has been held back.
    fn flush(&mut self) -> Result<(), Errno> {
        Ok(())
    }
}

/// A host whose streams are in memory, and which has no files: the one for embedders and tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    pub input: VecDeque<u8>,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

impl Captured {
    pub fn with_input(input: &[u8]) -> Captured {
        Captured { input: input.to_vec().into(), ..Captured::default() }
    }
}

impl Host for Captured {
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno> {
        match descriptor {
            0 => Ok(self.input.read(buffer)? as u32),
            _ => Err(Errno::BadDescriptor),
        }
    }

    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        match descriptor {
            1 => self.output.extend_from_slice(bytes),
            2 => self.errors.extend_from_slice(bytes),
            _ => return Err(Errno::BadDescriptor),
        }
        Ok(())
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Errno {
        match error.kind() {
            ErrorKind::NotFound => Errno::NotFound,
            ErrorKind::Interrupted => Errno::Interrupted,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Errno::Denied,
            ErrorKind::AlreadyExists => Errno::Exists,
            ErrorKind::NotADirectory => Errno::NotADirectory,
            ErrorKind::IsADirectory => Errno::IsADirectory,
            ErrorKind::DirectoryNotEmpty => Errno::NotEmpty,
            ErrorKind::InvalidInput | ErrorKind::InvalidFilename => Errno::Invalid,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Errno::NoSpace,
            ErrorKind::NotSeekable => Errno::CannotSeek,
            ErrorKind::BrokenPipe => Errno::BrokenPipe,
            _ => Errno::Io,
        }
    }
}
