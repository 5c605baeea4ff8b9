//! The `core` lab: a student's processor runs hex images, and our simulator is the oracle.
//!
//! `checks` are programs that test themselves and need only the console; `catalogue` lists them.
//! `lock_step` compares retired instructions, on the programs of `random` and on a real one.

mod catalogue;
mod checks;
mod lock_step;
mod program;
mod random;
mod real;

use crate::frame::{File, Lab, Suite, lazy};

pub struct Core;

impl Lab for Core {
    fn starter(&self) -> Vec<File> {
        vec![
            File::new("README.md", include_str!("../../../handouts/core/README.md")),
            File::new("core.py", include_str!("../../../handouts/core/core.py")),
        ]
    }

    fn suite(&self, random: &mut fastrand::Rng) -> Result<Suite, String> {
        let mut suite = Suite::new();
        for (name, bodies) in catalogue::all(random) {
            suite.push((name, lazy(move || checks::SelfChecking::of(&bodies))));
        }
        for number in 1..=20 {
            let program = random::RandomProgram::draw(5 * number, random);
            suite.push((format!("lock-step/{number}"), Box::new(program)));
        }
        for level in ["O2", "O0"] {
            let seed = random.u32(..);
            suite.push((format!("real/{level}"), lazy(move || real::Real::new(level, seed))));
        }
        Ok(suite)
    }
}
