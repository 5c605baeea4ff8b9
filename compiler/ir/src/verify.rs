//! The verifier: checks everything that passes and the back end take for granted.
//!
//! Blocks are checked for their shape, instructions for their types, phis against the CFG, and
//! uses against the dominator tree. Unreachable blocks need only the right shape and types.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, DominatorTree};
use crate::text::Printer;
use crate::{
    Access, AssemblyOperand, BinaryOp, Block, Call, CastOp, Function, Linkage, Module, Op,
    Parameter, Switch, Symbol, SymbolData, SymbolKind, Symbols, Table, Type, UnaryOp, Value,
};

/// A way in which IR is malformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The function or variable.
    pub symbol: Symbol,
    /// The instruction, if one is to blame.
    pub instruction: Option<Value>,
    /// The symbol's name, the instruction's text, and the rule that it breaks.
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

/// The rule that is broken, if any.
type Check = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks a module.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut bodies = Table::filled(module.symbols.len(), 0);
    module.functions.iter().for_each(|function| bodies[function.symbol] += 1);
    let mut names = FxHashSet::default();
    for (symbol, data) in module.symbols.iter() {
        require(names.insert(&data.name), "two symbols have this name")
            .and(check_symbol(data, bodies[symbol]))
            .map_err(|rule| VerifyError {
                symbol,
                instruction: None,
                message: format!("in @{}: {rule}", data.name),
            })?;
    }
    module.functions.iter().try_for_each(|function| verify_function(&module.symbols, function))
}

fn check_symbol(data: &SymbolData, bodies: usize) -> Check {
    require(!data.name.is_empty(), "a symbol needs a name")?;
    match &data.kind {
        SymbolKind::Function(signature, _) => {
            require(bodies <= 1, "a function has two bodies")?;
            require(data.linkage != Linkage::Common, "only a variable can be common")?;
            signature.parameters.iter().try_for_each(|&parameter| check_parameter(parameter))?;
            check_result(signature.result)
        }
        SymbolKind::Variable(variable) => {
            require(bodies == 0, "a variable has a body")?;
            require(variable.align.is_power_of_two(), "an alignment must be a power of two")?;
            let mut end = 0;
            for (offset, piece) in variable.contents.iter().flatten() {
                require(
                    u64::from(*offset) >= end,
                    "the pieces of a variable must be disjoint and in order",
                )?;
                end = u64::from(*offset) + u64::from(piece.size());
            }
            require(
                end == 0 || data.linkage != Linkage::Common,
                "a common variable holds only zeros",
            )?;
            require(end <= variable.size.into(), "the contents are longer than the variable")
        }
    }
}

fn check_parameter(parameter: Parameter) -> Check {
    match parameter {
        Parameter::Scalar(ty) => {
            require(ty.bits() >= 32, "an argument must be at least 32 bits wide")
        }
        Parameter::ByValue { align, .. } => {
            require(align.is_power_of_two(), "an alignment must be a power of two")
        }
    }
}

fn check_result(ty: Type) -> Check {
    require(ty == Type::Void || ty.bits() >= 32, "a result must be at least 32 bits wide")
}

/// Checks one function.
pub fn verify_function(symbols: &Symbols, function: &Function) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        symbols,
        function,
        positions: Table::filled(function.values.len(), None),
        current: None,
    };
    verifier.check().map_err(|rule| {
        let name = &symbols[function.symbol].name;
        let message = match verifier.current {
            Some(value) => format!(
                "in @{name}, at '{}': {rule}",
                Printer::new(symbols, function).instruction(value)
            ),
            None => format!("in @{name}: {rule}"),
        };
        VerifyError { symbol: function.symbol, instruction: verifier.current, message }
    })
}

struct Verifier<'a> {
    symbols: &'a Symbols,
    function: &'a Function,
    /// The block of each instruction, and its position there.
    positions: Table<Value, Option<(Block, usize)>>,
    current: Option<Value>,
}

impl Verifier<'_> {
    fn check(&mut self) -> Check {
        let function = self.function;
        require(!function[function.entry()].is_empty(), "the entry block is empty")?;
        require(
            function.slots.values().all(|slot| slot.align.is_power_of_two()),
            "an alignment must be a power of two",
        )?;
        let declared =
            function.signature(self.symbols).parameters.iter().map(|parameter| parameter.ty());
        require(
            declared.eq(function.parameters.iter().map(|&value| function.ty(value))),
            "the parameters differ from the signature",
        )?;
        function.live_blocks().try_for_each(|block| self.check_shape(block))?;
        for value in function.instructions() {
            self.current = Some(value);
            self.check_types(value)?;
        }
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        cfg.reverse_postorder()
            .iter()
            .try_for_each(|&block| self.check_uses(block, &cfg, &dominators))
    }

    fn check_shape(&mut self, block: Block) -> Check {
        let function = self.function;
        let phis = function.phis(block).len();
        for (position, &value) in function[block].iter().enumerate() {
            self.current = Some(value);
            let (op, is_last) = (&function[value], position + 1 == function[block].len());
            require(
                self.positions[value].replace((block, position)).is_none(),
                "an instruction stands in two places",
            )?;
            require(!op.is_leaf(), "a leaf stands in a block")?;
            require(op.is_phi() == (position < phis), "phis must come first in their block")?;
            require(op.is_terminator() || !is_last, "a block must end with a terminator")?;
            require(!op.is_terminator() || is_last, "nothing may follow a terminator")?;
            for target in op.targets() {
                require(target != function.entry(), "no branch may lead to the entry block")?;
                require(
                    !function[target].is_empty(),
                    "a branch leads to an empty or deleted block",
                )?;
            }
        }
        Ok(())
    }

    fn check_uses(&mut self, block: Block, cfg: &Cfg, dominators: &DominatorTree) -> Check {
        let function = self.function;
        let mut predecessors = cfg.predecessors(block).to_vec();
        predecessors.sort_unstable();
        for (position, &value) in function[block].iter().enumerate() {
            self.current = Some(value);
            let Op::Phi(incoming) = &function[value] else {
                let mut operands = function[value].operands().into_iter();
                operands.try_for_each(|operand| {
                    self.check_reaches(operand, block, position, dominators)
                })?;
                continue;
            };
            let mut incoming = incoming.clone();
            incoming.retain(|entry| cfg.is_reachable(entry.0) || function[entry.0].is_empty());
            incoming.sort_unstable();
            let sources = incoming.iter().map(|entry| &entry.0);
            require(
                !predecessors.is_empty() && sources.eq(&predecessors),
                "a phi needs exactly one value for each predecessor",
            )?;
            incoming.iter().try_for_each(|&(from, operand)| {
                self.check_reaches(operand, from, usize::MAX, dominators)
            })?;
        }
        Ok(())
    }

    fn check_reaches(
        &self,
        operand: Value,
        block: Block,
        position: usize,
        dominators: &DominatorTree,
    ) -> Check {
        match self.positions[operand] {
            None if matches!(self.function[operand], Op::Param(_)) => require(
                self.function.parameters.contains(&operand),
                "an operand is a deleted parameter",
            ),
            None => {
                require(self.function[operand].is_leaf(), "an operand is a deleted instruction")
            }
            Some((home, place)) if home == block => {
                require(place < position, "an operand is used before it is defined")
            }
            Some((home, _)) => require(
                dominators.dominates(home, block),
                "an operand's definition does not dominate this use",
            ),
        }
    }

    fn expect(&self, operands: &[(Value, Type)]) -> Check {
        let is_right =
            |&(value, ty): &(Value, Type)| ty != Type::Void && self.function.ty(value) == ty;
        require(operands.iter().all(is_right), "an operand has the wrong type")
    }

    fn check_types(&self, value: Value) -> Check {
        let result = self.check_operands(&self.function[value], self.function.ty(value))?;
        require(result == self.function.ty(value), "the result has the wrong type")
    }

    /// Returns the type that the instruction must have, given that it claims `ty`.
    fn check_operands(&self, op: &Op, ty: Type) -> Result<Type, &'static str> {
        use Type::*;
        let type_of = |value| self.function.ty(value);
        let (check, result) = match *op {
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => (Ok(()), ty),
            Op::Phi(ref incoming) => {
                (incoming.iter().try_for_each(|entry| self.expect(&[(entry.1, ty)])), ty)
            }
            Op::Binary(op, left, right) => {
                let right_type = if op.is_shift() { I32 } else { ty };
                (check_binary(op, ty).and(self.expect(&[(left, ty), (right, right_type)])), ty)
            }
            Op::Unary(op, operand) => (check_unary(op, ty).and(self.expect(&[(operand, ty)])), ty),
            Op::Compare(predicate, left, right) => {
                require(predicate.is_float() == type_of(left).is_float(), WRONG_OPERATOR)?;
                (self.expect(&[(right, type_of(left))]), I1)
            }
            Op::Cast(op, operand) => (check_cast(op, type_of(operand), ty), ty),
            Op::Join(low, high) => (self.expect(&[(low, I32), (high, I32)]), I64),
            Op::Select(condition, if_true, if_false) => {
                (self.expect(&[(condition, I1), (if_true, ty), (if_false, ty)]), ty)
            }
            Op::PtrAdd(pointer, offset) => (self.expect(&[(pointer, Ptr), (offset, I32)]), Ptr),
            Op::Load { address, access } => {
                (check_access(access, ty).and(self.expect(&[(address, Ptr)])), ty)
            }
            Op::Store { address, value, access } => {
                (check_access(access, type_of(value)).and(self.expect(&[(address, Ptr)])), Void)
            }
            Op::Copy { destination, source, size, access } => (
                check_access(access, I8).and(self.expect(&[
                    (destination, Ptr),
                    (source, Ptr),
                    (size, I32),
                ])),
                Void,
            ),
            Op::Fill { destination, byte, size, access } => (
                check_access(access, I8).and(self.expect(&[
                    (destination, Ptr),
                    (byte, I8),
                    (size, I32),
                ])),
                Void,
            ),
            Op::Call(ref call) => (check_result(ty).and(self.check_call(call)), ty),
            Op::VariadicStart => (
                require(
                    self.function.signature(self.symbols).variadic,
                    "the function is not variadic",
                ),
                Ptr,
            ),
            Op::Allocate { size, align } => (
                require(align.is_power_of_two(), "an alignment must be a power of two")
                    .and(self.expect(&[(size, I32)])),
                Ptr,
            ),
            Op::StackSave => (Ok(()), Ptr),
            Op::StackRestore(mark) => (self.expect(&[(mark, Ptr)]), Void),
            Op::Assembly(ref assembly) => (
                assembly.operands.iter().try_for_each(|operand| self.check_assembly(operand)),
                Void,
            ),
            Op::Jump(_) | Op::Unreachable => (Ok(()), Void),
            Op::Branch { condition, .. } => (self.expect(&[(condition, I1)]), Void),
            Op::Switch(ref switch) => (check_switch(switch, type_of(switch.value)), Void),
            Op::Return(result) => {
                let declared = self.function.signature(self.symbols).result;
                let is_right = result.map(type_of) == Some(declared).filter(|&ty| ty != Void);
                (require(is_right, "the returned type differs from the signature"), Void)
            }
        };
        check.map(|()| result)
    }

    fn check_call(&self, call: &Call) -> Check {
        self.expect(&[(call.callee, Type::Ptr)])?;
        require(
            call.named_arguments.unwrap_or(0) as usize <= call.arguments.len(),
            "named arguments are missing",
        )?;
        call.arguments.iter().try_for_each(|&(parameter, value)| {
            check_parameter(parameter).and(self.expect(&[(value, parameter.ty())]))
        })
    }

    fn check_assembly(&self, operand: &AssemblyOperand) -> Check {
        match *operand {
            AssemblyOperand::Register { input, output, .. } => {
                let is_word = |value| matches!(self.function.ty(value), Type::I32 | Type::Ptr);
                require(input.is_none_or(is_word), "a register holds an i32 or a ptr")?;
                output.map_or(Ok(()), |address| self.expect(&[(address, Type::Ptr)]))
            }
            AssemblyOperand::Immediate(value) => {
                require(self.function.ty(value) != Type::Void, "an operand has no value")
            }
            AssemblyOperand::Memory(address) => self.expect(&[(address, Type::Ptr)]),
        }
    }
}

const WRONG_OPERATOR: &str = "the operator does not apply to this type";

fn check_binary(op: BinaryOp, ty: Type) -> Check {
    let applies = match op {
        BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned => ty.is_integer() && ty != Type::I64,
        _ if op.is_float() => ty.is_float(),
        _ => ty.is_integer(),
    };
    require(applies, WRONG_OPERATOR)
}

fn check_unary(op: UnaryOp, ty: Type) -> Check {
    let applies = match op {
        UnaryOp::FloatNeg => ty.is_float(),
        UnaryOp::Freeze => ty == Type::I32,
        _ => ty.is_integer() && ty != Type::I1,
    };
    require(applies, WRONG_OPERATOR)
}

fn check_cast(op: CastOp, from: Type, to: Type) -> Check {
    let integers = from.is_integer() && to.is_integer();
    let applies = match op {
        CastOp::Truncate => integers && from.bits() > to.bits(),
        CastOp::ZeroExtend | CastOp::SignExtend => integers && from.bits() < to.bits(),
        CastOp::High => from == Type::I64 && to == Type::I32,
        CastOp::Bitcast => from.bits() == to.bits() && from.is_integer() != to.is_integer(),
        CastOp::FloatToSigned | CastOp::FloatToUnsigned => from.is_float() && to.is_integer(),
        CastOp::SignedToFloat | CastOp::UnsignedToFloat => from.is_integer() && to.is_float(),
        CastOp::FloatResize => from.is_float() && to.is_float() && from != to,
    };
    require(applies, "this cast cannot convert between these types")
}

fn check_access(access: Access, ty: Type) -> Check {
    require(access.align.is_power_of_two(), "an alignment must be a power of two")?;
    require(ty.bits() >= 8, "memory cannot hold this type")
}

fn check_switch(switch: &Switch, ty: Type) -> Check {
    require(ty.is_integer(), "a switch needs an integer")?;
    let mut seen = FxHashSet::default();
    require(
        switch.cases.iter().all(|case| case.0 <= ty.mask()),
        "a case is wider than the switch",
    )?;
    require(switch.cases.iter().all(|case| seen.insert(case.0)), "two cases have the same value")
}
