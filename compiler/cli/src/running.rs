//! `--run` and `--interpret`: handing the program over, with the options of `-Wsim`.

use crate::failure::Failure;
use crate::invocation::{Invocation, Mode};
use bstr::{ByteSlice, ByteVec};
use cpu0_driver::{Options, Reference};
use cpu0_files::Outputs;
use cpu0_sim_cli::{Companion, Simulation, Switch};
use std::ffi::OsString;

/// The simulator's words among ours. They are picked out by hand, since even a call that cannot be
/// parsed must be recorded in the file of `--json`. A comma that no option follows belongs to a value.
pub(crate) fn simulator_words(words: &[OsString]) -> Vec<OsString> {
    let ours = words.iter().take_while(|&word| word != "--");
    let lists = ours.filter_map(|word| word.as_encoded_bytes().strip_prefix(b"-Wsim,"));
    let mut theirs: Vec<Vec<u8>> = Vec::new();
    for word in lists.flat_map(|list| list.split_str(",")) {
        let is_option = matches!(word, [b'-', b'-', ..] | b"-h" | b"-V");
        match theirs.last_mut() {
            Some(last) if !is_option && last.contains(&b'=') => {
                last.extend(b",".iter().chain(word))
            }
            _ => theirs.push(word.to_vec()),
        }
    }
    theirs.into_iter().map(Vec::into_os_string_lossy).collect()
}

/// `--against`.
pub(crate) fn against(reference: Reference) -> Companion {
    Box::new(move |run, host, between| {
        cpu0_against::compare_in_spells(&reference, run, host, between);
    })
}

/// Checks the simulator's options before anything is compiled. What either program is told about the
/// machine holds for the other too.
pub(crate) fn prepare(
    invocation: &Invocation,
    words: &[OsString],
    options: &mut Options,
    outputs: &mut Outputs,
) -> Result<Simulation, Failure> {
    let is_limit = |word: &&OsString| word.as_encoded_bytes().starts_with(b"--max-instructions=");
    if invocation.mode == Mode::Interpret
        && let Some(word) = words.iter().find(|word| !is_limit(word))
    {
        let rule = "of the simulator's options, --interpret takes only --max-instructions=N";
        return Err(Failure::wrong_call(format!("{rule}, not '{}'", word.display())));
    }
    let mut simulation = Simulation::new(words, outputs).map_err(|complaint| {
        if !complaint.use_stderr() {
            complaint.exit();
        }
        let text = complaint.to_string();
        let cause = text.split("\nUsage:").next().unwrap_or_default();
        Failure::wrong_call(format!("-Wsim: {}", cause.trim_start_matches("error: ").trim_end()))
    })?;
    if !invocation.arguments.product.against.is_empty() && !simulation.is_one_plain_run() {
        let rule = "--against follows one run from start to end";
        let others = "--debug, --gdb, --sweep, --bare or --disassemble";
        return Err(Failure::wrong_call(format!("{rule}, so it cannot go with {others}")));
    }
    let (ours, theirs) = (&invocation.arguments.flags.target, &mut simulation.options);
    theirs.opcodes = theirs.opcodes.or(ours.opcodes);
    options.opcodes = ours.opcodes.or(theirs.opcodes).unwrap_or_default();
    theirs.delay_slots = theirs.delay_slots.or(options.lacks_delay_slots.then_some(Switch::Off));
    if ours.delay_slots.is_none() && theirs.delay_slots == Some(Switch::Off) {
        (options.lacks_delay_slots, options.empty_delay_slots) = (true, true);
    }
    Ok(simulation)
}
