//! gcc's spellings, which clap cannot read: long options with one dash, such as `-mcpu=` and `-MD`,
//! and lists such as `-Wl,a,b`. They are rewritten on the way in, and help is rewritten on
//! the way out.

use bstr::{ByteSlice, ByteVec};
use clap::{Arg, ArgAction, ArgMatches, Command};
use cpu0_text::did_you_mean;
use std::ffi::OsString;

/// The long options that are written with one dash.
const ONE_DASH: [&str; 30] = [
    "emit-llvm",
    "fsyntax-only",
    "fmax-errors",
    "mcpu",
    "mtune",
    "mno-mul",
    "mno-div",
    "mabi",
    "mlong-branches",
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

/// Options of gcc that ask for what we do anyway.
const HARMLESS: [&str; 11] = [
    "-pipe",
    "-static",
    "--static",
    "-static-libgcc",
    "-no-pie",
    "-rdynamic",
    "-msoft-float",
    "-mfloat-abi=soft",
    "-m32",
    "-pthread",
    "-Wa,--noexecstack",
];

/// Lets a later flag replace an earlier one, as gcc does. Those in `once` each ask for a product, so
/// a second one is refused.
pub fn last_one_wins(rules: Command, once: &[&str]) -> Command {
    rules.mut_args(|flag| {
        let id = flag.get_id().clone();
        let is_list = matches!(flag.get_action(), ArgAction::Append);
        if is_list || once.contains(&id.as_str()) { flag } else { flag.overrides_with(id) }
    })
}

/// Reads words, without the program's name, by these rules.
pub fn parse(rules: Command, words: Vec<OsString>) -> Result<ArgMatches, String> {
    let words = normalise(words, &rules)?;
    rules.no_binary_name(true).try_get_matches_from(words).map_err(|error| {
        let text = respell(&error.render().to_string());
        let complaint = text.strip_prefix("error: ").unwrap_or(&text);
        let end = ["\nUsage:", "\nFor more information"].iter().find_map(|it| complaint.find(it));
        complaint[..end.unwrap_or(complaint.len())].trim_end().to_owned()
    })
}

/// The words as clap wants them. A path need not be UTF-8, so values keep their bytes.
fn normalise(mut pending: Vec<OsString>, command: &Command) -> Result<Vec<OsString>, String> {
    pending.reverse();
    let mut normal = Vec::new();
    while let Some(word) = pending.pop_if(|word| word != "--") {
        let bytes = word.as_encoded_bytes();
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let rest = &bytes[text.len()..];
        if let Some(list) = bytes.strip_prefix(b"-Wp,") {
            let mut words = Vec::from_iter(list.split_str(","));
            if let [b"-MD" | b"-MMD", _] = words[..] {
                words.insert(1, b"-MF");
            }
            pending.extend(words.iter().rev().map(|word| word.to_os_str_lossy().into_owned()));
        } else if text.starts_with("-T") {
            // gcc hands these to the linker, with the next word if that is the value.
            normal.push([b"--Wl=", bytes].concat().into_os_string_lossy());
            pending.extend((!text.contains('=') && !pending.is_empty()).then(|| "-Xlinker".into()));
        } else if !text.starts_with('-') || bytes == b"-" {
            normal.push(word);
        } else if !HARMLESS.contains(&text) && !super::book::translate(text, &mut pending)? {
            let rewritten = rewrite(text, command)?;
            let has_value = takes_value(command, &rewritten) && rest.is_empty();
            normal.push([rewritten.as_bytes(), rest].concat().into_os_string_lossy());
            normal.extend(pending.pop_if(|_| has_value));
        }
    }
    normal.extend(pending.into_iter().rev());
    Ok(normal)
}

fn rewrite(option: &str, command: &Command) -> Result<String, String> {
    let name = option.split('=').next().unwrap_or(option);
    if let Some((tool @ ("-Wsim" | "-Wl"), list)) = option.split_once(',') {
        return Ok(format!("-{tool}={list}"));
    }
    Ok(match option {
        _ if name.trim_start_matches('-') == "Wsim" => {
            return Err("write -Wsim,OPTION with a comma".to_owned());
        }
        _ if let Some(ours) = switch_of_llc(option) => ours?.to_owned(),
        "-O" => "-O1".to_owned(),
        "-W" => "-Wextra".to_owned(),
        "-ansi" => "--std=c89".to_owned(),
        "-pedantic" | "--pedantic" => "-Wpedantic".to_owned(),
        "-pedantic-errors" | "--pedantic-errors" => "-Wpedantic-errors".to_owned(),
        "-g1" | "-g2" | "-g3" | "-ggdb" | "-ggdb1" | "-ggdb2" | "-ggdb3" | "-gdwarf"
        | "-gdwarf-4" => "-g".to_owned(),
        "-fdiagnostics-color" | "-fcolor-diagnostics" => "--color=always".to_owned(),
        "-fno-diagnostics-color" | "-fno-color-diagnostics" => "--color=never".to_owned(),
        "-Xlinker" => "--Wl".to_owned(),
        "-shared" => {
            return Err("shared libraries are not supported; make an archive with ar".to_owned());
        }
        _ if option.starts_with("-Wa,") => {
            return Err(format!("the assembler takes no options: '{option}'"));
        }
        _ if option.starts_with("-gdwarf") => {
            return Err(format!("'{option}' is not supported; -g writes DWARF 4"));
        }
        _ if find(command, name).is_some() && (option.starts_with("--") || option.len() == 2) => {
            option.to_owned()
        }
        _ if find(command, &format!("-{name}")).is_some() => format!("-{option}"),
        _ if let Some(long) = JOINED.iter().find(|&long| option[1..].starts_with(long)) => {
            format!("--{long}={}", &option[1 + long.len()..])
        }
        _ if option.get(..2).is_some_and(|short| takes_value(command, short)) => option.to_owned(),
        _ => return Err(unknown(option, name, command)),
    })
}

/// Our spelling of a switch of the book's `llc`, which may have a value of truth.
fn switch_of_llc(option: &str) -> Option<Result<&'static str, String>> {
    let (name, value) = option.split_once('=').unwrap_or((option, "true"));
    let [off, on] = match name.trim_start_matches('-') {
        "cpu0-s32-calls" => ["--mabi=o32", "--mabi=s32"],
        "force-cpu0-long-branch" => ["--mno-long-branches", "--mlong-branches"],
        _ => return None,
    };
    Some(match &*value.to_ascii_lowercase() {
        "true" | "1" => Ok(on),
        "false" | "0" => Ok(off),
        _ => Err(format!("'{name}' takes true or false, not '{value}'")),
    })
}

fn takes_value(command: &Command, spelling: &str) -> bool {
    find(command, spelling).is_some_and(|option| option.get_action().takes_values())
}

/// The option that is spelled exactly so, with two dashes if it is a long one.
fn find<'a>(command: &'a Command, spelling: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| match spelling.strip_prefix("--") {
        Some(long) => {
            option.get_long() == Some(long)
                || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&long))
        }
        None => option.get_short().is_some_and(|short| spelling[1..].chars().eq([short])),
    })
}

fn unknown(option: &str, name: &str, command: &Command) -> String {
    let longs = command.get_arguments().filter(|it| !it.is_hide_set()).filter_map(Arg::get_long);
    let dashes = |long| if ONE_DASH.contains(&long) { "-" } else { "--" };
    let others = HARMLESS.into_iter().chain(["-pedantic"]).map(str::to_owned);
    let known = longs.map(|long| format!("{}{long}", dashes(long))).chain(others);
    format!("unknown option '{option}'{}", did_you_mean(name, known))
}

/// Help or a complaint from clap, in gcc's spellings.
pub fn respell(text: &str) -> String {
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
    let with_equals = ["-mcpu", "-mabi", "-mtune", "-std", "-relocation", "-fmax"];
    let takes_equals = with_equals.iter().any(|name| option.contains(name));
    let option = match option.contains("-Wsim") || option.contains("-Wl") {
        true => option.replacen(" <", ",<", 1),
        false if has_two_dashes || takes_equals => option.replacen(" <", "=<", 1),
        false => option.to_owned(),
    };
    // An option with one dash stands in the column of the short ones.
    let (before, after) = if has_two_dashes { (LONG_INDENT, "") } else { ("  ", "     ") };
    format!("{before}{option}{after}{help}").trim_end().to_owned()
}

/// Gives the options in clap's text the dashes that users write. `pattern` spells a long option as
/// clap has it and as we want it.
pub fn with_one_dash(mut text: String, pattern: impl Fn(&str) -> [String; 2]) -> String {
    for long in ONE_DASH.into_iter().chain(["Wsim", "Wl"]) {
        let [theirs, ours] = pattern(long);
        text = text.replace(&theirs, &ours);
    }
    text
}
