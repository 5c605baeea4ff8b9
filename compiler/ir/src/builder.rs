//! Appends instructions to a block, working out their types. It folds nothing.

use crate::{
    Access, BinaryOp, Block, Call, CastOp, Function, Location, Op, Parameter, Predicate, Type,
    UnaryOp, Value,
};

/// A cursor at the end of a block.
///
/// To rewrite a block, take its instructions out with `std::mem::take`, and put them back one by
/// one with [`Builder::place`], emitting new ones between them.
#[derive(Debug)]
pub struct Builder<'a> {
    /// The function being built.
    pub function: &'a mut Function,
    /// The block that receives the instructions.
    pub block: Block,
    /// The source location that they get.
    pub location: Location,
}

impl<'a> Builder<'a> {
    /// A cursor at the end of `block`.
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Builder { function, block, location: Location::default() }
    }

    /// Appends a new instruction.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type) -> Value {
        self.function.append(self.block, op, ty, self.location)
    }

    /// Appends an existing instruction that stands in no block.
    pub fn place(&mut self, value: Value) {
        self.function[self.block].push(value);
    }

    /// Whether the block already has its terminator.
    pub fn is_terminated(&self) -> bool {
        self.function[self.block].last().is_some_and(|&last| self.function[last].is_terminator())
    }

    /// A constant.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// An `i32` constant.
    pub fn word(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    /// `left op right`.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op, left, right), self.function.ty(left))
    }

    /// `left op right`, where the right operand is a constant.
    pub fn binary_constant(&mut self, op: BinaryOp, left: Value, right: u64) -> Value {
        let right = self.constant(op.right_type(self.function.ty(left)), right);
        self.binary(op, left, right)
    }

    /// `op operand`.
    pub fn unary(&mut self, op: UnaryOp, operand: Value) -> Value {
        self.emit(Op::Unary(op, operand), self.function.ty(operand))
    }

    /// A comparison.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(predicate, left, right), Type::I1)
    }

    /// A comparison with a constant.
    pub fn compare_constant(&mut self, predicate: Predicate, left: Value, right: u64) -> Value {
        let right = self.constant(self.function.ty(left), right);
        self.compare(predicate, left, right)
    }

    /// A conversion, or the operand itself if it already has the type.
    pub fn cast(&mut self, op: CastOp, operand: Value, ty: Type) -> Value {
        if self.function.ty(operand) == ty { operand } else { self.emit(Op::Cast(op, operand), ty) }
    }

    /// Truncates or extends an integer, as its new type requires.
    pub fn resize(&mut self, operand: Value, ty: Type, signed: bool) -> Value {
        let extension = if signed { CastOp::SignExtend } else { CastOp::ZeroExtend };
        let narrows = ty.bits() < self.function.ty(operand).bits();
        self.cast(if narrows { CastOp::Truncate } else { extension }, operand, ty)
    }

    /// One of two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select(condition, if_true, if_false), self.function.ty(if_true))
    }

    /// A pointer plus a count of bytes.
    pub fn ptr_add(&mut self, pointer: Value, offset: Value) -> Value {
        self.emit(Op::PtrAdd(pointer, offset), Type::Ptr)
    }

    /// A pointer plus a constant, which wraps; the pointer itself for 0.
    pub fn offset(&mut self, pointer: Value, offset: u32) -> Value {
        if offset == 0 {
            return pointer;
        }
        let offset = self.word(offset);
        self.ptr_add(pointer, offset)
    }

    /// A load.
    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.emit(Op::Load { address, access }, ty)
    }

    /// A store.
    pub fn store(&mut self, address: Value, value: Value, access: Access) {
        self.emit(Op::Store { address, value, access }, Type::Void);
    }

    /// A call with scalar arguments, to a function that is not variadic.
    pub fn call(&mut self, callee: Value, arguments: &[Value], result: Type) -> Value {
        let scalar = |&value: &Value| (Parameter::Scalar(self.function.ty(value)), value);
        let arguments = arguments.iter().map(scalar).collect();
        self.emit(Op::Call(Box::new(Call { callee, arguments, named_arguments: None })), result)
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: Block) {
        self.emit(Op::Jump(target), Type::Void);
    }

    /// Ends the block with a two-way branch.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.emit(Op::Branch { condition, if_true, if_false }, Type::Void);
    }

    /// Ends the block with a return.
    pub fn ret(&mut self, result: Option<Value>) {
        self.emit(Op::Return(result), Type::Void);
    }
}
