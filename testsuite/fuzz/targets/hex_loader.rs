//! Any text, as `cpu0.hex` and as `cpu0.config`.

#![no_main]

use cpu0_image::{Image, Listing};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(image) = Image::from_hex(text, Image::endian_from_config(text).unwrap_or_default()) {
        cpu0_fuzz::list(&Listing::of_image(&image));
    }
});
