//! What there is to compile.

use std::path::{Path, PathBuf};

/// The most bytes that a file may have.
pub const LARGEST_FILE: u64 = 256 << 20;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Assembly,
    /// Assembly that goes through the C preprocessor first.
    AssemblyWithMacros,
    /// The text form of the IR.
    Ir,
    /// The JSON form of the IR.
    Json,
    /// The text form of LLVM's IR.
    Llvm,
    /// C++. Like bitcode it needs another program, so a front must translate it first.
    Cxx,
    /// The binary form of LLVM's IR.
    Bitcode,
    /// The text of LLVM's IR that a program has made of the file, and that the user has not seen.
    Translated,
    /// An ELF object or an archive of them.
    Binary,
}

impl Language {
    /// What the file's suffix says. As with gcc, an unknown one is left to the linker.
    pub fn of(path: &Path) -> Language {
        let suffix = path.extension().unwrap_or_default().to_string_lossy();
        match &*suffix.to_ascii_lowercase() {
            "c" if suffix == "C" => Language::Cxx,
            "cpp" | "cc" | "cxx" | "c++" | "cp" | "ii" => Language::Cxx,
            "bc" => Language::Bitcode,
            "c" | "i" | "h" => Language::C,
            "s" if suffix == "S" => Language::AssemblyWithMacros,
            "sx" => Language::AssemblyWithMacros,
            "s" | "asm" => Language::Assembly,
            "ir" => Language::Ir,
            "json" => Language::Json,
            "ll" => Language::Llvm,
            _ => Language::Binary,
        }
    }

    /// The language of a file that claims this one. As with llc, the contents tell bitcode from text.
    pub fn given(self, contents: &[u8]) -> Language {
        let is_text =
            || !contents.is_empty() && !contents.contains(&0) && str::from_utf8(contents).is_ok();
        match contents {
            // The second is the wrapper that Apple's tools add.
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Language::Bitcode,
            _ if self == Language::Bitcode && is_text() => Language::Llvm,
            _ => self,
        }
    }

    /// Whether it is compiled by way of the IR.
    pub fn has_ir(self) -> bool {
        !matches!(self, Language::Assembly | Language::AssemblyWithMacros | Language::Binary)
    }
}

/// A file's name and contents.
#[derive(Clone, Debug)]
pub struct Input {
    /// For messages, and for finding the files that it includes.
    pub path: PathBuf,
    pub language: Language,
    pub contents: Vec<u8>,
}

impl Input {
    /// An input that need not exist as a file. The name's suffix gives the language.
    pub fn new(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Input {
        let (path, contents) = (path.into(), contents.into());
        Input { language: Language::of(&path).given(&contents), path, contents }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}
