//! The body of a function: its names, its blocks, and the instructions that join them.
//!
//! A value that is used ahead of its definition gets stand-ins, which are replaced at the end.

use cpu0_ir::{
    Block, Builder, Function, Id, Location, Op, Predicate, Replacements, Signature, Switch, Symbol,
    Type, Value,
};
use rustc_hash::FxHashMap;

use super::Reader;
use super::calls::Passing;
use super::integers::Integer;
use super::tokens::{Kind, Parsed, Token};
use super::types::Ty;

/// A value of LLVM's: its scalars in order.
pub(super) type Parts = Vec<Value>;

/// For a function of which nothing is known yet.
pub(super) const NO_SIGNATURE: Signature =
    Signature { parameters: Vec::new(), result: Type::Void, variadic: false };

pub(super) struct Body<'a> {
    pub function: Function,
    pub block: Block,
    /// Collects what belongs at the top of the entry block: constant expressions and parameters.
    pub prologue: Block,
    location: Location,
    scope: Scope<'a>,
}

/// What a function's names stand for.
#[derive(Default)]
struct Scope<'a> {
    values: FxHashMap<String, Parts>,
    blocks: FxHashMap<String, Block>,
    /// The first use of each value or label that is not defined yet.
    undefined: FxHashMap<String, Token<'a>>,
    replacements: Replacements,
    /// What the next value or block without a name is called.
    next_number: u32,
}

/// A scratch function, for the constant expressions outside any.
impl Default for Body<'_> {
    fn default() -> Self {
        Body::new(Function::new(Symbol::new(0), &NO_SIGNATURE))
    }
}

impl Body<'_> {
    fn new(mut function: Function) -> Self {
        let (prologue, location) = (function.add_block(""), Location::default());
        Body { function, block: prologue, prologue, location, scope: Scope::default() }
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder { function: &mut self.function, block: self.block, location: self.location }
    }

    fn name_or_number(&mut self, token: Option<Token>) -> String {
        let next = &mut self.scope.next_number;
        let name = token.map_or(next.to_string(), |token| token.name());
        *next = name.parse().map_or(*next, |number: u32| number.saturating_add(1));
        name
    }

    pub fn types_of(&self, parts: &[Value]) -> Vec<Type> {
        parts.iter().map(|&part| self.function.ty(part)).collect()
    }
}

pub(super) fn location_of(token: Token) -> Location {
    Location { file: 0, line: token.line, column: token.column.try_into().unwrap_or(0) }
}

/// Gives a name of the file's to what it stands for, unless that is shared or has one.
fn pass_name_on(function: &mut Function, value: Value, name: &str) {
    match function[value] {
        Op::Slot(slot) if function.slots[slot].name.is_empty() => {
            function.slots[slot].name = name.into()
        }
        ref op if op.is_leaf() && !matches!(op, Op::Param(_)) => {}
        _ => _ = function.names.entry(value).or_insert_with(|| name.into()),
    }
}

impl<'a> Reader<'a> {
    pub fn function_body(
        &mut self,
        function: Function,
        name: Token,
        parameters: Vec<(Passing, Option<Token<'a>>)>,
        result: Passing,
    ) -> Parsed<Function> {
        self.body = Body::new(function);
        self.body.function.location = location_of(name);
        let mut carriers = self.body.function.parameters.clone().into_iter();
        result.hidden_parameter().and_then(|_| carriers.next());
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
            while self.tokens.eat("uselistorder") {
                self.tokens.skip_line();
            }
        }
        let Body { mut function, prologue, scope, .. } = std::mem::take(&mut self.body);
        if let Some(token) = scope.undefined.values().min_by_key(|it| (it.line, it.column)) {
            return token.error(format!("%{token} is never defined"));
        }
        let (entry, first) = (function.entry(), std::mem::take(&mut function[prologue]));
        function[entry].splice(..0, first);
        scope.replacements.apply(&mut function);
        Ok(function)
    }

    fn open_block(&mut self) -> Parsed<()> {
        let token = self.tokens.peek();
        let is_labelled = self.tokens.ahead(1).word() == ":";
        self.tokens.position += if is_labelled { 2 } else { 0 };
        let name = self.body.name_or_number(is_labelled.then_some(token));
        let Body { function, block, prologue, scope, .. } = &mut self.body;
        let is_new = !scope.blocks.contains_key(&name) || scope.undefined.remove(&name).is_some();
        let is_free = is_new && !scope.values.contains_key(&name);
        token.ensure(is_free, format_args!("%{name} is defined twice"))?;
        let add = || if block == prologue { function.entry() } else { function.add_block("") };
        *block = *scope.blocks.entry(name.clone()).or_insert_with(add);
        function.blocks[*block].name = name.into();
        Ok(())
    }

    fn label(&mut self) -> Parsed<Block> {
        let token = self.tokens.take(Kind::Local, "a label")?;
        let Body { function, scope, .. } = &mut self.body;
        token.ensure(!scope.values.contains_key(&token.name()), "this is a value, not a label")?;
        Ok(*scope.blocks.entry(token.name()).or_insert_with_key(|name| {
            scope.undefined.insert(name.clone(), token);
            function.add_block("")
        }))
    }

    pub fn target(&mut self) -> Parsed<Block> {
        self.tokens.eat(",");
        self.tokens.expect("label")?;
        self.label()
    }

    pub fn use_value(&mut self, token: Token<'a>, ty: &Ty) -> Parsed<Parts> {
        let (Body { function, scope, .. }, types) = (&mut self.body, ty.containers());
        let is_value = !scope.blocks.is_empty() && !scope.blocks.contains_key(&token.name());
        token.ensure(is_value, "expected a value")?;
        let stand_ins = |name: &String| {
            scope.undefined.insert(name.clone(), token);
            types.iter().map(|&ty| function.create(Op::Undef, ty, Location::default())).collect()
        };
        let parts = scope.values.entry(token.name()).or_insert_with_key(stand_ins).clone();
        let agrees = self.body.types_of(&parts) == types;
        token.require(agrees.then_some(parts), format_args!("%{token} has another type"))
    }

    fn define_value(&mut self, token: Option<Token>, place: Token, parts: Parts) -> Parsed<()> {
        let name = self.body.name_or_number(token);
        let Body { function, scope, .. } = &mut self.body;
        if let [only] = parts[..] {
            pass_name_on(function, only, &name);
        }
        let earlier = scope.values.insert(name.clone(), parts.clone());
        let is_new = earlier.is_none() || scope.undefined.remove(&name).is_some();
        let is_free = is_new && !scope.blocks.contains_key(&name);
        place.ensure(is_free, format_args!("%{name} is defined twice"))?;
        for (&stand_in, &part) in earlier.iter().flatten().zip(&parts) {
            let is_circular = scope.replacements.resolve(part) == stand_in;
            place.ensure(!is_circular, format_args!("%{name} is defined as itself"))?;
            scope.replacements.replace(stand_in, part);
        }
        let agrees = earlier.is_none_or(|it| self.body.types_of(&it) == self.body.types_of(&parts));
        place.ensure(agrees, format_args!("%{name} was used with another type"))
    }

    fn statement(&mut self, result: &Passing) -> Parsed<()> {
        let start = self.tokens.peek();
        self.body.location = location_of(start);
        let name = self.tokens.optional(Kind::Local);
        if name.is_some() {
            self.tokens.expect("=")?;
        }
        let opcode = self.tokens.take(Kind::Word, "an instruction")?;
        let parts = match opcode.word() {
            "ret" | "br" | "switch" | "indirectbr" | "unreachable" => {
                self.terminator(opcode, result).map(|()| None)?
            }
            "store" => self.store().map(|()| None)?,
            "fence" => {
                opcode.ensure(self.skip_orderings(), "a fence needs an ordering")?;
                self.fence();
                None
            }
            "atomicrmw" | "cmpxchg" => Some(self.read_and_modify(opcode)?),
            "call" | "callbr" | "tail" | "musttail" | "notail" => self.call(opcode)?,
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
        let phis = ty.containers().into_iter().enumerate().map(|(position, part)| {
            let incoming = entries.iter().map(|entry| (entry.0, entry.1[position])).collect();
            self.body.builder().emit(Op::Phi(incoming), part)
        });
        Ok(phis.collect())
    }

    fn terminator(&mut self, opcode: Token, result: &Passing) -> Parsed<()> {
        let op = match opcode.word() {
            "ret" => Op::Return(self.returned(opcode, result)?),
            "br" if self.tokens.peek().word() == "label" => Op::Jump(self.target()?),
            "br" => Op::Branch {
                condition: self.typed_scalar()?.1,
                if_true: self.target()?,
                if_false: self.target()?,
            },
            "switch" => self.switch()?,
            "indirectbr" => self.indirect_branch()?,
            _ => Op::Unreachable,
        };
        self.body.builder().emit(op, Type::Void);
        Ok(())
    }

    fn switch(&mut self) -> Parsed<Op> {
        let (token, operand) = (self.tokens.peek(), self.typed_operand()?);
        let integer = token.require(Integer::of(&operand), "a switch needs an integer")?;
        let (default, mut cases) = (self.target()?, Vec::new());
        // A wide integer is compared with each case, and the switch is on the position that matched.
        let mut value = if integer.is_wide() { self.body.builder().word(0) } else { operand.1[0] };
        self.tokens.expect("[")?;
        while !self.tokens.eat("]") {
            let (token, (_, parts)) = (self.tokens.peek(), self.typed_operand()?);
            let builder = &mut self.body.builder();
            let bits = parts.first().and_then(|&low| builder.function.as_constant(low));
            let bits = bits.filter(|_| parts.len() == integer.parts.len());
            let mut bits = token.require(bits, "a case must be a number")?;
            if integer.is_wide() {
                let is_it =
                    integer.compare(builder, Predicate::Equal, &Integer { parts, ..integer });
                bits = cases.len() as u64 + 1;
                let position = builder.word(bits as u32);
                value = builder.select(is_it, position, value);
            }
            cases.push((bits, self.target()?));
        }
        Ok(Op::Switch(Box::new(Switch { value, default, cases })))
    }
}
