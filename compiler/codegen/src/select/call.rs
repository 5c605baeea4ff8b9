//! Parameters, calls and returns.
//!
//! Arguments are the words of one block of memory, of which the first few travel in registers.
//! A callee writes the caller's home area only to complete that block: for variadic arguments, or
//! for a struct that starts in registers. So `memcpy` and the arithmetic helpers never do.

use std::ops::Range;

use cpu0_ir::{Call, FramePart, Op as Ir, Parameter, Predicate, Type, Value};
use cpu0_isa::{Op, RegSet};
use itertools::{Itertools, izip};

use super::bits::Bits;
use super::compare::{Comparison, Side};
use super::memory::{store, unsigned_load};
use super::{Half, Lowered, Selector};
use crate::convention::{Convention, Place, RESULTS};
use crate::error::Error;
use crate::mir::{
    Area, Bindings, Immediate, Instruction, Memory, Object, Opcode, Register, Sharing, Site, Target,
};
use crate::options::Goal;

/// A struct argument of more pieces than this is copied by a loop.
const MOST_UNROLLED_PIECES: u32 = 16;

impl Selector<'_> {
    pub(super) fn site(&mut self, bindings: Bindings, clobbers: RegSet) -> Site {
        let reads = bindings.inputs.iter().map(|input| input.1.field()).collect();
        let writes = clobbers | bindings.outputs.iter().map(|output| output.1.field()).collect();
        self.function.bindings.push(bindings);
        Site { bindings: self.function.bindings.len() as u32 - 1, reads, writes }
    }

    /// A new virtual register for what arrives in a physical one.
    pub(super) fn bind_output(&mut self, bindings: &mut Bindings, physical: Register) -> Register {
        let register = self.new_register(Bits::UNKNOWN);
        bindings.outputs.push((register, physical));
        register
    }

    /// Which half of a value is the word at this position in memory.
    fn half_at(&self, ty: Type, position: usize) -> Half {
        let is_high = ty.bytes() == 8 && (position == 0) != self.context.module.little_endian;
        if is_high { Half::High } else { Half::Low }
    }

    /// The value that these words, in memory order, make up.
    fn value_of_words(&self, ty: Type, words: &[Register]) -> Lowered {
        match *words {
            [high, low] if self.half_at(ty, 0) == Half::High => Lowered::Pair(low, high),
            [low, high] => Lowered::Pair(low, high),
            [word] => Lowered::Word(word),
            _ => Lowered::Word(Register::ZERO),
        }
    }

    /// The word at this position in a value's memory image.
    fn word_at(&mut self, value: Value, position: usize, sharing: Sharing) -> Register {
        self.half(value, self.half_at(self.source.ty(value), position), sharing)
    }

    pub(super) fn receive_parameters(&mut self) {
        let signature = self.source.signature(&self.context.module.symbols);
        let convention = self.context.conventions[self.source.symbol];
        let (offsets, size) = convention.lay_out(signature.parameters.iter().copied());
        self.function.frame.incoming = convention.stack_bytes(size);
        let mut bindings = Bindings::default();
        // This holds the place of the entry instruction, whose bindings are not known yet.
        self.push(Instruction::new(Opcode::Unreachable));
        if self.context.options.position_independent {
            self.got = self.bind_output(&mut bindings, Register::GP);
        }
        if self.survey.wants_return_address {
            self.return_address = self.bind_output(&mut bindings, Register::LR);
        }
        let parameters = izip!(&self.source.parameters, &signature.parameters, offsets);
        for (&value, &parameter, offset) in parameters {
            self.values[value] = match parameter {
                Parameter::Scalar(ty) => {
                    let receive = |at| self.receive(&mut bindings, convention.place(at));
                    let words = (offset..offset + ty.bytes()).step_by(4).map(receive).collect_vec();
                    self.value_of_words(ty, &words)
                }
                Parameter::ByValue { size, .. } => {
                    self.store_to_home_area(&mut bindings, offset..offset.saturating_add(size));
                    Lowered::Fixed(Immediate::Frame(Area::Incoming, offset as i32))
                }
            };
        }
        if signature.variadic {
            self.store_to_home_area(&mut bindings, size..convention.home_area());
        }
        let entry = Opcode::Entry(self.site(bindings, RegSet::EMPTY));
        self.function.blocks[self.block].instructions[0].opcode = entry;
        for &(value, slot) in &self.survey.overaligned {
            let start = self.materialise(Immediate::Frame(Area::Local(slot), 0), Sharing::Shared);
            self.values[value] = Lowered::Word(self.round_up(start, self.source.slots[slot].align));
        }
    }

    fn receive(&mut self, bindings: &mut Bindings, place: Place) -> Register {
        match place {
            Place::Register(physical) => self.bind_output(bindings, physical),
            Place::Stack(offset) => {
                let offset = Immediate::Frame(Area::Incoming, offset as i32);
                self.load_unchanging(self.function.frame.base(), offset)
            }
        }
    }

    /// Puts the part of this range of the argument block that came in registers where it belongs.
    fn store_to_home_area(&mut self, bindings: &mut Bindings, range: Range<u32>) {
        let standard = self.context.standard_convention();
        let end = if self.source.is_naked() { 0 } else { range.end.min(standard.home_area()) };
        for offset in (range.start..end).step_by(4) {
            let word = self.receive(bindings, standard.place(offset));
            let base = self.function.frame.base();
            let offset = Immediate::Frame(Area::Incoming, offset as i32);
            self.push(Instruction::store_word(word, base, offset, Object::Anything));
        }
    }

    pub(super) fn variadic_start(&self) -> Lowered {
        let parameters = &self.source.signature(&self.context.module.symbols).parameters;
        let (_, size) = self.context.standard_convention().lay_out(parameters.iter().copied());
        Lowered::Fixed(Immediate::Frame(Area::Incoming, size as i32))
    }

    pub(super) fn frame_part(&mut self, part: FramePart) -> Lowered {
        match part {
            FramePart::Base => Lowered::Word(self.virtualised(Register::FP)),
            FramePart::Top => Lowered::Fixed(Immediate::Frame(Area::Incoming, 0)),
            FramePart::ReturnAddress => Lowered::Word(self.return_address),
        }
    }

    /// `__builtin_eh_return` is a tail call with one operand, which the epilogue adds to `$sp`.
    pub(super) fn return_to_handler(&mut self, call: Value) -> Result<(), Error> {
        let is_handler = self.context.module.symbols[self.source.symbol].attributes().interrupt;
        let (&[_, distance, handler], false) = (&self.source[call].operands()[..], is_handler)
        else {
            return Err(self.error(
                "`eh_return` takes an offset and an address, outside a handler of interrupts",
            ));
        };
        let mut bindings = Bindings::default();
        for (value, physical) in [(distance, RESULTS[1]), (handler, Register::T9)] {
            let word = self.own_word(value);
            self.pass(&mut bindings, word, Place::Register(physical));
        }
        let clobbers = self.context.standard_convention().clobbers - Register::LR.set();
        let jump = Instruction::new(Opcode::TailCall(self.site(bindings, clobbers)));
        let operands = [RESULTS[1], Register::ZERO, Register::ZERO];
        self.terminate(Instruction { operands, ..jump }, &[]);
        Ok(())
    }

    pub(super) fn return_value(&mut self, result: Option<Value>) {
        let mut bindings = Bindings::default();
        if let Some(value) = result.filter(|&value| self.source[value] != Ir::Undef) {
            let registers = result_registers(self.source.ty(value));
            for (position, &physical) in registers.iter().enumerate() {
                let word = self.word_at(value, position, Sharing::Own);
                bindings.inputs.push((self.virtualised(word), physical));
            }
        }
        let site = self.site(bindings, RegSet::EMPTY);
        self.terminate(Instruction::new(Opcode::Return(site)), &[]);
    }

    fn convention_of(&self, call: &Call) -> Convention {
        match self.source[call.callee] {
            Ir::Global(symbol) => self.context.conventions[symbol],
            _ => self.context.standard_convention(),
        }
    }

    pub(super) fn call(&mut self, call: &Call, ty: Type) -> Lowered {
        let (mut bindings, immediate) = self.pass_arguments(call);
        let results =
            result_registers(ty).iter().map(|&physical| self.bind_output(&mut bindings, physical));
        let words: smallvec::SmallVec<[_; 2]> = results.collect();
        let site = self.site(bindings, self.convention_of(call).clobbers);
        self.push(Instruction { immediate, ..Instruction::new(Opcode::Call(site)) });
        self.value_of_words(ty, &words)
    }

    /// Ends the block with a jump to the callee, if `value` is a call whose result is returned and
    /// which needs nothing of our frame.
    pub(super) fn try_tail_call(&mut self, value: Value) -> bool {
        let Ir::Call(call) = &self.source[value] else { return false };
        let returned = match self.source[self.source.terminator(self.source_block)] {
            Ir::Return(result) => Some(result),
            Ir::Jump(target) => self.returned_by(target),
            _ => None,
        };
        let options = self.context.options;
        let is_wanted = (self.goal() != Goal::Plain || options.plain_sibling_calls)
            && !options.no_sibling_calls;
        // A handler has registers to restore after the call.
        let is_handler = self.context.module.symbols[self.source.symbol].attributes().interrupt;
        let is_seen =
            self.source.direct_callee(value).is_some_and(|it| self.context.looks_at_frame[it]);
        if !is_wanted
            || is_handler
            || is_seen
            || returned != Some(None) && returned != Some(Some(value))
        {
            return false;
        }
        let is_scalar = |parameter: &Parameter| matches!(parameter, Parameter::Scalar(_));
        let (own, frame) =
            (self.source.signature(&self.context.module.symbols), &self.function.frame);
        let has_addressable_frame = frame.local_size > 0
            || frame.is_dynamic
            || own.variadic
            || !own.parameters.iter().all(is_scalar);
        let convention = self.convention_of(call);
        let (_, size) = convention.lay_out(call.arguments.iter().map(|argument| argument.0));
        let needs_argument_block = convention.stack_bytes(size) > convention.home_area()
            || call.named_arguments.is_some()
            || !call.arguments.iter().all(|argument| is_scalar(&argument.0));
        if has_addressable_frame || needs_argument_block || self.function.returns_twice {
            return false;
        }
        let outgoing = frame.outgoing;
        let (bindings, immediate) = self.pass_arguments(call);
        self.function.frame.outgoing = outgoing;
        let site = self.site(bindings, convention.clobbers - Register::LR.set());
        self.terminate(Instruction { immediate, ..Instruction::new(Opcode::TailCall(site)) }, &[]);
        true
    }

    /// Stores the arguments that go on the stack. Returns the others, and the callee if the call
    /// is direct.
    fn pass_arguments(&mut self, call: &Call) -> (Bindings, Immediate) {
        let convention = self.convention_of(call);
        let (offsets, size) = convention.lay_out(call.arguments.iter().map(|argument| argument.0));
        let frame = &mut self.function.frame;
        frame.outgoing = frame.outgoing.max(convention.stack_bytes(size));
        let mut bindings = Bindings::default();
        // The last come first, so that the argument registers are taken for the shortest time.
        for (&(parameter, value), &offset) in call.arguments.iter().zip(&offsets).rev() {
            match parameter {
                Parameter::ByValue { size, align } => {
                    self.pass_struct(&mut bindings, value, offset, size, align)
                }
                Parameter::Scalar(ty) => {
                    for position in 0..ty.bytes().div_ceil(4) {
                        let place = convention.place(offset + 4 * position);
                        let is_stored = matches!(place, Place::Stack(_));
                        let sharing = if is_stored { Sharing::Shared } else { Sharing::Own };
                        let word = self.word_at(value, position as usize, sharing);
                        self.pass(&mut bindings, word, place);
                    }
                }
            }
        }
        match self.source[call.callee] {
            Ir::Global(symbol) if !self.context.options.position_independent => {
                (bindings, Immediate::Address(Target::Symbol(symbol), 0, None))
            }
            _ => {
                let callee = self.own_word(call.callee);
                self.pass(&mut bindings, callee, Place::Register(Register::T9));
                (bindings, Immediate::ZERO)
            }
        }
    }

    fn pass(&mut self, bindings: &mut Bindings, word: Register, place: Place) {
        match place {
            Place::Register(physical) => bindings.inputs.push((self.virtualised(word), physical)),
            Place::Stack(offset) => self.store_outgoing(4, word, Register::SP, offset),
        }
    }

    fn store_outgoing(&mut self, size: u32, word: Register, base: Register, offset: u32) {
        let (base, offset) = match i16::try_from(offset) {
            Ok(offset) => (base, offset.into()),
            Err(_) => (self.add_number(base, offset as i32), 0),
        };
        let store = Instruction::binary(store(size), Register::ZERO, base, word);
        let (immediate, memory) = (Immediate::Number(offset), Memory::of(Object::Outgoing));
        self.push(Instruction { immediate, memory, ..store });
    }

    /// Reads exactly the struct's bytes, in pieces no larger than its alignment.
    fn pass_struct(
        &mut self,
        bindings: &mut Bindings,
        pointer: Value,
        offset: u32,
        size: u32,
        align: u32,
    ) {
        let unit = 1 << (align | size | 4).trailing_zeros();
        let standard = self.context.standard_convention();
        let in_registers = standard.home_area().saturating_sub(offset).min(size);
        if (size - in_registers) / unit > MOST_UNROLLED_PIECES {
            self.copy_in_loop(pointer, in_registers..size, offset, unit);
        } else {
            for start in (in_registers..size).step_by(unit as usize) {
                let piece = self.load_piece(pointer, start, unit);
                self.store_outgoing(unit, piece, Register::SP, offset + start);
            }
        }
        for word_start in (0..in_registers).step_by(4) {
            let mut word = None;
            for start in (word_start..size.min(word_start + 4)).step_by(unit as usize) {
                let piece = self.load_piece(pointer, start, unit);
                let is_little = self.context.module.little_endian;
                let byte = if is_little { start % 4 } else { 4 - unit - start % 4 };
                let placed = self.immediate(Op::Shl, piece, 8 * byte as i32);
                word = Some(word.map_or(placed, |word| self.three(Op::Or, word, placed)));
            }
            let place = standard.place(offset + word_start);
            self.pass(bindings, word.unwrap_or(Register::ZERO), place);
        }
    }

    fn load_piece(&mut self, pointer: Value, start: u32, unit: u32) -> Register {
        let (base, offset) = self.address(pointer, start as i32);
        self.unary(unsigned_load(unit), base, offset)
    }

    /// A call of `memcpy` would not do: its own arguments would overwrite those stored so far.
    fn copy_in_loop(&mut self, pointer: Value, range: Range<u32>, offset: u32, unit: u32) {
        const ROUNDS: f32 = 16.0;
        let start = self.word(pointer);
        let end = self.add_number(start, range.end as i32);
        let from = self.add_number(start, range.start as i32);
        let to = self.add_number(Register::SP, (offset + range.start) as i32);
        let first = [from, to].map(|register| self.virtualised(register));
        let [body, again, done] = [ROUNDS, ROUNDS - 1.0, 1.0].map(|times| self.add_block(times));

        self.terminate(Instruction::new(Opcode::Jump), &[body]);
        self.function.blocks[self.block].arguments = first.into();

        self.block = body;
        let [from, to] = [(); 2].map(|()| self.new_register(Bits::UNKNOWN));
        self.function.blocks[body].parameters = vec![from, to];
        let piece = self.unary(unsigned_load(unit), from, Immediate::ZERO);
        self.store_outgoing(unit, piece, to, 0);
        let next = [from, to].map(|register| self.add_number(register, unit as i32));
        let (left, right) = (next[0], Side::Register(end));
        let unfinished = Comparison { predicate: Predicate::NotEqual, left, right };
        self.branch_on(unfinished, [again, done], 1.0 - 1.0 / ROUNDS);
        self.function.blocks[again].end_with_jump(body);
        self.function.blocks[again].arguments = next.into();
        self.block = done;
    }
}

fn result_registers(ty: Type) -> &'static [Register] {
    &RESULTS[..ty.bytes().div_ceil(4) as usize]
}
