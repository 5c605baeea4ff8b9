//! Stands in for the translator on hosts for which it has no code.

use crate::{Host, Machine, Stop};

#[derive(Clone, Debug, Default)]
pub(crate) struct Translations(());

impl Machine {
    pub(crate) fn run_translating(&mut self, _: &mut dyn Host, _: u64) -> Option<Stop> {
        None
    }
}
