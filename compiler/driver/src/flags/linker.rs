//! The words of `-Wl`, as GNU ld reads them: a long option has one dash or two, and its value follows
//! `=` or is the next word. Each one works, or truly changes nothing here, or is refused.

use crate::Options;
use cpu0_elf::{Addresses, Region};
use cpu0_text::did_you_mean;
use itertools::Itertools;

type Obey = fn(&mut Options, &str) -> Result<(), String>;

/// The options that take a value, each with an example of one.
const WITH_VALUE: [(&str, &str, Obey); 8] = [
    ("Ttext", "0x1000", |it, value| place(&mut it.addresses, Region::Code, value)),
    ("Tdata", "0x8000", |it, value| place(&mut it.addresses, Region::Data, value)),
    ("Tbss", "0x9000", |it, value| place(&mut it.addresses, Region::Zeros, value)),
    ("Ttext-segment", "0x1000", |it, value| place(&mut it.addresses, Region::Vectors, value)),
    ("Trodata-segment", "0x4000", |it, value| place(&mut it.addresses, Region::ReadOnly, value)),
    ("section-start", ".text=0x1000", |it, value| place_section(&mut it.addresses, value)),
    ("defsym", "__stack=0x10000", |it, value| define(&mut it.addresses, value)),
    ("Map", "a.map", |it, value| {
        it.map = Some(value.into());
        Ok(())
    }),
];

pub(super) fn apply(words: &[String], options: &mut Options) -> Result<(), String> {
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (option, attached) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
        let name = option.strip_prefix("--").or(option.strip_prefix('-'));
        match WITH_VALUE.iter().find(|entry| Some(entry.0) == name) {
            Some((_, example, obey)) => {
                let value = attached.or_else(|| words.next()).filter(|value| !value.is_empty());
                let lack = || format!("'{option}' needs a value, as in -Wl,{option}={example}");
                let value = value.ok_or_else(lack)?;
                obey(options, value).map_err(|cause| format!("'{option}={value}': {cause}"))?;
            }
            None if word == "-z" => match words.next().unwrap_or_default() {
                "relro" | "now" | "noexecstack" => {}
                keyword => return Err(format!("the linker has no option '-z {keyword}'")),
            },
            None => switch(word, options)?,
        }
    }
    Ok(())
}

fn switch(word: &str, options: &mut Options) -> Result<(), String> {
    match word {
        "--gc-sections" => options.keep_unreachable = false,
        "--no-gc-sections" => options.keep_unreachable = true,
        "-s" | "--strip-all" => options.strip = true,
        "-M" | "--print-map" | "-print-map" => options.map = Some("-".into()),
        // Every archive is searched again if need be, and nothing is linked dynamically.
        "--start-group" | "--end-group" | "-(" | "-)" | "-static" | "-Bstatic" => {}
        "--as-needed" | "--no-as-needed" | "-E" | "--export-dynamic" => {}
        "--no-undefined" | "--build-id=none" | "-O1" | "-O2" => {}
        _ => return Err(format!("the linker has no option '{word}'{}", advice(word))),
    }
    Ok(())
}

fn advice(word: &str) -> String {
    let name = word.split('=').next().unwrap_or(word);
    match name {
        "--oformat" => "; --emit=bin and --emit=hex make images".to_owned(),
        _ if name.starts_with("-T") || name == "--script" => {
            "; it reads no scripts, but takes -Ttext=ADDRESS, -Tdata=ADDRESS and -Tbss=ADDRESS"
                .into()
        }
        _ => did_you_mean(name, WITH_VALUE.iter().map(|entry| format!("-{}", entry.0))),
    }
}

/// As in GNU ld, this address is hexadecimal even without `0x`.
fn place(addresses: &mut Addresses, region: Region, text: &str) -> Result<(), String> {
    let address = number(after_hex_prefix(text).unwrap_or(text), 16);
    addresses.set_start(region, address.ok_or("expected an address in hexadecimal")?)
}

fn place_section(addresses: &mut Addresses, text: &str) -> Result<(), String> {
    let (name, address) = text.split_once('=').ok_or("expected SECTION=ADDRESS")?;
    let region = Region::ALL.into_iter().find(|region| region.section() == name);
    let choices = Region::ALL.map(Region::section).iter().join(", ");
    let region = region.ok_or(format!("the sections that can be placed are {choices}"))?;
    place(addresses, region, address)
}

/// This number is written as in C, and `K` or `M` may scale it.
fn define(addresses: &mut Addresses, text: &str) -> Result<(), String> {
    let value = text.strip_prefix("__stack=").ok_or("only __stack=ADDRESS can be defined")?;
    let units = [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20)];
    let scaled = units.iter().find_map(|&(unit, scale)| Some((value.strip_suffix(unit)?, scale)));
    let (digits, scale) = scaled.unwrap_or((value, 1));
    let count = match after_hex_prefix(digits) {
        Some(digits) => number(digits, 16),
        None => number(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let count = count.ok_or("expected a number, such as 0x10000 or 64K")?;
    addresses.set_stack(count.saturating_mul(scale))
}

fn after_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// One that is too large stays too large.
fn number(digits: &str, radix: u32) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_number.then(|| u64::from_str_radix(digits, radix).unwrap_or(u64::MAX))
}
