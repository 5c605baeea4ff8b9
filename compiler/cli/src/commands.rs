//! Runs the commands of `--pass` and `--regalloc` for the engine.

use cpu0_command::{Command, Limits};
use cpu0_driver::LARGEST_FILE;
use cpu0_driver::flags::Filter;
use std::env;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

pub(crate) fn filter(line: &str, seconds: u32) -> Result<Filter, String> {
    let command = Command::parse(line)?;
    if let Some(program) = command.words().next().map(Path::new).filter(|it| !exists(it)) {
        let is_here = program.is_file();
        let advice =
            if is_here { "; to run the file in this folder, put ./ before it" } else { "" };
        return Err(format!("there is no program '{}'{advice}", program.display()));
    }
    Ok(Box::new(move |input| {
        let output = command.run(input, limits(seconds))?;
        _ = std::io::stderr().write_all(output.stderr.as_bytes());
        Ok(output.stdout)
    }))
}

pub(crate) fn limits(seconds: u32) -> Limits {
    Limits { time: Duration::from_secs(seconds.into()), output: LARGEST_FILE as usize }
}

/// A misspelt name is a wrong call, even if there turns out to be nothing to ask the command.
pub(crate) fn exists(program: &Path) -> bool {
    let is_file =
        |path: &Path| path.is_file() || path.with_extension(env::consts::EXE_EXTENSION).is_file();
    if program.components().count() > 1 {
        return is_file(program);
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).any(|folder| is_file(&folder.join(program)))
}
