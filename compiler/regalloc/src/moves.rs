//! Parallel copies: moves that happen all at once, turned into edits that run one after another.
//!
//! A move is *ready* when no other still needs the old value of its destination. When none is
//! ready, the rest form cycles; each is broken by setting one value aside.

use cpu0_isa::{Reg, RegSet};
use smallvec::SmallVec;

use crate::allocation::{Edit, Location, Move};
use crate::ids::Slot;

/// What a parallel copy may use besides its own locations.
#[derive(Clone, Copy)]
pub(crate) struct Scratch {
    /// Registers that hold nothing, before or after.
    pub idle: RegSet,
    /// A register to save, use and restore if none is idle.
    pub borrowed: Reg,
    /// This slot and the next are unused.
    pub spare_slots: Slot,
}

/// Appends the edits of a parallel copy. No two moves have one destination.
pub(crate) fn sequence(moves: &[Move], scratch: impl FnOnce() -> Scratch, edits: &mut Vec<Edit>) {
    if let [Move { to: Location::Register(to), from }] = *moves {
        return edits.push(fetch(to, from));
    }
    let scratch = scratch();
    let mut moves: SmallVec<[Move; 8]> =
        moves.iter().copied().filter(|one| one.to != one.from).collect();
    moves.sort_unstable();
    let readers = smallvec::smallvec![0; moves.len()];
    Sequencer { moves, readers, ready: SmallVec::new(), scratch, edits }.run();
}

struct Sequencer<'a> {
    /// In order of destination. A finished move has become a move to itself.
    moves: SmallVec<[Move; 8]>,
    /// For each move, how many others have yet to read its destination.
    readers: SmallVec<[u32; 8]>,
    ready: SmallVec<[usize; 8]>,
    scratch: Scratch,
    edits: &'a mut Vec<Edit>,
}

impl Sequencer<'_> {
    fn run(&mut self) {
        for index in 0..self.moves.len() {
            if let Some(writer) = self.writer_of(self.moves[index].from) {
                self.readers[writer] += 1;
            }
        }
        // Slots sort last and so are written first, while more registers are spare.
        for index in 0..self.moves.len() {
            if self.readers[index] == 0 {
                self.make_ready(index);
            }
        }
        self.drain();
        for index in 0..self.moves.len() {
            if self.moves[index].to != self.moves[index].from {
                self.break_cycle(index);
            }
        }
    }

    fn writer_of(&self, location: Location) -> Option<usize> {
        self.moves.binary_search_by_key(&location, |one| one.to).ok()
    }

    fn make_ready(&mut self, index: usize) {
        if let Location::Register(register) = self.moves[index].to {
            self.scratch.idle |= RegSet::of(register);
        }
        self.ready.push(index);
    }

    fn drain(&mut self) {
        while let Some(index) = self.ready.pop() {
            let Move { to, from } = self.moves[index];
            self.emit(to, from);
            self.moves[index].from = to;
            if let Some(writer) = self.writer_of(from) {
                self.readers[writer] -= 1;
                if self.readers[writer] == 0 {
                    self.make_ready(writer);
                }
            }
        }
    }

    fn break_cycle(&mut self, first: usize) {
        let next = |&index: &usize| {
            self.writer_of(self.moves[index].from).filter(|&writer| writer != first)
        };
        let cycle: SmallVec<[usize; 8]> = std::iter::successors(Some(first), next).collect();
        let registers = cycle.iter().map(|&index| match self.moves[index].to {
            Location::Register(register) => Some(register),
            _ => None,
        });
        let idle = self.scratch.idle.registers().next();
        if idle.is_none()
            && let Some(registers) = registers.collect::<Option<SmallVec<[Reg; 8]>>>()
        {
            self.edits.extend(registers.windows(2).map(|pair| Edit::Swap(pair[0], pair[1])));
            cycle.iter().for_each(|&index| self.moves[index].from = self.moves[index].to);
            return;
        }
        let aside =
            idle.map_or(Location::Slot(Slot(self.scratch.spare_slots.0 + 1)), Location::Register);
        self.emit(aside, self.moves[first].to);
        self.moves[cycle[cycle.len() - 1]].from = aside;
        self.make_ready(first);
        self.drain();
        self.scratch.idle |= idle.into_iter().collect();
    }

    fn emit(&mut self, to: Location, from: Location) {
        match (to, from) {
            (Location::Register(to), _) => {
                self.scratch.idle = self.scratch.idle - RegSet::of(to);
                self.edits.push(fetch(to, from));
            }
            (Location::Slot(to), Location::Register(from)) => {
                self.edits.push(Edit::Spill { to, from })
            }
            (Location::Slot(to), _) => match self.scratch.idle.registers().next() {
                Some(via) => self.edits.extend([fetch(via, from), Edit::Spill { to, from: via }]),
                None => {
                    let Scratch { borrowed: via, spare_slots: refuge, .. } = self.scratch;
                    self.edits.extend([Edit::Spill { to: refuge, from: via }, fetch(via, from)]);
                    self.edits.push(Edit::Spill { to, from: via });
                    self.edits.push(Edit::Reload { to: via, from: refuge });
                }
            },
            (Location::Constant(_), _) => unreachable!("nothing is moved into a constant"),
        }
    }
}

fn fetch(to: Reg, from: Location) -> Edit {
    match from {
        Location::Register(from) => Edit::Move { to, from },
        Location::Slot(from) => Edit::Reload { to, from },
        Location::Constant(constant) => Edit::Rematerialise { to, constant },
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::Instruction;

    /// Four registers, four slots, and a constant.
    fn location(number: u8) -> Location {
        match number {
            0..4 => Location::Register(Reg::new(number + 1)),
            4..8 => Location::Slot(Slot(u32::from(number) - 4)),
            _ => Location::Constant(Instruction(0)),
        }
    }

    fn sources() -> impl Strategy<Value = Vec<u8>> {
        prop_oneof![
            prop::collection::vec(0..9_u8, 8),
            Just((0..8).collect::<Vec<u8>>()).prop_shuffle()
        ]
    }

    proptest! {
        #![proptest_config(crate::tests::config(4000))]
        #[test]
        fn every_destination_gets_the_old_value_of_its_source(sources in sources(), idle in 0..3_u8) {
            let moves: Vec<_> = (0..).zip(sources).map(|(to, from)| Move { to: location(to), from: location(from) }).collect();
            let scratch = Scratch { idle: (5..5 + idle).map(Reg::new).collect(), borrowed: Reg::new(1), spare_slots: Slot(4) };
            let mut edits = Vec::new();
            sequence(&moves, || scratch, &mut edits);

            let mut contents: BTreeMap<_, _> = (0..9).map(|number| (location(number), location(number))).collect();
            for edit in edits {
                let transfers: Vec<_> = edit.transfers().map(|Move { to, from }| (to, contents[&from])).collect();
                contents.extend(transfers);
            }
            for Move { to, from } in moves {
                prop_assert_eq!(contents[&to], from);
            }
        }
    }
}
