//! Calls, and how LLVM's arguments and results become ours.
//!
//! A narrow integer travels in a word, extended as its attribute says. Clang passes a small struct
//! as `inreg` integers, and on a big-endian target those stand at the top of their word, as they
//! would in the struct's memory image. An aggregate or a vector travels as its scalars, and a wide
//! integer as its words in the order of memory, from an even word on.

use cpu0_ir::{
    BinaryOp, Builder, Call, Linkage, Op, Parameter, Signature, SymbolData, Type, Value,
};

use std::iter::zip;
use std::ops::Range;

use super::Reader;
use super::arithmetic::{cut, resize};
use super::bits::{field, unpack};
use super::body::Parts;
use super::integers::Integer;
use super::operands::starts_constant;
use super::tokens::{Kind, Parsed, Token};
use super::types::{Ty, check_value_type};

/// The type of an argument or a result, with the attributes that matter.
#[derive(Clone, Debug, Default)]
pub(super) struct Passing {
    pub ty: Ty,
    pub align: Option<u32>,
    is_signed: bool,
    is_left_justified: bool,
    little_endian: bool,
    /// `sret`: it points to where a struct is returned.
    pub is_result: bool,
    /// The size and natural alignment of what a `byval` pointer stands for.
    by_value: Option<(u32, u32)>,
}

fn carrier(ty: &Ty) -> Type {
    if matches!(ty, Ty::Integer(..32) | Ty::Half) { Type::I32 } else { ty.container() }
}

impl Passing {
    /// How a result of this type travels. `token` is where it is written.
    pub fn of_result(token: Token, ty: Ty, is_signed: bool) -> Parsed<Passing> {
        if !matches!(ty, Ty::Void) {
            check_value_type(token, &ty)?;
        }
        Ok(Passing { ty, is_signed, ..Passing::default() })
    }

    /// The lowest bit and the width of each piece of a wide integer, in the order of travel. The
    /// first is an `i64`, which aligns them.
    fn pieces(&self, bits: u32) -> Vec<(i64, u32)> {
        let end = bits.next_multiple_of(32);
        let pieces = [(0, 64)].into_iter().chain((64..end).step_by(32).map(|start| (start, 32)));
        let lowest = |start, width| if self.little_endian { start } else { end - start - width };
        pieces.map(|(start, width)| (lowest(start, width).into(), width)).collect()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        if let Some((size, align)) = self.by_value {
            return vec![Parameter::ByValue { size, align: self.align.unwrap_or(align) }];
        }
        let carriers = |number| match number {
            Ty::Integer(bits @ 65..) => {
                self.pieces(bits).iter().map(|piece| Ty::Integer(piece.1).container()).collect()
            }
            _ => vec![carrier(&number)],
        };
        self.ty.numbers().flat_map(carriers).map(Parameter::Scalar).collect()
    }

    /// Moves a part between the bottom of its word and the top, if that is where it travels.
    fn justify(&self, builder: &mut Builder, shift: BinaryOp, part: &Ty, wide: Value) -> Value {
        let spare = if self.is_left_justified { carrier(part).bits() - part.bits() } else { 0 };
        if spare > 0 { builder.binary_constant(shift, wide, spare.into()) } else { wide }
    }

    pub fn send(&self, builder: &mut Builder, values: &[Value]) -> Vec<(Parameter, Value)> {
        let (mut values, mut sent) = (values.iter().copied(), Vec::new());
        for number in self.ty.numbers() {
            let (bits, parts) = (number.bits(), values.by_ref().take(number.part_count() as usize));
            let parts = Vec::from_iter(parts);
            if bits > 64 {
                let whole = Integer { bits, parts }.resize(
                    builder,
                    bits.next_multiple_of(32),
                    self.is_signed,
                );
                sent.extend(
                    self.pieces(bits).iter().map(|it| field(builder, &whole.row(), it.0, it.1)),
                );
            } else {
                let wide = resize(builder, parts[0], bits, carrier(&number), self.is_signed);
                sent.push(self.justify(builder, BinaryOp::Shl, &number, wide));
            }
        }
        zip(self.parameters(), sent).collect()
    }

    pub fn receive(
        &self,
        builder: &mut Builder,
        mut carriers: impl Iterator<Item = Value>,
    ) -> Parts {
        let mut parts = Vec::new();
        for number in self.ty.numbers() {
            if let Ty::Integer(bits @ 65..) = number {
                let mut pieces = Vec::from_iter(zip(self.pieces(bits), &mut carriers));
                pieces.sort_unstable();
                let row = pieces.into_iter().map(|((_, width), value)| (value, width)).collect();
                parts.extend(unpack(builder, &number, &row, true));
            } else if let Some(wide) = carriers.next() {
                let wide = self.justify(builder, BinaryOp::LogicalShr, &number, wide);
                let value = builder.resize(wide, number.container(), false);
                parts.push(cut(builder, value, number.bits()));
            }
        }
        parts
    }
}

impl<'a> Reader<'a> {
    pub fn passing(&mut self) -> Parsed<Passing> {
        let (start, little_endian) = (self.tokens.position, self.module.little_endian);
        let mut passing = Passing { ty: self.value_type()?, little_endian, ..Passing::default() };
        let end = self.tokens.position;
        let is_attribute = |token: Token| {
            let word = token.word();
            word.starts_with(|first: char| first.is_ascii_lowercase()) && !starts_constant(word)
                || token.kind == Kind::String
                || word == "="
        };
        while is_attribute(self.tokens.peek()) {
            let token = self.tokens.advance();
            match token.word() {
                "signext" => passing.is_signed = true,
                "sret" => {
                    passing.is_result = matches!(passing.ty, Ty::Pointer);
                    self.tokens.skip_parentheses();
                }
                "inreg" => passing.is_left_justified = !little_endian,
                "align" => {
                    let is_bracketed = self.tokens.eat("(");
                    passing.align = Some(self.tokens.alignment()?);
                    is_bracketed.then(|| self.tokens.expect(")")).transpose()?;
                }
                "byval" if matches!(passing.ty, Ty::Pointer) => {
                    let ty = self.copied_type(start..end)?;
                    passing.by_value = Some((ty.size(), self.align_of(&ty)));
                }
                _ => self.tokens.skip_parentheses(),
            }
        }
        Ok(passing)
    }

    /// The type after `byval`. Old files leave it out, and then these tokens spell a pointer to it.
    fn copied_type(&mut self, pointer: Range<usize>) -> Parsed<Ty> {
        if self.tokens.all[pointer.end - 1].word() != "*" || self.tokens.peek().word() == "(" {
            let ty = self.tokens.expect("(").and_then(|()| self.ty())?;
            return self.tokens.expect(")").map(|()| ty);
        }
        self.tokens.all[pointer.end - 1].kind = Kind::End;
        let resume = std::mem::replace(&mut self.tokens.position, pointer.start);
        self.ty().inspect(|_| self.tokens.position = resume)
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
        let hidden = result.hidden_argument(builder);
        let count =
            |named: u32| passed.iter().take(named as usize).map(|it| it.0.parameters().len());
        let named_arguments = named_arguments
            .map(|named| count(named).chain([hidden.iter().len()]).sum::<usize>() as u32);
        let sent = passed.iter().flat_map(|it| it.0.send(builder, &it.1));
        let arguments = hidden.into_iter().chain(sent).collect();
        let ty = result.result_carrier(passed.first().map(|first| &first.0));
        let value =
            builder.emit(Op::Call(Box::new(Call { callee, arguments, named_arguments })), ty);
        Ok((!matches!(result.ty, Ty::Void)).then(|| self.receive_result(&result, value)))
    }

    pub fn arguments(&mut self) -> Parsed<Vec<(Passing, Parts)>> {
        let mut arguments = Vec::new();
        self.tokens.expect("(")?;
        let first = self.tokens.position;
        while self.tokens.more(")", self.tokens.position == first)? {
            if self.tokens.eat("metadata") {
                while !matches!(self.tokens.peek().word(), "," | ")")
                    && !self.tokens.peek().opens_line
                {
                    self.tokens.skip();
                }
                continue;
            }
            let passing = self.passing()?;
            let parts = self.operand(&passing.ty)?;
            arguments.push((passing, parts));
        }
        Ok(arguments)
    }

    /// Calls a function of the C library, which the file need not have declared.
    pub fn call_helper(&mut self, name: &str, arguments: &[Value], result: Type) -> Value {
        let known = self.helpers.get(name).copied().or_else(|| self.module.find(name));
        let symbol = known.unwrap_or_else(|| {
            let signature = Signature::of_scalars(self.body.types_of(arguments), result);
            let data = SymbolData::function(name, Linkage::External, signature);
            self.add_symbol(self.tokens.peek(), data)
        });
        self.helpers.insert(name.to_owned(), symbol);
        let callee = self.body.function.global(symbol);
        self.body.builder().call(callee, arguments, result)
    }
}

pub(super) type NamedParameter<'a> = (Passing, Option<Token<'a>>);
