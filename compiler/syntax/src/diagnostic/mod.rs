//! Errors and warnings as values. A stage reports all that it finds; [`WarningOptions`] then chooses
//! what the user sees, and [`Diagnostic::resolve`] makes a [`Message`] of it.

mod message;
mod options;
mod resolve;

pub use message::{Message, Place, Severity};
pub use options::WarningOptions;
pub(crate) use options::{WarningPragma, WarningPragmaKind};

use crate::Span;

/// Which option turns a warning on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Default,
    /// `-Wall`
    All,
    /// `-Wextra`
    Extra,
    /// Only its own `-Wname`.
    Explicit,
}

/// A kind of warning. Each stage defines its own as constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// As in `-Wname` and `-Wno-name`: gcc's name, where it has one.
    pub name: &'static str,
    pub level: WarningLevel,
}

impl Warning {
    pub const fn new(name: &'static str, level: WarningLevel) -> Warning {
        Warning { name, level }
    }
}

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
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic {
            severity: Severity::Error,
            warning: None,
            span,
            message,
            notes: Vec::new(),
            hint: None,
        }
    }

    pub fn warning(warning: Warning, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            warning: Some(warning),
            ..Diagnostic::error(span, message)
        }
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
        self.hint = Some(hint.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
