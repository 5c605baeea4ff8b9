//! Statements with complex numbers, vectors and atomic objects. Each is a block that declares its
//! own from the program's values, changes them a few times, and adds them to the checksum.

use super::Writer;
use super::types::{Scalar, UNSIGNED};

impl Writer {
    pub(super) fn unusual_numbers(&mut self) -> String {
        let body = match self.dice.below(3) {
            0 => self.complex_numbers(),
            1 => self.vectors(),
            _ => self.atomics(),
        };
        format!("{{ {body} }}")
    }

    /// A few of the statements, with `@` made an operator and `#` an unsigned value.
    fn steps(&mut self, statements: &[&str], operators: &[&str]) -> String {
        let step = |_| {
            let statement = self.dice.pick(statements).replace('@', self.dice.pick(operators));
            statement.replace('#', &format!("(u32)({})", self.value(UNSIGNED, 1)))
        };
        (0..4).map(step).collect()
    }

    /// The parts stay whole numbers that a `float` holds exactly, so no rounding can differ.
    fn complex_numbers(&mut self) -> String {
        let reals = if self.with_floats { ["float", "double"] } else { ["int", "long long"] };
        let [first, second] = [(); 2].map(|()| self.dice.pick(&reals));
        let statements = [
            "z @= w;",
            "z = ~w @ -z;",
            "z = (i8)# % 9 @ z;",
            "z @= (i8)# % 9;",
            "__imag__ z = (i8)#;",
            "z = z == w || # & 1 ? z @ 2i : w++;",
            "z = z * 2i / 2i;",
        ];
        let (start, steps) = (self.value(UNSIGNED, 1), self.steps(&statements, &["+", "-", "*"]));
        format!(
            "_Complex {first} z = 3 - 2i; _Complex {second} w = (int)((u32)({start}) % 7) + 1i; {steps} \
             mix((i64)__real__ z); mix((i64)__imag__ z); mix(!w);"
        )
    }

    /// The lanes are unsigned, so that they wrap.
    fn vectors(&mut self) -> String {
        let (bits, count) = (self.dice.pick(&[8, 16, 32, 64]), self.dice.pick(&[1, 2, 4, 8]));
        let statements = [
            "x @= y;",
            "y = ~x @ (lane)#;",
            "x = (lane)# @ -y;",
            "x[# % (sizeof x / sizeof x[0])] @= 5u;",
            "x @= y / (x | 1) + x % (y | 1);",
            "y = (x << (y & 7)) @ (y >> 3);",
            "x @= (lanes)(x < y) + (lanes)((signs)x >= (signs)y >> 1);",
            "y = __builtin_shuffle(x, y, x @ y);",
        ];
        let (start, steps) =
            (self.value(UNSIGNED, 1), self.steps(&statements, &["+", "-", "*", "&", "|", "^"]));
        let size = format!("__attribute__((vector_size({})))", bits / 8 * count);
        format!(
            "typedef u{bits} lane, lanes {size}; typedef i{bits} signs {size}; lanes x = {{ {start} }}, y; \
             for (int k = 0; k < {count}; k++) y[k] = checksum * (k + 77); {steps} \
             for (int k = 0; k < {count}; k++) mix(x[k] + 3ull * y[k]);"
        )
    }

    /// None has 64 bits, for which gcc needs a library.
    fn atomics(&mut self) -> String {
        let scalar = Scalar::Integer { bits: self.dice.pick(&[8, 16, 32]), signed: false };
        let statements = [
            "mix(shared @= #);",
            "mix(shared++);",
            "seen = shared;",
            "mix(__atomic_fetch_sub(&shared, #, 5));",
            "mix(__sync_nand_and_fetch(&seen, #));",
            "mix(__atomic_exchange_n(&shared, #, 0));",
            "mix(__atomic_compare_exchange_n(&shared, &seen, #, 0, 5, 5));",
        ];
        let steps = self.steps(&statements, &["+", "-", "*", "&", "|", "^"]);
        format!("_Atomic {scalar} shared = 9; {scalar} seen = 9; {steps} mix(shared); mix(seen);")
    }
}
