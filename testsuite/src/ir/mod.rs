//! Random IR whose meaning is fully defined, as text. Its `main` prints a checksum.
//!
//! It reaches what C does not: arithmetic on `i1`, `i8` and `i16`, shifts by the width and more,
//! unaligned accesses, and shapes of control flow that the front end never makes.

mod control;
mod instruction;

use std::fmt::Write;

use cpu0_ir::Type;

use crate::outline::{Dice, Node, Outline};

/// The size of every object in memory, and how much of it lies ahead of a pointer that is passed on.
const OBJECT_SIZE: usize = 96;
const WINDOW_SIZE: usize = 64;
const GLOBALS: [&str; 3] = ["@shared", "@private", "@table"];

const PRELUDE: &str = "declare i32 @putchar(i32)
global @sum size 4 align 4 internal = {}
global @calls size 4 align 4 internal = {}
define void @show(i32 %word) internal {
entry:
  jump loop
loop:
  %rest = phi i32 [%word, entry], [%next, loop]
  %digit = and i32 %rest, 15
  %letter = add i32 %digit, 97
  %ignored = call i32 @putchar(i32 %letter)
  %next = lshr i32 %rest, 4
  %more = cmp ne i32 %next, 0
  br %more, loop, done
done:
  ret void
}
";

/// The module of an outline.
pub fn program(outline: &Outline, little_endian: bool) -> String {
    let mut dice = Dice(outline.seed);
    let mut text = format!("endian {}\n{PRELUDE}", if little_endian { "little" } else { "big" });
    for (name, options) in GLOBALS.iter().zip(["", "internal ", "internal constant "]) {
        let bytes: String =
            (0..OBJECT_SIZE).map(|_| format!("\\{:02x}", dice.number() as u8)).collect();
        text +=
            &format!("global {name} size {OBJECT_SIZE} align 8 {options}= {{0: \"{bytes}\"}}\n");
    }
    let mut signatures = Vec::new();
    for (index, body) in outline.functions.iter().enumerate() {
        let mut dice = Dice(outline.seed ^ (index as u64 + 1) << 32);
        signatures.push(
            (0..dice.below(6))
                .map(|_| dice.pick(&[Type::I32, Type::I32, Type::I64, Type::Ptr]))
                .collect(),
        );
        text += &Writer::new(dice, &signatures).function(body);
    }
    text + &Writer::new(dice, &signatures).main()
}

/// An operand: a name or a constant.
#[derive(Clone)]
struct Value {
    ty: Type,
    text: String,
}

/// A block, whose phis are written once all its predecessors are known.
#[derive(Default)]
struct Block {
    /// The variables that have a phi here.
    merged: Vec<usize>,
    /// Each predecessor, with its value of each variable.
    incoming: Vec<(usize, Vec<Value>)>,
    body: String,
}

struct Writer<'a> {
    dice: Dice,
    /// The parameters of each function so far. Each returns an `i32`.
    signatures: &'a [Vec<Type>],
    blocks: Vec<Block>,
    current: usize,
    /// The present value of each variable. The loops' counters come last.
    variables: Vec<Value>,
    /// The variables that the statement in hand may assign.
    assignable: Vec<usize>,
    /// Values that dominate the current block.
    available: Vec<Value>,
    /// The variables that count the enclosing loops, each below 8, and the blocks that those leave to.
    loops: Vec<(usize, usize)>,
    value_count: usize,
}

impl<'a> Writer<'a> {
    fn new(dice: Dice, signatures: &'a [Vec<Type>]) -> Self {
        let (variables, assignable, available, loops) = Default::default();
        Self {
            dice,
            signatures,
            blocks: vec![Block::default()],
            current: 0,
            variables,
            assignable,
            available,
            loops,
            value_count: 0,
        }
    }

    fn effect(&mut self, instruction: impl AsRef<str>) {
        self.blocks[self.current].body.extend(["  ", instruction.as_ref(), "\n"]);
    }

    fn emit(&mut self, ty: Type, instruction: impl AsRef<str>) -> String {
        self.value_count += 1;
        let text = format!("%t{}", self.value_count);
        self.effect(format!("{text} = {}", instruction.as_ref()));
        self.available.push(Value { ty, text: text.clone() });
        text
    }

    fn function(mut self, body: &[Node]) -> String {
        let index = self.signatures.len() - 1;
        let parameters = self.signatures[index]
            .iter()
            .enumerate()
            .map(|(number, &ty)| Value { ty, text: format!("%p{number}") });
        self.available.extend(parameters);
        let parameters: Vec<_> =
            self.available.iter().map(|value| format!("{} {}", value.ty, value.text)).collect();
        let options = self.dice.pick(&["", "internal ", "internal ", "internal noinline "]);

        self.effect(format!("$array = slot {OBJECT_SIZE} align 8\n  $fields = slot 16 align 8\n  $word = slot 4 align 4"));
        self.effect(format!("copy $array, @shared, {OBJECT_SIZE} align 8\n  fill $fields, 7, 16 align 8\n  store i32 1, $word"));
        for _ in 0..self.dice.pick(&[2, 4, 6, 12]) {
            let ty = if self.dice.one_in(8) { Type::Ptr } else { self.integer_type() };
            let text = self.value(ty, 1);
            self.assignable.push(self.variables.len());
            self.variables.push(Value { ty, text });
        }
        self.statements(body);
        for variable in
            self.variables.clone().into_iter().filter(|variable| variable.ty != Type::Ptr)
        {
            self.mix(&variable);
        }
        self.dice = Dice(index as u64);
        let result = self.value(Type::I32, 2);
        self.effect(format!("ret i32 {result}"));
        format!(
            "define i32 @f{index}({}) {options}{{\n{}}}\n",
            parameters.join(", "),
            self.print_blocks()
        )
    }

    fn main(mut self) -> String {
        for callee in (0..self.signatures.len()).rev() {
            let arguments = self.signatures[callee].iter().map(|&ty| match ty {
                Type::Ptr => format!("ptr {}", self.dice.pick(&GLOBALS[..2])),
                _ => format!("{ty} {}", self.constant(ty)),
            });
            let call = format!("call i32 @f{callee}({})", arguments.collect::<Vec<_>>().join(", "));
            let text = self.emit(Type::I32, call);
            self.mix(&Value { ty: Type::I32, text });
        }
        for global in &GLOBALS[..2] {
            for offset in (0..OBJECT_SIZE).step_by(8) {
                let address = self.emit(Type::Ptr, format!("ptradd {global}, {offset}"));
                let text = self.emit(Type::I64, format!("load i64 {address}"));
                self.mix(&Value { ty: Type::I64, text });
            }
        }
        self.effect("%sum = load i32 @sum\n  call void @show(i32 %sum)\n  ret i32 0");
        format!("define i32 @main() {{\n{}}}\n", self.print_blocks())
    }

    fn print_blocks(&self) -> String {
        let mut text = String::new();
        for (number, block) in self.blocks.iter().enumerate() {
            let (slots, body): (Vec<_>, Vec<_>) =
                block.body.lines().partition(|line| line.contains("= slot"));
            slots.iter().for_each(|line| _ = writeln!(text, "{line}"));
            _ = writeln!(text, "b{number}:");
            for &variable in &block.merged {
                let entries: Vec<_> = block
                    .incoming
                    .iter()
                    .map(|(from, values)| format!("[{}, b{from}]", values[variable].text))
                    .collect();
                _ = writeln!(
                    text,
                    "  %v{variable}.{number} = phi {} {}",
                    block.incoming[0].1[variable].ty,
                    entries.join(", ")
                );
            }
            body.iter().for_each(|line| _ = writeln!(text, "{line}"));
        }
        text
    }
}
