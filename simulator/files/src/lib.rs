//! How the command lines read and write their users' files. No engine depends on this crate.
//!
//! An output is first *claimed*, which refuses a path that would cost the user a file. It is then
//! written whole or not at all, and no signal that can be held back leaves a draft behind.

mod outputs;
mod replace;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use outputs::{Output, Outputs, is_stream};
pub use replace::{exit, replace, without_signals};

/// Reads a file of up to `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_to_end(File::open(path)?, limit)
}

/// Stops past `limit` bytes, so that a device without an end does not fill the memory.
pub fn read_to_end(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// The cause of a failed system call, without its number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(text.clone(), |(cause, _)| cause.to_lowercase())
}
