//! The table of commands, which is also the help.

use cpu0_sim::Direction::{Backwards, Forwards};
use cpu0_sim::{Stride, Trigger};
use itertools::Itertools;

use super::Prompt;
use crate::expression::Result;

type Action = fn(&mut Prompt, &str) -> Result<String>;

pub struct Command {
    pub name: &'static str,
    aliases: &'static [&'static str],
    /// In brackets if it may be left out.
    pub argument: &'static str,
    summary: &'static str,
    pub run: Action,
}

const fn command(
    name: &'static str,
    aliases: &'static [&'static str],
    argument: &'static str,
    summary: &'static str,
    run: Action,
) -> Command {
    Command { name, aliases, argument, summary, run }
}

#[rustfmt::skip]
pub const MOVING: &[Command] = &[
    command("run", &["r"], "", "Run from the start of history", |it, _| it.restart()),
    command("continue", &["c"], "[N]", "Run until something stops the program", |it, n| it.travel(Forwards, Stride::All, n)),
    command("step", &["s"], "[N]", "To the next line, entering calls", |it, n| it.travel(Forwards, Stride::Line, n)),
    command("next", &["n"], "[N]", "To the next line, over calls", |it, n| it.travel(Forwards, Stride::LineOver, n)),
    command("stepi", &["si"], "[N]", "One instruction", |it, n| it.travel(Forwards, Stride::Instruction, n)),
    command("nexti", &["ni"], "[N]", "One instruction, over calls", |it, n| it.travel(Forwards, Stride::InstructionOver, n)),
    command("finish", &["fin"], "", "Until the selected frame returns", |it, _| it.finish(Forwards)),
    command("reverse-continue", &["rc"], "[N]", "Back to a breakpoint or a watchpoint", |it, n| it.travel(Backwards, Stride::All, n)),
    command("reverse-step", &["rs"], "[N]", "Back a line, entering calls", |it, n| it.travel(Backwards, Stride::Line, n)),
    command("reverse-next", &["rn"], "[N]", "Back a line, over calls", |it, n| it.travel(Backwards, Stride::LineOver, n)),
    command("reverse-stepi", &["rsi"], "[N]", "Back one instruction", |it, n| it.travel(Backwards, Stride::Instruction, n)),
    command("reverse-nexti", &["rni"], "[N]", "Back one instruction, over calls", |it, n| it.travel(Backwards, Stride::InstructionOver, n)),
    command("reverse-finish", &["rfin"], "", "Back to the call of the selected frame", |it, _| it.finish(Backwards)),
];

#[rustfmt::skip]
const STOPPING: &[Command] = &[
    command("break", &["b"], "[PLACE] [if EXPR]", "Stop at FUNCTION, LINE, FILE:LINE or *ADDRESS", |it, text| it.add_breakpoint(text)),
    command("watch", &[], "EXPR", "Stop when it is written", |it, text| it.add_watchpoint(text, Trigger::Write)),
    command("rwatch", &[], "EXPR", "Stop when it is read", |it, text| it.add_watchpoint(text, Trigger::Read)),
    command("awatch", &[], "EXPR", "Stop when it is read or written", |it, text| it.add_watchpoint(text, Trigger::Either)),
    command("points", &["breakpoints", "watchpoints"], "", "List them", |it, _| Ok(it.list_points())),
    command("delete", &["d"], "[NUMBER]", "Delete one, or all", |it, text| it.delete(text)),
];

#[rustfmt::skip]
const LOOKING: &[Command] = &[
    command("print", &["p"], "[/x] EXPR", "Show a C expression; $sp and $2 are registers", |it, text| it.print(text)),
    command("whatis", &[], "EXPR", "Show its type", |it, text| it.whatis(text)),
    command("locals", &[], "", "Show the parameters and variables in scope", |it, _| it.locals()),
    command("backtrace", &["bt", "where"], "[N]", "Show the calls under way", |it, n| it.backtrace(n)),
    command("frame", &["f"], "[NUMBER]", "Select a frame", |it, n| it.select(super::count(n, it.selected)?)),
    command("up", &[], "[N]", "Select the caller", |it, n| it.select(it.selected.saturating_add(super::count(n, 1)?))),
    command("down", &[], "[N]", "Select the callee", |it, n| it.select(it.selected.saturating_sub(super::count(n, 1)?))),
    command("registers", &["regs"], "", "Show the registers and the clock", |it, _| Ok(it.registers())),
    command("x", &["memory"], "[/N[w|h|b|s|i]] EXPR", "Show N words, halves, bytes, a string or code", |it, text| it.examine(text)),
    command("list", &["l"], "[PLACE]", "Show the source", |it, text| it.list(text)),
    command("disassemble", &["disas"], "[PLACE]", "Show the code", |it, text| it.disassemble(text)),
];

#[rustfmt::skip]
const OTHERS: &[Command] = &[
    command("set", &[], "TARGET = EXPR", "Change a variable or a register; history starts anew", |it, text| it.assign(text)),
    command("devices", &[], "", "Show the timer, the keyboard, the LEDs and the switches", |it, _| it.devices()),
    command("key", &[], "TEXT", "Type that on the keyboard, or Enter or Space", |it, text| it.press(text)),
    command("switches", &[], "NUMBER", "Set the switches", |it, text| it.set_switches(text)),
    command("info", &["i"], "TOPIC", "As in gdb: registers, locals or breakpoints", info),
    command("help", &["h", "?"], "[COMMAND]", "Show this", |_, name| help(name)),
    command("quit", &["q", "exit"], "", "Leave", |it, _| { it.has_quit = true; Ok(String::new()) }),
];

const GROUPS: [(&str, &[Command]); 4] = [
    ("Moving (an empty line moves again)", MOVING),
    ("Stopping", STOPPING),
    ("Looking", LOOKING),
    ("Others", OTHERS),
];

/// A name may be cut short, as long as it is the start of no other.
pub fn named(name: &str) -> Result<&'static Command> {
    let name = name.to_lowercase();
    let all = || GROUPS.iter().flat_map(|group| group.1);
    let exact =
        all().find(|command| command.name == name || command.aliases.contains(&name.as_str()));
    let starting: Vec<_> = all().filter(|command| command.name.starts_with(&name)).collect();
    match (exact, &starting[..]) {
        (Some(command), _) | (_, &[command]) => Ok(command),
        (_, []) => Err(format!("there is no command `{name}`; `help` lists them")),
        _ => Err(format!("`{name}` could be {}", starting.iter().map(|it| it.name).join(" or "))),
    }
}

fn info(prompt: &mut Prompt, topic: &str) -> Result<String> {
    match topic {
        _ if "registers".starts_with(topic) => Ok(prompt.registers()),
        _ if "locals".starts_with(topic) => prompt.locals(),
        _ if "breakpoints".starts_with(topic) || "watchpoints".starts_with(topic) => {
            Ok(prompt.list_points())
        }
        _ => Err("`info` knows registers, locals and breakpoints".into()),
    }
}

fn help(name: &str) -> Result<String> {
    let row = |command: &Command| {
        let usage = format!("{} {}", command.name, command.argument);
        let alias = command.aliases.first().unwrap_or(&"");
        format!("  {usage:<25} {alias:<12} {}\n", command.summary)
    };
    let group = |(title, commands): &(&str, &[Command])| {
        format!("{title}\n{}", commands.iter().map(row).collect::<String>())
    };
    if name.is_empty() { Ok(GROUPS.iter().map(group).collect()) } else { named(name).map(row) }
}
