//! From the bytes of an object to a number, and back.

use cpu0_image::Meaning;
use cpu0_isa::{Endian, Reg};

use super::{Context, Object, Result, Scalar, Value};
use crate::source::{Bits, Type, TypeId};

/// The bytes that hold a scalar, as one number.
struct Field {
    whole: u128,
    size: usize,
    /// The scalar's place in `whole`.
    shift: u32,
    width: u32,
}

pub fn no_memory(address: u32) -> String {
    format!("there is no memory at {address:#010x}")
}

impl Context<'_> {
    /// Reads the value. An array becomes a pointer to its first element.
    pub fn scalar(&self, value: Value) -> Result<Scalar> {
        let object = match value {
            Value::Scalar(scalar) => return Ok(scalar),
            Value::Register(register) => {
                return Ok(Scalar::Integer((register.read(self.moment.machine) as i32).into()));
            }
            Value::Object(object) => object,
        };
        let address = object.address;
        match *self.program.types.plain(object.ty) {
            Type::Array { element, .. } => Ok(Scalar::Pointer { target: element, address }),
            Type::Function { .. } => Ok(Scalar::Pointer { target: object.ty, address }),
            _ => {
                let field = self.field(object)?;
                Ok(self.decode(object.ty, (field.whole >> field.shift) as u64, field.width))
            }
        }
    }

    /// The bytes that lie from the object's address on once `value` is assigned to it.
    pub fn assigned(&self, object: Object, value: Scalar) -> Result<Vec<u8>> {
        let image = self.moment.machine.image();
        if image.symbols.owner(object.address).is_some_and(|it| image.variable(it).is_constant) {
            return Err("that is never written, so the code may have its value built in".into());
        }
        let Field { whole, size, shift, width } = self.field(object)?;
        let bits = match self.program.types.plain(object.ty) {
            Type::Base { meaning: Meaning::Float, size: 4, .. } => {
                (value.float() as f32).to_bits().into()
            }
            Type::Base { meaning: Meaning::Float, .. } => value.float().to_bits().into(),
            Type::Base { meaning: Meaning::Boolean, .. } => value.is_true().into(),
            _ => value.integer() as u128,
        };
        let mask = ((1 << width) - 1) << shift;
        Ok(image.endian.bytes(whole & !mask | bits << shift & mask, size))
    }

    /// What a function that has just returned left as its result.
    pub fn result(&self, ty: TypeId) -> Option<Value> {
        let [first, second] =
            [Reg::V0, Reg::V1].map(|register| self.moment.machine.registers[register]);
        if let Type::Record { .. } = self.program.types.plain(ty) {
            return Some(Value::Object(Object { ty, address: first, bits: None }));
        }
        let size = self.program.types.size(ty).filter(|size| (1..=8).contains(size))?;
        let bits = match size {
            8 if self.is_big_endian() => u64::from(first) << 32 | u64::from(second),
            _ => u64::from(second) << 32 | u64::from(first),
        };
        Some(Value::Scalar(self.decode(ty, bits, 8 * size)))
    }

    /// How many bytes the object touches.
    pub fn size(&self, object: Object) -> Result<u32> {
        let types = &self.program.types;
        let size = object.bits.map(|bits| (bits.skipped + bits.width).div_ceil(8));
        size.or_else(|| types.size(object.ty))
            .ok_or_else(|| format!("`{}` has no known size", types.spell(object.ty, "")))
    }

    fn is_big_endian(&self) -> bool {
        self.moment.machine.memory().endian() == Endian::Big
    }

    fn field(&self, object: Object) -> Result<Field> {
        let types = &self.program.types;
        let (Type::Base { .. } | Type::Enumeration { .. } | Type::Pointer(_)) =
            types.plain(object.ty)
        else {
            let ty = types.spell(object.ty, "");
            return Err(format!("`{ty}` is neither a number nor a pointer"));
        };
        let (size, memory) = (self.size(object)?, self.moment.machine.memory());
        let bytes = memory.read(object.address, size).ok_or_else(|| no_memory(object.address))?;
        let Bits { skipped, width } = object.bits.unwrap_or(Bits { skipped: 0, width: 8 * size });
        let shift = if self.is_big_endian() { 8 * size - skipped - width } else { skipped };
        Ok(Field { whole: memory.endian().number(&bytes), size: size as usize, shift, width })
    }

    /// Only the lowest `width` bits count.
    fn decode(&self, ty: TypeId, bits: u64, width: u32) -> Scalar {
        let (raised, unused) = (bits << (64 - width), 64 - width);
        let meaning = match self.program.types.plain(ty) {
            &Type::Pointer(target) => return Scalar::Pointer { target, address: bits as u32 },
            Type::Base { meaning, .. } => *meaning,
            Type::Enumeration { values, .. } if values.iter().any(|it| it.1 < 0) => Meaning::Signed,
            _ => Meaning::Unsigned,
        };
        match meaning {
            Meaning::Float if width == 32 => Scalar::Float(f32::from_bits(bits as u32).into()),
            Meaning::Float => Scalar::Float(f64::from_bits(bits)),
            Meaning::Signed | Meaning::Signless => {
                Scalar::Integer((raised as i64 >> unused).into())
            }
            _ => Scalar::Integer((raised >> unused).into()),
        }
    }
}
