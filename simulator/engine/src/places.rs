//! `--set` and `--dump`: registers and memory, by the names that a grader knows them by.

use cpu0_image::{Element, Image, Shape, SymbolKind, Variable};
use cpu0_isa::Reg;
use cpu0_machine::Machine;
use cpu0_text::Number;
use cpu0_validator::Preset;
use cpu0_views::Dump;

use crate::register::Register;

/// A piece of memory: `NAME`, `NAME+OFFSET` or `ADDRESS`, then perhaps `:TYPE` or `:BYTES`.
struct Place<'a> {
    /// Without the colon and what follows it.
    text: &'a str,
    address: u32,
    variable: Option<Variable<'a>>,
    ty: Option<Element>,
    bytes: Option<u32>,
}

impl<'a> Place<'a> {
    fn parse(text: &'a str, image: &'a Image) -> Result<Place<'a>, String> {
        let parts = text.rsplit_once(':').filter(|(rest, _)| !rest.ends_with(':'));
        let (text, suffix) = parts.unwrap_or((text, ""));
        let (ty, bytes) = (Element::named(suffix), unsigned(suffix));
        if parts.is_some() && ty.is_none() && bytes.is_none() {
            let examples = "short, uint32_t or double";
            return Err(format!("`{suffix}` is neither a size nor a type such as {examples}"));
        }
        if let Some(address) = unsigned(text) {
            return Ok(Place { text, address, variable: None, ty, bytes });
        }
        let (name, offset) = text.rsplit_once('+').unwrap_or((text, "0"));
        let offset = unsigned(offset).ok_or_else(|| format!("`{offset}` is not a number"))?;
        let variable = image.variable_named(name)?;
        let address = variable.symbol.address.saturating_add(offset);
        Ok(Place { text, address, variable: Some(variable), ty, bytes })
    }

    /// What is left of the symbol from the address on, if it has a size.
    fn extent(&self) -> Option<u32> {
        let symbol = self.variable.as_ref()?.symbol;
        (symbol.size > 0).then(|| symbol.size.saturating_sub(self.address - symbol.address))
    }

    /// What may be set: the extent, or for a symbol without a size, all before the next one.
    fn room(&self, image: &Image) -> Option<u32> {
        let is_address = self.variable.as_ref()?.symbol.kind != SymbolKind::Absolute;
        self.extent().or_else(|| image.room_at(self.address).filter(|_| is_address))
    }

    /// The type that was stated, or else the variable's own, if an element starts at the address.
    fn element(&self) -> Option<Element> {
        self.ty.or_else(|| {
            let Variable { symbol, shape, .. } = self.variable.as_ref()?;
            shape.element().filter(|it| (self.address - symbol.address).is_multiple_of(it.size))
        })
    }

    /// The type in which to write `count` values.
    fn element_to_set(&self, count: usize, image: &Image) -> Result<Element, String> {
        if let Some(bytes) = self.bytes {
            return Element::of_size(bytes).ok_or("a value takes 1, 2, 4 or 8 bytes".into());
        }
        let is_untyped = self.variable.as_ref().is_none_or(|it| it.shape == Shape::Label);
        // Eight bytes before the next symbol may well be a word and its padding.
        let small = self.extent().or(self.room(image).filter(|&room| room < 4));
        let filling = small.filter(|_| count == 1).and_then(Element::of_size);
        self.element().or(is_untyped.then(|| filling.unwrap_or(Element::WORD))).ok_or_else(|| {
            let examples = format!("{0}:int, {0}:short or {0}:double", self.text);
            format!("no one type is known there; state it, as in {examples}")
        })
    }
}

/// The memory that `--dump` is to show.
#[derive(Clone, Copy)]
pub struct Region {
    address: u32,
    size: u32,
    element: Option<Element>,
}

impl Region {
    /// The region that `--dump=text` names, which lies in memory.
    pub fn to_dump(text: &str, machine: &Machine) -> Result<Region, String> {
        let place = Place::parse(text, machine.image())?;
        let (address, element) = (place.address, place.element());
        let size = place.bytes.or(place.extent()).unwrap_or(element.unwrap_or(Element::WORD).size);
        if !machine.memory().contains(address, size) {
            return Err("that lies outside the memory".into());
        }
        // Beyond the symbol lie other types.
        let is_inside =
            place.ty.is_some() || place.room(machine.image()).is_some_and(|room| size <= room);
        let element = element.filter(|it| is_inside && size.is_multiple_of(it.size));
        Ok(Region { address, size, element })
    }

    pub fn dump(self, machine: &Machine) -> Dump {
        let bytes = machine.memory().read(self.address, self.size).expect("it lies in memory");
        Dump::new(self.address, bytes, machine.memory().endian(), self.element)
    }
}

/// Carries out `--set=assignment`, and says what that has set.
pub fn set(assignment: &str, machine: &mut Machine) -> Result<Preset, String> {
    let (place, values) = assignment.split_once('=').ok_or("expected PLACE=VALUE")?;
    let values = values.split(',').map(|text| value(text.trim(), machine.image()));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let place = place.trim();
    let Some(register) = Register::named(place).filter(|_| !machine.image().knows(place)) else {
        return set_memory(place, &values, machine);
    };
    let [value] = values[..] else { return Err("a register takes one value".into()) };
    let endian = machine.memory().endian();
    let word = endian.word(Element::WORD.encode(value, endian)?.try_into().expect("it is a word"));
    if register == Register::General(Reg::ZERO) {
        return Err("$zero is always 0".into());
    }
    Ok(register.write(machine, word))
}

fn set_memory(text: &str, values: &[Number], machine: &mut Machine) -> Result<Preset, String> {
    let image = machine.image();
    let place = Place::parse(text, image)?;
    if place.variable.as_ref().is_some_and(|variable| variable.is_constant) {
        let name = place.text;
        return Err(format!(
            "`{name}` is never written, so the code may have its value built in; make it a global \
             that is neither `static` nor `const`"
        ));
    }
    let element = place.element_to_set(values.len(), image)?;
    let bytes = values.iter().map(|&value| element.encode(value, image.endian));
    let (address, bytes) = (place.address, bytes.collect::<Result<Vec<_>, _>>()?.concat());
    if let Some(room) = place.room(image).filter(|&room| bytes.len() > room as usize) {
        return Err(format!("that is {} bytes, and the symbol has room for {room}", bytes.len()));
    }
    machine.write_memory(address, &bytes).ok_or("that lies outside the memory")?;
    Ok(Preset::Memory(address..address + bytes.len() as u32))
}

/// A symbol stands for its address.
fn value(text: &str, image: &Image) -> Result<Number, String> {
    if image.knows(text) {
        return Ok(Number::Integer(image.variable_named(text)?.symbol.address.into()));
    }
    cpu0_text::number(text).ok_or_else(|| format!("`{text}` is neither a number nor a symbol"))
}

fn unsigned(text: &str) -> Option<u32> {
    let Number::Integer(integer) = cpu0_text::number(text)? else { return None };
    integer.try_into().ok()
}
