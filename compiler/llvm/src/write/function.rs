//! Writes the frame of a function: its names, its `alloca`s and its blocks.
//!
//! Blocks and values keep the names of our text form, which here share one namespace. A slot that
//! is always accessed as one scalar gets that type, so that LLVM's `mem2reg` can promote it.

use std::collections::{BTreeMap, BTreeSet};

use cpu0_ir::analysis::{Cfg, DefUse};
use cpu0_ir::text::Printer;
use cpu0_ir::{Block, Function, Op, Parameter, Table, Type, Value};
use rustc_hash::FxHashSet;

use super::{Writer, heading, identifier, type_name};

pub fn write(writer: &Writer, function: &Function, intrinsics: &mut BTreeSet<String>) -> String {
    let symbols = &writer.module.symbols;
    let (cfg, printer) = (Cfg::new(function), Printer::new(symbols, function));
    let mut body = Body {
        writer,
        function,
        cfg: &cfg,
        intrinsics,
        values: Table::filled(function.values.len(), String::new()),
        blocks: Table::filled(function.blocks.len(), String::new()),
        from_undef: computed_from_undef(function),
        variadic_list: String::new(),
        taken: FxHashSet::default(),
        scalars: BTreeMap::new(),
        text: String::new(),
    };
    for &block in cfg.reverse_postorder() {
        body.blocks[block] = body.fresh(&printer.block(block));
    }
    let values = function.parameters.iter().copied().chain(function.instructions());
    for value in values.filter(|&value| function.ty(value) != Type::Void) {
        body.values[value] = body.fresh(&printer.value(value)[1..]);
    }
    let signature = function.signature(symbols);
    let names = function.parameters.iter().map(|&value| format!(" {}", body.values[value]));
    let heading = heading(&symbols[function.symbol], signature, Some(names.collect()));
    for &block in cfg.reverse_postorder() {
        body.text += &format!("{}:\n", &body.blocks[block][1..]);
        if block == function.entry() {
            body.open_frame(&printer, &signature.parameters);
        }
        function[block].iter().for_each(|&value| body.instruction(block, value));
    }
    format!("\ndefine {heading} {{\n{}}}", body.text)
}

pub(super) struct Body<'a> {
    pub writer: &'a Writer<'a>,
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    /// The declarations of those that have been called.
    pub intrinsics: &'a mut BTreeSet<String>,
    pub values: Table<Value, String>,
    pub blocks: Table<Block, String>,
    pub from_undef: Table<Value, bool>,
    /// The `alloca` that holds the address of the first variadic argument.
    pub variadic_list: String,
    taken: FxHashSet<String>,
    /// The type and the `alloca` of each slot that holds one scalar.
    scalars: BTreeMap<Value, (Type, String)>,
    text: String,
}

impl Body<'_> {
    /// A local name like `wish` that is not in use.
    fn fresh(&mut self, wish: &str) -> String {
        let wish = wish.trim_matches('"');
        let is_numeric = wish.starts_with(|first: char| first.is_ascii_digit());
        let mut name = if is_numeric { format!("v{wish}") } else { wish.to_owned() };
        while !self.taken.insert(name.clone()) {
            name += &format!(".{}", self.taken.len());
        }
        format!("%{}", identifier(&name))
    }

    pub fn line(&mut self, text: &str) {
        self.text += &format!("  {text}\n");
    }

    /// Writes an instruction that ours has no name for, and returns its result.
    pub fn temporary(&mut self, operation: &str) -> String {
        let name = self.fresh("t");
        self.line(&format!("{name} = {operation}"));
        name
    }

    /// Writes a conversion of one of our values, and returns its result.
    pub fn converted(&mut self, op: &str, value: Value, to: &str) -> String {
        self.temporary(&format!("{op} {} to {to}", self.typed(value)))
    }

    fn open_frame(&mut self, printer: &Printer, parameters: &[Parameter]) {
        let function = self.function;
        for (address, scalar) in slot_types(function) {
            let Op::Slot(slot) = function[address] else { continue };
            let (name, data) = (self.fresh(&printer.slot(slot)[1..]), &function.slots[slot]);
            let ty = scalar.map_or(format!("[{} x i8]", data.size), |ty| type_name(ty).to_owned());
            self.line(&format!("{name} = alloca {ty}, align {}", data.align));
            match scalar {
                Some(ty) => _ = self.scalars.insert(address, (ty, name)),
                None => self.values[address] = self.untyped(&ty, &name),
            }
        }
        if function.instructions().any(|value| function[value] == Op::VariadicStart) {
            self.variadic_list = self.temporary("alloca i8*, align 4");
            let untyped = self.untyped("i8*", &self.variadic_list.clone());
            let start = self.intrinsic(Type::Void, "va_start", &[format!("i8* {untyped}")]);
            self.line(&start);
        }
        for (&value, parameter) in function.parameters.iter().zip(parameters) {
            if let Parameter::ByValue { size, .. } = parameter {
                self.values[value] = self.untyped(&format!("[{size} x i8]"), &self.value(value));
            }
        }
    }

    /// A pointer to `pointee` as an `i8*`.
    fn untyped(&mut self, pointee: &str, pointer: &str) -> String {
        self.temporary(&format!("bitcast {pointee}* {pointer} to i8*"))
    }

    pub fn value(&self, value: Value) -> String {
        let ty = self.function.ty(value);
        match (&self.function[value], ty) {
            (Op::Undef, _) => "undef".to_owned(),
            (Op::Global(symbol), _) => self.writer.address(*symbol, 0),
            (Op::Const(0), Type::Ptr) => "null".to_owned(),
            (Op::Const(bits), Type::Ptr) => format!("inttoptr (i32 {} to i8*)", ty.signed(*bits)),
            (Op::Const(bits), Type::I1) => (*bits != 0).to_string(),
            (Op::Const(bits), Type::F64) => format!("0x{bits:016X}"),
            // LLVM spells a float as the double of the same value, which a NaN might not survive.
            (Op::Const(bits), Type::F32) => match f32::from_bits(*bits as u32) {
                number if number.is_nan() => format!("bitcast (i32 {} to float)", ty.signed(*bits)),
                number => format!("0x{:016X}", f64::from(number).to_bits()),
            },
            (Op::Const(bits), _) => ty.signed(*bits).to_string(),
            _ => self.values[value].clone(),
        }
    }

    pub fn typed(&self, value: Value) -> String {
        format!("{} {}", type_name(self.function.ty(value)), self.value(value))
    }

    /// An address as a pointer to `pointee`, with that type in front.
    pub fn pointer_to(&mut self, pointee: &str, address: Value) -> String {
        let pointer = match self.scalars.get(&address) {
            Some((_, name)) => name.clone(),
            None if pointee == "i8" => self.value(address),
            None => self.converted("bitcast", address, &format!("{pointee}*")),
        };
        format!("{pointee}* {pointer}")
    }
}

/// For each value, whether `undef` is among what it is computed from.
fn computed_from_undef(function: &Function) -> Table<Value, bool> {
    let def_use = DefUse::new(function);
    let mut reached = Table::filled(function.values.len(), false);
    let mut pending: Vec<_> =
        function.values.keys().filter(|&it| function[it] == Op::Undef).collect();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut reached[value], true) {
            pending.extend(def_use.users(value));
        }
    }
    reached
}

/// Each slot that is used, with the one type that it is loaded and stored as, if that is all.
fn slot_types(function: &Function) -> BTreeMap<Value, Option<Type>> {
    let mut types = BTreeMap::new();
    for instruction in function.instructions() {
        let access = match function[instruction] {
            Op::Load { address, .. } => Some((address, function.ty(instruction))),
            Op::Store { address, value, .. } if value != address => {
                Some((address, function.ty(value)))
            }
            _ => None,
        };
        function[instruction].for_each_operand(|operand| {
            let Op::Slot(slot) = function[operand] else { return };
            let size = function.slots[slot].size;
            let ty = access.filter(|it| it.0 == operand && it.1.bytes() == size).map(|it| it.1);
            let known = types.entry(operand).or_insert(ty);
            *known = ty.filter(|_| *known == ty);
        });
    }
    types
}
