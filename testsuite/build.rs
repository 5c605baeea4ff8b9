//! Gathers the Rust examples of the manual into one page, which rustdoc then runs as doctests.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../docs");
    let mut pages: Vec<PathBuf> =
        fs::read_dir("../docs")?.map(|it| Ok(it?.path())).collect::<io::Result<_>>()?;
    pages.retain(|page| page.extension().is_some_and(|suffix| suffix == "md"));
    pages.sort();
    let mut examples = String::new();
    for page in pages {
        for block in fs::read_to_string(&page)?.split("```rust\n").skip(1) {
            let (code, _) = block.split_once("```").expect("each block is closed");
            // An example may use `?`, as in a `main` that returns errors.
            let ending = "Ok::<(), Box<dyn std::error::Error>>(())";
            examples += &format!("From {}:\n```\n{code}{ending}\n```\n", page.display());
        }
    }
    assert!(!examples.is_empty(), "no example was found");
    fs::write(
        Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("examples.md"),
        examples,
    )
}
