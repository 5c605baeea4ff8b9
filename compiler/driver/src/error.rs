//! Failures, as the text that the user is to see.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::{self, Write};

/// One or more rendered diagnostics.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    /// Whole lines.
    pub(crate) text: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.trim_end())
    }
}

/// Shows the text as it is, so that a failed `unwrap` can be read.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// Writes messages in the form of the front end's.
#[derive(Clone, Copy)]
pub(crate) struct Painter {
    pub colour: bool,
}

/// The most of a line that is shown under a message.
const LONGEST_EXCERPT: usize = 400;

impl Painter {
    /// An error that belongs to no line.
    pub fn error(self, message: impl fmt::Display) -> Error {
        self.error_at("cpu0cc", message)
    }

    pub fn error_at(self, place: &str, message: impl fmt::Display) -> Error {
        Error { text: self.heading(place, "error", AnsiColor::BrightRed, &message.to_string()) }
    }

    pub fn warning(self, message: impl fmt::Display) -> String {
        self.heading("cpu0cc", "warning", AnsiColor::Yellow, &message.to_string())
    }

    /// An error with its line of source and a caret. Lines and columns count from 1.
    pub fn error_in_line(
        self,
        file: &str,
        [line, column]: [u32; 2],
        source: &str,
        message: &str,
    ) -> Error {
        let mut error = self.error_at(&format!("{file}:{line}:{column}"), message);
        if source.len() <= LONGEST_EXCERPT && !source.trim().is_empty() {
            let source = printable(source) + " ";
            let start = source.floor_char_boundary((column as usize).clamp(1, source.len()) - 1);
            let word =
                source[start..].find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c));
            let end = source.ceil_char_boundary(start + word.unwrap_or(0).max(1));
            let snippet = Snippet::source(&source)
                .line_start(line as usize)
                .annotation(AnnotationKind::Primary.span(start..end));
            let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
            // The first row is an empty gutter.
            for row in
                renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]).lines().skip(1)
            {
                _ = writeln!(error.text, " {}", row.trim_end());
            }
        }
        error
    }

    /// The errors of the assembler or the linker.
    pub fn elf_errors(self, errors: impl Into<cpu0_elf::Errors>) -> Error {
        let render = |error: cpu0_elf::Error| match error.place {
            Some(place) => self.error_in_line(
                &place.file,
                [place.line, place.column],
                &place.text,
                &error.message,
            ),
            None => self.error(error.message),
        };
        Error { text: errors.into().into_iter().map(|error| render(error).text).collect() }
    }

    pub fn elf_warning(self, warning: &cpu0_elf::Error) -> String {
        let Some(cpu0_elf::Place { file, line, column, .. }) = &warning.place else {
            return self.warning(&warning.message);
        };
        let place = format!("{file}:{line}:{column}");
        self.heading(&place, "warning", AnsiColor::Yellow, &warning.message)
    }

    fn heading(self, place: &str, word: &str, colour: AnsiColor, message: &str) -> String {
        let (bold, accent) = match self.colour {
            true => (Style::new().bold(), colour.on_default().bold()),
            false => (Style::new(), Style::new()),
        };
        format!(
            "{bold}{}:{bold:#} {accent}{word}:{accent:#} {}\n",
            printable(place),
            printable(message)
        )
    }
}

/// Keeps a file's bytes from steering the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' && c != '\n' { '?' } else { c }).collect()
}

/// All the values, or else all the errors.
pub(crate) fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut text) = (Vec::new(), String::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => text += &error.text,
        }
    }
    if text.is_empty() { Ok(values) } else { Err(Error { text }) }
}

/// The cause of a failed system call, without its number.
pub(crate) fn cause(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// "; did you mean ...?" if one of the candidates is close to the word.
pub(crate) fn suggestion<T: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = T>,
) -> String {
    let distance = |candidate: &T| {
        strsim::osa_distance(&word.to_lowercase(), &candidate.as_ref().to_lowercase())
    };
    let closest = candidates.into_iter().min_by_key(distance);
    let close = closest.filter(|candidate| distance(candidate) <= word.len().div_ceil(4));
    close.map_or_else(String::new, |candidate| format!("; did you mean '{}'?", candidate.as_ref()))
}
