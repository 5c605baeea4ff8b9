//! Cuts the arguments of a macro apart as GNU as does: first all blanks go that do not part two
//! words, and then a comma or a blank ends an argument. So `m 1 2` has two, and `m 1 -2` has one.

use super::cursor::{Cursor, is_word_byte};
use crate::source::quoted_length;

/// The places in `text` that lie in no string or character constant, and the starts of those.
pub(super) fn unquoted(text: &[u8]) -> impl Iterator<Item = usize> {
    let next = |&at: &usize| Some(at + quoted_length(text.get(at..)?).unwrap_or(1));
    std::iter::successors(Some(0), next).take_while(|&at| at < text.len())
}

/// The text with one blank between words, and none elsewhere.
pub(super) fn squeeze(text: &[u8]) -> Vec<u8> {
    let is_wordlike = |byte: &u8| is_word_byte(*byte) || b"\"'\\".contains(byte);
    let mut squeezed = Vec::new();
    for at in unquoted(text) {
        let rest = &text[at..];
        if !rest[0].is_ascii_whitespace() {
            squeezed.extend(&rest[..quoted_length(rest).unwrap_or(1)]);
        } else if squeezed.last().is_some_and(is_wordlike) && rest.get(1).is_some_and(is_wordlike) {
            squeezed.push(b' ');
        }
    }
    squeezed
}

/// One argument of squeezed text, without its quotes. Passes the comma after it.
pub(super) fn argument<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let text = cursor.rest();
    let mut depth = 0u32;
    let ends_here = |&at: &usize| {
        match text[at] {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        text[at] == b',' || text[at] == b' ' && depth == 0 || text[0] == b'"' && at > 0
    };
    let length = unquoted(text).find(ends_here).unwrap_or(text.len());
    cursor.advance(length);
    cursor.eat(",");
    match &text[..length] {
        [b'"', inner @ .., b'"'] => inner,
        whole => whole,
    }
}
