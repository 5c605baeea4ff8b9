//! Standard error. If writing there fails, there is nowhere to say so.

use clap::ColorChoice;
use cpu0_driver::{Message, Severity};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub(crate) struct Terminal {
    pub colour: ColorChoice,
    /// `-fmax-errors`; 0 is no limit.
    pub most_errors: usize,
}

impl Terminal {
    pub fn say(&self, text: impl Display) {
        _ = io::stderr().write_all(text.to_string().as_bytes());
    }

    pub fn tell(&self, messages: &[Message]) {
        let in_colour = wants_colour(self.colour, &io::stderr());
        let mut errors = 0;
        for message in messages {
            self.say(if in_colour { format!("{message:#}") } else { message.to_string() });
            errors += usize::from(message.severity == Severity::Error);
            if errors > 0 && errors == self.most_errors {
                return self.say(format_args!("cpu0cc: stopped by -fmax-errors={errors}\n"));
            }
        }
    }
}

pub(crate) fn wants_colour(choice: ColorChoice, stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    let suits =
        || stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb";
    let is_understood = enable_escapes();
    choice == ColorChoice::Always || choice == ColorChoice::Auto && is_understood && suits()
}

/// A Windows console shows escape sequences as text until it is asked not to.
fn enable_escapes() -> bool {
    anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
        || anstyle_query::term_supports_ansi_color()
}
