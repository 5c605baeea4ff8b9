//! From the parsed arguments to [`Options`].

use super::arguments::Arguments;
use crate::error::suggestion;
use crate::{Language, Options};
use clap::{ArgMatches, ColorChoice};
use cpu0_isa::Endian;
use cpu0_opt::{Level, Tune};
use cpu0_regalloc::Algorithm;
use cpu0_syntax::{MacroOption, Standard};
use std::io::IsTerminal;
use std::time::SystemTime;

/// The names that `-x` takes. `none` goes back to the suffixes.
pub(super) const LANGUAGES: [(&str, Option<Language>); 8] = [
    ("c", Some(Language::C)),
    ("c-header", Some(Language::C)),
    ("cpp-output", Some(Language::C)),
    ("assembler", Some(Language::Assembly)),
    ("assembler-with-cpp", Some(Language::AssemblyWithMacros)),
    ("ir", Some(Language::Ir)),
    ("llvm", Some(Language::Llvm)),
    ("none", None),
];

/// The `-f` options that mean something here, each with or without `no-`.
const FEATURES: [&str; 14] = [
    "PIC",
    "pic",
    "PIE",
    "pie",
    "freestanding",
    "hosted",
    "builtin",
    "common",
    "strict-aliasing",
    "inline",
    "lto",
    "whole-program",
    "syntax-only",
    "diagnostics-color",
];

/// Those that only tune gcc, or that ask for what we do anyway.
const HARMLESS_FEATURES: [&str; 42] = [
    "wrapv",
    "strict-overflow",
    "omit-frame-pointer",
    "function-sections",
    "data-sections",
    "visibility",
    "unroll-loops",
    "unroll-all-loops",
    "inline-functions",
    "stack-protector",
    "stack-protector-all",
    "stack-protector-strong",
    "stack-clash-protection",
    "stack-check",
    "cf-protection",
    "asynchronous-unwind-tables",
    "unwind-tables",
    "exceptions",
    "plt",
    "ident",
    "math-errno",
    "fast-math",
    "trapping-math",
    "signed-zeros",
    "fp-contract",
    "excess-precision",
    "float-store",
    "message-length",
    "max-errors",
    "diagnostics-show-option",
    "verbose-asm",
    "tree-vectorize",
    "vectorize",
    "slp-vectorize",
    "strength-reduce",
    "expensive-optimizations",
    "merge-constants",
    "semantic-interposition",
    "file-prefix-map",
    "debug-prefix-map",
    "delete-null-pointer-checks",
    "optimize-sibling-calls",
];

/// Only these, and not their opposites, agree with the ABI.
const ABI_FEATURES: [&str; 5] =
    ["signed-char", "no-unsigned-char", "signed-bitfields", "no-short-enums", "no-short-wchar"];

pub(super) fn options(arguments: &Arguments, matches: &ArgMatches) -> Result<Options, String> {
    let Arguments { product, target, language, optimiser, linker, reports, .. } = arguments;
    // What the simulator is told about the machine holds for the code too.
    let simulator = simulator_options(&product.simulator).join(" ").replace('=', " ");
    let legacy = simulator.contains("--opcodes legacy").then_some(cpu0_isa::Opcodes::Legacy);
    let lacks_delay_slots = match &target.delay_slots {
        Some(state) => state == "off",
        None => simulator.contains("--delay-slots off"),
    };
    // Whoever calls one function of an object may well have no delay slots yet.
    let may_lack_delay_slots =
        target.delay_slots.is_none() && product.call.is_some() && optimiser.level == Level::O0;
    let mut options = Options {
        cpu: target.cpu,
        endian: target.little.then_some(Endian::Little).or(target.big.then_some(Endian::Big)),
        opcodes: target.opcodes.or(legacy).unwrap_or_default(),
        position_independent: target.relocation_model.as_deref() == Some("pic"),
        empty_delay_slots: lacks_delay_slots || may_lack_delay_slots,
        lacks_delay_slots,
        preprocessor: preprocessor(arguments, matches)?,
        optimiser: optimiser_options(arguments)?,
        print_after: reports.print_after.clone(),
        functions: reports.function.clone(),
        allocator: match &*optimiser.regalloc {
            "fifo" => Algorithm::Fifo,
            "priority" => Algorithm::Priority,
            _ => Algorithm::Greedy,
        },
        registers: optimiser.registers.map(usize::from),
        debug: product.debug,
        no_standard_headers: arguments.preprocessor.no_standard_headers,
        last_folders: arguments.preprocessor.last_folders.clone(),
        no_startup: linker.no_runtime || linker.no_startup,
        no_library: linker.no_runtime,
        strip: linker.strip,
        call: product.call.clone(),
        colour: wants_colour(reports.color),
        ..Options::default()
    };
    options.warnings.silent = language.silent;
    language.warnings.iter().for_each(|warning| options.warnings.apply(warning));
    language.features.iter().try_for_each(|feature| apply_feature(feature, &mut options))?;
    linker.options.iter().try_for_each(|option| apply_linker_option(option, &mut options))?;
    reports.check(&options.optimiser)?;
    if options.call.is_some() && options.no_startup {
        return Err("--call needs the start-up code and the C library".to_owned());
    }
    Ok(options)
}

/// The options of `-Wsim`. A comma that no option follows belongs to a value.
pub(super) fn simulator_options(lists: &[String]) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for word in lists.iter().flat_map(|list| list.split(',')) {
        let is_option = matches!(word.as_bytes(), [b'-', next, ..] if !next.is_ascii_digit());
        match options.last_mut() {
            Some(last) if !is_option && last.contains('=') => *last += &format!(",{word}"),
            _ => options.push(word.to_owned()),
        }
    }
    options
}

pub(super) fn wants_colour(choice: ColorChoice) -> bool {
    match choice {
        ColorChoice::Auto => suits_colour(&std::io::stderr()),
        _ => choice == ColorChoice::Always,
    }
}

pub(super) fn suits_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

fn preprocessor(
    arguments: &Arguments,
    matches: &ArgMatches,
) -> Result<cpu0_syntax::Options, String> {
    let given = &arguments.preprocessor;
    let positions = |id| matches.indices_of(id).into_iter().flatten();
    let defines = positions("defines").zip(given.defines.iter().cloned().map(MacroOption::Define));
    let undefines =
        positions("undefines").zip(given.undefines.iter().cloned().map(MacroOption::Undefine));
    let mut macros: Vec<_> = defines.chain(undefines).collect();
    macros.sort_by_key(|entry| entry.0);
    let (standard, strict) =
        arguments.language.standard.as_deref().map(parse_standard).transpose()?.unwrap_or_default();
    let fixed_time =
        std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
    Ok(cpu0_syntax::Options {
        macros: macros.into_iter().map(|entry| entry.1).collect(),
        quote_folders: given.quote_folders.clone(),
        include_folders: given.include_folders.clone(),
        system_folders: given.system_folders.clone(),
        forced_includes: given.forced_includes.clone(),
        standard,
        strict,
        timestamp: fixed_time
            .unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()),
        ..cpu0_syntax::Options::default()
    })
}

/// The edition, and whether it is without GNU's keywords.
fn parse_standard(name: &str) -> Result<(Standard, bool), String> {
    let year = ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let standard = match year.unwrap_or_default() {
        "89" | "90" | "1990" | "199409" => Standard::C89,
        "99" | "9x" | "1999" => Standard::C99,
        "11" | "1x" | "2011" => Standard::C11,
        "17" | "18" | "2017" | "2018" => Standard::C17,
        _ => {
            return Err(format!(
                "'-std={name}' is not supported; the choices are c89, c99, c11 and c17, and the same with gnu"
            ));
        }
    };
    Ok((standard, !name.starts_with("gnu")))
}

fn optimiser_options(arguments: &Arguments) -> Result<cpu0_opt::Options, String> {
    let Arguments { optimiser, reports, .. } = arguments;
    let printed = reports.print_after.iter().filter(|&name| name != "all");
    let passes = optimiser
        .passes
        .clone()
        .map(|names| Vec::from_iter(names.into_iter().filter(|name| !name.is_empty())));
    for name in passes.iter().flatten().chain(&optimiser.disable_pass).chain(printed) {
        cpu0_opt::find_pass(name).map_err(|error| {
            let advice = suggestion(name, cpu0_opt::PASSES.iter().map(|pass| pass.name));
            format!("{error}{}", if advice.is_empty() { "; see --list-passes" } else { &advice })
        })?;
    }
    let options = cpu0_opt::Options {
        level: optimiser.level,
        tune: if arguments.target.tune == "multicycle" { Tune::Multicycle } else { Tune::Pipeline },
        passes,
        disabled: optimiser.disable_pass.clone(),
        fuel: optimiser.fuel,
        verify_each: optimiser.verify_each,
        count: reports.stats,
        time: reports.time_passes,
        ..cpu0_opt::Options::default()
    };
    cpu0_opt::schedule(&options).map_err(|error| error.to_string())?;
    Ok(options)
}

fn apply_feature(feature: &str, options: &mut Options) -> Result<(), String> {
    let (name, value) = feature.split_once('=').unwrap_or((feature, ""));
    let (name, on) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
    match name {
        "PIC" | "pic" | "PIE" | "pie" => options.position_independent = on,
        "freestanding" | "hosted" => {
            options.preprocessor.freestanding = on == (name == "freestanding");
            return apply_feature(
                if options.preprocessor.freestanding { "no-builtin" } else { "builtin" },
                options,
            );
        }
        _ if name == "builtin" || name.starts_with("builtin-") && !on => {
            (options.language.freestanding, options.optimiser.freestanding) = (!on, !on);
        }
        "common" => options.language.common = on,
        "strict-aliasing" => options.language.no_strict_aliasing = !on,
        "inline" => {
            options.optimiser.disabled.retain(|pass| pass != "inline");
            options.optimiser.disabled.extend((!on).then(|| "inline".to_owned()));
        }
        "lto" | "whole-program" => options.separate_compilation = !on,
        "diagnostics-color" | "color-diagnostics" if value != "auto" => {
            options.colour = on && value != "never"
        }
        "input-charset" | "exec-charset" => {
            if !["utf-8", "utf8"].contains(&&*value.to_ascii_lowercase()) {
                return Err(format!("'-f{feature}' is not supported; text is always UTF-8"));
            }
        }
        _ if FEATURES.contains(&name)
            || HARMLESS_FEATURES.contains(&name)
            || ABI_FEATURES.contains(&feature) => {}
        "signed-char" | "unsigned-char" | "unsigned-bitfields" | "short-enums" | "short-wchar"
        | "pack-struct" => {
            return Err(format!("'-f{feature}' would change the ABI, and is not supported"));
        }
        _ => {
            let prefix = if on { "-f" } else { "-fno-" };
            let known =
                FEATURES.iter().chain(&HARMLESS_FEATURES).map(|name| format!("{prefix}{name}"));
            return Err(format!(
                "unknown option '-f{feature}'{}",
                suggestion(&format!("{prefix}{name}"), known)
            ));
        }
    }
    Ok(())
}

fn apply_linker_option(option: &str, options: &mut Options) -> Result<(), String> {
    match option {
        "--gc-sections" | "--no-gc-sections" => {
            options.keep_unreachable = option == "--no-gc-sections"
        }
        "-s" | "-S" | "--strip-all" | "--strip-debug" => options.strip = true,
        // The order of archives never matters, and nothing is linked dynamically.
        "--start-group" | "--end-group" | "-(" | "-)" | "--as-needed" | "--no-as-needed"
        | "--no-undefined" => {}
        "-E" | "--export-dynamic" | "-static" | "-Bstatic" | "-O1" | "-O2" | "-z" | "relro"
        | "now" | "noexecstack" => {}
        "--build-id" | "--warn-common" => {}
        _ if option.starts_with("--build-id=") => {}
        _ => return Err(format!("the linker has no option '{option}'")),
    }
    Ok(())
}

pub(super) fn parse_level(level: &str) -> Result<Level, String> {
    Ok(match (level, level.parse::<u32>()) {
        (_, Ok(0)) => Level::O0,
        (_, Ok(1)) | ("g", _) => Level::O1,
        (_, Ok(2)) => Level::O2,
        (_, Ok(_)) | ("fast", _) => Level::O3,
        ("s" | "z", _) => Level::Os,
        _ => return Err("expected 0, 1, 2, 3 or s".to_owned()),
    })
}
