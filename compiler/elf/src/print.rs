//! Prints a [`Unit`] as assembly that reads back as the same unit.

use crate::{Binding, Expr, Item, Names, SectionKind, Symbol, SymbolType, Unit};
use cpu0_isa::{CoReg, Form, Instruction, Reg};
use itertools::Itertools;
use std::fmt::{self, Display, Formatter, Write, from_fn};

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut follows_text = false;
        for (index, item) in self.items.iter().enumerate() {
            // Generated code fills its own delay slots, whatever mode the text has left behind.
            follows_text |= matches!(item, Item::Text(_));
            if item.is_instruction() && std::mem::take(&mut follows_text) {
                f.write_str("\t.set\tnoreorder\n")?;
            }
            if index > 0 && matches!(item, Item::Section(_)) {
                f.write_char('\n')?;
            }
            writeln!(f, "{}", item.display(&self.names))?;
        }
        Ok(())
    }
}

impl Item {
    /// The item as assembly, without a final line break.
    pub fn display(&self, names: &Names) -> impl Display {
        from_fn(move |f| write_item(f, names, self))
    }
}

fn write_item(f: &mut Formatter<'_>, names: &Names, item: &Item) -> fmt::Result {
    let value_of = |value| expression(names, value);
    let name = |symbol: &Symbol| symbol_name(names, *symbol);
    match item {
        Item::Section(section) => {
            let attributes = match section.kind {
                SectionKind::Code => r#""ax",@progbits"#,
                SectionKind::ReadOnly => r#""a",@progbits"#,
                SectionKind::Data => r#""aw",@progbits"#,
                SectionKind::Zeros => r#""aw",@nobits"#,
                SectionKind::Note => r#""",@progbits"#,
            };
            write!(f, "\t.section\t{},{attributes}", word(&section.name))
        }
        Item::Label(symbol) => write!(f, "{}:", name(symbol)),
        Item::Instruction(plain) => write_instruction(f, *plain, &plain.immediate),
        Item::Symbolic(symbolic, None, value) => write_instruction(f, *symbolic, &value_of(value)),
        Item::Symbolic(symbolic, Some(operator), value) => {
            let (operator, value) = (operator.spelling(), value_of(value));
            write_instruction(f, *symbolic, &format_args!("%{operator}({value})"))
        }
        Item::Integer(1, value) => write!(f, "\t.byte\t{}", value_of(value)),
        Item::Integer(size, value) => write!(f, "\t.{size}byte\t{}", value_of(value)),
        Item::GpWord(value) => write!(f, "\t.gpword\t{}", value_of(value)),
        Item::Bytes(bytes) => write_bytes(f, bytes),
        Item::Zeros(count) => write!(f, "\t.space\t{count}"),
        Item::Align(bytes) => write!(f, "\t.p2align\t{}", bytes.max(&1).ilog2()),
        Item::Bind(symbol, Binding::Local) => write!(f, "\t.local\t{}", name(symbol)),
        Item::Bind(symbol, Binding::Global) => write!(f, "\t.globl\t{}", name(symbol)),
        Item::Bind(symbol, Binding::Weak) => write!(f, "\t.weak\t{}", name(symbol)),
        Item::Type(symbol, SymbolType::None) => write!(f, "\t.type\t{},@notype", name(symbol)),
        Item::Type(symbol, SymbolType::Object) => write!(f, "\t.type\t{},@object", name(symbol)),
        Item::Type(symbol, _) => write!(f, "\t.type\t{},@function", name(symbol)),
        Item::End(symbol) => write!(f, "\t.size\t{0}, . - {0}", name(symbol)),
        Item::Common { symbol, size, align } => {
            write!(f, "\t.comm\t{},{size},{align}", name(symbol))
        }
        Item::Set(symbol, value) => write!(f, "\t.set\t{}, {}", name(symbol), value_of(value)),
        Item::Convention(symbol, convention) => {
            let [taken, lost] = [convention.arguments, convention.clobbers].map(registers);
            write!(f, "\t.convention\t{}, arguments({taken}), clobbers({lost})", name(symbol))
        }
        Item::SourceName(path) => write!(f, "\t.file\t{}", quoted(path.as_bytes())),
        Item::File(number, path) => write!(f, "\t.file\t{number} {}", quoted(path.as_bytes())),
        Item::Location { file, line, column } => write!(f, "\t.loc\t{file} {line} {column}"),
        Item::Text(text) => write!(f, "#APP\n\t{}\n#NO_APP", text.source),
    }
}

fn write_instruction(f: &mut Formatter, code: Instruction, immediate: &dyn Display) -> fmt::Result {
    let gap = if code.op.form() == Form::Bare { "" } else { "\t" };
    write!(f, "\t{}{gap}", code.mnemonic())?;
    code.write_operands(f, immediate)
}

fn write_bytes(f: &mut Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    const BYTES_PER_LINE: usize = 64;
    let mut lines = bytes.chunks(BYTES_PER_LINE).peekable();
    while let Some(line) = lines.next() {
        match (lines.peek(), line) {
            (None, [text @ .., 0]) => write!(f, "\t.asciz\t{}", quoted(text))?,
            (None, _) => write!(f, "\t.ascii\t{}", quoted(line))?,
            (Some(_), _) => writeln!(f, "\t.ascii\t{}", quoted(line))?,
        }
    }
    Ok(())
}

fn expression(names: &Names, value: &Expr) -> impl Display {
    from_fn(move |f| match value {
        Expr::Number(number) => write!(f, "{number}"),
        Expr::Symbol(symbol, 0) => symbol_name(names, *symbol).fmt(f),
        Expr::Symbol(symbol, addend) => write!(f, "{}{addend:+}", symbol_name(names, *symbol)),
        Expr::Binary(op, operands) => {
            let [left, right] = operands.each_ref().map(|operand| bracketed(names, operand));
            write!(f, "{left} {} {right}", op.spelling())
        }
    })
}

fn bracketed(names: &Names, operand: &Expr) -> String {
    let text = expression(names, operand).to_string();
    if matches!(operand, Expr::Number(_) | Expr::Symbol(_, 0)) { text } else { format!("({text})") }
}

fn symbol_name(names: &Names, symbol: Symbol) -> impl Display {
    from_fn(move |f| match symbol {
        Symbol::Block { function, index } => write!(f, "$BB{function}_{index}"),
        Symbol::Named(_) => word(&names.text(symbol)).fmt(f),
    })
}

/// A name, in quotes if it would otherwise read as something else.
fn word(name: &str) -> impl Display {
    let is_register = name.starts_with('$')
        && (Reg::from_name(name).is_some() || CoReg::from_name(name).is_some());
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte))
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name != "."
        && !is_register;
    from_fn(move |f| if is_plain { f.write_str(name) } else { quoted(name.as_bytes()).fmt(f) })
}

fn quoted(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", byte as char),
                b'\n' => f.write_str("\\n"),
                b'\t' => f.write_str("\\t"),
                b' '..=b'~' => f.write_char(byte as char),
                _ => write!(f, "\\{byte:03o}"),
            }?;
        }
        f.write_char('"')
    })
}

fn registers(mask: u16) -> String {
    Reg::all().filter(|reg| mask >> reg.index() & 1 != 0).map(Reg::name).join(", ")
}
