//! Vectors. Cpu0 has none, so a vector is the list of its lanes, and each lane is computed alone.

use std::iter::zip;

use cpu0_ir::{Op, Predicate, Value};

use super::Reader;
use super::body::Parts;
use super::operands::Typed;
use super::types::Ty;

/// A lane of a vector. Anything else stands in every lane.
fn lane((ty, parts): &Typed, index: u32) -> Typed {
    let (length, index) = (ty.lane().part_count() as usize, (index % ty.lane_count()) as usize);
    (ty.lane().clone(), parts[index * length..][..length].to_vec())
}

fn lanes(vector: &Typed) -> impl Iterator<Item = Typed> {
    (0..vector.0.lane_count()).map(|index| lane(vector, index))
}

impl Reader<'_> {
    /// Computes each lane of a result from that lane of the operands. A result that is a struct of
    /// vectors is computed as a struct for each lane, and regrouped.
    pub fn lane_by_lane(
        &mut self,
        operands: &[Typed],
        result: &Ty,
        mut compute: impl FnMut(&mut Self, &[Typed], &Ty) -> Option<Parts>,
    ) -> Option<Parts> {
        let is_vector = |operand: &&Typed| matches!(operand.0, Ty::Vector(..));
        let Some(count) = operands.iter().find(is_vector).map(|it| it.0.lane_count()) else {
            return compute(self, operands, result);
        };
        let members = match (result, result.member(0).zip(result.member(1))) {
            (Ty::Aggregate(_), Some((first, second))) => vec![first.1, second.1],
            _ => vec![result],
        };
        let vectors = operands.iter().filter(is_vector).map(|it| &it.0).chain(members.clone());
        vectors.into_iter().all(|ty| ty.lane_count() == count).then_some(())?;
        let mut gathered = vec![Vec::new(); members.len()];
        for index in 0..count {
            let operands = Vec::from_iter(operands.iter().map(|operand| lane(operand, index)));
            let mut parts = compute(self, &operands, members[0].lane())?.into_iter();
            for (member, gathered) in zip(&members, &mut gathered) {
                gathered.extend(parts.by_ref().take(member.lane().part_count() as usize));
            }
        }
        Some(gathered.concat())
    }

    /// `extractelement`, `insertelement` and `shufflevector`.
    pub fn move_lanes(&mut self, name: &str, operands: &[Typed]) -> Option<Parts> {
        let (vector @ (Ty::Vector(count, _), _), rest) = operands.split_first()? else {
            return None;
        };
        let mut all = Vec::from_iter(lanes(vector).map(|lane| lane.1));
        match (name, rest) {
            ("extractelement", [index]) => {
                let (index, mut chosen) = (self.index(index, false)?, all[0].clone());
                for (position, lane) in zip(0.., all).skip(1) {
                    chosen = self.if_index_is(index, position, lane, chosen);
                }
                Some(chosen)
            }
            ("insertelement", [(_, new), index]) if new.len() == all[0].len() => {
                let index = self.index(index, false)?;
                let replace = |(position, old)| self.if_index_is(index, position, new.clone(), old);
                Some(zip(0.., all).flat_map(replace).collect())
            }
            ("shufflevector", [second, (Ty::Vector(..), mask)])
                if second.0.lane_count() == *count =>
            {
                all.extend(lanes(second).map(|lane| lane.1));
                let mut parts = Vec::new();
                for &index in mask {
                    match self.body.function[index] {
                        Op::Const(index) => parts.extend(all.get(usize::try_from(index).ok()?)?),
                        Op::Undef => parts.extend(self.undefined(vector.0.lane())),
                        _ => return None,
                    }
                }
                Some(parts)
            }
            _ => None,
        }
    }

    fn if_index_is(&mut self, index: Value, position: u64, yes: Parts, no: Parts) -> Parts {
        let builder = &mut self.body.builder();
        if let Some(known) = builder.function.as_constant(index) {
            return if known == position { yes } else { no };
        }
        let is_it = builder.compare_constant(Predicate::Equal, index, position);
        zip(yes, no).map(|(yes, no)| builder.select(is_it, yes, no)).collect()
    }

    /// `vector.reduce`: combines the operands' lanes from left to right.
    pub fn reduce(&mut self, operator: &str, operands: &[Typed]) -> Option<Parts> {
        let mut lanes = operands.iter().flat_map(lanes);
        let (ty, first) = lanes.next()?;
        lanes.try_fold(first, |so_far, next| self.combine(operator, &[(ty.clone(), so_far), next]))
    }

    /// Applies an operator that `vector.reduce` or `atomicrmw` names: an instruction or an intrinsic.
    pub fn combine(&mut self, operator: &str, operands: &[Typed; 2]) -> Option<Parts> {
        let intrinsic: &[&str] = match operator {
            "min" => &["smin"],
            "max" => &["smax"],
            "fmin" => &["minnum"],
            "fmax" => &["maxnum"],
            "usub_sat" => &["usub", "sat"],
            _ if operator.contains("min") || operator.contains("max") => {
                &[operator.trim_start_matches('f')]
            }
            _ => return self.compute(operator, "", operands, &operands[0].0),
        };
        self.computing_intrinsic(intrinsic, operands, &operands[0].0)
    }
}
