//! What a program does to the world. Two programs that have the same effects are the same program.

use std::fmt;
use std::io::SeekFrom;

use cpu0_machine::{Errno, Host, OpenFlags, Status, Subject};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Output goes byte by byte, since a compiler may turn one way of printing into another.
    Byte {
        descriptor: u32,
        byte: u8,
    },
    Request(Request),
    Exit(u8),
}

/// An effect that has a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Read { descriptor: u32, size: u32 },
    Open(Vec<u8>, OpenFlags),
    Close(u32),
    Seek(u32, SeekFrom),
    Remove(Vec<u8>),
    Rename(Vec<u8>, Vec<u8>),
    Status(File),
    Permit(File, u32),
    Mask(u32),
    Resize(u32, u32),
    MakeFolder(Vec<u8>, u32),
    List(Vec<u8>),
    Resolve(Vec<u8>),
    Enter(Vec<u8>),
}

/// A [`Subject`] that owns its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    Path(Vec<u8>),
    Link(Vec<u8>),
    Descriptor(u32),
}

impl File {
    fn of(subject: Subject) -> File {
        match subject {
            Subject::Path(path) => File::Path(path.into()),
            Subject::Link(path) => File::Link(path.into()),
            Subject::Descriptor(descriptor) => File::Descriptor(descriptor),
        }
    }

    fn subject(&self) -> Subject<'_> {
        match self {
            File::Path(path) => Subject::Path(path),
            File::Link(path) => Subject::Link(path),
            File::Descriptor(descriptor) => Subject::Descriptor(*descriptor),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub result: Result<u32, Errno>,
    /// What was read.
    pub bytes: Vec<u8>,
    pub status: Status,
}

impl Request {
    pub fn put_to(&self, host: &mut dyn Host) -> Reply {
        let (mut bytes, mut status) = Default::default();
        let result = match *self {
            Request::Read { descriptor, size } => {
                let mut buffer = vec![0; size as usize];
                host.read(descriptor, &mut buffer)
                    .inspect(|&count| bytes = buffer[..count as usize].to_vec())
            }
            Request::Open(ref path, flags) => host.open(path, flags),
            Request::Close(descriptor) => host.close(descriptor).map(|()| 0),
            Request::Seek(descriptor, position) => host.seek(descriptor, position),
            Request::Remove(ref path) => host.remove(path).map(|()| 0),
            Request::Rename(ref from, ref to) => host.rename(from, to).map(|()| 0),
            Request::Status(ref file) => {
                host.status(file.subject()).map(|it| status = it).and(Ok(0))
            }
            Request::Permit(ref file, bits) => host.permit(file.subject(), bits).map(|()| 0),
            Request::Mask(mask) => host.mask(mask),
            Request::Resize(descriptor, size) => host.resize(descriptor, size).map(|()| 0),
            Request::MakeFolder(ref path, bits) => host.make_folder(path, bits).map(|()| 0),
            Request::List(ref path) => host.list(path).map(|it| bytes = it).and(Ok(0)),
            Request::Resolve(ref path) => host.resolve(path).map(|it| bytes = it).and(Ok(0)),
            Request::Enter(ref path) => host.enter(path).map(|()| 0),
        };
        Reply { result, bytes, status }
    }
}

/// A world that a machine can run in, by way of a [`Gate`]. [`Errno::Interrupted`] stops the machine
/// just before the effect.
pub trait World {
    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno>;
    fn ask(&mut self, request: Request) -> Reply;
    /// For the questions that the simulator asks on its own account.
    fn host(&mut self) -> Option<&mut dyn Host>;
}

pub struct Gate<'a>(pub &'a mut dyn World);

impl Host for Gate<'_> {
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno> {
        let reply = self.0.ask(Request::Read { descriptor, size: buffer.len() as u32 });
        buffer.iter_mut().zip(reply.bytes).for_each(|(place, byte)| *place = byte);
        reply.result
    }

    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        self.0.write(descriptor, bytes)
    }

    fn open(&mut self, path: &[u8], flags: OpenFlags) -> Result<u32, Errno> {
        self.0.ask(Request::Open(path.into(), flags)).result
    }

    fn close(&mut self, descriptor: u32) -> Result<(), Errno> {
        self.0.ask(Request::Close(descriptor)).result.map(drop)
    }

    fn seek(&mut self, descriptor: u32, position: SeekFrom) -> Result<u32, Errno> {
        self.0.ask(Request::Seek(descriptor, position)).result
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.0.ask(Request::Remove(path.into())).result.map(drop)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        self.0.ask(Request::Rename(from.into(), to.into())).result.map(drop)
    }

    fn status(&mut self, subject: Subject) -> Result<Status, Errno> {
        let reply = self.0.ask(Request::Status(File::of(subject)));
        reply.result.and(Ok(reply.status))
    }

    fn permit(&mut self, subject: Subject, permissions: u32) -> Result<(), Errno> {
        self.0.ask(Request::Permit(File::of(subject), permissions)).result.map(drop)
    }

    fn mask(&mut self, mask: u32) -> Result<u32, Errno> {
        self.0.ask(Request::Mask(mask)).result
    }

    fn resize(&mut self, descriptor: u32, size: u32) -> Result<(), Errno> {
        self.0.ask(Request::Resize(descriptor, size)).result.map(drop)
    }

    fn make_folder(&mut self, path: &[u8], permissions: u32) -> Result<(), Errno> {
        self.0.ask(Request::MakeFolder(path.into(), permissions)).result.map(drop)
    }

    fn list(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        let reply = self.0.ask(Request::List(path.into()));
        reply.result.and(Ok(reply.bytes))
    }

    fn resolve(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        let reply = self.0.ask(Request::Resolve(path.into()));
        reply.result.and(Ok(reply.bytes))
    }

    fn enter(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.0.ask(Request::Enter(path.into())).result.map(drop)
    }

    fn hole(&mut self, descriptor: u32) -> u32 {
        self.0.host().map_or(0, |host| host.hole(descriptor))
    }

    fn exists(&mut self, path: &[u8]) -> bool {
        self.0.host().is_some_and(|host| host.exists(path))
    }

    fn flush(&mut self) -> Result<(), Errno> {
        self.0.host().map_or(Ok(()), |host| host.flush())
    }
}

/// The effects on which the two have agreed: all that it takes to run either again.
#[derive(Default)]
pub struct Record {
    pub count: u64,
    pub digest: Digest,
    pub replies: Vec<Reply>,
}

/// Of the bytes that were written (FNV-1a).
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    pub fn add(&mut self, effect: &Effect) {
        let &Effect::Byte { descriptor, byte } = effect else { return };
        let item = u64::from(descriptor) << 8 | u64::from(byte);
        self.0 = (self.0 ^ item).wrapping_mul(0x100_0000_01b3);
    }
}

/// Lets a machine repeat the effects of a record, and no more.
pub struct Replay<'a> {
    left: u64,
    replies: std::slice::Iter<'a, Reply>,
    pub is_over: bool,
}

impl Record {
    pub fn replay(&self) -> Replay<'_> {
        Replay { left: self.count, replies: self.replies.iter(), is_over: false }
    }
}

impl Replay<'_> {
    fn take(&mut self, count: usize) -> Result<(), Errno> {
        let left = self.left.checked_sub(count as u64);
        self.is_over = left.is_none();
        left.map(|left| self.left = left).ok_or(Errno::Interrupted)
    }
}

impl World for Replay<'_> {
    fn write(&mut self, _: u32, bytes: &[u8]) -> Result<(), Errno> {
        self.take(bytes.len())
    }

    fn ask(&mut self, _: Request) -> Reply {
        let reply = self.take(1).ok().and_then(|()| self.replies.next());
        self.is_over = reply.is_none();
        reply.cloned().unwrap_or(Reply::NOT_NOW)
    }

    fn host(&mut self) -> Option<&mut dyn Host> {
        None
    }
}

impl Reply {
    pub const NOT_NOW: Reply = Reply {
        result: Err(Errno::Interrupted),
        bytes: Vec::new(),
        status: Status { mode: 0, size: 0, number: 0 },
    };
}

/// As the predicate of a sentence.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Request::*;
        match self {
            Effect::Byte { descriptor: 1, byte } => write!(f, "prints '{}'", byte.escape_ascii()),
            Effect::Byte { descriptor, byte } => {
                write!(f, "writes '{}' to descriptor {descriptor}", byte.escape_ascii())
            }
            Effect::Exit(status) => write!(f, "exits with status {status}"),
            Effect::Request(Read { descriptor, size }) => {
                write!(f, "reads {size} bytes from descriptor {descriptor}")
            }
            Effect::Request(Open(path, flags)) => {
                let purpose = if flags.write { "writing" } else { "reading" };
                write!(f, "opens \"{}\" for {purpose}", path.escape_ascii())
            }
            Effect::Request(Close(descriptor)) => write!(f, "closes descriptor {descriptor}"),
            Effect::Request(Seek(descriptor, position)) => {
                write!(f, "moves descriptor {descriptor} to {position:?}")
            }
            Effect::Request(Remove(path)) => write!(f, "removes \"{}\"", path.escape_ascii()),
            Effect::Request(Rename(from, to)) => {
                write!(f, "renames \"{}\" to \"{}\"", from.escape_ascii(), to.escape_ascii())
            }
            Effect::Request(Status(file)) => write!(f, "asks for the status of {file}"),
            Effect::Request(Permit(file, bits)) => write!(f, "gives {file} the mode {bits:o}"),
            Effect::Request(Mask(mask)) => write!(f, "sets the mask of modes to {mask:o}"),
            Effect::Request(Resize(descriptor, size)) => {
                write!(f, "resizes descriptor {descriptor} to {size} bytes")
            }
            Effect::Request(MakeFolder(path, bits)) => {
                write!(f, "makes the folder \"{}\" with the mode {bits:o}", path.escape_ascii())
            }
            Effect::Request(List(path)) => write!(f, "lists \"{}\"", path.escape_ascii()),
            Effect::Request(Resolve(path)) => write!(f, "resolves \"{}\"", path.escape_ascii()),
            Effect::Request(Enter(path)) => write!(f, "enters \"{}\"", path.escape_ascii()),
        }
    }
}

impl fmt::Display for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            File::Path(path) => write!(f, "\"{}\"", path.escape_ascii()),
            File::Link(path) => write!(f, "the link \"{}\"", path.escape_ascii()),
            File::Descriptor(descriptor) => write!(f, "descriptor {descriptor}"),
        }
    }
}
