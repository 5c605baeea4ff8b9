//! Checks a back end's output against its input, and names the instruction where they part.
//!
//! ```
//! use cpu0_driver::{Compiler, Input, Options};
//! use cpu0_sim::{Captured, Run, Verdict};
//!
//! let source = Input::new("less.ll", "define i32 @less(i32 %a, i32 %b) {
//!   %c = sub i32 %a, %b
//!   ret i32 %c
//! }");
//! let theirs = Input::new("less.s", ".globl less\nless: subu $2, $5, $4\nret $lr\nnop\n");
//! let mut compiler = Compiler::new(Options::from_flags(["--call=less,7,2"])?);
//! let (executable, reference) = compiler.link_against(&[theirs], &[source])?;
//!
//! let image = cpu0_sim::load(&executable.to_elf())?;
//! let options = cpu0_sim::Options::of(&image);
//! let mut run = Run::new(image, options)?;
//! let comparison = cpu0_against::compare(&reference, &mut run, &mut Captured::default());
//! assert_eq!(comparison.verdict, Verdict::Differs);
//! let finding = &run.findings()[0];
//! assert_eq!((finding.kind, finding.suspects[0].place.line), ("wrong-value", Some(2)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The verdict and the search are kept apart. A fault needs proof, and guesses only choose its place.
//!
//! 1. `lockstep` compares the two runs' `effects` on the world, which no compiler may change. The
//!    `source` runs on the IR interpreter, which stops where the `rules` of its language are broken.
//! 2. If they part, a second `opinion` tells whether the source really leaves no choice there.
//! 3. Only then does `search` replay both to find the instruction, and `report` words the finding.

mod effects;
mod lockstep;
mod opinion;
mod pair;
mod report;
mod rules;
mod search;
mod source;

use cpu0_ir::interpret::Layout;
use cpu0_machine::Machine;
use cpu0_sim::{Host, Run};
use cpu0_views::Explained;
use itertools::Itertools;

use effects::{Effect, Record};
use lockstep::{Lockstep, Outcome, Symptom};
use pair::Pair;
use search::Case;

pub use cpu0_driver::Reference;
pub use cpu0_sim::{Comparison, Verdict};
pub use cpu0_views::WRONG_VALUE;

/// Takes a run that has not begun to its end, or to where it parts from `reference`.
///
/// The run's summary then holds the result too. If that is [`Verdict::Differs`], the run has ended
/// with a fault, and the first fault among its findings is a [`WRONG_VALUE`]. The host sees the
/// program's effects once. Only the run's own limits end a source that never does.
pub fn compare(reference: &Reference, run: &mut Run, host: &mut dyn Host) -> Comparison {
    compare_in_spells(reference, run, host, &mut |_| {})
}

/// Likewise, and calls `between` many times a second. That may [abandon](Run::abandon) the run.
pub fn compare_in_spells(
    reference: &Reference,
    run: &mut Run,
    host: &mut dyn Host,
    between: &mut dyn FnMut(&mut Run),
) -> Comparison {
    let pair = Pair::new(reference, run.machine());
    let (verdict, cause, finding) = match run.machine().config().bare {
        true => (Verdict::Unfinished, "the bare machine has no host".into(), None),
        false => judge(&pair, run, host, between),
    };
    let inlined = pair.inlined();
    let comparison = Comparison { verdict, message: sentence(verdict, &cause, &inlined), inlined };
    run.conclude(comparison.clone(), finding);
    loop {
        let ended = run.resume(host);
        between(run);
        if ended.is_some() {
            return comparison;
        }
    }
}

/// A verdict, its cause, and the finding if there is one.
type Judgement = (Verdict, String, Option<Explained>);

fn judge(
    pair: &Pair,
    run: &mut Run,
    host: &mut dyn Host,
    between: &mut dyn FnMut(&mut Run),
) -> Judgement {
    let first_run = pair.source(&pair.reference.module, Layout::Scattered).run(|source| {
        let mut lockstep = Lockstep::new(pair, source, host);
        let (outcome, record) = (lockstep.follow(run, between), lockstep.record);
        let has_parted = matches!(outcome, Outcome::Parted(_));
        let expected = if has_parted { opinion::next_effects(source) } else { Vec::new() };
        (outcome, record, expected, source.execution.steps())
    });
    match first_run {
        Err(stop) => (Verdict::Unfinished, stop.to_string(), None),
        Ok((Outcome::Settled(verdict, cause), ..)) => (verdict, cause, None),
        Ok((Outcome::Parted(symptom), record, expected, steps)) => {
            investigate(pair, run, symptom, &record, &expected, steps)
        }
    }
}

/// The program has shown `symptom`, where the source after so many steps has the `expected` effects.
fn investigate(
    pair: &Pair,
    run: &Run,
    mut symptom: Symptom,
    record: &Record,
    expected: &[Effect],
    steps: u64,
) -> Judgement {
    let words = if let Symptom::Variables(words) = &mut symptom { words } else { &mut Vec::new() };
    let had_words = !words.is_empty();
    let is_confirmed = opinion::confirms(pair, record, expected, steps, words);
    let wrong_word = words.first().map(|word| word.address);
    if had_words && (wrong_word.is_none() || !is_confirmed) {
        return (Verdict::Agrees, String::new(), None);
    } else if !is_confirmed {
        let own = if pair.reference.reordered.is_some() {
            "the order of evaluation, padding"
        } else {
            "what `freeze` picks"
        };
        let cause = format!("it depends on where objects lie, {own} or the bits of a NaN");
        return (Verdict::Undefined, cause, None);
    }

    // Right values can break these rules, or the fault may come just before the wrong one shows.
    let is_proof = !matches!(symptom, Symptom::Fault(kind) if !CRASHES.contains(&kind));
    let instructions = run.time() + if is_proof { 1 } else { 1000 };
    let case = Case { pair, record, steps: 2 * steps + (1 << 20), instructions, wrong_word };
    match case.search().filter(|clues| is_proof || clues.difference.is_some()) {
        Some(clues) => {
            let proof = report::proof(&symptom, &expected[0]);
            let finding = report::finding(pair, record, &clues, &proof, run.machine().pc());
            (Verdict::Differs, proof, Some(finding))
        }
        None => (Verdict::Unfinished, "the program breaks a rule".into(), None),
    }
}

/// The faults that only a wrong value or a wrong path leads to, if the source is well defined.
const CRASHES: [&str; 7] = [
    "bad-address",
    "divide-by-zero",
    "illegal-instruction",
    "null-access",
    "read-only-write",
    "return-address",
    "wild-halt",
];

fn sentence(verdict: Verdict, cause: &str, inlined: &[String]) -> String {
    const MOST_NAMES: usize = 5;
    let opening = match verdict {
        Verdict::Agrees => "the program does what its source does",
        Verdict::Differs => "",
        Verdict::Undefined => {
            "the source's behaviour is undefined from here on, so nobody is blamed: "
        }
        Verdict::Unfinished => "the program and its source agree as far as they can be compared: ",
    };
    let names = inlined.iter().take(MOST_NAMES).map(|name| pair::readable(name)).join(", ");
    let reach = match inlined.len() {
        _ if matches!(verdict, Verdict::Undefined | Verdict::Unfinished) => String::new(),
        0 => String::new(),
        1..=MOST_NAMES => format!("; inlined, and so compared only within the callers: {names}"),
        count => format!(
            "; inlined, and so compared only within the callers: {names} and {} more",
            count - MOST_NAMES
        ),
    };
    format!("{opening}{cause}{reach}")
}

/// Whether a function is one that the interpreter has itself, and whose third argument counts bytes.
fn is_bulk(name: &str) -> bool {
    matches!(name, "memcpy" | "memmove" | "memset")
}

/// Up to a word of a machine's memory.
fn read(machine: &Machine, address: u32, size: u32) -> Option<u64> {
    let mut bytes = machine.memory().read(address, size)?;
    if machine.memory().endian() == cpu0_isa::Endian::Little {
        bytes.reverse();
    }
    Some(bytes.into_iter().fold(0, |bits, byte| bits << 8 | u64::from(byte)))
}
