//! Values and memory accesses. No divisor is zero, no access leaves its object, and no NaN shows its bits.

use cpu0_ir::Type::{self, F32, F64, I1, I8, I16, I32, I64, Ptr};
use cpu0_ir::{BinaryOp, Predicate};

use super::{GLOBALS, OBJECT_SIZE, Value, WINDOW_SIZE, Writer};

impl Writer<'_> {
    pub(super) fn integer_type(&mut self) -> Type {
        self.dice.pick(&[I1, I8, I16, I32, I32, I32, I32, I64])
    }

    fn stored_type(&mut self) -> Type {
        self.dice.pick(&[I8, I16, I32, I32, I32, I64])
    }

    pub(super) fn constant(&mut self, ty: Type) -> String {
        let bits = self.dice.number() & ty.mask();
        if ty == I1 { (bits == 1).to_string() } else { ty.signed(bits).to_string() }
    }

    /// A variable or a recent value.
    fn existing(&mut self, ty: Type) -> Option<String> {
        let recent = self.available.iter().rev().filter(|value| value.ty == ty).take(6);
        let found: Vec<_> =
            self.variables.iter().filter(|value| value.ty == ty).chain(recent).collect();
        (!found.is_empty()).then(|| self.dice.pick(&found).text.clone())
    }

    /// A `ptr` is aligned to 8, and has a window of writable memory ahead of it.
    pub(super) fn value(&mut self, ty: Type, depth: u32) -> String {
        match depth.checked_sub(1) {
            _ if ty == Ptr => self.pointer(depth),
            Some(depth) => self.computed(ty, depth),
            None if self.dice.one_in(4) => self.constant(ty),
            None => self.existing(ty).unwrap_or_else(|| self.load(ty, 0)),
        }
    }

    fn operand(&mut self, ty: Type, depth: u32) -> String {
        let depth = self.dice.below(depth as usize + 1) as u32;
        self.value(ty, depth)
    }

    fn computed(&mut self, ty: Type, depth: u32) -> String {
        let instruction = match self.dice.below(20) {
            0..11 if ty == I1 => {
                let (compared, predicates) = (
                    self.integer_type(),
                    Predicate::ALL.iter().filter(|predicate| !predicate.is_float()),
                );
                let predicate = self.dice.pick(&predicates.collect::<Vec<_>>());
                format!(
                    "cmp {predicate} {compared} {}, {}",
                    self.value(compared, depth),
                    self.operand(compared, depth)
                )
            }
            0..10 => return self.binary(ty, depth),
            10 => {
                let operators = ["clz", "ctz", "popcount", "bswap"];
                format!(
                    "{} {ty} {}",
                    self.dice.pick(&operators[..if ty == I8 { 3 } else { 4 }]),
                    self.value(ty, depth)
                )
            }
            17 if ty == I64 => {
                format!("join {}, {}", self.value(I32, depth), self.operand(I32, depth))
            }
            17 if ty == I32 => format!("high i64 {} to i32", self.value(I64, depth)),
            11..14 => {
                let from = self.integer_type();
                let operand = self.value(from, depth);
                let signed = self.dice.one_in(2);
                return self.resize(&Value { ty: from, text: operand }, ty, signed);
            }
            14 | 15 => format!(
                "select {ty} {}, {}, {}",
                self.value(I1, depth),
                self.operand(ty, depth),
                self.operand(ty, depth)
            ),
            16 if self.dice.one_in(3) => return self.through_floats(ty, depth),
            _ if ty == I1 => format!(
                "{} i1 {}, {}",
                self.dice.pick(&["and", "or", "xor", "add"]),
                self.value(I1, depth),
                self.operand(I1, depth)
            ),
            _ => return self.load(ty, depth),
        };
        self.emit(ty, instruction)
    }

    fn binary(&mut self, ty: Type, depth: u32) -> String {
        use BinaryOp::*;
        let is_fit = |op: &&BinaryOp| {
            !(op.is_float() || ty == I64 && matches!(op, MulHighSigned | MulHighUnsigned))
        };
        let common = [Add, Add, Add, Sub, Sub, Mul, And, And, Or, Xor, Shl];
        let operator = *self
            .dice
            .pick(&BinaryOp::ALL.iter().filter(is_fit).chain(&common).collect::<Vec<_>>());
        let left = self.value(ty, depth);
        let right = match self.dice.below(3) {
            0 | 1 if operator.is_shift() => self.dice.below(ty.bits() as usize + 2).to_string(),
            _ if operator.is_shift() => {
                let (count, mask) =
                    (self.operand(I32, depth), self.dice.pick(&[7, 31, 63, 127, -1]));
                self.emit(I32, format!("and i32 {count}, {mask}"))
            }
            0 => self.constant(ty),
            _ => self.operand(ty, depth),
        };
        if operator.is_division() && (right == "0" || right.starts_with('%')) {
            return self.guarded_division(ty, operator.name(), &left, &right);
        }
        self.emit(ty, format!("{operator} {ty} {left}, {right}"))
    }

    fn through_floats(&mut self, ty: Type, depth: u32) -> String {
        let (float, bits) = self.dice.pick(&[(F32, I32), (F64, I64)]);
        let [left, right] = [0; 2].map(|_| {
            let from = self.dice.pick(&[I8, I32, I32, I64]);
            let conversion = format!(
                "{} {from} {} to {float}",
                self.dice.pick(&["sitofp", "uitofp"]),
                self.operand(from, depth)
            );
            self.emit(float, conversion)
        });
        let operator = self.dice.pick(&["fadd", "fsub", "fmul", "fdiv"]);
        let result = self.emit(float, format!("{operator} {float} {left}, {right}"));
        let value = if ty == I1 || operator == "fdiv" {
            let predicate =
                self.dice.pick(&["feq", "fne", "flt", "fle", "fgt", "fge", "funordered"]);
            Value {
                ty: I1,
                text: self.emit(I1, format!("cmp {predicate} {float} {result}, {left}")),
            }
        } else {
            Value { ty: bits, text: self.emit(bits, format!("bitcast {float} {result} to {bits}")) }
        };
        self.resize(&value, ty, false)
    }

    fn resize(&mut self, Value { ty: from, text }: &Value, to: Type, signed: bool) -> String {
        let operator = match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => return text.clone(),
            std::cmp::Ordering::Greater => "trunc",
            std::cmp::Ordering::Less if signed => "sext",
            std::cmp::Ordering::Less => "zext",
        };
        self.emit(to, format!("{operator} {from} {text} to {to}"))
    }

    /// Adds an integer to the checksum.
    pub(super) fn mix(&mut self, value: &Value) {
        let known = self.available.len();
        let mut word = self.resize(value, I32, false);
        if value.ty == I64 {
            let high = self.emit(I32, format!("high i64 {} to i32", value.text));
            word = self.emit(I32, format!("sub i32 {word}, {high}"));
        }
        let sum = self.emit(I32, "load i32 @sum");
        let turned = self.emit(I32, format!("rotl i32 {sum}, 5"));
        let sum = self.emit(I32, format!("add i32 {turned}, {word}"));
        self.effect(format!("store i32 {sum}, @sum"));
        self.available.truncate(known);
    }

    fn pointer(&mut self, depth: u32) -> String {
        let object = self.dice.pick(&["$array", GLOBALS[0], GLOBALS[1]]);
        match self.dice.below(5) {
            0 if depth > 0 => {
                let select = format!(
                    "select ptr {}, {}, {object}",
                    self.value(I1, depth),
                    self.pointer(depth - 1)
                );
                self.emit(Ptr, select)
            }
            1 => {
                let offset = 8 * self.dice.below((OBJECT_SIZE - WINDOW_SIZE) / 8 + 1);
                self.emit(Ptr, format!("ptradd {object}, {offset}"))
            }
            2 => object.to_owned(),
            _ => self.existing(Ptr).unwrap_or_else(|| object.to_owned()),
        }
    }

    /// The address of an access, with its options.
    fn address(&mut self, ty: Type, depth: u32, may_be_constant: bool) -> String {
        let size = ty.bytes() as usize;
        let base = if may_be_constant && self.dice.one_in(6) {
            GLOBALS[2].to_owned()
        } else {
            self.pointer(depth)
        };
        let (base, offset, options) = match self.dice.below(12) {
            0 if ty == I32 => return "$word".to_owned(),
            0..3 => ("$fields".to_owned(), (size * self.dice.below(16 / size)).to_string(), ""),
            3 => (base, self.dice.below(16).to_string(), " align 1"),
            4 => (base, "8".to_owned(), " volatile"),
            5..9 if !self.loops.is_empty() => {
                let counter = self.variables[self.dice.pick(&self.loops).0].clone();
                let index = self.resize(&counter, I32, size == 4);
                (base, self.emit(I32, format!("mul i32 {index}, {size}")), "")
            }
            5 if depth > 0 => {
                let any = self.value(I32, depth - 1);
                (base, self.emit(I32, format!("and i32 {any}, {}", WINDOW_SIZE - size)), "")
            }
            _ => (base, (size * self.dice.below(3)).to_string(), ""),
        };
        self.inner_pointer(&base, &offset) + options
    }

    /// A pointer that has no whole window ahead of it, and so is not offered for reuse.
    fn inner_pointer(&mut self, base: &str, offset: &str) -> String {
        let pointer = self.emit(Ptr, format!("ptradd {base}, {offset}"));
        self.available.pop();
        pointer
    }

    fn load(&mut self, ty: Type, depth: u32) -> String {
        let stored = if ty == I1 { I8 } else { ty };
        let address = self.address(stored, depth, true);
        let text = self.emit(stored, format!("load {stored} {address}"));
        self.resize(&Value { ty: stored, text }, ty, false)
    }

    pub(super) fn store(&mut self, depth: u32) {
        let ty = self.stored_type();
        let (value, address) = (self.value(ty, depth), self.address(ty, depth, false));
        self.effect(format!("store {ty} {value}, {address}"));
    }

    /// A fill, or a copy to or from an object that no other pointer can reach.
    pub(super) fn block_operation(&mut self) {
        let (align, base) = (self.dice.pick(&[1, 2, 4, 8]), self.pointer(0));
        let offset = align * self.dice.below(3);
        let (other, size) = (
            self.inner_pointer(&base, &offset.to_string()),
            self.dice.pick(&[0, 1, 3, 4, 8, 12, 16, 16]),
        );
        let instruction = match self.dice.below(4) {
            0 => format!("copy $fields, {other}, {size}"),
            1 => format!("copy {other}, $fields, {size}"),
            2 => format!("copy {other}, {}, {}", GLOBALS[2], 3 * size),
            _ => format!("fill {other}, {}, {}", self.value(I8, 0), 3 * size),
        };
        self.effect(format!("{instruction} align {align}"));
    }
}
