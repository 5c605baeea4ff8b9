//! What is shown of the devices: their part of the summary, and the display as a picture.

use std::collections::BTreeMap;
use std::fmt;

use cpu0_machine::{DISPLAY_HEIGHT, DISPLAY_WIDTH, Devices, Source, Waits};
use serde::Serialize;

use crate::grouped;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct DeviceSummary {
    leds: u32,
    switches: u32,
    /// By source.
    interrupts: BTreeMap<&'static str, Interrupts>,
}

#[derive(Clone, Debug, Serialize)]
struct Interrupts {
    taken: u64,
    latency: Option<Spread>,
    response: Option<Spread>,
}

/// In cycles.
#[derive(Clone, Copy, Debug, Serialize)]
struct Spread {
    least: u64,
    mean: f64,
    most: u64,
}

impl Spread {
    fn of(Waits { count, total, least, most }: Waits) -> Option<Spread> {
        (count > 0).then(|| Spread { least, mean: total as f64 / count as f64, most })
    }
}

impl DeviceSummary {
    pub fn new(devices: &Devices) -> DeviceSummary {
        let interrupts = Source::ALL.map(|source| {
            let line = devices.line(source);
            let [latency, response] = [line.latency, line.response].map(Spread::of);
            (source.into(), Interrupts { taken: line.latency.count, latency, response })
        });
        let (leds, switches) = (devices.leds(), devices.switches());
        DeviceSummary { leds, switches, interrupts: interrupts.into() }
    }
}

/// Rows of the statistics, for the sources that have interrupted.
impl fmt::Display for DeviceSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, source) in self.interrupts.iter().filter(|(_, source)| source.taken > 0) {
            writeln!(f, "{:<28}{:>16}", format!("{name} interrupts"), grouped(source.taken))?;
            for (name, spread) in [("latency", source.latency), ("response", source.response)] {
                let Some(Spread { least, mean, most }) = spread else { continue };
                let (name, least, most) = (format!("mean {name}"), grouped(least), grouped(most));
                writeln!(f, "  {name:<26}{mean:>16.1}   {least} to {most} cycles")?;
            }
        }
        Ok(())
    }
}

/// The display as a PNG file, pixel for pixel.
pub fn display_png(devices: &Devices) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, DISPLAY_WIDTH, DISPLAY_HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = Vec::from_iter(devices.pixels().flatten());
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.expect("the pixels fill the picture, and memory takes every write");
    file
}
