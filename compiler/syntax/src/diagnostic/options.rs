//! Which warnings are shown, and which are errors: the `-W` options and `#pragma GCC diagnostic`.

use rustc_hash::FxHashMap;

use super::{Diagnostic, Severity, Warning, WarningLevel};
use crate::{Position, SourceMap};

#[derive(Clone, Debug, Default)]
pub struct WarningOptions {
    /// `-w`: show no warnings.
    pub silent: bool,
    all: bool,
    extra: bool,
    as_errors: bool,
    enabled: FxHashMap<String, bool>,
    fatal: FxHashMap<String, bool>,
}

pub(crate) struct WarningPragma {
    pub position: Position,
    pub kind: WarningPragmaKind,
}

pub(crate) enum WarningPragmaKind {
    Push,
    Pop,
    /// A severity of `None` is `ignored`.
    Set {
        name: String,
        severity: Option<Severity>,
    },
}

impl WarningOptions {
    /// Obeys one option, given without its `-W`: `all`, `extra`, `error`, `error=NAME` or `NAME`, each
    /// with or without `no-`. Any name is accepted, since Makefiles name many warnings that only gcc has.
    pub fn apply(&mut self, option: &str) {
        let (option, on) = option.strip_prefix("no-").map_or((option, true), |rest| (rest, false));
        match option.split_once('=').unwrap_or((option, "")) {
            ("all", _) => self.all = on,
            ("extra" | "", _) => self.extra = on,
            ("error", "") => self.as_errors = on,
            ("error", name) => {
                self.fatal.insert(name.to_owned(), on);
                if on {
                    self.enabled.insert(name.to_owned(), true);
                }
            }
            (name, level) => {
                self.enabled.insert(name.to_owned(), on && level != "0");
            }
        }
    }

    /// Whether the command line asks for a warning, so that a costly search for it is worth making.
    pub fn asks_for(&self, warning: Warning) -> bool {
        !self.silent && self.severity(warning).is_some()
    }

    /// Drops the warnings that are off or that lie in system headers, and applies `-Werror`.
    pub fn filter(&self, mut diagnostics: Vec<Diagnostic>, sources: &SourceMap) -> Vec<Diagnostic> {
        diagnostics.retain_mut(|diagnostic| {
            let Some(warning) = diagnostic.warning else { return true };
            let position = sources.outside_macros(diagnostic.span.start);
            if self.silent || (sources.is_in_system_header(position) && warning.name != "cpp") {
                return false;
            }
            let severity = pragma_severity(warning, position, sources)
                .unwrap_or_else(|| self.severity(warning));
            severity.inspect(|&severity| diagnostic.severity = severity).is_some()
        });
        diagnostics
    }

    /// What the command line makes of a warning, leaving `-w` aside.
    pub fn severity(&self, warning: Warning) -> Option<Severity> {
        let setting =
            |map: &FxHashMap<String, bool>| names(warning).find_map(|name| map.get(name).copied());
        let enabled = setting(&self.enabled).unwrap_or(match warning.level {
            WarningLevel::Default => true,
            WarningLevel::All => self.all,
            WarningLevel::Extra => self.extra,
            WarningLevel::Explicit => false,
        });
        let fatal = setting(&self.fatal).unwrap_or(self.as_errors);
        enabled.then_some(if fatal { Severity::Error } else { Severity::Warning })
    }
}

/// A warning's own name, then that of its group: `-Wno-unused` covers `unused-variable`.
fn names(warning: Warning) -> impl Iterator<Item = &'static str> {
    let in_group =
        move |group: &&str| warning.name.starts_with(group) && warning.level != WarningLevel::Extra;
    std::iter::once(warning.name)
        .chain(["unused", "format", "implicit"].into_iter().filter(in_group))
}

/// What the pragmas before a position say of a warning, if anything.
fn pragma_severity(
    warning: Warning,
    position: Position,
    sources: &SourceMap,
) -> Option<Option<Severity>> {
    // Two positions compare in reading order by their paths from the main file down.
    let path = |position: Position| {
        let mut path: Vec<u32> = std::iter::once(position)
            .chain(sources.include_trail(position))
            .map(|at| at.0)
            .collect();
        path.reverse();
        path
    };
    let pragmas = &sources.warning_pragmas;
    let earlier = pragmas.partition_point(|pragma| path(pragma.position) <= path(position));
    let mut popped = 0usize;
    for pragma in pragmas[..earlier].iter().rev() {
        match &pragma.kind {
            WarningPragmaKind::Pop => popped += 1,
            WarningPragmaKind::Push => popped = popped.saturating_sub(1),
            WarningPragmaKind::Set { name, severity }
                if popped == 0 && names(warning).any(|own| own == name) =>
            {
                return Some(*severity);
            }
            WarningPragmaKind::Set { .. } => {}
        }
    }
    None
}
