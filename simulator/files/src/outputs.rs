//! Which files an output may replace.
//!
//! When the name after `-o` or `--json` is forgotten, the next word takes its place, and that is
//! usually somebody's work. So an existing file with a source's suffix is replaced only by output of
//! that very kind, and never if this command reads it.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf, Prefix};

use same_file::Handle;

const SOURCE_SUFFIXES: [&str; 23] = [
    "c", "h", "i", "inc", "def", "s", "sx", "asm", "ir", "ll", "bc", "cc", "cp", "cpp", "cxx",
    "c++", "hh", "hpp", "toml", "v", "sv", "py", "rs",
];
/// As on Linux.
const MOST_LINKS: usize = 40;

/// The files that one command reads and writes.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
    reads_standard_input: bool,
    writes_standard_outputs: bool,
}

/// A place that may be written.
#[derive(Clone, Debug)]
pub struct Output {
    /// As the user wrote it.
    pub path: PathBuf,
    /// The regular file that it leads to, or `None` for `-`, a device or a pipe.
    file: Option<PathBuf>,
}

impl Outputs {
    /// Notes a file that the command reads.
    pub fn protect(&mut self, input: &Path) {
        self.inputs.extend(input.canonicalize());
    }

    /// Notes the file that the shell has put behind standard input.
    pub fn protect_standard_input(&mut self) {
        self.reads_standard_input = true;
    }

    /// Notes the files that the shell has put behind the standard streams.
    pub fn protect_streams(&mut self) {
        self.protect_standard_input();
        self.writes_standard_outputs = true;
    }

    fn is_input(&self, file: &Path) -> bool {
        self.inputs.iter().any(|input| input == file)
            || self.reads_standard_input && is_behind(file, Handle::stdin())
    }

    fn is_output(&self, file: &Path) -> bool {
        let is_standard = || is_behind(file, Handle::stdout()) || is_behind(file, Handle::stderr());
        self.claimed.iter().any(|output| output == file)
            || self.writes_standard_outputs && is_standard()
    }

    /// Finds out now, and not after a long run, whether `path` may be written. `-` is standard
    /// output. `own_suffixes` are those that a source of the output's own kind has, such as `s`.
    pub fn claim(&mut self, path: &Path, own_suffixes: &[&str]) -> io::Result<Output> {
        // `/dev/fd/0` is a stream by its name, and may lead to an input.
        let is_input = path.is_file() && self.is_input(&path.canonicalize().unwrap_or(path.into()));
        if is_stream(path) && (!is_input || path == Path::new("-")) {
            return Ok(Output { path: path.into(), file: None });
        }
        let file = resolve(path)?;
        let suffix = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_source = SOURCE_SUFFIXES.contains(&&*suffix) && !own_suffixes.contains(&&*suffix);
        let refusal = if file.is_dir() {
            "it is a folder"
        } else if self.is_input(&file) {
            "it is an input, and would be overwritten"
        } else if is_source && fs::metadata(&file).is_ok_and(|old| old.len() > 0) {
            "it is a source file, and would be overwritten; is the output's name missing?"
        } else if self.is_output(&file) {
            "two outputs have this name"
        } else {
            self.claimed.push(file.clone());
            return Ok(Output { path: path.into(), file: Some(file) });
        };
        Err(io::Error::other(refusal))
    }
}

impl Output {
    pub fn standard() -> Output {
        Output { path: "-".into(), file: None }
    }

    /// Empties an old file. Where there is none, it finds out whether one could be made.
    pub fn clear(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        crate::without_signals(|| match file.exists() {
            true => crate::replace(file, |_| Ok(())),
            false => fs::File::create_new(file).and_then(|_| fs::remove_file(file)),
        })
    }

    /// Whether it is `-`, a device or a pipe, which can be written but not replaced.
    pub fn is_stream(&self) -> bool {
        self.file.is_none()
    }

    /// Writes all of the output. A reader that has seen enough is no failure.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if let Some(file) = &self.file {
            return crate::replace(file, contents);
        }
        let mut stream = BufWriter::new(self.open()?);
        match contents(&mut stream).and_then(|()| stream.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }

    /// For output that is read while it grows, such as a trace. This empties an old file at once.
    pub fn open(&self) -> io::Result<Box<dyn Write>> {
        Ok(match &self.file {
            Some(file) => Box::new(fs::File::create(file)?),
            None if self.path == Path::new("-") => Box::new(io::stdout()),
            // `/dev/stdout` may lead to a file that already holds the program's output.
            None => Box::new(OpenOptions::new().append(true).open(&self.path)?),
        })
    }
}

/// Whether the path is `-`, a device or a pipe, which can be written but not replaced.
pub fn is_stream(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/stderr"].iter().any(|name| path == Path::new(name))
        || path.starts_with("/dev/fd")
        || is_windows_device(path)
        || fs::metadata(path).is_ok_and(|entry| !entry.is_file() && !entry.is_dir())
}

/// Such as `NUL`, which stands for `\\.\NUL`. A drive can be named in that way too.
fn is_windows_device(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
}

/// Whether the stream leads to this regular file. Only Linux could tell the name of a stream's file.
fn is_behind(file: &Path, stream: io::Result<Handle>) -> bool {
    file.is_file() && matches!((Handle::from_path(file), stream), (Ok(a), Ok(b)) if a == b)
}

/// The one true name of a file that need not exist. A symbolic link stays, and its target changes.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => {
                return path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name)));
            }
        }
    }
    Err(io::Error::other("too many symbolic links"))
}
