//! From flags in gcc's style to [`Options`]. The command line adds its own flags to these.

mod arguments;
mod book;
mod commands;
mod features;
mod linker;
mod spelling;

pub use arguments::Flags;
pub use commands::{Commands, Filter};
pub use features::concerns_clang;
pub use spelling::{last_one_wins, parse, respell, with_one_dash};

use crate::{Error, Options, Result};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use cpu0_isa::{Endian, MissingUnits};
use cpu0_opt::{Level, Tune};
use cpu0_syntax::{MacroOption, Standard};
use itertools::Itertools;
use std::ffi::OsString;

impl Options {
    /// The options that these flags of `cpu0cc` give, such as `["-O2", "-EL"]`. Flags that name inputs
    /// or outputs or commands are refused.
    pub fn from_flags<T: Into<OsString>>(flags: impl IntoIterator<Item = T>) -> Result<Options> {
        let rules = last_one_wins(Flags::augment_args(Command::new("cpu0cc")), &["call"]);
        let matches = parse(rules, flags.into_iter().map_into().collect()).map_err(Error::new)?;
        let flags = Flags::from_arg_matches(&matches).map_err(Error::new)?;
        flags.options(&matches, &|_| Err("the library runs no commands".into())).map_err(Error::new)
    }
}

impl Flags {
    /// The matches give the order of flags that undo each other.
    pub fn options(&self, matches: &ArgMatches, commands: Commands) -> Result<Options, String> {
        let Flags { target, language, optimiser, linker, .. } = self;
        let lacks_delay_slots = target.delay_slots.as_deref() == Some("off");
        // Whoever calls one function of an object may well have no delay slots yet.
        let may_lack_delay_slots =
            target.delay_slots.is_none() && linker.call.is_some() && optimiser.level == Level::O0;
        let mut options = Options {
            cpu: target.cpu,
            endian: target.little.then_some(Endian::Little).or(target.big.then_some(Endian::Big)),
            retargets: target.llc,
            plain_sibling_calls: target.tail_calls,
            opcodes: target.opcodes.unwrap_or_default(),
            empty_delay_slots: lacks_delay_slots || may_lack_delay_slots,
            lacks_delay_slots,
            abi: target.abi,
            long_branches: target.long_branches,
            preprocessor: preprocessor(self, matches)?,
            optimiser: optimiser_options(self, commands)?,
            print_after: optimiser.print_after.clone(),
            functions: optimiser.function.clone(),
            allocator: commands::allocator(&optimiser.regalloc, commands)?,
            registers: optimiser.registers.map(usize::from),
            debug: target.debug,
            no_standard_headers: self.preprocessor.no_standard_headers,
            last_folders: self.preprocessor.last_folders.clone(),
            no_startup: linker.no_runtime || linker.no_startup,
            no_library: linker.no_runtime,
            strip: linker.strip,
            call: linker.call.clone(),
            ..Options::default()
        };
        options.warnings.silent = language.silent;
        options.warnings.is_c23 = options.preprocessor.standard == Standard::C23;
        language.warnings.iter().try_for_each(|warning| options.warnings.apply(warning))?;
        options.warnings.unchecked()?;
        let features = placed(matches, "features", language.features.iter().map(String::as_str));
        let model =
            target.relocation_model.iter().map(|it| if it == "pic" { it } else { "no-pic" });
        for feature in in_order(features, placed(matches, "relocation_model", model)) {
            features::apply(feature, &mut options)?;
        }
        linker::apply(&linker.options, &mut options)?;
        options.optimiser.disabled.extend_from_slice(&optimiser.disable_pass);
        check_passes(&options).map_err(|error| error.to_string())?;
        if options.call.is_some() && options.no_startup {
            return Err("--call needs the start-up code and the C library".to_owned());
        }
        Ok(options)
    }
}

/// The values of a flag, each with its position on the command line.
pub fn placed<T>(matches: &ArgMatches, flag: &str, values: impl Iterator<Item = T>) -> Placed<T> {
    matches.indices_of(flag).into_iter().flatten().zip(values).collect()
}

type Placed<T> = Vec<(usize, T)>;

/// The values of two flags, as the command line mixes them.
pub fn in_order<T>(one: Placed<T>, other: Placed<T>) -> Vec<T> {
    one.into_iter()
        .merge_by(other, |left, right| left.0 <= right.0)
        .map(|(_, value)| value)
        .collect()
}

fn preprocessor(arguments: &Flags, matches: &ArgMatches) -> Result<cpu0_syntax::Options, String> {
    let given = &arguments.preprocessor;
    let defines = given.defines.iter().cloned().map(MacroOption::Define);
    let undefines = given.undefines.iter().cloned().map(MacroOption::Undefine);
    // An edition of C++ is for the front to hand to clang.
    let standard = arguments.language.standard.as_deref().filter(|name| !name.contains("++"));
    let standard = standard.map(parse_standard);
    let (standard, strict) = standard.transpose()?.unwrap_or_default();
    Ok(cpu0_syntax::Options {
        macros: in_order(
            placed(matches, "defines", defines),
            placed(matches, "undefines", undefines),
        ),
        quote_folders: given.quote_folders.clone(),
        include_folders: given.include_folders.clone(),
        system_folders: given.system_folders.clone(),
        forced_includes: given.forced_includes.clone(),
        standard,
        strict,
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
        "23" | "2x" | "2024" => Standard::C23,
        _ => {
            let choices = "c89, c99, c11, c17 and c23, and the same with gnu";
            return Err(format!("'-std={name}' is not supported; the choices are {choices}"));
        }
    };
    Ok((standard, !name.starts_with("gnu")))
}

fn optimiser_options(flags: &Flags, commands: Commands) -> Result<cpu0_opt::Options, String> {
    let Flags { optimiser, target, .. } = flags;
    let mut options = cpu0_opt::Options {
        level: optimiser.level,
        tune: if target.tune == "multicycle" { Tune::Multicycle } else { Tune::Pipeline },
        missing: MissingUnits { multiplier: target.no_multiplier, divider: target.no_divider },
        fuel: optimiser.fuel,
        verify_each: optimiser.verify_each,
        count: optimiser.stats,
        ..cpu0_opt::Options::default()
    };
    commands::choose_passes(flags, commands, &mut options)?;
    Ok(options)
}

/// Each pass that is named must exist, and each that is to be shown must run.
fn check_passes(Options { optimiser, print_after, .. }: &Options) -> Result<(), cpu0_opt::Error> {
    let schedule = optimiser.schedule()?;
    for name in print_after.iter().filter(|&name| name != "all") {
        optimiser.find_pass(name).and(cpu0_opt::position_of(&schedule, name, 1))?;
    }
    Ok(())
}
