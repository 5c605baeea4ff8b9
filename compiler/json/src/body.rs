//! Reads the body of a function. A first walk creates every block and value, since they may be
//! named ahead of their place, and a second fills the instructions in.

use cpu0_ir::{
    Access, Assembly, AssemblyOperand, BinaryOp, Block, Call, CastOp, Function, Id, Op, Slot,
    SlotData, Switch, Symbols, Type, UnaryOp, Value,
};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::read::{Names, Surroundings, alignment, parameters, size};
use crate::schema::{self, Instruction, Leaf};

/// A place within the function, as the rest of a phrase, and what is wrong there.
type Complaint = (String, String);

pub(crate) fn read_body(
    body: &schema::Function,
    symbols: &Symbols,
    around: &Surroundings,
) -> Result<Function, Complaint> {
    let mut reader = Reader::new(body, symbols, around).map_err(|cause| (String::new(), cause))?;
    reader.walk(body, Reader::declare)?;
    reader.walk(body, |reader, block, position, instruction| {
        let (value, op) = (reader.function[block][position], reader.operation(instruction)?);
        reader.function[value] = op;
        Ok(())
    })?;
    Ok(reader.function)
}

struct Reader<'a> {
    around: &'a Surroundings<'a>,
    function: Function,
    values: Names<'a, Value>,
    blocks: Names<'a, Block>,
    slots: Names<'a, Slot>,
}

impl<'a> Reader<'a> {
    fn new(
        body: &'a schema::Function,
        symbols: &Symbols,
        around: &'a Surroundings,
    ) -> Result<Self, String> {
        let symbol = around
            .symbols
            .find(&body.name)
            .map_err(|_| "a function needs an entry in `symbols`")?;
        let signature = symbols[symbol].signature().ok_or("its symbol is a variable")?;
        let declared = signature.parameters.iter().map(|parameter| parameter.ty());
        if !declared.eq(body.parameters.iter().map(|parameter| parameter.r#type)) {
            return Err("the parameters differ from the signature in `symbols`".to_owned());
        }
        let mut function = Function::new(symbol, signature);
        function.location = around.location(body.location)?;
        let (values, blocks, slots) =
            (Names::new("value"), Names::new("block"), Names::new("slot"));
        let mut reader = Reader { around, function, values, blocks, slots };
        for (parameter, value) in body.parameters.iter().zip(reader.function.parameters.clone()) {
            reader.name(value, &parameter.name)?;
        }
        reader.add_slots(&body.slots)?;
        reader.add_blocks(&body.blocks)?;
        Ok(reader)
    }

    fn name(&mut self, value: Value, name: &'a str) -> Result<(), String> {
        self.function.names.insert(value, name.to_owned());
        self.values.define(name, value)
    }

    /// Each slot keeps its id. Those without one, or with a copy of another's, come after the rest.
    fn add_slots(&mut self, slots: &'a [schema::Slot]) -> Result<(), String> {
        let table = &mut self.function.slots;
        let count = slots.iter().filter_map(|slot| slot.id).max().map_or(0, |last| last + 1);
        table.grow(count, SlotData { size: 0, align: 1, name: String::new() });
        for slot in slots {
            let data = SlotData {
                size: size(slot.size)?,
                align: alignment(slot.align)?,
                name: slot.name.clone(),
            };
            let own = slot.id.map(Slot::new).filter(|&id| table[id].name.is_empty());
            let id = own.unwrap_or_else(|| table.push(data.clone()));
            table[id] = data;
            self.slots.define(&slot.name, id)?;
        }
        Ok(())
    }

    fn add_blocks(&mut self, blocks: &'a [schema::Block]) -> Result<(), String> {
        self.function.blocks.truncate(0);
        for schema::Block { label, instructions } in blocks {
            self.blocks.define(label, self.function.add_block(label.clone()))?;
            if instructions.is_empty() {
                return Err(format!(
                    "the block `{label}` is empty, but must end with a terminator"
                ));
            }
        }
        if blocks.is_empty() { Err("a function needs a block".to_owned()) } else { Ok(()) }
    }

    fn walk(
        &mut self,
        body: &'a schema::Function,
        visit: impl Fn(&mut Self, Block, usize, &'a Instruction) -> Result<(), String>,
    ) -> Result<(), Complaint> {
        for (index, block) in body.blocks.iter().enumerate() {
            for (position, instruction) in block.instructions.iter().enumerate() {
                visit(self, Block::new(index), position, instruction).map_err(|cause| {
                    let result = instruction.name.as_ref().map(|name| format!("{name} = "));
                    let sketch = result.unwrap_or_default() + &instruction.op;
                    (
                        format!(", block {}, instructions[{position}] (`{sketch}`)", block.label),
                        cause,
                    )
                })?;
            }
        }
        Ok(())
    }

    fn declare(
        &mut self,
        block: Block,
        _: usize,
        instruction: &'a Instruction,
    ) -> Result<(), String> {
        let location = self.around.location(instruction.location)?;
        let value = self.function.append(block, Op::Undef, instruction.r#type, location);
        match (&instruction.name, instruction.r#type) {
            (None, _) => Ok(()),
            (Some(_), Type::Void) => {
                Err("it has a `name`, so it needs a `type` other than void".to_owned())
            }
            (Some(name), _) => self.name(value, name),
        }
    }

    fn operand(&mut self, operand: &Json) -> Result<Value, String> {
        let leaf = match operand {
            Json::String(name) => return self.values.find(name),
            Json::Object(_) => Leaf::deserialize(operand).map_err(|error| error.to_string())?,
            _ => {
                let example = r#"{"kind": "const", "type": "i32", "value": 1}"#;
                return Err(format!(
                    "expected a value's name or an object such as {example}, found {operand}"
                ));
            }
        };
        Ok(match leaf {
            Leaf::Const { r#type: Type::Void, .. } | Leaf::Undef { r#type: Type::Void } => {
                return Err("an operand cannot be void".to_owned());
            }
            Leaf::Const { r#type, value } => {
                self.function.constant(r#type, constant(r#type, &value)?)
            }
            Leaf::Undef { r#type } => self.function.undef(r#type),
            Leaf::Global { name } => self.function.global(self.around.symbols.find(&name)?),
            Leaf::Slot { name } => self.function.slot_address(self.slots.find(&name)?),
        })
    }

    fn operation(&mut self, instruction: &Instruction) -> Result<Op, String> {
        let operand =
            |(index, json)| self.operand(json).map_err(|cause| format!("args[{index}]: {cause}"));
        let args: Vec<_> = instruction.args.iter().enumerate().map(operand).try_collect()?;
        let labels: Vec<_> =
            instruction.labels.iter().map(|it| self.blocks.find(it)).try_collect()?;
        match &*instruction.op {
            "phi" => {
                expect_count("labels", &labels, args.len())?;
                Ok(Op::Phi(labels.into_iter().zip(args).collect()))
            }
            "jump" => exactly::<_, 0>("args", &args)
                .and(exactly("labels", &labels))
                .map(|[to]| Op::Jump(to)),
            "br" => {
                let ([condition], [if_true, if_false]) =
                    (exactly("args", &args)?, exactly("labels", &labels)?);
                Ok(Op::Branch { condition, if_true, if_false })
            }
            "switch" => self.switch(instruction, &args, &labels),
            _ => {
                let op = self.without_labels(instruction, &args)?;
                expect_count("labels", &labels, 0).map(|()| op)
            }
        }
    }

    fn without_labels(&self, instruction: &Instruction, args: &[Value]) -> Result<Op, String> {
        let none = || expect_count("args", args, 0);
        let one = || exactly("args", args).map(|[only]| only);
        let (two, three) = (|| exactly::<_, 2>("args", args), || exactly::<_, 3>("args", args));
        let access = |ty| access(instruction, ty);
        Ok(match &*instruction.op {
            "cmp" => {
                let predicate = instruction.predicate.ok_or("it needs a `predicate`")?;
                two().map(|[a, b]| Op::Compare(predicate, a, b))?
            }
            "join" => two().map(|[low, high]| Op::Join(low, high))?,
            "select" => three().map(|[condition, a, b]| Op::Select(condition, a, b))?,
            "ptradd" => two().map(|[pointer, offset]| Op::PtrAdd(pointer, offset))?,
            "load" => Op::Load { address: one()?, access: access(instruction.r#type)? },
            "store" => {
                let [value, address] = two()?;
                Op::Store { value, address, access: access(self.function.ty(value))? }
            }
            "copy" => {
                let [destination, source, size] = three()?;
                Op::Copy { destination, source, size, access: access(Type::I8)? }
            }
            "fill" => {
                let [destination, byte, size] = three()?;
                Op::Fill { destination, byte, size, access: access(Type::I8)? }
            }
            "call" => self.call(instruction, args)?,
            "va_start" => none().map(|()| Op::VariadicStart)?,
            "allocate" => Op::Allocate {
                size: one()?,
                align: alignment(instruction.align.ok_or("it needs an `align`")?)?,
            },
            "stack_save" => none().map(|()| Op::StackSave)?,
            name if let Some(part) = cpu0_ir::FramePart::from_name(name) => {
                none().map(|()| Op::Frame(part))?
            }
            "stack_restore" => Op::StackRestore(one()?),
            "asm" => {
                assembly(instruction.assembly.as_ref().ok_or("it needs an `assembly`")?, args)?
            }
            "ret" if args.is_empty() => Op::Return(None),
            "ret" => Op::Return(Some(one()?)),
            "unreachable" => none().map(|()| Op::Unreachable)?,
            name if let Some(op) = BinaryOp::from_name(name) => {
                two().map(|[a, b]| Op::Binary(op, a, b))?
            }
            name if let Some(op) = UnaryOp::from_name(name) => Op::Unary(op, one()?),
            name if let Some(op) = CastOp::from_name(name) => Op::Cast(op, one()?),
            name => {
                let advice =
                    cpu0_text::did_you_mean(name, BinaryOp::ALL.iter().map(|op| op.name()));
                return Err(format!("there is no op `{name}`{advice}"));
            }
        })
    }

    fn call(&self, instruction: &Instruction, args: &[Value]) -> Result<Op, String> {
        let (&callee, values) = args.split_first().ok_or("`args` must start with the callee")?;
        let kinds = parameters(values.iter().map(|&it| self.function.ty(it)), &instruction.byval)?;
        let arguments = kinds.into_iter().zip(values.iter().copied()).collect();
        Ok(Op::Call(Box::new(Call {
            callee,
            arguments,
            named_arguments: instruction.named_arguments,
        })))
    }

    fn switch(
        &self,
        instruction: &Instruction,
        args: &[Value],
        labels: &[Block],
    ) -> Result<Op, String> {
        let ([value], cases) =
            (exactly("args", args)?, instruction.cases.as_ref().ok_or("it needs `cases`")?);
        expect_count("labels", labels, cases.len() + 1)?;
        let case = |(case, &to)| constant(self.function.ty(value), case).map(|bits| (bits, to));
        let (default, cases) =
            (labels[cases.len()], cases.iter().zip(labels).map(case).try_collect()?);
        Ok(Op::Switch(Box::new(Switch { value, cases, default })))
    }
}

fn expect_count<T>(key: &str, items: &[T], count: usize) -> Result<(), String> {
    let found = items.len();
    if found == count {
        Ok(())
    } else {
        Err(format!("the length of `{key}` is {found}, but must be {count}"))
    }
}

fn exactly<T: Copy, const N: usize>(key: &str, items: &[T]) -> Result<[T; N], String> {
    expect_count(key, items, N).map(|()| std::array::from_fn(|index| items[index]))
}

/// The bits of a constant. An integer may be written signed or unsigned.
fn constant(ty: Type, value: &Json) -> Result<u64, String> {
    let range = -(1i128 << ty.bits() >> 1)..=i128::from(ty.mask());
    let bits = match value {
        Json::Number(number) if ty == Type::F32 => {
            number.as_f64().map(|it| (it as f32).to_bits().into())
        }
        Json::Number(number) if ty == Type::F64 => number.as_f64().map(|it| it.to_bits().into()),
        Json::Number(number) => number.as_i128(),
        Json::Bool(truth) if ty == Type::I1 => Some((*truth).into()),
        Json::String(text) => {
            text.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok()).map(i128::from)
        }
        _ => None,
    };
    bits.filter(|bits| range.contains(bits)).map(|bits| bits as u64 & ty.mask()).ok_or_else(|| {
        let (least, most) = (range.start(), range.end());
        let wanted = if ty.is_float() {
            "a number".to_owned()
        } else {
            format!("an integer from {least} to {most}")
        };
        format!("a constant of type {ty} is {wanted}, not {value}")
    })
}

fn access(instruction: &Instruction, ty: Type) -> Result<Access, String> {
    let align = alignment(instruction.align.unwrap_or(ty.bytes().max(1)))?;
    let (volatile, class) = (instruction.volatile.unwrap_or(false), instruction.class.unwrap_or(0));
    Ok(Access { volatile, class, ..Access::aligned(align) })
}

fn assembly(code: &schema::Assembly, args: &[Value]) -> Result<Op, String> {
    let needs = code.operands.iter().map(|operand| match *operand {
        schema::AssemblyOperand::Register { input, output, .. } => {
            usize::from(input) + usize::from(output)
        }
        _ => 1,
    });
    expect_count("args", args, needs.sum())?;
    let mut args = args.iter().copied();
    let mut next = || args.next().expect("they are counted");
    let operands = code.operands.iter().map(|operand| match operand {
        schema::AssemblyOperand::Register { input, output, fixed } => AssemblyOperand::Register {
            input: input.then(&mut next),
            output: output.then(&mut next),
            fixed: fixed.clone(),
        },
        schema::AssemblyOperand::Immediate => AssemblyOperand::Immediate(next()),
        schema::AssemblyOperand::Memory => AssemblyOperand::Memory(next()),
    });
    let (template, clobbers) = (code.template.clone(), code.clobbers.clone());
    Ok(Op::Assembly(Box::new(Assembly { template, operands: operands.collect(), clobbers })))
}
