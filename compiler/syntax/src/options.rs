//! What the caller tells the front end, and how the front end reaches files.

use std::io;
use std::path::{Path, PathBuf};

/// The files that `#include` can read. This crate does no input or output of its own.
pub trait Files {
    /// The contents of a file. With an error of kind `NotFound`, `NotADirectory` or `IsADirectory`, the
    /// search goes on in the next folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// One path for all the paths that lead to the same file, for `#pragma once`.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// The edition of C, as in `-std=`. It decides `__STDC_VERSION__` and the keywords. Syntax of later
/// editions that needs no new word or token is accepted in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    C17,
    /// Without `-std=`: C11, and all of C23 that leaves a C11 program its meaning.
    #[default]
    Mixed,
    C23,
}

impl Standard {
    /// Whether the forms that came with an edition are at home in this one.
    pub fn has(self, edition: Standard) -> bool {
        self >= edition.min(Standard::Mixed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// The argument of `-D`: `NAME`, `NAME=BODY` or `NAME(a,b)=BODY`.
    Define(String),
    /// The argument of `-U`.
    Undefine(String),
}

/// The default is `-O0` without `-std=`, for a hosted, big-endian cpu032II, with no folders to search.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In the order of the command line.
    pub macros: Vec<MacroOption>,
    /// `-iquote`: searched for `"file"`, after the folder of the including file.
    pub quote_folders: Vec<PathBuf>,
    /// `-I`: searched next, and first for `<file>`.
    pub include_folders: Vec<PathBuf>,
    /// `-isystem`, then the folder of the built-in headers: searched last. Their files draw no warnings.
    pub system_folders: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-fmacro-prefix-map=OLD=NEW`, in the order of the command line: in `__FILE__` and
    /// `__BASE_FILE__`, the last `OLD` that starts the name is replaced by its `NEW`.
    pub prefix_map: Vec<(String, String)>,
    pub standard: Standard,
    /// `-std=cNN` and not `gnuNN`: `asm` is a plain identifier. Before C23 so is `typeof`, and trigraphs work.
    pub strict: bool,
    /// `-fgnu89-inline` or its opposite. Without either, only C89 has GNU's older `inline`.
    pub gnu_inline: Option<bool>,
    pub little_endian: bool,
    /// The CPU is cpu032I and not cpu032II.
    pub cpu032_i: bool,
    pub freestanding: bool,
    pub position_independent: bool,
    /// Defines `__OPTIMIZE__`.
    pub optimize: bool,
    /// Defines `__OPTIMIZE_SIZE__`.
    pub optimize_size: bool,
    /// The input is a `.S` file: `#` may start a comment, and `$` is no letter.
    pub assembler: bool,
    /// Seconds since 1970, for `__DATE__` and `__TIME__`. No clock is read, so that builds repeat.
    pub timestamp: u64,
}
