//! The commands that show the devices, and work the keyboard and the switches.

use cpu0_sim::{Input, Source};
use cpu0_text::Number;

use super::Prompt;
use crate::expression::Result;

impl Prompt<'_> {
    pub(super) fn devices(&self) -> Result<String> {
        if self.run.machine().config().bare {
            return Err("the bare machine has no devices".into());
        }
        let devices = self.run.devices();
        let [timer, keyboard] = Source::ALL.map(|source| {
            let ready = if devices.ready_since(source).is_some() { "ready" } else { "not ready" };
            let control = if devices.line(source).is_enabled() { "on" } else { "off" };
            format!("{ready}, interrupt {control}")
        });
        let tick =
            devices.next_tick().map_or("stopped".into(), |at| format!("ticks at cycle {at}"));
        let keys = Vec::from_iter(devices.waiting_keys());
        let (keys, leds, switches) = (keys.escape_ascii(), devices.leds(), devices.switches());
        Ok(format!(
            "timer     {timer}, {tick}\nkeyboard  {keyboard}, holds \"{keys}\"\n\
             leds      {leds:#010x}\nswitches  {switches:#010x}\n"
        ))
    }

    pub(super) fn press(&mut self, text: &str) -> Result<String> {
        let keys = match text {
            "Enter" => "\n",
            "Space" => " ",
            _ => text,
        };
        self.give(keys.bytes().map(Input::Key))
    }

    pub(super) fn set_switches(&mut self, text: &str) -> Result<String> {
        match cpu0_text::number(text) {
            Some(Number::Integer(number @ 0..=0xffff_ffff)) => {
                self.give([Input::Switches(number as u32)].into_iter())
            }
            _ => Err(format!("`{text}` is not a number of 32 bits, such as 5 or 0b101")),
        }
    }

    fn give(&mut self, mut inputs: impl Iterator<Item = Input>) -> Result<String> {
        self.devices()?;
        if !inputs.all(|input| self.run.give(input)) {
            return Err("the program has ended".into());
        }
        self.devices()
    }
}
