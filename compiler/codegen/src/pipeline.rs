//! The way of one function from IR to assembly.

use cpu0_elf::Item;
use cpu0_isa::RegSet;

use crate::context::Context;
use crate::convention::{ALWAYS_CLOBBERED, CALLEE_SAVED};
use crate::emit::{Emitted, FrameDescription, emit_function};
use crate::error::Error;
use crate::handler::{self, Wrapper};
use crate::mir::{Function, Register, Shape, written_by};
use crate::options::Goal;
use crate::output::Listing;
use crate::statistics::Statistics;
use crate::{allocate, physical, schedule, select, virtual_code};

/// Frames are addressed by signed 32-bit offsets.
const LARGEST_FRAME: u64 = 0x7fff_0000;
/// When speed matters, only blocks that run at most this often share their ends.
const COLD: f32 = 0.02;

/// A finished function.
pub struct Compiled {
    pub items: Vec<Item>,
    /// The registers that a call of it may change.
    pub clobbers: RegSet,
    pub statistics: Statistics,
    pub frame: Option<FrameDescription>,
    pub listing: Option<Listing>,
}

/// Compiles the function at position `number` of the module.
pub fn compile_function(context: &Context, number: usize) -> Result<Compiled, Error> {
    handler::check(context, &context.module.functions[number])?;
    let try_with = |jumps_far| attempt(context, number, jumps_far).transpose();
    try_with(false).or_else(|| try_with(true)).expect("a far jump reaches anywhere")
}

/// Gives `None` if the code turns out to need far jumps, and `jumps_far` was not set.
fn attempt(context: &Context, number: usize, jumps_far: bool) -> Result<Option<Compiled>, Error> {
    let (source, options) = (&context.module.functions[number], context.options);
    // Only plain code is sure to keep nothing in `$at` or `$lr` from one block to the next.
    let goal = if jumps_far { Goal::Plain } else { options.goal };
    let mut statistics = Statistics::default();
    let lines =
        |function: &Function| options.listings.then(|| function.lines(&context.module.symbols));

    let mut function = Function { jumps_far, ..select::select(context, source)? };
    if function.frame.extent() > LARGEST_FRAME {
        let message = "its stack frame is larger than 2 GiB";
        return Err(context.error(source.symbol, source.location, message));
    }
    let shape = improve_virtual(&mut function, goal, &mut statistics);
    let selected = lines(&function);

    let allocation = allocate::allocate(context, &mut function, &shape, &mut statistics)?;
    statistics.deleted_jumps += physical::simplify_jumps(&mut function);
    if goal != Goal::Plain {
        physical::remove_redundant(&mut function);
        physical::sink_instructions(&mut function);
    }
    let mut frame = physical::build_frame(&mut function, goal, source.location, &mut statistics);
    arrange_blocks(&mut function, goal, &mut statistics);
    if goal == Goal::Pipeline {
        schedule::after_allocation(&mut function);
    }
    if goal != Goal::Plain && !options.empty_delay_slots {
        physical::fill_delay_slots(&mut function, options);
    }
    if context.module.symbols[source.symbol].attributes().interrupt {
        frame.wrapper = Some(Wrapper::around(&function, options.missing));
    }

    let emitted = emit_function(context, &function, &frame, number as u32, &mut statistics);
    let Some(Emitted { items, frame, overheads }) = emitted else { return Ok(None) };
    let listing = selected.zip(lines(&function)).zip(allocation).map(|(stages, allocation)| {
        let names = function.names.iter();
        let names = names.filter_map(|(it, name)| Some((it.virtual_number()?, name.clone())));
        let names = names.collect();
        let (function, (selected, finished)) = (context.module.name_of(source).to_string(), stages);
        Listing { function, selected, names, allocation, finished, overheads }
    });
    Ok(Some(Compiled { items, clobbers: clobbers(&function), statistics, frame, listing }))
}

fn improve_virtual(function: &mut Function, goal: Goal, statistics: &mut Statistics) -> Shape {
    virtual_code::remove_dead_code(function);
    let mut shape = Shape::new(function.cfg());
    if goal == Goal::Plain {
        return shape;
    }
    virtual_code::remove_repeated(function, &shape);
    statistics.hoisted_constants += virtual_code::hoist_constants(function, &shape);
    let overlapped = (goal == Goal::Pipeline).then(|| virtual_code::overlap_rounds(function));
    let pending = overlapped.unwrap_or_default();
    if !pending.is_empty() {
        statistics.pipelined_loops += pending.len() as u64;
        function.reorder();
        shape = Shape::new(function.cfg());
    }
    let replaced = virtual_code::delay_increments(function, &shape);
    if goal == Goal::Pipeline {
        schedule::before_allocation(function, &shape, &replaced, &pending);
    }
    shape
}

/// Decides the order of the blocks, and which of them to copy or to share.
fn arrange_blocks(function: &mut Function, goal: Goal, statistics: &mut Statistics) {
    if goal != Goal::Plain {
        statistics.deleted_jumps += physical::simplify_jumps(function);
        statistics.merged_instructions +=
            physical::merge_tails(function, if goal == Goal::Size { f32::MAX } else { COLD });
        physical::simplify_jumps(function);
        physical::place_blocks(function, goal);
        statistics.deleted_jumps += physical::duplicate_tails(function, goal);
        physical::simplify_jumps(function);
        physical::place_blocks(function, goal);
    }
    physical::settle_branches(function);
}

fn clobbers(function: &Function) -> RegSet {
    let scratch = if function.jumps_far { Register::AT.set() } else { RegSet::EMPTY };
    let code = function.reachable().flat_map(|(_, data)| data.code().chain(data.filler()));
    (written_by(code) | ALWAYS_CLOBBERED | scratch) - CALLEE_SAVED - Register::SP.set()
}
