//! What the host's services read and write, and the allocator's events.

use std::ops::Range;

use cpu0_image::Image;
use cpu0_machine::{Machine, Request, Service, Stop, Verdict};

use crate::Validator;
use crate::definedness::undefined;
use crate::heap::Block;

/// The functions that allocate and free for their caller. A finding names the outermost call of
/// one, since that is the line which the programmer wrote.
const ALLOCATOR: &[&str] = &[
    // The usual forms of C++'s `delete` and `new`.
    "_ZdaPv",
    "_ZdaPvj",
    "_ZdlPv",
    "_ZdlPvj",
    "_Znaj",
    "_Znwj",
    "__cpu0_service",
    "__guarded_allocate",
    "__guarded_free",
    "__guarded_reallocate",
    "aligned_alloc",
    "calloc",
    "free",
    "free_aligned_sized",
    "free_sized",
    "malloc",
    "memalign",
    "posix_memalign",
    "realloc",
    "reallocarray",
    "strdup",
    "strndup",
];
/// The allocator's own calls go no deeper than this.
const ALLOCATOR_DEPTH: usize = 6;
/// How many calls each block remembers.
const CALLS_OF_A_BLOCK: usize = 8;

pub fn allocator_code(image: &Image) -> Vec<Range<u32>> {
    let functions = ALLOCATOR.iter().filter_map(|name| image.symbols.named(name));
    functions.map(|symbol| span(symbol.address, symbol.size)).collect()
}

impl Validator {
    #[cold]
    pub(crate) fn follow_service(&mut self, machine: &mut Machine, request: &Request) -> Verdict {
        let Request { address, service, arguments: [a, b, c], result } = *request;
        let fields = span(address, 4 + 4 * argument_count(service));
        self.require_defined(machine, fields, "this request to the host")?;
        self.memory.define(span(address + 16, 4));
        if result < 0 {
            return Ok(());
        }
        for path in &request.arguments[..service.path_count()] {
            self.require_path(machine, *path)?;
        }
        if let Some((buffer, size)) = request.filled() {
            self.require_live(machine, span(buffer, size), "read from a file")?;
            self.memory.define(span(buffer, size));
        }
        match service {
            Service::Write => {
                self.require_live(machine, span(b, c), "write to a file")?;
                // A file may be given a struct, padding and all.
                if a <= 2 {
                    self.require_defined(machine, span(b, c), "this output")?;
                }
            }
            Service::Allocated => self.allocate(machine, a, b, 0),
            Service::Freed => _ = self.free(machine, a)?,
            Service::Resized => {
                let earlier_size = self.free(machine, a)?;
                self.allocate(machine, a, b, earlier_size);
            }
            Service::Bookkeeping => {
                self.heap.is_bookkeeping = a != 0;
                self.heap.grow(machine);
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts the life of a block, whose first `kept` bytes stay as they are.
    fn allocate(&mut self, machine: &Machine, address: u32, size: u32, kept: u32) {
        let allocated_by = self.calls_of_allocator(machine).take(CALLS_OF_A_BLOCK).collect();
        self.heap.allocate(address, Block { size, allocated_by, freed_at: None });
        self.memory.forget(address.saturating_add(kept)..address.saturating_add(size));
    }

    /// Gives the size that the block had.
    fn free(&mut self, machine: &mut Machine, address: u32) -> Result<u32, Stop> {
        let site = self.calls_of_allocator(machine).next().expect("there is always `pc`");
        self.heap.free(machine, address, site).map_err(|message| {
            self.note_backtraces(machine);
            let callers = self.calls_of_allocator(machine).skip(1).take(crate::LONGEST_BACKTRACE);
            self.backtraces.push(callers.collect());
            machine.fault("double-free", site, message)
        })
    }

    /// The call that entered the allocator, and then those that led to it.
    fn calls_of_allocator(&self, machine: &Machine) -> impl Iterator<Item = u32> {
        let places = std::iter::once(machine.pc()).chain(self.calls.sites());
        let is_inside = |place| self.allocator.iter().any(|code| code.contains(&place));
        let inner = places.clone().take(ALLOCATOR_DEPTH).zip(1..);
        let depth =
            inner.filter(|&(place, _)| is_inside(place)).last().map_or(0, |(_, depth)| depth);
        places.skip(self.calls.all().len().min(depth))
    }

    fn require_path(&self, machine: &mut Machine, address: u32) -> Verdict {
        let length =
            machine.memory().string(address, u32::MAX - 1).map_or(0, |path| path.len() + 1);
        self.require_live(machine, span(address, length as u32), "path")?;
        self.require_defined(machine, span(address, length as u32), "this path")
    }

    fn require_live(&self, machine: &mut Machine, range: Range<u32>, action: &str) -> Verdict {
        match range.clone().all(|byte| self.heap.allows(byte, 1)) {
            true => Ok(()),
            false => Err(self.heap.refuse(machine, range.start, range.len() as u32, action)),
        }
    }

    fn require_defined(&self, machine: &mut Machine, range: Range<u32>, what: &str) -> Verdict {
        for address in range {
            let doubt = self.memory.load(address, 1);
            if doubt.bits != 0 {
                let doubt = self.with_origin(machine, address, doubt);
                return Err(undefined(machine, what, doubt));
            }
        }
        Ok(())
    }
}

fn argument_count(service: Service) -> u32 {
    use Service::*;
    match service {
        Thrown | Unknown => 0,
        Close | Remove | Cycles | Freed | Bookkeeping | Mask | Unlink | Enter => 1,
        Open | Rename | Allocated | Resized | Status | LinkStatus | DescriptorStatus => 2,
        Permit | PermitDescriptor | Resize | MakeFolder => 2,
        Read | Write | Seek | List | Resolve => 3,
    }
}

fn span(address: u32, size: u32) -> Range<u32> {
    address..address.saturating_add(size)
}
