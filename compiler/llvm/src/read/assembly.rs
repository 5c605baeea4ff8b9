//! Inline assembly: `call asm "text", "constraints"(arguments)`, and `callbr` for `asm goto`.
//!
//! The constraints are a list: outputs (`=r`), then inputs (`r`, or the number of the output whose
//! register it shares), then labels (`!i`) and clobbers (`~{$4}`). An output is a part of the
//! result, unless a `*` says that an argument points to it. Any other operand takes an argument.

use std::vec::IntoIter;

use cpu0_ir::inline_assembly::{self, Constraint, HI_AND_LO, Reference, Shape};
use cpu0_ir::{Access, Assembly, AssemblyOperand, Builder, CastOp, Op, Switch, Type, Value};

use super::Reader;
use super::arithmetic::{cut, resize};
use super::body::Parts;
use super::tokens::{Parsed, Token};
use super::types::Ty;

/// What clang for other targets adds to every statement, and what ours always assume.
const IDLE_CLOBBERS: [&str; 5] = ["memory", "cc", "dirflag", "fpsr", "flags"];

/// An argument, with its width in bits. LLVM before 15 also passes the labels, which are `None`.
type Argument = Option<(Value, u32)>;

impl<'a> Reader<'a> {
    pub fn inline_assembly(&mut self, opcode: Token<'a>, result: &Ty) -> Parsed<Option<Parts>> {
        self.tokens.expect("asm")?;
        while ["sideeffect", "unwind"].iter().any(|word| self.tokens.eat(word)) {}
        let text = self.tokens.string("the text of the assembly")?;
        self.tokens.expect(",")?;
        let constraints = self.tokens.string("its constraints")?;
        let arguments = self.assembly_arguments()?.into_iter();
        let targets = if opcode.word() == "callbr" { Some(self.assembly_targets()?) } else { None };
        let labels = targets.as_ref().map_or(0, |(_, labels)| labels.len());

        let is_void = matches!(result, Ty::Void);
        let results = if is_void { Vec::new() } else { result.scalars() };
        let (little_endian, builder) = (self.module.little_endian, self.body.builder());
        let (operands, references, outputs, clobbers) = Default::default();
        let mut statement = Statement {
            builder,
            arguments,
            results: results.into_iter(),
            labels: 0..labels,
            operands,
            references,
            outputs,
            clobbers,
        };
        statement
            .read_constraints(&constraints.name())
            .or_else(|cause| constraints.error(cause))?;
        let template =
            template(&text.name(), &statement.references).or_else(|cause| text.error(cause))?;

        let Statement { mut builder, operands, outputs, clobbers, .. } = statement;
        let assembly = Assembly { template, operands, clobbers };
        let taken = inline_assembly::emit(&mut builder, assembly, labels, little_endian);
        let parts = outputs.into_iter().map(|output| output.fetch(&mut builder)).collect();
        if let Some((default, labels)) = targets {
            let cases = (1..).zip(labels).collect();
            let switch = taken.map(|value| Op::Switch(Box::new(Switch { value, cases, default })));
            builder.emit(switch.unwrap_or(Op::Jump(default)), Type::Void);
        }
        Ok((!is_void).then_some(parts))
    }

    fn assembly_arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.more(")", arguments.is_empty())? {
            let ty = self.passing()?.ty;
            arguments.push(if self.tokens.eat("blockaddress") {
                self.tokens.skip_parentheses();
                None
            } else {
                Some((self.scalar(&ty)?, ty.bits()))
            });
        }
        Ok(arguments)
    }

    /// Attributes, and then `to label %next [label %taken, ...]`
    fn assembly_targets(&mut self) -> Parsed<(cpu0_ir::Block, Vec<cpu0_ir::Block>)> {
        while self.tokens.peek().word() != "to" && !self.tokens.peek().opens_line {
            self.tokens.skip();
        }
        self.tokens.expect("to")?;
        let (next, mut labels) = (self.target()?, Vec::new());
        self.tokens.expect("[")?;
        while !self.tokens.eat("]") {
            labels.push(self.target()?);
        }
        Ok((next, labels))
    }
}

/// The operands of a statement, as far as its constraints have been read.
struct Statement<'f> {
    builder: Builder<'f>,
    /// Those that no constraint has taken yet.
    arguments: IntoIter<Argument>,
    results: IntoIter<Ty>,
    labels: std::ops::Range<usize>,
    operands: Vec<AssemblyOperand>,
    /// What each number in the text stands for.
    references: Vec<Reference>,
    outputs: Vec<Output>,
    clobbers: Vec<String>,
}

/// A register's way out of the statement.
struct Output {
    /// Where the statement leaves it.
    slot: Value,
    ty: Ty,
}

impl Statement<'_> {
    fn read_constraints(&mut self, list: &str) -> Result<(), String> {
        for entry in list.split(',').filter(|entry| !entry.is_empty()) {
            if let Some(name) = entry.strip_prefix('~') {
                let name = register_name(name);
                self.clobbers.extend((!IDLE_CLOBBERS.contains(&&*name)).then_some(name));
                continue;
            }
            let reference = match entry.strip_prefix('=') {
                Some(output) => self.output(output)?,
                None if entry.starts_with('!') => self.label()?,
                None => self.input(entry)?,
            };
            self.references.push(reference);
        }
        let is_complete = self.arguments.len() + self.results.len() == 0;
        is_complete.then_some(()).ok_or_else(mismatch)
    }

    fn output(&mut self, entry: &str) -> Result<Reference, String> {
        let constraint = constraint(entry)?;
        let destination =
            entry.contains('*').then(|| self.arguments.next().flatten().ok_or_else(mismatch));
        if let Some((address, _)) = destination.transpose()? {
            let refusal =
                || format!("the constraint '={entry}' is not supported; use '=r' or '=m'");
            let memory = constraint
                .memory
                .then(|| self.add(AssemblyOperand::Memory(address), Shape::Memory));
            return memory.ok_or_else(refusal);
        }
        let ty = self.results.next().ok_or_else(mismatch)?;
        let fixed = register_for(constraint, ty.container())?;
        let slot = self.builder.function.add_variable(carrier(ty.container()), "");
        self.outputs.push(Output { slot, ty });
        let operand = AssemblyOperand::Register { input: None, output: Some(slot), fixed };
        Ok(self.add(operand, Shape::Register))
    }

    fn input(&mut self, entry: &str) -> Result<Reference, String> {
        let Some((value, bits)) = self.arguments.next().ok_or_else(mismatch)? else {
            return self.label();
        };
        if let Ok(output) = entry.parse() {
            return self.tie(output, value);
        }
        let (constraint, ty) = (constraint(entry)?, self.builder.function.ty(value));
        let number = self.builder.function.as_constant(value).filter(|_| !ty.is_float());
        // LLVM's integers have no sign, so a narrow one may be meant either way.
        let readings = number
            .into_iter()
            .flat_map(|it| [ty.signed(it), if bits < 32 { it as i64 } else { ty.signed(it) }]);
        let shape = readings.filter_map(|it| Some((it, constraint.number(it)?))).next();
        let is_address = constraint.address && self.builder.function.split_global(value).is_some();
        let (operand, shape) = match shape {
            _ if entry.contains('*') && constraint.memory => {
                (AssemblyOperand::Memory(value), Shape::Memory)
            }
            _ if entry.contains('*') => {
                return Err(format!("the constraint '{entry}' is not supported"));
            }
            Some((number, shape)) => {
                (AssemblyOperand::Immediate(self.builder.word(number as u32)), shape)
            }
            None if is_address => (AssemblyOperand::Immediate(value), Shape::Address),
            None if constraint.register => {
                let (fixed, input) = (register_for(constraint, ty)?, Some(self.in_register(value)));
                (AssemblyOperand::Register { input, output: None, fixed }, Shape::Register)
            }
            None if constraint.memory => {
                let slot = self.builder.function.add_variable(ty, "");
                self.builder.store(slot, value, Access::natural(ty));
                (AssemblyOperand::Memory(slot), Shape::Memory)
            }
            // Inlining may yet make it a constant. If not, the back end objects.
            None if number.is_none() && constraint.allows_numbers() && ty.bits() <= 32 => {
                (AssemblyOperand::Immediate(value), Shape::Address)
            }
            None => {
                return Err(format!("an operand is outside the range of its constraint '{entry}'"));
            }
        };
        Ok(self.add(operand, shape))
    }

    /// Puts an input into the register of an output.
    fn tie(&mut self, output: usize, value: Value) -> Result<Reference, String> {
        let (word, reference) = (self.in_register(value), self.references.get(output).copied());
        let is_pair = self.builder.function.ty(word) == Type::I64;
        let operand = reference
            .filter(|it| !matches!(it.shape, Shape::Label))
            .map(|it| &mut self.operands[it.position]);
        match (operand, reference) {
            // This is how clang writes "+g".
            (Some(&mut AssemblyOperand::Memory(address)), Some(reference)) => {
                self.builder.store(
                    address,
                    value,
                    Access::natural(self.builder.function.ty(value)),
                );
                Ok(reference)
            }
            (
                Some(AssemblyOperand::Register { input: input @ None, fixed, .. }),
                Some(reference),
            ) if is_pair == (fixed.as_deref() == Some(HI_AND_LO)) => {
                *input = Some(word);
                Ok(reference)
            }
            _ => Err(format!("an input cannot share a register with operand {output}")),
        }
    }

    fn label(&mut self) -> Result<Reference, String> {
        let position = self.labels.next().ok_or("a label needs a 'callbr' that lists it")?;
        Ok(Reference { position, shape: Shape::Label })
    }

    fn add(&mut self, operand: AssemblyOperand, shape: Shape) -> Reference {
        self.operands.push(operand);
        Reference { position: self.operands.len() - 1, shape }
    }

    fn in_register(&mut self, value: Value) -> Value {
        match self.builder.function.ty(value) {
            Type::Ptr => value,
            ty if ty.is_float() => self.builder.cast(CastOp::Bitcast, value, carrier(ty)),
            ty => resize(&mut self.builder, value, ty.bits(), carrier(ty), false),
        }
    }
}

impl Output {
    fn fetch(self, builder: &mut Builder) -> Value {
        let ty = self.ty.container();
        if !ty.is_integer() {
            return builder.load(ty, self.slot, Access::natural(ty));
        }
        let whole = builder.load(carrier(ty), self.slot, Access::natural(carrier(ty)));
        let narrow = builder.resize(whole, ty, false);
        cut(builder, narrow, self.ty.bits())
    }
}

fn mismatch() -> String {
    "the constraints do not match the arguments and the result".to_owned()
}

/// The integer that fills the register, or the two, of a value of this type.
fn carrier(ty: Type) -> Type {
    if ty.bits() > 32 { Type::I64 } else { Type::I32 }
}

fn constraint(entry: &str) -> Result<Constraint, String> {
    let letters = entry.trim_start_matches(['*', '&', '%']);
    let is_named = letters.starts_with('{');
    let mut constraint =
        Constraint::parse(&if is_named { "r".into() } else { letters.replace("^ZC", "m") })
            .map_err(|letter| format!("the constraint '{letter}' is not supported"))?;
    constraint.fixed = is_named.then(|| register_name(letters)).or(constraint.fixed);
    Ok(constraint)
}

/// The register that a value of this type must go in, if it matters.
fn register_for(constraint: Constraint, ty: Type) -> Result<Option<String>, String> {
    match (ty.bits(), constraint.fixed.as_deref() == Some(HI_AND_LO)) {
        _ if !constraint.register => {
            Err("an output needs a register, or a pointer to its memory".into())
        }
        (..=32, true) => Ok(Some("lo".into())),
        (..=32, false) | (_, true) => Ok(constraint.fixed),
        _ => Err("a register cannot hold a value of 64 bits".into()),
    }
}

/// Ours for `{name}`. Clang turns the names that MIPS shares with Cpu0 into MIPS's numbers.
fn register_name(braced: &str) -> String {
    let name = match braced.trim_matches(['{', '}']) {
        "$25" => "$t9",
        "$28" => "$gp",
        "$29" => "$sp",
        "$30" => "$fp",
        "$31" => "$lr",
        other => other,
    };
    name.to_owned()
}

/// The text with our escapes for LLVM's: `$$`, `$1`, `${1:modifier}` and `${:uid}`.
fn template(text: &str, references: &[Reference]) -> Result<String, String> {
    let (mut template, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        template += &before.replace('%', "%%");
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let escape;
        (escape, rest) = match after.strip_prefix('{') {
            Some(inside) => inside.split_once('}').ok_or("a '${' in this text lacks its '}'")?,
            None => after.split_at(digits.max(after.starts_with('$').into())),
        };
        template += &match escape.split_once(':').unwrap_or((escape, "")) {
            ("$", "") => "$".to_owned(),
            ("", "uid") => "%=".to_owned(),
            ("", "comment") => "#".to_owned(),
            ("", "private") => ".L".to_owned(),
            (number, modifier) => {
                let reference = number.parse().ok().and_then(|it: usize| references.get(it));
                let reference = reference.filter(|_| modifier.len() <= 1);
                let missing = || {
                    format!("'${escape}' in this text refers to no operand; '$$' stands for '$'")
                };
                reference.ok_or_else(missing)?.spell(modifier.chars().next(), &template, rest)?
            }
        };
    }
    Ok(template + &rest.replace('%', "%%"))
}
