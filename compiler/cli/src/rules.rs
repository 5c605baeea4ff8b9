//! Rules for make, which say what headers a file depends on. They keep the bytes of each path.

use crate::arguments::{Rules, STANDARD_INPUT};
use bstr::ByteSlice;
use cpu0_driver::Dependency;
use std::path::Path;

impl Rules {
    /// Whether the rules are all that is wanted.
    pub fn are_all(&self) -> bool {
        self.only_rule || self.only_user_rule
    }

    pub fn are_beside(&self) -> bool {
        self.rule || self.user_rule
    }

    /// The rule that makes `target` depend on `source` and its headers.
    pub fn rule_for(&self, target: &Path, source: &Path, headers: &[Dependency]) -> Vec<u8> {
        let with_system = !self.only_user_rule && !self.user_rule;
        let headers = headers.iter().filter(|header| with_system || !header.is_system);
        let headers = Vec::from_iter(headers.map(|header| quote(&header.path)));
        let given = self.targets.iter().map(|target| target.as_encoded_bytes().to_vec());
        let mut targets =
            Vec::from_iter(given.chain(self.quoted_targets.iter().map(|it| quote(it))));
        if targets.is_empty() {
            targets.push(quote(target));
        }
        let mut rule = targets.join(&b' ');
        rule.push(b':');
        let source = (source != Path::new(STANDARD_INPUT)).then(|| quote(source));
        for file in source.iter().chain(&headers) {
            let column = rule.len() - rule.rfind_byte(b'\n').unwrap_or(0);
            rule.extend(if column + file.len() > 76 { " \\\n " } else { " " }.bytes());
            rule.extend(file);
        }
        rule.push(b'\n');
        if self.phony {
            rule.extend(headers.iter().flat_map(|header| header.iter().chain(b":\n")));
        }
        rule
    }
}

fn quote(path: &Path) -> Vec<u8> {
    let path = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes();
    let quoted = path.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#");
    // On Windows a colon can only follow a drive's letter, and make expects it there.
    if cfg!(windows) { quoted } else { quoted.replace(":", "\\:") }
}
