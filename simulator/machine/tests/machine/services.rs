//! The host interface, from the program's side and from the world's.

use std::io::{self, SeekFrom};

use cpu0_machine::{Config, Errno, Host, Limit, Limits, OpenFlags, Stop, System};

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

const READ: OpenFlags = OpenFlags {
    read: true,
    write: false,
    create: false,
    truncate: false,
    append: false,
    exclusive: false,
};
const CREATE: OpenFlags = OpenFlags { write: true, create: true, ..READ };

fn system_in(folder: &std::path::Path) -> System {
    let mut system = System::new(Box::new(io::empty()), Box::new(io::sink()), Box::new(io::sink()));
    system.grant(folder).unwrap();
    system
}

#[test]
fn files_are_written_read_renamed_and_removed() {
    let folder = tempfile::tempdir().unwrap();
    let mut system = system_in(folder.path());
    let file = system.open(b"a", CREATE).unwrap();
    system.write(file, b"abcdef").unwrap();
    assert_eq!(system.seek(file, SeekFrom::End(-2)), Ok(4));
    let mut buffer = [0; 3];
    assert_eq!((system.read(file, &mut buffer), &buffer), (Ok(2), b"ef\0"));
    assert_eq!((system.close(file), system.close(file)), (Ok(()), Err(Errno::BadDescriptor)));
    assert_eq!(system.open(b"a", OpenFlags { exclusive: true, ..CREATE }), Err(Errno::Exists));
    system.rename(b"a", b"b").unwrap();
    assert_eq!(std::fs::read(folder.path().join("b")).unwrap(), b"abcdef");
    let file = system.open(b"b", READ).unwrap();
    assert_eq!(system.write(file, b"x"), Err(Errno::BadDescriptor));
    assert_eq!((system.remove(b"b"), system.open(b"b", READ)), (Ok(()), Err(Errno::NotFound)));
}

#[cfg(unix)]
#[test]
fn no_path_leads_out_of_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (inner, outside) = (outer.path().join("inner"), outer.path().join("outside"));
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(&outside, "kept").unwrap();
    std::fs::write(inner.join("own"), "").unwrap();
    std::os::unix::fs::symlink("..", inner.join("up")).unwrap();
    let mut system = system_in(&inner);
    for path in ["../outside", "up/outside", outside.to_str().unwrap()].map(str::as_bytes) {
        assert_eq!(system.open(path, READ), Err(Errno::Denied));
        assert_eq!(system.open(path, CREATE), Err(Errno::Denied));
        assert_eq!(system.rename(b"own", path), Err(Errno::Denied));
        assert_eq!(system.remove(path), Err(Errno::Denied));
    }
    assert_eq!(std::fs::read_to_string(outside).unwrap(), "kept");
}
