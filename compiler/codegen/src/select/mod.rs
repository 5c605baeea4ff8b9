//! Instruction selection: from legalised IR to machine IR in SSA form, on virtual registers.
//!
//! ```text
//! %p = ptradd %a, 8
//! %x = load i32 %p           v2 = ld 8(v0)
//! %y = mul i32 %x, 5         v3 = shl v2, 2
//!                            v4 = addu v3, v2
//! %c = cmp slt i32 %y, 10    v6 = slti v4, 10
//! br %c, yes, no             bne v6, $zero -> b1, b2
//! ```
//!
//! The method is macro expansion, with patterns found by looking back at operands:
//!
//! 1. `survey` counts each value's uses, and lays out the locals.
//! 2. [`Selector::select_instruction`] expands each IR instruction by its own rule. Blocks go in
//!    reverse postorder, so an operand is [`Lowered`] before its users are.
//! 3. A rule may cover its operand's instruction too, as a tile covers several nodes of a tree. Above,
//!    the load takes the addition into its offset, and the branch takes in the comparison.
//! 4. What was covered has its own code all the same, for any other user: above, `v1 = addiu v0, 8`
//!    and a first `slti`, in `v5`. If there is none, [`crate::virtual_code`] removes it. So no rule
//!    needs to know what the others chose.
//!
//! A constant gets no code until a user wants it in a register, since most fit an immediate field.
//! Phis become parameters of their blocks, and jumps pass the arguments.
//!
//! The rules are in `arithmetic` and `multiply`, `memory`, `compare` and `switch`, `call`, and
//! `assembly`; `narrow` deals with values of fewer than 32 bits.

mod arithmetic;
mod assembly;
mod bits;
mod call;
mod compare;
mod composed;
mod memory;
mod multiply;
mod narrow;
mod survey;
mod switch;

use cpu0_ir::analysis::{Cfg, DominatorTree, Frequencies, LoopForest};
use cpu0_ir::{self as ir, CastOp, Location, Op as Ir, Type, Value};
use cpu0_isa::Op;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::error::Error;
use crate::mir::{
    Area, Block, Function, Immediate, Instruction, Opcode, Register, Shape, Sharing, Table, Target,
};
use crate::options::Goal;
use bits::{Bits, Extension};
use survey::Survey;

/// Selects the instructions of one function.
pub fn select(context: &Context, source: &ir::Function) -> Result<Function, Error> {
    let Shape { cfg, dominators, loops } = Shape::new(Cfg::new(source));
    let frequencies = Frequencies::new(source, &context.module.symbols, &cfg, &loops);
    let survey = Survey::new(context, source, &cfg)?;
    let function = Function {
        symbol: source.symbol,
        blocks: Table::default(),
        order: Vec::new(),
        register_count: Register::PHYSICAL,
        bindings: Vec::new(),
        tables: Vec::new(),
        assemblies: Vec::new(),
        frame: survey.frame.clone(),
        returns_twice: survey.returns_twice,
        jumps_far: false,
        loads_got: false,
        names: Vec::new(),
    };
    let mut selector = Selector {
        context,
        source,
        dominators: &dominators,
        loops: &loops,
        frequencies: &frequencies,
        survey: &survey,
        function,
        source_block: source.entry(),
        block: source.entry(),
        location: source.location,
        values: Table::filled(source.values.len(), Lowered::Word(Register::ZERO)),
        bits: Table::filled(Register::PHYSICAL, Bits::UNKNOWN),
        double_results: FxHashMap::default(),
        got: Register::ZERO,
        return_address: Register::ZERO,
    };
    selector.declare_blocks(&cfg);
    selector.receive_parameters();
    for &block in cfg.reverse_postorder() {
        selector.select_block(block)?;
    }
    selector.function.reorder();
    if context.options.listings {
        selector.name_registers();
    }
    Ok(selector.function)
}

/// What stands for a value of the IR.
#[derive(Clone, Copy)]
enum Lowered {
    /// A value of up to 32 bits.
    Word(Register),
    /// The low and the high half of a 64-bit value.
    Pair(Register, Register),
    /// A number or an address that is put into a register wherever one is needed.
    Fixed(Immediate),
    /// An address in a register, which a load or a store may as well form from its two parts.
    Sum { whole: Register, base: Register, offset: Immediate },
}

/// One word of a 64-bit value.
#[derive(Clone, Copy, PartialEq)]
enum Half {
    Low,
    High,
}

struct Selector<'a> {
    context: &'a Context<'a>,
    source: &'a ir::Function,
    dominators: &'a DominatorTree,
    loops: &'a LoopForest,
    frequencies: &'a Frequencies,
    survey: &'a Survey,
    /// Its first blocks have the ids of the source's.
    function: Function,
    source_block: Block,
    /// Where instructions go. A block of the source may become several.
    block: Block,
    location: Location,
    values: Table<Value, Lowered>,
    /// What is known of each register's upper bits.
    bits: Table<Register, Bits>,
    /// For a multiplication or division: the block that has done it, and its LO and HI.
    double_results: FxHashMap<(Op, Value, Value), (Block, Register, Register)>,
    /// The address of the GOT, in position-independent code.
    got: Register,
    /// What `$lr` held on entry, if the function asks.
    return_address: Register,
}

impl Selector<'_> {
    /// Makes the blocks and their parameters first, since a jump may come before its target.
    fn declare_blocks(&mut self, cfg: &Cfg) {
        for block in self.source.blocks.keys() {
            self.function.add_block(self.frequencies.of(block));
        }
        for &block in cfg.reverse_postorder() {
            for &phi in self.source.phis(block) {
                let bits = Bits::of_extended(self.source.ty(phi), self.survey.extension(phi));
                let parameter = self.new_register(bits);
                self.values[phi] = Lowered::Word(parameter);
                self.function.blocks[block].parameters.push(parameter);
            }
        }
    }

    fn name_registers(&mut self) {
        for value in self.source.parameters.iter().copied().chain(self.source.instructions()) {
            let Some(name) = self.source.names.get(&value) else { continue };
            let registers = match self.values[value] {
                Lowered::Word(whole) | Lowered::Sum { whole, .. } => vec![whole],
                Lowered::Pair(low, high) => vec![low, high],
                Lowered::Fixed(_) => continue,
            };
            self.function.names.extend(registers.into_iter().map(|it| (it, name.clone())));
        }
    }

    fn select_block(&mut self, block: Block) -> Result<(), Error> {
        (self.source_block, self.block) = (block, block);
        let instructions = &self.source[block];
        self.function.blocks[block].instructions.reserve(instructions.len() * 3 / 2);
        for (position, &value) in instructions.iter().enumerate() {
            self.location = self.source.location_of(value);
            if self.source.returns_to_handler(&self.context.module.symbols, value) {
                return self.return_to_handler(value);
            }
            // A tail call covers the terminator too.
            if position + 2 == instructions.len() && self.try_tail_call(value) {
                break;
            }
            self.select_instruction(value)?;
        }
        Ok(())
    }

    /// Appends the code of one IR instruction, and notes what stands for its result.
    fn select_instruction(&mut self, value: Value) -> Result<(), Error> {
        let ty = self.source.ty(value);
        if !survey::is_legal(self.source, value) {
            return Err(self.error("the IR has an operation that was not legalised"));
        }
        self.values[value] = match self.source[value] {
            Ir::Binary(op, left, right) => Lowered::Word(self.binary(op, ty, left, right)),
            // Here `undef` is always 0, so there is nothing left to settle.
            Ir::Unary(ir::UnaryOp::Freeze, operand) => self.lowered(operand),
            Ir::Unary(_, operand) => Lowered::Word(self.leading_zeros(operand)),
            Ir::Compare(predicate, left, right) => {
                Lowered::Word(self.truth(predicate, left, right))
            }
            Ir::Cast(op, operand) => self.cast(op, ty, operand),
            Ir::Select(condition, if_true, if_false) => {
                Lowered::Word(self.choose(value, condition, [if_true, if_false]))
            }
            Ir::PtrAdd(pointer, offset) => self.pointer_sum(value, pointer, offset),
            Ir::Load { address, access } => match self.survey.table_offsets.get(&value) {
                Some(&offset) => self.lowered(offset),
                None => Lowered::Word(self.load(value, address, access)),
            },
            Ir::Call(ref call) => self.call(call, ty),
            Ir::VariadicStart => self.variadic_start(),
            Ir::Allocate { size, align } => Lowered::Word(self.allocate(size, align)),
            Ir::Frame(part) => self.frame_part(part),
            Ir::StackSave => Lowered::Word(self.three(Op::Addu, Register::SP, Register::ZERO)),
            _ => return self.select_effect(value),
        };
        Ok(())
    }

    /// Selects an instruction that has no result of its own to compute.
    fn select_effect(&mut self, value: Value) -> Result<(), Error> {
        match self.source[value] {
            Ir::Store { address, value, access } => self.store(address, value, access),
            Ir::StackRestore(mark) => {
                let mark = self.word(mark);
                self.push(Instruction::copy(Register::SP, mark));
            }
            Ir::Assembly(ref assembly) => return self.assembly(assembly),
            Ir::Jump(target) => self.jump(target),
            Ir::Branch { condition, if_true, if_false } => {
                self.branch(condition, if_true, if_false)
            }
            Ir::Switch(ref switch) => self.switch(switch),
            Ir::Return(result) => self.return_value(result),
            // Phis are parameters already, and a `Join` is taken apart by whoever uses it.
            _ => {}
        }
        Ok(())
    }

    fn cast(&mut self, op: CastOp, ty: Type, operand: Value) -> Lowered {
        Lowered::Word(match op {
            CastOp::ZeroExtend => self.extended(operand, Extension::Zero),
            CastOp::SignExtend => self.extended(operand, Extension::Sign),
            CastOp::High => self.half(operand, Half::High, Sharing::Shared),
            CastOp::Truncate => {
                let word = self.half(operand, Half::Low, Sharing::Shared);
                self.normalise(word, ty)
            }
            // `half` looks through such a cast, so this register is never read.
            _ if self.source.ty(operand).bits() == 64 => Register::ZERO,
            _ => return self.lowered(operand),
        })
    }

    /// Ends the block by going to a block of the source.
    fn jump(&mut self, target: Block) {
        if let Some(result) = self.returned_by(target) {
            return self.return_value(result);
        }
        let passed = self.survey.phi_arguments(self.source_block, target);
        let arguments = passed.iter().map(|&(phi, value)| self.phi_argument(phi, value)).collect();
        self.terminate(Instruction::new(Opcode::Jump), &[target]);
        self.function.blocks[self.block].arguments = arguments;
    }

    /// What is returned, if that is all that going to `target` leads to. Returning on the spot
    /// frees the paths from agreeing on registers, and lets each do without a frame if it can.
    /// `Some(None)` is a return without a value.
    fn returned_by(&self, target: Block) -> Option<Option<Value>> {
        let Ir::Return(result) = self.source[self.source.terminator(target)] else { return None };
        match self.source[target][..] {
            _ if self.goal() == Goal::Plain => None,
            [_] => Some(result),
            [phi, _] if Some(phi) == result && self.source[phi].is_phi() => {
                Some(Some(self.survey.phi_arguments(self.source_block, target)[0].1))
            }
            _ => None,
        }
    }

    /// The block to branch to in order to reach `target`: a new one if arguments are to be passed.
    fn edge_to(&mut self, target: Block) -> Block {
        if self.source.phis(target).is_empty() {
            return target;
        }
        let edge = self.function.add_block(self.edge_frequency(target));
        let from = std::mem::replace(&mut self.block, edge);
        self.jump(target);
        self.block = from;
        edge
    }

    fn edge_frequency(&self, target: Block) -> f32 {
        let successors = self.frequencies.successors(self.source_block);
        // Looking up each edge of a large switch would take quadratic time.
        let probability = match successors.len() {
            0..=16 => self.frequencies.probability(self.source_block, target),
            many => 1.0 / many as f32,
        };
        self.frequencies.of(self.source_block) * probability
    }

    fn terminate(&mut self, terminator: Instruction, successors: &[Block]) {
        let block = &mut self.function.blocks[self.block];
        block.terminator = terminator.at(self.location);
        block.successors = successors.into();
    }

    /// Constants and addresses stand in no block, and are lowered on demand.
    fn lowered(&self, value: Value) -> Lowered {
        let ty = self.source.ty(value);
        Lowered::Fixed(match self.source[value] {
            Ir::Const(bits) if ty == Type::I1 => Immediate::Number(bits as i32),
            Ir::Const(bits) => Immediate::Number(ty.signed(bits) as i32),
            Ir::Undef => Immediate::ZERO,
            Ir::Global(symbol) => Immediate::Address(Target::Symbol(symbol), 0, None),
            Ir::Slot(slot) if self.source.slots[slot].align <= survey::STACK_ALIGNMENT => {
                Immediate::Frame(Area::Local(slot), 0)
            }
            _ => return self.values[value],
        })
    }

    /// The value as a number, if it is one. A narrow one is sign-extended.
    fn number(&self, value: Value) -> Option<i32> {
        if let Lowered::Fixed(Immediate::Number(n)) = self.lowered(value) { Some(n) } else { None }
    }

    /// A register that holds the value. Above a narrow type's width, its bits may be anything.
    fn word(&mut self, value: Value) -> Register {
        self.word_with(value, Sharing::Shared)
    }

    /// The same, for a use that takes a register over, and would have to copy a shared constant.
    fn own_word(&mut self, value: Value) -> Register {
        self.word_with(value, Sharing::Own)
    }

    fn word_with(&mut self, value: Value, sharing: Sharing) -> Register {
        match self.lowered(value) {
            Lowered::Word(word) | Lowered::Pair(word, _) | Lowered::Sum { whole: word, .. } => word,
            Lowered::Fixed(immediate) => self.materialise(immediate, sharing),
        }
    }

    /// The low or the high word of a value. A value of one word is its own low half.
    fn half(&mut self, mut value: Value, half: Half, sharing: Sharing) -> Register {
        while let Ir::Cast(CastOp::Bitcast, inner) = self.source[value]
            && self.source.ty(value).bits() == 64
        {
            value = inner;
        }
        match (&self.source[value], self.lowered(value), half) {
            (&Ir::Join(low, _), _, Half::Low) => self.word_with(low, sharing),
            (&Ir::Join(_, high), _, Half::High) => self.word_with(high, sharing),
            (&Ir::Const(bits), _, Half::High) => {
                self.materialise(Immediate::Number((bits >> 32) as i32), sharing)
            }
            (_, Lowered::Pair(_, high), Half::High) => high,
            _ => self.word_with(value, sharing),
        }
    }

    fn constant(&mut self, number: i32) -> Register {
        self.materialise(Immediate::Number(number), Sharing::Shared)
    }

    /// Puts a number or an address into a register. The real instructions are chosen only after
    /// allocation, so that it can be moved or repeated as one.
    fn materialise(&mut self, mut immediate: Immediate, sharing: Sharing) -> Register {
        if immediate == Immediate::ZERO && sharing == Sharing::Shared {
            return Register::ZERO;
        }
        if let Immediate::Address(target, addend, None) = immediate {
            if self.context.options.position_independent {
                return self.address_from_got(target, addend);
            }
            immediate = self.context.near(target, addend).unwrap_or(immediate);
        }
        // A copy is cheaper than two instructions.
        let opcode = Opcode::Constant(if immediate.cost() > 1 { Sharing::Shared } else { sharing });
        self.define(Instruction { immediate, ..Instruction::new(opcode) })
    }

    /// A virtual register with the same content, for a place where `$zero` or `$sp` will not do.
    fn virtualised(&mut self, register: Register) -> Register {
        match register {
            _ if register.is_virtual() => register,
            Register::ZERO => self.materialise(Immediate::ZERO, Sharing::Own),
            _ => self.three(Op::Addu, register, Register::ZERO),
        }
    }

    /// An instruction of three registers, `op result, left, right`, unless that would be a mere copy.
    fn three(&mut self, op: Op, left: Register, right: Register) -> Register {
        match (op, left, right) {
            (Op::Addu, same, Register::ZERO) if same.is_virtual() => same,
            _ => self.define(Instruction::binary(op, Register::ZERO, left, right)),
        }
    }

    /// `op result, operand, number`, unless that would change nothing.
    fn immediate(&mut self, op: Op, operand: Register, number: i32) -> Register {
        let is_identity = number == 0 && !matches!(op, Op::Andi | Op::Slti | Op::Sltiu);
        if is_identity { operand } else { self.unary(op, operand, Immediate::Number(number)) }
    }

    /// `op result, operand, immediate`
    fn unary(&mut self, op: Op, operand: Register, immediate: Immediate) -> Register {
        self.define(Instruction::unary(op, Register::ZERO, operand, immediate))
    }

    /// Appends the instruction with a new register as its result.
    fn define(&mut self, instruction: Instruction) -> Register {
        let result = self.new_register(self.bits_after(&instruction));
        self.push(Instruction { result, ..instruction });
        result
    }

    fn new_register(&mut self, bits: Bits) -> Register {
        self.bits.push(bits);
        self.function.new_register()
    }

    fn push(&mut self, instruction: Instruction) {
        self.function.blocks[self.block].instructions.push(instruction.at(self.location));
    }

    fn goal(&self) -> Goal {
        self.context.options.goal
    }

    /// Whether a constant made here is likely to be hoisted, and so to cost no time.
    fn is_in_loop(&self) -> bool {
        matches!(self.goal(), Goal::Pipeline | Goal::Multicycle)
            && self.loops.loop_of(self.source_block).is_some()
    }

    /// A new block that runs so many times for each run of the present one.
    fn add_block(&mut self, times: f32) -> Block {
        self.function.add_block(self.function.blocks[self.block].frequency * times)
    }

    fn error(&self, message: impl Into<String>) -> Error {
        self.context.error(self.source.symbol, self.location, message)
    }
}
