//! The `-f` options. Each one works, or truly changes nothing here, or is refused.

use crate::Options;
use cpu0_text::did_you_mean;

/// What `-fNAME` and `-fno-NAME` do.
#[derive(Clone, Copy)]
enum Effect {
    Switch(fn(&mut Options, bool)),
    /// `-fno-NAME` skips these passes.
    Passes(&'static [&'static str]),
    Nothing,
    /// Only one of the two is what we do; the other is refused for this reason.
    Always(bool, &'static str),
}

const ABI: &str = "would change the ABI, and is not supported";
const NO_GUARDS: &str = "is not supported; the simulator's --check=all watches the stack instead";
const NO_TABLES: &str = "is not supported; -g describes the frames";
const NO_COMMENTS: &str = "is not supported; --explain shows the assembly beside its source";
const SECTIONS: &str = "is not supported: each definition has a section of its own";
const UNROLLERS: &[&str] = &["unroll", "unroll-fully", "unroll-pairs"];

/// These mean nothing for C.
#[rustfmt::skip]
const OF_CXX: &[&str] = &[
    "rtti", "threadsafe-statics", "sized-deallocation", "aligned-allocation", "elide-constructors", "discard-value-names",
];
/// These bear on what clang does too.
#[rustfmt::skip]
const OF_CLANG: &[&str] = &[
    "exceptions", "freestanding", "builtin", "strict-aliasing", "wrapv", "strict-overflow", "delete-null-pointer-checks", "inline",
    "inline-functions", "unroll-loops", "optimize-sibling-calls", "file-prefix-map", "macro-prefix-map", "debug-prefix-map",
];

const FEATURES: &[(&[&str], Effect)] = &[
    (&["PIC", "pic", "PIE", "pie"], Effect::Switch(|it, on| it.position_independent = on)),
    (&["freestanding"], Effect::Switch(set_freestanding)),
    (&["hosted"], Effect::Switch(|it, on| set_freestanding(it, !on))),
    (&["builtin"], Effect::Switch(set_builtins)),
    (&["common"], Effect::Switch(|it, on| it.language.common = on)),
    (&["gnu89-inline"], Effect::Switch(|it, on| it.preprocessor.gnu_inline = Some(on))),
    (&["strict-aliasing"], Effect::Switch(|it, on| it.language.no_strict_aliasing = !on)),
    (&["wrapv"], Effect::Switch(|it, on| it.language.wraps = on)),
    (&["strict-overflow"], Effect::Switch(|it, on| it.language.wraps = !on)),
    (&["lto", "whole-program"], Effect::Switch(|it, on| it.separate_compilation = !on)),
    (&["omit-frame-pointer"], Effect::Switch(|it, on| it.frame_pointer = !on)),
    (&["optimize-sibling-calls"], Effect::Switch(set_sibling_calls)),
    (&["inline", "inline-functions"], Effect::Passes(&["inline"])),
    (&["unroll-loops", "unroll-all-loops"], Effect::Passes(UNROLLERS)),
    (&["strength-reduce"], Effect::Passes(&["induction"])),
    // We always keep the stricter meaning: integers wrap, each operation rounds, `errno` is set,
    // and nothing is concluded from a pointer's having been used.
    (&["delete-null-pointer-checks"], Effect::Nothing),
    (&["fast-math", "math-errno", "signed-zeros", "trapping-math"], Effect::Nothing),
    (&["fp-contract", "excess-precision", "float-store"], Effect::Nothing),
    // There are no vectors, no exceptions and no dynamic linking.
    (&["tree-vectorize", "vectorize", "slp-vectorize", "exceptions"], Effect::Nothing),
    (&["visibility", "plt", "semantic-interposition"], Effect::Nothing),
    (&["integrated-as"], Effect::Nothing),
    (OF_CXX, Effect::Nothing),
    (&["expensive-optimizations", "merge-constants", "ident"], Effect::Nothing),
    (&["function-sections", "data-sections"], Effect::Always(true, SECTIONS)),
    (&["diagnostics-show-option"], Effect::Always(true, "is not supported")),
    (&["signed-char", "signed-bitfields"], Effect::Always(true, ABI)),
    (&["unsigned-char", "unsigned-bitfields"], Effect::Always(false, ABI)),
    (&["short-enums", "short-wchar", "pack-struct"], Effect::Always(false, ABI)),
    (&["stack-protector", "stack-protector-all"], Effect::Always(false, NO_GUARDS)),
    (&["stack-protector-strong", "stack-check"], Effect::Always(false, NO_GUARDS)),
    (&["stack-clash-protection", "cf-protection"], Effect::Always(false, NO_GUARDS)),
    (&["unwind-tables", "asynchronous-unwind-tables"], Effect::Always(false, NO_TABLES)),
    (&["verbose-asm"], Effect::Always(false, NO_COMMENTS)),
];

/// The only options that take a value, each with the values that ask for what we do anyway.
const VALUES: [(&str, &[&str]); 7] = [
    ("visibility", &["default", "hidden", "internal", "protected"]),
    ("fp-contract", &["off", "on", "fast"]),
    ("excess-precision", &["standard", "fast"]),
    ("cf-protection", &["none"]),
    ("message-length", &["0"]),
    ("input-charset", &["utf-8", "utf8"]),
    ("exec-charset", &["utf-8", "utf8"]),
];

/// Whether an option, given without its `-f`, is to be handed on when clang compiles C++.
pub fn concerns_clang(feature: &str) -> bool {
    let name = feature.strip_prefix("no-").unwrap_or(feature).split('=').next().unwrap_or_default();
    OF_CXX.contains(&name) || OF_CLANG.contains(&name) || feature.starts_with("no-builtin-")
}

/// Obeys one option, given without its `-f`.
pub(super) fn apply(feature: &str, options: &mut Options) -> Result<(), String> {
    if let Some((name, value)) = feature.split_once('=') {
        return apply_value(name, value, options).map_err(|cause| format!("'-f{feature}' {cause}"));
    }
    let (name, on) = feature.strip_prefix("no-").map_or((feature, true), |name| (name, false));
    // To know no built-in function at all is one way not to know this one.
    let name = if !on && name.starts_with("builtin-") { "builtin" } else { name };
    match FEATURES.iter().find(|(names, _)| names.contains(&name)).map(|entry| entry.1) {
        Some(Effect::Switch(set)) => set(options, on),
        Some(Effect::Passes(passes)) => set_passes(options, passes, on),
        Some(Effect::Always(ours, reason)) if on != ours => {
            return Err(format!("'-f{feature}' {reason}"));
        }
        Some(_) => {}
        None => {
            let prefix = if on { "-f" } else { "-fno-" };
            let known = FEATURES.iter().flat_map(|entry| entry.0).map(|it| format!("{prefix}{it}"));
            let advice = did_you_mean(&format!("-f{feature}"), known);
            return Err(format!("unknown option '-f{feature}'{advice}"));
        }
    }
    Ok(())
}

fn apply_value(name: &str, value: &str, options: &mut Options) -> Result<(), String> {
    match name {
        "file-prefix-map" | "macro-prefix-map" | "debug-prefix-map" => {
            let (old, new) = value.rsplit_once('=').ok_or("needs the form OLD=NEW")?;
            let pair = |is_wanted: bool| is_wanted.then(|| (old.to_owned(), new.to_owned()));
            options.preprocessor.prefix_map.extend(pair(name != "debug-prefix-map"));
            options.debug_prefix_map.extend(pair(name != "macro-prefix-map"));
            Ok(())
        }
        // The value says how many processes gcc is to use.
        "lto" => apply(name, options),
        _ => match VALUES.iter().find(|entry| entry.0 == name) {
            Some((_, values)) if values.contains(&&*value.to_ascii_lowercase()) => Ok(()),
            Some(_) if name.ends_with("charset") => {
                Err("is not supported; text is always UTF-8".into())
            }
            Some(it) => Err(format!("is not supported; the choices are: {}", it.1.join(", "))),
            None => Err("is not supported".into()),
        },
    }
}

fn set_freestanding(options: &mut Options, on: bool) {
    options.preprocessor.freestanding = on;
    set_builtins(options, !on);
}

fn set_builtins(options: &mut Options, on: bool) {
    (options.language.freestanding, options.optimiser.freestanding) = (!on, !on);
}

fn set_sibling_calls(options: &mut Options, on: bool) {
    options.no_sibling_calls = !on;
    set_passes(options, &["tail-recursion"], on);
}

fn set_passes(options: &mut Options, passes: &[&str], on: bool) {
    options.optimiser.disabled.retain(|pass| !passes.contains(&pass.as_str()));
    if !on {
        options.optimiser.disabled.extend(passes.iter().map(|&pass| pass.to_owned()));
    }
}
