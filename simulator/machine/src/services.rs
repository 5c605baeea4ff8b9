//! The machine's side of the host interface: it moves requests and buffers between the program's
//! memory and a [`Host`].

use std::io::SeekFrom;

use cpu0_image::LoadError;
use cpu0_isa::{Endian, Reg};

use crate::guest::{Flat, Guest};
use crate::room::Room;
use crate::{Errno, Host, Limit, Machine, OpenFlags, Status, Stop, Subject, Verdict};

const INTERFACE_VERSION: u32 = 1;
const LONGEST_TYPE_NAME: u32 = 4096;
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
    Thrown,
    Status = 32,
    LinkStatus,
    DescriptorStatus,
    Permit,
    PermitDescriptor,
    Mask,
    Resize,
    Unlink,
    MakeFolder,
    List,
    Resolve,
    Enter,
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

    /// How many of its arguments, from the first, are paths.
    pub fn path_count(self) -> usize {
        use Service::*;
        match self {
            Rename => 2,
            Open | Remove | Status | LinkStatus | Permit | Unlink => 1,
            MakeFolder | List | Resolve | Enter => 1,
            _ => 0,
        }
    }
}

impl Request {
    /// The address and the size of what the host has put into memory, apart from the result.
    pub fn filled(&self) -> Option<(u32, u32)> {
        let ([a, b, c], result) = (self.arguments, u32::try_from(self.result).ok()?);
        let filled = match self.service {
            Service::Read => (b, result),
            Service::Cycles => (a, 8),
            Service::Status | Service::LinkStatus | Service::DescriptorStatus => (b, 12),
            Service::List | Service::Resolve if result <= c => (b, result),
            _ => return None,
        };
        (filled.1 > 0).then_some(filled)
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
        if service == Service::Thrown {
            let name = self.memory.read(arguments[0], arguments[1].min(LONGEST_TYPE_NAME));
            let message = cpu0_text::describe_throw(&name.unwrap_or_default());
            return Err(self.fault("exception", self.pc, message));
        }
        let mut room = self.room.clone();
        let outcome = carry_out(service, arguments, self, &mut room, host);
        self.room = room;
        let result = match outcome {
            Ok(result) => result as i32,
            Err(error) => stop_for(error).map_or(Ok(-(error as i32)), Err)?,
        };
        self.write_memory(address + RESULT, &self.memory.endian().word_bytes(result as u32));
        self.served = Some(Request { address, service, arguments, result });
        Ok(())
    }
}

/// Serves a request of a program that runs elsewhere than on a [`Machine`], just as a machine would.
/// `words` are the service and its arguments, and `memory` starts at address 0.
pub fn serve(
    words: [u32; 4],
    memory: &mut [u8],
    endian: Endian,
    clock: u64,
    host: &mut dyn Host,
) -> Result<u32, Errno> {
    let ([service, arguments @ ..], mut guest) = (words, Flat { memory, endian, clock });
    carry_out(Service::numbered(service), arguments, &mut guest, &mut Room::new(u64::MAX), host)
}

fn carry_out(
    service: Service,
    [a, b, c]: [u32; 3],
    guest: &mut impl Guest,
    room: &mut Room,
    host: &mut dyn Host,
) -> Result<u32, Errno> {
    match service {
        Service::Open => return room.open(host, &guest.path(a)?, open_flags(b, c)?),
        Service::Close => host.close(a)?,
        Service::Read => {
            guest.require_writable(b, c)?;
            let mut buffer = vec![0; c as usize];
            let count = host.read(a, &mut buffer)?;
            guest.put(b, &buffer[..count as usize]);
            return Ok(count);
        }
        Service::Write => {
            room.write(host, a, &guest.fetch(b, c)?)?;
            return Ok(c);
        }
        Service::Seek => return host.seek(a, seek_position(b as i32, c)?),
        Service::Remove => room.remove(host, &guest.path(a)?)?,
        Service::Rename => room.rename(host, &guest.path(a)?, &guest.path(b)?)?,
        Service::Cycles => {
            guest.deliver_words(a, &[guest.clock() as u32, (guest.clock() >> 32) as u32])?
        }
        Service::Status => {
            guest.deliver_words(b, &host.status(Subject::Path(&guest.path(a)?))?.words())?
        }
        Service::LinkStatus => {
            guest.deliver_words(b, &host.status(Subject::Link(&guest.path(a)?))?.words())?
        }
        Service::DescriptorStatus => {
            guest.deliver_words(b, &host.status(Subject::Descriptor(a))?.words())?
        }
        Service::Permit => host.permit(Subject::Path(&guest.path(a)?), b)?,
        Service::PermitDescriptor => host.permit(Subject::Descriptor(a), b)?,
        Service::Mask => return host.mask(a),
        Service::Resize => room.resize(host, a, b)?,
        Service::Unlink => {
            let path = guest.path(a)?;
            if host.status(Subject::Link(&path)).is_ok_and(|it| it.kind() == Status::FOLDER) {
                return Err(Errno::IsADirectory);
            }
            room.remove(host, &path)?
        }
        Service::MakeFolder => room.make_folder(host, &guest.path(a)?, b)?,
        Service::List => return guest.deliver(&host.list(&guest.path(a)?)?, b, c),
        Service::Resolve => return guest.deliver(&host.resolve(&guest.path(a)?)?, b, c),
        Service::Enter => host.enter(&guest.path(a)?)?,
        Service::Allocated | Service::Freed | Service::Bookkeeping | Service::Resized => {}
        Service::Thrown | Service::Unknown => return Err(Errno::UnknownService),
    }
    Ok(0)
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

fn open_flags(bits: u32, permissions: u32) -> Result<OpenFlags, Errno> {
    let [read, write, create, truncate, append, exclusive, has_permissions] =
        std::array::from_fn(|bit| bits >> bit & 1 != 0);
    let permissions = if has_permissions { permissions } else { 0o666 };
    let flags = OpenFlags { read, write, create, truncate, append, exclusive, permissions };
    if bits >> 7 == 0 { Ok(flags) } else { Err(Errno::Invalid) }
}

/// What the arguments of [`Service::Seek`] mean.
fn seek_position(offset: i32, origin: u32) -> Result<SeekFrom, Errno> {
    match origin {
        0 if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        1 => Ok(SeekFrom::Current(offset.into())),
        2 => Ok(SeekFrom::End(offset.into())),
        _ => Err(Errno::Invalid),
    }
}
