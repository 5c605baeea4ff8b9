//! Writes each of our instructions as one or a few of LLVM's.

use cpu0_ir::{
    Access, Assembly, AssemblyOperand, BinaryOp, Block, Call, CastOp, Op, Parameter, Predicate,
    Signature, Type, UnaryOp, Value,
};

use super::function::Body;
use super::{function_type, list, parameter_with_attributes, quote, type_name};

impl Body<'_> {
    pub(super) fn instruction(&mut self, block: Block, value: Value) {
        let operation = self.operation(block, value);
        match self.function.ty(value) {
            Type::Void if operation.is_empty() => {}
            Type::Void => self.line(&operation),
            _ => self.line(&format!("{} = {operation}", self.values[value])),
        }
    }

    fn operation(&mut self, block: Block, value: Value) -> String {
        let (function, ty) = (self.function, self.function.ty(value));
        let volatile = |access: Access| if access.volatile { "volatile " } else { "" };
        match function[value] {
            Op::Phi(ref incoming) => self.phi(block, ty, incoming),
            Op::Binary(op, left, right) if op.is_shift() => self.shift(op, left, right),
            Op::Binary(op @ (BinaryOp::MulHighSigned | BinaryOp::MulHighUnsigned), left, right) => {
                let extension = if op == BinaryOp::MulHighSigned { "sext" } else { "zext" };
                let [left, right] = [left, right].map(|factor| {
                    self.temporary(&format!("{extension} {} to i64", self.typed(factor)))
                });
                let product = self.temporary(&format!("mul i64 {left}, {right}"));
                format!(
                    "trunc i64 {} to {ty}",
                    self.temporary(&format!("lshr i64 {product}, {}", ty.bits()))
                )
            }
            Op::Binary(op @ (BinaryOp::SignedDiv | BinaryOp::SignedRem), left, right)
                if function.as_signed(right).is_none_or(|divisor| divisor == -1) =>
            {
                self.signed_division(op, left, right)
            }
            Op::Binary(op, left, right) => {
                format!("{op} {}, {}", self.typed(left), self.value(right))
            }
            Op::Unary(op, operand) => self.unary(op, ty, self.typed(operand)),
            Op::Compare(predicate, left, right) => {
                format!("{} {}, {}", comparison(predicate), self.typed(left), self.value(right))
            }
            Op::Cast(CastOp::High, wide) => format!(
                "trunc i64 {} to i32",
                self.temporary(&format!("lshr {}, 32", self.typed(wide)))
            ),
            Op::Cast(op @ (CastOp::FloatToSigned | CastOp::FloatToUnsigned), operand) => {
                self.float_to_integer(op, ty, operand)
            }
            Op::Cast(op, operand) => format!(
                "{} {} to {}",
                conversion(op, function.ty(operand), ty),
                self.typed(operand),
                type_name(ty)
            ),
            Op::Join(low, high) => {
                let [low, high] = [low, high]
                    .map(|half| self.temporary(&format!("zext {} to i64", self.typed(half))));
                format!("or i64 {low}, {}", self.temporary(&format!("shl i64 {high}, 32")))
            }
            Op::Select(condition, yes, no) => {
                format!("select {}", list([condition, yes, no].map(|operand| self.typed(operand))))
            }
            Op::PtrAdd(pointer, offset) => {
                format!("getelementptr i8, {}, {}", self.typed(pointer), self.typed(offset))
            }
            Op::Load { address, access } => {
                format!(
                    "load {}{}, {}, align {}",
                    volatile(access),
                    type_name(ty),
                    self.pointer_to(type_name(ty), address),
                    access.align
                )
            }
            Op::Store { address, value, access } => {
                let pointer = self.pointer_to(type_name(function.ty(value)), address);
                format!(
                    "store {}{}, {pointer}, align {}",
                    volatile(access),
                    self.typed(value),
                    access.align
                )
            }
            Op::Copy { destination, source, size, access } => self.block_operation(
                "memcpy.p0i8.p0i8.i32",
                destination,
                format!("i8* align {} {}", access.align, self.value(source)),
                size,
                access,
            ),
            Op::Fill { destination, byte, size, access } => {
                self.block_operation("memset.p0i8.i32", destination, self.typed(byte), size, access)
            }
            Op::Call(ref call) => self.call(call, ty),
            Op::VariadicStart => format!("load i8*, i8** {}, align 4", self.variadic_list),
            Op::Allocate { size, align } => {
                format!("alloca i8, {}, align {align}", self.typed(size))
            }
            Op::StackSave => self.intrinsic(ty, "stacksave", &[]),
            Op::StackRestore(mark) => self.intrinsic(ty, "stackrestore", &[self.typed(mark)]),
            Op::Assembly(ref assembly) => self.assembly(assembly),
            Op::Jump(target) => format!("br label {}", self.blocks[target]),
            Op::Branch { condition, if_true, if_false } => {
                format!(
                    "br {}, label {}, label {}",
                    self.decider(condition),
                    self.blocks[if_true],
                    self.blocks[if_false]
                )
            }
            Op::Switch(ref switch) => {
                let (ty, decider) = (function.ty(switch.value), self.decider(switch.value));
                let case = |&(bits, target): &(u64, Block)| {
                    format!("\n    {ty} {}, label {}", ty.signed(bits), self.blocks[target])
                };
                format!(
                    "switch {decider}, label {} [{}\n  ]",
                    self.blocks[switch.default],
                    switch.cases.iter().map(case).collect::<String>()
                )
            }
            Op::Return(result) => {
                format!("ret {}", result.map_or("void".to_owned(), |result| self.typed(result)))
            }
            Op::Unreachable => "unreachable".to_owned(),
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {
                unreachable!("a leaf stands in no block")
            }
        }
    }

    /// LLVM wants an entry for each edge, even where two come from one block.
    fn phi(&self, block: Block, ty: Type, incoming: &[(Block, Value)]) -> String {
        let entries = incoming.iter().filter(|entry| self.cfg.is_reachable(entry.0)).flat_map(
            |&(from, value)| {
                let edges = self.function[self.function.terminator(from)]
                    .targets()
                    .iter()
                    .filter(|&&target| target == block)
                    .count();
                std::iter::repeat_n(
                    format!("[ {}, {} ]", self.value(value), self.blocks[from]),
                    edges,
                )
            },
        );
        format!("phi {} {}", type_name(ty), list(entries))
    }

    /// A branch on `undef` has no meaning at all in LLVM, where ours may go either way.
    fn decider(&mut self, value: Value) -> String {
        if !self.from_undef[value] {
            return self.typed(value);
        }
        let frozen = self.temporary(&format!("freeze {}", self.typed(value)));
        format!("{} {frozen}", self.function.ty(value))
    }

    /// LLVM leaves the least number over -1 undefined, so in place of `a / -1` we write `-a / 1`.
    fn signed_division(&mut self, op: BinaryOp, left: Value, right: Value) -> String {
        let (ty, dividend, divisor) = (self.function.ty(left), self.typed(left), self.typed(right));
        if ty == Type::I1 {
            return format!("u{} {dividend}, {}", &op.name()[1..], self.value(right));
        }
        let wraps = self.temporary(&format!("icmp eq {divisor}, -1"));
        let negated = self.temporary(&format!("sub {ty} 0, {}", self.value(left)));
        let dividend = self.temporary(&format!("select i1 {wraps}, {ty} {negated}, {dividend}"));
        let divisor = self.temporary(&format!("select i1 {wraps}, {ty} 1, {divisor}"));
        format!("{op} {ty} {dividend}, {divisor}")
    }

    /// Out of range, LLVM's plain conversion gives poison. Ours saturates, at 32 bits or more.
    fn float_to_integer(&mut self, op: CastOp, ty: Type, operand: Value) -> String {
        let wide = ty.max(Type::I32);
        let name = format!("{op}.sat.{wide}.{}", self.function.ty(operand));
        let call = self.intrinsic(wide, &name, &[self.typed(operand)]);
        if wide == ty { call } else { format!("trunc i32 {} to {ty}", self.temporary(&call)) }
    }

    /// A count of the width or more gives poison in LLVM. So one that may be that large is masked,
    /// and a `select` supplies our result for it.
    fn shift(&mut self, op: BinaryOp, shifted: Value, count: Value) -> String {
        let (function, ty) = (self.function, self.function.ty(shifted));
        let (operand, width) = (self.typed(shifted), ty.bits());
        let amount = match (function.as_constant(count), width) {
            (Some(bits), _) => (bits % u64::from(width)).to_string(),
            (None, 32) => self.value(count),
            (None, 33..) => self.temporary(&format!("zext {} to {ty}", self.typed(count))),
            (None, _) => self.temporary(&format!("trunc {} to {ty}", self.typed(count))),
        };
        if op == BinaryOp::RotateLeft {
            let arguments = [operand.clone(), operand, format!("{ty} {amount}")];
            return self.intrinsic(ty, &format!("fshl.{ty}"), &arguments);
        }
        let bound =
            if let Op::Binary(BinaryOp::And, _, mask) = function[count] { mask } else { count };
        if function.as_constant(bound).is_some_and(|bound| bound < width.into()) {
            return format!("{op} {operand}, {amount}");
        }
        let amount = self.temporary(&format!("and {ty} {amount}, {}", width - 1));
        let plain = self.temporary(&format!("{op} {operand}, {amount}"));
        let is_small = self.temporary(&format!("icmp ult {}, {width}", self.typed(count)));
        let beyond = match op {
            BinaryOp::ArithmeticShr => self.temporary(&format!("ashr {operand}, {}", width - 1)),
            _ => "0".to_owned(),
        };
        format!("select i1 {is_small}, {ty} {plain}, {ty} {beyond}")
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, operand: String) -> String {
        let zero_is_defined = "i1 false".to_owned();
        match op {
            UnaryOp::LeadingZeros => {
                self.intrinsic(ty, &format!("ctlz.{ty}"), &[operand, zero_is_defined])
            }
            UnaryOp::TrailingZeros => {
                self.intrinsic(ty, &format!("cttz.{ty}"), &[operand, zero_is_defined])
            }
            UnaryOp::CountOnes => self.intrinsic(ty, &format!("ctpop.{ty}"), &[operand]),
            UnaryOp::SwapBytes if ty == Type::I8 => format!("or {operand}, 0"),
            UnaryOp::SwapBytes => self.intrinsic(ty, &format!("bswap.{ty}"), &[operand]),
            UnaryOp::FloatNeg | UnaryOp::Freeze => format!("{op} {operand}"),
        }
    }

    /// Each argument starts with its type.
    pub(super) fn intrinsic(&mut self, result: Type, name: &str, arguments: &[String]) -> String {
        let types =
            arguments.iter().filter_map(|argument| argument.split(' ').next().map(String::from));
        self.intrinsics.insert(format!(
            "declare {} @llvm.{name}({})",
            type_name(result),
            list(types)
        ));
        format!("call {} @llvm.{name}({})", type_name(result), arguments.join(", "))
    }

    fn block_operation(
        &mut self,
        name: &str,
        destination: Value,
        source: String,
        size: Value,
        access: Access,
    ) -> String {
        let destination = format!("i8* align {} {}", access.align, self.value(destination));
        self.intrinsic(
            Type::Void,
            name,
            &[destination, source, self.typed(size), format!("i1 {}", access.volatile)],
        )
    }

    fn call(&mut self, call: &Call, result: Type) -> String {
        let named = call.named_arguments.map_or(call.arguments.len(), |count| count as usize);
        let parameters = call.arguments[..named].iter().map(|argument| argument.0).collect();
        let signature = Signature { parameters, result, variadic: call.named_arguments.is_some() };
        let ty = function_type(&signature);
        let callee = match self.function[call.callee] {
            Op::Global(symbol) if self.writer.types[symbol] == ty => self.writer.name(symbol),
            _ => self.temporary(&format!("bitcast {} to {ty}*", self.typed(call.callee))),
        };
        let arguments = list(call.arguments.iter().map(|&(parameter, value)| match parameter {
            Parameter::Scalar(_) => self.typed(value),
            Parameter::ByValue { size, .. } => {
                let pointer =
                    self.temporary(&format!("bitcast {} to [{size} x i8]*", self.typed(value)));
                format!("{} {pointer}", parameter_with_attributes(parameter))
            }
        }));
        format!(
            "call {} {callee}({arguments})",
            if signature.variadic { &ty } else { type_name(result) }
        )
    }

    /// LLVM numbers the outputs first, and returns them.
    fn assembly(&mut self, assembly: &Assembly) -> String {
        let output_of = |operand: &AssemblyOperand| match *operand {
            AssemblyOperand::Register { input: None, output, .. } => Some(output),
            AssemblyOperand::Register { output: Some(address), .. } => Some(Some(address)),
            _ => None,
        };
        let outputs: Vec<Option<Value>> = assembly.operands.iter().filter_map(output_of).collect();
        let (mut written, mut read, mut arguments, mut numbers) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for operand in &assembly.operands {
            let (mut constraint, input) = match operand {
                AssemblyOperand::Register { input, fixed, .. } => (
                    fixed.as_ref().map_or("r".to_owned(), |name| format!("{{{name}}}")),
                    input.map(|value| self.word(value)),
                ),
                AssemblyOperand::Immediate(value) => ("i".to_owned(), Some(self.typed(*value))),
                AssemblyOperand::Memory(address) => ("m".to_owned(), Some(self.typed(*address))),
            };
            numbers.push(if output_of(operand).is_some() {
                written.len()
            } else {
                outputs.len() + read.len()
            });
            if output_of(operand).is_some() {
                written.push(format!("=&{constraint}"));
                constraint = (written.len() - 1).to_string();
            }
            read.extend(input.is_some().then_some(constraint));
            arguments.extend(input);
        }
        let clobbers = assembly
            .clobbers
            .iter()
            .map(String::as_str)
            .chain(["memory"])
            .map(|name| format!("~{{{name}}}"));
        let constraints =
            written.into_iter().chain(read).chain(clobbers).collect::<Vec<_>>().join(",");
        let result = match outputs.len() {
            0 => "void".to_owned(),
            1 => "i32".to_owned(),
            count => format!("{{ {} }}", vec!["i32"; count].join(", ")),
        };
        let (text, constraints) = (
            quote(template(&assembly.template, &numbers).as_bytes()),
            quote(constraints.as_bytes()),
        );
        let call =
            format!("call {result} asm sideeffect {text}, {constraints}({})", arguments.join(", "));
        if outputs.is_empty() {
            return call;
        }
        let all = self.temporary(&call);
        for (position, address) in outputs
            .iter()
            .enumerate()
            .filter_map(|(position, address)| Some((position, (*address)?)))
        {
            let word = if outputs.len() == 1 {
                all.clone()
            } else {
                self.temporary(&format!("extractvalue {result} {all}, {position}"))
            };
            let pointer = self.pointer_to("i32", address);
            self.line(&format!("store i32 {word}, {pointer}, align 4"));
        }
        String::new()
    }

    fn word(&mut self, value: Value) -> String {
        match self.function.ty(value) {
            Type::Ptr => {
                format!("i32 {}", self.temporary(&format!("ptrtoint {} to i32", self.typed(value))))
            }
            _ => self.typed(value),
        }
    }
}

/// The text of an `asm` statement with LLVM's escapes, and its operands renumbered.
fn template(text: &str, numbers: &[usize]) -> String {
    let (mut result, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '$' => result += "$$",
            '%' if characters.next_if_eq(&'=').is_some() => result += "${:uid}",
            '%' if characters.next_if_eq(&'%').is_none() => {
                let digits: String =
                    std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)).collect();
                let number = digits.parse().ok().and_then(|position: usize| numbers.get(position));
                result += &number.map_or(format!("%{digits}"), |number| format!("${{{number}}}"));
            }
            _ => result.push(character),
        }
    }
    result
}

fn comparison(predicate: Predicate) -> String {
    match predicate {
        Predicate::FloatNotEqual => "fcmp une".to_owned(),
        Predicate::FloatUnordered => "fcmp uno".to_owned(),
        _ if predicate.is_float() => format!("fcmp o{}", &predicate.name()[1..]),
        _ => format!("icmp {predicate}"),
    }
}

fn conversion(op: CastOp, from: Type, to: Type) -> &'static str {
    match (op, from, to) {
        (CastOp::Bitcast, Type::Ptr, _) => "ptrtoint",
        (CastOp::Bitcast, _, Type::Ptr) => "inttoptr",
        (CastOp::FloatResize, Type::F32, _) => "fpext",
        (CastOp::FloatResize, ..) => "fptrunc",
        _ => op.name(),
    }
}
