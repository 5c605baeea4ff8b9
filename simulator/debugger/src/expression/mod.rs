//! C expressions over the program's variables and the machine's registers.
//!
//! Integers are exact: a variable is read by its type, but no sum wraps round. Nothing here has
//! side effects, so there are no calls and no assignments.

mod memory;
mod operators;
mod parse;
mod show;
mod value;

use cpu0_image::{Symbol, SymbolKind};
use cpu0_sim::{Frame, Moment};
use itertools::Itertools;

use crate::source::{Program, Type, TypeId, Variable};
pub use memory::no_memory;
pub use parse::{Expression, parse};
pub use show::Radix;
pub use value::{Object, Result, Scalar, Value};

/// What names mean: a frame at some moment.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program,
    pub moment: Moment<'a>,
    pub frame: Frame,
}

impl Context<'_> {
    pub fn evaluate(&self, expression: &Expression) -> Result<Value> {
        let scalar = |expression| self.scalar(self.evaluate(expression)?);
        Ok(match expression {
            Expression::Constant(constant) => Value::Scalar(*constant),
            Expression::Register(register) => Value::Register(*register),
            Expression::Name(name) => self.named(name)?,
            Expression::Member(record, name) => {
                Value::Object(self.member(self.evaluate(record)?, name)?)
            }
            Expression::Index(array, index) => {
                let (array, index) = (self.typed(scalar(array)?)?, self.typed(scalar(index)?)?);
                let sum = operators::binary("+", array, index, &self.program.types)?;
                if !matches!(sum, Scalar::Pointer { .. }) {
                    return Err("`[]` needs an array or a pointer, and an integer".into());
                }
                Value::Object(self.pointee(sum)?)
            }
            Expression::Unary("*", pointer) => Value::Object(self.pointee(scalar(pointer)?)?),
            Expression::Unary("&", operand) => match self.evaluate(operand)? {
                Value::Object(Object { ty, address, bits: None }) => {
                    Value::Scalar(Scalar::Pointer { target: ty, address })
                }
                _ => return Err("that has no address".into()),
            },
            Expression::Unary("sizeof", operand) => match self.evaluate(operand)? {
                Value::Object(object) => Value::Scalar(Scalar::Integer(self.size(object)?.into())),
                _ => return Err("`sizeof` needs something that lies in memory".into()),
            },
            Expression::Unary(operator, operand) => {
                Value::Scalar(operators::unary(operator, scalar(operand)?)?)
            }
            Expression::Binary(operator @ ("&&" | "||"), left, right) => {
                let left = scalar(left)?.is_true();
                let holds =
                    if left == (*operator == "||") { left } else { scalar(right)?.is_true() };
                Value::Scalar(Scalar::Integer(holds.into()))
            }
            Expression::Binary(operator, left, right) => {
                let (left, right) = (scalar(left)?, scalar(right)?);
                Value::Scalar(operators::binary(operator, left, right, &self.program.types)?)
            }
        })
    }

    /// A variable, an enumerator, or failing those a symbol: a label stands for its address.
    pub fn named(&self, name: &str) -> Result<Value> {
        let (image, pc) = (self.moment.machine.image(), self.frame.pc);
        let file = image.lines.at(pc).map_or("", |line| &line.file);
        match self.program.variables(name, pc, file)[..] {
            [] => {}
            [variable] => return self.object(variable).map(Value::Object),
            ref several => {
                let files = several.iter().map(|variable| &variable.file).join(" or of ");
                return Err(format!("`{name}` could be that of {files}"));
            }
        }
        if let Some(value) = self.program.types.enumerator(name) {
            return Ok(Value::Scalar(Scalar::Integer(value)));
        }
        if !image.knows(name) {
            let is_described = self.program.function_at(pc).is_some();
            let hint = if is_described { "" } else { "; local variables need -g and -O0" };
            return Err(format!("there is no `{name}` here{hint}"));
        }
        let address = image.variable_named(name)?.symbol.address;
        Ok(match self.program.outlines.get(&address).and_then(|outline| outline.whole) {
            Some(ty) => Value::Object(self.up_to_date(name, ty, address)?),
            None => Value::Scalar(Scalar::Pointer { target: TypeId::VOID, address }),
        })
    }

    /// Fails where memory does not hold the variable's present value.
    pub fn object(&self, variable: &Variable) -> Result<Object> {
        let (name, pc) = (&variable.name, self.frame.pc);
        if variable.lies_in_frame() && self.moment.machine.image().prologue(pc).contains(&pc) {
            return Err(format!("`{name}` is not in its place until the prologue has run"));
        }
        let address = self.program.address_of(variable, &self.frame, self.moment);
        let address = address.ok_or_else(|| format!("`{name}` has been optimised away"))?;
        self.up_to_date(name, variable.ty, address)
    }

    fn up_to_date(&self, name: &str, ty: TypeId, address: u32) -> Result<Object> {
        match self.program.holder_of(address, self.moment).map(Symbol::shown) {
            Some(holder) => Err(format!(
                "`{name}` has been optimised into a register in this loop of `{holder}`"
            )),
            None => Ok(Object { ty, address, bits: None }),
        }
    }

    /// Gives a pointer without a type that of the data at its address. Unless that is a variable,
    /// it is taken to be words.
    fn typed(&self, pointer: Scalar) -> Result<Scalar> {
        let Scalar::Pointer { target, address } = pointer else { return Ok(pointer) };
        if !matches!(self.program.types.plain(target), Type::Void) {
            return Ok(pointer);
        }
        let symbol = self.moment.machine.image().symbols.owner(address);
        let outline = symbol.and_then(|symbol| self.program.outlines.get(&symbol.address));
        let target = match symbol.filter(|symbol| symbol.kind == SymbolKind::Object) {
            Some(variable) if outline.is_none_or(|outline| outline.whole.is_none()) => {
                return Err(format!(
                    "the type of `{}` is not known; compile it with -g, or see its bytes with `x`",
                    variable.shown()
                ));
            }
            _ => outline.map_or(TypeId::WORD, |outline| outline.element),
        };
        Ok(Scalar::Pointer { target, address })
    }

    /// A plain number points at a word.
    fn pointee(&self, pointer: Scalar) -> Result<Object> {
        let ty = match self.typed(pointer)? {
            Scalar::Pointer { target, .. } => target,
            _ => TypeId::WORD,
        };
        Ok(Object { ty, address: pointer.address()?, bits: None })
    }

    /// Searches anonymous members too. As in gdb, `.` also goes through a pointer.
    fn member(&self, record: Value, name: &str) -> Result<Object> {
        const MOST_ANONYMOUS_MEMBERS: usize = 1000;
        let types = &self.program.types;
        let is_record = |ty| matches!(types.plain(ty), Type::Record { .. });
        let record = match record {
            Value::Object(object) if is_record(object.ty) => object,
            _ => self.pointee(self.scalar(record)?)?,
        };
        let mut unsearched = vec![record];
        for _ in 0..MOST_ANONYMOUS_MEMBERS {
            let Some(outer) = unsearched.pop() else { break };
            let Type::Record { members, .. } = types.plain(outer.ty) else { continue };
            for member in members {
                match member.name.as_str() {
                    "" => unsearched.push(outer.part(member)),
                    own if own == name => return Ok(outer.part(member)),
                    _ => {}
                }
            }
        }
        Err(format!("`{}` has no member `{name}`", types.spell(record.ty, "")))
    }
}
