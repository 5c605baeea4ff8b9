//! The machine's side of the host interface: it moves requests and buffers between the program's
//! memory and a [`Host`].

use std::io::SeekFrom;

use cpu0_image::LoadError;
use cpu0_isa::Reg;

use crate::{Errno, Host, Limit, Machine, OpenFlags, Stop, Verdict};

const INTERFACE_VERSION: u32 = 1;
const LONGEST_PATH: u32 = 4096;
/// The offset of `result` in a request.
const RESULT: u32 = 16;

/// The numbers are those of `docs/host-interface.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum Service {
    Open = 1,
    Close,
    Read,
    Write,
    Seek,
    Remove,
    Rename,
    Cycles,
    Allocated = 16,
    Freed,
    Bookkeeping,
    Resized,
    Unknown,
}

/// A request that has been served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Where its five words lie.
    pub address: u32,
    pub service: Service,
    /// `a`, `b` and `c`.
    pub arguments: [u32; 3],
    /// If negative, an error number negated.
    pub result: i32,
}

impl Service {
    pub fn numbered(number: u32) -> Service {
        Service::from_repr(number as usize).unwrap_or(Service::Unknown)
    }
}

impl Machine {
    /// Puts the arguments at the top of memory, with the stack below them, and tells the runtime.
    pub(crate) fn announce_host(&mut self) -> Result<(), LoadError> {
        let Some(record) = self.image.symbols.named("__cpu0_host").map(|symbol| symbol.address)
        else {
            self.registers.set(Reg::SP, self.memory.size().saturating_sub(8) & !7);
            return Ok(());
        };
        let endian = self.memory.endian();
        let arguments = &self.config.arguments;
        let list_size = 4 * (arguments.len() + 1);
        let size = list_size + arguments.iter().map(|argument| argument.len() + 1).sum::<usize>();
        let top = (self.memory.size() as usize).checked_sub(size).map(|top| top as u32 & !7);
        let top = top.filter(|&top| top >= self.image.end()).ok_or_else(|| {
            LoadError::new("the memory has no room for the arguments and a stack; see --memory")
        })?;
        let mut block = vec![0; list_size];
        for (index, argument) in arguments.iter().enumerate() {
            let pointer = endian.word_bytes(top + block.len() as u32);
            block[4 * index..][..4].copy_from_slice(&pointer);
            block.extend(argument.iter().chain(&[0]));
        }
        let fields =
            [INTERFACE_VERSION, top, arguments.len() as u32, top, self.config.heap_events.into()];
        let fields = fields.map(|field| endian.word_bytes(field));
        self.write_memory(top, &block).expect("the arguments fit");
        self.write_memory(record, fields.as_flattened())
            .ok_or_else(|| LoadError::new("the symbol __cpu0_host lies outside the memory"))
    }

    /// Writes to the console.
    pub(crate) fn print(&mut self, bytes: &[u8], host: &mut dyn Host) -> Verdict {
        let written = self.room.write(host, 1, bytes);
        written.map_err(|error| stop_for(error).unwrap_or(Stop::OutputFailed))
    }

    /// Serves the request at `address`.
    pub(crate) fn serve(&mut self, address: u32, host: &mut dyn Host) -> Verdict {
        if !self.may_write(address, RESULT + 4) {
            let message =
                format!("the request for a service, at {address:#010x}, is not in writable memory");
            return Err(self.fault("bad-address", self.pc, message));
        }
        let field = |offset| self.memory.word(address + offset).expect("the request is in memory");
        let (service, arguments) = (Service::numbered(field(0)), [4, 8, 12].map(field));
        let request = Request { address, service, arguments, result: 0 };
        let result = match self.carry_out(request, host) {
            Ok(result) => result as i32,
            Err(error) => stop_for(error).map_or(Ok(-(error as i32)), Err)?,
        };
        self.write_memory(address + RESULT, &self.memory.endian().word_bytes(result as u32));
        self.served = Some(Request { result, ..request });
        Ok(())
    }

    fn carry_out(&mut self, request: Request, host: &mut dyn Host) -> Result<u32, Errno> {
        let [a, b, c] = request.arguments;
        match request.service {
            Service::Open => return self.room.open(host, &self.path(a)?, open_flags(b)?),
            Service::Close => host.close(a)?,
            Service::Read => {
                self.require_writable(b, c)?;
                let mut buffer = vec![0; c as usize];
                let count = host.read(a, &mut buffer)?;
                self.write_memory(b, &buffer[..count as usize]);
                return Ok(count);
            }
            Service::Write => {
                let bytes =
                    self.memory.read(b, c).filter(|_| c == 0 || b >= self.layout.null_limit);
                self.room.write(host, a, &bytes.ok_or(Errno::BadAddress)?)?;
                return Ok(c);
            }
            Service::Seek => return host.seek(a, seek_position(b as i32, c)?),
            Service::Remove => self.room.remove(host, &self.path(a)?)?,
            Service::Rename => self.room.rename(host, &self.path(a)?, &self.path(b)?)?,
            Service::Cycles => {
                self.require_writable(a, 8)?;
                let halves = [self.cycles() as u32, (self.cycles() >> 32) as u32];
                let halves = halves.map(|half| self.memory.endian().word_bytes(half));
                self.write_memory(a, halves.as_flattened());
            }
            Service::Allocated | Service::Freed | Service::Bookkeeping | Service::Resized => {}
            Service::Unknown => return Err(Errno::UnknownService),
        }
        Ok(0)
    }

    fn may_write(&self, address: u32, length: u32) -> bool {
        self.memory.contains(address, length)
            && address >= self.layout.null_limit
            && !self.layout.is_read_only(address, length)
    }

    fn require_writable(&self, address: u32, length: u32) -> Result<(), Errno> {
        if length == 0 || self.may_write(address, length) { Ok(()) } else { Err(Errno::BadAddress) }
    }

    fn path(&self, address: u32) -> Result<Vec<u8>, Errno> {
        let path = self.memory.string(address, LONGEST_PATH);
        path.filter(|_| address >= self.layout.null_limit).ok_or(Errno::BadAddress)
    }
}

/// Some errors stop the run, where the others are for the program to see.
fn stop_for(error: Errno) -> Option<Stop> {
    match error {
        Errno::Interrupted => Some(Stop::Paused),
        Errno::OverLimit => Some(Stop::Limit(Limit::Output)),
        Errno::BrokenPipe => Some(Stop::OutputClosed),
        _ => None,
    }
}

/// What the flags of [`Service::Open`] mean.
pub fn open_flags(bits: u32) -> Result<OpenFlags, Errno> {
    let [read, write, create, truncate, append, exclusive] =
        std::array::from_fn(|bit| bits >> bit & 1 != 0);
    let flags = OpenFlags { read, write, create, truncate, append, exclusive };
    if bits >> 6 == 0 { Ok(flags) } else { Err(Errno::Invalid) }
}

/// What the arguments of [`Service::Seek`] mean.
pub fn seek_position(offset: i32, origin: u32) -> Result<SeekFrom, Errno> {
    match origin {
        0 if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        1 => Ok(SeekFrom::Current(offset.into())),
        2 => Ok(SeekFrom::End(offset.into())),
        _ => Err(Errno::Invalid),
    }
}
