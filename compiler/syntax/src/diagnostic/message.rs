//! What the user is told, as a value that needs no other to be understood. Every stage's errors end
//! up in this form, so that a terminal and an editor can each show them in their own way.

use std::fmt;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cpu0_text::printable;

/// An error, a warning, or a note on one. It is displayed in gcc's form, which editors know how to
/// follow, and with `{:#}` in colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub place: Option<Place>,
    pub text: String,
    /// The `#include` lines that led to the place, outermost first.
    pub included_from: Vec<Place>,
    /// Hints, the macros that were expanded, and other places that bear on it.
    pub notes: Vec<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
    Hint,
}

/// Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The line's text, and the bytes of it that are meant.
    pub excerpt: Option<(String, Range<usize>)>,
}

impl Message {
    pub fn new(severity: Severity, place: Option<Place>, text: impl ToString) -> Message {
        let (included_from, notes) = Default::default();
        Message { severity, place, text: text.to_string(), included_from, notes }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, colour, level) = match self.severity {
            Severity::Error => ("error", AnsiColor::BrightRed, Level::ERROR),
            Severity::Warning => ("warning", AnsiColor::Yellow, Level::WARNING),
            Severity::Note => ("note", AnsiColor::BrightGreen, Level::NOTE),
            Severity::Hint => ("hint", AnsiColor::BrightCyan, Level::HELP),
        };
        let (bold, accent, renderer) = match out.alternate() {
            true => (Style::new().bold(), colour.on_default().bold(), Renderer::styled()),
            false => (Style::new(), Style::new(), Renderer::plain()),
        };
        for Place { file, line, .. } in &self.included_from {
            writeln!(out, "In file included from {}:{line}:", printable(file))?;
        }
        let origin = match &self.place {
            Some(Place { file, line, column, .. }) => {
                format!("{}:{line}:{column}:", printable(file))
            }
            None if self.severity == Severity::Hint => " ".to_owned(),
            None => "cpu0cc:".to_owned(),
        };
        let text = printable(&self.text);
        writeln!(out, "{bold}{origin}{bold:#} {accent}{word}:{accent:#} {text}")?;
        if let Some(Place { line, excerpt: Some((text, marked)), .. }) = &self.place {
            let snippet = Snippet::source(text)
                .line_start(*line as usize)
                .annotation(AnnotationKind::Primary.span(marked.clone()));
            // The first row is an empty gutter.
            for row in renderer.render(&[Group::with_level(level).element(snippet)]).lines().skip(1)
            {
                writeln!(out, " {}", row.trim_end())?;
            }
        }
        self.notes.iter().try_for_each(|note| note.fmt(out))
    }
}
