//! Atomic operations. There is one thread, but it shares memory with interrupt handlers. So, as in
//! our C, an atomic access is volatile, stands between two fences, and unless it is one load or one
//! store runs with interrupts off. That satisfies every ordering.

use cpu0_ir::{Assembly, BinaryOp, Op, Predicate, Type};

use super::Reader;
use super::body::Parts;
use super::integers::Integer;
use super::operands::Typed;
use super::tokens::{Parsed, Token};
use super::types::Ty;

#[rustfmt::skip]
const ORDERINGS: [&str; 8] =
    ["syncscope", "singlethread", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl Reader<'_> {
    /// Skips the scope and the orderings, and says whether there were any.
    pub fn skip_orderings(&mut self) -> bool {
        let start = self.tokens.position;
        while ORDERINGS.iter().any(|word| self.tokens.eat(word)) {
            self.tokens.skip_parentheses();
        }
        self.tokens.position > start
    }

    /// No pass moves an access to memory across assembly, even of no instructions.
    pub fn fence(&mut self) {
        let (template, operands, clobbers) = Default::default();
        let empty = Box::new(Assembly { template, operands, clobbers });
        self.body.builder().emit(Op::Assembly(empty), Type::Void);
    }

    /// Makes an access indivisible.
    pub fn atomically<T>(&mut self, is_one_step: bool, access: impl FnOnce(&mut Self) -> T) -> T {
        let swap = |reader: &mut Self, state| {
            reader.call_helper("__cpu0_swap_interrupts", &[state], Type::I32)
        };
        self.fence();
        let off = self.body.builder().word(0);
        let before = (!is_one_step).then(|| swap(self, off));
        let result = access(self);
        if let Some(before) = before {
            swap(self, before);
        }
        self.fence();
        result
    }

    /// `atomicrmw` and `cmpxchg`, which give what was in memory before.
    pub fn read_and_modify(&mut self, opcode: Token) -> Parsed<Parts> {
        let operator = self.skip_flags();
        let (_, address) = self.typed_scalar()?;
        self.tokens.expect(",")?;
        let operands = self.typed_operands()?;
        let ty = operands[0].0.clone();
        let place = self.place(ty.clone(), address, true)?;
        let found = self.atomically(false, |reader| {
            let old = (ty.clone(), place.load(&mut reader.body.builder()));
            let (new, outcome) = match (opcode.word(), &operands[..]) {
                ("atomicrmw", [operand]) => (reader.modify(operator, &old, operand)?, Vec::new()),
                ("cmpxchg", [expected, wanted]) => {
                    let (truth, compared) = (Ty::Integer(1), [old.clone(), expected.clone()]);
                    let is_expected = reader.compute("icmp", "eq", &compared, &truth)?;
                    let choice = [(truth, is_expected.clone()), wanted.clone(), old.clone()];
                    (reader.compute("select", "", &choice, &ty)?, is_expected)
                }
                _ => return None,
            };
            (new.len() == old.1.len()).then(|| place.store(&mut reader.body.builder(), &new))?;
            Some([old.1, outcome].concat())
        });
        let name = if opcode.word() == "atomicrmw" { operator } else { opcode.word() };
        opcode.require(found, format_args!("there is no atomic '{name}' with these operands"))
    }

    fn modify(&mut self, operator: &str, old: &Typed, operand: &Typed) -> Option<Parts> {
        let both = [old.clone(), operand.clone()];
        let (Some(old), Some(operand)) = (Integer::of(old), Integer::of(operand)) else {
            return if operator == "xchg" {
                Some(operand.1.clone())
            } else {
                self.combine(operator, &both)
            };
        };
        let builder = &mut self.body.builder();
        let [zero, ones] = Integer::bounds(builder, old.bits, false);
        // Each gives one value if the old one reaches the operand, and else another.
        let (test, yes, no) = match operator {
            "xchg" => return Some(operand.parts),
            "nand" => {
                let conjunction = old.binary(builder, BinaryOp::And, &operand);
                return Some(conjunction.binary(builder, BinaryOp::Xor, &ones).parts);
            }
            "uinc_wrap" => (old.clone(), zero, old.binary(builder, BinaryOp::Sub, &ones)),
            "usub_cond" => (old.clone(), old.binary(builder, BinaryOp::Sub, &operand), old),
            "udec_wrap" => {
                let less = old.binary(builder, BinaryOp::Add, &ones);
                (less.clone(), operand.clone(), less)
            }
            _ => return self.combine(operator, &both),
        };
        let reaches = test.compare(builder, Predicate::UnsignedGreaterEqual, &operand);
        Some(Integer::select(builder, reaches, &yes, &no).parts)
    }
}
