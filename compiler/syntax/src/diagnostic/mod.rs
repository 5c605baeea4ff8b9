//! Errors and warnings as values. A stage reports all that it finds; [`WarningOptions`] then chooses
//! what the user sees, and [`Diagnostic::resolve`] makes a [`Message`] of it.

pub(crate) mod message;
mod options;
mod resolve;
pub mod warnings;

pub use message::{Message, Place, Severity};
pub use options::WarningOptions;
pub(crate) use options::is_known;

pub use warnings::Warning;

use crate::{Span, Standard};

/// Another place that bears on a diagnostic, such as an earlier definition.
#[derive(Clone, Debug)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Set for every warning, also one that `-Werror` has made an error.
    pub warning: Option<Warning>,
    pub span: Span,
    /// In lower case and without a full stop, with code in single quotes.
    pub message: String,
    pub notes: Vec<Note>,
    /// What the user might do about it.
    pub hint: Option<Box<str>>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let (severity, message) = (Severity::Error, message.into());
        Diagnostic { severity, warning: None, span, message, notes: Vec::new(), hint: None }
    }

    pub fn warning(warning: Warning, span: Span, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(span, message);
        Diagnostic { severity: Severity::Warning, warning: Some(warning), ..error }
    }

    /// For `-pedantic`: something that no edition of the standard has.
    pub fn extension(span: Span, what: &str) -> Diagnostic {
        Diagnostic::warning(warnings::PEDANTIC, span, format!("{what} is not standard C"))
    }

    /// For `-pedantic`: something that came with a later edition than the one asked for.
    pub fn since(edition: Standard, span: Span, what: &str) -> Diagnostic {
        Diagnostic::warning(warnings::PEDANTIC, span, format!("{what} needs {edition:?}"))
    }

    pub(crate) fn too_many_errors() -> Diagnostic {
        Diagnostic::error(Span::default(), "too many errors; stopping here")
    }

    #[must_use]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { span, message: message.into() });
        self
    }

    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into().into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
