//! Prints modules, functions and single instructions. It copes with malformed IR, so that the
//! verifier can quote what it rejects.

use itertools::Itertools;

use super::VERSION;
use super::names::{quote, quote_name, unique};
use crate::analysis::Cfg;
use crate::{
    Access, Assembly, AssemblyOperand, Block, Call, Effects, Function, Id, Inlining, Linkage,
    Location, Module, Op, Parameter, Piece, Signature, Slot, Symbol, SymbolData, SymbolKind,
    Symbols, Table, Type, Value, Variable,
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
    let order = if module.little_endian { "little" } else { "big" };
    let mut text = format!("version {VERSION}\nendian {order}\n");
    let files = module.files.iter().filter(|_| locations);
    text.extend(files.map(|file| format!("file {}\n", quote(file))));
    text.extend(module.assembly.iter().map(|code| format!("asm {}\n", quote(code))));
    let bodies = module.bodies();
    let declarations = module.symbols.iter().filter(|&(symbol, _)| bodies[symbol].is_none());
    for (position, (_, data)) in declarations.enumerate() {
        let line = match &data.kind {
            SymbolKind::Function(signature, _) => {
                format!("declare {}", heading(data, signature, |_| String::new()))
            }
            SymbolKind::Variable(variable) => global(&module.symbols, data, variable),
        };
        let alias =
            data.alias.map(|(to, at)| format!(" alias {}", address(&module.symbols, to, at)));
        text.extend([
            if position == 0 { "\n" } else { "" },
            &line,
            &alias.unwrap_or_default(),
            "\n",
        ]);
    }
    for function in &module.functions {
        text.push('\n');
        text += &Printer { locations, ..Printer::new(&module.symbols, function) }.function();
    }
    text
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().join(", ")
}

/// The words whose conditions hold, each after a space.
fn flags(words: &[(bool, &str)]) -> String {
    words.iter().filter(|word| word.0).flat_map(|word| [" ", word.1]).collect()
}

fn symbol_options(data: &SymbolData) -> String {
    let section = data.section.as_ref().map(|name| format!(" section {}", quote(name)));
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
    let kinds = signature.parameters.iter().enumerate();
    let named = kinds.map(|(position, &kind)| parameter(kind) + &name_of(position));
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
        (attributes.interrupt, "interrupt"),
    ]);
    let (name, options) = (quote_name(&data.name), symbol_options(data));
    format!("{} @{name}({parameters}){options}{attributes}", signature.result)
}

fn address(symbols: &Symbols, symbol: Symbol, addend: i32) -> String {
    let name = quote_name(&symbols[symbol].name);
    if addend == 0 { format!("@{name}") } else { format!("@{name} + {addend}") }
}

fn global(symbols: &Symbols, data: &SymbolData, variable: &Variable) -> String {
    let piece = |(offset, piece): &(u32, Piece)| match piece {
        Piece::Bytes(bytes) => format!("{offset}: {}", quote(bytes)),
        Piece::Address(symbol, addend) => {
            format!("{offset}: {}", address(symbols, *symbol, *addend))
        }
    };
    let Variable { size, align, constant, contents } = variable;
    let contents = contents.as_ref().map(|it| format!(" = {{{}}}", list(it.iter().map(piece))));
    let options = symbol_options(data) + &flags(&[(*constant, "constant")]);
    let (name, contents) = (quote_name(&data.name), contents.unwrap_or_default());
    format!("global @{name} size {size} align {align}{options}{contents}")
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

fn access_options(Access { align, class, volatile }: Access, ty: Type) -> String {
    flags(&[
        (u32::from(align) != ty.bytes(), &format!("align {align}")),
        (class != 0, &format!("class {class}")),
        (volatile, "volatile"),
    ])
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
        let used_slots = function.operands().filter_map(|operand| function.as_slot(operand));
        let used_slots = used_slots.sorted_unstable().dedup().collect_vec();
        let slots = used_slots.iter().map(|&slot| (slot, function.slots[slot].name.as_str()));
        let slots = unique(function.slots.len(), slots.collect());
        let values = function.parameters.iter().copied().chain(function.instructions());
        let values = values.filter(|&value| function.ty(value) != Type::Void).sorted_unstable();
        let values = values.map(|it| (it, function.names.get(&it).map_or("", String::as_str)));
        let values = unique(function.values.len(), values.collect());
        let blocks = function.live_blocks().map(|block| (block, &*function.blocks[block].name));
        let blocks = unique(function.blocks.len(), blocks.collect());
        Printer { symbols, function, locations: false, order, used_slots, values, blocks, slots }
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
        let is_shown = self.locations && line != 0;
        if is_shown { format!(" !{file}:{line}:{column}") } else { String::new() }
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
        let with_options = |access, ty| operands() + &access_options(access, ty);
        match *op {
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {
                self.value(value)
            }
            Op::Phi(ref incoming) => {
                let entry =
                    |&(from, value)| format!("[{}, {}]", self.value(value), self.block(from));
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
            Op::Load { access, .. } => format!("load {ty} {}", with_options(access, ty)),
            Op::Store { address, value, access } => {
                let options = access_options(access, self.function.ty(value));
                format!("store {}, {}{options}", self.typed(value), self.value(address))
            }
            Op::Copy { access, .. } => format!("copy {}", with_options(access, Type::I8)),
            Op::Fill { access, .. } => format!("fill {}", with_options(access, Type::I8)),
            Op::Call(ref call) => self.call(call, ty),
            Op::VariadicStart => "va_start".to_owned(),
            Op::Allocate { align, .. } => format!("allocate {} align {align}", operands()),
            Op::Frame(part) => part.name().to_owned(),
            Op::StackSave => "stack_save".to_owned(),
            Op::StackRestore(_) => format!("stack_restore {}", operands()),
            Op::Assembly(ref assembly) => self.assembly(assembly),
            Op::Jump(target) => format!("jump {}", self.block(target)),
            Op::Branch { if_true, if_false, .. } => {
                format!("br {}, {}, {}", operands(), self.block(if_true), self.block(if_false))
            }
            Op::Switch(ref switch) => {
                let ty = self.function.ty(switch.value);
                let case = |&(bits, to)| format!("{}: {}", constant(ty, bits), self.block(to));
                let cases = list(switch.cases.iter().map(case));
                format!("switch {ty} {}, {} [{cases}]", operands(), self.block(switch.default))
            }
            Op::Return(Some(result)) => format!("ret {}", self.typed(result)),
            Op::Return(None) => "ret void".to_owned(),
            Op::Unreachable => "unreachable".to_owned(),
        }
    }

    fn call(&self, call: &Call, ty: Type) -> String {
        let argument = |&(kind, value)| format!("{} {}", parameter(kind), self.value(value));
        let mut arguments: Vec<String> = call.arguments.iter().map(argument).collect();
        if let Some(named) = call.named_arguments {
            arguments.insert(arguments.len().min(named as usize), "...".to_owned());
        }
        format!("call {ty} {}({})", self.value(call.callee), list(arguments))
    }

    fn assembly(&self, assembly: &Assembly) -> String {
        let operand = |operand: &AssemblyOperand| match operand {
            AssemblyOperand::Register { input, output, fixed } => {
                let fixed = fixed.as_ref().map(|name| format!(" {}", quote(name)));
                let input = input.map(|value| format!(" in {}", self.typed(value)));
                let output = output.map(|address| format!(" out {}", self.value(address)));
                [Some("register".to_owned()), fixed, input, output].into_iter().flatten().collect()
            }
            AssemblyOperand::Immediate(value) => format!("immediate {}", self.typed(*value)),
            AssemblyOperand::Memory(address) => format!("memory {}", self.value(*address)),
        };
        let operands = list(assembly.operands.iter().map(operand));
        let clobbers = list(assembly.clobbers.iter().map(quote));
        format!("asm {} ({operands}) [{clobbers}]", quote(&assembly.template))
    }
}
