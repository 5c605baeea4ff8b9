//! The flags, as clap knows them. `spelling` maps gcc's odd spellings onto these.

use crate::Call;
use clap::{Args, ValueHint};
use cpu0_isa::{Abi, Cpu, Opcodes};
use cpu0_opt::Level;
use std::path::PathBuf;

// The flags that say how to compile and link. (clap would make a doc comment the program's summary.)
#[derive(Args, Debug)]
pub struct Flags {
    #[command(flatten, next_help_heading = "Target")]
    pub target: Target,
    #[command(flatten, next_help_heading = "Language and warnings")]
    pub language: Dialect,
    #[command(flatten, next_help_heading = "Preprocessor")]
    pub preprocessor: Preprocessor,
    #[command(flatten, next_help_heading = "Optimiser and back end")]
    pub optimiser: Optimiser,
    #[command(flatten, next_help_heading = "Linker")]
    pub linker: Linker,
}

#[derive(Args, Debug)]
pub struct Target {
    /// cpu032I or cpu032II
    #[arg(long = "mcpu", value_name = "CPU", default_value_t)]
    pub cpu: Cpu,
    /// Big-endian; the default, unless an object among the inputs says otherwise
    #[arg(long = "EB", alias = "mbig-endian", overrides_with = "little")]
    pub big: bool,
    /// Little-endian
    #[arg(long = "EL", alias = "mlittle-endian")]
    pub little: bool,
    /// The command is one for llc; `book` sets this and the next.
    #[arg(long, hide = true)]
    pub llc: bool,
    #[arg(long, hide = true)]
    pub tail_calls: bool,
    /// The core has no multiplier: use no mul, mult or multu anywhere
    #[arg(long = "mno-mul", overrides_with = "multiplier")]
    pub no_multiplier: bool,
    #[arg(long = "mmul", hide = true)]
    pub multiplier: bool,
    /// The core has no divider: use no div or divu anywhere
    #[arg(long = "mno-div", overrides_with = "divider")]
    pub no_divider: bool,
    #[arg(long = "mdiv", hide = true)]
    pub divider: bool,
    /// o32, or s32 for all arguments on the stack; also -cpu0-s32-calls=true
    #[arg(long = "mabi", value_name = "ABI")]
    pub abi: Option<Abi>,
    /// Give every conditional branch its long form; also -force-cpu0-long-branch
    #[arg(long = "mlong-branches", overrides_with = "short_branches")]
    pub long_branches: bool,
    #[arg(long = "mno-long-branches", hide = true)]
    pub short_branches: bool,
    /// The timing to optimise for
    #[arg(long = "mtune", value_name = "MODEL", default_value = "pipeline", value_parser = ["pipeline", "multicycle"])]
    pub tune: String,
    /// current, or legacy for the opcode table from before 2022
    #[arg(long, value_name = "TABLE")]
    pub opcodes: Option<Opcodes>,
    /// With off, every delay slot holds a nop, so the code also runs on a core without them
    #[arg(long, value_name = "STATE", value_parser = ["on", "off"])]
    pub delay_slots: Option<String>,
    /// pic is the same as -fPIC
    #[arg(long, value_name = "MODEL", value_parser = ["static", "pic"])]
    pub relocation_model: Option<String>,
    /// Write debugging information
    #[arg(short = 'g', overrides_with = "no_debug")]
    pub debug: bool,
    #[arg(long = "g0", hide = true)]
    pub no_debug: bool,
}

#[derive(Args, Debug)]
pub struct Dialect {
    /// c89, c99, c11, c17 or c23, or the same with gnu [default: gnu11 with the forms of C23]
    #[arg(long = "std", value_name = "STANDARD")]
    pub standard: Option<String>,
    /// -fPIC, -ffreestanding, -fno-builtin, -fcommon, -fno-strict-aliasing, -fno-inline, -fno-lto,
    /// -fno-omit-frame-pointer, -fno-optimize-sibling-calls, -ffile-prefix-map=OLD=NEW, and others
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// -Wall, -Wextra, -Werror, -WNAME, -Wno-NAME, -Werror=NAME
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Show no warnings
    #[arg(short = 'w')]
    pub silent: bool,
}

#[derive(Args, Debug)]
pub struct Preprocessor {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    pub undefines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub include_folders: Vec<PathBuf>,
    /// Search it only for "file"
    #[arg(long = "iquote", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub quote_folders: Vec<PathBuf>,
    /// Search it after those of -I, and draw no warnings from it
    #[arg(long = "isystem", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub system_folders: Vec<PathBuf>,
    /// The same, but after the built-in headers
    #[arg(long = "idirafter", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub last_folders: Vec<PathBuf>,
    /// Include this file first
    #[arg(long = "include", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub forced_includes: Vec<PathBuf>,
    /// Do not search the built-in headers
    #[arg(long = "nostdinc")]
    pub no_standard_headers: bool,
}

#[derive(Args, Debug)]
pub struct Optimiser {
    /// 0, 1, 2, 3, or s for size
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = parse_level)]
    pub level: Level,
    /// Run these passes in place of the level's
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub passes: Option<Vec<String>>,
    /// Add a pass, or replace the one of that name: a command that reads and writes the IR as JSON
    #[arg(long, value_name = "NAME=COMMAND")]
    pub pass: Vec<String>,
    /// Skip these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub disable_pass: Vec<String>,
    /// Make only the first N rewrites; bisect N to find a faulty one
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// Check the IR after each pass, and the register allocation
    #[arg(long)]
    pub verify_each: bool,
    /// The register allocator: fifo, priority, greedy, or a command that reads and writes JSON
    #[arg(long, value_name = "NAME", default_value = "greedy")]
    pub regalloc: String,
    /// How many registers it may use
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(cpu0_codegen::FEWEST_REGISTERS as i64..=cpu0_codegen::MOST_REGISTERS as i64))]
    pub registers: Option<u8>,
    /// Show the IR after these passes, or after all, on standard error
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub print_after: Vec<String>,
    /// Show only these functions
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub function: Vec<String>,
    /// Count what the compiler did, on standard error; also -stats
    #[arg(long)]
    pub stats: bool,
}

#[derive(Args, Debug)]
pub struct Linker {
    /// In place of main, call this function with these numbers and "strings" and print its result. SYMBOL may be a C prototype. Runs at once
    /// unless -o is given
    #[arg(long, value_name = "SYMBOL,ARG,...")]
    pub call: Option<Call>,
    /// Link neither the start-up code nor the C library
    #[arg(long = "nostdlib")]
    pub no_runtime: bool,
    /// Link the C library, but no start-up code
    #[arg(long = "nostartfiles")]
    pub no_startup: bool,
    /// Leave out local symbols and debugging information
    #[arg(short = 's')]
    pub strip: bool,
    /// -Ttext=ADDRESS, -Tdata=ADDRESS, -Tbss=ADDRESS, -Ttext-segment=ADDRESS, -Map=FILE,
    /// --defsym=__stack=ADDRESS, --no-gc-sections, and others of GNU ld
    #[arg(
        long = "Wl",
        alias = "for-linker",
        value_name = "OPTION",
        allow_hyphen_values = true,
        value_delimiter = ','
    )]
    pub options: Vec<String>,
}

fn parse_level(level: &str) -> Result<Level, String> {
    Ok(match (level, level.parse::<u32>()) {
        (_, Ok(0)) => Level::O0,
        (_, Ok(1)) | ("g", _) => Level::O1,
        (_, Ok(2)) => Level::O2,
        (_, Ok(_)) | ("fast", _) => Level::O3,
        ("s" | "z", _) => Level::Os,
        _ => return Err("expected 0, 1, 2, 3 or s".to_owned()),
    })
}
