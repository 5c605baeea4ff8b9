//! What `cpu0lab` does for every lab.

use crate::support::Folder;

#[test]
fn it_describes_itself_and_starts_a_lab_only_once() {
    let folder = Folder::new();
    folder.lab("list").succeeds().shows("core  ").shows("FILE.toml");
    folder.lab("--help").succeeds().shows("your own rights");
    folder.lab("--man").succeeds().shows(".TH cpu0lab").shows("junit");
    folder.lab("--completions=bash").succeeds().shows("--junit");
    folder.lab("start core work").succeeds().shows("README.md");
    folder.write("work/core.py", "mine");
    folder.lab("start core work").exits(2).says("exists already");
    assert_eq!(folder.text("work/core.py"), "mine");
}

#[test]
fn wrong_calls_have_status_2() {
    let folder = Folder::with(&[("mine.py", "pass"), ("empty/.keep", ""), ("class/a/x", "")]);
    for (call, complaint) in [
        ("", "Usage"),
        ("check cors -- true", "did you mean 'core'"),
        ("check core", "needs a command"),
        ("check core --timeout=0 -- true", "from 0.001"),
        ("check core --dir=nowhere -- true", "no such folder"),
        ("check core --json mine.py -- true", "would be overwritten"),
        ("check none.toml", "cannot read none.toml"),
        ("grade core empty -- true", "holds no submission"),
        ("grade core class --csv=- --junit=- -- true", "cannot share"),
    ] {
        folder.lab(call).exits(2).says(complaint);
    }
}

#[test]
#[cfg(unix)]
fn a_command_that_misbehaves_fails_with_the_cause_and_the_run_goes_on() {
    let folder = Folder::with(&[
        ("class/crash/run", "echo sorry >&2; exit 3"),
        ("class/flood/run", "yes"),
        ("class/hang/run", "sleep 60"),
        ("class/nonsense/run", "printf '\\033[2J\\377'"),
        ("class/right/run", "echo 'a remark {ok} and another'"),
    ]);
    let graded = folder.lab("grade core class --seed=4 --case=console --timeout=1.5 -j5 -- sh run");
    graded
        .exits(1)
        .shows("crash failed: 0 of 1; console: the command ended with status 3")
        .shows("flood failed: 0 of 1; console: the command was stopped")
        .shows("hang failed: 0 of 1; console: the command was stopped at its time limit")
        .shows("nonsense failed: 0 of 1; console: the console is wrong")
        .shows("right passed: 1 of 1\n1 of 5 submissions passed (seed 4)");
    let checked = folder.lab("check core --seed=4 --case=console --dir=class/crash -- sh run");
    let repeat =
        "repeat:   cpu0lab check core --seed 4 --case console --dir class/crash -- sh run\n";
    checked.exits(1).shows("| sorry").shows(repeat);
}
