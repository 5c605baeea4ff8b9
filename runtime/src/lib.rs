//! The source of the Cpu0 C library, embedded for cpu0cc.
//!
//! The driver links [`startup`], and then, for each symbol that is still undefined, compiles the
//! file that [`source_defining`] names. The files are small, so a program pays only for what it
//! reaches. They must be compiled as freestanding code, which keeps the loop in `memcpy` from
//! becoming a call to `memcpy`, and with no include path but [`header`].
//!
//! `docs/library.md` describes the library, and `docs/host-interface.md` what it asks of the
//! linker and the simulator.

/// A header or a source file.
#[derive(Debug, PartialEq, Eq)]
pub struct File {
    /// For a header, the name between the angle brackets. For a source, a path such as
    /// `string/memcpy.c`, which ends in `.c` or, for assembly, in `.s`.
    pub path: &'static str,
    /// The contents.
    pub text: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Changes whenever a header or a source does: a part of the key for cached objects.
pub const FINGERPRINT: u64 = HASH;

/// The header that `#include <name>` means.
pub fn header(name: &str) -> Option<&'static File> {
    HEADERS.binary_search_by_key(&name, |file| file.path).ok().map(|at| &HEADERS[at])
}

/// Every header, sorted by name. Those under `internal/` are the library's own.
pub fn headers() -> &'static [File] {
    HEADERS
}

/// The headers that C++ adds, or that it extends by way of `#include_next`, sorted by name.
pub fn cxx_headers() -> &'static [File] {
    CXX_HEADERS
}

/// Every source file, sorted by path.
pub fn sources() -> &'static [File] {
    SOURCES
}

/// The source file that defines an external symbol.
pub fn source_defining(symbol: &str) -> Option<&'static File> {
    INDEX.binary_search_by_key(&symbol, |entry| entry.0).ok().map(|at| &SOURCES[INDEX[at].1])
}

/// Every external symbol that the library defines, sorted, with its source file.
pub fn symbols() -> impl Iterator<Item = (&'static str, &'static File)> {
    INDEX.iter().map(|&(symbol, position)| (symbol, &SOURCES[position]))
}

/// The vectors and the reset code, which every executable starts with.
pub fn startup() -> &'static File {
    source_defining("_start").expect("the library has start-up code")
}

/// What a program under the simulator cannot have, and the functions that ask for it. A `*` stands
/// for the rest of a name.
const MISSING: [(&str, &str); 9] = [
    ("other processes", "fork vfork execl* execv* wait waitpid popen pclose pipe kill"),
    ("threads", "pthread_* sem_* thrd_* mtx_* cnd_* omp_*"),
    ("sockets", "socket bind listen accept connect send sendto recv recvfrom getaddrinfo"),
    ("mapped memory", "mmap munmap mprotect brk sbrk shmget shm_open"),
    ("signals from outside", "alarm pause setitimer sigaction sigprocmask"),
    ("copying, polling or controlling descriptors", "dup dup2 fcntl ioctl poll select"),
    ("making or reading links", "link symlink readlink"),
    ("an environment", "setenv unsetenv putenv environ"),
    ("shared libraries", "dlopen dlsym dlclose"),
];

/// The feature that a function of POSIX would need, if the library lacks it for that reason.
pub fn missing_feature(function: &str) -> Option<&'static str> {
    let is_it = |name: &str| match name.strip_suffix('*') {
        Some(start) => function.starts_with(start),
        None => function == name,
    };
    MISSING.iter().find(|(_, names)| names.split(' ').any(is_it)).map(|row| row.0)
}
