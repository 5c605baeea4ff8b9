//! The body of a function: its names, its blocks, and the instructions that join them.
//!
//! A value that is used ahead of its definition gets stand-ins, which are replaced at the end.

use cpu0_ir::{
    Block, Builder, Function, Id, Location, Op, Replacements, Signature, Switch, Symbol, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::Reader;
use super::calls::Passing;
use super::tokens::{Kind, Parsed, Token};
use super::types::Ty;

/// A value of LLVM's: its scalars in order.
pub(super) type Parts = Vec<Value>;

pub(super) struct Body<'a> {
    pub(super) function: Function,
    pub(super) block: Block,
    /// Collects what belongs at the top of the entry block: constant expressions and parameters.
    pub(super) prologue: Block,
    location: Location,
    values: FxHashMap<String, Parts>,
    blocks: FxHashMap<String, Block>,
    /// The first use of each value or label that is not defined yet.
    undefined: FxHashMap<String, Token<'a>>,
    replacements: Replacements,
    /// What the next value or block without a name is called.
    next_number: u32,
}

impl Body<'_> {
    pub(super) fn scratch() -> Self {
        Body::new(Function::new(
            Symbol::new(0),
            &Signature { parameters: Vec::new(), result: Type::Void, variadic: false },
        ))
    }

    fn new(mut function: Function) -> Self {
        let prologue = function.add_block("");
        let (location, values, blocks, undefined, replacements) = Default::default();
        Body {
            function,
            block: prologue,
            prologue,
            location,
            values,
            blocks,
            undefined,
            replacements,
            next_number: 0,
        }
    }

    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder { function: &mut self.function, block: self.block, location: self.location }
    }

    fn name_or_number(&mut self, token: Option<Token>) -> String {
        let name = token.map_or(self.next_number.to_string(), |token| token.name());
        self.next_number =
            name.parse().map_or(self.next_number, |number: u32| number.saturating_add(1));
        name
    }

    fn types_of(&self, parts: &[Value]) -> Vec<Type> {
        parts.iter().map(|&part| self.function.ty(part)).collect()
    }
}

fn location_of(token: Token) -> Location {
    Location { file: 0, line: token.line, column: token.column.try_into().unwrap_or(0) }
}

impl<'a> Reader<'a> {
    pub(super) fn function_body(
        &mut self,
        function: Function,
        name: Token,
        parameters: Vec<(Passing, Option<Token<'a>>)>,
        result: Passing,
    ) -> Parsed<Function> {
        self.body = Body::new(function);
        self.body.function.location = location_of(name);
        let mut carriers = self.body.function.parameters.clone().into_iter();
        for (passing, token) in parameters {
            let parts = passing.receive(&mut self.body.builder(), &mut carriers);
            self.define_value(token, token.unwrap_or(self.tokens.peek()), parts)?;
        }
        self.tokens.expect("{")?;
        while self.body.block == self.body.prologue || !self.tokens.eat("}") {
            self.open_block()?;
            while !self.body.builder().is_terminated() {
                self.statement(&result)?;
            }
        }
        let Body { mut function, prologue, undefined, replacements, .. } =
            std::mem::replace(&mut self.body, Body::scratch());
        if let Some(token) = undefined.values().min_by_key(|token| (token.line, token.column)) {
            return token.error(format!("%{} is never defined", token.name()));
        }
        let (entry, first) = (function.entry(), std::mem::take(&mut function[prologue]));
        function[entry].splice(..0, first);
        replacements.apply(&mut function);
        Ok(function)
    }

    fn open_block(&mut self) -> Parsed<()> {
        let token = self.tokens.peek();
        let is_labelled = self.tokens.ahead(1).word() == ":";
        self.tokens.position += if is_labelled { 2 } else { 0 };
        let body = &mut self.body;
        let name = body.name_or_number(is_labelled.then_some(token));
        if body.values.contains_key(&name)
            || body.blocks.contains_key(&name) && body.undefined.remove(&name).is_none()
        {
            return token.error(format!("%{name} is defined twice"));
        }
        let is_first = body.block == body.prologue;
        body.block = *body.blocks.entry(name.clone()).or_insert_with(|| {
            if is_first { body.function.entry() } else { body.function.add_block("") }
        });
        body.function.blocks[body.block].name = name.into();
        Ok(())
    }

    fn label(&mut self) -> Parsed<Block> {
        let token = self.tokens.take(Kind::Local, "a label")?;
        let Body { blocks, undefined, function, values, .. } = &mut self.body;
        if values.contains_key(&token.name()) {
            return token.error("this is a value, not a label");
        }
        Ok(*blocks.entry(token.name()).or_insert_with_key(|name| {
            undefined.insert(name.clone(), token);
            function.add_block("")
        }))
    }

    fn target(&mut self) -> Parsed<Block> {
        self.tokens.eat(",");
        self.tokens.expect("label")?;
        self.label()
    }

    pub(super) fn use_value(&mut self, token: Token<'a>, ty: &Ty) -> Parsed<Parts> {
        let types: Vec<Type> = ty.parts().iter().map(|part| part.1.container()).collect();
        let Body { values, undefined, function, blocks, .. } = &mut self.body;
        if blocks.is_empty() || blocks.contains_key(&token.name()) {
            return token.error("expected a value");
        }
        let stand_ins = |name: &String| {
            undefined.insert(name.clone(), token);
            types.iter().map(|&ty| function.create(Op::Undef, ty, Location::default())).collect()
        };
        let parts = values.entry(token.name()).or_insert_with_key(stand_ins).clone();
        if self.body.types_of(&parts) == types {
            Ok(parts)
        } else {
            token.error(format!("%{} has another type", token.name()))
        }
    }

    fn define_value(&mut self, token: Option<Token>, place: Token, parts: Parts) -> Parsed<()> {
        let body = &mut self.body;
        let name = body.name_or_number(token);
        if let [only] = parts[..]
            && matches!(body.function[only], ref op if !op.is_leaf() || matches!(op, Op::Param(_)))
        {
            body.function.names.entry(only).or_insert_with(|| name.clone());
        } else if let [only] = parts[..]
            && let Op::Slot(slot) = body.function[only]
            && body.function.slots[slot].name.is_empty()
        {
            body.function.slots[slot].name = name.clone();
        }
        let earlier = body.values.insert(name.clone(), parts.clone());
        if body.blocks.contains_key(&name)
            || earlier.is_some() && body.undefined.remove(&name).is_none()
        {
            return place.error(format!("%{name} is defined twice"));
        }
        for (stand_in, &part) in earlier.iter().flatten().zip(&parts) {
            if body.replacements.resolve(part) == *stand_in {
                return place.error(format!("%{name} is defined as itself"));
            }
            body.replacements.replace(*stand_in, part);
        }
        match earlier {
            Some(stand_ins) if body.types_of(&stand_ins) != body.types_of(&parts) => {
                place.error(format!("%{name} was used with another type"))
            }
            _ => Ok(()),
        }
    }

    fn statement(&mut self, result: &Passing) -> Parsed<()> {
        let start = self.tokens.peek();
        self.body.location = location_of(start);
        let name = (start.kind == Kind::Local).then(|| self.tokens.advance());
        if name.is_some() {
            self.tokens.expect("=")?;
        }
        let opcode = self.tokens.take(Kind::Word, "an instruction")?;
        let parts = match opcode.word() {
            "ret" | "br" | "switch" | "unreachable" => {
                self.terminator(opcode, result).map(|()| None)?
            }
            "store" => self.store().map(|()| None)?,
            "call" | "tail" | "notail" => self.call(opcode)?,
            word if word.starts_with("#dbg_") => None,
            "phi" => Some(self.phi()?),
            "alloca" => Some(vec![self.alloca()?]),
            "load" => Some(self.load()?),
            "va_arg" => Some(self.variadic_argument()?),
            _ => Some(self.expression(opcode, false)?),
        };
        match (parts, name) {
            (Some(parts), _) => self.define_value(name, start, parts)?,
            (None, Some(name)) => return name.error("this instruction has no result"),
            (None, None) => {}
        }
        self.tokens.trailer().map(drop)
    }

    fn phi(&mut self) -> Parsed<Parts> {
        self.skip_flags();
        let ty = self.value_type()?;
        let mut entries: Vec<(Block, Parts)> = Vec::new();
        while entries.is_empty() || self.tokens.another_operand() {
            self.tokens.expect("[")?;
            let parts = self.operand(&ty)?;
            self.tokens.expect(",")?;
            entries.push((self.label()?, parts));
            self.tokens.expect("]")?;
        }
        // LLVM repeats the entry of a block that leads here by several edges.
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        let phi = |(position, part): (usize, (u32, Ty))| {
            self.body.builder().emit(
                Op::Phi(entries.iter().map(|entry| (entry.0, entry.1[position])).collect()),
                part.1.container(),
            )
        };
        Ok(ty.parts().into_iter().enumerate().map(phi).collect())
    }

    fn terminator(&mut self, opcode: Token, result: &Passing) -> Parsed<()> {
        let op = match opcode.word() {
            "ret" if self.tokens.ahead(1).word() != "(" && self.tokens.eat("void") => {
                let function = &self.body.function;
                let returns_pointer = function.signature(&self.module.symbols).result == Type::Ptr;
                let is_hidden = returns_pointer && matches!(result.ty, Ty::Void);
                Op::Return(is_hidden.then(|| function.parameters[0]))
            }
            "ret" => {
                let (ty, parts) = self.typed_operand()?;
                if ty.bits() != result.ty.bits() || ty.container() != result.ty.container() {
                    return opcode.error("the returned type differs from the function's");
                }
                Op::Return(result.send(&mut self.body.builder(), &parts).first().map(|sent| sent.1))
            }
            "br" if self.tokens.peek().word() == "label" => Op::Jump(self.target()?),
            "br" => Op::Branch {
                condition: self.typed_scalar()?.1,
                if_true: self.target()?,
                if_false: self.target()?,
            },
            "switch" => self.switch()?,
            _ => Op::Unreachable,
        };
        self.body.builder().emit(op, Type::Void);
        Ok(())
    }

    fn switch(&mut self) -> Parsed<Op> {
        let mut switch =
            Switch { value: self.typed_scalar()?.1, default: self.target()?, cases: Vec::new() };
        self.tokens.expect("[")?;
        while !self.tokens.eat("]") {
            let (token, (_, case)) = (self.tokens.peek(), self.typed_scalar()?);
            let Some(bits) = self.body.function.as_constant(case) else {
                return token.error("a case must be a number");
            };
            switch.cases.push((bits, self.target()?));
        }
        Ok(Op::Switch(Box::new(switch)))
    }
}
