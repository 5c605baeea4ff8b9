//! The compiler's host: the user's files, and the objects of the C library.
//!
//! To compile `printf` takes longer than all else before the first output. So the site's build
//! compiles the whole library for the default target, and the page hands the objects back.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use cpu0_driver::{Compiler, Host, Input, MemoryFiles, Options};
use itertools::Itertools;
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

static OBJECTS: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct FilesAndLibrary(pub MemoryFiles);

impl Host for FilesAndLibrary {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn kept(&self, name: &str) -> Option<Vec<u8>> {
        library_object(name)
    }

    fn keep(&self, name: &str, object: &[u8]) {
        add_library_object(name, object);
    }
}

/// Links a program that names all of the library, and gives the names of its objects.
#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub fn compile_library() -> crate::Result<Vec<String>> {
    let words = cpu0_runtime::symbols().map(|(name, _)| format!(".word {name}\n")).join("");
    let program = Input::new("all.s", format!(".globl main\nmain:\n{words}"));
    let mut compiler =
        Compiler::with_host(Options::default(), Arc::new(FilesAndLibrary::default()));
    compiler.link(&[program]).map_err(crate::sentence)?;
    Ok(objects().keys().cloned().collect())
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub fn library_object(name: &str) -> Option<Vec<u8>> {
    objects().get(name).cloned()
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub fn add_library_object(name: &str, object: &[u8]) {
    objects().insert(name.into(), object.into());
}

fn objects() -> MutexGuard<'static, BTreeMap<String, Vec<u8>>> {
    OBJECTS.lock().expect("no holder panics")
}
