//! The text of the source files that an executable names.

use std::collections::BTreeMap;
use std::sync::Arc;

use cpu0_image::SourceLine;

/// Reads each file once, when it is first asked for.
pub struct Sources {
    read: fn(&str) -> Option<Vec<u8>>,
    files: BTreeMap<Arc<str>, Vec<String>>,
}

impl Sources {
    /// `read` gives the contents of the file at a path, if it can.
    pub fn new(read: fn(&str) -> Option<Vec<u8>>) -> Sources {
        Sources { read, files: BTreeMap::new() }
    }

    /// The text of a line, with no control character but tabs.
    pub fn text(&mut self, place: &SourceLine) -> Option<&str> {
        let lines = self.files.entry(place.file.clone()).or_insert_with(|| {
            let bytes = (self.read)(&place.file).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let clean = |line: &str| line.replace(|c: char| c.is_control() && c != '\t', " ");
            text.trim_start_matches('\u{feff}').lines().map(clean).collect()
        });
        lines.get(place.line.checked_sub(1)? as usize).map(String::as_str)
    }
}
