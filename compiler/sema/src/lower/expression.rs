//! Scalar expressions. Each can be lowered for its value, for its truth, or as a branch: the last
//! turns `&&`, `||` and `!` into pure control flow.

use cpu0_ir::{self as ir, Assumption, BinaryOp, Block, CastOp, Op, Predicate, Value};
use cpu0_syntax::with_stack;

use super::function::Lowerer;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::Type;

impl Lowerer<'_, '_> {
    /// Evaluates an expression of any type for its effects.
    pub(super) fn discard(&mut self, expr: ExprId) {
        let Expr { kind, ty, .. } = self.program[expr];
        with_stack(|| match kind {
            ExprKind::Convert(operand) => self.discard(operand),
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                _ = self.choose(condition, [then, otherwise], Self::discard)
            }
            ExprKind::Statement(block) => self.statement(block),
            ExprKind::Fence => self.fence(),
            ExprKind::Unreachable => self.terminate(Op::Unreachable),
            // `(void)x` only silences a warning, and `x` may be uninitialised.
            ExprKind::Load(object) if !self.program[object].ty.is_volatile() => {
                _ = self.place(object)
            }
            _ if self.types.is_in_memory(ty) => _ = self.place(expr),
            _ => _ = self.value(expr),
        })
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        let Expr { kind, ty, .. } = self.program[expr];
        with_stack(|| match kind {
            ExprKind::Constant(bits) => self.builder.constant(self.types.machine(ty), bits),
            ExprKind::Load(object) => {
                let place = self.place(object);
                self.atomically(self.program[object].ty, Some(place), |this| {
                    this.read(object, place)
                })
            }
            ExprKind::Address(object) => self.place(object).address,
            ExprKind::Convert(operand) if ty.is(Type::BOOL) => {
                let truth = self.truth(operand);
                self.builder.cast(CastOp::ZeroExtend, truth, ir::Type::I8)
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, self.program[operand].ty, ty)
            }
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.builder.cast(CastOp::Bitcast, value, self.types.machine(ty))
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.builder.unary(op, operand)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = self.unsequenced(|it| it.value(left), |it| it.value(right));
                self.arithmetic(op, left, right, ty)
            }
            // A cast in the pointer may compute the size of the elements, which `bytes` then reads.
            ExprKind::Offset(pointer, bytes) if self.types.is_variably_modified(ty) => {
                let (pointer, bytes) = (self.value(pointer), self.value(bytes));
                self.builder.ptr_add(pointer, bytes)
            }
            ExprKind::Offset(pointer, bytes) => {
                let (pointer, bytes) =
                    self.unsequenced(|it| it.value(pointer), |it| it.value(bytes));
                self.builder.ptr_add(pointer, bytes)
            }
            ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Overflow { .. } => {
                let truth = self.truth(expr);
                self.builder.cast(CastOp::ZeroExtend, truth, self.types.machine(ty))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let incoming = self.choose(condition, [then, otherwise], Self::value);
                self.builder.emit(Op::Phi(incoming.to_vec()), self.types.machine(ty))
            }
            ExprKind::Comma(effect, value) => {
                self.discard(effect);
                self.value(value)
            }
            ExprKind::Assign { target, value } => {
                let (value, place) = self.unsequenced(|it| it.value(value), |it| it.place(target));
                let ty = self.program[target].ty;
                self.atomically(ty, Some(place), |this| this.store(place, ty, value))
            }
            ExprKind::Update { .. } => self.update(expr),
            ExprKind::OldValue => self.update.expect("it stands inside an update").0,
            ExprKind::Operand => self.update.expect("it stands inside an update").1,
            ExprKind::Call { .. } => self.call(expr, None),
            ExprKind::VariadicStart => self.builder.emit(Op::VariadicStart, ir::Type::Ptr),
            ExprKind::VariadicNext(list) => {
                let place = self.next_argument(list, ty);
                self.load(place, ty)
            }
            ExprKind::Frame(part) => self.builder.emit(Op::Frame(part), ir::Type::Ptr),
            ExprKind::Allocate(size) => {
                let size = self.value(size);
                self.builder.emit(Op::Allocate { size, align: 8 }, ir::Type::Ptr)
            }
            _ => unreachable!("{kind:?} has no scalar value"),
        })
    }

    /// Lowers two operands that C lets us evaluate in either order.
    pub(super) fn unsequenced<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> A,
        second: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        if self.unit.options.contrary {
            let second = second(self);
            return (first(self), second);
        }
        (first(self), second(self))
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Value {
        let result = self.builder.binary(op, left, right);
        let may_overflow = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        if may_overflow && self.types.is_signed(ty) && !self.unit.options.wraps {
            self.builder.function.assume(result, Assumption::NoSignedWrap);
        }
        self.builder.function.assume_in_range(result);
        result
    }

    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if to.is(Type::BOOL) && !from.is(to) {
            let truth = self.compare_with_zero(value, false);
            return self.builder.cast(CastOp::ZeroExtend, truth, ir::Type::I8);
        }
        self.types.casts(from, to).fold(value, |value, (op, ty)| {
            let converted = self.builder.cast(op, value, ty);
            self.builder.function.assume_in_range(converted);
            converted
        })
    }

    fn compare_with_zero(&mut self, value: Value, is_zero: bool) -> Value {
        let predicate = match (self.builder.function.ty(value).is_float(), is_zero) {
            (false, true) => Predicate::Equal,
            (false, false) => Predicate::NotEqual,
            (true, true) => Predicate::FloatEqual,
            (true, false) => Predicate::FloatNotEqual,
        };
        self.builder.compare_constant(predicate, value, 0)
    }

    /// Whether a scalar is not zero, as an `i1`.
    fn truth(&mut self, expr: ExprId) -> Value {
        with_stack(|| match self.program[expr].kind {
            ExprKind::Compare(predicate, left, right) => {
                let (left, right) = self.unsequenced(|it| it.value(left), |it| it.value(right));
                self.builder.compare(predicate, left, right)
            }
            ExprKind::Not(operand) => {
                let value = self.value(operand);
                self.compare_with_zero(value, true)
            }
            ExprKind::And(left, right) => self.short_circuit(left, right, false),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true),
            ExprKind::Overflow { op, operands, result } => self.overflow(op, operands, result),
            _ => {
                let value = self.value(expr);
                self.compare_with_zero(value, false)
            }
        })
    }

    /// The truth of `left && right` or, if true is `decisive`, of `left || right`.
    fn short_circuit(&mut self, left: ExprId, right: ExprId, decisive: bool) -> Value {
        let names = if decisive {
            ["or.right", "or.true", "or.end"]
        } else {
            ["and.right", "and.false", "and.end"]
        };
        let [undecided, decided, end] = names.map(|name| self.new_block(name));
        let (if_true, if_false) =
            if decisive { (decided, undecided) } else { (undecided, decided) };
        self.branch(left, if_true, if_false);
        self.begin(undecided);
        let truth = self.truth(right);
        let known = self.builder.constant(ir::Type::I1, decisive.into());
        let incoming = vec![(self.builder.block, truth), (decided, known)];
        self.jump(end);
        self.begin(decided);
        self.begin(end);
        self.builder.emit(Op::Phi(incoming), ir::Type::I1)
    }

    /// Lowers one of two arms. Returns the block in which each ends, and what `lower` made of it.
    pub(super) fn choose<T>(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        mut lower: impl FnMut(&mut Self, ExprId) -> T,
    ) -> [(Block, T); 2] {
        let [then, otherwise, end] =
            ["choice.true", "choice.false", "choice.end"].map(|name| self.new_block(name));
        self.branch(condition, then, otherwise);
        let results = [(then, arms[0]), (otherwise, arms[1])].map(|(block, arm)| {
            self.begin(block);
            let result = lower(self, arm);
            let last = self.builder.block;
            self.jump(end);
            (last, result)
        });
        self.begin(end);
        results
    }

    /// Ends the current block, going to one of two by the truth of a scalar.
    pub(super) fn branch(&mut self, condition: ExprId, if_true: Block, if_false: Block) {
        let Expr { kind, ty, .. } = self.program[condition];
        with_stack(|| match kind {
            ExprKind::Constant(bits) if !self.types.is_floating(ty) => {
                self.jump(if bits != 0 { if_true } else { if_false })
            }
            _ if self.program.points_to_text(condition) => self.jump(if_true),
            ExprKind::Not(operand) => self.branch(operand, if_false, if_true),
            ExprKind::Convert(operand) if self.keeps_truth(self.program[operand].ty, ty) => {
                self.branch(operand, if_true, if_false)
            }
            ExprKind::And(left, right) => {
                let undecided = self.new_block("and.right");
                self.branch(left, undecided, if_false);
                self.begin(undecided);
                self.branch(right, if_true, if_false);
            }
            ExprKind::Or(left, right) => {
                let undecided = self.new_block("or.right");
                self.branch(left, if_true, undecided);
                self.begin(undecided);
                self.branch(right, if_true, if_false);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let blocks = ["choice.true", "choice.false"].map(|name| self.new_block(name));
                self.branch(condition, blocks[0], blocks[1]);
                for (block, arm) in blocks.into_iter().zip([then, otherwise]) {
                    self.begin(block);
                    self.branch(arm, if_true, if_false);
                }
            }
            ExprKind::Comma(effect, value) => {
                self.discard(effect);
                self.branch(value, if_true, if_false);
            }
            _ => {
                let condition = self.truth(condition);
                self.terminate(Op::Branch { condition, if_true, if_false });
            }
        })
    }

    /// Whether a conversion turns only zero into zero.
    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        let widths = self.types.representation(from).zip(self.types.representation(to));
        to.is(Type::BOOL) || widths.is_some_and(|(from, to)| from.bits() <= to.bits())
    }
}
