//! `asm` statements. A register operand is a whole word, so an output goes through a temporary.

use cpu0_ir::{self as ir, AssemblyOperand, CastOp, Op, Value};

use super::function::Lowerer;
use crate::tree::{Asm, AsmOperand};
use crate::types::Type;

impl Lowerer<'_, '_> {
    pub(super) fn assembly(&mut self, asm: &Asm) {
        let mut outputs = Vec::new();
        let mut operands = Vec::new();
        for operand in &asm.operands {
            operands.push(match *operand {
                AsmOperand::Immediate(value) => AssemblyOperand::Immediate(self.value(value)),
                AsmOperand::Memory(object) => AssemblyOperand::Memory(self.place(object).address),
                AsmOperand::Register { input, output, is_updated, ref fixed } => {
                    let mut input = input.map(|input| (self.value(input), self.program[input].ty));
                    let output = output.map(|output| {
                        let (place, ty) = (self.place(output), self.program[output].ty);
                        let word = self.temporary(Type::INT);
                        if is_updated {
                            input = Some((self.load(place, ty), ty));
                        }
                        outputs.push((place, ty, word));
                        word.address
                    });
                    let input = input.map(|(value, ty)| self.as_word(value, ty));
                    AssemblyOperand::Register { input, output, fixed: fixed.clone() }
                }
            });
        }
        let (template, clobbers) = (asm.template.clone(), asm.clobbers.clone());
        self.effect(Op::Assembly(Box::new(ir::Assembly { template, operands, clobbers })));
        for (place, ty, word) in outputs {
            let value = self.builder.load(self.unit.result(ty), word.address, word.untyped());
            let value = self.narrow(value, ty);
            self.store(place, ty, value);
        }
    }

    fn as_word(&mut self, value: Value, ty: Type) -> Value {
        match self.types.machine(ty) {
            ir::Type::Ptr => value,
            ir::Type::F32 => self.builder.cast(CastOp::Bitcast, value, ir::Type::I32),
            _ => self.builder.resize(value, ir::Type::I32, self.types.is_signed(ty)),
        }
    }
}
