//! Any bytes, as an object or an archive.

#![no_main]

use cpu0_elf::{Archive, Object};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(object) = Object::from_elf("input.o", bytes) {
        cpu0_fuzz::link(vec![object], &[]);
    } else if let Ok(archive) = Archive::parse("input.a", bytes) {
        let first = archive.members.first().map(|first| Object::clone(first));
        cpu0_fuzz::link(Vec::from_iter(first), &[archive]);
    }
});
