//! What the front ends share to bring GNU's `asm` down to an [`Assembly`]. It is the one module of
//! this crate that knows Cpu0.
//!
//! An [`Assembly`] has only general registers, memory and constants, and always goes on to the next
//! instruction. All the rest is done by writing text: [`Reference::spell`] applies a modifier, and
//! [`emit`] adds the moves for HI and LO, and the code that turns a jump to a label into a number.

use crate::{Access, Assembly, AssemblyOperand, Builder, CastOp, Op, Type, Value};

/// The name of HI and LO together, as the register of a 64-bit operand.
pub const HI_AND_LO: &str = "hi:lo";

/// What the letters of a constraint allow. They are those of gcc for MIPS.
#[derive(Clone, Debug, Default)]
pub struct Constraint {
    /// A register.
    pub register: bool,
    /// The register, if only one will do.
    pub fixed: Option<String>,
    /// A place in memory.
    pub memory: bool,
    /// The address of a symbol.
    pub address: bool,
    /// The letters that allow some numbers.
    ranges: String,
}

impl Constraint {
    /// Reads the letters, as one list of alternatives. Fails with one that means nothing here.
    pub fn parse(letters: &str) -> Result<Constraint, char> {
        let mut it = Constraint::default();
        for letter in letters.chars() {
            if !"rdyclhxmoRinsIJKLMNOPgX&%,|?! ".contains(letter) {
                return Err(letter);
            }
            let is_among = |some: &str| some.contains(letter) || "gX".contains(letter);
            it.register |= is_among("rdy");
            it.memory |= is_among("moR");
            it.address |= is_among("is");
            it.ranges.extend(is_among("inIJKLMNOP").then_some(letter));
        }
        let special = [('c', "$t9"), ('l', "lo"), ('h', "hi"), ('x', HI_AND_LO)];
        let special = special.into_iter().find(|entry| !it.register && letters.contains(entry.0));
        it.fixed = special.map(|entry| entry.1.to_owned());
        it.register |= it.fixed.is_some();
        Ok(it)
    }

    /// Whether it allows any number at all.
    pub fn allows_numbers(&self) -> bool {
        !self.ranges.is_empty()
    }

    /// How the text refers to this number, if it is allowed.
    pub fn number(&self, value: i64) -> Option<Shape> {
        let is_book_range = self.ranges.chars().all(|letter| "KLNP".contains(letter));
        let is_allowed = self.ranges.chars().any(|letter| is_in_range(letter, value));
        is_allowed.then_some(Shape::Number { value, is_book_range })
    }
}

fn is_in_range(letter: char, value: i64) -> bool {
    match letter {
        'I' => i16::try_from(value).is_ok(),
        'J' => value == 0,
        'K' => u16::try_from(value).is_ok(),
        'L' => i32::try_from(value).is_ok() && value & 0xffff == 0,
        'M' => !"IKL".chars().any(|simpler| is_in_range(simpler, value)),
        'N' => (-0xffff..0).contains(&value),
        'O' => (-0x4000..0x4000).contains(&value),
        'P' => (1..=0xffff).contains(&value),
        _ => true,
    }
}

/// What an operand has turned out to be.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A register.
    Register,
    /// A place in memory.
    Memory,
    /// A constant whose value only the linker or the optimiser will know.
    Address,
    /// A number. The book gives those of `K`, `L`, `N` and `P` to instructions that they do not
    /// fit, and counts on its assembler to keep the low 16 bits.
    Number { value: i64, is_book_range: bool },
    /// A label of `asm goto`.
    Label,
}

/// What a number in the source's text stands for.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Among the [`Assembly::operands`], or among the labels.
    pub position: usize,
    /// What is there.
    pub shape: Shape,
}

impl Reference {
    /// Its text in a template, between the text `before` and `after` it.
    pub fn spell(
        self,
        modifier: Option<char>,
        before: &str,
        after: &str,
    ) -> Result<String, String> {
        let Reference { position, shape } = self;
        Ok(match (shape, modifier) {
            (Shape::Number { value, is_book_range }, _) => match modifier {
                None if is_book_range && overflows_field(value, before, after) => low_half(value),
                None if i32::try_from(value).is_ok() => format!("%{position}"),
                Some('z') if value == 0 => "$zero".to_owned(),
                None | Some('c' | 'd' | 'z') => value.to_string(),
                Some('x') => low_half(value),
                Some('X') => format!("{value:#x}"),
                Some('m') => value.wrapping_sub(1).to_string(),
                Some('n') => value.wrapping_neg().to_string(),
                Some(other) => return Err(misfit(other, "a number")),
            },
            (Shape::Label, None | Some('l')) => exit_label(position),
            (_, None | Some('c' | 'z')) => format!("%{position}"),
            (Shape::Register, Some('a')) => format!("0(%{position})"),
            (Shape::Memory, Some('D')) => format!("4+%{position}"),
            (Shape::Register, Some(other)) => return Err(misfit(other, "a register")),
            (Shape::Memory, Some(other)) => return Err(misfit(other, "a memory operand")),
            (_, Some(other)) => return Err(misfit(other, "an address")),
        })
    }
}

fn misfit(modifier: char, what: &str) -> String {
    format!("the modifier '{modifier}' does not apply to {what}")
}

fn low_half(value: i64) -> String {
    format!("{:#x}", value & 0xffff)
}

/// Whether the number is the whole immediate of an instruction whose 16 bits cannot hold it.
fn overflows_field(value: i64, before: &str, after: &str) -> bool {
    let statement = before.rsplit(['\n', ';', ':']).next().unwrap_or_default();
    let next = after.trim_start_matches([' ', '\t']).chars().next();
    let fits = match statement.split_whitespace().next() {
        Some("addiu") => is_in_range('I', value),
        Some("andi" | "ori" | "xori") => is_in_range('K', value),
        _ => true,
    };
    !fits && statement.trim_end().ends_with(',') && next.is_none_or(|it| "\n;#".contains(it))
}

fn exit_label(position: usize) -> String {
    format!(".Lexit%=_{position}")
}

/// Appends the statement. An operand's register may also be `hi`, `lo` or, for an `i64`,
/// [`HI_AND_LO`]. If the text may jump to so many `labels`, the result says which it has taken,
/// counting from 1, and is 0 for none.
pub fn emit(
    builder: &mut Builder,
    mut assembly: Assembly,
    labels: usize,
    little_endian: bool,
) -> Option<Value> {
    let taken = (labels > 0).then(|| builder.function.add_variable(Type::I32, ""));
    if taken.is_some() {
        assembly.template += &exits(labels, assembly.operands.len());
        assembly.operands.push(AssemblyOperand::Register {
            input: None,
            output: taken,
            fixed: None,
        });
    }
    split_pairs(builder, &mut assembly.operands, little_endian);
    move_hi_and_lo(&mut assembly);
    builder.emit(Op::Assembly(Box::new(assembly)), Type::Void);
    taken.map(|address| builder.load(Type::I32, address, Access::natural(Type::I32)))
}

/// The first instruction is harmless in the delay slot of a branch that ends the program's text.
fn exits(labels: usize, operand: usize) -> String {
    let set = |number| format!("\n\taddiu %{operand}, $zero, {number}");
    let exit = |label| format!("\n\tjmp .Lexit%=\n{}:{}", exit_label(label), set(label + 1));
    set(0) + &String::from_iter((0..labels).map(exit)) + "\n.Lexit%=:"
}

/// Leaves each 64-bit operand its low half, and adds an operand for the high one.
fn split_pairs(builder: &mut Builder, operands: &mut Vec<AssemblyOperand>, little_endian: bool) {
    let (low_at, high_at) = if little_endian { (0, 4) } else { (4, 0) };
    for position in 0..operands.len() {
        if let AssemblyOperand::Register { input, output, fixed: Some(ref name) } =
            operands[position]
            && name == HI_AND_LO
        {
            let mut half = |name: &str, cast, offset| AssemblyOperand::Register {
                input: input.map(|whole| builder.cast(cast, whole, Type::I32)),
                output: output.map(|address| builder.offset(address, offset)),
                fixed: Some(name.to_owned()),
            };
            operands[position] = half("lo", CastOp::Truncate, low_at);
            operands.push(half("hi", CastOp::High, high_at));
        }
    }
}

/// An operand in HI or LO gets there, and back, by way of a general register.
fn move_hi_and_lo(Assembly { template, operands, .. }: &mut Assembly) {
    for (position, operand) in operands.iter_mut().enumerate() {
        if let AssemblyOperand::Register { input, output, fixed } = operand
            && let Some(name) =
                fixed.take_if(|it| matches!(it.trim_start_matches('$'), "hi" | "lo"))
        {
            let name = name.trim_start_matches('$');
            if input.is_some() {
                template.insert_str(0, &format!("mt{name} %{position}\n\t"));
            }
            if output.is_some() {
                *template += &format!("\n\tmf{name} %{position}");
            }
        }
    }
}

impl crate::Function {
    /// Whether it is nothing but assembly text, which must return by itself. Such a function gets
    /// no prologue under any option.
    pub fn is_naked(&self) -> bool {
        let is_constant = |operand: &_| matches!(operand, AssemblyOperand::Immediate(_));
        self.ops().all(|op| match op {
            Op::Assembly(assembly) => assembly.operands.iter().all(is_constant),
            // Nothing but an immediate can use the result.
            _ => op.is_expression() || *op == Op::Unreachable,
        })
    }

    /// Forgets what its text clobbers, so that no register is saved for it. Says whether it is then
    /// naked.
    pub fn make_naked(&mut self) -> bool {
        for data in self.values.values_mut() {
            if let Op::Assembly(assembly) = &mut data.op {
                assembly.clobbers.clear();
            }
        }
        self.is_naked()
    }
}
