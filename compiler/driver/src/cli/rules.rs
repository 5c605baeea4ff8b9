//! Rules for make, which say what headers a file depends on.

use super::arguments::Preprocessor;
use cpu0_syntax::Dependency;
use std::path::Path;

impl Preprocessor {
    /// Whether the rules are all that is wanted.
    pub fn wants_only_rules(&self) -> bool {
        self.only_rule || self.only_user_rule
    }

    pub fn wants_rules_beside(&self) -> bool {
        self.rule || self.user_rule
    }

    /// The rule that makes `target` depend on `source` and its headers.
    pub fn rule_for(&self, target: &Path, source: &Path, headers: &[Dependency]) -> String {
        let with_system = !self.only_user_rule && !self.user_rule;
        let headers: Vec<_> = headers
            .iter()
            .filter(|header| with_system || !header.is_system)
            .map(|header| quote(&header.path))
            .collect();
        let mut targets = self.rule_targets.clone();
        targets.extend(self.quoted_rule_targets.iter().map(|target| quote(target.as_ref())));
        if targets.is_empty() {
            targets.push(quote(target));
        }
        let mut rule = targets.join(" ") + ":";
        let source = (source != Path::new(super::STANDARD_INPUT)).then(|| quote(source));
        for file in source.iter().chain(&headers) {
            let column = rule.len() - rule.rfind('\n').unwrap_or(0);
            rule += if column + file.len() > 76 { " \\\n " } else { " " };
            rule += file;
        }
        rule.push('\n');
        if self.phony_rules {
            rule.extend(headers.iter().map(|header| format!("{header}:\n")));
        }
        rule
    }
}

fn quote(path: &Path) -> String {
    let path = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
    path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:")
}
