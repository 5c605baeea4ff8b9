//! How a result travels.
//!
//! LLVM's Cpu0 back end gives each scalar of a struct or a vector its own register. So two words
//! travel as an `i64` does, in `$2` and `$3`. Our IR has no larger result, so anything more is
//! stored through a hidden first argument, like a struct of C's. So is a `float _Complex`.

use cpu0_ir::{Builder, CastOp, Op, Parameter, Type, Value};

use super::Reader;
use super::body::Parts;
use super::calls::Passing;
use super::tokens::{Parsed, Token};
use super::types::Ty;

impl Passing {
    fn is_indirect(&self) -> bool {
        let carriers = Vec::from_iter(self.parameters().into_iter().map(Parameter::ty));
        // A `float _Complex` must travel as the library's functions return it.
        let is_complex = matches!(self.ty, Ty::Aggregate(_)) && carriers == [Type::F32; 2];
        is_complex || carriers.iter().map(|ty| ty.bytes()).sum::<u32>() > 8
    }

    /// What a function with this result takes ahead of its own parameters.
    pub fn hidden_parameter(&self) -> Option<Parameter> {
        self.is_indirect().then_some(Parameter::Scalar(Type::Ptr))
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
    pub fn hidden_argument(&self, builder: &mut Builder) -> Option<(Parameter, Value)> {
        let parameter = self.hidden_parameter()?;
        let slot = builder.function.add_slot(self.ty.size(), 8, "");
        Some((parameter, builder.function.slot_address(slot)))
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
