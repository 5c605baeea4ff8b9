//! `list`, `start`, `check` and `grade`. An error here is a wrong call, and never a student's fault.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use cpu0_files::{Output, Outputs};
use rayon::prelude::*;

use crate::frame::{Exam, File, Lab, Report, Submission, Takes, Work, cannot, tables};
use crate::labs;
use crate::options::{Action, Check, Grade, Options};

pub fn obey(options: Options) -> Result<ExitCode, String> {
    match options.action {
        Some(Action::Check(options)) => {
            return on_threads(options.judging.jobs, || check(&options));
        }
        Some(Action::Grade(options)) => {
            return on_threads(options.judging.jobs, || grade(&options));
        }
        Some(Action::Start { lab, dir }) => start(&*labs::open(&lab)?, &dir)?,
        Some(Action::List) => print(&labs::list())?,
        None => describe_self(options.completions)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn describe_self(shell: Option<clap_complete::Shell>) -> Result<(), String> {
    let (mut command, mut text) = (Options::command(), Vec::new());
    if let Some(shell) = shell {
        clap_complete::generate(shell, &mut command, "cpu0lab", &mut text);
    } else {
        clap_mangen::Man::new(command.clone()).render(&mut text).expect("a vector grows");
        // One page tells of every subcommand's options, since no other page is installed.
        for action in command.get_subcommands().filter(|it| it.get_arguments().next().is_some()) {
            let mut section = Vec::new();
            let page = clap_mangen::Man::new(action.clone());
            page.render_options_section(&mut section).expect("a vector grows");
            let title = format!(".SH \"OPTIONS OF {}\"", action.get_name().to_uppercase());
            text.extend(String::from_utf8_lossy(&section).replace(".SH OPTIONS", &title).bytes());
        }
    }
    write(&Output::standard(), |out| out.write_all(&text))
}

fn start(lab: &dyn Lab, folder: &Path) -> Result<(), String> {
    let files = lab.starter();
    let mut paths = files.iter().map(|file| folder.join(&file.name));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} exists already; nothing was written", taken.display()));
    }
    write_files(folder, &files)?;
    let lines = files.iter().map(|file| format!("wrote {}\n", folder.join(&file.name).display()));
    print(&String::from_iter(lines))
}

fn check(options: &Check) -> Result<ExitCode, String> {
    let Check { judging, command, dir, .. } = options;
    let lab = labs::open_to_judge(judging)?;
    if !dir.is_dir() {
        return Err(format!("--dir={}: there is no such folder", dir.display()));
    }
    let work = match (lab.takes(), &command[..]) {
        (Takes::Command, _) => Work::Command { words: required(command)?, folder: dir.clone() },
        (Takes::Sources, []) => Work::Folder(dir.clone()),
        (Takes::Sources, [path]) => sources_at(path, dir)?,
        (Takes::Sources, _) => return Err("this lab takes one file or folder after `--`".into()),
    };
    let [json] = claim([&options.json], &judging.lab)?;
    let exam = Exam::new(&*lab, judging)?;
    let report = exam.judge(&Submission { work, timeout: judging.timeout });
    if !takes_standard_output([&json]) {
        print(&report.to_string())?;
    }
    if let Some(json) = &json {
        write(json, |out| writeln!(out, "{:#}", report.to_json()))?;
    }
    if let Some((folder, smallest)) = options.save.as_ref().zip(report.smallest.as_ref()) {
        write_files(folder, &smallest.files)?;
    }
    Ok(ExitCode::from(u8::from(!report.passes())))
}

fn sources_at(path: &OsString, dir: &Path) -> Result<Work, String> {
    let path = if dir == Path::new(".") { path.into() } else { dir.join(path) };
    let entry = fs::metadata(&path).map_err(|error| cannot("read", &path, &error))?;
    Ok(if entry.is_dir() { Work::Folder(path) } else { Work::File(path) })
}

fn grade(options: &Grade) -> Result<ExitCode, String> {
    let lab = labs::open_to_judge(&options.judging)?;
    let submissions = submissions(options, lab.takes())?;
    let [csv, junit] = claim([&options.csv, &options.junit], &options.judging.lab)?;
    let (exam, timeout) = (Exam::new(&*lab, &options.judging)?, options.judging.timeout);
    let judge = |(name, work)| (name, exam.judge(&Submission { work, timeout }));
    let reports: Vec<(String, Report)> = submissions.into_par_iter().map(judge).collect();
    if !takes_standard_output([&csv, &junit]) {
        print(&tables::overview(&reports, exam.seed))?;
    }
    csv.map(|csv| write(&csv, |out| tables::csv(&reports, out))).transpose()?;
    junit.map(|junit| write(&junit, |out| tables::junit(&reports, out))).transpose()?;
    Ok(ExitCode::from(u8::from(!reports.iter().all(|(_, report)| report.passes()))))
}

/// Each with its name, in the order of the names.
fn submissions(options: &Grade, takes: Takes) -> Result<Vec<(String, Work)>, String> {
    let Grade { submissions: root, command, .. } = options;
    let words = match takes {
        Takes::Command => required(command)?,
        Takes::Sources if command.is_empty() => Vec::new(),
        Takes::Sources => {
            return Err("this lab builds each submission, and takes no command".into());
        }
    };
    let entries = fs::read_dir(root).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let mut entries = entries.map_err(|error| cannot("read", root, &error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let found = Vec::from_iter(entries.iter().filter_map(|entry| {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_source = cpu0_driver::Language::of(&path) != cpu0_driver::Language::Binary;
        let work = match takes {
            _ if name.starts_with('.') => return None,
            _ if path.is_symlink() => Work::Link(path),
            Takes::Command if path.is_dir() => Work::Command { words: words.clone(), folder: path },
            Takes::Sources if path.is_dir() => Work::Folder(path),
            Takes::Sources if is_source => Work::FileAmongOthers(path),
            _ => {
                eprintln!("cpu0lab: warning: {name:?} is no submission, and is left out");
                return None;
            }
        };
        Some((name, work))
    }));
    if found.is_empty() {
        Err(format!("{} holds no submission", root.display()))
    } else {
        Ok(found)
    }
}

fn required(command: &[OsString]) -> Result<Vec<OsString>, String> {
    if command.is_empty() {
        return Err("this lab needs a command after `--`, as in `-- python3 solution.py`".into());
    }
    Ok(command.to_vec())
}

fn on_threads<T: Send>(
    jobs: Option<u16>,
    work: impl FnOnce() -> Result<T, String> + Send,
) -> Result<T, String> {
    // A thread that waits for one case takes up another on the same stack.
    let threads = rayon::ThreadPoolBuilder::new().stack_size(64 << 20);
    let pool = threads.num_threads(jobs.unwrap_or(0).into()).build();
    pool.map_err(|error| format!("cannot start the threads: {error}"))?.install(work)
}

/// Finds out before a long run whether the results can be written.
fn claim<const N: usize>(
    paths: [&Option<PathBuf>; N],
    lab: &Path,
) -> Result<[Option<Output>; N], String> {
    if paths.iter().filter(|path| path.as_deref() == Some(Path::new("-"))).count() > 1 {
        return Err("two outputs cannot share standard output".into());
    }
    let (mut outputs, mut claimed) = (Outputs::default(), [const { None }; N]);
    outputs.protect(lab);
    outputs.protect_streams();
    for (path, place) in paths.into_iter().zip(&mut claimed) {
        let Some(path) = path else { continue };
        *place = Some(outputs.claim(path, &[]).map_err(|error| cannot("write", path, &error))?);
    }
    Ok(claimed)
}

fn takes_standard_output<const N: usize>(outputs: [&Option<Output>; N]) -> bool {
    let is_standard = |path: &Path| path == Path::new("-") || path == Path::new("/dev/stdout");
    outputs.into_iter().flatten().any(|output| is_standard(&output.path))
}

fn write_files(folder: &Path, files: &[File]) -> Result<(), String> {
    files.iter().try_for_each(|File { name, contents }| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| cpu0_files::replace(&path, |out| out.write_all(contents)))
            .map_err(|error| cannot("write", &path, &error))
    })
}

fn write(
    to: &Output,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    to.write(contents).map_err(|error| cannot("write", &to.path, &error))
}

fn print(text: &str) -> Result<(), String> {
    write(&Output::standard(), |out| out.write_all(cpu0_text::printable(text).as_bytes()))
}
