//! Lua, SQLite, zlib, bzip2 and LZ4, compiled unchanged, against the same programs built natively.
//!
//! `testsuite/real` holds a driver `NAME.c` for each, its input if it takes any, and a manifest
//! that names the crates which carry the sources.

#[path = "../real/packages.rs"]
mod packages;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use self::packages::package_root;
use crate::support::{CPU0CC, CPU0SIM, Folder, STRICTEST, files_in, repository, run};

struct Program {
    name: &'static str,
    package: &'static str,
    /// Within the package: the start of the name of the folder with the sources.
    folder: &'static str,
    /// Which of its C files to build; all if this is empty.
    files: &'static [&'static str],
    /// Our own files, beside `NAME.c`.
    support: &'static [&'static str],
    defines: &'static [&'static str],
}

const PLAIN: Program =
    Program { name: "", package: "", folder: "", files: &[], support: &[], defines: &[] };

fn ours(name: &str) -> PathBuf {
    repository("testsuite/real").join(name)
}

impl Program {
    /// The folder's name ends in a version, which may change with the package's.
    fn source_folder(&self) -> PathBuf {
        let prefix = package_root(self.package).join(self.folder);
        let mut entries = files_in(prefix.parent().unwrap(), "").into_iter();
        entries.find(|path| path.to_string_lossy().starts_with(prefix.to_str().unwrap())).unwrap()
    }

    fn build(&self, mut compiler: Command) {
        let folder = self.source_folder();
        let is_wanted = |path: &PathBuf| {
            self.files.is_empty()
                || self.files.iter().any(|name| path.file_stem().unwrap() == *name)
        };
        compiler.args(self.defines).arg("-I").arg(&folder);
        compiler.args(files_in(&folder, ".c").into_iter().filter(is_wanted));
        compiler.args(self.support.iter().chain([&self.name]).map(|it| ours(&format!("{it}.c"))));
        run(compiler.args(["-lm", "-o", "program"]), b"").succeeds();
    }

    /// Builds and runs it natively, and then with each set of flags.
    fn compare(&self, builds: [&str; 2]) {
        let folder = Folder::new();
        let input = fs::read(ours(&format!("{}.input", self.name))).unwrap_or_default();
        self.build(folder.command("cc", ""));
        let mut native = folder.command(folder.path("program").to_str().unwrap(), "");
        let expected = run(&mut native, &input).succeeds().output;
        assert!(!expected.is_empty());
        for flags in builds {
            self.build(folder.command(CPU0CC, flags));
            let mut simulator = folder.command(CPU0SIM, &format!("program --dir=. {STRICTEST}"));
            run(&mut simulator, &input).prints(&expected);
        }
    }
}

#[test]
#[ignore = "needs a native C compiler and the crate lua-src"]
fn lua() {
    Program { name: "lua", package: "lua-src", folder: "lua-5.4", ..PLAIN }
        .compare(["-O0 -mcpu=cpu032I -EL", "-O2 -mcpu=cpu032II -EB"]);
}

#[test]
#[ignore = "needs a native C compiler and the crate libsqlite3-sys"]
fn sqlite() {
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        folder: "sqlite3",
        files: &["sqlite3"],
        support: &["sqlite_vfs"],
        defines: &["-DSQLITE_OS_OTHER=1", "-DSQLITE_THREADSAFE=0"],
    }
    .compare(["-O0 -mcpu=cpu032II -EB", "-O2 -mcpu=cpu032I -EL"]);
}

#[test]
#[ignore = "needs a native C compiler and the crate libz-sys"]
fn zlib() {
    let defines = &["-DHAVE_UNISTD_H"];
    Program { name: "zlib", package: "libz-sys", folder: "src/zlib", defines, ..PLAIN }
        .compare(["-O0 -mcpu=cpu032I -EB", "-O2 -mcpu=cpu032II -EL"]);
}

#[test]
#[ignore = "needs a native C compiler and the crate bzip2-sys"]
fn bzip2() {
    let files =
        &["blocksort", "bzlib", "compress", "crctable", "decompress", "huffman", "randtable"];
    Program { name: "bzip2", package: "bzip2-sys", folder: "bzip2-1", files, ..PLAIN }
        .compare(["-O0 -mcpu=cpu032II -EL", "-O2 -mcpu=cpu032I -EB"]);
}

#[test]
#[ignore = "needs a native C compiler and the crate lz4-sys"]
fn lz4() {
    Program {
        name: "lz4",
        package: "lz4-sys",
        folder: "liblz4/lib",
        files: &["lz4", "lz4frame", "lz4hc", "xxhash"],
        defines: &["-DLZ4_STATIC_LINKING_ONLY_ENDIANNESS_INDEPENDENT_OUTPUT"],
        ..PLAIN
    }
    .compare(["-O0 -mcpu=cpu032I -EL", "-O2 -mcpu=cpu032II -EB"]);
}
