//! Runs the two programs in a scratch folder, as a user would.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const CPU0CC: &str = env!("CARGO_BIN_EXE_cpu0cc");
pub const CPU0LAB: &str = env!("CARGO_BIN_EXE_cpu0lab");
pub const CPU0SIM: &str = env!("CARGO_BIN_EXE_cpu0sim");

/// The flags of the four targets.
pub const TARGETS: [&str; 4] =
    ["-mcpu=cpu032II -EB", "-mcpu=cpu032I -EL", "-mcpu=cpu032I -EB", "-mcpu=cpu032II -EL"];

/// The simulator's options for a program of ours: it may not even draw a warning, nor run for ever.
pub const STRICTEST: &str = "--check=all --strict --max-instructions=2000000000";

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path among the files that LLVM's back end made.
pub fn llvm(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CPU0_LLVM_DIR").expect("CPU0_LLVM_DIR names LLVM's files"))
        .join(path)
}

/// The files of a folder whose names end so, sorted. There must be some.
pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .collect();
    assert!(!files.is_empty(), "{} holds no {ending} file", folder.display());
    files.sort();
    files
}

/// A folder that lasts as long as a test, and is the current one for the commands that it runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// A folder that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder::new();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a file in, and gives its name.
    pub fn copy(&self, source: &Path) -> String {
        let name = source.file_name().unwrap().to_str().unwrap();
        self.write(
            name,
            fs::read(source).unwrap_or_else(|error| panic!("{}: {error}", source.display())),
        );
        name.to_owned()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Runs `cpu0cc`. White space separates the arguments.
    pub fn cc(&self, arguments: &str) -> Outcome {
        run(&mut self.command(CPU0CC, arguments), b"")
    }

    /// Runs `cpu0sim` likewise.
    pub fn sim(&self, arguments: &str) -> Outcome {
        run(&mut self.command(CPU0SIM, arguments), b"")
    }

    /// Runs `cpu0lab` likewise.
    pub fn lab(&self, arguments: &str) -> Outcome {
        run(&mut self.command(CPU0LAB, arguments), b"")
    }

    /// Links, and runs the program under the strictest checks.
    pub fn build_and_run(&self, arguments: &str) -> Outcome {
        self.cc(&format!("{arguments} -o program.elf")).succeeds();
        self.sim(&format!("program.elf {STRICTEST}"))
    }

    /// Opens a page in headless Chromium with a script added to it, and gives its title after that.
    pub fn title_in_browser(&self, page: &str, probe: &str) -> String {
        self.write("probed.html", self.text(page) + probe);
        let options = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                       --disable-component-update --disable-sync --user-data-dir=profile --dump-dom";
        let mut browser = self.command("chromium", options);
        // Chromium refuses to start its sandbox as root.
        if run(&mut self.command("id", "-u"), b"").output == "0\n" {
            browser.arg("--no-sandbox");
        }
        browser.arg(format!("file://{}", self.path("probed.html").display()));
        let page = run(&mut browser, b"").succeeds().output;
        page.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0.to_owned()
    }

    /// Any program, to be given to [`run`]. The runtime's cache lies in the build folder.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("CPU0_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }
}

/// Runs a command to its end, with that standard input.
pub fn run(command: &mut Command, input: &[u8]) -> Outcome {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut pipe = child.stdin.take().unwrap();
    let result = std::thread::scope(|scope| {
        // A program need not read all of its input.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        command: format!("{command:?}"),
        status: result.status.code(),
        output: text(&result.stdout),
        errors: text(&result.stderr),
    }
}

/// What a command did. Its methods assert, and can be chained.
#[derive(Debug)]
pub struct Outcome {
    command: String,
    /// `None` after a signal.
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Outcome {
    #[track_caller]
    fn require(self, holds: bool, expectation: &str) -> Outcome {
        let Outcome { command, status, output, errors } = &self;
        assert!(
            holds,
            "expected {expectation}\n{command}\nstatus: {status:?}\n--- output\n{output}\n--- errors\n{errors}"
        );
        self
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        let holds = self.status == Some(status);
        self.require(holds, &format!("status {status}"))
    }

    #[track_caller]
    pub fn succeeds(self) -> Outcome {
        self.exits(0)
    }

    /// It succeeds with exactly this on standard output.
    #[track_caller]
    pub fn prints(self, output: &str) -> Outcome {
        let holds = self.output == output;
        self.succeeds().require(holds, &format!("the output\n{output}"))
    }

    /// This is a part of standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Outcome {
        let holds = self.errors.contains(text);
        self.require(holds, &format!("a message with {text:?}"))
    }

    /// This is a part of standard output.
    #[track_caller]
    pub fn shows(self, text: &str) -> Outcome {
        let holds = self.output.contains(text);
        self.require(holds, &format!("output with {text:?}"))
    }

    /// Standard error is empty.
    #[track_caller]
    pub fn says_nothing(self) -> Outcome {
        let holds = self.errors.is_empty();
        self.require(holds, "no messages")
    }
}
