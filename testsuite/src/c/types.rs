//! The types and variables of a generated C program.

use std::fmt;

use crate::outline::Dice;

/// The length of every array. A pointer into one always has [`WINDOW`] elements ahead of it.
pub(super) const LENGTH: usize = 12;
pub(super) const WINDOW: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    Integer { bits: u32, signed: bool },
    Float,
    Double,
}

pub(super) const INT: Scalar = Scalar::Integer { bits: 32, signed: true };
pub(super) const UNSIGNED: Scalar = Scalar::Integer { bits: 32, signed: false };

impl Scalar {
    pub fn integer(dice: &mut Dice) -> Self {
        Self::Integer { bits: dice.pick(&[8, 16, 32, 32, 32, 64]), signed: dice.one_in(2) }
    }

    pub fn any(dice: &mut Dice, with_floats: bool) -> Self {
        match dice.below(16) {
            0 => Self::Bool,
            1 | 2 if with_floats => Self::Float,
            3 | 4 if with_floats => Self::Double,
            _ => Self::integer(dice),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 8,
            Self::Integer { bits, .. } => bits,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    /// The type in which arithmetic on this one wraps instead of overflowing.
    pub fn wrapping(self) -> Self {
        Self::Integer { bits: self.bits().max(32), signed: false }
    }

    /// The type as a variadic argument.
    pub fn promoted(self) -> Self {
        match self {
            Self::Float => Self::Double,
            _ if self.bits() < 32 => INT,
            _ => self,
        }
    }

    pub fn literal(self, dice: &mut Dice) -> String {
        let number = dice.number();
        match self {
            Self::Bool => (number & 1).to_string(),
            Self::Float => {
                format!("{:?}f", f32::from(number as i16) / dice.pick(&[1.0, 4.0, 10.0]))
            }
            Self::Double => {
                format!("{:?}", f64::from(number as i32) / dice.pick(&[2.0, 3.0, 1024.0]))
            }
            Self::Integer { bits, signed: false } => {
                format!(
                    "{}{}",
                    number << (64 - bits) >> (64 - bits),
                    match bits {
                        64 => "ull",
                        32 => "u",
                        _ => "",
                    }
                )
            }
            Self::Integer { bits, signed: true } => {
                let (value, suffix) = (
                    (number as i64) << (64 - bits) >> (64 - bits),
                    if bits == 64 { "ll" } else { "" },
                );
                // The least number has no literal of its own type.
                if value == i64::MIN >> (64 - bits) {
                    format!("({}{suffix} - 1)", value + 1)
                } else {
                    format!("{value}{suffix}")
                }
            }
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Bool => write!(out, "_Bool"),
            Self::Integer { bits, signed } => {
                write!(out, "{}{bits}", if signed { 'i' } else { 'u' })
            }
            Self::Float => write!(out, "float"),
            Self::Double => write!(out, "double"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Scalar(Scalar),
    Volatile(Scalar),
    Array(Scalar),
    /// To one scalar.
    Pointer(Scalar),
    /// Into an array.
    Window(Scalar),
    Struct(usize),
    StructPointer(usize),
    /// Eight bytes, as integers of each width.
    Union,
}

impl Type {
    pub fn declare(self, name: &str) -> String {
        match self {
            Self::Scalar(scalar) => format!("{scalar} {name}"),
            Self::Volatile(scalar) => format!("volatile {scalar} {name}"),
            Self::Array(scalar) => format!("{scalar} {name}[{LENGTH}]"),
            Self::Pointer(scalar) | Self::Window(scalar) => format!("{scalar} *{name}"),
            Self::Struct(index) => format!("struct s{index} {name}"),
            Self::StructPointer(index) => format!("struct s{index} *{name}"),
            Self::Union => format!("union bytes {name}"),
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Window(_) | Self::StructPointer(_))
    }
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_global: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Member {
    Plain(Scalar),
    Bits(Scalar, u32),
    Pair(Scalar),
}

pub(super) struct Struct {
    pub members: Vec<Member>,
    pub is_packed: bool,
}

impl Struct {
    pub fn new(dice: &mut Dice, with_floats: bool) -> Self {
        let member = |dice: &mut Dice| match dice.below(6) {
            0 | 1 => {
                let scalar = Scalar::integer(dice);
                Member::Bits(scalar, 1 + dice.below(scalar.bits() as usize) as u32)
            }
            2 => Member::Pair(Scalar::integer(dice)),
            _ => Member::Plain(Scalar::any(dice, with_floats)),
        };
        Self {
            members: (0..=dice.below(5)).map(|_| member(dice)).collect(),
            is_packed: dice.one_in(5),
        }
    }

    pub fn define(&self, index: usize) -> String {
        let members = self.members.iter().enumerate().map(|(number, member)| match member {
            Member::Plain(scalar) => format!(" {scalar} m{number};"),
            Member::Bits(scalar, width) => format!(" {scalar} m{number} : {width};"),
            Member::Pair(scalar) => format!(" {scalar} m{number}[2];"),
        });
        let attribute = if self.is_packed { "__attribute__((packed)) " } else { "" };
        format!("struct {attribute}s{index} {{{} }};", members.collect::<String>())
    }

    /// Every scalar within, as the text that follows the dot.
    pub fn leaves(&self) -> Vec<(String, Member)> {
        let leaves = |(number, &member): (usize, &Member)| match member {
            Member::Pair(scalar) => {
                (0..2).map(|index| (format!("m{number}[{index}]"), Member::Plain(scalar))).collect()
            }
            _ => vec![(format!("m{number}"), member)],
        };
        self.members.iter().enumerate().flat_map(leaves).collect()
    }
}

impl Member {
    pub fn scalar(self) -> Scalar {
        let (Self::Plain(scalar) | Self::Bits(scalar, _) | Self::Pair(scalar)) = self;
        scalar
    }
}
