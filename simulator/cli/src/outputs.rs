//! The files that a run writes.
//!
//! Two things must never happen: that one of them replaces somebody's work, and that an earlier
//! run's passes for this one's. So all are claimed first, and a call that is wrong whatever the
//! program changes only the JSON. Then all are emptied, before anything else can fail.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cpu0_files::{Output, Outputs};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::options::Options;

const OUTPUT_OPTIONS: [&str; 8] =
    ["display", "json", "report", "trace-file", "callgrind", "folded", "sweep-csv", "sweep-plot"];

#[derive(Clone, Default)]
pub struct Claimed {
    pub display: Option<Output>,
    pub json: Option<Output>,
    pub report: Option<Output>,
    pub trace: Option<Output>,
    pub callgrind: Option<Output>,
    pub folded: Option<Output>,
    pub csv: Option<Output>,
    pub plot: Option<Output>,
}

impl Claimed {
    pub fn new(options: &Options, outputs: &mut Outputs) -> Outcome<Claimed> {
        let inputs = [&options.program, &options.machine, &options.debug.clone().flatten()];
        inputs.into_iter().flatten().for_each(|input| outputs.protect(input));
        options.events.iter().for_each(|input| outputs.protect(input));
        outputs.protect_streams();
        let mut claim = |path: &Option<PathBuf>| {
            let claim = |path| claim(path, outputs).map_err(|error| Failure::file(path, &error));
            path.as_deref().map(claim).transpose()
        };
        Ok(Claimed {
            display: claim(&options.display)?,
            json: claim(&options.json)?,
            report: claim(&options.report)?,
            trace: claim(&options.trace_file)?,
            callgrind: claim(&options.callgrind)?,
            folded: claim(&options.folded)?,
            csv: claim(&options.sweep_csv)?,
            plot: claim(&options.sweep_plot)?,
        })
    }

    /// Leaves nothing of an earlier run.
    pub fn clear(&self) -> Outcome {
        self.record_in_file(&Failure::unfinished())?;
        let others = [
            &self.display,
            &self.report,
            &self.trace,
            &self.callgrind,
            &self.folded,
            &self.csv,
            &self.plot,
        ];
        (others.into_iter().flatten())
            .try_for_each(|old| old.clear().map_err(|error| Failure::write(&old.path, &error)))
    }

    /// Writes the JSON, if it was asked for.
    pub fn record(&self, outcome: &impl Serialize) -> Outcome {
        write(&self.json, |out| {
            serde_json::to_writer_pretty(&mut *out, outcome)?;
            writeln!(out)
        })
    }

    /// The same, but not to a stream, which may block and cannot take back what it was given.
    pub fn record_in_file(&self, failure: &Failure) -> Outcome {
        let is_stream = self.json.as_ref().is_some_and(Output::is_stream);
        if is_stream { Ok(()) } else { self.record(failure) }
    }
}

/// Writes an output, if it was asked for.
pub fn write(
    output: &Option<Output>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome {
    let Some(output) = output else { return Ok(()) };
    output.write(contents).map_err(|error| Failure::write(&output.path, &error))
}

/// Says in the JSON that the call was wrong, if `--json=FILE` can be made out among its `words`.
///
/// Nothing about a wrong call is sure. So any other word may name an input, and an existing file is
/// replaced only if its name or its contents are those of JSON.
pub fn record_wrong_call(words: &[OsString], message: &str) {
    let (mut outputs, mut json) = (Outputs::default(), None);
    outputs.protect_streams();
    let words = clap_lex::RawArgs::new(words);
    let mut cursor = words.cursor();
    while let Some(word) = words.next(&mut cursor).filter(|word| !word.is_escape()) {
        match word.to_long() {
            Some((Ok(name), value)) if OUTPUT_OPTIONS.contains(&name) => {
                let has_value = words.peek(&cursor).is_some_and(|next| !next.is_long());
                let value = value.or_else(|| has_value.then(|| words.next_os(&mut cursor))?);
                json = value.filter(|_| name == "json").map(Path::new).or(json);
            }
            Some((_, Some(value))) => outputs.protect(value.as_ref()),
            _ => outputs.protect(word.to_value_os().as_ref()),
        }
    }
    let is_json =
        |path: &&Path| has_extension(path, "json") || matches!(start_of(path)[..], [] | [b'{', ..]);
    let json = json.filter(is_json).and_then(|path| claim(path, &mut outputs).ok());
    // The call's own complaint is the one to tell.
    let _ = Claimed { json, ..Claimed::default() }.record(&Failure::usage(message));
}

/// Where the name after an option is forgotten, the next word is usually a program.
fn claim(path: &Path, outputs: &mut Outputs) -> io::Result<Output> {
    let (output, start) = (outputs.claim(path, &[])?, start_of(path));
    let is_image = has_extension(path, "hex") || path.ends_with("cpu0.config");
    if !output.is_stream() && (cpu0_image::is_elf(&start) || is_image && !start.is_empty()) {
        let refusal = "it is a program, and would be overwritten; is the output's name missing?";
        return Err(io::Error::other(refusal));
    }
    Ok(output)
}

/// The first bytes of a regular file, and none of anything else.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(4).read_to_end(&mut start));
    }
    start
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
