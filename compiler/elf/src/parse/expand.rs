//! The directives that decide which statements are read: macros, repetition and included files.
//!
//! Each pushes a [`Frame`] of statements on the parser's stack, so nothing here recurses.

use super::argument::{argument, squeeze};
use super::cursor::{Cursor, Parsed, is_word_byte};
use super::{Line, Parser, mars};
use crate::source::{self, Origin, Statement};
use std::iter::from_fn;
use std::rc::Rc;

/// The deepest nesting of macros, repetitions and included files.
const DEEPEST_NESTING: usize = 1000;
/// The most text that they may produce in all. A statement counts as at least 16 bytes.
const MOST_EXPANSION: u64 = 64 << 20;

const MOST_PARAMETERS: usize = 256;

type Body = Rc<[Rc<Statement>]>;
/// A parameter's name, and its text.
type Argument<'a> = (&'a str, &'a [u8]);

pub(super) struct Macro {
    parameters: Vec<Parameter>,
    body: Body,
    /// Whether it ended in `.end_macro`, and so takes its arguments as in MARS.
    is_from_mars: bool,
}

#[derive(Default)]
struct Parameter {
    name: String,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

/// A run of statements that is being read.
pub(super) struct Frame {
    body: Body,
    next: usize,
    /// How many more times to read it.
    repeats: u64,
    /// Whether `.exitm` leaves it: it is no file.
    is_expansion: bool,
    /// The conditions that were open when it began.
    conditions: usize,
}

/// A body whose end has not been read yet.
pub(super) struct Recording {
    pub origin: Option<Origin>,
    purpose: Purpose,
    statements: Vec<Rc<Statement>>,
    depth: usize,
}

enum Purpose {
    Macro(String, Vec<Parameter>),
    Repeat(u64),
    Iterate(String, Vec<Vec<u8>>),
}

impl Recording {
    /// The directives that open and that close such a body.
    pub fn brackets(&self) -> (&'static [&'static str], &'static str) {
        match self.purpose {
            Purpose::Macro(..) => (&[".macro"], ".endm"),
            _ => (&[".rept", ".irp", ".irpc"], ".endr"),
        }
    }
}

impl Parser<'_> {
    pub(super) fn push_frame(&mut self, body: Body, repeats: u64, is_expansion: bool) {
        let conditions = self.conditions.len();
        self.frames.push(Frame { body, next: 0, repeats, is_expansion, conditions });
    }

    pub(super) fn next_statement(&mut self) -> Option<Rc<Statement>> {
        loop {
            let frame = self.frames.last_mut()?;
            if let Some(statement) = frame.body.get(frame.next) {
                frame.next += 1;
                return Some(statement.clone());
            } else if frame.repeats > 0 && !frame.body.is_empty() {
                (frame.next, frame.repeats) = (0, frame.repeats - 1);
            } else {
                self.frames.pop();
            }
        }
    }

    /// Counts produced text against the limit. Past a limit, the rest of the input is dropped.
    pub(super) fn charge(&mut self, bytes: u64) -> Parsed {
        self.expanded = self.expanded.saturating_add(bytes);
        let message = if self.frames.len() > DEEPEST_NESTING {
            format!("macros and included files are nested more than {DEEPEST_NESTING} deep")
        } else if self.expanded > MOST_EXPANSION {
            format!("macros and repetitions produce more than {} MiB of text", MOST_EXPANSION >> 20)
        } else {
            return Ok(());
        };
        self.frames.clear();
        self.conditions.clear();
        Err(message.into())
    }

    /// A copy of `body` with `\name` replaced by its argument, `\@` by the macro's number, and `\()`
    /// by nothing.
    fn substitute(&mut self, body: &Body, arguments: &[Argument]) -> Parsed<Vec<Rc<Statement>>> {
        let serial = self.invocations.to_string();
        self.charge(16)?;
        let mut copy = Vec::new();
        for statement in body.iter() {
            self.charge(cost(statement))?;
            let mut pieces = statement.text.split(|&byte| byte == b'\\');
            let mut text = pieces.next().unwrap_or_default().to_vec();
            for piece in pieces {
                let length = piece.iter().take_while(|&&byte| is_word_byte(byte)).count();
                let argument = arguments.iter().find(|it| it.0.as_bytes() == &piece[..length]);
                let (replacement, rest): (&[u8], _) = match (argument, piece) {
                    (Some(argument), _) => (argument.1, &piece[length..]),
                    (None, [b'@', rest @ ..]) => (serial.as_bytes(), rest),
                    (None, [b'(', b')', rest @ ..]) => (b"", rest),
                    (None, _) => (b"\\", piece),
                };
                self.charge(replacement.len() as u64)?;
                text.extend_from_slice(replacement);
                text.extend_from_slice(rest);
            }
            // A quoted argument may bring in further statements, or a comment.
            if text.iter().any(|byte| b";#".contains(byte)) {
                copy.extend(source::split(&statement.file, statement.line, &text).0);
            } else {
                copy.push(statement.with_text(text));
            }
        }
        Ok(copy)
    }
}

fn cost(statement: &Statement) -> u64 {
    statement.text.len().max(16) as u64
}

impl Line<'_, '_> {
    /// Adds this statement, whose directive is `name`, to the open body, or closes that.
    pub(super) fn record(&mut self, name: &str, statement: &Rc<Statement>, start: usize) -> Parsed {
        let recording = self.parser.recording.as_mut().expect("a body is open");
        let (openers, closer) = recording.brackets();
        let is_from_mars = name == ".end_macro";
        let closes = closer == if is_from_mars { ".endm" } else { name };
        recording.depth =
            recording.depth + usize::from(openers.contains(&name)) - usize::from(closes);
        if recording.depth > 0 {
            recording.statements.push(statement.clone());
            self.cursor.take_rest();
            return self.parser.charge(1);
        }
        // Labels before the closing directive belong to the body.
        let labels = statement.text[..start].to_vec();
        if !labels.trim_ascii().is_empty() {
            recording.statements.push(statement.with_text(labels));
        }
        let recording = self.parser.recording.take().expect("a body is open");
        let body: Body = recording.statements.into();
        match recording.purpose {
            Purpose::Macro(name, parameters) => {
                let names = Vec::from_iter(parameters.iter().map(|it| &*it.name));
                let body =
                    if is_from_mars { mars::translate_body(&body, &names).into() } else { body };
                self.parser.macros.insert(name, Rc::new(Macro { parameters, body, is_from_mars }));
            }
            Purpose::Repeat(0) => {}
            Purpose::Repeat(count) => {
                let each = body.iter().map(|statement| cost(statement)).sum();
                self.parser.charge(count.saturating_mul(each))?;
                self.parser.push_frame(body, count - 1, true);
            }
            Purpose::Iterate(name, values) => {
                let mut copies = Vec::new();
                for value in &values {
                    copies.append(&mut self.parser.substitute(&body, &[(&name, value)])?);
                }
                self.parser.push_frame(copies.into(), 0, true);
            }
        }
        Ok(())
    }

    /// Carries out `name` if it is a macro, or a directive that produces statements.
    pub(super) fn expansion(&mut self, name: &str) -> Option<Parsed> {
        if let Some(definition) = self.parser.macros.get(name) {
            return Some(self.invoke(name, &definition.clone()));
        }
        Some(match name {
            ".macro" | ".rept" | ".irp" | ".irpc" => self.open_body(name),
            ".endm" | ".end_macro" | ".endr" => {
                Err(format!("nothing is open for `{name}` to close").into())
            }
            ".exitm" => self.leave_macro(),
            ".purgem" => self.cursor.name().and_then(|name| {
                let removed = self.parser.macros.remove(&name.to_ascii_lowercase());
                removed.map(drop).ok_or_else(|| format!("there is no macro `{name}`").into())
            }),
            ".include" => self.include(),
            _ => return None,
        })
    }

    fn open_body(&mut self, directive: &str) -> Parsed {
        // A body is recorded even after a faulty heading, so that it causes no further errors.
        let blank = || Purpose::Macro(String::new(), Vec::new());
        let (purpose, result) = match self.heading(directive) {
            Ok(purpose) => (purpose, Ok(())),
            Err(fault) if directive == ".macro" => (blank(), Err(fault)),
            Err(fault) => (Purpose::Repeat(0), Err(fault)),
        };
        let (origin, statements) = (self.builder.origin.clone(), Vec::new());
        self.parser.recording = Some(Recording { origin, purpose, statements, depth: 1 });
        result
    }

    fn heading(&mut self, directive: &str) -> Parsed<Purpose> {
        if directive == ".rept" {
            return Ok(Purpose::Repeat(self.bounded()?));
        }
        let name = self.cursor.name()?;
        let text = squeeze(self.cursor.take_rest());
        let mut rest = Cursor::new(&text);
        rest.eat(",");
        if directive == ".macro" {
            let name = name.to_ascii_lowercase();
            ensure!(
                !self.parser.macros.contains_key(&name),
                "the macro `{name}` is already defined"
            );
            return Ok(Purpose::Macro(name, parameters(rest).map_err(|fault| fault.message)?));
        }
        let mut values: Vec<_> = match directive {
            ".irp" => from_fn(|| (!rest.at_end()).then(|| argument(&mut rest).to_vec())).collect(),
            _ => characters(rest.take_rest()).map(|byte| vec![byte]).collect(),
        };
        // Without values, the body is read once with an empty one.
        values.resize(values.len().max(1), Vec::new());
        Ok(Purpose::Iterate(name, values))
    }

    fn invoke(&mut self, name: &str, definition: &Macro) -> Parsed {
        let parameters = &definition.parameters;
        let mut arguments = Vec::from_iter(parameters.iter().map(|it| (&*it.name, &*it.default)));
        let text = squeeze(self.cursor.take_rest());
        let (mut rest, mut position) = (Cursor::new(&text), 0);
        if definition.is_from_mars {
            let values = mars::list(rest.take_rest());
            let (given, wanted) = (values.len(), parameters.len());
            ensure!(
                given == wanted,
                "the macro `{name}` is given {given} arguments, but takes {wanted}"
            );
            arguments.iter_mut().zip(values).for_each(|(argument, value)| argument.1 = value);
        }
        while !rest.at_end() {
            let mut ahead = rest;
            let keyword = ahead.word().filter(|_| !ahead.eat("==") && ahead.eat("="));
            if let Some(named) = parameters.iter().position(|it| Some(&*it.name) == keyword) {
                (position, rest) = (named, ahead);
            }
            ensure!(position < parameters.len(), "too many arguments for the macro `{name}`");
            let parameter = &parameters[position];
            let value = if parameter.takes_rest { rest.take_rest() } else { argument(&mut rest) };
            if !value.is_empty() {
                arguments[position].1 = value;
            }
            position += 1;
        }
        for (Parameter { is_required, .. }, (key, value)) in parameters.iter().zip(&arguments) {
            let is_missing = *is_required && value.is_empty();
            ensure!(!is_missing, "the macro `{name}` needs its argument `{key}`");
        }
        let body = self.parser.substitute(&definition.body, &arguments)?;
        self.parser.invocations += 1;
        self.parser.push_frame(body.into(), 0, true);
        Ok(())
    }

    fn leave_macro(&mut self) -> Parsed {
        let frames = &mut self.parser.frames;
        let innermost = frames.iter().rposition(|frame| frame.is_expansion);
        let innermost = innermost.ok_or("this is outside any macro")?;
        self.parser.conditions.truncate(frames[innermost].conditions);
        frames.truncate(innermost);
        Ok(())
    }

    fn include(&mut self) -> Parsed {
        let (path, bytes) = self.load_file()?;
        self.parser.charge(bytes.len() as u64 + 1024)?;
        self.builder.keep_source(&path, &bytes);
        let (statements, in_comment) = source::split(&path, 1, &bytes);
        self.parser.push_frame(statements.into(), 0, false);
        if in_comment { Err(format!("{path} ends inside a comment").into()) } else { Ok(()) }
    }

    /// Reads a file's name, and the file.
    pub(super) fn load_file(&mut self) -> Parsed<(String, Vec<u8>)> {
        let start = self.cursor;
        let name = self.cursor.text()?;
        let load = self.parser.options.files.ok_or("other files cannot be read from here")?;
        let includer = self.builder.origin.as_ref().map_or("", |origin| &origin.statement.file);
        load(&name, includer).map_err(|cause| start.fault(cause))
    }
}

/// `name[:req | :vararg][=default]` or MARS's `%name`, any number of times, perhaps in brackets.
fn parameters(mut cursor: Cursor<'_>) -> Parsed<Vec<Parameter>> {
    let mut parameters = Vec::new();
    let has_brackets = cursor.eat("(");
    while !(cursor.at_end() || has_brackets && cursor.rest() == b")") {
        let prefix = if cursor.eat("%") { "$" } else { "" };
        let name = prefix.to_owned() + &cursor.name()?;
        let mut parameter = Parameter { name, ..Parameter::default() };
        parameter.is_required = cursor.eat(":req");
        parameter.takes_rest = cursor.eat(":vararg");
        if cursor.eat("=") {
            parameter.default = argument(&mut cursor).to_vec();
        } else {
            cursor.eat(",");
        }
        parameters.push(parameter);
        let fits = parameters.len() <= MOST_PARAMETERS;
        ensure!(fits, "a macro may have at most {MOST_PARAMETERS} parameters");
    }
    Ok(parameters)
}

/// What `.irpc` goes through: a string's contents, or else all but blanks.
fn characters(text: &[u8]) -> impl Iterator<Item = u8> {
    let inner = text.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
    inner.unwrap_or(text).iter().copied().filter(move |&byte| inner.is_some() || byte != b' ')
}
