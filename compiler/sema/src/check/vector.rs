//! GNU's vectors. An operator applies to each [lane](super::lanes), in the lane's own type.

use cpu0_ir as ir;
use cpu0_syntax::ast::{self, BinaryOp, Id, UnaryOp};
use cpu0_syntax::{Span, with_stack};

use super::Checker;
use super::builtin::BuiltinCall;
use super::lanes::Setups;
use super::operator::is_comparison;
use crate::tree::{Expr, ExprId};
use crate::types::{Integer, Kind, Qualifiers, Rank, Signature, Type, Vector};

/// Each operator is written out for each lane, so this bounds how much a line can grow.
const MAX_LANES: u32 = 256;

impl Checker<'_> {
    /// What `vector_size` makes of a declared type. It applies to the type at the bottom of all
    /// pointers, arrays and functions.
    pub(super) fn with_vector_size(&mut self, ty: Type, size: i32, span: Span) -> Type {
        let inner = |this: &mut Self, ty| with_stack(|| this.with_vector_size(ty, size, span));
        let made = match self.types().kind(ty) {
            Kind::Error => ty,
            Kind::Pointer(target) => {
                let target = inner(self, target);
                self.program.types.pointer_to(target)
            }
            Kind::Array(element, length) => {
                let element = inner(self, element);
                self.checked_array(element, length, span)
            }
            Kind::Function(_) => {
                let signature = self.types().signature(ty).cloned().unwrap_or_default();
                let result = inner(self, signature.result);
                self.program.types.function(Signature { result, ..signature })
            }
            _ if !self.types().is_arithmetic(ty) || ty.is(Type::BOOL) => {
                self.refuse(span, format!("a vector cannot hold {}", self.spell(ty)))
            }
            _ if size <= 0 || size % self.types().bytes(ty) as i32 != 0 => {
                let ty = self.spell(ty);
                self.refuse(
                    span,
                    format!("vector_size must be a positive multiple of the size of {ty}"),
                )
            }
            _ => self.checked_vector(ty, size as u32 / self.types().bytes(ty), span),
        };
        self.program.types.qualified(made, ty.qualifiers)
    }

    fn checked_vector(&mut self, element: Type, count: u32, span: Span) -> Type {
        let problem = match count {
            _ if !count.is_power_of_two() => "is not a power of two".into(),
            ..=MAX_LANES => return self.program.types.vector_of(element, count, false),
            _ => format!("exceeds the limit of {MAX_LANES}"),
        };
        self.refuse(span, format!("this vector's number of elements, {count}, {problem}"))
    }

    /// Whether a cast may turn one type into another, if either is a vector.
    pub(super) fn casts_as_vector(&self, from: Type, to: Type) -> bool {
        let types = self.types();
        let suits = |a, b| types.is_vector(a) && (types.is_vector(b) || types.is_integer(b));
        (suits(from, to) || suits(to, from))
            && types.bytes(from) == types.bytes(to)
            && !to.is(Type::BOOL)
    }

    /// Whether one vector type converts to another without a cast.
    pub(super) fn vectors_agree(&self, from: Type, to: Type) -> bool {
        let types = self.types();
        let Some((a, b)) = types.as_vector(from).zip(types.as_vector(to)) else { return false };
        types.bytes(from) == types.bytes(to)
            && (a.is_mask || b.is_mask || types.compatible(a.element, b.element))
    }

    /// The value of what stands before a subscript. For a vector, that is the address of its lanes.
    pub(super) fn subscripted(&mut self, base: ExprId) -> ExprId {
        let ty = self.type_of(base);
        let Some(vector) = self.types().as_vector(ty) else { return self.rvalue(base) };
        let qualifiers = if self.is_lvalue(base) { ty.qualifiers } else { Qualifiers::CONST };
        let element = self.program.types.qualified(vector.element, qualifiers - Qualifiers::ATOMIC);
        let pointer = self.program.types.pointer_to(element);
        self.address_as(base, pointer)
    }

    /// `+`, `-` or `~`.
    pub(super) fn vector_sign(&mut self, op: UnaryOp, value: ExprId, span: Span) -> ExprId {
        let mut setups = Setups::new();
        let mut lanes = self.split(value, &mut setups);
        for lane in &mut lanes {
            *lane = match op {
                UnaryOp::Negate => self.negated(*lane),
                UnaryOp::Complement => self.binary_with(ir::BinaryOp::Xor, *lane, u64::MAX),
                _ => *lane,
            };
        }
        self.join(setups, &lanes, self.type_of(value), span)
    }

    /// One operand is a vector; the other may be a scalar, which stands for each of its lanes.
    pub(super) fn vector_operation(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let [a, b] = [left, right].map(|operand| self.types().as_vector(self.type_of(operand)));
        let mut ty = self.type_of(if a.is_some() { left } else { right });
        let Vector { mut element, count, .. } = a.or(b)?;
        let machine = self.types().machine(element);
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        match a.zip(b) {
            Some((_, b)) if b.count != count || self.types().machine(b.element) != machine => {
                return None;
            }
            // Of a signed and an unsigned type, a comparison takes the unsigned one.
            Some((_, b)) if is_comparison(op) && self.types().is_signed(element) => {
                element = b.element
            }
            Some(_) => {}
            None if is_shift && a.is_some() => self.is_integer(right).then_some(())?,
            None => self.check_splat(if a.is_some() { right } else { left }, element)?,
        }
        let mut setups = Setups::new();
        let [left, right] = [left, right].map(|operand| self.split(operand, &mut setups));
        let mut lanes = Vec::new();
        for index in 0..count as usize {
            let x = self.convert(left[index % left.len()], element);
            let y = self
                .convert(right[index % right.len()], if is_shift { Type::INT } else { element });
            let lane = self.operate(op, x, y, span)?;
            lanes.push(if is_comparison(op) { self.negated(lane) } else { lane });
        }
        if is_comparison(op) {
            let ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::LongLong];
            let rank = ranks[self.types().bytes(element).ilog2() as usize];
            ty = self.program.types.vector_of(Integer { rank, signed: true }.ty(), count, true);
        }
        Some(self.join(setups, &lanes, ty, span))
    }

    /// Reports a scalar that may not fit a lane. `None` if it is of the wrong kind altogether.
    fn check_splat(&mut self, scalar: ExprId, element: Type) -> Option<()> {
        let Expr { ty, span, .. } = self.program[scalar];
        let fits = match self.types().integer(element) {
            Some(integer) if self.is_integer(scalar) => [true, false]
                .into_iter()
                .any(|signed| self.survives(scalar, Integer { signed, ..integer }.ty())),
            None if self.types().is_arithmetic(ty) => self.survives(scalar, element),
            _ => return None,
        };
        if !fits {
            let (ty, element) = (self.spell(ty), self.spell(element));
            self.error(
                span,
                format!("this {ty} may not fit the vector's elements of type {element}"),
            )
            .hint(format!("cast it to {element}"));
        }
        Some(())
    }

    /// `__builtin_convertvector`, which converts each lane's value.
    pub(super) fn convert_vector(
        &mut self,
        operand: Id<ast::Expr>,
        name: Id<ast::TypeName>,
        span: Span,
    ) -> ExprId {
        let (value, (to, _)) = (self.value(operand), self.type_name_and_lengths(name));
        let count = |ty| self.types().as_vector(ty).map(|vector| vector.count);
        if self.is_wrong(value) || to.is_error() {
            return self.poison(span);
        }
        if count(to).is_none() || count(to) != count(self.type_of(value)) {
            let message =
                "'__builtin_convertvector' needs a vector and a vector type of one length";
            return self.invalid(span, message);
        }
        let mut setups = Setups::new();
        let lanes = self.split(value, &mut setups);
        self.join(setups, &lanes, to, span)
    }

    pub(super) fn vector_builtin(&mut self, call: BuiltinCall) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        let (sources, selectors) = match (name, arguments.len()) {
            ("shuffle", count @ (2 | 3)) => arguments.split_at(count - 1),
            ("shufflevector", 3..) => arguments.split_at(2),
            _ => return None,
        };
        let first = self.types().as_vector(self.type_of(sources[0]))?;
        let (mut setups, mut choices) = (Setups::new(), Vec::new());
        for &source in sources {
            let Vector { element, count, .. } = self.types().as_vector(self.type_of(source))?;
            (element == first.element && (count == first.count || name != "shuffle"))
                .then_some(())?;
            choices.extend(self.split(source, &mut setups));
        }
        let lanes = if name == "shuffle" {
            self.shuffle(&choices, selectors[0], first, &mut setups)?
        } else {
            // The index -1 asks for any lane.
            let position = |index| usize::try_from(if index == -1 { 0 } else { index }).ok();
            let choose = |&index| choices.get(position(self.integer_of(index)?)?).copied();
            selectors.iter().map(choose).collect::<Option<_>>()?
        };
        let ty = self.checked_vector(first.element, lanes.len() as u32, span);
        Some(self.join(setups, &lanes, ty, span))
    }

    /// Looks up each lane of `indices` in a table of the choices, modulo their number.
    fn shuffle(
        &mut self,
        choices: &[ExprId],
        indices: ExprId,
        shape: Vector,
        setups: &mut Setups,
    ) -> Option<Vec<ExprId>> {
        let (types, span) = (self.types(), self.span_of(indices));
        let Vector { element, count, .. } = types.as_vector(self.type_of(indices))?;
        let has_shape = count == shape.count && types.bytes(element) == types.bytes(shape.element);
        (has_shape && types.is_integer(element)).then_some(())?;
        let ty = self.program.types.vector_of(shape.element, choices.len() as u32, false);
        let table = self.join(Setups::new(), choices, ty, span);
        let table = self.copy_of(table, setups);
        let pointer = self.program.types.pointer_to(shape.element);
        let table = self.address_as(table, pointer);
        let lanes = self.split(indices, setups).into_iter().map(|index| {
            let index = self.convert(index, Type::UNSIGNED);
            let index = self.binary_with(ir::BinaryOp::And, index, choices.len() as u64 - 1);
            let lane = self.subscript(table, index, span);
            self.rvalue(lane)
        });
        Some(lanes.collect())
    }
}
