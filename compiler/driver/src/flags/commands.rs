//! `--pass` and `--regalloc`, which may name commands. The front knows how to run one.

use super::Flags;
use cpu0_json::Failure;
use cpu0_opt::passes::{self, LEGALISE};
use cpu0_opt::{Options, Pass, Position};
use cpu0_regalloc::Algorithm;
use cpu0_text::did_you_mean;

/// A command, as a function from its standard input to its standard output.
pub type Filter = Box<dyn Fn(&[u8]) -> Result<Vec<u8>, Failure> + Send + Sync>;

/// Makes the filter of a command line, or says why not.
pub type Commands<'a> = &'a dyn Fn(&str) -> Result<Filter, String>;

pub(super) fn allocator(name: &str, commands: Commands) -> Result<Algorithm, String> {
    if let Some(built_in) = Algorithm::named(name) {
        return Ok(built_in);
    }
    let filter = commands(name).map_err(|cause| {
        let advice = did_you_mean(name, Algorithm::built_in().iter().map(Algorithm::name));
        format!("--regalloc takes fifo, priority, greedy or a command, but {cause}{advice}")
    })?;
    Ok(cpu0_json::allocator(name, filter))
}

/// Applies `--pass` and `--passes`. Each pass that is given must run.
pub(super) fn choose_passes(
    flags: &Flags,
    commands: Commands,
    options: &mut Options,
) -> Result<(), String> {
    let mut own = Vec::<Pass>::new();
    for text in &flags.optimiser.pass {
        let (name, line) = text.split_once('=').ok_or("write --pass=NAME=COMMAND")?;
        if own.iter().any(|pass| pass.name == name) {
            return Err(format!("--pass defines '{name}' twice"));
        }
        let filter = commands(line).map_err(|cause| format!("--pass={name}: {cause}"))?;
        own.push(cpu0_json::pass(name, filter).described(format!("Run `{line}`")));
    }
    // A replacement comes last, so that it follows whatever the built-in pass follows.
    let is_built_in = |pass: &Pass| passes::all().iter().any(|known| known.name == pass.name);
    let (replacements, new): (Vec<_>, Vec<_>) = own.into_iter().partition(is_built_in);
    options.added =
        new.into_iter().map(|pass| (Position::Before(LEGALISE.into(), 1), pass)).collect();
    if let Some(names) = &flags.optimiser.passes {
        let listed =
            names.iter().filter(|name| !name.is_empty()).map(|name| options.find_pass(name));
        options.passes = Some(listed.collect::<Result<_, _>>().map_err(|error| error.to_string())?);
        if let Some((_, pass)) = options.added.drain(..).find(|it| !names.contains(&it.1.name)) {
            return Err(format!("--passes does not name '{}', so it would never run", pass.name));
        }
    }
    for pass in replacements {
        options.add_pass(Position::InPlaceOf(pass.name.clone()), pass);
    }
    Ok(())
}
