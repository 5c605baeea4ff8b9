//! The threads that the compiler may use.

use rayon::ThreadPoolBuilder;

/// More than these only take longer to start than they save.
const MOST_THREADS: usize = 16;
/// Under a limit on the address space, there is one thread for each so many bytes: the allocators
/// reserve far more for a thread than it touches.
const ADDRESS_SPACE_PER_THREAD: u64 = 2 << 30;

/// Does the work with as many threads as are wanted and can be had.
pub(crate) fn with_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let cores = || std::thread::available_parallelism().map_or(1, |it| it.get().min(MOST_THREADS));
    let wanted = asked.filter(|&count| count > 0).unwrap_or_else(cores);
    let count = wanted.min((address_space() / ADDRESS_SPACE_PER_THREAD) as usize);
    let start = || ThreadPoolBuilder::new().num_threads(count).build().ok();
    if let Some(pool) = (count > 1).then(|| cpu0_files::without_signals(start)).flatten() {
        return pool.install(work);
    }
    // This fails only if the pool is there already.
    _ = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    work()
}

fn address_space() -> u64 {
    #[cfg(unix)]
    if let Ok((limit, _)) = nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_AS) {
        return limit;
    }
    u64::MAX
}
