//! Embeds the headers and sources, and derives the index from symbol to source file.
//!
//! The index comes from the text, as no C compiler exists yet when this runs. That works because
//! the library keeps one habit: a definition with external linkage starts in the first column and
//! has its name on that line. A test compares the index with the compiled objects.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

struct File {
    /// Relative to the folder that was listed, with `/` between its parts.
    name: String,
    text: String,
}

fn main() {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let headers = list(&root.join("include"));
    let sources = list(&root.join("lib"));
    let cxx_headers = list(&root.join("cxx"));
    for folder in ["include", "lib", "cxx"] {
        println!("cargo::rerun-if-changed={folder}");
    }

    let mut index = BTreeMap::new();
    for (position, file) in sources.iter().enumerate() {
        let defined_by = if file.name.ends_with(".c") { c_definition } else { assembly_definition };
        let lines = file.text.lines();
        for symbol in lines.clone().filter_map(defined_by).chain(lines.flat_map(defined_by_macro)) {
            let earlier = index.insert(symbol, position);
            assert!(earlier.is_none_or(|at| at == position), "`{symbol}` is defined in two files");
        }
    }

    let mut hasher = DefaultHasher::new();
    for file in headers.iter().chain(&sources) {
        (&file.name, &file.text).hash(&mut hasher);
    }

    let code = format!(
        "static HEADERS: &[File] = &[{}];\nstatic SOURCES: &[File] = &[{}];\n\
         static CXX_HEADERS: &[File] = &[{}];\n\
         static INDEX: &[(&str, usize)] = &{:?};\nconst HASH: u64 = {};\n",
        table(&headers),
        table(&sources),
        table(&cxx_headers),
        Vec::from_iter(index),
        hasher.finish()
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    fs::write(out.join("embedded.rs"), code).expect("the build folder is writable");
}

/// The C and assembly files below `root`, and the C++ headers, which have no suffix, sorted by name.
fn list(root: &Path) -> Vec<File> {
    let mut files = Vec::new();
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).expect("the runtime's folders exist") {
            let entry = entry.expect("the folder is readable");
            let name = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(name + "/");
            } else if is_source(&name) {
                let text = fs::read_to_string(entry.path()).expect("the file is UTF-8");
                files.push(File { name, text });
            }
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

fn is_source(name: &str) -> bool {
    !name.contains(['.', '~']) || [".c", ".h", ".s"].iter().any(|suffix| name.ends_with(suffix))
}

fn table(files: &[File]) -> String {
    let mut rows = String::new();
    for File { name, text } in files {
        writeln!(rows, "File {{ path: {name:?}, text: {text:?} }},").expect("a string grows");
    }
    rows
}

fn assembly_definition(line: &str) -> Option<&str> {
    line.trim().strip_prefix(".globl").map(str::trim)
}

/// A macro whose name starts with `DEFINE_` defines each of its arguments.
fn defined_by_macro(line: &str) -> impl Iterator<Item = &str> {
    let call = line.strip_prefix("DEFINE_").and_then(|rest| rest.strip_suffix(");"));
    call.and_then(|call| call.split_once('(')).into_iter().flat_map(|call| call.1.split(", "))
}

/// The external function or variable whose definition starts on this line.
fn c_definition(line: &str) -> Option<&str> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let first_word = line.split(|c| !is_name(c)).next()?;
    if ["", "static", "INLINE", "typedef", "extern", "enum", "_Static_assert"].contains(&first_word)
    {
        return None;
    }
    let (head, rest) = line.split_at(line.find(['(', '[', '=', ';', '{'])?);
    if let Some(declarator) = rest.strip_prefix("(*") {
        return declarator.split(|c| !is_name(c)).next();
    }
    let is_type = rest.starts_with('{');
    let is_prototype = rest.starts_with('(') && rest.ends_with(");");
    if is_type || is_prototype {
        return None;
    }
    head.trim_end().rsplit(|c| !is_name(c)).next()
}
