//! Replacing a file whole or not at all: a draft is written beside it, and then renamed.
//!
//! Signals wait while a draft exists. A signal goes to any thread that does not hold it back, so every
//! other thread must be started [`without_signals`], and may write only if the main one is stuck.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Mutex;

/// Held while a draft exists.
static DRAFT: Mutex<()> = Mutex::new(());

/// Gives the file new contents. After any failure, the old ones are still there.
pub fn replace(
    file: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    without_signals(|| {
        let _held = DRAFT.lock();
        let create = |path: &Path| File::create_new(path);
        let folder = file.parent().unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().prefix(".cpu0-").make_in(folder, create)?;
        if let Ok(old) = fs::metadata(file) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let mut buffered = BufWriter::new(draft.as_file());
        contents(&mut buffered).and_then(|()| buffered.flush())?;
        drop(buffered);
        draft.persist(file).map(drop).map_err(|failure| failure.error)
    })
}

/// Ends the process from any thread, but not in the middle of a draft.
pub fn exit(status: u8) -> ! {
    let _held = DRAFT.lock();
    std::process::exit(status.into())
}

/// Holds signals back from this thread during `work`, and for good from the threads that it starts.
pub fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let before =
        nix::sys::signal::SigSet::all().thread_swap_mask(nix::sys::signal::SigmaskHow::SIG_BLOCK);
    let result = work();
    #[cfg(unix)]
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}
