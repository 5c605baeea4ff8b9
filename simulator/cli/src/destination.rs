//! A file for results, which is either written whole or left as it was.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Failure;

/// The path `-` is standard output.
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    /// Finds out now, and not after a long run, whether the file can be written.
    pub fn new(path: &Path, program: &Path) -> Result<Destination, Failure> {
        let destination = Destination { path: path.into() };
        refuse_to_overwrite(path, program)?;
        if path.is_dir() {
            return Err(Failure::file(path, &io::ErrorKind::IsADirectory.into()));
        }
        if destination.is_replaceable() {
            destination.draft().map_err(|error| Failure::file(path, &error.kind().into()))?;
        }
        Ok(destination)
    }

    pub fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let fill = |file: &mut dyn Write| {
            let mut buffered = BufWriter::new(file);
            contents(&mut buffered).and_then(|()| buffered.flush())
        };
        let written = if self.path == Path::new("-") {
            fill(&mut io::stdout())
        } else if self.is_replaceable() {
            self.draft().and_then(|mut draft| {
                fill(&mut draft)?;
                draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
            })
        } else {
            // `/dev/stdout` may lead to a file that already holds the program's output.
            let is_stream = self.path.starts_with("/dev");
            let mut options = OpenOptions::new();
            options.write(true).create(true).append(is_stream).truncate(!is_stream);
            options.open(&self.path).and_then(|mut file| fill(&mut file))
        };
        Failure::unless_pipe_closed(&self.path, written)
    }

    /// A link, a device or a pipe is written through instead.
    fn is_replaceable(&self) -> bool {
        self.path != Path::new("-")
            && fs::symlink_metadata(&self.path).ok().is_none_or(|entry| entry.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        builder.tempfile_in(self.path.parent().unwrap_or(Path::new(".")))
    }
}

pub fn refuse_to_overwrite(path: &Path, program: &Path) -> Result<(), Failure> {
    match (path.canonicalize(), program.canonicalize()) {
        (Ok(one), Ok(other)) if one == other => Err(Failure::usage(format!(
            "{}: writing this would destroy the program",
            path.display()
        ))),
        _ => Ok(()),
    }
}
