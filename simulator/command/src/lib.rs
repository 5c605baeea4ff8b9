//! Runs a command of the user's as a filter: bytes in, bytes out, under [`Limits`].
//!
//! Whatever the command does, [`Command::run`] returns in time and with bounded memory. This guards against mistakes.
//! It is no sandbox: the command has the user's own rights.

mod failure;
mod group;

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{self, Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

pub use failure::{Cause, Failure};
use group::Group;

/// How many bytes are kept from the end of standard error.
const TAIL: usize = 16 << 10;
/// How often to ask whether the command has ended, while it says nothing.
const POLL: Duration = Duration::from_millis(1);
/// How long to wait for the pipes to close, once the command has ended.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// By the clock on the wall.
    pub time: Duration,
    /// In bytes, for standard output and for standard error, each.
    pub output: usize,
}

/// What a command wrote.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    /// The last 16 KiB of standard error.
    pub stderr: String,
}

#[derive(Clone, Debug)]
pub struct Command {
    program: OsString,
    arguments: Vec<OsString>,
    directory: Option<PathBuf>,
}

impl Command {
    /// The command whose program is the first of `words`.
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, String> {
        let mut words = words.into_iter().map(Into::into);
        let program = words.next().ok_or("the command is empty")?;
        Ok(Self { program, arguments: words.collect(), directory: None })
    }

    /// Splits `line` into words, with a POSIX shell's quotes. No shell runs it, so nothing is expanded.
    pub fn parse(line: &str) -> Result<Self, String> {
        // On Windows a backslash separates the parts of a path.
        let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
        Self::new(shlex::split(&line).ok_or("the command ends inside quotes, or in a backslash")?)
    }

    /// Runs it in `directory`, where a relative path to the program starts too.
    pub fn in_directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }

    /// The program, then its arguments.
    pub fn words(&self) -> impl Iterator<Item = &OsStr> {
        [&self.program].into_iter().chain(&self.arguments).map(OsString::as_os_str)
    }

    /// Gives the command `input`, which it need not read. It succeeds by ending with status 0 within the limits.
    pub fn run(&self, input: &[u8], limits: Limits) -> Result<Output, Failure> {
        let (group, mut child) = self.start().map_err(|error| Failure {
            cause: Cause::NotStarted {
                program: self.program.to_string_lossy().into_owned(),
                error,
            },
            output: Output::default(),
        })?;
        let mut pipes = Pipes::connect(&mut child, input.to_vec(), limits.output);
        let ended = pipes.until_end(&mut child, limits.time);
        group.kill(&mut child);
        let drained = pipes.drain();
        let output = pipes.into_output();
        match ended.and_then(|status| drained.and(Cause::check(status))) {
            Ok(()) => Ok(output),
            Err(cause) => Err(Failure { cause, output }),
        }
    }

    fn start(&self) -> std::io::Result<(Group, Child)> {
        let mut program = PathBuf::from(&self.program);
        if let Some(directory) = &self.directory
            && program.components().count() > 1
        {
            // Systems differ on which directory a relative path starts from.
            program = std::path::absolute(directory.join(program))?;
        }
        let mut command = process::Command::new(program);
        command
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        Group::start(&mut command)
    }
}

/// As one would type it to a shell.
impl fmt::Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let words: Vec<_> = self.words().map(OsStr::to_string_lossy).collect();
        let quoter = shlex::Quoter::new().allow_nul(true);
        out.write_str(&quoter.join(words.iter().map(AsRef::as_ref)).map_err(|_| fmt::Error)?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// A thread serves each pipe, so that none can block another. They are never joined: a process that has left the
/// group may hold a pipe open for ever.
struct Pipes {
    chunks: mpsc::Receiver<(Stream, Vec<u8>)>,
    limit: usize,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Pipes {
    fn connect(child: &mut Child, input: Vec<u8>, limit: usize) -> Self {
        let (mut stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        thread::spawn(move || stdin.as_mut().map(|pipe| pipe.write_all(&input)));
        let (sender, chunks) = mpsc::sync_channel(16);
        let forward = |stream, mut pipe: Box<dyn Read + Send>| {
            let sender = sender.clone();
            thread::spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                while let Ok(length @ 1..) = pipe.read(&mut buffer)
                    && sender.send((stream, buffer[..length].to_vec())).is_ok()
                {}
            });
        };
        forward(Stream::Output, Box::new(stdout.expect("it is piped")));
        forward(Stream::Error, Box::new(stderr.expect("it is piped")));
        Self { chunks, limit, stdout: Vec::new(), stderr: Vec::new() }
    }

    fn keep(&mut self, (stream, chunk): (Stream, Vec<u8>)) -> Result<(), Cause> {
        let kept = if stream == Stream::Output { &mut self.stdout } else { &mut self.stderr };
        kept.extend(chunk);
        if kept.len() > self.limit {
            kept.truncate(self.limit);
            return Err(Cause::Flooded { stream, limit: self.limit });
        }
        Ok(())
    }

    fn until_end(&mut self, child: &mut Child, time: Duration) -> Result<ExitStatus, Cause> {
        let start = Instant::now();
        loop {
            if let Some(status) = child.try_wait().map_err(Cause::Lost)? {
                return Ok(status);
            }
            if start.elapsed() > time {
                return Err(Cause::TimedOut(time));
            }
            match self.chunks.recv_timeout(POLL) {
                Ok(chunk) => self.keep(chunk)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
            }
        }
    }

    /// Takes what is still in the pipes.
    fn drain(&mut self) -> Result<(), Cause> {
        let start = Instant::now();
        while let Some(left) = GRACE.checked_sub(start.elapsed())
            && let Ok(chunk) = self.chunks.recv_timeout(left)
        {
            self.keep(chunk)?;
        }
        Ok(())
    }

    fn into_output(self) -> Output {
        let tail = &self.stderr[self.stderr.len().saturating_sub(TAIL)..];
        Output { stderr: String::from_utf8_lossy(tail).into_owned(), stdout: self.stdout }
    }
}
