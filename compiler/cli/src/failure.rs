//! How the command fails.

use cpu0_driver::Error;

const INPUT_ERROR: u8 = 1;
pub(crate) const WRONG_CALL: u8 = 2;

/// Why the command ends early, and with which status.
pub(crate) struct Failure(pub u8, pub Error);

impl Failure {
    pub fn wrong_call(cause: impl ToString) -> Failure {
        Failure(WRONG_CALL, Error::new(cause))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure(INPUT_ERROR, error)
    }
}
