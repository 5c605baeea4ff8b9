//! The instructions that are fetched behind a jump, and flushed when it turns the fetch.
//!
//! They cost only the cycles in which nothing right was fetched, so the pipeline need not hold them.
//! Each moves up when the one before it does, and so its row follows from that one's.

use crate::reference::{DECODE, EXECUTE, Passage, stage_that_turns_fetch};

/// An instruction of a wrong path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flushed {
    pub address: u32,
    /// The cycle in which it entered each stage that it reached.
    pub entered: Vec<u64>,
    /// The first cycle in which it is gone.
    pub gone: u64,
}

/// What was fetched in vain behind `last`, which is `jump` itself or its delay slot.
pub(crate) fn wrong_path(jump: &Passage, last: &Passage) -> Vec<Flushed> {
    let Some(redirect) = jump.work.redirect else { return Vec::new() };
    let turned = jump.entered[stage_that_turns_fetch(redirect.stage)];
    let (mut address, mut guess, mut flushed) = (last.work.address, redirect.guess, Vec::new());
    for ahead in (DECODE..last.entered.len()).map(|stage| &last.entered[stage..]) {
        // A branch that is predicted taken tells its target on leaving ID, unless the buffer has.
        let decoded = jump.entered[EXECUTE];
        let followed = guess.take_if(|guess| guess.is_buffered || ahead[0] >= decoded);
        address = followed.map_or(address.wrapping_add(4), |guess| guess.target);
        let gone = if guess.is_some() { decoded } else { turned };
        let entered = Vec::from_iter(ahead.iter().copied().filter(|&cycle| cycle < gone));
        flushed.extend((!entered.is_empty()).then_some(Flushed { address, entered, gone }));
    }
    flushed
}
