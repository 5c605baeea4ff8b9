//! The type of a number in memory.

use cpu0_isa::Endian;
use cpu0_text::Number;

/// A scalar variable, or an element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// As C or the assembler spells it.
    pub name: &'static str,
    /// In bytes.
    pub size: u32,
    pub meaning: Meaning,
}

/// How to read an element's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Signed,
    Unsigned,
    /// An integer whose sign is not known.
    Signless,
    Boolean,
    Float,
    Pointer,
}

/// The size, the meaning, and the names, of which the first is shown.
const ELEMENTS: [(u32, Meaning, &[&str]); 16] = [
    (1, Meaning::Signless, &["byte"]),
    (2, Meaning::Signless, &["half"]),
    (4, Meaning::Signless, &["word"]),
    (8, Meaning::Signless, &["quad"]),
    (1, Meaning::Signed, &["char", "int8_t", "signed char"]),
    (2, Meaning::Signed, &["short", "int16_t"]),
    (4, Meaning::Signed, &["int", "int32_t", "long"]),
    (8, Meaning::Signed, &["long long", "int64_t"]),
    (1, Meaning::Unsigned, &["unsigned char", "uint8_t"]),
    (2, Meaning::Unsigned, &["unsigned short", "uint16_t"]),
    (4, Meaning::Unsigned, &["unsigned", "uint32_t", "unsigned int", "unsigned long"]),
    (8, Meaning::Unsigned, &["unsigned long long", "uint64_t"]),
    (1, Meaning::Boolean, &["_Bool", "bool"]),
    (4, Meaning::Float, &["float"]),
    (8, Meaning::Float, &["double", "long double"]),
    (4, Meaning::Pointer, &["pointer"]),
];

impl Element {
    pub const WORD: Element = Element { name: "word", size: 4, meaning: Meaning::Signless };

    pub fn named(name: &str) -> Option<Element> {
        let &(size, meaning, names) = ELEMENTS.iter().find(|it| it.2.contains(&name))?;
        Some(Element { name: names[0], size, meaning })
    }

    /// An integer of that many bytes, of which no more is known.
    pub fn of_size(size: u32) -> Option<Element> {
        Element::named(ELEMENTS.iter().find(|it| it.0 == size)?.2[0])
    }

    /// The bytes of a value, converted as C would. An integer must fit, as signed or as unsigned.
    pub fn encode(self, value: Number, endian: Endian) -> Result<Vec<u8>, String> {
        let (name, size) = (self.name, self.size as usize);
        let (float, single) = match value {
            Number::Integer(integer) => (integer as f64, integer as f32),
            Number::Float(float) => (float, float as f32),
        };
        let range = -1 << (8 * size - 1)..1 << (8 * size);
        let fits_single = single.is_finite() == float.is_finite();
        let misfit = |number: String| Err(format!("{number} does not fit the type {name}"));
        let bits = match (self.meaning, value) {
            (Meaning::Boolean, _) => u64::from(float != 0.0),
            (Meaning::Float, _) if size == 8 => float.to_bits(),
            (Meaning::Float, _) if fits_single => single.to_bits().into(),
            (_, Number::Integer(integer)) if range.contains(&integer) => integer as u64,
            (_, Number::Integer(integer)) => return misfit(integer.to_string()),
            (_, Number::Float(_)) => return misfit(format!("{float:?}")),
        };
        Ok(endian.bytes(bits.into(), size))
    }

    /// The value of one element's bytes. `None` if that depends on a sign which is not known.
    pub fn decode(self, bytes: &[u8], endian: Endian) -> Option<Number> {
        let bits = endian.number(bytes) as u64;
        let modulus = 1 << (8 * self.size);
        let has_top_bit = i128::from(bits) >= modulus / 2;
        Some(match self.meaning {
            Meaning::Float if self.size == 4 => Number::Float(f32::from_bits(bits as u32).into()),
            Meaning::Float => Number::Float(f64::from_bits(bits)),
            Meaning::Signless if has_top_bit => return None,
            Meaning::Signed if has_top_bit => Number::Integer(i128::from(bits) - modulus),
            _ => Number::Integer(bits.into()),
        })
    }
}
