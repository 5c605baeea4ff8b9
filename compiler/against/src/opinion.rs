//! A second opinion, before anyone is blamed.
//!
//! Some things are neither undefined nor fixed: where objects lie, the order in which C evaluates
//! operands, its padding, the bits of a NaN, what `freeze` picks. So the source runs once more with all
//! of them changed. Only what it does both times can be asked of a back end.

use crate::effects::{Digest, Effect, Record};
use crate::lockstep::Word;
use crate::pair::{Pair, locate};
use crate::rules::OtherBits;
use crate::source::Source;

/// How many effects are compared beyond the record. Two addresses may well begin alike.
const LOOK_AHEAD: usize = 32;
const LOOK_AHEAD_STEPS: u64 = 1 << 16;

/// What a source does next, as far as the end of a line or a request.
pub fn next_effects(source: &mut Source) -> Vec<Effect> {
    let mut effects = Vec::from_iter(source.take());
    let most_steps = source.execution.steps() + LOOK_AHEAD_STEPS;
    let goes_on = |effect: &Effect| matches!(*effect, Effect::Byte { byte, .. } if byte != b'\n');
    while effects.len() < LOOK_AHEAD
        && effects.last().is_some_and(goes_on)
        && source.peek(most_steps, &mut ()).is_some()
    {
        effects.extend(source.take());
    }
    effects
}

/// Whether the source again has the effects of the record, and then those expected. It took `steps`
/// the first time. Of `words`, those stay that again hold what is expected.
pub fn confirms(
    pair: &Pair,
    record: &Record,
    expected: &[Effect],
    steps: u64,
    words: &mut Vec<Word>,
) -> bool {
    let module = pair.reference.reordered.as_ref().unwrap_or(&pair.reference.module);
    let (addresses, most_steps) = (locate(module, &pair.image), 16 * steps + (1 << 20));
    let repeats = |source: &mut Source| {
        let (mut digest, mut replies) = (Digest::default(), record.replies.iter());
        for _ in 0..record.count {
            digest.add(&source.peek(most_steps, &mut OtherBits)?);
            if let Effect::Request(_) = source.take()? {
                source.answer(replies.next()?.clone());
            }
        }
        for effect in expected {
            source.peek(most_steps, &mut OtherBits)?;
            source.take().filter(|taken| taken == effect)?;
        }
        // A word lies at the same address here as in the executable.
        let holds = |word: &Word| source.execution.read(word.address, word.size);
        words.retain(|word| holds(word).is_some_and(|datum| datum.bits == word.expected));
        Some(digest == record.digest)
    };
    pair.source(module, pair.layout(&addresses)).run(repeats) == Ok(Some(true))
}
