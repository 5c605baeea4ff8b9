//! `--set` and `--dump`: registers and memory, by the names that a grader knows them by.

use cpu0_image::SymbolKind;
use cpu0_isa::{Endian, Reg, RegSet};
use cpu0_machine::Machine;
use cpu0_validator::Preset;

/// A piece of memory: `NAME`, `NAME+OFFSET` or `ADDRESS`, then perhaps `:BYTES`.
#[derive(Clone, Copy)]
pub struct Region {
    pub address: u32,
    /// What is left of the symbol from the address on, if it has a size.
    extent: Option<u32>,
    /// What may be set: the extent, or for a symbol without a size, all before the next one.
    room: Option<u32>,
    /// The size that was asked for.
    bytes: Option<u32>,
}

impl Region {
    fn parse(text: &str, machine: &Machine) -> Result<Region, String> {
        let unsigned = |text: &str| {
            integer(text)
                .and_then(|number| u32::try_from(number).ok())
                .ok_or(format!("`{text}` is not a number"))
        };
        let (place, bytes) = match text.rsplit_once(':').filter(|(rest, _)| !rest.ends_with(':')) {
            Some((place, bytes)) => (place, Some(unsigned(bytes)?)),
            None => (text, None),
        };
        if let Ok(address) = unsigned(place) {
            return Ok(Region { address, extent: None, room: None, bytes });
        }
        let (name, offset) = place.rsplit_once('+').unwrap_or((place, "0"));
        let offset = unsigned(offset)?;
        let symbol = machine.image().symbols.named(name).ok_or_else(|| {
            format!("the program has no symbol `{name}`; the linker drops those that nothing uses, and the optimiser folds constants")
        })?;
        let extent = (symbol.size > 0).then(|| symbol.size.saturating_sub(offset));
        let address = symbol.address.saturating_add(offset);
        let gap = machine.image().room_at(address).filter(|_| symbol.kind != SymbolKind::Absolute);
        Ok(Region { address, extent, room: extent.or(gap), bytes })
    }

    /// The region that `--dump=text` names, which lies in memory.
    pub fn to_dump(text: &str, machine: &Machine) -> Result<Region, String> {
        let region = Region::parse(text, machine)?;
        match machine.memory().contains(region.address, region.size()) {
            true => Ok(region),
            false => Err("that lies outside the memory".into()),
        }
    }

    pub fn size(self) -> u32 {
        self.bytes.or(self.extent).unwrap_or(4)
    }
}

/// Carries out `--set=assignment`, and says what that has set.
pub fn set(assignment: &str, machine: &mut Machine) -> Result<Preset, String> {
    let (place, values) = assignment.split_once('=').ok_or("expected PLACE=VALUE")?;
    let values = values.split(',').map(|text| value(text.trim(), machine));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let place = place.trim();
    match register(place).filter(|_| machine.image().symbols.named(place).is_none()) {
        Some(register) => set_register(register, &values, machine),
        None => set_memory(Region::parse(place, machine)?, &values, machine),
    }
}

enum Register {
    General(Reg),
    Hi,
    Lo,
    Pc,
}

/// A shell makes `$` awkward, so `a0`, `4` and `r4` will do for `$4`.
fn register(name: &str) -> Option<Register> {
    let name = name.strip_prefix('$').unwrap_or(name).to_ascii_lowercase();
    match name.as_str() {
        "hi" => Some(Register::Hi),
        "lo" => Some(Register::Lo),
        "pc" => Some(Register::Pc),
        _ => {
            let number = name.strip_prefix('r').filter(|rest| rest.parse::<u8>().is_ok());
            Reg::from_name(number.unwrap_or(&name)).map(Register::General)
        }
    }
}

fn set_register(
    register: Register,
    values: &[i128],
    machine: &mut Machine,
) -> Result<Preset, String> {
    let &[value] = values else { return Err("a register takes one value".into()) };
    let word = fitted(value, 4)? as u32;
    match register {
        Register::General(Reg::ZERO) => return Err("$zero is always 0".into()),
        Register::General(general) => machine.registers.set(general, word),
        Register::Hi => machine.registers.hi = word,
        Register::Lo => machine.registers.lo = word,
        Register::Pc => machine.set_pc(word),
    }
    Ok(Preset::Registers(match register {
        Register::General(general) => RegSet::of(general),
        Register::Hi => RegSet::HI,
        Register::Lo => RegSet::LO,
        Register::Pc => RegSet::EMPTY,
    }))
}

/// A single value fills a small symbol. Otherwise each takes a word, unless `:BYTES` says.
fn set_memory(region: Region, values: &[i128], machine: &mut Machine) -> Result<Preset, String> {
    // Eight bytes before the next symbol may well be a word and its padding.
    let size = region.extent.or(region.room.filter(|&room| room < 4));
    let whole = size.filter(|size| values.len() == 1 && matches!(size, 1 | 2 | 8));
    let width = region.bytes.or(whole).unwrap_or(4) as usize;
    if !matches!(width, 1 | 2 | 4 | 8) {
        return Err("a value takes 1, 2, 4 or 8 bytes".into());
    }
    let mut bytes = Vec::new();
    for &value in values {
        let value = fitted(value, width)?;
        match machine.memory().endian() {
            Endian::Big => bytes.extend(&value.to_be_bytes()[8 - width..]),
            Endian::Little => bytes.extend(&value.to_le_bytes()[..width]),
        }
    }
    if let Some(room) = region.room.filter(|&room| bytes.len() > room as usize) {
        return Err(format!("that is {} bytes, and the symbol has room for {room}", bytes.len()));
    }
    machine.write_memory(region.address, &bytes).ok_or("that lies outside the memory")?;
    Ok(Preset::Memory(region.address..region.address + bytes.len() as u32))
}

/// The bits of a value that fits `width` bytes, as a signed or as an unsigned number.
fn fitted(value: i128, width: usize) -> Result<u64, String> {
    let fits = (-1 << (8 * width - 1)..1 << (8 * width)).contains(&value);
    if fits { Ok(value as u64) } else { Err(format!("{value} does not fit {width} byte(s)")) }
}

fn value(text: &str, machine: &Machine) -> Result<i128, String> {
    let address = || machine.image().symbols.named(text).map(|symbol| symbol.address.into());
    integer(text)
        .or_else(address)
        .ok_or_else(|| format!("`{text}` is neither an integer nor a symbol"))
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let digits = digits.to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}
