//! Any bytes, as a file for the simulator to load or to disassemble.

#![no_main]

use cpu0_image::{Image, Listing};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Image::from_elf(bytes);
    if let Ok(listing) = Listing::of_elf(bytes) {
        cpu0_fuzz::list(&listing);
    }
});
