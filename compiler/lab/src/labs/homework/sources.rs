//! All that the compiler can read while it builds a submission: the submission's own folder, and
//! the files that the lab gives.
//!
//! Every `#include`, `.include` and `.incbin` comes through [`Host::read`], and so do the submitted
//! files themselves. cap-std resolves each path inside the folder, links included.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use cpu0_driver::{Host, Input, MemoryFiles};

use crate::frame::{Failure, Work, cannot};

const LARGEST_FILE: u64 = 16 << 20;

/// What a lab shows to submissions, and what it keeps from them.
pub struct Shelf {
    pub given: MemoryFiles,
    /// The true paths of the lab file and the solution, in case they lie in the submission's folder.
    pub secrets: Vec<PathBuf>,
}

pub struct Sources {
    folder: Dir,
    path: PathBuf,
    /// The one file that may be read, where the rest of the folder is other people's work.
    only: Option<PathBuf>,
    shelf: Arc<Shelf>,
}

impl Sources {
    /// The host, and the inputs that stand for the names in `submit`.
    pub fn open(
        work: &Work,
        submit: &[String],
        shelf: Arc<Shelf>,
    ) -> Result<(Sources, Vec<Input>), Failure> {
        let refuse = |cause: String| Failure::new("build", cause);
        let (path, names) = match work {
            Work::Folder(path) => (path.clone(), Vec::from_iter(submit.iter().map(PathBuf::from))),
            Work::File(file) | Work::FileAmongOthers(file) if submit.len() == 1 => {
                let folder = Path::new(".").join(file.parent().unwrap_or(file));
                (folder, vec![file.file_name().unwrap_or_default().into()])
            }
            _ => return Err(refuse(format!("the lab needs a folder with {}", submit.join(", ")))),
        };
        let folder = Dir::open_ambient_dir(&path, cap_std::ambient_authority());
        let folder = folder.map_err(|error| refuse(cannot("read", &path, &error)))?;
        let only = matches!(work, Work::FileAmongOthers(_)).then(|| names[0].clone());
        let sources = Sources { folder, path, only, shelf };
        let inputs = names.iter().zip(submit).map(|(name, wanted)| {
            let contents =
                sources.read_own(name).map_err(|it| refuse(cannot("read", name, &it)))?;
            let input = Input::new(name, contents);
            // Or a lab in assembly could be handed in as C.
            if input.language.has_ir() != Input::new(wanted, "").language.has_ir() {
                return Err(refuse(format!("{} is not in the language of {wanted}", input.name())));
            }
            Ok(Input { language: Input::new(wanted, "").language, ..input })
        });
        let inputs = inputs.collect::<Result<_, _>>()?;
        Ok((sources, inputs))
    }

    fn read_own(&self, path: &Path) -> io::Result<Vec<u8>> {
        let outside = || io::Error::other("a submission may read only its own files and the lab's");
        if self.only.as_ref().is_some_and(|only| only != path) {
            return Err(outside());
        }
        let entry = self.folder.metadata(path).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied if error.raw_os_error().is_none() => outside(),
            _ => error,
        })?;
        // A pipe would never open.
        if !entry.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        cpu0_files::read_to_end(self.folder.open(path)?, LARGEST_FILE)
    }
}

impl Host for Sources {
    /// The lab's file comes first, so that a student's changed copy of it does not count.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.shelf.given.read(path).or_else(|_| {
            let contents = self.read_own(path)?;
            if self.shelf.secrets.contains(&self.path.join(path).canonicalize()?) {
                return Err(io::Error::other("it holds the lab's answers"));
            }
            Ok(contents)
        })
    }
}
