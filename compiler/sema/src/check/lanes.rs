//! What [complex numbers](super::complex) and [vectors](super::vector) share. The IR has neither,
//! so an operation splits its operands into scalar lanes, computes with ordinary nodes, and joins
//! the results. Constants thus fold with no further work, and the optimiser keeps lanes in registers.
//!
//! A lane may be used any number of times, so an operand is first computed into a hidden local.
//! Those computations collect in a list of [`Setups`], which runs before the result.

use cpu0_syntax::Span;

use super::Checker;
use crate::tree::{Expr, ExprId, ExprKind, Initializer, Part, Setup};
use crate::types::Type;

pub(super) type Setups = Vec<ExprId>;

impl Checker<'_> {
    /// The lanes of a value. A scalar is its own only lane.
    pub(super) fn split(&mut self, value: ExprId, setups: &mut Setups) -> Vec<ExprId> {
        let ty = self.type_of(value);
        if !self.types().has_lanes(ty) {
            return vec![self.once(value, setups)];
        }
        if let Some(constants) = self.constant_lanes(value) {
            return constants;
        }
        let (object, (element, count)) = (self.copy_of(value, setups), self.types().lanes(ty));
        let size = self.types().bytes(element);
        (0..count).map(|lane| self.read_at(object, lane * size, element)).collect()
    }

    /// The value of type `ty` that has these lanes, each converted to its element type.
    pub(super) fn join(
        &mut self,
        setups: Setups,
        lanes: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        let element = self.types().lanes(ty).0;
        let size = self.types().bytes(element);
        let part = |(&lane, index): (&ExprId, u32)| Part {
            offset: index * size,
            size,
            bits: None,
            value: self.convert(lane, element),
        };
        let parts = lanes.iter().zip(0..).map(part).collect();
        let setups = setups.into_iter().map(|effect| Setup { offset: 0, effect }).collect();
        let initializer = self.program.initializers.push(Initializer { setups, parts });
        self.node(ExprKind::Lanes(initializer), ty.unqualified(), span)
    }

    /// Converts to or from a type with lanes. For a vector, that keeps the bytes as they are.
    pub(super) fn convert_lanes(&mut self, value: ExprId, to: Type) -> ExprId {
        if !self.types().is_vector(self.type_of(value)) && !self.types().is_vector(to) {
            return self.convert_complex(value, to);
        }
        let (mut setups, mut view) = (Setups::new(), to);
        view.may_alias = true;
        let object = self.copy_of(value, &mut setups);
        let converted = self.read_at(object, 0, view);
        self.after(setups, converted)
    }

    /// A scalar that is computed once, however often the result is used.
    pub(super) fn once(&mut self, value: ExprId, setups: &mut Setups) -> ExprId {
        let value = self.known_statically(value);
        let (setup, value) = self.share(value);
        setups.extend(setup);
        value
    }

    /// An object that holds a value.
    pub(super) fn copy_of(&mut self, value: ExprId, setups: &mut Setups) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        let initializer = self.initializer_of(value);
        if self.in_static_initializer
            && let Ok(image) = self.image(&self.program.initializers[initializer].parts)
        {
            return self.packed_part(image, 0..self.types().bytes(ty), span).value;
        }
        let local = self.hidden_local(ty, span);
        let literal = self.node(ExprKind::CompoundLiteral(local, initializer), ty, span);
        setups.push(self.address(literal));
        self.node(ExprKind::Local(local), ty, span)
    }

    fn read_at(&mut self, base: ExprId, offset: u32, ty: Type) -> ExprId {
        let span = self.span_of(base);
        let part = self.node(ExprKind::Member { base, offset, bits: None }, ty, span);
        let value = self.node(ExprKind::Load(part), ty.unqualified(), span);
        self.known_statically(value)
    }

    fn constant_lanes(&self, value: ExprId) -> Option<Vec<ExprId>> {
        let ExprKind::Lanes(initializer) = self.kind_of(value) else { return None };
        let Initializer { setups, parts } = &self.program.initializers[initializer];
        let constant = |part: &Part| self.program.constant(part.value).map(|_| part.value);
        setups.is_empty().then(|| parts.iter().map(constant).collect())?
    }

    /// A static initialiser has no locals to compute into, but may read objects that never change.
    fn known_statically(&mut self, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        if !self.in_static_initializer || !self.types().is_scalar(ty) {
            return value;
        }
        let number = self.evaluate(value).and_then(|known| known.as_number());
        number.map_or(value, |bits| self.constant(bits, ty, span))
    }
}
