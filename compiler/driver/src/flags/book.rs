//! The options that the Cpu0 book gives to clang and llc. Each becomes options of ours, which may be
//! none, or is refused with what to do here.

use std::ffi::OsString;

/// What an option becomes, or why it cannot.
type Meaning = Result<&'static [&'static str], &'static str>;

const NOTHING: Meaning = Ok(&[]);
const EACH_PASS: Meaning = Ok(&["--print-after=all"]);
const NO_DAGS: &str = "there is no selection DAG; --emit=mir shows the selected instructions, and \
                       --explain=FILE.html each step";
const OWN_GP: &str = "position-independent code always sets $gp itself, and other code uses it as \
                      a temporary";

/// llc's switches, with what each means when it is true and when it is false.
#[rustfmt::skip]
const SWITCHES: &[(&str, Meaning, Meaning)] = &[
    ("has-lld", NOTHING, Err("an object always leaves its calls to the linker; --emit=hex makes the image for the Verilog core")),
    ("enable-cpu0-tail-calls", Ok(&["--tail-calls", "-foptimize-sibling-calls"]), Ok(&["-fno-optimize-sibling-calls"])),
    ("enable-cpu0-del-useless-jmp", NOTHING, Err("no jump to the next instruction is ever written; --emit=mir shows the jumps before the layout")),
    ("cpu0-use-small-section", Err("there is no $gp-relative data; a link at -O1 or above reaches data below 32 KiB in one instruction"), NOTHING),
    ("cpu0-enable-overflow", Err("C's + and - are always addu and subu; use __builtin_add_overflow, or add and sub in assembly"), NOTHING),
    ("cpu0-reserve-gp", Err(OWN_GP), NOTHING),
    ("cpu0-no-cpload", Err(OWN_GP), NOTHING),
    ("debug", EACH_PASS, NOTHING),
    ("print-after-all", EACH_PASS, NOTHING),
    ("print-before-all", Err("use -print-after-all, and --emit=ir for the IR before the first pass"), NOTHING),
    ("print-machineinstrs", Err("use --emit=mir"), NOTHING),
    ("verify-machineinstrs", Ok(&["--verify-each"]), NOTHING),
];

/// If the option is one of these, puts our words in its place at the top of `pending`, from where
/// it may also take its value.
pub(super) fn translate(option: &str, pending: &mut Vec<OsString>) -> Result<bool, String> {
    let bare = option.strip_prefix("--").or(option.strip_prefix('-')).unwrap_or_default();
    let (name, joined) = bare.split_once('=').map_or((bare, None), |it| (it.0, Some(it.1)));
    let mut value = joined.map(str::to_owned);
    if value.is_none() && ["march", "mtriple", "target", "filetype"].contains(&name) {
        let next = pending.pop().ok_or_else(|| format!("'{option}' needs a value"))?;
        value = Some(next.to_string_lossy().into_owned());
    }
    let meaning: Meaning = match (name, value.as_deref()) {
        ("march", Some(cpu)) if cpu.to_ascii_lowercase().starts_with("cpu032") => {
            pending.push(format!("-mcpu={cpu}").into());
            NOTHING
        }
        ("march", Some("cpu0")) => Ok(&["--llc", "-EB"]),
        ("march", Some("cpu0el")) => Ok(&["--llc", "-EL"]),
        ("march", _) => Err("the choices are cpu0, cpu0el, cpu032I and cpu032II"),
        ("target" | "mtriple", Some(triple)) => {
            pending.extend((name == "mtriple").then(|| "--llc".into()));
            byte_order(triple)
        }
        ("filetype", Some("asm")) => Ok(&["--llc", "-S"]),
        ("filetype", Some("obj")) => Ok(&["--llc", "-c"]),
        ("filetype", Some("null")) => Ok(&["--llc", "-fsyntax-only"]),
        ("filetype", _) => Err("the choices are asm, obj and null"),
        ("mcpu", Some("help")) => Ok(&["--help"]),
        // Clang hands the next word to its back end, and we read that word as it stands.
        ("mllvm", None) if !pending.is_empty() => NOTHING,
        ("debug-only", _) => Err("use -debug, or --print-after=PASS"),
        ("debug-pass", _) => Err("use --list-passes"),
        _ if name.starts_with("view-") && name.ends_with("-dags") => Err(NO_DAGS),
        (_, state) => match (SWITCHES.iter().find(|switch| switch.0 == name), state) {
            (None, _) => return Ok(false),
            (Some(switch), None | Some("true" | "True" | "TRUE" | "1")) => switch.1,
            (Some(switch), Some("false" | "False" | "FALSE" | "0")) => switch.2,
            _ => Err("the choices are true and false"),
        },
    };
    let value = value.map(|value| format!("={value}")).unwrap_or_default();
    let words = meaning.map_err(|cause| format!("'-{name}{value}' is not supported: {cause}"))?;
    pending.extend(words.iter().rev().map(OsString::from));
    Ok(true)
}

/// The book has clang compile for MIPS, whose types and calls are laid out as Cpu0's are.
fn byte_order(triple: &str) -> Meaning {
    match triple.split('-').next() {
        Some("cpu0" | "mips" | "mipseb") => Ok(&["-EB"]),
        Some("cpu0el" | "mipsel") => Ok(&["-EL"]),
        _ => Err("a target must start with cpu0, cpu0el, mips or mipsel"),
    }
}
