//! A case that is made when it is first judged: on all threads, and not at all if `--case` leaves it out.

use std::sync::OnceLock;

use super::lab::{Case, Cases, Failure, File, Verdict};
use super::submission::Submission;

struct Lazy<C, F> {
    made: OnceLock<C>,
    make: F,
}

/// `make` must give the same case each time, so draw its random numbers beforehand.
pub fn lazy<C: Case + 'static>(make: impl Fn() -> C + Send + Sync + 'static) -> Box<dyn Case> {
    Box::new(Lazy { made: OnceLock::new(), make })
}

impl<C, F: Fn() -> C> Lazy<C, F> {
    /// No lock is held during `make`: a thread that waits in the compiler may take up this very case.
    fn case(&self) -> &C {
        self.made.get().unwrap_or_else(|| {
            let case = (self.make)();
            self.made.get_or_init(|| case)
        })
    }
}

impl<C: Case, F: Fn() -> C + Send + Sync> Case for Lazy<C, F> {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        self.case().judge(submission)
    }

    fn input(&self) -> String {
        self.case().input()
    }

    fn files(&self) -> Vec<File> {
        self.case().files()
    }

    fn smaller(&self) -> Cases<'_> {
        self.case().smaller()
    }
}
