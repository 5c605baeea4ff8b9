//! How a lab builds and runs a program, whether the student's or the teacher's.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu0_driver::{Compiler, Host, Input};
use cpu0_sim::{Captured, Confinement, Limit, Model, Run, Stop};
use itertools::Itertools;

use super::file::{Description, Entry};
use super::sources::Shelf;
use crate::frame::Failure;

const MOST_OUTPUT: u64 = 1 << 20;

pub struct Rules {
    pub description: Description,
    pub shelf: Arc<Shelf>,
    /// The objects of `link`.
    pub linked: Vec<Input>,
    pub solution: Vec<Input>,
    pub model: Model,
}

/// `output`, `status` and places in memory, each with its value as text.
pub type Results = BTreeMap<String, String>;

pub struct Observed {
    pub results: Results,
    pub cycles: u64,
}

impl Rules {
    pub fn budget(&self, entry: &Entry) -> u64 {
        entry.cycles.unwrap_or(*self.description.cycles.get_ref())
    }

    pub fn build(
        &self,
        inputs: &[Input],
        host: Arc<dyn Host>,
        entry: &Entry,
    ) -> Result<Vec<u8>, Failure> {
        let call = entry.call.iter().map(|call| format!("--call={call}"));
        let flags = self.description.flags.iter().cloned().chain(call).chain(["-g".into()]);
        let inputs = [inputs, &self.linked].concat();
        let linked = cpu0_driver::Options::from_flags(flags)
            .and_then(|options| Compiler::with_host(options, host).link(&inputs));
        linked.map(|executable| executable.to_elf()).map_err(Failure::of_build)
    }

    pub fn run(
        &self,
        executable: &[u8],
        entry: &Entry,
        timeout: Duration,
    ) -> Result<Observed, Failure> {
        let image = cpu0_sim::load(executable).map_err(|error| Failure::new("build", error))?;
        let options = self.options(&image, entry);
        let mut run = Run::new(image, options).map_err(|error| Failure::new("build", error))?;
        let (mut host, start) = (Captured::with_input(entry.input.as_bytes()), Instant::now());
        while run.resume(&mut host).is_none() {
            if start.elapsed() > timeout {
                run.abandon(Stop::Limit(Limit::Seconds));
            }
        }
        let status = self.status(&run, entry)?;
        let summary = run.summary();
        let mut results = Results::from([
            ("output".into(), String::from_utf8_lossy(&host.output).into_owned()),
            ("status".into(), status.to_string()),
        ]);
        for (place, dump) in &summary.dumps {
            let dump = serde_json::json!(dump);
            let values = dump["values"].as_array().or(dump["bytes"].as_array());
            results.insert(place.clone(), values.into_iter().flatten().map(number).join(", "));
        }
        if let Some(part) = summary.confined.as_ref().filter(|part| part.entries == 0) {
            return Err(Failure::new(
                "budget",
                format!("`{}` is measured, but never called", part.name),
            ));
        }
        Ok(Observed { results, cycles: summary.chosen().cycles })
    }

    fn options(&self, image: &cpu0_sim::Image, entry: &Entry) -> cpu0_sim::Options {
        let Description { measure, strict, flags, .. } = &self.description;
        let mut options = cpu0_sim::Options::of(image);
        options.validate = true;
        options.presets = entry.set.clone();
        let compared =
            entry.compare.iter().filter(|it| !["output", "status"].contains(&it.as_str()));
        options.dumps = entry.memory.keys().chain(compared).cloned().collect();
        options.confinement = measure.clone().map(Confinement::Function);
        let machine = &mut options.machine;
        machine.model = self.model.clone();
        machine.strict = strict.unwrap_or(true);
        machine.delay_slots = !flags.iter().any(|flag| flag == "--delay-slots=off");
        machine.arguments.extend(entry.arguments.iter().map(|it| it.clone().into_bytes()));
        // Well past the budget, so that a slow program learns how slow it is.
        let leeway = if measure.is_some() { 10_000_000 } else { 100_000 };
        machine.limits.cycles = 2 * self.budget(entry) + leeway;
        machine.limits.output = MOST_OUTPUT;
        options
    }

    /// The exit status of a run that has ended well.
    fn status(&self, run: &Run, entry: &Entry) -> Result<u8, Failure> {
        let machine = run.machine();
        let place = machine.image().symbols.name_of(machine.pc());
        let (kind, cause) = match run.ended() {
            Some(Stop::Exit(status)) => return Ok(status),
            Some(Stop::Limit(Limit::Output)) => ("flood", "it prints more than 1 MiB".into()),
            Some(Stop::Limit(Limit::Seconds)) => {
                (Failure::TIMEOUT, "it runs past --timeout".into())
            }
            Some(Stop::Limit(_)) => {
                let (limit, budget) = (machine.config().limits.cycles, self.budget(entry));
                (
                    "endless",
                    format!(
                        "it is still running after {limit} cycles, at {place}; the budget is {budget}"
                    ),
                )
            }
            _ => {
                let coloured = run.findings().last().map(ToString::to_string).unwrap_or_default();
                ("fault", anstream::adapter::strip_str(&coloured).to_string())
            }
        };
        Err(Failure::new(kind, cause))
    }
}

/// Spells `2` and `2.0` alike.
pub fn number(value: &serde_json::Value) -> String {
    let text = value.to_string();
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
