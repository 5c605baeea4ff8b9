//! What lies where, as far as the image tells. The default checks rest on this.

use std::ops::Range;

use cpu0_image::Image;
use cpu0_isa::Opcodes;

use crate::Config;

pub const CONSOLE: u32 = 0xff00_0000;
pub const SERVICE_PORT: u32 = 0xff00_0010;

const MEMORY_SIZE: u32 = 16 << 20;
const NULL_PAGE: u32 = 256;

/// With the checks off, or for a hex image, the parts that only checks need are empty.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub memory_size: u32,
    /// The old core has its console just above its memory.
    second_console: Option<u32>,
    /// An access below this address is through a null pointer.
    pub null_limit: u32,
    /// In order of address.
    pub read_only: Vec<Range<u32>>,
    /// The end of the program's static data, where the heap starts.
    pub heap_start: Option<u32>,
    /// The address of the word that holds the end of the heap.
    pub break_word: Option<u32>,
    /// The runtime's function from which alone its programs may halt.
    pub halt: Option<Range<u32>>,
    /// What the runtime calls on a divisor of 0, if it divides in software.
    pub divide_by_zero: Option<u32>,
}

impl Layout {
    pub(crate) fn new(image: &Image, config: &Config) -> Layout {
        let symbol = |name| image.symbols.named(name);
        let halt =
            symbol("__cpu0_halt").map(|halt| halt.address..halt.address.saturating_add(halt.size));
        // To choose the legacy table and no size of memory is to choose the core that had that table.
        // But our runtime needs the newer memory and console, whatever the opcodes.
        let is_old_core = config.opcodes == Opcodes::Legacy && config.memory_size.is_none();
        let old_memory = (is_old_core && halt.is_none()).then_some(512 << 10);
        let unchecked = Layout {
            memory_size: config.memory_size.or(old_memory).unwrap_or(MEMORY_SIZE),
            second_console: old_memory,
            divide_by_zero: symbol("__cpu0_divide_by_zero").map(|it| it.address),
            ..Layout::default()
        };
        if !config.checks || image.elf.is_none() {
            return unchecked;
        }
        // Another linker may put data anywhere that it loads.
        let first_loaded = image.segments.first().map_or(0, |segment| segment.address);
        let read_only = image.segments.iter().filter(|segment| !segment.is_writable);
        Layout {
            null_limit: if halt.is_some() { NULL_PAGE } else { NULL_PAGE.min(first_loaded) },
            read_only: read_only.map(|segment| segment.range()).collect(),
            heap_start: Some(symbol("_end").map_or(0, |end| end.address).max(image.end())),
            break_word: symbol("__cpu0_break")
                .map(|word| word.address)
                .filter(|&address| address < unchecked.memory_size.saturating_sub(3)),
            halt: halt.filter(|range| !range.is_empty()),
            ..unchecked
        }
    }

    pub fn is_console(&self, address: u32) -> bool {
        address == CONSOLE || Some(address) == self.second_console
    }

    /// Whether any of `length` bytes from `address` is read-only.
    pub(crate) fn is_read_only(&self, address: u32, length: u32) -> bool {
        let next = self.read_only.partition_point(|range| range.end <= address);
        self.read_only.get(next).is_some_and(|range| range.start < address.saturating_add(length))
    }

    /// The address from which up every byte of memory may be written.
    pub(crate) fn writable_from(&self) -> u32 {
        self.read_only.last().map_or(0, |range| range.end).max(self.null_limit)
    }
}
