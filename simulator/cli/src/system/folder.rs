//! The one folder that a program may use, as the program sees it.
//!
//! Every path is resolved by `cap-std`, which refuses `..`, absolute paths and links wherever they
//! would lead out of the folder. Of a file the program learns its name, kind and size, and nothing
//! else that the host knows. So a file's number and permission bits are kept here, for the length
//! of the run, and never reach the disk. The folder itself seems to lie at [`ROOT`].

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use cap_std::fs::{Dir, File, FileType, Metadata, OpenOptions};
use cpu0_machine::{Errno, OpenFlags, Status};

const ROOT: &[u8] = b"/cpu0";
/// This bounds how deep a program can go, folder by folder.
const LONGEST_PATH: usize = 4096;
/// The numbers below are those of the standard streams.
const FIRST_NUMBER: u32 = 4;
const SIZE_OF_A_FOLDER: u32 = 4096;

type Reply<T> = Result<T, Errno>;

/// What stays with a file whatever it is called. Its open descriptors share it.
pub struct Node {
    number: u32,
    kind: u32,
    permissions: Cell<u32>,
}

impl Node {
    pub fn permit(&self, permissions: u32) {
        self.permissions.set(permissions & Status::PERMISSIONS);
    }

    pub fn status(&self, metadata: &Metadata) -> Status {
        let size = match self.kind {
            Status::FILE => reachable_size(metadata.len()),
            Status::FOLDER => SIZE_OF_A_FOLDER,
            _ => 0,
        };
        Status { mode: self.kind | self.permissions.get(), size, number: self.number }
    }
}

/// A size that the program's `long` can hold, or else 2^31, which it takes for an overflow.
pub fn reachable_size(size: u64) -> u32 {
    size.min(1 << 31) as u32
}

pub struct Folder {
    root: Dir,
    /// Where relative paths start. This and the keys below are *real*: relative to `root`, and
    /// without `.`, `..` or a link on the way.
    current: PathBuf,
    /// The files that the program has met.
    nodes: BTreeMap<PathBuf, Rc<Node>>,
    next_number: u32,
}

impl Folder {
    pub fn new(path: &Path) -> io::Result<Folder> {
        let root = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        let (current, nodes) = Default::default();
        Ok(Folder { root, current, nodes, next_number: FIRST_NUMBER })
    }

    pub fn open(&mut self, path: &[u8], flags: OpenFlags) -> Reply<(File, Rc<Node>)> {
        let (located, is_new) = (self.locate(path)?, flags.create && !self.exists(path));
        let OpenFlags { read, write, mut create, mut truncate, append, exclusive, .. } = flags;
        let open = |options: &mut OpenOptions, create| {
            self.root.open_with(&located, options.create(create).create_new(create && exclusive))
        };
        // Rust creates a file only for writing, and does not both empty one and append to it.
        if create && !write || truncate && append {
            if is_new || exclusive || truncate {
                open(OpenOptions::new().write(true).truncate(truncate), create)?;
            }
            (create, truncate) = (false, false);
        }
        let mut options = OpenOptions::new();
        let file = open(options.read(read).write(write).append(append).truncate(truncate), create)?;
        let (node, _) = self.find(path)?;
        if is_new {
            node.permit(flags.permissions);
        }
        Ok((file, node))
    }

    pub fn make_folder(&mut self, path: &[u8], permissions: u32) -> Reply<()> {
        self.root.create_dir(self.locate(path)?)?;
        self.find(path).map(|(node, _)| node.permit(permissions))
    }

    /// Like C's `remove`, this takes an empty folder too.
    pub fn remove(&mut self, path: &[u8]) -> Reply<()> {
        let path = self.locate(path)?;
        let (is_folder, real) =
            (self.root.symlink_metadata(&path)?.is_dir(), self.real_link(&path)?);
        if is_folder {
            self.root.remove_dir(path)?
        } else {
            self.root.remove_file(path)?
        }
        self.nodes.remove(&real);
        Ok(())
    }

    pub fn rename(&mut self, from: &[u8], to: &[u8]) -> Reply<()> {
        let (from, to) = (self.locate(from)?, self.locate(to)?);
        let (old, new) = (self.real_link(&from)?, self.real_link(&to)?);
        self.root.rename(from, &self.root, to)?;
        // All that lies below `old` follows it in the order of paths.
        let moved = |path: &Path| Some(new.iter().chain(path.strip_prefix(&old).ok()?).collect());
        let keys = self.nodes.range(old.clone()..).map(|(path, _)| path);
        let moves = Vec::from_iter(keys.map_while(|path| Some((path.clone(), moved(path)?))));
        if old != new {
            self.nodes.remove(&new);
        }
        for (old, new) in moves {
            let node = self.nodes.remove(&old).expect("it was just listed");
            self.nodes.insert(new, node);
        }
        if let Some(current) = moved(&self.current) {
            self.current = current;
        }
        Ok(())
    }

    pub fn exists(&self, path: &[u8]) -> bool {
        self.locate(path).is_ok_and(|path| self.root.exists(path))
    }

    pub fn find(&mut self, path: &[u8]) -> Reply<(Rc<Node>, Metadata)> {
        let path = self.locate(path)?;
        let (metadata, real) = (self.root.metadata(&path)?, self.real(&path)?);
        Ok((self.node(real, kind_of(metadata.file_type())), metadata))
    }

    /// As [`Folder::find`], but a link stands for itself.
    pub fn find_link(&mut self, path: &[u8]) -> Reply<(Rc<Node>, Metadata)> {
        let located = self.locate(path)?;
        let metadata = self.root.symlink_metadata(&located)?;
        if !metadata.is_symlink() {
            return self.find(path);
        }
        Ok((self.node(self.real_link(&located)?, Status::LINK), metadata))
    }

    /// `.`, `..`, and then the entries in the order of their names' bytes.
    pub fn list(&mut self, path: &[u8]) -> Reply<Vec<u8>> {
        let path = self.locate(path)?;
        let (entries, real) = (self.root.read_dir(&path)?, self.real(&path)?);
        let mut named = BTreeMap::new();
        for entry in entries {
            let name = entry?.file_name();
            // An entry's own `file_type` is unknown on some file systems.
            let path = real.join(&name);
            let kind = kind_of(self.root.symlink_metadata(&path)?.file_type());
            named.insert(name.into_encoded_bytes(), (path, kind));
        }
        let parent = real.parent().unwrap_or(&real).to_owned();
        let dots = [(".", real), ("..", parent)];
        let dots = dots.map(|(name, path)| (Vec::from(name), (path, Status::FOLDER)));
        let mut listing = Vec::new();
        for (name, (path, kind)) in dots.into_iter().chain(named) {
            listing.extend(self.node(path, kind).number.to_be_bytes());
            listing.push((kind >> 12) as u8);
            listing.extend(name.iter().chain(&[0]));
        }
        Ok(listing)
    }

    pub fn resolve(&self, path: &[u8]) -> Reply<Vec<u8>> {
        let real = self.real(&self.locate(path)?)?;
        let parts = real.iter().flat_map(|part| b"/".iter().chain(part.as_encoded_bytes()));
        Ok(ROOT.iter().chain(parts).chain(&[0]).copied().collect())
    }

    pub fn enter(&mut self, path: &[u8]) -> Reply<()> {
        let path = self.locate(path)?;
        self.root.open_dir(&path)?;
        self.current = self.real(&path)?;
        Ok(())
    }

    /// The program's path as one that starts at `root`, unless it is an absolute one of the host's.
    fn locate(&self, path: &[u8]) -> Reply<PathBuf> {
        let to_path = |bytes: &[u8]| bytes.to_path().map(Path::to_owned).or(Err(Errno::Invalid));
        let located = match path.strip_prefix(ROOT) {
            Some(rest @ ([] | [b'/', ..])) => to_path(&[b".", rest].concat())?,
            _ if path.is_empty() => return Err(Errno::NotFound),
            _ => self.current.join(to_path(path)?),
        };
        if located.as_os_str().len() <= LONGEST_PATH { Ok(located) } else { Err(Errno::Invalid) }
    }

    fn real(&self, path: &Path) -> Reply<PathBuf> {
        Ok(self.root.canonicalize(path)?.iter().filter(|&part| part != ".").collect())
    }

    /// As [`Folder::real`], but the last part may be a link, or missing.
    fn real_link(&self, path: &Path) -> Reply<PathBuf> {
        match path.parent().zip(path.file_name()) {
            Some((parent, name)) => Ok(self.real(&Path::new(".").join(parent))?.join(name)),
            None => self.real(path),
        }
    }

    /// Files are numbered in the order in which the program meets them.
    fn node(&mut self, real: PathBuf, kind: u32) -> Rc<Node> {
        if let Some(known) = self.nodes.get(&real).filter(|known| known.kind == kind) {
            return known.clone();
        }
        let permissions = Cell::new(match kind {
            Status::FOLDER => 0o755,
            Status::LINK => 0o777,
            _ => 0o644,
        });
        let node = Rc::new(Node { number: self.next_number, kind, permissions });
        self.next_number = self.next_number.wrapping_add(1);
        self.nodes.insert(real, node.clone());
        node
    }
}

/// Devices and sockets pass for pipes.
fn kind_of(file: FileType) -> u32 {
    match file {
        _ if file.is_file() => Status::FILE,
        _ if file.is_dir() => Status::FOLDER,
        _ if file.is_symlink() => Status::LINK,
        _ => Status::PIPE,
    }
}
