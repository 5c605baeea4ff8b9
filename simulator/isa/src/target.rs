//! The variants of the machine: two CPUs, two byte orders and two opcode tables.

use std::fmt;
use std::str::FromStr;

/// `e_machine` of a Cpu0 ELF file.
pub const ELF_MACHINE: u16 = 999;
/// The bit of `e_flags` that marks position-independent code.
pub const ELF_FLAG_PIC: u32 = 0x2;
/// The bit of `e_flags` that marks code which needs only cpu032I.
pub const ELF_FLAG_CPU032I: u32 = 0x100;
/// The word that the linker puts where control would run from one file's code into another's. It
/// is an instruction in neither table.
pub const END_OF_CODE: u32 = 0xffff_0e0d;

/// A CPU. The later one runs everything that the earlier one does, and compares as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cpu {
    /// Branches on the flags that `cmp` sets.
    Cpu032I,
    /// Adds `slt`, `sltu`, `slti`, `sltiu`, `beq` and `bne`.
    #[default]
    Cpu032II,
}

/// The byte order of data and of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Endian {
    #[default]
    Big,
    Little,
}

/// Which numbering of the opcodes is in use. Only our own linker marks it in an ELF header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Opcodes {
    #[default]
    Current,
    /// The table of the book's editions before 2022.
    Legacy,
}

impl Endian {
    /// The bytes of `word` in memory order.
    pub const fn word_bytes(self, word: u32) -> [u8; 4] {
        match self {
            Endian::Big => word.to_be_bytes(),
            Endian::Little => word.to_le_bytes(),
        }
    }

    /// The word that `bytes` hold, given in memory order.
    pub const fn word(self, bytes: [u8; 4]) -> u32 {
        match self {
            Endian::Big => u32::from_be_bytes(bytes),
            Endian::Little => u32::from_le_bytes(bytes),
        }
    }
}

/// Gives a two-valued option its command-line spellings, which parse in either letter case.
macro_rules! spellings {
    ($type:ident: $first:ident = $first_name:literal, $second:ident = $second_name:literal) => {
        impl $type {
            /// The spelling on a command line.
            pub const fn name(self) -> &'static str {
                match self {
                    $type::$first => $first_name,
                    $type::$second => $second_name,
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                [$type::$first, $type::$second]
                    .into_iter()
                    .find(|value| value.name().eq_ignore_ascii_case(text))
                    .ok_or_else(|| format!("expected {} or {}", $first_name, $second_name))
            }
        }
    };
}

spellings!(Cpu: Cpu032I = "cpu032I", Cpu032II = "cpu032II");
spellings!(Endian: Big = "big", Little = "little");
spellings!(Opcodes: Current = "current", Legacy = "legacy");
