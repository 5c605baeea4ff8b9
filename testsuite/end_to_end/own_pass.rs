//! The example of a pass of one's own.

#[path = "../../docs/examples/own_pass.rs"]
#[expect(dead_code, reason = "only its main goes unused")]
mod example;

use crate::support::{Folder, repository};

#[test]
fn the_example_replaces_the_known_loads_and_keeps_the_meaning() {
    let ir = example::run(repository("docs/examples/own_pass.c").to_str().unwrap()).unwrap();
    assert!(ir.starts_with("; loads replaced in area: 1\n; loads replaced in main: 1\n"), "{ir}");
    let loads = |slot| ir.matches(&format!("load i32 ${slot} ")).count();
    assert_eq!([loads("width"), loads("height"), loads("step")], [0, 1, 1]);
    Folder::with(&[("after.ir", &ir)]).build_and_run("after.ir").exits(52);
    assert!(include_str!("../../docs/examples/own_pass.rs").lines().count() < 100);
}
