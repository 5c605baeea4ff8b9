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

/// No lock is held during `make`: a thread that waits in the compiler may take up the very same case.
pub fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

impl<C, F: Fn() -> C> Lazy<C, F> {
    fn case(&self) -> &C {
        once(&self.made, &self.make)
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
