//! Finds the third-party C that `sources/Cargo.toml` depends on.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Where cargo has unpacked a package, which it downloads if need be.
pub fn package_root(name: &str) -> PathBuf {
    static METADATA: LazyLock<serde_json::Value> = LazyLock::new(|| {
        let manifest =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("testsuite/real/sources/Cargo.toml");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--locked", "--format-version=1", "--manifest-path"]).arg(manifest);
        let listing = cargo.stderr(Stdio::inherit()).output().expect("cargo runs").stdout;
        serde_json::from_slice(&listing).expect("cargo fetches and lists the packages")
    });
    let mut packages = METADATA["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == name)
        .and_then(|package| package["manifest_path"].as_str());
    Path::new(manifest.expect("the manifest names the package")).with_file_name("")
}
