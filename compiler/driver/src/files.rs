//! Reading files, with the built-in headers among them, and writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// The folder in which the embedded headers appear to lie.
pub(crate) const BUILT_IN_FOLDER: &str = "<cpu0>";

/// Reading stops here, so that a device without an end does not fill the memory.
const LARGEST_FILE: u64 = 256 << 20;

/// The disk and the built-in headers, for the preprocessor.
pub(crate) struct Disk;

impl cpu0_syntax::Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Ok(name) = path.strip_prefix(BUILT_IN_FOLDER) else { return read_included(path) };
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        let header = cpu0_runtime::header(&parts.join("/")).ok_or(ErrorKind::NotFound)?;
        Ok(header.text.into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_to_end(File::open(path)?)
}

/// Reads a file that another one names. A device or a pipe might never end, or never start.
pub(crate) fn read_included(path: &Path) -> io::Result<Vec<u8>> {
    if path != Path::new("/dev/null") && is_stream(path) {
        return Err(io::Error::other("it is not a regular file"));
    }
    read(path)
}

pub(crate) fn read_to_end(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    Ok(bytes)
}

/// Whether the path names a device or a pipe, which can be written but not replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || ["/dev/stdout", "/dev/stderr"].iter().any(|name| path == Path::new(name))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Writes a new file beside `path` and renames it, so that the old one survives any failure.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::OpenOptions::new().append(true).open(path)?.write_all(bytes);
    }
    // A symbolic link stays, and its target changes.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().prefix(".cpu0cc-").make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
