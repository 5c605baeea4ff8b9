//! Random programs must print on the simulator what an independent judge says. A failure shrinks.

use cpu0_testsuite::campaign::Verdict;
use cpu0_testsuite::campaign::csmith::Csmith;
use cpu0_testsuite::campaign::generated::{Judge, Language, compare, unusual_options};
use cpu0_testsuite::outline::{Outline, seeded};
use cpu0_testsuite::tools::{Compiler, Options};
use proptest::prelude::*;

use crate::support::{CPU0CC, TARGETS};

const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];
const BIG_ENDIAN: [&str; 2] = ["-mcpu=cpu032II", "-mcpu=cpu032I"];

fn options(parts: &[&str]) -> Options {
    parts.iter().flat_map(|part| part.split(' ')).map(str::to_owned).collect()
}

/// Every level, on the targets in turn from `first` on.
fn levels(targets: &[&str], first: usize) -> Vec<Options> {
    let targets = targets.iter().cycle().skip(first);
    LEVELS
        .iter()
        .zip(targets)
        .map(|(level, target)| options(&[level, target, "--verify-each"]))
        .collect()
}

fn agrees(
    language: Language,
    judge: Judge,
    outline: &Outline,
    settings: &[Options],
) -> Result<(), TestCaseError> {
    compare(&Compiler::new(CPU0CC), language, judge, outline, settings)
        .map_err(|failure| TestCaseError::fail(format!("{failure}\n{}", failure.source)))
}

proptest! {
    #![proptest_config(seeded(1, 24))]

    #[test]
    fn c_means_the_same_at_every_level_on_every_target(outline in Outline::strategy(), first in 0..TARGETS.len()) {
        agrees(Language::C, Judge::Interpreter, &outline, &levels(&TARGETS, first))?;
    }

    #[test]
    fn ir_means_the_same_at_every_level_on_every_target(outline in Outline::strategy(), first in 0..TARGETS.len()) {
        agrees(Language::Ir, Judge::Interpreter, &outline, &levels(&TARGETS, first))?;
    }
}

proptest! {
    #![proptest_config(seeded(2, 16))]

    #[test]
    fn every_allocator_copes_with_few_registers(outline in Outline::strategy(), registers in 4..9) {
        let common = format!("-O2 --verify-each --registers={registers}");
        let settings = ["fifo", "priority", "greedy"].map(|name| options(&[&common, &format!("--regalloc={name}")]));
        agrees(Language::C, Judge::Interpreter, &outline, &settings)?;
    }
}

proptest! {
    #![proptest_config(seeded(3, 80))]

    #[test]
    #[ignore = "needs mips-linux-gnu-gcc and qemu-mips"]
    fn c_means_what_gcc_says(outline in Outline::strategy(), first in 0..BIG_ENDIAN.len()) {
        let mut settings = levels(&BIG_ENDIAN, first);
        settings[2].extend(unusual_options(outline.seed));
        agrees(Language::C, Judge::Gcc, &outline, &settings)?;
    }
}

#[test]
#[ignore = "needs csmith, mips-linux-gnu-gcc and qemu-mips"]
fn csmith_programs_print_what_gcc_says() {
    let cache = tempfile::tempdir().unwrap();
    let csmith = Csmith { cache: cache.path().to_owned(), headers: "/usr/include/csmith".into() };
    let mut passed = 0;
    // The last seed's first program dies of a misaligned access under the oracle.
    for seed in (1..=30).chain([5016]) {
        match csmith.trial(&Compiler::new(CPU0CC), seed, &levels(&BIG_ENDIAN, seed as usize)) {
            Verdict::Passed => passed += 1,
            Verdict::Slow => {}
            Verdict::Unjudged(problem) => panic!("seed {seed}: {problem}"),
            Verdict::Failed(failure) => panic!("seed {seed}: {failure}"),
        }
    }
    assert!(passed >= 20, "the oracle finished only {passed} programs");
}
