//! The way of one function from IR to assembly.

use cpu0_elf::Item;

use crate::convention::{ALWAYS_CLOBBERED, CALLEE_SAVED};
use crate::emit::{Emitted, FrameDescription, emit_function};
use crate::mir::{Function, Register, Registers, Slotted};
use crate::module::Context;
use crate::virtual_code::{self, Shape};
use crate::{Error, Goal, Listing, Statistics, allocate, physical, schedule, select};

/// Frames are addressed by signed 32-bit offsets.
const LARGEST_FRAME: u64 = 0x7fff_0000;
/// When speed matters, only blocks that run at most this often share their ends.
const COLD: f32 = 0.02;

/// A finished function.
pub struct Compiled {
    pub items: Vec<Item>,
    /// The registers that a call of it may change.
    pub clobbers: Registers,
    pub statistics: Statistics,
    pub frame: Option<FrameDescription>,
    pub listing: Option<Listing>,
}

/// Compiles the function at position `number` of the module.
pub fn compile_function(context: &Context, number: usize) -> Result<Compiled, Error> {
    let (source, options) = (&context.module.functions[number], context.options);
    let mut statistics = Statistics::default();
    let lines =
        |function: &Function| options.listings.then(|| function.lines(&context.module.symbols));

    let mut function = select::select(context, source)?;
    if function.frame.extent() > LARGEST_FRAME {
        return Err(context.error(
            source.symbol,
            source.location,
            "its stack frame is larger than 2 GiB",
        ));
    }
    let shape = improve_virtual(&mut function, options.goal, &mut statistics);
    let selected = lines(&function);

    let allocation = allocate::allocate(context, &mut function, &shape, &mut statistics)?;
    statistics.deleted_jumps += physical::simplify_jumps(&mut function);
    if options.goal != Goal::Plain {
        physical::remove_redundant(&mut function);
        physical::sink_instructions(&mut function);
    }
    let frame =
        physical::build_frame(&mut function, options.goal, source.location, &mut statistics);
    arrange_blocks(&mut function, options.goal, &mut statistics);
    if options.goal == Goal::Pipeline {
        schedule::after_allocation(&mut function);
    }
    if options.goal != Goal::Plain && !options.empty_delay_slots {
        physical::fill_delay_slots(&mut function, options);
    }

    let Emitted { items, frame, overheads } =
        emit_function(context, &function, &frame, number as u32, &mut statistics)?;
    let listing =
        selected.zip(lines(&function)).zip(allocation).map(|((selected, finished), allocation)| {
            Listing {
                function: context.module.name_of(source).to_string(),
                selected,
                allocation,
                finished,
                overheads,
            }
        });
    Ok(Compiled { items, clobbers: clobbers(&function), statistics, frame, listing })
}

fn improve_virtual(function: &mut Function, goal: Goal, statistics: &mut Statistics) -> Shape {
    virtual_code::remove_dead_code(function);
    let mut shape = Shape::of(function);
    if goal == Goal::Plain {
        return shape;
    }
    virtual_code::remove_repeated(function, &shape);
    statistics.hoisted_constants += virtual_code::hoist_constants(function, &shape);
    let pending = if goal == Goal::Pipeline {
        virtual_code::overlap_rounds(function)
    } else {
        Default::default()
    };
    if !pending.is_empty() {
        statistics.pipelined_loops += pending.len() as u64;
        function.reorder();
        shape = Shape::of(function);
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
        let for_size = goal == Goal::Size;
        statistics.deleted_jumps += physical::simplify_jumps(function);
        statistics.merged_instructions +=
            physical::merge_tails(function, if for_size { f32::MAX } else { COLD });
        physical::simplify_jumps(function);
        physical::place_blocks(function, for_size);
        statistics.deleted_jumps += physical::duplicate_tails(function, goal);
        physical::simplify_jumps(function);
        physical::place_blocks(function, for_size);
    }
    physical::settle_branches(function);
}

fn clobbers(function: &Function) -> Registers {
    let mut written = ALWAYS_CLOBBERED;
    for &block in &function.order {
        let data = &function.blocks[block];
        let slot = if let Slotted::Own(slot) = &data.slot { Some(slot) } else { None };
        data.code().chain(slot).for_each(|instruction| written |= instruction.writes());
    }
    written - CALLEE_SAVED - Registers::of(Register::SP)
}
