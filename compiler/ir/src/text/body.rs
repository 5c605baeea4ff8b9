//! Parses the body of a function.
//!
//! A value may be used ahead of its definition, so its first mention creates it, and its
//! definition fills it in. Types are left for the verifier to check.

use rustc_hash::FxHashMap;

use super::tokens::{Kind, Parsed, Tokens, integer, lossy};
use crate::{
    Access, Assembly, AssemblyOperand, BinaryOp, Block, Call, CastOp, FramePart, Function,
    Location, Op, Predicate, Slot, Switch, Symbol, Type, UnaryOp, Value, ValueData,
};

/// The token at which each instruction starts, to place the verifier's complaint.
pub(super) type Starts = FxHashMap<(Symbol, Value), usize>;

/// Fills in an empty function, in a module that has named so many `files`.
pub(super) fn parse_body(
    tokens: &mut Tokens,
    files: usize,
    starts: &mut Starts,
    mut function: Function,
    parameter_names: Vec<Option<String>>,
) -> Parsed<Function> {
    function.location = tokens.location(files)?;
    let (values, blocks, slots, undefined, written_types) = Default::default();
    let mut body =
        Body { tokens, files, starts, function, values, blocks, slots, undefined, written_types };
    for (name, value) in parameter_names.into_iter().zip(body.function.parameters.clone()) {
        let Some(name) = name else { continue };
        body.function.names.insert(value, name.clone());
        if body.values.insert(name, value).is_some() {
            return body.tokens.fail("two parameters have the same name");
        }
    }
    body.tokens.expect("{")?;
    body.find_labels()?;
    while let Some(name) = body.tokens.name('$') {
        body.slot(name)?;
    }
    while !body.tokens.eat("}") {
        body.block()?;
    }
    body.finish()
}

struct Body<'a> {
    tokens: &'a mut Tokens,
    files: usize,
    starts: &'a mut Starts,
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
        Kind::String(bytes) => Some(lossy(bytes)),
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
            integer(word).filter(|it| range.contains(it)).map(|it| it as u64 & ty.mask())
        }
    }
}

impl Body<'_> {
    /// The label that the token at `position` defines.
    fn label_at(&self, position: usize) -> Option<String> {
        let [token, next, ..] = &self.tokens.all[position..] else { return None };
        label_of(&token.kind).filter(|_| token.opens_line && next.kind == Kind::Punctuation(':'))
    }

    fn find_labels(&mut self) -> Parsed<()> {
        let mut is_in_list = false;
        for (position, token) in self.tokens.all.iter().enumerate().skip(self.tokens.position) {
            match token.kind {
                Kind::Punctuation('}') => break,
                Kind::Punctuation(bracket @ ('[' | ']')) => is_in_list = bracket == '[',
                _ => {}
            }
            let Some(label) = self.label_at(position).filter(|_| !is_in_list) else { continue };
            let is_first = self.blocks.is_empty();
            let block = if is_first { self.function.entry() } else { self.function.add_block("") };
            self.function.blocks[block].name = label.clone().into();
            if self.blocks.insert(label, block).is_some() {
                return Err(token.error("this label is defined twice"));
            }
        }
        Ok(())
    }

    fn finish(self) -> Parsed<Function> {
        let tokens = &self.tokens.all;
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
            return self.tokens.fail("this slot is defined twice");
        }
        let size = self.tokens.after("=")?.after("slot")?.size()?;
        let align = self.tokens.after("align")?.alignment()?;
        let slot = self.function.add_slot(size, align, name.clone());
        self.slots.insert(name, slot);
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        if self.label_at(self.tokens.position).is_none() {
            return self.tokens.expected("a label such as 'entry:', or '}'");
        }
        let block = self.target()?;
        self.tokens.expect(":")?;
        loop {
            if self.label_at(self.tokens.position).is_some() {
                return self.tokens.fail("the block before this label lacks a terminator");
            }
            let value = self.instruction()?;
            self.function[block].push(value);
            if self.function[value].is_terminator() {
                return Ok(());
            }
        }
    }

    fn instruction(&mut self) -> Parsed<Value> {
        let start = self.tokens.position;
        let value = match self.tokens.name('%') {
            Some(name) => {
                let value = self.named(name, start);
                if self.undefined.remove(&value).is_none() {
                    return Err(self.tokens.all[start].error("this value is defined twice"));
                }
                self.tokens.expect("=")?;
                value
            }
            None => self.function.create(Op::Undef, Type::Void, Location::default()),
        };
        let (op, ty) = self.operation()?;
        let location = self.tokens.location(self.files)?;
        self.function.values[value] = ValueData { op, ty, location };
        self.starts.insert((self.function.symbol, value), start);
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
        self.tokens
            .take("a label of this function", |kind| self.blocks.get(&label_of(kind)?).copied())
    }

    fn next_target(&mut self) -> Parsed<Block> {
        self.tokens.expect(",")?;
        self.target()
    }

    fn operand(&mut self, ty: Type) -> Parsed<Value> {
        let position = self.tokens.position;
        let value = if let Some(name) = self.tokens.name('%') {
            self.named(name, position)
        } else if let Some(name) = self.tokens.name('$') {
            let missing = || self.tokens.all[position].error("this slot is not defined");
            self.function.slot_address(*self.slots.get(&name).ok_or_else(missing)?)
        } else if let Some(symbol) = self.tokens.symbol()? {
            self.function.global(symbol)
        } else if self.tokens.eat("undef") {
            self.function.undef(ty)
        } else {
            let bits = self.constant(ty)?;
            self.function.constant(ty, bits)
        };
        self.written_types.push((position, value, ty));
        Ok(value)
    }

    fn constant(&mut self, ty: Type) -> Parsed<u64> {
        self.tokens.word(&format!("a value of type {ty}"), |word| constant(word, ty))
    }

    fn next_operand(&mut self, ty: Type) -> Parsed<Value> {
        self.tokens.expect(",")?;
        self.operand(ty)
    }

    fn typed_operand(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.tokens.ty()?;
        Ok((ty, self.operand(ty)?))
    }

    fn operation(&mut self) -> Parsed<(Op, Type)> {
        use Type::*;
        let start = self.tokens.position;
        let word = self.tokens.word("an instruction", |word| Some(word.to_owned()))?;
        Ok(match word.as_str() {
            "phi" => self.phi()?,
            "cmp" => {
                let predicate =
                    self.tokens.word("a predicate such as 'slt'", Predicate::from_name)?;
                let (ty, left) = self.typed_operand()?;
                (Op::Compare(predicate, left, self.next_operand(ty)?), I1)
            }
            "join" => (Op::Join(self.operand(I32)?, self.next_operand(I32)?), I64),
            "select" => {
                let ty = self.tokens.ty()?;
                (Op::Select(self.operand(I1)?, self.next_operand(ty)?, self.next_operand(ty)?), ty)
            }
            "ptradd" => (Op::PtrAdd(self.operand(Ptr)?, self.next_operand(I32)?), Ptr),
            "load" => {
                let ty = self.tokens.ty()?;
                (Op::Load { address: self.operand(Ptr)?, access: self.access(ty)? }, ty)
            }
            "store" => {
                let ((ty, value), address) = (self.typed_operand()?, self.next_operand(Ptr)?);
                (Op::Store { value, address, access: self.access(ty)? }, Void)
            }
            "copy" => {
                let (destination, source) = (self.operand(Ptr)?, self.next_operand(Ptr)?);
                let (size, access) = (self.next_operand(I32)?, self.access(I8)?);
                (Op::Copy { destination, source, size, access }, Void)
            }
            "fill" => {
                let (destination, byte) = (self.operand(Ptr)?, self.next_operand(I8)?);
                let (size, access) = (self.next_operand(I32)?, self.access(I8)?);
                (Op::Fill { destination, byte, size, access }, Void)
            }
            "call" => self.call()?,
            "va_start" => (Op::VariadicStart, Ptr),
            "allocate" => {
                let size = self.operand(I32)?;
                (Op::Allocate { size, align: self.tokens.after("align")?.alignment()? }, Ptr)
            }
            "stack_save" => (Op::StackSave, Ptr),
            name if let Some(part) = FramePart::from_name(name) => (Op::Frame(part), Ptr),
            "stack_restore" => (Op::StackRestore(self.operand(Ptr)?), Void),
            "asm" => (self.assembly()?, Void),
            "jump" => (Op::Jump(self.target()?), Void),
            "br" => {
                let (condition, if_true) = (self.operand(I1)?, self.next_target()?);
                (Op::Branch { condition, if_true, if_false: self.next_target()? }, Void)
            }
            "switch" => (self.switch()?, Void),
            "ret" if self.tokens.eat("void") => (Op::Return(None), Void),
            "ret" => (Op::Return(Some(self.typed_operand()?.1)), Void),
            "unreachable" => (Op::Unreachable, Void),
            _ => self.arithmetic(&word, start)?,
        })
    }

    fn arithmetic(&mut self, word: &str, start: usize) -> Parsed<(Op, Type)> {
        if let Some(op) = BinaryOp::from_name(word) {
            let (ty, left) = self.typed_operand()?;
            Ok((Op::Binary(op, left, self.next_operand(op.right_type(ty))?), ty))
        } else if let Some(op) = UnaryOp::from_name(word) {
            self.typed_operand().map(|(ty, operand)| (Op::Unary(op, operand), ty))
        } else if let Some(op) = CastOp::from_name(word) {
            let (_, operand) = self.typed_operand()?;
            Ok((Op::Cast(op, operand), self.tokens.after("to")?.ty()?))
        } else {
            Err(self.tokens.all[start].error(format!("there is no instruction '{word}'")))
        }
    }

    fn access(&mut self, ty: Type) -> Parsed<Access> {
        let mut access = Access::natural(ty);
        loop {
            if self.tokens.option("align") {
                access.align = self.tokens.number()?;
            } else if self.tokens.option("class") {
                access.class = self.tokens.number()?;
            } else if self.tokens.option("volatile") {
                access.volatile = true;
            } else {
                return Ok(access);
            }
        }
    }

    fn phi(&mut self) -> Parsed<(Op, Type)> {
        let ty = self.tokens.ty()?;
        let mut incoming = Vec::new();
        while incoming.is_empty() || self.tokens.eat(",") {
            self.tokens.expect("[")?;
            let value = self.operand(ty)?;
            incoming.push((self.next_target()?, value));
            self.tokens.expect("]")?;
        }
        Ok((Op::Phi(incoming), ty))
    }

    fn call(&mut self) -> Parsed<(Op, Type)> {
        let (ty, callee) = (self.tokens.ty()?, self.operand(Type::Ptr)?);
        let (mut arguments, mut named_arguments) = (Vec::new(), None);
        self.tokens.expect("(")?;
        while self.tokens.more(")", arguments.is_empty() && named_arguments.is_none())? {
            if named_arguments.is_none() && self.tokens.eat("...") {
                named_arguments = Some(arguments.len() as u32);
            } else {
                let parameter = self.tokens.parameter()?;
                arguments.push((parameter, self.operand(parameter.ty())?));
            }
        }
        Ok((Op::Call(Box::new(Call { callee, arguments, named_arguments })), ty))
    }

    /// The items between two brackets, with commas between them.
    fn list<T>(
        &mut self,
        ends: [&str; 2],
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.tokens.expect(ends[0])?;
        while self.tokens.more(ends[1], items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn switch(&mut self) -> Parsed<Op> {
        let ((ty, value), default) = (self.typed_operand()?, self.next_target()?);
        let cases = self.list(["[", "]"], |body| {
            let bits = body.constant(ty)?;
            body.tokens.expect(":")?;
            Ok((bits, body.target()?))
        })?;
        Ok(Op::Switch(Box::new(Switch { value, cases, default })))
    }

    fn assembly(&mut self) -> Parsed<Op> {
        let template = self.tokens.string()?;
        let operands = self.list(["(", ")"], Self::assembly_operand)?;
        let clobbers = self.list(["[", "]"], |body| body.tokens.string())?;
        Ok(Op::Assembly(Box::new(Assembly { template, operands, clobbers })))
    }

    fn assembly_operand(&mut self) -> Parsed<AssemblyOperand> {
        if self.tokens.eat("immediate") {
            return Ok(AssemblyOperand::Immediate(self.typed_operand()?.1));
        } else if self.tokens.eat("memory") {
            return Ok(AssemblyOperand::Memory(self.operand(Type::Ptr)?));
        }
        let fixed = self.tokens.after("register")?.string().ok();
        let input = if self.tokens.eat("in") { Some(self.typed_operand()?.1) } else { None };
        let output = self.tokens.eat("out").then(|| self.operand(Type::Ptr)).transpose()?;
        Ok(AssemblyOperand::Register { input, output, fixed })
    }
}
