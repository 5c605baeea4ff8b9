//! The simulator as a library: bytes and typed options go in, and values come out.
//!
//! A [`Run`] is one program on one machine. Its front drives it in spells, lends it a [`Host`] for
//! each, and may look at it in between. Nothing here has a file, a clock or a thread.
//!
//! ```
//! use cpu0_sim::{Captured, Options, Run, Stop};
//!
//! # let mut executable = Vec::new();
//! # let header: [u32; 21] = [
//! #     0x7f45_4c46, 0x0102_0100, 0, 0, 0x0002_03e7, 1, 0, 52, 0, 0, 0x0034_0020, 0x0001_0028, 0,
//! #     1, 84, 0, 0, 20, 20, 5, 4,
//! # ];
//! # let code: [u32; 5] = [0x0f30_ff00, 0x0920_0021, 0x0523_0000, 0x3ce0_0000, 0];
//! # executable.extend(header.iter().chain(&code).flat_map(|word| word.to_be_bytes()));
//! // The executable stores '!' to the console, and returns it.
//! let image = cpu0_sim::load(&executable)?;
//! let options = Options { is_reversible: true, ..Options::of(&image) };
//! let mut run = Run::new(image, options)?;
//! let mut host = Captured::default();
//! assert_eq!(run.finish(&mut host), Stop::Exit(b'!'));
//! assert_eq!((run.time(), &host.output[..]), (5, &b"!"[..]));
//!
//! // Back to the start and through again: a replay writes nothing a second time.
//! run.go_to(0);
//! assert_eq!(run.machine().registers.general()[2], 0);
//! run.finish(&mut host);
//! assert_eq!((run.summary().exit_code, &host.output[..]), (b'!', &b"!"[..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Read on in `run`, then `state` for what runs forwards, and `timeline` for how it goes back.

mod calls;
mod confinement;
mod course;
mod journal;
mod live;
mod options;
mod past;
mod places;
mod points;
mod register;
mod run;
mod script;
mod state;
mod strides;
mod timeline;

pub use cpu0_image::{Image, LoadError};
pub use cpu0_machine::{Captured, Config, Errno, Host, Limit, Limits, Machine, Model, Stop};
pub use cpu0_machine::{DISPLAY_HEIGHT, DISPLAY_WIDTH, Devices, Input, Script, Source};
pub use cpu0_machine::{OpenFlags, Status, Subject};
pub use cpu0_timing::{Cause, Level, Line, PredictorState, Setting, SettingError, Stalls};
pub use cpu0_validator::Preset;
pub use cpu0_views::{
    Axis, Diagram, DiagramRow, Explained, Profile, Report, ReportOptions, Statistics, Summary,
    Sweep, Trace, TraceFilter, TraceStyle,
};
pub use cpu0_views::{Comparison, Verdict};

pub use calls::{Call, Frame, Moment};
pub use confinement::Confinement;
pub use course::{Course, Direction, Event, Stride};
pub use live::{Origin, Outlook};
pub use options::{Error, Options};
pub use points::{Breakpoint, Points, Trigger, Watchpoint};
pub use register::Register;
pub use run::Run;
pub use script::{ScriptError, parse_script};

/// Reads an ELF executable. For a hex image there is [`Image::from_hex`].
pub fn load(executable: &[u8]) -> Result<Image, LoadError> {
    Image::from_elf(executable)
}
