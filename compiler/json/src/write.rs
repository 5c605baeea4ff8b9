//! From a module to JSON.

use cpu0_ir::text::{Printer, unquote};
use cpu0_ir::{
    Assembly, AssemblyOperand, Attributes, Block, Function, Id, Module, Op, Parameter, Piece,
    Signature, Slot, SymbolData, SymbolKind, Symbols, Type, Value, debug,
};
use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::debug::Unit;
use crate::document::VERSION;
use crate::schema::{self, Endian, Leaf};

/// The module as JSON, with a line for each symbol, function, block and instruction.
pub fn module_to_json(module: &Module) -> String {
    let (symbols, units) = (&module.symbols, module.source_units());
    let body =
        |function| Body { symbols, function, names: Printer::new(symbols, function) }.write();
    let document = schema::Module {
        version: VERSION,
        endian: if module.little_endian { Endian::Little } else { Endian::Big },
        optimised: module.is_optimised,
        files: module.files.clone(),
        assembly: module.assembly.clone(),
        symbols: symbols.values().map(|data| symbol(data, symbols, &units)).collect(),
        functions: module.functions.iter().map(body).collect(),
        debug: units.iter().copied().map(Unit::new).collect(),
    };
    let text = serde_json::to_string(&document).expect("every key is a string");
    // Within a string a quote is escaped, so these match only the starts of objects.
    let starts = [("{\"name\":", ""), ("{\"label\":", " "), ("{\"op\":", "  ")];
    starts
        .iter()
        .fold(text, |text, (start, indent)| text.replace(start, &format!("\n{indent}{start}")))
        + "\n"
}

fn symbol(data: &SymbolData, symbols: &Symbols, units: &[&debug::Unit]) -> schema::Symbol {
    let (mut function, mut variable) = (None, None);
    match &data.kind {
        SymbolKind::Function(own, attributes) => {
            let Attributes { inlining, effects, no_return, returns_twice, interrupt } = *attributes;
            let signature_with_floats = data.signature_with_floats.as_ref().map(signature);
            let signature = signature(own);
            function = Some(schema::Callable {
                signature,
                signature_with_floats,
                inlining,
                effects,
                no_return,
                returns_twice,
                interrupt,
            });
        }
        &SymbolKind::Variable(cpu0_ir::Variable { size, align, constant, ref contents }) => {
            let piece = |&(offset, ref piece): &(u32, Piece)| match *piece {
                Piece::Bytes(ref bytes) => schema::Piece::Bytes { offset, bytes: bytes.clone() },
                Piece::Address(to, addend) => {
                    schema::Piece::Address { offset, symbol: symbols[to].name.clone(), addend }
                }
            };
            let contents = contents.as_ref().map(|pieces| pieces.iter().map(piece).collect());
            variable =
                Some(schema::Variable { size, align, constant, confined: data.confined, contents });
        }
    }
    let source = data.source.as_ref().and_then(|source| {
        Some((units.iter().position(|&unit| std::ptr::eq(unit, &*source.unit))?, source.entity))
    });
    let (name, section) = (data.name.clone(), data.section.clone());
    schema::Symbol {
        name,
        linkage: data.linkage,
        section,
        keep: data.keep,
        alias: data.alias.map(|(target, offset)| (symbols[target].name.clone(), offset)),
        function,
        variable,
        source,
    }
}

fn signature(&Signature { ref parameters, result, variadic }: &Signature) -> schema::Signature {
    let byval = by_value(parameters.iter().copied());
    let parameters = parameters.iter().map(|parameter| parameter.ty()).collect();
    schema::Signature { result, parameters, variadic, byval }
}

fn by_value(parameters: impl Iterator<Item = Parameter>) -> Vec<schema::ByValue> {
    let entry = |(position, parameter)| match parameter {
        Parameter::ByValue { size, align } => Some(schema::ByValue { position, size, align }),
        Parameter::Scalar(_) => None,
    };
    parameters.enumerate().filter_map(entry).collect()
}

/// JSON has no number for an infinity or a NaN, so those go as their bits.
fn constant(ty: Type, bits: u64) -> Json {
    let float =
        if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    match ty {
        Type::F32 | Type::F64 if float.is_finite() => float.into(),
        Type::F32 | Type::F64 => format!("{bits:#x}").into(),
        Type::I1 | Type::Ptr => bits.into(),
        _ => ty.signed(bits).into(),
    }
}

fn op_name(op: &Op) -> &'static str {
    match op {
        Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {
            unreachable!("a leaf stands in no block")
        }
        Op::Binary(op, ..) => op.name(),
        Op::Unary(op, _) => op.name(),
        Op::Cast(op, _) => op.name(),
        Op::Phi(_) => "phi",
        Op::Compare(..) => "cmp",
        Op::Join(..) => "join",
        Op::Select(..) => "select",
        Op::PtrAdd(..) => "ptradd",
        Op::Load { .. } => "load",
        Op::Store { .. } => "store",
        Op::Copy { .. } => "copy",
        Op::Fill { .. } => "fill",
        Op::Call(_) => "call",
        Op::VariadicStart => "va_start",
        Op::Allocate { .. } => "allocate",
        Op::Frame(part) => part.name(),
        Op::StackSave => "stack_save",
        Op::StackRestore(_) => "stack_restore",
        Op::Assembly(_) => "asm",
        Op::Jump(_) => "jump",
        Op::Branch { .. } => "br",
        Op::Switch(_) => "switch",
        Op::Return(_) => "ret",
        Op::Unreachable => "unreachable",
    }
}

fn assembly(Assembly { template, operands, clobbers }: &Assembly) -> schema::Assembly {
    let operands = operands.iter().map(|operand| match operand {
        AssemblyOperand::Register { input, output, fixed } => schema::AssemblyOperand::Register {
            input: input.is_some(),
            output: output.is_some(),
            fixed: fixed.clone(),
        },
        AssemblyOperand::Immediate(_) => schema::AssemblyOperand::Immediate,
        AssemblyOperand::Memory(_) => schema::AssemblyOperand::Memory,
    });
    schema::Assembly {
        template: template.clone(),
        operands: operands.collect(),
        clobbers: clobbers.clone(),
    }
}

struct Body<'a> {
    symbols: &'a Symbols,
    function: &'a Function,
    names: Printer<'a>,
}

impl Body<'_> {
    fn write(&self) -> schema::Function {
        let function = self.function;
        let parameter =
            |&value| schema::Parameter { r#type: function.ty(value), name: self.value(value) };
        let used_slots = function.operands().filter_map(|operand| function.as_slot(operand));
        let slots = used_slots.sorted_unstable().dedup().map(|slot| {
            let data = &function.slots[slot];
            schema::Slot {
                id: Some(slot.index()),
                name: self.slot(slot),
                size: data.size,
                align: data.align,
            }
        });
        let blocks = function.live_blocks().map(|block| schema::Block {
            label: self.label(block),
            instructions: function[block].iter().map(|&value| self.instruction(value)).collect(),
        });
        schema::Function {
            name: self.symbols[function.symbol].name.clone(),
            parameters: function.parameters.iter().map(parameter).collect(),
            location: function.location,
            slots: slots.collect(),
            blocks: blocks.collect(),
        }
    }

    fn value(&self, value: Value) -> String {
        unquote(&self.names.value(value)[1..])
    }

    fn slot(&self, slot: Slot) -> String {
        unquote(&self.names.slot(slot)[1..])
    }

    fn label(&self, block: Block) -> String {
        unquote(&self.names.block(block))
    }

    fn operand(&self, value: Value) -> Json {
        let ty = self.function.ty(value);
        json!(match self.function[value] {
            Op::Const(bits) => Leaf::Const { r#type: ty, value: constant(ty, bits) },
            Op::Undef => Leaf::Undef { r#type: ty },
            Op::Global(symbol) => Leaf::Global { name: self.symbols[symbol].name.clone() },
            Op::Slot(slot) => Leaf::Slot { name: self.slot(slot) },
            _ => return self.value(value).into(),
        })
    }

    fn instruction(&self, value: Value) -> schema::Instruction {
        let (op, ty) = (&self.function[value], self.function.ty(value));
        let blocks = op
            .targets()
            .into_iter()
            .chain(self.function.entries(value).iter().map(|entry| entry.0));
        let (predicate, align, volatile, class, cases, byval, named_arguments, assembly) =
            Default::default();
        let mut out = schema::Instruction {
            op: op_name(op).to_owned(),
            name: (ty != Type::Void).then(|| self.value(value)),
            r#type: ty,
            args: op.operands().into_iter().map(|operand| self.operand(operand)).collect(),
            labels: blocks.map(|block| self.label(block)).collect(),
            location: self.function.location_of(value),
            predicate,
            align,
            volatile,
            class,
            cases,
            byval,
            named_arguments,
            assembly,
        };
        self.add_details(op, &mut out);
        out
    }

    fn add_details(&self, op: &Op, out: &mut schema::Instruction) {
        match op {
            Op::Compare(predicate, ..) => out.predicate = Some(*predicate),
            Op::Load { access, .. }
            | Op::Store { access, .. }
            | Op::Copy { access, .. }
            | Op::Fill { access, .. } => {
                out.align = Some(access.align.into());
                (out.volatile, out.class) = (Some(access.volatile), Some(access.class));
            }
            Op::Allocate { align, .. } => out.align = Some(*align),
            Op::Call(call) => {
                out.byval = by_value(call.arguments.iter().map(|argument| argument.0));
                out.named_arguments = call.named_arguments;
            }
            Op::Switch(switch) => {
                let ty = self.function.ty(switch.value);
                out.cases = Some(switch.cases.iter().map(|case| constant(ty, case.0)).collect());
            }
            Op::Assembly(code) => out.assembly = Some(Box::new(assembly(code))),
            _ => {}
        }
        if let Op::Store { .. } = op {
            // As in the text form, the value comes before the address.
            out.args.reverse();
        }
    }
}
