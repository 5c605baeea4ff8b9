//! Whole allocations under test. They are unit tests so that they can damage an allocation.

mod random;
mod textbook;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Fifo, Algorithm::Priority, Algorithm::Greedy];

/// Seeded, so that a failure can be repeated. `PROPTEST_CASES` asks for a longer run.
pub(crate) fn config(cases: u32) -> ProptestConfig {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|text| text.parse().ok()).unwrap_or(cases);
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Registers 0 to `count - 1`, of which calls preserve the last `preserved`.
fn machine(count: u8, preserved: u8) -> (Machine, RegisterSet) {
    let costly: RegisterSet = (count - preserved..count).map(Register).collect();
    (
        Machine { order: (0..count).map(Register).collect(), costly, first_use_cost: 2.0 },
        RegisterSet(0xffff) - costly,
    )
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn every_allocator_satisfies_the_checker(plan in random::plan(), count in 4..10_u8, preserved in 0..3_u8, allowance in prop::option::weighted(0.3, 0..50_usize)) {
        let (machine, clobbers) = machine(count, preserved);
        let mut function = plan.build(clobbers);
        function.liveness_allowance = allowance.unwrap_or(function.liveness_allowance);
        for algorithm in ALGORITHMS {
            let (allocation, report) = allocate_with_report(&function, &machine, algorithm).unwrap();
            prop_assert_eq!(check(&function, &machine, &allocation), Ok(()), "{:?}", algorithm);
            for (index, interval) in report.intervals.iter().enumerate() {
                let is_explained = report.decisions.iter().any(|decision| decision.interval.index() == index);
                prop_assert!(is_explained, "{:?} says nothing of {:?}", algorithm, interval);
            }
        }
    }
}
