//! A function just as its file has it, for `--print`.
//!
//! The reader may make several instructions of one, or none. An *outline* is instead a [`Function`]
//! with one instruction for each of the file's, which has the same operands and means nothing else.
//! That is all that the analyses of control flow and of values look at. What an instruction does to
//! memory is left to its translation, which has the same location.
//!
//! One of LLVM's terminators may have any operands and even a result. So it stands as an ordinary
//! instruction, and the block ends with one more, which has only its targets.

mod syntax;

use cpu0_ir::{
    Access, Block, Builder, Function, Id, Location, Module, Op, Parameter, Replacements, Signature,
    Switch, Symbol, Type, Value,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::location_of;
use super::tokens::{Kind, Token, Tokens};
use syntax::{Definition, Instruction, Phrase, stands_for_type};

/// The type of every value.
const ANY: Type = Type::I32;

#[rustfmt::skip]
const NO_EXPRESSIONS: [&str; 10] =
    ["phi", "alloca", "call", "invoke", "callbr", "va_arg", "atomicrmw", "cmpxchg", "landingpad", "freeze"];

/// The flags that two instructions may differ in, and still compute one expression.
const PROMISES: [&str; 8] =
    ["nuw", "nsw", "nusw", "exact", "inbounds", "disjoint", "nneg", "samesign"];

/// One function of a file.
#[derive(Debug)]
pub struct Outline {
    /// Its names and labels are spelled as in the file, and its blocks are in the file's order.
    pub function: Function,
    /// For each instruction, but for the one that is added to each block.
    pub statements: FxHashMap<Value, Statement>,
}

/// An instruction of the file.
#[derive(Debug)]
pub struct Statement {
    /// As it is written, on one line.
    pub text: String,
    /// The same, without the name of its result.
    pub operation: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An expression or an ordinary load, with the first instruction that computes the same.
    Computes(Value),
    /// A store, a copy or a fill.
    Defines,
    /// It starts or ends the lifetime of its operand.
    Marks,
    Other,
}

/// The outlines of the functions that `module` has from the file of this name and text.
pub fn outlines(text: &[u8], file_name: &str, module: &Module) -> Vec<Outline> {
    let text = cpu0_text::decode(text);
    let mut tokens = Tokens::new(&text).unwrap_or_default().all;
    super::exceptions::join_lines(&mut tokens);
    let types = tokens.windows(3).filter(|it| it[0].kind == Kind::Local && it[2].word() == "type");
    let file = File {
        lines: text.split(|&byte| byte == b'\n').collect(),
        types: types.map(|line| line[0].text).collect(),
    };
    let is_from_here = |it: &&Function| {
        module.files.get(usize::from(it.location.file)).is_some_and(|it| it == file_name)
    };
    let outline = |translated: &Function| {
        let Location { line, column, .. } = translated.location;
        let start =
            tokens.partition_point(|token| (token.line, token.column) < (line, column.into()));
        let name = start + tokens[start..].iter().position(|token| token.kind == Kind::Global)?;
        Some(file.outline(translated.symbol, &syntax::definition(&tokens[name + 1..])?))
    };
    module.functions.iter().filter(is_from_here).filter_map(outline).collect()
}

impl Outline {
    /// The function with a slot in the place of each `alloca` that `mem2reg` would look at.
    pub fn with_slots(&self) -> Function {
        let mut function = self.function.clone();
        let marks =
            |value: &Value| self.statements.get(value).is_some_and(|it| it.role == Role::Marks);
        // A marker is no use of a variable, and neither is a cast that only markers use.
        let uses = cpu0_ir::analysis::DefUse::new(&self.function);
        let is_cast = |value| {
            self.statements.get(&value).is_some_and(|it| it.operation.starts_with("bitcast"))
        };
        let counts = |&it: &Value| !(marks(&it) || is_cast(it) && uses.users(it).iter().all(marks));
        function.blocks.values_mut().for_each(|block| block.instructions.retain(counts));
        let mut replacements = Replacements::default();
        for value in self.function.instructions() {
            if let Op::Allocate { .. } = function[value] {
                let slot = function.add_variable(ANY, self.function.names[&value].as_str());
                replacements.replace(value, slot);
            }
        }
        replacements.apply(&mut function);
        function
    }
}

struct File<'a> {
    lines: Vec<&'a [u8]>,
    /// The names of its types.
    types: FxHashSet<&'a [u8]>,
}

/// What the names of one function stand for.
#[derive(Default)]
struct Scope<'a> {
    values: FxHashMap<String, Value>,
    blocks: FxHashMap<String, Block>,
    /// The type of each single object that the entry block allocates.
    variables: FxHashMap<Value, Phrase<'a>>,
    expressions: FxHashMap<Vec<(bool, &'a [u8])>, Value>,
    next_number: u32,
}

impl<'a> File<'a> {
    fn outline(&self, symbol: Symbol, definition: &Definition<'a>) -> Outline {
        let parameters = vec![Parameter::Scalar(ANY); definition.parameters.len()];
        let signature = Signature { parameters, result: Type::Void, variadic: false };
        let (mut function, mut scope) = (Function::new(symbol, &signature), Scope::default());
        let placed = self.declare(definition, &mut function, &mut scope);
        let mut statements = FxHashMap::default();
        for (block, value, instruction) in placed {
            function[value] = self.op(instruction, block, value, &mut function, &mut scope);
            let [text, operation] =
                [instruction.tokens, instruction.operation].map(|it| self.text(it));
            statements
                .insert(value, Statement { text, operation, role: scope.role(instruction, value) });
        }
        for (position, (_, instructions)) in definition.blocks.iter().enumerate() {
            let targets = instructions.last().map(|last| scope.targets(last)).unwrap_or_default();
            end_block(Builder::new(&mut function, Block::new(position)), targets);
        }
        Outline { function, statements }
    }

    /// Makes and names every block and value, since each may be used ahead of its definition.
    fn declare<'d>(
        &self,
        definition: &'d Definition<'a>,
        function: &mut Function,
        scope: &mut Scope,
    ) -> Vec<(Block, Value, &'d Instruction<'a>)> {
        let define = |function: &mut Function, scope: &mut Scope, token: Option<Token>, value| {
            let name = scope.name_or_number(token);
            function.names.insert(value, token.map_or(format!("%{name}"), |it| self.text(&[it])));
            scope.values.insert(name, value);
        };
        for (&token, value) in definition.parameters.iter().zip(function.parameters.clone()) {
            define(function, scope, token, value);
        }
        let mut placed = Vec::new();
        for (label, instructions) in &definition.blocks {
            let block = if placed.is_empty() { function.entry() } else { function.add_block("") };
            let name = scope.name_or_number(*label);
            function.blocks[block].name = label.map_or(name.clone(), |it| self.text(&[it])).into();
            scope.blocks.insert(name, block);
            for instruction in instructions {
                let ty = if instruction.has_result() { ANY } else { Type::Void };
                let location = location_of(instruction.tokens[0]);
                let value = function.append(block, Op::Undef, ty, location);
                if ty == ANY {
                    define(function, scope, instruction.result, value);
                }
                placed.push((block, value, instruction));
            }
        }
        placed
    }

    /// Phis, variables and their plain loads and stores stay what they are. All else is a call.
    fn op(
        &self,
        instruction: &Instruction<'a>,
        block: Block,
        value: Value,
        function: &mut Function,
        scope: &mut Scope<'a>,
    ) -> Op {
        let (constant, access) = (function.constant(ANY, 0), Access::natural(ANY));
        let variable = |typed: Phrase, place: Phrase| {
            let address = scope.value(place.last()?)?;
            let ty = scope.variables.get(&address)?.iter().map(|token| token.text);
            ty.clone().eq(typed.iter().take(ty.len()).map(|token| token.text)).then_some(address)
        };
        match (instruction.opcode, &instruction.fields[..]) {
            ("phi", fields) => {
                let entries = fields.iter().filter_map(|field| {
                    let [.., value, _, from, _] = field else { return None };
                    Some((*scope.blocks.get(&from.name())?, scope.value(value).unwrap_or(constant)))
                });
                Op::Phi(entries.unique_by(|entry| entry.0).collect())
            }
            ("load", &[ty, place]) if let Some(address) = variable(ty, place) => {
                Op::Load { address, access }
            }
            ("store", &[stored, place]) if let Some(address) = variable(stored, place) => {
                let value = stored.last().and_then(|last| scope.value(last)).unwrap_or(constant);
                Op::Store { address, value, access }
            }
            ("alloca", &[ty]) if block == function.entry() => {
                scope.variables.insert(value, ty);
                Op::Allocate { size: constant, align: 1 }
            }
            _ => {
                let operands = self.operands(instruction).filter_map(|token| scope.value(token));
                let arguments = operands.map(|it| (Parameter::Scalar(ANY), it)).collect();
                Op::Call(Box::new(cpu0_ir::Call {
                    callee: constant,
                    arguments,
                    named_arguments: None,
                }))
            }
        }
    }

    /// The tokens that may name a value. What debugging information mentions is not used.
    fn operands(&self, instruction: &Instruction<'a>) -> impl Iterator<Item = &'a Token<'a>> {
        let tokens = if instruction.calls("llvm.dbg.") { &[] } else { instruction.operation };
        let is_type =
            move |at: usize| self.types.contains(tokens[at].text) && stands_for_type(tokens, at);
        let locals = (1..tokens.len()).filter(move |&at| tokens[at].kind == Kind::Local);
        locals.filter(move |&at| !is_type(at)).map(move |at| &tokens[at])
    }

    /// The text from the first token to the last, with a space for each end of a line.
    fn text(&self, tokens: &[Token]) -> String {
        let mut parts = tokens.chunk_by(|one, next| one.line == next.line).map(|part| {
            let (first, last) = (part[0], part[part.len() - 1]);
            let line = self.lines[first.line as usize - 1];
            let start = last.column as usize - 1;
            let sign = usize::from(matches!(last.kind, Kind::Local | Kind::Global));
            let quotes = if line.get(start + sign) == Some(&b'"') { 2 } else { 0 };
            let end = line.len().min(start + sign + quotes + last.text.len());
            String::from_utf8_lossy(&line[first.column as usize - 1..end])
        });
        cpu0_text::printable(&parts.join(" "))
    }
}

impl<'a> Scope<'a> {
    fn name_or_number(&mut self, token: Option<Token>) -> String {
        let name = token.map_or(self.next_number.to_string(), |token| token.name());
        self.next_number = name.parse().map_or(self.next_number, |it: u32| it.saturating_add(1));
        name
    }

    fn value(&self, token: &Token) -> Option<Value> {
        self.values.get(&token.name()).copied().filter(|_| token.kind == Kind::Local)
    }

    fn targets(&self, terminator: &Instruction) -> Vec<Block> {
        let labels = terminator.operation.windows(2).filter(|pair| pair[0].word() == "label");
        labels.filter_map(|pair| self.blocks.get(&pair[1].name()).copied()).collect()
    }

    fn role(&mut self, instruction: &Instruction<'a>, value: Value) -> Role {
        let words = instruction.fields.iter().copied().flatten();
        let is_ordered = words.clone().any(|token| matches!(token.word(), "volatile" | "atomic"));
        if instruction.opcode == "store" || instruction.calls("llvm.mem") {
            Role::Defines
        } else if instruction.calls("llvm.lifetime.") {
            Role::Marks
        } else if !instruction.has_result()
            || is_ordered
            || NO_EXPRESSIONS.contains(&instruction.opcode)
        {
            Role::Other
        } else {
            let words = words.filter(|token| !PROMISES.contains(&token.word()));
            let words = words.map(|token| (token.kind == Kind::Local, token.text));
            let key = [(false, instruction.opcode.as_bytes())].into_iter().chain(words).collect();
            Role::Computes(*self.expressions.entry(key).or_insert(value))
        }
    }
}

fn end_block(mut builder: Builder, mut targets: Vec<Block>) {
    let Some(default) = targets.pop() else { return builder.ret(None) };
    let (value, cases) = (builder.word(0), (0..).zip(targets).collect());
    builder.emit(Op::Switch(Box::new(Switch { value, cases, default })), Type::Void);
}
