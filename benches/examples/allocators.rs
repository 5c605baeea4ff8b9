//! Tabulates what one program executes under each register allocator.
//!
//! `cargo run --release --example allocators -- -O2 main.c other.c < input`

use std::error::Error;
use std::io::{self, IsTerminal, Read};

use cpu0_benches::overheads::{Counts, Marked};
use cpu0_driver::{Input, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let (files, flags): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.ends_with(".c"));
    if files.is_empty() {
        return Err("usage: allocators [options of cpu0cc] FILE.c… [< input]".into());
    }
    let sources = files.into_iter().map(Input::read).collect::<Result<Vec<_>, _>>()?;
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().read_to_end(&mut input)?;
    }
    println!("| Allocator | Spills | Reloads | Copies | Cycles |\n|---|--:|--:|--:|--:|");
    for allocator in ["fifo", "priority", "greedy"] {
        let options =
            Options::from_flags(flags.iter().cloned().chain([format!("--regalloc={allocator}")]))?;
        let Counts { spills, reloads, copies, cycles } =
            Marked::compile(&sources, options)?.run(&input)?;
        println!("| `{allocator}` | {spills} | {reloads} | {copies} | {cycles} |");
    }
    Ok(())
}
