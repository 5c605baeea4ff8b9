//! Translation phases 1 and 2 (C11 5.1.1.2): from the bytes of a file to the text that the lexer reads.
//!
//! Afterwards every line ends in `\n`, and there is no byte-order mark, trigraph or backslash-newline,
//! so the lexer need not know of any. The places of the removed newlines are kept, for line numbers.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::{memchr, memchr_iter, memmem};

pub(crate) struct Text {
    bytes: Vec<u8>,
    /// The offsets at which a backslash-newline was removed.
    splices: Vec<u32>,
    /// Where each line of the file starts. Most headers are never asked for a line.
    line_starts: OnceLock<Vec<u32>>,
}

impl Text {
    pub fn new(raw: Vec<u8>, trigraphs: bool) -> Text {
        let mut bytes = cpu0_text::decode(&raw);
        if trigraphs {
            bytes = replace_trigraphs(&bytes);
        }
        // Old editors on DOS end a file with Ctrl-Z.
        bytes.pop_if(|last| *last == 0x1a);
        let splices = splice_lines(&mut bytes);
        if bytes.last() != Some(&b'\n') {
            bytes.push(b'\n');
        }
        Text { bytes, splices, line_starts: OnceLock::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The line of the file that holds an offset, counted from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset) - 1
    }

    /// The offsets of a line, without its newline.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[index] as usize;
        let end = starts.get(index + 1).map_or(self.bytes.len(), |&next| next as usize);
        start..end - usize::from(self.bytes[start..end].ends_with(b"\n"))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(memchr_iter(b'\n', &self.bytes).map(|newline| newline as u32 + 1));
            starts.extend(&self.splices);
            // The stable sort merges two sorted runs in linear time.
            starts.sort();
            starts
        })
    }
}

fn replace_trigraphs(bytes: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some(found) = memmem::find(rest, b"??") {
        replaced.extend_from_slice(&rest[..found]);
        let trigraph = rest.get(found + 2).and_then(|&third| memchr(third, b"=(/)'<!>-"));
        replaced.push(trigraph.map_or(b'?', |index| b"#[\\]^{|}~"[index]));
        rest = &rest[found + if trigraph.is_some() { 3 } else { 1 }..];
    }
    replaced.extend_from_slice(rest);
    replaced
}

/// Removes each backslash-newline in place. Like gcc, it forgives blanks between the two.
fn splice_lines(bytes: &mut Vec<u8>) -> Vec<u32> {
    let mut splices = Vec::new();
    let (mut kept, mut unmoved, mut searched) = (0, 0, 0);
    while let Some(found) = memchr(b'\\', &bytes[searched..]) {
        let backslash = searched + found;
        let blanks = bytes[backslash + 1..].iter().take_while(|byte| b" \t".contains(byte)).count();
        searched = backslash + 1 + blanks;
        if bytes.get(searched) == Some(&b'\n') {
            bytes.copy_within(unmoved..backslash, kept);
            kept += backslash - unmoved;
            unmoved = searched + 1;
            splices.push(kept as u32);
        }
    }
    bytes.drain(kept..unmoved);
    splices
}
