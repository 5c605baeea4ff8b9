//! Watches the program, and matches each of its instructions with an event of the source.

use cpu0_calls::CallStack;
use cpu0_ir::Op as SourceOp;
use cpu0_isa::{Class, Instruction, Op, Reg, RegSet};
use cpu0_machine::{Access, Machine, Observer, Step, Stop, Verdict};
use rustc_hash::FxHashSet;

use super::agenda::{Cell, Evidence, REACH, What};
use super::differences::{Differences, Entry};
use super::keys::{Key, ON_STACK, Stack};
use super::locals::Locals;
use super::oddities::{KEPT, PASSED};
use super::scribe::Scribe;
use super::sites::{Owner, SiteId, Sites};
use super::trail::{Node, Standing, Time, Trail};
use crate::effects::{Effect, Record, Reply};
use crate::pair::Pair;
use crate::source::Source;

/// How long it goes on after a difference, which may have had an earlier one that shows only later.
const AFTERMATH: Time = 400;

pub struct Follower<'a, 's> {
    pub pair: &'a Pair<'a>,
    pub source: &'a mut Source<'s>,
    replies: std::slice::Iter<'a, Reply>,
    most_steps: u64,
    pub scribe: Scribe<'a>,
    pub trail: Trail<'a>,
    pub calls: CallStack<Entry>,
    pub differences: Differences,
    pub stack: Stack,
    pub locals: Locals,
    /// The words that the source spells out, addresses included.
    constants: FxHashSet<u32>,
    /// The registers that the innermost call was given, or has written.
    pub defined: RegSet,
    /// The operands of the latest `cmp`.
    compared: [u32; 2],
    /// What the fields `ra`, `rb` and `rc` of the running instruction held.
    operands: [u32; 3],
    /// When to stop.
    pub until: Time,
    /// The same, if there is no difference.
    end: Time,
}

impl<'a, 's> Follower<'a, 's> {
    /// The source need not run beyond `most_steps`.
    pub fn new(
        pair: &'a Pair<'a>,
        (source, machine): (&'a mut Source<'s>, &Machine),
        record: &'a Record,
        (most_steps, until): (u64, Time),
    ) -> Self {
        let mut follower = Follower {
            pair,
            source,
            replies: record.replies.iter(),
            most_steps,
            scribe: Scribe::new(pair),
            trail: Trail::new(Sites::new(pair)),
            calls: CallStack::new(machine),
            differences: Differences::new(pair),
            stack: Stack::in_memory_of(pair.memory),
            locals: Locals::default(),
            constants: constants(pair),
            defined: PASSED,
            compared: [0; 2],
            operands: [0; 3],
            until,
            end: until,
        };
        follower.fill_agenda();
        follower
    }

    #[inline]
    pub fn fill_agenda(&mut self) {
        while self.scribe.agenda.end() < self.scribe.agenda.cursor + REACH
            && self.source.execution.steps() < self.most_steps
            && self.source.advance(64, &mut self.scribe)
        {
            while let Some(effect) = self.source.take() {
                if let Effect::Request(_) = effect
                    && let Some(reply) = self.replies.next()
                {
                    self.source.answer(reply.clone());
                }
            }
        }
    }

    /// Stops soon after a difference, unless that proves harmless.
    fn wind_down(&mut self) {
        let (now, is_firm) = (self.trail.now, self.differences.is_firm(&self.trail));
        let aftermath = if is_firm { AFTERMATH } else { 8 * AFTERMATH };
        self.until = self.until.min(now.saturating_add(aftermath));
        if now == self.until && !is_firm {
            self.forgive();
        }
    }

    /// Goes on to the end after all, if the program has recovered from its differences.
    pub fn forgive(&mut self) {
        if self.differences.forgive(self.trail.now) {
            self.until = self.end;
        }
    }

    /// Ticks off the event that has this key, if there is one. A sure match vindicates the operands.
    #[inline]
    fn matches(&mut self, key: Key, operands: RegSet) -> Option<Standing> {
        let number = self.scribe.agenda.find(key)?;
        let is_sure = key.is_rare() && self.scribe.agenda.is_due(number);
        self.tick(number, if key.is_rare() { Evidence::Rare } else { Evidence::Common });
        Some(if is_sure { self.vindicate(operands) } else { Standing::Plausible })
    }

    #[inline]
    fn vindicate(&mut self, operands: RegSet) -> Standing {
        // Once the two have parted, a match is luck.
        if self.differences.found.is_empty() {
            self.trail.vindicate(operands);
        }
        Standing::Matched
    }

    #[inline]
    fn tick(&mut self, number: u64, evidence: Evidence) {
        if self.scribe.agenda.meet(number, self.trail.now + 1) {
            self.scribe.agenda.follow(number, evidence);
            self.differences
                .credit(if evidence == Evidence::Common { 1 } else { 2 }, self.trail.now);
        }
    }

    /// Likewise, but on evidence too weak to move the cursor.
    #[inline]
    fn resembles(&mut self, key: Key) -> bool {
        let agenda = &mut self.scribe.agenda;
        agenda.find(key).inspect(|&number| _ = agenda.meet(number, self.trail.now + 1)).is_some()
    }

    #[inline]
    fn judge(&mut self, machine: &Machine, step: &Step, site: SiteId) -> Standing {
        let Step { instruction, access, transfer, .. } = *step;
        let Instruction { op, ra, rb, rc, immediate } = instruction;
        let [a, b, c] = self.blurred_operands();
        let (result, reads) = (machine.registers[ra], self.trail.sites[site].reads);
        let key = match op {
            _ if let Some(access) = access => {
                let standing = self.judge_access(machine, instruction, access, reads);
                let is_misread = !access.is_store && self.is_wrongly_extended(access, result);
                return if is_misread { Standing::Doubtful } else { standing };
            }
            Op::Cmp | Op::Cmpu | Op::OldCmp => {
                self.compared = [b, c];
                Key::pair(b, c)
            }
            Op::Jlt | Op::Jge | Op::Jgt | Op::Jle => {
                return self.judge_order(op, transfer.is_some_and(|it| it.taken));
            }
            // This only tests what an earlier instruction has compared.
            Op::Beq | Op::Bne if rb == Reg::ZERO && self.is_truth(ra) => return Standing::Copy,
            Op::Beq | Op::Bne => Key::pair(a, b),
            Op::Slt | Op::Sltu => Key::less(b, c, result != 0),
            Op::Sltiu if immediate == 1 && self.is_difference(rb) => return Standing::Copy,
            Op::Slti | Op::Sltiu => Key::less(b, immediate as u32, result != 0),
            Op::Addu | Op::Or if rb == Reg::ZERO || rc == Reg::ZERO => return Standing::Copy,
            Op::Lui | Op::Nop => return Standing::Neutral,
            Op::Mult | Op::Multu | Op::Div | Op::Divu => return Standing::Copy,
            _ if transfer.is_some() => return Standing::Copy,
            _ => return self.judge_arithmetic(instruction, reads, self.stack.blur(result)),
        };
        self.matches(key, reads).unwrap_or(Standing::Doubtful)
    }

    #[inline]
    fn blurred_operands(&self) -> [u32; 3] {
        let ([a, b, c], stack) = (self.operands, &self.stack);
        [stack.blur(a), stack.blur(b), stack.blur(c)]
    }

    /// A `cmp` matches with its operands in either order. Only the jump tells which is meant.
    fn judge_order(&mut self, op: Op, is_taken: bool) -> Standing {
        let ([left, right], holds) = (self.compared, is_taken == matches!(op, Op::Jlt | Op::Jgt));
        let key = match op {
            Op::Jlt | Op::Jge => Key::less(left, right, holds),
            _ => Key::less(right, left, holds),
        };
        if self.scribe.agenda.find(key).is_some() { Standing::Copy } else { Standing::Doubtful }
    }

    /// Whether the source widens what was loaded in the other way only.
    #[inline]
    fn is_wrongly_extended(&self, load: Access, result: u32) -> bool {
        let has = |value| self.scribe.agenda.find(Key::Value(value)).is_some();
        load.size < 4 && has_sign(load) && has(result ^ u32::MAX << (8 * load.size)) && !has(result)
    }

    fn is_truth(&self, register: Reg) -> bool {
        let op = self.writer_of(register);
        self.operands[0] <= 1
            && matches!(
                op,
                Some(
                    Op::Slt
                        | Op::Sltu
                        | Op::Slti
                        | Op::Sltiu
                        | Op::Andi
                        | Op::And
                        | Op::Or
                        | Op::Xori
                )
            )
    }

    fn is_difference(&self, register: Reg) -> bool {
        matches!(self.writer_of(register), Some(Op::Xor | Op::Xori))
    }

    fn writer_of(&self, register: Reg) -> Option<Op> {
        Some(self.trail.run(self.trail.registers[register.index()].writer)?.site.instruction.op)
    }

    #[inline]
    fn judge_arithmetic(
        &mut self,
        instruction: Instruction,
        reads: RegSet,
        result: u32,
    ) -> Standing {
        let Instruction { op, ra, rb, rc, .. } = instruction;
        let operands = self.blurred_operands();
        let is_constant = reads.without(RegSet::of(Reg::ZERO)).is_empty()
            || op == Op::Ori && self.writer_of(rb) == Some(Op::Lui);
        if is_constant && self.constants.contains(&result) || ra == Reg::SP {
            return Standing::Neutral;
        } else if is_constant {
            return Standing::Novel;
        }
        for (register, operand) in [ra, rb, rc].into_iter().zip(operands) {
            let is_read = register != Reg::ZERO && reads.contains(register);
            if is_read && let Some(standing) = self.matches(Key::Operation(result, operand), reads)
            {
                return if result == ON_STACK { Standing::Neutral } else { standing };
            }
        }
        let key = Key::Value(result);
        match result {
            // A test for equality starts with this.
            _ if op == Op::Xor
                && let Some(it) = self.matches(Key::pair(operands[1], operands[2]), reads) =>
            {
                it
            }
            ON_STACK => Standing::Neutral,
            _ if !self.resembles(key) => Standing::Doubtful,
            _ if key.is_rare() => Standing::Known,
            _ => Standing::Neutral,
        }
    }

    #[inline]
    fn judge_access(
        &mut self,
        machine: &Machine,
        instruction: Instruction,
        access: Access,
        reads: RegSet,
    ) -> Standing {
        let (address, value) = (self.stack.blur(access.address), self.stack.blur(access.value));
        let key = if access.is_store { Key::Store } else { Key::Load }(address, value);
        let is_here = |what: &What| {
            let cell = what.cell().filter(|cell| cell.size == access.size);
            cell.is_some_and(|it| address != ON_STACK || self.place_of(it) == Some(access.address))
        };
        if let Some(number) = self.scribe.agenda.find_access(key, is_here) {
            let is_due = self.scribe.agenda.is_due(number);
            self.tick(number, Evidence::Address);
            return if is_due { self.vindicate(reads) } else { Standing::Copy };
        } else if address == ON_STACK {
            return self.judge_local(access, key, self.is_in_frame(machine, instruction));
        } else if !access.is_store && self.scribe.agenda.find(key).is_some() {
            return Standing::Copy;
        }
        self.check_access(access);
        Standing::Doubtful
    }

    /// A spill may only happen to move what the source stores or loads elsewhere.
    #[inline]
    fn judge_local(&mut self, access: Access, key: Key, may_be_spill: bool) -> Standing {
        let agenda = &self.scribe.agenda;
        let cell = |number| agenda.get(number)?.what.cell().filter(|it| it.size == access.size);
        let Some((number, cell)) =
            agenda.find(key).and_then(|number| Some((number, cell(number)?)))
        else {
            if may_be_spill {
                return Standing::Copy;
            }
            self.check_local(access);
            return Standing::Doubtful;
        };
        let (place, is_due) = (self.place_of(cell), agenda.is_due(number));
        // Zeros lie everywhere, so they say nothing of a place.
        if let Some(local) =
            cell.local.filter(|_| is_due && cell.value != 0 && !(may_be_spill && place.is_some()))
        {
            self.locals.vote(local, access.address.wrapping_sub(cell.address));
        }
        match (place, may_be_spill) {
            (Some(place), false) if place != access.address => return Standing::Doubtful,
            (Some(_), _) => {}
            (None, true) => _ = self.resembles(key),
            (None, false) => _ = self.matches(key, RegSet::EMPTY),
        }
        Standing::Copy
    }

    /// Where the program keeps a part of the source's stack, if that is known.
    #[inline]
    pub fn place_of(&self, cell: Cell) -> Option<u32> {
        Some(cell.address.wrapping_add(self.locals.distance(cell.local?)?))
    }

    fn is_in_frame(&self, machine: &Machine, Instruction { rb, .. }: Instruction) -> bool {
        let on_entry = self.calls.all().last().map(|call| call.stack_pointer);
        let is_frame = |it| it == machine.registers[Reg::SP] || Some(it) == on_entry;
        rb == Reg::SP || rb == Reg::FP && is_frame(self.operands[1])
    }

    /// Whether a run reads what its call has not written, or stores into the caller's frame.
    #[inline]
    fn is_stray(&self, site: SiteId, access: Option<Access>) -> bool {
        let site = &self.trail.sites[site];
        let in_frame = access.filter(|_| site.uses_frame());
        let Some((access, call)) = in_frame.zip(self.calls.all().last()) else {
            return !site.reads.without(self.defined).is_empty();
        };
        let is_callers = access.address >= call.stack_pointer;
        match access.is_store {
            true => is_callers || !site.reads.without(self.defined.with(KEPT)).is_empty(),
            false => !is_callers && u64::from(self.trail.byte(access.address).writer) <= call.time,
        }
    }

    /// Adds a run to the trail. Its traits are those on which a wrong instruction may hinge.
    #[inline]
    fn record(&mut self, machine: &Machine, step: &Step, site: SiteId, standing: Standing) {
        let (result, [_, b, c]) = (machine.registers[step.instruction.ra], self.operands);
        let is_negative = |word: u32| (word as i32) < 0;
        let is_stray = standing != Standing::Library && self.is_stray(site, step.access);
        let is_odd = is_stray || standing == Standing::Doubtful;
        let traits = match (step.transfer, step.access) {
            (Some(transfer), _) => [is_odd, transfer.taken, false, false],
            (_, Some(access)) => [is_odd, access.value == 0, has_sign(access), false],
            _ if self.trail.sites[site].class == Class::Nop => [false; _],
            _ => {
                let has_rc = self.trail.sites[site].reads.contains(step.instruction.rc);
                [is_odd, result == 0, is_negative(b), has_rc && is_negative(c)]
            }
        };
        self.trail.add(Node { site, standing, is_stray, ..Node::default() }, traits, step.access);
        self.defined = self.defined.with(self.trail.sites[site].writes);
    }

    /// Adds the instruction that the machine has stopped at, and which has not run.
    pub fn record_stop(&mut self, machine: &Machine, instruction: Instruction) {
        let site = self.trail.sites.visit(machine.pc(), instruction);
        let address = machine.registers[instruction.rb].wrapping_add_signed(instruction.immediate);
        let is_store = instruction.op.class() == Class::Store;
        let access = instruction.op.access_size();
        let access = access.map(|size| Access { address, size, is_store, value: 0 });
        let (standing, is_stray) = (Standing::Doubtful, self.is_stray(site, access));
        self.trail.add(Node { site, standing, is_stray, ..Node::default() }, [true; _], access);
    }
}

impl Observer for Follower<'_, '_> {
    #[inline]
    fn before(&mut self, machine: &mut Machine, instruction: Instruction) -> Verdict {
        let (Instruction { ra, rb, rc, .. }, registers) = (instruction, &machine.registers);
        self.operands = [registers[ra], registers[rb], registers[rc]];
        if self.trail.now < self.until { Ok(()) } else { Err(Stop::Paused) }
    }

    #[inline]
    fn after(&mut self, machine: &mut Machine, step: &Step) -> Verdict {
        let site = self.trail.sites.visit(step.address, step.instruction);
        let is_own = self.trail.sites[site].owner != Owner::Library;
        let standing = match self.trail.sites[site].class {
            _ if !is_own => Standing::Library,
            Class::Nop => Standing::Neutral,
            _ => self.judge(machine, step, site),
        };
        if standing == Standing::Doubtful {
            self.differences.credit(-1, self.trail.now);
        }
        self.record(machine, step, site, standing);
        self.check_calls(machine, step);
        if is_own {
            self.check_progress(machine);
            self.fill_agenda();
        }
        if !self.differences.found.is_empty() {
            self.wind_down();
        }
        Ok(())
    }
}

fn constants(pair: &Pair) -> FxHashSet<u32> {
    let values = pair.functions().iter().flat_map(|function| function.values.values());
    let words = values.filter_map(|value| match value.op {
        SourceOp::Const(bits) => Some([bits, bits >> 32, value.ty.signed(bits) as u64]),
        _ => None,
    });
    words.flatten().map(|word| word as u32).chain(pair.addresses.values().copied()).collect()
}

/// Whether the highest bit of what was moved is set.
#[inline]
fn has_sign(access: Access) -> bool {
    access.value >> (8 * access.size - 1) != 0
}
