//! What cpu0cc says about itself: help, the manual page, completions and the list of passes.

use crate::arguments::Arguments;
use crate::invocation::Invocation;
use crate::terminal::wants_colour;
use clap::CommandFactory;
use clap_complete::Shell;
use cpu0_driver::Options;
use cpu0_driver::flags::{respell, with_one_dash};
use cpu0_isa::Endian;
use std::fmt::Write;

/// The text, if the command line only asks about cpu0cc itself.
pub(crate) fn description(invocation: &Invocation, options: &Options) -> Option<Vec<u8>> {
    let reports = &invocation.arguments.reports;
    let text = match reports.completions {
        _ if reports.help => {
            let help = Arguments::command().render_help();
            let in_colour = wants_colour(reports.color, &std::io::stdout());
            respell(&if in_colour { help.ansi().to_string() } else { help.to_string() })
        }
        Some(shell) => return Some(completions(shell)),
        None if reports.man => return Some(page()),
        None if reports.list_passes => passes(&options.optimiser),
        None if reports.dumpversion => format!("{}\n", env!("CARGO_PKG_VERSION")),
        None if reports.dumpmachine && options.endian == Some(Endian::Little) => {
            "cpu0el-unknown-elf\n".into()
        }
        None if reports.dumpmachine => "cpu0-unknown-elf\n".into(),
        None if reports.version || reports.verbose && invocation.sources.is_empty() => version(),
        None => return None,
    };
    Some(text.into_bytes())
}

pub(crate) fn version() -> String {
    Arguments::command().render_version()
}

fn page() -> Vec<u8> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Arguments::command()).render(&mut page).expect("a vector grows");
    let escaped = |option: String| option.replace('-', "\\-");
    let page = String::from_utf8_lossy(&page).into_owned();
    with_one_dash(page, |long| [format!("--{long}"), format!("-{long}")].map(escaped)).into_bytes()
}

fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cpu0cc", &mut script);
    let script = with_one_dash(String::from_utf8_lossy(&script).into_owned(), |long| match shell {
        Shell::Fish => [format!(" -l {long} "), format!(" -o {long} ")],
        _ => [format!("--{long}"), format!("-{long}")],
    });
    script.into_bytes()
}

fn passes(options: &cpu0_opt::Options) -> String {
    let known = options.known_passes();
    let width = known.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for pass in known {
        _ = writeln!(text, "{:width$}  {}", pass.name, pass.summary);
    }
    let schedule: Vec<_> = options.schedule().into_iter().flatten().map(|pass| pass.name).collect();
    _ = writeln!(text, "\nAt -{:?}: {}", options.level, schedule.join(","));
    text
}
