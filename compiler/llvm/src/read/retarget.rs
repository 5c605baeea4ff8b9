//! Gives a file another byte order, as `llc -march=cpu0el` does to what clang made for `mips`.

use itertools::Itertools;

use super::refusals::check_triple;
use super::tokens::{Kind, Tokens};

/// The text with its triple and data layout changed, unless they say this order already. Every line
/// keeps its number.
pub fn retarget(text: &[u8], little_endian: bool) -> Option<Vec<u8>> {
    let text = cpu0_text::decode(text);
    let mut lines = Vec::from_iter(text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec));
    let mut has_changed = false;
    for line in &mut lines {
        if let Some(new) = retarget_line(line, little_endian) {
            (*line, has_changed) = (new.into_bytes(), true);
        }
    }
    has_changed.then(|| lines.join(&b'\n'))
}

fn retarget_line(line: &[u8], little_endian: bool) -> Option<String> {
    let line = line.trim_ascii_start().strip_prefix(b"target")?;
    let [what, _, value, _end] = Tokens::new(line).ok()?.all[..] else { return None };
    let (order, architecture) = if little_endian { ("e", "cpu0el") } else { ("E", "cpu0") };
    let text = (value.kind == Kind::String).then(|| String::from_utf8_lossy(value.text))?;
    match what.word() {
        "triple" if check_triple(value).ok()? == Some(!little_endian) => {
            Some(format!("target triple = \"{architecture}\""))
        }
        "datalayout" if text.split('-').contains(&"E") == little_endian => {
            let rest = text.split('-').filter(|field| !["e", "E"].contains(field)).join("-");
            Some(format!("target datalayout = \"{order}-{rest}\""))
        }
        _ => None,
    }
}
