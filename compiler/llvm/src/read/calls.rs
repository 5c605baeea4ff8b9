//! Calls, and how LLVM's arguments and results become ours.
//!
//! A narrow integer travels in a word, extended as its attribute says. Clang passes a small struct
//! as `inreg` integers, and on a big-endian target those stand at the top of their word, as they
//! would in the struct's memory image.

use cpu0_ir::{
    BinaryOp, Builder, Call, Linkage, Op, Parameter, Signature, SymbolData, Type, Value,
};

use std::iter::zip;

use super::Reader;
use super::arithmetic::{cut, resize};
use super::body::Parts;
use super::tokens::{Kind, Parsed, Token};
use super::types::{Ty, check_value_type};

/// The words that can start a constant, and so end a list of attributes.
#[rustfmt::skip]
const CONSTANTS: [&str; 30] = [
    "null", "true", "false", "undef", "poison", "zeroinitializer", "c", "getelementptr", "bitcast", "ptrtoint", "inttoptr", "trunc",
    "zext", "sext", "add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "sdiv", "udiv", "srem", "urem", "icmp", "select",
    "blockaddress",
];

/// The type of an argument or a result, with the attributes that matter.
#[derive(Clone, Debug, Default)]
pub(super) struct Passing {
    pub ty: Ty,
    pub align: Option<u32>,
    is_signed: bool,
    is_left_justified: bool,
    /// `sret`: it points to where a struct is returned.
    is_result: bool,
    /// The size and natural alignment of what a `byval` pointer stands for.
    by_value: Option<(u32, u32)>,
}

fn carrier(ty: &Ty) -> Type {
    if matches!(ty, Ty::Integer(..32)) { Type::I32 } else { ty.container() }
}

impl Passing {
    /// How a result of this type travels. `token` is where it is written.
    pub fn of_result(token: Token, ty: Ty, is_signed: bool) -> Parsed<Passing> {
        let message = "a struct or an array can be returned only through an 'sret' pointer";
        token.ensure(!matches!(ty, Ty::Aggregate(_)), message)?;
        if !matches!(ty, Ty::Void) {
            check_value_type(token, &ty)?;
        }
        Ok(Passing { ty, is_signed, ..Passing::default() })
    }

    /// The type of ours that a result travels in. Our calling convention gives an `sret` pointer
    /// back, and callers in C rely on that.
    pub fn result_carrier(&self, first_argument: Option<&Passing>) -> Type {
        let is_hidden = first_argument.is_some_and(|first| first.is_result);
        if is_hidden && matches!(self.ty, Ty::Void) { Type::Ptr } else { carrier(&self.ty) }
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        if let Some((size, align)) = self.by_value {
            return vec![Parameter::ByValue { size, align: self.align.unwrap_or(align) }];
        }
        self.ty.parts().iter().map(|part| Parameter::Scalar(carrier(&part.1))).collect()
    }

    /// Moves a part between the bottom of its word and the top, if that is where it travels.
    fn justify(&self, builder: &mut Builder, shift: BinaryOp, part: &Ty, wide: Value) -> Value {
        let spare = if self.is_left_justified { carrier(part).bits() - part.bits() } else { 0 };
        if spare > 0 { builder.binary_constant(shift, wide, spare.into()) } else { wide }
    }

    pub fn send(&self, builder: &mut Builder, values: &[Value]) -> Vec<(Parameter, Value)> {
        let widen = |((_, part), &value): ((u32, Ty), &Value)| {
            let wide = resize(builder, value, part.bits(), carrier(&part), self.is_signed);
            self.justify(builder, BinaryOp::Shl, &part, wide)
        };
        zip(self.parameters(), zip(self.ty.parts(), values).map(widen)).collect()
    }

    pub fn receive(&self, builder: &mut Builder, carriers: impl Iterator<Item = Value>) -> Parts {
        let narrow = |((_, part), wide): ((u32, Ty), Value)| {
            let wide = self.justify(builder, BinaryOp::LogicalShr, &part, wide);
            let value = builder.resize(wide, part.container(), false);
            cut(builder, value, part.bits())
        };
        self.ty.parts().into_iter().zip(carriers).map(narrow).collect()
    }
}

impl<'a> Reader<'a> {
    pub fn passing(&mut self) -> Parsed<Passing> {
        let mut passing = Passing { ty: self.value_type()?, ..Passing::default() };
        let is_attribute = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_lowercase()) && !CONSTANTS.contains(&word)
        };
        while is_attribute(self.tokens.peek().word()) {
            let token = self.tokens.advance();
            match token.word() {
                "signext" => passing.is_signed = true,
                "sret" => {
                    passing.is_result = true;
                    self.tokens.skip_parentheses();
                }
                "inreg" => passing.is_left_justified = !self.module.little_endian,
                "align" => passing.align = Some(self.tokens.alignment()?),
                "byval" if matches!(passing.ty, Ty::Pointer) => {
                    let ty = self.tokens.expect("(").and_then(|()| self.ty())?;
                    passing.by_value = Some((ty.size(), self.align_of(&ty)));
                    self.tokens.expect(")")?;
                }
                _ => self.tokens.skip_parentheses(),
            }
        }
        Ok(passing)
    }

    /// The parameters of a heading with their names, and whether it is variadic.
    pub fn parameters(&mut self) -> Parsed<(Vec<NamedParameter<'a>>, bool)> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        self.tokens.expect("(")?;
        while self.tokens.more(")", parameters.is_empty() && !is_variadic)? {
            if self.tokens.eat("...") {
                is_variadic = true;
            } else {
                parameters.push((self.passing()?, self.tokens.optional(Kind::Local)));
            }
        }
        Ok((parameters, is_variadic))
    }

    pub fn call(&mut self, opcode: Token<'a>) -> Parsed<Option<Parts>> {
        let mut is_signed = false;
        while !self.tokens.peek().starts_type() && !self.tokens.peek().opens_line {
            is_signed |= self.tokens.advance().word() == "signext";
            self.tokens.skip_parentheses();
        }
        let (result, named_arguments) = match self.ty()? {
            Ty::Function(result, named) => ((*result).clone(), named),
            result => (result, None),
        };
        let name = self.tokens.peek();
        if name.word() == "asm" || opcode.word() == "callbr" {
            return self.inline_assembly(opcode, &result);
        }
        if name.is_reserved() {
            self.tokens.advance();
            return self.intrinsic(name, &result);
        }
        let result = Passing::of_result(opcode, result, is_signed)?;
        let callee = self.scalar(&Ty::Pointer)?;
        let passed = self.arguments()?;
        let words = self.tokens.trailer()?.words;
        if self.attributes(&words).returns_twice {
            let Op::Global(symbol) = self.body.function[callee] else {
                return name.error("a call that returns twice must name its callee");
            };
            self.returning_twice.push(symbol);
        }
        let builder = &mut self.body.builder();
        let arguments = passed.iter().flat_map(|it| it.0.send(builder, &it.1)).collect();
        let ty = result.result_carrier(passed.first().map(|first| &first.0));
        let value =
            builder.emit(Op::Call(Box::new(Call { callee, arguments, named_arguments })), ty);
        Ok((!matches!(result.ty, Ty::Void)).then(|| result.receive(builder, [value].into_iter())))
    }

    pub fn arguments(&mut self) -> Parsed<Vec<(Passing, Parts)>> {
        let mut arguments = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.more(")", arguments.is_empty())? {
            let passing = self.passing()?;
            let parts = self.operand(&passing.ty)?;
            arguments.push((passing, parts));
        }
        Ok(arguments)
    }

    /// Calls a function of the C library, which the file need not have declared.
    pub fn call_library(
        &mut self,
        origin: Token<'a>,
        name: &str,
        arguments: &[Value],
        result: Type,
    ) -> Parsed<Value> {
        let symbol = self.module.find(name).unwrap_or_else(|| {
            let types = self.body.types_of(arguments);
            let parameters = types.into_iter().map(Parameter::Scalar).collect();
            let signature = Signature { parameters, result, variadic: false };
            self.add_symbol(origin, SymbolData::function(name, Linkage::External, signature))
        });
        let callee = self.body.function.global(symbol);
        Ok(self.body.builder().call(callee, arguments, result))
    }

    /// Calls a function of `<math.h>`, or its `float` twin.
    pub fn call_math(
        &mut self,
        origin: Token<'a>,
        name: &str,
        arguments: &[Value],
    ) -> Parsed<Value> {
        match self.body.function.ty(arguments[0]) {
            Type::F32 => self.call_library(origin, &format!("{name}f"), arguments, Type::F32),
            Type::F64 => self.call_library(origin, name, arguments, Type::F64),
            _ => origin.error("the operand must be a float or a double"),
        }
    }
}

pub(super) type NamedParameter<'a> = (Passing, Option<Token<'a>>);
