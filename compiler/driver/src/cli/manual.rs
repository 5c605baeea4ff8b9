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
    // A column of options stays straight, and a value is shown the way it is attached.
    let text = with_one_dash(text, |long| [format!("  --{long}"), format!("   -{long}")]);
    let text = with_one_dash(text, |long| [format!("--{long}"), format!("-{long}")]);
    let joined = ["mcpu=", "mtune=", "std=", "relocation-model=", "Wsim,"];
    joined.iter().fold(text, |text, option| {
        text.replace(&format!("-{} <", &option[..option.len() - 1]), &format!("-{option}<"))
    })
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
