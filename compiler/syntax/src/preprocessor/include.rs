//! `#include` (C11 6.10.2): finding files, and the stack of those that are open.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditional::Conditional;
use super::{Preprocessor, predefined};
use crate::lexer::Lexer;
use crate::source::Inclusion;
use crate::text::Text;
use crate::token::{Kind, Token, spell};
use crate::{Dependency, Diagnostic, Name, Options, Position, Span, Standard, limits};

const STANDARD_HEADERS: &str = "assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h math.h \
    setjmp.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h wchar.h";

pub struct SourceFile {
    pub path: PathBuf,
    text: Arc<Text>,
    /// While this macro is defined, the file is as good as empty.
    pub guard: Cell<Option<Name>>,
    is_dependency: Cell<bool>,
}

pub struct OpenFile {
    pub lexer: Lexer,
    pub found: Found,
    /// Its index in the source map.
    pub inclusion: usize,
    pub first_token: Position,
    pub conditionals: Vec<Conditional>,
}

#[derive(Default)]
pub struct Includes {
    /// Each path that was tried, and what was there.
    tried: FxHashMap<PathBuf, Option<Rc<SourceFile>>>,
    /// The identities of the files that said `#pragma once`.
    pub once: FxHashSet<PathBuf>,
    /// The files of `#embed`, which are not text.
    pub resources: FxHashMap<PathBuf, Rc<Vec<u8>>>,
    pub dependencies: Vec<Dependency>,
    count: usize,
    bytes: usize,
}

/// The operand of `#include`.
pub struct Header {
    name: PathBuf,
    angled: bool,
    pub span: Span,
}

/// A file, and how the search came to it.
pub struct Found {
    pub source: Rc<SourceFile>,
    /// Where in the list of folders `#include_next` goes on.
    next_folder: Option<usize>,
    is_system: bool,
}

impl Preprocessor<'_> {
    pub(super) fn file(&self) -> &OpenFile {
        self.open_files.last().expect("a file is open")
    }

    pub(super) fn file_mut(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("a file is open")
    }

    /// Opens the main file, and on top of it what is read first: the predefined macros and the options.
    pub(super) fn open_main_file(&mut self, path: &Path, text: Vec<u8>) {
        let texts = [
            (path, text, false),
            (Path::new("<command line>"), predefined::command_line(self.options).into(), false),
            (Path::new("<built-in>"), predefined::macros(self.options).into(), true),
        ];
        for (path, text, is_system) in texts {
            let source = self.source_file(path, text);
            self.open(Found { source, next_folder: None, is_system }, None);
        }
    }

    pub(super) fn close_file(&mut self) {
        let file = self.open_files.pop().expect("a file is open");
        if let Some(conditional) = file.conditionals.last() {
            self.stop(Diagnostic::error(conditional.start, "this conditional has no '#endif'"));
        }
    }

    pub(super) fn include(&mut self, word: Token, line: &[Token]) -> Result<(), Diagnostic> {
        let line = self.expand_list(line);
        let outcome = self.header(word.span, &line).and_then(|(header, rest)| {
            self.expect_end(word, rest);
            Ok((self.search(word, &header)?.ok_or_else(|| not_found(&header))?, header.span))
        });
        match outcome {
            Ok((found, span)) => self.enter(found, span),
            // All that the file would have declared would be errors too.
            Err(diagnostic) => self.stop(diagnostic),
        }
        Ok(())
    }

    /// Reads a header's name, and returns the tokens after it too.
    pub(super) fn header<'t>(
        &self,
        at: Span,
        line: &'t [Token],
    ) -> Result<(Header, &'t [Token]), Diagnostic> {
        let length = match line.first().map(|first| first.kind) {
            Some(Kind::String) => Some(1),
            Some(Kind::Less) => {
                line.iter().position(|token| token.kind == Kind::Greater).map(|end| end + 1)
            }
            _ => None,
        };
        let (tokens, rest) = line.split_at(length.unwrap_or(0));
        match &spell(tokens, &self.names)[..] {
            [first @ (b'<' | b'"'), name @ .., _] if !name.is_empty() => {
                let name = name.to_path_lossy().into_owned();
                let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
                Ok((Header { name, angled: *first == b'<', span }, rest))
            }
            _ => {
                let span = line.first().map_or(at, |first| first.span);
                Err(Diagnostic::error(span, "expected a file name, as \"file.h\" or <file.h>"))
            }
        }
    }

    /// Looks for the header of a directive or a question, whose `word` may end in `_next`.
    pub(super) fn search(
        &mut self,
        word: Token,
        header: &Header,
    ) -> Result<Option<Found>, Diagnostic> {
        let found = self.search_with(word, header, |this, path, _| this.load(path, header.span))?;
        Ok(found.map(|(source, next_folder, is_system)| Found { source, next_folder, is_system }))
    }

    /// Offers `load` each path in turn, and whether it is the system's. Returns as in [`Found`].
    pub(super) fn search_with<T>(
        &mut self,
        word: Token,
        header: &Header,
        load: impl Fn(&mut Self, PathBuf, bool) -> Result<Option<T>, Diagnostic>,
    ) -> Result<Option<(T, Option<usize>, bool)>, Diagnostic> {
        let (options, file) = (self.options, &self.file().found);
        let inside_system = file.is_system;
        let resume = file.next_folder.filter(|_| self.names.text(word.name).ends_with("_next"));
        let is_absolute = header.name.has_root();
        if is_absolute || (!header.angled && resume.is_none()) {
            let beside = file.source.path.parent().unwrap_or(Path::new("")).join(&header.name);
            if let Some(source) = load(self, beside, inside_system)? {
                return Ok(Some((source, None, inside_system)));
            }
        }
        let Options { quote_folders, include_folders, system_folders, .. } = options;
        let first = resume.unwrap_or(if header.angled { quote_folders.len() } else { 0 });
        let first_system = quote_folders.len() + include_folders.len();
        let folders = quote_folders.iter().chain(include_folders).chain(system_folders);
        for (index, folder) in folders.enumerate().skip(first) {
            let is_system = index >= first_system;
            if let Some(source) = load(self, folder.join(&header.name), is_system)? {
                return Ok(Some((source, Some(index + 1), is_system)));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: PathBuf, span: Span) -> Result<Option<Rc<SourceFile>>, Diagnostic> {
        if let Some(known) = self.includes.tried.get(&path) {
            return Ok(known.clone());
        }
        let source = self.read_file(&path, span)?.map(|text| self.source_file(&path, text));
        self.includes.tried.insert(path, source.clone());
        Ok(source)
    }

    /// `None` if the search is to go on.
    pub(super) fn read_file(&self, path: &Path, span: Span) -> Result<Option<Vec<u8>>, Diagnostic> {
        self.files.read(path).map(Some).or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => Ok(None),
            _ => Err(Diagnostic::error(span, format!("cannot read '{}': {error}", path.display()))),
        })
    }

    fn source_file(&self, path: &Path, text: Vec<u8>) -> Rc<SourceFile> {
        let has_trigraphs = self.options.strict && self.options.standard != Standard::C23;
        Rc::new(SourceFile {
            path: path.to_owned(),
            text: Arc::new(Text::new(text, has_trigraphs)),
            guard: Cell::new(None),
            is_dependency: Cell::new(false),
        })
    }

    fn enter(&mut self, found: Found, span: Span) {
        let (source, once) = (&found.source, &self.includes.once);
        if source.guard.get().is_some_and(|guard| self.macros.get(guard).is_some())
            || (!once.is_empty() && once.contains(&self.files.identity(&source.path)))
        {
            return;
        }
        if self.open_files.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH);
            let hint = "a header that includes itself needs an include guard or '#pragma once'";
            return self.stop(Diagnostic::error(span, message).with_hint(hint));
        }
        if !source.is_dependency.replace(true) {
            let (path, is_system) = (source.path.clone(), found.is_system);
            self.includes.dependencies.push(Dependency { path, is_system });
        }
        self.open(found, Some(span));
    }

    /// Counts a file against the limits, and returns whether work can go on.
    pub(super) fn count_reading(&mut self, bytes: usize, span: Span) -> bool {
        self.includes.count += 1;
        self.includes.bytes += bytes;
        if self.includes.count > limits::INCLUSIONS || self.includes.bytes > limits::SOURCE_BYTES {
            let message = format!(
                "the program and its includes come to more than {} files or {} MiB",
                limits::INCLUSIONS,
                limits::SOURCE_BYTES >> 20
            );
            self.stop(Diagnostic::error(span, message));
            return false;
        }
        true
    }

    fn open(&mut self, found: Found, directive: Option<Span>) {
        let source = &found.source;
        if !self.count_reading(source.text.bytes().len(), directive.unwrap_or_default()) {
            return;
        }
        let (inclusion, start) = (self.sources.inclusions.len(), self.sources.next_start());
        self.sources.inclusions.push(Inclusion {
            name: source.path.to_string_lossy().into(),
            text: source.text.clone(),
            start,
            included_at: directive.map(|span| self.sources.outside_macros(span.start)),
            system_from: found.is_system.then_some(0),
            renumberings: Vec::new(),
        });
        let lexer = Lexer::new(source.text.clone(), start, self.options);
        let (first_token, conditionals) = (lexer.peek().1, Vec::new());
        self.open_files.push(OpenFile { lexer, found, inclusion, first_token, conditionals });
    }
}

/// Headers of POSIX that the library lacks, by what they are for. It has no files that say so,
/// because `__has_include` would find them.
const UNSUPPORTED_HEADERS: [(&str, &str); 6] = [
    ("other processes", "spawn.h sys/wait.h sys/ipc.h sys/shm.h"),
    ("threads", "pthread.h semaphore.h sched.h omp.h"),
    ("sockets", "sys/socket.h netinet/in.h netdb.h"),
    ("mapped memory", "sys/mman.h"),
    ("polling or controlling descriptors", "poll.h sys/select.h sys/ioctl.h termios.h"),
    ("shared libraries", "dlfcn.h"),
];

pub(super) fn not_found(header: &Header) -> Diagnostic {
    let name = header.name.to_string_lossy();
    let is_listed = |row: &&(&str, &str)| header.angled && row.1.split(' ').any(|it| it == name);
    if let Some((feature, _)) = UNSUPPORTED_HEADERS.iter().find(is_listed) {
        let message = format!("there is no <{name}>: the C library does not support {feature}");
        return Diagnostic::error(header.span, message);
    }
    let error = Diagnostic::error(header.span, format!("cannot find the file '{name}'"));
    let hint = match cpu0_text::closest(&name, STANDARD_HEADERS.split(' ')) {
        Some(standard) if header.angled && standard != name => {
            format!("did you mean <{standard}>?")
        }
        _ if name.contains('\\') => "separate folders with '/'".to_owned(),
        _ if header.angled => {
            "a header of your own goes in quotes, or needs '-I' with its folder".to_owned()
        }
        _ => "name the folder that holds it with '-I'".to_owned(),
    };
    error.with_hint(hint)
}
