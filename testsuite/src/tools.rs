//! Runs the compiler and its judges as processes, so that a crash or a hang is only a verdict.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// In seconds of CPU time, which a busy machine does not stretch.
const COMPILER_LIMIT: u32 = 120;
const ORACLE_LIMIT: u32 = 1;

/// As Linux numbers them.
const SIGBUS: i32 = 7;
const SIGKILL: i32 = 9;
const SIGXCPU: i32 = 24;

/// The options of one compilation, such as `-O2`.
pub type Options = Vec<String>;

/// A way to start `cpu0cc`.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub program: PathBuf,
    /// Arguments that come before all others.
    pub leading: Vec<String>,
    /// Whether each simulated program must also be found to agree with its source, by `--against`.
    pub compares: bool,
}

impl Compiler {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), leading: Vec::new(), compares: false }
    }

    /// What a program prints on the simulator, which is to treat every warning as a fault.
    pub fn simulate(&self, source: &Path, options: &[String]) -> Result<String, String> {
        self.run(source, options, &["--run", "-Wsim,--strict"])
    }

    /// The same, while the simulator also checks the calling convention and undefined values.
    pub fn validate(&self, source: &Path, options: &[String]) -> Result<String, String> {
        self.run(source, options, &["--run", "-Wsim,--strict,--check=all"])
    }

    /// What it prints on the simulator, with warnings let pass.
    pub fn simulate_leniently(&self, source: &Path, options: &[String]) -> Result<String, String> {
        self.run(source, options, &["--run"])
    }

    /// What it prints on the IR interpreter, unoptimised, in the byte order of `options`.
    pub fn interpret(&self, source: &Path, options: &[String]) -> Result<String, String> {
        let meaningful =
            options.iter().filter(|option| *option == "-EL" || option.starts_with("-I"));
        self.run(source, &meaningful.cloned().collect::<Options>(), &["--interpret"])
    }

    fn run(&self, source: &Path, options: &[String], mode: &[&str]) -> Result<String, String> {
        let mut command = limited(&self.program, COMPILER_LIMIT);
        command.args(&self.leading).arg("-w").arg(source).args(options).args(mode);
        if !self.compares || !mode.contains(&"--run") {
            return printed(command.output());
        }
        let output = command.arg(format!("--against={}", source.display())).output();
        let verdict = output.as_ref().map(|it| String::from_utf8_lossy(&it.stderr).into_owned());
        match verdict.unwrap_or_default() {
            verdict if verdict.contains("the program does what its source does") => printed(output),
            verdict => printed(output).and(Err(verdict)),
        }
    }
}

/// What becomes of a program under the oracle.
pub enum Answer {
    Printed(String),
    /// It does not finish within a second.
    Slow,
    /// It makes a misaligned access, which MIPS refuses.
    Misaligned,
}

/// Runs a C program as gcc compiles it for big-endian MIPS, which has our type sizes.
pub fn oracle(source: &Path, options: &[String]) -> Result<Answer, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let executable = folder.path().join("oracle");
    let mut gcc = Command::new("mips-linux-gnu-gcc");
    printed(
        gcc.args(["-w", "-O0", "-pipe"])
            .args(options)
            .arg(source)
            .arg("-o")
            .arg(&executable)
            .output(),
    )
    .map_err(|error| format!("mips-linux-gnu-gcc: {error}"))?;
    let run = limited("qemu-mips", ORACLE_LIMIT)
        .args(["-L", "/usr/mips-linux-gnu"])
        .arg(&executable)
        .output();
    match &run {
        Ok(output) if ran_out_of_time(output) => Ok(Answer::Slow),
        Ok(output) if signal(output) == Some(SIGBUS) => Ok(Answer::Misaligned),
        _ => printed(run).map(Answer::Printed).map_err(|error| format!("qemu-mips: {error}")),
    }
}

/// The program that Csmith makes of a seed.
pub fn csmith(seed: u64, options: &[&str]) -> Result<String, String> {
    // It leaves a file in its working folder.
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let output = Command::new("csmith")
        .args(["--seed", &seed.to_string()])
        .args(options)
        .current_dir(folder.path())
        .output();
    printed(output).map_err(|error| format!("csmith: {error}"))
}

fn limited(program: impl AsRef<OsStr>, seconds: u32) -> Command {
    let mut command = Command::new("sh");
    command
        .arg("-c")
        .arg(format!(r#"ulimit -c 0; ulimit -t {seconds}; exec "$0" "$@""#))
        .arg(program)
        .stdin(Stdio::null());
    command
}

fn ran_out_of_time(output: &Output) -> bool {
    matches!(signal(output), Some(SIGKILL | SIGXCPU))
}

#[cfg(unix)]
fn signal(output: &Output) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&output.status)
}

#[cfg(not(unix))]
fn signal(_: &Output) -> Option<i32> {
    None
}

/// The standard output of a process that succeeded, or else its complaint.
fn printed(output: io::Result<Output>) -> Result<String, String> {
    let output = output.map_err(|error| format!("cannot be started: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint: String =
        String::from_utf8_lossy(&output.stderr).trim().chars().take(2000).collect();
    Err(format!(
        "{}: {complaint}",
        if ran_out_of_time(&output) { "out of time".to_owned() } else { output.status.to_string() }
    ))
}
