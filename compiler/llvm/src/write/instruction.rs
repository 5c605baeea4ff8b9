//! Writes each of our instructions as one or a few of LLVM's.

use cpu0_ir::{
    Access, Assembly, AssemblyOperand, BinaryOp, Block, Call, CastOp, Op, Parameter, Predicate,
    Signature, Type, UnaryOp, Value,
};

use itertools::{Itertools, chain};

use super::function::Body;
use super::{function_type, list, parameter_with_attributes, quote, type_name};

impl Body<'_> {
    pub fn instruction(&mut self, block: Block, value: Value) {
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
                let [left, right] = [left, right].map(|it| self.converted(extension, it, "i64"));
                let product = self.temporary(&format!("mul i64 {left}, {right}"));
                let high = self.temporary(&format!("lshr i64 {product}, {}", ty.bits()));
                format!("trunc i64 {high} to {ty}")
            }
            Op::Binary(op @ (BinaryOp::SignedDiv | BinaryOp::SignedRem), left, right)
                if function.as_signed(right).is_none_or(|divisor| divisor == -1) =>
            {
                self.signed_division(op, left, right)
            }
            Op::Binary(op, left, right) => format!("{op} {}", self.pair(left, right)),
            Op::Unary(op, operand) => self.unary(op, ty, self.typed(operand)),
            Op::Compare(test, left, right) => {
                format!("{} {}", comparison(test), self.pair(left, right))
            }
            Op::Cast(CastOp::High, wide) => {
                let high = self.temporary(&format!("lshr {}, 32", self.typed(wide)));
                format!("trunc i64 {high} to i32")
            }
            Op::Cast(op @ (CastOp::FloatToSigned | CastOp::FloatToUnsigned), operand) => {
                self.float_to_integer(op, ty, operand)
            }
            Op::Cast(op, operand) => {
                let conversion = conversion(op, function.ty(operand), ty);
                format!("{conversion} {} to {}", self.typed(operand), type_name(ty))
            }
            Op::Join(low, high) => {
                let [low, high] = [low, high].map(|half| self.converted("zext", half, "i64"));
                format!("or i64 {low}, {}", self.temporary(&format!("shl i64 {high}, 32")))
            }
            Op::Select(condition, yes, no) => {
                format!("select {}", list([condition, yes, no].map(|operand| self.typed(operand))))
            }
            Op::PtrAdd(pointer, offset) => {
                format!("getelementptr i8, {}, {}", self.typed(pointer), self.typed(offset))
            }
            Op::Load { address, access } => {
                let (ty, pointer) = (type_name(ty), self.pointer_to(type_name(ty), address));
                format!("load {}{ty}, {pointer}, align {}", volatile(access), access.align)
            }
            Op::Store { address, value, access } => {
                let pointer = self.pointer_to(type_name(function.ty(value)), address);
                let value = self.typed(value);
                format!("store {}{value}, {pointer}, align {}", volatile(access), access.align)
            }
            Op::Copy { destination, source, size, access } => {
                let [to, from] = [destination, source].map(|it| self.aligned(it, access));
                let arguments = [to, from, self.typed(size), format!("i1 {}", access.volatile)];
                self.intrinsic(Type::Void, "memcpy.p0i8.p0i8.i32", &arguments)
            }
            Op::Fill { destination, byte, size, access } => {
                let (to, byte) = (self.aligned(destination, access), self.typed(byte));
                let arguments = [to, byte, self.typed(size), format!("i1 {}", access.volatile)];
                self.intrinsic(Type::Void, "memset.p0i8.i32", &arguments)
            }
            Op::Call(ref call) => self.call(call, ty),
            Op::VariadicStart => format!("load i8*, i8** {}, align 4", self.variadic_list),
            Op::Allocate { size, align } => {
                format!("alloca i8, {}, align {align}", self.typed(size))
            }
            Op::Frame(part) => {
                let name = match part {
                    cpu0_ir::FramePart::Base => "frameaddress.p0i8",
                    cpu0_ir::FramePart::Top => "eh.dwarf.cfa",
                    cpu0_ir::FramePart::ReturnAddress => "returnaddress",
                };
                self.intrinsic(ty, name, &["i32 0".to_owned()])
            }
            Op::StackSave => self.intrinsic(ty, "stacksave", &[]),
            Op::StackRestore(mark) => self.intrinsic(ty, "stackrestore", &[self.typed(mark)]),
            Op::Assembly(ref assembly) => self.assembly(assembly),
            Op::Jump(target) => format!("br label {}", self.blocks[target]),
            Op::Branch { condition, if_true, if_false } => {
                let decider = self.decider(condition);
                format!(
                    "br {decider}, label {}, label {}",
                    self.blocks[if_true], self.blocks[if_false]
                )
            }
            Op::Switch(ref switch) => {
                let (ty, decider) = (function.ty(switch.value), self.decider(switch.value));
                let case = |&(bits, target): &(u64, Block)| {
                    format!("\n    {ty} {}, label {}", ty.signed(bits), self.blocks[target])
                };
                let cases: String = switch.cases.iter().map(case).collect();
                format!("switch {decider}, label {} [{cases}\n  ]", self.blocks[switch.default])
            }
            Op::Return(None) => "ret void".to_owned(),
            Op::Return(Some(result)) => format!("ret {}", self.typed(result)),
            Op::Unreachable => "unreachable".to_owned(),
            Op::Const(_) | Op::Undef | Op::Param(_) | Op::Global(_) | Op::Slot(_) => {
                unreachable!("a leaf stands in no block")
            }
        }
    }

    /// Two operands of one type, which is written once.
    fn pair(&self, left: Value, right: Value) -> String {
        format!("{}, {}", self.typed(left), self.value(right))
    }

    fn aligned(&self, pointer: Value, access: Access) -> String {
        format!("i8* align {} {}", access.align, self.value(pointer))
    }

    /// LLVM wants an entry for each edge, even where two come from one block.
    fn phi(&self, block: Block, ty: Type, incoming: &[(Block, Value)]) -> String {
        let reachable = incoming.iter().filter(|entry| self.cfg.is_reachable(entry.0));
        let entries = reachable.flat_map(|&(from, value)| {
            let targets = self.function[self.function.terminator(from)].targets();
            let edges = targets.iter().filter(|&&target| target == block).count();
            vec![format!("[ {}, {} ]", self.value(value), self.blocks[from]); edges]
        });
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
            (None, 33..) => self.converted("zext", count, ty.name()),
            (None, _) => self.converted("trunc", count, ty.name()),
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
        // The flag of the counts says that they are defined for 0 too.
        let (name, flag) = match op {
            UnaryOp::LeadingZeros => ("ctlz", Some("i1 false".to_owned())),
            UnaryOp::TrailingZeros => ("cttz", Some("i1 false".to_owned())),
            UnaryOp::CountOnes => ("ctpop", None),
            UnaryOp::SwapBytes if ty == Type::I8 => return format!("or {operand}, 0"),
            UnaryOp::SwapBytes => ("bswap", None),
            UnaryOp::FloatNeg | UnaryOp::Freeze => return format!("{op} {operand}"),
        };
        self.intrinsic(ty, &format!("{name}.{ty}"), &chain([operand], flag).collect_vec())
    }

    /// Each argument starts with its type.
    pub fn intrinsic(&mut self, result: Type, name: &str, arguments: &[String]) -> String {
        let types = arguments.iter().filter_map(|argument| argument.split(' ').next()).join(", ");
        self.intrinsics.insert(format!("declare {} @llvm.{name}({types})", type_name(result)));
        format!("call {} @llvm.{name}({})", type_name(result), arguments.join(", "))
    }

    fn call(&mut self, call: &Call, result: Type) -> String {
        let named = call.named_arguments.map_or(call.arguments.len(), |count| count as usize);
        let parameters = call.arguments[..named].iter().map(|argument| argument.0).collect();
        let signature = Signature { parameters, result, variadic: call.named_arguments.is_some() };
        let ty = function_type(&signature);
        let callee = match self.function[call.callee] {
            Op::Global(symbol) if self.writer.types[symbol] == ty => self.writer.name(symbol),
            _ => self.converted("bitcast", call.callee, &format!("{ty}*")),
        };
        let arguments = list(call.arguments.iter().map(|&(parameter, value)| match parameter {
            Parameter::Scalar(_) => self.typed(value),
            Parameter::ByValue { size, .. } => {
                let pointer = self.converted("bitcast", value, &format!("[{size} x i8]*"));
                format!("{} {pointer}", parameter_with_attributes(parameter))
            }
        }));
        let shown = if signature.variadic { &ty } else { type_name(result) };
        format!("call {shown} {callee}({arguments})")
    }

    /// LLVM numbers the outputs first, and returns them.
    fn assembly(&mut self, assembly: &Assembly) -> String {
        let output_of = |operand: &AssemblyOperand| match *operand {
            AssemblyOperand::Register { input: None, output, .. } => Some(output),
            AssemblyOperand::Register { output: Some(address), .. } => Some(Some(address)),
            _ => None,
        };
        let outputs: Vec<Option<Value>> = assembly.operands.iter().filter_map(output_of).collect();
        let [mut written, mut read, mut arguments] = [const { Vec::new() }; 3];
        let mut numbers = Vec::new();
        for operand in &assembly.operands {
            let (mut constraint, input) = match operand {
                AssemblyOperand::Register { input, fixed, .. } => (
                    fixed.as_ref().map_or("r".to_owned(), |name| format!("{{{name}}}")),
                    input.map(|value| self.word(value)),
                ),
                AssemblyOperand::Immediate(value) => ("i".to_owned(), Some(self.typed(*value))),
                // LLVM's `*m` needs an attribute that its older versions refuse.
                AssemblyOperand::Memory(address) => ("r".to_owned(), Some(self.typed(*address))),
            };
            let spell = |number: usize| match operand {
                AssemblyOperand::Memory(_) => format!("0(${{{number}}})"),
                _ => format!("${{{number}}}"),
            };
            if output_of(operand).is_some() {
                numbers.push(spell(written.len()));
                written.push(format!("=&{constraint}"));
                constraint = (written.len() - 1).to_string();
            } else {
                numbers.push(spell(outputs.len() + read.len()));
            }
            read.extend(input.is_some().then_some(constraint));
            arguments.extend(input);
        }
        let clobbers = assembly.clobbers.iter().map(|name| format!("~{{{name}}}"));
        let constraints = chain!(written, read, clobbers, ["~{memory}".to_owned()]).join(",");
        let result = match outputs.len() {
            0 => "void".to_owned(),
            1 => "i32".to_owned(),
            count => format!("{{ {} }}", vec!["i32"; count].join(", ")),
        };
        let (text, constraints) =
            (quote(template(&assembly.template, &numbers)), quote(constraints));
        let call =
            format!("call {result} asm sideeffect {text}, {constraints}({})", list(arguments));
        if outputs.is_empty() {
            return call;
        }
        let all = self.temporary(&call);
        for (position, &address) in outputs.iter().enumerate() {
            let Some(address) = address else { continue };
            let member = format!("extractvalue {result} {all}, {position}");
            let word = if outputs.len() == 1 { all.clone() } else { self.temporary(&member) };
            let pointer = self.pointer_to("i32", address);
            self.line(&format!("store i32 {word}, {pointer}, align 4"));
        }
        String::new()
    }

    fn word(&mut self, value: Value) -> String {
        match self.function.ty(value) {
            Type::Ptr => format!("i32 {}", self.converted("ptrtoint", value, "i32")),
            _ => self.typed(value),
        }
    }
}

/// The text of an `asm` statement with LLVM's escapes, and its operands renumbered.
fn template(text: &str, numbers: &[String]) -> String {
    let (mut result, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '$' => result += "$$",
            '%' if characters.next_if_eq(&'=').is_some() => result += "${:uid}",
            '%' if characters.next_if_eq(&'%').is_none() => {
                let digits: String = characters.peeking_take_while(char::is_ascii_digit).collect();
                let number = digits.parse().ok().and_then(|position: usize| numbers.get(position));
                result += number.unwrap_or(&format!("%{digits}"));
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
