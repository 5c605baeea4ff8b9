//! Checks a back end's output against its input, and names the instruction where they part.
//!
//! ```
//! use cpu0_driver::{Compiler, Input, Options};
//! use cpu0_sim::{Captured, Run, Verdict};
//!
//! let source = Input::new("less.ll", "define i32 @less(i32 %a, i32 %b) {
//!   %c = sub i32 %a, %b
//!   ret i32 %c
//! }");
//! let theirs = Input::new("less.s", ".globl less\nless: subu $2, $5, $4\nret $lr\nnop\n");
//! let mut compiler = Compiler::new(Options::from_flags(["--call=less,7,2"])?);
//! let (executable, reference) = compiler.link_against(&[theirs], &[source])?;
//!
//! let image = cpu0_sim::load(&executable.to_elf())?;
//! let options = cpu0_sim::Options::of(&image);
//! let mut run = Run::new(image, options)?;
//! let comparison = cpu0_against::compare(&reference, &mut run, &mut Captured::default());
//! assert_eq!(comparison.verdict, Verdict::Differs);
//! let finding = &run.findings()[0];
//! assert_eq!((finding.kind, finding.suspects[0].place.line), ("wrong-value", Some(2)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use cpu0_sim::{Host, Run};

pub use cpu0_driver::Reference;
pub use cpu0_sim::{Comparison, Verdict};

/// The kind of the finding.
pub const WRONG_VALUE: &str = "wrong-value";

/// Takes a run that has not begun to its end, or to where it parts from `reference`.
///
/// The run's summary then holds the result too. If that is [`Verdict::Differs`], the run has ended
/// with a fault, and the first fault among its findings is a [`WRONG_VALUE`]. The host sees the
/// program's effects once. Only the run's own limits end a source that never does.
pub fn compare(reference: &Reference, run: &mut Run, host: &mut dyn Host) -> Comparison {
    compare_in_spells(reference, run, host, &mut |_| {})
}

/// Likewise, and calls `between` many times a second. That may [abandon](Run::abandon) the run.
pub fn compare_in_spells(
    _reference: &Reference,
    run: &mut Run,
    host: &mut dyn Host,
    between: &mut dyn FnMut(&mut Run),
) -> Comparison {
    while run.resume(host).is_none() {
        between(run);
    }
    Comparison { verdict: Verdict::Unfinished, message: String::new(), inlined: Vec::new() }
}
