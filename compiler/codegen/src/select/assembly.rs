//! `asm` statements.
//!
//! Each operand gets a physical register here, apart from the others and from the clobbers, so the
//! text is complete before allocation, which sees the statement much as it sees a call.

use cpu0_ir::{Assembly, AssemblyOperand, BinaryOp, CastOp, Id, Op as Ir, Value};
use cpu0_isa::Reg;

use super::{Lowered, Selector};
use crate::convention::ALLOCATION_ORDER;
use crate::error::Error;
use crate::mir::{Bindings, Immediate, Instruction, Object, Opcode, Register, Target};

impl Selector<'_> {
    pub(super) fn assembly(&mut self, assembly: &Assembly) -> Result<(), Error> {
        let mut clobbers = Register::FLAGS.set() | Register::HI_LO.set();
        for name in &assembly.clobbers {
            let plain = name.trim_start_matches('$').to_lowercase();
            if !["memory", "cc", "hi", "lo"].contains(&plain.as_str()) {
                clobbers |= self.named_register(name)?.set();
            }
        }
        if clobbers.intersects(Register::SP.set() | self.function.frame.base().set()) {
            return Err(self.error("`asm` cannot clobber the stack pointer or the frame pointer"));
        }
        // `$at` may be wanted for reaching into a large frame.
        let mut taken = clobbers | Register::AT.set() | self.function.frame.base().set();
        for operand in &assembly.operands {
            if let AssemblyOperand::Register { fixed: Some(name), .. } = operand {
                taken |= self.named_register(name)?.set();
            }
        }
        let mut free = ALLOCATION_ORDER.into_iter().filter(|&register| !register.is_in(taken));
        let (mut bindings, mut stores, mut texts) = (Bindings::default(), Vec::new(), Vec::new());
        for operand in &assembly.operands {
            texts.push(self.assembly_operand(operand, &mut free, &mut bindings, &mut stores)?);
        }
        let text = self.fill_template(&assembly.template, &texts)?;
        let immediate = Immediate::Number(self.function.assemblies.len() as i32);
        self.function.assemblies.push(text);
        let site = self.site(bindings, clobbers);
        self.push(Instruction { immediate, ..Instruction::new(Opcode::Assembly(site)) });
        for (address, word) in stores {
            let (base, offset) = self.address(address, 0);
            self.push(Instruction::store_word(word, base, offset, Object::Anything));
        }
        Ok(())
    }

    fn named_register(&self, name: &str) -> Result<Register, Error> {
        let register = Reg::from_name(name).map(Register::of);
        register.ok_or_else(|| self.error(format!("unknown register `{name}` in `asm`")))
    }

    /// Binds one operand, and returns the text that stands for it.
    fn assembly_operand(
        &mut self,
        operand: &AssemblyOperand,
        free: &mut impl Iterator<Item = Register>,
        bindings: &mut Bindings,
        stores: &mut Vec<(Value, Register)>,
    ) -> Result<String, Error> {
        let (input, output, fixed) = match operand {
            AssemblyOperand::Immediate(value) => return self.immediate_text(*value),
            AssemblyOperand::Memory(address) => (Some(*address), None, &None),
            AssemblyOperand::Register { input, output, fixed } => (*input, *output, fixed),
        };
        let too_many = || self.error("this `asm` needs more registers than there are");
        let physical = match fixed {
            Some(name) => self.named_register(name)?,
            None => free.next().ok_or_else(too_many)?,
        };
        if physical == Register::AT && self.function.frame.is_large() {
            let message = "`$1` cannot carry an operand of `asm` in a function with a large frame";
            return Err(self.error(message));
        }
        let is_ours =
            ALLOCATION_ORDER.contains(&physical) && physical != self.function.frame.base();
        if let Some(input) = input {
            if !is_ours || bindings.inputs.iter().any(|bound| bound.1 == physical) {
                return Err(self.error(format!("`{physical}` cannot carry this input of `asm`")));
            }
            let word = self.own_word(input);
            bindings.inputs.push((self.virtualised(word), physical));
        }
        if let Some(address) = output {
            if bindings.outputs.iter().any(|bound| bound.1 == physical) {
                return Err(self.error(format!("two outputs of `asm` are in `{physical}`")));
            }
            let word = if is_ours { self.bind_output(bindings, physical) } else { physical };
            stores.push((address, word));
        }
        let is_memory = matches!(operand, AssemblyOperand::Memory(_));
        Ok(if is_memory { format!("0({physical})") } else { physical.to_string() })
    }

    fn immediate_text(&self, value: Value) -> Result<String, Error> {
        match self.fixed_value(value, 0) {
            Some(Immediate::Number(number)) => Ok(number.to_string()),
            Some(Immediate::Address(Target::Symbol(symbol), addend, _)) => {
                let name = &self.context.module.symbols[symbol].name;
                Ok(if addend == 0 { name.clone() } else { format!("{name}{addend:+}") })
            }
            _ => Err(self.error("an `i` operand of `asm` is not a constant")),
        }
    }

    /// Sees through the casts and sums that unoptimised code leaves around a constant.
    fn fixed_value(&self, value: Value, depth: u32) -> Option<Immediate> {
        match (self.lowered(value), &self.source[value]) {
            (Lowered::Fixed(fixed), _) => Some(fixed),
            _ if depth > 16 => None,
            (_, &Ir::Cast(CastOp::Bitcast | CastOp::SignExtend, inner)) => {
                self.fixed_value(inner, depth + 1)
            }
            (_, &Ir::Binary(BinaryOp::Add, left, right)) => {
                Some(self.fixed_value(left, depth + 1)?.plus(self.number(right)?))
            }
            _ => None,
        }
    }

    fn fill_template(&self, template: &str, operands: &[String]) -> Result<String, Error> {
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('%') {
            text.push_str(before);
            // One letter may modify an operand; none changes how Cpu0 writes it.
            let reference = after.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after);
            let digits = reference.bytes().take_while(u8::is_ascii_digit).count();
            rest = if let Some(after) = after.strip_prefix('=') {
                let (function, statement) = (self.source.symbol, self.function.assemblies.len());
                text += &format!("{}{statement:06}", function.index() + 1);
                after
            } else if digits > 0 {
                let (number, after) = reference.split_at(digits);
                let operand = number.parse().ok().and_then(|n: usize| operands.get(n));
                let missing = || self.error(format!("`asm` has no operand {number}"));
                text += operand.ok_or_else(missing)?;
                after
            } else {
                // `%%`, or an operator of the assembler such as `%hi`.
                text.push('%');
                after.strip_prefix('%').unwrap_or(after)
            };
        }
        Ok(text + rest)
    }
}
