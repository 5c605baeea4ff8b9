//! The real host: the streams that it is given, and the files of one folder.
//!
//! A standard stream can seek if it is redirected from or to a regular file.

mod folder;
mod redirection;

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

use cap_std::fs::{File, Metadata};
use cpu0_machine::{Errno, Host, OpenFlags, Status, Subject};

use folder::{Folder, Node, reachable_size};
use redirection::Redirection;
#[cfg(windows)]
pub use redirection::regular_file;

const FIRST_FILE: u32 = 3;
const MOST_FILES: usize = 256;

pub struct System {
    input: Box<dyn Read>,
    output: Box<dyn Write>,
    errors: Box<dyn Write>,
    /// By descriptor, the regular files behind those three.
    redirections: [Option<Redirection>; 3],
    folder: Option<Folder>,
    /// The permission bits that new files do not get.
    mask: u32,
    /// By descriptor, from [`FIRST_FILE`].
    files: Vec<Option<OpenFile>>,
}

type OpenFile = (File, OpenFlags, Rc<Node>);

impl System {
    /// `output` may be buffered: it is flushed before either of the other streams is used.
    pub fn new(input: Box<dyn Read>, output: Box<dyn Write>, errors: Box<dyn Write>) -> System {
        let (redirections, folder, files) = Default::default();
        System { input, output, errors, redirections, folder, mask: 0o022, files }
    }

    /// Lets the program seek on those of the process's own streams that are regular files.
    pub fn allow_seeking(&mut self) {
        self.redirections = Redirection::of_standard_streams();
    }

    /// Lets the program use the files in `folder`.
    pub fn grant(&mut self, folder: &Path) -> io::Result<()> {
        self.folder = Some(Folder::new(folder)?);
        Ok(())
    }

    fn folder(&mut self) -> Result<&mut Folder, Errno> {
        self.folder.as_mut().ok_or(Errno::Denied)
    }

    fn entry(&mut self, descriptor: u32) -> Option<&mut Option<OpenFile>> {
        self.files.get_mut(descriptor.checked_sub(FIRST_FILE)? as usize)
    }

    /// The file of an output stream, if the program has sought away from where that stands.
    fn displaced(&mut self, descriptor: u32) -> Option<&mut Redirection> {
        self.redirections[descriptor as usize].as_mut().filter(|file| file.position.is_some())
    }

    fn file(&mut self, descriptor: u32, allows: fn(OpenFlags) -> bool) -> Result<&mut File, Errno> {
        match self.entry(descriptor) {
            Some(Some((file, flags, _))) if allows(*flags) => Ok(file),
            _ => Err(Errno::BadDescriptor),
        }
    }

    fn find(&mut self, subject: Subject) -> Result<(Rc<Node>, Metadata), Errno> {
        match subject {
            Subject::Path(path) => self.folder()?.find(path),
            Subject::Link(path) => self.folder()?.find_link(path),
            Subject::Descriptor(descriptor) => match self.entry(descriptor) {
                Some(Some((file, _, node))) => Ok((node.clone(), file.metadata()?)),
                _ => Err(Errno::BadDescriptor),
            },
        }
    }
}

impl Host for System {
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno> {
        let count = if descriptor == 0 {
            self.flush()?;
            self.input.read(buffer)?
        } else {
            self.file(descriptor, |flags| flags.read)?.read(buffer)?
        };
        Ok(count as u32)
    }

    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        match descriptor {
            1 | 2 if let Some(file) = self.displaced(descriptor) => file.write_in_place(bytes)?,
            1 => self.output.write_all(bytes)?,
            2 => self.output.flush().and_then(|()| self.errors.write_all(bytes))?,
            _ => self.file(descriptor, |flags| flags.write || flags.append)?.write_all(bytes)?,
        }
        Ok(())
    }

    fn open(&mut self, path: &[u8], flags: OpenFlags) -> Result<u32, Errno> {
        let index = self.files.iter().position(Option::is_none).unwrap_or(self.files.len());
        if index == MOST_FILES {
            return Err(Errno::TooManyFiles);
        }
        let permissions = flags.permissions & !self.mask;
        let (file, node) = self.folder()?.open(path, OpenFlags { permissions, ..flags })?;
        self.files.resize_with(self.files.len().max(index + 1), || None);
        self.files[index] = Some((file, flags, node));
        Ok(FIRST_FILE + index as u32)
    }

    fn close(&mut self, descriptor: u32) -> Result<(), Errno> {
        let is_open =
            descriptor < FIRST_FILE || self.entry(descriptor).and_then(Option::take).is_some();
        if is_open { Ok(()) } else { Err(Errno::BadDescriptor) }
    }

    fn seek(&mut self, descriptor: u32, position: SeekFrom) -> Result<u32, Errno> {
        if descriptor >= FIRST_FILE {
            return seek_within_reach(self.file(descriptor, |_| true)?, position);
        }
        self.flush()?;
        let file = self.redirections[descriptor as usize].as_mut().ok_or(Errno::CannotSeek)?;
        match descriptor {
            0 => seek_within_reach(&mut file.file, position),
            _ => seek_within_reach(file, position),
        }
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.folder()?.remove(path)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        self.folder()?.rename(from, to)
    }

    /// Input that is redirected from a file has its size. Other streams pass for pipes.
    fn status(&mut self, subject: Subject) -> Result<Status, Errno> {
        match (subject, &self.redirections[0]) {
            (Subject::Descriptor(0), Some(input)) => {
                let size = reachable_size(input.file.metadata()?.len());
                Ok(Status { mode: Status::FILE | 0o644, size, ..Status::of_stream(0) })
            }
            (Subject::Descriptor(stream @ 0..FIRST_FILE), _) => Ok(Status::of_stream(stream)),
            _ => self.find(subject).map(|(node, metadata)| node.status(&metadata)),
        }
    }

    fn permit(&mut self, subject: Subject, permissions: u32) -> Result<(), Errno> {
        self.find(subject).map(|(node, _)| node.permit(permissions))
    }

    fn mask(&mut self, mask: u32) -> Result<u32, Errno> {
        Ok(std::mem::replace(&mut self.mask, mask & 0o777))
    }

    fn resize(&mut self, descriptor: u32, size: u32) -> Result<(), Errno> {
        let file = self.file(descriptor, |flags| flags.write || flags.append);
        Ok(file.or(Err(Errno::Invalid))?.set_len(size.into())?)
    }

    fn make_folder(&mut self, path: &[u8], permissions: u32) -> Result<(), Errno> {
        let permissions = permissions & !self.mask;
        self.folder()?.make_folder(path, permissions)
    }

    fn list(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        self.folder()?.list(path)
    }

    fn resolve(&mut self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        self.folder()?.resolve(path)
    }

    fn enter(&mut self, path: &[u8]) -> Result<(), Errno> {
        self.folder()?.enter(path)
    }

    fn hole(&mut self, descriptor: u32) -> u32 {
        let hole = match self.entry(descriptor) {
            Some(Some((file, flags, _))) if !flags.append => (file.stream_position())
                .and_then(|position| Ok(position.saturating_sub(file.metadata()?.len()))),
            None if descriptor < FIRST_FILE => {
                self.displaced(descriptor).map_or(Ok(0), |file| file.hole())
            }
            _ => Ok(0),
        };
        hole.map_or(0, |hole| hole.try_into().unwrap_or(u32::MAX))
    }

    fn exists(&mut self, path: &[u8]) -> bool {
        self.folder().is_ok_and(|folder| folder.exists(path))
    }

    fn flush(&mut self) -> Result<(), Errno> {
        Ok(self.output.flush()?)
    }
}

/// Refuses a position that the program's `long` could not hold.
fn seek_within_reach(file: &mut dyn Seek, position: SeekFrom) -> Result<u32, Errno> {
    let earlier = file.stream_position()?;
    match i32::try_from(file.seek(position)?) {
        Ok(position) => Ok(position as u32),
        Err(_) => {
            file.seek(SeekFrom::Start(earlier))?;
            Err(Errno::Invalid)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READ: OpenFlags = OpenFlags {
        read: true,
        write: false,
        create: false,
        truncate: false,
        append: false,
        exclusive: false,
        permissions: 0o666,
    };
    const CREATE: OpenFlags = OpenFlags { write: true, create: true, ..READ };

    fn system_in(folder: &Path) -> System {
        let mut system =
            System::new(Box::new(io::empty()), Box::new(io::sink()), Box::new(io::sink()));
        system.grant(folder).unwrap();
        system
    }

    #[test]
    fn files_are_written_read_renamed_and_removed() {
        let folder = tempfile::tempdir().unwrap();
        let mut system = system_in(folder.path());
        let file = system.open(b"a", CREATE).unwrap();
        system.write(file, b"abcdef").unwrap();
        assert_eq!(system.seek(file, SeekFrom::End(-2)), Ok(4));
        let mut buffer = [0; 3];
        assert_eq!((system.read(file, &mut buffer), &buffer), (Ok(2), b"ef\0"));
        assert_eq!((system.close(file), system.close(file)), (Ok(()), Err(Errno::BadDescriptor)));
        assert_eq!(system.open(b"a", OpenFlags { exclusive: true, ..CREATE }), Err(Errno::Exists));
        system.rename(b"a", b"b").unwrap();
        assert_eq!(std::fs::read(folder.path().join("b")).unwrap(), b"abcdef");
        let file = system.open(b"b", READ).unwrap();
        assert_eq!(system.write(file, b"x"), Err(Errno::BadDescriptor));
        assert_eq!((system.remove(b"b"), system.open(b"b", READ)), (Ok(()), Err(Errno::NotFound)));
    }

    #[cfg(unix)]
    #[test]
    fn no_path_leads_out_of_the_folder() {
        let outer = tempfile::tempdir().unwrap();
        let (inner, outside) = (outer.path().join("inner"), outer.path().join("outside"));
        std::fs::create_dir(&inner).unwrap();
        std::fs::write(&outside, "kept").unwrap();
        std::fs::write(inner.join("own"), "").unwrap();
        std::os::unix::fs::symlink("..", inner.join("up")).unwrap();
        let mut system = system_in(&inner);
        for path in ["../outside", "up/outside", outside.to_str().unwrap()].map(str::as_bytes) {
            assert_eq!(system.open(path, READ), Err(Errno::Denied));
            assert_eq!(system.open(path, CREATE), Err(Errno::Denied));
            assert_eq!(system.rename(b"own", path), Err(Errno::Denied));
            assert_eq!(system.remove(path), Err(Errno::Denied));
            assert_eq!(system.status(Subject::Link(path)), Err(Errno::Denied));
        }
        let folders = ["..", "up", "up/", "up/new", "../inner", "/", "/cpu0/..", "/cpu0//../new"];
        for path in folders.map(str::as_bytes) {
            assert_eq!(system.status(Subject::Path(path)), Err(Errno::Denied));
            assert_eq!(system.permit(Subject::Path(path), 0), Err(Errno::Denied));
            assert_eq!(system.list(path), Err(Errno::Denied));
            assert_eq!(system.resolve(path), Err(Errno::Denied));
            assert_eq!(system.enter(path), Err(Errno::Denied));
            assert!(system.make_folder(path, 0o777).is_err());
        }
        let link = Status { mode: Status::LINK | 0o777, size: 0, number: 4 };
        assert_eq!(system.status(Subject::Link(b"up")), Ok(link));
        assert_eq!(std::fs::read_dir(outer.path()).unwrap().count(), 2);
        assert_eq!(std::fs::read_to_string(outside).unwrap(), "kept");
    }
}
