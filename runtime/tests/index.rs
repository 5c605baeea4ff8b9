//! The embedded files and their index. What needs a compiler is tested in `testsuite/runtime`.

use cpu0_runtime::{header, headers, source_defining, sources, startup};

/// The name in a prototype such as `char *getenv(const char *);`.
fn declared_function(line: &str) -> Option<&str> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_prototype = line.starts_with(is_name) && !line.starts_with("typedef");
    let (head, rest) = line.split_once('(').filter(|_| is_prototype)?;
    match rest.strip_prefix('*') {
        Some(declarator) => declarator.split('(').next(),
        // With no type before it, this is a use of a macro.
        None if head.chars().all(is_name) => None,
        None => head.rsplit(|c| !is_name(c)).next(),
    }
}

#[test]
fn every_declared_function_is_defined() {
    let public = headers().iter().filter(|file| !file.path.starts_with("internal/"));
    let declared: Vec<_> =
        public.flat_map(|file| file.text.lines().filter_map(declared_function)).collect();
    assert!(["printf", "signal", "sinl"].iter().all(|name| declared.contains(name)));
    let missing: Vec<_> = declared.iter().filter(|name| source_defining(name).is_none()).collect();
    assert!(missing.is_empty(), "declared but not defined: {missing:?}");
}

#[test]
fn every_include_is_embedded() {
    for file in headers().iter().chain(sources()) {
        for rest in file.text.lines().filter_map(|line| line.strip_prefix("#include <")) {
            let name = rest.trim_end_matches('>');
            assert!(header(name).is_some(), "{} includes <{name}>", file.path);
        }
    }
}

#[test]
fn only_external_definitions_are_indexed() {
    assert_eq!(startup().path, "start/vectors.s");
    assert_eq!(source_defining("errno").map(|file| file.path), Some("host/errno.c"));
    for name in ["main", "_end", "merge_sort", "negated_if"] {
        assert_eq!(source_defining(name), None, "{name}");
    }
}
