//! `asm` statements. A register operand is a whole word, so an output goes through a temporary.

use cpu0_ir::{self as ir, AssemblyOperand, CastOp, Op, Value, inline_assembly};

use super::function::Lowerer;
use crate::tree::{Asm, AsmOperand, LabelId};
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
                        let word =
                            self.temporary(if self.types.bytes(ty) > 4 { ty } else { Type::INT });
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
        let (assembly, is_little) =
            (ir::Assembly { template, operands, clobbers }, self.unit.module.little_endian);
        let taken = inline_assembly::emit(&mut self.builder, assembly, asm.labels.len(), is_little);
        for (place, ty, word) in outputs {
            let value = self.builder.load(self.unit.result(ty), word.address, word.untyped());
            let value = self.narrow(value, ty);
            self.store(place, ty, value);
        }
        taken.into_iter().for_each(|taken| self.go_to_taken(taken, &asm.labels));
    }

    /// Ends an `asm goto`, whose outputs are thus set on every way out.
    fn go_to_taken(&mut self, value: Value, labels: &[LabelId]) {
        let cases = Vec::from_iter(
            (1..).zip(labels).map(|(number, _)| (number, self.new_block("asm.taken"))),
        );
        let default = self.new_block("asm.end");
        self.terminate(Op::Switch(Box::new(ir::Switch { value, cases: cases.clone(), default })));
        for ((_, block), &label) in cases.into_iter().zip(labels) {
            self.begin(block);
            self.goto(label);
        }
        self.begin(default);
    }

    fn as_word(&mut self, value: Value, ty: Type) -> Value {
        match self.types.machine(ty) {
            ir::Type::Ptr | ir::Type::I64 => value,
            ir::Type::F32 => self.builder.cast(CastOp::Bitcast, value, ir::Type::I32),
            _ => self.builder.resize(value, ir::Type::I32, self.types.is_signed(ty)),
        }
    }
}
