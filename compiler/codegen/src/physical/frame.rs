//! The stack frame: its layout, prologue and epilogue, and the offsets into it.
//!
//! From `$sp` upwards lie the outgoing arguments, the saved registers, the spill slots and the
//! locals, so that what is small and busy is near. With `alloca`, `$fp` keeps the value that `$sp`
//! had after the prologue. Nothing is ever kept below `$sp`.

use cpu0_ir::Location;
use cpu0_isa::{Op, RegSet};
use rustc_hash::FxHashMap;

use super::shrink_wrap::framed_blocks;
use crate::convention::PRESERVED;
use crate::handler::Wrapper;
use crate::mir::{
    Area, Block, FrameNeeds, Function, Id, Immediate, Instruction, Memory, Object, Opcode,
    Register, Table, entry, fits_signed, written_by,
};
use crate::options::Goal;
use crate::statistics::Statistics;

/// The layout of a frame, in offsets from its base.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub size: u32,
    pub saved: RegSet,
    saves_start: u32,
    spills_start: u32,
    pub locals_start: u32,
    is_dynamic: bool,
    /// What an interrupt handler has above it.
    pub wrapper: Option<Wrapper>,
}

/// Gives the function its frame, and resolves every [`Immediate::Frame`].
pub fn build_frame(
    function: &mut Function,
    goal: Goal,
    location: Location,
    statistics: &mut Statistics,
) -> Frame {
    let frame = Frame::new(function);
    let wrapped =
        (goal != Goal::Plain && frame.size > 0).then(|| framed_blocks(function, goal)).flatten();
    let whole = || (Table::filled(function.blocks.len(), true), Vec::new());
    let is_wrapped = wrapped.is_some();
    let (framed, entrances) = wrapped.unwrap_or_else(whole);
    let prologue = frame.prologue(location);
    let blocks = function.order.clone();
    let mut shared_exits = FxHashMap::default();
    for &block in &blocks {
        let size = if framed[block] { frame.size } else { 0 };
        frame.resolve_offsets(&mut function.blocks[block].instructions, &function.frame, size);
        frame.close(function, block, framed[block], goal, &mut shared_exits);
    }
    if is_wrapped {
        statistics.shrink_wrapped_functions += 1;
        let mut openings = FxHashMap::default();
        for target in entrances {
            let frequency = function.blocks[target].frequency.min(1.0);
            openings.insert(target, function.add_detour(frequency, prologue.clone(), target));
        }
        for &block in blocks.iter().filter(|&&block| !framed[block]) {
            function.map_successors(block, |to| openings.get(&to).copied().unwrap_or(to));
        }
    } else {
        function.blocks[entry()].instructions.splice(..0, prologue);
    }
    function.reorder();
    frame
}

impl Frame {
    fn new(function: &Function) -> Frame {
        let needs = &function.frame;
        let code = function.reachable().flat_map(|(_, data)| &data.instructions);
        let written = needs.base().set() | written_by(code);
        let link = if function.jumps_far { Register::LR.set() } else { RegSet::EMPTY };
        let saved = link | written & PRESERVED;
        let saves_start = needs.outgoing.next_multiple_of(8);
        let spills_start = saves_start + 4 * saved.registers().count() as u32;
        let locals_start = (spills_start + 4 * needs.spill_count).next_multiple_of(8);
        let size = locals_start + needs.local_size.next_multiple_of(8);
        let is_dynamic = needs.is_dynamic;
        Frame { size, saved, saves_start, spills_start, locals_start, is_dynamic, wrapper: None }
    }

    /// How far `$sp` has moved since the entry by the time that the prologue starts.
    pub fn above(&self) -> u32 {
        self.wrapper.map_or(0, Wrapper::size)
    }

    /// An offset from the frame's base, as one from the value that `$sp` had on entry.
    pub fn below_top(&self, offset: u32) -> i32 {
        offset as i32 - (self.size + self.above()) as i32
    }

    /// Each saved register with its offset. `$lr` is first, as the return is waiting for it.
    pub fn saves(&self) -> impl Iterator<Item = (Register, u32)> {
        let link = Register::LR.set();
        let registers = (self.saved & link).registers().chain((self.saved - link).registers());
        registers.map(Register::of).zip((self.saves_start..).step_by(4))
    }

    fn prologue(&self, location: Location) -> Vec<Instruction> {
        let mut code = Vec::new();
        move_stack_pointer(-(self.size as i32), &mut code);
        for (register, offset) in self.saves() {
            let store =
                Instruction::store_word(register, Register::SP, Immediate::ZERO, saved(register));
            push_with_offset(store, offset as i32, &mut code);
        }
        if self.is_dynamic {
            code.push(marked(Instruction::copy(Register::FP, Register::SP), Register::FP));
        }
        code.into_iter().map(|instruction| instruction.at(location)).collect()
    }

    fn epilogue(&self, location: Location) -> impl Iterator<Item = Instruction> {
        let mut code = Vec::new();
        if self.is_dynamic {
            code.push(marked(Instruction::copy(Register::SP, Register::FP), Register::FP));
        }
        for (register, offset) in self.saves() {
            let load =
                Instruction::load_word(register, Register::SP, Immediate::ZERO, saved(register));
            push_with_offset(load, offset as i32, &mut code);
        }
        move_stack_pointer(self.size as i32, &mut code);
        code.into_iter().map(move |instruction| instruction.at(location))
    }

    /// If the block leaves the function, gives it an epilogue. Returns share theirs, and those that
    /// are worth it get a copy back later.
    fn close(
        &self,
        function: &mut Function,
        block: Block,
        is_framed: bool,
        goal: Goal,
        shared_exits: &mut FxHashMap<(Opcode, bool), Block>,
    ) {
        let data = &mut function.blocks[block];
        let Some(site) = data.terminator.site_mut() else { return };
        site.reads |= PRESERVED;
        let (terminator, frequency) = (data.terminator, data.frequency);
        let epilogue = self.epilogue(terminator.location).filter(|_| is_framed);
        if goal == Goal::Plain || matches!(terminator.opcode, Opcode::TailCall(_)) {
            let distance = Some(terminator.operands[0]).filter(|&it| it != Register::ZERO);
            let unwind =
                distance.map(|it| Instruction::binary(Op::Addu, Register::SP, Register::SP, it));
            return data.instructions.extend(epilogue.chain(unwind));
        }
        let exit = *shared_exits.entry((terminator.opcode, is_framed)).or_insert_with(|| {
            let exit = function.add_block(0.0);
            function.blocks[exit].instructions.extend(epilogue);
            function.blocks[exit].terminator = terminator;
            exit
        });
        function.blocks[exit].frequency += frequency;
        function.blocks[block].end_with_jump(exit);
    }

    /// `size` is that of the frame as this code finds it, which may be 0.
    fn resolve_offsets(&self, code: &mut Vec<Instruction>, needs: &FrameNeeds, size: u32) {
        if !code.iter().any(|instruction| matches!(instruction.immediate, Immediate::Frame(..))) {
            return;
        }
        for instruction in std::mem::replace(code, Vec::with_capacity(code.len() + 8)) {
            let Immediate::Frame(area, addend) = instruction.immediate else {
                code.push(instruction);
                continue;
            };
            let start = match area {
                Area::Incoming => size,
                Area::Local(slot) => {
                    self.locals_start + needs.local_offsets[slot].expect("the slot is in use")
                }
                Area::Spill(slot) => self.spills_start + 4 * slot,
                Area::Dynamic => self.saves_start,
            };
            push_with_offset(instruction, addend.wrapping_add(start as i32), code);
        }
    }
}

fn saved(register: Register) -> Object {
    Object::Saved(register.index() as u8)
}

/// Marks an instruction that changes how the frame is found, for [`crate::emit`] to describe.
fn marked(instruction: Instruction, register: Register) -> Instruction {
    Instruction { memory: Memory::of(saved(register)), ..instruction }
}

fn move_stack_pointer(distance: i32, code: &mut Vec<Instruction>) {
    let step = match distance {
        0 => return,
        _ if fits_signed(distance) => {
            Instruction::unary(Op::Addiu, Register::SP, Register::SP, Immediate::Number(distance))
        }
        _ => {
            code.extend(Instruction::load_number(Register::AT, distance));
            Instruction::binary(Op::Addu, Register::SP, Register::SP, Register::AT)
        }
    };
    code.push(marked(step, Register::SP));
}

/// Appends a load, a store or an `addiu` with an offset of any size.
fn push_with_offset(mut instruction: Instruction, offset: i32, code: &mut Vec<Instruction>) {
    let low = i32::from(offset as i16);
    if low != offset {
        let base = instruction.operands[0];
        let has_spare_result = !instruction.is_store() && instruction.result != base;
        let scratch = if has_spare_result { instruction.result } else { Register::AT };
        let sum = [Instruction::binary(Op::Addu, scratch, scratch, base)];
        let steps = Instruction::load_number(scratch, offset.wrapping_sub(low)).chain(sum);
        code.extend(steps.map(|step| step.at(instruction.location)));
        instruction.operands[0] = scratch;
    }
    code.push(Instruction { immediate: Immediate::Number(low), ..instruction });
}
