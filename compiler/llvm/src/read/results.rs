//! How a result travels.
//!
//! LLVM's Cpu0 back end gives each scalar of a struct or a vector its own register. So two words
//! travel as an `i64` does, in `$2` and `$3`. Our IR has no larger result, so anything more is
//! stored through a hidden first argument, like a struct of C's.

use cpu0_ir::{Builder, CastOp, Op, Parameter, Type, Value};

use super::Reader;
use super::body::Parts;
use super::calls::Passing;
use super::tokens::{Parsed, Token};
use super::types::Ty;

impl Passing {
    fn bytes(&self) -> u32 {
        self.parameters().into_iter().map(|carrier| carrier.ty().bytes()).sum()
    }

    fn is_indirect(&self) -> bool {
        self.bytes() > 8
    }

    /// See [`cpu0_ir::Attributes::wide_result`].
    pub fn is_wide(&self) -> bool {
        self.is_indirect() && self.bytes() <= 16
    }

    /// What a function with this result takes ahead of its own parameters.
    pub fn hidden_parameters(&self) -> Vec<Parameter> {
        let hidden = [self.is_indirect().then_some(Type::Ptr), self.is_wide().then_some(Type::I32)];
        hidden.into_iter().flatten().map(Parameter::Scalar).collect()
    }

    /// The type of ours that a result travels in. Our calling convention gives an `sret` pointer
    /// back, and callers in C rely on that.
    pub fn result_carrier(&self, first_argument: Option<&Passing>) -> Type {
        match self.parameters()[..] {
            [] if first_argument.is_some_and(|first| first.is_result) => Type::Ptr,
            [] => Type::Void,
            [only] => only.ty(),
            _ if self.is_indirect() => Type::Ptr,
            _ => Type::I64,
        }
    }

    /// Where a caller wants an indirect result, as its first argument.
    pub fn hidden_arguments(&self, builder: &mut Builder) -> Vec<(Parameter, Value)> {
        if !self.is_indirect() {
            return Vec::new();
        }
        let slot = builder.function.add_slot(self.ty.size(), 8, "");
        let values = [builder.function.slot_address(slot), builder.word(0)];
        self.hidden_parameters().into_iter().zip(values).collect()
    }
}

impl Reader<'_> {
    /// The result of a call of ours, as LLVM has it.
    pub fn receive_result(&mut self, result: &Passing, call: Value) -> Parts {
        if let (true, Op::Call(call)) = (result.is_indirect(), &self.body.function[call]) {
            let place = self.place_of_result(&result.ty, call.arguments[0].1);
            return place.load(&mut self.body.builder());
        }
        let (little_endian, builder) = (self.module.little_endian, &mut self.body.builder());
        let mut carriers = vec![call];
        if let [first, second] = result.parameters()[..] {
            let (high, low) = (CastOp::High, CastOp::Truncate);
            let halves = if little_endian {
                [(low, first), (high, second)]
            } else {
                [(high, first), (low, second)]
            };
            carriers = Vec::from(halves.map(|(half, parameter)| {
                let word = builder.cast(half, call, Type::I32);
                builder.cast(CastOp::Bitcast, word, parameter.ty())
            }));
        }
        result.receive(builder, carriers.into_iter())
    }

    /// What follows `ret`.
    pub fn returned(&mut self, opcode: Token, result: &Passing) -> Parsed<Option<Value>> {
        let is_void = self.tokens.ahead(1).word() != "(" && self.tokens.eat("void");
        let (ty, parts) = if is_void { (Ty::Void, Vec::new()) } else { self.typed_operand()? };
        let agrees = ty.bits() == result.ty.bits() && ty.containers() == result.ty.containers();
        opcode.ensure(agrees, "the returned type differs from the function's")?;
        let carrier = self.body.function.signature(&self.module.symbols).result;
        if result.is_indirect() || carrier == Type::Ptr && parts.is_empty() {
            let address = self.body.function.parameters[0];
            self.place_of_result(&result.ty, address).store(&mut self.body.builder(), &parts);
            return Ok(Some(address));
        }
        let (little_endian, builder) = (self.module.little_endian, &mut self.body.builder());
        Ok(match result.send(builder, &parts)[..] {
            [first, second] => {
                let words = if little_endian { [first, second] } else { [second, first] };
                let [low, high] =
                    words.map(|word| builder.cast(CastOp::Bitcast, word.1, Type::I32));
                Some(builder.emit(Op::Join(low, high), Type::I64))
            }
            ref sent => sent.first().map(|only| only.1),
        })
    }
}
