//! Expressions. None has a side effect, so the order of evaluation never matters.

use super::Writer;
use super::types::{INT, LENGTH, Member, Scalar, Type, UNSIGNED, Variable, WINDOW};

/// A scalar that can be read and assigned.
pub(super) struct Place {
    pub text: String,
    pub scalar: Scalar,
    /// Its type in expressions is not quite `scalar`.
    pub is_bit_field: bool,
}

impl Writer {
    /// An expression whose type is `scalar`, or what that is promoted to.
    pub(super) fn value(&mut self, scalar: Scalar, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(scalar);
        }
        // Meeting an expression again gives the optimiser something to share or hoist.
        let known: Vec<_> = self
            .recent
            .iter()
            .filter(|known| known.0 == scalar)
            .map(|known| known.1.clone())
            .collect();
        if !known.is_empty() && self.dice.one_in(8) {
            return self.dice.pick(&known);
        }
        let text = match self.dice.below(10) {
            0 => format!(
                "({} ? {} : {})",
                self.condition(depth - 1),
                self.value(scalar, depth - 1),
                self.value(scalar, depth - 1)
            ),
            1 => {
                let from = self.scalar();
                let operand = self.value(from, depth - 1);
                convert(&operand, from, scalar)
            }
            _ if scalar.is_float() => {
                let operator = self.dice.pick(&["+", "-", "*", "/", "* -"]);
                format!(
                    "({} {operator} ({}))",
                    self.value(scalar, depth - 1),
                    self.value(scalar, depth - 1)
                )
            }
            _ => format!("({scalar})({})", self.arithmetic(scalar, depth - 1)),
        };
        self.recent.push((scalar, text.clone()));
        text
    }

    /// A value to keep. Floats stay finite, since C does not say what the bits of a NaN are.
    pub(super) fn storable(&mut self, scalar: Scalar, depth: u32) -> String {
        let value = self.value(scalar, depth);
        if scalar.is_float() && depth > 0 { format!("tame({value})") } else { value }
    }

    fn leaf(&mut self, scalar: Scalar) -> String {
        match self.dice.below(8) {
            0 | 1 => format!("({})", scalar.literal(&mut self.dice)),
            2 if !self.counters.is_empty() => convert(&self.dice.pick(&self.counters), INT, scalar),
            _ => {
                let place = (0..3)
                    .map(|_| self.place(0))
                    .find(|place| place.scalar == scalar)
                    .unwrap_or_else(|| self.place(0));
                match place.is_bit_field {
                    true => format!("({scalar}){}", place.text),
                    false => convert(&place.text, place.scalar, scalar),
                }
            }
        }
    }

    fn arithmetic(&mut self, scalar: Scalar, depth: u32) -> String {
        let (wide, width) = (scalar.wrapping(), scalar.wrapping().bits());
        let right_depth = self.dice.below(depth as usize + 1) as u32;
        let left = self.value(scalar, depth);
        match self.dice.below(16) {
            0..5 => format!(
                "({wide}){left} {} ({wide}){}",
                self.dice.pick(&["+", "+", "-", "*"]),
                self.value(scalar, right_depth)
            ),
            5 => format!(
                "({wide}){left} {} ({wide}){}",
                self.dice.pick(&["*", "+"]),
                scalar.literal(&mut self.dice)
            ),
            6 => {
                // These cannot overflow, so they can be signed.
                let half = Scalar::Integer { bits: width / 2, signed: true };
                let whole = Scalar::Integer { bits: width, signed: true };
                format!(
                    "({whole})({half}){left} {} {}",
                    self.dice.pick(&["+", "-", "*"]),
                    self.value(half, right_depth)
                )
            }
            7 | 8 => {
                let other =
                    if self.dice.one_in(2) { scalar } else { Scalar::integer(&mut self.dice) };
                format!(
                    "{left} {} {}",
                    self.dice.pick(&["&", "|", "^"]),
                    self.value(other, right_depth)
                )
            }
            9 => format!("({wide}){left} << {}", self.shift_count(width, right_depth)),
            10 => format!("{left} >> {}", self.shift_count(width, right_depth)),
            11 => format!(
                "{left} {} {}",
                self.dice.pick(&["/", "%"]),
                self.divisor(scalar, right_depth)
            ),
            12 => {
                let (divisor, operator) = (self.leaf(scalar), self.dice.pick(&["/", "%"]));
                format!("{divisor} > 0 ? {left} {operator} {divisor} : 1")
            }
            13 => {
                let (operand, count) = (self.leaf(wide), self.shift_count(width, 0));
                format!("{operand} << {count} | {operand} >> (-{count} & {})", width - 1)
            }
            14 => format!(
                "{}{left}",
                self.dice.pick(&["~".to_owned(), "!".to_owned(), format!("-({wide})")])
            ),
            _ => self.condition(depth),
        }
    }

    pub(super) fn shift_count(&mut self, width: u32, depth: u32) -> String {
        match self.dice.below(3) {
            0 => format!("({} & {})", self.value(INT, depth), width - 1),
            _ => self.dice.below(width as usize).to_string(),
        }
    }

    /// Neither 0 nor -1.
    pub(super) fn divisor(&mut self, scalar: Scalar, depth: u32) -> String {
        match self.dice.below(4) {
            0 => format!("(({} & 0x7fffff) + 1)", self.value(scalar, depth)),
            1 => format!("(({} | 2) & ~1)", self.value(scalar, depth)),
            _ => match self.dice.number() as i32 {
                0 | -1 | i32::MIN => "10".to_owned(),
                constant => format!("({constant})"),
            },
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        let scalar = self.scalar();
        match self.dice.below(12) {
            0 | 1 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.dice.pick(&["&&", "||"]),
                self.condition(depth - 1)
            ),
            2 => format!("!{}", self.value(scalar, depth)),
            3 | 4 => format!("({} & {})", self.value(UNSIGNED, depth), 1 << self.dice.below(4)),
            5 => {
                let pointer = Type::Pointer(self.dice.pick(&self.pointees));
                format!(
                    "({} {} {})",
                    self.pointer(pointer, false),
                    self.dice.pick(&["==", "!="]),
                    self.pointer(pointer, false)
                )
            }
            _ => {
                let other = if self.dice.one_in(3) { self.scalar() } else { scalar };
                let operator = self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("({} {operator} {})", self.value(scalar, depth), self.value(other, 0))
            }
        }
    }

    /// A number below `limit`, which is a power of two, or at least [`WINDOW`].
    fn index(&mut self, limit: usize, depth: u32) -> String {
        match self.dice.below(6) {
            0..4 if limit >= WINDOW && !self.counters.is_empty() => {
                match (self.dice.pick(&self.counters), self.dice.below(4)) {
                    (counter, 0) => format!("{} - {counter}", limit - 1),
                    (counter, 1) => format!("{counter} + {}", self.dice.below(limit - WINDOW + 1)),
                    (counter, _) => counter,
                }
            }
            4 if depth > 0 => format!("{} % {limit}", self.value(UNSIGNED, depth - 1)),
            _ => self.dice.below(limit).to_string(),
        }
    }

    /// A variable, most often one of the function's own.
    pub(super) fn variable(&mut self, is_fit: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let wants_local = !self.dice.one_in(3);
        let mut fit: Vec<_> = self.variables.iter().filter(|variable| is_fit(variable)).collect();
        if wants_local && fit.iter().any(|variable| !variable.is_global) {
            fit.retain(|variable| !variable.is_global);
        }
        (!fit.is_empty()).then(|| self.dice.pick(&fit).clone())
    }

    pub(super) fn place(&mut self, depth: u32) -> Place {
        let Variable { name, ty, .. } =
            self.variable(|_| true).expect("there are global variables");
        let (text, scalar) = match ty {
            Type::Scalar(scalar) | Type::Volatile(scalar) => (name, scalar),
            Type::Pointer(scalar) => (format!("(*{name})"), scalar),
            Type::Window(scalar @ Scalar::Integer { .. }) if self.dice.one_in(8) => (
                format!(
                    "((u8 *){name})[{}]",
                    self.index(WINDOW * scalar.bits() as usize / 8, depth)
                ),
                Scalar::Integer { bits: 8, signed: false },
            ),
            Type::Array(scalar) => (format!("{name}[{}]", self.index(LENGTH, depth)), scalar),
            Type::Window(scalar) => (format!("{name}[{}]", self.index(WINDOW, depth)), scalar),
            Type::Union => {
                let (bits, signed) =
                    self.dice.pick(&[(8, true), (16, false), (32, true), (64, false)]);
                (
                    format!("{name}.of{bits}[{}]", self.index(64 / bits as usize, depth)),
                    Scalar::Integer { bits, signed },
                )
            }
            Type::Struct(index) | Type::StructPointer(index) => {
                let (leaf, member) = self.dice.pick(&self.structs[index].leaves());
                let text = format!("{name}{}{leaf}", if ty.is_pointer() { "->" } else { "." });
                return Place {
                    text,
                    scalar: member.scalar(),
                    is_bit_field: matches!(member, Member::Bits(..)),
                };
            }
        };
        Place { text, scalar, is_bit_field: false }
    }

    /// A valid pointer. One that is `lasting` points to a global, and so can never dangle.
    pub(super) fn pointer(&mut self, ty: Type, lasting: bool) -> String {
        let is_source = |variable: &Variable| {
            (variable.is_global || !lasting)
                && match (ty, variable.ty) {
                    (
                        Type::Pointer(wanted),
                        Type::Scalar(found) | Type::Array(found) | Type::Window(found),
                    ) => wanted == found,
                    (Type::Window(wanted), Type::Array(found)) => wanted == found,
                    (Type::StructPointer(wanted), Type::Struct(found)) => wanted == found,
                    (wanted, found) => wanted == found,
                }
        };
        let source =
            self.variable(is_source).expect("each kind of pointer has a global to point to");
        match (ty, source.ty) {
            (Type::Window(_), Type::Array(_)) => {
                format!("({} + {})", source.name, self.dice.below(LENGTH - WINDOW + 1))
            }
            (Type::Pointer(_), Type::Array(_) | Type::Window(_)) => {
                format!("&{}[{}]", source.name, self.index(WINDOW, 0))
            }
            (_, Type::Scalar(_) | Type::Struct(_)) => format!("&{}", source.name),
            _ => source.name,
        }
    }

    /// A value of any type that can be passed or assigned.
    pub(super) fn argument(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            Type::Scalar(scalar) => self.storable(scalar, depth),
            Type::Struct(index) if self.dice.one_in(4) => {
                format!("*{}", self.pointer(Type::StructPointer(index), false))
            }
            _ if ty.is_pointer() => self.pointer(ty, false),
            _ => {
                self.variable(|variable| variable.ty == ty)
                    .expect("each aggregate type has a global")
                    .name
            }
        }
    }
}

/// A conversion whose result is always defined.
fn convert(operand: &str, from: Scalar, to: Scalar) -> String {
    match to {
        _ if from == to => operand.to_owned(),
        Scalar::Integer { bits: 32 | 64, signed: false } if from.is_float() => {
            format!("({to})(tame({operand}) + 2e9)")
        }
        Scalar::Integer { bits, .. } if from.is_float() => {
            format!("({to})(i{})tame({operand})", bits.max(32))
        }
        _ => format!("({to}){operand}"),
    }
}
