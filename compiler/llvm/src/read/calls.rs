//! Calls, and how LLVM's arguments and results become ours.
//!
//! A narrow integer travels in a word, extended as its attribute says. Clang passes a small struct
//! as `inreg` integers, and on a big-endian target those stand at the top of their word, as they
//! would in the struct's memory image.

use cpu0_ir::{
    BinaryOp, Builder, Call, Linkage, Op, Parameter, Signature, SymbolData, Type, Value,
};

use super::Reader;
use super::arithmetic::{cut, resize};
use super::body::Parts;
use super::tokens::{Kind, Parsed, Token};
use super::types::{Ty, check_value_type, starts_type};

/// The words that can start a constant, and so end a list of attributes.
#[rustfmt::skip]
const CONSTANTS: [&str; 30] = [
    "null", "true", "false", "undef", "poison", "zeroinitializer", "c", "getelementptr", "bitcast", "ptrtoint", "inttoptr", "trunc",
    "zext", "sext", "add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "sdiv", "udiv", "srem", "urem", "icmp", "select",
    "blockaddress",
];

/// The type of an argument or a result, with the attributes that matter.
#[derive(Clone, Debug)]
pub(super) struct Passing {
    pub(super) ty: Ty,
    pub(super) align: Option<u32>,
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
    fn plain(ty: Ty, is_signed: bool) -> Passing {
        Passing {
            ty,
            align: None,
            is_signed,
            is_left_justified: false,
            is_result: false,
            by_value: None,
        }
    }

    /// The type of ours that a result travels in. Our calling convention gives an `sret` pointer
    /// back, and callers in C rely on that.
    pub(super) fn result_carrier(&self, first_argument: Option<&Passing>) -> Type {
        match self.ty {
            Ty::Void if first_argument.is_some_and(|first| first.is_result) => Type::Ptr,
            _ => carrier(&self.ty),
        }
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        match self.by_value {
            Some((size, align)) => {
                vec![Parameter::ByValue { size, align: self.align.unwrap_or(align) }]
            }
            None => {
                self.ty.parts().iter().map(|part| Parameter::Scalar(carrier(&part.1))).collect()
            }
        }
    }

    fn spare_bits(&self, part: &Ty) -> Option<u64> {
        Some(u64::from(carrier(part).bits() - part.bits()))
            .filter(|&spare| self.is_left_justified && spare > 0)
    }

    pub(super) fn send(&self, builder: &mut Builder, values: &[Value]) -> Vec<(Parameter, Value)> {
        let widen = |((_, part), &value): ((u32, Ty), &Value)| {
            let wide = resize(builder, value, part.bits(), carrier(&part), self.is_signed);
            self.spare_bits(&part)
                .map_or(wide, |spare| builder.binary_constant(BinaryOp::Shl, wide, spare))
        };
        self.parameters()
            .into_iter()
            .zip(self.ty.parts().into_iter().zip(values).map(widen))
            .collect()
    }

    pub(super) fn receive(
        &self,
        builder: &mut Builder,
        carriers: impl Iterator<Item = Value>,
    ) -> Parts {
        let narrow = |((_, part), wide): ((u32, Ty), Value)| {
            let wide = self
                .spare_bits(&part)
                .map_or(wide, |spare| builder.binary_constant(BinaryOp::LogicalShr, wide, spare));
            let value = builder.resize(wide, part.container(), false);
            cut(builder, value, part.bits())
        };
        self.ty.parts().into_iter().zip(carriers).map(narrow).collect()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn result_passing(&mut self, is_signed: bool) -> Parsed<Passing> {
        let (token, ty) = (self.tokens.peek(), self.ty()?);
        scalar_result(token, ty, is_signed)
    }

    fn passing(&mut self) -> Parsed<Passing> {
        let mut passing = Passing::plain(self.value_type()?, false);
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
    pub(super) fn parameters(&mut self) -> Parsed<(Vec<NamedParameter<'a>>, bool)> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        self.tokens.expect("(")?;
        while self.tokens.more(")", parameters.is_empty() && !is_variadic)? {
            if self.tokens.eat("...") {
                is_variadic = true;
            } else {
                parameters.push((
                    self.passing()?,
                    (self.tokens.peek().kind == Kind::Local).then(|| self.tokens.advance()),
                ));
            }
        }
        Ok((parameters, is_variadic))
    }

    pub(super) fn call(&mut self, opcode: Token<'a>) -> Parsed<Option<Parts>> {
        let mut is_signed = false;
        while !starts_type(self.tokens.peek()) && !self.tokens.peek().opens_line {
            is_signed |= self.tokens.advance().word() == "signext";
            self.tokens.skip_parentheses();
        }
        let (result, named_arguments) = match self.ty()? {
            Ty::Function(result, named) => ((*result).clone(), named),
            result => (result, None),
        };
        let name = self.tokens.peek();
        if name.word() == "asm" {
            return name.error("inline assembly is not supported in a .ll file");
        } else if name.kind == Kind::Global && name.text.starts_with(b"llvm.") {
            self.tokens.advance();
            return self.intrinsic(name, &result);
        }
        let (result, callee) =
            (scalar_result(opcode, result, is_signed)?, self.scalar(&Ty::Pointer)?);
        let passed = self.arguments()?;
        let words = self.tokens.trailer()?.words;
        if self.attributes(&words).returns_twice {
            let Op::Global(symbol) = self.body.function[callee] else {
                return name.error("a call that returns twice must name its callee");
            };
            self.returning_twice.push(symbol);
        }
        let builder = &mut self.body.builder();
        let arguments =
            passed.iter().flat_map(|(passing, parts)| passing.send(builder, parts)).collect();
        let value = builder.emit(
            Op::Call(Box::new(Call { callee, arguments, named_arguments })),
            result.result_carrier(passed.first().map(|first| &first.0)),
        );
        Ok((!matches!(result.ty, Ty::Void)).then(|| result.receive(builder, [value].into_iter())))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<(Passing, Parts)>> {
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
    pub(super) fn call_library(
        &mut self,
        origin: Token<'a>,
        name: &str,
        arguments: &[Value],
        result: Type,
    ) -> Parsed<Value> {
        let symbol = self.module.find(name).unwrap_or_else(|| {
            let parameters = arguments
                .iter()
                .map(|&value| Parameter::Scalar(self.body.function.ty(value)))
                .collect();
            self.add_symbol(
                origin,
                SymbolData::function(
                    name,
                    Linkage::External,
                    Signature { parameters, result, variadic: false },
                ),
            )
        });
        let callee = self.body.function.global(symbol);
        Ok(self.body.builder().call(callee, arguments, result))
    }

    /// Calls a function of `<math.h>`, or its `float` twin.
    pub(super) fn call_mathematics(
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

fn scalar_result(token: Token, ty: Ty, is_signed: bool) -> Parsed<Passing> {
    match ty {
        Ty::Aggregate(_) => {
            token.error("a struct or an array can be returned only through an 'sret' pointer")
        }
        Ty::Void => Ok(Passing::plain(ty, false)),
        _ => check_value_type(token, &ty).map(|()| Passing::plain(ty, is_signed)),
    }
}
