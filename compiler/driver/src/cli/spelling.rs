//! gcc's spellings, which clap cannot read: long options with one dash, such as `-mcpu=` and `-MD`,
//! lists such as `-Wl,a,b`, and `@file`. They are rewritten on the way in, and help is rewritten on
//! the way out.

use super::arguments::Arguments;
use crate::error::{cause, suggestion};
use clap::{Arg, Command, CommandFactory};
use std::collections::VecDeque;
use std::ffi::OsString;

/// The long options that are written with one dash.
pub(super) const ONE_DASH: [&str; 23] = [
    "mcpu",
    "mtune",
    "EB",
    "EL",
    "relocation-model",
    "std",
    "iquote",
    "isystem",
    "idirafter",
    "include",
    "nostdinc",
    "dM",
    "MMD",
    "MM",
    "MD",
    "MF",
    "MT",
    "MQ",
    "MP",
    "nostdlib",
    "nostartfiles",
    "dumpmachine",
    "dumpversion",
];

/// Those whose value may follow without a space or `=`.
const JOINED: [&str; 7] = ["iquote", "isystem", "idirafter", "include", "MF", "MT", "MQ"];

/// Options of gcc that ask for what we do anyway, or that change nothing in the program.
const HARMLESS: [&str; 13] = [
    "-pipe",
    "-pedantic",
    "--pedantic",
    "-pedantic-errors",
    "-static",
    "--static",
    "-static-libgcc",
    "-no-pie",
    "-rdynamic",
    "-msoft-float",
    "-mfloat-abi=soft",
    "-m32",
    "-pthread",
];

const MOST_RESPONSE_FILES: usize = 100;

/// The arguments, without the program's name, as clap wants them.
pub(super) fn normalise(
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<Vec<OsString>, String> {
    let command = Arguments::command();
    let mut pending = VecDeque::from_iter(arguments);
    let mut normal = Vec::new();
    let mut response_files = 0;
    while let Some(argument) = pending.pop_front() {
        let text = argument.to_string_lossy().into_owned();
        let mut insert = |words: Vec<&str>| {
            words.into_iter().rev().for_each(|word| pending.push_front(word.into()))
        };
        if text == "--" {
            normal.push(argument);
            normal.extend(pending.drain(..));
        } else if let Some(path) = text.strip_prefix('@') {
            response_files += 1;
            if response_files > MOST_RESPONSE_FILES {
                return Err(format!(
                    "more than {MOST_RESPONSE_FILES} response files; does {path} name itself?"
                ));
            }
            let bytes = crate::files::read(path.as_ref())
                .map_err(|error| format!("cannot read {path}: {}", cause(&error)))?;
            insert(words(&String::from_utf8_lossy(&bytes)).iter().map(String::as_str).collect());
        } else if let Some(list) = text.strip_prefix("-Wp,") {
            let mut words: Vec<_> = list.split(',').collect();
            if let ["-MD" | "-MMD", _] = words[..] {
                words.insert(1, "-MF");
            }
            insert(words);
        } else if !text.starts_with('-') || text == "-" {
            normal.push(argument);
        } else if !HARMLESS.contains(&&*text) && text != "-Wa,--noexecstack" {
            let rewritten = rewrite(&text, &command)?;
            let takes_value =
                find(&command, &rewritten).is_some_and(|option| option.get_action().takes_values());
            normal.push(if rewritten == text { argument } else { rewritten.into() });
            normal.extend(takes_value.then(|| pending.pop_front()).flatten());
        }
    }
    Ok(normal)
}

fn rewrite(option: &str, command: &Command) -> Result<String, String> {
    let name = option.split('=').next().unwrap_or(option);
    let is_debug = |rest: &str| {
        ["1", "2", "3", "gdb", "gdb1", "gdb2", "gdb3"].contains(&rest) || rest.starts_with("dwarf")
    };
    if let Some((tool @ ("-Wsim" | "-Wl"), list)) = option.split_once(',') {
        return Ok(format!("-{tool}={list}"));
    }
    Ok(match option {
        "-O" => "-O1".to_owned(),
        "-W" => "-Wextra".to_owned(),
        "-ansi" => "--std=c89".to_owned(),
        "-Xlinker" => "--Wl".to_owned(),
        "-shared" => {
            return Err("shared libraries are not supported; make an archive with ar".to_owned());
        }
        _ if option.starts_with("-Wa,") => {
            return Err(format!("the assembler takes no options: '{option}'"));
        }
        _ if option.strip_prefix("-g").is_some_and(is_debug) => "-g".to_owned(),
        _ if find(command, name).is_some() && (option.starts_with("--") || option.len() == 2) => {
            option.to_owned()
        }
        _ if find(command, &format!("-{name}")).is_some() => format!("-{option}"),
        _ => {
            let joined = JOINED
                .iter()
                .find_map(|long| Some(format!("--{long}={}", option[1..].strip_prefix(long)?)));
            let short = option
                .get(..2)
                .and_then(|short| find(command, short))
                .filter(|short| short.get_action().takes_values());
            joined
                .or_else(|| short.map(|_| option.to_owned()))
                .ok_or_else(|| unknown(option, name, command))?
        }
    })
}

/// The option that is spelled exactly so, with two dashes if it is a long one.
fn find<'a>(command: &'a Command, spelling: &str) -> Option<&'a Arg> {
    static BUILT_IN: std::sync::LazyLock<Arg> =
        std::sync::LazyLock::new(|| Arg::new("help").action(clap::ArgAction::Help));
    if ["-h", "--help", "-V", "--version"].contains(&spelling) {
        return Some(&BUILT_IN);
    }
    command.get_arguments().find(|option| match spelling.strip_prefix("--") {
        Some(long) => {
            option.get_long() == Some(long)
                || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&long))
        }
        None => option.get_short().is_some_and(|short| spelling[1..].chars().eq([short])),
    })
}

fn unknown(option: &str, name: &str, command: &Command) -> String {
    let longs = command
        .get_arguments()
        .filter(|option| !option.is_hide_set())
        .filter_map(Arg::get_long)
        .chain(["help", "version"]);
    let spellings =
        longs.map(|long| format!("{}{long}", if ONE_DASH.contains(&long) { "-" } else { "--" }));
    format!(
        "unknown option '{option}'{}",
        suggestion(name, spellings.chain(HARMLESS.map(str::to_owned)))
    )
}

/// The words of a response file. Quotes group, and a backslash takes the next character as it is.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.trim_start_matches('\u{feff}').chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => {
                (quote, _) = (Some(character), word.get_or_insert_default())
            }
            _ if character.is_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// Gives the options in clap's text the dashes that users write. `pattern` spells a long option as
/// clap has it and as we want it.
pub(super) fn with_one_dash(mut text: String, pattern: impl Fn(&str) -> [String; 2]) -> String {
    for long in ONE_DASH.into_iter().chain(["Wsim"]) {
        let [theirs, ours] = pattern(long);
        text = text.replace(&theirs, &ours);
    }
    text
}
