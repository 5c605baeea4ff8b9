//! Running the front end on strings.

use std::io;
use std::path::{Component, Path, PathBuf};

use cpu0_syntax::ast::Ast;
use cpu0_syntax::{
    Diagnostic, Files, Options, Preprocessed, SourceMap, WarningOptions, preprocess,
};

/// Paths and their contents.
pub struct Folder<'a>(pub &'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| self.identity(path) == Path::new(name));
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let mut plain = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = plain.pop(),
                other => plain.push(other),
            }
        }
        plain
    }
}

pub fn run_with(
    source: impl AsRef<[u8]>,
    options: &Options,
    files: &[(&str, &str)],
) -> Preprocessed {
    preprocess(Path::new("main.c"), source.as_ref().to_vec(), options, &Folder(files))
}

pub fn run(source: impl AsRef<[u8]>) -> Preprocessed {
    run_with(source, &Options::default(), &[])
}

/// The diagnostics shown by default, each as `line:column: message (hint)`.
pub fn summaries(diagnostics: &[Diagnostic], sources: &SourceMap) -> Vec<String> {
    let summary = |diagnostic: &Diagnostic| {
        let at = sources.location(diagnostic.span.start);
        let place = at.map_or(String::new(), |at| format!("{}:{}: ", at.line, at.column));
        let hint = diagnostic.hint.as_ref().map_or(String::new(), |hint| format!(" ({hint})"));
        format!("{place}{}{hint}", diagnostic.message)
    };
    WarningOptions::default().filter(diagnostics.to_vec(), sources).iter().map(summary).collect()
}

/// The output of `-E -P` on one line. There must be no diagnostic.
#[track_caller]
pub fn flattened(unit: &Preprocessed) -> String {
    assert_eq!(summaries(&unit.diagnostics, &unit.sources), [""; 0]);
    let text = String::from_utf8(unit.to_text(false)).unwrap();
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn expands(source: &str, expected: &str) {
    assert_eq!(flattened(&run(source)), expected, "in {source}");
}

pub fn messages(source: impl AsRef<[u8]>) -> Vec<String> {
    let parsed = run(source).parse();
    assert_eq!(parsed.ast.is_none(), parsed.diagnostics.iter().any(Diagnostic::is_error));
    summaries(&parsed.diagnostics, &parsed.sources)
}

/// The source must draw exactly one diagnostic, which holds the given text.
#[track_caller]
pub fn reports(source: &str, expected: &str) {
    let messages = messages(source);
    let shown: String = source.chars().take(200).collect();
    assert!(
        matches!(&messages[..], [only] if only.contains(expected)),
        "{shown}\ngave {messages:#?}"
    );
}

#[track_caller]
pub fn tree(source: impl AsRef<[u8]>) -> Ast {
    let parsed = run(&source).parse();
    let messages = summaries(&parsed.diagnostics, &parsed.sources);
    parsed.ast.unwrap_or_else(|| panic!("{}\ngave {messages:#?}", source.as_ref().escape_ascii()))
}
