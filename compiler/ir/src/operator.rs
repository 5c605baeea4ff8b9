//! Types and operators, each with its name in the text form.
//!
//! Integers have no sign: operators do. All arithmetic wraps, and nothing yields "poison", so
//! every operator but division is a total function of its operands. [`crate::fold`] defines them.

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $(#[$variant_doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its spelling in the text form.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The one that is spelled `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.name())
            }
        }
    };
}

named_enum! {
    /// The type of a value. Aggregates exist only in memory.
    Type {
        /// The type of an instruction without a result.
        Void = "void",
        /// A truth value. It is never loaded, stored, passed or returned.
        I1 = "i1",
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
        /// A 32-bit address.
        Ptr = "ptr",
    }
}

impl Type {
    /// The width in bits.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::F32 | Type::Ptr => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    /// The size in memory, which is also the natural alignment.
    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer type that is `bits` wide.
    pub fn integer(bits: u32) -> Option<Type> {
        Type::ALL.iter().copied().find(|ty| ty.is_integer() && ty.bits() == bits)
    }

    /// Whether this is `i1` to `i64`.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// All ones at this width.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits()).unwrap_or(0)
    }

    /// Reads a value of this width as a signed number.
    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits().max(1);
        ((bits << unused) as i64) >> unused
    }
}

named_enum! {
    /// An operator whose operands have the type of its result, except that the count of a shift or
    /// rotation is always an `i32`.
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        /// The high half of the signed double-width product. Not for `i64`.
        MulHighSigned = "smulh",
        /// The high half of the unsigned double-width product. Not for `i64`.
        MulHighUnsigned = "umulh",
        /// Rounds towards zero; the least number over -1 is itself. Like the next three, it faults
        /// on a zero divisor.
        SignedDiv = "sdiv",
        UnsignedDiv = "udiv",
        SignedRem = "srem",
        UnsignedRem = "urem",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// In all three shifts, a count of the width or more, unsigned, shifts everything out.
        Shl = "shl",
        LogicalShr = "lshr",
        ArithmeticShr = "ashr",
        /// The count is taken modulo the width.
        RotateLeft = "rotl",
        FloatAdd = "fadd",
        FloatSub = "fsub",
        FloatMul = "fmul",
        FloatDiv = "fdiv",
    }
}

impl BinaryOp {
    /// Whether the operands may change places.
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | MulHighSigned | MulHighUnsigned | And | Or | Xor)
    }

    /// Whether this is an integer division or remainder.
    pub fn is_division(self) -> bool {
        use BinaryOp::*;
        matches!(self, SignedDiv | UnsignedDiv | SignedRem | UnsignedRem)
    }

    /// Whether the right operand is an `i32` count of bits.
    pub fn is_shift(self) -> bool {
        use BinaryOp::*;
        matches!(self, Shl | LogicalShr | ArithmeticShr | RotateLeft)
    }

    /// The type of the right operand, given that of the left one.
    pub fn right_type(self, left: Type) -> Type {
        if self.is_shift() { Type::I32 } else { left }
    }

    /// Whether it works on floating-point numbers.
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FloatAdd | FloatSub | FloatMul | FloatDiv)
    }
}

named_enum! {
    /// An operator whose one operand has the type of its result.
    UnaryOp {
        /// Of zero, this and the next give the width.
        LeadingZeros = "clz",
        TrailingZeros = "ctz",
        CountOnes = "popcount",
        SwapBytes = "bswap",
        /// Flips the sign bit, of a NaN too.
        FloatNeg = "fneg",
        /// The operand, an `i32`, with its undefined bits settled: all uses see the same.
        Freeze = "freeze",
    }
}

named_enum! {
    /// A conversion to the instruction's type.
    CastOp {
        Truncate = "trunc",
        ZeroExtend = "zext",
        SignExtend = "sext",
        /// The upper 32 bits of an `i64`.
        High = "high",
        /// The same bits: between an integer and a float of its width, or `i32` and `ptr`.
        Bitcast = "bitcast",
        /// Rounds towards zero. Out of range, this and the next give an unspecified value.
        FloatToSigned = "fptosi",
        FloatToUnsigned = "fptoui",
        SignedToFloat = "sitofp",
        UnsignedToFloat = "uitofp",
        /// Between `f32` and `f64`.
        FloatResize = "fresize",
    }
}

named_enum! {
    /// A comparison. Those of integers also compare pointers. Given a NaN, those of floats are
    /// false, but for `fne` and `funordered`.
    Predicate {
        Equal = "eq",
        NotEqual = "ne",
        SignedLess = "slt",
        SignedLessEqual = "sle",
        SignedGreater = "sgt",
        SignedGreaterEqual = "sge",
        UnsignedLess = "ult",
        UnsignedLessEqual = "ule",
        UnsignedGreater = "ugt",
        UnsignedGreaterEqual = "uge",
        FloatEqual = "feq",
        FloatNotEqual = "fne",
        FloatLess = "flt",
        FloatLessEqual = "fle",
        FloatGreater = "fgt",
        FloatGreaterEqual = "fge",
        FloatUnordered = "funordered",
    }
}

impl Predicate {
    /// The predicate that gives the same answer once the operands have changed places.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        match self {
            SignedLess => SignedGreater,
            SignedLessEqual => SignedGreaterEqual,
            SignedGreater => SignedLess,
            SignedGreaterEqual => SignedLessEqual,
            UnsignedLess => UnsignedGreater,
            UnsignedLessEqual => UnsignedGreaterEqual,
            UnsignedGreater => UnsignedLess,
            UnsignedGreaterEqual => UnsignedLessEqual,
            FloatLess => FloatGreater,
            FloatLessEqual => FloatGreaterEqual,
            FloatGreater => FloatLess,
            FloatGreaterEqual => FloatLessEqual,
            Equal | NotEqual | FloatEqual | FloatNotEqual | FloatUnordered => self,
        }
    }

    /// The predicate that always gives the other answer. Because of NaN, the orderings of floats
    /// have none.
    pub fn inverse(self) -> Option<Predicate> {
        use Predicate::*;
        Some(match self {
            Equal => NotEqual,
            NotEqual => Equal,
            SignedLess => SignedGreaterEqual,
            SignedLessEqual => SignedGreater,
            SignedGreater => SignedLessEqual,
            SignedGreaterEqual => SignedLess,
            UnsignedLess => UnsignedGreaterEqual,
            UnsignedLessEqual => UnsignedGreater,
            UnsignedGreater => UnsignedLessEqual,
            UnsignedGreaterEqual => UnsignedLess,
            FloatEqual => FloatNotEqual,
            FloatNotEqual => FloatEqual,
            _ => return None,
        })
    }

    /// Whether it orders its operands as signed integers.
    pub fn is_signed(self) -> bool {
        use Predicate::*;
        matches!(self, SignedLess | SignedLessEqual | SignedGreater | SignedGreaterEqual)
    }

    /// Whether it compares floating-point numbers.
    pub fn is_float(self) -> bool {
        self >= Predicate::FloatEqual
    }
}

named_enum! {
    /// An address that belongs to the running call.
    FramePart {
        /// The frame pointer.
        Base = "frame_address",
        /// The stack pointer as the caller left it.
        Top = "call_frame_address",
        /// Where the caller goes on.
        ReturnAddress = "return_address",
    }
}
