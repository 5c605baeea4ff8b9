//! Packs standard input in the xz format, which makes the engines a quarter smaller than gzip does.

use std::io::{self, Write};

use lzma_rust2::{CheckType, XzOptions, XzWriter};

fn main() -> io::Result<()> {
    let mut options = XzOptions::with_preset(6);
    // It is the check that the page's decoder knows.
    options.check_type = CheckType::Crc32;
    // WebAssembly's instructions are not aligned, so a byte's position tells nothing.
    options.lzma_options.pb = 0;
    let mut packer = XzWriter::new(io::stdout().lock(), options)?;
    io::copy(&mut io::stdin().lock(), &mut packer)?;
    packer.finish()?.flush()
}
