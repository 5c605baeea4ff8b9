//! Branch prediction: at which stage does the fetch learn where to go after a control transfer?
//!
//! - In IF, at no cost, if a branch rightly predicted not taken lets it run on, or if the target
//!   buffer holds the target of a transfer that is rightly expected to be taken.
//! - In ID, if the target is in the instruction or on the return stack.
//! - Otherwise where branches resolve.
//!
//! The tables learn each outcome before the next transfer consults them.

use std::collections::VecDeque;

use cpu0_isa::{Class, Form, Instruction, Op, Reg};

use crate::{BranchStage, Cause, Counters, Model, PredictorKind, PredictorModel};

/// A control transfer that has been executed.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub instruction: Instruction,
    pub address: u32,
    /// Where it leads when it is taken.
    pub target: u32,
    pub taken: bool,
    pub has_delay_slot: bool,
}

/// A turn of the fetch that came too late to be free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redirect {
    /// Where the right address became known.
    pub stage: BranchStage,
    /// Whether one more instruction, the delay slot, is fetched regardless.
    pub after_delay_slot: bool,
    pub cause: Cause,
    /// Of a branch that was wrongly predicted taken. Any other wrong path runs straight on.
    pub guess: Option<Guess>,
}

/// Where the fetch went for a branch that was then not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub target: u32,
    /// Whether the target buffer sent it there at once. Otherwise ID did.
    pub is_buffered: bool,
}

/// What a predictor has learnt. A table that it lacks is empty.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct PredictorState {
    /// 0 or 1 for `one-bit`, else 0 to 3. The upper half predicts taken.
    pub counters: Vec<u8>,
    /// The latest outcomes, the newest in bit 0.
    pub history: u32,
    /// Each entry of the target buffer: a transfer's address and its latest target.
    pub targets: Vec<Option<(u32, u32)>>,
    /// The return stack, with its top last.
    pub returns: Vec<u32>,
}

/// Two-bit counters start weakly not taken, and one-bit ones not taken.
const WEAKLY_NOT_TAKEN: u8 = 1;
const STRONGLY_TAKEN: u8 = 3;

#[derive(Clone, Debug)]
pub struct Predictor {
    kind: PredictorKind,
    branch_stage: BranchStage,
    counters: Vec<u8>,
    /// The latest outcomes, the newest in bit 0.
    history: u32,
    history_mask: u32,
    /// Pairs of a transfer's address and its latest target.
    targets: Vec<Option<(u32, u32)>>,
    returns: VecDeque<u32>,
    return_depth: usize,
}

impl Predictor {
    pub fn new(model: &Model) -> Predictor {
        let PredictorModel { kind, entries, history_bits, target_buffer, return_stack } =
            model.predictor.unwrap_or_default();
        Predictor {
            kind,
            branch_stage: model.pipeline.branch_stage,
            counters: vec![WEAKLY_NOT_TAKEN; if kind.is_dynamic() { entries as usize } else { 0 }],
            history: 0,
            history_mask: if kind == PredictorKind::Gshare { (1 << history_bits) - 1 } else { 0 },
            targets: vec![None; target_buffer as usize],
            returns: VecDeque::new(),
            return_depth: return_stack as usize,
        }
    }

    pub fn state(&self) -> PredictorState {
        let least = if self.kind == PredictorKind::OneBit { WEAKLY_NOT_TAKEN } else { 0 };
        PredictorState {
            counters: self.counters.iter().map(|counter| counter - least).collect(),
            history: self.history,
            targets: self.targets.clone(),
            returns: self.returns.iter().copied().collect(),
        }
    }

    /// Predicts `transfer`, learns from it, and says what the prediction was worth.
    #[inline(always)]
    pub fn resolve(&mut self, transfer: &Transfer, counters: &mut Counters) -> Option<Redirect> {
        let late = |stage, cause| {
            Some(Redirect { stage, after_delay_slot: transfer.has_delay_slot, cause, guess: None })
        };
        let op = transfer.instruction.op;
        let in_buffer = transfer.taken && self.consult_target_buffer(transfer);
        if op.class() == Class::Branch {
            counters.taken += u64::from(transfer.taken);
            if self.predict_direction(transfer) != transfer.taken {
                counters.mispredicted += 1;
                let guess = (!transfer.taken).then(|| self.guess(transfer));
                return late(self.branch_stage, Cause::Misprediction)
                    .map(|turn| Redirect { guess, ..turn });
            }
            let is_free = !transfer.taken || in_buffer;
            return if is_free { None } else { late(BranchStage::Decode, Cause::Jump) };
        }
        let on_stack = self.return_depth > 0 && self.consult_return_stack(transfer);
        if in_buffer {
            None
        } else if on_stack || op.form() == Form::Jump {
            late(BranchStage::Decode, Cause::Jump)
        } else {
            counters.unpredicted_targets += 1;
            late(self.branch_stage, Cause::Jump)
        }
    }

    /// The redirect of a change of course that no table could foresee.
    pub(crate) fn unforeseen(&self) -> Redirect {
        Redirect {
            stage: self.branch_stage,
            after_delay_slot: false,
            cause: Cause::Jump,
            guess: None,
        }
    }

    #[inline(always)]
    fn guess(&self, &Transfer { address, target, .. }: &Transfer) -> Guess {
        let entry = self.targets.get((address >> 2) as usize & self.targets.len().wrapping_sub(1));
        Guess { target, is_buffered: entry == Some(&Some((address, target))) }
    }

    #[inline(always)]
    fn predict_direction(&mut self, transfer: &Transfer) -> bool {
        match self.kind {
            PredictorKind::NotTaken => return false,
            PredictorKind::Taken => return true,
            PredictorKind::BackwardTaken => return transfer.instruction.immediate < 0,
            PredictorKind::OneBit | PredictorKind::TwoBit | PredictorKind::Gshare => {}
        }
        // Only gshare keeps a history. For the others it stays 0, and the address alone chooses.
        let index = (transfer.address >> 2 ^ self.history) as usize & (self.counters.len() - 1);
        self.history = (self.history << 1 | u32::from(transfer.taken)) & self.history_mask;
        let counter = &mut self.counters[index];
        let prediction = *counter > WEAKLY_NOT_TAKEN;
        // A counter moves one step towards the outcome, and saturates. One that has only the two weak
        // states is the one-bit predictor.
        let (least, most) = match self.kind {
            PredictorKind::OneBit => (WEAKLY_NOT_TAKEN, WEAKLY_NOT_TAKEN + 1),
            _ => (0, STRONGLY_TAKEN),
        };
        let moved = (*counter + 2 * u8::from(transfer.taken)).saturating_sub(1);
        *counter = moved.max(least).min(most);
        prediction
    }

    /// Whether the buffer held the right target. Afterwards it does.
    #[inline(always)]
    fn consult_target_buffer(&mut self, transfer: &Transfer) -> bool {
        if self.targets.is_empty() {
            return false;
        }
        let index = (transfer.address >> 2) as usize & (self.targets.len() - 1);
        let entry = (transfer.address, transfer.target);
        self.targets[index].replace(entry) == Some(entry)
    }

    /// Pushes for a call and pops for a return. Says whether a return found its target.
    fn consult_return_stack(&mut self, transfer: &Transfer) -> bool {
        let Instruction { op, ra, .. } = transfer.instruction;
        if op.class() == Class::Call {
            if self.returns.len() == self.return_depth {
                self.returns.pop_front();
            }
            let length = if transfer.has_delay_slot { 8 } else { 4 };
            self.returns.push_back(transfer.address.wrapping_add(length));
        }
        op == Op::Jr && ra == Reg::LR && self.returns.pop_back() == Some(transfer.target)
    }
}
