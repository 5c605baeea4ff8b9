//! The meaning of each instruction, and of calls and returns.

use smallvec::SmallVec;

use super::load::{Body, Program};
use super::{State, Stop};
use crate::text::Printer;
use crate::{Block, Function, Id, Op, Parameter, Symbol, Type, Value, argument_offsets, fold};

/// The most values that all frames together may hold.
const MOST_VALUES: usize = 1 << 27;

/// A call in progress.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    symbol: Symbol,
    pub(super) block: Block,
    /// The position in the block of the instruction that is running.
    pub(super) position: usize,
    /// Where its values start.
    base: usize,
    arguments: u32,
    caller_stack_pointer: u32,
    /// The step at which it began, which tells it from earlier frames at the same depth.
    pub(super) birth: u64,
}

/// What an instruction leads to.
enum Next {
    Result(u64),
    Jump(Block),
    /// The top frame is another, or stands at another place.
    Resume,
    Return(u64),
}

impl State<'_> {
    pub(super) fn run(
        &mut self,
        program: &Program,
        callee: Symbol,
        arguments: &[(Parameter, u64)],
    ) -> Result<u64, Stop> {
        let stack_pointer = self.stack_pointer;
        let result = match self.call(program, callee, arguments) {
            Ok(Next::Result(bits)) => Ok(bits),
            Ok(_) => self.run_frames(program).map_err(|stop| self.locate(program, stop)),
            Err(stop) => Err(stop),
        };
        self.unwind(0);
        self.stack_pointer = stack_pointer;
        result
    }

    fn run_frames(&mut self, program: &Program) -> Result<u64, Stop> {
        loop {
            let (depth, Frame { symbol, base, .. }) =
                (self.frames.len() - 1, self.frames[self.frames.len() - 1]);
            let body =
                program.bodies[symbol].as_ref().expect("only a function with a body gets a frame");
            let Some(result) = self.run_frame(program, body, depth, base)? else { continue };
            self.stack_pointer = self.frames[depth].caller_stack_pointer;
            self.unwind(depth);
            if depth == 0 {
                return Ok(result);
            }
            self.finish_call(program, result);
        }
    }

    /// Runs the top frame until it returns, with a result, or until it is the top one no longer.
    fn run_frame(
        &mut self,
        program: &Program,
        body: &Body,
        depth: usize,
        base: usize,
    ) -> Result<Option<u64>, Stop> {
        let function = body.function;
        loop {
            if self.steps == self.step_limit {
                return Err(Stop::Limit);
            }
            self.steps += 1;
            let Frame { block, position, .. } = self.frames[depth];
            let value = function[block][position];
            match self.execute(program, body, base, value)? {
                Next::Result(bits) => {
                    self.values[base + value.index()] = bits & function.ty(value).mask();
                    self.frames[depth].position += 1;
                }
                Next::Jump(target) => self.jump(function, depth, target),
                Next::Resume => return Ok(None),
                Next::Return(bits) => return Ok(Some(bits)),
            }
        }
    }

    #[inline]
    fn execute(
        &mut self,
        program: &Program,
        body: &Body,
        base: usize,
        instruction: Value,
    ) -> Result<Next, Stop> {
        let function = body.function;
        let (op, ty) = (&function[instruction], function.ty(instruction));
        let bits = |value: Value| self.values[base + value.index()];
        let word = |value: Value| bits(value) as u32;
        let done = |()| Next::Result(0);
        match *op {
            Op::Load { address, access } => {
                let address = aligned(word(address), access.align)?;
                self.memory.read(address, ty.bytes()).map(Next::Result)
            }
            Op::Store { address, value, access } => self
                .store(
                    aligned(word(address), access.align)?,
                    function.ty(value).bytes(),
                    bits(value),
                )
                .map(done),
            Op::Copy { destination, source, size, .. } => {
                self.memory.copy(word(destination), word(source), word(size)).map(done)
            }
            Op::Fill { destination, byte, size, .. } => {
                let byte = bits(byte) as u8;
                self.memory
                    .bytes_mut(word(destination), word(size))
                    .map(|place| place.fill(byte))
                    .map(done)
            }
            Op::Call(ref call) => {
                let callee = program
                    .function_at(word(call.callee))
                    .ok_or_else(|| fault("a call of something that is no function"))?;
                let arguments: SmallVec<[_; 8]> = call
                    .arguments
                    .iter()
                    .map(|&(parameter, value)| (parameter, bits(value)))
                    .collect();
                self.call(program, callee, &arguments)
            }
            Op::VariadicStart => Ok(Next::Result(
                (self.frames[self.frames.len() - 1].arguments + body.parameters_end).into(),
            )),
            Op::Allocate { size, align } => self
                .allocate(program, word(size), align)
                .map(|address| Next::Result(address.into())),
            Op::StackSave => Ok(Next::Result(self.stack_pointer.into())),
            Op::StackRestore(mark) => {
                self.stack_pointer = word(mark);
                Ok(done(()))
            }
            Op::Assembly(ref assembly) if assembly.template.trim().is_empty() => {
                for operand in &assembly.operands {
                    if let crate::AssemblyOperand::Register {
                        input: Some(input),
                        output: Some(address),
                        ..
                    } = *operand
                    {
                        self.memory.write(word(address), 4, bits(input))?;
                    }
                }
                Ok(done(()))
            }
            Op::Assembly(_) => Err(fault("the IR interpreter cannot run assembly")),
            Op::Jump(target) => Ok(Next::Jump(target)),
            Op::Branch { condition, if_true, if_false } => {
                Ok(Next::Jump(if bits(condition) != 0 { if_true } else { if_false }))
            }
            Op::Switch(ref switch) => {
                let case = switch.cases.iter().find(|case| case.0 == bits(switch.value));
                Ok(Next::Jump(case.map_or(switch.default, |case| case.1)))
            }
            Op::Return(result) => Ok(Next::Return(result.map_or(0, bits))),
            Op::Unreachable => Err(fault("control reached a place that was declared unreachable")),
            _ => fold::expression(function, op, ty, |value| Some(bits(value)))
                .map(Next::Result)
                .ok_or_else(|| fault("a division by zero")),
        }
    }

    /// All phis read their operands before any is written.
    fn jump(&mut self, function: &Function, depth: usize, target: Block) {
        let frame = &mut self.frames[depth];
        let (values, phis) = (&mut self.values[frame.base..], function.phis(target));
        let read = |&phi: &Value| {
            function.incoming(phi, frame.block).map_or(0, |value| values[value.index()])
        };
        let incoming: SmallVec<[u64; 8]> = phis.iter().map(read).collect();
        phis.iter().zip(incoming).for_each(|(phi, bits)| values[phi.index()] = bits);
        (frame.block, frame.position) = (target, phis.len());
    }

    fn call(
        &mut self,
        program: &Program,
        callee: Symbol,
        arguments: &[(Parameter, u64)],
    ) -> Result<Next, Stop> {
        let Some(body) = &program.bodies[callee] else {
            let arguments: SmallVec<[u64; 4]> =
                arguments.iter().map(|argument| argument.1).collect();
            return Ok(self
                .call_library(program, callee, &arguments)?
                .map_or(Next::Resume, Next::Result));
        };
        if self.values.len() > MOST_VALUES {
            return Err(fault("the stack has overflowed"));
        }
        let (function, base, caller_stack_pointer) =
            (body.function, self.values.len(), self.stack_pointer);
        let block = self.pass_arguments(program, arguments, body.parameters_end)?;
        self.values.extend(&body.initial_values);
        let parameters = function.signature(&program.module.symbols).parameters.iter();
        for ((parameter, value), offset) in
            parameters.zip(&function.parameters).zip(&body.parameter_offsets)
        {
            self.values[base + value.index()] = match parameter {
                Parameter::Scalar(ty) => self.memory.read(block + offset, ty.bytes())?,
                Parameter::ByValue { .. } => (block + offset).into(),
            };
        }
        for &(value, slot) in &body.slots {
            let slot = &function.slots[slot];
            self.values[base + value.index()] =
                self.allocate(program, slot.size.max(1), slot.align)?.into();
        }
        let (entry, birth) = (function.entry(), self.steps);
        self.frames.push(Frame {
            symbol: callee,
            block: entry,
            position: 0,
            base,
            arguments: block,
            caller_stack_pointer,
            birth,
        });
        Ok(Next::Resume)
    }

    /// Writes the argument block, of at least `wanted` bytes, and returns its address.
    fn pass_arguments(
        &mut self,
        program: &Program,
        arguments: &[(Parameter, u64)],
        wanted: u32,
    ) -> Result<u32, Stop> {
        let (offsets, size) = argument_offsets(arguments.iter().map(|argument| argument.0));
        let block = self.allocate(program, size.max(wanted).max(8), 8)?;
        for (&(parameter, bits), offset) in arguments.iter().zip(offsets) {
            match parameter {
                Parameter::Scalar(ty) => self.memory.write(block + offset, ty.bytes(), bits)?,
                Parameter::ByValue { size, .. } => {
                    self.memory.copy(block + offset, bits as u32, size)?
                }
            }
        }
        Ok(block)
    }

    /// Takes bytes from the stack, which must stay above the heap.
    pub(super) fn allocate(
        &mut self,
        program: &Program,
        size: u32,
        align: u32,
    ) -> Result<u32, Stop> {
        let heap_end =
            program.heap_end.map_or(Ok(0), |address| self.memory.read(address, 4))? as u32;
        let lowered = self.stack_pointer.checked_sub(size).map(|address| address & !(align - 1));
        self.stack_pointer = lowered
            .filter(|&address| address >= heap_end.max(program.end))
            .ok_or_else(|| fault("the stack has overflowed"))?;
        Ok(self.stack_pointer)
    }

    /// Drops all frames but the first `depth`.
    pub(super) fn unwind(&mut self, depth: usize) {
        if let Some(frame) = self.frames.get(depth) {
            self.values.truncate(frame.base);
            self.frames.truncate(depth);
        }
    }

    /// The function of the top frame, and the instruction that it is running.
    pub(super) fn running<'a>(&self, program: &Program<'a>) -> Option<(&'a Function, Value)> {
        let frame = self.frames.last()?;
        let function = program.bodies[frame.symbol].as_ref()?.function;
        Some((function, *function.blocks.get(frame.block)?.instructions.get(frame.position)?))
    }

    /// Gives the call that the top frame is running its result, and steps past it.
    pub(super) fn finish_call(&mut self, program: &Program, result: u64) {
        if let (Some((function, call)), Some(frame)) =
            (self.running(program), self.frames.last_mut())
        {
            if function.ty(call) != Type::Void {
                self.values[frame.base + call.index()] = result & function.ty(call).mask();
            }
            frame.position += 1;
        }
    }

    /// Adds the place to a fault's message.
    fn locate(&self, program: &Program, stop: Stop) -> Stop {
        let (Stop::Fault(cause), Some((function, value))) = (&stop, self.running(program)) else {
            return stop;
        };
        let (module, location) = (program.module, function.location_of(value));
        let file = module.files.get(usize::from(location.file)).filter(|_| location.line != 0);
        let source = file
            .map(|file| format!("{file}:{}:{}: ", location.line, location.column))
            .unwrap_or_default();
        let instruction = Printer::new(&module.symbols, function).instruction(value);
        Stop::Fault(format!(
            "{source}in @{}, at '{instruction}': {cause}",
            module.name_of(function)
        ))
    }
}

pub(super) fn fault(cause: &str) -> Stop {
    Stop::Fault(cause.to_owned())
}

fn aligned(address: u32, align: u16) -> Result<u32, Stop> {
    if address & (u32::from(align) - 1) == 0 {
        Ok(address)
    } else {
        Err(Stop::Fault(format!("the address {address:#x} is no multiple of {align}")))
    }
}
