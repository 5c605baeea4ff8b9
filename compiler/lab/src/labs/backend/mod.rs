//! The `backend` lab: a student's command turns LLVM's IR into Cpu0 code, and our interpreter is the oracle.
//!
//! Most cases are `probe`s, small functions that a `table` spells out for each boundary value. The
//! rest are whole programs in C, mostly those of the compiler labs. A `trial` is either kind as a case, and `target`
//! links and runs what the command wrote.

mod probe;
mod table;
mod target;
mod trial;

use std::sync::Arc;

use itertools::Itertools;

use super::compiler::{self, Program};
use crate::frame::{File, Lab, Suite, lazy};
use crate::options::BackEnd;
use probe::Probe;
use target::Target;
use trial::{Subject, Trial};

/// The chapter of the book that brings calls, and with them arguments and the library.
const CALLS: u8 = 9;
/// Each group of random functions, with the chapter whose statements it has.
const RANDOM: [(u8, &str); 3] = [(4, "arithmetic"), (7, "types"), (8, "control")];

#[derive(Default)]
pub struct Backend(pub BackEnd);

impl Lab for Backend {
    fn starter(&self) -> Vec<File> {
        vec![
            File::new("README.md", include_str!("../../../handouts/backend/README.md")),
            File::new("backend.py", include_str!("../../../handouts/backend/backend.py")),
        ]
    }

    fn suite(&self, random: &mut fastrand::Rng) -> Result<Suite, String> {
        let target = Arc::new(Target::new(&self.0)?);
        let mut probes = written_probes();
        probes.extend(random_probes(random));
        probes.retain(|case| case.0 <= target.chapter);
        probes.sort_by_key(|case| case.0);
        let mut suite = Suite::new();
        let mut add = |name, subject: Box<dyn Fn() -> Subject + Send + Sync>| {
            let target = target.clone();
            let make = move || Trial::new(&target, subject()).expect("the lab's programs run");
            suite.push((name, lazy(make)));
        };
        for (_, name, probes) in probes {
            add(name, Box::new(move || Subject::Probes(probes.clone())));
        }
        let more = compiler::sections(include_str!("../../../programs/whole.c"));
        let whole = compiler::whole_programs(random).into_iter().chain(more);
        for (name, source) in whole.filter(|_| target.chapter >= CALLS) {
            let (passes, calls) = (compiler::TIDYING, compiler::arguments(random));
            let program = move || Program::compile(&source, passes, calls.clone());
            add(name, Box::new(move || Subject::Whole(program())));
        }
        Ok(suite)
    }
}

/// Each case's chapter, name and probes.
type Cases = Vec<(u8, String, Vec<Probe>)>;

fn written_probes() -> Cases {
    let mut cases = Cases::new();
    for template in table::read(include_str!("../../../programs/probes.txt")) {
        for (name, instances) in &template.instances().chunk_by(|it| it.0.clone()) {
            let probes = instances.map(|(_, text)| Probe::written(&name, &text)).collect();
            cases.push((template.chapter, name, probes));
        }
    }
    cases
}

fn random_probes(random: &mut fastrand::Rng) -> Cases {
    let statements = table::read(include_str!("../../../programs/statements.txt"));
    let cases = RANDOM.into_iter().cartesian_product(1..=3).map(|((chapter, group), size)| {
        let known = statements.iter().filter(|it| it.chapter <= chapter).collect_vec();
        let probes = (0..4).map(|_| Probe::random(&known, 10 * size, random)).collect();
        (chapter, format!("random/{group}-{size}"), probes)
    });
    cases.collect()
}
