//! What the compiler needs from the world around it, and a world that is only a table of files.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

/// The folder in which the embedded headers appear to lie.
pub(crate) const BUILT_IN_FOLDER: &str = "<cpu0>";

/// The files that sources name, the date, and a place to keep the compiled C library.
pub trait Host: Send + Sync {
    /// A file for `#include`, `.include` or `.incbin`. After an error of kind `NotFound`, the search
    /// goes on in the next folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// One path for all the paths that lead to the same file, for `#pragma once`.
    fn identity(&self, path: &Path) -> PathBuf {
        let mut plain = PathBuf::new();
        for part in path.components().filter(|&part| part != Component::CurDir) {
            match part {
                Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
                _ => plain.push(part),
            }
        }
        plain
    }

    /// For `__DATE__` and `__TIME__`.
    fn seconds_since_1970(&self) -> u64 {
        0
    }

    /// What this very build of the compiler once gave to [`Host::keep`].
    fn kept(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    /// Offers an object of the C library, to save compiling it in a later process.
    fn keep(&self, _name: &str, _object: &[u8]) {}
}

/// A host with these files and no others.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<PathBuf, Vec<u8>>);

impl<P: Into<PathBuf>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> MemoryFiles {
        MemoryFiles(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect())
    }
}

impl Host for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.get(path).or_else(|| self.0.get(&self.identity(path)));
        file.cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }
}

/// A host's files and the built-in headers.
pub(crate) struct WithHeaders<'a>(pub &'a dyn Host);

impl cpu0_syntax::Files for WithHeaders<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Ok(name) = path.strip_prefix(BUILT_IN_FOLDER) else { return self.0.read(path) };
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        let header = cpu0_runtime::header(&parts.join("/")).ok_or(ErrorKind::NotFound)?;
        Ok(header.text.into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }
}
