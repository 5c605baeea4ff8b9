//! A piece of memory at the end of a run.

use std::fmt;

use cpu0_image::Element;
use cpu0_machine::Machine;
use cpu0_text::Number;
use serde::{Serialize, Serializer};

/// Memory as bytes, as words, and as the values that it holds.
#[derive(Clone, Debug, Serialize)]
pub struct Dump {
    address: u32,
    bytes: Vec<u8>,
    /// The whole words among the bytes, in the program's byte order.
    words: Vec<u32>,
    r#type: Option<&'static str>,
    values: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Debug)]
enum Value {
    Integer(i128),
    Single(f32),
    Double(f64),
}

impl Dump {
    /// `size` holds whole elements. Fails if the bytes are not all in memory.
    pub fn new(
        machine: &Machine,
        address: u32,
        size: u32,
        element: Option<Element>,
    ) -> Option<Dump> {
        let bytes = machine.memory().read(address, size)?;
        let endian = machine.memory().endian();
        let words = bytes.as_chunks().0.iter().map(|&word| endian.word(word)).collect();
        let values = element.and_then(|element| {
            let value = |bytes| {
                Some(match element.decode(bytes, endian)? {
                    Number::Integer(integer) => Value::Integer(integer),
                    Number::Float(float) if element.size == 4 => Value::Single(float as f32),
                    Number::Float(float) => Value::Double(float),
                })
            };
            bytes.chunks_exact(element.size as usize).map(value).collect()
        });
        Some(Dump { address, words, r#type: element.map(|element| element.name), values, bytes })
    }
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, address) in self.bytes.chunks(16).zip((self.address..).step_by(16)) {
            write!(f, "  {address:08x} ")?;
            row.iter().try_for_each(|byte| write!(f, " {byte:02x}"))?;
            writeln!(f)?;
        }
        let Some((ty, values)) = self.r#type.zip(self.values.as_ref()) else { return Ok(()) };
        writeln!(f, "  as {ty}: {}", Vec::from_iter(values.iter().map(Value::to_string)).join(", "))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Integer(integer) => write!(f, "{integer}"),
            Value::Single(float) => write!(f, "{float:?}"),
            Value::Double(float) => write!(f, "{float:?}"),
        }
    }
}

/// JSON has no number for an infinity or a NaN, so those become strings.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Value::Integer(integer) => out.serialize_i128(integer),
            Value::Single(float) if float.is_finite() => out.serialize_f32(float),
            Value::Double(float) if float.is_finite() => out.serialize_f64(float),
            _ => out.collect_str(self),
        }
    }
}
