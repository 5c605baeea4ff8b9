//! The compiler's host on a command line: the disk, and the user's cache of the compiled C library.

use crate::cache;
use cpu0_driver::{Disk, Host};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, io};

/// It notes what the engine's threads do, for the main thread to act on: only that one writes files.
#[derive(Default)]
pub(crate) struct Computer {
    fixed_time: Option<u64>,
    read: Mutex<Vec<PathBuf>>,
    compiled: Mutex<Vec<(String, Vec<u8>)>>,
}

impl Computer {
    pub fn new() -> Result<Computer, String> {
        let variable = env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty());
        let fixed_time = variable.map(|text| text.parse()).transpose();
        let fixed_time = fixed_time.map_err(|_| "SOURCE_DATE_EPOCH is not a number of seconds")?;
        Ok(Computer { fixed_time, ..Computer::default() })
    }

    /// Every file that a source has included.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.read.lock().expect("no holder panics").clone()
    }

    pub fn fill_cache(&self) {
        let compiled = self.compiled.lock().expect("no holder panics");
        compiled.iter().for_each(|(name, object)| cache::write(name, object));
    }
}

impl Host for Computer {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let contents = Disk.read(path);
        let contents = contents.map_err(|it| io::Error::new(it.kind(), cpu0_files::cause(&it)))?;
        self.read.lock().expect("no holder panics").push(path.to_owned());
        Ok(contents)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn seconds_since_1970(&self) -> u64 {
        self.fixed_time.unwrap_or_else(|| Disk.seconds_since_1970())
    }

    fn kept(&self, name: &str) -> Option<Vec<u8>> {
        cache::read(name)
    }

    fn keep(&self, name: &str, object: &[u8]) {
        self.compiled.lock().expect("no holder panics").push((name.to_owned(), object.to_vec()));
    }
}
