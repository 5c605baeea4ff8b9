//! The engine's edge, for programs that run where there is a disk and a clock.

use crate::{Compiler, Error, Host, Input, LARGEST_FILE, Options, Result};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// A host with this computer's files and date.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Host for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let entry = fs::metadata(path)?;
        // Windows would say that access is denied, which ends the search for a header.
        if entry.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A device or a pipe might never end, or never start.
        if !entry.is_file() && path != Path::new("/dev/null") {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_to_end(File::open(path)?)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    fn seconds_since_1970(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
    }
}

impl Compiler {
    /// A compiler that finds included files on the [`Disk`].
    pub fn new(options: Options) -> Compiler {
        Compiler::with_host(options, Arc::new(Disk))
    }
}

impl Input {
    /// The file at `path`, whose suffix or first bytes give the language.
    pub fn read(path: impl Into<PathBuf>) -> Result<Input> {
        let path = path.into();
        match File::open(&path).and_then(read_to_end) {
            Ok(contents) => Ok(Input::new(path, contents)),
            Err(error) => Err(Error::new(format_args!("cannot read {}: {error}", path.display()))),
        }
    }
}

fn read_to_end(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    Ok(bytes)
}
