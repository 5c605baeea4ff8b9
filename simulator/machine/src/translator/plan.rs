//! Chooses the path of a block, and works out what each way off it costs. No host code is here.
//!
//! A block has one entry. It runs on through jumps and calls to known addresses, and through each
//! branch in its likelier direction, leaving a side exit for the other. A delay slot is planned
//! on both sides of its branch.

use cpu0_isa::{Class, Form, Instruction, Op, Reg};
use cpu0_timing::{Counters, Hazards, Stalls, Timing, Transfer};

use crate::Machine;
use crate::checks::{MISALIGNED, STATUS_WORD_CLOBBER, has_doubtful_immediate};
use crate::code::Decoded;

/// No path through a block has more instructions, or takes more cycles, than these.
pub const MOST_INSTRUCTIONS: u64 = 96;
const MOST_CYCLES: u64 = 2047;

pub struct Plan {
    pub steps: Vec<Step>,
    pub exits: Vec<Exit>,
}

/// Exits are named by their index in the plan.
pub enum Step {
    /// An instruction that transfers no control.
    Operation(Instruction, Guards),
    /// Goes through `side`, which ends in an exit, if whether the branch is taken is `when_taken`.
    Branch { instruction: Instruction, when_taken: bool, side: Vec<Step> },
    /// Keeps the target of an indirect jump, since its delay slot may change the register.
    KeepTarget(Reg),
    /// Puts a return address into a register.
    Link(Reg, u32),
    /// Leaves the block.
    Exit(usize),
}

/// Which of the checks that can be left out an instruction needs.
#[derive(Clone, Copy)]
pub struct Guards {
    pub alignment: bool,
    pub stack_pointer: bool,
    pub status_word: bool,
    /// The exit by which it bails out, if it may.
    pub bail: Option<usize>,
}

/// A way out of a block, with all that has happened since its entry.
pub struct Exit {
    pub next: Next,
    pub hazards: Hazards,
    pub instructions: u64,
    pub cycles: u64,
    pub latest_jump: Option<u32>,
    pub tally: Tally,
}

#[derive(Clone, Copy)]
pub enum Next {
    Direct(u32),
    /// To the target that was kept.
    Indirect,
    /// The instruction at this address is for the interpreter.
    Interpret(u32),
}

/// The [`Counters`] of a short path, without their zeros.
pub struct Tally {
    mix: Box<[(u8, u8)]>,
    stalls: Stalls,
    transfers: [u8; 3],
}

impl Tally {
    fn of(counters: &Counters) -> Tally {
        let mix = (0..).zip(counters.mix).filter(|&(_, count)| count > 0);
        let transfers = [counters.taken, counters.mispredicted, counters.unpredicted_targets];
        Tally {
            mix: mix.map(|(op, count)| (op, count as u8)).collect(),
            stalls: counters.stalls,
            transfers: transfers.map(|count| count as u8),
        }
    }

    pub fn add_to(&self, counters: &mut Counters, times: u64) {
        for &(op, count) in &self.mix {
            counters.mix[usize::from(op)] += u64::from(count) * times;
        }
        counters.stalls.add_times(&self.stalls, times);
        let [taken, mispredicted, unpredicted] =
            self.transfers.map(|count| u64::from(count) * times);
        counters.taken += taken;
        counters.mispredicted += mispredicted;
        counters.unpredicted_targets += unpredicted;
    }
}

impl Plan {
    /// The block at the machine's `pc`, unless its first instruction is for the interpreter.
    /// Without `looks_ahead` it keeps to instructions that have run.
    pub fn new(machine: &mut Machine, looks_ahead: bool) -> Option<Plan> {
        let mut timing = Timing::new(&machine.config.model);
        timing.scoreboard.set_hazards(&machine.timing.scoreboard.hazards());
        let mut path = Path { timing, latest_jump: None, steps: Vec::new() };
        let cycle_budget = MOST_CYCLES - 2 * machine.config.model.slowest_instruction();
        let mut next = Next::Direct(machine.pc);
        let mut planner = Planner { machine, looks_ahead, exits: Vec::new() };
        let mut visited = Vec::new();
        while let Next::Direct(address) = next
            && path.instructions() + 2 <= MOST_INSTRUCTIONS
            && path.cycles() <= cycle_budget
            && !visited.contains(&address)
            && let Some((following, goes_on)) = planner.extend(&mut path, address)
        {
            visited.push(address);
            next = following;
            if !goes_on {
                break;
            }
        }
        (path.instructions() > 0)
            .then(|| Plan { steps: planner.finish(path, next), exits: planner.exits })
    }
}

/// The steps so far, and the state of the pipeline after them.
struct Path {
    timing: Timing,
    latest_jump: Option<u32>,
    steps: Vec<Step>,
}

impl Path {
    fn instructions(&self) -> u64 {
        self.timing.scoreboard.instructions()
    }

    fn cycles(&self) -> u64 {
        self.timing.cycles().saturating_sub(self.timing.scoreboard.fill())
    }

    fn exit(&self, next: Next) -> Exit {
        Exit {
            next,
            hazards: self.timing.scoreboard.hazards(),
            instructions: self.instructions(),
            cycles: self.cycles(),
            latest_jump: self.latest_jump,
            tally: Tally::of(&self.timing.scoreboard.counters),
        }
    }
}

/// An instruction that transfers no control, ready to be put on a path.
#[derive(Clone, Copy)]
struct Operation {
    decoded: Decoded,
    guards: Guards,
}

impl Operation {
    fn append_to(self, path: &mut Path) {
        path.timing.scoreboard.issue(&self.decoded.demand);
        path.steps.push(Step::Operation(self.decoded.instruction, self.guards));
    }
}

struct Planner<'a> {
    machine: &'a mut Machine,
    looks_ahead: bool,
    exits: Vec<Exit>,
}

impl Planner<'_> {
    /// Adds the instruction at `address`, with its delay slot. Says what follows, and whether the
    /// block should follow it.
    fn extend(&mut self, path: &mut Path, address: u32) -> Option<(Next, bool)> {
        let decoded = self.decoded(address)?;
        if decoded.transfers_control {
            return self.transfer(path, address, decoded);
        }
        self.operation(path, address, address)?.append_to(path);
        Some((Next::Direct(address + 4), true))
    }

    /// A delay slot bails out to its jump, which is harmless to repeat.
    fn transfer(&mut self, path: &mut Path, address: u32, jump: Decoded) -> Option<(Next, bool)> {
        let instruction = jump.instruction;
        let Instruction { op, ra, rb, .. } = instruction;
        let has_delay_slot = jump.has_delay_slot;
        let slot =
            if has_delay_slot { Some(self.operation(path, address + 4, address)?) } else { None };
        let (target, after) =
            (instruction.target(address), self.machine.return_address(op, address));
        let go = |path: &mut Path, taken: bool| {
            // A static predictor has no use for the target of an indirect jump.
            let transfer = Transfer {
                instruction,
                address,
                target: target.unwrap_or(0),
                taken,
                has_delay_slot,
            };
            path.timing.scoreboard.issue(&jump.demand);
            path.timing.transfer(&transfer);
            path.latest_jump = if taken { Some(address) } else { path.latest_jump };
            slot.into_iter().for_each(|slot| slot.append_to(path));
            if taken { target.map_or(Next::Indirect, Next::Direct) } else { Next::Direct(after) }
        };
        if op.class() == Class::Branch {
            let closes_loop = instruction.immediate < 0;
            let is_likely =
                closes_loop || !self.looks_ahead && self.machine.code.get(after).is_none();
            let mut side = Path { timing: path.timing.clone(), steps: Vec::new(), ..*path };
            let next = go(&mut side, !is_likely);
            let side = self.finish(side, next);
            path.steps.push(Step::Branch { instruction, when_taken: !is_likely, side });
            return Some((go(path, is_likely), !closes_loop));
        }
        if op.form() != Form::Jump {
            path.steps.push(Step::KeepTarget(if op == Op::Jr { ra } else { rb }));
        }
        if op.class() == Class::Call {
            path.steps.push(Step::Link(Reg::LR, after));
        }
        Some((go(path, true), true))
    }

    /// The instruction at `address`, which bails out to `resume` and the present end of `path`.
    fn operation(&mut self, path: &Path, address: u32, resume: u32) -> Option<Operation> {
        let decoded = self.decoded(address).filter(|decoded| !decoded.transfers_control)?;
        let (instruction, machine) = (decoded.instruction, &self.machine);
        let may_warn = |kind| machine.config.checks && !machine.warned.contains(&(address, kind));
        let alignment = may_warn(MISALIGNED);
        let stack_pointer = machine.stack_limit().is_some() && decoded.may_grow_stack;
        let status_word = instruction.ra == Reg::SW
            && decoded.may_change_modes
            && (machine.config.interrupts || may_warn(STATUS_WORD_CLOBBER));
        let may_bail = stack_pointer
            || status_word
            || instruction.op.access_size().is_some()
            || matches!(instruction.op, Op::Add | Op::Sub | Op::Div | Op::Divu);
        let bail = may_bail.then(|| self.add_exit(path.exit(Next::Interpret(resume))));
        Some(Operation { decoded, guards: Guards { alignment, stack_pointer, status_word, bail } })
    }

    fn finish(&mut self, mut path: Path, next: Next) -> Vec<Step> {
        let exit = self.add_exit(path.exit(next));
        path.steps.push(Step::Exit(exit));
        path.steps
    }

    fn add_exit(&mut self, exit: Exit) -> usize {
        self.exits.push(exit);
        self.exits.len() - 1
    }

    /// The instruction at `address`, if it can be translated. It is then in the machine's table,
    /// where a store to it will be noticed.
    fn decoded(&mut self, address: u32) -> Option<Decoded> {
        let machine = &mut *self.machine;
        if self.looks_ahead && machine.code.get(address).is_none() {
            let instruction = machine.instruction_at(address)?;
            if instruction.op.cpu() <= machine.cpu && !has_doubtful_immediate(instruction) {
                machine.predecode(address, instruction);
            }
        }
        machine.code.get(address).copied().filter(|decoded| has_host_code(decoded.instruction))
    }
}

/// Whether the translator knows the instruction. A block ends before any other, which the
/// interpreter then runs: so an instruction that is added to the table needs nothing here.
fn has_host_code(instruction: Instruction) -> bool {
    use Op::*;
    match instruction.op {
        // These write twice, so with `$sw` they could not bail out before their first write.
        Add | Sub | Sc => instruction.ra != Reg::SW,
        // A bail-out from the delay slot repeats the call, whose target must still be there.
        Jalr => instruction.ra == Reg::LR && instruction.rb != Reg::LR,
        Ld | Ll | Lh | Lhu | Lb | Lbu | St | Sh | Sb | Nop | Sync => true,
        Addiu | Addu | Subu | Lui | Andi | Ori | Xori | And | Or | Xor | Nor | Clz | Clo => true,
        Rol | Ror | Shl | Shr | Sra | Rolv | Rorv | Shlv | Shrv | Srav => true,
        Slti | Sltiu | Slt | Sltu | Cmp | Cmpu | OldCmp | Movz | Movn => true,
        Mul | Mult | Multu | Div | Divu | Mfhi | Mflo | Mthi | Mtlo => true,
        Jeq | Jne | Jlt | Jgt | Jle | Jge | Beq | Bne | Jmp | Jr | Bal | Jsub => true,
        _ => false,
    }
}
