//! Holds the source to the rules of its language, and reckons what it may cost a back end.

use cpu0_driver::Reference;
use cpu0_ir::interpret::{Datum, Moment, Observer};
use cpu0_ir::{Assumption, BinaryOp, Helper, Op, Symbol, Table, Type, UnaryOp, Value};

/// Several times the most instructions that even a naive back end needs: for an ordinary
/// instruction, operand or byte, and for one that it leaves to a routine.
const ORDINARY: u64 = 24;
const ROUTINE: u64 = 8000;

/// Makes the result of an instruction undefined if it breaks an assumption, as LLVM makes it poison.
/// So the source is undefined only if that result goes on to decide something.
pub struct Rules {
    assumptions: Table<Symbol, Table<Value, Vec<Assumption>>>,
    /// The latest instruction to have broken one.
    pub broken: Option<(Symbol, Value, Assumption)>,
    /// No right program takes more instructions than this to come as far as the source has.
    pub allowance: u64,
    /// The functions that the interpreter has itself, and that work on a number of bytes.
    is_bulk: Table<Symbol, bool>,
    is_helper: Table<Symbol, bool>,
}

impl Rules {
    pub fn of(reference: &Reference) -> Rules {
        let symbols = &reference.module.symbols;
        let mut assumptions = Table::filled(symbols.len(), Table::default());
        for function in &reference.module.functions[..reference.own_functions] {
            let table = &mut assumptions[function.symbol];
            table.grow(function.values.len(), Vec::new());
            function.assumptions.iter().for_each(|&(value, it)| table[value].push(it));
        }
        Rules {
            assumptions,
            broken: None,
            allowance: 1 << 22,
            is_bulk: symbols.values().map(|it| crate::is_bulk(&it.name)).collect(),
            is_helper: symbols.values().map(|it| Helper::from_name(&it.name).is_some()).collect(),
        }
    }

    #[inline(always)]
    fn cost(&self, moment: Moment) -> u64 {
        let Moment { function, instruction, .. } = moment;
        let is_wide = |value| matches!(function.ty(value), Type::I64 | Type::F32 | Type::F64);
        let is_float = |value| function.ty(value).is_float();
        let bytes = |size| ORDINARY * (1 + moment.operand(size).bits);
        match function[instruction] {
            Op::Binary(op, left, _) if op.is_division() || is_float(left) => ROUTINE,
            Op::Binary(BinaryOp::Mul | BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned, ..)
            | Op::Unary(..) => ROUTINE / 16,
            Op::Compare(_, operand, _) | Op::Cast(_, operand)
                if is_float(operand) || is_float(instruction) =>
            {
                ROUTINE / 16
            }
            Op::Copy { size, .. } | Op::Fill { size, .. } => bytes(size),
            Op::Switch(ref switch) => ORDINARY * (1 + switch.cases.len() as u64),
            Op::Call(ref call) => match (moment.callee(call.callee), call.arguments.last()) {
                (Some(callee), Some(size)) if self.is_bulk[callee] => bytes(size.1),
                (Some(callee), _) if self.is_helper[callee] => ROUTINE,
                _ => {
                    let kinds = call.arguments.iter().map(|argument| argument.0);
                    ORDINARY * (4 + u64::from(kinds.map(size_of_argument).sum::<u32>()) / 4)
                }
            },
            Op::Jump(target) => ORDINARY * (1 + function.phis(target).len() as u64),
            Op::Branch { if_true, if_false, .. } => {
                ORDINARY * (1 + function.phis(if_true).len() + function.phis(if_false).len()) as u64
            }
            _ if is_wide(instruction) => 4 * ORDINARY,
            _ => ORDINARY,
        }
    }
}

fn size_of_argument(parameter: cpu0_ir::Parameter) -> u32 {
    match parameter {
        cpu0_ir::Parameter::Scalar(ty) => ty.bytes(),
        cpu0_ir::Parameter::ByValue { size, .. } => size.min(1 << 24),
    }
}

impl Observer for Rules {
    #[inline(always)]
    fn before(&mut self, moment: Moment) {
        self.allowance = self.allowance.saturating_add(self.cost(moment));
    }

    #[inline(always)]
    fn result(&mut self, moment: Moment, result: Datum) -> Datum {
        let Moment { function, instruction, .. } = moment;
        let assumed = self.assumptions[function.symbol].get(instruction);
        let is_broken = |it: &&Assumption| {
            result.undefined == 0 && !it.holds(function, instruction, |it| moment.operand(it).bits)
        };
        let Some(&broken) = assumed.into_iter().flatten().find(is_broken) else { return result };
        self.broken = Some((function.symbol, instruction, broken));
        Datum { undefined: u64::MAX, ..result }
    }
}

/// Changes the bits that no standard fixes: those that `freeze` picks, and the sign and payload of
/// each NaN that an operation makes.
pub struct OtherBits;

impl Observer for OtherBits {
    #[inline(always)]
    fn result(&mut self, moment: Moment, result: Datum) -> Datum {
        let Moment { function, instruction, .. } = moment;
        if let Op::Unary(UnaryOp::Freeze, operand) = function[instruction] {
            return Datum { bits: result.bits ^ moment.operand(operand).undefined, ..result };
        }
        let is_nan = match function.ty(instruction) {
            Type::F32 => f32::from_bits(result.bits as u32).is_nan(),
            Type::F64 => f64::from_bits(result.bits).is_nan(),
            _ => false,
        };
        let is_made = || matches!(function[instruction], Op::Binary(..));
        if is_nan && is_made() { Datum { bits: u64::MAX, ..result } } else { result }
    }
}
