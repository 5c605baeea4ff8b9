//! What to tell someone who writes what MIPS or another assembler would take.

use crate::file::Home;
use crate::source::Statement;
use crate::{Error, Object};
use cpu0_isa::Reg;

/// The routines that do the work of `syscall`, by the number that MARS and SPIM want in `$v0`.
const SERVICES: [(i64, &str); 11] = [
    (1, "print_int"),
    (4, "print_string"),
    (5, "read_int"),
    (8, "read_string"),
    (9, "malloc"),
    (10, "exit"),
    (11, "print_char"),
    (12, "read_char"),
    (17, "exit"),
    (34, "print_hex"),
    (36, "print_unsigned"),
];

const DIRECTIVES: &str = ".align .ascii .asciiz .bss .byte .data .double .end_macro .endm .equ .eqv \
    .float .global .globl .half .include .macro .rodata .section .set .space .string .text .word";

/// The word, if it is the name of one of those.
pub(crate) fn routine(word: &str) -> Option<&'static str> {
    SERVICES.iter().map(|service| service.1).find(|&name| name == word)
}

/// `service` is the number that was last loaded into `$v0`.
pub(crate) fn syscall(service: Option<i64>) -> String {
    let advice = match SERVICES.iter().find(|row| Some(row.0) == service) {
        Some((_, "exit")) => {
            "to end the program, put its status in `$a0` and write `jal exit`".into()
        }
        Some((number, name)) => format!("for service {number}, write `jal {name}`"),
        None => {
            "call a routine such as `print_int`, `print_string`, `read_int` or `exit`".to_owned()
        }
    };
    format!("Cpu0 has no `syscall`; {advice}, with a `nop` after it")
}

/// `operands` is the rest of the statement, and `known` are the mnemonics.
pub(crate) fn unknown_instruction<'a>(
    mnemonic: &str,
    operands: &[u8],
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    if let Some(lack) = lacking_instruction(mnemonic) {
        return format!("Cpu0 has no `{mnemonic}`; {lack}");
    }
    if mnemonic.starts_with(|c: char| c.is_ascii_digit()) {
        return "unknown instruction: a number needs a directive before it, such as `.word`".into();
    }
    let next = operands.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let precedes_statement =
        known.clone().chain(DIRECTIVES.split(' ')).any(|it| it.as_bytes() == next);
    let meant = match mnemonic {
        "call" => Some("jsub"),
        "mov" => Some("move"),
        "mod" => Some("rem"),
        "return" => Some("ret"),
        _ if precedes_statement => None,
        _ => (DIRECTIVES.split(' ').find(|name| name[1..] == *mnemonic))
            .or_else(|| cpu0_text::closest(mnemonic, known)),
    };
    let advice = match meant {
        Some(name) => format!("; did you mean `{name}`?"),
        None if precedes_statement || operands.is_empty() => {
            "; a label needs a `:` after it".into()
        }
        None => String::new(),
    };
    format!("unknown instruction `{mnemonic}`{advice}")
}

fn lacking_instruction(mnemonic: &str) -> Option<&'static str> {
    let is_floating =
        [".s", ".d", ".w", "c1", "c1t", "c1f"].iter().any(|it| mnemonic.ends_with(it));
    Some(match mnemonic {
        _ if is_floating => "it has no floating-point unit, so call a helper such as `__addsf3`",
        "push" | "pop" => "move `$sp` by a multiple of 8 with `addiu`, and use `st` and `ld`",
        "inc" | "dec" => "add 1 or -1 with `addiu`",
        "break" | "teq" | "tne" | "tlt" | "tge" => {
            "it has no traps, so branch to a call of `abort`"
        }
        "mulo" | "mulou" => "it has no traps, so use `mul`, or `mult` and look at `mfhi`",
        "madd" | "maddu" | "msub" | "msubu" => "multiply, and then add or subtract",
        "bgezal" | "bltzal" => "branch around a `jal`",
        "lwl" | "lwr" | "swl" | "swr" | "ulw" | "usw" | "ulh" | "ulhu" | "ush" => {
            "align the data, or move it a byte at a time"
        }
        "seb" | "seh" => "shift left with `shl`, and back with `sra`",
        "sd" => "store the two words one by one",
        "eret" | "rfe" => "a handler returns with `c0mov $pc, $epc`",
        _ => return None,
    })
}

pub(crate) fn unknown_directive(name: &str) -> String {
    let advice = match (name, cpu0_text::closest(name, DIRECTIVES.split(' '))) {
        (".ktext" | ".kdata", _) => {
            "; Cpu0 has no kernel segments, so use `.text` and `.data`".into()
        }
        (_, Some(meant)) => format!("; did you mean `{meant}`?"),
        _ => String::new(),
    };
    format!("unknown directive `{name}`{advice}")
}

/// Advice for a file with errors, if its commands to the preprocessor were taken for comments.
pub(crate) fn lacks_preprocessor(source: &[u8]) -> Option<&'static str> {
    let is_command = |line: &[u8]| line.starts_with(b"#include <") || line.starts_with(b"#define ");
    let advice = "; `#include` and `#define` are comments unless the file's name ends in `.S`";
    source.split(|&byte| byte == b'\n').any(is_command).then_some(advice)
}

/// Whether a word would be a register's name with a `$` before it.
pub(crate) fn lacks_dollar(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && Reg::from_name(&format!("${word}")).is_some()
}

/// Why a word is no register, if it is one on MIPS.
pub(crate) fn foreign_register(word: &str) -> Option<String> {
    let name = word.strip_prefix('$')?.to_ascii_lowercase();
    let (family, number) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let advice = match (family, number.parse::<u8>().ok()?) {
        ("t", _) => {
            "its temporaries are `$t0`, `$t1` and `$t9`, and `$v1` and `$a1` are often free"
        }
        ("s", _) => "the registers that survive a call are `$s0`, `$s1` and `$fp`",
        ("a", _) => "two arguments travel in `$a0` and `$a1`, and the others on the stack",
        ("v", _) => "results come in `$v0` and `$v1`",
        ("k", _) => "a handler must save the registers that it uses",
        ("f", _) => "it has no floating-point unit",
        ("", 29) => "its stack pointer is `$sp`, or `$13`",
        ("", 31) => "its return address is in `$lr`, or `$14`",
        ("" | "r", _) => "its registers are `$0` to `$15`",
        _ => return None,
    };
    Some(format!("Cpu0 has no register `{word}`; {advice}"))
}

/// The message for a faulty statement, which may be prose that was meant as a comment.
pub(crate) fn after_semicolon(statement: &Statement, message: String) -> String {
    const RULE: &str = "`;` starts another statement, and a comment starts with `#`";
    let text = statement.text.trim_ascii();
    let is_code = text.starts_with(b".") || text.contains(&b'$') && text.contains(&b',');
    let is_prose =
        ["unknown instruction", "expected an instruction"].map(|it| message.starts_with(it));
    // Only what follows a `;` starts later than its line.
    if statement.indent == 0 || is_code {
        message
    } else if is_prose.contains(&true) {
        format!("this is no instruction: {RULE}")
    } else {
        format!("{message}; if this is a comment: {RULE}")
    }
}

impl Object {
    /// The error for a symbol that nothing defines, at its first use, if that is known.
    pub(crate) fn undefined_in_text(&self, name: &str, hint: &str) -> Option<Error> {
        let place = Some(self.first_uses.get(name)?.clone());
        let defined = self.symbols.iter().filter(|symbol| symbol.home != Home::Undefined);
        let known = defined.map(|it| &*it.name).chain(SERVICES.map(|service| service.1));
        let hint = match cpu0_text::closest(name, known) {
            Some(meant) if hint.is_empty() && meant != name => format!("; did you mean `{meant}`?"),
            _ => hint.to_owned(),
        };
        Some(Error { place, ..Error::new(format!("undefined symbol `{name}`{hint}")) })
    }
}
