//! The variants of the machine: two CPUs, two byte orders, two opcode tables and two calling
//! conventions.

use strum::{Display, EnumString, VariantNames};

use crate::Reg;

/// `e_machine` of a Cpu0 ELF file.
pub const ELF_MACHINE: u16 = 999;
/// The bit of `e_flags` that marks position-independent code.
pub const ELF_FLAG_PIC: u32 = 0x2;
/// The bit of `e_flags` that marks code which needs only cpu032I.
pub const ELF_FLAG_CPU032I: u32 = 0x100;
/// The bit of `e_flags` that marks an executable for [`Abi::S32`].
pub const ELF_FLAG_S32: u32 = 0x400;
/// The word that the linker puts where control would run from one file's code into another's. It
/// is an instruction in neither table.
pub const END_OF_CODE: u32 = 0xffff_0e0d;

/// A CPU. The later one runs everything that the earlier one does, and compares as greater.
#[derive(Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive, parse_err_ty = String, parse_err_fn = expected::<Cpu>)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cpu {
    /// Branches on the flags that `cmp` sets.
    #[strum(serialize = "cpu032I")]
    Cpu032I,
    /// Adds `slt`, `sltu`, `slti`, `sltiu`, `beq` and `bne`.
    #[default]
    #[strum(serialize = "cpu032II")]
    Cpu032II,
}

/// The byte order of data and of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = expected::<Endian>)]
pub enum Endian {
    #[default]
    Big,
    Little,
}

/// Which numbering of the opcodes is in use. Only our own linker marks it in an ELF header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = expected::<Opcodes>)]
pub enum Opcodes {
    #[default]
    Current,
    /// The table of the book's editions before 2022.
    Legacy,
}

/// Where a call's arguments travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = expected::<Abi>)]
pub enum Abi {
    /// The first two words in `$4` and `$5`, and the others on the stack.
    #[default]
    O32,
    /// All on the stack.
    S32,
}

impl Abi {
    /// The registers that carry the first words of the arguments.
    pub const fn argument_registers(self) -> &'static [Reg] {
        match self {
            Abi::O32 => &[Reg::A0, Reg::A1],
            Abi::S32 => &[],
        }
    }

    /// The empty section by which LLVM's assembly declares it.
    pub const fn section(self) -> &'static str {
        match self {
            Abi::O32 => ".mdebug.abiO32",
            Abi::S32 => ".mdebug.abiS32",
        }
    }
}

impl Endian {
    /// The bytes of `word` in memory order.
    pub const fn word_bytes(self, word: u32) -> [u8; 4] {
        match self {
            Endian::Big => word.to_be_bytes(),
            Endian::Little => word.to_le_bytes(),
        }
    }

    /// The lowest `size` bytes of `number`, in memory order.
    pub fn bytes(self, number: u128, size: usize) -> Vec<u8> {
        let bytes = number.to_le_bytes().into_iter().take(size);
        if self == Endian::Big { bytes.rev().collect() } else { bytes.collect() }
    }

    /// The number that up to 16 bytes hold.
    pub fn number(self, bytes: &[u8]) -> u128 {
        let (bytes, append) = (bytes.iter(), |number, &byte| number << 8 | u128::from(byte));
        if self == Endian::Big { bytes.fold(0, append) } else { bytes.rfold(0, append) }
    }

    /// The word that `bytes` hold, given in memory order.
    pub const fn word(self, bytes: [u8; 4]) -> u32 {
        match self {
            Endian::Big => u32::from_be_bytes(bytes),
            Endian::Little => u32::from_le_bytes(bytes),
        }
    }
}

/// The complaint about a word that is none of an option's spellings.
fn expected<T: VariantNames>(_word: &str) -> String {
    format!("expected {}", T::VARIANTS.join(" or "))
}
