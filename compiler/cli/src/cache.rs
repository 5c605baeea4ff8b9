//! The user's cache of compiled runtime files.
//!
//! Each build of the compiler has a folder of its own. The cache only ever saves time: whatever is
//! missing, damaged or unwritable is passed over in silence.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

/// How many builds' folders are kept.
const BUILDS_KEPT: usize = 16;
const FOLDER_PREFIX: &str = "runtime-";

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let program = env::current_exe().ok()?;
    let metadata = fs::metadata(&program).ok()?;
    let build = (env!("CARGO_PKG_VERSION"), program, metadata.len(), metadata.modified().ok()?);
    Some(root()?.join(format!("{FOLDER_PREFIX}{:016x}", hash(&build))))
});

fn root() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("CPU0_CACHE_DIR") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = folder("XDG_CACHE_HOME")
        .or_else(|| folder("LOCALAPPDATA"))
        .or_else(|| Some(folder("HOME")?.join(".cache")));
    Some(base?.join("cpu0"))
}

pub(crate) fn read(key: &str) -> Option<Vec<u8>> {
    let file = fs::read(FOLDER.as_ref()?.join(key)).ok()?;
    let (bytes, checksum) = file.split_last_chunk()?;
    (hash(&bytes) == u64::from_le_bytes(*checksum)).then(|| bytes.to_vec())
}

pub(crate) fn write(key: &str, bytes: &[u8]) {
    let Some(folder) = &*FOLDER else { return };
    if !folder.exists() && fs::create_dir_all(folder).is_ok() {
        folder.parent().map(remove_old_builds);
    }
    let checked = [bytes, &hash(&bytes).to_le_bytes()].concat();
    _ = cpu0_files::replace(&folder.join(key), |out| out.write_all(&checked));
}

fn remove_old_builds(root: &Path) -> Option<()> {
    let is_ours = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let build = name.to_str().and_then(|name| name.strip_prefix(FOLDER_PREFIX));
        build.is_some_and(|build| {
            build.len() == 16 && build.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    let entries = fs::read_dir(root).ok()?.flatten().filter(is_ours);
    let mut builds: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    builds.sort();
    builds.iter().rev().skip(BUILDS_KEPT).for_each(|build| _ = fs::remove_dir_all(&build.1));
    Some(())
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
