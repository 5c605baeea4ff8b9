//! What the fuzz targets share. None of them reads or writes a file.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use cpu0_elf::{Archive, LinkOptions, Linkable, Object};
use cpu0_image::{Image, Listing};
use cpu0_isa::Endian;
use cpu0_syntax::{Diagnostic, Preprocessed, SourceMap};

/// The built-in headers, and the input itself as `input.c`.
struct Files<'a>(&'a [u8]);

impl cpu0_syntax::Files for Files<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let header =
            path.strip_prefix("include").ok().and_then(Path::to_str).and_then(cpu0_runtime::header);
        match header {
            Some(header) => Ok(header.text.into()),
            None if path == Path::new("input.c") => Ok(self.0.to_vec()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }
}

pub fn preprocess(text: &[u8]) -> Preprocessed {
    let options =
        cpu0_syntax::Options { system_folders: vec!["include".into()], ..Default::default() };
    cpu0_syntax::preprocess(Path::new("input.c"), text.to_vec(), &options, &Files(text))
}

pub fn render(diagnostics: &[Diagnostic], sources: &SourceMap) {
    for diagnostic in diagnostics.iter().take(3) {
        assert!(!diagnostic.resolve(sources).to_string().is_empty());
    }
}

/// Links objects alone, and loads the result. An undefined symbol gets a definition, so that the
/// linker goes on to relocate.
pub fn link(objects: Vec<Object>, archives: &[Archive]) {
    let endian = objects.first().map_or(Endian::Big, Object::endian);
    let define = |name: &&str| {
        let text = format!(".globl {name}\n{name}: nop\n");
        let options = cpu0_elf::AssemblerOptions { endian, ..Default::default() };
        cpu0_elf::assemble_text("library", text.as_bytes(), &options).ok().map(Arc::new)
    };
    let library = |names: &[&str]| Ok(names.iter().filter_map(define).collect());
    let archives = archives.iter().cloned().map(Linkable::Archive);
    let files = Vec::from_iter(objects.into_iter().map(Linkable::from).chain(archives));
    let options = LinkOptions { endian, keep_everything: true, ..Default::default() };
    if let Ok(executable) = cpu0_elf::link(&files, &library, &options) {
        _ = Image::from_elf(&executable.to_elf());
    }
}

/// Disassembles until a page is full, since a small file may describe a vast program.
pub fn list(listing: &Listing) {
    _ = listing.write(&mut &mut [0; 16 << 10][..], true);
}
