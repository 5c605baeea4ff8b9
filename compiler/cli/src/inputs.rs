//! Reading the files and libraries that a command line names.

use crate::arguments::STANDARD_INPUT;
use crate::failure::Failure;
use crate::invocation::{Invocation, NEEDS_LANGUAGE, Source};
use cpu0_driver::{Error, Input, LARGEST_FILE, Language, Result, gather};
use cpu0_files::cause;
use std::io;
use std::path::Path;

/// The libraries that are part of the runtime, or that have no meaning without an operating system.
const BUILT_IN_LIBRARIES: [&str; 9] =
    ["c", "m", "gcc", "dl", "rt", "pthread", "stdc++", "supc++", "c++"];

impl Invocation {
    pub(crate) fn read_inputs(&self) -> Result<Vec<Input>, Failure> {
        let inputs = gather(self.sources.iter().filter_map(|source| match source {
            Source::File(path, language) => Some(read(path, *language)),
            Source::Library(name) => self.read_library(name),
        }))?;
        // Only its contents could tell what standard input holds.
        let is_unknown =
            |it: &Input| it.name() == STANDARD_INPUT && it.language == Language::Binary;
        if inputs.iter().any(is_unknown) && !self.mode.only_preprocesses() {
            return Err(Failure::wrong_call(NEEDS_LANGUAGE));
        }
        let is_nothing = |it: &Input| it.name() == STANDARD_INPUT && it.contents.is_empty();
        if self.is_llc && inputs.iter().any(is_nothing) {
            return Err(Failure::wrong_call("no input files, and standard input is empty"));
        }
        Ok(inputs)
    }

    /// The files of `--against`.
    pub(crate) fn read_references(&self) -> Result<Vec<Input>> {
        gather(self.arguments.product.against.iter().map(|path| read(path, None)))
    }

    fn read_library(&self, name: &str) -> Option<Result<Input>> {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned);
        let mut paths = self.arguments.library_folders.iter().map(|folder| folder.join(&file));
        match paths.find(|path| path.is_file()) {
            Some(path) => Some(read(&path, Some(Language::Binary))),
            None if BUILT_IN_LIBRARIES.contains(&name) => None,
            None => Some(Err(Error::new(format!(
                "cannot find -l{name}: no folder given with -L holds {file}"
            )))),
        }
    }

    /// Whether the input is a header, and `-x` has not said otherwise.
    pub(crate) fn is_header(&self, input: &Input) -> bool {
        let is_by_suffix =
            |it: &Source| matches!(it, Source::File(path, None) if *path == input.path);
        let is_dot_h = input.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("h"));
        is_dot_h && self.sources.iter().any(is_by_suffix)
    }
}

fn read(path: &Path, language: Option<Language>) -> Result<Input> {
    let (path, contents) = match path == Path::new("-") {
        true => (Path::new(STANDARD_INPUT), cpu0_files::read_to_end(io::stdin(), LARGEST_FILE)),
        false => (path, cpu0_files::read(path, LARGEST_FILE)),
    };
    let name = path.display();
    let failure = |error| Error::new(format!("cannot read {name}: {}", cause(&error)));
    let contents = contents.map_err(failure)?;
    let language = language.unwrap_or(Language::of(path)).given(&contents);
    Ok(Input { path: path.into(), language, contents })
}
