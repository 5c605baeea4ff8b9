//! A piece of memory at the end of a run.

use std::fmt;

use cpu0_image::Element;
use cpu0_isa::Endian;
use cpu0_text::Number;
use itertools::Itertools;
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

#[derive(Clone, Copy, Debug, derive_more::Display)]
enum Value {
    Integer(i128),
    #[display("{_0:?}")]
    Single(f32),
    #[display("{_0:?}")]
    Double(f64),
}

impl Dump {
    /// The `bytes` from `address` on, which hold whole elements.
    pub fn new(address: u32, bytes: Vec<u8>, endian: Endian, element: Option<Element>) -> Dump {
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
        Dump { address, words, r#type: element.map(|element| element.name), values, bytes }
    }
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, address) in self.bytes.chunks(16).zip((self.address..).step_by(16)) {
            writeln!(f, "  {address:08x}  {:02x}", row.iter().format(" "))?;
        }
        let Some((ty, values)) = self.r#type.zip(self.values.as_ref()) else { return Ok(()) };
        writeln!(f, "  as {ty}: {}", values.iter().join(", "))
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
