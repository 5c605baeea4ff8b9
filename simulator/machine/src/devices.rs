//! The timer, the keyboard, the LEDs, the switches and the display, as `docs/devices.md` has them.
//!
//! No device is clocked. Its state is a function of the cycle count, and [`Devices::advance`] works
//! that out whenever somebody looks. So idle devices cost nothing, and it makes no difference how
//! often they are looked at.

use std::collections::VecDeque;
use std::sync::Arc;

use cpu0_isa::{Class, Endian};

use crate::interrupts::{Line, Source};
use crate::{Machine, Memory, Stop, Verdict};

pub const DISPLAY: u32 = 0xff10_0000;
pub const DISPLAY_WIDTH: u32 = 128;
pub const DISPLAY_HEIGHT: u32 = 96;
const DISPLAY_BYTES: u32 = 4 * DISPLAY_WIDTH * DISPLAY_HEIGHT;

/// The registers, by address and under the names of `<cpu0/devices.h>`.
#[derive(Clone, Copy, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[repr(u32)]
enum Port {
    TimerCycles = 0xff00_0100,
    TimerCyclesHigh = 0xff00_0104,
    TimerPeriod = 0xff00_0108,
    TimerStatus = 0xff00_010c,
    TimerControl = 0xff00_0110,
    KeyboardData = 0xff00_0200,
    KeyboardStatus = 0xff00_0204,
    KeyboardControl = 0xff00_0208,
    Leds = 0xff00_0300,
    Switches = 0xff00_0304,
}

/// What a person does to the devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Key(u8),
    /// Sets all 32.
    Switches(u32),
}

/// Inputs, each with the cycle at which it comes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script(Arc<[(u64, Input)]>);

/// Those of one cycle keep their order.
impl FromIterator<(u64, Input)> for Script {
    fn from_iter<I: IntoIterator<Item = (u64, Input)>>(inputs: I) -> Script {
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort_by_key(|&(cycle, _)| cycle);
        Script(inputs.into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Devices {
    script: Script,
    /// How many of its inputs have come.
    scripted: usize,
    period: u32,
    next_tick: Option<u64>,
    /// The cycle of the earliest tick that has not been acknowledged.
    tick: Option<u64>,
    /// Those that have not been read, each with the cycle at which it came.
    keys: VecDeque<(u64, u8)>,
    /// By [`Source`].
    pub(crate) lines: [Line; 2],
    leds: u32,
    switches: u32,
    /// Made by the first access, so that a snapshot need not copy an unused one.
    display: Option<Memory>,
}

impl Devices {
    pub(crate) fn new(script: Script) -> Devices {
        let mut devices = Devices { script, ..Devices::default() };
        devices.advance(0);
        devices
    }

    pub fn leds(&self) -> u32 {
        self.leds
    }

    pub fn switches(&self) -> u32 {
        self.switches
    }

    /// The keys that the program has yet to read, the oldest first.
    pub fn waiting_keys(&self) -> impl Iterator<Item = u8> {
        self.keys.iter().map(|&(_, key)| key)
    }

    /// The cycle of the timer's next tick, if it runs.
    pub fn next_tick(&self) -> Option<u64> {
        self.next_tick
    }

    pub fn line(&self, source: Source) -> &Line {
        &self.lines[source as usize]
    }

    /// Red, green and blue of each pixel, row by row from the top left.
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        (0..DISPLAY_BYTES).step_by(4).map(|offset| {
            let word = self.display.as_ref().and_then(|display| display.word(offset));
            let [_, colour @ ..] = word.unwrap_or(0).to_be_bytes();
            colour
        })
    }

    /// The cycle since which a device has been ready: what its status register tells.
    pub fn ready_since(&self, source: Source) -> Option<u64> {
        match source {
            Source::Timer => self.tick,
            Source::Keyboard => self.keys.front().map(|&(cycle, _)| cycle),
        }
    }

    /// The earliest cycle at which a device may be ready, if the program leaves it alone.
    pub(crate) fn due(&self, source: Source) -> Option<u64> {
        self.ready_since(source).or(match source {
            Source::Timer => self.next_tick,
            Source::Keyboard => self.script.0.get(self.scripted).map(|&(cycle, _)| cycle),
        })
    }

    /// Lets all happen that is due by the cycle `now`.
    pub(crate) fn advance(&mut self, now: u64) {
        while let Some(&(cycle, input)) = self.script.0.get(self.scripted).filter(|it| it.0 <= now)
        {
            self.scripted += 1;
            self.receive(input, cycle);
        }
        if let Some(tick) = self.next_tick.filter(|&tick| tick <= now) {
            let period = u64::from(self.period);
            self.tick.get_or_insert(tick);
            self.next_tick = Some(now + period - (now - tick) % period);
        }
    }

    fn receive(&mut self, input: Input, cycle: u64) {
        match input {
            Input::Key(key) => self.keys.push_back((cycle, key)),
            Input::Switches(switches) => self.switches = switches,
        }
    }

    fn read(&mut self, port: Port, now: u64) -> u32 {
        match port {
            Port::TimerCycles => now as u32,
            Port::TimerCyclesHigh => (now >> 32) as u32,
            Port::TimerPeriod => self.period,
            Port::TimerStatus => self.tick.is_some().into(),
            Port::TimerControl => self.line(Source::Timer).is_enabled().into(),
            Port::KeyboardData => {
                self.acknowledge(Source::Keyboard, now);
                self.keys.pop_front().map_or(0, |(_, key)| key.into())
            }
            Port::KeyboardStatus => (!self.keys.is_empty()).into(),
            Port::KeyboardControl => self.line(Source::Keyboard).is_enabled().into(),
            Port::Leds => self.leds,
            Port::Switches => self.switches,
        }
    }

    /// Fails if the register can only be read.
    fn write(&mut self, port: Port, value: u32, now: u64) -> Option<()> {
        match port {
            Port::TimerPeriod => {
                self.period = value;
                self.next_tick = (value > 0).then(|| now + u64::from(value));
                self.write(Port::TimerStatus, 0, now)?;
            }
            Port::TimerStatus => {
                self.acknowledge(Source::Timer, now);
                self.tick = None;
            }
            Port::TimerControl => self.lines[Source::Timer as usize].control(value, now),
            Port::KeyboardControl => self.lines[Source::Keyboard as usize].control(value, now),
            Port::Leds => self.leds = value,
            Port::TimerCycles | Port::TimerCyclesHigh | Port::Switches => return None,
            Port::KeyboardData | Port::KeyboardStatus => return None,
        }
        Some(())
    }

    fn display(&mut self, endian: Endian) -> &mut Memory {
        self.display.get_or_insert_with(|| {
            let mut black = Memory::new(DISPLAY_BYTES, endian).expect("a display is small");
            black.clear(0, DISPLAY_BYTES);
            black
        })
    }
}

impl Machine {
    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    /// Presses a key or sets the switches, between two instructions.
    pub fn give(&mut self, input: Input) {
        self.devices.receive(input, self.cycles());
    }

    /// A load from outside memory.
    #[cold]
    pub(crate) fn load_from_device<const SIZE: usize>(
        &mut self,
        address: u32,
    ) -> Result<u32, Stop> {
        let (size, now) = (SIZE as u32, self.cycles());
        let value = match self.display_offset(address, size) {
            Some(offset) => self.devices.display(self.memory.endian()).load::<SIZE>(offset),
            None => self.port(address, size).map(|port| self.devices.read(port, now)),
        };
        value.ok_or_else(|| self.bad_address(address, size, Class::Load))
    }

    /// A store outside memory, and neither to the console nor to the service port.
    #[cold]
    pub(crate) fn store_to_device<const SIZE: usize>(
        &mut self,
        address: u32,
        value: u32,
    ) -> Verdict {
        let (size, now) = (SIZE as u32, self.cycles());
        let stored = match self.display_offset(address, size) {
            Some(offset) => self.devices.display(self.memory.endian()).store::<SIZE>(offset, value),
            None => self.port(address, size).and_then(|port| self.devices.write(port, value, now)),
        };
        stored.ok_or_else(|| self.bad_address(address, size, Class::Store))
    }

    fn display_offset(&self, address: u32, size: u32) -> Option<u32> {
        let is_usable = !self.config.bare && address.is_multiple_of(size);
        address.checked_sub(DISPLAY).filter(|&offset| is_usable && offset < DISPLAY_BYTES)
    }

    /// The register that an access reaches. The access may change when the next interrupt is due,
    /// so it ends the interpreter's stretch.
    fn port(&mut self, address: u32, size: u32) -> Option<Port> {
        let port = Port::from_repr(address).filter(|_| size == 4 && !self.config.bare)?;
        self.devices.advance(self.cycles());
        self.deadline = 0;
        Some(port)
    }

    /// Why an access at or near a device has failed.
    pub(crate) fn device_complaint(&self, address: u32, size: u32) -> Option<String> {
        let from_display = address.wrapping_sub(DISPLAY) as i32;
        let is_near_display = from_display.unsigned_abs() < 16 * DISPLAY_BYTES;
        let (name, rule) = match Port::from_repr(address & !3) {
            Some(port) if size == 4 && address.is_multiple_of(4) => {
                (port.to_string(), "can only be read")
            }
            Some(port) => (port.to_string(), "takes only whole words"),
            None if (0..DISPLAY_BYTES as i32).contains(&from_display) => {
                ("the display".into(), "takes only aligned accesses")
            }
            None if is_near_display && !self.config.bare => {
                let row = from_display.div_euclid(4 * DISPLAY_WIDTH as i32);
                return Some(format!("in row {row} of a display that has {DISPLAY_HEIGHT}"));
            }
            None => return None,
        };
        let rule = if self.config.bare { "the bare machine lacks" } else { rule };
        Some(format!("{name}, which {rule}"))
    }
}
