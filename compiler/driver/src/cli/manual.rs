//! What cpu0cc says about itself: help, the manual page, completions and the list of passes.

use super::arguments::Arguments;
use super::spelling::with_one_dash;
use clap::CommandFactory;
use clap::builder::StyledStr;
use clap_complete::Shell;
use std::fmt::Write;

/// Help or a complaint from clap, in gcc's spellings.
pub(super) fn respell(text: &StyledStr, colour: bool) -> String {
    let text = if colour { text.ansi().to_string() } else { text.to_string() };
    text.lines().map(|line| respell_line(line) + "\n").collect()
}

fn respell_line(original: &str) -> String {
    const LONG_INDENT: &str = "      ";
    let line = with_one_dash(original.to_owned(), |long| [format!("--{long}"), format!("-{long}")]);
    let entry = line.strip_prefix(LONG_INDENT).filter(|entry| entry.starts_with(['-', '\x1b']));
    let Some(entry) = entry else { return line };
    let (option, help) = entry.split_at(entry.find("  ").unwrap_or(entry.len()));
    // A value is shown the way it is attached.
    let has_two_dashes = option.contains("--");
    let takes_equals =
        ["-mcpu", "-mtune", "-std", "-relocation"].iter().any(|name| option.contains(name));
    let option = match option.contains("-Wsim") {
        true => option.replacen(" <", ",<", 1),
        false if has_two_dashes || takes_equals => option.replacen(" <", "=<", 1),
        false => option.to_owned(),
    };
    // An option with one dash stands in the column of the short ones.
    let line = if has_two_dashes {
        format!("{LONG_INDENT}{option}{help}")
    } else {
        format!("  {option}     {help}")
    };
    line.trim_end().to_owned()
}

pub(super) fn page() -> Vec<u8> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Arguments::command()).render(&mut page).expect("a vector grows");
    let escaped = |long: &str| long.replace('-', "\\-");
    let page = String::from_utf8_lossy(&page).into_owned();
    with_one_dash(page, |long| {
        [format!("\\-\\-{}", escaped(long)), format!("\\-{}", escaped(long))]
    })
    .into_bytes()
}

pub(super) fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cpu0cc", &mut script);
    let script = with_one_dash(String::from_utf8_lossy(&script).into_owned(), |long| match shell {
        Shell::Fish => [format!(" -l {long} "), format!(" -o {long} ")],
        _ => [format!("--{long}"), format!("-{long}")],
    });
    script.into_bytes()
}

pub(super) fn passes(options: &cpu0_opt::Options) -> String {
    let width = cpu0_opt::PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for pass in cpu0_opt::PASSES {
        _ = writeln!(text, "{:width$}  {}", pass.name, pass.summary);
    }
    let schedule: Vec<_> =
        cpu0_opt::schedule(options).into_iter().flatten().map(|pass| pass.name).collect();
    _ = writeln!(text, "\nAt -{:?}: {}", options.level, schedule.join(","));
    text
}
