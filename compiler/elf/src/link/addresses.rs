//! The addresses that the user has chosen, as with `-Ttext`.
//!
//! Memory is five regions. One that is given no address follows the one before it, and the first
//! starts at 0. So the vectors stay where the core looks for them, unless they are moved by name.

use crate::SectionKind;
use crate::file::{LARGEST_SIZE, LOWEST_DATA};
use crate::placement::VECTORS;

/// The top of the reference machine's memory.
pub(super) const MEMORY: u32 = 16 << 20;

/// All the sections of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    Vectors,
    Code,
    ReadOnly,
    Data,
    Zeros,
}

impl Region {
    pub const ALL: [Region; 5] =
        [Region::Vectors, Region::Code, Region::ReadOnly, Region::Data, Region::Zeros];

    /// The section that it is known by.
    pub fn section(self) -> &'static str {
        [VECTORS, ".text", ".rodata", ".data", ".bss"][self as usize]
    }

    pub(super) fn of(name: &str, kind: SectionKind) -> Option<Region> {
        Some(match kind {
            SectionKind::Code if name == VECTORS => Region::Vectors,
            SectionKind::Code => Region::Code,
            SectionKind::ReadOnly => Region::ReadOnly,
            SectionKind::Data => Region::Data,
            SectionKind::Zeros => Region::Zeros,
            SectionKind::Note => return None,
        })
    }
}

/// Where regions start, and where the stack does. Each is one that the machine can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Addresses {
    starts: [Option<u32>; Region::ALL.len()],
    stack: Option<u32>,
}

impl Addresses {
    pub fn start(&self, region: Region) -> Option<u32> {
        self.starts[region as usize]
    }

    pub fn set_start(&mut self, region: Region, address: u64) -> Result<(), String> {
        let is_code = matches!(region, Region::Vectors | Region::Code);
        ensure!(
            is_code || address >= LOWEST_DATA.into(),
            "data cannot lie below {LOWEST_DATA:#x}, where its address would pass for a null pointer"
        );
        self.starts[region as usize] = Some(checked(address, 4)?);
        Ok(())
    }

    /// The value of `__stack`, from which the start-up code's stack grows down.
    pub fn stack(&self) -> u32 {
        self.stack.unwrap_or(MEMORY)
    }

    pub fn set_stack(&mut self, address: u64) -> Result<(), String> {
        self.stack = Some(checked(address, 8)?);
        Ok(())
    }

    /// Whether any was chosen, so that the program is not meant for the reference core.
    pub(super) fn are_chosen(&self) -> bool {
        *self != Addresses::default()
    }
}

fn checked(address: u64, alignment: u64) -> Result<u32, String> {
    ensure!(
        address <= LARGEST_SIZE.into(),
        "an address must be below 0x80000000, since the machine halts at a negative one"
    );
    ensure!(address.is_multiple_of(alignment), "{address:#x} is no multiple of {alignment}");
    Ok(address as u32)
}
