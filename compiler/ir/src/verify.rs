//! The verifier: checks everything that passes and the back end take for granted.
//!
//! Blocks are checked for their shape, instructions for their types, phis against the CFG, and
//! uses against the dominator tree. Unreachable blocks need only the right shape and types.

use itertools::Itertools;

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, DominatorTree};
use crate::text::Printer;
use crate::{
    Access, AssemblyOperand, BinaryOp, Block, Call, CastOp, Function, Linkage, Module, Op,
    Parameter, Signature, Switch, Symbol, SymbolData, SymbolKind, Symbols, Table, Type, UnaryOp,
    Value,
};

/// A way in which IR is malformed.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{message}")]
pub struct VerifyError {
    /// The function or variable.
    pub symbol: Symbol,
    /// The instruction, if one is to blame.
    pub instruction: Option<Value>,
    /// The symbol's name, the instruction's text, and the rule that it breaks.
    pub message: String,
}

/// The rule that is broken, if any.
type Check = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks a module.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut bodies = Table::filled(module.symbols.len(), 0);
    module.functions.iter().for_each(|function| bodies[function.symbol] += 1);
    let (mut names, is_defined) = (FxHashSet::default(), module.definitions());
    for (symbol, data) in module.symbols.iter() {
        let is_new = require(names.insert(&data.name), "two symbols have this name");
        let is_sound_alias = data.alias.map_or(Ok(()), |(target, _)| {
            check_alias(data, bodies[symbol], &module.symbols[target], is_defined[target])
        });
        if let Err(rule) = is_new.and(check_symbol(data, bodies[symbol])).and(is_sound_alias) {
            let message = format!("in @{}: {rule}", data.name);
            return Err(VerifyError { symbol, instruction: None, message });
        }
    }
    module.functions.iter().try_for_each(|function| verify_function(&module.symbols, function))
}

fn check_symbol(data: &SymbolData, bodies: usize) -> Check {
    require(!data.name.is_empty(), "a symbol needs a name")?;
    match &data.kind {
        SymbolKind::Function(signature, attributes) => {
            let is_bare = *signature == Signature::of_scalars([], Type::Void);
            require(is_bare || !attributes.interrupt, "a handler has no parameters and no result")?;
            require(bodies <= 1, "a function has two bodies")?;
            require(data.linkage != Linkage::Common, "only a variable can be common")?;
            signature.parameters.iter().try_for_each(|&parameter| check_parameter(parameter))?;
            check_result(signature.result)
        }
        SymbolKind::Variable(variable) => {
            require(bodies == 0, "a variable has a body")?;
            check_alignment(variable.align)?;
            let mut end = 0;
            for (offset, piece) in variable.contents.iter().flatten() {
                let start = u64::from(*offset);
                require(start >= end, "the pieces of a variable must be disjoint and in order")?;
                end = start + u64::from(piece.size());
            }
            let is_common = data.linkage == Linkage::Common;
            require(end == 0 || !is_common, "a common variable holds only zeros")?;
            require(end <= variable.size.into(), "the contents are longer than the variable")
        }
    }
}

fn check_alias(data: &SymbolData, bodies: usize, target: &SymbolData, is_defined: bool) -> Check {
    let has_contents = data.as_variable().is_some_and(|it| it.contents.is_some());
    let is_bare = bodies == 0 && !has_contents && data.linkage != Linkage::Common;
    require(is_bare, "an alias has no definition of its own")?;
    let is_firm = matches!(target.linkage, Linkage::Internal | Linkage::External);
    let is_definition = is_defined && is_firm && target.alias.is_none();
    require(is_definition, "an alias needs a target that is defined, and not weak or an alias")
}

fn check_alignment(align: u32) -> Check {
    require(align.is_power_of_two(), "an alignment must be a power of two")
}

fn check_parameter(parameter: Parameter) -> Check {
    match parameter {
        Parameter::ByValue { align, .. } => check_alignment(align),
        _ => require(parameter.ty().bits() >= 32, "an argument must be at least 32 bits wide"),
    }
}

fn check_result(ty: Type) -> Check {
    require(ty == Type::Void || ty.bits() >= 32, "a result must be at least 32 bits wide")
}

/// Checks one function.
pub fn verify_function(symbols: &Symbols, function: &Function) -> Result<(), VerifyError> {
    let positions = Table::filled(function.values.len(), None);
    let mut verifier = Verifier { symbols, function, positions, current: None };
    verifier.check().map_err(|rule| {
        let quote =
            |value| format!(", at '{}'", Printer::new(symbols, function).instruction(value));
        let place = verifier.current.map(quote).unwrap_or_default();
        let message = format!("in @{}{place}: {rule}", symbols[function.symbol].name);
        VerifyError { symbol: function.symbol, instruction: verifier.current, message }
    })
}

/// A block, and a position in it.
type Position = (Block, usize);

struct Verifier<'a> {
    symbols: &'a Symbols,
    function: &'a Function,
    /// The block of each instruction, and its position there.
    positions: Table<Value, Option<Position>>,
    current: Option<Value>,
}

impl Verifier<'_> {
    fn check(&mut self) -> Check {
        let function = self.function;
        require(!function[function.entry()].is_empty(), "the entry block is empty")?;
        function.slots.values().try_for_each(|slot| check_alignment(slot.align))?;
        let declared = function.signature(self.symbols).parameters.iter().map(|it| it.ty());
        let found = function.parameters.iter().map(|&value| function.ty(value));
        require(declared.eq(found), "the parameters differ from the signature")?;
        function.live_blocks().try_for_each(|block| self.check_shape(block))?;
        for value in function.instructions() {
            self.current = Some(value);
            self.check_types(value)?;
        }
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        cfg.reverse_postorder().iter().try_for_each(|&it| self.check_uses(it, &cfg, &dominators))
    }

    fn check_shape(&mut self, block: Block) -> Check {
        let function = self.function;
        let phis = function.phis(block).len();
        for (position, &value) in function[block].iter().enumerate() {
            self.current = Some(value);
            let (op, is_last) = (&function[value], position + 1 == function[block].len());
            let earlier = self.positions[value].replace((block, position));
            require(earlier.is_none(), "an instruction stands in two places")?;
            require(!op.is_leaf(), "a leaf stands in a block")?;
            require(op.is_phi() == (position < phis), "phis must come first in their block")?;
            require(op.is_terminator() || !is_last, "a block must end with a terminator")?;
            require(!op.is_terminator() || is_last, "nothing may follow a terminator")?;
            for target in op.targets() {
                require(target != function.entry(), "no branch may lead to the entry block")?;
                let is_alive = !function[target].is_empty();
                require(is_alive, "a branch leads to an empty or deleted block")?;
            }
        }
        Ok(())
    }

    fn check_uses(&mut self, block: Block, cfg: &Cfg, dominators: &DominatorTree) -> Check {
        let function = self.function;
        let predecessors = cfg.predecessors(block).iter().copied().sorted_unstable().collect_vec();
        for (position, &value) in function[block].iter().enumerate() {
            self.current = Some(value);
            let reaches = |operand, place| self.check_reaches(operand, place, dominators);
            let op = &function[value];
            if !op.is_phi() {
                op.operands().into_iter().try_for_each(|it| reaches(it, (block, position)))?;
                continue;
            }
            let mut incoming = function.entries(value).to_vec();
            incoming.retain(|entry| cfg.is_reachable(entry.0) || function[entry.0].is_empty());
            incoming.sort_unstable();
            let sources = incoming.iter().map(|entry| &entry.0);
            let is_complete = !predecessors.is_empty() && sources.eq(&predecessors);
            require(is_complete, "a phi needs exactly one value for each predecessor")?;
            // A phi uses its operand at the very end of the predecessor.
            incoming.iter().try_for_each(|&(from, input)| reaches(input, (from, usize::MAX)))?;
        }
        Ok(())
    }

    fn check_reaches(&self, operand: Value, user: Position, dominators: &DominatorTree) -> Check {
        let Function { parameters, .. } = self.function;
        let (holds, rule) = match (self.positions[operand], &self.function[operand]) {
            (None, Op::Param(_)) => {
                (parameters.contains(&operand), "an operand is a deleted parameter")
            }
            (None, op) => (op.is_leaf(), "an operand is a deleted instruction"),
            (Some(home), _) if home.0 == user.0 => {
                (home.1 < user.1, "an operand is used before it is defined")
            }
            (Some(home), _) => (dominators.dominates(home.0, user.0), NOT_DOMINATED),
        };
        require(holds, rule)
    }

    fn expect(&self, operand: Value, ty: Type) -> Check {
        let is_right = ty != Type::Void && self.function.ty(operand) == ty;
        require(is_right, "an operand has the wrong type")
    }

    fn check_types(&self, value: Value) -> Check {
        use Type::*;
        let (op, ty) = (&self.function[value], self.function.ty(value));
        self.check_operation(op, ty)?;
        // The types of the first operands, and of the result.
        let (wanted, result): (&[Type], Type) = match *op {
            Op::Binary(op, ..) => (&[ty, op.right_type(ty)], ty),
            Op::Unary(..) => (&[ty], ty),
            Op::Compare(_, left, _) => (&[self.function.ty(left); 2], I1),
            Op::Join(..) => (&[I32, I32], I64),
            Op::Select(..) => (&[I1, ty, ty], ty),
            Op::PtrAdd(..) => (&[Ptr, I32], Ptr),
            Op::Load { .. } => (&[Ptr], ty),
            Op::Store { .. } | Op::StackRestore(_) => (&[Ptr], Void),
            Op::Copy { .. } => (&[Ptr, Ptr, I32], Void),
            Op::Fill { .. } => (&[Ptr, I8, I32], Void),
            Op::Allocate { .. } => (&[I32], Ptr),
            Op::VariadicStart | Op::StackSave | Op::Frame(_) => (&[], Ptr),
            Op::Branch { .. } => (&[I1], Void),
            Op::Phi(_) | Op::Cast(..) | Op::Call(_) => (&[], ty),
            _ => (&[], Void),
        };
        wanted.iter().zip(op.operands()).try_for_each(|(&ty, operand)| self.expect(operand, ty))?;
        require(result == ty, "the result has the wrong type")
    }

    /// The rules that a list of types cannot state.
    fn check_operation(&self, op: &Op, ty: Type) -> Check {
        let type_of = |value| self.function.ty(value);
        let signature = self.function.signature(self.symbols);
        match *op {
            Op::Phi(ref incoming) => incoming.iter().try_for_each(|entry| self.expect(entry.1, ty)),
            Op::Binary(op, ..) => check_binary(op, ty),
            Op::Unary(op, _) => check_unary(op, ty),
            Op::Compare(predicate, left, _) => {
                require(predicate.is_float() == type_of(left).is_float(), WRONG_OPERATOR)
            }
            Op::Cast(op, operand) => check_cast(op, type_of(operand), ty),
            Op::Load { access, .. } => check_access(access, ty),
            Op::Store { value, access, .. } => check_access(access, type_of(value)),
            Op::Copy { access, .. } | Op::Fill { access, .. } => check_access(access, Type::I8),
            Op::Call(ref call) => check_result(ty).and(self.check_call(call)),
            Op::VariadicStart => require(signature.variadic, "the function is not variadic"),
            Op::Allocate { align, .. } => check_alignment(align),
            Op::Assembly(ref code) => {
                code.operands.iter().try_for_each(|it| self.check_assembly(it))
            }
            Op::Switch(ref switch) => check_switch(switch, type_of(switch.value)),
            Op::Return(result) => {
                let is_right =
                    result.map(type_of) == Some(signature.result).filter(|&ty| ty != Type::Void);
                require(is_right, "the returned type differs from the signature")
            }
            _ => Ok(()),
        }
    }

    fn check_call(&self, call: &Call) -> Check {
        self.expect(call.callee, Type::Ptr)?;
        let named = call.named_arguments.unwrap_or(0) as usize;
        require(named <= call.arguments.len(), "named arguments are missing")?;
        call.arguments.iter().try_for_each(|&(parameter, value)| {
            check_parameter(parameter).and(self.expect(value, parameter.ty()))
        })
    }

    fn check_assembly(&self, operand: &AssemblyOperand) -> Check {
        match *operand {
            AssemblyOperand::Register { input, output, .. } => {
                let is_word = |value| matches!(self.function.ty(value), Type::I32 | Type::Ptr);
                require(input.is_none_or(is_word), "a register holds an i32 or a ptr")?;
                output.map_or(Ok(()), |address| self.expect(address, Type::Ptr))
            }
            AssemblyOperand::Immediate(value) => {
                require(self.function.ty(value) != Type::Void, "an operand has no value")
            }
            AssemblyOperand::Memory(address) => self.expect(address, Type::Ptr),
        }
    }
}

const NOT_DOMINATED: &str = "an operand's definition does not dominate this use";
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
    check_alignment(access.align.into())?;
    require(ty.bits() >= 8, "memory cannot hold this type")
}

fn check_switch(switch: &Switch, ty: Type) -> Check {
    require(ty.is_integer(), "a switch needs an integer")?;
    let mut values = switch.cases.iter().map(|case| case.0);
    require(values.clone().all(|bits| bits <= ty.mask()), "a case is wider than the switch")?;
    require(values.all_unique(), "two cases have the same value")
}
