//! Which warnings are shown, and which are errors: the `-W` options and `#pragma GCC diagnostic`.

use std::collections::BTreeMap;

use super::warnings::{self, Level, Warning};
use super::{Diagnostic, Severity};
use crate::source::{Position, SourceMap, WarningPragmaKind};

#[derive(Clone, Debug, Default)]
pub struct WarningOptions {
    /// `-w`: show no warnings.
    pub silent: bool,
    /// `-std=c23`: the worst habits of C89 are errors.
    pub is_c23: bool,
    as_errors: bool,
    pedantic_errors: bool,
    /// By the name of a warning or of a group.
    enabled: BTreeMap<String, bool>,
    fatal: BTreeMap<String, bool>,
}

impl WarningOptions {
    /// Obeys one option, given without its `-W`: `error`, `error=NAME` or `NAME`, each with or without
    /// `no-`, or else `pedantic-errors`. After the last, ask for [`Self::unchecked`].
    ///
    /// # Errors
    /// For `error=NAME`, if there is no such warning.
    pub fn apply(&mut self, option: &str) -> Result<(), String> {
        let (option, on) = option.strip_prefix("no-").map_or((option, true), |rest| (rest, false));
        let fatal = option.strip_prefix("error=").or(option.strip_prefix("error-"));
        let written = fatal.unwrap_or(option);
        let (name, level) = written.split_once('=').unwrap_or((written, ""));
        let names = match name {
            "error" => {
                self.as_errors = on;
                return Ok(());
            }
            "pedantic-errors" => {
                self.pedantic_errors = on;
                &["pedantic"]
            }
            "format" if level == "2" => &["format", "format=2"][..],
            _ if fatal.is_some() && on && !is_known(name) => {
                let name = described(name);
                return Err(format!("-W{option} cannot be obeyed: cpu0cc has no warning {name}"));
            }
            _ => &[name],
        };
        for &name in names {
            if fatal.is_some() {
                self.fatal.insert(name.to_owned(), on);
            }
            if fatal.is_none() || on {
                self.enabled.insert(name.to_owned(), on && level != "0");
            }
        }
        Ok(())
    }

    /// What to tell the user, once, if warnings were asked for that we lack. That alone is no error,
    /// since Makefiles name many that only gcc has.
    ///
    /// # Errors
    /// Under `-Werror`, where a build that succeeds would seem to have passed those checks.
    pub fn unchecked(&self) -> Result<Option<String>, String> {
        let lacking =
            self.enabled.iter().filter(|&(name, &on)| on && !self.silent && !is_known(name));
        let lacking: Vec<&String> = lacking.map(|(name, _)| name).collect();
        if let Some(name) =
            lacking.iter().find(|&&name| self.as_errors && !self.fatal.contains_key(name))
        {
            return Err(format!(
                "-Werror cannot be obeyed: cpu0cc has no warning {}; drop it, or add -Wno-error={name}",
                described(name)
            ));
        }
        let list: Vec<String> = lacking.into_iter().map(|name| described(name)).collect();
        Ok((!list.is_empty())
            .then(|| format!("not checked, since cpu0cc has no such warning: {}", list.join(", "))))
    }

    /// These options, with every warning on that a pragma turns on somewhere.
    #[must_use]
    pub fn with_pragmas(&self, sources: &SourceMap) -> WarningOptions {
        let mut options = self.clone();
        for pragma in &sources.warning_pragmas {
            if let WarningPragmaKind::Set { name, severity: Some(_) } = &pragma.kind {
                options.enabled.insert(name.clone(), true);
            }
        }
        options
    }

    /// Whether a warning is on, so that a search for it is worth making.
    pub fn asks_for(&self, warning: Warning) -> bool {
        let is_pedantic = || warning.is_required && self.enabled.get("pedantic") == Some(&true);
        !self.silent
            && setting(&self.enabled, warning)
                .unwrap_or_else(|| warning.level == Level::Always || is_pedantic())
    }

    /// Drops the warnings that are off or that are not the user's concern, and applies `-Werror`.
    pub fn filter(&self, mut diagnostics: Vec<Diagnostic>, sources: &SourceMap) -> Vec<Diagnostic> {
        diagnostics.retain_mut(|diagnostic| {
            let Some(warning) = diagnostic.warning else { return true };
            if self.silent || is_excused(warning, diagnostic.span.start, sources) {
                return false;
            }
            let position = sources.outside_macros(diagnostic.span.start);
            let severity = pragma_severity(warning, position, sources)
                .unwrap_or_else(|| self.severity(warning));
            severity.inspect(|&severity| diagnostic.severity = severity).is_some()
        });
        diagnostics
    }

    /// What the command line makes of a warning, leaving `-w` aside.
    pub fn severity(&self, warning: Warning) -> Option<Severity> {
        let is_fatal = setting(&self.fatal, warning).unwrap_or(
            self.as_errors
                || self.pedantic_errors && warning.is_required
                || self.is_c23 && warnings::ERRORS_IN_C23.contains(&warning),
        );
        self.asks_for(warning).then_some(if is_fatal { Severity::Error } else { Severity::Warning })
    }
}

/// The names that cover a warning, from the most particular to the most general.
fn names(warning: Warning) -> impl Iterator<Item = &'static str> {
    let level = match warning.level {
        Level::All => Some("all"),
        Level::Extra => Some("extra"),
        Level::OnRequest if warning.is_required => Some("pedantic"),
        Level::OnRequest | Level::Always => None,
    };
    [Some(warning.name), warning.group, level].into_iter().flatten()
}

fn setting(settings: &BTreeMap<String, bool>, warning: Warning) -> Option<bool> {
    names(warning).find_map(|name| settings.get(name).copied())
}

fn known_names() -> impl Iterator<Item = &'static str> {
    warnings::ALL.iter().copied().flat_map(names)
}

pub(crate) fn is_known(name: &str) -> bool {
    known_names().any(|known| known == name)
}

/// The option for a warning that we lack, and the one that it may be a slip for.
fn described(name: &str) -> String {
    match cpu0_text::closest(name, known_names()) {
        Some(known) => format!("'-W{name}' (did you mean '-W{known}'?)"),
        None => format!("'-W{name}'"),
    }
}

/// System headers draw no warnings. Their macros are also free to break rules of style and to use
/// extensions, as is whatever follows `__extension__`.
fn is_excused(warning: Warning, position: Position, sources: &SourceMap) -> bool {
    let is_on_request = warning.level == Level::OnRequest;
    warning != warnings::USER_WARNING
        && sources.is_in_system_header(sources.outside_macros(position))
        || is_on_request && sources.is_in_system_header(position)
        || is_on_request && warning.is_required && sources.extensions.contains(&position)
}

/// What the pragmas before a position say of a warning, if anything.
fn pragma_severity(
    warning: Warning,
    position: Position,
    sources: &SourceMap,
) -> Option<Option<Severity>> {
    // Two positions compare in reading order by their paths from the main file down.
    let path = |position: Position| {
        let mut path = vec![position.0];
        path.extend(sources.include_trail(position).map(|at| at.0));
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
            WarningPragmaKind::Set { name, severity } => {
                if popped == 0 && names(warning).any(|own| own == name) {
                    return Some(*severity);
                }
            }
        }
    }
    None
}
