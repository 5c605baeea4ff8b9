//! Memory images for the Verilog core, in the format of `$readmemh`.

use super::Executable;
use crate::{Error, SymbolType};
use cpu0_isa::Endian;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The reference machine's memory.
const MEMORY: u32 = 16 << 20;

impl Executable {
    /// The text of `cpu0.hex`: a word a line, with its address. `.bss` is spelled out, because the
    /// core's memory starts as all ones.
    pub fn to_hex(&self) -> Result<String, Error> {
        let end = self.loaded().last().map_or(0, |section| section.address + section.size);
        if end > MEMORY {
            return Err(Error::new(format!(
                "the program takes {end} bytes, but the core has only 16 MiB"
            )));
        }
        if self.entry != 0 {
            return Err(Error::new(format!(
                "the core starts at address 0, but `_start` is at {:#x}",
                self.entry
            )));
        }
        let mut image = self.image();
        image.resize(end.next_multiple_of(4) as usize, 0);
        let named = self.symbols.iter().filter(|symbol| symbol.kind != SymbolType::None);
        let names: BTreeMap<_, _> = named.map(|symbol| (symbol.address, &symbol.name)).collect();
        let mut text = String::new();
        for ([a, b, c, d], address) in image.as_chunks().0.iter().zip((0u32..).step_by(4)) {
            if let Some(name) = names.get(&address) {
                _ = writeln!(text, "// {}", name.escape_default());
            }
            _ = writeln!(text, "/* {address:6x} */ {a:02x} {b:02x} {c:02x} {d:02x}");
        }
        Ok(text)
    }

    /// The text of `cpu0.config`, which tells the core the byte order.
    pub fn hex_config(&self) -> String {
        format!(
            "{} /* 0: big-endian, 1: little-endian */\n",
            u8::from(self.endian == Endian::Little)
        )
    }
}
