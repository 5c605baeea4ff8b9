//! Failures. Each stage has its own kind of error, and here they all become [`Message`]s.

use cpu0_elf::Culprit;
use cpu0_ir::{Linkage, Location, Module, Op, Value};
use cpu0_syntax::{Message, Place, Severity};
use itertools::Itertools;
use std::fmt;

/// The most of a line that is shown under a message.
const LONGEST_EXCERPT: usize = 400;

/// One or more errors, with the warnings that came between them. `{:#}` displays them in colour.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub messages: Vec<Message>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that belongs to no line.
    pub fn new(text: impl ToString) -> Error {
        Error::at(None, text)
    }

    pub(crate) fn at(place: Option<Place>, text: impl ToString) -> Error {
        Error { messages: vec![Message::new(Severity::Error, place, text)] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.messages.iter().try_for_each(|message| message.fmt(out))
    }
}

/// Shows the text as it is, so that a failed `unwrap` can be read.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Error {}

impl From<cpu0_elf::Errors> for Error {
    fn from(errors: cpu0_elf::Errors) -> Error {
        link_error(errors, &[])
    }
}

impl From<cpu0_elf::Error> for Error {
    fn from(error: cpu0_elf::Error) -> Error {
        vec![error].into()
    }
}

/// The linker's errors. One about an undefined symbol points at a use in these modules' source.
pub(crate) fn link_error(errors: cpu0_elf::Errors, modules: &[&Module]) -> Error {
    let render = |mut error: cpu0_elf::Error| {
        if let Some(Culprit::Undefined { name, hint }) = error.culprit.as_deref_mut()
            && let Some(feature) = cpu0_runtime::missing_feature(name).filter(|_| hint.is_empty())
        {
            *hint = format!("; the C library does not support {feature}");
            error.message += hint;
        }
        if let Some(Culprit::Undefined { name, hint }) = error.culprit.as_deref()
            && let place @ Some(_) = modules.iter().find_map(|module| first_use(module, name))
        {
            return Message::new(
                Severity::Error,
                place,
                format!("undefined symbol `{name}`{hint}"),
            );
        }
        elf_message(Severity::Error, error)
    };
    Error { messages: errors.into_iter().map(render).collect() }
}

/// The place of an instruction that names the external symbol.
fn first_use(module: &Module, name: &str) -> Option<Place> {
    let symbol = module.find(name).filter(|&it| module.symbols[it].linkage != Linkage::Internal)?;
    module.functions.iter().find_map(|body| {
        let is_it = |operand: &Value| body[*operand] == Op::Global(symbol);
        let mut users = body.instructions().filter(|&it| body[it].operands().iter().any(is_it));
        users.find_map(|value| place_in_module(module, body.values[value].location))
    })
}

pub(crate) fn elf_message(severity: Severity, error: cpu0_elf::Error) -> Message {
    let place = error.place.map(|at| place_in_line(at.file, [at.line, at.column], &at.text));
    Message::new(severity, place, error.message)
}

/// A place that marks the word at its column in `text`, the line.
pub(crate) fn place_in_line(file: String, [line, column]: [u32; 2], text: &str) -> Place {
    let excerpt = (text.len() <= LONGEST_EXCERPT && !text.trim().is_empty()).then(|| {
        // The blank is there to be marked when something is missing at the end.
        let text = cpu0_text::printable(text) + " ";
        let start = text.floor_char_boundary((column as usize).clamp(1, text.len()) - 1);
        let word = text[start..].find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c));
        let end = text.ceil_char_boundary(start + word.unwrap_or(0).max(1));
        (text, start..end)
    });
    Place { file, line, column, excerpt }
}

/// Where in the source an instruction came from, if that is known.
pub(crate) fn place_in_module(module: &Module, location: Location) -> Option<Place> {
    let Location { file, line, column } = location;
    let file = module.files.get(usize::from(file)).filter(|_| line != 0)?;
    Some(Place { file: file.to_string(), line, column: column.into(), excerpt: None })
}

/// All the values, or else all the errors.
pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (values, errors): (_, Vec<_>) = results.into_iter().partition_result();
    let messages = errors.into_iter().flat_map(|error| error.messages).collect_vec();
    if messages.is_empty() { Ok(values) } else { Err(Error { messages }) }
}
