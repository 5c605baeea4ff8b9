//! Diagnostics as text. The first line has gcc's form, which editors know how to follow.

use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::{Position, SourceMap, Span};

/// Longer trails of macros or includes lose their middle.
const TRAIL_SHOWN: usize = 6;
/// How many bytes of a long line are shown on each side of the caret.
const CONTEXT_SHOWN: usize = 300;

impl Diagnostic {
    /// The include trail, the message, the source line with a caret, the macro trail, the notes and
    /// the hint. Ends with a newline.
    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let mut page = Page { sources, colour, text: String::new() };
        let kind = match self.severity {
            Severity::Error => Kind::Error,
            Severity::Warning => Kind::Warning,
        };
        let option = match (self.warning, self.severity) {
            (Some(warning), Severity::Error) => format!(" [-Werror={}]", warning.name),
            (Some(warning), Severity::Warning) => format!(" [-W{}]", warning.name),
            (None, _) => String::new(),
        };
        page.include_trail(self.span.start);
        page.entry(kind, self.span, &format!("{}{option}", self.message));
        if let Some(hint) = &self.hint {
            page.heading(Kind::Hint, "  ", hint);
        }
        page.macro_trail(self.span);
        for note in &self.notes {
            page.entry(Kind::Note, note.span, &note.message);
        }
        page.text
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Error,
    Warning,
    Note,
    Hint,
}

impl Kind {
    fn appearance(self) -> (&'static str, AnsiColor, Level<'static>) {
        match self {
            Kind::Error => ("error", AnsiColor::BrightRed, Level::ERROR),
            Kind::Warning => ("warning", AnsiColor::Yellow, Level::WARNING),
            Kind::Note => ("note", AnsiColor::BrightGreen, Level::NOTE),
            Kind::Hint => ("hint", AnsiColor::BrightCyan, Level::HELP),
        }
    }
}

struct Page<'a> {
    sources: &'a SourceMap,
    colour: bool,
    text: String,
}

impl Page<'_> {
    fn include_trail(&mut self, position: Position) {
        let includers =
            self.sources.include_trail(position).filter_map(|at| self.sources.location(at));
        for at in shortened(includers.collect()).iter().rev() {
            _ = writeln!(self.text, "In file included from {}:{}:", printable(at.file), at.line);
        }
    }

    fn macro_trail(&mut self, span: Span) {
        let mut steps = Vec::new();
        let mut inner = span;
        while let Some(expansion) = self.sources.expansion(inner.start) {
            steps.push((inner, expansion.call));
            inner = expansion.call;
        }
        for (inner, call) in shortened(steps).into_iter().rev() {
            let Some((inclusion, offset)) = self.sources.find(self.sources.spelling(call.start))
            else {
                continue;
            };
            let rest = &inclusion.text.bytes()[offset..];
            let name = String::from_utf8_lossy(
                &rest[..rest.len().min((call.end.0 - call.start.0) as usize)],
            );
            let start = self.sources.spelling(inner.start);
            let end = Position(self.sources.spelling(inner.last()).0 + 1);
            self.entry(Kind::Note, Span { start, end }, &format!("expanded from macro '{name}'"));
        }
    }

    fn entry(&mut self, kind: Kind, span: Span, message: &str) {
        let Some(at) = self.sources.location(span.start) else {
            return self.heading(kind, "", message);
        };
        self.heading(kind, &format!("{}:{}:{}: ", printable(at.file), at.line, at.column), message);
        let Some((line, marked)) = self.excerpt(span) else { return };
        let snippet = Snippet::source(&line)
            .line_start(at.line as usize)
            .annotation(AnnotationKind::Primary.span(marked));
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        let drawn = renderer.render(&[Group::with_level(kind.appearance().2).element(snippet)]);
        // The first row is an empty gutter.
        for row in drawn.lines().skip(1) {
            _ = writeln!(self.text, " {row}");
        }
    }

    fn heading(&mut self, kind: Kind, place: &str, message: &str) {
        let (word, colour, _) = kind.appearance();
        let (bold, accent) = match self.colour {
            true => (Style::new().bold(), colour.on_default().bold()),
            false => (Style::new(), Style::new()),
        };
        _ = writeln!(
            self.text,
            "{bold}{place}{bold:#}{accent}{word}:{accent:#} {}",
            printable(message)
        );
    }

    /// The line on which a span starts, and the part of it that the span covers.
    fn excerpt(&self, span: Span) -> Option<(String, Range<usize>)> {
        let (first, last) = (self.outermost(span.start.span()), self.outermost(span.last().span()));
        let (inclusion, start) = self.sources.find(first.start)?;
        let line = inclusion.text.line_range(inclusion.text.line_index(start));
        let length = (last.end.0.max(first.end.0) - first.start.0) as usize;
        let end = line.end.min(start + length.min(CONTEXT_SHOWN)).max(start);
        let piece = |range: Range<usize>| String::from_utf8_lossy(&inclusion.text.bytes()[range]);
        let before = piece(line.start.max(start.saturating_sub(CONTEXT_SHOWN))..start);
        let marked = if start == end { " ".into() } else { piece(start..end) };
        let after = piece(end..line.end.clamp(end, end + CONTEXT_SHOWN));
        Some((format!("{before}{marked}{after}"), before.len()..before.len() + marked.len()))
    }

    /// The name of the outermost macro call that produced a span, or the span itself.
    fn outermost(&self, mut span: Span) -> Span {
        while let Some(expansion) = self.sources.expansion(span.start) {
            span = expansion.call;
        }
        span
    }
}

fn shortened<T>(mut trail: Vec<T>) -> Vec<T> {
    if trail.len() > TRAIL_SHOWN {
        trail.drain(TRAIL_SHOWN / 2..trail.len() - TRAIL_SHOWN / 2);
    }
    trail
}

/// Keeps control characters in the user's text from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
