//! The meaning of each instruction.

use smallvec::SmallVec;

use super::datum::{Datum, evaluate};
use super::state::{Argument, Frame, State};
use super::stop::{Stop, fault, out_of_reach};
use super::watch::Observer;
use crate::{Access, AssemblyOperand, Block, FramePart, Op, Switch, Symbol, Value};

/// What an instruction leads to.
enum Next {
    Result(Datum),
    Jump(Block),
    /// The top frame is another, or stands at another place.
    Resume,
    Return(Datum),
}

impl State<'_> {
    /// Makes the outermost call, and runs until it returns.
    pub(super) fn run(&mut self, callee: Symbol, arguments: &[Argument]) -> Result<u64, Stop> {
        match self.call(callee, arguments)? {
            Next::Result(result) => Ok(result.bits),
            _ => self.resume(&mut ()),
        }
    }

    /// Only starts it.
    pub(super) fn enter(&mut self, callee: Symbol, arguments: &[Argument]) -> Result<(), Stop> {
        let body = self.program.bodies[callee].as_ref();
        self.push_frame(body.ok_or_else(|| out_of_reach("the program has no start"))?, arguments)
    }

    pub(super) fn resume(&mut self, observer: &mut impl Observer) -> Result<u64, Stop> {
        loop {
            let frame = self.frames[self.frames.len() - 1];
            match self.run_straight(&frame, observer)? {
                Next::Jump(target) => self.jump(target),
                Next::Return(result) if self.frames.len() == 1 => return Ok(result.bits),
                Next::Return(result) => self.return_to_caller(&frame, result),
                Next::Resume | Next::Result(_) => {}
            }
        }
    }

    /// Runs the top frame until control does anything but go on to the next instruction.
    fn run_straight(&mut self, frame: &Frame, observer: &mut impl Observer) -> Result<Next, Stop> {
        for &instruction in &frame.body.function[frame.block][frame.position as usize..] {
            if self.steps == self.step_limit {
                return Err(Stop::Limit);
            }
            self.steps += 1;
            observer.before(self.moment(frame, instruction));
            match self.execute(frame, instruction)? {
                Next::Result(result) => {
                    let result = observer.result(self.moment(frame, instruction), result);
                    self.finish(instruction, result)
                }
                elsewhere => return Ok(elsewhere),
            }
        }
        unreachable!("a block ends with a terminator")
    }

    #[inline(always)]
    fn execute(&mut self, frame: &Frame, instruction: Value) -> Result<Next, Stop> {
        let function = frame.body.function;
        let (op, ty) = (&function[instruction], function.ty(instruction));
        let datum = |value: Value| self.values[frame.place_of(value)];
        let address = |address: u32| Next::Result(Datum::defined(address));
        let done = |()| Next::Result(Datum::UNDEFINED);
        match *op {
            Op::Load { address, access } => {
                self.memory.read(aligned(datum(address), access)?, ty.bytes()).map(Next::Result)
            }
            Op::Store { address, value, access } => {
                let size = function.ty(value).bytes();
                self.store(aligned(datum(address), access)?, size, datum(value)).map(done)
            }
            Op::Copy { destination, source, size, .. } => {
                self.copy([destination, source, size].map(datum)).map(done)
            }
            Op::Fill { destination, byte, size, .. } => {
                self.fill([destination, byte, size].map(datum)).map(done)
            }
            Op::Call(ref call) => {
                let callee =
                    self.program.function_at(datum(call.callee).decide("a callee")? as u32)?;
                let arguments = call.arguments.iter().map(|&(kind, value)| (kind, datum(value)));
                self.call(callee, &SmallVec::<[_; 8]>::from_iter(arguments))
            }
            Op::VariadicStart => Ok(address(frame.arguments + frame.body.parameters_end)),
            Op::Allocate { size, align } => {
                self.allocate(datum(size).decide("a size")? as u32, align).map(address)
            }
            Op::StackSave => Ok(address(self.stack_pointer)),
            // An instruction has no address here, so its function's stands for it.
            Op::Frame(FramePart::ReturnAddress) => {
                let caller = self.frames.iter().nth_back(1).unwrap_or(frame).body.function;
                Ok(address(self.program.addresses[caller.symbol]))
            }
            Op::Frame(_) => Ok(address(frame.arguments)),
            Op::StackRestore(mark) => {
                self.stack_pointer = datum(mark).address()?;
                Ok(done(()))
            }
            // An empty text is only a barrier: each register keeps what it was given.
            Op::Assembly(ref assembly) if assembly.template.trim().is_empty() => {
                for operand in &assembly.operands {
                    if let AssemblyOperand::Register { input, output: Some(output), .. } = *operand
                    {
                        let word = input.map_or(Datum::UNDEFINED, datum);
                        self.memory.write(datum(output).address()?, 4, word)?;
                    }
                }
                Ok(done(()))
            }
            Op::Assembly(_) => Err(out_of_reach("the IR interpreter cannot run assembly")),
            Op::Jump(target) => Ok(Next::Jump(target)),
            Op::Branch { condition, if_true, if_false } => {
                let holds = if_true == if_false || datum(condition).decide("a branch")? != 0;
                Ok(Next::Jump(if holds { if_true } else { if_false }))
            }
            Op::Switch(ref switch) => choose_case(switch, datum(switch.value)).map(Next::Jump),
            Op::Return(result) => self.returned(frame, result.map(datum)).map(Next::Return),
            Op::Unreachable => Err(fault("control reached a place that was declared unreachable")),
            _ => evaluate(function, op, ty, datum).map(Next::Result),
        }
    }

    /// All phis read their operands before any is written.
    fn jump(&mut self, target: Block) {
        let frame = self.frames.last_mut().expect("an instruction runs in a frame");
        let (function, phis) = (frame.body.function, frame.body.function.phis(target));
        let read = |&phi: &Value| {
            let operand = function.incoming(phi, frame.block);
            operand.map_or(Datum::UNDEFINED, |value| self.values[frame.place_of(value)])
        };
        let incoming: SmallVec<[Datum; 8]> = phis.iter().map(read).collect();
        for (&phi, datum) in phis.iter().zip(incoming) {
            self.values[frame.place_of(phi)] = datum;
        }
        (frame.block, frame.position) = (target, phis.len() as u32);
    }

    fn call(&mut self, callee: Symbol, arguments: &[Argument]) -> Result<Next, Stop> {
        if let Some(body) = &self.program.bodies[callee] {
            return self.push_frame(body, arguments).map(|()| Next::Resume);
        }
        let arguments: SmallVec<[Datum; 4]> = arguments.iter().map(|argument| argument.1).collect();
        Ok(self.call_library(callee, &arguments)?.map_or(Next::Resume, Next::Result))
    }

    /// A result that leaves the program is judged here, where the place still says something: that
    /// of the outermost call, and that of `main`, which the start-up code calls.
    fn returned(&self, frame: &Frame, result: Option<Datum>) -> Result<Datum, Stop> {
        let what = match self.frames.len() {
            ..=2 if self.program.module.name_of(frame.body.function) == "main" => "the exit status",
            1 => "the result",
            _ => return Ok(result.unwrap_or(Datum::UNDEFINED)),
        };
        result.map_or(Ok(0), |datum| datum.decide(what)).map(Datum::defined)
    }

    fn return_to_caller(&mut self, frame: &Frame, result: Datum) {
        self.memory.fences.set(self.stack_pointer..frame.caller_stack_pointer, true);
        self.stack_pointer = frame.caller_stack_pointer;
        self.unwind(self.frames.len() - 1);
        let call = self.frames.last().and_then(Frame::running).expect("a caller waits at its call");
        self.finish(call, result);
    }
}

fn choose_case(switch: &Switch, datum: Datum) -> Result<Block, Stop> {
    let mut detours = switch.cases.iter().filter(|case| case.1 != switch.default);
    match detours.find(|case| datum.may_equal(case.0)) {
        Some(case) => datum.decide("a switch").map(|_| case.1),
        None => Ok(switch.default),
    }
}

#[inline]
fn aligned(address: Datum, Access { align, .. }: Access) -> Result<u32, Stop> {
    match address.address()? {
        address if address & (u32::from(align) - 1) == 0 => Ok(address),
        address => Err(fault(format_args!("the address {address:#x} is no multiple of {align}"))),
    }
}
