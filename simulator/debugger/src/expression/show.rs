//! Values as text, in the notation of C's initializers.

use cpu0_image::Meaning;

use super::{Context, Object, Result, Scalar, Value};
use crate::source::{Type, TypeId};

/// A value shows at most this many elements and members, and a string this many characters.
const MOST_PARTS: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    /// As suits the type.
    Natural,
    Hexadecimal,
}

impl Context<'_> {
    pub fn show(&self, value: Value, radix: Radix) -> Result<String> {
        match value {
            Value::Object(object) => self.show_object(object, radix, &mut { MOST_PARTS }),
            Value::Register(register) => {
                let word = register.read(self.moment.machine);
                Ok(format!("{word:#010x} ({})", word as i32))
            }
            Value::Scalar(scalar) => Ok(self.show_scalar(scalar, TypeId::VOID, radix)),
        }
    }

    /// An object in the radix that suits it.
    pub fn show_whole(&self, object: Object) -> Result<String> {
        self.show(Value::Object(object), Radix::Natural)
    }

    /// The string at `address`, in quotes. It ends at a zero byte or after `longest` bytes.
    pub fn show_string(&self, address: u32, longest: u32) -> Option<String> {
        let memory = self.moment.machine.memory();
        let length = longest.min(MOST_PARTS + 1).min(memory.size().checked_sub(address)?);
        let bytes = memory.read(address, length)?;
        let text = bytes.split(|&byte| byte == 0).next()?;
        let (shown, rest) = text.split_at(text.len().min(MOST_PARTS as usize));
        Some(format!("\"{}\"{}", shown.escape_ascii(), if rest.is_empty() { "" } else { "..." }))
    }

    fn show_object(&self, object: Object, radix: Radix, fuel: &mut u32) -> Result<String> {
        let types = &self.program.types;
        match *types.plain(object.ty) {
            Type::Record { ref members, size: Some(_), .. } => {
                let parts =
                    members.iter().map(|member| (member.name.as_str(), object.part(member)));
                self.show_parts(parts, radix, fuel)
            }
            Type::Array { element, count: Some(count) } => {
                if types.is_character(element)
                    && radix == Radix::Natural
                    && let Some(text) = self.show_string(object.address, count)
                {
                    return Ok(text);
                }
                let stride = self.size(Object { ty: element, ..object })?;
                let address = |index: u32| object.address.wrapping_add(index.wrapping_mul(stride));
                let parts = (0..count)
                    .map(|at| ("", Object { ty: element, address: address(at), bits: None }));
                self.show_parts(parts, radix, fuel)
            }
            _ => Ok(self.show_scalar(self.scalar(Value::Object(object))?, object.ty, radix)),
        }
    }

    fn show_parts<'n>(
        &self,
        parts: impl Iterator<Item = (&'n str, Object)>,
        radix: Radix,
        fuel: &mut u32,
    ) -> Result<String> {
        let mut texts = Vec::new();
        for (name, part) in parts {
            let Some(left) = fuel.checked_sub(1) else {
                texts.push("...".into());
                break;
            };
            *fuel = left;
            let text = self.show_object(part, radix, fuel)?;
            texts.push(if name.is_empty() { text } else { format!("{name} = {text}") });
        }
        Ok(format!("{{{}}}", texts.join(", ")))
    }

    pub fn show_scalar(&self, scalar: Scalar, ty: TypeId, radix: Radix) -> String {
        let types = &self.program.types;
        match (scalar, types.plain(ty)) {
            (Scalar::Pointer { target, address }, _) => self.show_pointer(target, address),
            (Scalar::Float(number), Type::Base { size: 4, .. }) => format!("{:?}", number as f32),
            (Scalar::Float(number), _) => format!("{number:?}"),
            (Scalar::Integer(number @ 0..), _) if radix == Radix::Hexadecimal => {
                format!("{number:#x}")
            }
            (Scalar::Integer(number), _) if radix == Radix::Hexadecimal => {
                let size = types.size(ty).unwrap_or(if number < i32::MIN.into() { 8 } else { 4 });
                format!("{:#x}", number & ((1 << (8 * size.min(8))) - 1))
            }
            (Scalar::Integer(number @ (0 | 1)), Type::Base { meaning: Meaning::Boolean, .. }) => {
                (number == 1).to_string()
            }
            (Scalar::Integer(number), _) if types.is_character(ty) => {
                format!("{number} '{}'", (number as u8).escape_ascii())
            }
            (Scalar::Integer(number), Type::Enumeration { values, .. }) => {
                let named = values.iter().find(|value| value.1 == number);
                named.map_or_else(|| number.to_string(), |value| value.0.clone())
            }
            (Scalar::Integer(number), _) => number.to_string(),
        }
    }

    fn show_pointer(&self, target: TypeId, address: u32) -> String {
        let symbol = || Some(format!("<{}>", self.moment.machine.image().symbols.locate(address)?));
        let note = match address {
            0 => return "NULL".into(),
            _ if self.program.types.is_character(target) => self.show_string(address, u32::MAX),
            _ if address < self.moment.machine.image().end() => symbol(),
            _ => None,
        };
        format!("{address:#010x}{}", note.map(|note| format!(" {note}")).unwrap_or_default())
    }
}
