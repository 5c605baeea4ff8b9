//! C expressions over the program's variables and the machine's registers.
//!
//! Integers are exact: a variable is read by its type, but no sum wraps round. Nothing here has
//! side effects, so there are no calls and no assignments.

mod memory;
mod operators;
mod parse;
mod show;

use cpu0_image::SymbolKind;
use cpu0_isa::{Reg, RegSet};
use cpu0_machine::Machine;
use cpu0_validator::Preset;

use crate::source::{Bits, Member, Program, Type, TypeId, Variable};
use crate::timeline::{Frame, Moment};
pub use parse::{Expression, parse};
pub use show::Radix;

/// The error is a sentence for the user.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub enum Value {
    Object(Object),
    Register(Register),
    Scalar(Scalar),
}

/// Something in memory, which has not been read yet.
#[derive(Clone, Copy)]
pub struct Object {
    pub ty: TypeId,
    pub address: u32,
    pub bits: Option<Bits>,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
    Pointer { target: TypeId, address: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Register {
    General(Reg),
    Pc,
    Hi,
    Lo,
    Epc,
}

/// What names mean: a frame at some moment.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program,
    pub moment: Moment<'a>,
    pub frame: Frame,
}

impl Register {
    fn named(name: &str) -> Option<Register> {
        Some(match name.to_ascii_lowercase().as_str() {
            "$pc" => Register::Pc,
            "$hi" => Register::Hi,
            "$lo" => Register::Lo,
            "$epc" => Register::Epc,
            _ => Register::General(Reg::from_name(name)?),
        })
    }

    pub fn read(self, machine: &Machine) -> u32 {
        match self {
            Register::General(register) => machine.registers[register],
            Register::Pc => machine.pc(),
            Register::Hi => machine.registers.hi,
            Register::Lo => machine.registers.lo,
            Register::Epc => machine.registers.epc,
        }
    }

    /// Says what now has a value, for the validator.
    pub fn write(self, machine: &mut Machine, value: u32) -> Preset {
        let registers = &mut machine.registers;
        let (word, written) = match self {
            Register::Hi => (&mut registers.hi, RegSet::HI),
            Register::Lo => (&mut registers.lo, RegSet::LO),
            Register::Epc => (&mut registers.epc, RegSet::EPC),
            Register::General(register) => {
                registers.set(register, value);
                return Preset::Registers(RegSet::of(register));
            }
            Register::Pc => {
                machine.set_pc(value);
                return Preset::Registers(RegSet::EMPTY);
            }
        };
        *word = value;
        Preset::Registers(written)
    }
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
        if let Some(variable) = self.program.variable(name, self.frame.pc) {
            return self.object(variable).map(Value::Object);
        }
        if let Some(value) = self.program.types.enumerator(name) {
            return Ok(Value::Scalar(Scalar::Integer(value)));
        }
        let Some(symbol) = self.moment.machine.image().symbols.named(name) else {
            let function = self.program.function_at(self.frame.pc);
            let is_described = function.is_some_and(|function| !function.variables.is_empty());
            let hint = if is_described { "" } else { "; local variables need -g and -O0" };
            return Err(format!("there is no `{name}` here{hint}"));
        };
        let address = symbol.address;
        Ok(match symbol.kind {
            SymbolKind::Object if symbol.size == 4 => {
                Value::Object(Object { ty: TypeId::WORD, address, bits: None })
            }
            _ => Value::Scalar(Scalar::Pointer { target: TypeId::VOID, address }),
        })
    }

    pub fn object(&self, variable: &Variable) -> Result<Object> {
        let address = self.program.address_of(variable, &self.frame, self.moment);
        let address =
            address.ok_or_else(|| format!("`{}` has no place in memory", variable.name))?;
        Ok(Object { ty: variable.ty, address, bits: None })
    }

    /// An address without a type points at a word.
    fn pointee(&self, pointer: Scalar) -> Result<Object> {
        let ty = match pointer {
            Scalar::Pointer { target, .. }
                if !matches!(self.program.types.plain(target), Type::Void) =>
            {
                target
            }
            _ => TypeId::WORD,
        };
        Ok(Object { ty, address: pointer.address()?, bits: None })
    }

    /// Searches anonymous members too. As in gdb, `.` also goes through a pointer.
    fn member(&self, record: Value, name: &str) -> Result<Object> {
        const MOST_ANONYMOUS_MEMBERS: usize = 1000;
        let types = &self.program.types;
        let record = match record {
            Value::Object(object) if matches!(types.plain(object.ty), Type::Record { .. }) => {
                object
            }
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

impl Object {
    fn part(self, member: &Member) -> Object {
        Object {
            ty: member.ty,
            address: self.address.wrapping_add(member.offset),
            bits: member.bits,
        }
    }
}
