//! What the benchmarks share.

use std::path::Path;

use cpu0_driver::Input;

/// The programs of the corpus, in order of their names.
pub fn corpus() -> Vec<Input> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus"))
        .expect("the corpus is there");
    let mut paths: Vec<_> =
        folder.map(|entry| entry.expect("the corpus can be listed").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    paths.into_iter().map(|path| Input::read(path).expect("the corpus can be read")).collect()
}
