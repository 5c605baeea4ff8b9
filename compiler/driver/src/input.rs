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
    /// An ELF object or an archive of them.
    Binary,
}

impl Language {
    /// What the file's suffix says. As with gcc, an unknown one is left to the linker.
    pub fn of(path: &Path) -> Language {
        let suffix = path.extension().unwrap_or_default().to_string_lossy();
        match &*suffix.to_ascii_lowercase() {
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

    /// Whether it is compiled by way of the IR.
    pub fn has_ir(self) -> bool {
        matches!(self, Language::C | Language::Ir | Language::Json | Language::Llvm)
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
        let path = path.into();
        Input { language: Language::of(&path), path, contents: contents.into() }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}
