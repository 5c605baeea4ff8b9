//! Gives the programs the 8 MiB of stack on Windows that they have elsewhere, in place of 1 MiB.
//! `cargo install --git` would not read such a setting from `.cargo/config.toml`.

fn main() {
    println!("cargo::rerun-if-changed=compiler/build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-msvc")) {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
