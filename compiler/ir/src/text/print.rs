//! Prints modules, functions and single instructions. It copes with malformed IR, so that the
//! verifier can quote what it rejects.

use super::VERSION;
use super::names::{quote, quote_name, unique};
use crate::analysis::Cfg;
use crate::{
    Access, Assembly, AssemblyOperand, Block, Call, Effects, Function, Id, Inlining, Linkage,
    Location, Module, Op, Parameter, Piece, Signature, Slot, SymbolData, SymbolKind, Symbols,
    Table, Type, Value, Variable,
};

/// The text of a module, without source locations.
pub fn print(module: &Module) -> String {
    print_module(module, false)
}

/// The text of a module, with the source location of each instruction.
pub fn print_with_locations(module: &Module) -> String {
    print_module(module, true)
}

fn print_module(module: &Module, locations: bool) -> String {
    let mut lines = vec![
        format!("version {VERSION}"),
        format!("endian {}", if module.little_endian { "little" } else { "big" }),
    ];
    lines.extend(
        module
            .files
            .iter()
            .filter(|_| locations)
            .map(|file| format!("file {}", quote(file.as_bytes()))),
    );
    lines.extend(module.assembly.iter().map(|text| format!("asm {}", quote(text.as_bytes()))));
    let bodies = module.bodies();
    let declarations = module.symbols.iter().filter(|&(symbol, _)| bodies[symbol].is_none());
    for (position, (_, data)) in declarations.enumerate() {
        lines.extend((position == 0).then(String::new));
        lines.push(match &data.kind {
            SymbolKind::Function(signature, _) => {
                format!("declare {}", heading(data, signature, |_| String::new()))
            }
            SymbolKind::Variable(variable) => global(&module.symbols, data, variable),
        });
    }
    let mut text = lines.join("\n") + "\n";
    for function in &module.functions {
        text.push('\n');
        text += &Printer { locations, ..Printer::new(&module.symbols, function) }.function();
    }
    text
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The words whose conditions hold, each after a space.
fn flags(words: &[(bool, &str)]) -> String {
    words.iter().filter(|word| word.0).flat_map(|word| [" ", word.1]).collect()
}

fn symbol_options(data: &SymbolData) -> String {
    let section = data.section.as_ref().map(|name| format!(" section {}", quote(name.as_bytes())));
    flags(&[
        (data.linkage == Linkage::Internal, "internal"),
        (data.linkage == Linkage::Weak, "weak"),
        (data.linkage == Linkage::Common, "common"),
        (data.keep, "keep"),
        (data.confined, "confined"),
    ]) + &section.unwrap_or_default()
}

fn parameter(parameter: Parameter) -> String {
    match parameter {
        Parameter::Scalar(ty) => ty.to_string(),
        Parameter::ByValue { size, align } => format!("byval({size}, {align})"),
    }
}

fn heading(data: &SymbolData, signature: &Signature, name_of: impl Fn(usize) -> String) -> String {
    let named = signature
        .parameters
        .iter()
        .enumerate()
        .map(|(position, &kind)| parameter(kind) + &name_of(position));
    let parameters = list(named.chain(signature.variadic.then(|| "...".to_owned())));
    let attributes = data.attributes();
    let attributes = flags(&[
        (attributes.inlining == Inlining::Hint, "inline"),
        (attributes.inlining == Inlining::Always, "always_inline"),
        (attributes.inlining == Inlining::Never, "noinline"),
        (attributes.effects == Effects::None, "readnone"),
        (attributes.effects == Effects::Reads, "readonly"),
        (attributes.no_return, "noreturn"),
        (attributes.returns_twice, "returns_twice"),
    ]);
    format!(
        "{} @{}({parameters}){}{attributes}",
        signature.result,
        quote_name(&data.name),
        symbol_options(data)
    )
}

fn global(symbols: &Symbols, data: &SymbolData, variable: &Variable) -> String {
    let piece = |(offset, piece): &(u32, Piece)| match piece {
        Piece::Bytes(bytes) => format!("{offset}: {}", quote(bytes)),
        Piece::Address(symbol, 0) => format!("{offset}: @{}", quote_name(&symbols[*symbol].name)),
        Piece::Address(symbol, addend) => {
            format!("{offset}: @{} + {addend}", quote_name(&symbols[*symbol].name))
        }
    };
    let contents = variable
        .contents
        .as_ref()
        .map(|pieces| format!(" = {{{}}}", list(pieces.iter().map(piece))));
    format!(
        "global @{} size {} align {}{}{}{}",
        quote_name(&data.name),
        variable.size,
        variable.align,
        symbol_options(data),
        flags(&[(variable.constant, "constant")]),
        contents.unwrap_or_default()
    )
}

fn constant(ty: Type, bits: u64) -> String {
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::Ptr if bits == 0 => "null".to_owned(),
        Type::F32 if f32::from_bits(bits as u32).is_finite() => {
            format!("{:?}", f32::from_bits(bits as u32))
        }
        Type::F64 if f64::from_bits(bits).is_finite() => format!("{:?}", f64::from_bits(bits)),
        Type::Ptr | Type::F32 | Type::F64 => format!("{bits:#x}"),
        _ => ty.signed(bits).to_string(),
    }
}

fn access_options(access: Access, ty: Type) -> String {
    let align = (u32::from(access.align) != ty.bytes()).then(|| format!(" align {}", access.align));
    let class = (access.class != 0).then(|| format!(" class {}", access.class));
    align.unwrap_or_default()
        + &class.unwrap_or_default()
        + &flags(&[(access.volatile, "volatile")])
}

/// Spells the parts of one function as its text form does.
#[derive(Debug)]
pub struct Printer<'a> {
    symbols: &'a Symbols,
    function: &'a Function,
    locations: bool,
    order: Vec<Block>,
    used_slots: Vec<Slot>,
    values: Table<Value, String>,
    blocks: Table<Block, String>,
    slots: Table<Slot, String>,
}

impl<'a> Printer<'a> {
    /// Gives the function's values, blocks and slots their names.
    pub fn new(symbols: &'a Symbols, function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let mut order = cfg.reverse_postorder().to_vec();
        order.extend(function.live_blocks().filter(|&block| !cfg.is_reachable(block)));
        let mut values: Vec<Value> =
            function.parameters.iter().copied().chain(function.instructions()).collect();
        values.sort_unstable();
        let mut used_slots = Vec::new();
        for &value in &values {
            function[value].for_each_operand(|operand| {
                if let Op::Slot(slot) = function[operand] {
                    used_slots.push(slot);
                }
            });
        }
        used_slots.sort_unstable();
        used_slots.dedup();
        values.retain(|&value| function.ty(value) != Type::Void);
        let values: Vec<_> = values
            .iter()
            .map(|&value| (value, function.names.get(&value).map_or("", String::as_str)))
            .collect();
        let blocks: Vec<_> =
            function.live_blocks().map(|block| (block, &*function.blocks[block].name)).collect();
        let slots: Vec<_> =
            used_slots.iter().map(|&slot| (slot, function.slots[slot].name.as_str())).collect();
        Printer {
            symbols,
            function,
            locations: false,
            order,
            used_slots,
            values: unique(function.values.len(), &values),
            blocks: unique(function.blocks.len(), &blocks),
            slots: unique(function.slots.len(), &slots),
        }
    }

    /// The blocks in the order of the text: reverse postorder, then the unreachable ones.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The whole function.
    pub fn function(&self) -> String {
        self.function_with(|value| self.instruction(value))
    }

    /// The whole function, with each instruction as `spell` writes it.
    pub fn function_with(&self, spell: impl Fn(Value) -> String) -> String {
        let function = self.function;
        let mut text =
            format!("define {}{} {{\n", self.heading(), self.location(function.location));
        for &slot in &self.used_slots {
            let data = &function.slots[slot];
            text += &format!("  {} = slot {} align {}\n", self.slot(slot), data.size, data.align);
        }
        for &block in &self.order {
            text += &format!("{}:\n", self.block(block));
            for &value in &function[block] {
                text +=
                    &format!("  {}{}\n", spell(value), self.location(function.location_of(value)));
            }
        }
        text + "}\n"
    }

    /// The function's result, name, parameters and attributes.
    pub fn heading(&self) -> String {
        let name_of =
            |position: usize| format!(" {}", self.value(self.function.parameters[position]));
        heading(&self.symbols[self.function.symbol], self.function.signature(self.symbols), name_of)
    }

    fn location(&self, Location { file, line, column }: Location) -> String {
        if self.locations && line != 0 {
            format!(" !{file}:{line}:{column}")
        } else {
            String::new()
        }
    }

    /// A block's label.
    pub fn block(&self, block: Block) -> String {
        match self.blocks[block].as_str() {
            "" => format!("deleted.{}", block.index()),
            name => name.to_owned(),
        }
    }

    /// A slot, as an operand.
    pub fn slot(&self, slot: Slot) -> String {
        match self.slots[slot].as_str() {
            "" => format!("${}", quote_name(&self.function.slots[slot].name)),
            name => format!("${name}"),
        }
    }

    /// A value, as an operand.
    pub fn value(&self, value: Value) -> String {
        match self.function[value] {
            Op::Const(bits) => constant(self.function.ty(value), bits),
            Op::Undef => "undef".to_owned(),
            Op::Global(symbol) => format!("@{}", quote_name(&self.symbols[symbol].name)),
            Op::Slot(slot) => self.slot(slot),
            _ if self.values[value].is_empty() => format!("%deleted.{}", value.index()),
            _ => format!("%{}", self.values[value]),
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.function.ty(value), self.value(value))
    }

    /// An instruction, with the name of its result.
    pub fn instruction(&self, value: Value) -> String {
        match self.function.ty(value) {
            Type::Void => self.operation(value),
            _ => format!("{} = {}", self.value(value), self.operation(value)),
        }
    }

    /// What an instruction does, without the name of its result.
    pub fn operation(&self, value: Value) -> String {
        let (op, ty) = (&self.function[value], self.function.ty(value));
        let operands = || list(op.operands().iter().map(|&operand| self.value(operand)));
        match *op {
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {
                self.value(value)
            }
            Op::Phi(ref incoming) => {
                let entry = |&(block, value): &(Block, Value)| {
                    format!("[{}, {}]", self.value(value), self.block(block))
                };
                format!("phi {ty} {}", list(incoming.iter().map(entry)))
            }
            Op::Binary(op, ..) => format!("{op} {ty} {}", operands()),
            Op::Unary(op, _) => format!("{op} {ty} {}", operands()),
            Op::Compare(predicate, left, _) => {
                format!("cmp {predicate} {} {}", self.function.ty(left), operands())
            }
            Op::Cast(op, operand) => format!("{op} {} to {ty}", self.typed(operand)),
            Op::Join(..) => format!("join {}", operands()),
            Op::Select(..) => format!("select {ty} {}", operands()),
            Op::PtrAdd(..) => format!("ptradd {}", operands()),
            Op::Load { access, .. } => {
                format!("load {ty} {}{}", operands(), access_options(access, ty))
            }
            Op::Store { address, value, access } => {
                format!(
                    "store {}, {}{}",
                    self.typed(value),
                    self.value(address),
                    access_options(access, self.function.ty(value))
                )
            }
            Op::Copy { access, .. } => {
                format!("copy {}{}", operands(), access_options(access, Type::I8))
            }
            Op::Fill { access, .. } => {
                format!("fill {}{}", operands(), access_options(access, Type::I8))
            }
            Op::Call(ref call) => self.call(call, ty),
            Op::VariadicStart => "va_start".to_owned(),
            Op::Allocate { align, .. } => format!("allocate {} align {align}", operands()),
            Op::StackSave => "stack_save".to_owned(),
            Op::StackRestore(_) => format!("stack_restore {}", operands()),
            Op::Assembly(ref assembly) => self.assembly(assembly),
            Op::Jump(target) => format!("jump {}", self.block(target)),
            Op::Branch { if_true, if_false, .. } => {
                format!("br {}, {}, {}", operands(), self.block(if_true), self.block(if_false))
            }
            Op::Switch(ref switch) => {
                let ty = self.function.ty(switch.value);
                let cases = switch
                    .cases
                    .iter()
                    .map(|&(bits, block)| format!("{}: {}", constant(ty, bits), self.block(block)));
                format!(
                    "switch {}, {} [{}]",
                    self.typed(switch.value),
                    self.block(switch.default),
                    list(cases)
                )
            }
            Op::Return(Some(result)) => format!("ret {}", self.typed(result)),
            Op::Return(None) => "ret void".to_owned(),
            Op::Unreachable => "unreachable".to_owned(),
        }
    }

    fn call(&self, call: &Call, ty: Type) -> String {
        let argument = |&(kind, value): &(Parameter, Value)| {
            format!("{} {}", parameter(kind), self.value(value))
        };
        let mut arguments: Vec<String> = call.arguments.iter().map(argument).collect();
        if let Some(named) = call.named_arguments {
            arguments.insert(arguments.len().min(named as usize), "...".to_owned());
        }
        format!("call {ty} {}({})", self.value(call.callee), list(arguments))
    }

    fn assembly(&self, assembly: &Assembly) -> String {
        let operand = |operand: &AssemblyOperand| match operand {
            AssemblyOperand::Register { input, output, fixed } => {
                let fixed = fixed.as_ref().map(|name| format!(" {}", quote(name.as_bytes())));
                let input = input.map(|value| format!(" in {}", self.typed(value)));
                let output = output.map(|address| format!(" out {}", self.value(address)));
                [Some("register".to_owned()), fixed, input, output].into_iter().flatten().collect()
            }
            AssemblyOperand::Immediate(value) => format!("immediate {}", self.typed(*value)),
            AssemblyOperand::Memory(address) => format!("memory {}", self.value(*address)),
        };
        let clobbers = list(assembly.clobbers.iter().map(|name| quote(name.as_bytes())));
        format!(
            "asm {} ({}) [{clobbers}]",
            quote(assembly.template.as_bytes()),
            list(assembly.operands.iter().map(operand))
        )
    }
}
