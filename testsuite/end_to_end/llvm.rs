//! Our compiler and runtime with the objects and the assembly of LLVM's Cpu0 back end.

use crate::support::{Folder, TARGETS, files_in, llvm, repository};
use std::fs;
use std::path::Path;

/// Links one of LLVM's files, such as `avl.cpu032I.o`, and gives the executable's hex image.
fn link_and_run(path: &Path) -> Vec<u8> {
    let folder = Folder::new();
    let name = folder.copy(path);
    let [program, cpu, ..] = name.split('.').collect::<Vec<_>>()[..] else { panic!("{name}") };
    let expected =
        fs::read_to_string(repository(&format!("benches/corpus/{program}.out"))).unwrap();
    folder.cc(&format!("{name} -mcpu={cpu} --run")).prints(&expected);
    folder.cc(&format!("{name} -mcpu={cpu} --emit=hex -o cpu0.hex")).succeeds();
    folder.read("cpu0.hex")
}

fn check_folder(name: &str) {
    for object in files_in(&llvm(name), ".o") {
        let image = link_and_run(&object);
        if !object.to_string_lossy().ends_with(".el.o") {
            let assembly = object.with_extension("s");
            assert!(
                link_and_run(&assembly) == image,
                "{} links to other bytes than its object",
                assembly.display()
            );
        }
    }
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn static_objects_run_and_their_assembly_links_to_the_same_bytes() {
    check_folder("bench");
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn position_independent_objects_run_and_their_assembly_links_to_the_same_bytes() {
    check_folder("pic");
}

fn abi_folder() -> Folder {
    let folder = Folder::new();
    for name in ["abi.h", "caller.c", "callee.c"] {
        folder.copy(&repository("testsuite/abi").join(name));
    }
    folder
}

#[test]
fn our_halves_of_the_calling_convention_test_agree() {
    let folder = abi_folder();
    for target in TARGETS {
        folder.cc(&format!("{target} -O2 -c callee.c")).succeeds();
        for caller in ["-O0", "-O2", "-O2 -fPIC"] {
            folder.build_and_run(&format!("{target} {caller} caller.c callee.o")).succeeds();
        }
        folder.cc(&format!("{target} -O0 -fPIC -c callee.c")).succeeds();
        folder.build_and_run(&format!("{target} -O2 caller.c callee.o")).succeeds();
        folder.build_and_run(&format!("{target} -O2 caller.c callee.c")).succeeds();
    }
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn our_halves_of_the_calling_convention_test_agree_with_llvms() {
    let folder = abi_folder();
    for (cpu, order) in
        ["cpu032I", "cpu032II"].into_iter().flat_map(|cpu| [(cpu, ""), (cpu, ".el")])
    {
        let [caller, callee] = ["caller", "callee"]
            .map(|half| folder.copy(&llvm(&format!("abi/{half}.{cpu}{order}.o"))));
        folder.cc(&format!("-mcpu={cpu} {caller} {callee} --run")).succeeds();
        for flags in ["-O0", "-O1", "-O2", "-Os", "-O2 -fPIC"] {
            folder.cc(&format!("-mcpu={cpu} {flags} caller.c {callee} --run")).succeeds();
            folder.cc(&format!("-mcpu={cpu} {flags} {caller} callee.c --run")).succeeds();
        }
    }
}
