//! Arithmetic on numbers and pointers.

use std::cmp::Ordering;

use super::value::{Result, Scalar};
use crate::source::Types;

impl Scalar {
    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    pub fn float(self) -> f64 {
        match self {
            Scalar::Float(number) => number,
            _ => self.integer() as f64,
        }
    }

    /// A fraction is cut off.
    pub fn integer(self) -> i128 {
        match self {
            Scalar::Integer(number) => number,
            Scalar::Float(number) => number as i128,
            Scalar::Pointer { address, .. } => address.into(),
        }
    }

    pub fn address(self) -> Result<u32> {
        match (self, self.integer()) {
            (Scalar::Float(number), _) => Err(format!("{number} is not an address")),
            (_, number @ -0x8000_0000..=0xffff_ffff) => Ok(number as u32),
            (_, number) => Err(format!("{number} is not an address")),
        }
    }
}

pub fn unary(operator: &str, operand: Scalar) -> Result<Scalar> {
    Ok(match (operator, operand) {
        ("!", _) => Scalar::Integer((!operand.is_true()).into()),
        ("+", _) => operand,
        ("-", Scalar::Float(number)) => Scalar::Float(-number),
        ("-", Scalar::Integer(number)) => Scalar::Integer(number.saturating_neg()),
        ("~", Scalar::Integer(number)) => Scalar::Integer(!number),
        _ => return Err(format!("`{operator}` needs an integer")),
    })
}

pub fn binary(operator: &str, left: Scalar, right: Scalar, types: &Types) -> Result<Scalar> {
    use Scalar::{Float, Integer, Pointer};
    let is_float = matches!((left, right), (Float(_), _) | (_, Float(_)));
    let order = match is_float {
        true => left.float().partial_cmp(&right.float()),
        false => Some(left.integer().cmp(&right.integer())),
    };
    if let Some(holds) = compare(operator, order) {
        return Ok(Integer(holds.into()));
    }
    let stride = |target| types.size(target).unwrap_or(1).max(1);
    Ok(match (operator, left, right) {
        ("+", Pointer { target, address }, Integer(count))
        | ("+", Integer(count), Pointer { target, address }) => {
            let offset = (count as u32).wrapping_mul(stride(target));
            Pointer { target, address: address.wrapping_add(offset) }
        }
        ("-", Pointer { .. }, Integer(count)) => {
            binary("+", left, Integer(count.wrapping_neg()), types)?
        }
        ("-", Pointer { target, .. }, Pointer { .. }) => {
            Integer((left.integer() - right.integer()) / i128::from(stride(target)))
        }
        _ if is_float => Float(on_floats(operator, left.float(), right.float())?),
        _ => Integer(on_integers(operator, left.integer(), right.integer())?),
    })
}

fn compare(operator: &str, order: Option<Ordering>) -> Option<bool> {
    Some(match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

fn on_floats(operator: &str, left: f64, right: f64) -> Result<f64> {
    Ok(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return Err(format!("`{operator}` needs integers")),
    })
}

fn on_integers(operator: &str, left: i128, right: i128) -> Result<i128> {
    let count = u32::try_from(right).ok().filter(|&count| count < 127);
    let result = match operator {
        "/" | "%" if right == 0 => return Err("division by zero".into()),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "<<" => count.and_then(|count| left.checked_mul(1 << count)),
        ">>" => count.map(|count| left >> count),
        "&" => Some(left & right),
        "|" => Some(left | right),
        _ => Some(left ^ right),
    };
    result.ok_or_else(|| format!("{left} {operator} {right} is out of range"))
}
