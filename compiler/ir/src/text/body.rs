//! Parses the body of a function.
//!
//! A value may be used ahead of its definition, so its first mention creates it, and its
//! definition fills it in. Types are left for the verifier to check.

use rustc_hash::FxHashMap;

use super::parse::Parser;
use super::tokens::{Kind, Parsed, integer};
use crate::{
    Access, Assembly, AssemblyOperand, BinaryOp, Block, Call, CastOp, Function, Location, Op,
    Predicate, Slot, Switch, Type, UnaryOp, Value, ValueData,
};

pub(super) fn parse_body(
    parser: &mut Parser,
    mut function: Function,
    parameter_names: Vec<Option<String>>,
) -> Parsed<Function> {
    function.location = parser.tokens.location(parser.module.files.len())?;
    let (values, blocks, slots, undefined, written_types) = Default::default();
    let mut body = Body { parser, function, values, blocks, slots, undefined, written_types };
    for (name, value) in parameter_names.into_iter().zip(body.function.parameters.clone()) {
        let Some(name) = name else { continue };
        body.function.names.insert(value, name.clone());
        if body.values.insert(name, value).is_some() {
            return Err(body.parser.tokens.peek().error("two parameters have the same name"));
        }
    }
    body.parser.tokens.expect("{")?;
    body.find_labels()?;
    while let Some(name) = body.parser.tokens.name('$') {
        body.slot(name)?;
    }
    while !body.parser.tokens.eat("}") {
        body.block()?;
    }
    body.finish()
}

struct Body<'a> {
    parser: &'a mut Parser,
    function: Function,
    values: FxHashMap<String, Value>,
    blocks: FxHashMap<String, Block>,
    slots: FxHashMap<String, Slot>,
    /// The first use of each value that is not defined yet.
    undefined: FxHashMap<Value, usize>,
    /// Each use of a named value, with the type that the text gives it.
    written_types: Vec<(usize, Value, Type)>,
}

fn label_of(kind: &Kind) -> Option<String> {
    match kind {
        Kind::Word(word) => Some(word.clone()),
        Kind::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
        _ => None,
    }
}

/// The bits of a constant of this type.
fn constant(word: &str, ty: Type) -> Option<u64> {
    match (word, ty) {
        ("false", Type::I1) | ("null", Type::Ptr) => Some(0),
        ("true", Type::I1) => Some(1),
        (_, Type::F32) if !word.starts_with("0x") => {
            word.parse::<f32>().ok().map(|number| number.to_bits().into())
        }
        (_, Type::F64) if !word.starts_with("0x") => word.parse::<f64>().ok().map(f64::to_bits),
        _ => {
            let range = -(1i128 << ty.bits().checked_sub(1)?)..=i128::from(ty.mask());
            integer(word)
                .filter(|number| range.contains(number))
                .map(|number| number as u64 & ty.mask())
        }
    }
}

impl Body<'_> {
    /// The label that the token at `position` defines.
    fn label_at(&self, position: usize) -> Option<String> {
        let [token, next, ..] = &self.parser.tokens.all[position..] else { return None };
        label_of(&token.kind).filter(|_| token.opens_line && next.kind == Kind::Punctuation(':'))
    }

    fn find_labels(&mut self) -> Parsed<()> {
        let mut is_in_list = false;
        for (position, token) in
            self.parser.tokens.all.iter().enumerate().skip(self.parser.tokens.position)
        {
            match token.kind {
                Kind::Punctuation('}') => break,
                Kind::Punctuation(bracket @ ('[' | ']')) => is_in_list = bracket == '[',
                _ => {}
            }
            let Some(label) = self.label_at(position).filter(|_| !is_in_list) else { continue };
            let block = if self.blocks.is_empty() {
                self.function.entry()
            } else {
                self.function.add_block("")
            };
            self.function.blocks[block].name = label.clone().into();
            if self.blocks.insert(label, block).is_some() {
                return Err(token.error("this label is defined twice"));
            }
        }
        Ok(())
    }

    fn finish(self) -> Parsed<Function> {
        let tokens = &self.parser.tokens.all;
        if let Some(&position) = self.undefined.values().min() {
            return Err(tokens[position].error("this value is never defined"));
        }
        match self.written_types.iter().find(|&&(_, value, ty)| self.function.ty(value) != ty) {
            Some(&(position, value, ty)) => Err(tokens[position]
                .error(format!("this value is {}, not {ty}", self.function.ty(value)))),
            None => Ok(self.function),
        }
    }

    fn slot(&mut self, name: String) -> Parsed<()> {
        if self.slots.contains_key(&name) {
            return Err(self.parser.tokens.peek().error("this slot is defined twice"));
        }
        self.parser.tokens.expect("=")?;
        self.parser.tokens.expect("slot")?;
        let size = self.parser.size()?;
        self.parser.tokens.expect("align")?;
        let slot = self.function.add_slot(size, self.parser.alignment()?, name.clone());
        self.slots.insert(name, slot);
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        if self.label_at(self.parser.tokens.position).is_none() {
            return self.parser.tokens.expected("a label such as 'entry:', or '}'");
        }
        let block = self.target()?;
        self.parser.tokens.expect(":")?;
        loop {
            if self.label_at(self.parser.tokens.position).is_some() {
                return Err(self
                    .parser
                    .tokens
                    .peek()
                    .error("the block before this label lacks a terminator"));
            }
            let value = self.instruction()?;
            self.function[block].push(value);
            if self.function[value].is_terminator() {
                return Ok(());
            }
        }
    }

    fn instruction(&mut self) -> Parsed<Value> {
        let start = self.parser.tokens.position;
        let value = match self.parser.tokens.name('%') {
            Some(name) => {
                let value = self.named(name, start);
                if self.undefined.remove(&value).is_none() {
                    return Err(self.parser.tokens.all[start].error("this value is defined twice"));
                }
                self.parser.tokens.expect("=")?;
                value
            }
            None => self.function.create(Op::Undef, Type::Void, Location::default()),
        };
        let (op, ty) = self.operation()?;
        let location = self.parser.tokens.location(self.parser.module.files.len())?;
        self.function.values[value] = ValueData { op, ty, location };
        self.parser.instruction_tokens.insert((self.function.symbol, value), start);
        Ok(value)
    }

    fn named(&mut self, name: String, position: usize) -> Value {
        *self.values.entry(name).or_insert_with_key(|name| {
            let value = self.function.create(Op::Undef, Type::Void, Location::default());
            self.function.names.insert(value, name.clone());
            self.undefined.insert(value, position);
            value
        })
    }

    fn target(&mut self) -> Parsed<Block> {
        self.parser
            .tokens
            .take("a label of this function", |kind| self.blocks.get(&label_of(kind)?).copied())
    }

    fn next_target(&mut self) -> Parsed<Block> {
        self.parser.tokens.expect(",")?;
        self.target()
    }

    fn operand(&mut self, ty: Type) -> Parsed<Value> {
        let position = self.parser.tokens.position;
        let value = if let Some(name) = self.parser.tokens.name('%') {
            self.named(name, position)
        } else if let Some(name) = self.parser.tokens.name('$') {
            let slot = self.slots.get(&name).ok_or_else(|| {
                self.parser.tokens.all[position].error("this slot is not defined")
            })?;
            self.function.slot_address(*slot)
        } else if let Some(symbol) = self.parser.symbol()? {
            self.function.global(symbol)
        } else if self.parser.tokens.eat("undef") {
            self.function.undef(ty)
        } else {
            let bits = self.constant(ty)?;
            self.function.constant(ty, bits)
        };
        self.written_types.push((position, value, ty));
        Ok(value)
    }

    fn constant(&mut self, ty: Type) -> Parsed<u64> {
        self.parser.tokens.word(&format!("a value of type {ty}"), |word| constant(word, ty))
    }

    fn next_operand(&mut self, ty: Type) -> Parsed<Value> {
        self.parser.tokens.expect(",")?;
        self.operand(ty)
    }

    fn typed_operand(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.parser.tokens.ty()?;
        Ok((ty, self.operand(ty)?))
    }

    fn operation(&mut self) -> Parsed<(Op, Type)> {
        use Type::*;
        let start = self.parser.tokens.position;
        let word = self.parser.tokens.word("an instruction", |word| Some(word.to_owned()))?;
        Ok(match word.as_str() {
            "phi" => self.phi()?,
            "cmp" => {
                let predicate =
                    self.parser.tokens.word("a predicate such as 'slt'", Predicate::from_name)?;
                let (ty, left) = self.typed_operand()?;
                (Op::Compare(predicate, left, self.next_operand(ty)?), I1)
            }
            "join" => (Op::Join(self.operand(I32)?, self.next_operand(I32)?), I64),
            "select" => {
                let ty = self.parser.tokens.ty()?;
                (Op::Select(self.operand(I1)?, self.next_operand(ty)?, self.next_operand(ty)?), ty)
            }
            "ptradd" => (Op::PtrAdd(self.operand(Ptr)?, self.next_operand(I32)?), Ptr),
            "load" => {
                let ty = self.parser.tokens.ty()?;
                (Op::Load { address: self.operand(Ptr)?, access: self.access(ty)? }, ty)
            }
            "store" => {
                let (ty, value) = self.typed_operand()?;
                (
                    Op::Store { value, address: self.next_operand(Ptr)?, access: self.access(ty)? },
                    Void,
                )
            }
            "copy" => {
                let (destination, source) = (self.operand(Ptr)?, self.next_operand(Ptr)?);
                (
                    Op::Copy {
                        destination,
                        source,
                        size: self.next_operand(I32)?,
                        access: self.access(I8)?,
                    },
                    Void,
                )
            }
            "fill" => {
                let (destination, byte) = (self.operand(Ptr)?, self.next_operand(I8)?);
                (
                    Op::Fill {
                        destination,
                        byte,
                        size: self.next_operand(I32)?,
                        access: self.access(I8)?,
                    },
                    Void,
                )
            }
            "call" => self.call()?,
            "va_start" => (Op::VariadicStart, Ptr),
            "allocate" => {
                let size = self.operand(I32)?;
                self.parser.tokens.expect("align")?;
                (Op::Allocate { size, align: self.parser.alignment()? }, Ptr)
            }
            "stack_save" => (Op::StackSave, Ptr),
            "stack_restore" => (Op::StackRestore(self.operand(Ptr)?), Void),
            "asm" => (self.assembly()?, Void),
            "jump" => (Op::Jump(self.target()?), Void),
            "br" => (
                Op::Branch {
                    condition: self.operand(I1)?,
                    if_true: self.next_target()?,
                    if_false: self.next_target()?,
                },
                Void,
            ),
            "switch" => (self.switch()?, Void),
            "ret" if self.parser.tokens.eat("void") => (Op::Return(None), Void),
            "ret" => (Op::Return(Some(self.typed_operand()?.1)), Void),
            "unreachable" => (Op::Unreachable, Void),
            _ => self.arithmetic(&word, start)?,
        })
    }

    fn arithmetic(&mut self, word: &str, start: usize) -> Parsed<(Op, Type)> {
        if let Some(op) = BinaryOp::from_name(word) {
            let (ty, left) = self.typed_operand()?;
            Ok((
                Op::Binary(
                    op,
                    left,
                    self.next_operand(if op.is_shift() { Type::I32 } else { ty })?,
                ),
                ty,
            ))
        } else if let Some(op) = UnaryOp::from_name(word) {
            self.typed_operand().map(|(ty, operand)| (Op::Unary(op, operand), ty))
        } else if let Some(op) = CastOp::from_name(word) {
            let (_, operand) = self.typed_operand()?;
            self.parser.tokens.expect("to")?;
            Ok((Op::Cast(op, operand), self.parser.tokens.ty()?))
        } else {
            Err(self.parser.tokens.all[start].error(format!("there is no instruction '{word}'")))
        }
    }

    fn access(&mut self, ty: Type) -> Parsed<Access> {
        let mut access = Access::natural(ty);
        loop {
            if self.parser.tokens.option("align") {
                access.align = self.parser.tokens.number()?;
            } else if self.parser.tokens.option("class") {
                access.class = self.parser.tokens.number()?;
            } else if self.parser.tokens.option("volatile") {
                access.volatile = true;
            } else {
                return Ok(access);
            }
        }
    }

    fn phi(&mut self) -> Parsed<(Op, Type)> {
        let ty = self.parser.tokens.ty()?;
        let mut incoming = Vec::new();
        while incoming.is_empty() || self.parser.tokens.eat(",") {
            self.parser.tokens.expect("[")?;
            let value = self.operand(ty)?;
            incoming.push((self.next_target()?, value));
            self.parser.tokens.expect("]")?;
        }
        Ok((Op::Phi(incoming), ty))
    }

    fn call(&mut self) -> Parsed<(Op, Type)> {
        let ty = self.parser.tokens.ty()?;
        let mut call =
            Call { callee: self.operand(Type::Ptr)?, arguments: Vec::new(), named_arguments: None };
        self.parser.tokens.expect("(")?;
        while self
            .parser
            .tokens
            .more(")", call.arguments.is_empty() && call.named_arguments.is_none())?
        {
            if call.named_arguments.is_none() && self.parser.tokens.eat("...") {
                call.named_arguments = Some(call.arguments.len() as u32);
            } else {
                let parameter = self.parser.parameter()?;
                call.arguments.push((parameter, self.operand(parameter.ty())?));
            }
        }
        Ok((Op::Call(Box::new(call)), ty))
    }

    fn switch(&mut self) -> Parsed<Op> {
        let (ty, value) = self.typed_operand()?;
        let mut switch = Switch { value, cases: Vec::new(), default: self.next_target()? };
        self.parser.tokens.expect("[")?;
        while self.parser.tokens.more("]", switch.cases.is_empty())? {
            let bits = self.constant(ty)?;
            self.parser.tokens.expect(":")?;
            switch.cases.push((bits, self.target()?));
        }
        Ok(Op::Switch(Box::new(switch)))
    }

    fn assembly(&mut self) -> Parsed<Op> {
        let mut assembly = Assembly {
            template: self.parser.tokens.string()?,
            operands: Vec::new(),
            clobbers: Vec::new(),
        };
        self.parser.tokens.expect("(")?;
        while self.parser.tokens.more(")", assembly.operands.is_empty())? {
            assembly.operands.push(self.assembly_operand()?);
        }
        self.parser.tokens.expect("[")?;
        while self.parser.tokens.more("]", assembly.clobbers.is_empty())? {
            assembly.clobbers.push(self.parser.tokens.string()?);
        }
        Ok(Op::Assembly(Box::new(assembly)))
    }

    fn assembly_operand(&mut self) -> Parsed<AssemblyOperand> {
        if self.parser.tokens.eat("immediate") {
            return Ok(AssemblyOperand::Immediate(self.typed_operand()?.1));
        } else if self.parser.tokens.eat("memory") {
            return Ok(AssemblyOperand::Memory(self.operand(Type::Ptr)?));
        }
        self.parser.tokens.expect("register")?;
        let fixed = self.parser.tokens.string().ok();
        let input = if self.parser.tokens.eat("in") { Some(self.typed_operand()?.1) } else { None };
        let output =
            if self.parser.tokens.eat("out") { Some(self.operand(Type::Ptr)?) } else { None };
        Ok(AssemblyOperand::Register { input, output, fixed })
    }
}
