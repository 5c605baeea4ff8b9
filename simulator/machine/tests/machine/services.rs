//! The host interface, from the program's side.

use cpu0_machine::{Config, Errno, Limit, Limits, Stop};

use crate::support::{Ran, run_with, small};

/// Makes a request at 0x1000, and leaves its result in `$2`.
fn request(fields: [u32; 4], config: &Config) -> Ran {
    let stores =
        (0..4).map(|index| format!("ori $3, $0, {}; st $3, {}($4); ", fields[index], 4 * index));
    let stores: String = stores.collect();
    run_with(
        &format!("ori $4, $0, 0x1000; {stores}lui $5, 0xff00; st $4, 16($5); ld $2, 16($4)"),
        config,
    )
}

#[test]
fn streams_and_the_clock() {
    let read = request([3, 0, 0x1020, 100], &small());
    assert_eq!(
        (read.register(2), read.machine.memory().read(0x1020, 6).unwrap()),
        (5, b"input\0".into())
    );
    let written = request([4, 2, 0x1002, 2], &small());
    assert_eq!((written.register(2), written.host.errors), (2, vec![0, 4]));
    // Ten instructions come before the store.
    let clock = request([8, 0x1020, 0, 0], &small());
    assert_eq!([0x1020, 0x1024].map(|at| clock.machine.memory().word(at)), [Some(14), Some(0)]);
}

#[test]
fn bad_requests_get_error_numbers() {
    for (fields, error) in [
        ([3, 0, 0x7fff, 2], Errno::BadAddress),
        ([3, 0, 8, 2], Errno::BadAddress),
        ([4, 1, 0x7fff, 2], Errno::BadAddress),
        ([4, 7, 0x1000, 2], Errno::BadDescriptor),
        ([1, 0x1020, 1, 0], Errno::Denied),
        ([1, 0x2000, 1, 0], Errno::BadAddress),
        ([5, 0, 0, 0], Errno::CannotSeek),
        ([99, 0, 0, 0], Errno::UnknownService),
    ] {
        assert_eq!(request(fields, &small()).register(2) as i32, -(error as i32), "{fields:?}");
    }
}

#[test]
fn the_bare_machine_has_no_services() {
    let ran = request([8, 0x1020, 0, 0], &Config { bare: true, ..small() });
    assert_eq!(ran.findings(), "fault bad-address 40");
}

#[test]
fn output_stops_exactly_at_its_limit() {
    let limited = |output| Config { limits: Limits { output, ..Limits::default() }, ..small() };
    let cut = request([4, 1, 0x1000, 8], &limited(7));
    assert_eq!((cut.stop, cut.host.output.len()), (Stop::Limit(Limit::Output), 7));
    assert_eq!(request([4, 1, 0x1000, 8], &limited(8)).stop, Stop::Exit(8));
}
