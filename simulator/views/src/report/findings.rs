//! The findings as a reader of the source wants them: each with the lines that led to it.

use cpu0_image::{Image, InlinedCall, SourceLine};
use itertools::Itertools;
use minijinja::{Value, context};

use crate::{Explained, Frame, Profile, Summary};

/// The status of a program that has called `abort`, as a shell would show it.
const ABORTED: u8 = 134;
/// A recursive function may have been inlined into itself, so a chain of callers needs an end.
const DEEPEST_INLINING: usize = 32;

/// Whether code is the program's own, and not the library's, which has no lines. Where nothing has
/// lines, only names that are reserved for the library tell.
pub fn is_own(address: u32, image: &Image) -> bool {
    match image.lines.rows().next() {
        Some(_) => image.lines.at(address).is_some(),
        None => !image.symbols.owner(address).is_some_and(|it| it.shown().starts_with('_')),
    }
}

/// To the machine a failed `assert` is an exit like any other. The calls under way give it away,
/// and `last_error` is the line that the library wrote about it.
pub fn abortion(summary: &Summary, profile: &Profile, last_error: &[u8]) -> Option<Explained> {
    (summary.outcome == "exit" && summary.exit_code == ABORTED).then_some(())?;
    let frames =
        profile.open_calls.iter().map(|&site| Frame::at(site, &profile.image)).collect_vec();
    let inside = |name| frames.iter().rposition(|frame| frame.symbol.as_deref() == Some(name));
    let said = || String::from_utf8_lossy(last_error).trim().to_owned();
    let (kind, depth, message) = (inside("__assertion_failed").map(|it| ("assertion", it, said())))
        .or_else(|| inside("__fatal").map(|it| ("abort", it, said())))
        .or_else(|| inside("abort").map(|it| ("abort", it, "the program called abort".into())))?;
    let (place, callers) = frames[depth + 1..].split_first()?;
    let (place, backtrace) = (place.clone(), callers.to_vec());
    let (severity, (instruction, suspects, source)) = ("fault", Default::default());
    Some(Explained { kind, severity, place, instruction, message, backtrace, suspects, source })
}

/// The addresses of a finding and of the calls that led to it.
pub fn addresses(finding: &Explained) -> impl Iterator<Item = u32> {
    std::iter::once(&finding.place).chain(&finding.backtrace).map(|frame| frame.pc)
}

/// The finding with its `frames`, the innermost first. The start-up code is left out.
pub fn traced(finding: &Explained, inlined: &[InlinedCall], image: &Image) -> Value {
    let mut addresses = addresses(finding).dedup_with_count().collect_vec();
    let outermost = addresses.iter().rposition(|&(_, address)| is_own(address, image));
    addresses.truncate(outermost.map_or(usize::MAX, |position| position + 1));
    let frames = addresses.iter().flat_map(|&(times, pc)| frames_at(pc, times, inlined, image));
    context! { frames => frames.collect_vec(), ..Value::from_serialize(finding) }
}

/// A frame for each function whose code the address is, from the innermost inlined one outwards.
/// A frame has several `places` if any of several calls may be the one.
fn frames_at(pc: u32, times: usize, inlined: &[InlinedCall], image: &Image) -> Vec<Value> {
    let function = image.function_at(pc);
    let calls = inlined.iter().filter(|call| Some(call.function) == function).collect_vec();
    let quote = |places: &[&SourceLine]| {
        let quote = |it: &&SourceLine| context! { file => *it.file, line => it.line, text => image.lines.text(it).map(str::trim) };
        places.iter().map(quote).collect_vec()
    };
    let own = image.symbols.owner(pc).map(|symbol| symbol.shown());
    let (mut frames, mut places) = (Vec::new(), Vec::from_iter(image.lines.at(pc)));
    let (mut seen, mut outermost) = (Vec::<&SourceLine>::new(), Vec::<&SourceLine>::new());
    while !places.is_empty() && frames.len() < DEEPEST_INLINING {
        let is_inlined = |call: &InlinedCall| Some(&*call.callee) != own;
        let callee_of =
            |place: &SourceLine| calls.iter().find(|it| is_inlined(it) && it.covers(place));
        let (inner, outer): (Vec<&SourceLine>, Vec<&SourceLine>) =
            places.iter().copied().partition(|it| callee_of(it).is_some());
        outermost.extend(outer);
        let names =
            inner.iter().filter_map(|it| Some(&*callee_of(it)?.callee)).unique().collect_vec();
        if !inner.is_empty() {
            frames.push(context! { name => names.join(" or "), is_inlined => true, times => 1, places => quote(&inner) });
        }
        seen.extend(inner);
        let sites =
            calls.iter().filter(|call| names.contains(&&*call.callee)).map(|call| &call.site);
        places = sites.filter(|site| !seen.contains(site)).unique().collect();
    }
    let name = own.map_or_else(|| format!("{pc:#010x}"), str::to_owned);
    let places = quote(&outermost.into_iter().sorted().dedup().collect_vec());
    frames.push(context! { name, is_inlined => false, times, places, pc });
    frames
}
