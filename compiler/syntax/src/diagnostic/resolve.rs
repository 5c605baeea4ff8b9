//! From a diagnostic's spans to files, lines and excerpts, back through macros and includes.

use std::ops::Range;

use super::{Diagnostic, Message, Place, Severity};
use crate::{Position, SourceMap, Span};

/// Longer trails of macros or includes lose their middle.
const TRAIL_SHOWN: usize = 6;
/// How many bytes of a long line are shown on each side of the caret.
const CONTEXT_SHOWN: usize = 300;

impl Diagnostic {
    /// The diagnostic in a form that outlives the source map.
    pub fn resolve(&self, sources: &SourceMap) -> Message {
        let option = match (self.warning, self.severity) {
            (Some(warning), Severity::Error) => format!(" [-Werror={}]", warning.name),
            (Some(warning), _) => format!(" [-W{}]", warning.name),
            (None, _) => String::new(),
        };
        let includers = sources.include_trail(self.span.start);
        let includers = shortened(includers.filter_map(|at| sources.place(at.span())).collect());
        let hint = self.hint.iter().map(|hint| Message::new(Severity::Hint, None, hint));
        let notes = self.notes.iter().map(|note| sources.note(note.span, &note.message));
        Message {
            severity: self.severity,
            place: sources.place(self.span),
            text: format!("{}{option}", self.message),
            included_from: includers.into_iter().rev().collect(),
            notes: hint.chain(sources.macro_trail(self.span)).chain(notes).collect(),
        }
    }
}

impl SourceMap {
    /// A note for each macro that the span came through, outermost first.
    fn macro_trail(&self, span: Span) -> impl Iterator<Item = Message> {
        let mut steps = Vec::new();
        let mut inner = span;
        while let Some(expansion) = self.expansion(inner.start) {
            steps.push((inner, expansion.call));
            inner = expansion.call;
        }
        shortened(steps).into_iter().rev().map(|(inner, call)| {
            let rest = self.text_from(call.start);
            let length = rest.len().min((call.end.0 - call.start.0) as usize);
            let name = String::from_utf8_lossy(&rest[..length]);
            let start = self.spelling(inner.start);
            let end = Position(self.spelling(inner.last()).0 + 1);
            self.note(Span { start, end }, &format!("expanded from macro '{name}'"))
        })
    }

    fn note(&self, span: Span, text: &str) -> Message {
        Message::new(Severity::Note, self.place(span), text)
    }

    fn place(&self, span: Span) -> Option<Place> {
        let at = self.location(span.start)?;
        let (file, excerpt) = (at.file.to_owned(), self.excerpt(span));
        Some(Place { file, line: at.line, column: at.column, excerpt })
    }

    /// The line on which a span starts, and the part of it that the span covers.
    fn excerpt(&self, span: Span) -> Option<(String, Range<usize>)> {
        let (first, last) = (self.outermost(span.start.span()), self.outermost(span.last().span()));
        let (inclusion, start) = self.find(first.start)?;
        let line = inclusion.text.line_range(inclusion.text.line_index(start));
        let length = (last.end.0.max(first.end.0) - first.start.0) as usize;
        let end = line.end.min(start + length.min(CONTEXT_SHOWN)).max(start);
        let piece = |range: Range<usize>| String::from_utf8_lossy(&inclusion.text.bytes()[range]);
        let before = piece(line.start.max(start.saturating_sub(CONTEXT_SHOWN))..start);
        let marked = if start == end { " ".into() } else { piece(start..end) };
        let after = piece(end..line.end.clamp(end, end + CONTEXT_SHOWN));
        Some((format!("{before}{marked}{after}"), before.len()..before.len() + marked.len()))
    }
}

fn shortened<T>(mut trail: Vec<T>) -> Vec<T> {
    if trail.len() > TRAIL_SHOWN {
        trail.drain(TRAIL_SHOWN / 2..trail.len() - TRAIL_SHOWN / 2);
    }
    trail
}
