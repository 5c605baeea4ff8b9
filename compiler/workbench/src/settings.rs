//! The user's choices, as the engines' options.

use cpu0_sim::{Image, Model, ReportOptions};
use cpu0_timing::ModelError;
use serde::Deserialize;

/// The name by which a program knows itself, and which `cpu0cc` would give it.
const PROGRAM_NAME: &str = "a.out";
/// All output is kept, so an endless one must end.
const MOST_OUTPUT: u64 = 16 << 20;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// Those of `cpu0cc`.
    pub flags: Vec<String>,
    /// The name of a preset or of a machine file.
    pub machine: String,
    /// The text of that file.
    pub machine_text: Option<String>,
    pub checks_all: bool,
    pub arguments: Vec<String>,
    /// All of standard input. If there is none, the user types it.
    pub input: Option<String>,
    /// The name of the file that the others were compiled from, to which their run is held.
    pub against: Option<String>,
}

/// How closely a run is watched.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gait {
    /// At the interpreter's full speed, and only forwards.
    Fast,
    /// With its calls, its past and its profile.
    Followed,
}

impl Settings {
    pub fn for_compiler(&self) -> cpu0_driver::Result<cpu0_driver::Options> {
        cpu0_driver::Options::from_flags(&self.flags)
    }

    pub fn model(&self) -> Result<Model, ModelError> {
        let message = format!("there is no machine `{}`", self.machine);
        let text = self.machine_text.as_deref().or(Model::preset_text(&self.machine));
        let text = text.ok_or(ModelError { line: 0, column: 0, message })?;
        Model::parse(self.machine.trim_end_matches(".toml"), text)
    }

    pub fn for_simulator(&self, image: &Image, gait: Gait) -> crate::Result<cpu0_sim::Options> {
        let mut options = cpu0_sim::Options::of(image);
        let compiler = self.for_compiler().map_err(crate::sentence)?;
        let machine = &mut options.machine;
        if machine.bare && !self.arguments.is_empty() {
            return Err("a hex image runs on the bare machine, which gives it no arguments".into());
        } else if machine.bare {
            machine.opcodes = compiler.opcodes;
        }
        machine.model = self.model().map_err(crate::sentence)?;
        machine.delay_slots = !compiler.lacks_delay_slots;
        machine.limits.output = MOST_OUTPUT;
        let arguments = self.arguments.iter().map(String::as_str);
        machine.arguments = [PROGRAM_NAME].into_iter().chain(arguments).map(Vec::from).collect();
        options.validate = self.checks_all;
        options.classify_misses = true;
        options.is_reversible = gait == Gait::Followed;
        let report = || ReportOptions { title: PROGRAM_NAME.into(), ..ReportOptions::default() };
        options.report = options.is_reversible.then(report);
        Ok(options)
    }

    /// Reads an executable or a hex image. Only the flags can tell the latter's byte order.
    pub fn load(&self, program: &[u8]) -> crate::Result<Image> {
        let endian = self.for_compiler().map_err(crate::sentence)?.endian.unwrap_or_default();
        match cpu0_image::is_elf(program) {
            true => cpu0_sim::load(program),
            false => Image::from_hex(program, endian),
        }
        .map_err(crate::sentence)
    }
}
