//! A student's work, and how a lab runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cpu0_command::{Cause, Command, Limits};

use super::cannot;
use super::lab::{Failure, File};

const MOST_OUTPUT: usize = 16 << 20;
/// Stands for the input's path among a command's words.
const PLACEHOLDER: &str = "{}";
/// What follows these words would push the cause of LLVM's crash out of the report.
const LLVM_STACK_DUMP: &str = "PLEASE submit a bug report";

pub struct Submission {
    pub work: Work,
    /// For one run.
    pub timeout: Duration,
}

pub enum Work {
    Command {
        words: Vec<OsString>,
        folder: PathBuf,
    },
    Folder(PathBuf),
    /// A source file, whose folder is the student's too.
    File(PathBuf),
    /// A source file in the folder of a whole class.
    FileAmongOthers(PathBuf),
    /// A symbolic link in the folder of a class. It might lead to anybody's work.
    Link(PathBuf),
}

impl Submission {
    pub(super) fn require_real(&self) -> Result<(), Failure> {
        match self.work {
            Work::Link(_) => Err(Failure::new("build", "the submission is a symbolic link")),
            _ => Ok(()),
        }
    }

    /// Runs the command on a file, whose path replaces each `{}` or else comes last.
    pub fn run_on_file(&self, file: &File) -> Result<Vec<u8>, Failure> {
        with_scratch_file(file, |path| {
            self.run(&file.contents, |words| {
                let last = (!mentions(words, PLACEHOLDER)).then(|| path.into());
                filled(words, PLACEHOLDER, path).into_iter().chain(last).collect()
            })
        })
    }

    /// Runs the command on a file, and gives what it makes of it. Their paths replace `{in}` and
    /// `{out}`. Where one is missing, the standard stream serves.
    pub fn translate(&self, file: &File) -> Result<Vec<u8>, Failure> {
        with_scratch_file(file, |input| {
            let (output, mut is_named) = (input.with_extension("out"), false);
            let printed = self.run(&file.contents, |words| {
                is_named = mentions(words, "{out}");
                filled(&filled(words, "{in}", input), "{out}", &output)
            })?;
            // A pipe would never open.
            let made = match (is_named, output.is_file()) {
                (false, _) => printed,
                (true, false) => Vec::new(),
                (true, true) => cpu0_files::read(&output, MOST_OUTPUT as u64)
                    .map_err(|error| Failure::new("flood", cannot("read", &output, &error)))?,
            };
            let place = if is_named { "{out}" } else { "standard output, and has no {out}" };
            let nothing =
                || Failure::new("missing", format!("the command wrote nothing to {place}"));
            Some(made).filter(|made| !made.is_empty()).ok_or_else(nothing)
        })
    }

    /// Runs the command as it is, from standard input to standard output.
    pub fn run_as_filter(&self, input: &[u8]) -> Result<Vec<u8>, Failure> {
        self.run(input, <[_]>::to_vec)
    }

    /// Runs the command, with its words as `complete` makes them and `input` on its standard input.
    /// Gives its standard output.
    fn run(
        &self,
        input: &[u8],
        complete: impl FnOnce(&[OsString]) -> Vec<OsString>,
    ) -> Result<Vec<u8>, Failure> {
        let Work::Command { words, folder } = &self.work else {
            unreachable!("only a lab that takes a command runs one")
        };
        let command = Command::new(complete(words)).expect("it has words").in_directory(folder);
        let ended = command.run(input, Limits { time: self.timeout, output: MOST_OUTPUT });
        ended.map(|output| output.stdout).map_err(|mut failure| {
            let stderr = &mut failure.output.stderr;
            stderr.truncate(stderr.find(LLVM_STACK_DUMP).unwrap_or(stderr.len()));
            let kind = match failure.cause {
                Cause::TimedOut(_) => Failure::TIMEOUT,
                Cause::Flooded { .. } => "flood",
                _ => "crash",
            };
            Failure::new(kind, failure)
        })
    }

    /// What tells `cpu0lab check` to judge this submission in the same way.
    pub(super) fn arguments(&self) -> Vec<String> {
        let mut all: Vec<OsString> = Vec::new();
        if self.timeout != Duration::from_secs(10) {
            all.extend(["--timeout".into(), self.timeout.as_secs_f64().to_string().into()]);
        }
        match &self.work {
            Work::Command { words, folder } => {
                if folder != Path::new(".") {
                    all.extend(["--dir".into(), folder.into()]);
                }
                all.push("--".into());
                all.extend_from_slice(words);
            }
            Work::Folder(path)
            | Work::File(path)
            | Work::FileAmongOthers(path)
            | Work::Link(path) => {
                all.extend(["--".into(), path.into()]);
            }
        }
        all.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }
}

fn with_scratch_file(
    file: &File,
    work: impl FnOnce(&Path) -> Result<Vec<u8>, Failure>,
) -> Result<Vec<u8>, Failure> {
    let ours = |error| Failure::new("internal", format!("cannot write a scratch file: {error}"));
    let scratch = tempfile::tempdir().map_err(ours)?;
    let path = scratch.path().join(&file.name);
    std::fs::write(&path, &file.contents).map_err(ours)?;
    // The scratch folder's name differs from run to run, and the report must not.
    let folder = scratch.path().join("").to_string_lossy().into_owned();
    work(&path).map_err(|failure| Failure { cause: failure.cause.replace(&folder, ""), ..failure })
}

fn mentions(words: &[OsString], placeholder: &str) -> bool {
    words.iter().any(|word| word.to_str().is_some_and(|text| text.contains(placeholder)))
}

fn filled(words: &[OsString], placeholder: &str, path: &Path) -> Vec<OsString> {
    let fill = |text: &str| text.replace(placeholder, &path.to_string_lossy()).into();
    words.iter().map(|word| word.to_str().map_or_else(|| word.clone(), fill)).collect()
}
