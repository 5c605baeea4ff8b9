//! Why a run stops, and what the checks have to say.

use cpu0_isa::Instruction;
use strum::IntoStaticStr;

/// Why the machine is not running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program halted with this status, the low byte of `$2`.
    Exit(u8),
    /// The last of the findings says why.
    Fault,
    Limit(Limit),
    /// Nobody reads the program's output any more.
    OutputClosed,
    /// Its output could not be written, as on a full disk.
    OutputFailed,
    /// The run can go on: its budget is spent, there is a new warning, or an observer asked.
    Paused,
}

/// The error is why the run stops here.
pub type Verdict = Result<(), Stop>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Limit {
    Instructions,
    Cycles,
    Output,
    /// Of real time. The machine has no such clock, so this is for whoever drives it.
    Seconds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Warning,
    Fault,
}

/// A rule that the program broke.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// A stable name, such as `null-access`.
    pub kind: &'static str,
    pub severity: Severity,
    /// The address of the instruction at fault.
    pub pc: u32,
    /// What lay there, if it was an instruction.
    pub instruction: Option<Instruction>,
    pub message: String,
}

impl Stop {
    /// The status that `cpu0sim` exits with. Those of a closed pipe and of a run that was
    /// abandoned are what a shell reports for `SIGPIPE` and `SIGINT`.
    pub fn exit_code(self) -> u8 {
        match self {
            Stop::Exit(status) => status,
            Stop::Limit(_) => 124,
            Stop::Fault | Stop::OutputFailed => 125,
            Stop::Paused => 130,
            Stop::OutputClosed => 141,
        }
    }
}

impl Limit {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
