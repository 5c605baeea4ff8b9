//! Compiles and runs the C programs that are kept as data, one test for each build.
//!
//! A program checks itself and exits with 0. Beside `NAME.c` there may be `NAME.expected` (or
//! `NAME.out`) with its output, and `NAME.input` with its input. Comment lines say the rest:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// flags: ...` | More options for the compiler |
//! | `// arguments: ...` | The program's arguments |
//! | `// status: N` | Its exit status |
//! | `// error: text` | In `error-*.c`: an error on this line says so |
//! | `// warning: text` | In `warning-*.c`, under `-Wall`: likewise, and no unmarked line draws one |

#[allow(dead_code, reason = "shared with the end-to-end tests, which use all of it")]
#[path = "end_to_end/support.rs"]
mod support;

use libtest_mimic::{Arguments, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use support::{CPU0CC, CPU0SIM, Folder, Outcome, STRICTEST, TARGETS, files_in, repository, run};

const FOLDERS: [&str; 4] = ["cases", "language", "library", "regressions"];
const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];

fn main() {
    let mut trials = Vec::new();
    for (number, path) in files_in(&repository("benches/corpus"), ".c").into_iter().enumerate() {
        let everywhere =
            LEVELS[..3].iter().flat_map(|level| TARGETS.map(|target| format!("{level} {target}")));
        let once = ["-O3", "-Os", "-O2 -mtune=multicycle", "-O2 -fPIC", "-O0 -fPIC"];
        let once =
            once.iter().zip(number..).map(|(flags, turn)| format!("{flags} {}", TARGETS[turn % 4]));
        trials.extend(everywhere.chain(once).map(|flags| trial(&path, flags, check_benchmark)));
    }
    let sources =
        FOLDERS.iter().flat_map(|folder| files_in(&repository("testsuite").join(folder), ".c"));
    for (number, path) in sources.enumerate() {
        let name = path.file_name().unwrap().to_string_lossy();
        if name.starts_with("error-") {
            trials.push(trial(&path, String::new(), check_errors));
        } else if name.starts_with("warning-") {
            trials.push(trial(&path, "-Wall".to_owned(), check_warnings));
        } else {
            // Each level takes another target, so that a program meets all of both.
            let builds = LEVELS
                .iter()
                .zip(number..)
                .map(|(level, turn)| format!("{level} {}", TARGETS[turn % 4]));
            trials.extend(
                builds.map(|flags| {
                    trial(&path, flags, |case| case.run(&case.build(), "--dir=files"))
                }),
            );
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// One build of one program.
struct Case {
    path: PathBuf,
    source: String,
    flags: String,
}

fn trial(path: &Path, flags: String, check: fn(&Case)) -> Trial {
    let name = format!("{} {flags}", path.strip_prefix(repository("")).unwrap().display());
    let path = path.to_owned();
    Trial::test(name.trim_end(), move || {
        let source = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        check(&Case { path, source, flags });
        Ok(())
    })
}

impl Case {
    fn setting(&self, name: &str) -> &str {
        let prefix = format!("// {name}:");
        self.source.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or_default().trim()
    }

    fn companion(&self, suffix: &str) -> Option<Vec<u8>> {
        fs::read(self.path.with_extension(suffix)).ok()
    }

    fn compile(&self, folder: &Folder, more: &str) -> Outcome {
        let arguments =
            format!("{} {} {more} --verify-each -o product", self.flags, self.setting("flags"));
        run(folder.command(CPU0CC, &arguments).arg(&self.path), b"")
    }

    fn build(&self) -> Folder {
        let folder = Folder::new();
        fs::create_dir(folder.path("files")).unwrap();
        self.compile(&folder, "").succeeds();
        folder
    }

    fn run(&self, folder: &Folder, options: &str) {
        let arguments = format!("product {STRICTEST} {options} -- {}", self.setting("arguments"));
        let outcome = run(
            &mut folder.command(CPU0SIM, &arguments),
            &self.companion("input").unwrap_or_default(),
        );
        let outcome = outcome.exits(self.setting("status").parse().unwrap_or(0));
        if let Some(expected) = self.companion("expected").or_else(|| self.companion("out")) {
            assert_eq!(outcome.output, String::from_utf8_lossy(&expected));
        }
    }

    /// The lines that are marked with this severity, and what is to be said about each.
    fn marks(&self, severity: &str) -> Vec<(usize, &str)> {
        let marker = format!("// {severity}:");
        let marked = self
            .source
            .lines()
            .zip(1..)
            .filter_map(|(line, number)| Some((number, line.split_once(&marker)?.1.trim())));
        // A program may also say so in words: "... points at line 4".
        let in_words =
            self.source.lines().next().and_then(|line| line.split_once("points at line "));
        let in_words = in_words
            .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        marked.chain(in_words.map(|number| (number, ""))).collect()
    }

    /// Requires that the messages of this severity are on the marked lines, and on all of them.
    fn check_messages(&self, outcome: &Outcome, severity: &str) {
        let (file, heading) = (format!("{}:", self.path.display()), format!(": {severity}: "));
        let message = |line: &str| {
            let (place, text) = line.strip_prefix(&file)?.split_once(&heading)?;
            Some((place.split(':').next()?.parse::<usize>().ok()?, text.to_owned()))
        };
        let messages: Vec<_> = outcome.errors.lines().filter_map(message).collect();
        let marks = self.marks(severity);
        assert!(!marks.is_empty(), "no line is marked with `// {severity}:`");
        for (line, text) in &marks {
            let is_said =
                messages.iter().any(|message| message.0 == *line && message.1.contains(text));
            assert!(is_said, "no {severity} on line {line} says {text:?}:\n{}", outcome.errors);
        }
        for (line, _) in messages {
            assert!(
                marks.iter().any(|mark| mark.0 == line),
                "line {line} is not marked:\n{}",
                outcome.errors
            );
        }
    }
}

fn check_benchmark(case: &Case) {
    assert!(case.companion("out").is_some(), "a benchmark has its output beside it");
    let folder = case.build();
    case.run(&folder, "");
    case.run(&folder, "--bare --check=default");
}

fn check_errors(case: &Case) {
    let folder = Folder::new();
    case.check_messages(&case.compile(&folder, "-c").exits(1), "error");
    assert!(!folder.path("product").exists());
}

fn check_warnings(case: &Case) {
    let folder = Folder::new();
    case.check_messages(&case.compile(&folder, "-c").succeeds(), "warning");
    case.compile(&folder, "-c -Werror").exits(1);
    case.compile(&folder, "-c -w").succeeds().says_nothing();
}
